//! Takes a subject from its sources to test programs with every probe and mutant in them.

mod blame;
mod compiler;
mod dependencies;
mod diagnostics;
mod inquiry;
mod packages;
mod suspects;
mod tools;
mod units;
pub mod unneeded;
mod withdrawal;

pub use compiler::Compiler;
pub use dependencies::{adopt_user_settings, fetch};
pub use packages::Packages;
pub(crate) use tools::{compile_own, embedded, install};
pub use units::Unit;
pub use withdrawal::{Fate, Instrumentation};
