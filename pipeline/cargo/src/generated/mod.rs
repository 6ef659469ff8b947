//! Generated suites for a subject's libraries, compiled against the build that holds its mutants.

mod api;
mod dispatcher;
mod library;
mod literals;
mod printer;
mod suite;

use adequacy_engine::Stop;
use adequacy_generate::{external_suite, random_suite};
use adequacy_model::{
    DroppedTarget, Ecosystem, ExternalSettings, Generation, Generator, Measurement, RandomSettings,
    Reason, Stage,
};
use adequacy_sandbox::Sandbox;

use crate::build::{Compiler, Packages, Unit};
use crate::harness::{self, Test};
use crate::instrument::Survey;
use library::Library;
use suite::{PROGRAM, Suite};

pub fn require_library(packages: &Packages) -> Result<(), Stop> {
    let log = "generated tests call a library, and the subject has none that tests can link to";
    let none = || Stop::subject(Stage::Generate, Reason::NoLibrary, log);
    packages.linkable().next().map(drop).ok_or_else(none)
}

pub fn tests(
    generator: &Generator,
    (compiler, units, survey): (&Compiler, &[Unit], &Survey),
    sandbox: &mut Sandbox,
    measurement: &mut Measurement,
) -> Result<Vec<Test>, Stop> {
    let libraries = Library::all(compiler, units);
    let generation = measurement.generation.insert(Generation::default());
    let programs = match generator {
        Generator::Random(settings) => {
            dispatcher::install(compiler, sandbox)?;
            random(*settings, &libraries, survey, sandbox, generation)?
        }
        Generator::External(settings) => {
            external(settings, &libraries, sandbox, generation, &mut measurement.dropped_targets)?
        }
    };
    let mut tests = Vec::new();
    for Program { library, name, target } in programs {
        let command = library.command(library.program(&name));
        tests.extend(
            harness::list_program(compiler.workshop, sandbox, &command, &target)?
                .into_iter()
                .flatten(),
        );
    }
    Ok(tests)
}

/// A compiled file of tests.
struct Program<'a> {
    library: &'a Library<'a>,
    name: String,
    target: String,
}

fn random<'a>(
    settings: RandomSettings,
    libraries: &'a [Library],
    survey: &Survey,
    sandbox: &mut Sandbox,
    generation: &mut Generation,
) -> Result<Vec<Program<'a>>, Stop> {
    let (literals, mut suites) = (literals::by_file(survey), Vec::new());
    for library in libraries {
        let mut catalog = api::list(&library.index(sandbox)?, &literals);
        dispatcher::build(library, &mut catalog, sandbox)?;
        suites.push(Suite { library, catalog, bench: None });
    }
    let Some(Library { workshop, .. }) = libraries.first() else { return Ok(Vec::new()) };
    let listings = random_suite(workshop.job, settings, suites, generation)?;
    let mut programs = Vec::new();
    for (library, listing) in
        libraries.iter().zip(&listings).filter_map(|(it, all)| Some((it, all.first()?)))
    {
        let path = library.folder.join("Cargo.toml");
        let manifest = sandbox.read(&workshop.pristine.inside.join(&path))?.unwrap_or_default();
        if !finds_new_tests(&manifest, library.edition) {
            let need = format!("in {}, a [[test]] with name = \"{PROGRAM}\"", path.display());
            generation.needs.push(need);
        }
        programs.push(Program {
            library,
            name: PROGRAM.into(),
            target: listing.path.display().to_string(),
        });
    }
    Ok(programs)
}

/// Whether Cargo takes the suite's file for a test as it is.
fn finds_new_tests(manifest: &str, edition: &str) -> bool {
    let manifest: toml::Table = manifest.parse().unwrap_or_default();
    let targets = manifest.get("test").and_then(|it| it.as_array());
    let is_listed = targets
        .into_iter()
        .flatten()
        .any(|it| it.get("name").and_then(|it| it.as_str()) == Some(PROGRAM));
    let stated = manifest.get("package").and_then(|it| it.get("autotests")?.as_bool());
    is_listed || stated.unwrap_or(edition != "2015" || targets.is_none())
}

/// The command runs once for each library, and each file that it writes is a program of tests.
fn external<'a>(
    settings: &ExternalSettings,
    libraries: &'a [Library],
    sandbox: &mut Sandbox,
    generation: &mut Generation,
    dropped: &mut Vec<DroppedTarget>,
) -> Result<Vec<Program<'a>>, Stop> {
    let mut programs = Vec::new();
    for library in libraries {
        let Library { workshop, unit, folder, .. } = library;
        let shell = (workshop.command("/bin/sh").env("ADEQUACY_CRATE", unit.name()))
            .env("ADEQUACY_SUBJECT", workshop.pristine.inside.join(folder).display());
        let readable = [&workshop.pristine, &workshop.cargo_home];
        let output =
            external_suite(workshop, (settings, Ecosystem::Cargo), shell, &readable, "rs")?;
        for (path, text) in output.sources {
            let (name, path) = (programs.len().to_string(), folder.join("tests").join(path));
            let target = path.display().to_string();
            match library.compile_tests(sandbox, &name, &text)? {
                None => programs.push(Program { library, name, target }),
                Some(complaints) => dropped.push(DroppedTarget { target, error: complaints.log }),
            }
            generation.files.insert(path, text);
        }
    }
    match dropped.first().filter(|_| programs.is_empty()) {
        Some(first) => Err(Stop::subject(Stage::Generate, Reason::GeneratorFailed, &first.error)),
        None => Ok(programs),
    }
}
