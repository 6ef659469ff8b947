//! Checks that our tests are Surefire's: what passes under `mvn test` passes here, and no more runs.

use std::collections::BTreeMap;
use std::path::Path;

use adequacy_maven::Toolchain;
use adequacy_model::{Outcome, Subject, TestStatus};
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::checkout::Checkout;
use crate::subjects::Subjects;

const SUBJECTS: usize = 12;
/// Checks of style and of the machine would end the build before its tests.
const TEST: &[&str] = &[
    "test",
    "--fail-at-end",
    "-Dmaven.test.failure.ignore",
    "-Denforcer.skip",
    "-Drat.skip",
    "-Dpmd.skip",
    "-Dcheckstyle.skip",
    "-Dspotless.skip",
    "-Dspotless.check.skip",
    "-Dlicense.skip",
    "-Dformatter.skip",
    "-Dimpsort.skip",
    "-Danimal.sniffer.skip",
    "-Djacoco.skip",
    "-Dmaven.buildNumber.skip",
    "-Dmaven.gitcommitid.skip",
    "-Dremoteresources.skip",
];

/// Whether each method that was run passed, by `class#method`.
type Methods = BTreeMap<String, bool>;

pub fn check(subjects: &Subjects) -> Result<()> {
    let mut references = Vec::new();
    for subject in subjects.after("harvest")? {
        let question = format!("Surefire's tests in a whole build of {}", subject.key());
        let reference = subjects.remembered(&question, || surefire(subjects, &subject, |_| Ok(())));
        references.push(reference.inspect_err(|error| println!("{}: {error}", subject.project)));
    }
    let (mut compared, mut tests, mut differing) = (0, 0, 0);
    let all = subjects.after("run")?;
    println!("{:<32}{:>12}{:>12}{:>8}{:>8}", "subject", "run plain", "pass plain", "lost", "extra");
    for (subject, plain) in all.iter().zip(references) {
        let Ok(plain) = plain else { continue };
        let measurement = subjects.measurement(subject)?;
        let run = measurement.tests.iter().filter(|test| test.status != TestStatus::Ignored);
        let ours = methods(run.map(|test| (test.name.clone(), test.status == TestStatus::Passed)));
        let passing: Vec<_> = plain.keys().filter(|name| plain[*name]).collect();
        let lost: Vec<_> = passing.iter().filter(|name| ours.get(**name) != Some(&true)).collect();
        let extra: Vec<_> = ours.keys().filter(|name| !plain.contains_key(*name)).collect();
        let (project, run, passed) = (&subject.project, plain.len(), passing.len());
        println!("{project:<32}{run:>12}{passed:>12}{:>8}{:>8}", lost.len(), extra.len());
        if let Outcome::Failed(failure) = &measurement.outcome {
            println!("    {failure}");
            differing += 1;
        } else {
            for name in &lost {
                let how = if ours.contains_key(**name) { "does not pass" } else { "is not run" };
                println!("    lost: {name} {how}");
            }
            extra.iter().for_each(|name| println!("    extra: {name}"));
        }
        (compared, tests) = (compared + 1, tests + passed);
        differing += lost.len() + extra.len();
    }
    println!("\n{compared} subjects with {tests} passing tests: {differing} differences");
    ensure!(differing == 0, "our tests differ from those of plain `mvn test`");
    ensure!(compared == all.len(), "plain `mvn test` could not run every subject");
    ensure!(compared >= SUBJECTS, "fewer than {SUBJECTS} subjects were compared");
    Ok(())
}

/// The two sides write parameters differently, so a method passes if no invocation of it fails.
fn methods(invocations: impl Iterator<Item = (String, bool)>) -> Methods {
    let mut methods = Methods::new();
    for (name, passed) in invocations {
        let method = name.split(['(', '[', '{']).next().unwrap_or_default();
        *methods.entry(method.to_owned()).or_insert(true) &= passed;
    }
    methods
}

/// From the first build that succeeds and passes a test, or else the one that runs the most. Some
/// plugins that build nothing fail even when skipped, so each JDK is also tried without them.
pub fn surefire(
    subjects: &Subjects,
    subject: &Subject,
    prepare: impl Fn(&Path) -> Result<()>,
) -> Result<Methods> {
    #[derive(Deserialize)]
    struct Report {
        #[serde(default)]
        testcase: Vec<Case>,
    }
    #[derive(Deserialize)]
    struct Case {
        #[serde(rename = "@classname")]
        class: String,
        #[serde(rename = "@name")]
        name: String,
        skipped: Option<IgnoredAny>,
        #[serde(default, alias = "error")]
        failure: Vec<IgnoredAny>,
    }

    let (mut log, mut partial) = (None, Vec::new());
    let (jdks, ways) = (Toolchain::find()?.jdks, [Checkout::plain, Checkout::lean]);
    for (jdk, way) in jdks.iter().flat_map(|jdk| ways.map(|way| (jdk, way))) {
        let mut checkout = way(subjects, subject)?;
        checkout.jdk = jdk.clone();
        prepare(checkout.path())?;
        checkout.fetch(TEST)?;
        // That fails each module's Surefire, and so never gets to a module that depends on another.
        checkout.fetch(&[TEST, &["-DskipTests"]].concat())?;
        let finished = checkout.run(checkout.maven(TEST))?;
        let reports = checkout.reports::<Report>("/surefire-reports/TEST-")?;
        let run = reports.into_iter().flat_map(|it| it.testcase).filter(|it| it.skipped.is_none());
        let run = methods(run.map(|it| (it.class + "#" + &it.name, it.failure.is_empty())));
        if run.values().any(|passed| *passed) {
            if finished.succeeded() {
                return Ok(run);
            }
            let error = finished.output.lines().find(|line| line.contains("Failed to execute"));
            println!("{} on JDK {}: {}", subject.project, jdk.feature, error.unwrap_or("failed"));
            partial.push(run);
        }
        log.get_or_insert(finished.output);
    }
    let failure =
        || format!("plain `mvn test` fails, or passes no test:\n{}", log.unwrap_or_default());
    partial.into_iter().max_by_key(Methods::len).with_context(failure)
}
