//! A command that has been started: what it prints and answers, and the end of all its processes.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read, Write};
use std::mem;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{self, Child, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{self as os, Pid, PidfdFlags, Signal, WaitOptions};

use crate::folders::replace_file;
use crate::watchdog::confined;
use crate::{Command, End, usage};

const KEPT_OUTPUT: usize = 1 << 20;
/// Most tests end in this time, and reading each word as they print it would slow them down.
const UNREAD: Duration = Duration::from_millis(5);

pub(crate) struct Running {
    child: Child,
    started: Instant,
    exit: OwnedFd,
    output: Output,
    stdout: Option<PathBuf>,
    /// The other end is a resident's standard input.
    socket: Option<UnixStream>,
    answer: Vec<u8>,
}

pub(crate) enum Sign {
    Nothing,
    Answered,
    Ended(End),
}

impl Running {
    pub fn start(command: &Command, resident: bool) -> io::Result<Self> {
        let (output, writer) = Output::new()?;
        let stdout = match &command.stdout {
            Some(file) => Stdio::from(replace_file(file)?.into_file()),
            None => writer.try_clone()?.into(),
        };
        let (socket, stdin) = resident.then(UnixStream::pair).transpose()?.unzip();
        let spawned = process::Command::new(&command.program)
            .args(&command.args)
            .env_clear()
            .envs(&command.env)
            .current_dir(&command.folder)
            .stdin(stdin.map_or_else(Stdio::null, |socket| OwnedFd::from(socket).into()))
            .stdout(stdout)
            .stderr(writer)
            .spawn();
        let child = spawned.map_err(|error| {
            io::Error::other(format!("cannot start {}: {error}", command.program.display()))
        })?;
        let exit = os::pidfd_open(Pid::from_child(&child), PidfdFlags::empty())?;
        let (started, stdout) = (Instant::now(), command.stdout.clone());
        Ok(Self { child, started, exit, output, stdout, socket, answer: Vec::new() })
    }

    /// A resident that does not read gives no answer, which the wait for one shows.
    pub fn tell(&mut self, line: &str, patience: Duration) {
        if let Some(socket) = &mut self.socket {
            let _ = socket.set_write_timeout(Some(patience.max(Duration::from_millis(1))));
            let _ = socket.write_all(format!("{line}\n").as_bytes());
        }
    }

    /// Fails if the controller has gone.
    pub fn wait(&mut self, longest: Duration) -> io::Result<Sign> {
        let controller = io::stdin();
        let unread = UNREAD.checked_sub(self.started.elapsed());
        let pipe = (self.output.open && unread.is_none()).then(|| self.output.pipe.as_fd());
        let sources = [Some(self.exit.as_fd()), pipe, self.socket.as_ref().map(AsFd::as_fd)];
        let [exit, pipe, socket] = sources.map(|source| match source {
            Some(source) => PollFd::from_borrowed_fd(source, PollFlags::IN),
            None => PollFd::new(&controller, PollFlags::empty()),
        });
        let mut events = [PollFd::new(&controller, PollFlags::empty()), exit, pipe, socket];
        let longest =
            Timespec::try_from(unread.unwrap_or(longest).min(longest)).map_err(io::Error::other)?;
        rustix::io::retry_on_intr(|| poll(&mut events, Some(&longest)))?;
        let [abandoned, exited, printed, answered] = events.map(|it| !it.revents().is_empty());
        if abandoned {
            return Err(io::ErrorKind::BrokenPipe.into());
        } else if exited {
            let status = self.child.wait()?;
            let is_killed = status.signal() == Some(Signal::KILL.as_raw());
            let signaled = if is_killed { End::Killed } else { End::Signaled };
            return Ok(Sign::Ended(status.code().map_or(signaled, End::Exited)));
        } else if printed {
            self.output.read()?;
        }
        Ok(if answered && self.listen() { Sign::Answered } else { Sign::Nothing })
    }

    /// Reads once, and tells whether the answer is whole.
    fn listen(&mut self) -> bool {
        let mut chunk = [0; 1 << 14];
        match self.socket.as_mut().map(|socket| socket.read(&mut chunk)) {
            Some(Ok(length @ 1..)) => self.answer.extend(&chunk[..length]),
            _ => self.socket = None,
        }
        self.answer.pop_if(|last| *last == b'\n').is_some()
    }

    /// Bytes, since the output was last taken.
    pub fn printed(&self) -> usize {
        let in_file = self.stdout.iter().flat_map(|file| file.metadata()).map(|file| file.len());
        self.output.total + self.answer.len() + in_file.sum::<u64>() as usize
    }

    pub fn take_answer(&mut self) -> String {
        String::from_utf8_lossy_owned(mem::take(&mut self.answer))
    }

    pub fn take_output(&mut self) -> io::Result<String> {
        for _ in 0..rustix::io::ioctl_fionread(&self.output.pipe)?.div_ceil(Output::CHUNK as u64) {
            self.output.read()?;
        }
        self.output.total = 0;
        Ok(String::from_utf8_lossy(mem::take(&mut self.output.kept).make_contiguous()).into_owned())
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
    const CHUNK: usize = 1 << 14;

    fn new() -> io::Result<(Self, io::PipeWriter)> {
        let (pipe, writer) = io::pipe()?;
        Ok((Self { pipe, open: true, total: 0, kept: VecDeque::new() }, writer))
    }

    fn read(&mut self) -> io::Result<()> {
        let mut chunk = [0; Self::CHUNK];
        let length = self.pipe.read(&mut chunk)?;
        self.kept.extend(&chunk[..length]);
        self.kept.drain(..self.kept.len().saturating_sub(KEPT_OUTPUT));
        self.total += length;
        self.open = length > 0;
        Ok(())
    }
}

/// Orphans become the agent's children, so it has no descendant once it has no child.
pub(crate) fn end_descendants() -> io::Result<()> {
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
