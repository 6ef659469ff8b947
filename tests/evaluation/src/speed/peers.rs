//! Runs the other tools for Cargo on about a `sample` of their mutants, and reads what they wrote.

use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::Timing;
use crate::plain;

const LIMIT: Duration = Duration::from_hours(1);

/// Seconds.
pub fn cargo(folder: &Path, arguments: &[&str]) -> Result<(f64, bool)> {
    let started = Instant::now();
    let status = plain::cargo(folder, LIMIT)
        .args(arguments)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()?;
    Ok((started.elapsed().as_secs_f64(), status.success()))
}

fn listed(folder: &Path, arguments: &[&str]) -> Result<usize> {
    let output = plain::cargo(folder, LIMIT).args(arguments).output()?;
    ensure!(output.status.success(), "`cargo {}` fails; `make bench` installs it", arguments[0]);
    Ok(String::from_utf8_lossy(&output.stdout).lines().count())
}

fn read(file: &Path) -> Result<Value> {
    Ok(serde_json::from_slice(&fs_err::read(file)?)?)
}

fn number(value: &Value) -> Result<f64> {
    value.as_f64().context("the peer's report lacks a number")
}

/// As its manual advises, a run that goes mostly into mutants is also tried optimized.
pub fn gamma(folder: &Path, sample: usize) -> Result<Timing> {
    const LONG_SECONDS: f64 = 100.0;
    let plain = gamma_with(folder, sample, "")?;
    if plain.mutating * plain.scale < LONG_SECONDS {
        return Ok(plain);
    }
    fs_err::remove_dir_all(folder.join("target"))?;
    let optimized = gamma_with(folder, sample, " --profile=gamma")?;
    Ok(if optimized.rate() > plain.rate() { optimized } else { plain })
}

fn gamma_with(folder: &Path, sample: usize, more: &str) -> Result<Timing> {
    let shards = listed(folder, &["gamma", "list", "mutants"])?.div_ceil(sample);
    let options = format!(
        "gamma run --jobs=2 --no-relaunch --memory=off --minimum-test-timeout=1 --shard-index=0 --shard-count={shards}{more}"
    );
    let (wall, _) = cargo(folder, &Vec::from_iter(options.split(' ')))?;
    let report = read(&folder.join("target/cargo-gamma/gamma-diagnostics.json"))?;
    let sum = |names: &[&str]| {
        names.iter().map(|name| number(&report["outcomes"][name])).sum::<Result<f64>>()
    };
    let (detected, uncovered) = (sum(&["killed", "timeout", "outOfMemory"])?, sum(&["uncovered"])?);
    ensure!(detected > 0.0, "cargo-gamma detected no mutant");
    let [tried, left] = ["mutants", "shardedOut"].map(|name| number(&report["population"][name]));
    Ok(Timing {
        viable: (detected + uncovered + sum(&["survived", "flaky"])?) as usize,
        detected: detected as usize,
        uncovered: Some(uncovered as usize),
        wall,
        mutating: number(&report["run"]["testingMs"])? / 1000.0,
        scale: 1.0 + left? / tried?,
    })
}

/// It builds every mutant that its parser finds, also in code that is not compiled.
pub fn mutants(folder: &Path, sample: usize) -> Result<Timing> {
    let all = listed(folder, &["mutants", "--workspace", "--list"])?;
    let shard = format!("--shard=0/{}", all.div_ceil(sample));
    let options = [
        "mutants",
        "--workspace",
        "--jobs=2",
        "--minimum-test-timeout=1",
        "--sharding=round-robin",
        &shard,
    ];
    let (wall, _) = cargo(folder, &options)?;
    let report = read(&folder.join("mutants.out/outcomes.json"))?;
    let [caught, missed, timeout] =
        ["caught", "missed", "timeout"].map(|name| number(&report[name]));
    let (detected, missed) = (caught? + timeout?, missed?);
    ensure!(detected + missed > 0.0, "cargo-mutants tested no mutant");

    let outcomes = report["outcomes"].as_array().into_iter().flatten();
    let (mut builds, mut tests) = (Vec::new(), 0.0);
    for phases in outcomes.filter(|it| it["scenario"] != "Baseline").map(|it| &it["phase_results"])
    {
        builds.push(number(&phases[0]["duration"])?);
        tests += phases[1]["duration"].as_f64().unwrap_or_default();
    }
    // The longest build is the second job's first, which is not repeated.
    builds.sort_by(f64::total_cmp);
    let tried = builds.len() as f64;
    builds.pop();
    let mutating = (builds.iter().sum::<f64>() / (tried - 1.0) * tried + tests) / 2.0;
    let (viable, detected) = ((detected + missed) as usize, detected as usize);
    Ok(Timing { viable, detected, uncovered: None, wall, mutating, scale: all as f64 / tried })
}
