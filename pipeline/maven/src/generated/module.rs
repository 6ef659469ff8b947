//! The random suite of one module in the making: its files, and their runs before they are kept.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use adequacy_engine::Stop;
use adequacy_generate::{
    Api, Author, Company, Complaints, Execution, Listing, Literal, Mode, Purpose, Runner, Sequence,
    Test,
};
use adequacy_model::Generation;
use serde_json::json;

use super::Destination;
use super::catalog::{Catalog, mentioned};
use super::classes::{Class, Classes};
use super::explorer::Explorer;
use super::printer::{Printer, ascii};
use crate::suite::Framework;

/// A test loads its whole class each time that it runs alone.
const TESTS_PER_CLASS: usize = 50;
const PACKAGE: &str = "generated";

pub struct Module<'a> {
    destination: &'a Destination<'a>,
    catalog: Catalog,
    explorer: Explorer<'a>,
}

impl<'a> Module<'a> {
    /// `own` are its classes, in order, each with its literals.
    pub fn describe(
        destination: &'a Destination,
        mut explorer: Explorer<'a>,
        own: Vec<(String, Vec<Literal>)>,
    ) -> Result<Self, Stop> {
        let (own, literals): (Vec<_>, Vec<_>) = own.into_iter().unzip();
        let mut classes = Classes::default();
        explorer.restart()?;
        let named = |found: Vec<Class>| found.into_iter().map(|class| (class.name.clone(), class));
        classes.0.extend(named(explorer.demand(&json!({ "describe": own }))?));
        let others = json!({ "describe": mentioned(&classes) });
        classes.0.extend(named(explorer.demand(&others)?));
        explorer.rest();
        let mut catalog = Catalog::new(classes, own);
        catalog.api.literals = literals;
        Ok(Self { destination, catalog, explorer })
    }

    /// No other package can name a class of the unnamed one.
    fn package(&self) -> Option<&'static str> {
        self.catalog.own.iter().all(|name| name.contains('.')).then_some(PACKAGE)
    }
}

impl Runner for Module<'_> {
    fn api(&self) -> &Api {
        &self.catalog.api
    }

    fn run(&mut self, sequences: &[&Sequence], mode: Mode) -> Result<Vec<Execution>, Stop> {
        self.explorer.run(&self.catalog, sequences, mode)
    }
}

impl Author for Module<'_> {
    fn print(&self, tests: &[Test], purpose: Purpose, remark: &str) -> Vec<Listing> {
        let (assertions, test, annotation, parent) = match self.destination.suite.framework {
            Framework::Jupiter => {
                ("org.junit.jupiter.api.Assertions", "org.junit.jupiter.api.Test", "@Test\n  ", "")
            }
            Framework::Junit4 | Framework::None => {
                ("org.junit.Assert", "org.junit.Test", "@Test\n  ", "")
            }
            Framework::Junit3 => {
                ("junit.framework.Assert", "junit.framework.TestCase", "", " extends TestCase")
            }
            Framework::Testng => {
                ("org.testng.AssertJUnit", "org.testng.annotations.Test", "@Test\n  ", "")
            }
        };
        let parts = tests.chunks(TESTS_PER_CLASS).enumerate().map(|(part, tests)| {
            let (folder, class, explanation) = match purpose {
                Purpose::Suite => (
                    self.destination.sources.join(self.package().unwrap_or_default()),
                    format!("AdequacyRandom{}Test", part + 1),
                    "Each test expects what the code did when the test was made, whether or not that is right.",
                ),
                Purpose::Crashes => (
                    PathBuf::from(Generation::CRASHES),
                    format!("{}CrashesTest", class_name(&self.destination.suite.name)),
                    "Each test fails, and may show a bug. To run them, move this file among the tests.",
                ),
            };
            let printer = Printer::new(&self.catalog);
            let numbered = tests.iter().zip(part * TESTS_PER_CLASS + 1..);
            let entries = numbered.map(|(test, number)| printer.entry(test, number, annotation)).collect();
            let mut imports = printer.imports.into_inner();
            imports.insert(test.to_owned());
            let package = self.package().map(|name| format!("package {name};\n\n")).unwrap_or_default();
            let imports: String = imports.iter().map(|name| format!("\nimport {name};")).collect();
            let template = (include_str!("../../templates/Suite.java").replacen("PURPOSE", explanation, 1))
                .replacen("DECLARATION", &format!("{class}{parent}"), 1)
                .replacen("HEADING", &ascii(&format!("{package}import static {assertions}.*;\n{imports}")), 1);
            Listing { entries, ..Listing::framed(folder.join(class).with_extension("java"), &template, remark) }
        });
        parts.collect()
    }

    fn compile(&mut self, listings: &[Listing]) -> Result<Option<Complaints>, Stop> {
        self.destination.compile(listings.iter().map(|it| (it.path.as_path(), it.text())), &[])
    }

    fn failures(
        &mut self,
        listings: &[Listing],
        company: Company,
    ) -> Result<BTreeSet<String>, Stop> {
        let prefix = self.package().map(|name| format!("{name}.")).unwrap_or_default();
        let class =
            |path: &Path| format!("{prefix}{}", path.file_stem().unwrap_or_default().display());
        let tests = listings
            .iter()
            .flat_map(|it| it.entries.iter().map(|entry| (class(&it.path), &entry.name)));
        let tests: Vec<_> = tests.collect();
        let trial = json!({ "classes": self.destination.classes, "tests": tests, "together": company == Company::Together });
        self.explorer.restart()?;
        let failed = self.explorer.inquire(&json!({ "test": trial }))?;
        Ok(failed.unwrap_or_else(|_| tests.into_iter().map(|(_, name)| name.clone()).collect()))
    }
}

/// `commons-cli` gives `CommonsCli`.
fn class_name(artifact: &str) -> String {
    let words =
        artifact.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    if name.starts_with(char::is_alphabetic) { name } else { format!("Module{name}") }
}
