//! The mutation score against each criterion: both lines, the rank correlations and a prediction.

use adequacy_model::Criterion;
use itertools::Itertools;

use super::cases::{MUTATION, Relation};
use crate::figures::{Bubbles, Figure};
use crate::group::Group;
use crate::results::{Record, Section, Tabular, by_criterion, listed};
use crate::statistics::{Line, Model, root_mean_square, spearman};

/// The coverage at which the report shows a prediction.
pub const EXAMPLE_COVERAGE: f64 = 0.8;
/// The analysis that predicts at that coverage.
pub const PREDICTION: &str = "predict_at_0.8";

pub fn section(group: &Group) -> Section {
    let mut section = Section::new("Mutation score against each criterion");
    let mut paper = Tabular::new(
        "origin",
        "lm(Ma ~ 0 + C), on every subject that has the criterion. These R² are uncentred.",
        ["Criterion", "n", "Slope", "Std. error", "R²", "Adj. R²", "τb", "Spearman ρ"],
    );
    let mut centred = Tabular::new(
        "intercept",
        "lm(Ma ~ C), its error on a subject left out, and its 95% prediction interval at C = 0.8.",
        [
            "Criterion",
            "Intercept",
            "Slope",
            "Std. error",
            "Centred R²",
            "Left-out RMSE",
            "Ma at 0.8",
            "Interval",
        ],
    );
    let (mut origins, mut intercepts) = (Vec::new(), Vec::new());
    for &criterion in &group.criteria {
        let relation = Relation::new(&group.measured, criterion, MUTATION);
        let (origin, rank) = (origin(&relation), rank(&relation));
        let (intercept, prediction) = intercept(&relation);
        paper.add(&[&origin.criterion], &origin, &["n", "slope", "slope_se", "r2", "adj_r2"]);
        paper.extend(&rank, &["kendall_tau_b", "spearman"]);
        let figures = ["intercept", "slope", "slope_se", "r2", "loo_rmse"];
        centred.add(&[&intercept.criterion], &intercept, &figures);
        centred.extend(&prediction, &["fit", "{low} to {high}"]);
        section.figures.extend(relation.bubbles(
            group,
            &criterion.to_string(),
            ("Ma", "mutation score"),
        ));
        section.records.extend([prediction, rank]);
        origins.push(origin);
        intercepts.push(intercept);
    }
    if let Some((high, low)) = by_criterion(&origins, "r2").zip(by_criterion(&intercepts, "r2")) {
        section.text.push(format!(
            "Through the origin, R² is {high}. That R² compares the line with predicting 0, so even \
             unrelated data scores well. Compared with predicting the mean, R² is {low}."
        ));
    }
    let falls_short =
        |&&it: &&Criterion| line(group, it).is_some_and(|(line, _)| !line.spans(EXAMPLE_COVERAGE));
    let beyond = listed(group.criteria.iter().filter(falls_short));
    if !beyond.is_empty() {
        centred.caption += &format!(" That is an extrapolation for {beyond} coverage.");
    }
    section.records.splice(0..0, origins.into_iter().chain(intercepts));
    section.tables = vec![paper, centred];
    section
}

/// The model that predictions are made from, and the ecosystems of its subjects.
pub fn line<'a>(group: &Group<'a>, criterion: Criterion) -> Option<(Line, Vec<&'a str>)> {
    let relation = Relation::new(&group.measured, criterion, MUTATION);
    let ecosystems = relation.cases.rows.iter().map(|row| row.ecosystem.as_str()).unique();
    let line = Line::new(&relation.fit(Model::Intercept).ok()?, &relation.x);
    Some((line, ecosystems.sorted().collect()))
}

impl Relation<'_> {
    /// `response` is the symbol and the name of y. There is no plot of no subject.
    pub fn bubbles(&self, group: &Group, name: &str, response: (&str, &str)) -> Option<Figure> {
        let plot = Bubbles {
            rows: &self.cases.rows,
            x: &self.x,
            y: &self.y,
            response,
            ecosystems: &group.ecosystems,
            tau_b: self.tau_b().ok(),
            origin: self.fit(Model::Origin).ok(),
            centred: self.fit(Model::Intercept).ok(),
        };
        (self.cases.n() > 0).then(|| plot.figure(name))
    }
}

fn origin(relation: &Relation) -> Record {
    let mut record = Record::new("origin", &relation.x.name);
    record.count("n", relation.cases.n());
    if let Some(fit) = record.known(relation.fit(Model::Origin)) {
        let slope = fit.slope();
        record.number("slope", slope.estimate).number("slope_se", slope.se);
        record.number("t", slope.se.map(|se| slope.estimate / se));
        record.number("r2", fit.r2).number("adj_r2", fit.adj_r2).number("sigma", fit.sigma);
    }
    record
}

fn intercept(relation: &Relation) -> (Record, Record) {
    let mut record = Record::new("intercept", &relation.x.name);
    let mut example = Record::new(PREDICTION, &relation.x.name);
    if let Some(fit) = record.known(relation.fit(Model::Intercept)) {
        let (intercept, slope) = (&fit.coefficients[0], fit.slope());
        let left_out = record.known(fit.left_out_errors(&(0..relation.cases.n()).collect_vec()));
        record.number("intercept", intercept.estimate).number("intercept_se", intercept.se);
        record.p("intercept_p", intercept.p);
        record.number("slope", slope.estimate).number("slope_se", slope.se);
        record.number("r2", fit.r2).number("adj_r2", fit.adj_r2).number("sigma", fit.sigma);
        record
            .number("aic", fit.aic())
            .number("loo_rmse", left_out.map(|it| root_mean_square(&it)));
        let prediction = Line::new(&fit, &relation.x).predict(EXAMPLE_COVERAGE);
        example.number("fit", prediction.fit).interval("", prediction.interval);
    }
    (record, example)
}

fn rank(relation: &Relation) -> Record {
    let mut record = Record::new("rank", &relation.x.name);
    if let Some(tau_b) = record.known(relation.tau_b()) {
        record.number("kendall_tau_b", tau_b);
        record.number("spearman", spearman(&relation.x, &relation.y).ok());
    }
    record
}
