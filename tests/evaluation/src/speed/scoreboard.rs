//! A comparison's table, and its geometric means against a target.

use std::collections::BTreeMap;

use adequacy_model::Subject;

#[derive(Clone, Copy)]
pub enum Target {
    Faster(f64),
    /// And at least 1 on every subject.
    FasterOnEach(f64),
    Within(f64),
}

pub struct Scoreboard {
    title: &'static str,
    target: Target,
    table: String,
    /// By corpus.
    ratios: BTreeMap<String, Vec<f64>>,
}

impl Scoreboard {
    pub fn new(title: &'static str, target: Target, headings: &str) -> Self {
        let rule = " --- |".repeat(headings.split('|').count() + 3);
        let table = format!("| Subject | Corpus | {headings} | Ratio |\n|{rule}\n");
        Self { title, target, table, ratios: BTreeMap::new() }
    }

    pub fn add(
        &mut self,
        Subject { project, corpus, .. }: &Subject,
        (cells, ratio): (String, f64),
    ) {
        let row = format!("| {project} | {corpus} | {cells} | {ratio:.2} |\n");
        eprint!("{}: {row}", self.title);
        self.table += &row;
        self.ratios.entry(corpus.clone()).or_default().push(ratio);
    }

    /// Prints each table and then their summary, and fails if a target is missed.
    pub fn publish(boards: &[Self]) -> anyhow::Result<()> {
        boards.iter().for_each(|board| println!("\n{}\n\n{}", board.title, board.table));
        println!("| Against | Target | All | By corpus | Worst | Met |\n|{}", " --- |".repeat(6));
        let missed = boards.iter().filter(|board| !board.summarize()).count();
        anyhow::ensure!(missed == 0, "{missed} target(s) missed");
        Ok(())
    }

    fn summarize(&self) -> bool {
        let mut all = Vec::from_iter(self.ratios.values().flatten().copied());
        all.sort_by(f64::total_cmp);
        let (mean, least, most) = (geometric_mean(&all), all[0], all[all.len() - 1]);
        let (target, worst, is_met) = match self.target {
            Target::Faster(it) => (format!("{it}x"), least, mean >= it),
            Target::FasterOnEach(it) => {
                (format!("{it}x, never slower"), least, mean >= it && least >= 1.0)
            }
            Target::Within(it) => (format!("at most {it}x"), most, mean <= it),
        };
        let corpora = self
            .ratios
            .iter()
            .map(|(corpus, ratios)| format!("{corpus} {:.2}", geometric_mean(ratios)));
        let (corpora, met) =
            (Vec::from_iter(corpora).join(", "), if is_met { "Yes" } else { "No" });
        println!("| {} | {target} | {mean:.2} | {corpora} | {worst:.2} | {met} |", self.title);
        is_met
    }
}

fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}
