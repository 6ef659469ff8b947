//! A cluster gives the table that one machine gives, whatever happens to it: `make check-slurm`.

mod cluster;

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use cluster::Cluster;
use walkdir::WalkDir;

use super::{Background, journal_with, mixed_corpus, slow_library, status};
use crate::harness::{Site, comes_true, stderr};
use crate::study::{POSITIVE, SIGN, run, run_command, untimed, write_study};

const TOKEN: &str = "canary-7d21";
const AWKWARD: &str = "%j $(touch planted) \\ `touch planted`";
const LIMITS: &str = "limits.memory = '1 GiB'";

fn on(cluster: &Cluster, site: &Site, options: &[&str]) -> Command {
    let mut command = run_command(site, options);
    command.env("SLURM_CONF", cluster.settings()).env("GITHUB_TOKEN", TOKEN);
    command
}

fn on_slurm(more: &str) -> String {
    format!("{LIMITS}\nrun = {{ executor = 'slurm', slurm = {{ partition = 'short', {more} }} }}")
}

/// The id and node of the job that is measuring `project`.
fn job_of(cluster: &Cluster, site: &Site, project: &str) -> (String, String) {
    let log = status(site, &["--log", project]);
    let id = log.rsplit_once("as Slurm job ").unwrap().1.lines().next().unwrap();
    let jobs = cluster.ask("squeue", &["-h", "-r", "-o", "%A %i %N", "-t", "RUNNING"]);
    let job = jobs.lines().find_map(|line| line.strip_prefix(&format!("{id} "))?.split_once(' '));
    job.map(|(id, node)| (id.to_owned(), node.to_owned())).unwrap()
}

#[test]
#[ignore = "needs Slurm and root; `make check-slurm` runs it"]
fn arrays_give_the_local_table_in_turn_and_names_and_the_token_stay_harmless() {
    let (site, cluster) = (Site::for_maven(), Cluster::start());
    site.maven_project("java", "ages");
    fs::rename(site.library("odd", &[SIGN, POSITIVE].concat()), site.path(AWKWARD)).unwrap();
    let corpus = mixed_corpus(&site).replace(']', &format!(", 'java', '{AWKWARD}']"));
    write_study(&site, LIMITS, &corpus);
    run(&site, &["--out=local"]);

    write_study(&site, &on_slurm("throttle = 1, time = '20 min', memory = '2 GiB'"), &corpus);
    let out = format!("out {AWKWARD}");
    let mut running = on(&cluster, &site, &["--out", &out]).stdout(Stdio::null()).spawn().unwrap();
    let (mut most, mut has_token) = (0, false);
    while running.try_wait().unwrap().is_none() {
        let jobs = cluster.ask("squeue", &["-h", "-r", "-t", "RUNNING", "-o", "%P %l %m"]);
        assert!(jobs.lines().all(|job| job == "short 20:00 2G"), "{jobs}");
        most = most.max(jobs.lines().count());
        let files = WalkDir::new(cluster.folder())
            .into_iter()
            .flatten()
            .filter(|it| it.file_type().is_file());
        has_token |= files
            .flat_map(|it| fs::read(it.path()))
            .any(|it| String::from_utf8_lossy(&it).contains(TOKEN));
        std::thread::sleep(std::time::Duration::from_millis(300));
    }
    assert!(running.wait().unwrap().success());
    assert_eq!(untimed(&site, &out), untimed(&site, "local"));
    assert_eq!((most, has_token, site.path("planted").exists()), (1, false, false));
}

#[test]
#[ignore = "needs Slurm and root; `make check-slurm` runs it"]
fn a_closed_controller_a_cancelled_job_and_a_dead_node_leave_the_table_the_same() {
    let (site, mut cluster) = (Site::new(), Cluster::start());
    let corpus = mixed_corpus(&site);
    slow_library(&site, "slow", 20, 200);
    write_study(&site, LIMITS, corpus);
    run(&site, &["--out=local"]);

    write_study(&site, &on_slurm(""), corpus);
    let first = Background::start(&mut on(&cluster, &site, &[]));
    assert!(comes_true(|| cluster.ask("squeue", &["-h", "-r"]).lines().count() == 4));
    drop(first);
    journal_with(&site, 10);
    let second = on(&cluster, &site, &[]).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
    journal_with(&site, 30);
    cluster.ask("scancel", &[&job_of(&cluster, &site, "slow").0]);
    journal_with(&site, 50);
    let node = job_of(&cluster, &site, "slow").1;
    cluster.kill(&node);

    let output = second.unwrap().wait_with_output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    assert_eq!(untimed(&site, "."), untimed(&site, "local"));
    let starts = |project| status(&site, &["--log", project]).matches("started on").count();
    assert_eq!(["slow", "strong", "weak", "broken"].map(starts), [3, 1, 1, 1]);
    assert_eq!(stderr(&output).matches("Submitted 1 job(s)").count(), 1, "{}", stderr(&output));
}

#[test]
#[ignore = "needs Slurm and root; `make check-slurm` runs it"]
fn a_refusal_and_jobs_that_cannot_work_end_the_run_with_their_cause() {
    let (site, cluster) = (Site::new(), Cluster::start());
    site.library("one", &[SIGN, POSITIVE].concat());
    let complaint = |settings: &str, work: &str| {
        write_study(&site, settings, "paths = ['one']");
        let output = on(&cluster, &site, &[]).env("ADEQUACY_WORK", work).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{}", stderr(&output));
        stderr(&output)
    };
    assert!(complaint(&on_slurm("").replace("short", "long"), "").contains("nvalid partition"));
    // Only the controller's process namespace has this folder.
    site.write("scratch/file", "");
    let printed = complaint(
        &on_slurm(""),
        &format!("/proc/{}/root{}", std::process::id(), site.path("scratch").display()),
    );
    assert_eq!(printed.matches("Submitted 1 job(s)").count(), 3, "{printed}");
    assert!(printed.contains("adequacy-work"), "{printed}");
}

#[test]
#[ignore = "needs Slurm and root; `make check-slurm` runs it"]
fn jobs_that_the_study_no_longer_wants_are_cancelled() {
    let (site, cluster) = (Site::new(), Cluster::start());
    site.library("one", &[SIGN, POSITIVE].concat());
    let queued = || cluster.ask("squeue", &["-h"]).lines().count();
    let leave_job_that_cannot_start = |settings: &str| {
        write_study(&site, &format!("{settings}\n{}", on_slurm("time = '2 h'")), "paths = ['one']");
        let mut running = on(&cluster, &site, &[]).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(running.stderr.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains("PartitionTimeLimit")));
        running.kill().and(running.wait()).unwrap();
        assert_eq!(queued(), 1);
    };
    // A job with other resources, one with other settings, and one after a change of executor.
    for (before, after) in
        [("", on_slurm("")), ("seed = 2", on_slurm("")), ("seed = 2", LIMITS.into())]
    {
        leave_job_that_cannot_start(before);
        write_study(&site, &after, "paths = ['one']");
        let output = on(&cluster, &site, &[]).output().unwrap();
        assert!(output.status.success(), "{}", stderr(&output));
        assert_eq!(queued(), 0);
    }
}
