//! A subject's work folder, and what each kind of sandbox sees of it.

use std::io;
use std::path::{Path, PathBuf};

use adequacy_engine::{Job, Stop};
use adequacy_model::{Failure, Reason, Stage};
use adequacy_sandbox::{Access, Command, End, Finished, Place, Plan, Sandbox, clear_folder};
use tempfile::TempDir;

use crate::{Folders, Toolchain};

/// Where all of it appears inside a sandbox, the same for every subject and worker.
const INSIDE: &str = "/adequacy";

pub struct Workshop<'a> {
    pub job: &'a Job<'a>,
    pub host: &'a str,
    pub toolchain: Place,
    /// Downloaded dependencies, shared by all subjects.
    pub cargo_home: Place,
    /// Above the subject, so that Cargo finds the user's settings in it.
    pub settings: Place,
    /// The user's settings for connections, which only downloads see.
    pub connection: Place,
    /// The copy of the sources that is built, or that a test sees.
    pub subject: Place,
    /// The sources as they were after a plain build.
    pub pristine: Place,
    pub target: Place,
    /// The runtime, the scripts and their records.
    pub tools: Place,
    /// The file that a worker shares with its tests.
    pub state: Place,
    /// Other things that builds must read, such as a registry in a local folder.
    pub extra: Vec<Place>,
    scratch: [Place; 4],
    work: TempDir,
}

impl<'a> Workshop<'a> {
    pub fn new(job: &'a Job<'a>, toolchain: &'a Toolchain, folders: Folders) -> io::Result<Self> {
        let work = TempDir::new_in(folders.work)?;
        let inside = |name: &str| Path::new(INSIDE).join(name);
        let folder = |host: PathBuf, inside: PathBuf| {
            fs_err::create_dir_all(&host).map(|()| job.isolation.place(host, inside))
        };
        let own = |name: &str| folder(work.path().join(name), inside(name));
        Ok(Self {
            job,
            host: &toolchain.host,
            toolchain: job.isolation.place(&toolchain.sysroot, inside("toolchain")),
            cargo_home: folder(folders.cache.join("cargo"), inside("cargo"))?,
            settings: own(".cargo")?,
            connection: own("connection")?,
            subject: own("subject")?,
            pristine: own("pristine")?,
            target: own("target")?,
            tools: own("tools")?,
            state: job.isolation.place(work.path().join("state"), inside("state")),
            extra: Vec::new(),
            scratch: [
                folder(work.path().join("tmp"), "/tmp".into())?,
                own("home")?,
                own("target/tmp")?,
                folder(work.path().join("shm"), "/dev/shm".into())?,
            ],
            work,
        })
    }

    fn plan(&self, own: &[(&Place, Access)], cargo_home: Access, processors: usize) -> Plan {
        let memory = self.job.settings.limits.memory.saturating_mul(processors as u64);
        let read_only = [&self.toolchain, &self.settings].into_iter().chain(&self.extra);
        let empty = Access::Scratch { template: None };
        // The user's paths may lie under /tmp, so they come after it.
        let mounts = own.iter().cloned().chain([(&self.cargo_home, cargo_home)]);
        let mounts = mounts.chain(self.scratch.iter().map(|place| (place, empty.clone())));
        let mounts = mounts.chain(read_only.map(|place| (place, Access::ReadOnly)));
        let mounts = mounts.map(|(place, access)| (place.clone(), access)).collect();
        Plan { mounts, network: false, memory }
    }

    /// For Cargo's downloads, in which no code of the subject's runs.
    pub fn fetcher(&self) -> io::Result<Sandbox> {
        let own = [(&self.subject, Access::Writable), (&self.connection, Access::ReadOnly)];
        let plan = self.plan(&own, Access::Writable, 1);
        self.job.isolation.start(&Plan { network: true, ..plan })
    }

    /// The limit on memory holds for each of `processors`.
    pub fn builder(&self, processors: usize) -> io::Result<Sandbox> {
        let own = [&self.subject, &self.pristine, &self.target, &self.tools];
        let own = own.map(|place| (place, Access::Writable));
        self.job.isolation.start(&self.plan(&own, Access::ReadOnly, processors))
    }

