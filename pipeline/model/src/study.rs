//! A study: which subjects to measure, with which suites and settings.

mod entries;
mod file;
mod github;
mod quantity;
mod run;
mod spanned;
mod table;
mod wording;

use std::io;
use std::path::{Path, PathBuf};

use schemars::Schema;
use schemars::generate::SchemaSettings;

pub use run::{Executor, RunSettings, SandboxChoice, SlurmSettings};
pub use table::{Mapping, PublishedTable, Reported};

use entries::Entries;
use spanned::Spanned;
use wording::Mistake;

use crate::{
    Coordinates, CrateSpec, ExternalSettings, Generator, Limits, MutationSettings, RandomSettings,
    Revision, Search, Settings, Specification, Subject, Suite,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Study {
    /// The file that it was read from.
    pub file: PathBuf,
    /// Safe as a folder name.
    pub name: String,
    pub seed: u64,
    pub suites: Vec<Suite>,
    pub corpora: Vec<Corpus>,
    /// The source of a study that has no corpus, and measures nothing.
    pub table: Option<PublishedTable>,
    pub mutation: MutationSettings,
    pub random: RandomSettings,
    pub external: ExternalSettings,
    pub specification: Specification,
    pub limits: Limits,
    pub run: RunSettings,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Corpus {
    pub name: String,
    pub source: Source,
    pub features: Vec<String>,
    pub exclude: Vec<String>,
}

/// Where the subjects of a corpus come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Crates(Vec<CrateSpec>),
    Maven(Vec<Coordinates>),
    /// Local folders, as written. [`Study::locate`] finds them.
    Paths(Vec<String>),
    Git(Vec<Revision>),
    /// The path of a `Cargo.lock`, as written.
    Lockfile(String),
    Github(Search),
}

#[derive(Debug, thiserror::Error)]
pub enum StudyError {
    #[error("cannot read {}: {cause}", file.display())]
    Unreadable { file: PathBuf, cause: io::Error },
    #[error("{}:{line}: {problem}\n  {line} | {excerpt}", file.display())]
    Invalid { file: PathBuf, line: usize, excerpt: String, problem: String },
    #[error("{}: {problem}", file.display())]
    Incomplete { file: PathBuf, problem: String },
}

fn load<T>(path: &Path, parse: fn(&Path, &str) -> Result<T, Mistake>) -> Result<T, StudyError> {
    let text = std::fs::read_to_string(path)
        .map_err(|cause| StudyError::Unreadable { file: path.to_owned(), cause })?;
    parse(path, &text).map_err(|mistake| mistake.into_error(path, &text))
}

impl Specification {
    /// Reads a file with nothing but `[[oracle]]` and `[[grammar]]` tables.
    pub fn load(path: &Path) -> Result<Self, StudyError> {
        load(path, |path, text| toml::from_str::<Entries>(text)?.check(path, text))
    }
}

impl Study {
    pub fn load(path: &Path) -> Result<Self, StudyError> {
        load(path, file::parse)
    }

    /// The JSON Schema of its file.
    pub fn schema() -> Schema {
        SchemaSettings::draft07().into_generator().into_root_schema_for::<file::StudyFile>()
    }

    /// Where a path written in the study file leads.
    pub fn locate(&self, path: &str) -> PathBuf {
        self.file.with_file_name(path)
    }

    /// A subject whose corpus has left the study has no features and excludes nothing.
    pub fn settings(&self, subject: &Subject, suite: Suite) -> Settings {
        let corpus = self.corpora.iter().find(|corpus| corpus.name == subject.corpus);
        let specification = self.specification.of(&subject.project);
        Settings {
            seed: self.seed,
            features: corpus.map(|corpus| corpus.features.clone()).unwrap_or_default(),
            exclude: corpus.map(|corpus| corpus.exclude.clone()).unwrap_or_default(),
            mutation: self.mutation,
            limits: self.limits,
            generator: Generator::of(suite, self.random, &self.external, specification),
        }
    }
}
