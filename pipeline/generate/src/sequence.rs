//! Sequences of calls, in which each call's result is a variable that later ones may use.

use crate::{Api, Literal, OperationId, Passing, Role, TypeId};

/// The position of the call that gave it.
pub type Variable = usize;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sequence(pub Vec<Call>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub operation: OperationId,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    Literal(TypeId, Literal),
    Variable(Variable),
    Null,
}

impl Argument {
    pub fn variable(&self) -> Option<Variable> {
        if let Self::Variable(variable) = *self { Some(variable) } else { None }
    }
}

impl Call {
    pub fn variables(&self) -> impl Iterator<Item = Variable> {
        self.arguments.iter().filter_map(Argument::variable)
    }

    /// Its variables, each with how it is passed.
    pub fn uses(&self, api: &Api) -> impl Iterator<Item = (Variable, Passing)> {
        let pairs = self.arguments.iter().zip(&api.operations[self.operation].parameters);
        pairs.filter_map(|(argument, parameter)| Some((argument.variable()?, parameter.passing)))
    }

    /// The variables that it may change, and leaves to the caller.
    pub(crate) fn changed(&self, api: &Api) -> impl Iterator<Item = Variable> {
        let changed =
            self.uses(api).filter(|it| matches!(it.1, Passing::Exclusive | Passing::Aliased));
        changed.map(|(variable, _)| variable)
    }

    pub(crate) fn stands_in(&self, api: &Api) -> bool {
        api.operations[self.operation].role == Role::StandIn
    }

    /// There is none if one of its variables has no new number.
    fn renumbered(&self, new: impl Fn(Variable) -> Option<Variable>) -> Option<Self> {
        let arguments = self.arguments.iter().map(|argument| match *argument {
            Argument::Variable(variable) => new(variable).map(Argument::Variable),
            _ => Some(argument.clone()),
        });
        Some(Self { operation: self.operation, arguments: arguments.collect::<Option<_>>()? })
    }
}

impl Sequence {
    pub(crate) fn append(&mut self, other: &Self) {
        let offset = self.0.len();
        self.0.extend(other.0.iter().filter_map(|call| call.renumbered(|it| Some(it + offset))));
    }

    /// Without one call, and without those that need it.
    pub(crate) fn without(&self, removed: usize) -> Self {
        let (mut kept, mut numbers) = (Vec::new(), Vec::new());
        for (position, call) in self.0.iter().enumerate() {
            let call =
                call.renumbered(|variable| numbers[variable]).filter(|_| position != removed);
            numbers.push(call.is_some().then_some(kept.len()));
            kept.extend(call);
        }
        Self(kept)
    }

    /// The position of each literal: that of its call, and its own among the arguments.
    pub(crate) fn literals(&self) -> Vec<(usize, usize)> {
        let all = self.0.iter().enumerate().flat_map(|(at, call)| {
            let arguments = call.arguments.iter().enumerate();
            arguments.filter(|it| matches!(it.1, Argument::Literal(..))).map(move |it| (at, it.0))
        });
        all.collect()
    }

    /// An index that is out of range may then be the test's own doing.
    pub fn passes_integer(&self) -> bool {
        let mut arguments = self.0.iter().flat_map(|call| &call.arguments);
        arguments.any(|it| matches!(it, Argument::Literal(_, Literal::Integer(_))))
    }

    /// A stand-in's methods may give null too.
    pub fn passes_null(&self, api: &Api) -> bool {
        self.0.iter().any(|call| call.arguments.contains(&Argument::Null) || call.stands_in(api))
    }
}
