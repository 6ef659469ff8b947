//! The ranking of the criteria as text, for the end of a run.

use super::number::rounded;
use crate::group::Group;

/// The text has no final newline.
pub fn render(groups: &[Group]) -> String {
    if groups.is_empty() {
        return "No subjects were measured, so the ranking cannot be estimated.".to_owned();
    }
    groups.iter().map(ranking).collect::<Vec<_>>().join("\n\n")
}

fn ranking(group: &Group) -> String {
    let mut lines = vec![
        format!(
            "{}: {} of {} subjects measured",
            group.title(),
            group.measured(),
            group.rows.len()
        ),
        String::new(),
        line(["", "criterion", "n", "τb", "origin slope", "origin R²", "centred R²"]),
    ];
    let mut gaps = Vec::new();
    for entry in &group.ranking.entries {
        let relation = &entry.relation;
        lines.push(line([
            &entry.place.map(|place| place.to_string()).unwrap_or_default(),
            &relation.criterion.to_string(),
            &relation.n.to_string(),
            &rounded(relation.tau_b()),
            &rounded(relation.origin_slope()),
            &rounded(relation.origin_r2()),
            &rounded(relation.centred_r2()),
        ]));
        gaps.extend(relation.gap().map(|gap| format!("{}: {gap}", relation.criterion)));
    }
    lines.push(String::new());
    lines.push("Ranked by τb, on the n subjects with a mutation score and every criterion.".into());
    lines.extend(gaps);
    lines.join("\n")
}

fn line([place, criterion, n, tau, slope, r2, centred]: [&str; 7]) -> String {
    format!("{place:>2}  {criterion:<9} {n:>6} {tau:>8} {slope:>13} {r2:>10} {centred:>11}")
}
