//! The `composed` suite (Gordon, "Formal Semantics for Testing", 2012): from the facts `f(a) ⇓ v`
//! and `g(v) ⇓ w` comes the test `g(f(a)) ⇓ w`.

use std::collections::{BTreeMap, HashMap};

use adequacy_engine::Stop;
use adequacy_model::Generation;
use itertools::Itertools;

use super::{Draft, Share};
use crate::facts::Fact;
use crate::{Api, Argument, Call, Effect, Ending, Literal, Runner, Sequence, Test};

/// Of the facts of one function that give the same value.
const INNERS_PER_VALUE: usize = 2;

/// A fact whose result is a literal, and the call that it is about.
type Known<'a> = (&'a Fact, Call);

/// The inner fact gives the outer one's argument at this position.
type Composition<'a> = ([&'a Known<'a>; 2], usize);

pub(super) fn draft(
    runner: &mut impl Runner,
    share: &Share,
    facts: &[&Fact],
    generation: &mut Generation,
) -> Result<Draft, Stop> {
    let (api, mut known) = (runner.api(), Vec::new());
    for same in facts.chunk_by(|a, b| (a.operation, &a.arguments) == (b.operation, &b.arguments)) {
        match (same, call(api, same[0])) {
            (_, None) => {}
            (&[fact], Some(call)) => known.extend(fact.result.is_some().then_some((fact, call))),
            (_, Some(_)) => {
                let results = same.iter().take(5).map(|fact| result(fact)).join(" and ");
                generation
                    .contradictions
                    .push(format!("{} gives {results}", spelled(api, same[0])));
            }
        }
    }
    let mut draft = Draft::default();
    for (pair, position) in compositions(&known, share.tests()) {
        // This run only shows that the calls are safe, and that they need no state of their tests'.
        let calls = Sequence(pair.map(|(_, call)| call.clone()).into());
        let ran = Test::record(runner, calls, pair[1].0.operation)?;
        let effects = pair.map(|(fact, _)| Effect {
            shape: fact.shape.clone(),
            variable: None,
            literal: fact.result.clone(),
        });
        let mut test = Test { effects: effects.into(), ending: Ending::Completed, ..ran.clone() };
        test.sequence.0[1].arguments[position] = Argument::Variable(0);
        match ran.ending {
            Ending::Completed if ran.effects == test.effects => draft.tests.push(test),
            Ending::Completed | Ending::Refused(_) | Ending::Crashed(_) => {
                let [inner, outer] = pair
                    .map(|it| format!("{} gives {}", spelled(runner.api(), it.0), result(it.0)));
                let ending = Ending::Crashed(format!("{inner} and {outer}, but not in a row"));
                draft.failing.push(Test { ending, ..test })
            }
            _ => draft.dropped += 1,
        }
    }
    Ok(draft)
}

/// Each pair of functions gets its first before any gets a second.
fn compositions<'a>(known: &'a [Known], most: usize) -> Vec<Composition<'a>> {
    let mut givers = HashMap::<_, BTreeMap<_, Vec<_>>>::new();
    for giver @ (fact, _) in known {
        let same =
            givers.entry(fact.result.as_ref()).or_default().entry(fact.operation).or_default();
        same.extend((same.len() < INNERS_PER_VALUE).then_some(giver));
    }
    let mut by_functions = BTreeMap::<_, Vec<Composition>>::new();
    for outer in known {
        for (position, argument) in outer.0.arguments.iter().enumerate() {
            for &inner in
                givers.get(&Some(argument)).into_iter().flat_map(BTreeMap::values).flatten()
            {
                let same = by_functions.entry((outer.0.operation, inner.0.operation)).or_default();
                same.extend((same.len() < most).then_some(([inner, outer], position)));
            }
        }
    }
    let ranked = by_functions.into_values().flat_map(|same| same.into_iter().enumerate());
    let chosen =
        ranked.sorted_by_key(|&(rank, _)| rank).take(most).map(|(_, composition)| composition);
    chosen.sorted_by_key(|([inner, outer], _)| (outer.0.operation, inner.0.operation)).collect()
}

/// There is none if an argument was no literal of its parameter's type, as `null` is not.
fn call(api: &Api, Fact { operation, arguments, .. }: &Fact) -> Option<Call> {
    let parameters = &api.operations.get(*operation).filter(|it| it.function.is_some())?.parameters;
    let typed = parameters.iter().zip(arguments).map(|(parameter, literal)| {
        let fits = api.types[parameter.of].literal?.admits(literal);
        fits.then(|| Argument::Literal(parameter.of, literal.clone()))
    });
    let call = Call { operation: *operation, arguments: typed.collect::<Option<_>>()? };
    (parameters.len() == arguments.len()).then_some(call)
}

fn spelled(api: &Api, fact: &Fact) -> String {
    let name = api.operations[fact.operation]
        .function
        .and_then(|it| api.functions[it].name.split('(').next());
    format!(
        "{}({})",
        name.unwrap_or_default(),
        fact.arguments.iter().map(Literal::shown).join(", ")
    )
}

fn result(fact: &Fact) -> String {
    fact.result.as_ref().map_or("no literal".to_owned(), Literal::shown)
}
