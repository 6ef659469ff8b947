//! Finds the dependencies that no test is built from: those of benchmarks, examples and features
//! that are off.
//!
//! They stay in Cargo's graph, so that all else gets the same features, and are only not compiled.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use adequacy_engine::Stop;
use adequacy_model::Stage;
use adequacy_sandbox::Sandbox;
use cargo_metadata::{DependencyKind, Metadata, Node, Package};

use super::packages::{Packages, is_production};
use crate::source::{Configuration, Pruning, Sources};
use crate::workshop::Workshop;

/// Each as `NAME@VERSION`.
pub fn find(
    workshop: &Workshop,
    packages: &Packages,
    sources: Sources,
    sandbox: &mut Sandbox,
) -> Result<Vec<String>, Stop> {
    if !packages.has_development_dependencies {
        return Ok(Vec::new());
    }
    let command = workshop.rust_tool("cargo").args([
        "metadata",
        "--format-version=1",
        "--filter-platform",
        workshop.host,
    ]);
    let (_, json) =
        workshop.capture(sandbox, Stage::Dependencies, command.args(workshop.features()))?;
    let Ok(Metadata { packages, workspace_members, resolve: Some(graph), .. }) =
        serde_json::from_str(&json)
    else {
        return Ok(Vec::new());
    };
    let nodes: HashMap<_, _> = graph.nodes.iter().map(|node| (&node.id, node)).collect();
    let members = packages.iter().filter(|it| workspace_members.contains(&it.id));
    let members = members.filter_map(|package| Some((package, *nodes.get(&package.id)?)));
    let mentioned = mentioned_crates(sources, &workshop.subject.inside, members);

    // A test may use their native libraries without naming them.
    let native: HashSet<_> =
        packages.iter().filter(|it| it.links.is_some()).map(|it| &it.id).collect();
    let (mut waiting, mut needed) = (Vec::from_iter(&workspace_members), HashSet::new());
    while let Some(package) = waiting.pop() {
        if let Some(node) = nodes.get(package).filter(|_| needed.insert(package)) {
            let used = node.deps.iter().filter(|dependency| {
                mentioned.contains(&dependency.name)
                    || native.contains(&dependency.pkg)
                    || dependency.dep_kinds.iter().any(|it| it.kind != DependencyKind::Development)
            });
            waiting.extend(used.map(|it| &it.pkg));
        }
    }
    let named = |is_needed| {
        let chosen = packages.iter().filter(|it| needed.contains(&it.id) == is_needed);
        chosen.map(|it| format!("{}@{}", it.name, it.version)).collect::<HashSet<_>>()
    };
    Ok(named(false).difference(&named(true)).cloned().collect())
}

/// The words that may name a crate, in the code and documentation that `cargo test` compiles.
fn mentioned_crates<'a>(
    sources: Sources,
    inside: &Path,
    members: impl Iterator<Item = (&'a Package, &'a Node)>,
) -> HashSet<String> {
    let mut pruning = Pruning::new(sources);
    for (package, node) in members {
        let features = Vec::from_iter(node.features.iter().map(ToString::to_string));
        let configuration = Configuration::Features(features.clone());
        for target in &package.targets {
            let root = target.src_path.as_std_path().trim_prefix(inside);
            // A dependency's feature is written `NAME/FEATURE`.
            let is_on = |feature: &String| features.contains(feature) || feature.contains('/');
            if (target.test || is_production(target)) && target.required_features.iter().all(is_on)
            {
                pruning.add_crate(root, &configuration);
            } else {
                pruning.disable(root);
            }
        }
    }
    let texts = pruning.texts();
    texts.flat_map(|text| HashSet::<_>::from_iter(crate_names(&text).map(str::to_owned))).collect()
}

/// Those before `::`, and after `use` or `crate`.
fn crate_names(text: &str) -> impl Iterator<Item = &str> {
    let ends_word = |c: char| !c.is_alphanumeric() && c != '_';
    let before = text.split("::").filter_map(move |it| it.trim_end().rsplit(ends_word).next());
    let rests = ["use ", "crate "].into_iter().flat_map(|word| text.split(word).skip(1));
    before
        .chain(rests.filter_map(move |it| it.trim_start_matches(ends_word).split(ends_word).next()))
}
