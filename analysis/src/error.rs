//! What can stop a report. Data that is too thin to analyze never does.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("cannot build a table: {0}")]
    Table(#[from] polars_core::error::PolarsError),
    #[error("cannot draw a figure: {0}")]
    Figure(#[from] plotters::drawing::DrawingAreaErrorKind<io::Error>),
    #[error("cannot render the page: {0}")]
    Page(#[from] askama::Error),
}
