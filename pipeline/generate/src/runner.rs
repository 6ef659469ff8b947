//! How sequences are run, and the lines in which a runner is asked and answers.
//!
//! A request is the word `search` or a variant's number, then `|` before each sequence. Calls end
//! with `;`. Each is an operation's number, then `vVARIABLE`, `n` for null or `TYPE:LITERAL` for
//! each argument, then `dVARIABLE` for each that is to be dropped first.
//!
//! An answer has `|` after each sequence. That is `=SHAPE,TYPE,LITERAL` for each call that returned,
//! any number of `#VARIABLE,DIGEST` and `@PROBE`, and `!ENDING,DETAIL` unless all went well.

use std::fmt::Write;

use adequacy_engine::Stop;
use adequacy_model::{Reason, Stage};

use crate::{Api, Argument, Literal, Sequence, TypeId, Variable};

pub trait Runner {
    fn api(&self) -> &Api;

    /// Runs the sequences in turn, up to one that ends the process. It gives at least one result.
    fn run(&mut self, sequences: &[&Sequence], mode: Mode) -> Result<Vec<Execution>, Stop>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// In variant 0, as fast as may be, with digests and probes.
    Search,
    /// With no state from earlier runs. Each variant has a clock, random numbers and hashes of its
    /// own, which are the same each time.
    Fresh { variant: u32 },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Execution {
    /// Of each call that returned.
    pub effects: Vec<Effect>,
    pub ending: Ending,
    /// Of the values that the last call gave or was given. Equal values have equal digests.
    pub digests: Vec<(Variable, u64)>,
    /// The probes that were passed.
    pub probes: Vec<u64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effect {
    /// The ecosystem's word for how the result came: as an error, say, or as null.
    pub shape: String,
    /// The type of the variable that the call left.
    pub variable: Option<TypeId>,
    pub literal: Option<Literal>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Ending {
    #[default]
    Completed,
    /// A call refused its arguments on purpose, with this exception or panic.
    Refused(String),
    /// A possible bug. The same text stands for the same bug.
    Crashed(String),
    /// It tried to exit, to wait, or to use something outside the process.
    LeftProcess,
    /// It passed the limit on steps or memory.
    Exhausted,
    /// It was ended by the clock, in code that counts no steps, or it ended its runner.
    Stalled,
    /// A value was missing, or not of the right type.
    Misfit,
}

impl Mode {
    pub fn request(self, api: &Api, sequences: &[&Sequence]) -> String {
        let mut line = match self {
            Self::Search => "search".to_owned(),
            Self::Fresh { variant } => variant.to_string(),
        };
        for sequence in sequences {
            line.push('|');
            for (dropped, call) in sequence.with_drops(api) {
                _ = write!(line, "{}", call.operation);
                for argument in &call.arguments {
                    _ = match argument {
                        Argument::Literal(of, literal) => write!(line, " {of}:{literal}"),
                        Argument::Variable(variable) => write!(line, " v{variable}"),
                        Argument::Null => write!(line, " n"),
                    };
                }
                dropped.iter().for_each(|variable| _ = write!(line, " d{variable}"));
                line.push(';');
            }
        }
        line
    }
}

impl Execution {
    pub fn ended(ending: Ending) -> Self {
        Self { ending, ..Self::default() }
    }

    /// Reads an answer. `judge` says what it means that a call, given by its position, raised the
    /// detail. The subject shares the runner's process, so nothing in the answer is taken on trust.
    pub fn read_all(
        api: &Api,
        sequences: &[&Sequence],
        answer: &str,
        judge: impl Fn(&Sequence, usize, &str) -> Ending,
    ) -> Vec<Self> {
        let read = |(words, sequence): (&str, &&Sequence)| {
            let execution = Self::read(words, |call, detail| judge(sequence, call, detail));
            let is_sound = |it: &Self| {
                let mut types = it.effects.iter().filter_map(|effect| effect.variable);
                let is_whole = it.effects.len() == sequence.0.len();
                types.all(|of| of < api.types.len()) && (is_whole || it.ending != Ending::Completed)
            };
            execution
                .filter(is_sound)
                .map_or(Self::ended(Ending::Misfit), |it| it.lawful(api, sequence))
        };
        answer.trim_end_matches('|').split('|').zip(sequences).map(read).collect()
    }

    /// A sequence ends at a law that does not hold, as if that had crashed.
    fn lawful(mut self, api: &Api, sequence: &Sequence) -> Self {
        let broken =
            sequence.0.iter().zip(&self.effects).enumerate().find_map(|(at, (call, effect))| {
                let law = api.laws.get(&call.operation)?;
                (effect.literal == Some(Literal::Bool(false))).then_some((at, law))
            });
        if let Some((at, law)) = broken {
            self.effects.truncate(at);
            self.ending = Ending::Crashed(law.title.clone());
        }
        self
    }

    fn read(words: &str, judge: impl Fn(usize, &str) -> Ending) -> Option<Self> {
        let mut execution = Self::default();
        for word in words.split_ascii_whitespace() {
            let (mark, rest) = word.split_at_checked(1)?;
            let mut fields = rest.split(',');
            match (mark, fields.next()?) {
                ("@", probe) => execution.probes.push(probe.parse().ok()?),
                ("=", shape) => execution.effects.push(Effect {
                    shape: shape.to_owned(),
                    variable: fields.next()?.parse().ok(),
                    literal: Literal::from_word(fields.next()?),
                }),
                ("#", variable) => {
                    execution.digests.push((variable.parse().ok()?, fields.next()?.parse().ok()?))
                }
                ("!", "left") => execution.ending = Ending::LeftProcess,
                ("!", "exhausted") => execution.ending = Ending::Exhausted,
                ("!", "stalled") => execution.ending = Ending::Stalled,
                ("!", "raised") => {
                    let detail = hex::decode(fields.next()?).ok()?;
                    execution.ending =
                        judge(execution.effects.len(), &String::from_utf8_lossy(&detail))
                }
                _ => return None,
            }
        }
        Some(execution)
    }

    /// Whether a test can expect this: each call returned, or the last one refused.
    pub(crate) fn is_regular(&self, sequence: &Sequence) -> bool {
        match self.ending {
            Ending::Completed => true,
            Ending::Refused(_) => self.effects.len() + 1 == sequence.0.len(),
            _ => false,
        }
    }
}

/// A suite that was cut short would depend on the machine.
pub fn out_of_time() -> Stop {
    let log = "time ran out during generation; give it more, or a budget of fewer calls";
    Stop::subject(Stage::Generate, Reason::TimeLimit, log)
}

pub(crate) fn run_one(
    runner: &mut impl Runner,
    sequence: &Sequence,
    mode: Mode,
) -> Result<Execution, Stop> {
    Ok(runner.run(&[sequence], mode)?.swap_remove(0))
}
