//! A container gives the table that bubblewrap gives: `make check-podman`.

use std::process::Command;

use super::mixed_corpus;
use crate::harness::{Site, sandbox, stderr};
use crate::study::{all_stored, run, try_run, untimed, write_study};

#[test]
#[ignore = "needs an engine and the worker image; `make check-podman` runs it"]
fn a_container_gives_the_same_table_and_its_image_is_recorded() {
    let site = Site::for_maven();
    site.maven_project("java", "ages");
    let corpus = mixed_corpus(&site).replace(']', ", 'java']");
    write_study(&site, "run.sandbox = 'bubblewrap'", &corpus);
    run(&site, &["--out=bubblewrap"]);
    write_study(&site, &format!("run.sandbox = '{}'", sandbox()), &corpus);
    run(&site, &[]);
    assert_eq!(untimed(&site, "."), untimed(&site, "bubblewrap"));
    assert_eq!(untimed(&site, ".").iter().filter(|row| row.contains(",measured,")).count(), 4);

    let inspect = ["image", "inspect", "--format={{.Id}}", "adequacy-worker"];
    let id =
        String::from_utf8(Command::new(sandbox()).args(inspect).output().unwrap().stdout).unwrap();
    let digest = format!("sha256:{}", id.trim().trim_start_matches("sha256:"));
    assert!(all_stored(&site).iter().all(|it| it.provenance.tools["image"] == digest));

    write_study(
        &site,
        &format!("run = {{ sandbox = '{}', image = '--help' }}", sandbox()),
        &corpus,
    );
    assert!(stderr(&try_run(&site, &[])).contains("has no image `--help`"));
}

#[test]
fn an_engine_or_a_slurm_that_is_not_installed_is_named() {
    let site = Site::new();
    let corpus = mixed_corpus(&site);
    let toolchain = std::path::Path::new(env!("CARGO")).parent().unwrap();
    for (settings, cause) in [
        ("run.sandbox = 'podman'", "`podman` is not installed"),
        ("run = { sandbox = 'none', executor = 'slurm' }", "cannot start `squeue`"),
    ] {
        write_study(&site, settings, corpus);
        let output =
            site.adequacy().args(["run", "study.toml"]).env("PATH", toolchain).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(stderr(&output).contains(cause), "{}", stderr(&output));
    }
}
