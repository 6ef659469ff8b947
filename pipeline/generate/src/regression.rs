//! Turns sequences into tests that expect what was observed, as far as that is the same every time.

use std::collections::{BTreeSet, HashSet};

use adequacy_engine::{INSIDE, Stop};
use fastrand::Rng;

use crate::ownership::Ownership;
use crate::runner::run_one;
use crate::{
    Api, Argument, Call, Effect, Ending, Execution, Literal, Mode, OperationId, Role, Runner,
    Sequence,
};

const MAX_OBSERVERS: usize = 12;
/// An order of two items that chance decides stays the same in all of these once in 16 million.
const VARIANTS: u32 = 24;

/// A sequence, with what is expected of it.
#[derive(Clone, Debug)]
pub struct Test {
    pub sequence: Sequence,
    /// Of each call that is to return. One with no literal is made, but its value is not checked.
    pub effects: Vec<Effect>,
    /// What the call after those does.
    pub ending: Ending,
    /// The operation that the test was made for.
    pub subject: OperationId,
}

impl Test {
    /// The last word of its subject's name and a number, which make an identifier in any language.
    pub fn name(&self, api: &Api, number: usize) -> String {
        let function = api.operations[self.subject].function.map(|it| &api.functions[it].name);
        let function = function.or(api.laws.get(&self.subject).map(|law| &law.name));
        let name = function.and_then(|name| name.split('(').next()).unwrap_or_default();
        let word = name.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next();
        let word = word.filter(|word| word.starts_with(char::is_alphabetic)).unwrap_or("value");
        format!("{word}_{number:03}")
    }

    /// Whether a call's result is a literal that a later call takes, and so is written in its place.
    pub fn is_nested(&self, position: usize) -> bool {
        self.effects.get(position).is_some_and(|effect| effect.literal.is_some())
            && self.sequence.0.iter().flat_map(Call::variables).any(|it| it == position)
    }

    /// The definitions of the laws that some tests check.
    pub fn laws(tests: &[Self], api: &Api) -> String {
        let calls = tests.iter().flat_map(|test| &test.sequence.0);
        let called = BTreeSet::from_iter(calls.map(|call| call.operation));
        called.iter().filter_map(|id| api.laws.get(id)).map(|law| law.source.as_str()).collect()
    }

    /// The operation of a call, and that which made its receiver.
    fn source(&self, position: usize) -> (OperationId, Option<OperationId>) {
        let call = &self.sequence.0[position];
        (call.operation, call.variables().next().map(|it| self.sequence.0[it].operation))
    }

    /// Runs the sequence alone, and expects what it does.
    pub fn record(
        runner: &mut impl Runner,
        sequence: Sequence,
        subject: OperationId,
    ) -> Result<Self, Stop> {
        let Execution { effects, ending, .. } =
            run_one(runner, &sequence, Mode::Fresh { variant: 0 })?;
        Ok(Self { sequence, effects, ending, subject })
    }
}

pub fn regression_tests(
    runner: &mut impl Runner,
    sequences: impl IntoIterator<Item = Sequence>,
    seed: u64,
) -> Result<Vec<Test>, Stop> {
    let (mut tests, mut random) = (Vec::new(), Rng::with_seed(seed));
    for sequence in sequences {
        let Some(subject) = sequence.0.last().map(|call| call.operation) else { continue };
        let sequence = observed(runner, sequence, &mut random)?;
        let test = Test::record(runner, sequence, subject)?;
        let run =
            Execution { effects: test.effects.clone(), ..Execution::ended(test.ending.clone()) };
        tests.extend(run.is_regular(&test.sequence).then_some(test));
    }
    steady(runner, tests, &mut random)
}

/// Ends a sequence with those observers of its values that return.
fn observed(
    runner: &mut impl Runner,
    mut sequence: Sequence,
    random: &mut Rng,
) -> Result<Sequence, Stop> {
    let (execution, length) = (run_one(runner, &sequence, Mode::Search)?, sequence.0.len());
    if execution.ending != Ending::Completed {
        return Ok(sequence);
    }
    sequence.0.extend(observers(runner.api(), &sequence, &execution.effects, random));
    while sequence.0.len() > length {
        let Execution { effects, ending, .. } = run_one(runner, &sequence, Mode::Search)?;
        if ending == Ending::Completed {
            break;
        }
        // A process that was ended does not say at which call.
        let is_known = (length..sequence.0.len()).contains(&effects.len());
        sequence.0.remove(if is_known { effects.len() } else { sequence.0.len() - 1 });
    }
    Ok(sequence)
}

