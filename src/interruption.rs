//! Ends the program on Ctrl-C or a request to terminate, and leaves no process or work folder.
//!
//! The program replaces itself with a copy that only cleans up. That ends every thread at once, so
//! none can take the end of its sandbox for a result, and the sandboxes remain its children.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{io, thread};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::error::Error;

/// The argument on which the program must call [`finish`].
pub const SUBCOMMAND: &str = "interrupted";

pub fn expect() -> io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    thread::spawn(move || {
        for signal in &mut signals {
            _ = adequacy_dispatch::adopt_orphans();
            _ = Command::new("/proc/self/exe").args([SUBCOMMAND, &signal.to_string()]).exec();
            _ = emulate_default_handler(signal);
        }
    });
    Ok(())
}

/// Dies of the signal in the end, so that a shell's loop or `make` stops too.
pub fn finish(signal: i32) -> Result<(), Error> {
    adequacy_dispatch::clean_up()?;
    eprintln!("\nStopped. A study keeps what is finished, and goes on from there when run again.");
    Ok(emulate_default_handler(signal)?)
}
