//! Values that are written out: as arguments, and as what assertions expect.

use std::fmt::{self, Display};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Literal {
    Bool(bool),
    Integer(i128),
    /// The bits of an `f64`.
    Float(u64),
    Char(char),
    Text(String),
    Bytes(Vec<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LiteralKind {
    Bool,
    Integer { min: i128, max: i128 },
    Float,
    Char,
    Text,
    Bytes,
}

impl LiteralKind {
    pub(crate) fn admits(self, literal: &Literal) -> bool {
        match (self, literal) {
            (Self::Integer { min, max }, Literal::Integer(value)) => (min..=max).contains(value),
            (Self::Bool, Literal::Bool(_))
            | (Self::Float, Literal::Float(_))
            | (Self::Char, Literal::Char(_))
            | (Self::Text, Literal::Text(_))
            | (Self::Bytes, Literal::Bytes(_)) => true,
            _ => false,
        }
    }

    /// No wider than an `i128`.
    pub fn integer(bits: u32, signed: bool) -> Self {
        let max = i128::MAX >> 127_u32.saturating_sub(bits - u32::from(signed));
        Self::Integer { min: if signed { !max } else { 0 }, max }
    }
}

impl Literal {
    /// For people.
    pub(crate) fn shown(&self) -> String {
        match self {
            Self::Bool(value) => value.to_string(),
            Self::Integer(value) => value.to_string(),
            Self::Float(bits) => format!("{:?}", f64::from_bits(*bits)),
            Self::Char(value) => format!("{value:?}"),
            Self::Text(text) => format!("{text:?}"),
            Self::Bytes(bytes) => format!("b\"{}\"", bytes.escape_ascii()),
        }
    }

    pub(crate) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Bytes(bytes) => str::from_utf8(bytes).ok(),
            _ => None,
        }
    }

    /// Reads what [`Display`] writes.
    pub fn from_word(word: &str) -> Option<Self> {
        Some(match word.split_at_checked(1)? {
            ("b", value) => Self::Bool(value.parse().ok()?),
            ("i", value) => Self::Integer(value.parse().ok()?),
            ("f", bits) => Self::Float(bits.parse().ok()?),
            ("c", code) => Self::Char(char::from_u32(code.parse().ok()?)?),
            ("t", bytes) => Self::Text(String::from_utf8(hex::decode(bytes).ok()?).ok()?),
            ("y", bytes) => Self::Bytes(hex::decode(bytes).ok()?),
            _ => return None,
        })
    }

    /// Simpler values of the same kind, the simplest first.
    pub(crate) fn simpler(&self) -> Vec<Self> {
        let all = match self {
            Self::Bool(_) => vec![Self::Bool(false)],
            Self::Integer(value) => {
                [0, value.signum().abs(), value.signum(), value / 2].map(Self::Integer).into()
            }
            Self::Float(_) => vec![Self::Float(0)],
            Self::Char(_) => vec![Self::Char('a')],
            Self::Text(text) => {
                let shorter = shortened(&Vec::from_iter(text.chars()));
                shorter.into_iter().map(|it| Self::Text(String::from_iter(it))).collect()
            }
            Self::Bytes(bytes) => shortened(bytes).into_iter().map(Self::Bytes).collect(),
        };
        all.into_iter().take_while(|simpler| simpler != self).collect()
    }
}

/// Without all of the items, then without each half, each quarter and so on.
fn shortened<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let halve = |&length: &usize| (length > 1).then_some(length / 2);
    let lengths = std::iter::successors(Some(items.len().max(1)), halve);
    let cuts = lengths.flat_map(|it| (0..items.len()).step_by(it).map(move |at| (at, at + it)));
    cuts.map(|(start, end)| [&items[..start], &items[end.min(items.len())..]].concat()).collect()
}

/// One word of a message to or from a runner.
impl Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool(value) => write!(f, "b{value}"),
            Self::Integer(value) => write!(f, "i{value}"),
            Self::Float(bits) => write!(f, "f{bits}"),
            Self::Char(value) => write!(f, "c{}", u32::from(*value)),
            Self::Text(text) => write!(f, "t{}", hex::encode(text)),
            Self::Bytes(bytes) => write!(f, "y{}", hex::encode(bytes)),
        }
    }
}
