//! Respells the syntax that only edition 2015 allows, so that it parses. Spans stay as they were.

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, TokenStream, TokenTree};

pub fn modernized(tokens: TokenStream) -> TokenStream {
    let old: Vec<_> = tokens.into_iter().collect();
    let mut new = Vec::new();
    let mut in_signature = false;
    let mut depth = 0;
    for (position, token) in old.iter().enumerate() {
        let next = old.get(position + 1);
        depth += angle_step(&old, position);
        match token {
            TokenTree::Ident(word) if word == "fn" && matches!(next, Some(TokenTree::Ident(_))) => {
                (in_signature, depth) = (true, 0);
                new.push(token.clone());
            }
            TokenTree::Ident(word) if is_later_keyword(word, next) => {
                new.push(Ident::new_raw(&word.to_string(), word.span()).into());
            }
            TokenTree::Ident(word) if ["Fn", "FnMut", "FnOnce"].iter().any(|name| word == name) => {
                if let Some(start) =
                    bare_trait_start(&new).filter(|_| next.is_some_and(is_parenthesized))
                {
                    new.insert(
                        start,
                        Ident::new("dyn", new.get(start).unwrap_or(token).span()).into(),
                    );
                }
                new.push(token.clone());
            }
            TokenTree::Group(group) => {
                let mut inner = modernized(group.stream());
                if in_signature && depth == 0 && is_parenthesized(token) {
                    (inner, in_signature) = (with_named_parameters(inner), false);
                }
                let mut respelled = Group::new(group.delimiter(), inner);
                respelled.set_span(group.span());
                new.push(respelled.into());
            }
            _ => new.push(token.clone()),
        }
    }
    new.into_iter().collect()
}

fn is_later_keyword(word: &Ident, next: Option<&TokenTree>) -> bool {
    let starts_type = |next: &TokenTree| matches!(next, TokenTree::Ident(_)) || is(next, "'");
    word == "async"
        || word == "await"
        || word == "try" && !next.is_some_and(|next| is(next, "!"))
        || word == "dyn" && !next.is_some_and(starts_type)
}

/// Where the path that these tokens end with starts, if it stands as a type and not as a bound.
fn bare_trait_start(before: &[TokenTree]) -> Option<usize> {
    let mut rest = before;
    while let [earlier @ .., first, second] = rest
        && is(first, ":")
        && is(second, ":")
    {
        rest = match earlier {
            [earlier @ .., TokenTree::Ident(segment)] if segment != "mut" && segment != "dyn" => {
                earlier
            }
            _ => earlier,
        };
    }
    let as_type = match rest {
        [] => true,
        [.., tick, _] if is(tick, "'") => true,
        [.., last] => ["&", "<", "=", ",", "mut", "const", "for"].iter().any(|text| is(last, text)),
    };
    as_type.then_some(rest.len())
}

/// A trait's method may give a parameter's type alone.
fn with_named_parameters(parameters: TokenStream) -> TokenStream {
    let old: Vec<_> = parameters.into_iter().collect();
    let (mut new, mut start, mut depth) = (Vec::new(), 0, 0);
    for position in 0..old.len() {
        depth += angle_step(&old, position);
        if depth == 0 && is(&old[position], ",") || position + 1 == old.len() {
            let parameter = &old[start..=position];
            let mut colons = parameter.chunk_by(|a, b| is(a, ":") && is(b, ":"));
            let named = colons.any(|run| run.len() % 2 == 1 && is(&run[0], ":"));
            if !named && !parameter.iter().any(|token| is(token, "self") || is(token, ".")) {
                new.push(Ident::new("_", parameter[0].span()).into());
                new.push(Punct::new(':', Spacing::Alone).into());
            }
            new.extend_from_slice(parameter);
            start = position + 1;
        }
    }
    new.into_iter().collect()
}

fn angle_step(tokens: &[TokenTree], position: usize) -> isize {
    let is_arrow = position > 0 && is(&tokens[position - 1], "-");
    isize::from(is(&tokens[position], "<")) - isize::from(is(&tokens[position], ">") && !is_arrow)
}

fn is_parenthesized(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis)
}

fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(word) => word == text,
        TokenTree::Punct(mark) => text.chars().eq([mark.as_char()]),
        _ => false,
    }
}
