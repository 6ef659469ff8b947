//! `corpus.lock`: the subjects of a study, so that a later run or a second person gets the same.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};

use semver::Version;
use serde::{Deserialize, Serialize};

use crate::{FORMAT, Findings, Subject, write_atomically};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CorpusLock {
    pub format: u32,
    /// The version chosen for each crate that the study names without one, by lower-case name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub newest: BTreeMap<String, Version>,
    /// The projects that are yet to be fetched, while a harvest runs or after it met a fault.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pending: Vec<String>,
    /// In the order of their keys.
    #[serde(default, rename = "subject")]
    pub subjects: Vec<Subject>,
    /// Repositories that are not measured, because one of `subjects` has the same snapshot.
    #[serde(default, rename = "duplicate", skip_serializing_if = "Vec::is_empty")]
    pub duplicates: Vec<Subject>,
    #[serde(default, rename = "search", skip_serializing_if = "Vec::is_empty")]
    pub searches: Vec<Findings>,
}

impl Default for CorpusLock {
    fn default() -> Self {
        Self::new(Vec::new(), BTreeMap::new())
    }
}

#[derive(Debug, thiserror::Error)]
pub enum LockError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{} is damaged; restore it, or delete it to pin every subject afresh\n{cause}", path.display())]
    Damaged { path: PathBuf, cause: Box<toml::de::Error> },
    #[error("{} has format {found}, and this adequacy reads format {FORMAT}; upgrade it", path.display())]
    Newer { path: PathBuf, found: u32 },
}

impl CorpusLock {
    /// Subjects that share a project name are named by their pins instead, whatever their order.
    pub fn new(mut subjects: Vec<Subject>, newest: BTreeMap<String, Version>) -> Self {
        let mut uses = HashMap::<String, usize>::new();
        for subject in &subjects {
            *uses.entry(subject.project.clone()).or_default() += 1;
        }
        for subject in subjects.iter_mut().filter(|subject| uses[&subject.project] > 1) {
            subject.project = subject.pin.to_string();
        }
        subjects.sort_by_cached_key(Subject::key);
        let (pending, duplicates, searches) = Default::default();
        Self { format: FORMAT, newest, pending, subjects, duplicates, searches }
    }

    /// The lock stored at `path`, if there is one.
    pub fn load(path: &Path) -> Result<Option<Self>, LockError> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }

        let text = match fs_err::read_to_string(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read?,
        };
        let damaged = |cause| LockError::Damaged { path: path.to_owned(), cause: Box::new(cause) };
        let whole = toml::from_str::<Self>(&text);
        let header = whole.as_ref().map(|lock| Header { format: lock.format });
        match header.or_else(|_| toml::from_str(&text)).map_err(damaged)? {
            Header { format: FORMAT } => whole.map(Some).map_err(damaged),
            Header { format } => Err(LockError::Newer { path: path.to_owned(), found: format }),
        }
    }

    pub fn save(&self, path: &Path) -> io::Result<()> {
        write_atomically(path, toml::to_string(self).map_err(io::Error::other)?.as_bytes())
    }
}
