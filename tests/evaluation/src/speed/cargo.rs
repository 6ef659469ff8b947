//! Compares viable mutants per second with the peers for Cargo, and coverage with `cargo test`.

use std::path::Path;

use adequacy_model::Stage;
use anyhow::{Result, ensure};
use toml::{Table, Value};

use super::{
    COVERAGE_HEADINGS, Scoreboard, Target, Timing, coverage, coverage_row, ours, peers, stages,
};
use crate::subjects::Subjects;

/// Where a crate's own code takes more seconds to build and cover, both we and cargo-gamma get fewer
/// mutants. So does cargo-mutants where plain `cargo test` takes half as many.
const SLOW: f64 = 40.0;
const OUR_SAMPLE: &str = "--mutants=250";

pub fn compare(subjects: &Subjects) -> Result<()> {
    let headings = format!("{0} | Stages | Peer: {0}", Timing::HEADINGS);
    let mut gamma = Scoreboard::new("cargo-gamma", Target::FasterOnEach(5.0), &headings);
    let mut mutants = Scoreboard::new("cargo-mutants", Target::Faster(25.0), &headings);
    let mut plain = Scoreboard::new("`cargo test`", Target::Within(2.0), COVERAGE_HEADINGS);
    for subject in subjects.after("harvest")? {
        let copy = subjects.copy(&subject)?;
        let folder = copy.path();
        ensure!(peers::cargo(folder, &["fetch"])?.1, "{} cannot be fetched", subject.project);
        let (covering, measurement) = coverage(subjects, folder, &["--mutants=0"])?;
        let (seconds, passes) = peers::cargo(folder, &["test", "--workspace"])?;
        ensure!(passes, "{} fails its own tests", subject.project);
        plain.add(
            &subject,
            coverage_row(measurement.size.unwrap_or_default().loc, covering, seconds),
        );

        let is_slow = covering[0] - measurement.seconds[&Stage::Build] > SLOW;
        let options = Vec::from_iter(
            ["--operators=extended"].into_iter().chain(is_slow.then_some(OUR_SAMPLE)),
        );
        let row = |peer: fn(&Path, usize) -> Result<Timing>, sample| {
            let ((ours, measurement), peer) =
                (ours(subjects, folder, &options)?, peer(folder, sample)?);
            let cells = [ours.cells(), stages(&ours, &measurement), peer.cells()].join(" | ");
            anyhow::Ok((cells, ours.rate() / peer.rate()))
        };
        fs_err::remove_dir_all(folder.join("target"))?;
        mutants.add(&subject, row(peers::mutants, if seconds > SLOW / 2.0 { 6 } else { 16 })?);
        fs_err::remove_dir_all(folder.join("mutants.out"))?;
        adapt_to_gamma(&folder.join("Cargo.toml"))?;
        gamma.add(&subject, row(peers::gamma, if is_slow { 100 } else { 200 })?);
    }
    Scoreboard::publish(&[gamma, mutants, plain])
}

/// For both tools: cargo-gamma runs no doctests, and tests no mutant in edition 2015. The profile
/// is the one that its manual gives for slow suites.
fn adapt_to_gamma(file: &Path) -> Result<()> {
    let mut manifest: Table = fs_err::read_to_string(file)?.parse()?;
    if let Value::Table(library) = manifest.entry("lib").or_insert(Table::new().into()) {
        library.insert("doctest".into(), false.into());
    }
    if let Some(Value::Table(package)) = manifest.get_mut("package")
        && package.get("edition").is_none_or(|it| it.as_str() == Some("2015"))
    {
        package.insert("edition".into(), "2018".into());
    }
    let optimized = "[profile.gamma]\ninherits = 'dev'\nopt-level = 2";
    Ok(fs_err::write(file, format!("{manifest}\n{optimized}"))?)
}
