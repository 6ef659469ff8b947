//! Finds the source file of a class. A class with none among the subject's own is generated code.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use adequacy_engine::is_counted;
use globset::GlobSet;
use walkdir::WalkDir;

use crate::instrument::Class;
use crate::layout::inside;

/// The source files of one module.
pub struct Sources<'a> {
    snapshot: &'a Path,
    excluded: &'a GlobSet,
    /// Paths below the snapshot, by their last name.
    files: HashMap<OsString, Vec<PathBuf>>,
}

impl<'a> Sources<'a> {
    /// `roots` are relative to the snapshot, which holds nothing that a build made.
    pub fn new<'r>(
        snapshot: &'a Path,
        roots: impl Iterator<Item = &'r Path>,
        excluded: &'a GlobSet,
    ) -> Self {
        let mut files = HashMap::<_, Vec<_>>::new();
        let real = |path: &Path| inside(snapshot, path);
        for root in roots.filter_map(|root| real(&snapshot.join(root))) {
            for entry in WalkDir::new(root).sort_by_file_name().into_iter().flatten() {
                let own = real(entry.path())
                    .and_then(|it| Some(it.strip_prefix(snapshot).ok()?.to_owned()));
                files.entry(entry.file_name().to_owned()).or_default().extend(own);
            }
        }
        Self { snapshot, excluded, files }
    }

    pub fn file_of(&self, class: &Class) -> Option<String> {
        let (package, simple) = class.name.rsplit_once('/').unwrap_or(("", &class.name));
        let outermost = || format!("{}.java", simple.split('$').next().unwrap_or(simple));
        let name = class.source.clone().unwrap_or_else(outermost);
        let files = self.files.get(OsStr::new(&name))?;
        let read = |file: &Path| fs_err::read(self.snapshot.join(file)).unwrap_or_default();
        // A file need not lie in the folder of its package.
        let declaration = format!("package {};", package.replace('/', "."));
        let declares =
            |file: &&PathBuf| String::from_utf8_lossy(&read(file)).contains(&declaration);
        let in_place = files.iter().filter(|file| file.ends_with(Path::new(package).join(&name)));
        let file = in_place
            .min_by_key(|file| file.iter().count())
            .or_else(|| files.iter().find(declares))?;
        is_counted(file, &read(file), self.excluded).then(|| file.to_string_lossy().into_owned())
    }
}
