//! A published table as a study's source, and how any table's columns map to ours.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Spanned;
use super::wording::Mistake;
use crate::{Checksum, Suite};

#[derive(Clone, Debug, PartialEq)]
pub struct PublishedTable {
    pub address: String,
    pub sha256: Checksum,
    /// Of files with the same rows in another format, which may stand in for it.
    pub copies: Vec<Checksum>,
    /// What its subjects are, as a phrase.
    pub subjects: String,
    pub mapping: Mapping,
    pub reported: Vec<Reported>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mapping {
    /// The table's heading, or `PART/WHOLE`, for each of our columns that it names otherwise.
    pub columns: BTreeMap<String, String>,
    /// Our ratios that it gives in percent.
    pub percent: Vec<String>,
    /// Conditions that a row must all meet.
    pub keep: Vec<String>,
    /// For rows that name none, as is `ecosystem`.
    pub suite: Option<String>,
    pub ecosystem: Option<String>,
}

/// A number that was published, under the name of our estimate of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Reported {
    pub suite: String,
    pub analysis: String,
    pub criterion: String,
    pub figure: String,
    /// As printed, since its digits say how closely it should agree.
    pub value: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(super) struct TableSection {
    address: String,
    #[schemars(with = "String")]
    sha256: Checksum,
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    copies: Vec<Checksum>,
    subjects: Option<String>,
    suite: Option<String>,
    ecosystem: Option<String>,
    #[serde(default)]
    keep: Vec<String>,
    #[serde(default)]
    percent: Vec<String>,
    #[serde(default)]
    columns: BTreeMap<String, String>,
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, String>")]
    reported: BTreeMap<Spanned<String>, Spanned<String>>,
}

impl TableSection {
    pub(super) fn check(self) -> Result<PublishedTable, Mistake> {
        let Self { address, sha256, copies, columns, percent, keep, suite, ecosystem, .. } = self;
        let mut entries = Vec::from_iter(self.reported);
        entries.sort_by_key(|(name, _)| name.span().start);
        let own_suite = suite.clone().unwrap_or_else(|| Suite::default().to_string());
        let reported = entries.iter().map(|(name, value)| reported(name, value, &own_suite));
        Ok(PublishedTable {
            address,
            sha256,
            copies,
            subjects: self.subjects.unwrap_or_else(|| "the rows of a published table".to_owned()),
            mapping: Mapping { columns, percent, keep, suite, ecosystem },
            reported: reported.collect::<Result<_, _>>()?,
        })
    }
}

fn reported(
    name: &Spanned<String>,
    value: &Spanned<String>,
    suite: &str,
) -> Result<Reported, Mistake> {
    let words = match name.get_ref().split_whitespace().collect::<Vec<_>>()[..] {
        [analysis, criterion, figure] => [suite, analysis, criterion, figure],
        [suite, analysis, criterion, figure] => [suite, analysis, criterion, figure],
        _ => return Err(Mistake::at(name, "name an estimate, as in \"origin statement slope\"")),
    };
    let text = value.get_ref();
    if text.parse::<f64>().is_err() || text.contains(char::is_alphabetic) || text.len() > 20 {
        return Err(Mistake::at(value, "give the number as it was printed, as in \"0.60\""));
    }
    let [suite, analysis, criterion, figure] = words.map(str::to_owned);
    Ok(Reported { suite, analysis, criterion, figure, value: text.clone() })
}
