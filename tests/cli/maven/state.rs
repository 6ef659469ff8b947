//! What one run leaves in a warm JVM decides no other run's verdict.

use std::sync::{Arc, LazyLock};
use std::thread;

use adequacy_model::{Measurement, MutantStatus, Operator};

use super::{assert_tested, covered, is_in, measure, verdicts};

/// With one job, each mutant follows another in the same worker.
static STATE: LazyLock<Measurement> = LazyLock::new(|| measure("state", &["--matrix", "--jobs=1"]));

/// Alone, each of the method's mutants passes. After either of the others, it would fail.
#[track_caller]
fn assert_all_survive(method: &str) {
    let mutants = STATE.mutants.iter().filter(|it| is_in(it, method));
    assert_eq!(Vec::from_iter(mutants.map(|it| it.verdict.status)), [MutantStatus::Survived; 3]);
}

#[test]
fn a_static_field_kills_no_later_mutant() {
    assert_all_survive("Leftovers.field");
}

#[test]
fn a_system_property_kills_no_later_mutant() {
    assert_all_survive("Leftovers.property");
}

#[test]
fn state_inside_the_jdk_kills_no_later_mutant() {
    assert_all_survive("Leftovers.logger");
}

#[test]
fn a_port_left_bound_kills_no_later_mutant() {
    assert_all_survive("Leftovers.port");
}

#[test]
fn a_thread_left_running_kills_no_later_mutant() {
    assert_all_survive("Leftovers.thread");
}

#[test]
fn deleted_files_kill_no_later_mutant() {
    assert_all_survive("Leftovers.file");
}

#[test]
fn a_lazy_value_is_tested_by_a_test_that_is_not_the_first_to_ask() {
    assert_tested(&STATE, "Once.lazy", &["checksLazy"]);
}

#[test]
fn a_mutant_that_only_a_class_initializer_reaches_is_killed() {
    assert_tested(&STATE, "Once.initial", &["checksInitial"]);
}

#[test]
fn a_value_remembered_in_a_system_property_hides_no_mutant() {
    assert_tested(&STATE, "Once.remembered", &["checksRemembered"]);
}

#[test]
fn a_cache_that_only_a_second_test_hits_is_covered_and_its_mutant_killed() {
    assert_tested(&STATE, "Memo.hit", &["asksAgain"]);
}

#[test]
fn a_leftover_that_the_failing_test_cleans_up_kills_no_later_mutant() {
    assert_eq!(verdicts(&STATE, "Bean.use", Operator::Math), [MutantStatus::Survived; 8]);
}

#[test]
fn a_control_that_is_stopped_halfway_confirms_a_kill_and_causes_none() {
    assert_tested(&STATE, "Slow.sum", &["addsOften"]);
    assert_eq!(verdicts(&STATE, "Slow.open", Operator::Math), [MutantStatus::Survived; 8]);
}

#[test]
fn cases_that_are_broken_off_fail_no_later_test_of_a_matrix() {
    assert_tested(&STATE, "Slow.each", &["addsInManyCases"]);
}

#[test]
fn a_test_whose_class_checks_that_all_have_run_passes_and_kills() {
    assert_tested(&STATE, "Counted.sum", &["CountedTest#adds"]);
}

#[test]
fn tests_that_need_a_jdbc_driver_or_a_new_jvm_pass_and_kill() {
    assert_tested(&STATE, "Database.sum", &["connects", "passesOncePerJvm"]);
}

#[test]
fn the_suites_own_order_decides_what_shared_state_hides_or_reveals() {
    // Without a matrix, so that the cheapest tests are tried first.
    let screened = measure("state", &["--exclude=**/Leftovers.java"]);
    let verdict = |method, operator| verdicts(&screened, method, operator);
    assert_eq!(verdict("Company.read", Operator::VoidMethodCalls), [MutantStatus::Killed]);
    assert_eq!(verdict("Company.work", Operator::VoidMethodCalls), [MutantStatus::Survived]);
}

#[test]
fn a_scheduler_that_one_test_starts_is_there_for_the_next() {
    assert_eq!(covered(&STATE, "Company.schedule"), "4/4 3/3 2/2 2/2");
}

#[test]
fn what_the_baseline_registers_in_the_jdk_changes_no_coverage_or_verdict() {
    assert_eq!(covered(&STATE, "Company.registerOnce"), "4/4 3/3 1/2 1/2");
    let negated = verdicts(&STATE, "Company.registerOnce", Operator::NegateConditionals);
    assert_eq!(negated, [MutantStatus::Survived]);
}

#[test]
fn two_jobs_on_a_loaded_machine_give_the_same_verdicts() {
    // The load ends when this is dropped, also by a panic.
    let measuring = Arc::new(());
    for _ in 0..2 {
        let measuring = Arc::downgrade(&measuring);
        thread::spawn(move || while measuring.strong_count() > 0 {});
    }
    let loaded = measure("state", &["--matrix", "--jobs=2"]);
    drop(measuring);
    assert_eq!(loaded.mutants, STATE.mutants);
}
