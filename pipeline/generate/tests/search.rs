//! Properties of the search, on a toy subject with Rust's rules of ownership.

use std::collections::HashSet;

use adequacy_engine::Stop;
use adequacy_generate::*;
use adequacy_model::RandomSettings;
use proptest::prelude::*;

const NUMBER: TypeId = 0;
const STACK: TypeId = 1;
const CURSOR: TypeId = 2;

const NEW: OperationId = 0;
/// Refuses 3.
const PUSH: OperationId = 1;
/// Crashes on a stack whose top two numbers are above 9.
const SUM: OperationId = 2;
/// Borrows the stack.
const CURSOR_OF: OperationId = 3;
const ADVANCE: OperationId = 4;
/// Moves its second stack.
const APPEND: OperationId = 5;
const CLOCK: OperationId = 6;

struct Toy {
    api: Api,
    /// Every sequence that it was asked to run, with its ending.
    log: Vec<(Sequence, Ending)>,
}

impl Toy {
    fn new() -> Self {
        use Passing::*;
        let operation = |parameters: &[(TypeId, Passing)], result| {
            let borrows = result == Some(CURSOR);
            let parameters = parameters
                .iter()
                .map(|&(of, how)| Parameter { lent: borrows, ..Parameter::new(of, how) });
            Operation {
                role: Role::Action,
                parameters: parameters.collect(),
                result,
                borrows,
                function: Some(0),
                home: None,
            }
        };
        let number = Type { literal: Some(LiteralKind::integer(8, false)), supertypes: vec![] };
        let operations = vec![
            operation(&[], Some(STACK)),
            operation(&[(STACK, Exclusive), (NUMBER, Moved)], None),
            operation(&[(STACK, Shared)], None),
            operation(&[(STACK, Exclusive)], Some(CURSOR)),
            operation(&[(CURSOR, Exclusive)], None),
            operation(&[(STACK, Exclusive), (STACK, Moved)], None),
            operation(&[], None),
        ];
        let api = Api {
            types: vec![number, Type::default(), Type::default()],
            operations,
            ..Api::default()
        };
        Self { api, log: Vec::new() }
    }

    /// Panics if the sequence breaks a rule of ownership, which it checks in its own way.
    fn execute(&self, sequence: &Sequence, variant: u32) -> Execution {
        let mut execution = Execution::default();
        let (mut values, mut lenders) = (Vec::<Option<Vec<i128>>>::new(), Vec::new());
        assert_eq!(sequence.with_drops(&self.api).count(), sequence.0.len());
        for (dropped, call) in sequence.with_drops(&self.api) {
            dropped.iter().for_each(|&variable| values[variable] = None);
            let used: Vec<_> = call.variables().collect();
            assert!(used.iter().all(|&it| values[it].is_some()), "a dead value is used");
            let is_borrowed = |it| {
                lenders.iter().any(|&(by, of): &(usize, usize)| of == it && values[by].is_some())
            };
            assert!(!used.iter().any(|&it| is_borrowed(it)), "a borrowed value is used");
            let (mut value, mut literal) = (None, None);
            match (call.operation, &call.arguments[..]) {
                (NEW, _) => value = Some(Vec::new()),
                (PUSH, [_, Argument::Literal(_, Literal::Integer(3))]) => {
                    execution.ending = Ending::Refused("3".into())
                }
                (PUSH, [_, Argument::Literal(_, Literal::Integer(number))]) => {
                    assert!((0..=255).contains(number));
                    values[used[0]].as_mut().unwrap().push(*number)
                }
                (SUM, _) => match values[used[0]].as_deref().unwrap() {
                    [.., 10..=255, 10..=255] => {
                        execution.ending = Ending::Crashed("overflow".into())
                    }
                    all => {
                        execution.probes.push(100 + all.len().min(12) as u64);
                        literal = Some(Literal::Integer(all.iter().sum()))
                    }
                },
                (CURSOR_OF, _) => {
                    lenders.push((values.len(), used[0]));
                    value = Some(Vec::new())
                }
                (ADVANCE, _) => values[used[0]].as_mut().unwrap().push(0),
                (APPEND, _) => {
                    let moved = values[used[1]].take().unwrap();
                    values[used[0]].as_mut().expect("a value is appended to itself").extend(moved)
                }
                _ => literal = Some(Literal::Integer((variant / 20).into())),
            }
            if execution.ending != Ending::Completed {
                return execution;
            }
            let variable = self.api.operations[call.operation].result;
            execution.effects.push(Effect { variable, literal, ..Effect::default() });
            values.push(value);
        }
        let digest = |numbers: &Vec<i128>| {
            numbers.iter().fold(1_u64, |it, &n| it.wrapping_mul(257) + n as u64 % 2)
        };
        execution.digests = values
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((at, digest(it.as_ref()?))))
            .collect();
        execution
    }

    fn search(&mut self, seed: u64, calls: u64, feedback: bool) -> Findings {
        search(self, seed, RandomSettings { calls, feedback }, |_| ()).unwrap()
    }
}

impl Runner for Toy {
    fn api(&self) -> &Api {
        &self.api
    }

