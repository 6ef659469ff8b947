//! Which of a project's Java files are production code and which are tests, told without a build.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use adequacy_harvest::Pom;
use walkdir::WalkDir;

use crate::jdk::entries;

/// Folders of a module whose Java files are data or output, even inside a source folder.
const NOT_CODE: [&str; 2] = ["src/it", "target"];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Production,
    Test,
}

/// By real path, relative to `root`, which must have no symlink in it.
pub fn java_files(root: &Path) -> BTreeMap<PathBuf, Role> {
    let folders = folders(root);
    let mut files = BTreeMap::new();
    for (folder, role) in folders.iter().filter_map(|(folder, role)| Some((folder, (*role)?))) {
        // A folder inside another has a role of its own.
        let walk = WalkDir::new(folder).min_depth(1).into_iter();
        for entry in walk.filter_entry(|entry| !folders.contains_key(entry.path())).flatten() {
            if entry.path().extension().is_some_and(|extension| extension == "java")
                && let Some(real) = inside(root, entry.path()).filter(|real| real.is_file())
                && let Ok(path) = real.strip_prefix(root)
                && (role == Role::Production || !files.contains_key(path))
            {
                files.insert(path.to_owned(), role);
            }
        }
    }
    files
}

/// The source folders of all modules, and with no role those that hold no code.
fn folders(root: &Path) -> BTreeMap<PathBuf, Option<Role>> {
    let conventional = Pom::CODE.map(PathBuf::from);
    let (mut folders, mut seen) = (BTreeMap::new(), HashSet::new());
    let mut modules = vec![(root.to_owned(), conventional.clone())];
    while let Some((module, inherited)) = modules.pop() {
        let Some(module) = inside(root, &module).filter(|real| seen.insert(real.clone())) else {
            continue;
        };
        let (base, file) = match module.parent() {
            Some(folder) if module.is_file() => (folder, module.clone()),
            _ => (module.as_path(), module.join("pom.xml")),
        };
        let xml = inside(root, &file).filter(|real| real.is_file()).and_then(|f| fs::read(f).ok());
        let pom = xml.and_then(|xml| Pom::read(&xml));
        let children: Vec<_> = match &pom {
            Some(pom) => pom.modules().map(|child| base.join(child)).collect(),
            None => entries(base).into_iter().filter(|at| at.join("pom.xml").is_file()).collect(),
        };
        let pom = pom.unwrap_or_default();
        let defaults = if pom.has_parent() { &inherited } else { &conventional };
        let code = [0, 1].map(|i| pom.code_folders()[i].clone().unwrap_or(defaults[i].clone()));
        modules.extend(children.into_iter().map(|child| (child, code.clone())));
        if !pom.has_code() {
            continue;
        }
        let real = |folder: &Path| inside(root, &base.join(folder));
        for folder in NOT_CODE.iter().chain(&Pom::RESOURCES).filter_map(|f| real(f.as_ref())) {
            folders.entry(folder).or_insert(None);
        }
        if let Some(tests) = real(&code[1]) {
            folders.entry(tests).or_default().get_or_insert(Role::Test);
        }
        folders.extend(real(&code[0]).map(|folder| (folder, Some(Role::Production))));
    }
    folders
}

/// The real path, unless a link leads it out of `root`.
pub fn inside(root: &Path, path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().filter(|real| real.starts_with(root))
}
