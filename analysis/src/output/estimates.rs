//! The figures of `estimates.csv`, one to a line.

use adequacy_model::Criterion;
use polars_core::error::PolarsResult;

use super::csv::Csv;
use crate::group::Group;
use crate::ranking::Entry;
use crate::relation::Relation;

/// Named values. One that cannot be estimated gets no line.
type Figures = Vec<(&'static str, Option<f64>)>;

struct Line<'a> {
    group: &'a Group<'a>,
    analysis: &'static str,
    criterion: Criterion,
    figure: &'static str,
    value: f64,
}

pub fn render(groups: &[Group]) -> PolarsResult<Vec<u8>> {
    let mut lines = Vec::new();
    for group in groups {
        let mut add = |analysis, criterion, figures: Figures| {
            lines.extend(figures.into_iter().filter_map(|(figure, value)| {
                // A ratio near the smallest float can push a quotient past the largest.
                let value = value.filter(|value| value.is_finite())?;
                Some(Line { group, analysis, criterion, figure, value })
            }));
        };
        for relation in &group.relations {
            add("origin", relation.criterion, origin(relation));
            add("intercept", relation.criterion, intercept(relation));
            add("predict_at_0.8", relation.criterion, prediction(relation, 0.8));
            add("rank", relation.criterion, rank(relation));
        }
        for entry in &group.ranking.entries {
            add("ranking", entry.relation.criterion, ranking(entry));
        }
    }
    let mut csv = Csv::new(&lines);
    csv.text("suite", |line| Some(line.group.suite));
    csv.text("ecosystem", |line| Some(line.group.ecosystem_name()));
    csv.text("analysis", |line| Some(line.analysis));
    csv.text("criterion", |line| Some(line.criterion));
    csv.text("figure", |line| Some(line.figure));
    csv.column("value", |line| Some(line.value));
    csv.render()
}

fn origin(relation: &Relation) -> Figures {
    let n = ("n", Some(relation.n as f64));
    let Ok(fit) = &relation.origin else { return vec![n] };
    let errors = fit.errors.as_ref();
    let slope_se = errors.map(|errors| errors.slope_se).filter(|se| se.is_finite());
    vec![
        n,
        ("slope", Some(fit.slope)),
        ("slope_se", slope_se),
        ("t", slope_se.map(|se| fit.slope / se)),
        ("r2", Some(fit.r2)),
        ("adj_r2", Some(fit.adj_r2)),
        ("sigma", errors.map(|errors| errors.sigma)),
    ]
}

fn intercept(relation: &Relation) -> Figures {
    let Ok(fit) = &relation.intercept else { return Vec::new() };
    let errors = fit.errors.as_ref();
    vec![
        ("intercept", Some(fit.intercept)),
        ("intercept_se", errors.map(|errors| errors.standard_error_at(0.0))),
        ("intercept_p", errors.map(|e| e.p_value(fit.intercept / e.standard_error_at(0.0)))),
        ("slope", Some(fit.slope)),
        ("slope_se", errors.map(|errors| errors.slope_se)),
        ("r2", Some(fit.r2)),
        ("adj_r2", Some(fit.adj_r2)),
        ("sigma", errors.map(|errors| errors.sigma)),
        ("aic", errors.map(|errors| errors.aic)),
        ("loo_rmse", errors.and_then(|errors| errors.loo_rmse)),
    ]
}

fn prediction(relation: &Relation, coverage: f64) -> Figures {
    let Ok(fit) = &relation.intercept else { return Vec::new() };
    let expected = fit.predict(coverage);
    let margin = fit.errors.as_ref().map(|errors| errors.prediction_margin(coverage));
    vec![
        ("fit", Some(expected)),
        ("low", margin.map(|margin| expected - margin)),
        ("high", margin.map(|margin| expected + margin)),
    ]
}

fn rank(relation: &Relation) -> Figures {
    let Ok(rank) = relation.rank else { return Vec::new() };
    vec![("kendall_tau_b", Some(rank.kendall_tau_b)), ("spearman", Some(rank.spearman))]
}

fn ranking(Entry { place, relation }: &Entry) -> Figures {
    vec![
        ("n", Some(relation.n as f64)),
        ("place", place.map(|place| place as f64)),
        ("kendall_tau_b", relation.tau_b()),
        ("origin_slope", relation.origin_slope()),
        ("origin_r2", relation.origin_r2()),
        ("centred_r2", relation.centred_r2()),
    ]
}
