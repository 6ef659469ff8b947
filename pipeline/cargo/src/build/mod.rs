//! Takes a subject from its sources to test programs with every probe and mutant in them.

mod blame;
mod compiler;
mod dependencies;
mod diagnostics;
mod inquiry;
mod packages;
mod suspects;
mod units;
mod withdrawal;

pub use compiler::Compiler;
pub(crate) use compiler::embedded;
pub use dependencies::{adopt_user_settings, fetch};
pub use packages::Packages;
pub use units::Unit;
pub use withdrawal::{Fate, Instrumentation};
