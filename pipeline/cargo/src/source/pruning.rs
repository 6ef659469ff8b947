//! Reads a subject's files without the items and modules that its features turn off.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use syn::Item;
use syn::spanned::Spanned;

use super::{Configuration, ModuleFolder, SourceFile, Sources, attributes};

pub struct Pruning<'a> {
    sources: Sources<'a>,
    /// What is left of each file that a crate is known to compile.
    pruned: HashMap<PathBuf, Vec<u8>>,
    /// The files that some crate leaves out.
    disabled: HashSet<PathBuf>,
}

impl<'a> Pruning<'a> {
    pub fn new(sources: Sources<'a>) -> Self {
        Self { sources, pruned: HashMap::new(), disabled: HashSet::new() }
    }

    pub fn add_crate(&mut self, root: &Path, configuration: &Configuration) {
        self.file(root, &ModuleFolder::beside(root), configuration);
    }

    pub fn disable(&mut self, file: &Path) {
        self.disabled.extend(self.sources.resolve(file));
    }

    /// As [`Sources::tested_texts`]. A file that no crate is known to have stays whole.
    pub fn texts(mut self) -> impl Iterator<Item = String> {
        self.sources.tested_files().filter_map(move |file| match self.pruned.remove(&file) {
            Some(text) => String::from_utf8(text).ok(),
            None if self.disabled.contains(&file) => None,
            None => self.sources.read(&file),
        })
    }

    fn file(&mut self, path: &Path, folder: &ModuleFolder, configuration: &Configuration) {
        let new = self.sources.resolve(path).filter(|file| !self.pruned.contains_key(file));
        let Some((text, file)) = new.as_ref().and_then(|it| self.sources.read(it)).zip(new) else {
            return;
        };
        // Modules may form a cycle.
        self.pruned.insert(file.clone(), Vec::new());
        let (source, syntax) = SourceFile::parse(String::new(), text);
        let mut text = source.text.into_bytes();
        match syntax {
            Some(syntax) if configuration.disables(&syntax.attrs) => return,
            Some(syntax) => self.items(&syntax.items, &mut text, folder, configuration),
            None => {}
        }
        self.pruned.insert(file, text);
    }

    fn items(
        &mut self,
        items: &[Item],
        text: &mut [u8],
        folder: &ModuleFolder,
        configuration: &Configuration,
    ) {
        for item in items {
            let is_off = configuration.disables(&attributes(item));
            if is_off {
                text[item.span().byte_range()].fill(b' ');
            }
            let Item::Mod(module) = item else { continue };
            let attributes = configuration.expand(&module.attrs);
            let files = folder.files(module, &attributes).into_iter();
            match &module.content {
                None if is_off => files.for_each(|(file, _)| self.disable(&file)),
                None => files.for_each(|(file, folder)| self.file(&file, &folder, configuration)),
                Some(_) if is_off => {}
                Some((_, items)) => {
                    let folder = folder.inline(&module.ident, &attributes);
                    self.items(items, text, &folder, configuration)
                }
            }
        }
    }
}
