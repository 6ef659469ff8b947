//! Turns a regular expression into rules: one for each choice and each repetition.

use std::ops::RangeInclusive;

use regex_syntax::hir::{Class, Hir, HirKind, Look, Repetition};

use super::GrammarError;
use super::rules::{MAX_SYMBOLS, Production, Rules, Symbol, Terminal};

const LINE: usize = 1;
/// In a class of no more ranges, each is a production.
const FEW_RANGES: usize = 8;

/// Whether nothing can come before a part, and nothing after it.
type Edges = [bool; 2];

pub fn read(pattern: &str) -> Result<Rules, GrammarError> {
    let whole =
        regex_syntax::parse(pattern).map_err(|it| GrammarError::at(LINE, it.to_string()))?;
    let mut rules = Rules::default();
    let rule = rules.add_rule("the regex".into(), LINE)?;
    let symbols = symbols(&mut rules, &whole, [true; 2])?;
    rules.add(Production { rule, symbols, line: LINE }).map(|()| rules)
}

fn symbols(rules: &mut Rules, part: &Hir, edges: Edges) -> Result<Vec<Symbol>, GrammarError> {
    let alternatives: Result<Vec<_>, _> = match part.kind() {
        HirKind::Empty => return Ok(Vec::new()),
        HirKind::Look(Look::Start) if edges[0] => return Ok(Vec::new()),
        HirKind::Look(Look::End) if edges[1] => return Ok(Vec::new()),
        HirKind::Look(_) => {
            let problem = "the only anchors that are supported are `^` first and `$` last";
            return Err(GrammarError::at(LINE, problem));
        }
        HirKind::Literal(literal) => {
            let text = String::from_utf8_lossy(&literal.0).into_owned();
            return Ok(vec![rules.add_terminal(Terminal { text, class: vec![] }, LINE)?]);
        }
        HirKind::Capture(group) => return symbols(rules, &group.sub, edges),
        HirKind::Concat(parts) => {
            let each = parts.iter().enumerate().map(|(at, part)| {
                symbols(rules, part, [edges[0] && at == 0, edges[1] && at + 1 == parts.len()])
            });
            return Ok(each.collect::<Result<Vec<_>, _>>()?.concat());
        }
        HirKind::Repetition(repetition) => return repeated(rules, repetition),
        HirKind::Alternation(parts) => parts.iter().map(|it| symbols(rules, it, edges)).collect(),
        HirKind::Class(class) => {
            let ranges = ranges(class);
            let size = if ranges.len() > FEW_RANGES { ranges.len() } else { 1 };
            ranges.chunks(size).map(|it| Ok(vec![rules.add_terminal(one_of(it), LINE)?])).collect()
        }
    };
    choice(rules, part.to_string(), alternatives?)
}

/// A part that is written twice has one rule, as its name is its text.
fn choice(
    rules: &mut Rules,
    name: String,
    mut alternatives: Vec<Vec<Symbol>>,
) -> Result<Vec<Symbol>, GrammarError> {
    if let [only] = &alternatives[..]
        && only.len() == 1
    {
        return Ok(alternatives.remove(0));
    } else if let Some(known) = rules.rules.iter().position(|rule| rule.name == name) {
        return Ok(vec![Symbol::Rule(known)]);
    }
    let rule = rules.add_rule(name, LINE)?;
    for symbols in alternatives {
        rules.add(Production { rule, symbols, line: LINE })?;
    }
    Ok(vec![Symbol::Rule(rule)])
}

fn repeated(
    rules: &mut Rules,
    Repetition { min, max, sub, .. }: &Repetition,
) -> Result<Vec<Symbol>, GrammarError> {
    let item = symbols(rules, sub, [false; 2])?;
    let item = choice(rules, sub.to_string(), vec![item])?;
    let mut optional = Vec::new();
    match max {
        None => {
            let again = [&[Symbol::Rule(rules.rules.len())], &item[..]].concat();
            optional = choice(rules, format!("{sub}*"), vec![vec![], again])?;
        }
        Some(max) => {
            for most in 1..=max - min {
                optional = choice(
                    rules,
                    format!("{sub}{{0,{most}}}"),
                    vec![vec![], [&item[..], &optional].concat()],
                )?;
            }
        }
    }
    // So many are refused later, as too long or too large.
    Ok([item.repeat((*min as usize).min(MAX_SYMBOLS + 1)), optional].concat())
}

fn ranges(class: &Class) -> Vec<RangeInclusive<char>> {
    match class {
        Class::Unicode(class) => class.iter().map(|it| it.start()..=it.end()).collect(),
        Class::Bytes(class) => class.iter().map(|it| it.start().into()..=it.end().into()).collect(),
    }
}

/// A character that is easy to read stands for the class, if it has one.
fn one_of(class: &[RangeInclusive<char>]) -> Terminal {
    let mut plain = ('a'..='z').chain('0'..='9').chain('A'..='Z').chain(' '..='~');
    let sample = plain.find(|letter| class.iter().any(|range| range.contains(letter)));
    Terminal { text: sample.unwrap_or(*class[0].start()).into(), class: class.into() }
}
