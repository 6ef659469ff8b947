//! Everything a user can set that may change a measurement.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Generator, OperatorSet};

vocabulary! {
    "kebab-case" Ecosystem { Cargo, Maven }
}

vocabulary! {
    #[derive(Default)]
    "kebab-case" Suite {
        /// The tests that the subject's authors wrote.
        #[default]
        Organic,
        /// Feedback-directed random call sequences, with regression assertions.
        Random,
        /// What an outside generator writes.
        External,
    }
}

vocabulary! {
    #[derive(Default)]
    "kebab-case" SandboxKind {
        #[default]
        Auto,
        Bubblewrap,
        Podman,
        Docker,
        None,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub seed: u64,
    pub features: Vec<String>,
    /// Globs of files, relative to the subject's root, that are not its production code.
    pub exclude: Vec<String>,
    pub mutation: MutationSettings,
    pub limits: Limits,
    /// An organic suite has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub generator: Option<Generator>,
}

impl Settings {
    pub const DEFAULT_SEED: u64 = 1;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MutationSettings {
    pub operators: OperatorSet,
    /// Whether every test runs against every mutant that it reaches.
    pub matrix: bool,
}

/// Limits on one subject and suite.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The size of the sample of viable mutants; without one, all of them.
    pub mutants: Option<usize>,
    /// Bytes.
    pub memory: u64,
    #[serde(with = "humantime_serde")]
    pub time: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { mutants: None, memory: 4 * bytesize::GIB, time: Duration::from_mins(30) }
    }
}
