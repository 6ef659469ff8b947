//! Rust types with no generic parameter left in them, as a test spells them.

use std::fmt::{self, Display};

use adequacy_generate::LiteralKind;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    /// Also a primitive, a constant argument, or [`LIFETIME`].
    Named(String, Vec<Ty>),
    Reference {
        mutable: bool,
        to: Box<Ty>,
    },
    Slice(Box<Ty>),
    Array(Box<Ty>, usize),
    Tuple(Vec<Ty>),
    Function(Vec<Ty>, Box<Ty>),
    Unnameable,
}

/// Stands for each lifetime argument.
pub const LIFETIME: &str = "'_";

impl Ty {
    pub const UNIT: Self = Self::Tuple(Vec::new());

    pub fn named(path: &str) -> Self {
        Self::of(path, [])
    }

    pub fn of(path: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::Named(path.to_owned(), arguments.into_iter().collect())
    }

    pub fn behind(self, mutable: bool) -> Self {
        Self::Reference { mutable, to: self.into() }
    }

    pub fn in_vec(self) -> Self {
        Self::of("Vec", [self])
    }

    pub fn is(&self, path: &str) -> bool {
        matches!(self, Self::Named(own, _) if own == path)
    }

    /// A named type's path, and its arguments that are no lifetimes.
    pub fn split(&self) -> Option<(&str, Vec<&Self>)> {
        let Self::Named(path, arguments) = self else { return None };
        Some((path, arguments.iter().filter(|it| !it.is(LIFETIME)).collect()))
    }

    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Named(_, parts) | Self::Tuple(parts) => parts.iter().collect(),
            Self::Reference { to: part, .. } | Self::Slice(part) | Self::Array(part, _) => {
                vec![part]
            }
            Self::Function(inputs, output) => inputs.iter().chain([&**output]).collect(),
            Self::Unnameable => Vec::new(),
        }
    }

    pub fn holds(&self, wanted: &impl Fn(&Self) -> bool) -> bool {
        wanted(self) || self.parts().iter().any(|part| part.holds(wanted))
    }

    pub fn depth(&self) -> usize {
        1 + self.parts().iter().map(|part| part.depth()).max().unwrap_or(0)
    }

    pub fn is_nameable(&self) -> bool {
        !self.holds(&|part| *part == Self::Unnameable)
    }

    pub fn borrows(&self) -> bool {
        self.holds(&|part| matches!(part, Self::Reference { .. }) || part.is(LIFETIME))
    }

    /// The type that owns what an unsized one shows.
    pub fn owner(&self) -> Option<Self> {
        match self {
            Self::Slice(element) => Some(element.clone().in_vec()),
            _ if self.is("str") => Some(Self::named("String")),
            _ if self.is("std::path::Path") => Some(Self::named("std::path::PathBuf")),
            _ if self.is("std::ffi::OsStr") => Some(Self::named("std::ffi::OsString")),
            _ => None,
        }
    }

    pub fn primitive(&self) -> Option<LiteralKind> {
        let (name, _) = self.split()?;
        match name.split_at_checked(1)? {
            ("b", "ool") => Some(LiteralKind::Bool),
            ("c", "har") => Some(LiteralKind::Char),
            ("f", "32" | "64") => Some(LiteralKind::Float),
            (sign @ ("i" | "u"), "size") => Some(LiteralKind::integer(usize::BITS, sign == "i")),
            (sign @ ("i" | "u"), bits) => {
                Some(LiteralKind::integer(bits.parse().ok()?, sign == "i"))
            }
            _ => None,
        }
    }

    /// The kind of literal that is written for it.
    pub fn literal(&self) -> Option<LiteralKind> {
        match self {
            Self::Reference { mutable: false, to } => to.owner()?.literal(),
            _ if self.is("String") => Some(LiteralKind::Text),
            _ if *self == Self::named("u8").in_vec() => Some(LiteralKind::Bytes),
            _ => self.primitive(),
        }
    }

    /// Whether an assertion can compare it with a literal.
    pub fn is_plain(&self) -> bool {
        match (self, self.split()) {
            _ if self.literal().is_some() => true,
            (Self::Reference { mutable: false, to }, _) => to.is_plain(),
            (_, Some(("std::borrow::Cow", parts))) => {
                parts.iter().any(|&it| it.clone().behind(false).literal().is_some())
            }
            _ => false,
        }
    }

    /// As it stands before `::` in an expression.
    pub fn as_qualifier(&self) -> String {
        match self {
            Self::Named(..) => self.to_string().replacen('<', "::<", 1),
            _ => format!("<{self}>"),
        }
    }
}

pub fn listed(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Named(path, _) => match self.split().unwrap_or_default().1 {
                arguments if arguments.is_empty() => f.write_str(path),
                arguments => write!(f, "{path}<{}>", listed(arguments)),
            },
            Self::Reference { mutable, to } => {
                write!(f, "&{}{to}", if *mutable { "mut " } else { "" })
            }
            Self::Slice(element) => write!(f, "[{element}]"),
            Self::Array(element, length) => write!(f, "[{element}; {length}]"),
            Self::Tuple(parts) if parts.len() == 1 => write!(f, "({},)", parts[0]),
            Self::Tuple(parts) => write!(f, "({})", listed(parts)),
            Self::Function(inputs, output) => write!(f, "fn({}) -> {output}", listed(inputs)),
            Self::Unnameable => f.write_str("_"),
        }
    }
}
