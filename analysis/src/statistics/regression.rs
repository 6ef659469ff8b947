//! Least-squares lines of mutation score on coverage, with their errors.

use std::f64::consts::TAU;

use linfa::Dataset;
use linfa::traits::Fit as _;
use linfa_linear::LinearRegression;
use ndarray::{Array1, Axis};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{Estimate, Inestimable, Point, columns};

/// Variation below this share of a column's magnitude is none. It is the tolerance of R's `lm`.
const CONSTANT_BELOW: f64 = 1e-7;
/// A residual or a distance from full leverage below this is rounding error.
const ROUNDING: f64 = 1e-12;
const PREDICTION_LEVEL: f64 = 0.95;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    /// `lm(Ma ~ 0 + C)`
    Origin,
    /// `lm(Ma ~ C)`
    Intercept,
}

#[derive(Clone, Debug)]
pub struct Fit {
    pub intercept: f64,
    pub slope: f64,
    /// As in R: centred with an intercept, uncentred through the origin.
    pub r2: f64,
    pub adj_r2: f64,
    /// Absent from a perfect fit, whose residuals are only rounding error.
    pub errors: Option<Errors>,
}

/// What the residuals say about a fit.
#[derive(Clone, Debug)]
pub struct Errors {
    pub sigma: f64,
    pub slope_se: f64,
    pub aic: f64,
    /// Absent if the line cannot be fitted without one of the subjects.
    pub loo_rmse: Option<f64>,
    coverage: Standardized,
    student: StudentsT,
}

impl Fit {
    pub fn new(model: Model, points: &[Point]) -> Estimate<Self> {
        let (coverage, mutation) = columns(points)?;
        let x = Standardized::new(model, coverage).ok_or(Inestimable::ConstantCoverage)?;
        let y = Standardized::new(model, mutation).ok_or(Inestimable::ConstantMutation)?;

        // Both columns are centred where the model has an intercept, so this line needs none.
        let dataset = Dataset::new(x.values.clone().insert_axis(Axis(1)), y.values.clone());
        let line = LinearRegression::new().with_intercept(false).fit(&dataset);
        let correlation = line.map_err(|_| Inestimable::ConstantCoverage)?.params()[0];
        let slope = correlation * y.norm / x.norm;
        if !slope.is_finite() {
            return Err(Inestimable::VanishingCoverage);
        }

        let residuals = (&y.values - &x.values * correlation) * y.norm;
        let n = points.len() as f64;
        let coefficients = if model == Model::Intercept { 2.0 } else { 1.0 };
        let freedom = n - coefficients;
        let r2 = correlation.powi(2).min(1.0);
        Ok(Self {
            intercept: y.centre - slope * x.centre,
            slope,
            r2,
            adj_r2: 1.0 - (1.0 - r2) * (freedom + 1.0) / freedom,
            errors: Errors::new(x, &residuals, freedom),
        })
    }

    pub fn predict(&self, coverage: f64) -> f64 {
        self.intercept + self.slope * coverage
    }
}

impl Errors {
    fn new(coverage: Standardized, residuals: &Array1<f64>, freedom: f64) -> Option<Self> {
        let n = residuals.len() as f64;
        let squares = residuals.dot(residuals);
        let sigma = (squares / freedom).sqrt();
        if sigma < ROUNDING {
            return None;
        }
        let slack = coverage.values.mapv(|x| 1.0 - coverage.centre_leverage - x * x);
        let left_out = residuals / &slack;
        let parameters = n - freedom + 1.0;
        Some(Self {
            sigma,
            slope_se: sigma / coverage.norm,
            aic: n * ((TAU * squares / n).ln() + 1.0) + 2.0 * parameters,
            loo_rmse: (slack.iter().all(|&slack| slack > ROUNDING))
                .then(|| (left_out.dot(&left_out) / n).sqrt()),
            coverage,
            student: StudentsT::new(0.0, 1.0, freedom).ok()?,
        })
    }

    /// The standard error of the line's height at a coverage. At 0 that is the intercept's.
    pub fn standard_error_at(&self, coverage: f64) -> f64 {
        let Standardized { centre, norm, centre_leverage, .. } = self.coverage;
        self.sigma * centre_leverage.sqrt().hypot((coverage - centre) / norm)
    }

    /// Half the width of the prediction interval for one new subject.
    pub fn prediction_margin(&self, coverage: f64) -> f64 {
        let quantile = self.student.inverse_cdf((1.0 + PREDICTION_LEVEL) / 2.0);
        quantile * self.sigma.hypot(self.standard_error_at(coverage))
    }

    /// The two-sided p-value of a t statistic.
    pub fn p_value(&self, t: f64) -> f64 {
        2.0 * self.student.sf(t.abs())
    }
}

/// A column as `centre + norm * values`, where `values` has length 1.
///
/// Path ratios can be as small as 1e-300, and their squares would all be 0.
#[derive(Clone, Debug)]
struct Standardized {
    centre: f64,
    norm: f64,
    values: Array1<f64>,
    /// The leverage of a subject at the centre: 1/n if the centre was estimated.
    centre_leverage: f64,
}

impl Standardized {
    /// None if the model finds no variation in the column.
    fn new(model: Model, column: Vec<f64>) -> Option<Self> {
        let length = |values: &Array1<f64>| values.fold(0.0, |sum: f64, &value| sum.hypot(value));
        let column = Array1::from(column);
        let (centre, centre_leverage) = match model {
            Model::Origin => (0.0, 0.0),
            Model::Intercept => (column.mean()?, 1.0 / column.len() as f64),
        };
        let centred = &column - centre;
        let norm = length(&centred);
        (norm > CONSTANT_BELOW * length(&column)).then(|| Self {
            centre,
            norm,
            values: centred / norm,
            centre_leverage,
        })
    }
}
