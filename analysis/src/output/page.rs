//! Fills `templates/index.html`.

use askama::Template;
use itertools::Itertools;

use super::NO_SUBJECTS;
use crate::results::number::{count, ratio};
use crate::results::{Tabular, capitalized};
use crate::table::{Column, Loss};
use crate::{Report, Row};

/// A browser takes too long over a longer list.
const MOST_SUBJECTS: usize = 10_000;

#[derive(Template)]
#[template(path = "index.html")]
struct Page<'a> {
    report: &'a Report<'a>,
    subjects: Tabular,
}

pub fn render(report: &Report) -> askama::Result<String> {
    Page { report, subjects: subjects(&report.rows) }.render()
}

type Label = (&'static str, fn(&Row) -> &str);

fn subjects(rows: &[&Row]) -> Tabular {
    let labels: [Label; 3] = [
        ("Corpus", |row| &row.corpus),
        ("Ecosystem", |row| &row.ecosystem),
        ("Suite", |row| &row.suite),
    ];
    let labels = labels.iter().filter(|(_, label)| !rows.iter().map(|row| label(row)).all_equal());
    let labels = labels.collect_vec();
    let ratios = Column::ratios().collect_vec();

    let mut caption = "Choose a heading to sort by it. A dash is a figure that is missing or has \
                       nothing to count, such as the branch coverage of code without branches."
        .to_owned();
    if rows.len() > MOST_SUBJECTS {
        caption += &format!(" Only the first {MOST_SUBJECTS} of {} rows are listed.", rows.len());
    }
    let headings = ["Project"].into_iter().chain(labels.iter().map(|(heading, _)| *heading));
    let headings = headings.chain(["LOC", "TLOC"]).map(String::from);
    let headings = headings.chain(ratios.iter().map(capitalized)).chain(["Outcome".into()]);
    let mut table = Tabular::new("subjects", &caption, headings);
    for row in rows.iter().take(MOST_SUBJECTS) {
        let mut cells = vec![row.project.clone()];
        cells.extend(labels.iter().map(|(_, label)| label(row).to_owned()));
        cells.extend([Column::Loc, Column::Tloc].map(|size| count(row.get(size))));
        cells.extend(ratios.iter().map(|&column| ratio(row.get(column))));
        cells.push(match &row.loss {
            Some(Loss { stage, reason }) => format!("failed at {stage}: {reason}"),
            None => "measured".to_owned(),
        });
        table.rows.push(cells);
    }
    table
}
