//! Runs a subject's tests under JaCoCo, with a debugger that notes where exceptions pass.

use std::path::PathBuf;

use adequacy_model::{Measurement, Subject, Tally};
use adequacy_sandbox::Command;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::checkout::{Checkout, REPOSITORY, TOOLS, files};
use crate::subjects::Subjects;

const VERSION: &str = "0.8.16";
/// On the sandbox's own loopback.
const PORT: &str = "5005";
const UNWOUND: &str = "target/unwound.txt";

/// Lines, then branches.
pub type Counts = [Tally; 2];

#[derive(Serialize, Deserialize)]
pub struct Reference {
    pub counts: Counts,
    pub methods: Vec<Method>,
}

#[derive(Serialize, Deserialize)]
pub struct Method {
    /// With its class before it.
    pub name: String,
    pub line: u32,
    pub counts: Counts,
    /// Whether an exception was thrown in it, or came out of one of its calls.
    pub cut_short: bool,
}

/// The report, a package, a class or a method.
#[derive(Deserialize)]
struct Element {
    #[serde(rename = "@name")]
    name: String,
    #[serde(rename = "@desc", default)]
    descriptor: String,
    #[serde(rename = "@line", default)]
    line: u32,
    #[serde(rename = "package", alias = "class", alias = "method", default)]
    parts: Vec<Element>,
    #[serde(default)]
    counter: Vec<Counter>,
}

#[derive(Deserialize)]
struct Counter {
    #[serde(rename = "@type")]
    kind: String,
    #[serde(rename = "@missed")]
    missed: u64,
    #[serde(rename = "@covered")]
    covered: u64,
}

impl Element {
    fn counts(&self) -> Counts {
        let tally =
            |it: &Counter| Tally { covered: it.covered, total: (it.covered + it.missed) as f64 };
        ["LINE", "BRANCH"]
            .map(|kind| self.counter.iter().filter(|it| it.kind == kind).map(tally).sum())
    }
}

/// JaCoCo adds a field to each class, which reflection would find in the tests' classes too.
fn own_classes(checkout: &Checkout) -> Vec<String> {
    let folder = checkout.path().join("target/classes");
    let pattern = |file: PathBuf| {
        let name = file.strip_prefix(&folder).ok()?.to_str()?.strip_suffix(".class")?;
        Some(name.replace('/', ".").replace('$', "?"))
    };
    files(&folder, ".class").filter_map(pattern).collect()
}

/// For a subject of one module, whose tests all pass: JaCoCo would count those that fail too.
pub fn reference(subjects: &Subjects, subject: &Subject, ours: &Measurement) -> Result<Reference> {
    subjects.remembered(&format!("JaCoCo {VERSION} on {}", subject.key()), || {
        let checkout = Checkout::like(subjects, subject, ours)?;
        let report = format!("org.jacoco:jacoco-maven-plugin:{VERSION}:report");
        checkout.fetch(&[&report, "test"])?;
        let agents = format!(
            "-Dmaven.surefire.debug=-agentlib:jdwp=transport=dt_socket,address=127.0.0.1:{PORT} \
             -javaagent:{REPOSITORY}/org/jacoco/org.jacoco.agent/{VERSION}/\
             org.jacoco.agent-{VERSION}-runtime.jar=destfile=target/jacoco.exec,includes={}",
            own_classes(&checkout).join(":")
        );
        let maven = checkout.maven(&["test", &report, &agents]);
        let (program, args) = (checkout.jdk.home.join("bin/java"), Vec::new());
        let debugger = Command { program, args, ..maven.clone() }
            .args(["-cp", TOOLS, "evaluation.Unwinding", PORT, UNWOUND])
            .args([maven.program.display()]);
        checkout.complete(debugger.args(maven.args))?;

        let unwound =
            files(checkout.path(), UNWOUND).next().context("the debugger left no list")?;
        let unwound = fs_err::read_to_string(unwound)?;
        let report: Element = checkout.reports("/jacoco.xml")?.pop().context("no JaCoCo report")?;
        let mut methods = Vec::new();
        for class in report.parts.iter().flat_map(|package| &package.parts) {
            for method in &class.parts {
                let name = format!("{}.{}", class.name.replace('/', "."), method.name);
                let cut_short =
                    unwound.lines().any(|it| it.strip_prefix(&name) == Some(&method.descriptor));
                methods.push(Method {
                    name,
                    line: method.line,
                    counts: method.counts(),
                    cut_short,
                });
            }
        }
        Ok(Reference { counts: report.counts(), methods })
    })
}
