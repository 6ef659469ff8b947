//! Feedback-directed random search (Pacheco, Lahiri, Ernst and Ball, ICSE 2007): each new sequence
//! is run at once, and what it did decides whether it is built on.

use std::collections::{BTreeMap, HashMap, HashSet, btree_map};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::Rc;

use adequacy_engine::Stop;
use adequacy_model::{Obstacle, RandomSettings, Uncalled};

use crate::composer::Composer;
use crate::ownership::Ownership;
use crate::pool::Typed;
use crate::runner::run_one;
use crate::{Api, Ending, Execution, Law, Mode, OperationId, Role, Runner, Sequence, TypeId};

/// Sequences that pass only probes which this many have passed before are not kept for selection.
const CANDIDATES_PER_PROBE: u32 = 16;
/// Attempts that give nothing new to run are cheap, but must come to an end.
const IDLE_ATTEMPTS_PER_CALL: u64 = 4;

/// How often an operation is tried in vain for a first value of its type, ahead of the others.
const PATIENCE: u64 = 400;

#[derive(Default)]
pub struct Findings {
    pub sequences: u64,
    /// Sequences that a test could be made of.
    pub candidates: Vec<Candidate>,
    /// The shortest sequence for each crash.
    pub crashes: BTreeMap<String, Sequence>,
    /// Likewise for the sequences that end in a law, by its title and the crash.
    pub broken: BTreeMap<(String, String), Sequence>,
    /// For each law, how many sequences met it, did not, and did not finish.
    pub cases: HashMap<OperationId, [u64; 3]>,
    /// For each operation that was tried: nothing if it returned or refused, else why it did not.
    tried: HashMap<OperationId, Option<Obstacle>>,
}

pub struct Candidate {
    pub sequence: Sequence,
    /// The probes that it passed, and one for its last function's returning or refusing.
    pub probes: Vec<u64>,
}

struct Search {
    feedback: bool,
    composer: Composer,
    actions: Vec<OperationId>,
    /// The contracts and the oracles, as far as there are any. Each kind has the same share.
    laws: Vec<Vec<OperationId>>,
    /// By operation: how much has been spent on it since it last passed a new probe.
    barren: Vec<u64>,
    /// Operations that have been run, but whose type of result had no value yet.
    wanted: Vec<OperationId>,
    /// Positions among the candidates of those that passed a new probe.
    novel: Vec<usize>,
    passes: HashMap<u64, u32>,
    values: HashSet<(TypeId, u64)>,
    findings: Findings,
}

/// `progress` is told how many calls have been spent.
pub fn search(
    runner: &mut impl Runner,
    seed: u64,
    RandomSettings { calls, feedback }: RandomSettings,
    progress: impl Fn(u64),
) -> Result<Findings, Stop> {
    let api = runner.api();
    let laws = [false, true].map(|is_oracle| {
        let kind = api.laws_in_force().filter(|(_, law)| law.claim.is_some() == is_oracle);
        Vec::from_iter(kind.map(|(id, _)| id))
    });
    let mut search = Search {
        laws: laws.into_iter().filter(|kind| !kind.is_empty()).collect(),
        feedback,
        composer: Composer::new(api, seed),
        actions: api.actions().collect(),
        barren: vec![0; api.operations.len()],
        wanted: Vec::new(),
        novel: Vec::new(),
        passes: HashMap::new(),
        values: HashSet::new(),
        findings: Findings::default(),
    };
    let (mut spent, mut idle, mut seen) = (0, 0, HashSet::new());
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    while spent + idle / IDLE_ATTEMPTS_PER_CALL < calls && !search.actions.is_empty() {
        match search.propose(runner.api()).filter(|it| seen.insert(hasher.hash_one(it))) {
            None => idle += 1,
            Some(sequence) => {
                let execution = run_one(runner, &sequence, Mode::Search)?;
                spent += sequence.0.len() as u64;
                spent += surcharge(&execution.ending);
                search.learn(runner.api(), sequence, execution);
                progress(spent.min(calls));
            }
        }
    }
    Ok(search.findings)
}

