//! Compiles the doctests and keeps their programs, so that no mutant needs rustdoc.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use adequacy_engine::{Settled, Stop, TestCase};
use adequacy_model::DroppedTarget;
use adequacy_sandbox::Sandbox;

use super::{Protocol, Test, test_command};
use crate::build::{Compiler, Unit};

/// A later round compiles some of the doctests again.
#[derive(Default)]
pub struct Doctests(Vec<Round>);

/// rustdoc's account of running doctests through `keep-doctest.sh`.
struct Round {
    account: String,
    log: String,
    /// In the order in which they were made.
    programs: Vec<PathBuf>,
}

impl Doctests {
    /// Compiles all at first, and from then on those that called a function in a constant.
    pub fn compile(&mut self, compiler: &Compiler, sandbox: &mut Sandbox) -> Result<(), Stop> {
        if compiler.packages.documented().next().is_none() {
            return Ok(());
        }
        // rustdoc splits its filters at spaces, so each is the `7)` of a name's `(line 7)`.
        let filters = self.calls_in_constants().filter_map(|(name, _)| name.rsplit(' ').next());
        let place = &compiler.workshop.generated;
        let name = format!("doctests-{}", fs_err::read_dir(&place.host)?.count());
        fs_err::create_dir(place.host.join(&name))?;
        let folder = place.inside.join(name);
        let Some((account, log)) = compiler.doctests(&folder, &Vec::from_iter(filters))? else {
            // In a new folder, so that no program of this attempt is taken for another doctest's.
            return self.compile(compiler, sandbox);
        };
        self.0.push(Round { account, log, programs: sandbox.list(&folder)? });
        Ok(())
    }

    /// The names and errors of the doctests that call, in a constant, a function without `const`.
    pub fn calls_in_constants(&self) -> impl Iterator<Item = (&str, &str)> {
        let reports = self.0.last().into_iter().flat_map(|round| reports(&round.account));
        let lines = reports.flat_map(|(name, it)| it.lines().map(move |line| (name, line)));
        lines.filter(|(_, line)| line.starts_with("error[E0015]"))
    }

    /// A library whose doctests rustdoc does not get through goes into `dropped`.
    pub fn tests(
        &self,
        compiler: &Compiler,
        units: &[Unit],
        dropped: &mut Vec<DroppedTarget>,
    ) -> Vec<Test> {
        let Some((first, later)) = self.0.split_first() else { return Vec::new() };
        let mut tests = first.tests(compiler, units, dropped);
        for round in later {
            let mut again = round.tests(compiler, units, &mut Vec::new());
            for test in &mut tests {
                let is_same = |it: &Test| {
                    it.case.name == test.case.name && it.case.target == test.case.target
                };
                if let Some(position) = again.iter().position(is_same) {
                    *test = again.remove(position);
                }
            }
        }
        tests
    }
}

impl Round {
    fn tests(
        &self,
        compiler: &Compiler,
        units: &[Unit],
        dropped: &mut Vec<DroppedTarget>,
    ) -> Vec<Test> {
        let mut tests = Vec::new();
        for (folder, root) in compiler.packages.documented() {
            let target = format!("{} (doc)", root.display());
            let heading = format!("{}\n", folder.display());
            let section =
                self.account.split("adequacy-package ").find(|text| text.starts_with(&heading));
            let unit = units.iter().find(|unit| unit.root == root);
            let (Some(section), Some(unit)) = (section.filter(|text| is_complete(text)), unit)
            else {
                let error = self.log.lines().find(|line| line.starts_with("error"));
                dropped.push(DroppedTarget { target, error: error.unwrap_or_default().to_owned() });
                continue;
            };
            let mut reports = Vec::from_iter(reports(section));
            let named: HashSet<_> = reports.iter().filter_map(|&(_, it)| program_in(it)).collect();
            let package =
                format!("-{}-", unit.env.get("CARGO_PKG_NAME").map_or("", String::as_str));
            let mut unnamed: Vec<_> =
                self.programs.iter().filter(|program| is_of(program, &package)).collect();
            unnamed.retain(|program| !named.contains(program.as_path()));
            for (name, result) in results(section) {
                let bare = name.strip_suffix(" - compile").or(name.strip_suffix(" - compile fail"));
                let compiled_only = bare.is_some();
                // The doctests that a macro writes may share a name, so each report serves once.
                let position = reports.iter().position(|it| it.0 == bare.unwrap_or(name));
                let report =
                    position.filter(|_| result == "FAILED").map_or("", |at| reports.remove(at).1);
                let (program, protocol) = match result {
                    "ok" if !compiled_only => {
                        (take_by_line(&mut unnamed, name), Protocol::ExitsBadly)
                    }
                    _ => (program_in(report), Protocol::ExitsWell),
                };
                let settled = match result {
                    _ if program.is_some() => None,
                    "ok" if compiled_only => Some(Settled::Passed),
                    _ if result.starts_with("ignored") => Some(Settled::Ignored),
                    _ => Some(Settled::Failed(report.to_owned())),
                };
                let program = program.map(Path::to_owned).unwrap_or_default();
                tests.push(Test {
                    case: TestCase { name: name.to_owned(), target: target.clone(), settled },
                    command: test_command(compiler.workshop, unit, program),
                    protocol,
                });
            }
        }
        tests
    }
}

/// Each test's name and result, sorted, since rustdoc prints them as they finish.
fn results(section: &str) -> Vec<(&str, &str)> {
    let lines = section.lines().take_while(|&line| line != "successes:");
    let mut results: Vec<_> =
        lines.filter_map(|line| line.strip_prefix("test ")?.rsplit_once(" ... ")).collect();
    results.sort_unstable();
    results
}

fn is_complete(section: &str) -> bool {
    let announced =
        section.lines().find_map(|line| line.strip_prefix("running ")?.split(' ').next());
    announced.and_then(|count| count.parse().ok()) == Some(results(section).len())
}

/// What each test printed that failed, by its name without ` - compile`.
fn reports(account: &str) -> impl Iterator<Item = (&str, &str)> {
    let failures = account.split("\nfailures:\n").skip(1);
    let failures = failures.filter_map(|it| it.split("\ntest result: ").next());
    failures.flat_map(|it| it.split("\n---- ")).filter_map(|it| it.split_once(" stdout ----\n"))
}

fn program_in(report: &str) -> Option<&Path> {
    report.lines().find_map(|line| line.strip_prefix("adequacy-doctest ")).map(Path::new)
}

/// A program is named `TIME-PACKAGE-XXXX.lineN`.
fn is_of(program: &Path, package: &str) -> bool {
    let stem = program.file_stem().unwrap_or_default().to_string_lossy();
    let middle = stem.trim_start_matches(|c: char| c.is_ascii_digit());
    middle.strip_prefix(package).is_some_and(|rest| !rest.contains('-'))
}

/// The program of a `should_panic` test. One with a `main` of its own does not show its line.
fn take_by_line<'a>(programs: &mut Vec<&'a PathBuf>, name: &str) -> Option<&'a Path> {
    let line = name.rsplit_once("(line ").and_then(|(_, rest)| rest.split(')').next());
    let at = |line: &str| {
        programs
            .iter()
            .position(|program| program.extension() == Some(format!("line{line}").as_ref()))
    };
    let position = line.and_then(at).or_else(|| at(""))?;
    Some(programs.remove(position))
}
