//! Draws literals: from samples, from the subject's own, from results, and by editing those.

use std::collections::HashSet;

use fastrand::Rng;

use crate::{Literal, LiteralKind};

/// One text a line, in common formats.
const SAMPLES: &str = include_str!("samples.txt");
const FLOATS: [f64; 14] =
    [0.0, 1.0, -1.0, 0.5, 0.25, 0.1, 0.9, 2.0, 2.5, 10.0, 100.0, 1e-9, f64::NAN, f64::INFINITY];
const LONGEST: usize = 120;

pub(crate) struct Inputs {
    samples: Shelf,
    /// The subject's own, by where they are written, and all together.
    homes: Vec<Shelf>,
    own: Shelf,
    results: Shelf,
}

#[derive(Default)]
struct Shelf {
    integers: Vec<i128>,
    floats: Vec<u64>,
    chars: Vec<char>,
    strings: Vec<Vec<u8>>,
    held: HashSet<Literal>,
}

impl Shelf {
    fn of<'a>(literals: impl IntoIterator<Item = &'a Literal>) -> Self {
        let mut shelf = Self::default();
        literals.into_iter().for_each(|literal| shelf.add(literal));
        shelf
    }

    fn add(&mut self, literal: &Literal) {
        if !self.held.insert(literal.clone()) {
            return;
        }
        match literal {
            Literal::Integer(value) => {
                self.integers.push(*value);
                // Bytes and the JVM's characters are numbers.
                self.chars
                    .extend(u8::try_from(*value).ok().filter(u8::is_ascii_graphic).map(char::from));
            }
            Literal::Float(bits) => self.floats.push(*bits),
            Literal::Char(value) => self.chars.push(*value),
            Literal::Text(text) if text.len() <= LONGEST => self.strings.push(text.clone().into()),
            Literal::Bytes(bytes) if bytes.len() <= LONGEST => self.strings.push(bytes.clone()),
            _ => {}
        }
    }
}

impl Inputs {
    pub fn new(own: &[Vec<Literal>]) -> Self {
        let escapes = [("\\n", "\n"), ("\\t", "\t"), ("\\r", "\r")];
        let texts = SAMPLES.lines().map(|line| {
            Literal::Text(escapes.iter().fold(line.to_owned(), |it, (a, b)| it.replace(a, b)))
        });
        let numbers = [16, 31, 32, 63, 64, 100, 127, 128, 255, 256, 1000].map(Literal::Integer);
        let chars = (' '..='~').chain("\n\t\r\0é日".chars()).map(Literal::Char);
        let floats = FLOATS.map(|it| Literal::Float(it.to_bits()));
        // Sentences are messages, which the subject writes and does not read.
        let is_input =
            |it: &&Literal| !matches!(it, Literal::Text(it) if it.matches(' ').count() > 3);
        Self {
            samples: Shelf::of(&Vec::from_iter(texts.chain(numbers).chain(chars).chain(floats))),
            homes: own.iter().map(|home| Shelf::of(home.iter().filter(is_input))).collect(),
            own: Shelf::of(own.iter().flatten().filter(is_input)),
            results: Shelf::default(),
        }
    }

    pub fn learn(&mut self, result: &Literal) {
        self.results.add(result);
    }

    /// For an operation whose neighbouring literals are at `home`.
    pub fn near<'a>(&'a self, home: Option<usize>, random: &'a mut Rng) -> Draw<'a> {
        let home = home.map_or(&self.own, |home| &self.homes[home]);
        Draw {
            shelves: [&self.samples, &self.samples, home, home, &self.own, &self.results],
            random,
        }
    }
}

pub(crate) struct Draw<'a> {
    /// Each is as likely as the next. The first has some of everything.
    shelves: [&'a Shelf; 6],
    random: &'a mut Rng,
}

