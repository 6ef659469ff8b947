//! The subject's own classes, as the engine's functions and mutants.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use adequacy_engine::{Candidate, FlowGraph, NodeId, Routine, Switch};
use adequacy_model::{
    Change, Mutation, Operator, OperatorSet, Patch, Unmeasured, UnmeasuredReason,
};

use crate::build::Module;
use crate::instrument::{Class, Findings, Method};

/// PIT's mutators, each by its own name, as PIT has two different sets that it calls defaults.
const MUTATORS: &[(&str, Operator)] = &[
    ("CONDITIONALS_BOUNDARY", Operator::ConditionalsBoundary),
    ("NEGATE_CONDITIONALS", Operator::NegateConditionals),
    ("MATH", Operator::Math),
    ("INCREMENTS", Operator::Increments),
    ("INVERT_NEGS", Operator::InvertNegs),
    ("VOID_METHOD_CALLS", Operator::VoidMethodCalls),
    ("EMPTY_RETURNS", Operator::Returns),
    ("FALSE_RETURNS", Operator::Returns),
    ("NULL_RETURNS", Operator::Returns),
    ("PRIMITIVE_RETURNS", Operator::Returns),
    ("TRUE_RETURNS", Operator::Returns),
    ("REMOVE_CONDITIONALS_EQUAL_ELSE", Operator::RemoveConditionals),
    ("REMOVE_CONDITIONALS_EQUAL_IF", Operator::RemoveConditionals),
    ("REMOVE_CONDITIONALS_ORDER_ELSE", Operator::RemoveConditionals),
    ("REMOVE_CONDITIONALS_ORDER_IF", Operator::RemoveConditionals),
    ("EXPERIMENTAL_SWITCH", Operator::Switch),
];

/// PIT's names for the mutators of a set.
pub fn mutators(set: OperatorSet) -> impl Iterator<Item = &'static str> {
    MUTATORS.iter().filter(move |(_, operator)| set.contains(*operator)).map(|(name, _)| *name)
}

#[derive(Default)]
pub struct Inventory {
    pub functions: Vec<Option<Routine>>,
    pub mutants: Vec<Candidate>,
    pub unmeasured: Vec<Unmeasured>,
    pub sites: Sites,
    /// The name and the file of each.
    pub classes: Vec<(String, PathBuf)>,
}

/// Where the mutants are.
#[derive(Default)]
pub struct Sites {
    /// By function and node.
    pub switches: HashMap<(usize, NodeId), Vec<Switch>>,
    /// By switch: the name of its class, and that class's file.
    pub classes: Vec<(String, PathBuf)>,
}

impl Inventory {
    /// `file` is the class's source. Classes must come in the order in which they were woven.
    pub fn add(&mut self, module: &Module, class: &Class, file: &str, findings: Findings) {
        let (first, name) = (self.functions.len(), class.name.replace('/', "."));
        self.classes.push((name.clone(), module.classes.join(&class.file)));
        for found in findings.mutants {
            let Method { name: method, descriptor, .. } =
                &findings.functions[found.function - first];
            let switch = Switch(self.mutants.len() as u32);
            for node in found.nodes {
                self.sites.switches.entry((found.function, node)).or_default().push(switch);
            }
            self.sites.classes.push((name.clone(), module.classes.join(&class.file)));
            let known = MUTATORS.iter().find(|(mutator, _)| *mutator == found.mutator);
            let mutation = Mutation {
                id: format!("{file}:{name}.{method}{descriptor}:{}:{}", found.index, found.mutator),
                file: file.to_owned(),
                line: found.line,
                operator: known.expect("PIT makes only what it was asked for").1,
                change: Change::Bytecode(Patch {
                    class: name.clone(),
                    method: method.clone(),
                    descriptor: descriptor.clone(),
                    index: found.index,
                    mutator: found.mutator,
                    description: found.description,
                }),
            };
            self.mutants.push(Candidate { mutation, switch: Some(switch) });
        }
        for method in findings.functions {
            let routine = self.routine(&name, file, method);
            self.functions.push(routine);
        }
    }

    /// There is none for a method that the compiler made, or that could not take probes.
    fn routine(&mut self, class: &str, file: &str, method: Method) -> Option<Routine> {
        let lines: BTreeSet<_> = method.nodes.iter().filter_map(|it| it.node.line).collect();
        let (file, line) = (file.to_owned(), lines.first().copied().unwrap_or(1));
        if !method.nodes.iter().any(|it| it.node.code) {
            return None;
        } else if !method.instrumented {
            let (lines, reason) = (lines.len() as u64, UnmeasuredReason::NotInstrumentable);
            self.unmeasured.push(Unmeasured { file, line, lines, functions: 1, reason });
            return None;
        }
        let graph = FlowGraph::new(method.nodes.into_iter().map(|it| (it.node, it.next)));
        Some(Routine { name: format!("{class}.{}", method.name), file, line, graph })
    }
}
