//! Checks which mutants are made, and the verdict on each.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use adequacy_model::MutantStatus::{Killed, OutOfMemory, Survived, Timeout, Uncovered, Unviable};
use adequacy_model::{Cause, Measurement, Mutant, Operator, OperatorSet};

use crate::findings::{edited, mutants, statuses};
use crate::harness::{Site, fixture};

const EXTENDED: &[&str] = &["--operators", "extended"];

static OPERATORS: LazyLock<Measurement> = LazyLock::new(|| measure("operators", EXTENDED));

fn measure(name: &str, options: &[&str]) -> Measurement {
    Site::new().measure(&fixture(name), options)
}

fn source(name: &str) -> String {
    fs::read_to_string(fixture(name).join("src/lib.rs")).unwrap()
}

/// The line of each of an operator's mutants, before and after the edit.
fn changes(operator: Operator) -> Vec<String> {
    let source = source("operators");
    let change = |mutant: &Mutant| {
        let lines = [&source, &edited(&source, mutant)].map(|text| {
            let line = text.lines().nth(mutant.mutation.line as usize - 1).unwrap();
            line.trim().trim_start_matches("_ = ").trim_end_matches(';').to_owned()
        });
        lines.join(" ~ ")
    };
    mutants(&OPERATORS, operator).into_iter().map(change).collect()
}

#[test]
fn conditionals_boundary_moves_each_ordering_by_one() {
    assert_eq!(
        changes(Operator::ConditionalsBoundary),
        ["a < b ~ a <= b", "a <= b ~ a < b", "a > b ~ a >= b", "a >= b ~ a > b"]
    );
}

#[test]
fn negate_conditionals_negates_each_comparison_and_each_other_condition() {
    let expected = [
        "a < b ~ !(a < b)",
        "a <= b ~ !(a <= b)",
        "a > b ~ !(a > b)",
        "a >= b ~ !(a >= b)",
        "a == b ~ a != b",
        r#"text != "" ~ text == """#,
        "if a && !b {} ~ if !a && !b {}",
        "if a && !b {} ~ if a && !!b {}",
        "a || value.is_some() ~ !a || value.is_some()",
        "a || value.is_some() ~ a || !value.is_some()",
        "if !(a || b) {} ~ if !(!a || b) {}",
        "if !(a || b) {} ~ if !(a || !b) {}",
    ];
    assert_eq!(changes(Operator::NegateConditionals), expected);
}

#[test]
fn math_swaps_each_operator_also_in_assignments() {
    let swaps = ["+ -", "- +", "* /", "/ *", "% *", "& |", "| &", "^ &", "<< >>", ">> <<"];
    let expected = ["", "="].into_iter().flat_map(|assign| {
        swaps.map(|swap| {
            let (from, to) = swap.split_once(' ').unwrap();
            let right = if (from, assign) == (">>", "=") { "1" } else { "b" };
            format!("a {from}{assign} {right} ~ a {to}{assign} {right}")
        })
    });
    assert_eq!(changes(Operator::Math), expected.collect::<Vec<_>>());
}

#[test]
fn increments_takes_the_place_of_math_for_a_literal() {
    assert_eq!(changes(Operator::Increments), ["a += 1 ~ a -= 1", "a -= 2 ~ a += 2"]);
}

#[test]
fn invert_negs_drops_the_sign() {
    assert_eq!(changes(Operator::InvertNegs), ["-a ~ a"]);
}

#[test]
fn void_method_calls_removes_calls_that_stand_as_statements() {
    assert_eq!(
        changes(Operator::VoidMethodCalls),
        ["list.clear() ~ ", "drop(1) ~ ", "assert!(1 + 1 < 3) ~ "]
    );
}

#[test]
fn returns_evaluates_a_value_and_then_replaces_it_unless_that_is_no_change() {
    let measurement = measure("returns", &[]);
    let found = mutants(&measurement, Operator::Returns);
    let mut found: Vec<_> = found.iter().map(|it| (it.mutation.line, it.verdict.status)).collect();
    found.sort();
    let defaults = [8, 12, 16, 20].map(|line| (line, Survived));
    let others = [(24, Killed), (37, Killed), (38, Uncovered)];
    assert_eq!(found, [&[(4, Killed), (4, Survived)][..], &defaults, &others].concat());
}

#[test]
fn extended_swaps_connectives_and_deletes_negations_arms_and_bodies() {
    assert_eq!(
        changes(Operator::LogicalConnectives),
        [
            "if a && !b {} ~ if a || !b {}",
            "a || value.is_some() ~ a && value.is_some()",
            "if !(a || b) {} ~ if !(a && b) {}"
        ]
    );
    // Deleting the `!` of a single condition would repeat its negate-conditionals mutant.
    assert_eq!(changes(Operator::DeleteNot), ["!a ~ a", "if !(a || b) {} ~ if (a || b) {}"]);
    assert_eq!(changes(Operator::DeleteArm), ["0 => {} ~ ", "1 | 2 => {} ~ "]);
    assert_eq!(statuses(&OPERATORS, Operator::FunctionBody), [Uncovered; 6]);
    assert_eq!(OPERATORS.withdrawn, []);
}

