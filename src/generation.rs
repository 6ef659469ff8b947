//! The command that gives a developer a generated suite.

use std::fmt;
use std::io::{Write, stdout};

use adequacy_model::{Outcome, Suite};

use crate::arguments::GenerateOptions;
use crate::commands::measure_project;
use crate::error::Error;
use crate::summary::{Summary, printable};

pub fn generate(GenerateOptions { project, out }: &GenerateOptions) -> Result<(), Error> {
    let measurement = measure_project(project, Suite::Random, &project.settings())?;
    if let Outcome::Failed(failure) = measurement.outcome {
        return Err(Error::Subject { project: measurement.project, failure });
    }
    let generation = measurement.generation.as_ref().expect("a random suite has been measured");
    generation.save_among(out)?;
    let summary = Summary { measurement: &measurement, root: &project.path };
    let report = fmt::from_fn(|f| summary.generation(f).and_then(|()| summary.figures(f)));
    writeln!(stdout(), "{report}")?;
    for path in generation.files.keys() {
        writeln!(stdout(), "Wrote {}", printable(&out.join(path).to_string_lossy()))?;
    }
    for need in &generation.needs {
        writeln!(stdout(), "To run the suite, the project needs, {}.", printable(need))?;
    }
    Ok(())
}
