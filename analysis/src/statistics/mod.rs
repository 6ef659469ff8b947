//! Statistics of a mutation score against a coverage ratio, computed as base R does.

mod correlation;
mod regression;

pub use correlation::RankCorrelation;
pub use regression::{Fit, Model};

/// Two points always lie on a line and in some order, so they show nothing.
const FEWEST_POINTS: usize = 3;

/// One subject.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub coverage: f64,
    pub mutation: f64,
}

/// Why a statistic cannot be estimated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Inestimable {
    #[error("fewer than {FEWEST_POINTS} subjects")]
    TooFewSubjects,
    #[error("coverage does not vary")]
    ConstantCoverage,
    #[error("the mutation score does not vary")]
    ConstantMutation,
    #[error("coverage is too close to 0")]
    VanishingCoverage,
}

pub type Estimate<T> = Result<T, Inestimable>;

/// The coverage and mutation columns of enough points.
fn columns(points: &[Point]) -> Estimate<(Vec<f64>, Vec<f64>)> {
    if points.len() < FEWEST_POINTS {
        return Err(Inestimable::TooFewSubjects);
    }
    Ok(points.iter().map(|point| (point.coverage, point.mutation)).unzip())
}
