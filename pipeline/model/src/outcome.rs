//! How a subject ends: measured, or failed at a stage for a reason.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

vocabulary! {
    "kebab-case" Stage { Fetch, Dependencies, Build, Generate, Tests, Instrument, Mutate }
}

vocabulary! {
    /// Why a subject failed. A fault of the machine is never a reason.
    "kebab-case" Reason {
        /// The download does not match the registry's checksum.
        ChecksumMismatch,
        /// The download cannot be unpacked, or holds paths outside its folder.
        BadArchive,
        /// The sources are past the limits on size or number of files.
        TooLarge,
        /// A Maven release was published without its sources, or a repository is empty.
        NoSources,
        /// The repository is gone or private, or lacks the tag, branch or commit.
        Unavailable,
        /// A submodule cannot be had.
        BadSubmodule,
        /// There is no manifest, or the build tool rejects it.
        BadManifest,
        UnresolvedDependencies,
        /// No installed JDK is new enough for the sources.
        NoFittingJdk,
        CompileError,
        /// A generated suite needs a library that tests can link to.
        NoLibrary,
        /// The compiler does not list the API, or does so in an unknown format.
        UnreadableApi,
        /// No call of the public API gives a test.
        NoCallableApi,
        /// There is no contract, oracle, grammar or pair of facts to make such a suite from.
        NoSpecification,
        /// An oracle or an entry point names nothing public, or its code does not compile.
        BadSpecification,
        /// The outside generator is not set, fails, or writes no tests that compile.
        GeneratorFailed,
        NoTests,
        NoPassingTests,
        /// No function runs under test: the code is macros, constants or declarations.
        NoMeasurableCode,
        /// The subject builds, but not with probes in it.
        InstrumentedBuildFailed,
        /// A fault in this tool, which the subject brought out.
        InternalError,
        /// One test took more distinct paths than a trace holds.
        TooManyPaths,
        TimeLimit,
        MemoryLimit,
        ProcessLimit,
        DiskLimit,
        OutputLimit,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("failed at {stage}: {reason}")]
pub struct Failure {
    pub stage: Stage,
    pub reason: Reason,
    /// The end of what the failing step printed.
    pub log: String,
}

impl Failure {
    pub fn new(stage: Stage, reason: Reason, log: &str) -> Self {
        Self { stage, reason, log: Self::end_of(log).to_owned() }
    }

    /// As much of a log as a failure keeps.
    pub fn end_of(log: &str) -> &str {
        const KEPT_BYTES: usize = 4096;
        log[log.ceil_char_boundary(log.len().saturating_sub(KEPT_BYTES))..].trim()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Outcome {
    Measured,
    Failed(Failure),
}

impl Outcome {
    /// Whether the subject simply has no such suite, which is no loss to a study.
    pub fn is_absence(&self) -> bool {
        matches!(self, Self::Failed(Failure { reason: Reason::NoSpecification, .. }))
    }
}
