//! Writes tests as Rust that compiles in every edition.

use std::fmt::Write;

use adequacy_generate::{
    Argument, Call, Effect, Ending, Entry, Literal, Passing, Role, Test, Variable,
};

use super::api::{Catalog, Delivery, Ty};

pub fn entry(catalog: &Catalog, test: &Test, number: usize) -> Entry {
    let name = test.name(&catalog.api, number).to_lowercase();
    let (printer, mut text) = (
        Printer { catalog, test },
        format!("\n#[test]\n#[rustfmt::skip]\nfn {name}() {{\n    let _turn = turn();\n"),
    );
    for (position, (dropped, call)) in test.sequence.with_drops(&catalog.api).enumerate() {
        for variable in dropped.into_iter().filter(|&it| printer.type_of(it).is_some()) {
            _ = writeln!(text, "    drop(v{variable});");
        }
        let expression = printer.expression(call);
        _ = match (test.effects.get(position), &test.ending) {
            _ if test.is_nested(position) => continue,
            (None, _) if catalog.api.laws.contains_key(&call.operation) => {
                writeln!(text, "    assert!({expression});")
            }
            (Some(effect), _) => {
                writeln!(text, "    {}", printer.statement(position, expression, effect))
            }
            (None, Ending::Refused(_)) => {
                writeln!(text, "    assert_panics(|| {{ let _ = {expression}; }});")
            }
            (None, _) => writeln!(text, "    let _ = {expression};"),
        };
    }
    if let Ending::Crashed(crash) = &test.ending {
        let plain = |c: char| {
            if matches!(c, ' '..='~') { c.to_string() } else { c.escape_default().to_string() }
        };
        _ = writeln!(text, "    // {}", String::from_iter(crash.chars().map(plain)));
    }
    Entry { name, text: text + "}\n" }
}

struct Printer<'a> {
    catalog: &'a Catalog,
    test: &'a Test,
}

impl Printer<'_> {
    fn type_of(&self, variable: Variable) -> Option<&Ty> {
        Some(&self.catalog.types[self.test.effects.get(variable)?.variable?])
    }

    fn expression(&self, call: &Call) -> String {
        let Catalog { api, types, forms, .. } = self.catalog;
        forms[call.operation].expression(|position, is_receiver| {
            let parameter = api.operations[call.operation].parameters[position];
            let wanted = &types[parameter.of];
            match &call.arguments[position] {
                Argument::Literal(_, literal) if is_receiver => {
                    format!("({})", argument(wanted, literal))
                }
                Argument::Literal(_, literal) => argument(wanted, literal),
                &Argument::Variable(inner) if self.test.is_nested(inner) => {
                    let nested = self.nested(inner, wanted);
                    if is_receiver { format!("({nested})") } else { nested }
                }
                &Argument::Variable(variable) => {
                    let is_reference = wanted.parts().first().copied() != self.type_of(variable);
                    let prefix = match (parameter.passing, is_reference) {
                        _ if is_receiver => "",
                        (Passing::Shared, false) => "&",
                        (Passing::Shared, true) => "&*",
                        (Passing::Exclusive, false) => "&mut ",
                        (Passing::Exclusive, true) => "&mut *",
                        _ => "",
                    };
                    format!("{prefix}v{variable}")
                }
                Argument::Null => unreachable!("no parameter is nullable"),
            }
        })
    }

    /// An expression of the wanted type, for the literal that a call gives.
    fn nested(&self, position: usize, wanted: &Ty) -> String {
        let call = self.expression(&self.test.sequence.0[position]);
        match (self.unwrapped(position, call), wanted) {
            ((expression, Delivery::Plain(ty)), _) if ty == wanted => expression,
            ((expression, _), Ty::Reference { .. }) => format!("&{expression}"),
            ((expression, _), _) if wanted.primitive().is_some() => {
                format!("{expression} as {wanted}")
            }
            ((expression, _), _) => format!("{expression}.into()"),
        }
    }

    /// Reaches for what is inside each `Option` and `Result`. Where that is nothing, the last step is a
    /// question whose answer is yes.
    fn unwrapped(&self, position: usize, mut expression: String) -> (String, &Delivery) {
        let mut delivery = &self.catalog.forms[self.test.sequence.0[position].operation].delivery;
        for step in self.test.effects[position].shape.chars() {
            let (question, unwrapping, inner) = match (delivery, step) {
                (Delivery::Option(value), 'S') => (".is_some()", ".unwrap()", &**value),
                (Delivery::Result { value, shows_error: true, .. }, 'O') => {
                    (".is_ok()", ".unwrap()", &**value)
                }
                (Delivery::Result { value, .. }, 'O') => (".is_ok()", ".ok().unwrap()", &**value),
                (Delivery::Result { error, .. }, _) => (".is_err()", ".err().unwrap()", &**error),
                _ => (".is_none()", "", &Delivery::Nothing),
            };
            expression += if matches!(inner, Delivery::Nothing) { question } else { unwrapping };
            delivery = inner;
        }
        (expression, delivery)
    }

    fn statement(&self, position: usize, expression: String, effect: &Effect) -> String {
        let Catalog { api, types, .. } = self.catalog;
        let operation = self.test.sequence.0[position].operation;
        let (expression, delivery) = self.unwrapped(position, expression);
        match (delivery, &effect.literal) {
            (Delivery::Nothing, _) if !effect.shape.is_empty() => format!("assert!({expression});"),
            (Delivery::Plain(ty), Some(literal)) => assertion(ty, &expression, literal),
            (Delivery::Owned(of) | Delivery::Lent(of), _) => {
                let mut uses = self.test.sequence.0.iter().flat_map(|call| call.uses(api));
                let is_changed = uses.any(|it| it == (position, Passing::Exclusive));
                let mutable =
                    if is_changed && matches!(delivery, Delivery::Owned(_)) { "mut " } else { "" };
                let is_helper = api.operations[operation].role == Role::Helper;
                let annotation =
                    if is_helper { format!(": {}", types[*of]) } else { String::new() };
                format!("let {mutable}v{position}{annotation} = {expression};")
            }
            (Delivery::Plain(_), None) => format!("let _ = {expression};"),
            _ => format!("{expression};"),
        }
    }
}

