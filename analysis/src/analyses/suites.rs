//! Sets the suites of a study side by side, as the paper does its original and generated ones.

use std::collections::HashSet;

use adequacy_model::{Criterion, TestStatus};
use itertools::Itertools;
use strum::VariantArray;

use super::Chapter;
use crate::Row;
use crate::figures::Figure;
use crate::group::Group;
use crate::results::number::{ABSENT, count, ratio};
use crate::results::{Tabular, capitalized, listed};
use crate::statistics::quantile;
use crate::table::{ALL, Column};

/// A heading, and the analysis and figure under it.
const FITS: [(&str, &str, &str); 4] = [
    ("Slope", "origin", "slope"),
    ("R²", "origin", "r2"),
    ("Centred R²", "intercept", "r2"),
    ("τb", "rank", "kendall_tau_b"),
];

/// It repeats the chapters' own estimates and figures.
pub struct SideBySide<'a> {
    pub summary: String,
    /// The fits, if several suites have them, and then the tables of what was measured.
    pub tables: Vec<Tabular>,
    /// For each criterion, the plot of each suite's pool.
    pub figures: Vec<Vec<(&'a Chapter<'a>, &'a Figure)>>,
}

impl<'a> SideBySide<'a> {
    pub const FITS: &'static str = "suites-fits";

    /// There is none for a single suite that is fitted.
    pub fn new(chapters: &'a [Chapter<'a>], unfitted: &[Group], rows: &[&Row]) -> Option<Self> {
        let pools = chapters.iter().filter(|it| it.group.ecosystem == ALL).collect_vec();
        let groups = chapters.iter().map(|chapter| &chapter.group).chain(unfitted);
        let tables = [medians(groups)].into_iter().chain(by_subject(unfitted, rows));
        let few = unfitted.iter().map(|group| group.suite).unique().collect_vec();
        let few = (!few.is_empty())
            .then(|| format!("The {} suites have too few subjects to be fitted.", listed(few)));
        if pools.len() < 2 {
            return few.map(|summary| Self {
                summary,
                tables: tables.collect(),
                figures: Vec::new(),
            });
        }
        let has =
            |criterion: &&Criterion| pools.iter().any(|it| it.group.criteria.contains(criterion));
        let criteria =
            Criterion::VARIANTS.iter().filter(has).map(Criterion::to_string).collect_vec();
        let plots = |criterion: &String| {
            let plot = |pool: &&'a Chapter| {
                Some((*pool, pool.figures().find(|it| it.name == *criterion)?))
            };
            pools.iter().filter_map(plot).collect()
        };
        let lead = &criteria[0];
        let figures = |analysis, figure| {
            let known = pools.iter().filter_map(|pool| {
                let record = pool.record(analysis, lead).filter(|it| it.get(figure).is_some())?;
                Some(format!("{} for {} suites", record.show(figure), pool.group.suite))
            });
            Some(listed(known)).filter(|text| !text.is_empty())
        };
        let summary =
            figures("origin", "r2").zip(figures("rank", "kendall_tau_b")).map(|(r2, tau)| {
                format!("For {lead} coverage, R² through the origin is {r2}, and τb is {tau}.")
            });
        Some(Self {
            summary: summary.into_iter().chain(few).join(" "),
            tables: [fits(chapters, &pools, &criteria)].into_iter().chain(tables).collect(),
            figures: criteria.iter().map(plots).collect(),
        })
    }
}

fn fits(chapters: &[Chapter], pools: &[&Chapter], criteria: &[String]) -> Tabular {
    let columns = FITS.iter().cartesian_product(pools).collect_vec();
    let headings =
        columns.iter().map(|((heading, ..), pool)| format!("{heading}, {}", pool.group.suite));
    let mut table = Tabular::new(
        SideBySide::FITS,
        "The slope and the uncentred R² of lm(Ma ~ 0 + C), the R² of lm(Ma ~ C), and τb. Each suite \
         is fitted on the subjects that it was measured on, which need not be the same.",
        ["Ecosystem", "Criterion"].map(String::from).into_iter().chain(headings),
    );
    for ecosystem in chapters.iter().map(|it| it.group.ecosystem).unique() {
        for criterion in criteria {
            let cells = columns.iter().map(|&(&(_, analysis, figure), pool)| {
                let mut own = chapters.iter().filter(|it| it.group.suite == pool.group.suite);
                let chapter = own.find(|it| it.group.listed_as().contains(&ecosystem));
                let record = chapter.and_then(|chapter| chapter.record(analysis, criterion));
                record.map_or(ABSENT.to_owned(), |record| record.show(figure))
            });
            table
                .rows
                .push([ecosystem.to_owned(), criterion.clone()].into_iter().chain(cells).collect());
        }
    }
    table
}

/// Every suite of each subject that has one of the `unfitted`.
fn by_subject(unfitted: &[Group], rows: &[&Row]) -> Option<Tabular> {
    let subjects: HashSet<_> =
        unfitted.iter().flat_map(|it| &it.rows).map(|it| &it.project).collect();
    let headings = ["Project", "Suite", "Tests"].map(String::from);
    let mut table = Tabular::new(
        "suites-subjects",
        "Each measured suite of the subjects that have one from a specification.",
        headings.into_iter().chain(Column::ratios().map(capitalized)),
    );
    for row in rows.iter().filter(|row| row.loss.is_none() && subjects.contains(&row.project)) {
        let labels = [
            row.project.clone(),
            row.suite.clone(),
            count(row.get(Column::Tests(TestStatus::Passed))),
        ];
        table.rows.push(
            labels.into_iter().chain(Column::ratios().map(|it| ratio(row.get(it)))).collect(),
        );
    }
    (!table.rows.is_empty()).then_some(table)
}

fn medians<'a>(groups: impl Iterator<Item = &'a Group<'a>>) -> Tabular {
    let headings = ["Ecosystem", "Suite", "Measured"].map(String::from);
    let mut table = Tabular::new(
        "suites-medians",
        "The median coverage and mutation score of the measured subjects.",
        headings.into_iter().chain(Column::ratios().map(capitalized)),
    );
    for group in groups.sorted_by_key(|group| (group.ecosystem != ALL, group.ecosystem)) {
        let measured = format!("{} of {}", group.measured.len(), group.rows.len());
        let median = |column| {
            ratio(quantile(
                &group.measured.iter().filter_map(|row| row.get(column)).collect_vec(),
                0.5,
            ))
        };
        let labels = [group.ecosystem.to_owned(), group.suite.to_owned(), measured];
        table.rows.push(labels.into_iter().chain(Column::ratios().map(median)).collect());
    }
    table
}
