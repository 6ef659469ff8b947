//! The options of the commands that take a study file.

use std::path::PathBuf;

use adequacy_model::{Failure, Reason, Stage};
use clap::Args;
use clap::builder::PossibleValuesParser;
use strum::VariantNames;

#[derive(Args)]
pub struct StudyLocation {
    /// The study file
    #[arg(value_name = "STUDY.toml")]
    pub file: PathBuf,
    /// The folder in which data/NAME and reports/NAME are kept
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub out: PathBuf,
}

#[derive(Args)]
pub struct StudyOptions {
    #[command(flatten)]
    pub location: StudyLocation,
    /// A local copy of the study's published table, in place of its download
    #[arg(long, value_name = "FILE")]
    pub table: Option<PathBuf>,
}

#[derive(Args)]
pub struct StatusOptions {
    #[command(flatten)]
    pub location: StudyLocation,
    /// Print one project's log, and what its failing step or tests printed
    #[arg(long, value_name = "PROJECT", conflicts_with = "json")]
    pub log: Option<String>,
    /// Print the state of every subject
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Retry {
    /// Try failed subjects again: all, or those of the listed stages and reasons
    #[arg(long, value_name = "LIST", num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    #[arg(hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new([Stage::VARIANTS, Reason::VARIANTS].concat()))]
    retry_failed: Option<Vec<String>>,
}

impl Retry {
    pub fn includes(&self, Failure { stage, reason, .. }: &Failure) -> bool {
        self.retry_failed.as_ref().is_some_and(|words| {
            words.is_empty()
                || words.contains(&stage.to_string())
                || words.contains(&reason.to_string())
        })
    }
}
