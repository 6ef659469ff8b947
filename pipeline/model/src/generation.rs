//! How a suite is to be generated, and what came of it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Checksum, Ecosystem, GrammarSettings, Oracle, Specification, Suite, write_atomically};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Generator {
    Random(RandomSettings),
    External(ExternalSettings),
    Property { search: RandomSettings, oracles: Vec<Oracle> },
    Composed,
    Grammar(Vec<GrammarSettings>),
}

impl Generator {
    /// The organic suite has none.
    pub fn of(
        suite: Suite,
        search: RandomSettings,
        external: &ExternalSettings,
        Specification { oracles, grammars }: Specification,
    ) -> Option<Self> {
        Some(match suite {
            Suite::Organic => return None,
            Suite::Random => Self::Random(search),
            Suite::External => Self::External(external.clone()),
            Suite::Property => Self::Property { search, oracles },
            Suite::Composed => Self::Composed,
            Suite::Grammar => Self::Grammar(grammars),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct RandomSettings {
    /// The budget of the search, for the whole subject.
    pub calls: u64,
    /// Whether what a sequence did decides which are tried next.
    pub feedback: bool,
}

impl Default for RandomSettings {
    fn default() -> Self {
        Self { calls: 40_000, feedback: true }
    }
}

/// Shell commands that write tests.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct ExternalSettings {
    pub cargo: Option<String>,
    pub maven: Option<String>,
    /// Holds the generator's own files. The commands may read it.
    pub folder: Option<PathBuf>,
}

/// A measurement stays valid when the study is moved.
impl PartialEq for ExternalSettings {
    fn eq(&self, other: &Self) -> bool {
        (&self.cargo, &self.maven) == (&other.cargo, &other.maven)
    }
}

impl ExternalSettings {
    pub fn command(&self, ecosystem: Ecosystem) -> Option<&str> {
        match ecosystem {
            Ecosystem::Cargo => self.cargo.as_deref(),
            Ecosystem::Maven => self.maven.as_deref(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Generation {
    /// How many sequences the search ran.
    pub sequences: u64,
    /// How many public functions, methods and constructors there are.
    pub functions: usize,
    /// Those among them that no call returned from, or was refused by.
    pub uncalled: Vec<Uncalled>,
    /// Selected tests that were left out, as they varied, did not compile or did not always pass.
    pub dropped: usize,
    /// What each possible bug does, and where.
    pub crashes: Vec<String>,
    /// What the project needs before its own build tool runs the suite.
    pub needs: Vec<String>,
    /// The contracts and oracles of a `property` suite.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub properties: Vec<Property>,
    /// How many distinct calls the passing organic tests were seen to make.
    #[serde(default)]
    pub facts: usize,
    /// Those among them that gave different results.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub contradictions: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub grammars: Vec<GrammarFindings>,
    /// The text of each source file, by its path in the project. They are stored as files.
    #[serde(skip)]
    pub files: BTreeMap<PathBuf, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Property {
    pub name: String,
    /// How many random cases met it.
    pub passed: u64,
    pub failed: u64,
    /// Those that passed a limit, or tried to leave the process.
    pub unfinished: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GrammarFindings {
    pub entry: String,
    pub terminals: usize,
    pub productions: usize,
    /// How many texts of each kind were made.
    pub valid: usize,
    pub invalid: usize,
    /// How many of them the entry point judges otherwise than the grammar, or crashes on.
    pub misjudged: usize,
    /// The texts on which it passes a limit, or tries to leave the process.
    pub unfinished: Vec<String>,
    /// The productions that are in no derivation of any text that an organic test gives it.
    pub unused: Vec<String>,
    /// How many of the organic tests' texts the grammar does not derive, so that they use none.
    pub underived: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Uncalled {
    pub name: String,
    pub reason: Obstacle,
}

vocabulary! {
    /// Why a function was not called.
    "kebab-case" Obstacle {
        Unsafe,
        Async,
        /// No type was found for a generic parameter.
        GenericBounds,
        /// A test cannot name a parameter's type, or it is a raw pointer.
        UnsupportedType,
        DoesNotCompile,
        /// The search never had a value for each parameter.
        NoArguments,
        /// Its calls exit, wait, or use files, processes, threads, the environment or the network.
        LeavesProcess,
        /// Its calls crash, or pass the limit on steps or memory.
        NeverReturns,
    }
}

#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(
        "{} is not a generated file, or has been edited; move it, or give another folder with --out",
        .0.display()
    )]
    Occupied(PathBuf),
}

const SEAL: &str = "// adequacy replaces this file only while the text above has this checksum: ";

impl Generation {
    /// Where the possible bugs go, which no build tool looks in.
    pub const CRASHES: &str = "adequacy-crashes";

    /// Opens each source file of a suite.
    pub fn heading(suite: Suite) -> String {
        match suite {
            Suite::Random => "// Generated by adequacy,".to_owned(),
            _ => format!("// Generated by adequacy as a {suite} suite,"),
        }
    }

    /// Ends a source file with the line by which it is known to be ours and unedited.
    pub fn sealed(text: &str) -> String {
        format!("{text}{SEAL}{:.16}\n", Checksum::of(text.as_bytes()).as_str())
    }

    /// Writes into a user's folder, in place of an earlier suite of its kind and of nothing else.
    pub fn save_among(&self, suite: Suite, folder: &Path) -> Result<(), SaveError> {
        let is_ours = |file: &Path| {
            let text = fs_err::read_to_string(file).unwrap_or_default();
            let is_sealed = text.rfind(SEAL).is_some_and(|end| Self::sealed(&text[..end]) == text);
            is_sealed && text.starts_with(&Self::heading(suite))
        };
        let files: Vec<_> = self.files.keys().map(|path| folder.join(path)).collect();
        if let Some(file) = files.iter().find(|it| it.symlink_metadata().is_ok() && !is_ours(it)) {
            return Err(SaveError::Occupied(file.clone()));
        }
        let folders = files.iter().filter_map(|file| file.parent().map(Path::to_owned));
        for folder in folders.chain([folder.join(Self::CRASHES)]) {
            let earlier = folder.read_dir().into_iter().flatten().flatten().map(|it| it.path());
            let mut stale = earlier.filter(|it| it.is_file() && !files.contains(it) && is_ours(it));
            stale.try_for_each(fs_err::remove_file)?;
        }
        Ok(self.write(folder)?)
    }

    /// Makes `folder` hold these files alone.
    pub fn save_as(&self, folder: &Path) -> io::Result<()> {
        if folder.exists() {
            fs_err::remove_dir_all(folder)?;
        }
        self.write(folder)
    }

    fn write(&self, folder: &Path) -> io::Result<()> {
        let mut files = self.files.iter();
        files.try_for_each(|(path, text)| write_atomically(&folder.join(path), text.as_bytes()))
    }

    /// The lines of the suite, without blanks and comments.
    pub fn test_lines(&self) -> u64 {
        let suite = self.files.iter().filter(|(path, _)| !path.starts_with(Self::CRASHES));
        let lines = suite.flat_map(|(_, text)| text.lines().map(str::trim));
        lines.filter(|line| !line.is_empty() && !line.starts_with("//")).count() as u64
    }
}
