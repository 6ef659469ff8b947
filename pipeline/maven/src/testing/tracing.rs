//! Traces a test with no mutant, and learns the cheapest manner in which it passes.

use std::collections::HashSet;
use std::ops::Range;
use std::time::Duration;

use adequacy_engine::{Run, Stop, Trace};
use adequacy_model::{Cause, Reason, Stage};

use super::runner::Ran;
use super::{Habits, Manner, Tester, Trial};

/// A test that loads this many classes of libraries spends most of its time on them.
const MANY_CLASSES: usize = 30;

/// So that a flaky test is seldom taken for one that needs another manner.
const PASSES_AFTER_A_FAILURE: usize = 3;

/// A run that passed, and that the probes saw whole, or any other.
type Tried = Result<Ran, Ran>;

impl Tester<'_> {
    pub(super) fn run_baseline(&mut self, position: usize) -> Result<(Run, Trace), Stop> {
        let habits = &mut self.bench.tests[position].habits.lock().unwrap();
        let ran = match self.learn(position, habits)? {
            Err(ran) if ran.run == Run::Passed || ran.is_void => {
                Ran { run: Run::Failed(Cause::Panic), ..ran }
            }
            Ok(ran) => self.check_repetition(position, habits, ran)?,
            Err(ran) => ran,
        };
        Ok((ran.run, self.trace_of(position, ran)?))
    }

    pub(super) fn run_in_turn(
        &mut self,
        test: usize,
        clock: Duration,
    ) -> Result<Option<Trace>, Stop> {
        let Habits { manner, is_plain, .. } = *self.bench.tests[test].habits.lock().unwrap();
        if manner == Manner::Cold {
            return Ok(None);
        }
        self.try_within(test, Manner::InTurn, is_plain == Some(true), Some(clock))?
            .ok()
            .map(|ran| self.trace_of(test, ran))
            .transpose()
    }

    fn trace_of(&self, test: usize, ran: Ran) -> Result<Trace, Stop> {
        let Ran { records, elapsed, output, .. } = ran;
        if records.overflowed {
            let log = format!("in the test {}", self.bench.tests[test].case.name);
            return Err(Stop::subject(Stage::Tests, Reason::TooManyPaths, &log));
        }
        let places = records.path_steps.iter().map(|step| (step.function, step.node));
        let switches = places.filter_map(|place| self.bench.sites.switches.get(&place)).flatten();
        let reached = switches.map(|&switch| (switch, true)).collect();
        let (path_steps, steps) = (records.path_steps, records.steps);
        Ok(Trace { path_steps, reached, steps, elapsed, output })
    }

    fn learn(&mut self, test: usize, habits: &mut Habits) -> Result<Tried, Stop> {
        // The second run goes without JUnit, and shows whether that makes any difference.
        if let (Some(first), None, Manner::Warm) =
            (habits.first_paths, habits.is_plain, habits.manner)
        {
            let same = self
                .try_within(test, habits.quickest(), true, None)?
                .ok()
                .filter(|it| paths(it) == first);
            habits.is_plain =
                Some(same.as_ref().is_some_and(|it| it.reply.get("direct") == Some("true")));
            if let Some(ran) = same {
                return Ok(Ok(ran));
            }
        }
        if habits.takes_haste == Some(true) {
            match self.try_in(test, Manner::Hasty)? {
                Err(_) => habits.takes_haste = Some(false),
                passed => return Ok(passed),
            }
        }
        match self.try_in(test, habits.manner)? {
            Ok(ran) => {
                let classes = ran.reply.get("libraryClasses").and_then(|it| it.parse().ok());
                habits.takes_haste.get_or_insert(classes >= Some(MANY_CLASSES));
                Ok(Ok(ran))
            }
            Err(ran) if habits.manner != Manner::Warm || habits.fails_in_every_manner => {
                Ok(Err(ran))
            }
            Err(ran)
                if matches!(ran.run, Run::Stopped(_))
                    || ran.run == Run::Ignored && !ran.is_void =>
            {
                Ok(Err(ran))
            }
            Err(warm) => self.rescue(test, habits, &warm),
        }
    }

    /// A test that takes other paths from its second run on may have left something in the JDK, such
    /// as a registration. Running it cold also rids this worker of that JVM.
    fn check_repetition(
        &mut self,
        test: usize,
        habits: &mut Habits,
        ran: Ran,
    ) -> Result<Ran, Stop> {
        let first = *habits.first_paths.get_or_insert(paths(&ran));
        if first == paths(&ran) || habits.manner == Manner::Cold {
            return Ok(ran);
        }
        let Ok(again) = self.try_in(test, habits.manner)? else { return Ok(ran) };
        if paths(&again) == first {
            habits.takes_haste = Some(false);
            return Ok(again);
        } else if paths(&again) == paths(&ran)
            && let Ok(cold) = self.try_in(test, Manner::Cold)?
            && paths(&cold) == first
        {
            *habits = Habits { manner: Manner::Cold, takes_haste: Some(false), ..*habits };
            return Ok(cold);
        }
        Ok(ran)
    }

    /// Finds another manner for a test that did not pass warm. What the JVM held may be to blame, so
    /// only new JVMs show that a test is red or flaky.
    fn rescue(&mut self, test: usize, habits: &mut Habits, warm: &Ran) -> Result<Tried, Stop> {
        habits.takes_haste = Some(false);
        let runs = if warm.run == Run::Passed { 1 } else { PASSES_AFTER_A_FAILURE };
        // Most need the tests before them. A class that checks something at its end needs all.
        let Range { start, end } = self.bench.tests[test].classmates;
        let whole = (end > test + 1).then_some(start..end);
        for company in (start < test).then_some(start..test).into_iter().chain(whole) {
            if !warm.records.escaped
                && self.find_lead_up(test, company)?
                && let Ok(ran) = self.repeat(test, Manner::InOrder, runs)?
            {
                habits.manner = Manner::InOrder;
                return Ok(Ok(ran));
            }
        }
        let cold = self.repeat(test, Manner::Cold, runs)?;
        match cold {
            Ok(_) => habits.manner = Manner::Cold,
            Err(_) => habits.fails_in_every_manner = true,
        }
        Ok(cold)
    }

    fn repeat(&mut self, test: usize, manner: Manner, runs: usize) -> Result<Tried, Stop> {
        let first = self.try_in(test, manner)?;
        for _ in 1..if first.is_ok() { runs } else { 0 } {
            if let Err(ran) = self.try_in(test, manner)? {
                let run = if let Run::Stopped(_) = ran.run { ran.run } else { Run::Flaky };
                return Ok(Err(Ran { run, ..ran }));
            }
        }
        Ok(first)
    }

    /// Tells whether the test passes after `company`, of which those that pass become its lead-up.
    fn find_lead_up(&mut self, position: usize, company: Range<usize>) -> Result<bool, Stop> {
        let test = &self.bench.tests[position];
        *test.lead_up.lock().unwrap() = company.filter(|&other| other != position).collect();
        let (Ok(ran) | Err(ran)) = self.try_in(position, Manner::InOrder)?;
        let is_red =
            |other: usize| ran.reply.all("otherFailed").any(|id| id == self.bench.tests[other].id);
        test.lead_up.lock().unwrap().retain(|&other| !is_red(other));
        Ok(ran.run == Run::Passed && !ran.records.escaped)
    }

    fn try_in(&mut self, test: usize, manner: Manner) -> Result<Tried, Stop> {
        self.try_within(test, manner, false, None)
    }

    fn try_within(
        &mut self,
        test: usize,
        manner: Manner,
        is_plain: bool,
        clock: Option<Duration>,
    ) -> Result<Tried, Stop> {
        let request = self.request(test, Trial::control(manner), is_plain);
        let runner = self.sound_runner(test, manner)?;
        let goes_on = manner == Manner::InTurn && runner.jvm.is_taking_turns;
        let ran = runner.run(request.flag("renew", !goes_on), None, clock)?;
        runner.jvm.is_taking_turns = manner == Manner::InTurn;
        // The trace holds what the tests that lead up to it cover, so those must pass too.
        let passed = ran.run == Run::Passed && ran.reply.get("otherFailed").is_none();
        Ok(if passed && (manner == Manner::Cold || !ran.records.escaped) {
            Ok(ran)
        } else {
            Err(ran)
        })
    }
}

/// A digest of the paths that a run took.
fn paths(ran: &Ran) -> u64 {
    let distinct: HashSet<_> = ran.records.path_steps.iter().map(|step| step.to).collect();
    distinct.into_iter().fold(0, u64::wrapping_add)
}