/// In calls. A sequence that passes a limit takes as long as many others.
fn surcharge(ending: &Ending) -> u64 {
    match ending {
        Ending::Exhausted => 50,
        Ending::Stalled => 2000,
        _ => 0,
    }
}

impl Search {
    fn propose(&mut self, api: &Api) -> Option<Sequence> {
        let random = &mut self.composer.random;
        if !self.novel.is_empty() && random.u8(..5) < 2 {
            // Later finds are deeper in the code.
            let position = *random.choice(&self.novel)?.max(random.choice(&self.novel)?);
            return self.composer.vary(api, &self.findings.candidates[position].sequence);
        }
        // All that takes such a value waits for the first.
        let is_wanted = |&id: &OperationId| {
            self.barren[id] < PATIENCE
                && api.operations[id].result.is_some_and(|of| !self.composer.pool.has(of))
        };
        let turns_to_wanted = random.u8(..4) == 0;
        if turns_to_wanted {
            self.wanted.retain(is_wanted);
        }
        let field = if turns_to_wanted && !self.wanted.is_empty() {
            &self.wanted
        } else if !self.laws.is_empty() && random.bool() {
            random.choice(&self.laws)?
        } else {
            &self.actions
        };
        let rivals = (0..if self.feedback { 3 } else { 1 }).filter_map(|_| random.choice(field));
        let operation = *rivals.min_by_key(|&&operation| self.barren[operation])?;
        self.barren[operation] += 1;
        self.composer.extend(api, operation)
    }

