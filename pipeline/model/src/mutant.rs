//! Mutants, the operators that make them and the verdicts on them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

vocabulary! {
    #[derive(Default)]
    "kebab-case" OperatorSet {
        /// The seven families of the 2014 study.
        #[default]
        Classic,
        Extended,
    }
}

vocabulary! {
    /// The classic ones come first, and end with `Returns`.
    "kebab-case" Operator {
        ConditionalsBoundary,
        NegateConditionals,
        Math,
        Increments,
        InvertNegs,
        VoidMethodCalls,
        Returns,
        FunctionBody,
        LogicalConnectives,
        DeleteArm,
        DeleteNot,
        RemoveConditionals,
        Switch,
    }
}

impl OperatorSet {
    pub fn contains(self, operator: Operator) -> bool {
        self == Self::Extended || operator <= Operator::Returns
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mutation {
    pub id: String,
    pub file: String,
    pub line: u32,
    pub operator: Operator,
    #[serde(flatten)]
    pub change: Change,
}

/// The changes in one file sort by their place in it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Change {
    Text(Edit),
    Bytecode(Patch),
}

/// Bytes `start..end` of the file become `replacement`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Edit {
    pub start: usize,
    pub end: usize,
    pub replacement: String,
}

/// A change to a compiled method, in PIT's terms.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Patch {
    /// The binary name, as in `org.example.Outer$Inner`.
    pub class: String,
    pub method: String,
    pub descriptor: String,
    /// The instruction, or the first of its copies in `finally` blocks.
    pub index: u32,
    pub mutator: String,
    pub description: String,
}

impl Mutation {
    pub fn edit(&self) -> Option<&Edit> {
        match &self.change {
            Change::Text(edit) => Some(edit),
            Change::Bytecode(_) => None,
        }
    }
}

vocabulary! {
    "snake_case" MutantStatus { Killed, Timeout, OutOfMemory, Survived, Uncovered, Unviable }
}

vocabulary! {
    /// How a test came to kill a mutant.
    "snake_case" Cause { Assertion, Panic, Crash }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    pub status: MutantStatus,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// Positions in the measurement's tests: the first to detect the mutant, or all in a matrix.
    pub killed_by: Vec<usize>,
}

impl From<MutantStatus> for Verdict {
    fn from(status: MutantStatus) -> Self {
        Self { status, cause: None, killed_by: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Fields")]
#[schemars(!try_from)]
pub struct Mutant {
    #[serde(flatten)]
    pub mutation: Mutation,
    #[serde(flatten)]
    pub verdict: Verdict,
}

/// A mutant as it is stored. Read through `flatten`, mutants take most of a large report's time.
#[derive(Deserialize)]
struct Fields {
    id: String,
    file: String,
    line: u32,
    operator: Operator,
    start: Option<usize>,
    end: Option<usize>,
    replacement: Option<String>,
    class: Option<String>,
    method: Option<String>,
    descriptor: Option<String>,
    index: Option<u32>,
    mutator: Option<String>,
    description: Option<String>,
    status: MutantStatus,
    cause: Option<Cause>,
    killed_by: Vec<usize>,
}

impl TryFrom<Fields> for Mutant {
    type Error = &'static str;

    fn try_from(it: Fields) -> Result<Self, Self::Error> {
        let edit = || Some(Edit { start: it.start?, end: it.end?, replacement: it.replacement? });
        let patch = || {
            let (class, method, descriptor) = (it.class?, it.method?, it.descriptor?);
            let (index, mutator, description) = (it.index?, it.mutator?, it.description?);
            Some(Patch { class, method, descriptor, index, mutator, description })
        };
        let change = edit().map(Change::Text).or_else(|| patch().map(Change::Bytecode));
        let change = change.ok_or("a mutant has neither an edit nor a patch")?;
        Ok(Self {
            mutation: Mutation {
                id: it.id,
                file: it.file,
                line: it.line,
                operator: it.operator,
                change,
            },
            verdict: Verdict { status: it.status, cause: it.cause, killed_by: it.killed_by },
        })
    }
}
