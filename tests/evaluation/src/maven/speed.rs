//! Times `adequacy` and PIT on the same mutants, and coverage against `mvn test`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use adequacy_model::Measurement;
use anyhow::{Result, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::checkout::Checkout;
use super::pit;
use crate::speed::{
    COVERAGE_HEADINGS, Scoreboard, Target, Timing, coverage, coverage_row, ours, stages,
};
use crate::subjects::Subjects;

/// The most mutants that are tried, without a matrix and with one.
const SAMPLES: [usize; 2] = [300, 60];
/// As short a wait for endless loops as the peers for Cargo have; the default is 4 s.
const SHORT_WAIT: &str = "-DtimeoutConstant=1000";

pub fn compare(subjects: &Subjects) -> Result<()> {
    let headings = format!("{0} | Stages | PIT: {0} | Ratio on the sample", Timing::HEADINGS);
    let mut first = Scoreboard::new("PIT", Target::FasterOnEach(2.0), &headings);
    let mut matrix = Scoreboard::new("PIT's full matrix", Target::Faster(3.0), &headings);
    let mut plain = Scoreboard::new("`mvn test`", Target::Within(2.0), COVERAGE_HEADINGS);
    for subject in subjects.after("harvest")? {
        let clean = subjects.copy(&subject)?;
        let (seconds, measurement) = coverage(subjects, clean.path(), &["--mutants=0"])?;
        let checkout = Checkout::like(subjects, &subject, &measurement)?;
        pit::fetch(&checkout)?;
        checkout.fetch(&["test"])?;
        checkout.reset(clean.path())?;
        let time = checkout.complete(checkout.maven(&["test"]))?.elapsed.as_secs_f64();
        plain.add(&subject, coverage_row(measurement.size.unwrap_or_default().loc, seconds, time));

        let all = subjects.remembered(&format!("mutants of {}", subject.key()), || {
            checkout.reset(clean.path())?;
            pit::count(&checkout, subjects.study.mutation.operators)
        })?;
        for (board, is_matrix) in [(&mut first, false), (&mut matrix, true)] {
            checkout.reset(clean.path())?;
            let sample = Sample::of(&measurement, &all, SAMPLES[usize::from(is_matrix)]);
            board.add(&subject, race(subjects, clean.path(), &checkout, &sample, is_matrix)?);
        }
    }
    Scoreboard::publish(&[first, matrix, plain])
}

/// Whole source files, since that is what both tools can be told.
struct Sample {
    classes: Vec<String>,
    excluded_files: BTreeSet<String>,
    scale: f64,
}

impl Sample {
    /// Takes each file that still fits, in the order of a hash. `mutants` are by outermost class.
    fn of(measurement: &Measurement, mutants: &BTreeMap<String, usize>, most: usize) -> Self {
        let mut files = BTreeMap::<_, BTreeSet<_>>::new();
        for function in &measurement.functions {
            let class =
                function.name.rsplit_once('.').and_then(|(class, _)| class.split('$').next());
            files.entry(&function.file).or_default().extend(class);
        }
        let mut files = Vec::from_iter(files);
        files.sort_by_key(|(file, _)| xxh3_64(file.as_bytes()));
        let (mut classes, mut excluded_files, mut taken) = (Vec::new(), BTreeSet::new(), 0);
        for (file, its_classes) in files {
            let count: usize = its_classes.iter().filter_map(|&class| mutants.get(class)).sum();
            if taken + count <= most {
                classes
                    .extend(its_classes.iter().flat_map(|it| [it.to_string(), format!("{it}$*")]));
                taken += count;
            } else {
                excluded_files.insert(file.clone());
            }
        }
        Self {
            classes,
            excluded_files,
            scale: mutants.values().sum::<usize>() as f64 / taken as f64,
        }
    }
}

fn race(
    subjects: &Subjects,
    folder: &Path,
    checkout: &Checkout,
    sample: &Sample,
    is_matrix: bool,
) -> Result<(String, f64)> {
    let options = sample.excluded_files.iter().map(|file| format!("--exclude={file}"));
    let options = Vec::from_iter(options.chain(is_matrix.then(|| "--matrix".to_owned())));
    let (ours, measurement) =
        ours(subjects, folder, &Vec::from_iter(options.iter().map(String::as_str)))?;
    let ours = Timing { scale: sample.scale, ..ours };

    let classes = format!("-DtargetClasses={}", sample.classes.join(","));
    let options =
        [SHORT_WAIT, "-DtargetTests=*", &classes, &format!("-DfullMutationMatrix={is_matrix}")];
    let (mutants, finished) = pit::run(checkout, subjects.study.mutation.operators, &options)?;
    let peer = Timing {
        viable: mutants.len(),
        detected: mutants.iter().filter(|mutant| mutant.detected).count(),
        uncovered: Some(mutants.iter().filter(|it| it.status == "NO_COVERAGE").count()),
        wall: finished.elapsed.as_secs_f64(),
        mutating: pit::seconds_on_mutants(&finished.output)?,
        scale: sample.scale,
    };
    ensure!(
        ours.viable.abs_diff(peer.viable) * 100 <= peer.viable,
        "the two tools did not try the same mutants"
    );
    let cells = [
        ours.cells(),
        stages(&ours, &measurement),
        peer.cells(),
        format!("{:.2}", peer.wall / ours.wall),
    ];
    Ok((cells.join(" | "), peer.seconds() / ours.seconds()))
}
