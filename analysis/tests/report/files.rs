//! Checks the score, the table and the page against their definitions.

use std::fs;

use adequacy_analysis::{About, Report, Row, Score};
use adequacy_model::*;

use crate::against_r::{REFERENCE, reference_rows};
use crate::study::{Study, failed, mutants, read, records, subject};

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
        places: Default::default(),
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
    assert_eq!(Study::of(&[measured, red, unfetched]).table, include_str!("reference/table.csv"));
}

#[test]
fn kills_are_counted_by_cause_and_operator_and_subsumed_only_in_a_matrix() {
    let kill = |operator, cause, killed_by: &[usize]| {
        let mut mutant = mutants(MutantStatus::Killed, 1).remove(0);
        mutant.mutation.operator = operator;
        (mutant.verdict.cause, mutant.verdict.killed_by) = (Some(cause), killed_by.to_vec());
        mutant
    };
    let mut measurement = subject("a", 1, 2.0, 0);
    measurement.mutants.extend([
        kill(Operator::Switch, Cause::Assertion, &[0]),
        kill(Operator::Switch, Cause::Assertion, &[0, 1]),
        kill(Operator::Math, Cause::Panic, &[1, 2]),
    ]);
    assert_eq!(records(&Study::of(&[measurement.clone()]).table)[0]["subsuming"], "");
    measurement.provenance.settings.mutation.matrix = true;
    let study = Study::of(&[measurement]);
    let row = &records(&study.table)[0];
    let columns = [
        "kills_assertion",
        "kills_panic",
        "detected_math",
        "viable_math",
        "viable_switch",
        "subsuming",
    ];
    assert_eq!(columns.map(|column| &row[column]), ["2", "1", "1", "11", "2", "2"]);
    assert_eq!(study.estimates("all")["subsuming_score all mean"], 2.0 / 12.0);
}

#[test]
fn names_stay_text() {
    let names = ["\t=1", "+1", "-1", "<script>", "=1+1", "@SUM(A1)", "a,\"b\"\nc"];
    let study = Study::of(&names.map(|name| subject(name, 1, 2.0, 5)));
    let table = records(&study.table);
    let cells: Vec<_> = table.iter().map(|row| &row["project"]).collect();
    assert_eq!(cells, ["'\t=1", "'+1", "'-1", "<script>", "'=1+1", "'@SUM(A1)", "a,\"b\"\nc"]);
    assert!(study.page().contains(">&#60;script&#62;<"));
    assert_eq!(study.page().matches("<script").count(), 1);
    assert!(study.files["README.md"].starts_with("# =&lt;script>: "));
}

#[test]
fn any_suite_or_ecosystem_name_is_safe_in_paths_latex_and_the_estimates() {
    let study = Study::of_table(include_str!("reference/names.csv"));
    let is_safe = |c: char| c.is_ascii_alphanumeric() || "-/.".contains(c);
    assert!(study.files.keys().all(|path| path.chars().all(is_safe) && !path.contains("..")));
    let plots = study.files.keys().filter(|path| path.ends_with("-statement.svg"));
    let plots = plots.filter(|path| !path.contains("residuals"));
    assert_eq!(
        Vec::from_iter(
            plots.map(|path| &path["figures/".len()..path.len() - "-statement.svg".len()])
        ),
        ["1-1-all-2", "1-1-all", "1-1-c", "1-1-script"]
    );
    assert!(study.files["estimates.csv"].contains("\n'=1+1,<script>,origin,statement,n,"));
    let named = &study.files["latex/1-1-all-2-influential-subjects.tex"];
    assert!(named.contains(r"statement & \textless{}script\textgreater{}a\_b\%=1+1 & "), "{named}");

    let macros = study.files["latex/macros.tex"].lines().skip(1);
    let mut names = Vec::from_iter(macros.map(|line| line.split(['{', '}']).nth(1).unwrap()));
    assert!(names.iter().all(|name| name[1..].chars().all(|c| c.is_ascii_alphabetic())));
    let defined = names.len();
    names.sort_unstable();
    names.dedup();
    assert_eq!(names.len(), defined);
}

