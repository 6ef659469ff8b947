//! Decides from its attributes whether code is production code, test code or not compiled.

use cargo_platform::{Cfg, CfgExpr};
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

const TEST_ATTRIBUTES: &[&str] =
    &["test", "bench", "rstest", "test_case", "quickcheck", "proptest"];

pub enum Configuration {
    /// The options of a real build without `test`, as `rustc --print cfg` lists them.
    Known(Vec<Cfg>),
    /// The features of a build that has yet to run. Any other option may be set.
    Features(Vec<String>),
    /// No build: all is production code but what only a test build could compile.
    Any,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Production,
    /// Test code and, under a known configuration, disabled code.
    Other,
}

impl Configuration {
    pub fn presence(&self, attributes: &[Attribute]) -> Presence {
        let excludes =
            |meta: &Meta| self.rules_out(meta) || super::is_named(meta.path(), TEST_ATTRIBUTES);
        if self.expand(attributes).iter().any(excludes) {
            Presence::Other
        } else {
            Presence::Production
        }
    }

    pub fn disables(&self, attributes: &[Attribute]) -> bool {
        self.expand(attributes).iter().any(|meta| self.rules_out(meta))
    }

    fn rules_out(&self, meta: &Meta) -> bool {
        let predicate = meta.require_list().ok().filter(|list| list.path.is_ident("cfg"));
        predicate.and_then(|list| self.decide(&list.tokens.to_string())) == Some(false)
    }

    /// The attributes that apply once each `cfg_attr` is decided.
    pub fn expand(&self, attributes: &[Attribute]) -> Vec<Meta> {
        let relevant = attributes.iter().filter(|attribute| !attribute.path().is_ident("doc"));
        relevant.flat_map(|attribute| self.expand_one(attribute.meta.clone())).collect()
    }

    fn expand_one(&self, meta: Meta) -> Vec<Meta> {
        let Meta::List(list) = &meta else { return vec![meta] };
        if !list.path.is_ident("cfg_attr") {
            return vec![meta];
        }
        let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
        let mut parts = parts.into_iter().flatten();
        match parts.next().and_then(|predicate| self.decide(&super::one_line(&predicate))) {
            Some(true) => parts.flat_map(|part| self.expand_one(part)).collect(),
            Some(false) => Vec::new(),
            // Each file that the module may have is production code.
            None => parts.filter(|part| part.path().is_ident("path")).collect(),
        }
    }

    fn decide(&self, predicate: &str) -> Option<bool> {
        self.holds(&predicate.trim_end_matches([',', ' ']).parse().ok()?)
    }

    fn holds(&self, predicate: &CfgExpr) -> Option<bool> {
        let settle = |parts: &[CfgExpr], decisive: bool| {
            let values: Vec<_> = parts.iter().map(|part| self.holds(part)).collect();
            if values.contains(&Some(decisive)) {
                Some(decisive)
            } else {
                (!values.contains(&None)).then_some(!decisive)
            }
        };
        match (predicate, self) {
            (CfgExpr::True, _) => Some(true),
            (CfgExpr::False, _) => Some(false),
            (CfgExpr::Not(inner), _) => self.holds(inner).map(|value| !value),
            (CfgExpr::All(parts), _) => settle(parts, false),
            (CfgExpr::Any(parts), _) => settle(parts, true),
            (CfgExpr::Value(option), Self::Known(options)) => Some(options.contains(option)),
            (CfgExpr::Value(Cfg::KeyPair(key, name)), Self::Features(features)) => {
                (key.as_str() == "feature").then(|| features.contains(name))
            }
            (CfgExpr::Value(_), Self::Features(_)) => None,
            (CfgExpr::Value(option), Self::Any) => {
                matches!(option.to_string().as_str(), "test" | "doctest").then_some(false)
            }
        }
    }
}
