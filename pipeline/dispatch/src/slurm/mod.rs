//! Has Slurm measure a study's subjects, one job for each, through a folder that the nodes share.
//!
//! The controller keeps no record of its own. Slurm knows which jobs there are, each job's comment
//! names its batch, and the store holds what is done. So it may be closed and started again.

mod batch;
mod client;
mod controller;
mod shelf;

use std::io;
use std::path::PathBuf;

pub use batch::{SUBCOMMAND, perform};
pub use client::{Client, Job};
pub(crate) use controller::{dismiss, execute};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "cannot start `{program}` ({cause}); run the study where Slurm's commands work, or set `run.executor` to \"local\""
    )]
    Missing { program: String, cause: io::Error },
    #[error("Slurm refuses: {0}")]
    Refused(String),
    #[error("Slurm has job arrays turned off: its MaxArraySize is 0")]
    NoArrays,
    #[error("its job ended at: {0}")]
    Lost(String),
    #[error(
        "its job ended before it began to measure; see {}. The nodes need this program, the study's \
         folders and the cache at the same paths",
        .0.display()
    )]
    NeverBegan(PathBuf),
    #[error(
        "the node has other tools than the machine that submitted the job: {node}, not {study}"
    )]
    OtherTools { node: String, study: String },
}
