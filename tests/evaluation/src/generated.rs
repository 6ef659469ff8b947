//! Judges random suites: whether they pass under the plain build tool, how much they cover and
//! kill, what they could not call, and whether feedback does better than none.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use adequacy_model::{
    Ecosystem, Generation, Measurement, MutantStatus, Obstacle, Outcome, Stage, Subject,
};
use anyhow::{Result, ensure};

use crate::maven::conformance::surefire;
use crate::plain;
use crate::subjects::Subjects;

const PASSING: f64 = 0.85;
const STATEMENTS: f64 = 0.55;
const MUTATION: f64 = 0.35;

/// A subject that gets no suite covers and kills nothing.
#[derive(Clone, Copy, Default)]
struct Figures {
    statements: f64,
    mutation: f64,
}

impl Figures {
    fn of(Measurement { coverage, mutants, .. }: &Measurement) -> Self {
        use MutantStatus::*;
        let count = |wanted: &[_]| {
            mutants.iter().filter(|it| wanted.contains(&it.verdict.status)).count() as f64
        };
        let detected = count(&[Killed, Timeout, OutOfMemory]);
        Self {
            statements: coverage.statement.ratio().unwrap_or_default(),
            mutation: detected / (detected + count(&[Survived, Uncovered])).max(1.0),
        }
    }

    fn medians(all: &[Self]) -> Self {
        Self {
            statements: median(all.iter().map(|it| it.statements)),
            mutation: median(all.iter().map(|it| it.mutation)),
        }
    }

    fn columns(self) -> String {
        format!("{:>11.1}%{:>11.1}%", 100.0 * self.statements, 100.0 * self.mutation)
    }
}

pub fn check(subjects: &Subjects) -> Result<()> {
    let (mut figures, mut seconds, mut shares) = (Vec::new(), Vec::new(), Vec::new());
    let (mut passing, mut functions, mut obstacles) = (0, 0, BTreeMap::<Obstacle, usize>::new());
    let all = subjects.after("run")?;
    println!(
        "{:<24}{:>6}{:>12}{:>12}{:>9}{:>14}{:>6}  plain",
        "subject", "tests", "statements", "mutation", "seconds", "not called", "bugs"
    );
    for subject in &all {
        let measurement = subjects.measurement(subject)?;
        let Generation { functions: listed, uncalled, crashes, .. } =
            measurement.generation.clone().unwrap_or_default();
        let verdict = match &measurement.outcome {
            Outcome::Failed(failure) => Err(anyhow::anyhow!("{failure}")),
            Outcome::Measured => passes_plain(subjects, subject, &measurement),
        };
        let (own, time) = (Figures::of(&measurement), measurement.seconds.get(&Stage::Generate));
        println!(
            "{:<24}{:>6}{}{:>9.0}{:>14}{:>6}  {}",
            subject.project,
            measurement.tests.len(),
            own.columns(),
            time.unwrap_or(&0.0),
            format!("{} of {listed}", uncalled.len()),
            crashes.len(),
            verdict.as_ref().map_or_else(|error| error.to_string(), |()| "passes".into()),
        );
        figures.push(own);
        seconds.extend(time);
        shares.extend((listed > 0).then(|| uncalled.len() as f64 / listed as f64));
        (passing, functions) = (passing + usize::from(verdict.is_ok()), functions + listed);
        uncalled.iter().for_each(|it| *obstacles.entry(it.reason).or_default() += 1);
    }
    let medians = Figures::medians(&figures);
    println!(
        "{:<30}{}{:>9.0}{:>13.1}%",
        "median",
        medians.columns(),
        median(seconds),
        100.0 * median(shares)
    );
    println!("\n{passing} of {} suites pass under the plain build tool", all.len());
    println!("Not called, of {functions} public functions:");
    for (obstacle, count) in obstacles {
        println!("{count:>7}{:>7.1}%  {obstacle}", 100.0 * count as f64 / functions as f64);
    }
    ensure!(passing as f64 >= PASSING * all.len() as f64, "too few suites pass");
    ensure!(medians.statements >= STATEMENTS, "the median coverage is too low");
    ensure!(medians.mutation >= MUTATION, "the median mutation score is too low");
    Ok(())
}

