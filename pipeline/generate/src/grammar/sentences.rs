//! Valid texts, which meet one of the three criteria of grammar coverage.

use std::collections::BTreeSet;

use super::rules::{Production, Symbol};
use super::{Grammar, GrammarError, LONGEST_TEXT};

const MAX_TEXTS: usize = 10_000;

/// Each with its length first, so that the shortest come first.
type Texts = BTreeSet<(usize, String)>;

impl Grammar {
    fn sentence(&self, production: &Production) -> String {
        self.around(production, &self.text_of(&production.symbols))
    }

    pub(super) fn covering_productions(&self) -> Vec<String> {
        self.rules.productions.iter().map(|production| self.sentence(production)).collect()
    }

    pub(super) fn covering_terminals(&self) -> Vec<String> {
        let shortest_with = |id| {
            let all = self.rules.productions.iter();
            let holding = all.filter(|it| it.symbols.contains(&Symbol::Terminal(id)));
            holding.map(|production| self.sentence(production)).min_by_key(String::len)
        };
        (0..self.rules.terminals.len()).filter_map(shortest_with).collect()
    }

    /// Every text of up to `bound` bytes.
    pub(super) fn all_up_to(&self, bound: usize) -> Result<Vec<String>, GrammarError> {
        let refusal = |problem: String| GrammarError::at(self.rules.rules[0].line, problem);
        if !(self.shortest[0].len()..=LONGEST_TEXT).contains(&bound) {
            let least = self.shortest[0].len();
            return Err(refusal(format!(
                "the bound is {bound}, and must be from {least} to {LONGEST_TEXT} bytes"
            )));
        }
        let too_many = || {
            refusal(format!(
                "more than {MAX_TEXTS} texts have up to {bound} bytes; lower the bound"
            ))
        };
        let (mut texts, mut has_grown) = (vec![Texts::new(); self.rules.rules.len()], true);
        while std::mem::take(&mut has_grown) {
            for production in &self.rules.productions {
                let found = self.expansions(production, &texts, bound).ok_or_else(too_many)?;
                found.into_iter().for_each(|text| has_grown |= texts[production.rule].insert(text));
                (texts[production.rule].len() <= MAX_TEXTS).then_some(()).ok_or_else(too_many)?;
            }
        }
        Ok(texts.swap_remove(0).into_iter().map(|(_, text)| text).collect())
    }

    /// Only beginnings that fit into a whole text are kept, so too many of them mean too many texts.
    fn expansions(&self, production: &Production, texts: &[Texts], bound: usize) -> Option<Texts> {
        let (mut needed, mut beginnings) = (self.sentence(production).len(), Texts::new());
        beginnings.extend((needed <= bound).then(Default::default));
        for &symbol in &production.symbols {
            let shortest = self.text_of(&[symbol]);
            needed -= shortest.len();
            let parts = match symbol {
                Symbol::Terminal(_) => &Texts::from([(shortest.len(), shortest)]),
                Symbol::Rule(rule) => &texts[rule],
            };
            for (length, beginning) in std::mem::take(&mut beginnings) {
                let fitting = parts.iter().take_while(|part| length + part.0 + needed <= bound);
                beginnings
                    .extend(fitting.map(|part| (length + part.0, beginning.clone() + &part.1)));
                (beginnings.len() <= MAX_TEXTS).then_some(())?;
            }
        }
        Some(beginnings)
    }
}
