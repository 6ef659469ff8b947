//! Holds the instrument against independent references, on published crates.
//!
//! Each check prints its figures and fails if they miss the target. `make help` lists them.

mod conformance;
mod plain;
mod speed;
mod subjects;
mod verdicts;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use subjects::Subjects;

#[derive(Parser)]
struct Arguments {
    check: Check,
    /// The study file that lists the crates
    study: PathBuf,
    /// The binary under test
    #[arg(long)]
    adequacy: PathBuf,
    /// The folder for measurements, and for the references' results, which are kept between runs
    #[arg(long)]
    out: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Check {
    /// Verdicts, against an edit and a rebuild per mutant
    Verdicts,
    /// Passing tests, against plain `cargo test`
    Conformance,
    /// Mutants per second, against cargo-mutants
    Speed,
}

fn main() -> anyhow::Result<()> {
    let Arguments { check, study, adequacy, out } = Arguments::parse();
    let subjects = Subjects::new(&study, adequacy, &out)?;
    match check {
        Check::Verdicts => verdicts::check(&subjects),
        Check::Conformance => conformance::check(&subjects),
        Check::Speed => speed::compare(&subjects),
    }
}
