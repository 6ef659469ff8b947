//! Measures a study's subjects on this machine, several at a time.

use std::sync::Mutex;
use std::sync::mpsc::Receiver;
use std::thread;

use adequacy_engine::Slots;

use crate::study::{Faults, Run};
use crate::{Event, Task};

/// What meets a fault of the machine is tried once more, after the rest: an outage may have passed.
pub(crate) fn execute(run: Run, tasks: Receiver<Task>) -> Faults {
    let slots = &Slots::new(run.machine.jobs);
    let postponed = pass(run, slots, tasks, false);
    pass(run, slots, postponed.into_iter().map(|(task, _)| task), true)
}

fn pass(run: Run, slots: &Slots, tasks: impl IntoIterator<Item = Task>, is_last: bool) -> Faults {
    let (Run { machine, store, observe, .. }, faults) = (run, Mutex::new(Faults::new()));
    let perform = |task: Task| {
        let advance = |progress| observe(Event::Advanced(&task, progress));
        let ended = task.perform(machine, store, slots, &advance);
        observe(match &ended {
            Err(fault) if !is_last => Event::Postponed(&task, fault),
            ended => Event::Ended(&task, ended.as_ref()),
        });
        faults.lock().unwrap().extend(ended.err().map(|fault| (task, fault)));
    };
    thread::scope(|scope| {
        for task in tasks {
            let processor = slots.wait();
            scope.spawn(|| {
                perform(task);
                drop(processor);
            });
        }
    });
    faults.into_inner().unwrap()
}
