//! Lays traces over flow graphs, to find the nodes and paths that tests covered.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use adequacy_model::{Function, Tally};

use crate::flow::one;
use crate::{FlowGraph, NodeId, Program, Routine, Step};

/// What has been covered, by the position of the function.
#[derive(Default, PartialEq)]
pub(crate) struct Covered(HashMap<usize, Passed>);

#[derive(Default, PartialEq)]
struct Passed {
    nodes: HashSet<NodeId>,
    paths: HashSet<u64>,
}

impl Covered {
    /// A path counts only if the graph has it from start to end. One that a macro bent does not.
    pub fn of(program: &Program, steps: &[Step]) -> Self {
        let graph = |step: &Step| -> Option<&FlowGraph> {
            let graph = &program.functions.get(step.function)?.as_ref()?.graph;
            graph.node(step.node).map(|_| graph)
        };
        let steps = steps.iter().filter_map(|step| Some((step, graph(step)?)));
        let ends: HashMap<u64, &Step> = steps.clone().map(|(step, _)| (step.to, step)).collect();
        let previous = |step: &Step| {
            let before = ends.get(&step.from?)?;
            (before.function == step.function).then_some(before.node)
        };
        // Node numbers rise along a path, so this puts each step after the one that it extends.
        let mut steps: Vec<_> = steps.map(|(step, graph)| (previous(step), step, graph)).collect();
        steps.sort_by_key(|&(previous, ..)| previous);

        let mut covered = Self::default();
        let mut routes = HashMap::new();
        let mut whole = HashSet::new();
        for (previous, step, graph) in steps {
            let passed = covered.0.entry(step.function).or_default();
            passed.nodes.insert(step.node);
            let follows = match previous {
                None => step.from.is_none(),
                Some(previous) => {
                    *routes.entry((step.function, previous, step.node)).or_insert_with(|| {
                        graph
                            .route(previous, step.node)
                            .map(|way| passed.nodes.extend(way))
                            .is_some()
                    })
                }
            };
            if follows && step.from.is_none_or(|from| whole.contains(&from)) {
                whole.insert(step.to);
                let came_back = previous.is_some_and(|previous| step.node <= previous);
                if came_back || graph.node(step.node).is_some_and(|node| node.exit) {
                    passed.paths.insert(step.to);
                }
            }
        }
        covered
    }

    pub fn merge(&mut self, other: Self) {
        for (function, more) in other.0 {
            let passed = self.0.entry(function).or_default();
            passed.nodes.extend(more.nodes);
            passed.paths.extend(more.paths);
        }
    }

    /// The lines of all functions, if lines are the statements. A lambda may share one with others.
    pub fn lines(&self, program: &Program) -> Option<Tally> {
        let mut lines = HashMap::new();
        for (routine, passed) in self.routines(program) {
            for (line, covered) in routine.graph.lines(&passed.nodes) {
                *lines.entry((&routine.file, line)).or_default() |= covered;
            }
        }
        (!lines.is_empty()).then(|| lines.into_values().map(one).sum())
    }

    fn routines<'a>(
        &'a self,
        program: &'a Program,
    ) -> impl Iterator<Item = (&'a Routine, &'a Passed)> {
        static NOTHING: LazyLock<Passed> = LazyLock::new(Passed::default);
        program.functions.iter().enumerate().filter_map(|(position, routine)| {
            Some((routine.as_ref()?, self.0.get(&position).unwrap_or(&NOTHING)))
        })
    }

    /// Every measured function, run or not, in the order of the sources.
    pub fn functions(&self, program: &Program) -> Vec<Function> {
        let measured = self.routines(program).map(|(routine, passed)| Function {
            name: routine.name.clone(),
            file: routine.file.clone(),
            line: routine.line,
            coverage: routine.graph.coverage(&passed.nodes, passed.paths.len()),
            places: routine.graph.places(&passed.nodes, routine.line),
        });
        let mut functions: Vec<_> = measured.collect();
        functions.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        functions
    }
}
