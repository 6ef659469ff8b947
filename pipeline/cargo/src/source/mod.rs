//! Reads a subject's Rust files as text and as syntax.

mod cfg;
mod edition_2015;
mod file;
mod modules;
mod pruning;
mod snapshot;
mod syntax;

pub use cfg::{Configuration, Presence};
pub use file::SourceFile;
pub use modules::{ModuleFolder, declared_in_macro};
pub use pruning::Pruning;
pub use snapshot::Sources;
pub use syntax::{attributes, bytes, is_named, mentions, one_line, unparenthesized};