#[test]
fn the_page_shows_each_ecosystem_and_the_pool_with_figures_that_need_no_font() {
    REFERENCE.assert_states("failed at build: compile-error");
    for ecosystem in ["all", "cargo", "maven"] {
        REFERENCE.assert_states(&format!("<h2 id=\"organic-{ecosystem}\">"));
        for criterion in ["statement", "block", "branch", "path"] {
            let figure = &REFERENCE.files[&format!("figures/organic-{ecosystem}-{criterion}.svg")];
            assert!(REFERENCE.page().contains(figure) && !figure.contains("<text"));
            assert!(figure.matches("<path").count() > 20, "the labels are outlined");
            // A bubble is a disc and its outline, and so is each size and ecosystem in the key.
            let n = REFERENCE.estimates(ecosystem)[&format!("origin {criterion} n")] as usize;
            let keys = if ecosystem == "all" { 6 } else { 4 };
            assert_eq!(figure.matches("<circle").count(), 2 * (n + keys), "{criterion}");
        }
    }
}

#[test]
fn a_macro_holds_its_estimate() {
    let tau = REFERENCE.estimates("maven")["rank block kendall_tau_b"];
    let definition = format!("\\newcommand{{\\OrganicMavenBlockTau}}{{{tau:.3}}}\n");
    assert!(REFERENCE.files["latex/macros.tex"].contains(&definition));
}

#[test]
fn neither_the_order_of_rows_nor_a_trip_through_the_table_changes_a_byte() {
    let mut rows = reference_rows();
    rows.reverse();
    assert!(Study::of_rows(&rows) == *REFERENCE);
    assert!(Study::of_table(&REFERENCE.table) == *REFERENCE);
}

#[test]
fn each_figure_is_written_in_three_formats_and_the_same_every_time() {
    let rows = [Row::new("c", &subject("a", 1, 2.0, 5))];
    let [first, second] = [(); 2].map(|()| {
        let folder = tempfile::tempdir().unwrap();
        Report::new(&rows, About::default()).write(folder.path()).unwrap();
        let figure = folder.path().join("figures/organic-all-path");
        ["svg", "png", "pdf"].map(|format| fs::read(figure.with_extension(format)).unwrap())
    });
    assert!(first == second);
    assert_eq!(first.each_ref().map(|bytes| &bytes[1..4]), [b"svg", b"PNG", b"PDF"]);
}

#[test]
fn a_file_that_cannot_be_written_is_named() {
    let not_a_folder = tempfile::NamedTempFile::new().unwrap();
    let error = Report::new(&[], About::default()).write(not_a_folder.path()).unwrap_err();
    assert!(
        error.to_string().starts_with(&format!("cannot write {}/", not_a_folder.path().display()))
    );
}

#[test]
fn a_report_removes_what_the_last_one_left_but_nothing_of_the_users() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let write = |suite: &str| {
        let rows = read(format!("suite,mutation,path\n{suite},0.5,0.5\n"), &Mapping::default());
        Report::new(&rows.unwrap(), About::default()).write(folder.path()).unwrap();
    };
    write("old");
    let users = ["figures/old-all-path.svg", "figures/old-all-mine.png", "latex/paper.tex"];
    users.iter().for_each(|name| fs::write(path(name), "mine").unwrap());
    let stale = ["figures/old-all-path.png", "latex/old-all-ranking.tex"].map(path);
    assert!(stale.iter().all(|file| file.exists()));
    write("new");
    assert!(!stale.iter().any(|file| file.exists()) && path("figures/new-all-path.png").exists());
    assert_eq!(users.map(|name| fs::read_to_string(path(name)).unwrap()), ["mine"; 3]);
}
