//! What to tell a Rust test program, and how to read what it prints.

use std::path::Path;

use adequacy_engine::Run;
use adequacy_model::Cause;
use adequacy_sandbox::{Breach, End, Finished};

use super::Protocol;
use crate::source::Sources;

pub const LIST: [&str; 3] = ["--list", "--format", "terse"];

/// The exit status of a Rust program that has panicked.
const PANICKED: End = End::Exited(101);

pub fn names(listing: &str) -> impl Iterator<Item = &str> {
    listing
        .lines()
        .filter_map(|line| line.strip_suffix(": test").or(line.strip_suffix(": benchmark")))
}

/// The tests that a run reports as failed, if it gets as far as its report.
pub fn failed(output: &str) -> Option<Vec<&str>> {
    let (report, summary) = output.rsplit_once("\ntest result: ")?;
    if summary.starts_with("ok") {
        return Some(Vec::new());
    }
    Some(report.rsplit_once("\nfailures:\n")?.1.split_whitespace().collect())
}

/// Captured output would pile up in the test's memory.
pub fn run_only(name: &str) -> [&str; 4] {
    [name, "--exact", "--nocapture", "--test-threads=1"]
}

/// A test may print anything, but the harness prints last.
fn summary(finished: &Finished) -> &str {
    finished.output.rsplit_once("\ntest result: ").map_or("", |(_, summary)| summary)
}

pub(super) fn all_passed(protocol: Protocol, finished: &Finished, count: usize) -> bool {
    match protocol {
        Protocol::Libtest => {
            finished.succeeded() && summary(finished).starts_with(&format!("ok. {count} passed"))
        }
        Protocol::ExitsWell => finished.succeeded(),
        Protocol::ExitsBadly => !matches!(finished.end, End::Exited(0) | End::Stopped(_)),
    }
}

pub(super) fn interpret(protocol: Protocol, finished: &Finished, sources: Sources) -> Run {
    let (output, summary) = (finished.output.as_str(), summary(finished));
    match (protocol, finished.end) {
        (_, End::Stopped(breach)) => Run::Stopped(breach),
        _ if all_passed(protocol, finished, 1) => Run::Passed,
        (Protocol::ExitsBadly, _) => Run::Failed(Cause::Assertion),
        (_, End::Signaled) if output.contains("memory allocation of ") => {
            Run::Stopped(Breach::Memory)
        }

        (Protocol::Libtest, End::Exited(0)) if summary.contains("; 1 ignored") => Run::Ignored,
        (Protocol::Libtest, _) if summary.starts_with("FAILED") => {
            Run::Failed(cause(output, sources))
        }
        (Protocol::ExitsWell, PANICKED | End::Exited(1)) => Run::Failed(cause(output, sources)),
        _ => Run::Failed(Cause::Crash),
    }
}

/// An assertion with a message of its own is known by the line that it stands on.
fn cause(output: &str, sources: Sources) -> Cause {
    let asserted = |panic: &str| {
        let (place, message) = panic.split_once(":\n")?;
        if message.starts_with("assertion") {
            return Some(true);
        }
        let mut parts = place.rsplitn(3, ':').skip(1);
        let (line, file) = (parts.next()?.parse::<usize>().ok()?, parts.next()?);
        Some(sources.read(Path::new(file))?.lines().nth(line.checked_sub(1)?)?.contains("assert"))
    };
    let unexpected = ["did not panic as expected", "panic did not contain expected string"];
    let last_panic = output.rsplit_once(" panicked at ").and_then(|(_, panic)| asserted(panic));
    if last_panic == Some(true) || unexpected.iter().any(|note| output.contains(note)) {
        Cause::Assertion
    } else {
        Cause::Panic
    }
}
