//! The facts recorded about one subject and suite. Scores are left to the analysis.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use schemars::Schema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};

use crate::{Coverage, Ecosystem, Generation, Mutant, Mutation, Outcome, Settings, Stage, Suite};

/// The version of the stored documents.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Measurement {
    pub format: u32,
    pub project: String,
    pub ecosystem: Ecosystem,
    pub suite: Suite,
    pub outcome: Outcome,
    pub provenance: Provenance,
    /// The last field of the [`Head`](crate::Head), which is read without the long ones below.
    pub seconds: BTreeMap<Stage, f64>,
    /// Absent only when the sources could not be had.
    pub size: Option<Size>,
    pub coverage: Coverage,
    /// Whether coverage differed between baseline runs.
    pub unstable: bool,
    pub functions: Vec<Function>,
    pub tests: Vec<Test>,
    /// Test targets that do not compile in the subject as it came.
    pub dropped_targets: Vec<DroppedTarget>,
    pub sample: Sample,
    pub mutants: Vec<Mutant>,
    /// Changes that cannot be switched on at run time. They have no verdict and are in no score.
    pub withdrawn: Vec<Mutation>,
    pub unmeasured: Vec<Unmeasured>,
    /// The version of the JDK that built and tested a Maven subject.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub jdk: Option<String>,
    /// Whether a Cargo subject's own crates were optimized, as its suite is slow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub optimized: Option<bool>,
    /// What the generator of a suite did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub generation: Option<Generation>,
}

impl Measurement {
    /// The JSON Schema of its document.
    pub fn schema() -> Schema {
        SchemaSettings::draft07().for_serialize().into_generator().into_root_schema_for::<Self>()
    }

    /// A measurement with nothing in it yet.
    pub fn new(project: &str, ecosystem: Ecosystem, suite: Suite, provenance: Provenance) -> Self {
        Self {
            format: FORMAT,
            project: project.to_owned(),
            ecosystem,
            suite,
            outcome: Outcome::Measured,
            size: None,
            coverage: Coverage::default(),
            unstable: false,
            functions: Vec::new(),
            tests: Vec::new(),
            dropped_targets: Vec::new(),
            sample: Sample::default(),
            mutants: Vec::new(),
            withdrawn: Vec::new(),
            unmeasured: Vec::new(),
            jdk: None,
            optimized: None,
            generation: None,
            provenance,
            seconds: BTreeMap::new(),
        }
    }
}

/// What a measurement was made from. It is reused only while all of this stays the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Provenance {
    /// The hash of the subject's sources.
    pub snapshot: String,
    /// The ecosystem's instrument revision, raised when its results change.
    pub revision: u32,
    pub tools: BTreeMap<String, String>,
    #[serde(flatten)]
    pub settings: Settings,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Size {
    pub loc: u64,
    pub tloc: u64,
    /// Mean cyclomatic complexity per function, if there is a function.
    pub complexity: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Function {
    pub name: String,
    pub file: String,
    pub line: u32,
    pub coverage: Coverage,
    /// For other tools' formats. They are not stored.
    #[serde(skip)]
    pub places: Places,
}

/// Lines, each with whether what is there was covered.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Places {
    pub statements: Vec<(u32, bool)>,
    /// An outcome is placed with the statement that holds its condition.
    pub outcomes: Vec<(u32, bool)>,
}

vocabulary! {
    "snake_case" TestStatus { Passed, Failed, Flaky, Ignored }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Test {
    /// The harness's own name for it.
    pub name: String,
    /// The test program that holds it.
    pub target: String,
    pub status: TestStatus,
    /// The end of what a run that failed printed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DroppedTarget {
    pub target: String,
    pub error: String,
}

/// How the viable mutants that have a verdict relate to all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sample {
    pub population: usize,
    pub size: usize,
    /// Whether time ran out before the requested size was reached.
    pub cut_short: bool,
}

vocabulary! {
    "kebab-case" UnmeasuredReason {
        /// Constants, the `const fn`s that they call, and procedural macros.
        CompileTime,
        InsideMacro,
        /// The file is past the limit on nesting, or its syntax is unknown.
        Unparsed,
        /// The function does not compile with probes in it.
        NotInstrumentable,
    }
}

/// Production code that is in no total and has no mutants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Unmeasured {
    pub file: String,
    pub line: u32,
    /// Lines of code, counted as for `loc`. No line is in two entries.
    pub lines: u64,
    /// How many functions written outside macros it holds.
    pub functions: u64,
    pub reason: UnmeasuredReason,
}
