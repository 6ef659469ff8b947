//! Facts `f(a) ⇓ v`: the calls that a subject's passing tests make, as far as they are literals.
//!
//! A recorded function prints a line as it returns: `adequacy-fact`, the numbers of its library and
//! its operation, `SHAPE,LITERAL` for its result, and each argument that is a literal.

use std::collections::{BTreeSet, HashSet};

use adequacy_engine::{Job, Run, Stop, TestCase, Worker};
use adequacy_model::{Generator, Stage, Suite};
use adequacy_sandbox::Breach;
use strum::VariantArray;

use crate::{Api, Claim, Literal, OperationId, out_of_time};

const MAX_FACTS: usize = 200_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Fact {
    pub operation: OperationId,
    pub arguments: Vec<Literal>,
    /// As in an [`Effect`](crate::Effect).
    pub shape: String,
    pub result: Option<Literal>,
}

/// Each with the position of its library.
#[derive(Default)]
pub struct Facts(BTreeSet<(usize, Fact)>);

impl Facts {
    /// The operations whose calls a generator needs to know: one for each such function.
    pub fn wanted(generator: &Generator, api: &Api) -> Vec<OperationId> {
        let is_plain = |&id: &OperationId| {
            let mut parameters = api.operations[id].parameters.iter();
            api.operations[id].result.is_none()
                && parameters.all(|it| api.types[it.of].literal.is_some())
        };
        let mut wanted: Vec<_> = match generator {
            Generator::Composed => api.actions().filter(is_plain).collect(),
            Generator::Grammar(_) => {
                Claim::all(generator).iter().flat_map(|it| it.operations(api)).collect()
            }
            _ => Vec::new(),
        };
        let mut seen = HashSet::new();
        wanted.retain(|&id| api.operations[id].function.is_some_and(|it| seen.insert(it)));
        wanted
    }

    /// Runs each test once, on a build that records.
    pub fn gather<'a>(
        job: &Job,
        worker: &mut impl Worker,
        tests: impl ExactSizeIterator<Item = &'a TestCase>,
    ) -> Result<Self, Stop> {
        let (mut facts, total) = (Self::default(), tests.len());
        for (test, _) in
            tests.enumerate().filter(|(_, case)| case.settled.is_none() && !is_generated(case))
        {
            match worker.trace(test, 0)? {
                (Run::Stopped(Breach::Deadline), _) => return Err(out_of_time()),
                (Run::Passed, trace) if facts.0.len() < MAX_FACTS => {
                    facts.0.extend(trace.output.lines().filter_map(read))
                }
                _ => {}
            }
            job.report(Stage::Generate, test + 1, total);
        }
        Ok(facts)
    }

    /// In order, so that those of one call stand together.
    pub(crate) fn of(&self, library: usize) -> Vec<&Fact> {
        self.0.iter().filter(|(own, _)| *own == library).map(|(_, fact)| fact).collect()
    }
}

/// `generate` may have written into the project. Its files and classes have these words in their names.
fn is_generated(TestCase { name, target, .. }: &TestCase) -> bool {
    let place = format!("{target} {name}").to_lowercase().replace('_', "");
    Suite::VARIANTS.iter().any(|suite| place.contains(&format!("adequacy{suite}")))
}

fn read(line: &str) -> Option<(usize, Fact)> {
    let mut words = line.strip_prefix("adequacy-fact ")?.split_ascii_whitespace();
    let (library, operation) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
    let (shape, result) = words.next()?.split_once(',')?;
    let arguments = words.map(Literal::from_word).collect::<Option<_>>()?;
    Some((
        library,
        Fact { operation, arguments, shape: shape.into(), result: Literal::from_word(result) },
    ))
}