/// For the values that the subject has made or changed, the latest first.
fn observers(api: &Api, sequence: &Sequence, effects: &[Effect], random: &mut Rng) -> Vec<Call> {
    let Some(mut ownership) = Ownership::after(api, sequence) else { return Vec::new() };
    let (mut calls, mut seen) = (Vec::new(), HashSet::new());
    let own = sequence.0.iter().enumerate().rev();
    let own = own.filter(|(_, call)| {
        api.operations[call.operation].role != Role::Helper && !call.stands_in(api)
    });
    let variables = own.flat_map(|(at, call)| [at].into_iter().chain(call.changed(api)));
    for variable in variables.filter(|&it| !sequence.0[it].stands_in(api) && seen.insert(it)) {
        let Some(of) = effects[variable].variable else { continue };
        let fitting = (0..api.operations.len()).filter(|&id| {
            let operation = &api.operations[id];
            operation.role == Role::Observer && api.fits(of, operation.parameters[0].of)
        });
        let mut fitting: Vec<_> = fitting.collect();
        random.shuffle(&mut fitting);
        // Those that are no function of the subject's show the whole value.
        fitting.sort_by_key(|&id| api.operations[id].function.is_some());
        let share = (MAX_OBSERVERS - calls.len()).div_ceil(2);
        for &operation in fitting.iter().take(share) {
            let call = Call { operation, arguments: vec![Argument::Variable(variable)] };
            if sequence.0.last() != Some(&call) && ownership.admit(api, &call).is_some() {
                calls.push(call);
            }
        }
    }
    calls
}

/// Runs the tests together in each variant, in another order each time. A test that takes another
/// course is dropped. A value that varies is not checked; nor is any value of the operation that
/// was the first in its test to vary, since chance may have made it look steady elsewhere.
pub(crate) fn steady(
    runner: &mut impl Runner,
    mut tests: Vec<Test>,
    random: &mut Rng,
) -> Result<Vec<Test>, Stop> {
    let (mut erratic, mut varying) = (HashSet::new(), vec![Vec::new(); tests.len()]);
    for variant in 1..=VARIANTS {
        let mut order: Vec<_> = (0..tests.len()).filter(|it| !erratic.contains(it)).collect();
        random.shuffle(&mut order);
        // A test may also disturb itself, or other tests of the project's.
        order.extend_from_within(..if variant == 1 { order.len() } else { 0 });
        let mut left = &order[..];
        while !left.is_empty() {
            let sequences: Vec<_> = left.iter().map(|&it| &tests[it].sequence).collect();
            let executions = runner.run(&sequences, Mode::Fresh { variant })?;
            for (&position, execution) in left.iter().zip(&executions) {
                let pairs = || tests[position].effects.iter().zip(&execution.effects);
                if execution.ending != tests[position].ending
                    || execution.effects.len() != tests[position].effects.len()
                    || pairs().any(|(a, b)| (&a.shape, a.variable) != (&b.shape, b.variable))
                {
                    erratic.insert(position);
                }
                let differing =
                    pairs().enumerate().filter(|(_, (a, b))| a.literal.is_some() && a != b);
                varying[position].extend(differing.map(|(call, _)| call));
            }
            left = &left[executions.len()..];
        }
    }
    let first = |(test, calls): (&Test, &Vec<usize>)| Some(test.source(*calls.iter().min()?));
    let sources: HashSet<_> = tests.iter().zip(&varying).filter_map(first).collect();
    for (test, varying) in tests.iter_mut().zip(&varying) {
        for position in 0..test.effects.len() {
            let is_of_sandbox = matches!(&test.effects[position].literal, Some(Literal::Text(text)) if text.contains(&format!("{INSIDE}/")));
            if is_of_sandbox
                || varying.contains(&position)
                || sources.contains(&test.source(position))
            {
                test.effects[position].literal = None;
            }
        }
    }
    let steady = tests.into_iter().enumerate().filter(|(position, _)| !erratic.contains(position));
    Ok(steady.map(|(_, test)| test).collect())
}
