//! Turns a mistake in a study file into a message that points at its line and offers a fix.

use std::path::Path;

use toml::Spanned;

use crate::StudyError;

/// Words of the study file that this version cannot act on, after a word valid in their place.
const NOT_BUILT: [(&str, &[&str]); 1] = [("organic", &["property", "composed", "grammar"])];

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
        let lines_before = text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
        let line = text.trim_start_matches('\u{feff}').lines().nth(lines_before);
        let line = line.unwrap_or_default().replace(char::is_control, " ");
        let excerpt = line.chars().take(EXCERPT_CHARS).collect();
        StudyError::Invalid { file, line: lines_before + 1, excerpt, problem }
    }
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
    if NOT_BUILT.iter().any(|(place, words)| valid.contains(place) && words.contains(&word)) {
        return Some(format!("this version does not support `{word}`; here it supports {choices}"));
    }
    let likeness = |choice: &str| strsim::jaro_winkler(&word.to_lowercase(), choice);
    let nearest = valid.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    Some(format!("unknown {kind} `{word}`; did you mean `{nearest}`? Valid here: {choices}"))
}
