//! Generated suites, from the API that they call to the files that a developer keeps.

mod cargo;
mod maven;
mod specified;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use adequacy_model::{Measurement, Obstacle, Outcome, Store, Suite, TestStatus};
use walkdir::WalkDir;

use crate::harness::{Site, stderr};

const CALLS: &str = "4000";

fn try_generate(site: &Site, project: &Path, out: &Path, options: &[&str]) -> Output {
    let mut adequacy = site.adequacy();
    adequacy.arg("generate").arg(project).arg("--out").arg(out).args(options).output().unwrap()
}

/// Gives what it printed.
fn generate(site: &Site, project: &Path, out: &Path, options: &[&str]) -> String {
    let output = try_generate(site, project, out, options);
    assert!(output.status.success(), "{}", stderr(&output));
    String::from_utf8(output.stdout).unwrap()
}

/// By their paths in the folder.
fn files(folder: &Path) -> BTreeMap<PathBuf, String> {
    let files = WalkDir::new(folder).into_iter().flatten().filter(|it| it.file_type().is_file());
    let read = |path: &Path| {
        (path.strip_prefix(folder).unwrap().into(), fs::read_to_string(path).unwrap())
    };
    files.map(|file| read(file.path())).collect()
}

/// Runs a study of these folders in all three suites. `external` is the table of that name.
fn run_study(site: &Site, paths: &str, external: &str) {
    let study = format!(
        "name = 'study'\nsuites = ['organic', 'random', 'external']\n[random]\ncalls = {CALLS}\n\
         [external]\n{external}\n[[corpus]]\nname = 'own'\npaths = {paths}"
    );
    site.write("study.toml", study);
    let output = site.adequacy().args(["run", "study.toml"]).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
}

/// A measurement of that study, and the sources that are stored with it.
fn stored(site: &Site, project: &str, suite: Suite) -> (Measurement, BTreeMap<PathBuf, String>) {
    let store = Store::new(&site.path(""), "study");
    let lock = adequacy_model::CorpusLock::load(&store.lock()).unwrap().unwrap();
    let key = lock.subjects.iter().find(|it| it.project == project).unwrap().key();
    let measurement = Measurement::load(&store.measurement(&key, suite)).unwrap().unwrap();
    (measurement, files(&store.generated(&key, suite)))
}

/// All of its tests pass, and it has the totals and the mutants of the organic suite.
#[track_caller]
fn assert_same_instrument(generated: &Measurement, organic: &Measurement) {
    assert_eq!((&generated.outcome, &organic.outcome), (&Outcome::Measured, &Outcome::Measured));
    assert!(generated.tests.iter().all(|test| test.status == TestStatus::Passed));
    assert!(generated.tests.iter().all(|test| organic.tests.iter().all(|it| it.name != test.name)));
    let totals = |it: &Measurement| {
        let each = it.functions.iter().map(|it| (it.name.clone(), it.coverage));
        Vec::from_iter(each.map(|(name, it)| {
            (name, [it.statement, it.block, it.branch, it.path].map(|it| it.total))
        }))
    };
    let mutants = |it: &Measurement| {
        let is_viable = |it: &adequacy_model::Mutant| {
            it.verdict.status != adequacy_model::MutantStatus::Unviable
        };
        Vec::from_iter(it.mutants.iter().map(|it| (it.mutation.clone(), is_viable(it))))
    };
    assert_eq!(totals(generated), totals(organic));
    assert_eq!(mutants(generated), mutants(organic));
    assert_eq!(generated.unmeasured, organic.unmeasured);
}

fn uncalled(measurement: &Measurement) -> Vec<(&str, Obstacle)> {
    let all = &measurement.generation.as_ref().unwrap().uncalled;
    let mut all: Vec<_> = all.iter().map(|it| (it.name.as_str(), it.reason)).collect();
    all.sort_unstable();
    all
}

/// The names of the functions that have a statement which no test covers.
fn missed(measurement: &Measurement) -> Vec<&str> {
    let functions = measurement.functions.iter();
    let missed = functions.filter(|it| it.coverage.statement.ratio().is_some_and(|it| it < 1.0));
    missed.map(|it| it.name.as_str()).collect()
}

/// `unasserted` are called, but no assertion depends on them. `absent` are not even called.
#[track_caller]
fn assert_cautious(suite: &str, absent: &[&str], unasserted: &[&str]) {
    let calls = |name: &str| {
        Vec::from_iter(suite.lines().filter(|line| line.contains(&format!("{name}("))))
    };
    for name in absent {
        assert_eq!(calls(name), [""; 0]);
    }
    for name in unasserted {
        let lines = calls(name);
        assert!(
            !lines.is_empty() && lines.iter().all(|it| !it.contains("assert")),
            "{name}: {lines:?}"
        );
    }
    let steady = calls("steady");
    assert!(!steady.is_empty() && steady.iter().all(|it| it.contains("assert")), "{steady:?}");
}
