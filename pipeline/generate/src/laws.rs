//! Laws: functions that a suite adds to an API, and that give `true` wherever the subject is right.
//!
//! An ecosystem writes each in its language, for a contract of its own or for a user's [`Claim`].

use adequacy_engine::Stop;
use adequacy_model::{Generator, OracleKind, Origin, Reason, Stage};
use heck::ToSnakeCase;
use itertools::Itertools;

use crate::{Api, OperationId, Role};

#[derive(Clone, Debug)]
pub struct Law {
    /// That of its function.
    pub name: String,
    /// What people call it.
    pub title: String,
    /// Whole lines, which define the function.
    pub source: String,
    /// The [`Claim::id`], unless it is a contract.
    pub claim: Option<usize>,
    /// The compiler's, if it was withdrawn.
    pub error: Option<String>,
}

/// What one entry of a specification says.
pub struct Claim<'a> {
    pub id: usize,
    pub demand: Demand<'a>,
    target: &'a str,
    origin: &'a Origin,
}

#[derive(Clone, Copy)]
pub enum Demand<'a> {
    Oracle(OracleKind, &'a str),
    /// The entry point judges a text as `valid` says. `code` may tell how it is asked.
    Verdict {
        valid: bool,
        code: Option<&'a str>,
    },
}

/// A line of an ecosystem's table: `title | what the type must have | number of values | code`.
pub struct Contract<'a> {
    pub title: &'a str,
    pub needs: Vec<&'a str>,
    pub values: &'static [&'static str],
    pub code: &'a str,
}

impl<'a> Contract<'a> {
    pub fn all(table: &'a str) -> impl Iterator<Item = Self> {
        table.lines().filter(|line| !line.starts_with('#')).filter_map(|line| {
            let [title, needs, count, code] = Vec::from_iter(line.splitn(4, " | "))[..] else {
                return None;
            };
            let values = ["a", "b", "c"].get(..count.parse().ok()?)?;
            Some(Self { title, needs: needs.split(' ').collect(), values, code })
        })
    }

    /// For the type of this name. It has no source yet.
    pub fn law(&self, api: &Api, of: &str) -> Law {
        api.new_law(of, self.title, format!("{of}: {}", self.title), None)
    }
}

