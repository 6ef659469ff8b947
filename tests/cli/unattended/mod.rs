//! A study that runs for days: it is stopped, watched, and spread over containers and a cluster.

mod containers;
mod faults;
mod resuming;
mod scale;
mod slurm;
mod status;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::harness::{Site, comes_true, stderr};
use crate::study::{POSITIVE, SIGN, THE_REST, run_command};

/// A library with six mutants or so to each function, whose tests each take `millis`.
fn slow_library(site: &Site, name: &str, functions: usize, millis: u64) {
    let function = |n| {
        format!(
            "pub fn f{n}(x: i32) -> i32 {{ if x < {n} {{ x + 1 }} else {{ x * 2 }} }}\n\
             #[test] fn t{n}() {{ pause(); assert_eq!([f{n}(-5), f{n}(99)], [-4, 198]); }}\n"
        )
    };
    let pause = format!(
        "#[cfg(test)] fn pause() {{ std::thread::sleep(std::time::Duration::from_millis({millis})); }}"
    );
    site.library(name, &(0..functions).map(function).chain([pause]).collect::<String>());
}

/// Makes a failing, two quick and a slow subject, and gives the corpus's source.
fn mixed_corpus(site: &Site) -> &'static str {
    site.library("broken", "not Rust");
    site.library("strong", &[SIGN, POSITIVE, THE_REST].concat());
    site.library("weak", &[SIGN, POSITIVE].concat());
    slow_library(site, "slow", 6, 40);
    "paths = ['slow', 'broken', 'strong', 'weak']"
}

/// Makes a repository of a folder.
fn commit(folder: &Path) {
    let script = "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm one";
    let git = Command::new("sh").args(["-c", script]).current_dir(folder).status();
    assert!(git.unwrap().success(), "this test needs git");
}

/// A command in the background, which does not outlast a test that fails.
struct Background(Child);

impl Background {
    fn start(command: &mut Command) -> Self {
        Self(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    fn run(site: &Site, options: &[&str]) -> Self {
        Self::start(&mut run_command(site, options))
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        _ = self.0.kill().and(self.0.wait());
    }
}

/// Waits until some subject has kept `count` verdicts, and gives their file.
fn journal_with(site: &Site, count: usize) -> PathBuf {
    let find = || {
        let files = fs::read_dir(site.path("data/study/progress")).ok()?.flatten();
        let mut journals =
            files.map(|it| it.path()).filter(|it| it.extension() == Some("verdicts".as_ref()));
        journals.find(|it| fs::read_to_string(it).is_ok_and(|text| text.lines().count() > count))
    };
    let mut found = None;
    assert!(
        comes_true(|| {
            found = find();
            found.is_some()
        }),
        "no verdict was kept"
    );
    found.unwrap()
}

fn status(site: &Site, options: &[&str]) -> String {
    let output = site.adequacy().args(["status", "study.toml"]).args(options).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    String::from_utf8(output.stdout).unwrap()
}

/// Each subject as `PROJECT STATE`, sorted.
fn states(site: &Site) -> Vec<String> {
    let document: Value = serde_json::from_str(&status(site, &["--json"])).unwrap();
    let state = |it: &Value| {
        format!("{} {}", it["project"].as_str().unwrap(), it["state"].as_str().unwrap())
    };
    let mut states = Vec::from_iter(document["subjects"].as_array().unwrap().iter().map(state));
    states.sort();
    states
}