#[test]
fn classic_is_the_default_and_the_rest_of_extended() {
    let mut expected = OPERATORS.mutants.clone();
    expected.retain(|it| OperatorSet::Classic.contains(it.mutation.operator));
    assert_eq!(measure("operators", &[]).mutants, expected);
}

#[test]
fn every_verdict_is_that_of_an_edit_and_a_plain_cargo_test() {
    let measurement = measure("edits", EXTENDED);
    for status in [Killed, Survived, Uncovered, Unviable] {
        assert!(measurement.mutants.iter().any(|it| it.verdict.status == status), "none {status}");
    }
    let (site, source) = (Site::new(), source("edits"));
    let differs = |mutant: &&Mutant| {
        let project = site.library("edits", &edited(&source, mutant));
        let mut cargo = Command::new("cargo");
        cargo.args(["test", "--lib", "--offline", "--target-dir", "target"]).current_dir(project);
        let output = cargo.env("RUSTFLAGS", "--cap-lints allow -C debuginfo=0").output().unwrap();
        let ran = String::from_utf8_lossy(&output.stdout).contains("running 1 test");
        !matches!(
            (mutant.verdict.status, ran, output.status.success()),
            (Unviable, false, false) | (Killed, true, false) | (Survived | Uncovered, true, true)
        )
    };
    let differing: Vec<_> = measurement.mutants.iter().filter(differs).collect();
    assert!(differing.is_empty(), "{differing:#?}");
}

#[test]
fn a_kill_has_its_cause() {
    use Cause::{Assertion, Crash, Panic};
    let measurement = measure("causes", &[]);
    let verdicts = mutants(&measurement, Operator::Math).into_iter().map(|it| &it.verdict);
    assert_eq!(
        verdicts.map(|it| (it.status, it.cause)).collect::<Vec<_>>(),
        [Assertion, Assertion, Panic, Crash, Crash].map(|cause| (Killed, Some(cause)))
    );
}

#[test]
fn mutants_that_loop_recurse_block_or_allocate_without_end_get_verdicts() {
    let measurement = measure("endless", &["--memory", "512MiB"]);
    let statuses = statuses(&measurement, Operator::Math);
    // Either the stack or the step budget may end the recursion.
    assert!(
        matches!(statuses[..], [Timeout, Killed | Timeout, Timeout, OutOfMemory]),
        "{statuses:?}"
    );
}

#[test]
fn a_mutant_that_only_disables_a_cache_survives() {
    assert_eq!(statuses(&measure("cache", &[]), Operator::VoidMethodCalls), [Survived]);
}

#[test]
fn a_matrix_holds_every_killer_and_otherwise_one_is_enough() {
    let killers = |options| {
        let measurement = measure("matrix", options);
        let positions = &mutants(&measurement, Operator::Math)[0].verdict.killed_by;
        positions.iter().map(|at| measurement.tests[*at].name.clone()).collect::<Vec<_>>()
    };
    let all = killers(&["--matrix"]);
    assert_eq!(all, ["doubles_one", "doubles_two"]);
    assert!(matches!(&killers(&[])[..], [one] if all.contains(one)));
}

#[test]
fn a_sample_is_the_start_of_an_order_that_depends_on_the_seed_alone() {
    let viable = |measurement: &Measurement| -> Vec<Mutant> {
        measurement.mutants.iter().filter(|it| it.verdict.status != Unviable).cloned().collect()
    };
    let whole = measure("edits", &[]);
    let all = viable(&whole);
    let sample = |size: usize, options: &[&str]| {
        let measurement = measure("edits", &[&["--mutants", &size.to_string()], options].concat());
        assert_eq!((measurement.sample.size, measurement.sample.population), (size, all.len()));
        assert_eq!(measurement.functions, whole.functions);
        let sample = viable(&measurement);
        assert_eq!(sample.len(), size);
        assert!(sample.iter().all(|mutant| all.contains(mutant)));
        sample
    };
    let twelve = sample(12, &["--jobs", "1"]);
    assert_eq!(sample(12, &["--jobs", "2"]), twelve);
    assert!(sample(6, &[]).iter().all(|mutant| twelve.contains(mutant)));
    let reseeded = sample(12, &["--seed", "2"]);
    assert!(reseeded.iter().any(|mutant| !twelve.contains(mutant)));
}

#[test]
fn an_error_outside_a_mutant_costs_only_the_mutant_that_causes_it() {
    let (measurement, source) = (measure("misfits", &[]), source("misfits"));
    let marked = |mark: &str| -> Vec<u32> {
        (1..).zip(source.lines()).filter(|(_, line)| line.ends_with(mark)).map(|it| it.0).collect()
    };
    let unviable = measurement.mutants.iter().filter(|it| it.verdict.status == Unviable);
    assert_eq!(unviable.map(|it| it.mutation.line).collect::<Vec<_>>(), marked("// unviable"));
    let withdrawn = measurement.withdrawn.iter().map(|mutation| mutation.line);
    assert_eq!(withdrawn.collect::<Vec<_>>(), marked("// withdrawn"));
    assert_eq!(measurement.functions.len(), 7);
    assert_eq!(statuses(&measurement, Operator::ConditionalsBoundary), [Uncovered]);
}
