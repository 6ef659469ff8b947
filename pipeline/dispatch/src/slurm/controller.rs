//! Keeps a job in Slurm for each task, until its measurement is stored.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{self, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, mem, thread};

use adequacy_model::{Checksum, Store, write_atomically};

use super::batch::{Batch, Order, SUBCOMMAND};
use super::client::{Client, Job, Site};
use crate::log::last_entry;
use crate::study::{Faults, Run};
use crate::{Error, Event, Ledger, Task, slurm};

const SCRIPT: &str = include_str!("job.sh");
/// A task is given up after so many jobs in a row that neither finish it nor add a verdict.
const FRUITLESS_JOBS: usize = 3;
/// How long Slurm may refuse, or not answer, since jobs of the study were last seen.
const PATIENCE: Duration = Duration::from_mins(30);

struct Controller<'a> {
    run: Run<'a>,
    ledger: Ledger,
    client: Client,
    /// By the names of their tasks.
    open: BTreeMap<String, Open>,
    /// The orders of each batch that has been read.
    batches: HashMap<String, Vec<Order>>,
    jobs_seen: Option<Instant>,
    faults: Faults,
}

struct Open {
    order: Order,
    /// How far it was when its job was submitted or found. None while it has no job.
    before: Option<Traces>,
    fruitless_jobs: usize,
}

/// The lengths of a task's files.
#[derive(Clone, Copy)]
struct Traces {
    log: u64,
    journal: u64,
}

pub(crate) fn execute(run: Run, tasks: Receiver<Task>) -> Result<Faults, Error> {
    let (ledger, client) = (Ledger::of(run.store), Client::of(run.store)?);
    let (open, batches, jobs_seen, faults) = Default::default();
    let mut controller = Controller { run, ledger, client, open, batches, jobs_seen, faults };
    let (started, mut complaint) = (Instant::now(), String::new());
    let mut pause = Duration::ZERO;
    loop {
        let is_complete = controller.receive(&tasks, pause)?;
        if is_complete && controller.open.is_empty() {
            return Ok(controller.faults);
        }
        match controller.poll(is_complete) {
            Err(Error::Slurm(refusal))
                if controller.jobs_seen.is_some_and(|it| it.elapsed() < PATIENCE) =>
            {
                let notice = format!("{refusal}\nThe jobs go on, and it will be asked again.");
                if mem::replace(&mut complaint, notice) != complaint {
                    (run.observe)(Event::Notice(&complaint));
                }
            }
            polled => polled?,
        }
        // Others share Slurm's controller, and a long study is in no hurry.
        pause = (started.elapsed() / 20).clamp(Duration::from_secs(1), Duration::from_mins(1));
    }
}

