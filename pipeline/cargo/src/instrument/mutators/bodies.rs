//! Mutants that replace a function's whole body with a simple value of its return type.

use adequacy_model::Operator;
use syn::{Block, GenericArgument, PathArguments, ReturnType, Signature, Type};

use super::{Change, Returns};
use crate::instrument::body::Body;
use crate::source::{bytes, one_line};

impl Body<'_, '_> {
    pub fn mutate_body(&mut self, signature: &Signature, block: &Block, start: usize) {
        let values = match (&self.returns, &signature.output) {
            (Returns::Unit, _) if !block.stmts.is_empty() => vec!["()".to_owned()],
            (Returns::Declared(_), ReturnType::Type(_, ty)) => values(ty),
            _ => return,
        };
        let present: String = block.stmts.iter().take(2).map(one_line).collect();
        for (variant, value) in values.into_iter().enumerate() {
            if value.replace(' ', "") != present.replace(' ', "") {
                let change = |_: &Self| Change::Text(format!("{{ {value} }}"), variant);
                let site = self.site(Operator::FunctionBody, bytes(block), change);
                self.insert(site, start, &format!("if __adequacy::on(§) {{«return {value};»}}"));
            }
        }
    }
}

fn values(ty: &Type) -> Vec<String> {
    let all = |values: &[&str]| values.iter().map(|value| value.to_string()).collect();
    let last = match ty {
        Type::Tuple(tuple) if tuple.elems.is_empty() => return all(&["()"]),
        Type::Reference(reference) if one_line(&reference.elem) == "str" => {
            return all(&["\"\"", "\"mutant\""]);
        }
        Type::Path(path) if let Some(last) = path.path.segments.last() => last,
        _ => return all(&["Default::default()"]),
    };
    let argument = match &last.arguments {
        PathArguments::AngleBracketed(list) => {
            list.args.iter().find_map(|argument| match argument {
                GenericArgument::Type(ty) => Some(ty),
                _ => None,
            })
        }
        _ => None,
    };
    let around = |constructor: &str| -> Vec<String> {
        let inner = argument.map_or_else(|| all(&["Default::default()"]), values);
        inner.iter().map(|value| format!("{constructor}({value})")).collect()
    };
    match last.ident.to_string().as_str() {
        "bool" => all(&["true", "false"]),
        "u8" | "u16" | "u32" | "u64" | "u128" | "usize" => all(&["0", "1"]),
        "i8" | "i16" | "i32" | "i64" | "i128" | "isize" => all(&["0", "1", "-1"]),
        "f32" | "f64" => all(&["0.0", "1.0", "-1.0"]),
        "String" => all(&["String::new()", "\"mutant\".into()"]),
        "Option" => [all(&["None"]), around("Some")].concat(),
        name if name.ends_with("Result") => around("Ok"),
        _ => all(&["Default::default()"]),
    }
}
