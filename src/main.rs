//! The command line: it parses arguments, calls the pipeline and prints.

mod analysis;
mod arguments;
mod commands;
mod doctor;
mod error;
mod generation;
mod interruption;
mod progress;
mod status;
mod summary;

use std::process::ExitCode;

use adequacy_dispatch::toolchains;
use adequacy_sandbox::agent;
use clap::Parser;

use arguments::Command;

fn main() -> ExitCode {
    let ended = match Command::parse() {
        Command::Run { study, jobs, retry } => commands::run(&study, jobs.count, &retry),
        Command::Harvest(study) => commands::harvest(&study),
        Command::Report(study) => commands::report(&study),
        Command::Status(options) => status::show(&options),
        Command::Measure(options) => commands::measure(&options),
        Command::Generate(options) => generation::generate(&options),
        Command::Analyze(options) => analysis::analyze(&options),
        Command::Predict(options) => analysis::predict(&options),
        Command::Doctor => doctor::examine(),
        Command::Agent => agent::serve().map_err(Into::into),
        Command::Toolchains => toolchains::describe().map_err(Into::into),
        Command::SlurmJob { batch, index } => commands::slurm_job(&batch, index),
        Command::Interrupted { signal } => interruption::finish(signal),
    };
    ended.map_or_else(|error| error.report(), |()| ExitCode::SUCCESS)
}
