//! Mutants, the operators that make them and the verdicts on them.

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
    }
}

impl OperatorSet {
    pub fn contains(self, operator: Operator) -> bool {
        use Operator::{DeleteArm, DeleteNot, FunctionBody, LogicalConnectives};
        self == Self::Extended
            || !matches!(operator, FunctionBody | LogicalConnectives | DeleteArm | DeleteNot)
    }
}

/// A change to the subject: bytes `start..end` of `file` become `replacement`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mutation {
    pub id: String,
    pub file: String,
    pub line: u32,
    pub start: usize,
    pub end: usize,
    pub operator: Operator,
    pub replacement: String,
}

vocabulary! {
    "snake_case" MutantStatus { Killed, Timeout, OutOfMemory, Survived, Uncovered, Unviable }
}

vocabulary! {
    /// How a test came to kill a mutant.
    "snake_case" Cause { Assertion, Panic, Crash }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mutant {
    #[serde(flatten)]
    pub mutation: Mutation,
    #[serde(flatten)]
    pub verdict: Verdict,
}
