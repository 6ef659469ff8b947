//! A copy of a subject in which plain Maven runs, with none of the instrument, but in a sandbox.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use adequacy_harvest::{MavenSettings, read_xml};
use adequacy_maven::{Jdk, Toolchain};
use adequacy_model::{Measurement, Subject};
use adequacy_sandbox::{Access, Command, Finished, Isolation, Place, Plan};
use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::subjects::Subjects;

/// The downloads and this program's own files, as the sandbox names them.
pub const REPOSITORY: &str = "/reference/repository";
pub const TOOLS: &str = "/reference/tools";
const SUBJECT: &str = "/reference/subject";

const MEMORY: u64 = 6 << 30;
const DEADLINE: Duration = Duration::from_hours(2);
/// As in the instrument's JVMs, so that neither side is timed with the better compiler.
const JVM_OPTIONS: &str = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m \
                           -XX:+UseSerialGC -XX:-UsePerfData -XX:MetaspaceSize=128m -Xmx2g";

/// The instrument's own list of plugins that build nothing is the only one that is fair to a peer.
const SOURCES: [(&str, &str); 3] = [
    (
        "Gatekeepers.java",
        include_str!(
            "../../../../pipeline/maven/harness/src/main/java/adequacy/build/Gatekeepers.java"
        ),
    ),
    ("PitPlugin.java", super::pit::PLUGIN),
    ("Unwinding.java", include_str!("../../java/Unwinding.java")),
];
const EXTENSIONS: &str = "adequacy.build.Gatekeepers\nevaluation.PitPlugin\n";

pub struct Checkout {
    pub jdk: Jdk,
    folder: TempDir,
    tools: TempDir,
    repository: PathBuf,
    toolchain: Toolchain,
    settings: MavenSettings,
}

impl Checkout {
    /// With the default JDK, and every plugin that the subject asks for.
    pub fn plain(subjects: &Subjects, subject: &Subject) -> Result<Self> {
        let (toolchain, tools) = (Toolchain::find()?, TempDir::new()?);
        let settings = MavenSettings::load(toolchain.global_settings().as_deref())?;
        fs_err::write(tools.path().join("settings.xml"), settings.without_secrets())?;
        let repository = subjects.out.join("repository");
        fs_err::create_dir_all(&repository)?;
        let (jdk, folder) = (toolchain.jdks[0].clone(), subjects.copy(subject)?);
        Ok(Self { jdk, folder, tools, repository, toolchain, settings })
    }

    /// Without the plugins that build nothing, and ready for PIT and JaCoCo.
    pub fn lean(subjects: &Subjects, subject: &Subject) -> Result<Self> {
        let checkout = Self::plain(subjects, subject)?;
        let tools = checkout.tools.path();
        for (name, text) in SOURCES {
            fs_err::write(tools.join(name), text)?;
        }
        let mut javac = std::process::Command::new(checkout.jdk.home.join("bin/javac"));
        // Maven passes over an extension whose class files are too new for it.
        javac.args(["--release", "17", "-proc:none", "-d", ".", "-cp"]);
        javac.arg(checkout.toolchain.maven_home.join("lib/*")).args(SOURCES.map(|(name, _)| name));
        ensure!(javac.current_dir(tools).status()?.success(), "javac failed");
        fs_err::create_dir_all(tools.join("META-INF/sisu"))?;
        fs_err::write(tools.join("META-INF/sisu/javax.inject.Named"), EXTENSIONS)?;
        Ok(checkout)
    }

