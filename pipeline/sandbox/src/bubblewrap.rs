//! Turns a plan into a bubblewrap command line.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::agent::PATH as AGENT;
use crate::{Access, Plan};

/// What compilers and ordinary programs need of the host. None of it is the user's own.
const SYSTEM: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/etc/alternatives",
    "/etc/group",
    "/etc/hosts",
    "/etc/ld.so.cache",
    "/etc/nsswitch.conf",
    "/etc/os-release",
    "/etc/passwd",
    "/sys/devices/system/cpu",
];

const NETWORK: &[&str] = &[
    "/etc/resolv.conf",
    "/etc/ssl/certs",
    "/etc/ssl/cert.pem",
    "/etc/ca-certificates",
    "/etc/pki/ca-trust",
    "/etc/pki/tls/certs",
];

/// A command that starts `agent` as the first process of a new container.
pub(crate) fn command(plan: &Plan, agent: &Path) -> Command {
    let mut bwrap = Command::new("bwrap");
    bwrap.args(["--unshare-all", "--cap-drop", "ALL", "--hostname", "localhost"]);
    // The first process cannot be signalled from inside, and its end is the end of all others.
    bwrap.args(["--as-pid-1", "--die-with-parent", "--new-session"]);
    bwrap.args(["--proc", "/proc", "--dev", "/dev"]);
    if plan.network {
        bwrap.arg("--share-net");
    }
    for path in SYSTEM.iter().chain(if plan.network { NETWORK } else { &[] }) {
        bwrap.args(["--ro-bind-try", path, path]);
    }
    let homes = ["HOME", "CARGO_HOME"].into_iter().flat_map(env::var_os).map(PathBuf::from);
    // With the system's debug symbols, a test that aborts takes a tenth of a second to say where.
    let hidden =
        homes.chain(["/usr/src", "/usr/lib/debug"].map(PathBuf::from)).flat_map(fs::canonicalize);
    let mut hidden: Vec<_> = hidden.filter(|folder| is_users_own_in_usr(folder)).collect();
    hidden.sort();
    for folder in &hidden {
        bwrap.arg("--tmpfs").arg(folder);
    }
    for (place, access) in &plan.mounts {
        match access {
            Access::ReadOnly => bwrap.arg("--ro-bind").arg(&place.host),
            Access::Writable => bwrap.arg("--bind").arg(&place.host),
            Access::Scratch { .. } => bwrap.arg("--tmpfs"),
        };
        // Nothing can be mounted on a link that the system shows, such as /usr/lib/ssl/cert.pem.
        let is_shown = SYSTEM.iter().any(|it| place.inside.starts_with(it))
            && !hidden.iter().any(|it| place.inside.starts_with(it));
        let is_link = is_shown && place.inside.is_symlink();
        let real = place.inside.canonicalize().ok().filter(|_| is_link);
        bwrap.arg(real.as_ref().unwrap_or(&place.inside));
    }
    for folder in &hidden {
        bwrap.arg("--remount-ro").arg(folder);
    }
    bwrap.arg("--ro-bind").arg(agent).arg(AGENT);
    bwrap.args(["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/", AGENT]);
    bwrap
}

/// Container images keep sources and Cargo's home below /usr. A service's home may be /usr/sbin.
fn is_users_own_in_usr(folder: &Path) -> bool {
    folder.strip_prefix("/usr").is_ok_and(|rest| rest == "src" || rest.iter().count() > 1)
}
