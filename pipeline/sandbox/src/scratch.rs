//! Puts scratch folders back as they were, when a command has written to them.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::path::PathBuf;

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;
use walkdir::{DirEntry, WalkDir};

use crate::folders::{clear_around, copy_folder};
use crate::{Access, Plan};

pub(crate) struct Scratch {
    /// Each folder, with its template.
    folders: Vec<(PathBuf, Option<PathBuf>)>,
    /// Every mount, as some may lie in a scratch folder.
    mounts: Vec<PathBuf>,
    changes: OwnedFd,
    /// The position in `folders` of what each watch lies in.
    watched: HashMap<i32, usize>,
}

impl Scratch {
    pub fn new(plan: &Plan) -> io::Result<Self> {
        let folders = plan.mounts.iter().filter_map(|(place, access)| match access {
            Access::Scratch { template } => Some((place.inside.clone(), template.clone())),
            _ => None,
        });
        let changes = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        let mounts = plan.mounts.iter().map(|(place, _)| place.inside.clone()).collect();
        let mut scratch =
            Self { folders: folders.collect(), mounts, changes, watched: HashMap::new() };
        scratch.refill((0..scratch.folders.len()).collect())?;
        Ok(scratch)
    }

    pub fn restore(&mut self) -> io::Result<()> {
        let changed = self.take_changed()?;
        if changed.is_empty() { Ok(()) } else { self.refill(changed) }
    }

    fn refill(&mut self, positions: BTreeSet<usize>) -> io::Result<()> {
        let writes = WatchFlags::MODIFY
            | WatchFlags::ATTRIB
            | WatchFlags::CLOSE_WRITE
            | WatchFlags::CREATE
            | WatchFlags::DELETE
            | WatchFlags::MOVE;
        self.watched.retain(|_, position| !positions.contains(position));
        for position in positions {
            let (folder, template) = &self.folders[position];
            clear_around(folder, &self.mounts)?;
            if let Some(template) = template {
                copy_folder(template, folder)?;
            }
            let is_own_folder = |entry: &DirEntry| {
                entry.file_type().is_dir()
                    && (entry.depth() == 0 || !self.mounts.iter().any(|it| it == entry.path()))
            };
            for entry in WalkDir::new(folder).into_iter().filter_entry(is_own_folder) {
                let watch = inotify::add_watch(&self.changes, entry?.path(), writes)?;
                self.watched.insert(watch, position);
            }
        }
        // Those changes were our own.
        self.take_changed().map(drop)
    }

    fn take_changed(&self) -> io::Result<BTreeSet<usize>> {
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut events = inotify::Reader::new(&self.changes, &mut buffer);
        let mut changed = BTreeSet::new();
        loop {
            match events.next() {
                Ok(event) if event.events().contains(ReadFlags::QUEUE_OVERFLOW) => {
                    changed.extend(0..self.folders.len());
                }
                Ok(event) => changed.extend(self.watched.get(&event.wd())),
                Err(Errno::AGAIN) => return Ok(changed),
                Err(error) => return Err(error.into()),
            }
        }
    }
}
