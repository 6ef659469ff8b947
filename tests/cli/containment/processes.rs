//! No process outlives its command, or the binary.

use std::path::Path;
use std::process::Stdio;

use adequacy_model::TestStatus;

use super::HONEST;
use crate::harness::{Site, comes_true, processes, sandbox};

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

#[test]
fn children_left_by_a_test_or_a_build_script_are_ended() {
    for sandbox in [sandbox(), "none"] {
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
    for sandbox in [sandbox(), "none"] {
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
