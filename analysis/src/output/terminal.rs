//! The ranking and the finding as text, for the end of a run.

use itertools::Itertools;

use super::NO_SUBJECTS;
use crate::Report;
use crate::analyses::Chapter;
use crate::analyses::suites::SideBySide;
use crate::results::Tabular;

/// The text has no final newline.
pub fn render(report: &Report) -> String {
    if report.rows.is_empty() {
        return NO_SUBJECTS.to_owned();
    }
    let published = report.comparison.iter().flat_map(|it| [grid(&it.table), it.summary.clone()]);
    let suites = report.side_by_side().map(|SideBySide { tables, summary, .. }| {
        let measured = tables.iter().filter(|table| table.name != SideBySide::FITS);
        format!("{}\n{summary}", measured.map(grid).join("\n\n"))
    });
    report.chapters.iter().flat_map(paragraphs).chain(published).chain(suites).join("\n\n")
}

fn paragraphs(chapter: &Chapter) -> [String; 3] {
    let (group, ranking) = (&chapter.group, chapter.ranking());
    let (measured, all) = (group.measured.len(), group.rows.len());
    let notes = ranking.notes();
    [
        format!("{}: {measured} of {all} subjects measured", group.title()),
        grid(ranking),
        notes.iter().map(String::as_str).chain(chapter.finding()).join("\n"),
    ]
}

fn grid(table: &Tabular) -> String {
    let lines = || [&table.headings].into_iter().chain(&table.rows);
    let width = |column: usize| lines().map(|cells| cells[column].chars().count()).max();
    let columns = table.text_columns().into_iter().zip((0..).map_while(width)).collect_vec();
    let line = |cells: &Vec<String>| {
        let mut padded = cells.iter().zip(&columns).map(|(cell, &(text, width))| {
            if text { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
        });
        padded.join("  ").trim_end().to_owned()
    };
    lines().map(line).join("\n")
}
