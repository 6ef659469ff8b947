//! How the controller's own time and memory grow with a subject, and a study's time with its jobs.

use std::path::Path;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use procfs::process::Process;
use tempfile::TempDir;

use crate::subjects::Subjects;

const MOST_MIB: u64 = 300;
const TWO_JOBS: f64 = 1.7;

pub fn check(subjects: &Subjects) -> Result<()> {
    println!(
        "| Lines | Seconds | The controller's processor seconds | Its peak MiB |\n|{}",
        " --- |".repeat(4)
    );
    let mut peak = 0;
    for lines in [10_000, 100_000] {
        let (folder, started) = (TempDir::new()?, Instant::now());
        write_crate(folder.path(), lines)?;
        let mut adequacy = Command::new(&subjects.adequacy);
        adequacy.args(["measure", "--jobs=2"]).arg(folder.path()).stdout(Stdio::null());
        let mut child = adequacy.spawn()?;
        let (process, mut ticks) = (Process::new(child.id() as i32)?, 0);
        while let (Ok(status), Ok(stat)) = (process.status(), process.stat())
            && let Some(kib) = status.vmhwm
        {
            (peak, ticks) = (kib / 1024, stat.utime + stat.stime);
            sleep(Duration::from_millis(20));
        }
        ensure!(child.wait()?.success(), "the generated crate was not measured");
        let own = ticks as f64 / procfs::ticks_per_second() as f64;
        println!("| {lines} | {:.0} | {own:.1} | {peak} |", started.elapsed().as_secs_f64());
    }

    subjects.after("harvest")?;
    let study = |jobs: &str| {
        let (out, started) = (TempDir::new()?, Instant::now());
        let mut run = Command::new(&subjects.adequacy);
        run.arg("run")
            .arg(&subjects.study.file)
            .arg("--out")
            .arg(out.path())
            .args(["--jobs", jobs]);
        ensure!(run.output()?.status.success(), "the study failed");
        Ok(started.elapsed().as_secs_f64())
    };
    // Two go first, so that what is downloaded counts against them.
    let (two, one) = (study("2")?, study("1")?);
    println!(
        "\nThe study takes {one:.0} s with one job and {two:.0} s with two: {:.2} times as fast",
        one / two
    );
    ensure!(
        peak < MOST_MIB && one / two >= TWO_JOBS,
        "the targets are {MOST_MIB} MiB and {TWO_JOBS} times"
    );
    Ok(())
}

/// Modules of a hundred ten-line functions, each with a loop and two conditions, and one test.
fn write_crate(folder: &Path, lines: usize) -> Result<()> {
    fs_err::create_dir(folder.join("src"))?;
    fs_err::write(folder.join("Cargo.toml"), "[package]\nname = 'grown'\nedition = '2024'")?;
    let function = |n| include_str!("function.rs.in").replace("NUMBER", &format!("{n}"));
    let check = |n| format!("assert_eq!(f{n}(4), {});", n + 2);
    let checks: String = (0..100).map(check).collect();
    let module =
        String::from_iter((0..100).map(function)) + &format!("#[test]\nfn all() {{ {checks} }}");
    let mut root = String::new();
    for n in 0..lines / 1000 {
        fs_err::write(folder.join(format!("src/m{n}.rs")), &module)?;
        root += &format!("pub mod m{n};\n");
    }
    Ok(fs_err::write(folder.join("src/lib.rs"), root)?)
}
