//! Runs the binary on projects that the tests make or keep in `tests/fixtures`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use adequacy_model::{Measurement, Outcome};
use tempfile::TempDir;

/// A temporary folder with its own cache, in which to make projects and run the binary.
pub struct Site(TempDir);

impl Site {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// A package of edition 2024 with this as its `src/lib.rs`.
    pub fn library(&self, name: &str, source: &str) -> PathBuf {
        let manifest = format!("[package]\nname = '{name}'\nversion = '0.0.0'\nedition = '2024'\n");
        self.write(&format!("{name}/Cargo.toml"), manifest);
        self.write(&format!("{name}/src/lib.rs"), source);
        self.path(name)
    }

    pub fn adequacy(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_adequacy"));
        command.current_dir(self.0.path()).env("ADEQUACY_CACHE", self.path("cache"));
        command
    }

    /// The JSON of `measure`, whether the project was measured or failed.
    pub fn attempt(&self, project: &Path, options: &[&str]) -> Measurement {
        let output =
            self.adequacy().arg("measure").arg(project).arg("--json").args(options).output();
        let output = output.unwrap();
        assert!(matches!(output.status.code(), Some(0 | 3)), "{}", stderr(&output));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    pub fn measure(&self, project: &Path, options: &[&str]) -> Measurement {
        let measurement = self.attempt(project, options);
        assert_eq!(measurement.outcome, Outcome::Measured);
        measurement
    }
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}
