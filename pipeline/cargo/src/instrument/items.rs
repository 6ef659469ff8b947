//! Walks a crate's modules and items, down to the bodies of its functions.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use adequacy_engine::is_counted;
use adequacy_model::{OperatorSet, UnmeasuredReason};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Block, Expr, ImplItem, Item, ItemMod, Macro, Signature, TraitItem, Type};

use super::body::Body;
use super::{File, FileId, Gap, Survey};
use crate::source::{
    self, Configuration, ModuleFolder, Presence, SourceFile, Sources, attributes, bytes, mentions,
};

/// A crate to survey.
pub struct Crate {
    pub root: PathBuf,
    pub presence: Presence,
    pub configuration: Configuration,
    /// The files that the compiler read, where a build has shown them.
    pub compiled: Option<HashSet<PathBuf>>,
    /// A procedural macro runs inside the compiler, out of reach of any switch.
    pub compile_time: bool,
    /// It takes `::name` from its own root, not from among other crates.
    pub edition_2015: bool,
}

pub(super) struct Walker<'a> {
    pub survey: &'a mut Survey,
    pub operators: Option<OperatorSet>,
    pub krate: &'a Crate,
    sources: Sources<'a>,
    pub scope: Scope,
}

#[derive(Clone)]
pub(super) struct Scope {
    pub file: FileId,
    folder: ModuleFolder,
    presence: Presence,
    /// The modules, type and functions around this point of the file.
    pub names: Vec<String>,
}

pub(super) fn walk(
    survey: &mut Survey,
    sources: Sources,
    krate: &Crate,
    operators: Option<OperatorSet>,
) {
    let folder = ModuleFolder::beside(&krate.root);
    let scope = Scope { file: 0, folder: folder.clone(), presence: krate.presence, names: vec![] };
    Walker { survey, operators, krate, sources, scope }.file(&krate.root, folder);
}

impl Walker<'_> {
    pub fn source(&self) -> &SourceFile {
        &self.survey.files[self.scope.file].source
    }

    /// Whether the code at this point is production code of the subject's own.
    pub fn counts(&self) -> bool {
        self.scope.presence == Presence::Production && self.survey.files[self.scope.file].counted
    }

    pub fn within(&mut self, change: impl FnOnce(&mut Scope), walk: impl FnOnce(&mut Self)) {
        let outer = self.scope.clone();
        change(&mut self.scope);
        walk(self);
        self.scope = outer;
    }

    fn file(&mut self, path: &Path, folder: ModuleFolder) {
        let Some(real) = self.sources.resolve(path) else { return };
        let compiled = self.krate.compiled.as_ref().is_none_or(|files| files.contains(&real));
        if !compiled || self.survey.by_path.contains_key(&real) {
            return;
        }
        let Some(text) = self.sources.read(&real) else { return };
        let (source, syntax) = SourceFile::parse(real.to_string_lossy().into_owned(), text);
        let counted = is_counted(&real, source.text.as_bytes(), self.sources.excluded);
        let (file, whole) = (self.survey.files.len(), source.whole());
        self.survey.by_path.insert(real, file);
        self.survey.files.push(File { source, splices: vec![], counted, test_lines: [].into() });
        let scope = Scope { file, folder, presence: self.scope.presence, names: vec![] };
        self.within(
            |current| *current = scope,
            |walker| {
                let attributes = syntax.as_ref().map_or(&[][..], |syntax| &syntax.attrs);
                walker.gated(attributes, &|| whole.clone(), |walker| match &syntax {
                    Some(syntax) => syntax.items.iter().for_each(|item| walker.visit_item(item)),
                    None => walker.unparsed(whole.clone()),
                });
            },
        );
    }

    fn unparsed(&mut self, bytes: Range<usize>) {
        let functions = self.source().text[bytes.clone()].matches("fn ").count();
        self.gap(bytes, functions as u64, UnmeasuredReason::Unparsed);
    }

    /// Walks what `attributes` stand on. Test code matters only for its size, which needs no build.
    pub fn gated(
        &mut self,
        attributes: &[syn::Attribute],
        bytes: &dyn Fn() -> Range<usize>,
        walk: impl FnOnce(&mut Self),
    ) {
        let other = self.scope.presence == Presence::Other
            || self.krate.configuration.presence(attributes) == Presence::Other;
        if !other {
            walk(self);
        } else if let Configuration::Any = self.krate.configuration {
            let file = &mut self.survey.files[self.scope.file];
            file.test_lines.extend(file.source.code_lines(&bytes()));
            self.within(|scope| scope.presence = Presence::Other, walk);
        }
    }

    fn item_like(&mut self, item: &impl ToTokens, walk: impl FnOnce(&mut Self)) {
        self.gated(&attributes(item), &|| syn::spanned::Spanned::span(item).byte_range(), walk);
    }

    pub fn gap(&mut self, bytes: Range<usize>, functions: u64, reason: UnmeasuredReason) {
        if self.counts() {
            self.survey.gaps.push(Gap { file: self.scope.file, bytes, functions, reason });
        }
    }

    fn function(&mut self, signature: &Signature, block: &Block) {
        let name = signature.ident.to_string();
        self.within(
            |scope| scope.names.push(name),
            |walker| {
                if walker.counts() {
                    Body::function(walker, signature, block);
                }
            },
        );
    }

    /// The value of a constant or static. Closures in it run at run time, and the rest does not.
    fn constant(&mut self, name: &syn::Ident, value: &Expr) {
        let (name, functions) = (name.to_string(), self.survey.functions.len());
        self.within(|scope| scope.names.push(name), |walker| walker.visit_expr(value));
        let mut computation = Computation(false);
        computation.visit_expr(value);
        if computation.0 && self.survey.functions.len() == functions {
            self.gap(bytes(value), 0, UnmeasuredReason::CompileTime);
        }
    }

    fn module(&mut self, module: &ItemMod) {
        let attributes = self.krate.configuration.expand(&module.attrs);
        let Some((_, items)) = &module.content else {
            let files = self.scope.folder.files(module, &attributes);
            return files.into_iter().for_each(|(file, folder)| self.file(&file, folder));
        };
        let enter = |scope: &mut Scope| {
            scope.folder = scope.folder.inline(&module.ident, &attributes);
            scope.names.push(module.ident.to_string());
        };
        self.within(enter, |walker| items.iter().for_each(|item| walker.visit_item(item)));
    }
}

