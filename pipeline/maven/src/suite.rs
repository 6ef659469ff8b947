//! One execution of Surefire, and the JVM that runs its tests as Surefire would.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use adequacy_sandbox::Command;
use itertools::Itertools;
use serde::Deserialize;

use crate::Jdk;
use crate::form::Form;
use crate::harness::Harness;
use crate::workshop::{Workshop, joined};

/// Groups of test frameworks and what they are built on. They stay loaded from test to test.
const FRAMEWORKS: &[&str] = &[
    "com.tngtech.archunit",
    "io.cucumber",
    "junit",
    "net.bytebuddy",
    "net.jqwik",
    "org.apiguardian",
    "org.assertj",
    "org.easymock",
    "org.hamcrest",
    "org.jetbrains.kotlin",
    "org.junit",
    "org.junit-pioneer",
    "org.mockito",
    "org.objenesis",
    "org.opentest4j",
    "org.testng",
];

/// As the harness's extension of Maven writes it.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Suite {
    pub name: String,
    pub framework: Framework,
    /// The compiler's `--release` for tests, if it has one.
    pub release: String,
    /// Those of its module.
    pub classes: PathBuf,
    pub test_sources: PathBuf,
    pub test_classes: PathBuf,
    class_path: Vec<Entry>,
    pub folder: PathBuf,
    arg_line: String,
    assertions: bool,
    environment: BTreeMap<String, String>,
    properties: BTreeMap<String, String>,
    parameters: BTreeMap<String, String>,
    pub includes: Vec<String>,
    pub excludes: Vec<String>,
    groups: String,
    excluded_groups: String,
    included_engines: Vec<String>,
    excluded_engines: Vec<String>,
}

/// The one that the project's own build would run a new test with.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Framework {
    Jupiter,
    Junit4,
    Junit3,
    Testng,
    None,
}

#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
struct Entry {
    group: Option<String>,
    path: PathBuf,
}

/// What starts a suite's runner: the JVM, and the first request to it.
pub struct Launch {
    pub command: Command,
    pub settings: Form,
}

impl Suite {
    /// In the order of their names. Surefire skips an execution with the settings of another.
    pub fn distinct(mut suites: Vec<Self>) -> Vec<Self> {
        suites.sort_by(|a, b| a.name.cmp(&b.name));
        suites.into_iter().unique_by(|it| Self { name: String::new(), ..it.clone() }).collect()
    }

    /// The class path, without the tests.
    pub fn libraries(&self) -> impl Iterator<Item = &Path> {
        self.class_path
            .iter()
            .map(|entry| entry.path.as_path())
            .filter(|it| *it != self.test_classes)
    }

    /// The same JVM for other tests, which none of the project's filters apply to.
    pub fn with_tests(&self, classes: &Path, jars: &[PathBuf]) -> Self {
        let entry = |path: &Path| Entry { group: None, path: path.to_owned() };
        let libraries = self.class_path.iter().filter(|entry| entry.path != self.test_classes);
        let class_path = [entry(classes)].into_iter().chain(libraries.cloned());
        Self {
            test_classes: classes.to_owned(),
            class_path: class_path.chain(jars.iter().map(|jar| entry(jar))).collect(),
            parameters: BTreeMap::new(),
            includes: vec!["**/*Test*.java".into()],
            excludes: vec!["**/*$*".into()],
            groups: String::new(),
            excluded_groups: String::new(),
            included_engines: Vec::new(),
            excluded_engines: Vec::new(),
            ..self.clone()
        }
    }

    /// The same, with classes that take the place of their namesakes.
    pub fn preceded_by(&self, classes: &Path) -> Self {
        let mut suite = self.clone();
        suite.class_path.insert(0, Entry { group: None, path: classes.to_owned() });
        suite
    }

    pub fn properties(&self) -> impl Iterator<Item = String> {
        self.properties.iter().map(pair)
    }

