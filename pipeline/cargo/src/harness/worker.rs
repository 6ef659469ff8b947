//! Runs tests for the engine, in a sandbox that stays up.

use std::collections::BTreeMap;
use std::io;

use adequacy_engine::{Budget, Run, Stop, Switch, Trace, Worker};
use adequacy_model::{Reason, Stage};
use adequacy_sandbox::{Command, End, Finished, Sandbox};

use super::state::State;
use super::{Pace, Test, libtest};
use crate::source::Sources;
use crate::workshop::Workshop;

pub struct Tester<'a> {
    workshop: &'a Workshop<'a>,
    tests: &'a [Test],
    sources: Sources<'a>,
    sandbox: Sandbox,
    state: State,
    /// With one, the baseline is given up once it shows the suite to be slow.
    pace: Option<&'a Pace>,
}

impl<'a> Tester<'a> {
    pub fn start(
        workshop: &'a Workshop,
        tests: &'a [Test],
        sources: Sources<'a>,
        pace: Option<&'a Pace>,
    ) -> Result<Self, Stop> {
        let place = workshop.new_state()?;
        let state = State::create(&place.host)?;
        let sandbox = workshop.tester(&place)?;
        Ok(Self { workshop, tests, sources, sandbox, state, pace })
    }

    /// A test that was killed runs again, as that is its own doing only if it happens twice.
    fn run(
        &mut self,
        command: Command,
        start: impl Fn(&State) -> io::Result<()>,
    ) -> io::Result<Finished> {
        let mut run = || {
            start(&self.state)?;
            self.sandbox.run(command.clone(), self.workshop.job.deadline())
        };
        run().and_then(|first| if first.end == End::Killed { run() } else { Ok(first) })
    }
}

impl Worker for Tester<'_> {
    fn trace(&mut self, test: usize, repeat: usize) -> Result<(Run, Trace), Stop> {
        let Test { case, command, protocol } = &self.tests[test];
        let pace =
            self.pace.filter(|_| repeat == 0 && self.tests[test].is_built_by_cargo(self.workshop));
        let budget = pace.map_or(u64::MAX, |pace| pace.limit);
        let finished = self.run(command.clone(), |state| state.start_trace(budget))?;
        let overflow = || {
            Stop::subject(Stage::Tests, Reason::TooManyPaths, &format!("in the test {}", case.name))
        };
        let trace = self.state.trace()?.ok_or_else(overflow)?;
        if pace.inspect(|pace| pace.add(trace.steps)).is_some_and(Pace::is_slow) {
            return Err(Stop::subject(Stage::Tests, Reason::TimeLimit, "the suite is slow"));
        }
        let run = libtest::interpret(*protocol, &finished, self.sources);
        Ok((run, Trace { elapsed: finished.elapsed, output: finished.output, ..trace }))
    }

    fn try_mutant(&mut self, test: usize, switch: Switch, budget: Budget) -> Result<Run, Stop> {
        let Test { command, protocol, .. } = &self.tests[test];
        let command = Command { clock: Some(budget.clock), ..command.clone() };
        let finished = self.run(command, |state| state.start(switch, budget.steps))?;
        if self.state.budget_spent()? {
            return Ok(Run::OverBudget);
        }
        Ok(libtest::interpret(*protocol, &finished, self.sources))
    }

    fn all_pass(&mut self, tests: &[usize], switch: Switch, budget: Budget) -> Result<bool, Stop> {
        let mut programs = BTreeMap::<_, Vec<_>>::new();
        for test in tests.iter().map(|&test| &self.tests[test]) {
            programs.entry(&test.command.program).or_default().push(test);
        }
        for tests in programs.into_values() {
            let (first, others) = (tests[0], tests[1..].iter().map(|test| &test.case.name));
            let command =
                Command { clock: Some(budget.clock), ..first.command.clone() }.args(others);
            let finished = self.run(command, |state| state.start(switch, budget.steps))?;
            if self.state.budget_spent()?
                || !libtest::all_passed(first.protocol, &finished, tests.len())
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
