//! Shares processors among subjects, so that the last long one gets all that have fallen idle.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Condvar, Mutex};
use std::thread;

use adequacy_model::Stage;

use crate::{Job, Stop};

#[derive(Debug)]
pub struct Slots {
    /// Below zero while a subject waits to start, so that no running one takes its processor.
    idle: Mutex<isize>,
    returned: Condvar,
}

/// Processors that go back when this is dropped.
pub struct Loan<'a> {
    slots: &'a Slots,
    pub count: usize,
}

impl Slots {
    pub fn new(idle: usize) -> Self {
        Self { idle: Mutex::new(idle.try_into().unwrap_or(isize::MAX)), returned: Condvar::new() }
    }

    /// Waits for one processor. Only one thread at a time may do so.
    pub fn wait(&self) -> Loan<'_> {
        let mut idle = self.idle.lock().unwrap();
        *idle -= 1;
        drop(self.returned.wait_while(idle, |idle| *idle < 0));
        Loan { slots: self, count: 1 }
    }

    /// Takes as many as are idle, up to `most`.
    pub fn borrow(&self, most: usize) -> Loan<'_> {
        let mut idle = self.idle.lock().unwrap();
        let count = usize::try_from(*idle).unwrap_or(0).min(most);
        *idle -= count as isize;
        Loan { slots: self, count }
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        *self.slots.idle.lock().unwrap() += self.count as isize;
        self.slots.returned.notify_one();
    }
}

/// Starts a subject's workers as they are needed, and keeps them warm from one stage to the next.
pub(crate) struct Workers<'a, W> {
    pub start: &'a (dyn Fn() -> Result<W, Stop> + Sync),
    pub idle: Mutex<Vec<W>>,
}

/// Does `work` on `0..total`, started in that order, with a worker on each slot that is to be had.
/// Work that gives `None` ends the run; the results are those before the first gap.
pub(crate) fn in_parallel<W: Send, T: Send>(
    job: &Job,
    stage: Stage,
    total: usize,
    workers: &Workers<W>,
    work: impl Fn(&mut W, usize) -> Result<Option<T>, Stop> + Sync,
) -> Result<Vec<T>, Stop> {
    let (next, done, stopped) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));
    let results = Mutex::new((0..total).map(|_| Ok(None)).collect::<Vec<_>>());
    let drain = |before_each: &dyn Fn()| {
        let mut worker = workers.idle.lock().unwrap().pop();
        while !stopped.load(Relaxed) {
            let position = next.fetch_add(1, Relaxed);
            if position >= total {
                break;
            }
            before_each();
            let started = worker.take().map_or_else(workers.start, Ok);
            let result = started.and_then(|started| work(worker.insert(started), position));
            stopped.fetch_or(!matches!(result, Ok(Some(_))), Relaxed);
            results.lock().unwrap()[position] = result;
            job.report(stage, done.fetch_add(1, Relaxed) + 1, total);
        }
        workers.idle.lock().unwrap().extend(worker);
    };
    thread::scope(|scope| {
        drain(&|| {
            while job.isolation.has_private_folders()
                && next.load(Relaxed) < total
                && let loan = job.slots.borrow(1)
                && loan.count > 0
            {
                scope.spawn(|| {
                    drain(&|| {});
                    drop(loan);
                });
            }
        });
    });
    results.into_inner().unwrap().into_iter().map_while(Result::transpose).collect()
}
