//! What other tools, shells and editors expect: exports, schemas, completions and plain output.

use std::fs;
use std::path::Path;

use adequacy_model::Study;
use serde_json::{Value, json};

use crate::harness::{Site, stderr};

/// Its one test takes the `if`, and lets the boundary survive.
const SIGN: &str = r#"pub fn sign(n: i32) -> i32 {
    if /* 𝄞 */ n > 0 {
        1
    } else {
        -1
    }
}
pub fn unused() {}
#[test]
fn positive() { assert_eq!(sign(5), 1); }
"#;

fn printed(site: &Site, arguments: &[&str]) -> String {
    let output = site.adequacy().args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    String::from_utf8(output.stdout).unwrap()
}

fn validate(site: &Site, kind: &str, document: &Value) -> Result<(), String> {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler
        .add_resource(
            "schema.json",
            serde_json::from_str(&printed(site, &["schema", kind])).unwrap(),
        )
        .unwrap();
    let schema = compiler.compile("schema.json", &mut schemas).unwrap();
    schemas.validate(document, schema).map_err(|error| format!("{error:#}"))
}

#[test]
fn measure_exports_its_results_and_fails_below_a_score() {
    let site = Site::new();
    let project = site.library("sign", SIGN);
    let options =
        ["measure", "sign", "--lcov=lcov.info", "--elements=out/mutants.json", "--fail-under=90%"];
    let output = site.adequacy().args(options).output().unwrap();
    assert_eq!(output.status.code(), Some(4));
    assert!(stderr(&output).starts_with("error: the mutation score is "), "{}", stderr(&output));
    assert!(
        ![output.stdout, output.stderr].concat().contains(&0x1b),
        "a pipe gets no colours or bars"
    );

    let file = project.canonicalize().unwrap().join("src/lib.rs");
    let records = "FN:1,sign FNDA:1,sign FN:8,unused FNDA:0,unused FNF:2 FNH:1 \
                   BRDA:2,0,0,1 BRDA:2,0,1,0 BRF:2 BRH:1 DA:2,1 DA:3,1 DA:5,0 LF:3 LH:2 end_of_record ";
    let expected = format!("TN:\nSF:{}\n{}", file.display(), records.replace(' ', "\n"));
    assert_eq!(fs::read_to_string(site.path("lcov.info")).unwrap(), expected);

    let report: Value =
        serde_json::from_slice(&fs::read(site.path("out/mutants.json")).unwrap()).unwrap();
    let (file, tests) =
        (&report["files"]["src/lib.rs"], &report["testFiles"]["src/lib.rs"]["tests"]);
    let made_by = |name: &str| {
        file["mutants"].as_array().unwrap().iter().find(|it| it["mutatorName"] == name).unwrap()
    };
    let (boundary, negation) = (made_by("conditionals-boundary"), made_by("negate-conditionals"));
    assert_eq!((&file["source"], &boundary["status"]), (&SIGN.into(), &"Survived".into()));
    let place = json!({ "start": { "line": 2, "column": 17 }, "end": { "line": 2, "column": 22 } });
    assert_eq!((&boundary["location"], &boundary["replacement"]), (&place, &"n >= 0".into()));
    assert_eq!(
        (&negation["killedBy"], tests),
        (&json!(["0"]), &json!([{ "id": "0", "name": "positive" }]))
    );

    let mut measurement: Value =
        serde_json::from_str(&printed(&site, &["measure", "sign", "--json", "--fail-under=0.1"]))
            .unwrap();
    assert_eq!(validate(&site, "measurement", &measurement), Ok(()));
    measurement["mutants"][0]["status"] = "dead".into();
    assert!(validate(&site, "measurement", &measurement).is_err());
}

#[test]
fn the_schema_of_measurements_takes_generated_suites_maven_subjects_and_failures() {
    let site = Site::for_maven();
    let maven = site.maven_project("api", "api");
    for measurement in [
        site.measure(&maven, &["--suite=random", "--calls=200", "--mutants=5"]),
        site.attempt(&site.library("empty", ""), &[]),
    ] {
        assert_eq!(validate(&site, "measurement", &json!(measurement)), Ok(()));
    }
}