impl<'a> Claim<'a> {
    /// Each grammar has two: one for its valid texts, and then one for the others.
    pub fn all(generator: &'a Generator) -> Vec<Self> {
        let demands: Vec<_> = match generator {
            Generator::Property { oracles, .. } => oracles
                .iter()
                .map(|it| (Demand::Oracle(it.kind, &it.code), &it.target, &it.origin))
                .collect(),
            Generator::Grammar(grammars) => {
                let both = grammars.iter().flat_map(|it| {
                    let code = it.accepts.as_deref();
                    [true, false]
                        .map(|valid| (Demand::Verdict { valid, code }, &it.entry, &it.origin))
                });
                both.collect()
            }
            _ => Vec::new(),
        };
        let claim = |(id, (demand, target, origin)): (_, (_, &'a String, _))| Self {
            id,
            demand,
            target,
            origin,
        };
        demands.into_iter().enumerate().map(claim).collect()
    }

    /// Whether its target is the end of this name, with or without a list of parameters.
    pub fn names(&self, name: &str) -> bool {
        let tight = |text: &str| text.replace(' ', "").replace('$', ".");
        let ends = |name: &str| {
            let rest = tight(name).strip_suffix(&tight(self.target)).map(str::to_owned);
            rest.is_some_and(|rest| rest.is_empty() || rest.ends_with([':', '.']))
        };
        ends(name) || ends(&bare(name))
    }

    /// Those of the functions that it names.
    pub fn operations(&self, api: &Api) -> Vec<OperationId> {
        let is_named = |&id: &OperationId| {
            api.operations[id].function.is_some_and(|it| self.names(&api.functions[it].name))
        };
        api.actions().filter(is_named).collect()
    }

    /// It has no source yet.
    pub fn law(&self, api: &Api) -> Law {
        let Self { id, target, origin, .. } = self;
        let (kind, title) = match self.demand {
            Demand::Oracle(kind, _) => {
                (kind.to_string(), format!("{origin}: the {kind} of {target}"))
            }
            Demand::Verdict { valid: true, .. } => {
                ("accepts".into(), format!("{target} rejects a valid text"))
            }
            Demand::Verdict { .. } => {
                ("rejects".into(), format!("{target} accepts an invalid text"))
            }
        };
        api.new_law(target, &kind, title, Some(*id))
    }

    /// Fails unless some library has a law for it that compiles.
    pub(crate) fn check(&self, apis: &[&Api]) -> Result<(), Stop> {
        let laws =
            || apis.iter().flat_map(|api| api.laws.values()).filter(|it| it.claim == Some(self.id));
        let (Self { target, origin, .. }, names) =
            (self, || apis.iter().flat_map(|api| &api.functions).map(|it| &it.name));
        let named = names().filter(|it| self.names(it)).map(|it| bare(it)).unique().collect_vec();
        let problem = match (laws().find_map(|law| law.error.as_ref()), self.demand) {
            (_, Demand::Verdict { .. }) if named.len() > 1 => {
                format!("`{target}` may be `{}`; give more of the name", named.join("` or `"))
            }
            _ if laws().any(|law| law.error.is_none()) => return Ok(()),
            (Some(error), _) => format!("the code for `{target}` does not compile:\n{error}"),
            (_, Demand::Oracle(OracleKind::Invariant, _)) => {
                format!("no public function gives or takes a type `{target}`")
            }
            (_, Demand::Verdict { code: None, .. }) if !named.is_empty() => {
                format!("`{target}` does not take a text alone; say how to call it with `accepts`")
            }
            _ if !named.is_empty() => format!("tests cannot call `{target}`"),
            _ => {
                let distance =
                    |name: &&String| strsim::levenshtein(&last_word(name), &last_word(target));
                let nearest = names()
                    .min_by_key(distance)
                    .map(|it| format!("; did you mean `{}`?", bare(it)));
                format!(
                    "the subject has no public function `{target}`{}",
                    nearest.unwrap_or_default()
                )
            }
        };
        Err(Stop::subject(
            Stage::Generate,
            Reason::BadSpecification,
            &format!("{origin}: {problem}"),
        ))
    }
}

/// Without parameters, generic arguments or the trait of a method: `<a::B<T> as C>::d` is `a::B::d`.
fn bare(name: &str) -> String {
    let (owner, member) = match name.strip_prefix('<').and_then(|it| it.rsplit_once(">::")) {
        Some((qualifier, member)) => {
            (qualifier.split(" as ").next().unwrap_or_default(), Some(member))
        }
        None => (name, name.rsplit_once(">::").map(|it| it.1)),
    };
    let owner = owner.split(['<', '(']).next().unwrap_or_default().trim_end_matches(':');
    member.map_or(owner.to_owned(), |member| format!("{owner}::{member}"))
}

fn last_word(name: &str) -> String {
    bare(name).rsplit([':', '.', '$']).next().unwrap_or_default().to_owned()
}

/// What the parameter at a position is called in a user's code.
pub fn input_name(position: usize) -> String {
    if position == 0 { "input".to_owned() } else { format!("input{}", position + 1) }
}

impl Api {
    fn new_law(&self, of: &str, kind: &str, title: String, claim: Option<usize>) -> Law {
        let mut name = format!("{} {kind}", last_word(of)).to_snake_case();
        if self.laws.values().any(|law| law.name.to_snake_case() == name) {
            name += &format!("_{}", self.operations.len());
        }
        Law { name, title, source: String::new(), claim, error: None }
    }

    /// Those that compile.
    pub(crate) fn laws_in_force(&self) -> impl Iterator<Item = (OperationId, &Law)> {
        self.laws
            .iter()
            .map(|(&id, law)| (id, law))
            .filter(|it| self.operations[it.0].role == Role::Law)
    }
}

#[test]
fn a_name_is_bare_without_parameters_generics_and_traits() {
    for (name, expected) in [
        ("a::f", "a::f"),
        ("a::B::<i32>::new", "a::B::new"),
        ("<a::B<i32> as std::str::FromStr>::from_str", "a::B::from_str"),
        ("<str as heck::ToSnakeCase>::to_snake_case", "str::to_snake_case"),
        ("a.B.c(int, java.lang.String)", "a.B.c"),
    ] {
        assert_eq!(bare(name), expected);
    }
}
