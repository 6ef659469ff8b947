//! The `[[oracle]]` and `[[grammar]]` tables as written.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Spanned;
use super::wording::{Mistake, line_at};
use crate::{
    GrammarCoverage, GrammarSettings, Notation, Oracle, OracleKind, Origin, Specification,
    read_grammar,
};

/// A file that holds nothing else.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entries {
    #[serde(default)]
    pub oracle: Vec<Spanned<OracleTable>>,
    #[serde(default)]
    pub grammar: Vec<Spanned<GrammarTable>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an [[oracle]] table")]
pub(super) struct OracleTable {
    /// The subject's name in the study's table.
    subject: Option<String>,
    /// The end of the name of a public function.
    function: Option<Spanned<String>>,
    /// The end of the name of a public type.
    r#type: Option<Spanned<String>>,
    /// Code that is true if `output` is right for `input`.
    validator: Option<Spanned<String>>,
    /// Code that gives the right output for `input`.
    reference: Option<Spanned<String>>,
    /// Code that gives the input back from `output`.
    inverse: Option<Spanned<String>>,
    /// Code that is true of every `value` of the type.
    invariant: Option<Spanned<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[grammar]] table")]
pub(super) struct GrammarTable {
    /// The subject's name in the study's table.
    subject: Option<String>,
    /// A file of BNF, relative to this one.
    bnf: Option<Spanned<String>>,
    /// A regular expression that whole texts match.
    regex: Option<Spanned<String>>,
    /// The end of the name of the public function that reads the text.
    entry: Spanned<String>,
    /// Code that is true if the subject accepts `input`.
    accepts: Option<String>,
    #[serde(default)]
    coverage: GrammarCoverage,
    /// The length in bytes of the longest text, for derivation coverage.
    bound: Option<Spanned<usize>>,
}

/// The file that the tables are in.
#[derive(Clone, Copy)]
struct Page<'a> {
    path: &'a Path,
    text: &'a str,
}

impl Entries {
    /// A study has many subjects, so each of its entries must name one.
    pub fn check_subjects(&self) -> Result<(), Mistake> {
        let problem = "this table lacks the key `subject`, the name of the project that it is for";
        let oracles = self.oracle.iter().filter(|it| it.get_ref().subject.is_none());
        let grammars = self.grammar.iter().filter(|it| it.get_ref().subject.is_none());
        let mistakes = oracles.map(|it| Mistake::at(it, problem));
        mistakes.chain(grammars.map(|it| Mistake::at(it, problem))).next().map_or(Ok(()), Err)
    }

    pub fn check(&self, path: &Path, text: &str) -> Result<Specification, Mistake> {
        let page = Page { path, text };
        let oracles = self.oracle.iter().map(|table| page.oracles(table));
        Ok(Specification {
            oracles: oracles.collect::<Result<Vec<_>, _>>()?.concat(),
            grammars: self.grammar.iter().map(|it| page.grammar(it)).collect::<Result<_, _>>()?,
        })
    }
}

impl Page<'_> {
    fn origin<T>(self, place: &Spanned<T>, subject: &Option<String>) -> Origin {
        let file = self.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Origin { file, line: line_at(self.text, place.span().start), subject: subject.clone() }
    }

    fn oracles(self, table: &Spanned<OracleTable>) -> Result<Vec<Oracle>, Mistake> {
        let OracleTable { subject, function, r#type, validator, reference, inverse, invariant } =
            table.get_ref();
        let kinds = [
            (OracleKind::Validator, validator, function, "function"),
            (OracleKind::Reference, reference, function, "function"),
            (OracleKind::Inverse, inverse, function, "function"),
            (OracleKind::Invariant, invariant, r#type, "type"),
        ];
        let mut oracles = Vec::new();
        for (kind, code, target, key) in kinds {
            let Some(code) = code else { continue };
            let lacking = || Mistake::at(code, format!("`{kind}` needs a `{key}` in its table"));
            let target = target.as_ref().ok_or_else(lacking)?;
            let origin = self.origin(target, subject);
            oracles.push(Oracle {
                kind,
                target: target.to_string(),
                code: code.to_string(),
                origin,
            });
        }
        if oracles.is_empty() {
            let problem = "this oracle lacks a `validator`, `reference`, `inverse` or `invariant`";
            return Err(Mistake::at(table, problem));
        }
        Ok(oracles)
    }

    fn grammar(self, table: &Spanned<GrammarTable>) -> Result<GrammarSettings, Mistake> {
        let GrammarTable { subject, bnf, regex, entry, accepts, coverage, bound } = table.get_ref();
        let notation = match (bnf, regex) {
            (Some(file), None) => {
                let unread = |cause| Mistake::at(file, format!("cannot read `{file}`: {cause}"));
                let text =
                    read_grammar(&self.path.with_file_name(file.get_ref())).map_err(unread)?;
                Notation::Bnf { file: file.to_string(), text }
            }
            (None, Some(regex)) => Notation::Regex(regex.to_string()),
            _ => return Err(Mistake::at(table, "a grammar has either a `bnf` file or a `regex`")),
        };
        if let Some(bound) = bound.as_ref().filter(|_| *coverage != GrammarCoverage::Derivation) {
            return Err(Mistake::at(bound, "`bound` is for `coverage = \"derivation\"`"));
        }
        Ok(GrammarSettings {
            notation,
            coverage: *coverage,
            bound: bound.as_ref().map_or(GrammarSettings::DEFAULT_BOUND, |it| *it.get_ref()),
            entry: entry.to_string(),
            accepts: accepts.clone(),
            origin: self.origin(table, subject),
        })
    }
}
