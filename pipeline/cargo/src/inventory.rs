//! Sorts the surveyed code into what the build measures and what it leaves out.

use std::collections::HashSet;

use adequacy_engine::{Candidate, Routine};
use adequacy_model::{Mutation, Unmeasured, UnmeasuredReason};

use crate::build::{Fate, Instrumentation};
use crate::instrument::{Change, FunctionId, Site};

impl Instrumentation<'_> {
    /// Why a function is not measured, if it is not.
    fn omission(&self, function: FunctionId) -> Option<UnmeasuredReason> {
        // Probes that the compiler never saw were dropped or rewritten by an attribute macro.
        let unseen = (!self.entered.contains(&function)).then_some(UnmeasuredReason::InsideMacro);
        self.plain.get(&function).copied().or(unseen)
    }

    pub fn routines(&self) -> Vec<Option<Routine>> {
        let routines = self.survey.functions.iter().enumerate().map(|(id, function)| {
            self.omission(id).is_none().then(|| Routine {
                name: function.name.clone(),
                file: self.survey.files[function.file].source.path.clone(),
                line: function.line,
                graph: function.graph.clone(),
            })
        });
        routines.collect()
    }

    /// The mutants of measured functions, and the changes that were withdrawn.
    pub fn mutants(&self) -> (Vec<Candidate>, Vec<Mutation>) {
        let (mut candidates, mut withdrawn) = (Vec::new(), Vec::new());
        let sites = self.survey.sites.iter().zip(&self.fates).enumerate();
        for (id, (site, &fate)) in
            sites.filter(|(_, (site, _))| self.omission(site.function).is_none())
        {
            let source = &self.survey.files[self.survey.functions[site.function].file].source;
            let changes = match &site.change {
                Change::Text(text, variant) => {
                    vec![(text.clone(), *variant, Some(Site::switch(id, 0)))]
                }
                Change::ByForm(texts) => {
                    let text = &texts[usize::from(fate == Fate::Spliced(1))];
                    vec![(text.clone(), 0, Some(Site::switch(id, 0)))]
                }
                Change::Returned(value) => {
                    // The last form of all asks for a default.
                    let failed = if fate.is_spliced() { "" } else { "default" };
                    let note = self.notes.get(&id).map_or(failed, String::as_str);
                    let replacements = value.replacements(&source.text[site.bytes.clone()], note);
                    let switched = |(text, variant, viable): (_, _, bool)| {
                        (text, variant, viable.then(|| Site::switch(id, variant)))
                    };
                    replacements.into_iter().map(switched).collect()
                }
            };
            for (replacement, variant, switch) in changes {
                let mutation = site.mutation(source, &replacement, variant);
                match fate {
                    Fate::Spliced(_) => candidates.push(Candidate { mutation, switch }),
                    Fate::Unviable => candidates.push(Candidate { mutation, switch: None }),
                    Fate::Withdrawn => withdrawn.push(mutation),
                }
            }
        }
        (candidates, withdrawn)
    }

    pub fn unmeasured(&self) -> Vec<Unmeasured> {
        let functions = self.survey.functions.iter().enumerate().filter_map(|(id, function)| {
            Some((function.file, &function.bytes, 1, self.omission(id)?))
        });
        let gaps =
            self.survey.gaps.iter().map(|gap| (gap.file, &gap.bytes, gap.functions, gap.reason));
        let mut parts: Vec<_> = functions.chain(gaps).collect();
        parts.sort_by_key(|&(file, bytes, ..)| (&self.survey.files[file].source.path, bytes.start));
        let mut taken = HashSet::new();
        let entries = parts.into_iter().map(|(file, bytes, functions, reason)| {
            let source = &self.survey.files[file].source;
            let lines =
                source.code_lines(bytes).filter(|&line| taken.insert((file, line))).count() as u64;
            Unmeasured {
                file: source.path.clone(),
                line: source.line(bytes.start),
                lines,
                functions,
                reason,
            }
        });
        entries.filter(|entry| entry.lines + entry.functions > 0).collect()
    }
}
