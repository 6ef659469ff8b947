//! Earley's recognizer, which takes any grammar: ambiguous, left-recursive or with empty rules.

use std::collections::{HashMap, HashSet};

use super::Grammar;
use super::rules::Symbol;

/// A production that has matched the text from `origin` as far as its symbol `dot`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Item {
    production: usize,
    dot: usize,
    origin: usize,
}

/// The items that end at one offset.
#[derive(Clone, Default)]
struct Set {
    items: Vec<Item>,
    known: HashSet<Item>,
    /// By the rule that they need next.
    waiting: HashMap<usize, Vec<Item>>,
}

pub struct Chart<'a> {
    grammar: &'a Grammar,
    text: &'a str,
    sets: Vec<Set>,
}

impl Item {
    fn advanced(self) -> Self {
        Self { dot: self.dot + 1, ..self }
    }
}

impl<'a> Chart<'a> {
    pub fn of(grammar: &'a Grammar, text: &'a str) -> Self {
        let mut chart = Self { grammar, text, sets: vec![Set::default(); text.len() + 1] };
        chart.predict(0, 0);
        for at in 0..=text.len() {
            let mut next = 0;
            while let Some(&item) = chart.sets[at].items.get(next) {
                chart.follow(item, at);
                next += 1;
            }
        }
        chart
    }

    fn add(&mut self, at: usize, item: Item) {
        if self.sets[at].known.insert(item) {
            self.sets[at].items.push(item);
        }
    }

    fn predict(&mut self, rule: usize, origin: usize) {
        for &production in &self.grammar.rules.rules[rule].productions {
            self.add(origin, Item { production, dot: 0, origin });
        }
    }

    fn follow(&mut self, item: Item, at: usize) {
        let rules = &self.grammar.rules;
        let production = &rules.productions[item.production];
        match production.symbols.get(item.dot) {
            Some(&Symbol::Terminal(id)) => {
                if let Some(length) = rules.terminals[id].matches(&self.text[at..]) {
                    self.add(at + length, item.advanced());
                }
            }
            Some(&Symbol::Rule(rule)) => {
                let waiting = self.sets[at].waiting.entry(rule).or_default();
                waiting.push(item);
                if waiting.len() == 1 {
                    self.predict(rule, at);
                }
                // Its empty match may be complete already (Aycock and Horspool, 2002).
                if self.grammar.shortest[rule].is_empty() {
                    self.add(at, item.advanced());
                }
            }
            None => {
                let waiting = self.sets[item.origin].waiting.get(&production.rule).cloned();
                waiting.into_iter().flatten().for_each(|it| self.add(at, it.advanced()));
            }
        }
    }

    /// The whole matches of a rule that end at an offset.
    fn matches(&self, rule: usize, at: usize) -> impl Iterator<Item = Item> {
        self.sets[at].items.iter().copied().filter(move |item| {
            let production = &self.grammar.rules.productions[item.production];
            production.rule == rule && item.dot == production.symbols.len()
        })
    }

    fn roots(&self) -> impl Iterator<Item = Item> {
        self.matches(0, self.text.len()).filter(|item| item.origin == 0)
    }

    pub fn accepts(&self) -> bool {
        self.roots().next().is_some()
    }

    /// Those that are in some derivation of the whole text.
    pub fn productions(&self) -> HashSet<usize> {
        let (rules, mut seen) = (&self.grammar.rules, HashSet::new());
        let mut pending = Vec::from_iter(self.roots().map(|item| (item, self.text.len())));
        while let Some((item, at)) = pending.pop() {
            let (true, Some(dot)) = (seen.insert((item, at)), item.dot.checked_sub(1)) else {
                continue;
            };
            let before = Item { dot, ..item };
            match rules.productions[item.production].symbols[dot] {
                Symbol::Terminal(id) if rules.terminals[id].class.is_empty() => {
                    pending.push((before, at - rules.terminals[id].text.len()))
                }
                Symbol::Terminal(_) => {
                    pending.push((before, self.text.floor_char_boundary(at - 1)))
                }
                Symbol::Rule(rule) => {
                    let fitting = self
                        .matches(rule, at)
                        .filter(|it| self.sets[it.origin].known.contains(&before));
                    pending.extend(fitting.flat_map(|inner| [(inner, at), (before, inner.origin)]));
                }
            }
        }
        seen.into_iter().map(|(item, _)| item.production).collect()
    }
}
