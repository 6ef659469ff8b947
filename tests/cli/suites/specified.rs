//! Suites from specifications. The two fixtures have the same faults.

use adequacy_model::{Generation, Reason};
use serde_json::Value;

use super::*;
use crate::harness::fixture;

/// The sources of its three suites are put into the project.
fn run_specified(site: &Site, project: &Path, more_paths: &str) -> [(Generation, String); 3] {
    let entries = fs::read_to_string(project.join("specification.toml")).unwrap();
    let head = "name = 'study'\nsuites = ['organic', 'property', 'composed', 'grammar']\nrandom.calls = 8000";
    let corpus = format!("[[corpus]]\nname = 'own'\npaths = ['specified'{more_paths}]");
    site.write("study.toml", format!("{head}\nmutation.matrix = true\n{corpus}\n{entries}"));
    site.write("sum.bnf", fs::read(fixture("specified/sum.bnf")).unwrap());
    let output = site.adequacy().args(["run", "study.toml"]).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    let (organic, _) = stored(site, "specified", Suite::Organic);
    [Suite::Property, Suite::Composed, Suite::Grammar].map(|suite| {
        let (measurement, sources) = stored(site, "specified", suite);
        assert_same_instrument(&measurement, &organic);
        for (path, text) in &sources {
            site.write(&format!("specified/{}", path.display()), text);
        }
        (measurement.generation.unwrap(), sources.into_values().collect())
    })
}

