//! The commands that end in a report or start from one.

use std::io::{Write, stdout};
use std::path::Path;

use adequacy_analysis::{About, Models, Report, Row, Table, listed};
use adequacy_model::{PublishedTable, Store, Study};

use crate::arguments::{AnalyzeOptions, PredictOptions};
use crate::error::Error;
use crate::text::printable;

pub fn analyze(options: &AnalyzeOptions) -> Result<(), Error> {
    let Table { rows, ignored } = Table::read(&options.table, &options.mapping())?;
    if !ignored.is_empty() {
        eprintln!("These columns are not read: {}", printable(&ignored.join(", ")));
    }
    let name = options.table.file_stem().unwrap_or_default().to_string_lossy();
    let source = format!("the rows of {}", options.table.file_name().unwrap_or_default().display());
    let about = About { name: &name, source: &source, reported: &[] };
    publish(&Report::new(&rows, about), &options.out)
}

pub fn predict(options: &PredictOptions) -> Result<(), Error> {
    let models = options.model.as_deref().map_or_else(|| Ok(Models::of_paper()), Models::load)?;
    let (suite, ecosystem) = (options.suite.as_deref(), options.ecosystem.as_deref());
    let mut answers = Vec::new();
    for given in options.coverage.given() {
        let forecast = models.predict(given, suite, ecosystem)?;
        let json = serde_json::to_string(&forecast)?;
        answers.push(if options.json { json } else { printable(&forecast.to_string()) });
    }
    Ok(writeln!(stdout(), "{}", answers.join(if options.json { "\n" } else { "\n\n" }))?)
}

/// `missing` counts the subjects that lack the row of some suite.
pub fn report_measured(
    study: &Study,
    rows: &[Row],
    missing: usize,
    store: &Store,
) -> Result<(), Error> {
    let corpora: Vec<_> = study.corpora.iter().map(|corpus| corpus.name.as_str()).collect();
    let source = source(&corpora, missing);
    report_study(rows, About { name: &study.name, source: &source, reported: &[] }, store)
}

fn source(corpora: &[&str], missing: usize) -> String {
    let noun = if corpora.len() > 1 { "corpora named" } else { "corpus" };
    let all = format!("the projects of the {noun} {}", listed(corpora));
    if missing == 0 { all } else { format!("{all}, but for {missing} yet to be measured") }
}

pub fn report_published(study: &Study, table: &PublishedTable, store: &Store) -> Result<(), Error> {
    let file = adequacy_harvest::stored_table(table, store);
    let file = file.ok_or_else(|| Error::NoTable(store.data.clone()))?;
    let about = About { name: &study.name, source: &table.subjects, reported: &table.reported };
    report_study(&Table::read(&file, &table.mapping)?.rows, about, store)
}

fn report_study(rows: &[Row], about: About, store: &Store) -> Result<(), Error> {
    let report = Report::new(rows, about);
    report.write_table(&store.table())?;
    publish(&report, &store.reports)
}

fn publish(report: &Report, folder: &Path) -> Result<(), Error> {
    let index = report.write(folder)?;
    let summary = printable(&report.to_string());
    Ok(writeln!(stdout(), "{summary}\n\nThe report is at {}", index.display())?)
}

#[cfg(test)]
mod tests {
    use super::source;

    #[test]
    fn an_unfinished_study_does_not_pass_for_its_whole_corpus() {
        assert_eq!(source(&["a", "b", "c"], 0), "the projects of the corpora named a, b and c");
        assert_eq!(source(&["a"], 2), "the projects of the corpus a, but for 2 yet to be measured");
    }
}
