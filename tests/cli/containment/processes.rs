//! No process outlives its command, or the binary.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use adequacy_model::TestStatus;

use super::HONEST;
use crate::harness::Site;

/// Code that leaves a child and a detached grandchild, both with `marker` among their arguments.
fn leave_children(marker: &Path) -> String {
    format!(
        r#"for script in ["sleep 300; :", "setsid sh -c 'sleep 300; :' $0 &"] {{
            let null = std::process::Stdio::null;
            let mut shell = std::process::Command::new("sh");
            shell.args(["-c", script, {marker:?}]).stdout(null()).stderr(null()).spawn().unwrap();
        }}"#
    )
}

/// The command lines of the processes that name `path`, work below it or have it mounted.
fn processes(path: &Path) -> Vec<String> {
    let name = path.file_name().unwrap().to_str().unwrap();
    let read = |file: PathBuf| fs::read_to_string(file).unwrap_or_default();
    let all = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    let related = all.filter(|process| {
        ["cmdline", "mountinfo"].iter().any(|file| read(process.join(file)).contains(name))
            || process.join("cwd").read_link().is_ok_and(|folder| folder.starts_with(path))
    });
    related.map(|process| read(process.join("cmdline"))).collect()
}

/// The patience is for a busy machine, and less than the children's own life.
fn comes_true(mut condition: impl FnMut() -> bool) -> bool {
    (0..1200).any(|_| {
        thread::sleep(Duration::from_millis(100));
        condition()
    })
}

#[test]
fn children_left_by_a_test_or_a_build_script_are_ended() {
    for sandbox in ["auto", "none"] {
        let site = Site::new();
        let code = leave_children(&site.path("child"));
        let project = site.library("parent", &format!("{HONEST}#[test] fn leaves() {{ {code} }}"));
        site.write("parent/build.rs", format!("fn main() {{ {code} }}"));
        let measurement = site.measure(&project, &["--mutants=0", "--sandbox", sandbox]);
        assert!(measurement.tests.iter().all(|test| test.status == TestStatus::Passed));
        assert_eq!(processes(&site.path("")), [""; 0]);
    }
}

#[test]
fn no_process_is_left_when_the_binary_is_killed() {
    for sandbox in ["auto", "none"] {
        let site = Site::new();
        let (root, code) = (site.path(""), leave_children(&site.path("child")));
        let wait = "std::thread::sleep(std::time::Duration::from_secs(300));";
        site.library("parent", &format!("{HONEST}#[test] fn stays() {{ {code} {wait} }}"));
        let mut measure = site.adequacy();
        measure.args(["measure", "parent", "--sandbox", sandbox]).stdout(Stdio::null());
        let mut binary = measure.spawn().unwrap();
        let is_child = |command: &&String| command.starts_with("sh\0-c\0sleep");
        let started = comes_true(|| processes(&root).iter().filter(is_child).count() == 2);
        binary.kill().and(binary.wait()).unwrap();
        assert!(started, "the children never ran");
        assert!(comes_true(|| processes(&root).is_empty()), "{:?}", processes(&root));
    }
}
