//! What an ecosystem hands to the engine, and what it does on the engine's behalf.

use std::time::Duration;

use adequacy_model::{Cause, Mutation, Reason, Stage};
use adequacy_sandbox::Breach;

use crate::{Budget, FlowGraph, NodeId, Stop};

/// A subject, built with its probes and mutants in it.
pub struct Program {
    /// A trace names a function by its position here. One that was left out is `None`.
    pub functions: Vec<Option<Routine>>,
    pub tests: Vec<TestCase>,
    pub mutants: Vec<Candidate>,
    pub sharing: Sharing,
}

/// The baseline asks this last, as a subject with no passing test is lost for that, whatever its
/// code. An ecosystem asks it before it generates tests.
pub fn require_code(functions: &[Option<Routine>]) -> Result<(), Stop> {
    if functions.iter().all(Option::is_none) {
        let log = "it has no function of its own that tests can run: the code is excluded or \
                   generated, or is macros, constants and declarations";
        return Err(Stop::subject(Stage::Instrument, Reason::NoMeasurableCode, log));
    }
    Ok(())
}

/// Whether tests run in one process with others.
#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    /// What one leaves behind could hide a mutant from the next.
    Never,
    /// They may, as those that pass in one go would also pass each alone.
    Harmless,
    /// A target's tests do in an ordinary run. They then cover what they cover together, such as the
    /// hits of a cache that another test has filled.
    Usual,
}

pub struct Routine {
    pub name: String,
    pub file: String,
    pub line: u32,
    pub graph: FlowGraph,
}

#[derive(Clone)]
pub struct TestCase {
    pub name: String,
    pub target: String,
    /// For a test that is decided by compiling it, and has nothing to run.
    pub settled: Option<Settled>,
}

#[derive(Clone)]
pub enum Settled {
    Passed,
    Ignored,
    /// With what was printed.
    Failed(String),
}

/// The number that turns a mutant on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Switch(pub u32);

pub struct Candidate {
    pub mutation: Mutation,
    /// An unviable mutant has none.
    pub switch: Option<Switch>,
}

/// Runs one test at a time, by its position in [`Program::tests`]. What one run leaves behind must
/// not change the trace of another test, or the verdict on another mutant.
pub trait Worker: Send {
    /// Each test is traced several times, and `repeat` counts those from 0.
    fn trace(&mut self, test: usize, repeat: usize) -> Result<(Run, Trace), Stop>;

    /// Traces a test in the state that the last such trace left. There is none if it does not pass so.
    fn trace_in_turn(&mut self, _test: usize, _clock: Duration) -> Result<Option<Trace>, Stop> {
        Ok(None)
    }

    fn try_mutant(&mut self, test: usize, switch: Switch, budget: Budget) -> Result<Run, Stop>;

    /// Tries quick tests in one go, where each alone would cost more to start than to run. Only
    /// `true` says anything.
    fn all_pass(
        &mut self,
        _tests: &[usize],
        _switch: Switch,
        _budget: Budget,
    ) -> Result<bool, Stop> {
        Ok(false)
    }

    /// Where tests share state, a try out of their order. What it detects stands, but a pass proves
    /// nothing. There is none for a test that cannot run so.
    fn screen(
        &mut self,
        _test: usize,
        _switch: Switch,
        _budget: Budget,
    ) -> Result<Option<Run>, Stop> {
        Ok(None)
    }
}

/// How one run of a test ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Run {
    Passed,
    Ignored,
    Failed(Cause),
    /// The worker ran it several times, and it passed only in some.
    Flaky,
    OverBudget,
    Stopped(Breach),
    /// The mutant turns out not to load, so the test says nothing about it.
    Unviable,
}

/// What a test did with no mutant on.
#[derive(Default)]
pub struct Trace {
    /// Each distinct step, in any order.
    pub path_steps: Vec<Step>,
    /// Each switch passed, and whether it might have changed a value there.
    pub reached: Vec<(Switch, bool)>,
    /// As in [`Budget::steps`].
    pub steps: u64,
    pub elapsed: Duration,
    pub output: String,
}

/// A path grew by one probe. Paths are named by hashes of all their probes so far.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// None where a path starts.
    pub from: Option<u64>,
    pub to: u64,
    pub function: usize,
    pub node: NodeId,
}

impl Step {
    /// From a probe's record, in which 0 is no path and a place is a function above a node.
    pub fn from_words(from: u64, to: u64, place: u64) -> Self {
        let (function, node) = ((place >> 32) as usize, place as u32 as usize);
        Self { from: (from != 0).then_some(from), to, function, node }
    }
}
