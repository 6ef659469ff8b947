//! The controller's end of a sandbox.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Child, ChildStdout, Stdio};
use std::sync::LazyLock;
use std::sync::mpsc::{Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use crate::agent::{self, Request};
use crate::{Answer, Command, Finished, Plan};

/// A running sandbox. Paths given to it are those that it sees inside.
pub struct Sandbox {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Sandbox {
    /// `launcher` lacks only the argument that makes this program an agent.
    pub(crate) fn start(mut launcher: process::Command, plan: &Plan) -> io::Result<Self> {
        launcher
            .arg(agent::SUBCOMMAND)
            // Ctrl-C must not reach the agent: it has to clean up once the controller is gone.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = spawn_for_good(launcher)?;
        let replies = BufReader::new(child.stdout.take().expect("stdout is piped"));
        let mut sandbox = Self { child, replies };
        sandbox.request::<()>(&Request::Start(plan.clone()))?;
        Ok(sandbox)
    }

    /// Runs a command to its end, or to `deadline`, and then ends all that it left running.
    pub fn run(&mut self, command: Command, deadline: Instant) -> io::Result<Finished> {
        self.request(&Request::Run(command, deadline.saturating_duration_since(Instant::now())))
    }

    /// Starts a resident, in place of any other: a command that stays to answer questions. Its
    /// standard input is a socket, on which it reads a line and writes a line.
    pub fn settle(&mut self, command: Command) -> io::Result<()> {
        self.request(&Request::Settle(command))
    }

    /// Each question finds the scratch folders put back, and has the limits of a command.
    pub fn ask(
        &mut self,
        line: String,
        clock: Option<Duration>,
        deadline: Instant,
    ) -> io::Result<Answer> {
        let time = deadline.saturating_duration_since(Instant::now());
        self.request(&Request::Ask { line, clock, time })
    }

    /// The text of a file, or none if there is no such regular file.
    pub fn read(&mut self, file: &Path) -> io::Result<Option<String>> {
        self.request(&Request::Read(file.to_owned()))
    }

    /// Hands over each line with its end, and never holds all. Tells whether there is such a file.
    pub fn read_lines(&mut self, file: &Path, mut each: impl FnMut(&str)) -> io::Result<bool> {
        let mut start = 0;
        loop {
            match self.request::<Option<(String, u64)>>(&Request::ReadLines {
                file: file.into(),
                start,
            })? {
                Some((text, next)) if next > start => {
                    text.split_inclusive('\n').for_each(&mut each);
                    start = next;
                }
                found => return Ok(found.is_some()),
            }
        }
    }

    /// Makes a new file. A link in its place is replaced, not followed.
    pub fn write(&mut self, file: &Path, text: &str) -> io::Result<()> {
        self.request(&Request::Write(file.to_owned(), text.to_owned()))
    }

    /// The paths in a folder, sorted.
    pub fn list(&mut self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        self.request(&Request::List(folder.to_owned()))
    }

    /// Copies what is in one folder into another, which is empty.
    pub fn copy(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        self.request(&Request::Copy(from.to_owned(), to.to_owned()))
    }

    fn request<T: DeserializeOwned>(&mut self, request: &Request) -> io::Result<T> {
        let mut line = serde_json::to_string(request)? + "\n";
        let sent = self.child.stdin.as_mut().expect("stdin is piped").write_all(line.as_bytes());
        line.clear();
        if sent.is_err() || self.replies.read_line(&mut line)? == 0 {
            self.child.stderr.as_mut().expect("stderr is piped").read_to_string(&mut line)?;
            return Err(io::Error::other(format!("the sandbox ended: {}", line.trim())));
        }
        serde_json::from_str::<Result<T, String>>(&line)?.map_err(io::Error::other)
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        // Waiting closes the agent's input, which is its signal to leave.
        let _ = self.child.wait();
    }
}

/// A container dies with the thread that started it, so one that lasts starts them all.
fn spawn_for_good(command: process::Command) -> io::Result<Child> {
    type Order = (process::Command, Sender<io::Result<Child>>);
    static PARENT: LazyLock<Sender<Order>> = LazyLock::new(|| {
        let (sender, orders) = channel::<Order>();
        thread::spawn(|| orders.into_iter().for_each(|(mut it, reply)| _ = reply.send(it.spawn())));
        sender
    });
    let (reply, spawned) = channel();
    PARENT.send((command, reply)).map_err(io::Error::other)?;
    spawned.recv().map_err(io::Error::other)?
}
