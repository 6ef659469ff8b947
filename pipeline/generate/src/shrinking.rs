//! Makes a sequence as small as it can be while it still ends in the same way.

use adequacy_engine::Stop;
use itertools::Itertools;

use crate::ownership::Ownership;
use crate::runner::run_one;
use crate::{Api, Argument, Call, Ending, Mode, Role, Runner, Sequence, Test};

const MAX_RUNS: usize = 400;

/// The lengths of collection that an API needs for a failure to shrink to the least.
pub const EVERY_LENGTH: &[usize] = &[0, 1, 2, 3, 4, 5, 6];

/// There is none if the sequence does not end so alone.
pub(crate) fn failing_test(
    runner: &mut impl Runner,
    sequence: Sequence,
    ending: Ending,
) -> Result<Option<Test>, Stop> {
    let mut sequence = shrink(runner, sequence, &ending)?;
    let Some(last) = sequence.0.last().map(|call| call.operation) else { return Ok(None) };
    let mut test = Test::record(runner, sequence.clone(), last)?;
    // A process that dies does not say what its calls returned.
    if test.effects.is_empty() && sequence.0.len() > 1 {
        sequence.0.pop();
        test.effects = Test::record(runner, sequence, last)?.effects;
    }
    test.effects.iter_mut().for_each(|effect| effect.literal = None);
    Ok((test.ending == ending && test.effects.len() + 1 >= test.sequence.0.len()).then_some(test))
}

pub fn shrink(
    runner: &mut impl Runner,
    mut sequence: Sequence,
    ending: &Ending,
) -> Result<Sequence, Stop> {
    let mut runs = 0;
    'smaller: loop {
        for smaller in smaller(runner.api(), &sequence).into_iter().take(MAX_RUNS - runs) {
            runs += 1;
            if Ownership::after(runner.api(), &smaller).is_some()
                && run_one(runner, &smaller, Mode::Search)?.ending == *ending
            {
                sequence = smaller;
                continue 'smaller;
            }
        }
        return Ok(sequence);
    }
}

/// With a call less, then with a shorter collection, then with simpler literals.
fn smaller(api: &Api, sequence: &Sequence) -> Vec<Sequence> {
    let mut all: Vec<_> = (0..sequence.0.len()).rev().map(|it| sequence.without(it)).collect();
    all.retain(|shorter| !shorter.0.is_empty());
    for (position, call) in sequence.0.iter().enumerate() {
        all.extend(shorter_collections(api, call).map(|shorter| {
            let mut changed = sequence.clone();
            changed.0[position] = shorter;
            changed
        }));
    }
    let places = sequence.literals();
    let argument = |&(call, argument): &(usize, usize)| &sequence.0[call].arguments[argument];
    // A failure may need some values to be equal, so those also change together.
    let equals = places.iter().map(|place| {
        Vec::from_iter(places.iter().filter(|other| argument(other) == argument(place)))
    });
    for group in equals.chain(places.iter().map(|place| vec![place])).unique() {
        let Argument::Literal(of, literal) = argument(group[0]) else { continue };
        all.extend(literal.simpler().into_iter().map(|simpler| {
            let mut changed = sequence.clone();
            for &&(call, argument) in &group {
                changed.0[call].arguments[argument] = Argument::Literal(*of, simpler.clone());
            }
            changed
        }));
    }
    all
}

/// Calls of the helpers that make the same type from fewer of the same arguments in a row.
fn shorter_collections(api: &Api, call: &Call) -> impl Iterator<Item = Call> {
    let own = &api.operations[call.operation];
    let helpers = api.operations.iter().enumerate().filter(move |(_, other)| {
        (own.role, other.role) == (Role::Helper, Role::Helper)
            && other.result == own.result
            && other.parameters.len() < own.parameters.len()
    });
    helpers.flat_map(move |(operation, other)| {
        let (kept, removed) =
            (other.parameters.len(), own.parameters.len() - other.parameters.len());
        (0..=kept).filter_map(move |start| {
            let positions = || (0..start).chain(start + removed..kept + removed);
            let types = positions().map(|it| own.parameters[it].of);
            let arguments = positions().map(|it| call.arguments[it].clone()).collect();
            types
                .eq(other.parameters.iter().map(|it| it.of))
                .then_some(Call { operation, arguments })
        })
    })
}
