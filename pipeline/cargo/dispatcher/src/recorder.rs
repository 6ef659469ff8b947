//! What a subject's functions call to print facts. `adequacy-generate` describes the lines.
//!
//! This is a crate of its own, which has only `words` in common with the dispatcher.

pub mod words;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use words::ToWord;

/// Longer values would make assertions that nobody reads.
const LONGEST_LINE: usize = 2000;
/// Only the last MiB of a test's output is kept.
const MAX_BYTES: usize = 1 << 19;

/// Gives a value's word, if it is a literal as far as the code at hand knows its type.
#[macro_export]
macro_rules! word {
    ($value:expr) => {{
        use $crate::Word;
        (&&&&$crate::Value($value)).word()
    }};
}

pub struct Value<'a, T: ?Sized>(pub &'a T);

/// Method lookup takes off one reference at a time, and so finds the first of these that applies.
pub trait Word {
    fn word(&self) -> Option<String> {
        None
    }
}

impl<T: ToWord + ?Sized> Word for &&&Value<'_, T> {
    fn word(&self) -> Option<String> {
        Some(self.0.to_word())
    }
}

impl<T: AsRef<str> + ?Sized> Word for &&Value<'_, T> {
    fn word(&self) -> Option<String> {
        Some(self.0.as_ref().to_word())
    }
}

impl<T: AsRef<[u8]> + ?Sized> Word for &Value<'_, T> {
    fn word(&self) -> Option<String> {
        Some(self.0.as_ref().to_word())
    }
}

impl<T: ?Sized> Word for Value<'_, T> {}

/// Runs a function's body, so that `return` and `?` come back here.
pub fn once<T>(body: impl FnOnce() -> T) -> T {
    body()
}

pub fn record(key: &str, arguments: &[Option<String>], (shape, result): (&str, Option<String>)) {
    static PRINTED: Mutex<(BTreeSet<String>, usize)> = Mutex::new((BTreeSet::new(), 0));
    let arguments = Vec::from_iter(arguments.iter().flatten().map(String::as_str)).join(" ");
    let line =
        format!("\nadequacy-fact {key} {shape},{} {arguments}\n", result.unwrap_or_default());
    let (lines, bytes) = &mut *PRINTED.lock().unwrap_or_else(PoisonError::into_inner);
    if line.len() <= LONGEST_LINE && *bytes < MAX_BYTES && lines.insert(line.clone()) {
        *bytes += line.len();
        _ = io::stderr().write_all(line.as_bytes());
    }
}