    /// Its JVM, up to the class path.
    pub fn java(&self, workshop: &Workshop, jdk: &Jdk) -> Command {
        let mut command = Command { folder: self.folder.clone(), ..workshop.java(jdk) }
            .args(self.assertions.then_some("-ea"))
            .args(words(&self.arg_line));
        command.env.extend(self.environment.clone());
        command
    }

    pub fn launch(&self, workshop: &Workshop, harness: &Harness, jdk: &Jdk) -> Launch {
        let paths = || self.class_path.iter().map(|entry| entry.path.clone());
        let command = (self.java(workshop, jdk)).args([
            "-cp",
            &joined(paths().chain([harness.runner()])),
            "adequacy.runner.Main",
        ]);

        let reloaded = self.class_path.iter().filter(|entry| !entry.is_framework());
        let settings = Form::default()
            .with("state", [workshop.state.inside.display()])
            .with("counted", [workshop.counted().display()])
            .with("reloaded", reloaded.map(|entry| entry.path.display()))
            .with("property", self.properties())
            .with("property", [format!("surefire.test.class.path={}", joined(paths()))])
            .with("parameter", self.parameters.iter().map(pair))
            .with("includeTag", tags(&self.groups))
            .with("excludeTag", tags(&self.excluded_groups))
            .with("includeEngine", &self.included_engines)
            .with("excludeEngine", &self.excluded_engines);
        Launch { command, settings }
    }
}

impl Entry {
    /// A module of the subject is a folder, and never that, whatever its group.
    fn is_framework(&self) -> bool {
        let group = format!("{}.", self.group.as_deref().unwrap_or_default());
        self.path.extension().is_some_and(|extension| extension == "jar")
            && FRAMEWORKS.iter().any(|framework| group.starts_with(&format!("{framework}.")))
    }
}

fn pair((key, value): (&String, &String)) -> String {
    format!("{key}={value}")
}

/// Surefire knows quotes, but unlike a shell neither escapes nor comments.
fn words(arg_line: &str) -> impl Iterator<Item = String> {
    let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
    for c in arg_line.chars().chain([' ']) {
        match (c, quote) {
            ('"' | '\'', None) => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            (_, None) if c.is_ascii_whitespace() => words.push(std::mem::take(&mut word)),
            _ => word.push(c),
        }
    }
    words.into_iter().filter(|word| !word.is_empty())
}

/// The Platform knows JUnit 4's categories and TestNG's groups as tags.
fn tags(groups: &str) -> impl Iterator<Item = String> {
    let spellings = [(" AND ", " & "), (" OR ", " | "), ("NOT ", "!"), ("&&", "&"), ("||", "|")];
    let groups = groups.split(',').map(str::trim).filter(|group| !group.is_empty());
    groups.map(move |group| {
        spellings.iter().fold(without_class_suffixes(group), |it, (from, to)| it.replace(from, to))
    })
}

/// A category may be written `a.Slow.class`, and may lie in a package such as `a.classic`.
fn without_class_suffixes(group: &str) -> String {
    let mut parts = group.split(".class");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, rest| {
        let kept = if rest.starts_with(char::is_alphanumeric) { ".class" } else { "" };
        text + kept + rest
    })
}

#[cfg(test)]
mod tests {
    use super::{tags, words};

    #[test]
    fn an_arg_line_is_split_outside_quotes_and_keeps_its_backslashes() {
        let line = " -Da=\"it's one\"\n\t'-Db=two words' -Dc=\\d+";
        assert_eq!(Vec::from_iter(words(line)), ["-Da=it's one", "-Db=two words", r"-Dc=\d+"]);
    }

    #[test]
    fn groups_become_tag_expressions_and_keep_their_packages() {
        let groups = "a.classic.Slow.class, (a.B.class OR a.C) && NOT a.D";
        assert_eq!(Vec::from_iter(tags(groups)), ["a.classic.Slow", "(a.B | a.C) & !a.D"]);
    }
}
