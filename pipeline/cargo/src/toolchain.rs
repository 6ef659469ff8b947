//! The user's Rust toolchain, which builds every subject.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use cargo_metadata::semver::Version;
use serde::{Deserialize, Serialize};

/// The first whose Cargo builds each crate in a folder of its own.
const OLDEST: Version = Version::new(1, 100, 0);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Toolchain {
    pub(crate) sysroot: PathBuf,
    pub(crate) host: String,
    pub versions: BTreeMap<String, String>,
}

#[derive(Debug, thiserror::Error)]
#[error("there is no usable Rust toolchain: {0}\nInstall one with `rustup default stable`.")]
pub struct NoToolchain(String);

impl Toolchain {
    /// The default toolchain. A subject's `rust-toolchain` file has no say: it can name a program.
    pub fn find() -> Result<Self, NoToolchain> {
        let sysroot = PathBuf::from(ask("rustc".into(), &["--print", "sysroot"])?);
        let tool = |name: &str| sysroot.join("bin").join(name);
        let about = ask(tool("rustc"), &["--version", "--verbose"])?;
        let line = |start| about.lines().find_map(|it| it.strip_prefix(start)).unwrap_or_default();
        let (rustc, host) = (line("").to_owned(), line("host: ").to_owned());
        let release = rustc.split(' ').nth(1).and_then(|release| Version::parse(release).ok());
        if release.is_none_or(|release| release < OLDEST) {
            return Err(NoToolchain(format!("{rustc} is older than {OLDEST}")));
        }
        let cargo = ask(tool("cargo"), &["--version"])?;
        let versions = [("rustc", rustc), ("cargo", cargo), ("host", host.clone())];
        let versions = versions.map(|(name, version)| (name.to_owned(), version)).into();
        Ok(Self { sysroot, host, versions })
    }
}

fn ask(program: PathBuf, args: &[&str]) -> Result<String, NoToolchain> {
    let failed = |cause: String| NoToolchain(format!("`{}` failed: {cause}", program.display()));
    let output = Command::new(&program).args(args).current_dir("/").output();
    let output = output.map_err(|error| failed(error.to_string()))?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
    if output.status.success() {
        Ok(text(&output.stdout))
    } else {
        Err(failed(text(&output.stderr)))
    }
}
