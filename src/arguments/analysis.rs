//! The options of `analyze`, `predict` and `compare`.

use std::path::PathBuf;

use adequacy_model::{Criterion, Mapping};
use clap::Args;

#[derive(Args)]
pub struct AnalyzeOptions {
    /// Delimited text, or a data frame saved by R, with `mutation` and at least one criterion
    pub table: PathBuf,
    /// The folder to write the report into
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Read a column under another heading, or as PART/WHOLE; may be repeated
    #[arg(long, value_name = "OURS=THEIRS", value_parser = assignment)]
    column: Vec<(String, String)>,
    /// Our columns that the table gives from 0 to 100, separated by commas
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    percent: Vec<String>,
    /// Fit only the rows that meet a condition, such as "loc > 0"; may be repeated
    #[arg(long, value_name = "CONDITION")]
    keep: Vec<String>,
    /// The suite of rows that name none [default: organic]
    #[arg(long, value_name = "NAME")]
    suite: Option<String>,
    /// The ecosystem of rows that name none
    #[arg(long, value_name = "NAME")]
    ecosystem: Option<String>,
}

impl AnalyzeOptions {
    pub fn mapping(&self) -> Mapping {
        Mapping {
            columns: self.column.iter().cloned().collect(),
            percent: self.percent.clone(),
            keep: self.keep.clone(),
            suite: self.suite.clone(),
            ecosystem: self.ecosystem.clone(),
        }
    }
}

#[derive(Args)]
pub struct PredictOptions {
    #[command(flatten)]
    pub coverage: Coverage,
    /// A report's folder, such as reports/demo [default: the 2014 paper's model]
    #[arg(long, value_name = "DIR")]
    pub model: Option<PathBuf>,
    /// Which of the report's suites [default: its first]
    #[arg(long, value_name = "NAME")]
    pub suite: Option<String>,
    /// Which of the report's ecosystems [default: all]
    #[arg(long, value_name = "NAME")]
    pub ecosystem: Option<String>,
    /// Print a line of JSON for each criterion, unrounded and unclipped
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
#[group(required = true)]
pub struct Coverage {
    /// Statement coverage, as in 0.8 or 80%
    #[arg(long, value_name = "RATIO", value_parser = ratio)]
    statement: Option<f64>,
    /// Block coverage
    #[arg(long, value_name = "RATIO", value_parser = ratio)]
    block: Option<f64>,
    /// Branch coverage
    #[arg(long, value_name = "RATIO", value_parser = ratio)]
    branch: Option<f64>,
    /// Path coverage
    #[arg(long, value_name = "RATIO", value_parser = ratio)]
    path: Option<f64>,
}

impl Coverage {
    pub fn given(&self) -> impl Iterator<Item = (Criterion, f64)> {
        use Criterion::*;
        let all = [
            (Statement, self.statement),
            (Block, self.block),
            (Branch, self.branch),
            (Path, self.path),
        ];
        all.into_iter().filter_map(|(criterion, ratio)| Some((criterion, ratio?)))
    }
}

#[derive(Args)]
pub struct CompareOptions {
    /// What `measure --matrix --json` printed, or a study's measurement
    #[arg(value_name = "FIRST.json")]
    pub first: PathBuf,
    /// Another suite's, with the same mutants
    #[arg(value_name = "SECOND.json")]
    pub second: Option<PathBuf>,
    /// Print every test and mutant, as JSON
    #[arg(long)]
    pub json: bool,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(_, theirs)| !theirs.trim().is_empty());
    let (ours, theirs) = parts.ok_or("give our name, `=` and the table's, as in mutation=score")?;
    Ok((ours.to_owned(), theirs.to_owned()))
}

pub(super) fn ratio(text: &str) -> Result<f64, &'static str> {
    adequacy_analysis::ratio(text)
        .ok_or("give a ratio from 0 to 1, or a percentage with its % sign")
}
