//! What saves time changes no result.

use std::path::PathBuf;

use adequacy_model::{MutantStatus, Operator, TestStatus};

use crate::harness::Site;

const IS_OPTIMIZED: &str = "
    #[test] fn is_optimized() {
        fn place() -> usize { let local = 0_u8; &raw const local as usize }
        fn deep(n: u32) -> usize { if n == 0 { place() } else { deep(n - 1) } }
        assert!(deep(std::hint::black_box(100)).abs_diff(deep(0)) < 1000);
    }";

#[test]
fn a_killer_among_hundreds_of_quick_tests_is_found() {
    let site = Site::new();
    let test = |n| match n {
        150 | 170 => format!("#[test] fn t{n:03}() {{ assert_eq!(half(8), 4); }}\n"),
        _ => format!("#[test] fn t{n:03}() {{ half(1); }}\n"),
    };
    let code = "pub fn half(n: u32) -> u32 { std::hint::black_box(0); n / 2 }";
    let project = site.library("many", &(String::from_iter((0..200).map(test)) + code));
    for (options, killers) in [(&[][..], &[150][..]), (&["--matrix"], &[150, 170])] {
        let mutants = site.measure(&project, options).mutants;
        let found = mutants.iter().map(|it| (it.mutation.operator, &it.verdict.killed_by[..]));
        let expected = [
            (Operator::VoidMethodCalls, &[][..]),
            (Operator::Math, killers),
            (Operator::Returns, killers),
        ];
        assert_eq!(Vec::from_iter(found), expected);
        assert_eq!(mutants[0].verdict.status, MutantStatus::Survived);
    }
}

#[test]
fn a_dependency_of_benchmarks_is_not_compiled_unless_a_macro_names_it() {
    let site = Site::new();
    let project = site.library("own", "pub fn one() -> u32 { 1 }");
    site.library("own/benches/heavy", "compile_error!(\"only a benchmark needs this\");");
    site.write("own/benches/heavy/build.rs", "fn main() { panic!(); }");
    site.library("own/benches/named", "#[cfg(scripted)] pub const ONE: u32 = 1;");
    let script = "fn main() { println!(\"cargo::rustc-cfg=scripted\"); }";
    site.write("own/benches/named/build.rs", script);
    site.library(
        "own/benches/speaker",
        "#[macro_export] macro_rules! one { () => { named::ONE } }",
    );
    site.write("own/benches/time.rs", "use heavy as _;");
    let measure = |dependencies: [&str; 2], expected: &str| {
        let lines = dependencies.map(|name| format!("{name}.path = 'benches/{name}'\n")).concat();
        let package =
            "[package]\nname = 'own'\nedition = '2024'\n[workspace]\nexclude = ['benches']";
        site.write("own/Cargo.toml", format!("{package}\n[dev-dependencies]\n{lines}"));
        site.write(
            "own/tests/it.rs",
            format!("#[test] fn t() {{ assert_eq!(own::one(), {expected}); }}"),
        );
        let measurement = site.measure(&project, &["--mutants=0"]);
        let statuses = Vec::from_iter(measurement.tests.iter().map(|test| test.status));
        assert_eq!((statuses, measurement.dropped_targets), (vec![TestStatus::Passed], vec![]));
    };
    measure(["heavy", "named"], "named::ONE");
    measure(["named", "speaker"], "speaker::one!()");
}

#[test]
fn a_dependency_of_tests_is_compiled_only_with_the_feature_that_they_need() {
    let site = Site::new();
    let uses = "#[test] fn t() { heavy::work(); }";
    let library = format!(
        "/// It is not heavy.
        /// ```
        /// assert_eq!(own::one(), light::ONE);
        /// ```
        pub fn one() -> u32 {{ 1 }}
        #[cfg(all(test, feature = \"more\"))] mod apart;
        #[cfg(test)] mod inline {{ #[cfg(feature = \"more\")] {uses} }}"
    );
    let project = site.library("own", &library);
    site.library("own/benches/heavy", "compile_error!(\"heavy was compiled\");");
    site.library("own/benches/light", "pub const ONE: u32 = 1;");
    site.write("own/src/apart.rs", uses);
    site.write("own/tests/required.rs", uses);
    site.write("own/tests/gated.rs", format!("#![cfg(feature = \"more\")] {uses}"));
    site.write(
        "own/Cargo.toml",
        "package = { name = 'own', edition = '2024' }
        workspace.exclude = ['benches']
        features.more = []
        dev-dependencies = { heavy.path = 'benches/heavy', light.path = 'benches/light' }
        test = [{ name = 'required', required-features = ['more'] }]",
    );
    let passing = |options| {
        let tests = site.measure(&project, options).tests;
        tests.iter().filter(|test| test.status == TestStatus::Passed).count()
    };
    assert_eq!(passing(&["--mutants=0"]), 1);
    site.library("own/benches/heavy", "pub fn work() {}");
    assert_eq!(passing(&["--mutants=0", "--features=more"]), 5);
}

/// A library whose own text does not name its development dependency `unnamed`.
fn with_unnamed_dependency(site: &Site, source: &str) -> PathBuf {
    let project = site.library("own", source);
    site.library("own/benches/unnamed", "pub const ONE: u32 = 1;");
    site.library("own/benches/says", "#[macro_export] macro_rules! one { () => { unnamed::ONE } }");
    site.write(
        "own/Cargo.toml",
        "package = { name = 'own', edition = '2024' }
        workspace.exclude = ['benches']
        dev-dependencies = { unnamed.path = 'benches/unnamed', says.path = 'benches/says' }",
    );
    project
}

