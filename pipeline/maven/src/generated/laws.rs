//! Writes laws as Java methods: the contracts of `equals` and its kin, and a user's claims.

use adequacy_generate::{Claim, Contract, Demand, Law, OperationId, Role, input_name};
use adequacy_model::OracleKind;
use heck::ToLowerCamelCase;
use itertools::Itertools;

use super::catalog::{Catalog, Form, made};
use super::classes::{Kind, Member, OBJECT, STRING, Use};
use super::printer::ascii;

/// Holds them all while they are searched. Each file of tests has its own copy of those it needs.
pub const CLASS: &str = "AdequacyLaws";

/// The types that a function gets a shallow copy of, besides arrays, and the class of the copy.
const COPIED: &[(&str, &str)] = &[
    ("java.util.Collection", "java.util.ArrayList"),
    ("java.util.List", "java.util.ArrayList"),
    ("java.util.ArrayList", "java.util.ArrayList"),
    ("java.util.Set", "java.util.LinkedHashSet"),
    ("java.util.Map", "java.util.LinkedHashMap"),
];

/// No reader of text throws these on purpose.
const ACCIDENTS: &[&str] =
    &["NullPointerException", "ArrayIndexOutOfBoundsException", "StringIndexOutOfBoundsException"];

type Parameters = Vec<(String, Use)>;

/// The end of a law: code of the user's, in a method of its own, and what its result must be.
struct Judgement<'a> {
    code: &'a str,
    result: Use,
    /// With `ORACLE` for that result.
    condition: &'a str,
    /// The exceptions of that code that are let through, and the law's answer to any other.
    accidents: &'a [&'a str],
    if_thrown: bool,
}

impl Catalog {
    pub(super) fn add_contracts(&mut self) {
        for (name, spelling) in self.nameable() {
            let members = self.classes.0[&name].members.iter();
            let own = members.filter(|it| it.kind == Kind::Method && self.is_own(&it.declarer));
            let methods = own
                .map(|it| format!("{}{}", if it.is_static { "static." } else { "" }, it.name))
                .collect_vec();
            let has = |need: &&str| methods.iter().any(|it| it == need);
            for contract in
                Contract::all(include_str!("contracts.txt")).filter(|it| it.needs.iter().all(has))
            {
                let values =
                    contract.values.iter().map(|&it| (it.to_owned(), Use::raw(&name))).collect();
                let body = statements(&contract.code.replace("TYPE", &spelling));
                self.add_law(contract.law(&self.api, &spelling), values, |_| (body, String::new()));
            }
        }
    }

    pub(super) fn add_claim(&mut self, claim: &Claim) {
        let operations = claim.operations(&self.api);
        let truth = |code| Judgement {
            code,
            result: Use::raw("boolean"),
            condition: "ORACLE",
            accidents: &[],
            if_thrown: false,
        };
        match claim.demand {
            Demand::Oracle(OracleKind::Invariant, code) => {
                for (name, _) in self.nameable().into_iter().filter(|it| claim.names(&it.1)) {
                    self.add_judged(
                        claim,
                        vec![("value".into(), Use::raw(&name))],
                        Default::default(),
                        truth(code),
                    );
                }
            }
            Demand::Oracle(kind, code) => {
                for id in operations {
                    let (inputs, call, made) = self.call_on_copies(id);
                    let (result, condition) = match (kind, inputs.first()) {
                        (OracleKind::Reference, _) => {
                            (made[made.len() - 1].1.clone(), same("output"))
                        }
                        (OracleKind::Inverse, Some((name, ty))) => (ty.clone(), same(name)),
                        _ => (Use::raw("boolean"), "ORACLE".to_owned()),
                    };
                    let judgement = Judgement { result, condition: &condition, ..truth(code) };
                    self.add_judged(claim, inputs, (call, made), judgement);
                }
            }
            Demand::Verdict { valid, code } => {
                let verdict = |id| code.map(str::to_owned).or_else(|| self.verdict(id));
                let Some(code) = operations.into_iter().find_map(verdict) else { return };
                let condition = if valid { "ORACLE" } else { "!ORACLE" };
                let judgement = Judgement {
                    code: &code,
                    condition,
                    accidents: ACCIDENTS,
                    if_thrown: !valid,
                    ..truth("")
                };
                self.add_judged(
                    claim,
                    vec![(input_name(0), Use::raw(STRING))],
                    Default::default(),
                    judgement,
                );
            }
        }
    }

    /// The subject's classes that tests can name, each with its spelling.
    fn nameable(&self) -> Vec<(String, String)> {
        self.own
            .iter()
            .filter_map(|name| Some((name.clone(), self.classes.spelling(name)?)))
            .collect()
    }

    fn erased(&self, name: &str) -> String {
        self.classes.spelling(name).unwrap_or(OBJECT.to_owned())
    }

    fn spelled(&self, Use { name, arguments }: &Use) -> String {
        match arguments.iter().map(|it| self.erased(it)).join(", ") {
            none if none.is_empty() => self.erased(name),
            arguments => format!("{}<{arguments}>", self.erased(name)),
        }
    }

    fn call(&self, id: OperationId, arguments: &[String]) -> String {
        let Form { kind, owner, name, has_receiver, .. } = &self.forms[id];
        let (owner, list) =
            (self.erased(owner), arguments[usize::from(*has_receiver)..].join(", "));
        match kind {
            Kind::Constructor => format!("new {owner}({list})"),
            _ => format!("{}.{name}({list})", if *has_receiver { &arguments[0] } else { &owner }),
        }
    }

