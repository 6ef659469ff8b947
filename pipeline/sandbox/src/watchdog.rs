//! Watches a command, and tells when it breaks a limit.

use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustix::process::{self as os, Resource, Rlimit};

use crate::running::{Running, Sign};
use crate::{Access, Breach, End, Plan, usage};

const MAX_OUTPUT: usize = 256 << 20;
const MAX_THREADS: i64 = 2048;
const MAX_DISK: u64 = 20 << 30;
/// More than a command is likely to write between two checks.
const SPARE_BYTES: u64 = 64 << 20;
const CHECK_EVERY: Duration = Duration::from_millis(25);
/// A longer gap between two checks means that the agent was suspended, and the command with it.
const LONGEST_GAP: Duration = Duration::from_millis(500);
const CHECK_DISK_EVERY: Duration = Duration::from_secs(2);

pub(crate) struct Watchdog {
    memory: u64,
    /// Folders that are file systems of their own, held in memory.
    in_memory: Vec<PathBuf>,
    on_disk: Vec<PathBuf>,
    /// All that can be written to on a disk, limited or not.
    writable: Vec<PathBuf>,
}

impl Watchdog {
    pub fn new(plan: &Plan) -> io::Result<Self> {
        // Keeps commands away from the agent's memory and its pipes to the controller.
        os::set_dumpable_behavior(os::DumpableBehavior::NotDumpable)?;
        os::set_child_subreaper(Some(os::getpid()))?;
        lower(Resource::Core, 0)?;
        // Only a backstop: programs reserve far more than they touch, and touching is what counts.
        lower(Resource::Data, plan.memory.max(1 << 30).saturating_mul(8))?;
        // Forks can outrun the checks. The kernel may count all of the user's threads against this.
        if let Some(running) = usage::all_threads() {
            lower(Resource::Nproc, running + 4 * MAX_THREADS as u64)?;
        }
        let writable = plan.mounts.iter().filter(|(_, access)| matches!(access, Access::Writable));
        let writable = writable.map(|(place, _)| place.inside.clone()).collect();
        let mut watchdog =
            Self { memory: plan.memory, in_memory: vec![], on_disk: vec![], writable };
        for (place, access) in &plan.mounts {
            match access {
                Access::ReadOnly => {}
                Access::Scratch { .. } if confined() => {
                    watchdog.in_memory.push(place.inside.clone())
                }
                _ if plan.shared.contains(&place.inside) => {}
                _ => watchdog.on_disk.push(place.inside.clone()),
            }
        }
        Ok(watchdog)
    }

    /// Waits until a command ends, breaks a limit or answers. Only an answer gives no end.
    pub fn watch(
        &self,
        running: &mut Running,
        clock: Option<Duration>,
        time: Duration,
    ) -> io::Result<Option<End>> {
        let mut meter = Meter::new();
        loop {
            let end = match running.wait(CHECK_EVERY)? {
                Sign::Answered => return self.require_room().map(|()| None),
                Sign::Ended(end) => Some(end),
                Sign::Nothing if running.printed() > MAX_OUTPUT => {
                    Some(End::Stopped(Breach::Output))
                }
                Sign::Nothing if meter.checked.elapsed() < CHECK_EVERY => continue,
                Sign::Nothing => self.check(&mut meter, clock, time).map(End::Stopped),
            };
            self.require_room()?;
            if end.is_some() {
                return Ok(end);
            }
        }
    }

    /// A full disk fails builds and tests in many ways, and none may pass for the subject's doing.
    fn require_room(&self) -> io::Result<()> {
        if self.writable.iter().all(|path| usage::has_room(path, SPARE_BYTES)) {
            return Ok(());
        }
        let cause =
            format!("the work folder's disk is full: under {} MiB are free", SPARE_BYTES >> 20);
        Err(io::Error::new(io::ErrorKind::StorageFull, cause))
    }

    fn check(&self, meter: &mut Meter, clock: Option<Duration>, time: Duration) -> Option<Breach> {
        let processes = usage::descendants();
        let runnable = processes.iter().any(usage::is_runnable);
        meter.advance(processes.iter().map(usage::processor_time).sum(), runnable);

        let in_memory = self.in_memory.iter().map(|folder| usage::bytes_in_file_system(folder));
        let on_disk = self.on_disk.iter().map(|folder| usage::bytes_in_folder(folder));
        if processes.iter().map(usage::memory).sum::<u64>() > self.memory {
            Some(Breach::Memory)
        } else if processes.iter().map(|process| process.num_threads).sum::<i64>() > MAX_THREADS {
            Some(Breach::Processes)
        } else if in_memory.sum::<u64>() > self.memory
            || meter.disk_is_due() && on_disk.sum::<u64>() > MAX_DISK
        {
            Some(Breach::Disk)
        } else if clock.is_some_and(|clock| meter.clock > clock) {
            Some(Breach::Clock)
        } else {
            (meter.passed > time).then_some(Breach::Deadline)
        }
    }
}

/// The times kept for one command.
struct Meter {
    passed: Duration,
    checked: Instant,
    disk_checked: Instant,
    processor: Duration,
    clock: Duration,
}

impl Meter {
    fn new() -> Self {
        let (now, zero) = (Instant::now(), Duration::ZERO);
        Self { passed: zero, checked: now, disk_checked: now, processor: zero, clock: zero }
    }

    /// A command that computes, or would, is charged its processor time, so that load does not
    /// shorten its clock. One that is blocked is charged the time that passed.
    fn advance(&mut self, processor: Duration, runnable: bool) {
        let (gap, used) = (self.checked.elapsed(), processor.saturating_sub(self.processor));
        let passed = gap.min(LONGEST_GAP.max(used));
        self.passed += passed;
        self.clock += if used.is_zero() && !runnable { passed } else { used.min(passed) };
        (self.checked, self.processor) = (Instant::now(), processor);
    }

    fn disk_is_due(&mut self) -> bool {
        let due = self.disk_checked.elapsed() >= CHECK_DISK_EVERY;
        if due {
            self.disk_checked = Instant::now();
        }
        due
    }
}

pub(crate) fn confined() -> bool {
    os::getpid().is_init()
}

fn lower(resource: Resource, limit: u64) -> io::Result<()> {
    let limit = Some(os::getrlimit(resource).current.map_or(limit, |current| current.min(limit)));
    Ok(os::setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}
