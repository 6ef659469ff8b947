//! Runs Cargo on the subject, with the runtime linked in.

use std::collections::HashSet;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use adequacy_engine::Stop;
use adequacy_model::{DroppedTarget, Reason, Stage};
use adequacy_sandbox::{Command, Sandbox};
use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{CompilerMessage, Message};

use super::{Packages, Unit};
use crate::workshop::Workshop;

macro_rules! embedded {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../", $folder, "/", $name)))),*]
    };
}
pub(crate) use embedded;

const RUNTIME: &[(&str, &str)] =
    embedded!("runtime/src": "lib.rs", "probes.rs", "returns.rs", "state.rs", "switches.rs");
const SCRIPTS: &[(&str, &str)] = embedded!("scripts": "rustc.sh", "rustdoc.sh", "keep-doctest.sh");

pub struct Compiler<'a> {
    pub workshop: &'a Workshop<'a>,
    pub packages: &'a Packages,
}

pub struct Build {
    pub succeeded: bool,
    pub messages: Vec<CompilerMessage>,
    /// The compiler's errors, then what Cargo printed.
    pub log: String,
}

impl Compiler<'_> {
    /// Puts the runtime and the scripts in place, before any code of the subject's has run.
    pub fn install(&self, sandbox: &mut Sandbox) -> Result<(), Stop> {
        let workshop = self.workshop;
        fs_err::create_dir(workshop.tools.host.join("units"))?;
        for (name, text) in SCRIPTS {
            // Written by the agent: a file open for writing here could not be run by another thread.
            sandbox.write(&workshop.tool(name), text)?;
            fs_err::set_permissions(workshop.tools.host.join(name), Permissions::from_mode(0o755))?;
        }
        self.compile_own(sandbox, "runtime", RUNTIME, &["-Copt-level=2".into()])
    }

    /// Compiles the library `adequacy_NAME` in the folder `name` of the tools.
    pub fn compile_own(
        &self,
        sandbox: &mut Sandbox,
        name: &str,
        sources: &[(&str, &str)],
        options: &[String],
    ) -> Result<(), Stop> {
        let (workshop, folder) = (self.workshop, self.workshop.tool(name));
        fs_err::create_dir(workshop.tools.host.join(name))?;
        for (file, text) in sources {
            sandbox.write(&folder.join(file), text)?;
        }
        let rustc = Command { folder, ..workshop.rust_tool("rustc") }
            .args(["lib.rs", &format!("--crate-name=adequacy_{name}"), "--crate-type=rlib"])
            .args(["--edition=2024", "-Ccodegen-units=1", "-Cmetadata=linked-into-subjects"])
            .args(options)
            .env("ADEQUACY_STATE", workshop.state.inside.display());
        let compiled = workshop.run(sandbox, Stage::Build, rustc)?;
        if !compiled.succeeded() {
            let cause = format!("the toolchain cannot compile the {name}: {}", compiled.output);
            return Err(std::io::Error::other(cause).into());
        }
        Ok(())
    }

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
            let error = errors(&build.messages).find(|error| error.target.src_path == root);
            let error = error.map(|error| error.message.message.clone()).unwrap_or_default();
            DroppedTarget { target: unit.root.display().to_string(), error }
        });
        let dropped = dropped.collect();
        Ok((units, dropped))
    }

    pub fn build(&self) -> Result<Build, Stop> {
        self.run_build(Stage::Instrument, &[])
    }

    fn run_build(&self, stage: Stage, env: &[(&str, &str)]) -> Result<Build, Stop> {
        let (finished, stdout) = self.cargo(stage, "build", |cargo, _| {
            let cargo = env.iter().fold(cargo, |cargo, (name, value)| cargo.env(name, value));
            cargo
                .args(["--profile=test", "--keep-going", "--message-format=json-diagnostic-short"])
                .args(["--quiet", "--tests", "--bins"])
                .args(self.packages.has_library().then_some("--lib"))
        })?;
        let messages =
            Message::parse_stream(stdout.as_bytes()).filter_map(|message| match message {
                Ok(Message::CompilerMessage(message)) => Some(message),
                _ => None,
            });
        let messages: Vec<_> = messages.collect();
        let rendered = errors(&messages).filter_map(|error| error.message.rendered.as_deref());
        // A library is also compiled as a test, with the same errors.
        let mut seen = HashSet::new();
        let rendered = rendered.filter(|&error| seen.insert(error));
        let log = rendered.take(10).chain([finished.output.as_str()]).collect();
        Ok(Build { succeeded: finished.succeeded(), messages, log })
    }

    /// Compiles the doctests into `folder`, and gives rustdoc's account of them and Cargo's log.
    pub fn doctests(&self, folder: &Path) -> Result<(String, String), Stop> {
        let workshop = self.workshop;
        let host = workshop.host.to_uppercase().replace(['-', '.'], "_");
        let (finished, account) = self.cargo(Stage::Instrument, "test", |cargo, processors| {
            let path = format!("{}:{}", cargo.env["PATH"], workshop.tools.inside.display());
            cargo
                .args(["--doc", "--no-fail-fast", "--", "--format=pretty"])
                .env("RUST_TEST_THREADS", processors)
                .env("RUSTDOC", workshop.tool("rustdoc.sh").display())
                // Cargo splits a runner at its spaces, so it is found on the path.
                .env("PATH", path)
                .env(&format!("CARGO_TARGET_{host}_RUNNER"), "keep-doctest.sh")
                .env("ADEQUACY_DOCTESTS", folder.display())
        })?;
        Ok((account, finished.output))
    }

    /// Runs Cargo on the whole workspace, with every processor that is idle.
    fn cargo(
        &self,
        stage: Stage,
        subcommand: &str,
        finish: impl FnOnce(Command, usize) -> Command,
    ) -> Result<(adequacy_sandbox::Finished, String), Stop> {
        let workshop = self.workshop;
        let loan = workshop.job.slots.borrow(usize::MAX);
        let processors = 1 + loan.count;
        let features =
            workshop.job.settings.features.iter().map(|name| format!("--features={name}"));
        let cargo = workshop
            .rust_tool("cargo")
            .args([subcommand, "--workspace", "--color=never"])
            .args(features)
            .env("CARGO_BUILD_JOBS", processors)
            .env("CARGO_TARGET_DIR", workshop.target.inside.display())
            .env("CARGO_BUILD_BUILD_DIR", workshop.target.inside.display())
            .env("CARGO_INCREMENTAL", 0)
            .env("CARGO_PROFILE_TEST_DEBUG", 0)
            .env("RUSTC_WRAPPER", workshop.tool("rustc.sh").display())
            .env("ADEQUACY_RUNTIME", workshop.tool("runtime").display())
            .env("ADEQUACY_UNITS", workshop.tool("units").display());
        workshop.capture(&mut workshop.builder(processors)?, stage, finish(cargo, processors))
    }
}

pub fn errors(messages: &[CompilerMessage]) -> impl Iterator<Item = &CompilerMessage> {
    messages.iter().filter(|message| {
        matches!(message.message.level, DiagnosticLevel::Error | DiagnosticLevel::Ice)
    })
}
