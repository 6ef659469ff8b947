//! The `[run]` table: where a study runs.

use std::num::NonZeroUsize;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Value;

use super::wording::Mistake;
use super::{Spanned, quantity};
use crate::{Limits, SandboxKind};

/// What a job needs beside its subject's limits: the harness's first build, and the controller.
const JOB_TIME: Duration = Duration::from_mins(10);
const JOB_MEMORY: u64 = 2 * bytesize::GIB;

vocabulary! {
    #[derive(Default)]
    "kebab-case" Executor {
        #[default]
        Local,
        Slurm,
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct RunSettings {
    pub sandbox: SandboxChoice,
    pub executor: Executor,
    pub slurm: SlurmSettings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SandboxChoice {
    pub kind: SandboxKind,
    /// For Podman and Docker.
    pub image: String,
}

impl SandboxChoice {
    pub const DEFAULT_IMAGE: &str = "adequacy-worker";
}

impl Default for SandboxChoice {
    fn default() -> Self {
        Self { kind: SandboxKind::Auto, image: Self::DEFAULT_IMAGE.to_owned() }
    }
}

/// What each job asks for. A job measures one subject and suite.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SlurmSettings {
    pub partition: Option<String>,
    pub cpus: NonZeroUsize,
    pub time: Duration,
    /// Bytes.
    pub memory: u64,
    /// How many jobs may run at once.
    pub throttle: Option<NonZeroUsize>,
    /// The most jobs in one array, if the site allows a user fewer than Slurm's own limit.
    pub array_size: Option<NonZeroUsize>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub(super) struct RunTable {
    sandbox: SandboxKind,
    image: Option<String>,
    executor: Executor,
    slurm: SlurmTable,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct SlurmTable {
    partition: Option<String>,
    cpus: Option<NonZeroUsize>,
    /// As in "30 min".
    #[schemars(with = "Option<String>")]
    time: Option<Spanned<Value>>,
    /// As in "4 GiB".
    #[schemars(with = "Option<String>")]
    memory: Option<Spanned<Value>>,
    throttle: Option<NonZeroUsize>,
    array_size: Option<NonZeroUsize>,
}

impl RunTable {
    pub fn check(self, limits: &Limits) -> Result<RunSettings, Mistake> {
        let image = self.image.unwrap_or(SandboxChoice::DEFAULT_IMAGE.to_owned());
        let sandbox = SandboxChoice { kind: self.sandbox, image };
        Ok(RunSettings { sandbox, executor: self.executor, slurm: self.slurm.check(limits)? })
    }
}

impl SlurmTable {
    fn check(self, limits: &Limits) -> Result<SlurmSettings, Mistake> {
        let Self { partition, cpus, time, memory: written, throttle, array_size } = self;
        let cpus = cpus.unwrap_or(NonZeroUsize::MIN);
        let time = quantity::time(&time)?.unwrap_or(limits.time.saturating_add(JOB_TIME));
        let needed = limits.memory.saturating_mul(cpus.get() as u64);
        let memory = quantity::memory(&written)?.unwrap_or(needed.saturating_add(JOB_MEMORY));
        if let Some(written) = written.filter(|_| memory <= needed) {
            let problem = format!(
                "a job needs more than {}, which is `limits.memory` for each of its `cpus`, or \
                 Slurm would end tests that are within their limit; raise this or lower that",
                bytesize::ByteSize(needed)
            );
            return Err(Mistake::at(&written, problem));
        }
        Ok(SlurmSettings { partition, cpus, time, memory, throttle, array_size })
    }
}
