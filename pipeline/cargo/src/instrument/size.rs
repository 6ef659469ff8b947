//! LOC, TLOC and complexity, from the source text alone.

use adequacy_model::Size;

use super::{Crate, Survey};
use crate::source::Sources;

/// Production crates must come first: a file that tests share with one is production code.
pub fn size(sources: Sources, crates: &[Crate]) -> Size {
    let survey = Survey::of(sources, crates, None);
    let (mut loc, mut tloc) = (0, 0);
    for file in survey.files.iter().filter(|file| file.counted) {
        let lines = file.source.code_lines(&file.source.whole()).count() as u64;
        tloc += file.test_lines.len() as u64;
        loc += lines - file.test_lines.len() as u64;
    }
    let complexity: usize = survey.functions.iter().map(|function| function.complexity).sum();
    let functions = survey.functions.len();
    Size { loc, tloc, complexity: (functions > 0).then(|| complexity as f64 / functions as f64) }
}
