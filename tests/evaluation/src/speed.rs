//! Times `adequacy` and cargo-mutants on the same crates, each from a clean build with two jobs.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use adequacy_model::{Measurement, MutantStatus};
use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::plain;
use crate::subjects::Subjects;

const TARGET: f64 = 10.0;
const LIMIT: Duration = Duration::from_hours(2);

struct Timing {
    viable: usize,
    detected: usize,
    seconds: f64,
}

impl Timing {
    fn rate(&self) -> f64 {
        self.viable as f64 / self.seconds
    }

    fn cells(&self) -> String {
        let score = 100.0 * self.detected as f64 / self.viable as f64;
        format!("{} | {score:.0}% | {:.1} | {:.1}", self.viable, self.seconds, self.rate())
    }
}

pub fn compare(subjects: &Subjects) -> Result<()> {
    let mut ratios = Vec::new();
    let crates = subjects.after("harvest")?;
    println!(
        "| Crate | Mutants | Score | Seconds | Per second | Uncovered | Peer's mutants | Score | Seconds | Per second | Ratio |"
    );
    println!("|{}", " --- |".repeat(11));
    for subject in crates {
        let copy = subjects.copy(&subject)?;
        let folder = copy.path();
        // Neither tool is timed while it downloads, and each has its own cache.
        ensure!(plain::cargo(folder, LIMIT).args(["fetch", "--quiet"]).status()?.success());
        measure(subjects, folder, &["--mutants=0"])?;
        let ((ours, uncovered), peer) = (ours(subjects, folder)?, peer(folder)?);
        let (uncovered, ratio) =
            (100.0 * uncovered as f64 / ours.viable as f64, ours.rate() / peer.rate());
        println!(
            "| {} | {} | {uncovered:.0}% | {} | {ratio:.1} |",
            subject.pin,
            ours.cells(),
            peer.cells()
        );
        ratios.push(ratio);
    }
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!("\nViable mutants per second: {mean:.1} times cargo-mutants (geometric mean)");
    ensure!(mean >= TARGET, "that is below the target of {TARGET}");
    Ok(())
}

fn measure(subjects: &Subjects, folder: &Path, options: &[&str]) -> Result<Measurement> {
    let mut adequacy = Command::new(&subjects.adequacy);
    let output =
        adequacy.args(["measure", "--json", "--jobs=2"]).args(options).arg(folder).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// Also gives the number of uncovered mutants.
fn ours(subjects: &Subjects, folder: &Path) -> Result<(Timing, usize)> {
    let started = Instant::now();
    let Measurement { mutants, sample, .. } = measure(subjects, folder, &["--operators=extended"])?;
    let seconds = started.elapsed().as_secs_f64();
    let count = |status| mutants.iter().filter(|mutant| mutant.verdict.status == status).count();
    let (viable, uncovered) = (sample.size, count(MutantStatus::Uncovered));
    let detected = viable - uncovered - count(MutantStatus::Survived);
    Ok((Timing { viable, detected, seconds }, uncovered))
}

fn peer(folder: &Path) -> Result<Timing> {
    #[derive(Deserialize)]
    struct Outcomes {
        caught: usize,
        missed: usize,
        timeout: usize,
    }

    let started = Instant::now();
    plain::cargo(folder, LIMIT)
        .args(["mutants", "--workspace", "--jobs=2", "--minimum-test-timeout=1"])
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()?;
    let seconds = started.elapsed().as_secs_f64();
    let outcomes = fs_err::read(folder.join("mutants.out/outcomes.json"));
    let outcomes = outcomes.context("cargo-mutants did not run; `make bench` installs it")?;
    let Outcomes { caught, missed, timeout } = serde_json::from_slice(&outcomes)?;
    ensure!(caught + missed + timeout > 0, "cargo-mutants tested no mutant");
    Ok(Timing { viable: caught + missed + timeout, detected: caught + timeout, seconds })
}
