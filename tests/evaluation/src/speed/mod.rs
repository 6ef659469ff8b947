//! Times `adequacy` beside other tools, each from a clean build with two jobs: `make bench`.

pub mod cargo;
pub mod growth;
mod peers;
mod scoreboard;

use std::path::Path;
use std::time::Instant;

use adequacy_model::{Measurement, MutantStatus, Stage};
use anyhow::Result;

pub use scoreboard::{Scoreboard, Target};

use crate::subjects::Subjects;

/// One tool's analysis of one subject.
pub struct Timing {
    /// Of those that were tried, as are the next two.
    pub viable: usize,
    pub detected: usize,
    /// Not known of a tool that does not measure coverage.
    pub uncovered: Option<usize>,
    /// Seconds.
    pub wall: f64,
    /// The part of them that grows with the mutants.
    pub mutating: f64,
    /// All of the tool's mutants, over those that it tried.
    pub scale: f64,
}

impl Timing {
    pub const HEADINGS: &str = "Viable mutants | Score | Uncovered | Seconds | For all";

    /// Extrapolated to all mutants.
    pub fn seconds(&self) -> f64 {
        self.wall + self.mutating * (self.scale - 1.0)
    }

    pub fn rate(&self) -> f64 {
        self.viable as f64 * self.scale / self.seconds()
    }

    pub fn cells(&self) -> String {
        let share = |count| format!("{:.0}%", 100.0 * count as f64 / self.viable as f64);
        let (score, uncovered) =
            (share(self.detected), self.uncovered.map(share).unwrap_or_default());
        let (all, seconds) = match self.scale > 1.0 {
            true => (
                format!(" of {:.0}", self.viable as f64 * self.scale),
                format!("{:.0}", self.seconds()),
            ),
            false => Default::default(),
        };
        format!("{}{all} | {score} | {uncovered} | {:.1} | {seconds}", self.viable, self.wall)
    }
}

pub fn ours(subjects: &Subjects, folder: &Path, options: &[&str]) -> Result<(Timing, Measurement)> {
    let started = Instant::now();
    let measurement = subjects.measure(folder, options)?;
    let (wall, viable) = (started.elapsed().as_secs_f64(), measurement.sample.size);
    let count =
        |status| measurement.mutants.iter().filter(|it| it.verdict.status == status).count();
    let uncovered = count(MutantStatus::Uncovered);
    let timing = Timing {
        viable,
        detected: viable - uncovered - count(MutantStatus::Survived),
        uncovered: Some(uncovered),
        wall,
        mutating: measurement.seconds[&Stage::Mutate],
        scale: measurement.sample.population as f64 / viable as f64,
    };
    Ok((timing, measurement))
}

/// Our seconds for coverage alone: with the baseline's three passes, and with a third of them.
pub fn coverage(
    subjects: &Subjects,
    folder: &Path,
    options: &[&str],
) -> Result<([f64; 2], Measurement)> {
    const WITHOUT_DOWNLOADS: f64 = 1.5;
    let mut run = ours(subjects, folder, options)?;
    let working = [Stage::Build, Stage::Instrument, Stage::Tests].map(|it| run.1.seconds[&it]);
    if run.0.wall - working.iter().sum::<f64>() > WITHOUT_DOWNLOADS {
        run = ours(subjects, folder, options)?;
    }
    let (Timing { wall, .. }, measurement) = run;
    Ok(([wall, wall - measurement.seconds[&Stage::Tests] * 2.0 / 3.0], measurement))
}

pub const COVERAGE_HEADINGS: &str = "Lines | Our seconds | With one pass | Plain seconds";

/// Its cells and its ratio.
pub fn coverage_row(lines: u64, [whole, once]: [f64; 2], plain: f64) -> (String, f64) {
    (format!("{lines} | {whole:.1} | {once:.1} | {plain:.1}"), once / plain)
}

/// Each stage's share of the time for all mutants.
pub fn stages(timing: &Timing, measurement: &Measurement) -> String {
    let of = |stage| measurement.seconds.get(&stage).copied().unwrap_or_default();
    let build = of(Stage::Dependencies) + of(Stage::Build);
    let parts = [build, of(Stage::Instrument), of(Stage::Tests), timing.mutating * timing.scale];
    parts.map(|seconds| format!("{:.0}", 100.0 * seconds / timing.seconds())).join("/")
}
