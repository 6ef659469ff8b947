//! Hazards in a subject's production code, and in how it is laid out and built.

use std::fs;
use std::os::unix::fs::symlink;

use adequacy_model::MutantStatus::Killed;
use adequacy_model::{Measurement, Operator, TestStatus, UnmeasuredReason};

use super::{measure, sums};
use crate::findings::{coverage, edited, figures, function_names, mutants, test_status};
use crate::harness::{Site, fixture};

fn unmeasured(measurement: &Measurement, file: &str, line: u32) -> Option<UnmeasuredReason> {
    let mut entries = measurement.unmeasured.iter().filter(|it| it.file == file);
    entries.find(|it| (it.line..it.line + it.lines as u32).contains(&line)).map(|it| it.reason)
}

#[test]
fn code_disabled_by_cfg_is_in_no_total() {
    let measurement = measure("disabled");
    assert_eq!(function_names(&measurement), ["partly", "scripted"]);
    assert_eq!(figures(coverage(&measurement, "partly")), "2/3 2/3 1/2 1/2");
    assert_eq!(sums(&measurement), [Killed]);
    assert_eq!(measurement.unmeasured, []);
}

#[test]
fn a_feature_that_is_turned_on_is_measured() {
    let measurement = Site::new().measure(&fixture("disabled"), &["--features", "extra"]);
    assert_eq!(function_names(&measurement), ["extra", "partly", "scripted"]);
}

#[test]
fn code_that_runs_at_compile_time_is_left_out_and_reported() {
    let measurement = measure("constants");
    assert_eq!(function_names(&measurement), ["at_run_time", "generic", "in_no_constant"]);
    assert_eq!(figures(coverage(&measurement, "at_run_time")), "4/4 3/3 2/2 2/2");
    assert_eq!(sums(&measurement), [Killed; 2]);
    assert!(mutants(&measurement, Operator::InvertNegs).is_empty());
    for line in [4, 11, 12] {
        let reason = unmeasured(&measurement, "src/lib.rs", line);
        assert_eq!(reason, Some(UnmeasuredReason::CompileTime), "line {line}");
    }
}

#[test]
fn strict_lints_no_std_and_every_edition_are_measured() {
    let measurement = measure("strict");
    assert_eq!(figures(measurement.coverage), "8/12 8/12 4/8 4/8");
    assert_eq!(sums(&measurement), [Killed; 4]);
    assert_eq!(measurement.withdrawn, []);
}

#[test]
fn the_projects_flags_are_kept_and_the_toolchain_used_is_recorded() {
    let measurement = measure("configured");
    assert_eq!(sums(&measurement), [Killed]);
    assert_eq!(test_status(&measurement, "(line"), TestStatus::Passed);
    assert!(measurement.provenance.tools["rustc"].starts_with("rustc 1."));
    assert!(!fixture("configured/built").exists());
}

#[test]
fn a_slow_suite_gains_no_checks_that_the_projects_flags_turn_off() {
    let source = "pub fn spin(turns: u32) { for _ in 0..turns {} }
                  #[test] fn slow() { spin(40_000_000); debug_assert!(false) }";
    let site = Site::new();
    site.write("tuned/.cargo/config.toml", "build.rustflags = ['-Copt-level=1']");
    let measurement = site.measure(&site.library("tuned", source), &["--mutants=0"]);
    assert_eq!(test_status(&measurement, "slow"), TestStatus::Passed);
}

#[test]
fn moved_and_included_files_are_found_and_generated_code_is_left_out() {
    let measurement = measure("modules");
    let mut files: Vec<_> = measurement.functions.iter().map(|it| &it.file).collect();
    files.sort();
    assert_eq!(files, ["elsewhere/renamed.rs", "src/included.rs", "src/inline/chosen.rs"]);
    assert_eq!(sums(&measurement), [Killed; 3]);
}

#[test]
fn a_file_marked_as_generated_is_left_out() {
    let site = Site::new();
    site.write("marked/src/tables.rs", "// @generated\npub fn hidden() {}");
    let project = site.library("marked", "pub mod tables; pub fn shown() {} #[test] fn t() {}");
    assert_eq!(function_names(&site.measure(&project, &[])), ["shown"]);
}

#[test]
fn code_inside_macros_is_reported_and_code_under_an_attribute_is_measured() {
    let measurement = measure("macros");
    assert_eq!(function_names(&measurement), ["attributed"]);
    assert_eq!(sums(&measurement), [Killed]);
    for line in [6, 20] {
        let reason = unmeasured(&measurement, "src/lib.rs", line);
        assert_eq!(reason, Some(UnmeasuredReason::InsideMacro), "line {line}");
    }
    let procedural = unmeasured(&measurement, "attributes/src/lib.rs", 7);
    assert_eq!(procedural, Some(UnmeasuredReason::CompileTime));
}

#[test]
fn a_generic_function_counts_once_with_the_union_of_its_instances() {
    let measurement = measure("generic");
    assert_eq!(figures(measurement.coverage), "3/3 3/3 2/2 2/2");
    assert_eq!(sums(&measurement), [Killed; 2]);
}

