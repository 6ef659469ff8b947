//! Reads BNF: one rule a line, terminals in double quotes, and the start symbol first.

use std::collections::HashMap;
use std::iter::Peekable;
use std::str::Chars;

use itertools::Itertools;

use super::GrammarError;
use super::rules::{Production, Rules, Symbol, Terminal};

#[derive(PartialEq)]
enum Token {
    Name(String),
    Text(String),
    Defines,
    Or,
}

pub fn read(text: &str) -> Result<Rules, GrammarError> {
    let (mut rules, mut ids) = (Rules::default(), HashMap::<String, usize>::new());
    let mut bodies = Vec::<(usize, usize, Vec<Token>)>::new();
    for (line, written) in (1..).zip(text.lines()) {
        let mut tokens = tokens(written).map_err(|problem| GrammarError::at(line, problem))?;
        let (rule, skipped) = match (&tokens[..], bodies.last()) {
            ([], _) => continue,
            ([Token::Name(name), Token::Defines, ..], _) => {
                if !ids.contains_key(name) {
                    ids.insert(name.clone(), rules.add_rule(name.clone(), line)?);
                }
                (ids[name], 2)
            }
            ([Token::Or, ..], Some(&(rule, ..))) => (rule, 1),
            _ => return Err(GrammarError::at(line, "a rule starts with a name and `::=`")),
        };
        bodies.push((rule, line, tokens.split_off(skipped)));
    }
    if bodies.is_empty() {
        return Err(GrammarError::at(1, r#"the grammar has no rule, such as `bit ::= "0" | "1"`"#));
    }
    for (rule, line, body) in bodies {
        let error = |problem: &str| Err(GrammarError::at(line, problem));
        if body.contains(&Token::Defines) {
            return error("write one rule a line");
        }
        for alternative in body.split(|token| *token == Token::Or) {
            if alternative.is_empty() {
                return error(r#"an alternative is empty; write "" for the empty text"#);
            }
            let mut symbols = Vec::new();
            for token in alternative {
                symbols.push(match token {
                    Token::Text(text) if text.is_empty() => continue,
                    Token::Text(text) => {
                        rules.add_terminal(Terminal { text: text.clone(), class: vec![] }, line)?
                    }
                    Token::Name(name) if let Some(&id) = ids.get(name) => Symbol::Rule(id),
                    Token::Name(name) => {
                        return error(&format!(
                            "`{name}` has no rule; a terminal needs double quotes"
                        ));
                    }
                    Token::Defines | Token::Or => unreachable!("neither is in an alternative"),
                });
            }
            rules.add(Production { rule, symbols, line })?;
        }
    }
    Ok(rules)
}

fn tokens(line: &str) -> Result<Vec<Token>, String> {
    let is_of_name = |letter: &char| letter.is_alphanumeric() || "_-".contains(*letter);
    let (mut tokens, mut rest) = (Vec::new(), line.chars().peekable());
    while let Some(first) = rest.next().filter(|&it| it != '#') {
        tokens.push(match first {
            _ if first.is_whitespace() => continue,
            ';' if rest.clone().take_while(|&it| it != '#').all(char::is_whitespace) => continue,
            ';' => return Err("write one rule a line".to_owned()),
            '|' => Token::Or,
            '"' => Token::Text(quoted(&mut rest)?),
            ':' if rest.by_ref().take(2).eq(":=".chars()) => Token::Defines,
            '<' => {
                let name = String::from_iter(rest.peeking_take_while(|&it| it != '>'));
                rest.next().ok_or("a `<` has no `>`; a terminal needs double quotes")?;
                Token::Name(name)
            }
            _ if first.is_alphanumeric() || first == '_' => {
                Token::Name([first].into_iter().chain(rest.peeking_take_while(is_of_name)).collect())
            }
            _ => {
                return Err(format!(
                    "{first:?} is not BNF, which has only names, `::=`, `|` and terminals in double quotes"
                ));
            }
        });
    }
    Ok(tokens)
}

fn quoted(rest: &mut Peekable<Chars>) -> Result<String, &'static str> {
    let mut text = String::new();
    loop {
        text.push(match rest.next().ok_or("a terminal has no closing quote")? {
            '"' => return Ok(text),
            '\\' => match rest.next() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some(same @ ('"' | '\\')) => same,
                _ => return Err(r#"the escapes are \", \\, \n, \r and \t"#),
            },
            other => other,
        });
    }
}
