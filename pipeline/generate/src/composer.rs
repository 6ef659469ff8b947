//! Makes new sequences: one more call on earlier sequences, or one literal changed.

use fastrand::Rng;

use crate::inputs::Inputs;
use crate::ownership::Ownership;
use crate::pool::{Pool, Typed};
use crate::{Api, Argument, Call, OperationId, Parameter, Passing, Role, Sequence, TypeId};

pub(crate) const MAX_CALLS: usize = 30;
const MAX_HELPER_DEPTH: usize = 4;
const MAX_STAND_IN_DEPTH: usize = 2;

pub(crate) struct Composer {
    pub random: Rng,
    pub inputs: Inputs,
    pub pool: Pool,
    /// By type of parameter: the types of literal, and the helpers, that fit it.
    literals: Vec<Vec<TypeId>>,
    helpers: Vec<Vec<OperationId>>,
    stand_ins: Vec<Vec<OperationId>>,
}

/// A sequence under construction, for a call of an operation with this home.
struct Draft {
    typed: Typed,
    home: Option<usize>,
}

impl Composer {
    pub fn new(api: &Api, seed: u64) -> Self {
        let mut literals = vec![Vec::new(); api.types.len()];
        let (mut helpers, mut stand_ins) = (literals.clone(), literals.clone());
        for of in (0..api.types.len()).filter(|&of| api.types[of].literal.is_some()) {
            api.takers(of).for_each(|taker| literals[taker].push(of));
        }
        for (id, operation) in api.operations.iter().enumerate() {
            match (operation.role, operation.result) {
                (Role::Helper, Some(of)) => api.takers(of).for_each(|it| helpers[it].push(id)),
                (Role::StandIn, Some(of)) => stand_ins[of].push(id),
                _ => {}
            }
        }
        let (inputs, pool) = (Inputs::new(&api.literals), Pool::new(api));
        Self { random: Rng::with_seed(seed), inputs, pool, literals, helpers, stand_ins }
    }

    /// A sequence that ends with a call of `operation`, if there are arguments for it.
    pub fn extend(&mut self, api: &Api, operation: OperationId) -> Option<Sequence> {
        let mut draft = Draft { typed: Typed::default(), home: api.operations[operation].home };
        self.call(api, &mut draft, operation, 0)?;
        let mut sequence = draft.typed.sequence;
        // Some behaviour shows only once a container has filled up.
        let last = sequence.0.last()?.clone();
        let has_literal = last.arguments.iter().any(|it| matches!(it, Argument::Literal(..)));
        let may_add =
            |(_, how)| how == Passing::Exclusive || how == Passing::Aliased && has_literal;
        if last.uses(api).any(may_add) && self.random.u8(..12) == 0 {
            for _ in 0..self.random.u8(1..9) {
                let mut again = last.clone();
                again.arguments.iter_mut().for_each(|it| self.redraw(api, draft.home, it));
                sequence.0.push(again);
            }
        }
        (sequence.0.len() <= MAX_CALLS && Ownership::after(api, &sequence).is_some())
            .then_some(sequence)
    }

    /// The same calls, with another value for one literal.
    pub fn vary(&mut self, api: &Api, sequence: &Sequence) -> Option<Sequence> {
        let (call, argument) = self.random.choice(sequence.literals())?;
        let home = api.operations[sequence.0.last()?.operation].home;
        let mut varied = sequence.clone();
        self.redraw(api, home, &mut varied.0[call].arguments[argument]);
        Some(varied)
    }

    fn redraw(&mut self, api: &Api, home: Option<usize>, argument: &mut Argument) {
        if let Argument::Literal(of, literal) = argument
            && let Some(kind) = api.types[*of].literal
        {
            *literal = self.inputs.near(home, &mut self.random).beside(kind, literal);
        }
    }

    fn call(&mut self, api: &Api, draft: &mut Draft, id: OperationId, depth: usize) -> Option<()> {
        let (operation, mut arguments) = (&api.operations[id], Vec::<Argument>::new());
        for &(mut parameter) in &operation.parameters {
            // A wide parameter, such as that of `equals`, would seldom get the receiver's own type.
            if let Some(first) =
                arguments.first().and_then(|it| draft.typed.types[it.variable()?])
                && api.fits(first, parameter.of)
                && self.random.u8(..4) == 0
            {
                parameter.of = first;
            }
            arguments.push(self.argument(api, draft, parameter, depth)?);
        }
        draft.typed.sequence.0.push(Call { operation: id, arguments });
        draft.typed.types.push(operation.result);
        Some(())
    }

    fn made(
        &mut self,
        api: &Api,
        draft: &mut Draft,
        maker: OperationId,
        depth: usize,
    ) -> Option<Argument> {
        self.call(api, draft, maker, depth + 1)?;
        let count = draft.typed.types.len();
        (count < MAX_CALLS).then_some(Argument::Variable(count - 1))
    }

    fn argument(
        &mut self,
        api: &Api,
        draft: &mut Draft,
        Parameter { of, passing, nullable, .. }: Parameter,
        depth: usize,
    ) -> Option<Argument> {
        let has_literal =
            matches!(passing, Passing::Moved | Passing::Aliased) && !self.literals[of].is_empty();
        let has_helper = depth < MAX_HELPER_DEPTH && !self.helpers[of].is_empty();
        let has_value = self.pool.has(of);
        let is_lacking = !(has_literal || has_helper || has_value);
        // Only what may be null may be a stand-in, which leaves out receivers.
        if nullable
            && depth < MAX_STAND_IN_DEPTH
            && !(has_literal || has_helper || self.stand_ins[of].is_empty())
            && self.random.u8(..12) < if has_value { 2 } else { 11 }
        {
            let stand_in = *self.random.choice(&self.stand_ins[of])?;
            return self.made(api, draft, stand_in, depth);
        }
        if nullable && self.random.u8(..if is_lacking { 2 } else { 25 }) == 0 {
            return Some(Argument::Null);
        }
        let types = &draft.typed.types;
        if passing != Passing::Moved && self.random.u8(..5) == 0 {
            let at_hand =
                (0..types.len()).filter(|&it| types[it].is_some_and(|it| api.fits(it, of)));
            if let Some(variable) = self.random.choice(Vec::from_iter(at_hand)) {
                return Some(Argument::Variable(variable));
            }
        }
        if has_literal && (!has_helper && !has_value || self.random.u8(..3) > 0) {
            let of = *self.random.choice(&self.literals[of])?;
            let literal =
                self.inputs.near(draft.home, &mut self.random).any(api.types[of].literal?);
            Some(Argument::Literal(of, literal))
        } else if has_helper && (!has_value || self.random.bool()) {
            let helper = *self.random.choice(&self.helpers[of])?;
            self.made(api, draft, helper, depth)
        } else {
            let (earlier, variable) = self.pool.draw(of, &mut self.random)?;
            let variable = types.len() + variable;
            draft.typed.sequence.append(&earlier.sequence);
            draft.typed.types.extend(&earlier.types);
            Some(Argument::Variable(variable))
        }
    }
}
