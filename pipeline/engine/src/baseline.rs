//! Runs each test with no mutant on, to learn its status, its coverage and the mutants it reaches.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;
use std::time::Duration;

use adequacy_model::{Failure, Measurement, Reason, Stage, Test, TestStatus};

use crate::coverage::Covered;
use crate::slots::{Workers, in_parallel};
use crate::{Job, Program, Run, Settled, Sharing, Stop, Switch, Worker, require_code, together};

const RUNS: usize = 3;

pub(crate) struct Baseline {
    /// By the position of the test.
    pub costs: Vec<Cost>,
    /// For each switch that a passing test reaches, the tests in which it might change a value.
    pub threats: HashMap<Switch, Vec<usize>>,
}

/// The most that a test took in any of its runs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    pub steps: u64,
    pub elapsed: Duration,
}

impl Cost {
    /// Cheap tests come first. Steps, unlike times, give the same order on every machine.
    pub fn rank(self, test: usize) -> (u64, usize) {
        (self.steps, test)
    }
}

/// What the passing tests have shown so far.
#[derive(Default)]
struct Findings {
    /// In each of their runs alone.
    covered: [Covered; RUNS],
    threats: HashMap<Switch, Vec<usize>>,
}

pub(crate) struct Tried {
    pub status: TestStatus,
    pub cost: Cost,
    /// The end of the output of a run that failed.
    pub complaint: Option<String>,
}

pub(crate) fn run<W: Worker>(
    job: &Job,
    program: &Program,
    workers: &Workers<W>,
    measurement: &mut Measurement,
) -> Result<Baseline, Stop> {
    let (findings, runs) =
        (Mutex::<Findings>::default(), RUNS - usize::from(program.sharing == Sharing::Usual));
    let mut tried =
        in_parallel(job, Stage::Tests, program.tests.len(), workers, |worker, test| {
            let (tried, shown) = try_test(program, worker, test, runs)?;
            if tried.status == TestStatus::Passed {
                findings.lock().unwrap().add(test, shown);
            }
            Ok(Some(tried))
        })?;
    let Findings { covered: [mut covered, later @ ..], mut threats } =
        findings.into_inner().unwrap();
    measurement.unstable = later[..runs - 1].iter().any(|later| *later != covered);
    for tests in threats.values_mut() {
        tests.sort_by_key(|&test| tried[test].cost.rank(test));
    }
    if program.sharing == Sharing::Usual {
        covered = together::run(job, program, workers, &mut tried, &mut threats)?;
    }

    let tests = program.tests.iter().zip(&tried).map(|(test, tried)| Test {
        name: test.name.clone(),
        target: test.target.clone(),
        status: tried.status,
        log: tried.complaint.clone(),
    });
    measurement.tests = tests.collect();
    if tried.is_empty() {
        return Err(Stop::subject(Stage::Tests, Reason::NoTests, "the subject has no tests"));
    } else if tried.iter().all(|tried| tried.status != TestStatus::Passed) {
        let complaint = tried.iter().find_map(|tried| tried.complaint.as_deref());
        let log = complaint.unwrap_or("every test is ignored");
        return Err(Stop::subject(Stage::Tests, Reason::NoPassingTests, log));
    }
    require_code(&program.functions)?;

    measurement.functions = covered.functions(program);
    measurement.coverage = measurement.functions.iter().map(|function| function.coverage).sum();
    if let Some(lines) = covered.lines(program) {
        measurement.coverage.statement = lines;
    }
    let costs = tried.iter().map(|tried| tried.cost).collect();
    Ok(Baseline { costs, threats })
}

/// What one test covered in each run, and each switch that it reached, as in a trace.
#[derive(Default)]
pub(crate) struct Shown {
    pub covered: Vec<Covered>,
    reached: BTreeMap<Switch, bool>,
}

impl Findings {
    fn add(&mut self, test: usize, shown: Shown) {
        self.covered.iter_mut().zip(shown.covered).for_each(|(all, more)| all.merge(more));
        for (switch, changes) in shown.reached {
            self.threats.entry(switch).or_default().extend(changes.then_some(test));
        }
    }
}

pub(crate) fn try_test(
    program: &Program,
    worker: &mut impl Worker,
    test: usize,
    runs: usize,
) -> Result<(Tried, Shown), Stop> {
    let kept = |log: &str| Some(Failure::end_of(log).to_owned());
    let (status, complaint, runs) = match &program.tests[test].settled {
        None => (TestStatus::Passed, None, runs),
        Some(Settled::Passed) => (TestStatus::Passed, None, 0),
        Some(Settled::Ignored) => (TestStatus::Ignored, None, 0),
        Some(Settled::Failed(log)) => (TestStatus::Failed, kept(log), 0),
    };
    let mut tried = Tried { status, cost: Cost::default(), complaint };
    let mut shown = Shown::default();
    for repeat in 0..runs {
        let (run, trace) = worker.trace(test, repeat)?;
        let log = || format!("{}\nin the test {}", trace.output, program.tests[test].name);
        let status = match run {
            Run::Passed => TestStatus::Passed,
            Run::Ignored => return Ok((Tried { status: TestStatus::Ignored, ..tried }, shown)),
            Run::Failed(_) | Run::Flaky | Run::OverBudget | Run::Unviable => {
                tried.complaint = kept(&log());
                TestStatus::Failed
            }
            Run::Stopped(breach) => return Err(Stop::subject(Stage::Tests, breach.into(), &log())),
        };
        if run == Run::Flaky || repeat > 0 && status != tried.status {
            return Ok((Tried { status: TestStatus::Flaky, ..tried }, shown));
        }
        tried.status = status;
        tried.cost.steps = tried.cost.steps.max(trace.steps);
        tried.cost.elapsed = tried.cost.elapsed.max(trace.elapsed);
        shown.covered.push(Covered::of(program, &trace.path_steps));
        for (switch, changes) in trace.reached {
            *shown.reached.entry(switch).or_insert(false) |= changes;
        }
    }
    Ok((tried, shown))
}
