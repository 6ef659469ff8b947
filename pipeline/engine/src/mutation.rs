//! Draws the sample of mutants, and gives each its verdict.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use adequacy_model::{Cause, Measurement, Mutant, MutantStatus, Reason, Sample, Stage, Verdict};
use adequacy_sandbox::Breach;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::baseline::{Baseline, Cost};
use crate::journal::Journal;
use crate::slots::{Workers, in_parallel};
use crate::{Budget, Candidate, Job, Program, Run, Stop, Switch, Worker};

/// Most killers are among the cheapest tests, and a survivor runs each of these twice.
const SCREENED_TESTS: usize = 32;

impl From<Cost> for Budget {
    /// Generous, because a mutant that only disables a cache or a fast path is slow but passes.
    fn from(baseline: Cost) -> Self {
        Self {
            steps: baseline.steps.saturating_mul(25).saturating_add(10_000_000),
            clock: baseline.elapsed * 10 + Duration::from_secs(3),
        }
    }
}

pub(crate) fn run<W: Worker>(
    job: &Job,
    program: &Program,
    baseline: &Baseline,
    workers: &Workers<W>,
    measurement: &mut Measurement,
) -> Result<(), Stop> {
    let sample = sample(&program.mutants, job.settings.seed, job.settings.limits.mutants);
    let journal = job.journal.map(|path| Journal::open(path, measurement, &sample));
    let journal = journal.transpose()?.unwrap_or_default();
    job.charge(Stage::Mutate, journal.spent);
    let verdicts = in_parallel(job, Stage::Mutate, sample.len(), workers, |worker, next| {
        if let Some(verdict) = journal.verdicts.get(&next) {
            return Ok(Some(verdict.clone()));
        }
        let verdict = judge(job, baseline, worker, sample[next])?;
        verdict.iter().try_for_each(|verdict| journal.record(next, verdict))?;
        Ok(verdict)
    })?;
    let size = verdicts.iter().filter(|verdict| verdict.status != MutantStatus::Unviable).count();
    let has_switch = |mutant: &&Candidate| mutant.switch.is_some();
    let unloadable = sample[..verdicts.len()].iter().copied().filter(has_switch).count() - size;
    measurement.sample = Sample {
        population: program.mutants.iter().filter(has_switch).count() - unloadable,
        size,
        cut_short: verdicts.len() < sample.len(),
    };
    if measurement.sample.cut_short && measurement.sample.size == 0 {
        let log = "time ran out before the first mutant had a verdict";
        return Err(Stop::subject(Stage::Mutate, Reason::TimeLimit, log));
    }
    let judged = sample.iter().zip(verdicts);
    let mutants =
        judged.map(|(mutant, verdict)| Mutant { mutation: mutant.mutation.clone(), verdict });
    measurement.mutants = mutants.collect();
    measurement.mutants.sort_by(|Mutant { mutation: a, .. }, Mutant { mutation: b, .. }| {
        (&a.file, a.line, &a.change, &a.id).cmp(&(&b.file, b.line, &b.change, &b.id))
    });
    Ok(())
}

/// Mutants in the order of their seeded hash, up to the `size`th viable one.
fn sample(mutants: &[Candidate], seed: u64, size: Option<usize>) -> Vec<&Candidate> {
    let mut order: Vec<_> = mutants.iter().collect();
    order.sort_by_cached_key(|mutant| xxh3_64_with_seed(mutant.mutation.id.as_bytes(), seed));
    let mut wanted = size.unwrap_or(usize::MAX);
    order.retain(|mutant| {
        let keep = wanted > 0;
        wanted = wanted.saturating_sub(mutant.switch.is_some().into());
        keep
    });
    order
}

/// There is no verdict if the subject's time runs out first.
fn judge<W: Worker>(
    job: &Job,
    baseline: &Baseline,
    worker: &mut W,
    mutant: &Candidate,
) -> Result<Option<Verdict>, Stop> {
    let Some(switch) = mutant.switch else { return Ok(Some(MutantStatus::Unviable.into())) };
    let Some(tests) = baseline.threats.get(&switch) else {
        return Ok(Some(MutantStatus::Uncovered.into()));
    };
    let mut verdict = Verdict::from(MutantStatus::Survived);
    let matrix = job.settings.mutation.matrix;
    for (test, attempt) in attempts::<W>(tests, baseline.tests_share_state, matrix) {
        if Instant::now() >= job.deadline() {
            return Ok(None);
        }

        let (status, cause) = match attempt(worker, test, switch, baseline.costs[test].into())? {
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
        if !matrix {
            break;
        }
    }
    verdict.killed_by.sort_unstable();

    Ok(Some(verdict))
}

type Attempt<W> = fn(&mut W, usize, Switch, Budget) -> Result<Run, Stop>;

/// The runs that decide a mutant, in order. `tests` come cheapest first.
fn attempts<W: Worker>(
    tests: &[usize],
    share_state: bool,
    matrix: bool,
) -> Vec<(usize, Attempt<W>)> {
    let each = |tests: &[usize], attempt: Attempt<W>| {
        Vec::from_iter(tests.iter().map(|&it| (it, attempt)))
    };
    if !share_state {
        return each(tests, W::try_mutant);
    }
    // What one test leaves can hide a mutant from the next, so only their own order is sure.
    let in_order = Vec::from_iter(BTreeSet::from_iter(tests.iter().copied()));
    let screened = if matrix { 0 } else { SCREENED_TESTS.min(tests.len()) };
    [each(&tests[..screened], W::screen), each(&in_order, W::try_mutant)].concat()
}
