//! Runs the binary on projects that the tests make or keep in `tests/fixtures`.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs, thread};

use adequacy_model::{Measurement, Outcome};
use tempfile::TempDir;

/// A temporary folder and a cache, with which to make projects and run the binary.
pub struct Site {
    folder: TempDir,
    cache: PathBuf,
}

impl Site {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { cache: folder.path().join("cache"), folder }
    }

    /// All of these share one cache, as the downloads and the Java harness take long to get.
    pub fn for_maven() -> Self {
        for program in ["mvn", "javac"] {
            let found = which::which(program).is_ok();
            assert!(
                found,
                "no `{program}`: install Maven and a JDK 17 or newer, as `make tools` does"
            );
        }
        Self { cache: Path::new(env!("CARGO_TARGET_TMPDIR")).join("maven-cache"), ..Self::new() }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// A package of edition 2024 with this as its `src/lib.rs`.
    pub fn library(&self, name: &str, source: &str) -> PathBuf {
        let package = name.rsplit('/').next().unwrap();
        let manifest =
            format!("[package]\nname = '{package}'\nversion = '0.0.0'\nedition = '2024'\n");
        self.write(&format!("{name}/Cargo.toml"), manifest);
        self.write(&format!("{name}/src/lib.rs"), source);
        self.path(name)
    }

    /// A copy of a project in `tests/fixtures/maven`, with the parent POM that they all have.
    pub fn maven_project(&self, name: &str, original: &str) -> PathBuf {
        self.write(&format!("{name}/parent.xml"), fs::read(fixture("maven/parent.xml")).unwrap());
        adequacy_sandbox::copy(&fixture("maven").join(original), &self.path(name)).unwrap();
        self.path(name)
    }

    pub fn adequacy(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_adequacy"));
        command.current_dir(self.folder.path()).env("ADEQUACY_CACHE", &self.cache);
        command
    }

    /// The JSON of `measure`, whether the project was measured or failed.
    pub fn attempt(&self, project: &Path, options: &[&str]) -> Measurement {
        attempt(self.adequacy(), project, options)
    }

    pub fn measure(&self, project: &Path, options: &[&str]) -> Measurement {
        let measurement = self.attempt(project, options);
        assert_eq!(measurement.outcome, Outcome::Measured);
        measurement
    }
}

/// As [`Site::attempt`], with a command that the test has adjusted.
pub fn attempt(mut adequacy: Command, project: &Path, options: &[&str]) -> Measurement {
    adequacy.arg("measure").arg(project).arg("--json").args(options);
    if !options.iter().any(|option| option.starts_with("--sandbox")) {
        adequacy.args(["--sandbox", sandbox()]);
    }
    let output = adequacy.output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 3)), "{}", stderr(&output));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The sandbox under test, which `make check-podman` changes.
pub fn sandbox() -> &'static str {
    static CHOSEN: LazyLock<String> =
        LazyLock::new(|| env::var("ADEQUACY_TEST_SANDBOX").unwrap_or("auto".into()));
    &CHOSEN
}

/// The patience is for a busy machine.
pub fn comes_true(mut condition: impl FnMut() -> bool) -> bool {
    (0..4800).any(|_| {
        thread::sleep(Duration::from_millis(50));
        condition()
    })
}

/// The command lines of the processes that name `path`, work below it or have it mounted.
pub fn processes(path: &Path) -> Vec<String> {
    let name = path.file_name().unwrap().to_str().unwrap();
    let read = |file: PathBuf| fs::read_to_string(file).unwrap_or_default();
    let all = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    let related = all.filter(|process| {
        ["cmdline", "mountinfo"].iter().any(|file| read(process.join(file)).contains(name))
            || process.join("cwd").read_link().is_ok_and(|folder| folder.starts_with(path))
    });
    related.map(|process| read(process.join("cmdline"))).collect()
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}
