//! Runs PIT on a subject of one module, with our operators, and reads what it wrote.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use adequacy_model::OperatorSet;
use adequacy_sandbox::Finished;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::checkout::{Checkout, files};

pub const GOAL: &str = "org.pitest:pitest-maven:1.30.2:mutationCoverage";
/// The extension of Maven that chooses PIT's engine.
pub const PLUGIN: &str = include_str!("../../java/PitPlugin.java");

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Mutant {
    #[serde(rename = "@detected")]
    pub detected: bool,
    #[serde(rename = "@status")]
    pub status: String,
    pub mutated_class: String,
    pub mutated_method: String,
    pub method_description: String,
    pub line_number: u32,
    pub indexes: Indexes,
    mutator: String,
    pub description: String,
}

#[derive(Serialize, Deserialize)]
pub struct Indexes {
    pub index: Vec<u32>,
}

impl Mutant {
    /// Its class file, among those that the EXPORT feature wrote below `folder`.
    pub fn exported(&self, folder: &Path) -> Result<PathBuf> {
        let Self { mutated_class: class, mutated_method: method, mutator, .. } = self;
        let (descriptor, indexes) = (&self.method_description, &self.indexes.index);
        let id = format!(
            "clazz={class}, method={method}, methodDesc={descriptor}], indexes={indexes:?}, mutator={mutator}]"
        );
        let name = format!("/{class}.class");
        let is_it = |file: &PathBuf| {
            let details = fs_err::read_to_string(file.with_file_name("details.txt"));
            details.is_ok_and(|details| details.contains(&id))
        };
        files(folder, &name).find(is_it).with_context(|| format!("PIT did not export {id}"))
    }
}

/// With no class to mutate, PIT resolves all that it needs and runs no test.
pub fn fetch(checkout: &Checkout) -> Result<()> {
    checkout.fetch(&["test-compile", GOAL, "-DtargetClasses=none", "-DfailWhenNoMutations=false"])
}

/// Builds and analyses, in one run of Maven.
pub fn run(
    checkout: &Checkout,
    operators: OperatorSet,
    options: &[&str],
) -> Result<(Vec<Mutant>, Finished)> {
    #[derive(Deserialize)]
    struct Report {
        mutation: Vec<Mutant>,
    }

    let mutators = adequacy_maven::mutators(operators).collect::<Vec<_>>().join(",");
    let maven = checkout.maven(&["test-compile", GOAL, "-Dthreads=2", "-DoutputFormats=XML"]);
    let finished =
        checkout.complete(maven.args([format!("-Dmutators={mutators}")]).args(options))?;
    let report: Report = checkout.reports("/mutations.xml")?.pop().context("no report of PIT")?;
    ensure!(!report.mutation.is_empty(), "PIT made no mutant");
    Ok((report.mutation, finished))
}

/// The number of mutants in each outermost class. No test is run.
pub fn count(checkout: &Checkout, operators: OperatorSet) -> Result<BTreeMap<String, usize>> {
    let mut counts = BTreeMap::new();
    for mutant in run(checkout, operators, &["-Dpit.dryRun=true"])?.0 {
        *counts
            .entry(mutant.mutated_class.split('$').next().unwrap_or_default().to_owned())
            .or_default() += 1;
    }
    Ok(counts)
}

/// From a line such as `> run mutation analysis : 1 minutes and 5 seconds`.
pub fn seconds_on_mutants(output: &str) -> Result<f64> {
    let line = output.lines().find_map(|line| line.split_once("run mutation analysis :"));
    let words = Vec::from_iter(line.context("PIT printed no times")?.1.split_whitespace());
    let amount = |pair: &[&str]| {
        let unit = [("hour", 3600.0), ("minute", 60.0), ("second", 1.0)]
            .into_iter()
            .find(|(name, _)| pair[1].starts_with(name));
        Some(pair[0].parse::<f64>().ok()? * unit?.1)
    };
    // It rounds down, and says "< 1 second" for less.
    Ok(if words[0] == "<" { 0.5 } else { words.windows(2).filter_map(amount).sum::<f64>() + 0.5 })
}
