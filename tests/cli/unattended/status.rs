//! `status` tells how far a study has come, and writes nothing.

use std::fs;

use super::{states, status};
use crate::harness::{Site, stderr};
use crate::study::{POSITIVE, SIGN, read, run, write_study};

#[test]
fn status_counts_subjects_groups_failures_and_prints_logs() {
    let site = Site::new();
    let red = "#[test] fn red() { panic!(\"\\x1b[2J on purpose\") }";
    site.library("good", &[SIGN, POSITIVE, red].concat());
    site.library("broken", "not Rust");
    site.write("empty/README", "");
    write_study(&site, "limits.mutants = 0", "paths = ['good', 'broken', 'empty']");
    assert!(status(&site, &[]).contains("No subject is known yet of: own."));
    assert!(!site.path("data").exists());

    run(&site, &[]);
    let printed = status(&site, &[]);
    let lines = printed.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    let expected = [
        "study: 3 of 3 done",
        "1 measured",
        "2 failed",
        "",
        "Failed (--log PROJECT says more)",
        "1 dependencies bad-manifest empty",
        "1 build compile-error broken",
    ];
    assert_eq!(Vec::from_iter(lines), expected);
    assert!(status(&site, &["--log", "broken"]).contains("src/lib.rs:1:5: error"));
    let log = status(&site, &["--log", "good"]);
    assert!(log.contains("Z running tests") && log.contains("\u{fffd}[2J on purpose"), "{log}");
    let unknown = site.adequacy().args(["status", "study.toml", "--log=god"]).output().unwrap();
    assert_eq!(unknown.status.code(), Some(2), "{}", stderr(&unknown));

    // As a run with another toolchain leaves it, which has yet to measure them again.
    let noted = "data/study/progress/cargo.json";
    site.write(noted, read(&site, noted).replace("rustc 1.", "rustc 2."));
    assert_eq!(states(&site), ["broken waiting", "empty failed", "good waiting"]);
    fs::remove_dir_all(site.path("data/study/progress")).unwrap();
    fs::remove_file(
        fs::read_dir(site.path("data/study/measurements"))
            .unwrap()
            .flatten()
            .map(|it| it.path())
            .min()
            .unwrap(),
    )
    .unwrap();
    assert_eq!(states(&site), ["broken waiting", "empty failed", "good measured"]);
    assert!(status(&site, &[]).contains("The rest would take one job about"));
}
