//! Orders the criteria by how well they predict the mutation score.

use adequacy_model::Criterion;
use strum::VariantArray;

use crate::Row;
use crate::relation::Relation;

/// The criteria by falling τb, on the subjects that have all of them.
#[derive(Debug)]
pub(crate) struct Ranking {
    pub n: usize,
    pub entries: Vec<Entry>,
}

#[derive(Debug)]
pub(crate) struct Entry {
    /// From 1. Equal τb shares a place, and no τb has none.
    pub place: Option<usize>,
    pub relation: Relation,
}

impl Ranking {
    pub fn new(rows: &[&Row]) -> Self {
        let mut complete = rows.to_vec();
        complete.retain(|row| Criterion::VARIANTS.iter().all(|&c| row.point(c).is_some()));
        let relations: Vec<_> =
            Criterion::VARIANTS.iter().map(|&c| Relation::new(c, &complete)).collect();
        let taus: Vec<f64> = relations.iter().filter_map(Relation::tau_b).collect();
        let place = |tau| 1 + taus.iter().filter(|&&other| other > tau).count();
        let mut entries: Vec<_> = (relations.into_iter())
            .map(|relation| Entry { place: relation.tau_b().map(place), relation })
            .collect();
        entries.sort_by_key(|entry| entry.place.unwrap_or(usize::MAX));
        Self { n: complete.len(), entries }
    }
}
