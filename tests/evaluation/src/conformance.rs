//! Checks that instrumenting changes nothing: what passes under plain `cargo test` passes here.

use std::time::Duration;

use adequacy_model::{Outcome, Subject, TestStatus};
use anyhow::{Result, ensure};

use crate::plain;
use crate::subjects::Subjects;

const CRATES: usize = 30;
const MEASURED_FUNCTIONS: f64 = 0.95;

pub fn check(subjects: &Subjects) -> Result<()> {
    let (mut crates, mut tests, mut lost, mut measured, mut written) = (0, 0, 0, 0, 0);
    println!("{:<22}{:>12}{:>8}{:>22}", "crate", "pass plain", "lost", "functions measured");
    for subject in subjects.after("run")? {
        let measurement = subjects.measurement(&subject)?;
        let question = format!("passing tests of {}", subject.key());
        let mut missing = subjects.remembered(&question, || passing_tests(subjects, &subject))?;
        let passing = missing.len();
        if passing == 0 {
            println!("{:<22}nothing passes under plain `cargo test`", subject.project);
            continue;
        }
        for test in measurement.tests.iter().filter(|test| test.status == TestStatus::Passed) {
            if let Some(position) = missing.iter().position(|name| *name == test.name) {
                missing.swap_remove(position);
            }
        }
        let own = measurement.functions.len() as u64;
        let all = own + measurement.unmeasured.iter().map(|part| part.functions).sum::<u64>();
        let share = format!("{own} of {all}");
        println!("{:<22}{passing:>12}{:>8}{share:>22}", subject.project, missing.len());
        match &measurement.outcome {
            Outcome::Failed(failure) => println!("    {failure}"),
            Outcome::Measured => missing.iter().for_each(|name| println!("    lost: {name}")),
        }
        (crates, tests, lost) = (crates + 1, tests + passing, lost + missing.len());
        (measured, written) = (measured + own, written + all);
    }
    let share = measured as f64 / written as f64;
    println!("\n{crates} crates: {lost} of {tests} passing tests lost");
    println!("{measured} of {written} functions outside macros measured ({:.1}%)", 100.0 * share);
    ensure!(crates >= CRATES, "fewer than {CRATES} crates could be compared");
    ensure!(lost == 0, "tests that pass under plain `cargo test` do not pass here");
    ensure!(share >= MEASURED_FUNCTIONS, "too few functions are measured");
    Ok(())
}

fn passing_tests(subjects: &Subjects, subject: &Subject) -> Result<Vec<String>> {
    let folder = subjects.copy(subject)?;
    let output = plain::cargo(folder.path(), Duration::from_mins(15))
        .args(["test", "--workspace", "--no-fail-fast"])
        .env("CARGO_TARGET_DIR", subjects.out.join("plain"))
        .output()?;
    let printed = String::from_utf8_lossy(&output.stdout);
    let passed =
        printed.lines().filter_map(|line| line.strip_prefix("test ")?.strip_suffix(" ... ok"));
    Ok(passed.map(|name| name.trim_end_matches(" - should panic").to_owned()).collect())
}