impl<'a> Draw<'a> {
    pub fn any(&mut self, kind: LiteralKind) -> Literal {
        match kind {
            LiteralKind::Bool => Literal::Bool(self.random.bool()),
            LiteralKind::Integer { min, max } => Literal::Integer(self.integer(min, max)),
            LiteralKind::Float => Literal::Float(match self.random.u8(..4) {
                0 => f64::from(self.random.i8(-3..12)).to_bits(),
                1 => (f64::from(self.random.i16(-2000..2000)) / 16.0).to_bits(),
                _ => *self.shelved(|shelf| &shelf.floats),
            }),
            LiteralKind::Char => Literal::Char(self.char()),
            LiteralKind::Text => text(&self.string()),
            LiteralKind::Bytes if self.random.bool() => Literal::Bytes(self.string()),
            LiteralKind::Bytes => {
                let length = self.random.choice([1, 2, 3, 4, 5, 8, 16, 32, 70]).unwrap_or_default();
                Literal::Bytes((0..length).map(|_| self.random.u8(..)).collect())
            }
        }
    }

    /// A value that is mostly a small change of `old`.
    pub fn beside(&mut self, kind: LiteralKind, old: &Literal) -> Literal {
        match (kind, old) {
            _ if self.random.u8(..6) == 0 => self.any(kind),
            (LiteralKind::Integer { min, max }, Literal::Integer(old)) if self.random.bool() => {
                Literal::Integer(old.saturating_add(self.random.i128(-2..=2)).clamp(min, max))
            }
            (_, Literal::Text(old)) => text(&self.edited(old.clone().into())),
            (_, Literal::Bytes(old)) => {
                let mut bytes = self.edited(old.clone());
                if !bytes.is_empty() && self.random.u8(..3) == 0 {
                    let at = self.random.usize(..bytes.len());
                    bytes[at] = self.random.u8(..);
                }
                Literal::Bytes(bytes)
            }
            _ => self.any(kind),
        }
    }

    fn shelved<T>(&mut self, row: impl Fn(&'a Shelf) -> &'a Vec<T>) -> &'a T {
        let chosen = row(self.shelves[self.random.usize(..self.shelves.len())]);
        let row = if chosen.is_empty() { row(self.shelves[0]) } else { chosen };
        &row[self.random.usize(..row.len())]
    }

    fn integer(&mut self, min: i128, max: i128) -> i128 {
        let value = match self.random.u8(..40) {
            0 => max,
            1 => min,
            2 => self.random.i128(min..=max),
            3..=5 => self.random.i128(-4..0),
            6..=16 => {
                let nudge = self.random.choice([0, 0, 0, 1, -1]).unwrap_or_default();
                self.shelved(|shelf| &shelf.integers).saturating_add(nudge)
            }
            17..=30 => self.random.i128(0..4),
            _ => self.random.i128(0..13),
        };
        if (min..=max).contains(&value) { value } else { value.rem_euclid(max.min(256)) }
    }

    fn char(&mut self) -> char {
        *self.shelved(|shelf| &shelf.chars)
    }

    fn piece(&mut self) -> Vec<u8> {
        match self.random.u8(..8) {
            0..=3 => self.char().to_string().into(),
            4 => self.random.u16(..13).pow(self.random.u32(1..4)).to_string().into(),
            _ => self.shelved(|shelf| &shelf.strings).clone(),
        }
    }

    fn string(&mut self) -> Vec<u8> {
        let whole = self.shelved(|shelf| &shelf.strings).clone();
        match self.random.u8(..20) {
            0 => Vec::new(),
            1..=3 => self.shelves[0].strings[self.random.usize(..3)].clone(),
            4..=13 => whole,
            14..=16 => self.edited(whole),
            _ => (0..self.random.u8(1..5)).flat_map(|_| self.piece()).take(LONGEST).collect(),
        }
    }

    fn edited(&mut self, mut bytes: Vec<u8>) -> Vec<u8> {
        for _ in 0..self.random.choice([1, 1, 1, 2, 3]).unwrap_or_default() {
            let length = bytes.len();
            let start = self.random.usize(..=length);
            let end = self.random.usize(start..=length.min(start + 4));
            let (replaced, new) = match self.random.u8(..9) {
                0 | 1 => (start..start, self.piece()),
                2 | 3 => (start..end, self.piece()),
                4 => (length..length, self.piece()),
                5 => (0..0, self.piece()),
                6 => (start..end, Vec::new()),
                7 => (start..length, Vec::new()),
                _ => (length..length, bytes[start..].to_vec()),
            };
            bytes.splice(replaced, new);
        }
        bytes.truncate(LONGEST);
        bytes
    }
}

/// An edit may have split a character.
fn text(bytes: &[u8]) -> Literal {
    Literal::Text(bytes.utf8_chunks().map(|chunk| chunk.valid()).collect())
}
