//! The sequences that may be extended, found by the types of the values that they leave.

use std::rc::Rc;

use fastrand::Rng;

use crate::{Api, Sequence, TypeId, Variable};

/// A sequence, with the type of each variable that it leaves.
#[derive(Default)]
pub(crate) struct Typed {
    pub sequence: Sequence,
    pub types: Vec<Option<TypeId>>,
}

pub(crate) type Offer = (Rc<Typed>, Variable);

pub(crate) struct Pool {
    /// By type: all of its values, and those from sequences that passed a new probe.
    offers: Vec<[Vec<Offer>; 2]>,
    /// By type of parameter: the types that fit it and have a value.
    stocked: Vec<Vec<TypeId>>,
}

impl Pool {
    pub fn new(api: &Api) -> Self {
        let count = api.types.len();
        Self { offers: vec![Default::default(); count], stocked: vec![Vec::new(); count] }
    }

    pub fn add(&mut self, api: &Api, of: TypeId, offer: Offer, is_novel: bool) {
        let [all, novel] = &mut self.offers[of];
        if all.is_empty() {
            api.takers(of).for_each(|taker| self.stocked[taker].push(of));
        }
        novel.extend(is_novel.then(|| offer.clone()));
        all.push(offer);
    }

    pub fn has(&self, parameter: TypeId) -> bool {
        !self.stocked[parameter].is_empty()
    }

    /// Each fitting type is as likely as the next. Of two values, the shorter sequence wins.
    pub fn draw(&self, parameter: TypeId, random: &mut Rng) -> Option<&Offer> {
        let [all, novel] = &self.offers[*random.choice(&self.stocked[parameter])?];
        let offers = if novel.is_empty() || random.bool() { all } else { novel };
        let pair = [random.choice(offers)?, random.choice(offers)?];
        pair.into_iter().min_by_key(|(typed, _)| typed.types.len())
    }
}
