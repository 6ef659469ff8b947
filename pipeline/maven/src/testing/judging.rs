//! Runs a test on a mutant, so that nothing left in a warm JVM decides the verdict.
//!
//! Each mutant gets a generation of its own. A failure there is only a suspicion: it stands if the
//! test passes without the mutant, and fails again with it.

use std::time::Instant;

use adequacy_engine::{Budget, Run, Stop};
use adequacy_sandbox::Breach;

use super::runner::Ran;
use super::{Manner, Purpose, Tester, Trial};

/// A test, with its budget.
type Turn = (usize, Budget);

/// That some test detects the mutant at hand.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Suspicion {
    None,
    Raised,
    Confirmed,
}

pub struct Generation {
    trial: Trial,
    /// Those that have run in it, in order.
    turns: Vec<Turn>,
}

/// One run of a test in a generation.
struct Ended {
    run: Run,
    /// The steps up to a failure that the test lived to report.
    failed_at: Option<u64>,
    /// Unless it passed, all that have run there.
    turns: Vec<Turn>,
}

impl Tester<'_> {
    /// The verdicts so far are kept when time runs out, whatever was under way.
    pub(super) fn judge_in_time(&mut self, turn: Turn, trial: Trial) -> Result<Run, Stop> {
        let judged = self.judge(turn, trial);
        let is_late = Instant::now() >= self.bench.workshop.job.deadline();
        if is_late { Ok(Run::Stopped(Breach::Deadline)) } else { judged }
    }

    fn judge(&mut self, turn: Turn, trial: Trial) -> Result<Run, Stop> {
        if let Some(switch) = trial.mutant.filter(|_| self.made != trial.mutant) {
            self.made = self.bench.instrument.make(switch.0, &self.mutant_file)?.then_some(switch);
            self.suspicion = Suspicion::None;
        }
        if self.made.is_none() {
            return Ok(Run::Unviable);
        }
        if trial.manner == Manner::Cold {
            return Ok(self.go_on(turn, turn.1, trial)?.run);
        }
        // A loop without end is not waited for twice: a first suspicion needs only a short budget.
        let (test, budget) = turn;
        let budget = if self.suspicion == Suspicion::None { budget.first() } else { budget };
        let Ended { run, failed_at, turns } = self.go_on(turn, budget, trial)?;
        if matches!(run, Run::Passed | Run::Ignored) {
            return Ok(run);
        }
        self.suspicion = self.suspicion.max(Suspicion::Raised);
        if let Some(steps) = failed_at
            && self.stands_cheaply(turn, steps, trial)?
        {
            self.suspicion = Suspicion::Confirmed;
            return Ok(run);
        }
        let control = Trial::control(trial.manner);
        let passes_at_once = self.passes(turn, control)?;
        if !passes_at_once {
            self.runner(test)?.restart()?;
            if !self.passes(turn, control)? {
                return Ok(Run::Ignored);
            }
        }
        // In a matrix, the verdict is sure after the first, and the suite goes on as it would.
        if self.suspicion == Suspicion::Confirmed && passes_at_once {
            return Ok(run);
        }
        // With no earlier test, it takes the place of the generation in which the test failed.
        let purpose = if turns.len() > 1 { Purpose::Confirming } else { trial.purpose };
        let repetition = Trial { purpose, ..trial };
        let mut confirmed = self.replay(&[turn], repetition)?;
        // The mutant may have spoiled state in an earlier test, or be reached only after one.
        if confirmed == Run::Passed
            && trial.purpose == Purpose::Judging
            && turns.len() > 1
            && self.replay(&turns, control)? == Run::Passed
        {
            confirmed = self.replay(&turns, trial)?;
        }
        if !matches!(confirmed, Run::Passed | Run::Ignored) {
            self.suspicion = Suspicion::Confirmed;
        }
        Ok(confirmed)
    }

    /// Checks a failure after `steps` with the libraries that are loaded, or with a control that stops
    /// well past that point, where either saves time. Only `true` says anything.
    ///
    /// A control that is stopped may leave something behind, so here it comes last.
    fn stands_cheaply(&mut self, turn: Turn, mut steps: u64, trial: Trial) -> Result<bool, Stop> {
        let (test, budget) = turn;
        let must_repeat = self.suspicion != Suspicion::Confirmed;
        let quickest = self.bench.tests[test].habits.lock().unwrap().quickest();
        let manner = if must_repeat { quickest } else { trial.manner };
        if manner == trial.manner && budget.past(steps).is_none() {
            return Ok(false);
        }
        if must_repeat {
            let repetition = Trial { manner, purpose: Purpose::Confirming, ..trial };
            self.take_generation(test, repetition)?;
            let Some(alone) = self.go_on(turn, budget, repetition)?.failed_at else {
                return Ok(false);
            };
            // Class initializers may have run in an earlier test.
            steps = steps.max(alone);
        }
        let part = budget.past(steps);
        let jvm = self.runner(test)?.starts;
        let control = self.go_on(turn, part.unwrap_or(budget), Trial::control(manner))?.run;
        let gets_past = control == Run::Passed || control == Run::OverBudget && part.is_some();
        Ok(gets_past && self.runner(test)?.starts == jvm)
    }

    fn passes(&mut self, turn: Turn, control: Trial) -> Result<bool, Stop> {
        let Ended { run, turns, .. } = self.go_on(turn, turn.1, control)?;
        Ok(run == Run::Passed || turns.len() > 1 && self.replay(&[turn], control)? == Run::Passed)
    }

    /// Runs a test in the generation that is there, if any.
    fn go_on(&mut self, turn: Turn, budget: Budget, trial: Trial) -> Result<Ended, Stop> {
        let held = self.take_generation(turn.0, trial)?;
        let usable = |it: &Generation| it.trial == trial && trial.manner != Manner::InOrder;
        let mut turns = held.filter(usable).map_or(Vec::new(), |it| it.turns);
        let Ran { run, reply, .. } = self.run_once((turn.0, budget), trial, turns.is_empty())?;
        turns.push(turn);
        let so_far = if run == Run::Passed { Vec::new() } else { turns.clone() };
        let stays = match run {
            Run::Failed(_) => trial.mutant.is_some() && reply.get("brokenOff") != Some("true"),
            // Should a later control fail for that, it is run again on new classes.
            Run::OverBudget => trial.mutant.is_none(),
            _ => run == Run::Passed,
        };
        if stays {
            self.runner(turn.0)?.jvm.generations.insert(trial.name(), Generation { trial, turns });
        }
        let steps = reply.get("steps").and_then(|it| it.parse().ok());
        let failed_at = steps.filter(|_| matches!(run, Run::Failed(_)));
        Ok(Ended { run, failed_at, turns: so_far })
    }

    /// Runs tests in a new generation, and tells how the last ended if it gets that far.
    fn replay(&mut self, turns: &[Turn], trial: Trial) -> Result<Run, Stop> {
        self.take_generation(turns[0].0, trial)?;
        let mut run = Run::Passed;
        for &turn in turns {
            if run != Run::Passed || !self.runner(turn.0)?.jvm.is_up {
                return Ok(Run::Ignored);
            }
            run = self.go_on(turn, turn.1, trial)?.run;
        }
        Ok(run)
    }

    fn take_generation(&mut self, test: usize, trial: Trial) -> Result<Option<Generation>, Stop> {
        Ok(self.sound_runner(test, trial.manner)?.jvm.generations.remove(&trial.name()))
    }

    fn run_once(&mut self, (test, budget): Turn, trial: Trial, renew: bool) -> Result<Ran, Stop> {
        let is_plain = self.bench.tests[test].habits.lock().unwrap().is_plain == Some(true);
        let request = self.request(test, trial, is_plain).flag("renew", renew);
        self.runner(test)?.run(request, Some(budget.steps), Some(budget.clock))
    }
}
