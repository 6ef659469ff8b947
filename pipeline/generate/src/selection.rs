//! Picks a suite of a useful size from the search's many sequences. Mutants have no say in it.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use crate::search::Candidate;

/// One test of a branch seldom checks all that it does.
const TESTS_PER_PROBE: u32 = 4;

/// Covers every probe once, greedily, then every probe twice, and so on, with up to `most` of them.
pub fn select(candidates: &[Candidate], most: usize) -> Vec<&Candidate> {
    let (mut chosen, mut covered) = (Vec::new(), HashMap::<u64, u32>::new());
    for wanted in 1..=TESTS_PER_PROBE {
        let rank = |position: usize, covered: &HashMap<u64, u32>| {
            let Candidate { sequence, probes } = &candidates[position];
            let gain = probes.iter().filter(|it| covered.get(it).is_none_or(|&it| it < wanted));
            (gain.count(), Reverse(sequence.0.len()), Reverse(position))
        };
        let left = (0..candidates.len()).filter(|position| !chosen.contains(position));
        let mut queue: BinaryHeap<_> = left.map(|position| rank(position, &covered)).collect();
        while let Some(old @ (1.., _, Reverse(position))) = queue.pop()
            && chosen.len() < most
        {
            // Gains only fall, so one that has not is still the greatest.
            let new = rank(position, &covered);
            if new == old {
                chosen.push(position);
                candidates[position]
                    .probes
                    .iter()
                    .for_each(|&it| *covered.entry(it).or_default() += 1);
            } else {
                queue.push(new);
            }
        }
    }
    // Tests of one operation stand together.
    chosen.sort_by_key(|&it| (candidates[it].sequence.0.last().map(|call| call.operation), it));
    chosen.into_iter().map(|position| &candidates[position]).collect()
}
