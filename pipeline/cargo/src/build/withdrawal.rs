//! Builds the instrumented subject, withdrawing what does not compile until the rest does.

use std::collections::{BTreeMap, HashMap, HashSet};

use adequacy_engine::Stop;
use adequacy_model::{Operator, Reason, Stage, UnmeasuredReason};
use adequacy_sandbox::Sandbox;

use super::compiler::{Build, Compiler, errors};
use super::diagnostics::{Locator, Remark};
use super::suspects::{NOT_CONST, Search, Suspect, named_constants};
use crate::instrument::{FunctionId, Owner, Rendered, SiteId, Survey};
use crate::source::Sources;

const MAX_BUILDS: usize = 60;

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    /// It is in the build, in this form.
    Spliced(u8),
    /// The change itself does not compile.
    Unviable,
    /// The change may compile, but not behind a switch.
    Withdrawn,
}

/// What of a survey is in the build.
pub struct Instrumentation<'a> {
    pub survey: &'a Survey,
    pub sources: Sources<'a>,
    pub fates: Vec<Fate>,
    /// The functions that are left as they were, and why.
    pub plain: HashMap<FunctionId, UnmeasuredReason>,
    /// The functions whose probes the compiler has seen.
    pub entered: HashSet<FunctionId>,
    /// What the compiler has said of the type of each returned value.
    pub notes: HashMap<SiteId, String>,
    rendered: Vec<Rendered>,
    searches: BTreeMap<String, Search>,
}

impl<'a> Instrumentation<'a> {
    pub fn new(survey: &'a Survey, sources: Sources<'a>) -> Self {
        let fate = |forms| if forms == 0 { Fate::Withdrawn } else { Fate::Spliced(0) };
        let functions = survey.functions.iter().enumerate();
        let in_compiler = functions.filter(|(_, function)| function.compile_time);
        Self {
            survey,
            sources,
            fates: survey.sites.iter().map(|site| fate(site.forms)).collect(),
            plain: in_compiler.map(|(id, _)| (id, UnmeasuredReason::CompileTime)).collect(),
            entered: HashSet::new(),
            notes: HashMap::new(),
            rendered: survey.files.iter().map(|file| Rendered::new(file, |_| false)).collect(),
            searches: BTreeMap::new(),
        }
    }

    pub fn build(&mut self, compiler: &Compiler, sandbox: &mut Sandbox) -> Result<(), Stop> {
        self.write(compiler, sandbox)?;
        let mut log = String::new();
        for round in 0..MAX_BUILDS {
            let build = compiler.build()?;
            let (errors, warnings) = self.remarks(compiler, &build);
            if std::env::var_os("ADQ_DEBUG").is_some() {
                eprintln!(
                    "round {round} {:?} errors {} searches {}",
                    compiler.workshop.job.deadline - std::time::Instant::now(),
                    errors.len(),
                    self.searches.len()
                );
                for e in &errors {
                    if self.plainly_at_fault(e).is_empty() {
                        eprintln!("   {} {:.100}", e.identity, e.message);
                    }
                }
            } //DEBUG
            self.withdraw(errors, round);
            log = build.log;
            if self.searches.values().any(Search::is_hopeless) {
                break;
            } else if !self.write(compiler, sandbox)? && build.succeeded && self.searches.is_empty()
            {
                self.take_notes(&warnings);
                return Ok(());
            }
        }
        Err(Stop::subject(Stage::Instrument, Reason::InstrumentedBuildFailed, &log))
    }

    /// Gives its `const` back to the function that an error names, and tells whether there was one.
    pub fn restore_constant(&mut self, message: &str) -> bool {
        let mut named = named_constants(self.survey, message);
        let function = named.find(|function| !self.plain.contains_key(function));
        function.is_some_and(|id| self.plain.insert(id, UnmeasuredReason::CompileTime).is_none())
    }

    /// Writes the files whose text is to change, and tells whether there were any.
    fn write(&mut self, compiler: &Compiler, sandbox: &mut Sandbox) -> Result<bool, Stop> {
        let parked: HashSet<_> = self.searches.values().flat_map(Search::trial).copied().collect();
        let probed = |id| !self.plain.contains_key(&id) && !parked.contains(&Suspect::Function(id));
        let wanted = |owner| match owner {
            Owner::Probe(function) => probed(function),
            Owner::Site { site, form, .. } => {
                self.fates[site] == Fate::Spliced(form)
                    && !parked.contains(&Suspect::Site(site))
                    && probed(self.survey.sites[site].function)
            }
        };
        let mut changed = false;
        for (file, old) in self.survey.files.iter().zip(&mut self.rendered) {
            let new = Rendered::new(file, wanted);
            if new.text != old.text {
                sandbox
                    .write(&compiler.workshop.subject.inside.join(&file.source.path), &new.text)?;
                changed = true;
            }
            *old = new;
        }
        Ok(changed)
    }

    fn remarks(&self, compiler: &Compiler, build: &Build) -> (Vec<Remark>, Vec<Remark>) {
        let (survey, rendered, sources) = (self.survey, &self.rendered[..], self.sources);
        let inside = &compiler.workshop.subject.inside;
        let mut locator = Locator { survey, rendered, sources, inside, files: HashMap::new() };
        if build.succeeded {
            return (
                vec![],
                build.messages.iter().map(|said| locator.remark(&said.message)).collect(),
            );
        }
        let placed = errors(&build.messages).filter(|error| !error.message.spans.is_empty());
        let mut errors: Vec<_> = placed.map(|error| locator.remark(&error.message)).collect();
        if errors.is_empty() {
            // The linker, a build script or the compiler itself has failed.
            let (message, identity) = Default::default();
            errors.push(Remark { code: None, message, places: vec![], identity });
        }
        (errors, vec![])
    }