    /// For tests, which get a private copy of the original sources.
    pub fn tester(&self, state: &Place) -> io::Result<Sandbox> {
        let template = Some(self.pristine.inside.clone());
        let own = [
            (&self.subject, Access::Scratch { template }),
            (&self.pristine, Access::ReadOnly),
            (&self.target, Access::ReadOnly),
            (state, Access::Writable),
        ];
        self.job.isolation.start(&self.plan(&own, Access::ReadOnly, 1))
    }

    /// Sets the sources aside for the tests, with the `target/debug` that some of them look for.
    pub fn keep_pristine(&self, builder: &mut Sandbox) -> Result<(), Stop> {
        builder.copy(&self.subject.inside, &self.pristine.inside)?;
        let link = Command { folder: self.pristine.inside.clone(), ..self.command("/bin/sh") }
            .args(["-c", r#"mkdir -p target && ln -s "$0/debug" target"#])
            .args([self.target.inside.display()]);
        self.run(builder, Stage::Build, link).map(drop)
    }

    /// A failure whose log names files as the user knows them, and not as the sandbox does.
    pub fn explained(&self, stop: Stop) -> Stop {
        let Stop::Subject(Failure { stage, reason, log }) = stop else { return stop };
        let root = self.subject.inside.display().to_string();
        let mut log = log.replace(&format!("{root}/"), "").replace(&root, ".");
        let looked_outside = log.contains("workspace root") || log.contains("failed to read `/");
        if stage == Stage::Dependencies && looked_outside {
            log +=
                "\n\nOnly this folder is copied. If it is part of a workspace, measure the root.";
        }
        Stop::subject(stage, reason, &log)
    }

    pub fn work(&self) -> &Path {
        self.work.path()
    }

    pub fn tool(&self, name: &str) -> PathBuf {
        self.tools.inside.join(name)
    }

    /// A command in the subject's folder, with the environment that all commands share.
    pub fn command(&self, program: impl Into<PathBuf>) -> Command {
        let [tmp, home, ..] = &self.scratch;
        let toolchain = self.toolchain.inside.display();
        Command {
            program: program.into(),
            folder: self.subject.inside.clone(),
            ..Command::default()
        }
        .env("PATH", format!("{toolchain}/bin:/usr/local/bin:/usr/bin:/bin"))
        .env("HOME", home.inside.display())
        .env("TMPDIR", tmp.inside.display())
        .env("CARGO_HOME", self.cargo_home.inside.display())
        .env("CARGO_NET_OFFLINE", true)
        .env("USER", "adequacy")
        .env("LANG", "C.UTF-8")
        .env("TZ", "UTC")
    }

    pub fn rust_tool(&self, name: &str) -> Command {
        self.command(self.toolchain.inside.join("bin").join(name))
    }

    /// Cargo, run where it does not read the subject's settings, which can name programs to run.
    pub fn wary_cargo(&self, subcommand: &str) -> Command {
        let manifest = self.subject.inside.join("Cargo.toml");
        let command = Command { folder: self.settings.inside.clone(), ..self.rust_tool("cargo") };
        command.args([subcommand, "--manifest-path"]).args([manifest.display()])
    }

    /// Runs a command of the build, for which a broken limit is the subject's failure.
    pub fn run(
        &self,
        sandbox: &mut Sandbox,
        stage: Stage,
        command: Command,
    ) -> Result<Finished, Stop> {
        let finished = sandbox.run(command, self.job.deadline)?;
        match finished.end {
            End::Stopped(breach) => Err(Stop::subject(stage, breach.into(), &finished.output)),
            _ if !finished.succeeded() && finished.output.contains("No space left on device") => {
                Err(io::Error::from(io::ErrorKind::StorageFull).into())
            }
            _ => Ok(finished),
        }
    }

    /// As [`Self::run`], and also gives the whole of standard output.
    pub fn capture(
        &self,
        sandbox: &mut Sandbox,
        stage: Stage,
        command: Command,
    ) -> Result<(Finished, String), Stop> {
        let file = self.tool("stdout");
        let finished =
            self.run(sandbox, stage, Command { stdout: Some(file.clone()), ..command })?;
        let too_long = || Stop::subject(stage, Reason::OutputLimit, &finished.output);
        let stdout = sandbox.read(&file)?.ok_or_else(too_long)?;
        Ok((finished, stdout))
    }
}

impl Drop for Workshop<'_> {
    fn drop(&mut self) {
        // What cannot be removed stays in the cache, and does no harm there.
        let _ = clear_folder(self.work.path());
    }
}
