//! The columns of `table.csv`.

use adequacy_model::{Criterion, MutantStatus, Stage, TestStatus};
use polars_core::error::PolarsResult;
use strum::VariantArray;

use super::csv::Csv;
use crate::Row;

pub fn render(rows: &[&Row]) -> PolarsResult<Vec<u8>> {
    let mut csv = Csv::new(rows);
    // Scripts rely on the order of the columns up to `mutation`.
    csv.text("project", |row| Some(&row.project));
    csv.text("corpus", |row| Some(&row.corpus));
    csv.text("ecosystem", |row| Some(row.ecosystem));
    csv.text("suite", |row| Some(row.suite));
    csv.text("outcome", |row| Some(if row.outcome.is_ok() { "measured" } else { "failed" }));
    csv.column("loc", |row| row.loc());
    csv.column("tloc", |row| Some(row.size?.tloc));
    csv.column("complexity", |row| row.size?.complexity);
    for &criterion in Criterion::VARIANTS {
        csv.column(criterion.to_string(), |row| row.coverage(criterion));
    }
    csv.column("mutation", |row| row.mutation());

    csv.column("path_mean", |row| row.measured()?.path_mean);
    csv.column("unmeasured_share", |row| row.measured()?.unmeasured_share);
    for &criterion in Criterion::VARIANTS {
        let tally = |row: &Row| Some(row.measured()?.coverage.of(criterion));
        csv.column(format!("{criterion}_covered"), |row| Some(tally(row)?.covered));
        let total = format!("{criterion}_total");
        match criterion {
            // Only paths outgrow an integer.
            Criterion::Path => csv.column(total, |row| Some(tally(row)?.total)),
            _ => csv.column(total, |row| Some(tally(row)?.total as u64)),
        }
    }
    for &status in MutantStatus::VARIANTS {
        csv.column(format!("mutants_{status}"), |row| Some(row.measured()?.score.count(status)));
    }
    csv.column("population", |row| Some(row.measured()?.sample.population as u64));
    csv.column("cut_short", |row| Some(row.measured()?.sample.cut_short));
    csv.column("withdrawn", |row| Some(row.measured()?.withdrawn));
    for status in TestStatus::VARIANTS {
        csv.column(format!("tests_{status}"), |row| Some(row.tests.as_ref()?.by_status[status]));
    }
    csv.column("dropped_targets", |row| Some(row.tests.as_ref()?.dropped_targets));
    csv.column("unstable", |row| Some(row.measured()?.unstable));
    csv.text("stage", |row| row.failure().map(|(stage, _)| stage));
    csv.text("reason", |row| row.failure().map(|(_, reason)| reason));

    // Times come last, as they alone differ between two runs of a study.
    for stage in Stage::VARIANTS {
        csv.column(format!("seconds_{stage}"), |row| row.seconds.get(stage).copied());
    }
    csv.render()
}
