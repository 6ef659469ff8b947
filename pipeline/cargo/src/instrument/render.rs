//! Splices text into a file. No splice adds or removes a line, so line numbers stay put.

use std::ops::Range;

use super::{File, FunctionId, SiteId};

/// Text that takes the place of `bytes`, which are mostly none.
pub struct Splice {
    pub bytes: Range<usize>,
    pub text: String,
    pub owner: Owner,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Probe(FunctionId),
    Site {
        site: SiteId,
        /// A site may have a second form, for when its first does not compile.
        form: u8,
        /// The text is the changed code itself, so an error in it is the mutant's own.
        mutated: bool,
    },
}

#[derive(Default)]
pub struct Rendered {
    pub text: String,
    /// Where each splice went, in order, with its position in the file's splices.
    placed: Vec<(Range<usize>, usize)>,
}

impl Rendered {
    pub fn new(file: &File, wanted: impl Fn(Owner) -> bool) -> Self {
        let mut rendered = Self::default();
        let mut copied = 0;
        for (position, splice) in file.splices.iter().enumerate() {
            if wanted(splice.owner) {
                rendered.text += &file.source.text[copied..splice.bytes.start];
                let start = rendered.text.len();
                rendered.text.extend([" ", &splice.text, " "]);
                rendered.placed.push((start..rendered.text.len(), position));
                copied = splice.bytes.end;
            }
        }
        rendered.text += &file.source.text[copied..];
        rendered
    }

    /// The offset in the original that a rendered offset stands for, and the owner of its splice.
    pub fn origin(&self, file: &File, offset: usize) -> (usize, Option<Owner>) {
        let before = self.placed.partition_point(|(placed, _)| placed.start <= offset);
        let Some((placed, position)) = self.placed[..before].last() else { return (offset, None) };
        let splice = &file.splices[*position];
        if placed.contains(&offset) {
            (splice.bytes.start, Some(splice.owner))
        } else {
            (splice.bytes.end + offset - placed.end, None)
        }
    }
}