impl<'ast> Visit<'ast> for Walker<'_> {
    fn visit_item(&mut self, item: &'ast Item) {
        self.item_like(item, |walker| match item {
            Item::Fn(function) => walker.function(&function.sig, &function.block),
            Item::Const(constant) => walker.constant(&constant.ident, &constant.expr),
            Item::Static(variable) => walker.constant(&variable.ident, &variable.expr),
            // A module's inner attributes count too.
            Item::Mod(module) => {
                walker.gated(&module.attrs, &|| bytes(module), |w| w.module(module))
            }
            Item::Macro(definition) if definition.ident.is_some() => {
                walker.gap(bytes(definition), 0, UnmeasuredReason::InsideMacro);
                walker.visit_macro(&definition.mac);
            }
            Item::Macro(call) => walker.visit_macro(&call.mac),
            Item::Impl(block) => walker.within(
                |scope| scope.names.push(type_name(&block.self_ty)),
                |walker| block.items.iter().for_each(|item| walker.visit_impl_item(item)),
            ),
            Item::Trait(block) => walker.within(
                |scope| scope.names.push(block.ident.to_string()),
                |walker| block.items.iter().for_each(|item| walker.visit_trait_item(item)),
            ),
            Item::Verbatim(tokens) => walker.unparsed(bytes(tokens)),
            _ => {}
        });
    }

    fn visit_impl_item(&mut self, item: &'ast ImplItem) {
        self.item_like(item, |walker| match item {
            ImplItem::Fn(function) => walker.function(&function.sig, &function.block),
            ImplItem::Const(constant) => walker.constant(&constant.ident, &constant.expr),
            ImplItem::Macro(call) => walker.visit_macro(&call.mac),
            _ => {}
        });
    }

    fn visit_trait_item(&mut self, item: &'ast TraitItem) {
        self.item_like(item, |walker| match item {
            TraitItem::Fn(syn::TraitItemFn { sig, default: Some(block), .. }) => {
                walker.function(sig, block);
            }
            TraitItem::Const(syn::TraitItemConst { ident, default: Some((_, value)), .. }) => {
                walker.constant(ident, value);
            }
            TraitItem::Macro(call) => walker.visit_macro(&call.mac),
            _ => {}
        });
    }

    fn visit_expr_closure(&mut self, closure: &'ast syn::ExprClosure) {
        if self.counts() {
            self.within(
                |scope| scope.names.push("{closure}".into()),
                |w| Body::closure(w, closure),
            );
        }
    }

    fn visit_expr_async(&mut self, block: &'ast syn::ExprAsync) {
        if self.counts() {
            self.within(|scope| scope.names.push("{async}".into()), |w| Body::future(w, block));
        }
    }

    fn visit_macro(&mut self, call: &'ast Macro) {
        if source::is_named(&call.path, &["include"]) {
            if let Ok(path) = call.parse_body::<syn::LitStr>() {
                let file = Path::new(&self.source().path).with_file_name(path.value());
                self.file(&file, ModuleFolder::beside(&file));
            }
            return;
        }
        let keywords = ["fn", "if", "match", "while", "for", "loop", "let"];
        if mentions(call.tokens.clone(), &|word| keywords.iter().any(|keyword| word == keyword)) {
            self.gap(bytes(call), 0, UnmeasuredReason::InsideMacro);
        }
        for module in source::declared_in_macro(call.tokens.clone()) {
            self.visit_item(&Item::Mod(module));
        }
    }
}

fn type_name(ty: &Type) -> String {
    match ty {
        Type::Path(path) if let Some(last) = path.path.segments.last() => last.ident.to_string(),
        Type::Reference(reference) => type_name(&reference.elem),
        other => source::one_line(other).replace(' ', ""),
    }
}

/// Finds out whether an expression computes something, or is plain data.
struct Computation(bool);

impl<'ast> Visit<'ast> for Computation {
    fn visit_expr(&mut self, expr: &'ast Expr) {
        match expr {
            Expr::Binary(_) | Expr::Block(_) | Expr::If(_) | Expr::Match(_) => self.0 = true,
            _ => visit::visit_expr(self, expr),
        }
    }
}
