//! Tells a suite so slow that an optimized build will pay for itself.
//!
//! Steps decide, so that a subject gets the same build on every machine.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// The steps that the tests of a baseline have taken so far, each in its first run.
#[derive(Default)]
pub struct Pace(AtomicU64);

impl Pace {
    pub const MOST_STEPS: u64 = 10_000_000;

    pub fn add(&self, steps: u64) {
        self.0.fetch_add(steps.min(Self::MOST_STEPS), Relaxed);
    }

    pub fn is_slow(&self) -> bool {
        self.0.load(Relaxed) >= Self::MOST_STEPS
    }
}
