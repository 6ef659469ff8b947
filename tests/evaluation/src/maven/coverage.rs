//! Checks lines and branches against JaCoCo, which misses what ran just before an exception.

use std::collections::BTreeMap;

use adequacy_model::{Coverage, Tally};
use anyhow::{Result, ensure};

use super::jacoco::{self, Counts};
use crate::subjects::Subjects;

const SUBJECTS: usize = 5;

/// The methods of one name that start on one line. Nearly always there is one.
#[derive(Default)]
struct Pair {
    ours: Counts,
    theirs: Counts,
    cut_short: bool,
}

pub fn check(subjects: &Subjects) -> Result<()> {
    let (all, mut agreeing) = (subjects.after("harvest")?, 0);
    println!(
        "| Subject | Methods | Lines | JaCoCo's | Branches | JaCoCo's | Methods cut short | Of them, covered more | Unexplained |"
    );
    println!("|{}", " --- |".repeat(9));
    for subject in &all {
        let measurement = subjects.measure(subjects.copy(subject)?.path(), &["--mutants=0"])?;
        let reference = jacoco::reference(subjects, subject, &measurement)?;
        let mut pairs = BTreeMap::<_, Pair>::new();
        for function in &measurement.functions {
            let pair = pairs.entry((&function.name, function.line)).or_default();
            add(&mut pair.ours, counts(&function.coverage));
        }
        for method in &reference.methods {
            let pair = pairs.entry((&method.name, method.line)).or_default();
            add(&mut pair.theirs, method.counts);
            pair.cut_short |= method.cut_short;
        }

        let (mut notes, mut explained, mut unexplained, mut slack) = (Vec::new(), 0, 0, [0; 2]);
        for ((name, line), Pair { ours, theirs, cut_short }) in &pairs {
            let finding = match surplus(*ours, *theirs) {
                Some([0, 0]) => continue,
                Some([lines, branches]) if *cut_short => {
                    (explained, slack) = (explained + 1, [slack[0] + lines, slack[1] + branches]);
                    "cut short"
                }
                _ => {
                    unexplained += 1;
                    "UNEXPLAINED"
                }
            };
            notes.push(format!("{finding}: {name}:{line} | {}", cells(*ours, *theirs)));
        }
        // Methods can share lines, so the whole is not their sum.
        let (ours, theirs) = (counts(&measurement.coverage), reference.counts);
        if !surplus(ours, theirs).is_some_and(|more| more[0] <= slack[0] && more[1] == slack[1]) {
            notes.push("UNEXPLAINED: the counts of the whole subject".to_owned());
            unexplained += 1;
        }
        let cut_short = pairs.values().filter(|pair| pair.cut_short).count();
        println!(
            "| {} | {} | {} | {cut_short} | {explained} | {unexplained} |",
            subject.project,
            reference.methods.len(),
            cells(ours, theirs)
        );
        notes.iter().for_each(|note| println!("    {note}"));
        agreeing += usize::from(unexplained == 0);
    }
    ensure!(
        agreeing >= SUBJECTS,
        "only {agreeing} subjects differ from JaCoCo by exceptions alone"
    );
    Ok(())
}

fn counts(coverage: &Coverage) -> Counts {
    [coverage.statement, coverage.branch]
}

fn add(sum: &mut Counts, more: Counts) {
    *sum = [sum[0] + more[0], sum[1] + more[1]];
}

/// How much more we cover, unless a total differs or we cover less.
fn surplus(ours: Counts, theirs: Counts) -> Option<[u64; 2]> {
    let more = |a: Tally, b: Tally| a.covered.checked_sub(b.covered).filter(|_| a.total == b.total);
    Some([more(ours[0], theirs[0])?, more(ours[1], theirs[1])?])
}

fn cells(ours: Counts, theirs: Counts) -> String {
    let tallies = [ours[0], theirs[0], ours[1], theirs[1]];
    tallies.map(|tally| format!("{} of {}", tally.covered, tally.total)).join(" | ")
}
