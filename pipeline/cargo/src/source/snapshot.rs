//! A subject's files, read so that no link leads outside them.

use std::path::{Path, PathBuf};

use globset::GlobSet;
use walkdir::WalkDir;

#[derive(Clone, Copy)]
pub struct Sources<'a> {
    /// With no symlink in it.
    pub root: &'a Path,
    pub excluded: &'a GlobSet,
}

impl Sources<'_> {
    /// The real path of a file, from the root. A link that leaves the snapshot has none.
    pub fn resolve(&self, path: &Path) -> Option<PathBuf> {
        let real = self.root.join(path).canonicalize().ok().filter(|real| real.is_file())?;
        real.strip_prefix(self.root).ok().map(Path::to_owned)
    }

    pub fn read(&self, path: &Path) -> Option<String> {
        fs_err::read_to_string(self.root.join(self.resolve(path)?)).ok()
    }

    pub fn tested_texts(self) -> impl Iterator<Item = String> {
        self.tested_files().filter_map(move |file| self.read(&file))
    }

    /// All code but that of benchmarks and examples, and the READMEs, in which doctests may be.
    pub(super) fn tested_files(self) -> impl Iterator<Item = PathBuf> {
        let is_left_out = |folder: &Path| {
            (folder.ends_with("benches") || folder.ends_with("examples"))
                && folder.with_file_name("Cargo.toml").exists()
        };
        let entries =
            WalkDir::new(self.root).into_iter().filter_entry(move |it| !is_left_out(it.path()));
        let files = entries.flatten().filter(|entry| {
            let name = entry.file_name().to_string_lossy().to_lowercase();
            entry.file_type().is_file() && (name.ends_with(".rs") || name == "readme.md")
        });
        files.map(move |file| file.path().trim_prefix(self.root).to_owned())
    }
}
