//! The task of measuring one subject, and the ways it can stop short.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{fmt, io};

use adequacy_model::{Failure, Reason, Settings, Stage};
use adequacy_sandbox::Isolation;
use globset::{Glob, GlobSet};

use crate::{Slots, pauses};

#[derive(Debug, thiserror::Error)]
pub enum Stop {
    /// The subject's own doing, and a result like any other.
    #[error(transparent)]
    Subject(#[from] Failure),
    /// The machine's doing. Nothing is stored, so the subject is tried again.
    #[error(transparent)]
    Machine(#[from] io::Error),
}

impl Stop {
    pub fn subject(stage: Stage, reason: Reason, log: &str) -> Self {
        Self::Subject(Failure::new(stage, reason, log))
    }
}

/// How far a stage has come. `total` is 0 where its length is not known.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub stage: Stage,
    pub done: usize,
    pub total: usize,
}

impl Progress {
    pub fn doing(self) -> &'static str {
        match self.stage {
            Stage::Fetch => "fetching subjects",
            Stage::Dependencies => "fetching dependencies",
            Stage::Build => "building",
            Stage::Instrument => "building with probes and mutants",
            Stage::Generate => "generating tests",
            Stage::Tests => "running tests",
            Stage::Mutate => "trying mutants",
        }
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.doing())?;
        if self.total == 0 { Ok(()) } else { write!(f, " {}/{}", self.done, self.total) }
    }
}

pub struct Job<'a> {
    pub settings: &'a Settings,
    pub isolation: &'a Isolation,
    /// Processors to borrow, beyond the one that every job has.
    pub slots: &'a Slots,
    /// The file in which verdicts outlast a crash, in a study.
    pub journal: Option<&'a Path>,
    deadline: Mutex<Instant>,
    paused_before: Duration,
    progress: &'a (dyn Fn(Progress) + Sync),
    seconds: Mutex<BTreeMap<Stage, f64>>,
}

impl<'a> Job<'a> {
    /// The subject's time starts now.
    pub fn new(
        settings: &'a Settings,
        isolation: &'a Isolation,
        slots: &'a Slots,
        progress: &'a (dyn Fn(Progress) + Sync),
    ) -> Self {
        let deadline = Instant::now() + settings.limits.time.min(Duration::from_secs(1 << 32));
        Self {
            settings,
            isolation,
            slots,
            journal: None,
            deadline: deadline.into(),
            paused_before: pauses::total(),
            progress,
            seconds: Mutex::default(),
        }
    }

    /// It moves on while this process is suspended.
    pub fn deadline(&self) -> Instant {
        *self.deadline.lock().unwrap() + (pauses::total() - self.paused_before)
    }

    /// For work that this subject only happens to be the first to need.
    pub fn off_the_clock<T>(&self, work: impl FnOnce() -> T) -> T {
        self.report(Stage::Dependencies, 0, 0);
        let started = Instant::now();
        let result = work();
        *self.deadline.lock().unwrap() += started.elapsed();
        result
    }

    /// Books time that an interrupted run spent on a stage, as if this one had.
    pub(crate) fn charge(&self, stage: Stage, spent: Duration) {
        let mut deadline = self.deadline.lock().unwrap();
        *deadline = deadline.checked_sub(spent).unwrap_or_else(Instant::now);
        *self.seconds.lock().unwrap().entry(stage).or_default() += spent.as_secs_f64();
    }

    /// Announces a stage, and books the time of `work` to it.
    pub fn stage<T>(&self, stage: Stage, work: impl FnOnce() -> T) -> T {
        self.report(stage, 0, 0);
        let started = Instant::now();
        let result = work();
        *self.seconds.lock().unwrap().entry(stage).or_default() += started.elapsed().as_secs_f64();
        result
    }

    /// The files that the settings leave out of the subject's code.
    pub fn excluded(&self) -> io::Result<GlobSet> {
        let globs = self.settings.exclude.iter();
        let globs =
            globs.map(|glob| Glob::new(glob.trim_start_matches("./").trim_end_matches('/')));
        globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new).map_err(io::Error::other)
    }

    pub fn seconds(&self) -> BTreeMap<Stage, f64> {
        self.seconds.lock().unwrap().clone()
    }

    pub fn report(&self, stage: Stage, done: usize, total: usize) {
        (self.progress)(Progress { stage, done, total });
    }
}

/// False for a file that a glob excludes, itself or by a folder above it, or that a tool wrote. That is
/// told by the marker which rustfmt also honours.
pub fn is_counted(path: &Path, source: &[u8], excluded: &GlobSet) -> bool {
    !path.ancestors().any(|path| excluded.is_match(path))
        && !String::from_utf8_lossy(source).lines().take(5).any(|line| line.contains("@generated"))
}
