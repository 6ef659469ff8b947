//! Writes laws as Rust functions: the contracts of the standard traits, and a user's claims.

use adequacy_generate::{Claim, Contract, Demand, Law, LiteralKind, OperationId, Role, input_name};
use adequacy_model::OracleKind;

use super::catalog::{Catalog, Delivery, Draft};
use super::index::Index;
use super::types::{Ty, listed};

impl Catalog {
    pub(super) fn add_contracts(&mut self, index: &Index) {
        for (path, ty) in self.own_types(index) {
            let implemented =
                index.impls_for(&path).filter_map(|(_, it)| index.path(it.trait_.as_ref()?.id));
            let traits: Vec<_> =
                implemented.filter(|it| it.starts_with("std::") || !it.contains("::")).collect();
            let has = |need: &&str| traits.iter().any(|it| it.rsplit("::").next() == Some(need));
            for contract in
                Contract::all(include_str!("contracts.txt")).filter(|it| it.needs.iter().all(has))
            {
                let values =
                    contract.values.iter().map(|&name| (name.to_owned(), ty.clone().behind(false)));
                let body = contract.code.replace("TYPE", &ty.to_string()).replace("; ", ";\n    ");
                self.add_law(index, contract.law(&self.api, &path), values.collect(), &body, None);
            }
        }
    }

    pub(super) fn add_claim(&mut self, index: &Index, claim: &Claim) {
        let (operations, text) =
            (claim.operations(&self.api), || vec![(input_name(0), Ty::named("str").behind(false))]);
        match claim.demand {
            Demand::Oracle(OracleKind::Invariant, code) => {
                for (_, ty) in self.own_types(index).into_iter().filter(|it| claim.names(&it.0)) {
                    let value = vec![("value".to_owned(), ty.behind(false))];
                    self.add_law(index, claim.law(&self.api), value, &holds(code), None);
                }
            }
            Demand::Oracle(kind, code) => {
                let judgement = match kind {
                    OracleKind::Reference => equal("output", code),
                    OracleKind::Inverse => equal("input", code),
                    _ => holds(code),
                };
                for id in operations {
                    let (inputs, call) = self.call_on_copies(id);
                    self.add_law(
                        index,
                        claim.law(&self.api),
                        inputs,
                        &(call + &judgement),
                        Some(id),
                    );
                }
            }
            Demand::Verdict { valid, code } => {
                let verdict = |id| {
                    code.map(|it| format!("(|| {})()", block(it))).or_else(|| self.verdict(id))
                };
                if let Some((id, verdict)) =
                    operations.into_iter().find_map(|id| Some((id, verdict(id)?)))
                {
                    let body = if valid { verdict } else { format!("!{verdict}") };
                    self.add_law(index, claim.law(&self.api), text(), &body, Some(id));
                }
            }
        }
    }

    /// Each instance of the library's types that a variable can hold, with its path.
    fn own_types(&self, index: &Index) -> Vec<(String, Ty)> {
        let mut own = Vec::new();
        for ty in
            self.types.iter().map(|ty| if let Ty::Reference { to, .. } = ty { to } else { ty })
        {
            if let Some((path, _)) = ty.split()
                && index.impls_for(path).next().is_some()
                && own.iter().all(|(_, known)| known != ty)
            {
                own.push((path.to_owned(), ty.clone()));
            }
        }
        own
    }

    /// The parameters of an oracle, and statements that leave them as they are and define `output`.
    fn call_on_copies(&self, id: OperationId) -> (Vec<(String, Ty)>, String) {
        let (mut inputs, mut arguments, mut changed) = (Vec::new(), Vec::new(), Vec::new());
        for (position, parameter) in self.api.operations[id].parameters.iter().enumerate() {
            let name = input_name(position);
            let (ty, argument) = match &self.types[parameter.of] {
                Ty::Reference { mutable: true, to } => {
                    changed.push(name.clone());
                    (&**to, format!("&mut changed_{name}"))
                }
                ty if matches!(ty, Ty::Reference { .. }) || ty.primitive().is_some() => {
                    (ty, name.clone())
                }
                ty => (ty, format!("{name}.clone()")),
            };
            inputs.push((name, ty.clone()));
            arguments.push(argument);
        }
        let form = &self.forms[id];
        let copies =
            changed.iter().map(|name| format!("let mut changed_{name} = {name}.clone();\n    "));
        let call = form.expression(|position, is_receiver| {
            let argument = &arguments[position];
            argument.strip_prefix("&mut ").filter(|_| is_receiver).unwrap_or(argument).to_owned()
        });
        let output = match (&form.delivery, changed.first()) {
            (Delivery::Nothing, Some(name)) => {
                format!("{call};\n    let output = changed_{name};\n    ")
            }
            _ => format!("let output = {call};\n    "),
        };
        (inputs, copies.chain([output]).collect())
    }

    /// Code that is true if a function of one text accepts `input`.
    fn verdict(&self, id: OperationId) -> Option<String> {
        let [parameter] = self.api.operations[id].parameters[..] else { return None };
        let argument = match (self.api.types[parameter.of].literal?, &self.types[parameter.of]) {
            (LiteralKind::Text, Ty::Reference { .. }) => "input",
            (LiteralKind::Text, _) => "input.to_owned()",
            (LiteralKind::Bytes, Ty::Reference { .. }) => "input.as_bytes()",
            (LiteralKind::Bytes, _) => "input.as_bytes().to_vec()",
            _ => return None,
        };
        let call = self.forms[id].expression(|_, _| argument.to_owned());
        Some(match &self.forms[id].delivery {
            Delivery::Result { .. } => call + ".is_ok()",
            Delivery::Option(_) => call + ".is_some()",
            Delivery::Plain(ty) if ty.is("bool") => call,
            _ => format!("holds(|| {{ let _ = {call}; true }})"),
        })
    }

    /// `about` is the operation that it calls, if there is one.
    fn add_law(
        &mut self,
        index: &Index,
        law: Law,
        parameters: Vec<(String, Ty)>,
        body: &str,
        about: Option<OperationId>,
    ) {
        let declared = listed(parameters.iter().map(|(name, ty)| format!("{name}: {ty}")));
        let name = &law.name;
        let source =
            format!("\n#[rustfmt::skip]\nfn {name}({declared}) -> bool {{\n    {body}\n}}\n");
        let template =
            format!("{name}({})", listed((0..parameters.len()).map(|it| format!("${it}$"))));
        let draft = Draft {
            home: about.and_then(|id| self.api.operations[id].home),
            may_panic: about.is_some_and(|id| self.forms[id].may_panic),
            ..Draft::new(
                Role::Law,
                template,
                parameters.into_iter().map(|it| it.1).collect(),
                Ty::named("bool"),
            )
        };
        if let Some(id) = self.add(index, draft) {
            self.api.laws.insert(id, Law { source, ..law });
        }
    }
}

fn holds(code: &str) -> String {
    format!("holds(|| {})", block(code))
}

/// Two values that are each unequal to themselves, as NaN is, count as equal.
fn equal(value: &str, code: &str) -> String {
    let test = format!("{value} == expected || {value} != {value} && expected != expected");
    holds(&format!("let expected = {{\n            {}\n        }};\n        {test}", code.trim()))
}

/// The code may end in a comment.
fn block(code: &str) -> String {
    format!("{{\n        {}\n    }}", code.trim())
}
