//! Finds the tests that `cargo test --workspace` runs, and runs each in a process of its own.

mod doctests;
pub mod leftovers;
pub mod libtest;
mod pace;
mod state;
mod worker;

use std::path::PathBuf;

use adequacy_engine::{Settled, Stop, TestCase};
use adequacy_model::Stage;
use adequacy_sandbox::{Command, Sandbox};

pub use doctests::Doctests;
pub use pace::Pace;
pub use state::State;
pub use worker::Tester;

use crate::build::{Compiler, Unit};
use crate::workshop::Workshop;

pub struct Test {
    pub case: TestCase,
    command: Command,
    protocol: Protocol,
}

impl Test {
    /// A doctest or a generated test is not, and so is never optimized.
    fn is_built_by_cargo(&self, workshop: &Workshop) -> bool {
        self.command.program.starts_with(&workshop.target.inside)
    }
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
        let target = unit.root.display().to_string();
        let whole = |settled| {
            let name = compiler.packages.target_at(&unit.root).map_or("", |target| &target.name);
            let case = TestCase { name: name.to_owned(), target: target.clone(), settled };
            vec![Test { case, command: command.clone(), protocol: Protocol::ExitsWell }]
        };
        tests.extend(if unit.uses_libtest() {
            let listed = list_program(compiler.workshop, sandbox, &command, &target)?;
            listed.unwrap_or_else(|| {
                whole(Some(Settled::Failed("it fails to list its tests".into())))
            })
        } else {
            whole(None)
        });
    }
    Ok(tests)
}

/// The tests of a program of libtest's, unless it fails to list them.
pub fn list_program(
    workshop: &Workshop,
    sandbox: &mut Sandbox,
    command: &Command,
    target: &str,
) -> Result<Option<Vec<Test>>, Stop> {
    let (finished, listed) =
        workshop.capture(sandbox, Stage::Tests, command.clone().args(libtest::LIST))?;
    let tests = libtest::names(&listed).map(|name| Test {
        case: TestCase { name: name.to_owned(), target: target.to_owned(), settled: None },
        command: command.clone().args(libtest::run_only(name)),
        protocol: Protocol::Libtest,
    });
    Ok(finished.succeeded().then(|| tests.collect()))
}

/// A program in the folder and with the environment that Cargo gives the tests of `unit`'s package.
pub fn test_command(workshop: &Workshop, unit: &Unit, program: PathBuf) -> Command {
    const FOR_THE_BUILD: &[&str] = &[
        "ADEQUACY_",
        "CARGO_BUILD_",
        "CARGO_INCREMENTAL",
        "CARGO_MAKEFLAGS",
        "CARGO_PRIMARY_PACKAGE",
        "CARGO_PROFILE_",
        "CARGO_TARGET_DIR",
        "RUSTC_WORKSPACE_WRAPPER",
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
