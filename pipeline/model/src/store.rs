//! Where a study keeps its files, and how they are written.

use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{FORMAT, Measurement, Suite};

/// The folders of one study: `data/NAME` and `reports/NAME`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Store {
    pub data: PathBuf,
    pub reports: PathBuf,
}

impl Store {
    pub fn new(out: &Path, study: &str) -> Self {
        Self { data: out.join("data").join(study), reports: out.join("reports").join(study) }
    }

    pub fn lock(&self) -> PathBuf {
        self.data.join("corpus.lock")
    }

    pub fn table(&self) -> PathBuf {
        self.data.join("table.csv")
    }

    /// A published table, as it came.
    pub fn published_table(&self) -> PathBuf {
        self.data.join("published-table")
    }

    /// `subject` is a subject's key, which is safe as a file name.
    pub fn measurement(&self, subject: &str, suite: Suite) -> PathBuf {
        self.data.join("measurements").join(format!("{subject}.{suite}.json"))
    }

    /// The folder of a generated suite's sources.
    pub fn generated(&self, subject: &str, suite: Suite) -> PathBuf {
        self.data.join("suites").join(format!("{subject}.{suite}"))
    }

    /// Holds locks, logs and unfinished work: all that is no part of a study's results.
    pub fn progress(&self) -> PathBuf {
        self.data.join("progress")
    }

    /// The dependency versions that a snapshot resolved to.
    pub fn dependencies(&self, snapshot: &str) -> PathBuf {
        self.data.join("dependencies").join(format!("{snapshot}.lock"))
    }
}

/// Replaces a file in one step, so that a crash leaves the old one or the new one.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs_err::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new()
        .permissions(PermissionsExt::from_mode(0o666))
        .tempfile_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    fs_err::rename(file.into_temp_path(), path)
}

/// Opens a file to lock, and to append to. NFS grants only the locks that the opening allows.
pub fn open_lock(path: &Path) -> io::Result<fs_err::File> {
    fs_err::File::options().read(true).append(true).create(true).open(path)
}

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{} is damaged ({cause}); delete it to measure that subject again", path.display())]
    Damaged { path: PathBuf, cause: serde_json::Error },
    #[error("{} has format {found}, and this adequacy reads format {FORMAT}; upgrade it", path.display())]
    Newer { path: PathBuf, found: u32 },
}

impl Measurement {
    /// The measurement stored at `path`, if there is one.
    pub fn load(path: &Path) -> Result<Option<Self>, StoreError> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }

        let bytes = match fs_err::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read?,
        };
        let damaged = |cause| StoreError::Damaged { path: path.to_owned(), cause };
        let whole = serde_json::from_slice::<Self>(&bytes);
        let header = whole.as_ref().map(|measurement| Header { format: measurement.format });
        match header.or_else(|_| serde_json::from_slice(&bytes)).map_err(damaged)? {
            Header { format: FORMAT } => whole.map(Some).map_err(damaged),
            Header { format } => Err(StoreError::Newer { path: path.to_owned(), found: format }),
        }
    }

    pub fn save(&self, path: &Path) -> io::Result<()> {
        write_atomically(path, &serde_json::to_vec(self)?)
    }
}
