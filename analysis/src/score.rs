//! The scoring policy: which verdicts count for a suite, and which against it.

use std::collections::BTreeMap;

use adequacy_model::{Mutant, MutantStatus};

/// The verdicts on some mutants, counted by status.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Score(BTreeMap<MutantStatus, u64>);

impl Score {
    pub fn new<'a>(mutants: impl IntoIterator<Item = &'a Mutant>) -> Self {
        let mut counts = BTreeMap::new();
        for mutant in mutants {
            *counts.entry(mutant.verdict.status).or_default() += 1;
        }
        Self(counts)
    }

    pub fn count(&self, status: MutantStatus) -> u64 {
        self.0.get(&status).copied().unwrap_or(0)
    }

    /// The mutants that were killed, timed out or ran out of memory.
    pub fn detected(&self) -> u64 {
        use MutantStatus::{Killed, OutOfMemory, Timeout};
        self.count(Killed) + self.count(Timeout) + self.count(OutOfMemory)
    }

    /// The mutants that compile, whether or not a test reaches them.
    pub fn viable(&self) -> u64 {
        self.0.values().sum::<u64>() - self.count(MutantStatus::Unviable)
    }

    /// The mutation score: detected over viable. 0 of 0 has none.
    pub fn ratio(&self) -> Option<f64> {
        (self.viable() > 0).then(|| self.detected() as f64 / self.viable() as f64)
    }
}
