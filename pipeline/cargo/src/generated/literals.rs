//! The literals in a subject's production code. Those of its tests and doctests are left alone.

use std::path::PathBuf;

use adequacy_generate::Literal;
use proc_macro2::{TokenStream, TokenTree};
use syn::Lit;

use crate::instrument::Survey;

pub fn by_file(survey: &Survey) -> Vec<(PathBuf, Vec<Literal>)> {
    let mut files: Vec<_> =
        survey.files.iter().map(|it| (PathBuf::from(&it.source.path), vec![])).collect();
    let functions = survey.functions.iter().map(|it| (it.file, &it.bytes));
    for (file, bytes) in functions.chain(survey.gaps.iter().map(|it| (it.file, &it.bytes))) {
        let tokens =
            survey.files[file].source.text.get(bytes.clone()).and_then(|it| it.parse().ok());
        gather(tokens.unwrap_or_default(), &mut files[file].1);
    }
    files
}

fn gather(tokens: TokenStream, found: &mut Vec<Literal>) {
    let mut is_attribute = false;
    for token in tokens {
        match &token {
            TokenTree::Group(group) if !is_attribute => gather(group.stream(), found),
            TokenTree::Literal(literal) => found.extend(value(Lit::new(literal.clone()))),
            _ => {}
        }
        is_attribute = matches!(token, TokenTree::Punct(it) if it.as_char() == '#');
    }
}

fn value(literal: Lit) -> Option<Literal> {
    Some(match literal {
        Lit::Str(text) => Literal::Text(text.value()),
        Lit::ByteStr(bytes) => Literal::Bytes(bytes.value()),
        Lit::Byte(byte) => Literal::Char(byte.value().into()),
        Lit::Char(value) => Literal::Char(value.value()),
        Lit::Int(value) => Literal::Integer(value.base10_parse().ok()?),
        Lit::Float(value) => Literal::Float(value.base10_parse::<f64>().ok()?.to_bits()),
        _ => return None,
    })
}
