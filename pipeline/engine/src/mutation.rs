//! Draws the sample of mutants, and gives each its verdict.

use adequacy_model::{Measurement, Mutant, MutantStatus, Reason, Sample, Stage};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::baseline::Baseline;
use crate::journal::Journal;
use crate::slots::{Workers, in_parallel};
use crate::verdict::judge;
use crate::{Candidate, Job, Program, Stop, Worker};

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
        let verdict = judge(job, program, baseline, worker, sample[next])?;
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
