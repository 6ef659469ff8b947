//! A command for the sandbox, and how it ended.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use adequacy_model::Reason;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Command {
    pub program: PathBuf,
    pub args: Vec<String>,
    /// The whole environment: nothing is inherited.
    pub env: BTreeMap<String, String>,
    pub folder: PathBuf,
    /// A file that takes standard output, for output that must be read whole.
    pub stdout: Option<PathBuf>,
    /// A limit on the time spent running or blocked, but not waiting for a busy processor.
    pub clock: Option<Duration>,
}

impl Command {
    pub fn args<S: ToString>(mut self, args: impl IntoIterator<Item = S>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.to_string()));
        self
    }

    pub fn env(mut self, name: &str, value: impl ToString) -> Self {
        self.env.insert(name.to_owned(), value.to_string());
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Breach {
    Deadline,
    Clock,
    Memory,
    Processes,
    Disk,
    Output,
}

impl From<Breach> for Reason {
    fn from(breach: Breach) -> Self {
        match breach {
            Breach::Deadline | Breach::Clock => Self::TimeLimit,
            Breach::Memory => Self::MemoryLimit,
            Breach::Processes => Self::ProcessLimit,
            Breach::Disk => Self::DiskLimit,
            Breach::Output => Self::OutputLimit,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    Exited(i32),
    Signaled,
    /// By SIGKILL, which is more often the doing of a machine short of memory than its own.
    Killed,
    Stopped(Breach),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finished {
    pub end: End,
    /// The end of standard output and standard error, interleaved.
    pub output: String,
    pub elapsed: Duration,
}

/// What came of a question to a resident.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    /// Its answer, or how it ended without one.
    pub line: Result<String, End>,
    /// Whether it can be asked again. One that leaves a process running is ended with it.
    pub stays: bool,
    /// The end of what it printed meanwhile.
    pub output: String,
    pub elapsed: Duration,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.end == End::Exited(0)
    }
}
