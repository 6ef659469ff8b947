//! The commands and their options.

mod analysis;
mod grammar;
mod project;
mod study;

use std::fmt::Debug;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::thread::available_parallelism;

use adequacy_dispatch::{slurm, toolchains};
use adequacy_sandbox::agent;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, ValueEnum};
use clap_complete::Shell;
use strum::VariantNames;

pub use analysis::{AnalyzeOptions, CompareOptions, PredictOptions};
pub use grammar::GrammarOptions;
pub use project::{GenerateOptions, MeasureOptions, ProjectOptions};
pub use study::{Retry, StatusOptions, StudyOptions};

use crate::interruption;

/// Measures which coverage figure predicts a test suite's power to find faults
#[derive(Parser)]
#[command(version, after_help = EXIT_STATUS)]
pub enum Command {
    /// Write a commented study file to start from
    Init {
        #[arg(value_name = "STUDY.toml", default_value = "study.toml")]
        file: PathBuf,
    },
    /// Harvest, measure and report a study; run again, do only what is missing
    Run {
        #[command(flatten)]
        study: StudyOptions,
        #[command(flatten)]
        jobs: Jobs,
        #[command(flatten)]
        retry: Retry,
    },
    /// Pin a study's subjects in corpus.lock and fetch their sources
    Harvest(StudyOptions),
    /// Write a study's table and report from its measurements, with no network or toolchain
    Report(StudyOptions),
    /// Say how far a study has come, what has failed and why, and the time left
    Status(StatusOptions),
    /// Measure one project's coverage and mutation score, leaving it untouched
    Measure(MeasureOptions),
    /// Generate a test suite for one project, as source files to keep
    Generate(GenerateOptions),
    /// List a suite's redundant tests, and say whether one suite subsumes another
    Compare(CompareOptions),
    /// List valid and invalid texts for a grammar
    Grammar(GrammarOptions),
    /// Write the report for any table of coverage and mutation scores
    Analyze(AnalyzeOptions),
    /// Give the mutation score to expect at a coverage, with its prediction interval
    Predict(PredictOptions),
    /// Say what this machine lacks, and the command that installs it
    Doctor,
    /// Print a script that completes commands and options in a shell
    Completions { shell: Shell },
    /// Print the JSON Schema of study files or of measurements
    Schema { document: Document },
    #[command(name = agent::SUBCOMMAND, hide = true)]
    Agent,
    #[command(name = toolchains::SUBCOMMAND, hide = true)]
    Toolchains,
    #[command(name = slurm::SUBCOMMAND, hide = true)]
    SlurmJob { batch: PathBuf, index: usize },
    #[command(name = interruption::SUBCOMMAND, hide = true)]
    Interrupted { signal: i32 },
}

const EXIT_STATUS: &str = "Exit status: 0 done, 1 the tool or the machine failed, 2 bad usage, \
                           study file or table,\n3 `measure` or `generate` failed on its project, \
                           4 the score is below --fail-under.";

#[derive(Args)]
pub struct Jobs {
    /// How many processors to use
    #[arg(short = 'j', long = "jobs", value_name = "N")]
    #[arg(default_value_t = available_parallelism().unwrap_or(NonZeroUsize::MIN))]
    pub count: NonZeroUsize,
}

/// A kind of file that has a JSON Schema.
#[derive(Clone, Copy, ValueEnum)]
pub enum Document {
    Study,
    Measurement,
}

fn word<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err: Debug> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).map(|word| word.parse().expect("it is one of the names"))
}