#[test]
fn init_writes_a_study_that_the_schema_takes_like_every_shipped_one() {
    let site = Site::new();
    printed(&site, &["init"]);
    let shipped = walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("configs"))
        .into_iter()
        .flatten();
    let shipped =
        shipped.map(|it| it.into_path()).filter(|it| it.extension() == Some("toml".as_ref()));
    for file in shipped.chain([site.path("study.toml")]) {
        Study::load(&file).unwrap();
        let mut study: Value = toml::from_str(&fs::read_to_string(&file).unwrap()).unwrap();
        assert_eq!(validate(&site, "study", &study), Ok(()), "{}", file.display());
        study["limits"] = json!({ "memroy": "4 GiB" });
        assert!(validate(&site, "study", &study).is_err());
    }
    let own = site.write("study.toml", "mine");
    assert_eq!(site.adequacy().arg("init").output().unwrap().status.code(), Some(2));
    assert_eq!(fs::read_to_string(own).unwrap(), "mine");
}

#[test]
fn bash_completes_commands_and_options_but_no_hidden_one() {
    let site = Site::new();
    let script = printed(&site, &["completions", "bash"]);
    let complete = |words: &str| {
        let last = "${COMP_WORDS[-1]}";
        let ask = format!(
            "COMP_WORDS=(adequacy {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _adequacy adequacy {last} x"
        );
        let whole = site.write("complete.sh", format!("{script}\n{ask}; echo ${{COMPREPLY[*]}}"));
        String::from_utf8(std::process::Command::new("bash").arg(whole).output().unwrap().stdout)
            .unwrap()
    };
    assert_eq!([complete("s"), complete("measure --lc")], ["status schema\n", "--lcov\n"]);
}

#[test]
fn no_color_turns_colours_off_on_a_terminal() {
    let site = Site::new();
    let has_colour = |no_color: &str| {
        let mut script = std::process::Command::new("script");
        script.args(["--quiet", "--command", "\"$ADEQUACY\" status absent.toml", "/dev/null"]);
        script
            .env("ADEQUACY", site.adequacy().get_program())
            .env("TERM", "xterm")
            .env_remove("NO_COLOR");
        script.envs((!no_color.is_empty()).then_some(("NO_COLOR", no_color)));
        let shown =
            script.output().expect("this test needs `script`, from bsdutils or util-linux").stdout;
        assert!(String::from_utf8_lossy(&shown).contains("cannot read absent.toml"));
        shown.contains(&0x1b)
    };
    assert_eq!((has_colour(""), has_colour("1")), (true, false));
}

#[test]
fn a_study_file_from_windows_in_an_awkward_folder_works_like_a_clean_one() {
    let site = Site::new();
    let study =
        |path: &str| format!("name = 'study'\n\n[[corpus]]\nname = 'own'\npaths = ['{path}']\n");
    site.library("clean/projects/sign", SIGN);
    site.write("clean/study.toml", study("projects/sign"));
    site.library("mes études/projets à moi/sign", SIGN);
    site.write(
        "mes études/étude 1.toml",
        format!("\u{feff}{}", study("projets à moi/sign").replace('\n', "\r\n")),
    );
    let [clean, awkward] =
        [("clean/study.toml", "out"), ("mes études/étude 1.toml", "résultats 1")].map(
            |(file, out)| {
                printed(&site, &["run", file, "--out", out]);
                let table =
                    fs::read_to_string(site.path(out).join("data/study/table.csv")).unwrap();
                let untimed = table.split(',').take_while(|it| !it.starts_with("seconds")).count();
                Vec::from_iter(
                    table.lines().nth(1).unwrap().split(',').take(untimed).map(str::to_owned),
                )
            },
        );
    assert!(clean.contains(&"measured".to_owned()));
    assert_eq!(clean, awkward);
}
