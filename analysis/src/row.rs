//! A measurement reduced to the few numbers that the table and the analysis need.

use std::collections::BTreeMap;

use adequacy_model::{
    Coverage, Criterion, Ecosystem, Measurement, Outcome, Reason, Sample, Size, Stage, Suite,
    TestStatus,
};
use strum::VariantArray;

use crate::Score;
use crate::statistics::Point;

/// One subject and suite. Its size does not grow with the subject's.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub(crate) project: String,
    pub(crate) corpus: String,
    pub(crate) ecosystem: Ecosystem,
    pub(crate) suite: Suite,
    pub(crate) size: Option<Size>,
    pub(crate) outcome: Result<Measured, (Stage, Reason)>,
    /// Absent if the subject failed before its tests were known.
    pub(crate) tests: Option<Tests>,
    pub(crate) seconds: BTreeMap<Stage, f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Measured {
    pub coverage: Coverage,
    pub path_mean: Option<f64>,
    pub unmeasured_share: Option<f64>,
    pub unstable: bool,
    pub score: Score,
    pub sample: Sample,
    pub withdrawn: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tests {
    pub by_status: BTreeMap<TestStatus, u64>,
    pub dropped_targets: u64,
}

impl Row {
    pub fn new(corpus: &str, measurement: &Measurement) -> Self {
        let outcome = match &measurement.outcome {
            Outcome::Measured => Ok(Measured::new(measurement)),
            Outcome::Failed(failure) => Err((failure.stage, failure.reason)),
        };
        let tests_known = outcome.is_ok()
            || !measurement.tests.is_empty()
            || !measurement.dropped_targets.is_empty();
        Self {
            project: measurement.project.clone(),
            corpus: corpus.to_owned(),
            ecosystem: measurement.ecosystem,
            suite: measurement.suite,
            size: measurement.size,
            outcome,
            tests: tests_known.then(|| Tests::new(measurement)),
            seconds: measurement.seconds.clone(),
        }
    }

    pub(crate) fn measured(&self) -> Option<&Measured> {
        self.outcome.as_ref().ok()
    }

    pub(crate) fn failure(&self) -> Option<(Stage, Reason)> {
        self.outcome.as_ref().err().copied()
    }

    pub(crate) fn loc(&self) -> Option<u64> {
        Some(self.size?.loc)
    }

    pub(crate) fn coverage(&self, criterion: Criterion) -> Option<f64> {
        self.measured()?.coverage.of(criterion).ratio()
    }

    pub(crate) fn mutation(&self) -> Option<f64> {
        self.measured()?.score.ratio()
    }

    pub(crate) fn point(&self, criterion: Criterion) -> Option<Point> {
        Some(Point { coverage: self.coverage(criterion)?, mutation: self.mutation()? })
    }
}

impl Measured {
    fn new(measurement: &Measurement) -> Self {
        let paths: Vec<f64> =
            measurement.functions.iter().filter_map(|f| f.coverage.path.ratio()).collect();
        let unmeasured: u64 = measurement.unmeasured.iter().map(|code| code.lines).sum();
        let loc = measurement.size.map_or(0, |size| size.loc);
        Self {
            coverage: measurement.coverage,
            path_mean: (!paths.is_empty()).then(|| paths.iter().sum::<f64>() / paths.len() as f64),
            unmeasured_share: (loc > 0).then(|| unmeasured as f64 / loc as f64),
            unstable: measurement.unstable,
            score: Score::new(&measurement.mutants),
            sample: measurement.sample,
            withdrawn: measurement.withdrawn.len() as u64,
        }
    }
}

impl Tests {
    fn new(measurement: &Measurement) -> Self {
        let count = |status| measurement.tests.iter().filter(|t| t.status == status).count() as u64;
        Self {
            by_status: TestStatus::VARIANTS.iter().map(|&status| (status, count(status))).collect(),
            dropped_targets: measurement.dropped_targets.len() as u64,
        }
    }
}
