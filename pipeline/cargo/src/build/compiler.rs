//! Runs Cargo on the subject, with the runtime linked in.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use adequacy_engine::Stop;
use adequacy_model::{DroppedTarget, Reason, Stage};
use adequacy_sandbox::{Command, Sandbox};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use cargo_metadata::{CompilerMessage, Message};
use itertools::Itertools;

use super::tools::add_inline_runtime;
use super::{Packages, Unit};
use crate::workshop::Workshop;

/// The compiler's words for a library that was not built, or for what its build script provides.
const NOT_BUILT: [&str; 3] =
    ["extern location for", "linking with `", "could not find native static library"];

pub struct Compiler<'a> {
    pub workshop: &'a Workshop<'a>,
    pub packages: &'a Packages,
    /// The dependencies that are not compiled, each as `NAME@VERSION`.
    pub unneeded: RefCell<Vec<String>>,
    pub with_examples: bool,
}

#[derive(Default)]
pub struct Build {
    pub succeeded: bool,
    pub errors: Vec<CompilerMessage>,
    /// Without their quotations: there are several for each function.
    pub warnings: Vec<Diagnostic>,
    /// The compiler's errors, then what Cargo printed.
    pub log: String,
}

impl Build {
    fn note(&mut self, line: &str) {
        let Ok(Message::CompilerMessage(mut said)) = serde_json::from_str(line) else { return };
        if matches!(said.message.level, DiagnosticLevel::Error | DiagnosticLevel::Ice) {
            return self.errors.push(said);
        }
        (said.message.rendered, said.message.children) = Default::default();
        said.message.spans.iter_mut().for_each(|span| span.text = Vec::new());
        said.message.spans.shrink_to_fit();
        self.warnings.push(said.message);
    }
}

