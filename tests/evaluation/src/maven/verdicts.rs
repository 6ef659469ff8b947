//! Checks mutants and verdicts against PIT's, and settles each difference in a fresh JVM.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use adequacy_model::{Change, Measurement, Subject};
use adequacy_sandbox::{Breach, Command, End};
use anyhow::{Context, Result, bail, ensure};

use super::checkout::{Checkout, files};
use super::pit;
use crate::subjects::Subjects;
use crate::verdicts::{Reference, agrees};

const SUBJECTS: usize = 5;
const BAR: f64 = 0.99;

pub fn check(subjects: &Subjects) -> Result<()> {
    let all = subjects.after("harvest")?;
    println!("| Subject | Mutants | PIT's | In both | Verdicts agree | We are right | PIT is |");
    println!("|{}", " --- |".repeat(7));
    let (mut sums, mut agreeing) = ([0; 6], 0);
    for subject in &all {
        let counts = compare(subjects, subject)?;
        sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        agreeing += usize::from(shares(counts).iter().all(|share| *share >= BAR));
    }
    print_row("All", sums);
    let [ours, theirs, agreed] = shares(sums).map(|share| 100.0 * share);
    println!("\nPIT has {ours:.2}% of our mutants, and we have {theirs:.2}% of PIT's");
    println!("Detected or not agrees for {agreed:.2}% of those");
    ensure!(agreeing >= SUBJECTS, "only {agreeing} subjects have each share at {BAR} or more");
    // PIT errs on some subjects, so on all of them the fresh JVM is the judge.
    let [_, _, both, _, _, wrong] = sums.map(|sum| sum as f64);
    ensure!(1.0 - wrong / both >= BAR, "the fresh JVM contradicts {wrong} of our verdicts");
    Ok(())
}

/// Of our mutants and of PIT's, those in both tools; and of those, the ones with the same verdict.
fn shares(counts: [usize; 6]) -> [f64; 3] {
    let [ours, theirs, both, agreed, ..] = counts.map(|count| count as f64);
    [both / ours, both / theirs, agreed / both]
}

fn print_row(name: &str, counts: [usize; 6]) {
    println!("| {name} | {} |", counts.map(|count| count.to_string()).join(" | "));
}

/// Prints and gives a row of the table.
fn compare(subjects: &Subjects, subject: &Subject) -> Result<[usize; 6]> {
    let operators = subjects.study.mutation.operators;
    let built = subjects.out.join(format!("references/pit-{operators}-{}", subject.key()));
    let question = format!("{} {operators} on {} by {}", pit::GOAL, subject.key(), pit::PLUGIN);
    let option = format!("--operators={operators}");
    let measurement = &subjects.measure(subjects.copy(subject)?.path(), &[&option])?;
    let mutants = &measurement.mutants;
    let reference = subjects.remembered(&question, || {
        let checkout = Checkout::like(subjects, subject, measurement)?;
        pit::fetch(&checkout)?;
        let (mutants, _) = pit::run(&checkout, operators, &["-Dfeatures=+EXPORT"])?;
        adequacy_sandbox::clear_folder(&built)?;
        adequacy_sandbox::copy(checkout.path(), &built)?;
        Ok(mutants)
    })?;

    // The description tells the mutator, which the two sides name differently.
    let mut ours = BTreeMap::new();
    for mutant in mutants {
        let Change::Bytecode(it) = &mutant.mutation.change else { bail!("not a JVM mutant") };
        let key = (&it.class, &it.method, &it.descriptor, it.index, &it.description);
        ensure!(ours.insert(key, mutant).is_none(), "two mutants are {key:?}");
    }
    let mut referee = Referee { subjects, subject, measurement, built, ready: None };
    let (mut notes, mut both, mut we, mut they) = (Vec::new(), 0, 0, 0);
    for it in &reference {
        let (class, method, index) = (&it.mutated_class, &it.mutated_method, it.indexes.index[0]);
        let key = (class, method, &it.method_description, index, &it.description);
        let name = format!("{class}.{method}:{} at {index}, {}", it.line_number, it.description);
        let Some(status) = ours.remove(&key).map(|mutant| mutant.verdict.status) else {
            notes.push(format!("only PIT's: {name}"));
            continue;
        };
        both += 1;
        let theirs = if it.detected { Reference::Fails } else { Reference::Passes };
        if !agrees(status, theirs) {
            let fresh =
                subjects.remembered(&format!("{question} {key:?}"), || referee.judge(it))?;
            let right = agrees(status, fresh);
            *if right { &mut we } else { &mut they } += 1;
            let who = if right { "we are right" } else { "WE ARE WRONG" };
            notes.push(format!("{who}: {name}: {status}, PIT {}, fresh JVM {fresh:?}", it.status));
        }
    }
    notes.extend(ours.values().map(|mutant| format!("only ours: {}", mutant.mutation.id)));
    let counts = [mutants.len(), reference.len(), both, both - we - they, we, they];
    print_row(&subject.project, counts);
    notes.iter().for_each(|note| println!("    {note}"));
    Ok(counts)
}

/// Has plain Surefire run the whole suite on a class that PIT exported.
struct Referee<'a> {
    subjects: &'a Subjects,
    subject: &'a Subject,
    measurement: &'a Measurement,
    /// The subject as PIT's run left it.
    built: PathBuf,
    /// With the time that the suite takes unchanged.
    ready: Option<(Checkout, Duration)>,
}

impl Referee<'_> {
    const TEST: &'static [&'static str] = &["test", "-Dmaven.main.skip"];

    fn prepare(&self) -> Result<(Checkout, Duration)> {
        let checkout = Checkout::like(self.subjects, self.subject, self.measurement)?;
        checkout.reset(&self.built)?;
        checkout.fetch(Self::TEST)?;
        checkout.reset(&self.built)?;
        let usual = checkout.complete(checkout.maven(Self::TEST))?;
        Ok((checkout, usual.elapsed))
    }

    fn judge(&mut self, mutant: &pit::Mutant) -> Result<Reference> {
        let ready = self.ready.take().map_or_else(|| self.prepare(), Ok)?;
        let (checkout, usual) = self.ready.insert(ready);
        checkout.reset(&self.built)?;
        let name = format!("/target/classes/{}.class", mutant.mutated_class.replace('.', "/"));
        let class = files(checkout.path(), &name).next().context("the class was not built")?;
        fs_err::copy(mutant.exported(&self.built)?, class)?;
        let clock = Some(Duration::from_secs(10) + 2 * *usual);
        let finished = checkout.run(Command { clock, ..checkout.maven(Self::TEST) })?;
        Ok(match finished.end {
            End::Exited(0) => Reference::Passes,
            End::Stopped(Breach::Clock) => Reference::NeverEnds,
            End::Stopped(Breach::Memory | Breach::Output) => Reference::Fails,
            _ if finished
                .output
                .contains("goal org.apache.maven.plugins:maven-surefire-plugin") =>
            {
                Reference::Fails
            }
            end => bail!("Maven failed, but not in a test ({end:?}):\n{}", finished.output),
        })
    }
}
