//! The study file as written, and the checks that make a study of it.

use std::collections::HashSet;
use std::hash::Hash;
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Value;

use super::entries::{Entries, GrammarTable, OracleTable};
use super::github::{GithubTable, search};
use super::run::RunTable;
use super::table::TableSection;
use super::wording::Mistake;
use super::{Spanned, quantity};
use crate::{
    Corpus, ExternalSettings, Limits, MutationSettings, RandomSettings, Settings, Source, Study,
    Suite,
};

const SOURCES: &str = "`crates`, `maven`, `paths`, `git`, `lockfile` or `github`";

type List<T> = Spanned<Vec<Spanned<T>>>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct StudyFile {
    /// Names the folders data/NAME and reports/NAME.
    #[schemars(required)]
    name: Option<Spanned<String>>,
    /// Chooses the samples of mutants and of repositories, and the generated tests.
    seed: Option<u64>,
    suites: Option<List<Suite>>,
    #[serde(default)]
    corpus: Vec<CorpusTable>,
    table: Option<TableSection>,
    #[serde(default)]
    mutation: MutationSettings,
    #[serde(default)]
    random: RandomSettings,
    #[serde(default)]
    external: ExternalSettings,
    #[serde(default)]
    oracle: Vec<Spanned<OracleTable>>,
    #[serde(default)]
    grammar: Vec<Spanned<GrammarTable>>,
    #[serde(default)]
    limits: LimitsTable,
    #[serde(default)]
    run: RunTable,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[corpus]] table")]
struct CorpusTable {
    name: Spanned<String>,
    /// Published crates: "name" or "name@1.2.3".
    crates: Option<List<String>>,
    /// Maven releases: "group:artifact:version".
    maven: Option<List<String>>,
    /// Folders, relative to this file.
    paths: Option<List<String>>,
    /// Repositories: "address" or "address#reference".
    git: Option<List<String>>,
    /// A Cargo.lock, each of whose registry crates is a subject.
    lockfile: Option<Spanned<String>>,
    github: Option<Spanned<GithubTable>>,
    #[serde(default)]
    features: Vec<String>,
    #[serde(default)]
    exclude: Vec<Spanned<String>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct LimitsTable {
    /// The size of the sample of viable mutants; 0 measures coverage alone.
    mutants: Option<usize>,
    /// As in "4 GiB".
    #[schemars(with = "Option<String>")]
    memory: Option<Spanned<Value>>,
    /// As in "30 min".
    #[schemars(with = "Option<String>")]
    time: Option<Spanned<Value>>,
}

pub(super) fn parse(path: &Path, text: &str) -> Result<Study, Mistake> {
    let file: StudyFile = toml::from_str(text)?;
    let seed = file.seed.unwrap_or(Settings::DEFAULT_SEED);
    let limits = limits(file.limits)?;
    let entries = Entries { oracle: file.oracle, grammar: file.grammar };
    entries.check_subjects()?;
    Ok(Study {
        file: path.to_owned(),
        name: study_name(file.name)?,
        seed,
        suites: file
            .suites
            .map_or(Ok(vec![Suite::default()]), |list| suites(list, &file.external))?,
        corpora: match (&file.table, file.corpus.first()) {
            (None, _) => corpora(file.corpus, seed)?,
            (Some(_), None) => Vec::new(),
            (Some(_), Some(corpus)) => {
                return Err(Mistake::at(
                    &corpus.name,
                    "a study has corpora or a [table], not both",
                ));
            }
        },
        table: file.table.map(TableSection::check).transpose()?,
        mutation: file.mutation,
        random: file.random,
        external: ExternalSettings {
            folder: file.external.folder.as_ref().map(|folder| path.with_file_name(folder)),
            ..file.external
        },
        specification: entries.check(path, text)?,
        limits,
        run: file.run.check(&limits)?,
    })
}

fn study_name(name: Option<Spanned<String>>) -> Result<String, Mistake> {
    let name = name.ok_or_else(|| {
        Mistake::omission("the study has no name; start the file with `name = \"example\"`")
    })?;
    let text = name.get_ref();
    let safe = text.len() <= 100
        && text.starts_with(char::is_alphanumeric)
        && !text.ends_with([' ', '.'])
        && !text.contains(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c));
    if safe {
        return Ok(name.into_inner());
    }
    let advice = "use up to 100 letters, digits, `-` and `_`, with a letter or digit first";
    Err(Mistake::at(&name, format!("the name {text:?} is not safe as a folder name; {advice}")))
}

fn suites(list: List<Suite>, external: &ExternalSettings) -> Result<Vec<Suite>, Mistake> {
    if let Some(suite) = first_repeat(list.get_ref()) {
        return Err(Mistake::at(suite, format!("the suite `{suite}` is listed twice; remove one")));
    }
    entries(&list, "suites", |suite| match (suite, &external.cargo, &external.maven) {
        (Suite::External, None, None) => {
            Err("this suite needs an [external] table with a `cargo` or a `maven` command"
                .to_owned())
        }
        _ => Ok(*suite),
    })
}

