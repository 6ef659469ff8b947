//! The tests that pass under `mvn test` count, whatever their framework, and no others.

use std::sync::LazyLock;

use adequacy_model::{Cause, Measurement, MutantStatus, TestStatus};

use super::{assert_tested, covered, measure, sum};
use crate::findings::test_status;

static ALL: LazyLock<Measurement> = LazyLock::new(|| measure("frameworks", &["--matrix"]));

#[track_caller]
fn assert_set_aside(name: &str, status: TestStatus) {
    let method = format!("Five.{name}");
    assert_eq!(test_status(&ALL, &format!("FiveTest#{name}")), status);
    assert_eq!(covered(&ALL, &method), "0/1 0/1 0/0 0/1");
    assert_eq!(sum(&ALL, &method).verdict.status, MutantStatus::Uncovered);
}

#[test]
fn junit_3_is_run_with_the_default_includes_of_an_old_surefire() {
    assert_tested(&ALL, "Three.sum", &["ThreeTest#testAdds"]);
}

#[test]
fn junit_4_is_run_beside_an_api_with_no_engine_and_a_warning_fails_no_build() {
    assert_tested(&ALL, "Mixed.sum", &["MixedTest#adds"]);
}

#[test]
fn a_junit_4_that_is_too_old_for_the_platform_is_run() {
    assert_tested(&ALL, "Old.sum", &["OldTest#adds"]);
}

#[test]
fn each_parameter_of_junit_4_is_a_test() {
    assert_eq!(test_status(&ALL, "FourTest#adds[0]"), TestStatus::Passed);
    assert_tested(&ALL, "Four.sum", &["FourTest#adds[1]"]);
}

#[test]
fn parameterized_dynamic_and_nested_tests_of_junit_5_are_run() {
    for kind in ["parameterized", "dynamic", "nested"] {
        assert_tested(&ALL, &format!("Five.{kind}"), &[kind]);
    }
}

#[test]
fn a_thousand_cases_of_one_junit_4_method_are_one_test() {
    assert_tested(&ALL, "Four.many", &["ManyTest#doubles"]);
    assert_eq!(ALL.tests.iter().filter(|it| it.name.starts_with("ManyTest#")).count(), 2);
}

#[test]
fn a_case_whose_name_differs_in_each_run_is_found_by_its_position() {
    assert_tested(&ALL, "Four.nameless", &["NamelessTest#doubles"]);
}

#[test]
fn a_case_is_also_found_by_its_position_on_a_platform_before_1_4() {
    assert_tested(&ALL, "Early.sum", &["EarlyTest#doubles"]);
}

#[test]
fn junit_4_is_replaced_by_a_version_that_an_old_vintage_engine_can_read() {
    assert_tested(&ALL, "Vintage.sum", &["VintageTest#adds"]);
}

#[test]
fn junit_6_is_run() {
    assert_tested(&ALL, "Six.sum", &["SixTest#adds"]);
}

#[test]
fn testng_is_run_with_its_data_providers() {
    assert_tested(&ALL, "Next.sum", &["NextTest#adds"]);
}

#[test]
fn a_test_whose_cases_are_broken_off_keeps_its_first_failure() {
    for method in ["Four.many", "Six.sum", "Next.sum"] {
        assert_eq!(sum(&ALL, method).verdict.cause, Some(Cause::Assertion), "{method}");
    }
}

#[test]
fn a_testng_method_runs_after_the_one_that_it_depends_on() {
    assert_tested(&ALL, "Next.dependent", &["NextTest#depends"]);
}

#[test]
fn a_test_that_needs_an_earlier_one_of_its_class_passes_and_kills() {
    assert_tested(&ALL, "Five.ordered", &["OrderedTest#second"]);
}

#[test]
fn a_red_test_is_recorded_and_neither_covers_nor_kills() {
    assert_set_aside("red", TestStatus::Failed);
}

#[test]
fn a_disabled_test_and_one_whose_assumption_fails_are_ignored() {
    assert_set_aside("disabled", TestStatus::Ignored);
    assert_set_aside("assumed", TestStatus::Ignored);
}

#[test]
fn a_test_whose_result_varies_is_flaky() {
    let mut flaky = ALL.tests.iter().filter(|it| it.status == TestStatus::Flaky).peekable();
    assert!(
        flaky.peek().is_some() && flaky.all(|it| it.name.contains("CoinTest")),
        "{:?}",
        ALL.tests
    );
}

#[test]
fn a_red_test_between_a_test_and_the_one_that_it_needs_does_not_fail_it() {
    assert_tested(&ALL, "Five.afterRed", &["AfterRedTest#second"]);
}

#[test]
fn an_excluded_category_of_junit_4_is_left_out() {
    let names = ALL.tests.iter().filter_map(|it| it.name.strip_prefix("CategoryTest#"));
    assert_eq!(Vec::from_iter(names), ["quick"]);
}
