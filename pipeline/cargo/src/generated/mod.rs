//! Generated suites for a subject's libraries, compiled against the build that holds its mutants.

mod api;
mod dispatcher;
mod library;
mod literals;
mod printer;
mod recording;
mod suite;

use std::path::Path;

use adequacy_engine::Stop;
use adequacy_generate::{Facts, external_suite, generated_suite};
use adequacy_model::{
    DroppedTarget, Ecosystem, ExternalSettings, Generation, Generator, Measurement, Reason, Stage,
};
use adequacy_sandbox::Sandbox;

use crate::build::{Compiler, Packages, Unit};
use crate::harness::{self, Test};
use crate::instrument::Survey;
use crate::source::Sources;
use api::Catalog;
use library::Library;
use suite::Suite;

/// A subject after its first build.
#[derive(Clone, Copy)]
pub struct Built<'a> {
    pub compiler: &'a Compiler<'a>,
    pub units: &'a [Unit],
    pub survey: &'a Survey,
    pub sources: Sources<'a>,
}

/// What a generator learns before the subject is instrumented.
pub struct Groundwork<'a> {
    generator: &'a Generator,
    libraries: Vec<Library<'a>>,
    catalogs: Vec<Catalog>,
    facts: Facts,
}

/// A compiled file of tests.
struct Program<'a> {
    library: &'a Library<'a>,
    name: String,
    target: String,
}

pub fn require_library(packages: &Packages) -> Result<(), Stop> {
    let log = "generated tests call a library, and the subject has none that tests can link to";
    let none = || Stop::subject(Stage::Generate, Reason::NoLibrary, log);
    packages.linkable().next().map(drop).ok_or_else(none)
}

impl<'a> Groundwork<'a> {
    pub fn lay(
        generator: &'a Generator,
        built: Built<'a>,
        sandbox: &mut Sandbox,
    ) -> Result<Self, Stop> {
        let (libraries, mut catalogs) = (Library::all(built.compiler, built.units), Vec::new());
        if !matches!(generator, Generator::External(_)) {
            let literals = literals::by_file(built.survey);
            for library in &libraries {
                catalogs.push(api::list(&library.index(sandbox)?, &literals, generator));
            }
        }
        let facts = recording::facts(generator, &catalogs, built, sandbox)?;
        Ok(Self { generator, libraries, catalogs, facts })
    }

    /// Generates them, once the subject is instrumented.
    pub fn tests(
        self,
        compiler: &Compiler,
        sandbox: &mut Sandbox,
        measurement: &mut Measurement,
    ) -> Result<Vec<Test>, Stop> {
        let (Self { generator, libraries, catalogs, facts }, workshop) = (self, compiler.workshop);
        let generation = measurement.generation.insert(Generation::default());
        let programs = if let Generator::External(settings) = generator {
            external(settings, &libraries, sandbox, generation, &mut measurement.dropped_targets)?
        } else {
            dispatcher::install(compiler, sandbox)?;
            let mut suites = Vec::new();
            for (library, mut catalog) in libraries.iter().zip(catalogs) {
                dispatcher::build(library, &mut catalog, sandbox)?;
                suites.push(Suite { library, catalog, bench: None });
            }
            let listings = generated_suite(workshop.job, generator, (suites, &facts), generation)?;
            let served =
                libraries.iter().zip(&listings).filter_map(|(it, all)| Some((it, all.first()?)));
            served
                .map(|(it, listing)| program(it, &listing.path, sandbox, generation))
                .collect::<Result<_, _>>()?
        };
        let mut tests = Vec::new();
        for Program { library, name, target } in programs {
            let command = library.command(library.program(&name));
            tests.extend(
                harness::list_program(workshop, sandbox, &command, &target)?.into_iter().flatten(),
            );
        }
        Ok(tests)
    }
}

/// That of a library's suite. What Cargo would need to find the file is noted.
fn program<'a>(
    library: &'a Library,
    file: &Path,
    sandbox: &mut Sandbox,
    generation: &mut Generation,
) -> Result<Program<'a>, Stop> {
    let (name, path) = (library.suite_name(), library.folder.join("Cargo.toml"));
    let manifest = sandbox.read(&library.workshop.pristine.inside.join(&path))?.unwrap_or_default();
    if !finds_new_test(&manifest, library.edition, &name) {
        generation.needs.push(format!("in {}, a [[test]] with name = \"{name}\"", path.display()));
    }
    Ok(Program { library, name, target: file.display().to_string() })
}

/// Whether Cargo takes the suite's file for a test as it is.
fn finds_new_test(manifest: &str, edition: &str, name: &str) -> bool {
    let manifest: toml::Table = manifest.parse().unwrap_or_default();
    let targets = manifest.get("test").and_then(|it| it.as_array());
    let is_listed = targets
        .into_iter()
        .flatten()
        .any(|it| it.get("name").and_then(|it| it.as_str()) == Some(name));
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
