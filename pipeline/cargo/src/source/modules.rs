//! Finds the file of a module, by the compiler's rules.

use std::path::{Path, PathBuf};

use proc_macro2::TokenStream;
use syn::buffer::Cursor;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Expr, ExprLit, Ident, ItemMod, Lit, Meta};

/// Where the modules declared at some point of a file are looked for.
#[derive(Clone, Default)]
pub struct ModuleFolder {
    /// What a `#[path]` is relative to.
    base: PathBuf,
    /// In `a.rs`, as against `a/mod.rs`, modules lie one folder further down.
    below: Option<String>,
}

impl ModuleFolder {
    /// For a crate's root, a `mod.rs`, or a file named by `#[path]` or `include!`.
    pub fn beside(file: &Path) -> Self {
        Self { base: file.parent().unwrap_or(Path::new("")).to_owned(), below: None }
    }

    pub fn inline(&self, name: &Ident, attributes: &[Meta]) -> Self {
        let base = match paths(attributes).next() {
            Some(path) => self.base.join(path),
            None => self.children().join(name.unraw().to_string()),
        };
        Self { base, below: None }
    }

    /// The files that a module may be in: one, unless its `#[path]` depends on the configuration.
    pub fn files(&self, module: &ItemMod, attributes: &[Meta]) -> Vec<(PathBuf, Self)> {
        let name = module.ident.unraw().to_string();
        let named = paths(attributes).map(|path| (self.base.join(path), None));
        let usual = [
            (self.children().join(&name).join("mod.rs"), None),
            (self.children().join(format!("{name}.rs")), Some(name)),
        ];
        let always_named = module.attrs.iter().any(|attribute| attribute.path().is_ident("path"));
        let files = named.chain(usual.into_iter().filter(|_| !always_named));
        files.map(|(file, below)| (file.clone(), Self { below, ..Self::beside(&file) })).collect()
    }

    fn children(&self) -> PathBuf {
        self.base.join(self.below.as_deref().unwrap_or(""))
    }
}

fn paths(attributes: &[Meta]) -> impl Iterator<Item = String> {
    attributes.iter().filter_map(|meta| match meta.require_name_value().ok()? {
        pair if !pair.path.is_ident("path") => None,
        syn::MetaNameValue { value: Expr::Lit(ExprLit { lit: Lit::Str(path), .. }), .. } => {
            Some(path.value())
        }
        _ => None,
    })
}

/// Each `mod name;` among a macro's tokens, as in `cfg_if!`. The macro may well drop it.
pub fn declared_in_macro(tokens: TokenStream) -> Vec<ItemMod> {
    let scan = |input: ParseStream| {
        let mut found = Vec::new();
        while !input.is_empty() {
            if input.fork().parse::<ItemMod>().is_ok_and(|module| module.content.is_none()) {
                found.push(input.parse()?);
                continue;
            }
            let token = input.step(|cursor| Cursor::token_tree(*cursor).ok_or(cursor.error("")))?;
            if let proc_macro2::TokenTree::Group(group) = token {
                found.extend(declared_in_macro(group.stream()));
            }
        }
        Ok(found)
    };
    if !super::mentions(tokens.clone(), &|word| word == "mod") {
        return Vec::new();
    }
    scan.parse2(tokens).unwrap_or_default()
}
