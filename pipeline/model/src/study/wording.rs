//! Turns a mistake in a study file into a message that points at its line and offers a fix.

use std::path::Path;

use super::Spanned;
use crate::StudyError;

/// Serde's names for types, and what the author of a TOML file would call them.
const PLAIN_TYPES: [(&str, &str); 6] = [
    ("expected a nonzero usize", "expected a whole number, 1 or more"),
    ("map, expected a sequence", "table, expected a list, as in [\"a\", \"b\"] or [[corpus]]"),
    ("expected a sequence", "expected a list in square brackets"),
    ("expected u64", "expected a whole number, 0 or more"),
    ("expected usize", "expected a whole number, 0 or more"),
    ("missing field", "this table lacks the key"),
];

const EXCERPT_CHARS: usize = 120;

pub(super) struct Mistake {
    offset: Option<usize>,
    problem: String,
}

impl Mistake {
    pub fn at<T>(place: &Spanned<T>, problem: impl Into<String>) -> Self {
        Self { offset: Some(place.span().start), problem: problem.into() }
    }

    pub fn omission(problem: &str) -> Self {
        Self { offset: None, problem: problem.to_owned() }
    }

    pub fn into_error(self, file: &Path, text: &str) -> StudyError {
        let (file, problem) = (file.to_owned(), self.problem);
        let Some(offset) = self.offset else { return StudyError::Incomplete { file, problem } };
        let line = line_at(text, offset);
        let written = text.trim_start_matches('\u{feff}').lines().nth(line - 1);
        let written = written.unwrap_or_default().replace(char::is_control, " ");
        let excerpt = written.chars().take(EXCERPT_CHARS).collect();
        StudyError::Invalid { file, line, excerpt, problem }
    }
}

pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}

impl From<toml::de::Error> for Mistake {
    fn from(error: toml::de::Error) -> Self {
        let message = error.message();
        let problem = unknown_word(message).unwrap_or_else(|| {
            PLAIN_TYPES.iter().fold(message.to_owned(), |text, (from, to)| text.replace(from, to))
        });
        Self { offset: error.span().map(|span| span.start), problem }
    }
}

/// Serde hands over an unknown word and the valid ones only as text.
fn unknown_word(message: &str) -> Option<String> {
    let (kind, rest) = match message.strip_prefix("unknown ")?.split_once(" `")? {
        ("field", rest) => ("key", rest),
        (_, rest) => ("value", rest),
    };
    let (word, expected) = rest.rsplit_once("`, expected ")?;
    let valid: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
    let choices = format!("`{}`", valid.join("`, `"));
    let likeness = |choice: &str| strsim::jaro_winkler(&word.to_lowercase(), choice);
    let nearest = valid.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    Some(format!("unknown {kind} `{word}`; did you mean `{nearest}`? Valid here: {choices}"))
}
