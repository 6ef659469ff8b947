//! What a generator found: possible bugs, and what it could not reach.

use std::fmt::{self, Formatter};

use adequacy_model::{Generation, GrammarFindings, Obstacle, Property};
use strum::VariantArray;

use super::{Summary, printable, section};

const LISTED: usize = 25;

impl Summary<'_> {
    pub fn generation(&self, f: &mut Formatter) -> fmt::Result {
        let Some(generation) = &self.measurement.generation else { return Ok(()) };
        properties(f, &generation.properties)?;
        generation.grammars.iter().try_for_each(|findings| grammar(f, findings))?;
        lines(f, "Facts that contradict each other", &generation.contradictions)?;
        lines(f, "Possible bugs", &generation.crashes)?;
        uncalled(f, generation)
    }
}

fn lines(f: &mut Formatter, title: &str, lines: &[String]) -> fmt::Result {
    section(f, title, lines, LISTED, |f, line| writeln!(f, "  {}", printable(line)))
}

fn properties(f: &mut Formatter, properties: &[Property]) -> fmt::Result {
    section(f, "Properties, by the cases that met them", properties, LISTED, |f, it| {
        let Property { name, passed, failed, unfinished } = it;
        let note = if *unfinished > 0 {
            format!(" ({unfinished} more did not finish)")
        } else {
            String::new()
        };
        writeln!(f, "{passed:>7} of {:<5} {}{note}", passed + failed, printable(name))
    })
}

fn grammar(f: &mut Formatter, findings: &GrammarFindings) -> fmt::Result {
    let GrammarFindings {
        entry,
        productions,
        valid,
        invalid,
        misjudged,
        unfinished,
        unused,
        underived,
        ..
    } = findings;
    let title = format!(
        "No organic test uses {} of {productions} productions ({underived} of their texts are outside the grammar)",
        unused.len()
    );
    lines(f, &title, unused)?;
    let (entry, texts) =
        (printable(entry), Vec::from_iter(unfinished.iter().map(|it| format!("{it:?}"))));
    lines(f, &format!("{entry} hangs, or leaves the process, on"), &texts)?;
    writeln!(
        f,
        "{entry} misjudges {misjudged} of {} text(s): {valid} valid and {invalid} invalid.\n",
        valid + invalid
    )
}

fn uncalled(f: &mut Formatter, Generation { functions, uncalled, .. }: &Generation) -> fmt::Result {
    let reasons = Obstacle::VARIANTS.iter().filter_map(|&reason| {
        let mut names = uncalled.iter().filter(|it| it.reason == reason).map(|it| &it.name);
        let first = names.next()?;
        Some(format!("{:>3} {reason}, such as {first}", 1 + names.count()))
    });
    let title = format!("Not called: {} of {functions} public functions", uncalled.len());
    lines(f, &title, &Vec::from_iter(reasons))
}
