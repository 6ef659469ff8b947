//! Mutants that replace a returned value. The compiler says which replacement its type calls for.

use adequacy_model::Operator;
use quote::ToTokens;
use syn::{Expr, ReturnType, Type};

use super::Change;
use super::operators::number;
use crate::instrument::body::{Body, UNIT, Use};
use crate::instrument::expressions::is_panic;
use crate::source::{SourceFile, bytes, mentions, one_line, unparenthesized};

/// What a function returns.
#[derive(Clone)]
pub enum Returns {
    Unit,
    /// Nothing to replace: `!`, or the very default that would replace it.
    Unchanged,
    /// The type, on one line.
    Declared(String),
    Inferred,
}

impl Returns {
    pub fn declared(output: &ReturnType, source: &SourceFile) -> Self {
        let ReturnType::Type(_, ty) = output else { return Self::Unit };
        match &**ty {
            Type::Tuple(tuple) if tuple.elems.is_empty() => Self::Unit,
            Type::Never(_) => Self::Unchanged,
            _ if mentions(ty.to_token_stream(), &|word| word == "impl") => Self::Inferred,
            _ if source.text[bytes(ty)].contains('\n') => Self::Declared(one_line(ty)),
            _ => Self::Declared(source.text[bytes(ty)].to_owned()),
        }
    }

    pub(in crate::instrument) fn usage(&self) -> Use {
        match self {
            Self::Unit => UNIT,
            Self::Unchanged => Use::Value,
            Self::Declared(_) | Self::Inferred => Use::Returned,
        }
    }
}

/// A returned expression.
pub struct Value {
    /// The function's return type, as it is written.
    declared: Option<String>,
    literal: bool,
    /// It is plainly a default, or `Ok` of one.
    default: bool,
}

impl Value {
    /// Each replacement for the expression `text` with the number of its switch, and whether it
    /// compiles, given the runtime's `note` on the type.
    pub fn replacements(&self, text: &str, note: &str) -> Vec<(String, usize, bool)> {
        let (values, viable): (&[&str], _) = match note {
            "bool" => (&["true", "false"], true),
            "option" => (&["None"], true),
            "result" | "no-ok" => (&["Ok(Default::default())"], note == "result"),
            "default" | "no-default" => (&["Default::default()"], note == "default"),
            _ => (&[], false),
        };
        let changes = |value: &str| value != text && (!self.default || value == "true");
        let declared = self.declared.as_deref().or((note == "bool").then_some("bool"));
        let edit = |value: &str| match declared {
            Some(_) if self.literal => value.to_owned(),
            Some(ty) => format!("{{ let _: {ty} = {text}; {value} }}"),
            None => format!("{{ let mut value = {text}; value = {value}; value }}"),
        };
        let values = values.iter().enumerate().filter(|(_, value)| changes(value));
        values.map(|(variant, value)| (edit(value), variant, viable)).collect()
    }
}

impl Body<'_, '_> {
    /// Evaluates an expression whose value the function returns.
    pub fn mutate_returned(&mut self, expr: &Expr) {
        let (whole, returns) = (bytes(expr), self.returns.clone());
        let valueless = match unparenthesized(expr) {
            Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => true,
            Expr::While(_) | Expr::ForLoop(_) | Expr::Assign(_) => true,
            Expr::Macro(call) => is_panic(&call.mac),
            // These have no default, and need to see the type that is expected of them.
            Expr::Closure(_) | Expr::Async(_) => true,
            _ => false,
        };
        if valueless {
            return self.evaluate(expr, Use::Value);
        }
        let site = self.site(Operator::Returns, whole.clone(), |_| {
            let declared =
                if let Returns::Declared(ty) = &returns { Some(ty.clone()) } else { None };
            let (literal, default) = (matches!(expr, Expr::Lit(_)), is_default(expr));
            Change::Returned(Value { declared, literal, default })
        });
        self.adjust(site, |site| site.forms += u8::from(matches!(returns, Returns::Inferred)));
        let (start, end) = (whole.start..whole.start, whole.end..whole.end);
        let (open, close) = match returns {
            Returns::Declared(ty) => {
                (format!("«__adequacy::Returned::<{ty}>::TYPE.replace»("), ", §)")
            }
            _ => (
                "(match (".to_owned(),
                ",) { (__value,) => «__adequacy::Returned::type_of(&__value).replace»(__value, §) })",
            ),
        };
        self.piece(site, 0, start.clone(), &open);
        self.piece(site, 1, start, "«__adequacy::or_default»(");
        self.evaluate(expr, Use::Value);
        self.piece(site, 0, end.clone(), close);
        self.piece(site, 1, end, ", §)");
    }
}

fn is_default(expr: &Expr) -> bool {
    const EMPTY: &[&str] = &[
        "()",
        "\"\"",
        "&[]",
        "false",
        "None",
        "vec![]",
        "Vec::new()",
        "String::new()",
        "PhantomData",
    ];
    let text = one_line(expr).replace(' ', "");
    match expr {
        Expr::Call(call) if call.args.len() == 1 && one_line(&call.func) == "Ok" => {
            !one_line(&call.args).starts_with("Ok") && is_default(&call.args[0])
        }
        Expr::Call(call) if call.args.is_empty() && text.ends_with("::default()") => true,
        Expr::Tuple(tuple) => tuple.elems.iter().all(is_default),
        Expr::Lit(_) => number(expr) == Some(0.0) || EMPTY.contains(&one_line(expr).as_str()),
        _ => EMPTY.contains(&text.as_str()),
    }
}
