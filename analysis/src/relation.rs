//! Everything that is estimated about the mutation score against one criterion.

use adequacy_model::Criterion;

use crate::Row;
use crate::statistics::{Estimate, Fit, Model, Point, RankCorrelation};

#[derive(Debug)]
pub(crate) struct Relation {
    pub criterion: Criterion,
    /// How many subjects have both the criterion and a mutation score.
    pub n: usize,
    pub origin: Estimate<Fit>,
    pub intercept: Estimate<Fit>,
    pub rank: Estimate<RankCorrelation>,
}

impl Relation {
    pub fn new(criterion: Criterion, rows: &[&Row]) -> Self {
        let points: Vec<Point> = rows.iter().filter_map(|row| row.point(criterion)).collect();
        Self {
            criterion,
            n: points.len(),
            origin: Fit::new(Model::Origin, &points),
            intercept: Fit::new(Model::Intercept, &points),
            rank: RankCorrelation::new(&points),
        }
    }

    pub fn tau_b(&self) -> Option<f64> {
        Some(self.rank.ok()?.kendall_tau_b)
    }

    pub fn origin_slope(&self) -> Option<f64> {
        Some(self.origin.as_ref().ok()?.slope)
    }

    pub fn origin_r2(&self) -> Option<f64> {
        Some(self.origin.as_ref().ok()?.r2)
    }

    pub fn centred_r2(&self) -> Option<f64> {
        Some(self.intercept.as_ref().ok()?.r2)
    }

    /// A sentence on what cannot be estimated and why, if anything.
    pub fn gap(&self) -> Option<String> {
        let causes = [
            ("τb", self.rank.as_ref().err()),
            ("the line through the origin", self.origin.as_ref().err()),
            ("the line with an intercept", self.intercept.as_ref().err()),
        ];
        let cause = causes.iter().find_map(|(_, cause)| *cause)?;
        let lost: Vec<&str> =
            causes.iter().filter_map(|(analysis, cause)| cause.and(Some(*analysis))).collect();
        Some(if lost.len() == causes.len() {
            format!("cannot be estimated: {cause}")
        } else {
            format!("{} cannot be estimated: {cause}", lost.join(" and "))
        })
    }
}