fn assertion(ty: &Ty, expression: &str, expected: &Literal) -> String {
    let (mut ty, mut actual) = (ty, expression.to_owned());
    while let Ty::Reference { to, .. } = ty
        && to.owner().is_none()
    {
        (ty, actual) = (to, format!("(*{actual})"));
    }
    match expected {
        Literal::Bool(true) => format!("assert!({actual});"),
        Literal::Bool(false) => format!("assert!(!{actual});"),
        Literal::Float(bits) if f64::from_bits(*bits).is_nan() => {
            format!("assert!({actual}.is_nan());")
        }
        Literal::Integer(value) => format!("assert_eq!({actual}, {value});"),
        Literal::Text(text) => format!("assert_eq!({actual}, {text:?});"),
        Literal::Bytes(bytes) => {
            format!("assert_eq!(&{actual}[..], b\"{}\");", bytes.escape_ascii())
        }
        _ => format!("assert_eq!({actual}, {});", argument(ty, expected)),
    }
}

/// An expression of exactly this type.
fn argument(ty: &Ty, literal: &Literal) -> String {
    let is_borrowed = matches!(ty, Ty::Reference { .. });
    match literal {
        Literal::Bool(value) => value.to_string(),
        Literal::Integer(value) => format!("{value}_{ty}"),
        Literal::Float(bits) => {
            let value = f64::from_bits(*bits);
            let digits =
                if ty.is("f32") { format!("{:?}", value as f32) } else { format!("{value:?}") };
            match digits.as_str() {
                "NaN" => format!("{ty}::NAN"),
                "inf" => format!("{ty}::INFINITY"),
                "-inf" => format!("{ty}::NEG_INFINITY"),
                _ => format!("{digits}_{ty}"),
            }
        }
        Literal::Char(value) => format!("{value:?}"),
        Literal::Text(text) if is_borrowed => format!("{text:?}"),
        Literal::Text(text) => format!("String::from({text:?})"),
        Literal::Bytes(bytes) if is_borrowed => format!("b\"{}\".as_slice()", bytes.escape_ascii()),
        Literal::Bytes(bytes) => format!("b\"{}\".to_vec()", bytes.escape_ascii()),
    }
}
