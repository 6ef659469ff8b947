//! Splits rows into the groups that are analyzed apart, and runs the analyses on each.

use std::collections::BTreeMap;

use adequacy_model::{Criterion, Ecosystem, Suite};
use strum::VariantArray;

use crate::Row;
use crate::ranking::Ranking;
use crate::relation::Relation;

/// The subjects of one suite, in one ecosystem or in all.
#[derive(Debug)]
pub(crate) struct Group<'a> {
    pub suite: Suite,
    pub ecosystem: Option<Ecosystem>,
    pub rows: Vec<&'a Row>,
    /// One per criterion, each on every subject that has it.
    pub relations: Vec<Relation>,
    pub ranking: Ranking,
    /// Whether this is its suite's only ecosystem, and so says the same as the pooled group.
    pub repeats_pool: bool,
}

impl<'a> Group<'a> {
    /// For each suite, the pooled group and then each ecosystem's.
    pub fn split(rows: &[&'a Row]) -> Vec<Self> {
        let mut members: BTreeMap<_, Vec<&Row>> = BTreeMap::new();
        for &row in rows {
            for ecosystem in [None, Some(row.ecosystem)] {
                members.entry((row.suite, ecosystem)).or_default().push(row);
            }
        }
        let group =
            |(&(suite, ecosystem), rows): (&(Suite, Option<Ecosystem>), &Vec<&'a Row>)| Self {
                suite,
                ecosystem,
                rows: rows.clone(),
                relations: Criterion::VARIANTS.iter().map(|&c| Relation::new(c, rows)).collect(),
                ranking: Ranking::new(rows),
                repeats_pool: ecosystem.is_some() && rows.len() == members[&(suite, None)].len(),
            };
        members.iter().map(group).collect()
    }

    pub fn ecosystem_name(&self) -> String {
        self.ecosystem.map_or("all".to_owned(), |ecosystem| ecosystem.to_string())
    }

    pub fn title(&self) -> String {
        match self.ecosystem {
            None => format!("{} suites", self.suite),
            Some(ecosystem) => format!("{} suites of {ecosystem} subjects", self.suite),
        }
    }

    pub fn measured(&self) -> usize {
        self.rows.iter().filter_map(|row| row.measured()).count()
    }
}
