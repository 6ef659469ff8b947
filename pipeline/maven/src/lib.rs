//! Measures Maven projects: their own build compiles them, and a Java harness does the rest.

mod build;
mod form;
mod generated;
mod harness;
mod instrument;
mod inventory;
mod jdk;
mod layout;
mod pins;
mod size;
mod sources;
mod suite;
mod testing;
mod toolchain;
mod workshop;

use std::path::Path;
use std::sync::Mutex;

use adequacy_engine::{Folders, Job, Program, Sharing, Stop, require_code};
use adequacy_model::{DroppedTarget, Failure, Measurement, Stage};

pub use inventory::mutators;
pub use jdk::Jdk;
pub use size::size;
pub use toolchain::{NoToolchain, Toolchain};

use build::Module;
use generated::Built;
use harness::Harness;
use instrument::Instrument;
use inventory::Inventory;
use sources::Sources;
use testing::{Bench, Runners, Tester};
use workshop::Workshop;

/// Raised whenever the same subject and settings would give another measurement.
pub const REVISION: u32 = 6;

/// Fills in `measurement`. If the subject fails, what was found until then stays in it.
pub fn measure(
    job: &Job,
    toolchain: &Toolchain,
    folders: Folders,
    measurement: &mut Measurement,
) -> Result<(), Stop> {
    let snapshot = &fs_err::canonicalize(folders.snapshot)?;
    measurement.size = Some(size(snapshot, &job.excluded()?));
    let workshop = Workshop::new(job, toolchain, folders)?;
    let repository = &workshop.repository.host;
    folders.pins.map_or(Ok(()), |pins| pins::restore(pins, repository))?;
    let ended = run_stages(&workshop, snapshot, measurement);
    folders.pins.map_or(Ok(()), |pins| pins::store(pins, repository))?;
    ended.map_err(|stop| workshop.explained(stop))
}

fn run_stages(
    workshop: &Workshop,
    snapshot: &Path,
    measurement: &mut Measurement,
) -> Result<(), Stop> {
    let job = workshop.job;
    let harness = job.off_the_clock(|| Harness::install(workshop))?;
    let (mut built, jdk) = build::build(workshop, &harness, snapshot)?;
    measurement.jdk = Some(jdk.version.clone());
    for (module, error) in &built.untested {
        let error = Failure::end_of(&workshop.as_known(error)).to_owned();
        measurement.dropped_targets.push(DroppedTarget { target: module.clone(), error });
    }

    let (instrument, inventory) = job.stage(Stage::Instrument, || {
        let instrument = Instrument::start(workshop, &harness)?;
        let inventory = weave(workshop, &instrument, &built.modules, snapshot)?;
        Ok::<_, Stop>((instrument, inventory))
    })?;
    if let Some(generator) = &job.settings.generator {
        require_code(&inventory.functions)?;
        let (harness, instrument, inventory) = (&harness, &instrument, &inventory);
        let parts = Built { workshop, harness, jdk, instrument, inventory, suites: &built.suites };
        let generation = measurement.generation.get_or_insert_default();
        built.suites =
            job.stage(Stage::Generate, || generated::suites(generator, &parts, generation))?;
    }
    let Inventory { functions, mutants, unmeasured, sites, .. } = inventory;
    measurement.unmeasured = unmeasured;

    let launches: Vec<_> =
        built.suites.iter().map(|suite| suite.launch(workshop, &harness, jdk)).collect();
    let mut runners = Runners::new(workshop, &launches);
    let dropped = &mut measurement.dropped_targets;
    let tests = job.stage(Stage::Tests, || {
        testing::discover(&mut runners, &instrument, &built.suites, dropped)
    })?;
    let cases = tests.iter().map(|test| test.case.clone()).collect();
    let bench = Bench { workshop, instrument: &instrument, tests, sites };
    // The first worker takes over the JVMs that found the tests.
    let warm = Mutex::new(Some(runners));
    let start = || {
        let runners = warm.lock().unwrap().take();
        Ok(Tester::new(&bench, runners.unwrap_or_else(|| Runners::new(workshop, &launches))))
    };
    let program = Program { functions, mutants, tests: cases, sharing: Sharing::Usual };
    adequacy_engine::measure(job, &program, &start, measurement)
}

fn weave(
    workshop: &Workshop,
    instrument: &Instrument,
    modules: &[Module],
    snapshot: &Path,
) -> Result<Inventory, Stop> {
    let (settings, root) = (workshop.job.settings, &workshop.subject.inside);
    let wanted = settings.operators().into_iter().flat_map(mutators);
    let (mutators, excluded) = (wanted.collect::<Vec<_>>(), workshop.job.excluded()?);
    let mut inventory = Inventory::default();
    for module in modules.iter().filter(|module| module.classes.starts_with(root)) {
        let roots = module.source_roots.iter().filter_map(|it| it.strip_prefix(root).ok());
        let (sources, all) =
            (Sources::new(snapshot, roots, &excluded), instrument.classes(module)?);
        let (classes, files): (Vec<_>, Vec<_>) =
            all.iter().filter_map(|class| Some((class, sources.file_of(class)?))).unzip();
        if !classes.is_empty() {
            let findings = instrument.weave(module, &classes, &mutators)?;
            for ((class, file), findings) in classes.iter().zip(&files).zip(findings) {
                inventory.add(module, class, file, findings);
            }
        }
    }
    Ok(inventory)
}
