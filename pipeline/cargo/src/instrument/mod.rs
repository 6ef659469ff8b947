//! Surveys a subject's code: its functions and their flow graphs, its mutants, and the text that
//! has to be spliced into it for both.

mod body;
mod branches;
mod expressions;
mod items;
mod mutators;
mod render;
mod size;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::PathBuf;

use adequacy_engine::FlowGraph;
use adequacy_model::{OperatorSet, UnmeasuredReason};

pub use items::Crate;
pub use mutators::{Change, Site};
pub use render::{Owner, Rendered, Splice};
pub use size::size;

use crate::source::{SourceFile, Sources};

pub type FileId = usize;
pub type FunctionId = usize;
pub type SiteId = usize;

#[derive(Default)]
pub struct Survey {
    pub files: Vec<File>,
    pub functions: Vec<Function>,
    pub sites: Vec<Site>,
    /// Production code that cannot be given probes.
    pub gaps: Vec<Gap>,
    by_path: HashMap<PathBuf, FileId>,
}

pub struct File {
    pub source: SourceFile,
    pub splices: Vec<Splice>,
    /// Generated and excluded files are read only for the modules that they declare.
    pub counted: bool,
    test_lines: BTreeSet<u32>,
}

pub struct Function {
    pub name: String,
    pub file: FileId,
    pub bytes: Range<usize>,
    pub line: u32,
    pub graph: FlowGraph,
    pub complexity: usize,
    /// Probes cannot run at compile time, so a `const fn` is instrumented without its `const`.
    pub constant: bool,
    /// It belongs to a procedural macro.
    pub compile_time: bool,
}

pub struct Gap {
    pub file: FileId,
    pub bytes: Range<usize>,
    pub functions: u64,
    pub reason: UnmeasuredReason,
}

impl Survey {
    /// A file that several crates share is surveyed once, as part of the first.
    pub fn of(sources: Sources, crates: &[Crate], operators: Option<OperatorSet>) -> Self {
        let mut survey = Self::default();
        for krate in crates {
            items::walk(&mut survey, sources, krate, operators);
        }
        for file in &mut survey.files {
            // Stable, so that splices at one offset stay nested as the walk opened and closed them.
            file.splices.sort_by_key(|splice| (splice.bytes.start, splice.bytes.end));
        }
        survey
    }

    /// The file at a real path from the subject's root.
    pub fn file_at(&self, path: &std::path::Path) -> Option<FileId> {
        self.by_path.get(path).copied()
    }
}
