//! The `random` suite: random sequences of calls, which expect what was observed.

use adequacy_engine::Stop;
use adequacy_model::{Generation, RandomSettings};

use super::{Draft, MAX_CRASHES, Share};
use crate::shrinking::failing_test;
use crate::{Ending, Runner, regression_tests, select};

pub(super) fn draft(
    runner: &mut impl Runner,
    share: &Share,
    settings: RandomSettings,
    generation: &mut Generation,
) -> Result<Draft, Stop> {
    let findings = share.search(runner, settings)?;
    generation.sequences += findings.sequences;
    generation.functions += runner.api().functions.len();
    generation.uncalled.extend(findings.uncalled(runner.api()));

    let mut failing = Vec::new();
    for (crash, sequence) in findings.crashes.into_iter().take(MAX_CRASHES) {
        failing.extend(failing_test(runner, sequence, Ending::Crashed(crash))?);
    }
    let selected = select(&findings.candidates, share.tests());
    let sequences = selected.iter().map(|it| it.sequence.clone());
    let tests = regression_tests(runner, sequences, share.job.settings.seed)?;
    Ok(Draft { dropped: selected.len() - tests.len(), tests, failing })
}
