//! Tells a suite so slow that an optimized build will pay for itself.
//!
//! It is one whose `steps × (BASELINE_MUTANTS + mutants)` reach `WORK_PER_BYTE × bytes`. No clock has
//! a say, so load has none. The weights are rough, as near the limit both builds take about as long.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use adequacy_engine::{Program, Stop};
use adequacy_model::{Reason, Stage};
use adequacy_sandbox::Sandbox;

use super::Test;
use crate::workshop::Workshop;

/// Of each test program, these cost nothing: the standard library is only linked again.
const STANDARD_BYTES: u64 = 800_000;
/// Stands for the time in which Cargo and the compiler start.
const FIXED_BYTES: u64 = 300_000;
const WORK_PER_BYTE: u64 = 3500;
/// The baseline costs as much as this many mutants, since most fall to a quick test.
const BASELINE_MUTANTS: u64 = 100;
/// In a matrix, a mutant goes on after its first killer.
const MATRIX_FACTOR: u64 = 5;

pub struct Pace {
    /// The steps from which one run of the tests is slow.
    pub limit: u64,
    steps: AtomicU64,
}

impl Pace {
    pub fn new(
        workshop: &Workshop,
        sandbox: &mut Sandbox,
        program: &Program,
        tests: &[Test],
    ) -> Result<Self, Stop> {
        let built = tests.iter().filter(|test| test.is_built_by_cargo(workshop));
        let files = BTreeSet::from_iter(built.map(|test| &test.command.program));
        let sizes = sizes(workshop, sandbox, &files)?.into_iter();
        let bytes = FIXED_BYTES + sizes.map(|it| it.saturating_sub(STANDARD_BYTES)).sum::<u64>();

        let settings = workshop.job.settings;
        let viable = program.mutants.iter().filter(|mutant| mutant.switch.is_some());
        let mutants = viable.take(settings.limits.mutants.unwrap_or(usize::MAX)).count() as u64;
        let runs = mutants * if settings.mutation.matrix { MATRIX_FACTOR } else { 1 };
        Ok(Self { limit: bytes * WORK_PER_BYTE / (BASELINE_MUTANTS + runs), steps: 0.into() })
    }

    /// Counts a test's first run.
    pub fn add(&self, steps: u64) {
        self.steps.fetch_add(steps.min(self.limit), Relaxed);
    }

    pub fn is_slow(&self) -> bool {
        self.steps.load(Relaxed) >= self.limit
    }
}

fn sizes(
    workshop: &Workshop,
    sandbox: &mut Sandbox,
    files: &BTreeSet<&PathBuf>,
) -> Result<Vec<u64>, Stop> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let stat = workshop.command("stat").args(["--format=%s", "--"]);
    let stat = stat.args(files.iter().map(|file| file.display()));
    let (finished, sizes) = workshop.capture(sandbox, Stage::Instrument, stat)?;
    if !finished.succeeded() {
        return Err(Stop::subject(Stage::Instrument, Reason::InternalError, &finished.output));
    }
    Ok(sizes.lines().flat_map(str::parse).collect())
}