    /// As [`Self::lean`], with the JDK that the instrument chose.
    pub fn like(subjects: &Subjects, subject: &Subject, ours: &Measurement) -> Result<Self> {
        let checkout = Self::lean(subjects, subject)?;
        let mut jdks = checkout.toolchain.jdks.iter();
        let jdk = jdks.find(|jdk| ours.jdk.as_ref() == Some(&jdk.version)).cloned();
        Ok(Self {
            jdk: jdk.with_context(|| format!("no JDK built {}", subject.project))?,
            ..checkout
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Replaces all its files with those of `folder`.
    pub fn reset(&self, folder: &Path) -> Result<()> {
        adequacy_sandbox::clear_folder(self.path())?;
        Ok(adequacy_sandbox::copy(folder, self.path())?)
    }

    pub fn maven(&self, arguments: &[&str]) -> Command {
        let (program, settings) =
            (self.toolchain.maven_home.join("bin/mvn"), format!("{TOOLS}/settings.xml"));
        Command { program, folder: SUBJECT.into(), ..Command::default() }
            .env("PATH", format!("{}/bin:/usr/bin:/bin", self.jdk.home.display()))
            .env("JAVA_HOME", self.jdk.home.display())
            .env("JAVA_TOOL_OPTIONS", format!("{JVM_OPTIONS} -Duser.home=/tmp{}", self.trust()))
            .env("HOME", "/tmp")
            .env("LANG", "C.UTF-8")
            .env("TZ", "UTC")
            .args(["--batch-mode", "--quiet", "-s", &settings, "-gs", &settings])
            .args([format!("-Dmaven.repo.local={REPOSITORY}")])
            // By default, Maven takes locks in the repository, which is read-only here.
            .args(["-Daether.syncContext.named.factory=rwlock-local"])
            .args([format!("-Dmaven.ext.class.path={TOOLS}")])
            .args(arguments)
    }

    /// Another JDK may lack the certificates that the default one has been given.
    fn trust(&self) -> String {
        let default = &self.toolchain.jdks[0];
        let store = default.home.join("lib/security/cacerts").canonicalize();
        let store = store.ok().filter(|_| *default != self.jdk);
        store.map(|it| format!(" -Djavax.net.ssl.trustStore={}", it.display())).unwrap_or_default()
    }

    /// Downloads what these arguments need. Surefire resolves its provider only when it has tests
    /// to run, so its JVM is started, and told to print its version instead.
    pub fn fetch(&self, arguments: &[&str]) -> Result<()> {
        let maven = self.maven(arguments).args(["--fail-never", "-Dmaven.surefire.debug=-version"]);
        self.start(maven, true).map(drop)
    }

    /// With no network, and nothing to write to but the copy.
    pub fn run(&self, maven: Command) -> Result<Finished> {
        self.start(maven.args(["--offline"]), false)
    }

    /// As [`Self::run`], for what must succeed.
    pub fn complete(&self, maven: Command) -> Result<Finished> {
        let finished = self.run(maven)?;
        ensure!(finished.succeeded(), "Maven failed ({:?}):\n{}", finished.end, finished.output);
        Ok(finished)
    }

    /// The XML files of all modules whose paths hold `part`.
    pub fn reports<T: DeserializeOwned>(&self, part: &str) -> Result<Vec<T>> {
        let read = |file: PathBuf| {
            read_xml(&fs_err::read(&file)?).with_context(|| file.display().to_string())
        };
        let is_xml = |file: &PathBuf| file.extension().is_some_and(|ending| ending == "xml");
        files(self.path(), part).filter(is_xml).map(read).collect()
    }

    fn start(&self, command: Command, network: bool) -> Result<Finished> {
        let place = |host: &Path, inside: &str| Place { host: host.into(), inside: inside.into() };
        let empty = |path: &str| (place(path.as_ref(), path), Access::Scratch { template: None });
        let downloads = if network { Access::Writable } else { Access::ReadOnly };
        let mut mounts = vec![
            empty("/tmp"),
            empty("/dev/shm"),
            (place(self.path(), SUBJECT), Access::Writable),
            (place(self.tools.path(), TOOLS), Access::ReadOnly),
            (place(&self.repository, REPOSITORY), downloads),
        ];
        let readable = self.toolchain.paths().into_iter().chain(self.settings.local_folders());
        mounts
            .extend(readable.map(|it| (Place { host: it.clone(), inside: it }, Access::ReadOnly)));
        // The machine's own settings can hold passwords.
        let (harmless, global) =
            (self.tools.path().join("settings.xml"), self.toolchain.global_settings());
        mounts.extend(global.map(|inside| (Place { host: harmless, inside }, Access::ReadOnly)));
        let mut sandbox = Isolation::Bubblewrap.start(&Plan {
            mounts,
            network,
            memory: MEMORY,
            shared: Vec::new(),
        })?;
        Ok(sandbox.run(command, Instant::now() + DEADLINE)?)
    }
}

/// The files below `folder` whose paths hold `part`. Links that a subject left are passed over.
pub fn files(folder: &Path, part: &str) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|it| it.file_type().is_file()).map(|it| it.into_path());
    files.filter(move |file| file.to_string_lossy().contains(part))
}
