//! Finds the dependencies that only benchmarks and examples use, which no test is built from.
//!
//! They stay in Cargo's graph, so that all else gets the same features, and are only not compiled.

use std::collections::{HashMap, HashSet};

use adequacy_engine::Stop;
use adequacy_model::Stage;
use adequacy_sandbox::Sandbox;
use cargo_metadata::{DependencyKind, Metadata, NodeDep};

use super::Packages;
use crate::source::Sources;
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
    let is = |dependency: &NodeDep, kind| dependency.dep_kinds.iter().any(|it| it.kind == kind);
    let words = words_outside_benchmarks(sources);

    // Build scripts are run even for a library that is not compiled.
    let of_scripts =
        graph.nodes.iter().flat_map(|node| &node.deps).filter(|it| is(it, DependencyKind::Build));
    let mut waiting: Vec<_> =
        workspace_members.iter().chain(of_scripts.map(|it| &it.pkg)).collect();
    let mut needed = HashSet::new();
    while let Some(package) = waiting.pop() {
        if let Some(node) = nodes.get(package).filter(|_| needed.insert(package)) {
            let used = node
                .deps
                .iter()
                .filter(|it| is(it, DependencyKind::Normal) || words.contains(&it.name));
            waiting.extend(used.map(|it| &it.pkg));
        }
    }
    let named = |is_needed| {
        let chosen = packages.iter().filter(|it| needed.contains(&it.id) == is_needed);
        chosen.map(|it| format!("{}@{}", it.name, it.version)).collect::<HashSet<_>>()
    };
    Ok(named(false).difference(&named(true)).cloned().collect())
}

fn words_outside_benchmarks(sources: Sources) -> HashSet<String> {
    let mut words = HashSet::new();
    for text in sources.tested_texts() {
        let found: HashSet<_> = text.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        words.extend(found.into_iter().map(str::to_owned));
    }
    words
}