    fn withdraw(&mut self, errors: Vec<Remark>, round: usize) {
        let mut blamed = HashMap::new();
        let mut unexplained = HashMap::new();
        for error in errors {
            let sites = self.plainly_at_fault(&error);
            if sites.is_empty() {
                unexplained.insert(error.identity.clone(), error);
            }
            blamed.extend(sites);
        }
        // An error may hide older ones, as one in a type hides those in borrowing.
        let since = |identity| self.searches.get(identity).map_or(round, |search| search.since);
        let newest =
            unexplained.keys().map(since).chain((!blamed.is_empty()).then_some(round)).max();
        let mut convicted = Vec::new();
        self.searches.retain(|identity, search| {
            if unexplained.remove(identity).is_some() {
                search.error_stayed();
            } else if newest.is_none_or(|newest| newest <= search.since)
                && let Some(cause) = search.error_went()
            {
                convicted.push((cause, search.code.clone()));
                return false;
            }
            true
        });
        for (cause, code) in convicted {
            match cause {
                Suspect::Site(site) => {
                    _ = blamed.insert(site, self.fate_of_cause(site, code.is_some()))
                }
                Suspect::Function(function) => {
                    let reason = match code.as_deref() {
                        Some(NOT_CONST) => UnmeasuredReason::CompileTime,
                        _ => UnmeasuredReason::NotInstrumentable,
                    };
                    self.plain.insert(function, reason);
                }
            }
        }
        for (identity, error) in unexplained {
            // An error beside a mutant's own may be no more than its echo.
            let echo =
                |site: &SiteId| self.lies_in_function(&error, self.survey.sites[*site].function);
            if !blamed.keys().any(echo) {
                let search =
                    Search::new(self.survey, &error, round, |suspect| self.is_active(suspect));
                self.searches.insert(identity, search);
            }
        }
        for (site, last_fate) in blamed {
            self.fates[site] = match self.fates[site] {
                Fate::Spliced(form) if form + 1 < self.survey.sites[site].forms => {
                    Fate::Spliced(form + 1)
                }
                Fate::Spliced(_) => last_fate,
                settled => settled,
            };
        }
    }

    /// The sites that an error points at, each with its fate should it have no other form.
    fn plainly_at_fault(&self, error: &Remark) -> Vec<(SiteId, Fate)> {
        if let Some(place) = error.places.first().filter(|place| place.primary)
            && let Some(Owner::Site { site, mutated: true, .. }) = place.owners[0]
        {
            return vec![(site, Fate::Unviable)];
        }
        // A constant expression behind `&` lives for ever, but not with a switch in it.
        let short_lived = matches!(error.code.as_deref(), Some("E0515" | "E0716"));
        let shortest =
            error.places.iter().filter(|_| short_lived).min_by_key(|place| place.bytes.len());
        let Some(place) = shortest else { return Vec::new() };
        let inside = self.survey.sites.iter().enumerate().filter(|&(id, site)| {
            matches!(site.operator, Operator::Math | Operator::InvertNegs | Operator::DeleteNot)
                && self.is_active(Suspect::Site(id))
                && self.survey.functions[site.function].file == place.file
                && place.bytes.start <= site.bytes.start
                && site.bytes.end <= place.bytes.end
        });
        inside.map(|(id, _)| (id, Fate::Withdrawn)).collect()
    }

    /// A call behind a switch breaks types and borrows just as its removal does. An error with no
    /// code is one of syntax: the call is a macro that cannot stand behind a switch.
    fn fate_of_cause(&self, site: SiteId, error_has_code: bool) -> Fate {
        match self.survey.sites[site].operator {
            Operator::VoidMethodCalls if error_has_code => Fate::Unviable,
            _ => Fate::Withdrawn,
        }
    }

    fn lies_in_function(&self, error: &Remark, function: FunctionId) -> bool {
        let function = &self.survey.functions[function];
        let mut places = error.places.iter().filter(|place| place.file == function.file);
        error.code.as_deref() == Some("E0282")
            && places.any(|place| function.bytes.contains(&place.bytes.start))
    }

    fn is_active(&self, suspect: Suspect) -> bool {
        match suspect {
            Suspect::Function(function) => !self.plain.contains_key(&function),
            Suspect::Site(site) => matches!(self.fates[site], Fate::Spliced(_)),
        }
    }

    fn take_notes(&mut self, warnings: &[Remark]) {
        self.entered.clear();
        self.notes.clear();
        for warning in warnings {
            let note = warning.message.rsplit_once("adequacy:").map(|(_, note)| note);
            let unreachable = warning.code.as_deref() == Some("unreachable_code");
            match (warning.places.first().and_then(|place| place.owners[0]), note) {
                (Some(Owner::Probe(function)), Some(_)) => _ = self.entered.insert(function),
                (Some(Owner::Site { site, .. }), Some(note)) => {
                    self.notes.entry(site).or_insert_with(|| note.to_owned());
                }
                // The value is never there to be replaced, as that of `bail!` or `exit`.
                (Some(Owner::Site { site, mutated: true, .. }), None) if unreachable => {
                    self.notes.insert(site, "never".to_owned());
                }
                _ => {}
            }
        }
    }
}
