//! Turns measurements into a table, fits the mutation score to each criterion, and reports.
//!
//! A measurement shrinks to a [`Row`], rows are analyzed in groups by the functions of
//! `statistics`, and each module of `output` renders one kind of file.

mod error;
mod group;
mod output;
mod ranking;
mod relation;
mod report;
mod row;
mod score;
mod statistics;

pub use error::Error;
pub use report::{Report, report};
pub use row::Row;
pub use score::Score;
