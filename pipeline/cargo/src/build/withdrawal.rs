//! Builds the instrumented subject, withdrawing what does not compile until the rest does.

use std::collections::{HashMap, HashSet};

use adequacy_engine::Stop;
use adequacy_model::{Reason, Stage, UnmeasuredReason};
use adequacy_sandbox::Sandbox;

use super::blame::{fate_when_convicted, plainly_at_fault};
use super::compiler::{Build, Compiler};
use super::diagnostics::{Locator, Remark};
use super::inquiry::{Conviction, Inquiry};
use super::suspects::{NOT_CONST, Suspect, named_constants};
use crate::instrument::{FunctionId, Owner, Rendered, SiteId, Survey};
use crate::source::Sources;

const MAX_BUILDS: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    /// It is in the build, in this form.
    Spliced(u8),
    /// The change itself does not compile.
    Unviable,
    /// The change may compile, but not behind a switch.
    Withdrawn,
}

impl Fate {
    pub fn is_spliced(self) -> bool {
        matches!(self, Self::Spliced(_))
    }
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
    inquiry: Inquiry,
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
            inquiry: Inquiry::default(),
        }
    }

    pub fn build(&mut self, compiler: &Compiler, sandbox: &mut Sandbox) -> Result<(), Stop> {
        self.write(compiler, sandbox)?;
        let mut log = String::new();
        for _ in 0..MAX_BUILDS {
            let build = compiler.build()?;
            let (errors, warnings) = self.remarks(compiler, &build);
            self.withdraw(errors);
            log = build.log;
            if self.inquiry.is_hopeless() {
                break;
            } else if !self.write(compiler, sandbox)? && build.succeeded && self.inquiry.is_over() {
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
        let parked = self.inquiry.trials();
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
            return (vec![], build.warnings.iter().map(|said| locator.remark(said)).collect());
        }
        let placed = build.errors.iter().filter(|error| !error.message.spans.is_empty());
        let mut errors: Vec<_> = placed.map(|error| locator.remark(&error.message)).collect();
        if errors.is_empty() {
            // The linker, a build script or the compiler itself has failed.
            let (message, identity) = Default::default();
            errors.push(Remark { code: None, message, places: vec![], identity });
        }
        (errors, vec![])
    }

    fn withdraw(&mut self, errors: Vec<Remark>) {
        let Self { survey, fates, plain, inquiry, .. } = self;
        let (mut blamed, mut unexplained) = (HashMap::new(), Vec::new());
        for error in errors {
            match plainly_at_fault(survey, fates, &error) {
                sites if sites.is_empty() => unexplained.push(error),
                sites => blamed.extend(sites),
            }
        }
        for Conviction(cause, code) in inquiry.weigh(survey, &unexplained, !blamed.is_empty()) {
            match (cause, code.as_deref()) {
                (Suspect::Site(site), code) => {
                    _ = blamed.insert(site, fate_when_convicted(&survey.sites[site], code))
                }
                (Suspect::Function(id), Some(NOT_CONST)) => {
                    _ = plain.insert(id, UnmeasuredReason::CompileTime)
                }
                (Suspect::Function(id), _) => {
                    _ = plain.insert(id, UnmeasuredReason::NotInstrumentable)
                }
            }
        }
        for (&site, &last_fate) in &blamed {
            if let Fate::Spliced(form) = fates[site] {
                let has_another = form + 1 < survey.sites[site].forms;
                fates[site] = if has_another { Fate::Spliced(form + 1) } else { last_fate };
            }
        }
        let changed = blamed.keys().map(|&site| survey.sites[site].function).collect();
        inquiry.open(survey, &unexplained, &changed, |suspect| match suspect {
            Suspect::Function(function) => !plain.contains_key(&function),
            Suspect::Site(site) => fates[site].is_spliced(),
        });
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
                    // Under `cfg(test)` a type may be another. Whichever build ends first, an edit must fit both.
                    let rank =
                        |note: &str| (note == "never", note.starts_with("no-"), note.to_owned());
                    if self.notes.get(&site).is_none_or(|known| rank(known) < rank(note)) {
                        self.notes.insert(site, note.to_owned());
                    }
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
