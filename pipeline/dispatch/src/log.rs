//! A subject's log. Whoever measures the subject holds its lock.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime};

use adequacy_engine::Progress;
use adequacy_model::{Outcome, Stage, open_lock};
use fs_err::File;

use crate::Error;

const COUNT_EVERY: Duration = Duration::from_secs(10);
const MEASURED: &str = "measured";
const FAILED: &str = "failed at";

pub(crate) struct Log {
    file: File,
    last: Mutex<Option<(Stage, bool, Instant)>>,
}

impl Log {
    /// Waits while another process has the subject.
    pub fn claim(path: &Path) -> io::Result<Self> {
        path.parent().map_or(Ok(()), fs_err::create_dir_all)?;
        let file = open_lock(path)?;
        file.file().lock()?;
        Ok(Self { file, last: Mutex::default() })
    }

    pub fn write(&self, entry: impl Display) -> io::Result<()> {
        let time = humantime::format_rfc3339_seconds(SystemTime::now());
        let entry = entry.to_string().replace('\n', " ");
        (&self.file).write_all(format!("{time} {entry}\n").as_bytes())
    }

    pub fn end(&self, ending: Result<&Outcome, &Error>) -> io::Result<()> {
        match ending {
            Ok(Outcome::Measured) => self.write(MEASURED),
            Ok(Outcome::Failed(failure)) => {
                self.write(format_args!("{FAILED} {}: {}", failure.stage, failure.reason))
            }
            Err(fault) => self.write(format_args!("not measured: {fault}")),
        }
    }

    pub fn advance(&self, progress: Progress) {
        let (stage, counts) = (progress.stage, progress.total > 0);
        let mut last = self.last.lock().unwrap();
        if last.is_none_or(|it| (it.0, it.1) != (stage, counts) || it.2.elapsed() > COUNT_EVERY) {
            *last = Some((stage, counts, Instant::now()));
            // A full disk also fails what matters more, which reports it.
            _ = self.write(progress);
        }
    }
}

/// Without its time.
pub(crate) fn last_entry(path: &Path) -> Option<String> {
    let text = fs_err::read_to_string(path).ok()?;
    Some(text.lines().last()?.split_once(' ')?.1.to_owned())
}

/// Whether the entry is the one with which a measurement was stored.
pub(crate) fn is_outcome(entry: &str) -> bool {
    entry == MEASURED || entry.starts_with(FAILED)
}
