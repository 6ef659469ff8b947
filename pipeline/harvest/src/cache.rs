//! The folder of snapshots, each named by its content and shared by all studies and processes.

use std::path::{self, Path, PathBuf};
use std::{env, io};

use adequacy_model::{Checksum, open_lock};
use etcetera::BaseStrategy;
use fs_err::os::unix::fs::OpenOptionsExt;
use fs_err::{File, OpenOptions};
use tempfile::TempDir;

use crate::Error;

#[derive(Clone, Debug)]
pub struct Cache {
    root: PathBuf,
}

impl Cache {
    /// `$ADEQUACY_CACHE`, or else `adequacy` in the user's cache folder.
    pub fn locate() -> Result<Self, Error> {
        if let Some(root) = env::var_os("ADEQUACY_CACHE").filter(|root| !root.is_empty()) {
            return Self::at(root.as_ref());
        }
        let folders = etcetera::choose_base_strategy().map_err(|_| Error::NoCache)?;
        Self::at(&folders.cache_dir().join("adequacy"))
    }

    pub fn at(root: &Path) -> Result<Self, Error> {
        Ok(Self { root: path::absolute(root)? })
    }

    /// An absolute path, which may not exist yet.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A snapshot's folder. If it exists it is complete, and nothing may write to it.
    pub fn snapshot(&self, hash: &str) -> PathBuf {
        self.root.join("snapshots").join(hash)
    }

    /// The hash may come from someone else's lock, and so be any text.
    pub(crate) fn holds(&self, hash: &str) -> bool {
        Checksum::try_from(hash.to_owned()).is_ok() && self.snapshot(hash).is_dir()
    }

    /// An empty folder in which to make a snapshot, removed unless it is published.
    pub(crate) fn draft(&self) -> io::Result<TempDir> {
        let drafts = self.root.join("drafts");
        fs_err::create_dir_all(self.root.join("snapshots"))?;
        fs_err::create_dir_all(&drafts)?;
        TempDir::new_in(drafts)
    }

    /// Keeps the drafts of this process safe while it is held, and first removes those of killed
    /// processes, if no other is drafting.
    pub(crate) fn begin_drafting(&self) -> io::Result<File> {
        fs_err::create_dir_all(&self.root)?;
        let lock = open_lock(&self.root.join("drafts.lock"))?;
        if lock.file().try_lock().is_ok() {
            // What cannot be removed does no harm.
            _ = fs_err::remove_dir_all(self.root.join("drafts"));
        }
        lock.file().lock_shared().map(|()| lock)
    }

    pub(crate) fn publish(&self, draft: TempDir, hash: &str) -> io::Result<()> {
        match fs_err::rename(&draft, self.snapshot(hash)) {
            // Another process was first, with the same content.
            Err(_) if self.snapshot(hash).is_dir() => Ok(()),
            renamed => renamed,
        }
    }
}

/// Of a file's permissions, a snapshot keeps only whether its owner may execute it.
pub(crate) fn is_executable(mode: u32) -> bool {
    mode & 0o100 != 0
}

pub(crate) fn create_file(path: &Path, executable: bool) -> io::Result<File> {
    let mode = if executable { 0o755 } else { 0o644 };
    OpenOptions::new().write(true).create(true).truncate(true).mode(mode).open(path)
}
