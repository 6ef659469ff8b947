//! A study: which subjects to measure, with which suites and settings.

mod file;
mod github;
mod quantity;
mod run;
mod table;
mod wording;

use std::io;
use std::path::{Path, PathBuf};

pub use run::{Executor, RunSettings, SandboxChoice, SlurmSettings};
pub use table::{Mapping, PublishedTable, Reported};

use crate::{
    Coordinates, CrateSpec, ExternalSettings, Generator, Limits, MutationSettings, RandomSettings,
    Revision, Search, Settings, Subject, Suite,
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
    #[error("cannot read the study file {}: {cause}", file.display())]
    Unreadable { file: PathBuf, cause: io::Error },
    #[error("{}:{line}: {problem}\n  {line} | {excerpt}", file.display())]
    Invalid { file: PathBuf, line: usize, excerpt: String, problem: String },
    #[error("{}: {problem}", file.display())]
    Incomplete { file: PathBuf, problem: String },
}

impl Study {
    pub fn load(path: &Path) -> Result<Self, StudyError> {
        let text = std::fs::read_to_string(path)
            .map_err(|cause| StudyError::Unreadable { file: path.to_owned(), cause })?;
        file::parse(path, &text).map_err(|mistake| mistake.into_error(path, &text))
    }

    /// Where a path written in the study file leads.
    pub fn locate(&self, path: &str) -> PathBuf {
        self.file.with_file_name(path)
    }

    /// A subject whose corpus has left the study has no features and excludes nothing.
    pub fn settings(&self, subject: &Subject, suite: Suite) -> Settings {
        let corpus = self.corpora.iter().find(|corpus| corpus.name == subject.corpus);
        Settings {
            seed: self.seed,
            features: corpus.map(|corpus| corpus.features.clone()).unwrap_or_default(),
            exclude: corpus.map(|corpus| corpus.exclude.clone()).unwrap_or_default(),
            mutation: self.mutation,
            limits: self.limits,
            generator: match suite {
                Suite::Organic => None,
                Suite::Random => Some(Generator::Random(self.random)),
                Suite::External => Some(Generator::External(self.external.clone())),
            },
        }
    }
}
