//! Checks what measuring needs, and gives the command that supplies each missing thing.

use std::fs;
use std::io::{Write, stdout};

use adequacy_dispatch::Toolchain;
use adequacy_harvest::Cache;
use adequacy_model::SandboxKind;
use adequacy_sandbox::{Isolation, Unavailable};
use console::style;

use crate::error::Error;

/// A package manager's command, and its package with a C compiler. Shared with `make`.
const INSTALLERS: &str = include_str!("../scripts/installers.tsv");

/// Kernel settings that forbid unprivileged user namespaces: the name, that value, and one that
/// allows them.
const NAMESPACE_SETTINGS: &[(&str, &str, &str)] = &[
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
    ("kernel.unprivileged_userns_clone", "0", "1"),
    ("user.max_user_namespaces", "0", "15000"),
];

pub fn examine() -> Result<(), Error> {
    let findings = [
        ("toolchain", toolchain()),
        ("linker", linker()),
        ("sandbox", sandbox()),
        ("cache", cache()),
    ];
    for (name, finding) in &findings {
        let (verdict, text) = match finding {
            Ok(found) => (style("ok").green(), found),
            Err(remedy) => (style("missing").red(), remedy),
        };
        writeln!(
            stdout(),
            "{verdict:<8} {name:<10} {}",
            text.replace('\n', &format!("\n{:20}", ""))
        )?;
    }
    if findings.iter().all(|(_, finding)| finding.is_ok()) { Ok(()) } else { Err(Error::NotReady) }
}

fn toolchain() -> Result<String, String> {
    Toolchain::find()
        .map(|found| found.versions["rustc"].clone())
        .map_err(|error| error.to_string())
}

/// The sandbox sees the system's programs, not those elsewhere on the user's path.
fn linker() -> Result<String, String> {
    let found = which::which_in_global("cc", Some("/usr/local/bin:/usr/bin:/bin"))
        .ok()
        .and_then(|mut all| all.next());
    found.map(|path| path.display().to_string()).ok_or_else(|| install(None))
}

fn sandbox() -> Result<String, String> {
    match Isolation::select(SandboxKind::Auto) {
        Ok(_) => Ok("bubblewrap".to_owned()),
        Err(Unavailable::Missing) => Err(install(Some("bubblewrap"))),
        Err(Unavailable::Refused(cause)) => {
            let forbidding = NAMESPACE_SETTINGS.iter().find(|(name, forbids, _)| {
                let value = fs::read_to_string(format!("/proc/sys/{}", name.replace('.', "/")));
                value.is_ok_and(|value| value.trim() == *forbids)
            });
            Err(match forbidding {
                Some((name, _, allows)) => format!("{cause}\nRun: sudo sysctl {name}={allows}"),
                None => format!("{cause}\nAllow user namespaces; a container needs --privileged."),
            })
        }
    }
}

fn cache() -> Result<String, String> {
    let cache = Cache::locate().map_err(|error| error.to_string())?;
    let root = cache.root().display();
    let remedy =
        |error| format!("{root}: {error}\nSet ADEQUACY_CACHE to a folder that you can write to.");
    fs::create_dir_all(cache.root()).map(|()| root.to_string()).map_err(remedy)
}

/// The command that installs `package`, or else a C compiler.
fn install(package: Option<&str>) -> String {
    let mut installers = INSTALLERS.lines().filter_map(|line| line.split_once('\t'));
    match installers.find(|(command, _)| {
        command.split(' ').next().is_some_and(|name| which::which(name).is_ok())
    }) {
        Some((command, compiler)) => format!("Run: sudo {command} {}", package.unwrap_or(compiler)),
        None => format!("Install {} with your package manager.", package.unwrap_or("a C compiler")),
    }
}
