//! This program's file, which each sandbox starts, and which a build or an upgrade may replace.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, io};

static REFUGE: Mutex<Option<PathBuf>> = Mutex::new(None);

/// Names the folder that takes a copy of the running program, once its own file is gone.
pub fn keep_program_in(folder: &Path) {
    *REFUGE.lock().unwrap() = Some(folder.join("adequacy"));
}

pub(crate) fn path() -> io::Result<PathBuf> {
    // The name of a file that was replaced ends in " (deleted)".
    let own = env::current_exe()?;
    match &*REFUGE.lock().unwrap() {
        Some(copy) if !own.exists() => {
            if !copy.exists() {
                let draft = copy.with_extension("draft");
                fs_err::copy("/proc/self/exe", &draft).and_then(|_| fs_err::rename(draft, copy))?;
            }
            Ok(copy.clone())
        }
        _ => Ok(own),
    }
}
