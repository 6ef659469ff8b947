//! What kill matrices say of suites: which tests add nothing, and whether one suite subsumes another.

use std::collections::HashMap;

use adequacy_model::{Measurement, MutantStatus, Mutation, Suite, Test, TestStatus};
use itertools::Itertools;
use serde::Serialize;

/// Of one suite, as far as its mutants can tell.
#[derive(Debug, Serialize)]
pub struct Redundancy<'a> {
    pub suite: Suite,
    /// How many tests pass.
    pub tests: usize,
    /// Every mutant that one of these detects, another test does too.
    pub redundant: Vec<&'a Test>,
    /// Some of those, which can all go at once. No other could then go as well.
    pub removable: Vec<&'a Test>,
}

/// Of two suites with the same mutants. One subsumes the other if that has no mutant to itself.
#[derive(Debug, Serialize)]
pub struct Subsumption<'a> {
    /// How many viable mutants both have tried.
    pub mutants: usize,
    pub first_subsumes_second: bool,
    pub second_subsumes_first: bool,
    /// The mutants that one alone detects.
    pub only_first: Vec<&'a Mutation>,
    pub only_second: Vec<&'a Mutation>,
}

impl<'a> Redundancy<'a> {
    /// There is none without a matrix, where only each mutant's first killer is known.
    pub fn of(measurement: &'a Measurement) -> Option<Self> {
        let Measurement { tests, mutants, .. } = measurement;
        measurement.provenance.settings.mutation.matrix.then_some(())?;
        let matrix = mutants.iter().map(|mutant| &mutant.verdict.killed_by[..]).collect_vec();
        let passing =
            tests.iter().positions(|test| test.status == TestStatus::Passed).collect_vec();
        let [redundant, removable] = dispensable(&passing, &matrix)
            .map(|found| found.into_iter().map(|it| &tests[it]).collect());
        Some(Self { suite: measurement.suite, tests: passing.len(), redundant, removable })
    }
}

/// The tests that can go each alone, and those that go when the weakest are tried first.
fn dispensable(tests: &[usize], matrix: &[&[usize]]) -> [Vec<usize>; 2] {
    let pairs =
        matrix.iter().enumerate().flat_map(|(mutant, all)| all.iter().map(move |&it| (it, mutant)));
    let kills = pairs.into_group_map();
    let kills = |test: &usize| kills.get(test).map_or(&[][..], Vec::as_slice);
    let mut killers = matrix.iter().map(|all| all.len()).collect_vec();
    let is_spare = |test: &usize, killers: &[usize]| kills(test).iter().all(|&it| killers[it] > 1);
    let redundant = tests.iter().copied().filter(|test| is_spare(test, &killers)).collect_vec();
    let removable =
        redundant.iter().copied().sorted_by_key(|test| kills(test).len()).filter(|test| {
            let goes = is_spare(test, &killers);
            kills(test).iter().for_each(|&mutant| killers[mutant] -= usize::from(goes));
            goes
        });
    let removable = removable.sorted().collect();
    [redundant, removable]
}

impl<'a> Subsumption<'a> {
    /// There is none unless the mutants of one are among those of the other, as a smaller sample's are.
    pub fn of(first: &'a Measurement, second: &'a Measurement) -> Option<Self> {
        let viable = |it: &'a Measurement| {
            it.mutants.iter().filter(|it| it.verdict.status != MutantStatus::Unviable)
        };
        let others: HashMap<_, _> = viable(second).map(|it| (&it.mutation.id, it)).collect();
        let common = viable(first).filter_map(|one| {
            let other =
                others.get(&one.mutation.id).filter(|other| other.mutation == one.mutation)?;
            Some((&one.mutation, [one, other].map(|it| !it.verdict.killed_by.is_empty())))
        });
        let common = common.collect_vec();
        (!common.is_empty() && common.len() == others.len().min(viable(first).count()))
            .then_some(())?;
        let [only_first, only_second] = [[true, false], [false, true]].map(|detected| {
            common.iter().filter(|it| it.1 == detected).map(|it| it.0).collect_vec()
        });
        Some(Self {
            mutants: common.len(),
            first_subsumes_second: only_second.is_empty(),
            second_subsumes_first: only_first.is_empty(),
            only_first,
            only_second,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_test_is_dispensable_if_as_many_mutants_are_detected_without_it(
            matrix in prop::collection::vec(prop::collection::btree_set(0..7_usize, 0..4), 0..12),
        ) {
            let (tests, matrix) = ((0..7).collect_vec(), matrix.into_iter().map(Vec::from_iter).collect_vec());
            let detected = |gone: &[usize]| matrix.iter().filter(|all| all.iter().any(|it| !gone.contains(it))).count();
            let [redundant, removable] = dispensable(&tests, &matrix.iter().map(Vec::as_slice).collect_vec());
            prop_assert_eq!(detected(&removable), detected(&[]));
            for test in tests {
                prop_assert_eq!(redundant.contains(&test), detected(&[test]) == detected(&[]));
                let also = [&removable[..], &[test]].concat();
                prop_assert!(removable.contains(&test) || detected(&also) < detected(&[]));
            }
        }
    }
}