#[test]
fn instrumenting_changes_no_behaviour() {
    let measurement = Site::new().measure(&fixture("behaviour"), &["--operators", "extended"]);
    assert_eq!(test_status(&measurement, "nothing_changes"), TestStatus::Passed);
    assert_eq!(measurement.unmeasured, []);
}

#[test]
fn test_modules_and_helpers_in_src_are_not_production_code() {
    let measurement = measure("helpers");
    assert_eq!(function_names(&measurement), ["next"]);
    assert_eq!(sums(&measurement), [Killed]);
    assert_eq!(measurement.size.map(|it| (it.loc, it.tloc)), Some((3, 6 + 5 + 3)));
}

#[test]
fn offsets_count_the_bytes_on_disk_with_bom_crlf_and_other_scripts() {
    let source = "\u{feff}pub fn größe(ж: u8) -> u8 { _ = \"🦀\"; ж + 1 }\r\n\r\n\
                  pub fn 次(ж: u8) -> u8 {\r\n\t/* é */ ж\r\n\t\t+ 1\r\n}\r\n\
                  #[test] fn calls() { assert_eq!([größe(1), 次(1)], [2, 2]); }\r\n";
    let site = Site::new();
    let measurement = site.measure(&site.library("bytes", source), &[]);
    let found = mutants(&measurement, Operator::Math);
    let found: Vec<_> = found.iter().map(|it| (it.mutation.line, edited(source, it))).collect();
    assert_eq!(found, [(1, source.replace("ж +", "ж -")), (4, source.replace("\t+", "\t-"))]);
    assert_eq!(sums(&measurement), [Killed; 2]);
}

#[test]
fn a_symlinked_source_is_measured_and_its_target_is_not_changed() {
    let next = "pub fn next(n: u8) -> u8 { n + 1 }";
    let site = Site::new();
    let project = site.library("links", "pub mod a; #[test] fn t() { assert_eq!(a::next(1), 2) }");
    let target = site.write("links/shared/next.rs", next);
    symlink("../shared/next.rs", project.join("src/a.rs")).unwrap();
    symlink("nowhere", project.join("dangling")).unwrap();
    symlink(".", project.join("circle")).unwrap();
    assert_eq!(sums(&site.measure(&project, &[])), [Killed]);
    assert_eq!(fs::read_to_string(target).unwrap(), next);
}

#[test]
fn a_build_that_needs_its_git_folder_and_a_submodule_is_measured() {
    let site = Site::new();
    let source = r#"pub const HEAD: &str = include_str!("../.git/HEAD");
                    #[path = "../vendor/part/next.rs"] pub mod part;
                    #[test] fn calls() { assert_eq!(part::next(1), 2) }"#;
    site.write("cloned/.git/HEAD", "ref: refs/heads/main\n");
    site.write("cloned/.gitmodules", "[submodule \"part\"]\npath = vendor/part\n");
    site.write("cloned/vendor/part/.git", "gitdir: ../../.git/modules/part\n");
    site.write("cloned/vendor/part/next.rs", "pub fn next(n: u8) -> u8 { n + 1 }");
    assert_eq!(sums(&site.measure(&site.library("cloned", source), &[])), [Killed]);
}

#[test]
fn a_returned_closure_keeps_the_signature_that_the_return_type_gives_it() {
    let source = r#"
        pub fn longer(n: usize) -> impl Fn(&str) -> bool { move |text| text.len() > n }
        pub fn trimmer(left: bool) -> Option<Box<dyn Fn(&str) -> &str>> {
            if left { return Some(Box::new(|text| text.trim_start())); }
            None
        }
        #[test] fn t() { assert!(longer(1)("ab") && trimmer(true).is_some()) }"#;
    let site = Site::new();
    let measurement = site.measure(&site.library("closures", source), &[]);
    assert_eq!((&measurement.unmeasured[..], &measurement.withdrawn[..]), (&[][..], &[][..]));
    let paths = ["longer", "trimmer"].map(|name| coverage(&measurement, name).path);
    assert_eq!(paths.map(|tally| (tally.covered, tally.total)), [(1, 1.0), (1, 2.0)]);
}

#[test]
fn a_statement_that_unit_tests_do_not_compile_is_not_covered_by_them() {
    let source = "pub fn next(n: u8) -> u8 { #[cfg(test)] { n } #[cfg(not(test))] { n + 1 } }
                  #[test] fn t() { assert_eq!(next(1), 1) }";
    let site = Site::new();
    let statements = site.measure(&site.library("modes", source), &[]).coverage.statement;
    assert_eq!((statements.covered, statements.total), (0, 2.0));
}

#[test]
fn an_excluded_folder_excludes_all_that_is_in_it() {
    let site = Site::new();
    site.write("parts/src/inner/mod.rs", "pub fn hidden() {}");
    let project = site.library("parts", "pub mod inner; pub fn shown() {} #[test] fn t() {}");
    let measurement = site.measure(&project, &["--exclude", "./src/inner/"]);
    assert_eq!(function_names(&measurement), ["shown"]);
}
