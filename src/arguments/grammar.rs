//! The options of `grammar`.

use std::path::PathBuf;

use adequacy_model::{GrammarCoverage, GrammarSettings};
use clap::Args;

use super::word;

#[derive(Args)]
pub struct GrammarOptions {
    /// BNF: one rule a line, terminals in double quotes, and the start symbol first
    pub file: PathBuf,
    /// The file holds a regular expression instead
    #[arg(long)]
    pub regex: bool,
    /// What the valid texts must cover
    #[arg(long, default_value_t, value_parser = word::<GrammarCoverage>())]
    pub coverage: GrammarCoverage,
    /// The length of the longest text, for derivation coverage
    #[arg(long, value_name = "BYTES", default_value_t = GrammarSettings::DEFAULT_BOUND)]
    pub bound: usize,
    /// Also list this text, as valid or as invalid; may be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub also: Vec<String>,
    /// Print `terminals`, `productions`, `valid` and `invalid` as JSON
    #[arg(long)]
    pub json: bool,
}
