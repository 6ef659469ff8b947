//! Fills the templates in `templates/latex`: each table, the macros, and a document that shows all.

use askama::Template;
use itertools::Itertools;

use super::NO_SUBJECTS;
use crate::Report;
use crate::analyses::{Chapter, PREDICTION};
use crate::group::letters;
use crate::results::{Tabular, capitalized};
use crate::table::ALL;

/// The end of each macro's name, and the analysis and figure that it holds for every criterion.
const HEADLINES: [(&str, &str, &str); 16] = [
    ("subjects", "attrition", "subjects"),
    ("fitted", "attrition", "fitted"),
    ("n", "origin", "n"),
    ("slope", "origin", "slope"),
    ("slope-error", "origin", "slope_se"),
    ("uncentred-r-squared", "origin", "r2"),
    ("adjusted-r-squared", "origin", "adj_r2"),
    ("centred-r-squared", "intercept", "r2"),
    ("tau", "rank", "kendall_tau_b"),
    ("ranked-n", "ranking", "n"),
    ("place", "ranking", "place"),
    ("ranked-tau", "ranking", "kendall_tau_b"),
    ("ranked-tau-interval", "ranking", "{tau_low} to {tau_high}"),
    ("error", "ranking", "cv_rmse"),
    ("prediction", PREDICTION, "{fit} ({low} to {high})"),
    ("partial-r-squared", "size_controlled", "partial_r2"),
];

#[derive(Template)]
#[template(path = "latex/table.tex", syntax = "latex", escape = "none")]
struct Table<'a> {
    table: &'a Tabular,
}

#[derive(Template)]
#[template(path = "latex/macros.tex", syntax = "latex", escape = "none")]
struct Macros {
    macros: Vec<(String, String)>,
}

#[derive(Template)]
#[template(path = "latex/report.tex", syntax = "latex", escape = "none")]
struct Document<'a> {
    report: &'a Report<'a>,
}

/// Each file's name, without the extension, and its text.
pub fn render(report: &Report) -> askama::Result<Vec<(String, String)>> {
    let macros = report.chapters.iter().flat_map(macros).collect();
    let mut files = vec![
        ("macros".to_owned(), Macros { macros }.render()?),
        ("report".to_owned(), Document { report }.render()?),
    ];
    let own = report
        .chapters
        .iter()
        .flat_map(|it| it.tables().map(move |table| (name(it, table), table)));
    let suites = report.side_by_side();
    let shared =
        report.comparison.iter().map(|it| &it.table).chain(suites.iter().flat_map(|it| &it.tables));
    for (name, table) in own.chain(shared.map(|table| (table.name.clone(), table))) {
        files.push((name, Table { table }.render()?));
    }
    Ok(files)
}

fn name(chapter: &Chapter, table: &Tabular) -> String {
    format!("{}-{}", chapter.group.slug, table.name)
}

fn macros(chapter: &Chapter) -> Vec<(String, String)> {
    let pairs = HEADLINES.iter().cartesian_product(chapter.records().collect_vec());
    let held = pairs.filter(|((_, analysis, _), record)| record.analysis == *analysis);
    let definitions = held.map(|((ending, _, figure), record)| {
        let criterion = record.criterion.replace(ALL, "");
        let name = letters(&format!("{}-{criterion}-{ending}", chapter.group.slug));
        (format!("\\{name}"), record.show(figure))
    });
    definitions.collect()
}

fn alignment(table: &Tabular) -> String {
    table.text_columns().into_iter().map(|text| if text { 'l' } else { 'r' }).collect()
}

/// The braces keep a leading `[` or `*` from being read as an option of the line break above.
fn row(cells: &[String]) -> String {
    let row = cells.iter().map(plain).join(" & ");
    if row.starts_with(['[', '*']) { format!("{{}}{row}") } else { row }
}

/// Text that any LaTeX engine sets as it is, with no package. Letters that its default fonts lack
/// become their code points.
fn plain(text: impl AsRef<str>) -> String {
    let escape = |letter: char| match letter {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{letter}"),
        '\\' => r"\textbackslash{}".into(),
        '~' => r"\ensuremath{\sim}".into(),
        '^' => r"\textasciicircum{}".into(),
        '<' => r"\textless{}".into(),
        '>' => r"\textgreater{}".into(),
        '|' => r"\textbar{}".into(),
        '"' => r#"\texttt{"}"#.into(),
        '`' => "{`}".into(),
        '−' => r"\ensuremath{-}".into(),
        '–' => r"\textendash{}".into(),
        '²' => r"\textsuperscript{2}".into(),
        'τ' => r"\ensuremath{\tau}".into(),
        'ρ' => r"\ensuremath{\rho}".into(),
        'Δ' => r"\ensuremath{\Delta}".into(),
        ' '..='~' | '’' | '“' | '”' => letter.to_string(),
        'À'..='ÿ' if !"ÐÞðþ×÷".contains(letter) => letter.to_string(),
        _ if letter.is_whitespace() => " ".into(),
        _ => format!("(U+{:04X})", u32::from(letter)),
    };
    let escaped: String = text.as_ref().chars().map(escape).collect();
    escaped.replace(r"\tau}b", r"\tau_b}").replace("--", "-{}-{}")
}
