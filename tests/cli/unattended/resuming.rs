//! A study that is stopped goes on, and ends as if it had not been.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Command;
use std::time::Instant;
use std::{fs, thread};

use adequacy_model::{MutantStatus, Outcome};

use super::{Background, commit, journal_with, mixed_corpus, slow_library, states};
use crate::harness::{Site, processes, stderr};
use crate::study::{POSITIVE, SIGN, run, run_command, stored, try_run, untimed, write_study};

#[test]
fn killed_at_twenty_moments_a_study_ends_with_the_same_table() {
    let site = Site::new();
    write_study(&site, "", mixed_corpus(&site));
    let started = Instant::now();
    run(&site, &["--jobs=2"]);
    let whole = started.elapsed();

    // A study that ends before its kill is compared, and the next kill meets a new one.
    let (mut kills, mut studies, mut random) = (0, 0, fastrand::Rng::with_seed(1));
    while kills < 20 {
        let out = format!("killed-{studies}");
        let mut running = Background::run(&site, &["--jobs=2", "--out", &out]);
        let moment = Instant::now() + whole.mul_f64(0.6 * random.f64());
        while Instant::now() < moment && running.0.try_wait().unwrap().is_none() {
            thread::sleep(whole / 500);
        }
        if let Some(ended) = running.0.try_wait().unwrap() {
            assert!(ended.success());
            assert_eq!(untimed(&site, &out), untimed(&site, "."));
            studies += 1;
        } else {
            kills += 1;
        }
    }
    let out = format!("killed-{studies}");
    run(&site, &["--out", &out]);
    assert_eq!(untimed(&site, &out), untimed(&site, "."));
    assert_eq!(fs::read_dir(site.path("cache/work")).unwrap().count(), 0);
}

#[test]
fn a_subject_goes_on_from_its_verdicts_unless_it_has_changed() {
    for (functions_after, is_reused) in [(4, true), (5, false)] {
        let site = Site::new();
        slow_library(&site, "slow", 4, 100);
        write_study(&site, "", "paths = ['slow']");
        let running = Background::run(&site, &["--jobs=1"]);
        let journal = journal_with(&site, 6);
        drop(running);

        // No mutant of this subject runs out of memory, so such a verdict came from the file.
        let text = fs::read_to_string(&journal).unwrap();
        let marked = text.replace(r#""killed""#, r#""out_of_memory""#);
        fs::write(&journal, marked + "\n{\"position\":0,\"verd").unwrap();
        slow_library(&site, "slow", functions_after, 100);
        run(&site, &[]);
        let measurement = stored(&site, "slow");
        let statuses = measurement.mutants.iter().map(|mutant| mutant.verdict.status);
        let reused = statuses.filter(|&status| status == MutantStatus::OutOfMemory).count();
        assert_eq!(reused, if is_reused { text.matches(r#""killed""#).count() } else { 0 });
        assert_eq!(reused > 0, is_reused);
        assert_eq!(measurement.sample.size, measurement.sample.population);
        assert!(!journal.exists());
    }
}

#[test]
fn ctrl_c_leaves_no_process_or_work_folder_and_a_second_run_is_turned_away() {
    let site = Site::new();
    slow_library(&site, "slow", 40, 100);
    write_study(
        &site,
        &format!("run.sandbox = '{}'", crate::harness::sandbox()),
        "paths = ['slow']",
    );
    let mut running = Background::start(run_command(&site, &[]).process_group(0));
    journal_with(&site, 1);
    assert_eq!(states(&site), ["slow running"]);
    for command in ["run", "harvest"] {
        let second = site.adequacy().args([command, "study.toml"]).output().unwrap();
        assert_eq!(second.status.code(), Some(1));
        assert!(
            stderr(&second).contains("another `adequacy` is working on"),
            "{}",
            stderr(&second)
        );
    }

    let group = format!("-{}", running.0.id());
    assert!(Command::new("sh").args(["-c", "kill -INT $0", &group]).status().unwrap().success());
    assert_eq!(running.0.wait().unwrap().signal(), Some(2));
    assert_eq!(processes(&site.path("")), [""; 0]);
    assert_eq!(fs::read_dir(site.path("cache/work")).unwrap().count(), 0);
    assert_eq!(states(&site), ["slow stopped"]);
}

#[test]
fn a_new_corpus_and_the_failures_asked_for_are_all_that_is_measured() {
    let site = Site::new();
    site.library("broken", "not Rust");
    site.library("untested", SIGN);
    site.library("later", &[SIGN, POSITIVE].concat());
    let late = format!("git = ['file://{}']", site.path("later").display());
    let first = "paths = ['broken', 'untested']";
    write_study(&site, "limits.mutants = 0", first);
    let measured = |options: &[&str]| {
        let progress = stderr(&run(&site, options));
        let ended =
            progress.lines().filter_map(|line| line.strip_prefix('[')?.split([' ', ':']).nth(1));
        let mut ended = Vec::from_iter(ended);
        ended.sort();
        ended.join(" ")
    };
    assert_eq!(measured(&[]), "broken untested");
    write_study(&site, "limits.mutants = 0", &format!("{first}\n[[corpus]]\nname = 'new'\n{late}"));
    assert_eq!(measured(&[]), "later");

    commit(&site.path("later"));
    assert_eq!(measured(&[]), "");
    assert_eq!(measured(&["--retry-failed=no-tests,fetch"]), "later untested");
    assert_eq!(stored(&site, "later").outcome, Outcome::Measured);
    assert_eq!(measured(&["--retry-failed"]), "broken untested");
    assert_eq!(try_run(&site, &["--retry-failed=no-test"]).status.code(), Some(2));
}
