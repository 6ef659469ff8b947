//! Finds the tests that `cargo test --workspace` runs, and runs each in a process of its own.

mod doctests;
mod libtest;
mod state;
mod worker;

use std::path::PathBuf;

use adequacy_engine::{Stop, TestCase};
use adequacy_model::{Stage, TestStatus};
use adequacy_sandbox::{Command, Sandbox};

pub use doctests::Doctests;
pub use worker::Tester;

use crate::build::{Compiler, Unit};
use crate::workshop::Workshop;

pub struct Test {
    pub case: TestCase,
    command: Command,
    protocol: Protocol,
}

/// How a test's process tells that it passed.
#[derive(Clone, Copy, PartialEq)]
enum Protocol {
    Libtest,
    ExitsWell,
    /// A `should_panic` doctest.
    ExitsBadly,
}

/// The unit and integration tests.
pub fn list(compiler: &Compiler, units: &[Unit], sandbox: &mut Sandbox) -> Result<Vec<Test>, Stop> {
    let mut tests = Vec::new();
    for unit in units.iter().filter(|unit| unit.is_test() && !unit.broken) {
        let command = test_command(compiler.workshop, unit, unit.program());
        let case = |name: &str, settled| TestCase {
            name: name.to_owned(),
            target: unit.root.display().to_string(),
            settled,
        };
        let whole = |settled| {
            let name = compiler.packages.target_at(&unit.root).map_or("", |target| &target.name);
            Test {
                case: case(name, settled),
                command: command.clone(),
                protocol: Protocol::ExitsWell,
            }
        };
        if !unit.uses_libtest() {
            tests.push(whole(None));
            continue;
        }
        let listing = command.clone().args(libtest::LIST);
        let (finished, listed) = compiler.workshop.capture(sandbox, Stage::Tests, listing)?;
        tests.extend((!finished.succeeded()).then(|| whole(Some(TestStatus::Failed))));
        tests.extend(libtest::names(&listed).map(|name| Test {
            case: case(name, None),
            command: command.clone().args(libtest::run_only(name)),
            protocol: Protocol::Libtest,
        }));
    }
    Ok(tests)
}

/// A program in the folder and with the environment that Cargo gives the tests of `unit`'s package.
fn test_command(workshop: &Workshop, unit: &Unit, program: PathBuf) -> Command {
    const FOR_THE_BUILD: &[&str] = &[
        "ADEQUACY_",
        "CARGO_BUILD_",
        "CARGO_INCREMENTAL",
        "CARGO_MAKEFLAGS",
        "CARGO_PRIMARY_PACKAGE",
        "CARGO_PROFILE_",
        "CARGO_TARGET_DIR",
        "RUSTC_WRAPPER",
        "PWD",
    ];
    let mut command = workshop.command(program);
    let kept =
        unit.env.iter().filter(|(name, _)| !FOR_THE_BUILD.iter().any(|own| name.starts_with(own)));
    command.env.extend(kept.map(|(name, value)| (name.clone(), value.clone())));
    command.folder = unit.env.get("CARGO_MANIFEST_DIR").map_or(command.folder, PathBuf::from);
    let standard =
        format!("{}/lib/rustlib/{}/lib", workshop.toolchain.inside.display(), workshop.host);
    let libraries: Vec<_> = unit.library_folders().chain([standard.as_str()]).collect();
    // Probes make frames larger, so a thread gets four times its usual stack.
    command.env.entry("RUST_MIN_STACK".into()).or_insert((8 << 20).to_string());
    command
        .env("LD_LIBRARY_PATH", libraries.join(":"))
        .env("PROPTEST_RNG_SEED", workshop.job.settings.seed)
}
