//! Generated suites for a subject's modules, which stand in for Surefire's.

mod catalog;
mod classes;
mod explorer;
mod foreign;
mod laws;
mod module;
mod naming;
mod printer;
mod recording;

use std::path::{Path, PathBuf};

use adequacy_engine::Stop;
use adequacy_generate::{Complaints, Literal, external_suite, generated_suite};
use adequacy_model::{Ecosystem, ExternalSettings, Generation, Generator, Reason, Stage};
use adequacy_sandbox::Command;

use crate::Jdk;
use crate::harness::Harness;
use crate::instrument::Instrument;
use crate::inventory::Inventory;
use crate::suite::{Framework, Suite};
use crate::workshop::{Workshop, joined};
use explorer::Explorer;
use module::Module;
use naming::Naming;

/// Where one module's generated tests go.
struct Destination<'a> {
    workshop: &'a Workshop<'a>,
    jdk: &'a Jdk,
    suite: &'a Suite,
    /// The name and file of each of its own classes, in the order of their names.
    own: Vec<(String, PathBuf)>,
    /// The folder of its tests, from the subject's root.
    sources: PathBuf,
    /// The folders of the compiled tests and laws, as sandboxes name them.
    classes: PathBuf,
    laws: PathBuf,
}

/// What has been built, for a generator to work on.
pub struct Built<'a> {
    pub workshop: &'a Workshop<'a>,
    pub harness: &'a Harness,
    pub jdk: &'a Jdk,
    pub instrument: &'a Instrument<'a>,
    pub inventory: &'a Inventory,
    pub suites: &'a [Suite],
}

pub fn suites(
    generator: &Generator,
    built: &Built,
    generation: &mut Generation,
) -> Result<Vec<Suite>, Stop> {
    let &Built { workshop, jdk, inventory, .. } = built;
    let mut destinations = Vec::<Destination>::new();
    for suite in built.suites {
        let own = inventory.classes.iter().filter(|(_, file)| file.starts_with(&suite.classes));
        let mut own: Vec<_> = own.cloned().collect();
        own.sort();
        let sources = suite.test_sources.strip_prefix(&workshop.subject.inside).ok();
        // A tree of `..` would lead the suite out of the folder that it is saved in.
        let sources = sources.filter(|path| path.iter().all(|part| part != ".."));
        let sources = sources.unwrap_or("src/test/java".as_ref()).to_owned();
        if !own.is_empty() && destinations.iter().all(|it| it.suite.classes != suite.classes) {
            let [classes, laws] = ["generated", "laws"].map(|name| {
                workshop.tool(&format!("{name}-{}", destinations.len())).join("classes")
            });
            destinations.push(Destination { workshop, jdk, suite, own, sources, classes, laws });
        }
    }
    match generator {
        Generator::External(settings) => {
            destinations.iter().map(|it| it.external(settings, generation)).collect()
        }
        _ => own_suites(generator, built, &destinations, generation),
    }
}

fn own_suites(
    generator: &Generator,
    built: &Built,
    destinations: &[Destination],
    generation: &mut Generation,
) -> Result<Vec<Suite>, Stop> {
    let mut modules = Vec::new();
    for destination @ Destination { workshop, jdk, suite, own, laws, .. } in destinations {
        let words = built.instrument.constants(own.iter().map(|(_, file)| file))?;
        let literals = words
            .iter()
            .map(|words| words.iter().filter_map(|it| Literal::from_word(it)).collect());
        let names = own.iter().map(|(name, _)| name.clone());
        let main =
            ["-cp".into(), built.harness.instrument_class_path(), "adequacy.explorer.Main".into()];
        let arguments = main
            .into_iter()
            .chain(suite.libraries().chain([&**laws]).map(|it| it.display().to_string()));
        let java =
            suite.java(workshop, jdk).args(suite.properties().map(|pair| format!("-D{pair}")));
        let naming = Naming::choose(built.instrument, destination, generation)?;
        modules.push(Module::describe(
            destination,
            Explorer::new(workshop, java, arguments.collect()),
            names.zip(literals).collect(),
            naming,
            generator,
        )?);
    }
    let facts = recording::facts(generator, built, &modules)?;
    let listings = generated_suite(built.workshop.job, generator, (modules, &facts), generation)?;
    let served = destinations.iter().zip(listings).filter(|(_, listings)| !listings.is_empty());
    let suites = served.map(|(Destination { suite, classes, .. }, _)| {
        if suite.framework == Framework::None {
            generation.needs.push(format!(
                "in the POM of {}, the test dependency junit:junit:4.13.2",
                suite.name
            ));
        }
        suite.with_tests(classes, &[])
    });
    Ok(suites.collect())
}

