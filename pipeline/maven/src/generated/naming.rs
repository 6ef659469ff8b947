//! Names a module's generated classes so that its own Surefire runs them.

use adequacy_engine::Stop;
use adequacy_model::Generation;

use super::Destination;
use crate::instrument::Instrument;

const PACKAGE: &str = "generated";
/// What stands before and after a class's number. These are Surefire's default forms.
const FORMS: [(&str, &str); 4] = [
    ("AdequacyRandom", "Test"),
    ("AdequacyRandom", "TestCase"),
    ("AdequacyRandom", "Tests"),
    ("TestAdequacyRandom", ""),
];

#[derive(Clone, Copy)]
pub struct Naming {
    pub package: Option<&'static str>,
    form: (&'static str, &'static str),
}

impl Naming {
    pub fn choose(
        instrument: &Instrument,
        Destination { suite, own, .. }: &Destination,
        generation: &mut Generation,
    ) -> Result<Self, Stop> {
        // No other package can name a class of the unnamed one.
        let package = own.iter().all(|(name, _)| name.contains('.')).then_some(PACKAGE);
        let all = FORMS.map(|form| Self { package, form });
        let candidates = all.iter().map(|it| (*it, it.qualified(&it.class(1)))).collect();
        let selected = instrument.select(suite, candidates, |(_, class)| (class, None))?;
        if selected.is_empty() {
            let need = format!("in Surefire's includes for {}, **/AdequacyRandom*", suite.name);
            generation.needs.push(need);
        }
        Ok(selected.first().map_or(all[0], |it| it.0))
    }

    pub fn class(self, part: usize) -> String {
        format!("{}{part}{}", self.form.0, self.form.1)
    }

    pub fn qualified(self, class: &str) -> String {
        self.package.map_or(class.to_owned(), |package| format!("{package}.{class}"))
    }
}
