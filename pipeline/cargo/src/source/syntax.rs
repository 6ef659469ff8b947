//! Small questions about syntax trees.

use std::ops::Range;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, Path};

/// Where a piece of syntax lies in its file, without its outer attributes.
pub fn bytes(syntax: &impl ToTokens) -> Range<usize> {
    let tokens: Vec<_> = syntax.to_token_stream().into_iter().collect();
    let mut rest = &tokens[..];
    while let [TokenTree::Punct(hash), TokenTree::Group(_), after @ ..] = rest
        && hash.as_char() == '#'
    {
        rest = after;
    }
    let edge = |token: Option<&TokenTree>| token.map_or(0..0, |token| token.span().byte_range());
    edge(rest.first()).start..edge(rest.last()).end
}

/// The outer attributes of any piece of syntax.
pub fn attributes(syntax: &impl ToTokens) -> Vec<Attribute> {
    let leading = |input: ParseStream| {
        let attributes = Attribute::parse_outer(input)?;
        input.parse::<TokenStream>().map(|_| attributes)
    };
    let mut tokens = syntax.to_token_stream().into_iter().peekable();
    match tokens.peek() {
        Some(TokenTree::Punct(hash)) if hash.as_char() == '#' => {
            leading.parse2(tokens.collect()).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

/// The same code without comments or line breaks, but for those inside string literals.
pub fn one_line(syntax: &impl ToTokens) -> String {
    syntax.to_token_stream().to_string()
}

/// Whether any word among the tokens, at any depth, is one that `wanted` accepts.
pub fn mentions(tokens: TokenStream, wanted: &dyn Fn(&Ident) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(word) => wanted(&word),
        TokenTree::Group(group) => mentions(group.stream(), wanted),
        _ => false,
    })
}

pub fn unparenthesized(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(paren) => unparenthesized(&paren.expr),
        _ => expr,
    }
}

/// Whether a path's last segment is one of `names`, as that of `std::panic` is `panic`.
pub fn is_named(path: &Path, names: &[&str]) -> bool {
    path.segments.last().is_some_and(|last| names.iter().any(|name| last.ident == name))
}
