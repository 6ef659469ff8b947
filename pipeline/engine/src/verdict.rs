//! Tries one mutant on the tests that might detect it, in an order that depends on no clock.

use std::collections::BTreeSet;
use std::time::Instant;

use adequacy_model::{Cause, MutantStatus, Verdict};
use adequacy_sandbox::Breach;

use crate::baseline::{Baseline, Cost};
use crate::{Budget, Candidate, Job, Program, Run, Sharing, Stop, Switch, Worker};

/// A test of fewer steps takes less time than its process does to start.
const QUICK_STEPS: u64 = 20_000;
const LARGEST_BATCH: usize = 256;

/// One step towards a verdict.
#[derive(Debug, PartialEq)]
enum Attempt<'a> {
    Screen(usize),
    Try(usize),
    /// All at once, and one by one unless all pass.
    Batch(&'a [usize]),
}

/// There is no verdict if the subject's time runs out first.
pub(crate) fn judge(
    job: &Job,
    program: &Program,
    baseline: &Baseline,
    worker: &mut impl Worker,
    mutant: &Candidate,
) -> Result<Option<Verdict>, Stop> {
    let Some(switch) = mutant.switch else { return Ok(Some(MutantStatus::Unviable.into())) };
    let Some(tests) = baseline.threats.get(&switch) else {
        return Ok(Some(MutantStatus::Uncovered.into()));
    };
    let matrix = job.settings.mutation.matrix;
    let mut attempts = match program.sharing {
        Sharing::Usual => in_order(tests, matrix),
        Sharing::Harmless => in_batches(tests, &baseline.costs),
        Sharing::Never => tests.iter().copied().map(Attempt::Try).collect(),
    };
    attempts.reverse();
    let (mut verdict, mut is_endless) = (Verdict::from(MutantStatus::Survived), false);
    while let Some(attempt) = attempts.pop().filter(|_| matrix || verdict.killed_by.is_empty()) {
        if Instant::now() >= job.deadline() {
            return Ok(None);
        }
        // A matrix would wait for the same loop in hundreds of tests.
        let budget = |test: usize| match Budget::from(baseline.costs[test]) {
            budget if is_endless => budget.brief(),
            budget => budget,
        };
        let (test, run) = match attempt {
            Attempt::Screen(_) if !verdict.killed_by.is_empty() => continue,
            Attempt::Screen(test) => match worker.screen(test, switch, budget(test))? {
                Some(run) => (test, run),
                None => continue,
            },
            Attempt::Try(test) => (test, worker.try_mutant(test, switch, budget(test))?),
            Attempt::Batch(tests) => {
                if !all_pass(worker, baseline, tests, switch)? {
                    attempts.extend(tests.iter().rev().copied().map(Attempt::Try));
                }
                continue;
            }
        };
        let (status, cause) = match run {
            Run::Passed | Run::Ignored | Run::Flaky => continue,
            Run::Unviable => return Ok(Some(MutantStatus::Unviable.into())),
            Run::Stopped(Breach::Deadline) => return Ok(None),
            Run::Failed(cause) => (MutantStatus::Killed, Some(cause)),
            Run::Stopped(Breach::Processes | Breach::Disk) => {
                (MutantStatus::Killed, Some(Cause::Crash))
            }
            Run::OverBudget | Run::Stopped(Breach::Clock | Breach::Output) => {
                (MutantStatus::Timeout, None)
            }
            Run::Stopped(Breach::Memory) => (MutantStatus::OutOfMemory, None),
        };
        if verdict.killed_by.is_empty() {
            (verdict.status, verdict.cause) = (status, cause);
        }
        verdict.killed_by.push(test);
        is_endless |= status != MutantStatus::Killed;
    }
    verdict.killed_by.sort_unstable();
    Ok(Some(verdict))
}

fn all_pass(
    worker: &mut impl Worker,
    baseline: &Baseline,
    tests: &[usize],
    switch: Switch,
) -> Result<bool, Stop> {
    let costs = Vec::from_iter(tests.iter().map(|&test| baseline.costs[test]));
    worker.all_pass(tests, switch, Budget::of_batch(&costs))
}

/// What one test leaves can hide a mutant from the next, so only their own order is sure. Most
/// killers are among the cheapest, which go first, though a survivor then runs them twice.
fn in_order(cheapest_first: &[usize], matrix: bool) -> Vec<Attempt<'_>> {
    let cheapest = cheapest_first.iter().take((cheapest_first.len() / 4).clamp(3, 32));
    let screening = cheapest.copied().map(Attempt::Screen);
    let all = BTreeSet::from_iter(cheapest_first.iter().copied()).into_iter().map(Attempt::Try);
    // A matrix needs them only for a mutant that would else survive, so as to give the same status.
    if matrix { all.chain(screening).collect() } else { screening.chain(all).collect() }
}

/// Each test that passes makes a kill by the next less likely, so the batches grow.
fn in_batches<'a>(cheapest_first: &'a [usize], costs: &[Cost]) -> Vec<Attempt<'a>> {
    let quick = cheapest_first.partition_point(|&test| costs[test].steps < QUICK_STEPS);
    let (mut attempts, mut done) = (Vec::new(), 0);
    while let Some(&next) = cheapest_first.get(done) {
        let size = (2 * done).min(LARGEST_BATCH).min(quick.saturating_sub(done));
        let (attempt, size) = match size {
            ..3 => (Attempt::Try(next), 1),
            _ => (Attempt::Batch(&cheapest_first[done..done + size]), size),
        };
        attempts.push(attempt);
        done += size;
    }
    attempts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_hold_every_test_once_and_in_order_and_no_slow_one() {
        for (count, quick) in
            (0..700).step_by(7).flat_map(|count| [(count, count), (count, count / 3)])
        {
            let cost = |test| Cost {
                steps: if test < quick { 1 } else { QUICK_STEPS },
                ..Cost::default()
            };
            let (tests, costs) = (Vec::from_iter(0..count), Vec::from_iter((0..count).map(cost)));
            let attempts = in_batches(&tests, &costs);
            let tried = attempts.iter().flat_map(|attempt| match attempt {
                Attempt::Batch(tests) if tests.iter().all(|&test| test < quick) => tests.to_vec(),
                Attempt::Try(test) => vec![*test],
                other => panic!("{other:?}"),
            });
            assert_eq!(Vec::from_iter(tried), tests);
            assert!(attempts.len() <= count - quick + 12);
        }
    }
}
