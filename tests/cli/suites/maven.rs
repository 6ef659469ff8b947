//! Generated suites for Maven subjects.

use std::process::Command;

use super::*;

const SUITE: &str = "src/test/java/generated/AdequacyRandom1Test.java";
const OUTSIDER: &str = r#"
maven = '''
class=$(head -n 1 "$ADEQUACY_CLASSES") && javap -cp "$ADEQUACY_CLASSPATH" "$class" &&
cat > "$ADEQUACY_OUT/RegressionTest0.java" <<END
public class RegressionTest0 {
  @org.junit.Test public void outside() { org.junit.Assert.assertEquals("shut", $class.open("a")); }
}
END
'''"#;

#[track_caller]
pub fn assert_plain_maven_passes(project: &Path, tests: usize) {
    let output =
        Command::new("mvn").args(["--batch-mode", "test"]).current_dir(project).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    let all = format!("Tests run: {tests}, Failures: 0, Errors: 0, Skipped: 0\n");
    assert!(output.status.success() && printed.contains(&all), "{printed}");
}

#[test]
fn a_suite_fits_surefires_includes_and_the_release_and_stands_in_for_interfaces() {
    let site = Site::for_maven();
    let project = site.maven_project("picky", "picky");
    let printed = generate(&site, &project, &project, &["--calls=2000"]);
    let written = files(&project);
    let suite = &written[Path::new("src/test/java/generated/AdequacyRandom1TestCase.java")];
    assert!(suite.contains("assertEquals(\"dear "), "{suite}");
    // No abstract method counts as called, and a stand-in's null is no bug of the subject's.
    assert!(printed.contains("3 no-arguments") && !printed.contains("crashes"), "{printed}");
    assert_plain_maven_passes(&project, suite.matches("@Test").count());
}

#[test]
fn a_study_measures_generated_suites_as_it_does_the_organic_one() {
    let site = Site::for_maven();
    let project = site.maven_project("api", "api");
    run_study(&site, "['api']", OUTSIDER);
    let (organic, _) = stored(&site, "api", Suite::Organic);
    let (random, sources) = stored(&site, "api", Suite::Random);
    assert_same_instrument(&random, &organic);
    assert_eq!((uncalled(&random), missed(&random)), (vec![], vec![]));
    assert_eq!(random.generation.as_ref().unwrap().dropped, 0);
    let suite: String = sources.values().cloned().collect();
    assert!(
        suite.contains(r#"assertEquals("open\n", Basket.open("s\u00e9same\"\\u000a\000"));"#),
        "{suite}"
    );
    assert!(suite.contains("} catch (IllegalArgumentException expected) {"), "{suite}");
    let crashes = &sources[Path::new("adequacy-crashes/ApiCrashesTest.java")];
    assert!(crashes.contains("Throwable {\n    Basket.afterComma(\",\");\n"), "{crashes}");

    for (path, text) in &sources {
        site.write(&format!("api/{}", path.display()), text);
    }
    assert!(project.join(SUITE).exists());
    assert_plain_maven_passes(&project, random.tests.len() + 1);

    let (external, sources) = stored(&site, "api", Suite::External);
    assert_same_instrument(&external, &organic);
    assert_eq!(external.tests[0].name, "RegressionTest0#outside");
    assert_eq!(Vec::from_iter(sources.keys()), ["src/test/java/RegressionTest0.java"]);
}

#[test]
fn an_unruly_api_with_no_junit_gets_a_harmless_suite_that_the_seed_decides() {
    let site = Site::for_maven();
    let project = site.maven_project("unruly", "unruly");
    let [(printed, first), (_, again)] = ["first", "again"].map(|out| {
        (generate(&site, &project, &site.path(out), &["--calls=1500"]), files(&site.path(out)))
    });
    assert_eq!(first, again);
    for part in ["6 leaves-process", "2 never-returns", "the test dependency junit:junit"] {
        assert!(printed.contains(part), "{printed}");
    }
    assert_cautious(
        &first[Path::new("src/test/java/AdequacyRandom1Test.java")],
        &[
            "exits",
            "spins",
            "sleeps",
            "hoards",
            "deletes",
            "startsThread",
            "looksAround",
            "listsClasses",
        ],
        &["year", "coin", "isLucky", "hashOrder", "saltedOrder", "ticket"],
    );
}
