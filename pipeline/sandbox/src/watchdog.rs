//! Runs one command, stops it when it breaks a limit, and leaves none of its processes.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read};
use std::path::PathBuf;
use std::process::{self, Child, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{self as os, Pid, PidfdFlags, Resource, Rlimit, Signal, WaitOptions};

use crate::folders::replace_file;
use crate::{Access, Breach, Command, End, Finished, Plan, usage};

const KEPT_OUTPUT: usize = 1 << 20;
const MAX_OUTPUT: usize = 256 << 20;
const MAX_THREADS: i64 = 2048;
const MAX_DISK: u64 = 20 << 30;
const CHECK_EVERY: Duration = Duration::from_millis(25);
const CHECK_DISK_EVERY: Duration = Duration::from_secs(2);

pub(crate) struct Watchdog {
    memory: u64,
    /// Folders that are file systems of their own, held in memory.
    in_memory: Vec<PathBuf>,
    on_disk: Vec<PathBuf>,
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
        let mut watchdog = Self { memory: plan.memory, in_memory: vec![], on_disk: vec![] };
        for (place, access) in &plan.mounts {
            match access {
                Access::ReadOnly => {}
                Access::Scratch { .. } if confined() => {
                    watchdog.in_memory.push(place.inside.clone())
                }
                // With network, that is the shared cache of downloads, which no one subject fills.
                _ if plan.network => {}
                _ => watchdog.on_disk.push(place.inside.clone()),
            }
        }
        Ok(watchdog)
    }

    pub fn run(&self, command: &Command, time: Duration) -> io::Result<Finished> {
        let started = Instant::now();
        let (mut output, writer) = Output::new()?;
        let stdout = match &command.stdout {
            Some(file) => Stdio::from(replace_file(file)?.into_file()),
            None => writer.try_clone()?.into(),
        };
        let spawned = process::Command::new(&command.program)
            .args(&command.args)
            .env_clear()
            .envs(&command.env)
            .current_dir(&command.folder)
            .stdin(Stdio::null())
            .stdout(stdout)
            .stderr(writer)
            .spawn();
        let mut child = spawned.map_err(|error| {
            io::Error::other(format!("cannot start {}: {error}", command.program.display()))
        })?;
        let end = self.watch(&mut child, &mut output, command, time);
        end_descendants()?;
        while output.read()? {}
        Ok(Finished { end: end?, output: output.into_text(), elapsed: started.elapsed() })
    }

    fn watch(
        &self,
        child: &mut Child,
        output: &mut Output,
        command: &Command,
        time: Duration,
    ) -> io::Result<End> {
        let exit = os::pidfd_open(Pid::from_child(child), PidfdFlags::empty())?;
        let controller = io::stdin();
        let wait = Timespec::try_from(CHECK_EVERY).map_err(io::Error::other)?;
        let mut meter = Meter::new();
        loop {
            let mut events = [
                PollFd::new(&exit, PollFlags::IN),
                PollFd::new(&controller, PollFlags::empty()),
                PollFd::new(&output.pipe, PollFlags::IN),
            ];
            let polled = if output.open { &mut events[..] } else { &mut events[..2] };
            rustix::io::retry_on_intr(|| poll(polled, Some(&wait)))?;
            let [exited, abandoned, printed] = events.map(|event| !event.revents().is_empty());
            if exited {
                return Ok(child.wait()?.code().map_or(End::Signaled, End::Exited));
            } else if abandoned {
                return Err(io::ErrorKind::BrokenPipe.into());
            } else if printed && output.read()? && output.total > MAX_OUTPUT {
                return Ok(End::Stopped(Breach::Output));
            } else if meter.checked.elapsed() >= CHECK_EVERY
                && let Some(breach) = self.check(&mut meter, command, time)
            {
                return Ok(End::Stopped(breach));
            }
        }
    }

    fn check(&self, meter: &mut Meter, command: &Command, time: Duration) -> Option<Breach> {
        let processes = usage::descendants();
        let runnable = processes.iter().any(usage::is_runnable);
        meter.advance(processes.iter().map(usage::processor_time).sum(), runnable);
        let printed = command.stdout.iter().flat_map(|file| file.metadata()).map(|file| file.len());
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
        } else if printed.sum::<u64>() > MAX_OUTPUT as u64 {
            Some(Breach::Output)
        } else if command.clock.is_some_and(|clock| meter.clock > clock) {
            Some(Breach::Clock)
        } else {
            (meter.started.elapsed() > time).then_some(Breach::Deadline)
        }
    }
}

/// The times kept for one command.
struct Meter {
    started: Instant,
    checked: Instant,
    disk_checked: Instant,
    processor: Duration,
    clock: Duration,
}

impl Meter {
    fn new() -> Self {
        let (now, zero) = (Instant::now(), Duration::ZERO);
        Self { started: now, checked: now, disk_checked: now, processor: zero, clock: zero }
    }

    /// A command that computes, or would, is charged its processor time, so that load does not
    /// shorten its clock. One that is blocked is charged the time that passed.
    fn advance(&mut self, processor: Duration, runnable: bool) {
        let (passed, used) = (self.checked.elapsed(), processor.saturating_sub(self.processor));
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

/// The end of what a command prints.
struct Output {
    pipe: PipeReader,
    open: bool,
    total: usize,
    kept: VecDeque<u8>,
}

impl Output {
    fn new() -> io::Result<(Self, io::PipeWriter)> {
        let (pipe, writer) = io::pipe()?;
        Ok((Self { pipe, open: true, total: 0, kept: VecDeque::new() }, writer))
    }

    /// Reads once, and tells whether there may be more.
    fn read(&mut self) -> io::Result<bool> {
        let mut chunk = [0; 1 << 14];
        let length = self.pipe.read(&mut chunk)?;
        self.kept.extend(&chunk[..length]);
        self.kept.drain(..self.kept.len().saturating_sub(KEPT_OUTPUT));
        self.total += length;
        self.open = length > 0;
        Ok(self.open)
    }

    fn into_text(mut self) -> String {
        String::from_utf8_lossy(self.kept.make_contiguous()).into_owned()
    }
}

fn confined() -> bool {
    os::getpid().is_init()
}

fn lower(resource: Resource, limit: u64) -> io::Result<()> {
    let limit = Some(os::getrlimit(resource).current.map_or(limit, |current| current.min(limit)));
    Ok(os::setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}

/// Orphans become the agent's children, so it has no descendant once it has no child.
fn end_descendants() -> io::Result<()> {
    loop {
        match os::wait(WaitOptions::NOHANG) {
            Ok(Some(_)) => continue,
            Ok(None) => {}
            Err(Errno::CHILD) => return Ok(()),
            Err(error) => return Err(error.into()),
        }
        // A process that has ended by now is no error.
        if confined() {
            // Group 1 stands for every other process of the container, so no fork can outrun it.
            let _ = os::kill_process_group(Pid::INIT, Signal::KILL);
        } else {
            for pid in usage::descendants().iter().filter_map(|stat| Pid::from_raw(stat.pid)) {
                let _ = os::kill_process(pid, Signal::KILL);
            }
        }
        os::wait(WaitOptions::empty())?;
    }
}