#[track_caller]
fn assert_findings([(property, laws), (composed, _), (grammar, _)]: &[(Generation, String); 3]) {
    let broken =
        Vec::from_iter(property.properties.iter().filter(|it| it.failed > 0).map(|it| &it.name));
    assert_eq!(broken.len(), 3, "{broken:?}");
    assert!(property.properties.iter().all(|it| it.passed > 0), "{:?}", property.properties);
    let crashes = property.crashes.join("\n");
    let sorted =
        crashes.split_once("sort fails for ").unwrap().1.split_once(", with seed 1").unwrap().0;
    let mut least = Vec::from_iter(sorted.split(", "));
    least.sort_unstable();
    assert_eq!(least, ["0", "0", "1"], "{crashes}");
    assert!(crashes.starts_with("study.toml:"), "{crashes}");
    assert!(
        crashes.contains("invariant of Gauge fails") && crashes.contains("hash alike fails"),
        "{crashes}"
    );
    let failing =
        laws.split_once("invariant of Gauge fails").unwrap().0.rsplit("\n\n").next().unwrap();
    assert_eq!(failing.matches(".raise()").count(), 3, "{failing}");
    assert!(!laws.contains("assert_eq") && !laws.contains("assertEquals"), "{laws}");

    assert_eq!(composed.contradictions.len(), 1);
    assert!(composed.contradictions[0].ends_with("ticket(true) gives 70 and 71"));
    assert_eq!((composed.dropped, &composed.crashes[..]), (0, &[][..]));

    assert_eq!(grammar.grammars[0].misjudged, grammar.crashes.len());
    assert!(grammar.crashes.iter().all(|it| it.ends_with("+\"")), "{grammar:?}");
    assert!(grammar.crashes[0].ends_with(r#"accepts an invalid text: "0+""#));
}

#[test]
fn a_crate_gets_all_three_and_one_with_nothing_to_specify_gets_none() {
    let site = Site::new();
    let project = cargo::copy(&site, "specified");
    site.library("plain", "pub fn one() -> u8 { 1 }\n#[test] fn it() { assert_eq!(one(), 1); }");
    let suites = run_specified(&site, &project, ", 'plain'");
    assert_findings(&suites);
    let [_, (_, composed), (grammar, _)] = &suites;
    for test in [
        "assert_eq!(specified::add1(specified::add1(2_u8)), 4);",
        r#"assert_eq!(specified::read(&specified::show(4_u8)).unwrap(), 4);"#,
        r#"assert_eq!(specified::show(specified::read("4").unwrap()), "4");"#,
    ] {
        assert!(composed.contains(test), "{composed}");
    }
    assert!(!composed.contains(", 5);"), "a red test gives no facts: {composed}");
    assert_eq!(grammar.grammars[0].unused, ["number ::= bit number", r#"bit ::= "0""#]);
    assert_eq!(grammar.grammars[0].underived, 1);
    for suite in ["property", "composed", "grammar"] {
        assert!(cargo::plain_cargo_test(&project, &format!("adequacy_{suite}")).starts_with("ok."));
    }
    fs::rename(
        project.join("adequacy-crashes/specified_property_failures.rs"),
        project.join("tests/failures.rs"),
    )
    .unwrap();
    assert!(
        cargo::plain_cargo_test(&project, "failures").starts_with("FAILED. 0 passed; 3 failed")
    );

    let table = fs::read_to_string(site.path("data/study/table.csv")).unwrap();
    assert_eq!((table.matches("\nplain,").count(), table.matches("\nspecified,").count()), (1, 4));
    let report = fs::read_to_string(site.path("reports/study/README.md")).unwrap();
    assert!(
        report.contains("| specified | composed |") && !report.contains("## Composed"),
        "{report}"
    );

    let [organic, composed] = [Suite::Organic, Suite::Composed].map(|suite| {
        site.write(
            &format!("{suite}.json"),
            serde_json::to_vec(&stored(&site, "specified", suite).0).unwrap(),
        )
    });
    let compared =
        site.adequacy().arg("compare").args([organic, composed]).arg("--json").output().unwrap();
    let compared: Value = serde_json::from_slice(&compared.stdout).unwrap();
    let (subsumption, removable) =
        (&compared["subsumption"], &compared["redundancy"][0]["removable"]);
    assert_eq!(
        (&subsumption["first_subsumes_second"], &subsumption["second_subsumes_first"]),
        (&true.into(), &false.into())
    );
    assert!(
        subsumption["only_first"]
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it["line"].as_u64() > Some(28))
    );
    assert!(
        removable.as_array().unwrap().len() == 1
            && removable[0]["name"].as_str().unwrap().starts_with("counts")
    );
}

#[test]
fn a_maven_project_gets_all_three() {
    let site = Site::for_maven();
    let project = site.maven_project("specified", "specified");
    let suites = run_specified(&site, &project, "");
    assert_findings(&suites);
    let composed = &suites[1].1;
    for test in [
        "assertEquals(4, Sums.add1(Sums.add1(2)));",
        r#"assertEquals("4", Sums.show((long) Sums.add1(3)));"#,
    ] {
        assert!(composed.contains(test), "{composed}");
    }
    assert!(!composed.contains("assertEquals(5"), "a red test gives no facts: {composed}");
    fs::remove_dir_all(project.join("src/test/java/specified")).unwrap();
    let tests =
        files(&project.join("src/test")).into_values().map(|it| it.matches("@Test").count()).sum();
    maven::assert_plain_maven_passes(&project, tests);
}

#[test]
fn a_mistake_in_a_specification_is_named_with_its_line() {
    let site = Site::new();
    let project = cargo::copy(&site, "specified");
    for (suite, table, problem) in [
        (
            "grammar",
            "[[grammar]]\nregex = 'a'\nentry = 'is_some'",
            "2: the subject has no public function `is_some`; did you mean `specified::is_sum`?",
        ),
        (
            "property",
            "[[oracle]]\nfunction = 'add1'\nvalidator = 'outptu > 0'",
            "3: the code for `add1` does not compile:\ncannot find value `outptu`",
        ),
    ] {
        site.write("own.toml", format!("\n{table}"));
        let attempt =
            site.attempt(&project, &["--suite", suite, "--specification=own.toml", "--mutants=0"]);
        let Outcome::Failed(failure) = attempt.outcome else { panic!("{table} was measured") };
        assert_eq!(failure.reason, Reason::BadSpecification);
        assert!(failure.log.starts_with(&format!("own.toml:{problem}")), "{}", failure.log);
    }
    site.write("own.toml", "[[grammar]]\nbnf = 'own.bnf'\nentry = 'is_sum'");
    site.write("own.bnf", "\u{feff}s ::= t\r\nt ::= u\r\n");
    let measure = ["measure", "specified", "--suite=grammar", "--specification=own.toml"];
    for arguments in [&measure[..], &["grammar", "own.bnf"]] {
        let refused = site.adequacy().args(arguments).output().unwrap();
        assert_eq!(refused.status.code(), Some(2));
        assert!(stderr(&refused).contains("own.bnf:2: `u` has no rule"), "{}", stderr(&refused));
    }
}

#[test]
fn grammar_lists_texts_with_no_subject() {
    let mut adequacy = Site::new().adequacy();
    adequacy.current_dir(fixture("specified")).args([
        "grammar",
        "sum.bnf",
        "--json",
        "--also=10+",
        "--also=10+1",
    ]);
    let listed: Value = serde_json::from_slice(&adequacy.output().unwrap().stdout).unwrap();
    assert_eq!((&listed["terminals"], &listed["productions"]), (&3.into(), &6.into()));
    assert_eq!(listed["valid"], serde_json::json!(["0", "1", "00", "0+0", "10+1"]));
    assert_eq!(listed["invalid"].as_array().unwrap().last().unwrap(), "10+");
}

#[test]
fn generating_one_kind_of_suite_leaves_the_others_and_takes_no_facts_from_them() {
    let site = Site::new();
    let project = cargo::copy(&site, "specified");
    let composed = || {
        generate(&site, &project, &project, &["--suite=composed"]);
        fs::read_to_string(project.join("tests/adequacy_composed.rs")).unwrap()
    };
    let first = composed();
    generate(&site, &project, &project, &["--calls=500"]);
    assert_eq!((composed(), files(&project.join("tests")).len()), (first, 2));
}

#[test]
fn no_crash_hang_or_early_return_passes_for_success_and_no_nan_for_a_failure() {
    let site = Site::new();
    let code = r#"pub fn root(x: f64) -> f64 { x.sqrt() }
        pub fn head(text: &str) -> u8 { text.as_bytes()[0] }
        pub fn same(n: u8) -> u8 { while n > 100 {} n }
        pub fn lax(text: &str) -> bool { while text.is_empty() {} true }
        pub mod other { pub fn lax(_: u8) {} }"#;
    let project = site.library("odd", code);
    let run = |suite, specification: &str| {
        site.write("own.toml", specification);
        let options = ["--suite", suite, "--specification=own.toml", "--mutants=0", "--calls=3000"];
        site.attempt(&project, &options)
    };
    let oracles =
        [("root", "input.sqrt()"), ("head", "input.bytes().next().unwrap()"), ("same", "input")];
    let oracles = oracles
        .map(|(name, code)| format!("[[oracle]]\nfunction = '{name}'\nreference = '{code}'\n"));
    let Generation { properties, crashes, .. } =
        run("property", &oracles.concat()).generation.unwrap();
    let endings = Vec::from_iter(properties.iter().map(|it| (it.failed > 0, it.unfinished > 0)));
    assert_eq!(endings, [(false, false), (true, false), (false, true)]);
    assert!(
        crashes.len() == 1 && crashes[0].contains(r#"head fails for "", with seed 1 ("#),
        "{crashes:?}"
    );

    let grammar = "[[grammar]]\nregex = 'a'\naccepts = 'return odd::lax(input);'\nentry = ";
    let found =
        run("grammar", &format!("{grammar}'odd::lax'")).generation.unwrap().grammars.remove(0);
    assert_eq!((found.invalid, found.misjudged, found.unfinished), (2, 1, vec![String::new()]));
    let ambiguous = format!("{:?}", run("grammar", &format!("{grammar}'lax'")).outcome);
    assert!(
        ambiguous.contains("`odd::lax`") && ambiguous.contains("`odd::other::lax`"),
        "{ambiguous}"
    );

    site.write("own.toml", "[[oracle]]\nfunction = 'root'\nvalidator = 'false'");
    let failed = try_generate(
        &site,
        &project,
        &project,
        &["--suite=property", "--specification=own.toml", "--calls=100"],
    );
    assert!(
        failed.status.code() == Some(3)
            && project.join("adequacy-crashes/odd_property_failures.rs").exists()
    );

    site.write(
        "study.toml",
        format!(
            "name = 's'\n[[corpus]]\nname = 'c'\npaths = ['odd']\n{}subject = 'even'",
            oracles[0]
        ),
    );
    let refused = site.adequacy().args(["run", "study.toml"]).output().unwrap();
    assert!(
        stderr(&refused).contains("study.toml:6: the study has no subject `even`"),
        "{}",
        stderr(&refused)
    );
    assert!(!site.path("data/s/measurements").exists());
}

#[test]
fn an_oracle_is_compiled_in_the_edition_of_its_crate() {
    let site = Site::new();
    let project = site.library("old", "pub fn same(n: u8) -> u8 { n }");
    site.write("old/Cargo.toml", "[package]\nname = 'old'\nversion = '1.0.0'\nedition = '2015'");
    let run = |code| {
        site.write("own.toml", format!("[[oracle]]\nfunction = 'same'\nreference = '{code}'"));
        let options =
            ["--suite=property", "--specification=own.toml", "--mutants=0", "--calls=200"];
        site.attempt(&project, &options)
    };
    assert!(run("let async = input; async").generation.unwrap().properties[0].passed > 0);
    let refused = format!("{:?}", run("Vec::from_iter(Some(input))[0]").outcome);
    assert!(refused.contains("BadSpecification") && refused.contains("own.toml:2"), "{refused}");
}
