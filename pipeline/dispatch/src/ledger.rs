//! A study's `progress` folder, through which processes on any machine keep out of each other's way.

use std::fs::TryLockError;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{io, thread};

use adequacy_model::{Ecosystem, Store, open_lock, write_atomically};
use fs_err::File;

use crate::toolchains::Instrument;
use crate::{Error, Task};

const STUDY_LOCK: &str = "study.lock";

pub struct Ledger(PathBuf);

impl Ledger {
    pub fn of(store: &Store) -> Self {
        Self(store.progress())
    }

    /// Keeps other runs and harvests off the study, until the file is dropped or the process ends.
    pub fn hold_study(&self) -> Result<File, Error> {
        let lock = self.lock(STUDY_LOCK)?;
        // `status` holds it for a moment, and so may a process that has just been killed.
        for _ in 0..20 {
            match lock.file().try_lock() {
                Ok(()) => return Ok(lock),
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(50)),
                Err(TryLockError::Error(cause)) => {
                    let problem = format!("cannot lock {}: {cause}", lock.path().display());
                    return Err(io::Error::other(problem).into());
                }
            }
        }
        Err(Error::Busy(self.0.parent().unwrap_or(&self.0).to_owned()))
    }

    /// Waits for any other report, so that an earlier one cannot overwrite a later.
    pub fn hold_report(&self) -> io::Result<File> {
        let lock = self.lock("report.lock")?;
        lock.file().lock().map(|()| lock)
    }

    fn lock(&self, name: &str) -> io::Result<File> {
        let ignore = self.0.join(".gitignore");
        if !ignore.exists() {
            write_atomically(&ignore, b"*\n")?;
        }
        open_lock(&self.0.join(name))
    }

    pub(crate) fn is_study_held(&self) -> bool {
        is_held(&self.0.join(STUDY_LOCK))
    }

    pub(crate) fn log(&self, task: &Task) -> PathBuf {
        self.0.join("logs").join(format!("{}.log", task.name()))
    }

    pub(crate) fn journal(&self, task: &Task) -> PathBuf {
        self.0.join(format!("{}.verdicts", task.name()))
    }

    pub(crate) fn slurm(&self) -> PathBuf {
        self.0.join("slurm")
    }

    /// Lets `status`, which has no toolchain, know the measurements that a run will make again.
    pub(crate) fn note(&self, ecosystem: Ecosystem, instrument: &Instrument) -> io::Result<()> {
        if self.noted(ecosystem).as_ref() == Some(instrument) {
            return Ok(());
        }
        write_atomically(&self.instrument(ecosystem), &serde_json::to_vec(instrument)?)
    }

    pub(crate) fn noted(&self, ecosystem: Ecosystem) -> Option<Instrument> {
        serde_json::from_slice(&fs_err::read(self.instrument(ecosystem)).ok()?).ok()
    }

    fn instrument(&self, ecosystem: Ecosystem) -> PathBuf {
        self.0.join(format!("{ecosystem}.json"))
    }
}

pub(crate) fn is_held(path: &Path) -> bool {
    let is_taken = |it: File| matches!(it.file().try_lock_shared(), Err(TryLockError::WouldBlock));
    File::open(path).is_ok_and(is_taken)
}
