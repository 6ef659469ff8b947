//! Everything a user can set that may change a measurement.

use std::time::Duration;

use schemars::JsonSchema;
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
        /// Random inputs, judged by contracts and oracles.
        Property,
        /// Calls that the organic tests make, each fed with another's result.
        Composed,
        /// Texts that a grammar derives, and near misses.
        Grammar,
    }
}

impl Suite {
    /// Only some subjects have what such a suite is made from.
    pub fn is_specified(self) -> bool {
        matches!(self, Self::Property | Self::Composed | Self::Grammar)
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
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

    pub fn suite(&self) -> Suite {
        match self.generator {
            None => Suite::Organic,
            Some(Generator::Random(_)) => Suite::Random,
            Some(Generator::External(_)) => Suite::External,
            Some(Generator::Property { .. }) => Suite::Property,
            Some(Generator::Composed) => Suite::Composed,
            Some(Generator::Grammar(_)) => Suite::Grammar,
        }
    }

    /// There are none to make where coverage alone is measured.
    pub fn operators(&self) -> Option<OperatorSet> {
        (self.limits.mutants != Some(0)).then_some(self.mutation.operators)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MutationSettings {
    pub operators: OperatorSet,
    /// Whether every test runs against every mutant that it reaches.
    pub matrix: bool,
}

/// Limits on one subject and suite.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The size of the sample of viable mutants; without one, all of them.
    pub mutants: Option<usize>,
    /// Bytes.
    pub memory: u64,
    #[serde(with = "humantime_serde")]
    #[schemars(with = "String")]
    pub time: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { mutants: None, memory: 4 * bytesize::GIB, time: Duration::from_mins(30) }
    }
}
