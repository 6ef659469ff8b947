//! Holds the measurements of Maven subjects against Surefire, JaCoCo and PIT.

mod checkout;
pub mod conformance;
pub mod coverage;
mod jacoco;
mod pit;
pub mod speed;
pub mod verdicts;

pub use checkout::files;
