//! Keeps verdicts as they come, so that an interrupted subject goes on from them.
//!
//! The file's first line names what the verdicts are of, and each other line holds one.

use std::collections::{HashMap, VecDeque};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use adequacy_model::{Checksum, Measurement, Verdict, open_lock};
use fs_err::File;
use serde::{Deserialize, Serialize};

use crate::Candidate;

/// How long a result waits before it is stored. A scheduler or a shutdown ends all processes at
/// nearly the same moment, and a test or a build that goes first seems to have failed.
pub const GRACE: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(crate) struct Journal {
    /// From earlier runs, by position in the sample.
    pub verdicts: HashMap<usize, Verdict>,
    /// What those runs spent on them.
    pub spent: Duration,
    writer: Option<Mutex<Writer>>,
}

struct Writer {
    file: File,
    opened: Instant,
    waiting: VecDeque<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    position: usize,
    verdict: Verdict,
    spent: Duration,
}

impl Journal {
    /// Verdicts are void if the tests, or how they fared, or the sample are no longer the same.
    pub fn open(path: &Path, measurement: &Measurement, sample: &[&Candidate]) -> io::Result<Self> {
        let tests = measurement.tests.iter().map(|test| (&test.target, &test.name, test.status));
        let mutants = sample.iter().map(|mutant| (&mutant.mutation.id, mutant.switch.is_some()));
        let sources =
            measurement.generation.iter().flat_map(|generation| generation.files.values());
        let subject = (
            &measurement.provenance,
            Vec::from_iter(tests),
            Vec::from_iter(mutants),
            Vec::from_iter(sources),
        );
        let heading = Checksum::of(&serde_json::to_vec(&subject)?);

        let mut file = open_lock(path)?;
        let bytes = fs_err::read(path)?;
        let mut lines = bytes.split(|&byte| byte == b'\n');
        let mut journal = Self::default();
        if lines.next() == Some(heading.as_str().as_bytes()) {
            // A line that a crash cut short does not parse.
            for entry in lines.flat_map(serde_json::from_slice::<Entry>) {
                journal.verdicts.insert(entry.position, entry.verdict);
                journal.spent = entry.spent;
            }
        } else {
            file.set_len(0)?;
            file.write_all(heading.as_str().as_bytes())?;
        }
        let writer = Writer { file, opened: Instant::now(), waiting: VecDeque::new() };
        Ok(Self { writer: Some(writer.into()), ..journal })
    }

    pub fn record(&self, position: usize, verdict: &Verdict) -> io::Result<()> {
        let Some(writer) = &self.writer else { return Ok(()) };
        let Writer { file, opened, waiting } = &mut *writer.lock().unwrap();
        let spent = self.spent + opened.elapsed();
        waiting.push_back(Entry { position, verdict: verdict.clone(), spent });
        while let Some(entry) = waiting.pop_front_if(|entry| entry.spent + GRACE <= spent) {
            file.write_all(format!("\n{}", serde_json::to_string(&entry)?).as_bytes())?;
        }
        Ok(())
    }
}