impl Compiler<'_> {
    /// Builds the subject as it came, to learn what is compiled and which tests do not compile.
    pub fn first_build(
        &self,
        sandbox: &mut Sandbox,
    ) -> Result<(Vec<Unit>, Vec<DroppedTarget>), Stop> {
        let build = self.run_build(Stage::Build, &[("ADEQUACY_FIRST_BUILD", "yes")])?;
        if !build.succeeded {
            return Err(Stop::subject(Stage::Build, Reason::CompileError, &build.log));
        }
        let units = Unit::read_all(self.workshop, sandbox)?;
        let dropped = units.iter().filter(|unit| unit.broken).map(|unit| {
            let root = self.workshop.subject.inside.join(&unit.root);
            let error = build.errors.iter().find(|error| error.target.src_path == root);
            let error = error.map(|error| error.message.message.clone()).unwrap_or_default();
            DroppedTarget { target: unit.root.display().to_string(), error }
        });
        let dropped = dropped.collect();
        Ok((units, dropped))
    }

    pub fn build(&self) -> Result<Build, Stop> {
        self.run_build(Stage::Instrument, &[])
    }

    /// Builds the crates with these roots again, and their tests, but no dependency. Should that
    /// fail, they are built as before.
    pub fn optimize(&self, roots: &[PathBuf]) -> Result<(), Stop> {
        let (workshop, mut log) = (self.workshop, String::new());
        let sandbox = &mut workshop.builder(1)?;
        add_inline_runtime(workshop, sandbox)?;
        for env in [&[("ADEQUACY_OPTIMIZE", "yes")][..], &[]] {
            let touch =
                workshop.command("touch").args(["--"]).args(roots.iter().map(|it| it.display()));
            workshop.run(sandbox, Stage::Instrument, touch)?;
            match self.run_build(Stage::Instrument, env)? {
                Build { succeeded: true, .. } => return Ok(()),
                failed => log = failed.log,
            }
        }
        Err(Stop::subject(Stage::Instrument, Reason::InstrumentedBuildFailed, &log))
    }

    fn run_build(&self, stage: Stage, env: &[(&str, &str)]) -> Result<Build, Stop> {
        let ran = self.cargo(stage, "build", Build::note, |cargo, _| {
            let cargo = env.iter().fold(cargo, |cargo, (name, value)| cargo.env(name, value));
            cargo
                .args(["--profile=test", "--keep-going", "--message-format=json-diagnostic-short"])
                .args(["--quiet", "--tests", "--bins"])
                .args(self.packages.has_library().then_some("--lib"))
                .args(self.with_examples.then_some("--examples"))
        })?;
        let Some((finished, build)) = ran else { return self.run_build(stage, env) };
        let rendered = build.errors.iter().filter_map(|error| error.message.rendered.as_deref());
        // A library is also compiled as a test, with the same errors.
        let mut seen = HashSet::new();
        let rendered = rendered.filter(|&error| seen.insert(error));
        let log = rendered.take(10).chain([finished.output.as_str()]).collect();
        Ok(Build { succeeded: finished.succeeded(), log, ..build })
    }

    /// Compiles the doctests into `folder`, and gives rustdoc's account of them and Cargo's log.
    /// With `filters`, only those whose names hold one. With no account, it must be done again.
    pub fn doctests(
        &self,
        folder: &Path,
        filters: &[&str],
    ) -> Result<Option<(String, String)>, Stop> {
        let workshop = self.workshop;
        let host = workshop.host.to_uppercase().replace(['-', '.'], "_");
        let ran =
            self.cargo(Stage::Instrument, "test", String::push_str, |cargo, processors| {
                let path = format!("{}:{}", cargo.env["PATH"], workshop.tools.inside.display());
                cargo
                    .args(["--doc", "--no-fail-fast", "--", "--format=pretty"])
                    .args(filters)
                    .env("RUST_TEST_THREADS", processors)
                    .env("RUST_TEST_NOCAPTURE", 0)
                    .env("RUSTDOC", workshop.tool("rustdoc.sh").display())
                    // Cargo splits a runner at its spaces, so it is found on the path.
                    .env("PATH", path)
                    .env(&format!("CARGO_TARGET_{host}_RUNNER"), "keep-doctest.sh")
                    .env("ADEQUACY_DOCTESTS", folder.display())
            })?;
        Ok(ran.map(|(finished, account)| (account, finished.output)))
    }

    /// Runs Cargo on the whole workspace, with every processor that is idle. A run that misses a
    /// dependency has no result, and the next one builds all.
    fn cargo<T: Default>(
        &self,
        stage: Stage,
        subcommand: &str,
        note: fn(&mut T, &str),
        finish: impl FnOnce(Command, usize) -> Command,
    ) -> Result<Option<(adequacy_sandbox::Finished, T)>, Stop> {
        let workshop = self.workshop;
        let loan = workshop.job.slots.borrow(usize::MAX);
        let processors = 1 + loan.count;
        let examples = self.packages.examples().map(|root| root.display().to_string()).join("\n");

        let cargo = workshop
            .rust_tool("cargo")
            .args([subcommand, "--workspace", "--color=never"])
            .args(workshop.features())
            .env("CARGO_BUILD_JOBS", processors)
            .env("CARGO_TARGET_DIR", workshop.target.inside.display())
            .env("CARGO_BUILD_BUILD_DIR", workshop.target.inside.display())
            // Cargo remembers what a compiler has said of itself only if it has its path.
            .env("CARGO_BUILD_RUSTC", workshop.rust_tool("rustc").program.display())
            .env("CARGO_INCREMENTAL", 0)
            .env("CARGO_PROFILE_TEST_DEBUG", 0)
            .env("RUSTC_WRAPPER", workshop.tool("rustc.sh").display())
            // In place of the subject's own. With an empty one, Cargo would ask the compiler anew.
            .env("RUSTC_WORKSPACE_WRAPPER", workshop.tool("rustc.sh").display())
            .env("ADEQUACY_RUNTIME", workshop.tool("runtime").display())
            .env("ADEQUACY_EXAMPLES", format!("\n{examples}\n"))
            .env("ADEQUACY_UNNEEDED", self.unneeded.borrow().join(" "))
            .env("ADEQUACY_UNITS", workshop.tool("units").display());
        let mut builder = workshop.builder(processors)?;
        // A macro can name a crate that the subject's text does not.
        let misses = |text: &str| NOT_BUILT.iter().any(|words| text.contains(words));
        let (mut stdout, mut is_missed) = (T::default(), false);
        let finished =
            workshop.capture_lines(&mut builder, stage, finish(cargo, processors), |line| {
                is_missed |= misses(line);
                note(&mut stdout, line);
            })?;
        let is_void = (is_missed || misses(&finished.output)) && !self.unneeded.take().is_empty();
        Ok((!is_void).then_some((finished, stdout)))
    }
}
