//! Runs sequences of calls to a subject, each request in a new process. `adequacy-generate`
//! describes the requests and the answers.
//!
//! The subject's own compiler builds this crate, and a `main` that lists the operations.

#![allow(unsafe_code)]

mod confinement;
mod surroundings;
mod values;
mod words;

use std::fmt::Write as _;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

pub use values::{Arguments, Outcome};

use surroundings::IS_UNSURE;
use values::Slot;

/// Longer words would make assertions that nobody reads.
const LONGEST_WORD: usize = 1200;

static PANIC: Mutex<String> = Mutex::new(String::new());

type Operation = fn(&mut Arguments) -> Outcome;

pub struct Table {
    /// By number, in order.
    pub operations: &'static [(usize, Operation)],
    /// Types, each with the operation that shows its values.
    pub inspectors: &'static [(usize, usize)],
}

/// The program's arguments are the numbers of the system calls that the subject may make.
pub fn serve(table: &Table) {
    let allowed: Vec<_> = std::env::args().filter_map(|number| number.parse().ok()).collect();
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|at| format!("{}:{}", at.file(), at.line()));
        let message = panic.payload_as_str().unwrap_or_default();
        *PANIC.lock().unwrap() = format!("{}\n{message:.200}", place.unwrap_or_default());
    }));
    // The unwinder makes system calls when it is first used.
    let _ = panic::catch_unwind(|| panic!());
    for request in io::stdin().lines().map_while(Result::ok) {
        let mut parts = request.split('|');
        let variant = parts.next().and_then(|word| word.parse().ok());
        let ending = confinement::in_new_process(&allowed, || {
            surroundings::enter(variant.unwrap_or(0));
            parts.for_each(|sequence| say(&(table.run(sequence, variant.is_none()) + "|")));
        });
        say(&format!("{ending}\n"));
    }
}

/// Standard input is a socket.
fn say(text: &str) {
    // SAFETY: the descriptor is open, and is not closed here.
    let _ = ManuallyDrop::new(unsafe { File::from_raw_fd(0) }).write_all(text.as_bytes());
}

impl Table {
    fn run(&self, sequence: &str, with_digests: bool) -> String {
        let mut answer = String::new();
        IS_UNSURE.store(false, Relaxed);
        let ran = panic::catch_unwind(AssertUnwindSafe(|| {
            let (mut slots, mut touched) = (Vec::new(), Vec::new());
            for call in sequence.split_terminator(';') {
                let words: Vec<_> = call.split(' ').collect();
                let numbered = |mark| {
                    words.iter().filter_map(move |word| word.strip_prefix(mark)?.parse().ok())
                };
                numbered('d').for_each(|variable: usize| Slot::release(&mut slots[variable]));
                let Outcome { shape, slot, word } = self.call(&words, &mut slots);
                let of = slot.as_ref().map(|slot| slot.of.to_string()).unwrap_or_default();
                let is_useful = word.len() <= LONGEST_WORD && !IS_UNSURE.load(Relaxed);
                let word = if is_useful { &word[..] } else { "" };
                _ = write!(answer, "={shape},{of},{word} ");
                touched = numbered('v').chain([slots.len()]).collect();
                slots.push(slot);
            }
            for variable in touched.into_iter().filter(|_| with_digests) {
                let digest = self.digest(variable, &mut slots);
                digest.inspect(|digest| _ = write!(answer, "#{variable},{digest} "));
            }
            slots.iter_mut().rev().for_each(Slot::release);
        }));
        if ran.is_err() {
            _ = write!(answer, "!raised,{}", words::hexadecimal(PANIC.lock().unwrap().as_bytes()));
        }
        answer
    }

    fn call(&self, words: &[&str], slots: &mut [Option<Slot>]) -> Outcome {
        let number = words[0].parse().ok();
        let found = self.operations.binary_search_by_key(&number, |it| Some(it.0));
        let (_, operation) = self.operations[found.unwrap_or_else(|_| confinement::misfit())];
        operation(&mut Arguments { words: &words[1..], slots })
    }

    fn digest(&self, variable: usize, slots: &mut [Option<Slot>]) -> Option<u64> {
        let of = slots[variable].as_ref()?.of;
        let (_, inspector) = self.inspectors.iter().find(|it| it.0 == of)?;
        let mut hasher = DefaultHasher::new();
        self.call(&[&inspector.to_string(), &format!("v{variable}")], slots).word.hash(&mut hasher);
        Some(hasher.finish())
    }
}
