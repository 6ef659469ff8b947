//! Checks each fine point of what is counted against figures worked out by hand.

use std::fs;
use std::sync::LazyLock;

use adequacy_model::{Measurement, Size, Tally};

use crate::findings::{coverage, figures};
use crate::harness::{Site, fixture};

static MEASURED: LazyLock<Measurement> =
    LazyLock::new(|| Site::new().measure(&fixture("definitions"), &["--mutants", "0"]));

/// `expected` has statements, blocks, branches and paths.
#[track_caller]
fn check(function: &str, expected: &str) {
    assert_eq!(figures(coverage(&MEASURED, function)), expected, "{function}");
}

#[test]
fn a_function_with_no_branch_has_one_path_and_calls_do_not_end_its_block() {
    check("straight", "3/3 1/1 0/0 1/1");
}

#[test]
fn a_function_that_never_runs_is_listed() {
    check("never_run", "0/1 0/1 0/0 0/1");
}

#[test]
fn empty_blocks_do_not_count() {
    check("empty", "0/0 0/0 0/0 1/1");
    check("empty_sides", "1/1 1/1 1/2 1/2");
}

#[test]
fn the_if_of_an_else_if_is_no_statement() {
    check("else_if", "2/4 3/5 2/4 1/3");
    check("if_within_else", "3/5 3/5 2/4 1/3");
}

#[test]
fn unreachable_code_is_not_counted() {
    check("dead_code", "1/1 1/1 0/0 1/1");
}

#[test]
fn the_four_panicking_macros_are_exits() {
    check("panics", "5/7 5/7 4/7 4/6");
}

#[test]
fn unwinding_covers_what_had_started_but_no_path() {
    check("cut_short", "1/2 1/1 0/0 0/1");
}

#[test]
fn a_block_that_starts_where_two_conditions_join_is_covered_though_it_unwinds() {
    check("cut_short_after_a_join", "1/1 2/3 1/6 0/5");
}

#[test]
fn a_path_left_through_a_macro_is_not_covered() {
    check("bails", "2/3 2/3 1/2 0/2");
}

#[test]
fn every_branch_can_be_covered_without_every_path() {
    check("two_ifs", "4/4 4/4 4/4 2/4");
}

#[test]
fn a_condition_is_split_through_parentheses_and_negation_but_not_at_bitwise_operators() {
    check("split", "2/3 4/5 3/6 1/4");
    check("bitwise", "2/3 2/3 1/2 1/2");
}

#[test]
fn a_value_branches_only_at_a_connective() {
    check("connective_value", "1/1 1/2 1/4 1/3");
    check("comparison_value", "1/1 1/1 0/0 1/1");
}

#[test]
fn constants_are_not_folded() {
    check("constant", "2/3 2/3 1/2 1/2");
}

#[test]
fn a_question_mark_and_each_refutable_let_have_two_outcomes() {
    check("question", "1/2 1/2 1/2 1/2");
    check("let_else", "2/3 2/3 1/2 1/2");
    check("let_chain", "1/2 2/3 2/4 1/3");
    check("while_let", "1/1 1/1 1/2 1/4");
}

#[test]
fn an_arm_is_one_outcome_and_its_block_is_no_statement() {
    check("arms", "4/5 3/4 2/3 2/3");
}

#[test]
fn a_match_with_one_arm_is_no_branch() {
    check("one_arm", "2/2 1/1 0/0 1/1");
}

#[test]
fn a_false_guard_goes_on_to_any_later_arm() {
    check("guard", "2/4 3/5 3/5 1/5");
}

#[test]
fn a_guard_tried_for_two_alternatives_makes_no_new_path() {
    check("guard_tried_twice", "3/3 4/4 4/4 2/3");
}

#[test]
fn the_arguments_of_a_macro_hold_no_branches() {
    check("macro_arguments", "1/1 1/1 0/0 1/1");
}

#[test]
fn a_lone_while_has_four_paths() {
    check("lone_while", "2/2 2/2 2/2 2/4");
}

#[test]
fn loop_is_no_branch_and_break_is_no_back_edge() {
    check("breaks", "4/4 2/2 2/2 2/4");
    check("never_repeats", "3/3 1/1 0/0 1/1");
    check("labelled_block", "3/4 2/3 1/2 1/2");
}

#[test]
fn a_head_is_one_start_however_many_back_edges_reach_it() {
    check("continues", "4/4 5/5 4/4 3/6");
}

#[test]
fn entering_a_loop_from_above_continues_the_path() {
    // Three from the entry, three from the outer head and two from the inner.
    check("nested_loops", "3/3 5/5 4/4 3/8");
}

#[test]
fn closures_nested_functions_and_async_blocks_are_functions_of_their_own() {
    check("outer", "2/2 1/1 0/0 1/1");
    check("inner", "0/3 0/3 0/2 0/2");
    check("makes_future", "1/1 1/1 0/0 1/1");
    for line in [9, 38] {
        let mut functions = MEASURED.functions.iter();
        let found = functions.find(|it| it.file == "src/functions.rs" && it.line == line);
        assert_eq!(figures(found.unwrap().coverage), "2/3 2/3 1/2 1/2", "line {line}");
    }
}

#[test]
fn a_path_belongs_to_one_invocation_across_recursion_and_await() {
    check("recursive", "4/4 4/4 4/4 2/4");
    check("interleaved", "5/5 4/4 4/4 2/4");
}

#[test]
fn a_future_dropped_half_way_covers_no_path() {
    check("abandoned", "1/2 1/1 0/0 0/1");
}

#[test]
fn path_totals_are_exact_up_to_two_to_the_53_and_paths_stay_apart_beyond() {
    let two_ways = "if next() {}";
    let three_ways = "if next() {} else if next() {}";
    let cases = [
        ("odd", three_ways, 33, 3u64.pow(33) as f64),
        ("last_exact", two_ways, 53, 2f64.powi(53)),
        ("past_64_bits", two_ways, 70, 2f64.powi(70)),
        ("past_128_bits", two_ways, 140, 2f64.powi(140)),
    ];
    // Each run takes a different one of the first conditions, or none of them.
    let source = cases.map(|(name, code, count, _)| {
        format!(
            "pub fn {name}(mut next: impl FnMut() -> bool) {{ {} }}
             #[test] fn runs_{name}() {{
                 for taken in 0..={count} {{
                     let mut turns = 0..;
                     {name}(|| turns.next() == Some(taken));
                 }}
             }}",
            code.repeat(count)
        )
    });
    let site = Site::new();
    let measurement = site.measure(&site.library("wide", &source.concat()), &["--mutants", "0"]);
    for (name, _, count, total) in cases {
        assert_eq!(coverage(&measurement, name).path, Tally { covered: count as u64 + 1, total });
    }
}

const SIZE: Size = Size { loc: 16, tloc: 9, complexity: Some((1 + 4 + 5 + 2) as f64 / 4.0) };

#[test]
fn size_leaves_out_blanks_and_comments_and_complexity_is_a_mean_over_production_code() {
    assert_eq!(Site::new().measure(&fixture("size"), &["--mutants", "0"]).size, Some(SIZE));
}

#[test]
fn size_needs_no_build() {
    let site = Site::new();
    let read = |file| fs::read_to_string(fixture("size").join(file)).unwrap();
    site.write("broken/tests/outside.rs", read("tests/outside.rs"));
    let project = site.library("broken", &read("src/lib.rs").replace("u8", "Unknown"));
    let measurement = site.attempt(&project, &[]);
    assert_eq!((measurement.size, measurement.functions), (Some(SIZE), Vec::new()));
}