#[test]
fn doctests_that_miss_a_dependency_each_get_their_own_program() {
    let site = Site::new();
    let documented =
        |attribute, code| format!("/// ```{attribute}\n/// {code}\n/// ```\npub fn f() {{}}");
    site.write("own/src/a.rs", documented("", "own::a::f();"));
    site.write("own/src/b.rs", documented("", "says::one!();"));
    site.write("own/src/c.rs", documented("should_panic", "panic!();"));
    let project = with_unnamed_dependency(&site, "pub mod a; pub mod b; pub mod c;");
    let tests = site.measure(&project, &["--mutants=0", "--jobs=1"]).tests;
    assert_eq!(Vec::from_iter(tests.iter().map(|test| test.status)), [TestStatus::Passed; 3]);
}

#[test]
fn a_native_library_of_an_unnamed_dependency_is_linked() {
    let site = Site::new();
    let source = r#"pub fn one() -> u32 { 1 }
        #[cfg(test)] #[link(name = "provided")] unsafe extern "C" {}
        #[test] fn t() { one(); }"#;
    let script = r#"fn main() {
        let out = std::env::var("OUT_DIR").unwrap();
        std::fs::write(format!("{out}/libprovided.a"), "!<arch>\n").unwrap();
        println!("cargo::rustc-link-search=native={out}");
    }"#;
    site.write("own/benches/unnamed/build.rs", script);
    let tests = site.measure(&with_unnamed_dependency(&site, source), &["--mutants=0"]).tests;
    assert_eq!(tests[0].status, TestStatus::Passed);
}

#[test]
fn a_test_sees_the_projects_settings_for_its_allocator_and_not_the_compilers() {
    let site = Site::new();
    site.write("own/.cargo/config.toml", "env.MALLOC_CONF = 'narenas:1'");
    let source = r#"pub fn setting() -> String { std::env::var("MALLOC_CONF").unwrap() }
        #[test] fn t() { assert_eq!(setting(), "narenas:1"); }"#;
    let tests = site.measure(&site.library("own", source), &["--mutants=0"]).tests;
    assert_eq!(tests[0].status, TestStatus::Passed);
}

#[test]
fn what_one_test_leaves_in_a_static_hides_no_mutant_from_another() {
    let site = Site::new();
    let code = "use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
        static READY: AtomicBool = AtomicBool::new(false);
        pub fn is_ready() -> bool { READY.store(true, Relaxed); READY.load(Relaxed) }
        #[test] fn a() { is_ready(); }
        #[test] fn b() { is_ready(); }
        #[test] fn c() { READY.store(true, Relaxed); is_ready(); }
        #[test] fn d() { assert!(is_ready()); }
        #[test] fn e() { is_ready(); }
        #[test] fn f() { is_ready(); }";
    let removal = site.measure(&site.library("kept", code), &[]).mutants.remove(0);
    assert_eq!(
        (removal.mutation.operator, removal.verdict.killed_by),
        (Operator::VoidMethodCalls, vec![3])
    );
}

#[test]
fn a_slow_suite_is_optimized_and_keeps_its_checks() {
    let code = r#"pub fn count(most: u32) -> u32 { let mut n = 0; for _ in 0..most { n = std::hint::black_box(most); } n }
        pub fn next(n: u8) -> u8 { debug_assert!(n != 7); n + 1 }
        #[test] fn slow() { assert_eq!(count(40_000_000), 40_000_000); }
        #[test] #[should_panic] fn overflows() { next(std::hint::black_box(255)); }
        #[test] #[should_panic] fn asserts() { next(7); }"#;
    let (site, code) = (Site::new(), code.to_owned() + IS_OPTIMIZED);
    let slow = site.measure(&site.library("slow", &code), &[]);
    assert!(slow.tests.iter().all(|test| test.log.is_none()), "{:?}", slow.tests);
    let quick = site.measure(&site.library("quick", &code.replace("40_000_000", "11")), &[]);
    assert!(quick.tests.iter().all(|test| test.log.is_some() == (test.name == "is_optimized")));
    assert_eq!([slow.optimized, quick.optimized], [Some(true), Some(false)]);
    let statuses = |it: &adequacy_model::Measurement| {
        Vec::from_iter(it.mutants.iter().map(|it| it.verdict.status))
    };
    assert_eq!((slow.coverage, statuses(&slow)), (quick.coverage, statuses(&quick)));
}

#[test]
fn a_suite_is_optimized_only_for_enough_mutants() {
    let functions = (0..400).map(|n| format!("pub fn add{n}(n: u32) -> u32 {{ n + 1 }}\n"));
    let code = "pub fn spin() { for n in 0..9_000_000 { std::hint::black_box(n); } }
        #[test] fn slow() { spin() }";
    let site = Site::new();
    let project = site.library("middling", &(String::from_iter(functions) + code + IS_OPTIMIZED));
    for (sample, is_optimized) in [("--mutants=1", false), ("--mutants=800", true)] {
        let tests = site.measure(&project, &[sample]).tests;
        assert_eq!(tests.iter().all(|test| test.status == TestStatus::Passed), is_optimized);
    }
}
