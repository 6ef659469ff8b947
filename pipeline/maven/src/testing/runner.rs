//! The JVM that runs one suite's tests, in a sandbox of its own.

use std::collections::HashMap;
use std::time::Duration;

use adequacy_engine::{Run, Stop};
use adequacy_model::{Cause, Reason, Stage};
use adequacy_sandbox::{Answer, Breach, End, Sandbox};

use super::judging::Generation;
use super::state::{Records, State, TRACING};
use crate::form::Form;
use crate::suite::Launch;
use crate::workshop::Workshop;

/// The JVMs that one worker keeps.
const MAX_RUNNERS: usize = 6;

/// One worker's runners, started as they are needed.
pub struct Runners<'a> {
    workshop: &'a Workshop<'a>,
    launches: &'a [Launch],
    /// With the positions of their suites. The one last used comes last.
    held: Vec<(usize, Runner<'a>)>,
}

impl<'a> Runners<'a> {
    pub fn new(workshop: &'a Workshop, launches: &'a [Launch]) -> Self {
        Self { workshop, launches, held: Vec::new() }
    }

    pub fn of(&mut self, suite: usize) -> Result<&mut Runner<'a>, Stop> {
        let runner = match self.held.iter().position(|(held, _)| *held == suite) {
            Some(position) => self.held.remove(position).1,
            None => Runner::new(self.workshop, &self.launches[suite])?,
        };
        self.held.drain(..self.held.len().saturating_sub(MAX_RUNNERS - 1));
        Ok(&mut self.held.push_mut((suite, runner)).1)
    }
}

pub struct Runner<'a> {
    workshop: &'a Workshop<'a>,
    launch: &'a Launch,
    sandbox: Sandbox,
    state: State,
    pub jvm: Jvm,
    /// How many JVMs it has had.
    pub starts: usize,
}

/// What is known of the JVM that is up. By default there is none.
#[derive(Default)]
pub struct Jvm {
    pub is_up: bool,
    /// Its runner has failed, or the subject has escaped a generation.
    pub is_tainted: bool,
    /// It has a generation for tests that run in turn.
    pub is_taking_turns: bool,
    /// By name, the generations that a test can go on in.
    pub generations: HashMap<String, Generation>,
}

/// One run of one test.
pub struct Ran {
    pub run: Run,
    /// The runner did not get to the test, or failed itself.
    pub is_void: bool,
    pub reply: Form,
    pub records: Records,
    pub elapsed: Duration,
    pub output: String,
}

impl<'a> Runner<'a> {
    fn new(workshop: &'a Workshop, launch: &'a Launch) -> Result<Self, Stop> {
        let place = workshop.new_state()?;
        let (state, sandbox) = (State::open(&place.host)?, workshop.tester(&place)?);
        Ok(Self { workshop, launch, sandbox, state, jvm: Jvm::default(), starts: 0 })
    }

    pub fn restart(&mut self) -> Result<(), Stop> {
        self.sandbox.settle(self.launch.command.clone())?;
        (self.jvm, self.starts) = (Jvm::default(), self.starts + 1);
        let answer = self.ask(&self.launch.settings, None)?;
        match answer.line {
            Ok(line) if line.is_empty() => Ok(()),
            Err(End::Stopped(breach)) => Err(unable(Run::Stopped(breach), &answer.output)),
            _ => Err(unable(Run::Failed(Cause::Crash), &answer.output)),
        }
    }

    fn ask(&mut self, request: &Form, clock: Option<Duration>) -> Result<Answer, Stop> {
        let answer = self.sandbox.ask(request.to_string(), clock, self.workshop.job.deadline())?;
        self.jvm.is_up = answer.stays;
        Ok(answer)
    }

    /// With no budget of steps, the run is traced.
    pub fn run(
        &mut self,
        request: Form,
        budget: Option<u64>,
        clock: Option<Duration>,
    ) -> Result<Ran, Stop> {
        let steps = budget.map_or(TRACING, |steps| steps.min(TRACING - 1));
        self.state.start(steps)?;
        let is_cold = request.get("generation").is_none();
        let request = request.flag("trace", budget.is_none());
        let mut answer = self.ask(&request, clock)?;
        // A JVM that the machine has killed says nothing of a mutant, and no control follows this run.
        if answer.line.as_deref() == Ok("end=WORN") || is_cold && answer.line == Err(End::Killed) {
            self.restart()?;
            self.state.start(steps)?;
            answer = self.ask(&request.flag("renew", true), clock)?;
        }
        let Answer { line, elapsed, output, .. } = answer;
        if is_cold && self.jvm.is_up {
            // The probes of a test's own class loaders write as it exits. A hook of the subject's may hang.
            self.ask(&Form::default().flag("exit", true), Some(Duration::from_secs(30)))?;
        }
        let (records, answer) = (self.state.records()?, line.map(|line| Form::parse(&line)));
        self.jvm.is_tainted |=
            records.escaped || answer.as_ref().is_ok_and(|it| it.get("fault").is_some());
        let end = answer.as_ref().map(|form| form.get("end").unwrap_or_default());
        let run = match end {
            _ if records.over_budget => Run::OverBudget,
            Ok("PASSED") => Run::Passed,
            Ok("IGNORED" | "MISSING") => Run::Ignored,
            Ok("ASSERTION") => Run::Failed(Cause::Assertion),
            Ok("EXCEPTION") => Run::Failed(Cause::Panic),
            // With no mutant, that is the test's failure, as under Surefire.
            Ok("OUT_OF_MEMORY") if budget.is_none() => Run::Failed(Cause::Panic),
            Ok("OUT_OF_MEMORY") => Run::Stopped(Breach::Memory),
            Ok(_) => Run::Unviable,
            Err(&End::Stopped(breach)) => Run::Stopped(breach),
            Err(_) => Run::Failed(Cause::Crash),
        };
        let is_void = matches!(end, Ok("MISSING" | "FAULT"));
        Ok(Ran { run, is_void, reply: answer.unwrap_or_default(), records, elapsed, output })
    }
}

/// The failure of a subject whose JVM did not start, or did not list its tests.
pub fn unable(run: Run, output: &str) -> Stop {
    let reason = if let Run::Stopped(breach) = run { breach.into() } else { Reason::NoTests };
    Stop::subject(Stage::Tests, reason, &format!("{output}\nthe JVM failed before it ran a test"))
}
