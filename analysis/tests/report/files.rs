//! Checks the score, the table and the page against their definitions.

use adequacy_analysis::{Row, Score, report};
use adequacy_model::*;

use crate::against_r::reference_subjects;
use crate::study::{Study, failed, mutants, records, subject};

fn mutants_of_every_status() -> Vec<Mutant> {
    use MutantStatus::*;
    let counts =
        [(Killed, 1), (Timeout, 2), (OutOfMemory, 3), (Survived, 4), (Uncovered, 6), (Unviable, 7)];
    counts.into_iter().flat_map(|(status, count)| mutants(status, count)).collect()
}

#[test]
fn the_score_is_detected_over_viable_mutants() {
    let score = Score::new(&mutants_of_every_status());
    assert_eq!((score.detected(), score.viable(), score.ratio()), (6, 16, Some(0.375)));
    assert_eq!(Score::new(&mutants(MutantStatus::Unviable, 3)).ratio(), None);
}

#[test]
fn the_table_has_ratios_then_counts_then_times() {
    let tally = |covered, total| Tally { covered, total };
    let function = |path| Function {
        name: "f".into(),
        file: "src/lib.rs".into(),
        line: 1,
        coverage: Coverage { path, ..Coverage::default() },
    };
    let test = |status| Test { name: "t".into(), target: "lib".into(), status, log: None };
    let unmeasured = |lines| Unmeasured {
        file: "src/lib.rs".into(),
        line: 1,
        lines,
        functions: 0,
        reason: UnmeasuredReason::InsideMacro,
    };
    let measured = Measurement {
        coverage: Coverage {
            statement: tally(1, 3.0),
            block: tally(2, 4.0),
            branch: tally(0, 0.0),
            path: tally(2, 5.0),
        },
        functions: vec![function(tally(1, 1.0)), function(tally(1, 4.0))],
        tests: [TestStatus::Passed, TestStatus::Passed, TestStatus::Flaky].map(test).into(),
        mutants: mutants_of_every_status(),
        sample: Sample { population: 40, size: 16, cut_short: true },
        withdrawn: vec![mutants(MutantStatus::Killed, 1).remove(0).mutation],
        unmeasured: vec![unmeasured(4), unmeasured(6)],
        seconds: [(Stage::Build, 2.5)].into(),
        ..subject("measured", 0, 0.0, 0)
    };
    let red = Measurement {
        tests: vec![test(TestStatus::Failed)],
        ..failed("red", Stage::Tests, Reason::NoPassingTests)
    };
    let unfetched =
        Measurement { size: None, ..failed("unfetched", Stage::Fetch, Reason::BadArchive) };
    assert_eq!(Study::of(&[measured, red, unfetched]).table(), include_str!("reference/table.csv"));
}

#[test]
fn names_stay_text() {
    let names = ["\t=1", "+1", "-1", "<script>", "=1+1", "@SUM(A1)", "a,\"b\"\nc"];
    let study = Study::named("=<script>", &names.map(|name| subject(name, 1, 2.0, 5)));
    let table = records(&study.table());
    let cells: Vec<_> = table.iter().map(|row| &row["project"]).collect();
    assert_eq!(cells, ["'\t=1", "'+1", "'-1", "<script>", "'=1+1", "'@SUM(A1)", "a,\"b\"\nc"]);
    assert_eq!(table[0]["corpus"], "'=<script>");
    assert!(study.page().contains(">&#60;script&#62;<"));
    assert!(!study.page().contains("<script"));
}

#[test]
fn the_page_holds_the_figures_and_each_failure() {
    let mut subjects = reference_subjects();
    subjects.push(failed("broken", Stage::Build, Reason::CompileError));
    let study = Study::of(&subjects);
    assert!(study.page().contains("Subjects measured: 14 of 15."));
    assert!(study.page().contains("failed at build: compile-error"));
    for (criterion, n) in [("statement", 13), ("block", 13), ("branch", 12), ("path", 13)] {
        let figure = study.file(&format!("figures/organic-all-{criterion}.svg"));
        assert!(study.page().contains(&figure));
        // A bubble is a disc and its outline, and four of them are the key to sizes.
        assert_eq!(figure.matches("<circle").count(), 2 * (n + 4), "{criterion}");
    }
}

#[test]
fn the_order_of_rows_changes_no_byte() {
    let mut subjects = reference_subjects();
    let forwards = Study::of(&subjects).everything();
    subjects.reverse();
    assert_eq!(Study::of(&subjects).everything(), forwards);
}

#[test]
fn a_file_that_cannot_be_written_is_named() {
    let not_a_folder = tempfile::NamedTempFile::new().unwrap();
    let store = Store::new(not_a_folder.path(), "study");
    let error = report(&[Row::new("c", &subject("a", 1, 2.0, 5))], &store, "study").unwrap_err();
    assert!(error.to_string().starts_with(&format!("cannot write {}", store.table().display())));
}