fn corpora(tables: Vec<CorpusTable>, seed: u64) -> Result<Vec<Corpus>, Mistake> {
    if tables.is_empty() {
        return Err(Mistake::omission(&format!(
            "the study has no corpus; add a [[corpus]] with a `name` and {SOURCES}"
        )));
    }
    if let Some(name) = first_repeat(tables.iter().map(|table| &table.name)) {
        return Err(Mistake::at(name, format!("two corpora are named `{name}`; rename one")));
    }
    tables.into_iter().map(|table| corpus(table, seed)).collect()
}

fn corpus(table: CorpusTable, seed: u64) -> Result<Corpus, Mistake> {
    let CorpusTable { name, crates, maven, paths, git, lockfile, github, features, exclude } =
        table;
    if name.get_ref().trim().is_empty() {
        return Err(Mistake::at(&name, "the corpus has an empty name; give it one"));
    }
    if let Some(maven) = maven.as_ref().filter(|_| !features.is_empty()) {
        let problem = format!("`features` are Cargo's; remove them from the corpus `{name}`");
        return Err(Mistake::at(maven, problem));
    }
    let sources = [
        source(crates, |list| entries(list, "crates", |s| s.parse()).map(Source::Crates)),
        source(maven, |list| entries(list, "maven", |s| s.parse()).map(Source::Maven)),
        source(paths, |list| entries(list, "paths", |path| folder(path)).map(Source::Paths)),
        source(git, |list| entries(list, "git", |s| s.parse()).map(Source::Git)),
        source(lockfile, |path| Ok(Source::Lockfile(path.get_ref().clone()))),
        source(github, |table| search(table, seed).map(Source::Github)),
    ];
    let mut sources = sources.into_iter().flatten();
    let source = match (sources.next(), sources.next()) {
        (Some(source), None) => source.into_inner()?,
        (None, _) => {
            let problem = format!("the corpus `{name}` has no source; add {SOURCES}");
            return Err(Mistake::at(&name, problem));
        }
        (_, Some(second)) => {
            let problem =
                format!("the corpus `{name}` has two sources; give each a [[corpus]] of its own");
            return Err(Mistake::at(&second, problem));
        }
    };
    let exclude = exclude.iter().map(glob).collect::<Result<_, _>>()?;
    Ok(Corpus { name: name.into_inner(), source, features, exclude })
}

/// A source, or the mistake in it, at the place where it is written.
fn source<T>(
    written: Option<Spanned<T>>,
    read: impl Fn(&Spanned<T>) -> Result<Source, Mistake>,
) -> Option<Spanned<Result<Source, Mistake>>> {
    written.map(|written| Spanned::new(written.span(), read(&written)))
}

fn folder(path: &str) -> Result<String, String> {
    match path {
        "" => Err("a path is empty; write \".\" for the study file's own folder".to_owned()),
        _ => Ok(path.to_owned()),
    }
}

fn glob(pattern: &Spanned<String>) -> Result<String, Mistake> {
    let text = pattern.get_ref();
    let problem = match globset::Glob::new(text) {
        Err(error) => format!("`{text}` is not a glob: {}", error.kind()),
        Ok(_) if text.starts_with('/') || text.starts_with("./") || text.ends_with('/') => format!(
            "`{text}` can match no file; write it from the subject's root, as in \"src/bin/**\""
        ),
        Ok(_) => return Ok(text.clone()),
    };
    Err(Mistake::at(pattern, problem))
}

fn limits(table: LimitsTable) -> Result<Limits, Mistake> {
    let default = Limits::default();
    Ok(Limits {
        mutants: table.mutants,
        memory: quantity::memory(&table.memory)?.unwrap_or(default.memory),
        time: quantity::time(&table.time)?.unwrap_or(default.time),
    })
}

/// Reads each entry of a list that must not be empty.
fn entries<T, U>(
    list: &List<T>,
    key: &str,
    read: impl Fn(&T) -> Result<U, String>,
) -> Result<Vec<U>, Mistake> {
    if list.get_ref().is_empty() {
        return Err(Mistake::at(list, format!("`{key}` is empty; list at least one")));
    }
    let read = |entry: &Spanned<T>| read(entry.get_ref()).map_err(|why| Mistake::at(entry, why));
    list.get_ref().iter().map(read).collect()
}

fn first_repeat<'a, T: Eq + Hash>(
    values: impl IntoIterator<Item = &'a Spanned<T>>,
) -> Option<&'a Spanned<T>> {
    let mut seen = HashSet::new();
    values.into_iter().find(|value| !seen.insert(value.get_ref()))
}
