//! What a test can call, as an ecosystem lists it.

use std::collections::BTreeMap;

use adequacy_model::Obstacle;

use crate::{Law, Literal, LiteralKind};

/// A position in [`Api::types`].
pub type TypeId = usize;
/// A position in [`Api::operations`].
pub type OperationId = usize;

#[derive(Clone, Debug, Default)]
pub struct Api {
    pub types: Vec<Type>,
    pub operations: Vec<Operation>,
    /// The subject's public functions, callable or not.
    pub functions: Vec<Function>,
    /// The literals of its production code, by file or class.
    pub literals: Vec<Vec<Literal>>,
    pub laws: BTreeMap<OperationId, Law>,
}

#[derive(Clone, Debug, Default)]
pub struct Type {
    /// Set if its values are written out.
    pub literal: Option<LiteralKind>,
    /// All the other types of parameter that take it.
    pub supertypes: Vec<TypeId>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    /// Why it has no operation, should it have none.
    pub obstacle: Obstacle,
}

/// One way to call something. A generic function has one for each choice of types.
#[derive(Clone, Debug)]
pub struct Operation {
    pub role: Role,
    /// A receiver comes first.
    pub parameters: Vec<Parameter>,
    /// The value that it gives when all goes well. A literal is no such value.
    pub result: Option<TypeId>,
    /// Whether its result can hold on to a loan.
    pub borrows: bool,
    /// A position in [`Api::functions`].
    pub function: Option<usize>,
    /// A position in [`Api::literals`]: those that are written near it.
    pub home: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The search calls it.
    Action,
    /// It is called when its result is needed: a collection, or a variant of an enum.
    Helper,
    /// It makes an object of an interface, whose methods only give back its arguments. That is passed
    /// to the subject, but no method is called on it.
    StandIn,
    /// It tells a literal about its one argument, and so ends tests. If it is one of the subject's
    /// functions, it is an action too.
    Observer,
    /// It has a [`Law`], and ends tests.
    Law,
    /// It does not compile.
    Withdrawn,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub of: TypeId,
    pub passing: Passing,
    /// Whether it stays borrowed after the call.
    pub lent: bool,
    /// Whether it can hold on to the loan of another argument.
    pub borrows: bool,
    pub nullable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Passing {
    Moved,
    Shared,
    Exclusive,
    /// By a reference that allows changes, and has no rules.
    Aliased,
}

impl Parameter {
    pub fn new(of: TypeId, passing: Passing) -> Self {
        Self { of, passing, lent: false, borrows: false, nullable: false }
    }
}

impl Api {
    pub fn fits(&self, value: TypeId, parameter: TypeId) -> bool {
        value == parameter || self.types[value].supertypes.contains(&parameter)
    }

    /// The types of parameter that take a value.
    pub(crate) fn takers(&self, value: TypeId) -> impl Iterator<Item = TypeId> {
        self.types[value].supertypes.iter().copied().chain([value])
    }

    pub(crate) fn actions(&self) -> impl Iterator<Item = OperationId> {
        (0..self.operations.len()).filter(|&id| match &self.operations[id] {
            Operation { role: Role::Observer, function, .. } => function.is_some(),
            Operation { role, .. } => *role == Role::Action,
        })
    }

    pub fn withdraw(&mut self, id: OperationId, error: String) {
        self.laws.entry(id).and_modify(|law| law.error = Some(error));
        self.operations[id].role = Role::Withdrawn;
        if let Some(function) = self.operations[id].function {
            self.functions[function].obstacle = Obstacle::DoesNotCompile;
        }
    }
}
