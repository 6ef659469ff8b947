//! Follows moves and loans through a sequence, for languages that have them.
//!
//! It errs on the side of keeping a loan. The compiler has the last word on each printed test.

use crate::{Api, Call, Passing, Sequence, Variable};

/// For each variable, the loans that it holds; nothing once it is moved or dropped.
#[derive(Clone, Default)]
pub(crate) struct Ownership(Vec<Option<Vec<Loan>>>);

#[derive(Clone, Copy, PartialEq)]
struct Loan {
    of: Variable,
    exclusive: bool,
}

impl Ownership {
    /// There is none if the sequence breaks the rules.
    pub fn after(api: &Api, sequence: &Sequence) -> Option<Self> {
        let mut ownership = Self::default();
        sequence.0.iter().try_for_each(|call| ownership.admit(api, call).map(drop))?;
        Some(ownership)
    }

    pub fn is_alive(&self, variable: Variable) -> bool {
        self.0[variable].is_some()
    }

    /// Gives the borrowers to drop before the call, or nothing if the call cannot be made.
    pub fn admit(&mut self, api: &Api, call: &Call) -> Option<Vec<Variable>> {
        let uses: Vec<_> = call.uses(api).collect();
        let takes_all = |passing| matches!(passing, Passing::Moved | Passing::Exclusive);
        let is_in_the_way = |loan: &Loan| {
            uses.iter().any(|&(used, how)| used == loan.of && (loan.exclusive || takes_all(how)))
        };
        let borrowers = (0..self.0.len()).rev();
        let dropped: Vec<_> =
            borrowers.filter(|&it| self.0[it].iter().flatten().any(is_in_the_way)).collect();
        for &(used, how) in &uses {
            let is_used_twice = uses.iter().filter(|other| other.0 == used).count() > 1;
            if !self.is_alive(used) || dropped.contains(&used) || takes_all(how) && is_used_twice {
                return None;
            }
        }

        let operation = &api.operations[call.operation];
        let pairs = call.arguments.iter().zip(&operation.parameters);
        let given: Vec<_> = pairs.filter_map(|(it, taker)| Some((it.variable()?, taker))).collect();
        let mut loans = Vec::new();
        for &(of, parameter) in &given {
            let own = Loan { of, exclusive: parameter.passing == Passing::Exclusive };
            add(
                &mut loans,
                self.0[of].iter().flatten().copied().chain(parameter.lent.then_some(own)),
            );
        }
        for &(variable, parameter) in &given {
            match (parameter.passing, &mut self.0[variable]) {
                (Passing::Moved, held) => *held = None,
                (Passing::Exclusive, Some(held)) if parameter.borrows => {
                    add(held, loans.iter().copied().filter(|loan| loan.of != variable))
                }
                _ => {}
            }
        }
        dropped.iter().for_each(|&variable| self.0[variable] = None);
        self.0.push(Some(if operation.borrows { loans } else { Vec::new() }));
        Some(dropped)
    }
}

fn add(loans: &mut Vec<Loan>, more: impl Iterator<Item = Loan>) {
    for loan in more {
        if !loans.contains(&loan) {
            loans.push(loan);
        }
    }
}

impl Sequence {
    /// Each call, with the borrowers that must be dropped before it.
    pub fn with_drops(&self, api: &Api) -> impl Iterator<Item = (Vec<Variable>, &Call)> {
        let mut ownership = Ownership::default();
        self.0.iter().map_while(move |call| Some((ownership.admit(api, call)?, call)))
    }
}
