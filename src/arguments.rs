//! The commands and their options.

mod analysis;
mod study;

use std::fmt::Debug;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::thread::available_parallelism;

use adequacy_dispatch::{slurm, toolchains};
use adequacy_model::{
    ExternalSettings, Generator, Limits, MutationSettings, OperatorSet, RandomSettings,
    SandboxChoice, SandboxKind, Settings, Suite,
};
use adequacy_sandbox::agent;
pub use analysis::{AnalyzeOptions, PredictOptions};
use bytesize::ByteSize;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser};
use globset::Glob;
use strum::VariantNames;
pub use study::{Retry, StatusOptions, StudyOptions};

use crate::interruption;

/// Measures which coverage figure predicts a test suite's power to find faults
#[derive(Parser)]
#[command(version, after_help = EXIT_STATUS)]
pub enum Command {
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
    /// Generate a random test suite for one project, as source files to keep
    Generate(GenerateOptions),
    /// Write the report for any table of coverage and mutation scores
    Analyze(AnalyzeOptions),
    /// Give the mutation score to expect at a coverage, with its prediction interval
    Predict(PredictOptions),
    /// Say what this machine lacks, and the command that installs it
    Doctor,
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
                           study file or table,\n3 `measure` or `generate` failed on its project.";

#[derive(Args)]
pub struct Jobs {
    /// How many processors to use
    #[arg(short = 'j', long = "jobs", value_name = "N")]
    #[arg(default_value_t = available_parallelism().unwrap_or(NonZeroUsize::MIN))]
    pub count: NonZeroUsize,
}

#[derive(Args)]
pub struct MeasureOptions {
    #[command(flatten)]
    pub project: ProjectOptions,
    /// Whose tests to measure
    #[arg(long, default_value_t, value_parser = word::<Suite>())]
    pub suite: Suite,
    /// The shell command that writes the suite `external`
    #[arg(long, value_name = "COMMAND", required_if_eq("suite", "external"))]
    generator: Option<String>,
    /// A folder that this command may read
    #[arg(long, value_name = "DIR", requires = "generator", value_parser = folder)]
    generator_folder: Option<PathBuf>,
    /// Which mutants to make
    #[arg(long, value_name = "SET", default_value_t, value_parser = word::<OperatorSet>())]
    operators: OperatorSet,
    /// Try a seeded sample of N viable mutants, not all; 0 measures coverage alone
    #[arg(long, value_name = "N")]
    mutants: Option<usize>,
    /// Run every test against every mutant that it reaches
    #[arg(long)]
    matrix: bool,
    /// Print the whole measurement, in place of a summary
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct GenerateOptions {
    #[command(flatten)]
    pub project: ProjectOptions,
    /// The folder for the tests, laid out as the project is; it may be the project's own
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
}

#[derive(Args)]
pub struct ProjectOptions {
    /// The folder that holds the project's Cargo.toml or pom.xml
    pub path: PathBuf,
    /// The seed of the sample of mutants, and of generated tests
    #[arg(long, value_name = "N", default_value_t = Settings::DEFAULT_SEED)]
    seed: u64,
    /// How many calls the search for random tests may make
    #[arg(long, value_name = "N", default_value_t = RandomSettings::default().calls)]
    calls: u64,
    /// Cargo features to turn on, separated by commas
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    features: Vec<String>,
    /// Files that are not production code; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<Glob>,
    /// The memory that a test, or a job of the build, may use
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(Limits::default().memory), value_parser = size)]
    memory: ByteSize,
    /// The time after which no more mutants are tried, and other work fails
    #[arg(long, value_name = "DURATION", default_value_t = Limits::default().time.into())]
    time: humantime::Duration,
    /// With `none`, the project's code can do all that you can
    #[arg(long, default_value_t, value_parser = word::<SandboxKind>())]
    sandbox: SandboxKind,
    /// The image for Podman or Docker, which holds the toolchain
    #[arg(long, value_name = "NAME", default_value = SandboxChoice::DEFAULT_IMAGE)]
    image: String,
    #[command(flatten)]
    pub jobs: Jobs,
}

impl MeasureOptions {
    pub fn settings(&self) -> Settings {
        let random = self.project.settings();
        let (command, folder) = (self.generator.clone(), self.generator_folder.clone());
        let external = ExternalSettings { cargo: command.clone(), maven: command, folder };
        Settings {
            mutation: MutationSettings { operators: self.operators, matrix: self.matrix },
            limits: Limits { mutants: self.mutants, ..random.limits },
            generator: match self.suite {
                Suite::Organic => None,
                Suite::Random => random.generator,
                Suite::External => Some(Generator::External(external)),
            },
            ..random
        }
    }
}

impl ProjectOptions {
    pub fn sandbox(&self) -> SandboxChoice {
        SandboxChoice { kind: self.sandbox, image: self.image.clone() }
    }

    /// For the coverage of a random suite.
    pub fn settings(&self) -> Settings {
        Settings {
            seed: self.seed,
            features: self.features.clone(),
            exclude: self.exclude.iter().map(Glob::to_string).collect(),
            mutation: MutationSettings::default(),
            limits: Limits { mutants: Some(0), memory: self.memory.0, time: self.time.into() },
            generator: Some(Generator::Random(RandomSettings {
                calls: self.calls,
                feedback: true,
            })),
        }
    }
}

fn word<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err: Debug> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).map(|word| word.parse().expect("it is one of the names"))
}

fn size(text: &str) -> Result<ByteSize, &'static str> {
    let with_unit =
        text.parse().ok().filter(|size| *size > ByteSize(0) && text.parse::<f64>().is_err());
    with_unit.ok_or("give a size with its unit, such as 4GiB")
}

fn folder(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or("there is no such folder")
}
