//! A subject that breaks a limit fails for that reason, and the study goes on to the next.

use adequacy_model::{Measurement, MutantStatus, Operator, Outcome, Reason, Stage};

use super::HONEST;
use crate::harness::{Site, sandbox};
use crate::study::{run, stored};

/// Room for the compiler. Each fixture stops at a few times its limit, in case nothing stops it.
const MEMORY: &str = "400 MiB";
const ALLOCATE: &str = "let _kept = std::hint::black_box(vec![1_u8; 1 << 30]);";
const WAIT: &str = "std::thread::sleep(std::time::Duration::from_secs(600));";

enum Culprit {
    Test,
    BuildScript,
}

/// How a subject that runs `code` ends in a study, and how an honest one after it does.
fn endings(culprit: Culprit, code: &str, time: &str) -> [Option<(Stage, Reason)>; 2] {
    let site = Site::new();
    site.library("a", HONEST);
    site.library("b", HONEST);
    match culprit {
        Culprit::Test => site.write("a/tests/bad.rs", format!("#[test] fn bad() {{ {code} }}")),
        Culprit::BuildScript => site.write("a/build.rs", format!("fn main() {{ {code} }}")),
    };
    let limits = format!("limits = {{ mutants = 0, memory = '{MEMORY}', time = '{time}' }}");
    let corpus = "[[corpus]]\nname = 'own'\npaths = ['a', 'b']";
    site.write(
        "study.toml",
        format!("name = 'study'\nrun.sandbox = '{}'\n{limits}\n{corpus}", sandbox()),
    );
    run(&site, &["--jobs=1"]);
    ["a", "b"].map(|project| match stored(&site, project).outcome {
        Outcome::Measured => None,
        Outcome::Failed(failure) => Some((failure.stage, failure.reason)),
    })
}

#[track_caller]
fn assert_stopped(culprit: Culprit, code: &str, stage: Stage, reason: Reason) {
    assert_eq!(endings(culprit, &format!("{code} {WAIT}"), "5 min"), [Some((stage, reason)), None]);
}

#[test]
fn a_test_that_exhausts_memory_is_stopped() {
    assert_stopped(Culprit::Test, ALLOCATE, Stage::Tests, Reason::MemoryLimit);
}

#[test]
fn a_build_script_that_exhausts_memory_is_stopped() {
    assert_stopped(Culprit::BuildScript, ALLOCATE, Stage::Build, Reason::MemoryLimit);
}

#[test]
fn a_test_that_starts_too_many_processes_is_stopped() {
    let code = r#"for _ in 0..2100 { _ = std::process::Command::new("sleep").arg("60").spawn(); }"#;
    assert_stopped(Culprit::Test, code, Stage::Tests, Reason::ProcessLimit);
}

#[test]
fn a_test_that_fills_its_temporary_folder_is_stopped() {
    let code = "let block = vec![1; 1 << 20];
        for n in 0..1024 { _ = std::fs::write(std::env::temp_dir().join(n.to_string()), &block); }";
    assert_stopped(Culprit::Test, code, Stage::Tests, Reason::DiskLimit);
}

const PRINT: &str = r#"let line = "x".repeat(1 << 16); for _ in 0..1 << 14 { println!("{line}") }"#;

#[test]
fn a_test_that_prints_without_end_is_stopped() {
    assert_stopped(Culprit::Test, PRINT, Stage::Tests, Reason::OutputLimit);
}

#[test]
fn a_build_script_that_prints_without_end_is_stopped() {
    // Cargo keeps all that a build script prints in its own memory.
    assert_stopped(Culprit::BuildScript, PRINT, Stage::Build, Reason::MemoryLimit);
}

#[test]
fn a_test_that_never_ends_is_stopped() {
    // The limit holds for both subjects, so a busy machine needs a longer one.
    let expected = [Some((Stage::Tests, Reason::TimeLimit)), None];
    let mut tries = ["5 s", "20 s", "80 s"].into_iter().map(|it| endings(Culprit::Test, WAIT, it));
    assert_eq!(tries.find(|found| *found == expected), Some(expected));
}

#[test]
fn a_mutant_that_breaks_a_limit_gets_a_verdict_and_the_subject_is_measured() {
    let site = Site::new();
    let source = format!(
        "pub fn is_small(n: u32) -> bool {{ n < 10 }}\n\
         pub fn is_large(n: u32) -> bool {{ n > 10 }}\n\
         #[test] fn allocates() {{ if is_small(10) {{ {ALLOCATE} {WAIT} }} }}\n\
         #[test] fn blocks() {{ if is_large(10) {{ {WAIT} }} }}\n"
    );
    // Two jobs, as three of the mutants each wait for the clock.
    let options = ["--memory", MEMORY, "--jobs=2"];
    let Measurement { mutants, .. } = site.measure(&site.library("greedy", &source), &options);
    let boundaries =
        mutants.iter().filter(|it| it.mutation.operator == Operator::ConditionalsBoundary);
    let statuses: Vec<_> = boundaries.map(|mutant| mutant.verdict.status).collect();
    assert_eq!(statuses, [MutantStatus::OutOfMemory, MutantStatus::Timeout]);
}