    fn learn(&mut self, api: &Api, sequence: Sequence, mut execution: Execution) {
        self.findings.note(&sequence, &execution);
        let Some(last) = sequence.0.last().map(|call| call.operation) else { return };
        let (mut is_novel, mut is_rare) = (false, false);
        let mut probes = std::mem::take(&mut execution.probes);
        let is_law = api.laws.contains_key(&last);
        if is_law {
            self.findings.note_case((last, &api.laws[&last]), &sequence, &execution.ending);
            // Each law is to be checked on all the code that it reaches, whatever else has.
            probes.push(u64::MAX);
            probes
                .iter_mut()
                .for_each(|it| *it ^= (last as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        }
        if execution.is_regular(&sequence) && (!is_law || execution.ending == Ending::Completed) {
            // Code inside macros has no probes.
            let outcome = 2 * last as u64 + u64::from(execution.ending == Ending::Completed);
            probes.extend(api.operations[last].function.map(|_| !outcome));
            probes.sort_unstable();
            probes.dedup();
            for &probe in &probes {
                let passes = self.passes.entry(probe).or_default();
                is_novel |= *passes == 0;
                is_rare |= *passes < CANDIDATES_PER_PROBE;
                *passes += 1;
            }
        }
        if is_novel && self.feedback {
            self.barren[last] = 0;
            self.novel.push(self.findings.candidates.len());
        }
        self.barren[last] += surcharge(&execution.ending) / 10;
        if self.feedback && execution.is_regular(&sequence) && !self.wanted.contains(&last) {
            self.wanted.push(last);
        }
        if is_rare {
            self.findings.candidates.push(Candidate { sequence: sequence.clone(), probes });
        }
        if is_law {
            return;
        }
        if !self.feedback {
            let types =
                sequence.0.iter().map(|call| api.operations[call.operation].result).collect();
            self.offer(api, Typed { sequence, types }, &[], false);
        } else if execution.ending == Ending::Completed {
            let result = execution.effects.last().and_then(|effect| effect.literal.as_ref());
            result.inspect(|literal| self.composer.inputs.learn(literal));
            let types = execution.effects.iter().map(|effect| effect.variable).collect();
            self.offer(api, Typed { sequence, types }, &execution.digests, is_novel);
        }
    }

    /// Puts what the last call made or changed into the pool, unless an equal value is there.
    fn offer(&mut self, api: &Api, typed: Typed, digests: &[(usize, u64)], is_novel: bool) {
        let Some(ownership) = Ownership::after(api, &typed.sequence) else { return };
        let (last, typed) = (typed.types.len() - 1, Rc::new(typed));
        for variable in typed.sequence.0[last].changed(api).chain([last]) {
            let is_usable =
                ownership.is_alive(variable) && !typed.sequence.0[variable].stands_in(api);
            let Some(of) = typed.types[variable].filter(|_| is_usable) else { continue };
            let digest = digests.iter().find(|digest| digest.0 == variable);
            let is_new = digest.is_none_or(|&(_, digest)| self.values.insert((of, digest)));
            // A digest may miss a part of a value. A getter's receiver is as it was, though.
            if is_new || is_novel && variable == last {
                self.composer.pool.add(api, of, (typed.clone(), variable), is_novel);
            }
        }
    }
}

impl Findings {
    fn note_case(&mut self, (id, law): (OperationId, &Law), sequence: &Sequence, ending: &Ending) {
        let [passed, failed, unfinished] = self.cases.entry(id).or_default();
        match ending {
            Ending::Completed => *passed += 1,
            Ending::Crashed(crash) => {
                *failed += 1;
                keep_shortest(self.broken.entry((law.title.clone(), crash.clone())), sequence);
            }
            Ending::Exhausted | Ending::Stalled | Ending::LeftProcess => *unfinished += 1,
            Ending::Refused(_) | Ending::Misfit => {}
        }
    }

    fn note(&mut self, sequence: &Sequence, execution: &Execution) {
        self.sequences += 1;
        let returned = execution.effects.len().min(sequence.0.len());
        self.tried.extend(sequence.0[..returned].iter().map(|call| (call.operation, None)));
        // A process that was ended has told nothing, and its last call is the new one.
        let is_told = matches!(execution.ending, Ending::Refused(_)) || returned > 0;
        let failed = if is_told { sequence.0.get(returned) } else { sequence.0.last() };
        let Some(call) = failed else { return };
        let obstacle = match &execution.ending {
            Ending::Completed | Ending::Misfit => return,
            Ending::Refused(_) => {
                self.tried.insert(call.operation, None);
                return;
            }
            Ending::LeftProcess => Obstacle::LeavesProcess,
            Ending::Exhausted | Ending::Stalled => Obstacle::NeverReturns,
            Ending::Crashed(crash) => {
                keep_shortest(self.crashes.entry(crash.clone()), sequence);
                Obstacle::NeverReturns
            }
        };
        self.tried.entry(call.operation).or_insert(Some(obstacle));
    }

    pub fn uncalled(&self, api: &Api) -> Vec<Uncalled> {
        let mut tried = vec![Vec::new(); api.functions.len()];
        for (id, operation) in api.operations.iter().enumerate() {
            if let Some(function) = operation.function.filter(|_| operation.role != Role::Withdrawn)
            {
                tried[function]
                    .push(self.tried.get(&id).copied().unwrap_or(Some(Obstacle::NoArguments)));
            }
        }
        let called = |tried: &Vec<Option<Obstacle>>| tried.contains(&None);
        let uncalled = api.functions.iter().zip(tried).filter(|(_, tried)| !called(tried));
        // Later obstacles are those of operations that got further.
        let uncalled = uncalled.map(|(function, tried)| Uncalled {
            name: function.name.clone(),
            reason: tried.into_iter().flatten().max().unwrap_or(function.obstacle),
        });
        uncalled.collect()
    }
}

fn keep_shortest<K: Ord>(entry: btree_map::Entry<K, Sequence>, sequence: &Sequence) {
    let known = entry.or_insert_with(|| sequence.clone());
    if sequence.0.len() < known.0.len() {
        *known = sequence.clone();
    }
}
