//! Runs Cargo as a developer would, with none of the instrument, but within limits.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

/// The exit status of `timeout` when it has had to kill.
pub const TIMED_OUT: i32 = 124;

/// Mutated code may allocate or run without end.
pub fn cargo(folder: &Path, limit: Duration) -> Command {
    let mut command = Command::new("prlimit");
    command.args(["--data=4000000000", "--core=0", "timeout", "--kill-after=5"]);
    command.arg(limit.as_secs_f64().to_string()).arg("cargo").current_dir(folder);
    // As in the instrument's builds.
    command
        .env("CARGO_PROFILE_DEV_DEBUG", "0")
        .env_remove("CARGO_TARGET_DIR")
        .env_remove("RUST_BACKTRACE");
    command
}
