//! Runs the searches for many errors side by side, so that they share their builds.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::diagnostics::Remark;
use super::suspects::{Search, Suspect};
use crate::instrument::{FunctionId, Survey};

/// After this many builds, a search settles for a group of calls in place of the very one.
const PATIENT_BUILDS: usize = 30;

/// Its maps are by the identity of an error.
#[derive(Default)]
pub struct Inquiry {
    builds: usize,
    searches: BTreeMap<String, Search>,
    first_seen: HashMap<String, usize>,
    /// The searches whose error went as another came, which may be the same one in a new guise.
    doubtful: HashSet<String>,
}

/// The cause of an error, and the error's code if that cause is certain.
pub struct Conviction(pub Suspect, pub Option<String>);

impl Inquiry {
    /// What to leave out of the next build.
    pub fn trials(&self) -> HashSet<Suspect> {
        self.searches.values().flat_map(Search::trial).copied().collect()
    }

    pub fn is_over(&self) -> bool {
        self.searches.is_empty()
    }

    pub fn is_hopeless(&self) -> bool {
        self.searches.values().any(Search::is_hopeless)
    }

    /// Learns from a build that had these errors of unknown cause, and perhaps `others`.
    pub fn weigh(&mut self, survey: &Survey, errors: &[Remark], others: bool) -> Vec<Conviction> {
        self.builds += 1;
        let present: HashSet<_> = errors.iter().map(|error| &error.identity).collect();
        if self.is_over() {
            self.first_seen.retain(|identity, _| present.contains(identity));
        }
        let seen = present
            .iter()
            .map(|&error| *self.first_seen.entry(error.clone()).or_insert(self.builds));
        let newest = seen.max();
        let mut convictions = Vec::new();
        self.searches.retain(|identity, search| {
            if present.contains(identity) {
                search.error_stayed(self.builds);
                return true;
            }
            // An error may hide older ones, as one in a type hides those in borrowing.
            if newest > Some(search.since) {
                self.doubtful.extend(search.home.map(|_| identity.clone()));
                return true;
            } else if others {
                return true;
            } else if self.doubtful.remove(identity) {
                return false;
            }
            let causes = search.error_went(survey, self.builds > PATIENT_BUILDS);
            let code = search.code.clone().filter(|_| causes.len() == 1);
            convictions.extend(causes.iter().map(|&cause| Conviction(cause, code.clone())));
            causes.is_empty()
        });
        convictions
    }

    /// Starts on the errors whose turn it is. Those of one function may share a cause, so they take
    /// turns: the trial that cures one would otherwise convict the suspect of another.
    pub fn open(
        &mut self,
        survey: &Survey,
        errors: &[Remark],
        just_changed: &HashSet<FunctionId>,
        active: impl Fn(Suspect) -> bool,
    ) {
        for error in errors {
            if self.searches.contains_key(&error.identity) {
                continue;
            }
            let search = Search::new(survey, error, self.builds, &active);
            let goes_first = |open: &Search| {
                open.since >= self.first_seen[&error.identity] || open.last_stayed == self.builds
            };
            let waits = search.home.is_some_and(|home| {
                let mut neighbours = self.searches.values().filter(|open| open.home == Some(home));
                just_changed.contains(&home) || neighbours.any(goes_first)
            });
            if !waits {
                self.searches.insert(error.identity.clone(), search);
            }
        }
    }
}
