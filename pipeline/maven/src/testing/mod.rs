//! Finds and runs a subject's tests, in JVMs that stay warm.

mod discovery;
mod judging;
mod runner;
mod state;
mod tracing;
mod trial;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use adequacy_engine::{Budget, Run, Stop, Switch, TestCase, Trace, Worker};

pub use discovery::discover;
pub use runner::Runners;

use judging::Suspicion;
use trial::{Purpose, Trial};

use crate::form::Form;
use crate::instrument::Instrument;
use crate::inventory::Sites;
use crate::workshop::Workshop;

/// What all the workers of a subject share.
pub struct Bench<'a> {
    pub workshop: &'a Workshop<'a>,
    pub instrument: &'a Instrument<'a>,
    pub tests: Vec<Test>,
    pub sites: Sites,
}

pub struct Test {
    pub case: TestCase,
    /// The position of its suite.
    suite: usize,
    class: String,
    /// The Platform's name for it.
    id: String,
    method: String,
    /// Its place among the tests of its class, and their number.
    position: usize,
    siblings: usize,
    /// The positions of the tests of its class, in the list of all.
    classmates: Range<usize>,
    /// Those of them that run with it, when it needs them.
    lead_up: Mutex<Vec<usize>>,
    habits: Mutex<Habits>,
}

/// A way to run a test. All but the last use a *generation*: classes loaded anew in a warm JVM.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Manner {
    /// With the libraries that are already loaded, and whatever state they hold.
    Hasty,
    #[default]
    Warm,
    /// After other tests of its class.
    InOrder,
    /// After all the tests before it in its suite, in one generation.
    InTurn,
    /// In a JVM of its own, from the class path.
    Cold,
}

/// What the baseline has learned of a test.
#[derive(Clone, Copy, Default)]
struct Habits {
    manner: Manner,
    /// Whether it is worth running hastily, and passes so. Not known before its first run.
    takes_haste: Option<bool>,
    /// Whether its methods may be called without JUnit. Not known before its second run.
    is_plain: Option<bool>,
    fails_in_every_manner: bool,
    /// A digest of the paths of its first run.
    first_paths: Option<u64>,
}

impl Habits {
    fn quickest(self) -> Manner {
        let is_hasty = self.manner == Manner::Warm && self.takes_haste == Some(true);
        if is_hasty { Manner::Hasty } else { self.manner }
    }
}

pub struct Tester<'a> {
    bench: &'a Bench<'a>,
    runners: Runners<'a>,
    mutant_file: PathBuf,
    /// The mutant in that file.
    made: Option<Switch>,
    suspicion: Suspicion,
}

impl<'a> Tester<'a> {
    pub fn new(bench: &'a Bench, runners: Runners<'a>) -> Self {
        static STARTED: AtomicUsize = AtomicUsize::new(0);
        let name = format!("mutant-{}.class", STARTED.fetch_add(1, Ordering::Relaxed));
        Self {
            bench,
            runners,
            mutant_file: bench.workshop.tool(&name),
            made: None,
            suspicion: Suspicion::None,
        }
    }

    fn runner(&mut self, test: usize) -> Result<&mut runner::Runner<'a>, Stop> {
        self.runners.of(self.bench.tests[test].suite)
    }

    /// A runner whose JVM is up, and has none of the subject's classes outside a generation.
    fn sound_runner(
        &mut self,
        test: usize,
        manner: Manner,
    ) -> Result<&mut runner::Runner<'a>, Stop> {
        let runner = self.runner(test)?;
        if manner == Manner::Cold || !runner.jvm.is_up || runner.jvm.is_tainted {
            runner.restart()?;
        }
        Ok(runner)
    }

    fn request(&self, position: usize, trial: Trial, is_plain: bool) -> Form {
        let Trial { manner, mutant, .. } = trial;
        let direct = is_plain && !matches!(manner, Manner::InOrder | Manner::Cold);
        let test = &self.bench.tests[position];
        let lead_up = (manner == Manner::InOrder).then(|| test.lead_up.lock().unwrap().clone());
        let tests = || lead_up.iter().flatten().map(|&it| &self.bench.tests[it]).chain([test]);
        let site = mutant.map(|switch| &self.bench.sites.classes[switch.0 as usize]);
        (trial.request())
            .with("id", tests().map(|it| &it.id))
            .with("class", [&test.class])
            .with("direct", direct.then_some(&test.method))
            .with("position", tests().map(|it| it.position))
            .with("siblings", [test.siblings])
            .with("mutant", site.map(|_| self.mutant_file.display()))
            .with("mutatedClass", site.map(|(class, _)| class))
            .with("mutatedFile", site.map(|(_, file)| file.display()))
    }
}

impl Worker for Tester<'_> {
    fn trace(&mut self, test: usize, _repeat: usize) -> Result<(Run, Trace), Stop> {
        self.run_baseline(test)
    }

    fn trace_in_turn(&mut self, test: usize, clock: Duration) -> Result<Option<Trace>, Stop> {
        self.run_in_turn(test, clock)
    }

    fn try_mutant(&mut self, test: usize, switch: Switch, budget: Budget) -> Result<Run, Stop> {
        let manner = self.bench.tests[test].habits.lock().unwrap().manner;
        self.judge_in_time(
            (test, budget),
            Trial { manner, mutant: Some(switch), purpose: Purpose::Judging },
        )
    }

    fn screen(&mut self, test: usize, switch: Switch, budget: Budget) -> Result<Option<Run>, Stop> {
        let manner = self.bench.tests[test].habits.lock().unwrap().quickest();
        if !matches!(manner, Manner::Hasty | Manner::Warm) {
            return Ok(None);
        }
        self.judge_in_time(
            (test, budget),
            Trial { manner, mutant: Some(switch), purpose: Purpose::Screening },
        )
        .map(Some)
    }
}
