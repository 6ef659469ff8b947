//! What a user says of a subject's behaviour: oracles for its functions, and grammars of its input.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MAX_GRAMMAR_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Specification {
    pub oracles: Vec<Oracle>,
    pub grammars: Vec<GrammarSettings>,
}

/// Where an entry is written, and the subject that it names.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Origin {
    /// Without its folder.
    pub file: String,
    pub line: usize,
    pub subject: Option<String>,
}

/// A measurement stays valid when its entries move.
impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

vocabulary! {
    "kebab-case" OracleKind { Validator, Reference, Inverse, Invariant }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Oracle {
    pub kind: OracleKind,
    /// The end of the name of a function, or for an invariant of a type.
    pub target: String,
    /// In the subject's language.
    pub code: String,
    pub origin: Origin,
}

vocabulary! {
    #[derive(Default)]
    "kebab-case" GrammarCoverage {
        /// Each terminal is in some text.
        Terminal,
        /// Each production is used for some text.
        #[default]
        Production,
        /// Every text up to a bound on its length.
        Derivation,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Notation {
    Bnf { file: String, text: String },
    Regex(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GrammarSettings {
    pub notation: Notation,
    pub coverage: GrammarCoverage,
    /// The length in bytes of the longest text, for derivation coverage.
    pub bound: usize,
    /// The end of the name of the function that reads the text.
    pub entry: String,
    /// Code that calls it, and tells whether it accepted the text.
    pub accepts: Option<String>,
    pub origin: Origin,
}

impl GrammarSettings {
    pub const DEFAULT_BOUND: usize = 2;
}

/// The text of a file that holds a grammar, without a byte order mark.
pub fn read_grammar(path: &Path) -> io::Result<String> {
    let mut text = String::new();
    File::open(path)?.take(MAX_GRAMMAR_BYTES + 1).read_to_string(&mut text)?;
    if text.len() as u64 > MAX_GRAMMAR_BYTES {
        return Err(io::Error::other("it is larger than 1 MiB"));
    }
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

impl Origin {
    pub fn is_for(&self, project: &str) -> bool {
        self.subject.as_ref().is_some_and(|subject| subject.eq_ignore_ascii_case(project))
    }
}

impl Specification {
    pub fn origins(&self) -> impl Iterator<Item = &Origin> {
        self.oracles.iter().map(|it| &it.origin).chain(self.grammars.iter().map(|it| &it.origin))
    }

    /// The entries that name this project.
    pub fn of(&self, project: &str) -> Self {
        let (oracles, grammars) = (self.oracles.iter(), self.grammars.iter());
        Self {
            oracles: oracles.filter(|it| it.origin.is_for(project)).cloned().collect(),
            grammars: grammars.filter(|it| it.origin.is_for(project)).cloned().collect(),
        }
    }
}
