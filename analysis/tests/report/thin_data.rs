//! Checks that data which supports few statistics, or none, still gets a report.

use adequacy_model::{Reason, Stage};

use crate::study::{Study, failed, records, subject};

/// A study of `(covered, killed)` subjects, checked to hold only real numbers.
fn study(total: f64, subjects: &[(u64, usize)]) -> Study {
    let subjects: Vec<_> =
        subjects.iter().map(|&(covered, killed)| subject("s", covered, total, killed)).collect();
    let study = Study::of(&subjects);
    let everything = study.everything();
    let mut words = everything.split(|c: char| !c.is_alphabetic());
    assert!(!words.any(|word| word == "NaN" || word == "inf"), "{everything}");
    study
}

fn figures_of(study: &Study, analysis: &str) -> Vec<String> {
    let prefix = format!("{analysis} path ");
    study
        .estimates("all")
        .keys()
        .filter_map(|key| Some(key.strip_prefix(&prefix)?.into()))
        .collect()
}

#[track_caller]
fn assert_states(study: &Study, sentence: &str) {
    assert!(study.report.to_string().contains(sentence), "{}", study.report);
    assert!(study.page().contains(sentence));
}

#[test]
fn a_study_without_subjects_writes_headers() {
    let study = study(10.0, &[]);
    assert!(study.table().starts_with("project,corpus,"));
    assert_eq!(study.file("estimates.csv"), "suite,ecosystem,analysis,criterion,figure,value\n");
    assert_states(&study, "cannot be estimated");
}

#[test]
fn a_study_of_failures_lists_them() {
    let study = Study::of(&[failed("a", Stage::Tests, Reason::NoTests)]);
    assert!(study.report.to_string().contains("0 of 1 subjects measured"));
    assert_eq!(records(&study.table())[0]["reason"], "no-tests");
    assert_eq!(study.estimates("all")["origin path n"], 0.0);
}

#[test]
fn one_or_two_subjects_are_too_few() {
    for subjects in [&[(5, 4)][..], &[(5, 4), (9, 8)]] {
        let study = study(10.0, subjects);
        assert_states(&study, "path: cannot be estimated: fewer than 3 subjects");
        assert!(study.estimates("all").keys().all(|key| key.ends_with(" n")));
    }
}

#[test]
fn constant_coverage_leaves_the_line_through_the_origin() {
    let study = study(10.0, &[(1, 2), (1, 3), (1, 7)]);
    assert_states(&study, "intercept cannot be estimated: coverage does not vary");
    assert!((study.estimates("all")["origin path slope"] - 4.0).abs() < 1e-12);
    assert!(figures_of(&study, "intercept").is_empty() && figures_of(&study, "rank").is_empty());
}

#[test]
fn a_column_of_zeros_leaves_nothing() {
    let uncovered = study(10.0, &[(0, 2), (0, 3), (0, 7)]);
    assert_states(&uncovered, "path: cannot be estimated: coverage does not vary");
    let undetected = study(10.0, &[(2, 0), (3, 0), (7, 0)]);
    assert_states(&undetected, "path: cannot be estimated: the mutation score does not vary");
}

#[test]
fn a_perfect_fit_has_coefficients_and_no_errors() {
    let study = study(30.0, &[(1, 1), (3, 3), (7, 7), (9, 9)]);
    assert_eq!(figures_of(&study, "origin"), ["adj_r2", "n", "r2", "slope"]);
    assert_eq!(figures_of(&study, "intercept"), ["adj_r2", "intercept", "r2", "slope"]);
    assert_eq!(figures_of(&study, "predict_at_0.8"), ["fit"]);
    assert!((study.estimates("all")["intercept path slope"] - 3.0).abs() < 1e-12);
}

#[test]
fn a_line_that_hangs_on_one_subject_has_no_left_out_error() {
    let figures = figures_of(&study(10.0, &[(1, 2), (1, 3), (9, 7)]), "intercept");
    assert!(figures.contains(&"sigma".into()) && !figures.contains(&"loo_rmse".into()));
}

#[test]
fn criteria_with_equal_tau_share_a_place() {
    let estimates = study(10.0, &[(1, 2), (4, 1), (9, 7)]).estimates("all");
    assert_eq!([estimates["ranking statement place"], estimates["ranking path place"]], [1.0, 1.0]);
}

#[test]
fn tiny_ratios_change_only_the_scale_of_the_slope() {
    let subjects = [(1, 2), (4, 1), (5, 6), (9, 7)];
    let tiny = study(1e301, &subjects).estimates("all");
    for (key, ordinary) in study(10.0, &subjects).estimates("all") {
        if !key.starts_with("predict") {
            let expected = if key.contains("slope") { ordinary * 1e300 } else { ordinary };
            assert!((tiny[&key] / expected - 1.0).abs() < 1e-9, "{key}: {}", tiny[&key]);
        }
    }
}

#[test]
fn a_slope_past_the_largest_float_is_not_estimated() {
    let subjects = [(1.7e308, 0), (1.6e308, 4), (1.5e308, 10)];
    let study = Study::of(&subjects.map(|(total, killed)| subject("s", 1, total, killed)));
    assert_states(&study, "intercept cannot be estimated: coverage is too close to 0");
    assert!(study.estimates("all").values().all(|value| value.is_finite()));
}
