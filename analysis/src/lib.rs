//! Turns measurements, or anyone's table, into the results section of a paper.
//!
//! A `table` of [`Row`]s is split into groups. Each of the `analyses` applies `statistics` to a
//! group and returns `results` and `figures`, and each module of `output` renders one kind of file.

mod analyses;
mod error;
mod figures;
mod folder;
mod group;
mod kill_matrix;
mod models;
mod output;
mod report;
mod results;
mod score;
mod statistics;
mod table;

pub use error::Error;
pub use kill_matrix::{Redundancy, Subsumption};
pub use models::{Forecast, ModelError, Models};
pub use report::{About, Report};
pub use results::listed;
pub use score::Score;
pub use table::Row;
pub use table::read::{Table, TableError, ratio};

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
