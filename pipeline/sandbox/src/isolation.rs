//! The ways to confine commands, and the choice among them.

use std::path::PathBuf;
use std::{env, io, process};

use adequacy_model::{SandboxChoice, SandboxKind};

use crate::{Image, Place, Plan, Sandbox, bubblewrap, program};

/// A way to confine commands that is known to work on this machine.
#[derive(Debug)]
pub enum Isolation {
    Bubblewrap,
    /// The system and the toolchains are the image's, not the machine's.
    Container(Image),
    /// Limits and clean-up alone: commands see all that the user sees.
    None,
}

#[derive(Debug, thiserror::Error)]
pub enum Unavailable {
    #[error(
        "there is no sandbox: bubblewrap (`bwrap`) is not installed\n\
         Install the package `bubblewrap`; `adequacy doctor` prints the command."
    )]
    Missing,
    #[error(
        "there is no sandbox: bubblewrap is installed, but does not start ({0})\n\
         It needs unprivileged user namespaces; `adequacy doctor` says how to allow them."
    )]
    Refused(io::Error),
    #[error("there is no sandbox: `{0}` is not installed; install it, or choose another sandbox")]
    NoEngine(SandboxKind),
    #[error(
        "there is no sandbox: {engine} has no image `{image}` ({cause})\n\
         Build the worker image with `make image ENGINE={engine}`, or pull the one that you name."
    )]
    NoImage { engine: SandboxKind, image: String, cause: String },
    #[error("there is no sandbox: {engine} does not start a container ({cause})")]
    EngineRefused { engine: SandboxKind, cause: io::Error },
}

impl Isolation {
    /// Tries out the sandbox that is asked for.
    pub fn select(SandboxChoice { kind, image }: &SandboxChoice) -> Result<Self, Unavailable> {
        let bubblewrap = || {
            Self::Bubblewrap.tried().map_err(|error| match error.kind() {
                io::ErrorKind::NotFound => Unavailable::Missing,
                _ => Unavailable::Refused(error),
            })
        };
        let container = |engine| {
            let tried = Self::Container(Image::find(engine, image)?).tried();
            tried.map_err(|cause| Unavailable::EngineRefused { engine, cause })
        };
        match *kind {
            SandboxKind::Auto => bubblewrap().or_else(|why| {
                let other = container(SandboxKind::Podman);
                other.or_else(|_| container(SandboxKind::Docker)).or(Err(why))
            }),
            SandboxKind::Bubblewrap => bubblewrap(),
            engine @ (SandboxKind::Podman | SandboxKind::Docker) => container(engine),
            SandboxKind::None => Ok(Self::None),
        }
    }

    fn tried(self) -> io::Result<Self> {
        self.start(&Plan { memory: u64::MAX, ..Plan::default() }).map(|_| self)
    }

    /// The choice that selects it again, with nothing left open.
    pub fn choice(&self) -> SandboxChoice {
        let (kind, image) = match self {
            Self::Bubblewrap => (SandboxKind::Bubblewrap, String::new()),
            Self::Container(image) => (image.engine, image.digest.clone()),
            Self::None => (SandboxKind::None, String::new()),
        };
        SandboxChoice { kind, image }
    }

    pub fn image(&self) -> Option<&Image> {
        if let Self::Container(image) = self { Some(image) } else { None }
    }

    /// Gives `host` the name `inside`, if this isolation can rename things.
    pub fn place(&self, host: impl Into<PathBuf>, inside: impl Into<PathBuf>) -> Place {
        let host = host.into();
        let inside = if self.has_private_folders() { inside.into() } else { host.clone() };
        Place { host, inside }
    }

    /// Whether two sandboxes can each have their own folder under one name.
    pub fn has_private_folders(&self) -> bool {
        !matches!(self, Self::None)
    }

    pub fn start(&self, plan: &Plan) -> io::Result<Sandbox> {
        let program = program::path()?;
        let bare = |mut launcher: process::Command| {
            launcher.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
            launcher
        };
        let launcher = match self {
            Self::Bubblewrap => bare(bubblewrap::command(plan, &program)),
            Self::Container(image) => image.command(plan)?,
            Self::None => bare(process::Command::new(program)),
        };
        Sandbox::start(launcher, plan)
    }
}
