//! Makes a sequence as small as it can be while it still ends in the same way.

use adequacy_engine::Stop;

use crate::ownership::Ownership;
use crate::runner::run_one;
use crate::{Argument, Ending, Mode, Runner, Sequence};

const MAX_RUNS: usize = 150;

pub fn shrink(
    runner: &mut impl Runner,
    mut sequence: Sequence,
    ending: &Ending,
) -> Result<Sequence, Stop> {
    let mut runs = 0;
    'smaller: loop {
        for smaller in smaller(&sequence).take(MAX_RUNS - runs) {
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

/// With a call less, then with a simpler literal.
fn smaller(sequence: &Sequence) -> impl Iterator<Item = Sequence> + use<> {
    let mut all: Vec<_> = (0..sequence.0.len()).rev().map(|it| sequence.without(it)).collect();
    all.retain(|shorter| !shorter.0.is_empty());
    for (call, argument) in sequence.literals() {
        let Argument::Literal(of, literal) = &sequence.0[call].arguments[argument] else {
            continue;
        };
        all.extend(literal.simpler().into_iter().map(|simpler| {
            let mut changed = sequence.clone();
            changed.0[call].arguments[argument] = Argument::Literal(*of, simpler);
            changed
        }));
    }
    all.into_iter()
}
