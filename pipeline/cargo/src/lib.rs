//! Measures Cargo projects on the stable toolchain: one build holds every probe and every mutant.

mod build;
mod generated;
mod harness;
mod instrument;
mod inventory;
mod source;
mod toolchain;
mod workshop;

use std::collections::BTreeSet;
use std::panic::resume_unwind;
use std::path::Path;
use std::thread;

use adequacy_engine::{Folders, Job, Program, Sharing, Stop, require_code};
use adequacy_model::{Measurement, Stage};
use adequacy_sandbox::{Sandbox, copy};

pub use toolchain::{NoToolchain, Toolchain};

use build::{Compiler, Instrumentation, Packages, Unit};
use generated::{Built, Groundwork};
use harness::{Doctests, Pace, Test, Tester};
use instrument::Survey;
use source::Sources;
use workshop::Workshop;

/// Raised whenever the same subject and settings would give another measurement.
pub const REVISION: u32 = 6;

/// Enough to parse and walk any file within the limits on nesting. Only what is used is backed.
const STACK_BYTES: usize = 1 << 30;

/// Fills in `measurement`. If the subject fails, what was found until then stays in it.
pub fn measure(
    job: &Job,
    toolchain: &Toolchain,
    folders: Folders,
    measurement: &mut Measurement,
) -> Result<(), Stop> {
    // A thread of its own also frees the parser's table of spans, which lives as long as a thread.
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES);
        let work =
            thread.spawn_scoped(scope, || set_up_and_run(job, toolchain, folders, measurement))?;
        work.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
}

fn set_up_and_run(
    job: &Job,
    toolchain: &Toolchain,
    folders: Folders,
    measurement: &mut Measurement,
) -> Result<(), Stop> {
    let excluded = job.excluded()?;
    let sources = Sources { root: &fs_err::canonicalize(folders.snapshot)?, excluded: &excluded };
    let mut workshop = Workshop::new(job, toolchain, folders)?;
    build::adopt_user_settings(&mut workshop)?;
    job.off_the_clock(|| build::install(&workshop, toolchain, folders.cache))?;
    copy(sources.root, &workshop.subject.host)?;
    let ended = run_stages(&workshop, sources, folders.pins, measurement);
    for log in measurement.tests.iter_mut().filter_map(|test| test.log.as_mut()) {
        *log = workshop.without_registry(log);
    }
    ended.map_err(|stop| workshop.explained(stop))
}

fn run_stages(
    workshop: &Workshop,
    sources: Sources,
    pins: Option<&Path>,
    measurement: &mut Measurement,
) -> Result<(), Stop> {
    let (job, mut sandbox) = (workshop.job, workshop.builder(1)?);

    let packages = job.stage(Stage::Dependencies, || {
        let packages = Packages::read(workshop, &mut sandbox);
        measurement.size = Some(match &packages {
            Ok(packages) => packages.size(sources),
            Err(_) => Packages::size_by_convention(sources),
        });
        packages.and_then(|found| build::fetch(workshop, &mut sandbox, pins).map(|()| found))
    })?;
    if job.settings.generator.is_some() {
        generated::require_library(&packages)?;
    }
    let unneeded = job.stage(Stage::Dependencies, || {
        build::unneeded::find(workshop, &packages, sources, &mut sandbox)
    })?;
    let with_examples = packages.are_examples_started(sources);
    let compiler =
        Compiler { workshop, packages: &packages, unneeded: unneeded.into(), with_examples };
    let units = job.stage(Stage::Build, || {
        let units;
        (units, measurement.dropped_targets) = compiler.first_build(&mut sandbox)?;
        workshop.keep_pristine(&mut sandbox).map(|()| units)
    })?;
    let production =
        |unit: &Unit| unit.production_crate(&packages, sources, &workshop.subject.inside);
    let crates = Vec::from_iter(units.iter().filter_map(production));
    let survey =
        job.stage(Stage::Instrument, || Survey::of(sources, &crates, job.settings.operators()));
    let built = Built { compiler: &compiler, units: &units, survey: &survey, sources };
    let lay = |it| job.stage(Stage::Generate, || Groundwork::lay(it, built, &mut sandbox));
    let groundwork = job.settings.generator.as_ref().map(lay).transpose()?;
    let (mut program, mut tests) =
        job.stage(Stage::Instrument, || instrument(built, &mut sandbox, measurement))?;
    if let Some(groundwork) = groundwork {
        require_code(&program.functions)?;
        measurement.dropped_targets.clear();
        tests =
            job.stage(Stage::Generate, || groundwork.tests(&compiler, &mut sandbox, measurement))?;
    }
    program.tests = tests.iter().map(|test| test.case.clone()).collect();
    let roots = Vec::from_iter(crates.into_iter().map(|it| it.root));
    let pace = Pace::new(workshop, &mut sandbox, &program, &tests)?;
    drop((sandbox, survey));

    let mut measure = |pace: Option<&Pace>| {
        adequacy_engine::measure(
            job,
            &program,
            &|| Tester::start(workshop, &tests, sources, pace),
            measurement,
        )
    };
    let mut ended = measure(Some(&pace));
    if pace.is_slow() {
        job.stage(Stage::Instrument, || compiler.optimize(&roots))?;
        ended = measure(None);
    }
    measurement.optimized = Some(pace.is_slow());
    ended
}

/// Gives the organic tests too. They are compiled for a generated suite as well: they have a say in
/// which mutants compile and which functions stay `const`, and all suites must have the same.
fn instrument(
    Built { compiler, units, survey, sources }: Built,
    sandbox: &mut Sandbox,
    measurement: &mut Measurement,
) -> Result<(Program, Vec<Test>), Stop> {
    let is_organic = compiler.workshop.job.settings.generator.is_none();
    let mut instrumentation = Instrumentation::new(survey, sources);
    let mut doctests = Doctests::default();
    instrumentation.build(compiler, sandbox)?;
    while is_organic || survey.functions.iter().any(|function| function.constant) {
        doctests.compile(compiler, sandbox)?;
        let errors = BTreeSet::from_iter(doctests.calls_in_constants().map(|(_, error)| error));
        if errors.iter().filter(|error| instrumentation.restore_constant(error)).count() == 0 {
            break;
        }
        instrumentation.build(compiler, sandbox)?;
    }
    let (functions, mutants);
    (functions, measurement.unmeasured) =
        (instrumentation.routines(), instrumentation.unmeasured());
    (mutants, measurement.withdrawn) = instrumentation.mutants();
    let mut tests = Vec::new();
    if is_organic {
        tests = harness::list(compiler, units, sandbox)?;
        tests.extend(doctests.tests(compiler, units, &mut measurement.dropped_targets));
    }
    let sharing =
        if harness::leftovers::are_possible(sources) { Sharing::Never } else { Sharing::Harmless };
    Ok((Program { functions, tests: Vec::new(), mutants, sharing }, tests))
}