impl Destination<'_> {
    /// Compiles these files alone into one of its folders of classes.
    fn compile<'p>(
        &self,
        classes: &Path,
        files: impl Iterator<Item = (&'p Path, String)>,
        jars: &[PathBuf],
        options: &[&str],
    ) -> Result<Option<Complaints>, Stop> {
        let Self { workshop, jdk, suite, .. } = self;
        let (mut sandbox, mut paths) = (workshop.builder(false)?, Vec::new());
        let (folder, files) = (classes.with_file_name(""), Vec::from_iter(files));
        // Each file has a folder of its own, whose number tells which file an error is in.
        let prepare = workshop
            .command(&jdk.home, "/bin/sh")
            .args(["-c", r#"rm -rf "$0" && mkdir "$0" && cd "$0" && mkdir classes "$@""#])
            .args([folder.display()])
            .args(0..files.len());
        workshop.run(&mut sandbox, Stage::Generate, prepare)?;
        for (position, (path, text)) in files.iter().enumerate() {
            let path = Path::new(&position.to_string()).join(path.file_name().unwrap_or_default());
            sandbox.write(&folder.join(&path), text)?;
            paths.push(path.display().to_string());
        }
        let javac = Command { folder, ..workshop.javac(jdk) }
            .args([
                "-d",
                "classes",
                "-proc:none",
                "-nowarn",
                "-encoding",
                "UTF-8",
                "-Xmaxerrs",
                "2000",
            ])
            .args([
                "-sourcepath",
                "classes",
                "-cp",
                &joined(suite.libraries().chain(jars.iter().map(PathBuf::as_path))),
            ])
            .args(options)
            .args(paths);
        let finished = workshop.run(&mut sandbox, Stage::Generate, javac)?;
        let errors: Vec<_> = finished.output.lines().collect();
        let lines = errors.iter().enumerate().filter_map(|(at, line)| {
            let (place, message) = line.split_once(": error: ")?;
            let (file, number) = place.rsplit_once(':')?;
            // The next line quotes the code.
            let message = format!("{message}\n{}", errors.get(at + 1).unwrap_or(&""));
            Some((file.split_once('/')?.0.parse().ok()?, number.parse().ok()?, message))
        });
        Ok((!finished.succeeded())
            .then(|| Complaints { lines: lines.collect(), log: finished.output.clone() }))
    }

    fn external(
        &self,
        settings: &ExternalSettings,
        generation: &mut Generation,
    ) -> Result<Suite, Stop> {
        let Self { workshop, jdk, suite, .. } = self;
        let (list, names) =
            (workshop.tool("classes.txt"), self.own.iter().map(|(name, _)| format!("{name}\n")));
        workshop.builder(false)?.write(&list, &String::from_iter(names))?;
        let shell = (workshop.command(&jdk.home, "/bin/sh").env("JAVA_HOME", jdk.home.display()))
            .env("ADEQUACY_SUBJECT", suite.folder.display())
            .env("ADEQUACY_CLASSPATH", joined(suite.libraries()))
            .env("ADEQUACY_CLASSES", list.display());
        let readable = [&workshop.subject, &workshop.tools, &workshop.repository];
        let output =
            external_suite(workshop, (settings, Ecosystem::Maven), shell, &readable, "java")?;

        // The command's folder is cleared for the next module.
        let mut jars = Vec::new();
        for jar in output.others.iter().filter(|it| it.extension() == Some("jar".as_ref())) {
            let name = format!("generator-{}", jar.file_name().unwrap_or_default().display());
            let copy = workshop.tools.host.join(&name);
            _ = fs_err::remove_file(&copy);
            fs_err::copy(jar, copy)?;
            jars.push(workshop.tool(&name));
        }
        let files = output.sources.iter().map(|(path, text)| (path.as_path(), text.clone()));
        let complaints = self.compile(&self.classes, files, &jars, &[])?;
        generation
            .files
            .extend(output.sources.into_iter().map(|(path, text)| (self.sources.join(path), text)));
        match complaints {
            Some(Complaints { log, .. }) => {
                Err(Stop::subject(Stage::Generate, Reason::GeneratorFailed, &log))
            }
            None => Ok(suite.with_tests(&self.classes, &jars)),
        }
    }
}
