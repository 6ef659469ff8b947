//! The JVM that describes a module's classes, makes its calls and tries out its tests.

use std::time::Duration;

use adequacy_engine::Stop;
use adequacy_generate::{Api, Ending, Execution, Mode, Sequence, out_of_time};
use adequacy_model::{Reason, Stage};
use adequacy_sandbox::{Answer, Breach, Command, End, Sandbox};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::catalog::Catalog;
use crate::workshop::Workshop;

/// A small heap refuses a huge array at once. Loading classes anew is most of the work, and these
/// have been through a compiler.
const OPTIONS: [&str; 7] = [
    "-Xmx192m",
    "-Xss1m",
    "-XX:-OmitStackTraceInFastThrow",
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "-Djava.awt.headless=true",
];
/// Make every identity hash 1 and parallel streams serial, so that the search depends on neither.
const REPEATABLE: [&str; 3] = [
    "-XX:+UnlockExperimentalVMOptions",
    "-XX:hashCode=2",
    "-Djava.util.concurrent.ForkJoinPool.common.parallelism=0",
];

/// For loops that count no steps, as those of the JDK.
const CLOCK_PER_SEARCH: Duration = Duration::from_secs(3);
const CLOCK: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, PartialEq)]
enum Hashes {
    Constant,
    Random,
}

pub struct Explorer<'a> {
    workshop: &'a Workshop<'a>,
    /// The JVM, and what follows its options.
    java: Command,
    arguments: Vec<String>,
    sandbox: Option<Sandbox>,
    /// Those of the JVM that is up and knows the operations, if one is.
    interpreter: Option<Hashes>,
}

impl<'a> Explorer<'a> {
    pub fn new(workshop: &'a Workshop<'a>, java: Command, arguments: Vec<String>) -> Self {
        Self { workshop, java: java.args(OPTIONS), arguments, sandbox: None, interpreter: None }
    }

    /// Frees the JVM until it is needed again.
    pub fn rest(&mut self) {
        (self.sandbox, self.interpreter) = (None, None);
    }

    /// Starts a JVM that has run nothing yet.
    pub fn restart(&mut self) -> Result<(), Stop> {
        self.start(Hashes::Random)
    }

    fn start(&mut self, hashes: Hashes) -> Result<(), Stop> {
        let options = REPEATABLE.iter().filter(|_| hashes == Hashes::Constant);
        let command = self.java.clone().args(options).args(&self.arguments);
        self.interpreter = None;
        Ok(self.sandbox()?.settle(command)?)
    }

    fn sandbox(&mut self) -> Result<&mut Sandbox, Stop> {
        let sandbox = match self.sandbox.take() {
            Some(sandbox) => sandbox,
            None => self.workshop.tester(&self.workshop.new_state()?)?,
        };
        Ok(self.sandbox.insert(sandbox))
    }

    fn ask(&mut self, line: String, clock: Duration) -> Result<Answer, Stop> {
        let deadline = self.workshop.job.deadline();
        let answer = self.sandbox()?.ask(line, Some(clock), deadline)?;
        if answer.line == Err(End::Stopped(Breach::Deadline)) {
            return Err(out_of_time());
        }
        self.interpreter = self.interpreter.filter(|_| answer.stays);
        Ok(answer)
    }

    /// Gives the JVM's output if it ends without an answer.
    pub fn inquire<T: DeserializeOwned>(
        &mut self,
        request: &Value,
    ) -> Result<Result<T, String>, Stop> {
        let Answer { line, output, .. } = self.ask(request.to_string(), CLOCK)?;
        Ok(line.ok().and_then(|line| serde_json::from_str(&line).ok()).ok_or(output))
    }

    pub fn demand<T: DeserializeOwned>(&mut self, request: &Value) -> Result<T, Stop> {
        self.inquire(request)?
            .map_err(|log| Stop::subject(Stage::Generate, Reason::UnreadableApi, &log))
    }

    pub fn run(
        &mut self,
        catalog: &Catalog,
        sequences: &[&Sequence],
        mode: Mode,
    ) -> Result<Vec<Execution>, Stop> {
        let (hashes, clock) = match mode {
            Mode::Search => (Hashes::Constant, CLOCK_PER_SEARCH),
            Mode::Fresh { variant: 0 } => (Hashes::Constant, CLOCK),
            Mode::Fresh { .. } => (Hashes::Random, CLOCK),
        };
        if self.interpreter != Some(hashes) {
            self.start(hashes)?;
            self.demand::<()>(&interpreter(catalog))?;
            self.interpreter = Some(hashes);
        }
        let api = &catalog.api;
        match self.ask(mode.request(api, sequences), clock)?.line {
            Ok(line) => Ok(Execution::read_all(api, sequences, &line, |it, _, detail| {
                judge(api, it, detail)
            })),
            // The JVM has not said which sequence ended it.
            Err(_) if sequences.len() > 1 => {
                self.run(catalog, &sequences[..sequences.len() / 2], mode)
            }
            Err(_) => Ok(vec![Execution::ended(Ending::Stalled)]),
        }
    }
}

fn interpreter(catalog: &Catalog) -> Value {
    let types = || catalog.types.iter().map(|it| it.name.as_str()).enumerate();
    let literals = types().filter(|&(id, _)| catalog.api.types[id].literal.is_some());
    let classes = types().filter(|(_, name)| catalog.is_own(name));
    json!({ "interpret": {
        "operations": catalog.forms,
        "literals": Value::from_iter(literals.map(|(id, name)| (id.to_string(), name))),
        "classes": Value::from_iter(classes.map(|(id, name)| (name, id))),
    }})
}

/// An exception is a refusal, unless the subject cannot have meant it.
fn judge(api: &Api, sequence: &Sequence, detail: &str) -> Ending {
    let [class, kind, place] = detail.split('\n').collect::<Vec<_>>()[..] else {
        return Ending::Misfit;
    };

    let crash = |place: &str| Ending::Crashed(format!("{place}: {class}"));
    match class.strip_prefix("java.lang.").unwrap_or_default() {
        "OutOfMemoryError" => Ending::Exhausted,
        // Tests use raw types, and `fail` throws an error too.
        "ClassCastException" | "ArrayStoreException" | "Error" | "Throwable" => Ending::Misfit,
        _ if kind == "linkage" || place.is_empty() => Ending::Misfit,
        // Where the stack ends is chance.
        "StackOverflowError" => Ending::Crashed(class.to_owned()),
        "AssertionError" => crash(place),
        "NullPointerException" if !sequence.passes_null(api) => crash(place),
        "ArrayIndexOutOfBoundsException" | "StringIndexOutOfBoundsException"
            if !sequence.passes_integer() =>
        {
            crash(place)
        }
        _ => Ending::Refused(class.to_owned()),
    }
}
