//! What real projects do to an instrument: each gets a right result or a named failure.

mod failures;
mod sources;
mod suites;

use adequacy_model::{Measurement, MutantStatus, Operator};

use crate::findings::statuses;
use crate::harness::{Site, fixture};

fn measure(name: &str) -> Measurement {
    Site::new().measure(&fixture(name), &[])
}

/// The fixtures put one sum at each place of interest, so these say what was mutated and tested.
fn sums(measurement: &Measurement) -> Vec<MutantStatus> {
    statuses(measurement, Operator::Math)
}
