//! Reads off an error which sites cause it, where that is plain.

use adequacy_model::Operator;

use super::Fate;
use super::diagnostics::{Location, Remark};
use crate::instrument::{Owner, Site, SiteId, Survey};

/// The sites at fault among those in the build, each with its fate should it have no other form.
pub fn plainly_at_fault(survey: &Survey, fates: &[Fate], error: &Remark) -> Vec<(SiteId, Fate)> {
    // An unmet bound is reported at the argument, with the call as a second place.
    let unmet_bound = error.code.as_deref() == Some("E0277");
    let mut pointed = error.places.iter().filter(|place| place.primary || unmet_bound);
    if let Some(Owner::Site { site, form, .. }) = pointed.find_map(|place| {
        place.owners[0].filter(|owner| matches!(owner, Owner::Site { mutated: true, .. }))
    }) {
        // These forms fail for reasons of their own, such as two types that a switch cannot join.
        let undecided = matches!(
            (survey.sites[site].operator, form),
            (Operator::Returns, 0) | (Operator::InvertNegs | Operator::DeleteNot, 1)
        );
        return vec![(site, if undecided { Fate::Withdrawn } else { Fate::Unviable })];
    }

    let sites_where = |fate, holds: &dyn Fn(&Site, &Location) -> bool, places: &[&Location]| {
        let spliced = survey.sites.iter().enumerate().filter(|&(id, _)| fates[id].is_spliced());
        let found = spliced.filter(|(_, site)| {
            let file = survey.functions[site.function].file;
            places.iter().any(|place| place.file == file && holds(site, place))
        });
        found.map(|(id, _)| (id, fate)).collect()
    };
    let places: Vec<_> = error.places.iter().collect();
    match error.code.as_deref() {
        // A macro that expands to statements, or to nothing, cannot stand in parentheses.
        None => {
            let is_the_call = |site: &Site, place: &Location| {
                site.call.is_some()
                    && place.bytes.start == site.bytes.start
                    && site.bytes.end.abs_diff(place.bytes.end) <= ";".len()
            };
            sites_where(Fate::Withdrawn, &is_the_call, &places)
        }
        // A block lacks a value, since its last call, which never returns, may now be skipped.
        Some("E0308") => {
            let ends_it = |site: &Site, place: &Location| {
                let rest =
                    survey.files[place.file].source.text.get(site.bytes.end..place.bytes.end);
                site.ends_block()
                    && place.primary
                    && rest.is_some_and(|rest| matches!(rest.trim(), "" | "}"))
            };
            sites_where(Fate::Unviable, &ends_it, &places)
        }
        // A constant expression behind `&` lives for ever, but not with a switch in it.
        Some("E0515" | "E0716") => {
            let is_inside = |site: &Site, place: &Location| {
                matches!(site.operator, Operator::Math | Operator::InvertNegs | Operator::DeleteNot)
                    && place.bytes.start <= site.bytes.start
                    && site.bytes.end <= place.bytes.end
            };
            let temporary = places.iter().copied().min_by_key(|place| place.bytes.len());
            sites_where(Fate::Withdrawn, &is_inside, temporary.as_slice())
        }
        _ => Vec::new(),
    }
}

/// The fate of a site that a search has found to cause an error.
pub fn fate_when_convicted(site: &Site, error_code: Option<&str>) -> Fate {
    // Skipping a call breaks types and borrows just as removing it does. But macros may assign and
    // jump, so that an error needs two switches together, which no edit has.
    let as_an_edit = site.call.is_some_and(|call| call.ends_block || !call.is_macro);
    if as_an_edit && error_code.is_some() { Fate::Unviable } else { Fate::Withdrawn }
}