pub fn compare_feedback(subjects: &Subjects) -> Result<()> {
    let blind = subjects.amended("blind", "[random]\nfeedback = false\n")?;
    let (all, _) = (subjects.after("run")?, blind.after("run")?);
    let (mut with, mut without) = (Vec::new(), Vec::new());
    println!("{:<24}{:>24}{:>24}", "statements, mutation", "with feedback", "without");
    for subject in &all {
        let [a, b] = [subjects.measurement(subject)?, blind.measurement(subject)?]
            .map(|it| Figures::of(&it));
        println!("{:<24}{}{}", subject.project, a.columns(), b.columns());
        with.push(a);
        without.push(b);
    }
    let (a, b) = (Figures::medians(&with), Figures::medians(&without));
    println!("{:<24}{}{}\n", "median", a.columns(), b.columns());
    let tally = |name: &str, figure: fn(&Figures) -> f64| {
        let pairs = || with.iter().map(figure).zip(without.iter().map(figure));
        let (wins, losses) =
            (pairs().filter(|(a, b)| a > b).count(), pairs().filter(|(a, b)| a < b).count());
        println!("{name}: feedback is ahead on {wins} subjects and behind on {losses}");
        wins > losses && figure(&a) > figure(&b)
    };
    let ahead = [tally("statements", |it| it.statements), tally("mutation", |it| it.mutation)];
    ensure!(ahead == [true; 2], "feedback does not beat the same budget without it");
    Ok(())
}

/// With the suite in place of the subject's own tests, and what `generate` says that it needs.
fn passes_plain(subjects: &Subjects, subject: &Subject, measurement: &Measurement) -> Result<()> {
    let stored = subjects.generated(subject);
    let has_needs = measurement.generation.as_ref().is_some_and(|it| !it.needs.is_empty());
    let amend = |file: PathBuf, change: &dyn Fn(String) -> String| {
        let text = fs_err::read_to_string(&file)?;
        fs_err::write(file, if has_needs { change(text) } else { text })
    };
    let install = |root: &Path| -> Result<()> {
        for file in crate::maven::files(&stored, "") {
            let copy = root.join(file.strip_prefix(&stored)?);
            adequacy_model::write_atomically(&copy, &fs_err::read(file)?)?;
        }
        Ok(())
    };
    let (passed, log) = match subject.ecosystem {
        Ecosystem::Cargo => {
            let folder = subjects.copy(subject)?;
            install(folder.path())?;
            amend(folder.path().join("Cargo.toml"), &|it| {
                it + "\n[[test]]\nname = \"adequacy_random\"\n"
            })?;
            let output = plain::cargo(folder.path(), Duration::from_mins(15))
                .args(["test", "--test", "adequacy_random"])
                .env("CARGO_TARGET_DIR", subjects.out.join("plain"))
                .output()?;
            let printed = String::from_utf8_lossy(&output.stdout);
            let count = printed
                .rsplit_once("test result: ok. ")
                .and_then(|it| it.1.split(' ').next()?.parse().ok());
            (count.unwrap_or(0), String::from_utf8_lossy(&output.stderr).into_owned())
        }
        Ecosystem::Maven => {
            let methods = surefire(subjects, subject, |root| {
                crate::maven::files(root, "/src/test/")
                    .filter(|it| it.extension() == Some("java".as_ref()))
                    .try_for_each(fs_err::remove_file)?;
                amend(root.join("pom.xml"), &with_junit)?;
                install(root)
            })?;
            let failed: Vec<_> =
                methods.iter().filter(|(_, passed)| !**passed).map(|it| it.0).collect();
            (methods.len() - failed.len(), format!("{failed:?}"))
        }
    };
    ensure!(
        passed == measurement.tests.len(),
        "{passed} pass: {}",
        adequacy_model::Failure::end_of(&log)
    );
    Ok(())
}

fn with_junit(pom: String) -> String {
    let junit = "<dependency><groupId>junit</groupId><artifactId>junit</artifactId>\
                 <version>4.13.2</version><scope>test</scope></dependency>";
    // The project's own list is the one that is indented least.
    let lists = pom
        .match_indices("<dependencies>")
        .map(|(at, tag)| (at - pom[..at].rfind('\n').unwrap_or(0), at + tag.len()));
    match lists.min().filter(|(indentation, _)| *indentation <= 5) {
        Some((_, end)) => format!("{}{junit}{}", &pom[..end], &pom[end..]),
        None => {
            pom.replace("</project>", &format!("<dependencies>{junit}</dependencies></project>"))
        }
    }
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    let middle = |position: usize| values.get(position / 2).copied().unwrap_or(f64::NAN);
    (middle(values.len()) + middle(values.len().saturating_sub(1))) / 2.0
}
