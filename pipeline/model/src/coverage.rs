//! The four coverage criteria and their counts.

use std::iter::Sum;
use std::ops::Add;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

vocabulary! {
    "kebab-case" Criterion { Statement, Block, Branch, Path }
}

/// How many of something were covered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Tally {
    pub covered: u64,
    /// Exact up to 2^53. Only path totals grow past that.
    #[serde(serialize_with = "integer_while_exact")]
    pub total: f64,
}

impl Tally {
    /// The covered share; 0 of 0 has none.
    pub fn ratio(self) -> Option<f64> {
        (self.total > 0.0).then(|| self.covered as f64 / self.total)
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            covered: self.covered + other.covered,
            // JSON has no infinity.
            total: (self.total + other.total).min(f64::MAX),
        }
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

fn integer_while_exact<S: Serializer>(total: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if *total <= (1u64 << f64::MANTISSA_DIGITS) as f64 {
        serializer.serialize_u64(*total as u64)
    } else {
        serializer.serialize_f64(*total)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Coverage {
    pub statement: Tally,
    pub block: Tally,
    pub branch: Tally,
    pub path: Tally,
}

impl Coverage {
    pub fn of(&self, criterion: Criterion) -> Tally {
        match criterion {
            Criterion::Statement => self.statement,
            Criterion::Block => self.block,
            Criterion::Branch => self.branch,
            Criterion::Path => self.path,
        }
    }
}

impl Sum for Coverage {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            statement: sum.statement + part.statement,
            block: sum.block + part.block,
            branch: sum.branch + part.branch,
            path: sum.path + part.path,
        })
    }
}
