//! Tells a suite so slow that an optimized build will pay for itself.
//!
//! Counts decide and no clock does, so that a subject gets the same build under any load. The
//! weights are rough, as both builds take about as long near the limit.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use adequacy_engine::{Program, Stop};
use adequacy_model::Stage;
use adequacy_sandbox::Sandbox;

use super::Test;
use crate::workshop::Workshop;

/// Of each test program, these are the standard library's, which is optimized already.
const STANDARD_BYTES: u64 = 1 << 20;
/// Any build takes as long as one of this many bytes more.
const FIXED_BYTES: u64 = 300_000;
/// Optimizing a byte takes as long as it saves on this many steps of the suite, times mutants.
const WORK_PER_BYTE: u64 = 3500;
/// The baseline costs as much as this many mutants, since most fall to a quick test.
const BASELINE_MUTANTS: u64 = 100;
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
        let stat = workshop.command("stat").args(["--format=%s", "--"]);
        let stat = stat.args(files.iter().map(|file| file.display()));
        let (_, sizes) = workshop.capture(sandbox, Stage::Instrument, stat)?;
        let sizes = sizes.lines().flat_map(str::parse::<u64>);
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
