//! A grammar as it is read, and the checks that each of its rules is of use.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use itertools::Itertools;

use super::{GrammarError, LONGEST_TEXT};

pub const MAX_SYMBOLS: usize = 5000;

/// The first rule is the start.
#[derive(Default)]
pub struct Rules {
    pub rules: Vec<Rule>,
    pub productions: Vec<Production>,
    pub terminals: Vec<Terminal>,
    size: usize,
}

pub struct Rule {
    pub name: String,
    pub line: usize,
    pub productions: Vec<usize>,
}

pub struct Production {
    pub rule: usize,
    pub symbols: Vec<Symbol>,
    pub line: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Symbol {
    Terminal(usize),
    Rule(usize),
}

pub struct Terminal {
    /// Not empty. For a class, the one of its characters that stands for all.
    pub text: String,
    pub class: Vec<RangeInclusive<char>>,
}

impl Terminal {
    /// The length of the start of `text` that it matches.
    pub fn matches(&self, text: &str) -> Option<usize> {
        if self.class.is_empty() {
            return text.starts_with(&self.text).then_some(self.text.len());
        }
        let first = text.chars().next()?;
        self.class.iter().any(|range| range.contains(&first)).then_some(first.len_utf8())
    }
}

impl Rules {
    pub fn add_rule(&mut self, name: String, line: usize) -> Result<usize, GrammarError> {
        self.grow(1, line)?;
        self.rules.push(Rule { name, line, productions: Vec::new() });
        Ok(self.rules.len() - 1)
    }

    pub fn add_terminal(&mut self, new: Terminal, line: usize) -> Result<Symbol, GrammarError> {
        self.grow(1, line)?;
        let known =
            self.terminals.iter().position(|it| it.text == new.text && it.class == new.class);
        Ok(Symbol::Terminal(known.unwrap_or_else(|| {
            self.terminals.push(new);
            self.terminals.len() - 1
        })))
    }

    /// One that is written twice counts once.
    pub fn add(&mut self, production: Production) -> Result<(), GrammarError> {
        let names = production.symbols.iter().filter(|it| matches!(it, Symbol::Rule(_)));
        self.grow(names.count(), production.line)?;
        let siblings = &mut self.rules[production.rule].productions;
        if siblings.iter().all(|&it| self.productions[it].symbols != production.symbols) {
            siblings.push(self.productions.len());
            self.productions.push(production);
        }
        Ok(())
    }

    fn grow(&mut self, symbols: usize, line: usize) -> Result<(), GrammarError> {
        self.size += symbols;
        let problem = || format!("the grammar has more than {MAX_SYMBOLS} symbols");
        if self.size > MAX_SYMBOLS { Err(GrammarError::at(line, problem())) } else { Ok(()) }
    }

    pub fn spelled(&self, production: usize) -> String {
        let Production { rule, symbols, .. } = &self.productions[production];
        let words = symbols.iter().map(|&symbol| match symbol {
            Symbol::Rule(rule) => format!("{:.60}", self.rules[rule].name),
            Symbol::Terminal(id) => match &self.terminals[id].class[..] {
                [] => format!("{:?}", self.terminals[id].text),
                [only] => format!("{:?}-{:?}", only.start(), only.end()),
                _ => format!("a class with {:?}", self.terminals[id].text),
            },
        });
        let empty = symbols.is_empty().then(|| "\"\"".to_owned());
        format!("{:.60} ::= {}", self.rules[*rule].name, words.chain(empty).join(" "))
    }

    pub fn text_of(&self, symbols: &[Symbol], shortest: &[String]) -> String {
        let parts = symbols.iter().map(|&symbol| match symbol {
            Symbol::Terminal(id) => self.terminals[id].text.as_str(),
            Symbol::Rule(rule) => &shortest[rule],
        });
        parts.collect()
    }

    pub fn shortest_texts(&self) -> Result<Vec<String>, GrammarError> {
        let (mut texts, mut is_known) =
            (vec![String::new(); self.rules.len()], vec![false; self.rules.len()]);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for Production { rule, symbols, .. } in &self.productions {
                let length = symbols.iter().map(|&symbol| match symbol {
                    Symbol::Terminal(id) => Some(self.terminals[id].text.len()),
                    Symbol::Rule(rule) => is_known[rule].then_some(texts[rule].len()),
                });
                let best = if is_known[*rule] { texts[*rule].len() } else { LONGEST_TEXT + 1 };
                if length.sum::<Option<usize>>().is_some_and(|length| length < best) {
                    texts[*rule] = self.text_of(symbols, &texts);
                    (is_known[*rule], has_changed) = (true, true);
                }
            }
        }
        // The rules above it fail only because it does.
        match is_known.iter().rposition(|known| !known).map(|rule| &self.rules[rule]) {
            None => Ok(texts),
            Some(Rule { name, line, .. }) => {
                let problem = format!(
                    "`{name:.60}` never ends, or has no text of up to {LONGEST_TEXT} bytes"
                );
                Err(GrammarError::at(*line, problem))
            }
        }
    }

    pub fn shortest_contexts(&self, shortest: &[String]) -> Result<Vec<[String; 2]>, GrammarError> {
        let length = |[before, after]: &[String; 2]| before.len() + after.len();
        let mut contexts = vec![None; self.rules.len()];
        // Shorter contexts are settled first, as in Dijkstra's search.
        let mut pending = BTreeSet::from([(0, 0, <[String; 2]>::default())]);
        while let Some((_, rule, [before, after])) = pending.pop_first() {
            if contexts[rule].is_some() {
                continue;
            }
            for Production { symbols, line, .. } in
                self.rules[rule].productions.iter().map(|&it| &self.productions[it])
            {
                if before.len() + self.text_of(symbols, shortest).len() + after.len() > LONGEST_TEXT
                {
                    let problem =
                        format!("no text of up to {LONGEST_TEXT} bytes uses this production");
                    return Err(GrammarError::at(*line, problem));
                }
                for (at, symbol) in symbols.iter().enumerate() {
                    let &Symbol::Rule(inner) = symbol else { continue };
                    let [left, right] =
                        [&symbols[..at], &symbols[at + 1..]].map(|it| self.text_of(it, shortest));
                    let context = [before.clone() + &left, right + &after];
                    pending.insert((length(&context), inner, context));
                }
            }
            contexts[rule] = Some([before, after]);
        }
        let start = &self.rules[0].name;
        let reached = |(context, Rule { name, line, .. }): (Option<_>, &Rule)| {
            let problem = format!("`{name}` is not reached from `{start}`, the first rule");
            context.ok_or(GrammarError::at(*line, problem))
        };
        contexts.into_iter().zip(&self.rules).map(reached).collect()
    }
}