impl Controller<'_> {
    /// Takes in tasks for as long as `pause`, and tells whether there will be no more.
    fn receive(&mut self, tasks: &Receiver<Task>, pause: Duration) -> Result<bool, Error> {
        let until = Instant::now() + pause.max(Duration::from_secs(1));
        loop {
            match tasks.recv_timeout(until.saturating_duration_since(Instant::now())) {
                Ok(task) => {
                    let (name, provenance) = (task.name(), task.provenance(self.run.machine)?);
                    let order = Order { task, provenance };
                    self.open.insert(name, Open { order, before: None, fruitless_jobs: 0 });
                }
                Err(RecvTimeoutError::Timeout) => return Ok(false),
                Err(RecvTimeoutError::Disconnected) => {
                    if !self.open.is_empty() {
                        thread::sleep(pause);
                    }
                    return Ok(true);
                }
            }
        }
    }

    fn poll(&mut self, is_complete: bool) -> Result<(), Error> {
        if self.open.is_empty() {
            return Ok(());
        }
        let jobs = self.client.jobs()?;
        if !jobs.is_empty() {
            self.jobs_seen = Some(Instant::now());
        }
        self.forget_batches_beside(&jobs)?;
        let with_job = self.adopt(&jobs)?;
        let gone = self
            .open
            .iter()
            .filter(|(name, open)| open.before.is_some() && !with_job.contains(*name));
        for name in Vec::from_iter(gone.map(|(name, _)| name.clone())) {
            self.conclude(name)?;
        }

        let due = self.open.iter().filter(|(_, open)| open.before.is_none());
        let due = Vec::from_iter(due.map(|(name, _)| name.clone()));
        if due.is_empty() {
            return Ok(());
        }
        let site = self.client.site()?;
        let size = self
            .run
            .study
            .run
            .slurm
            .array_size
            .map_or(site.array_size, |it| it.min(site.array_size));
        let mut arrays = BTreeSet::from_iter(jobs.into_iter().map(|job| job.array));
        for names in due.chunks(size.get()) {
            // While the harvest brings more, an array fills up, unless the cluster would stand idle.
            if is_complete || names.len() == size.get() || arrays.is_empty() {
                arrays.insert(self.submit(&site, names, &arrays)?);
            }
        }
        Ok(())
    }

    /// Gives the open tasks that have a job, whoever submitted it. Cancels jobs that cannot serve.
    fn adopt(&mut self, jobs: &[Job]) -> Result<HashSet<String>, Error> {
        let (mut with_job, mut useless) = (HashSet::new(), Vec::new());
        for job in jobs {
            if !self.batches.contains_key(&job.batch) {
                let orders = Batch::load(&self.batch_file(&job.batch)).map(|batch| batch.orders);
                self.batches.insert(job.batch.clone(), orders.unwrap_or_default());
            }
            let Some(Order { task, provenance }) = self.batches[&job.batch].get(job.index) else {
                useless.push(job);
                continue;
            };
            match self.open.get_mut(&task.name()) {
                Some(open) if open.order.provenance == *provenance && !job.is_stuck() => {
                    open.before.get_or_insert_with(|| Traces::of(task, &self.ledger));
                    with_job.insert(task.name());
                }
                Some(_) => useless.push(job),
                None => {}
            }
        }
        useless.retain(|job| job.state != "COMPLETING");
        self.client.cancel(&useless)?;
        Ok(with_job)
    }

    /// For a task whose job has left the queue.
    fn conclude(&mut self, name: String) -> Result<(), Error> {
        let Some(Open { order, before: Some(before), fruitless_jobs }) = self.open.remove(&name)
        else {
            return Ok(());
        };
        let (task, observe) = (&order.task, self.run.observe);
        let stored = task.stored(self.run.store)?;
        if let Some(measurement) = stored.filter(|it| it.provenance == order.provenance) {
            observe(Event::Ended(task, Ok(&measurement)));
            return Ok(());
        }
        let now = Traces::of(task, &self.ledger);
        let fault = Error::from(
            match last_entry(&self.ledger.log(task)).filter(|_| now.log > before.log) {
                Some(entry) => slurm::Error::Lost(entry),
                None => slurm::Error::NeverBegan(self.output_file()),
            },
        );
        let fruitless_jobs = if now.journal > before.journal { 0 } else { fruitless_jobs + 1 };
        if fruitless_jobs < FRUITLESS_JOBS {
            observe(Event::Postponed(task, &fault));
            self.open.insert(name, Open { order, before: None, fruitless_jobs });
        } else {
            observe(Event::Ended(task, Err(&fault)));
            self.faults.push((order.task, fault));
        }
        Ok(())
    }

    /// Gives the id of the new array.
    fn submit(
        &mut self,
        site: &Site,
        names: &[String],
        others: &BTreeSet<String>,
    ) -> Result<String, Error> {
        let Run { machine, study, store, observe } = self.run;
        let settings = &study.run.slurm;
        let orders = names.iter().map(|name| self.open[name].order.clone()).collect();
        let store = Store { data: path::absolute(&store.data)?, ..store.clone() };
        let batch = Batch { store, sandbox: machine.sandbox(), cpus: settings.cpus, orders };
        let json = serde_json::to_vec(&batch).map_err(std::io::Error::from)?;
        let id = format!("{:.16}", Checksum::of(&json).as_str());
        let script = path::absolute(self.ledger.slurm().join("job.sh"))?;
        write_atomically(&self.batch_file(&id), &json)?;
        write_atomically(&script, SCRIPT.as_bytes())?;

        let (output, file) =
            (path::absolute(self.output_file())?, path::absolute(self.batch_file(&id))?);
        let program = env::current_exe()?;
        let args = [output.as_os_str(), program.as_os_str(), SUBCOMMAND.as_ref(), file.as_os_str()];
        let after = Vec::from_iter(others.iter().map(String::as_str));
        let traces =
            Vec::from_iter(batch.orders.iter().map(|it| Traces::of(&it.task, &self.ledger)));
        let array =
            self.client.submit((site, settings), (&id, names.len()), &after, &script, &args)?;
        for (name, traces) in names.iter().zip(traces) {
            self.open.entry(name.clone()).and_modify(|open| open.before = Some(traces));
        }
        self.jobs_seen = Some(Instant::now());
        let (count, name) = (names.len(), &self.client.name);
        observe(Event::Notice(&format!(
            "Submitted {count} job(s) as array {array}. They outlast this command; `scancel --name {name}` ends them."
        )));
        Ok(array)
    }

    fn forget_batches_beside(&mut self, jobs: &[Job]) -> Result<(), Error> {
        let wanted: HashSet<_> = jobs.iter().map(|job| &job.batch).collect();
        for id in Vec::from_iter(self.batches.keys().filter(|id| !wanted.contains(id)).cloned()) {
            self.batches.remove(&id);
            // One that is gone already is no loss.
            _ = fs_err::remove_file(self.batch_file(&id));
        }
        Ok(())
    }

    fn batch_file(&self, id: &str) -> PathBuf {
        self.ledger.slurm().join(format!("{}.json", id.replace('/', "_")))
    }

    fn output_file(&self) -> PathBuf {
        self.ledger.slurm().join("output.log")
    }
}

impl Traces {
    fn of(task: &Task, ledger: &Ledger) -> Self {
        let length = |file: PathBuf| file.metadata().map_or(0, |file| file.len());
        Self { log: length(ledger.log(task)), journal: length(ledger.journal(task)) }
    }
}
