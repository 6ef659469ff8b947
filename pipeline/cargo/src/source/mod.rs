//! Reads a subject's Rust files as text and as syntax.

mod cfg;
mod edition_2015;
mod file;
mod modules;
mod syntax;

pub use cfg::{Configuration, Presence};
pub use file::{SourceFile, Sources};
pub use modules::{ModuleFolder, declared_in_macro};
pub use syntax::{attributes, bytes, is_named, mentions, one_line, unparenthesized};