    /// The parameters of an oracle, statements that call the function, and the variables that they
    /// define: the copies that it was given, and last `output`.
    fn call_on_copies(&self, id: OperationId) -> (Parameters, String, Parameters) {
        let (operation, form) = (&self.api.operations[id], &self.forms[id]);
        let types = operation.parameters.iter().map(|it| self.types[it.of].clone());
        let inputs =
            types.enumerate().map(|(position, ty)| (input_name(position), ty)).collect_vec();
        let (mut code, mut arguments, mut made) = (String::new(), Vec::new(), Parameters::new());
        for (name, ty) in &inputs {
            let container =
                COPIED.iter().find(|it| it.0 == ty.name).map(|it| format!("new {}({name})", it.1));
            match container.or(ty.name.starts_with('[').then(|| format!("{name}.clone()"))) {
                Some(copy) => {
                    code += &format!("{} changed_{name} = {copy};\n    ", self.erased(&ty.name));
                    arguments.push(format!("changed_{name}"));
                    made.push((format!("changed_{name}"), ty.clone()));
                }
                None => arguments.push(name.clone()),
            }
        }
        let call = self.call(id, &arguments);
        let (value, ty) = match made.first().filter(|_| !form.has_receiver).or(inputs.first()) {
            Some(changed) if form.declared == "void" => {
                code += &format!("{call};\n    ");
                changed.clone()
            }
            _ => (
                call,
                operation.result.map_or(Use::raw(&form.declared), |of| self.types[of].clone()),
            ),
        };
        code +=
            &format!("{} output = ({}) {value};\n    ", self.spelled(&ty), self.erased(&ty.name));
        made.push(("output".to_owned(), ty));
        (inputs, code, made)
    }

    /// Code that is true, and does not throw, if a function of one text accepts `input`.
    fn verdict(&self, id: OperationId) -> Option<String> {
        let parameter = self.api.operations[id].parameters.iter().exactly_one().ok()?;
        let ty = &self.types[parameter.of].name;
        (self.classes.is_subtype(STRING, ty) && ty != OBJECT).then_some(())?;
        let call = self.call(id, &[format!("({}) input", self.erased(ty))]);
        Some(match self.forms[id].declared.as_str() {
            "boolean" => call,
            "java.lang.Boolean" => format!("Boolean.TRUE.equals({call})"),
            "void" => format!("{call}; return true;"),
            "java.util.Optional" => format!("{call}.isPresent()"),
            _ => format!("(Object) {call} != null"),
        })
    }

    /// `call` defines the variables that are `made`.
    fn add_judged(
        &mut self,
        claim: &Claim,
        inputs: Parameters,
        (call, made): (String, Parameters),
        judgement: Judgement,
    ) {
        let Judgement { code, result, condition, accidents, if_thrown } = judgement;
        let known = [inputs.clone(), made].concat();
        let (declared, result) = (self.declared(&known), self.spelled(&result));
        let handlers = accidents.iter().map(|&it| (it, "throw e".to_owned()));
        let handlers = handlers.chain([("Exception", format!("return {if_thrown}"))]);
        let handlers = handlers
            .map(|(class, then)| format!(" catch ({class} e) {{\n      {then};\n    }}"))
            .join("");
        self.add_law(claim.law(&self.api), inputs, |name| {
            let oracle = format!("{name}Code({})", known.iter().map(|it| &it.0).join(", "));
            let condition = condition.replace("ORACLE", &oracle);
            (
                format!("{call}try {{\n      return {condition};\n    }}{handlers}"),
                method(
                    &format!("private static {result} {name}Code({declared})"),
                    &statements(code),
                ),
            )
        });
    }

    fn declared(&self, parameters: &Parameters) -> String {
        parameters.iter().map(|(name, ty)| format!("{} {name}", self.spelled(ty))).join(", ")
    }

    /// Given the law's name, `write` gives its body and any other methods that it needs.
    fn add_law(
        &mut self,
        law: Law,
        parameters: Parameters,
        write: impl FnOnce(&str) -> (String, String),
    ) {
        let (name, declared) = (law.name.to_lower_camel_case(), self.declared(&parameters));
        let (body, others) = write(&name);
        let source =
            ascii(&(method(&format!("public static boolean {name}({declared})"), &body) + &others));
        let types = parameters.into_iter().map(|(_, ty)| ty).collect();
        let member =
            Member { name: name.clone(), ..made(Kind::Method, types, Use::raw("boolean")) };
        let (id, classes) = (self.forms.len(), std::mem::take(&mut self.classes));
        if self.add(&classes, Role::Law, (OBJECT, &member), None).is_some() {
            self.forms[id].owner = CLASS.to_owned();
            self.api.laws.insert(id, Law { name, source, ..law });
        }
        self.classes = classes;
    }
}

fn method(heading: &str, body: &str) -> String {
    format!("\n  {heading} throws Throwable {{\n    {body}\n  }}\n")
}

/// Code is an expression, unless it has a `return` of its own. It may end in a comment.
fn statements(code: &str) -> String {
    let code = code.trim();
    let is_whole =
        code.contains("return ") && code.split("//").any(|it| it.trim_end().ends_with([';', '}']));
    let break_line = if code.contains("//") { "\n    " } else { "" };
    if is_whole { code.to_owned() } else { format!("return {code}{break_line};") }
}

fn same(value: &str) -> String {
    format!("java.util.Arrays.deepEquals(new Object[] {{{value}}}, new Object[] {{ORACLE}})")
}
