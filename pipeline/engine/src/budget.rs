//! How long a test may go on under a mutant.

use std::time::Duration;

use crate::baseline::Cost;

const SPARE_STEPS: u64 = 10_000_000;
const SPARE_TIME: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// Calls and turns of loops.
    pub steps: u64,
    pub clock: Duration,
    baseline: Cost,
}

impl From<Cost> for Budget {
    /// Generous, because a mutant that only disables a cache or a fast path is slow but passes.
    fn from(baseline: Cost) -> Self {
        Self::of(baseline, SPARE_STEPS, SPARE_TIME)
    }
}

impl Budget {
    /// For a run whose end decides no mutant's status.
    pub fn brief(self) -> Self {
        Self::of(self.baseline, SPARE_STEPS / 100, SPARE_TIME / 6)
    }

    /// For a run that is made again, in full, if it does not pass.
    pub fn first(self) -> Self {
        Self { clock: self.baseline.elapsed * 3 + SPARE_TIME / 6, ..self.brief() }
    }

    /// For a run that need only get well past the point at which another failed. There is none if
    /// that would save little.
    pub fn past(self, steps: u64) -> Option<Self> {
        let Self { steps, .. } =
            Self::of(Cost { steps, ..self.baseline }, SPARE_STEPS / 10, SPARE_TIME);
        (steps < self.baseline.steps / 2).then_some(Self { steps, ..self })
    }

    /// Never more than any of its tests would get alone.
    pub(crate) fn of_batch(costs: &[Cost]) -> Self {
        let (steps, elapsed) = (costs.iter().map(|it| it.steps), costs.iter().map(|it| it.elapsed));
        let brief = Self::from(Cost { steps: steps.sum(), elapsed: elapsed.sum() }).brief();
        Self { steps: brief.steps.min(SPARE_STEPS), clock: brief.clock.min(SPARE_TIME), ..brief }
    }

    fn of(baseline: Cost, steps: u64, time: Duration) -> Self {
        let steps = baseline.steps.saturating_mul(25).saturating_add(steps);
        Self { steps, clock: baseline.elapsed * 10 + time, baseline }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_test_that_fails_early_is_run_in_part() {
        let part = |steps, failed_at| {
            Budget::from(Cost { steps, ..Cost::default() }).past(failed_at).map(|it| it.steps)
        };
        assert_eq!(part(50_000_000, 2000), Some(1_050_000));
        assert_eq!(part(50_000_000, 1_000_000), None);
        assert_eq!(part(2_000_000, 0), None);
    }
}
