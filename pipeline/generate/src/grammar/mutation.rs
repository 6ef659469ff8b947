//! Invalid texts: what a mutant of the grammar derives, and the grammar does not.

use itertools::Itertools;

use super::rules::Symbol;
use super::{Grammar, shortest_first};

/// How many other symbols are tried in each place.
const REPLACEMENTS: usize = 4;
/// Each is parsed. Of more, an even share is.
const MAX_MUTANTS: usize = 5000;

impl Grammar {
    pub(super) fn near_misses(&self) -> Vec<String> {
        let terminals = self.rules.terminals.iter().map(|terminal| &terminal.text);
        let others = terminals.chain(&self.shortest).unique().collect_vec();
        let (mut texts, mut turn) = (Vec::new(), 0);
        for production in &self.rules.productions {
            let symbols = &production.symbols[..];
            let runs = [1, 2, symbols.len()].into_iter().unique().filter(|&it| it <= symbols.len());
            for (start, end) in
                runs.flat_map(|run| (run..=symbols.len()).map(move |end| (end - run, end)))
            {
                let [before, part, after] =
                    [0..start, start..end, end..symbols.len()].map(|it| self.text_of(&symbols[it]));
                turn += 1;
                let picks = (0..REPLACEMENTS).map(|it| turn + it * others.len() / REPLACEMENTS);
                let replacements = picks.map(|pick| others[pick % others.len()].clone());
                let changes = [String::new(), part.repeat(2)].into_iter().chain(replacements);
                for changed in changes.chain(self.neighbours(&symbols[start..end])) {
                    texts.push(self.around(production, &format!("{before}{changed}{after}")));
                }
            }
        }
        let texts = shortest_first(texts);
        let step = texts.len().div_ceil(MAX_MUTANTS).max(1);
        texts.into_iter().step_by(step).filter(|text| !self.derives(text)).collect()
    }

    /// For a class, the printable characters just outside it.
    fn neighbours(&self, symbols: &[Symbol]) -> impl Iterator<Item = String> {
        let class = match *symbols {
            [Symbol::Terminal(id)] => &self.rules.terminals[id].class[..],
            _ => &[],
        };
        let codes = class
            .iter()
            .flat_map(|it| [u32::from(*it.start()).wrapping_sub(1), u32::from(*it.end()) + 1]);
        codes.filter_map(char::from_u32).filter(char::is_ascii_graphic).map(String::from)
    }
}