    fn run(&mut self, sequences: &[&Sequence], mode: Mode) -> Result<Vec<Execution>, Stop> {
        let variant = if let Mode::Fresh { variant } = mode { variant } else { 0 };
        let executions: Vec<_> = sequences.iter().map(|it| self.execute(it, variant)).collect();
        self.log.extend(
            sequences.iter().zip(&executions).map(|(&it, ran)| (it.clone(), ran.ending.clone())),
        );
        Ok(executions)
    }
}

fn probes<'a>(candidates: impl IntoIterator<Item = &'a Candidate>) -> HashSet<u64> {
    candidates.into_iter().flat_map(|it| it.probes.iter().copied()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_seed_decides_and_the_budget_holds(seed: u64, calls in 0..3000_u64, feedback: bool) {
        let (mut first, mut again) = (Toy::new(), Toy::new());
        first.search(seed, calls, feedback);
        again.search(seed, calls, feedback);
        prop_assert_eq!(&first.log, &again.log);
        let before_the_last = first.log.iter().rev().skip(1).map(|it| it.0.0.len() as u64);
        prop_assert!(before_the_last.sum::<u64>() <= calls);
        let distinct: HashSet<_> = first.log.iter().map(|it| &it.0).collect();
        prop_assert_eq!(distinct.len(), first.log.len());
    }

    #[test]
    fn feedback_builds_on_what_ran_well(seed: u64) {
        let wasted = |feedback| {
            let mut toy = Toy::new();
            toy.search(seed, 6000, feedback);
            let is_wasted = |it: &Sequence| toy.execute(it, 0).effects.len() + 1 < it.0.len();
            toy.log.iter().filter(|it| is_wasted(&it.0)).count() as f64 / toy.log.len() as f64
        };
        prop_assert!(wasted(true) < wasted(false));
    }

    #[test]
    fn selection_loses_no_probe_and_keeps_to_its_size(seed: u64) {
        let Findings { candidates, .. } = Toy::new().search(seed, 3000, true);
        let all = probes(&candidates);
        prop_assert_eq!(probes(select(&candidates, all.len())), all.clone());
        prop_assert_eq!(select(&candidates, 3).len(), 3);
        prop_assert!(select(&candidates, usize::MAX).len() <= 4 * all.len());
    }

    #[test]
    fn a_crash_shrinks_to_the_calls_that_cause_it(seed: u64) {
        let mut toy = Toy::new();
        let found = toy.search(seed, 10_000, true).crashes.remove("overflow").unwrap();
        let padded = Sequence(found.0.iter().chain(&found.0[..1]).cloned().collect());
        let shrunk = shrink(&mut toy, padded, &Ending::Crashed("overflow".into())).unwrap();
        let operations: Vec<_> = shrunk.0.iter().map(|call| call.operation).collect();
        prop_assert_eq!(operations.iter().filter(|&&it| it == PUSH).count(), 2);
        prop_assert!(operations.ends_with(&[SUM]) && !operations.contains(&CLOCK));
        for argument in shrunk.0.iter().flat_map(|call| &call.arguments) {
            prop_assert!(!matches!(argument, Argument::Literal(_, Literal::Integer(20..))));
        }
    }

    #[test]
    fn tests_expect_the_steady_values_and_no_others(seed: u64) {
        let mut toy = Toy::new();
        let Findings { candidates, .. } = toy.search(seed, 2000, true);
        let sequences = candidates.iter().map(|it| it.sequence.clone());
        let tests = regression_tests(&mut toy, sequences, seed).unwrap();
        prop_assert_eq!(tests.len(), candidates.len());
        let calls = || tests.iter().flat_map(|test| test.sequence.0.iter().zip(&test.effects));
        prop_assert!(calls().any(|(call, _)| call.operation == CLOCK));
        for (call, effect) in calls() {
            prop_assert_eq!(effect.literal.is_some(), call.operation == SUM);
        }
    }

    #[test]
    fn literals_survive_the_way_to_a_runner(text: String, bytes: Vec<u8>, number: i128, letter: char) {
        for literal in [Literal::Text(text), Literal::Bytes(bytes), Literal::Integer(number), Literal::Char(letter)] {
            prop_assert!(!literal.to_string().contains([' ', '|', ';', ',', ':']));
            prop_assert_eq!(Literal::from_word(&literal.to_string()), Some(literal));
        }
    }

    #[test]
    fn no_answer_of_a_runner_is_trusted(answer in "[=#@!,| 0-9a-fti]{0,40}") {
        let (toy, sequence) = (Toy::new(), Sequence(vec![Call { operation: NEW, arguments: vec![] }]));
        let read = Execution::read_all(&toy.api, &[&sequence], &answer, |_, _, _| Ending::Misfit);
        prop_assert_eq!(read.len(), 1);
        prop_assert!(read[0].ending != Ending::Completed || read[0].effects.len() == 1);
    }
}

#[test]
fn integers_have_the_ranges_of_their_types() {
    let range = |min: i128, max: i128| LiteralKind::Integer { min, max };
    assert_eq!(LiteralKind::integer(8, true), range(i8::MIN.into(), i8::MAX.into()));
    assert_eq!(LiteralKind::integer(64, false), range(0, u64::MAX.into()));
    assert_eq!(LiteralKind::integer(128, true), range(i128::MIN, i128::MAX));
    assert_eq!(LiteralKind::integer(128, false), range(0, i128::MAX));
}
