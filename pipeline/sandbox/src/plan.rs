//! What a sandbox can see and use.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// One file or folder, as the host and as the sandbox name it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Place {
    pub host: PathBuf,
    pub inside: PathBuf,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Access {
    ReadOnly,
    /// Writes reach the host.
    Writable,
    /// Private, and put back before each command: to a copy of `template`, else to empty.
    Scratch {
        template: Option<PathBuf>,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    /// Parents come before what lies inside them.
    pub mounts: Vec<(Place, Access)>,
    /// The writable folders that all subjects fill, and that so count against no one's disk.
    pub shared: Vec<PathBuf>,
    pub network: bool,
    /// Bytes, for all of a command's processes together.
    pub memory: u64,
}
