//! The files of a study's jobs: their script, their batches and what they print.

use std::collections::HashMap;
use std::io;
use std::path::{self, PathBuf};

use adequacy_model::{Checksum, Store, write_atomically};

use super::Job;
use super::batch::Batch;
use crate::Ledger;

pub(super) struct Shelf {
    folder: PathBuf,
    /// Those of the jobs last seen, by id.
    pub batches: HashMap<String, Batch>,
}

impl Shelf {
    pub fn of(store: &Store) -> io::Result<Self> {
        Ok(Self { folder: path::absolute(Ledger::of(store).slurm())?, batches: HashMap::new() })
    }

    /// Whether Slurm may hold jobs of the study.
    pub fn has_batches(&self) -> bool {
        !self.ids().is_empty()
    }

    /// Reads the batches of these jobs, and removes all others.
    pub fn keep_for(&mut self, jobs: &[Job]) -> io::Result<()> {
        for id in self.ids() {
            if jobs.iter().all(|job| job.batch != id) {
                self.batches.remove(&id);
                fs_err::remove_file(self.batch(&id))?;
            } else if !self.batches.contains_key(&id) {
                self.batches.insert(id.clone(), Batch::load(&self.batch(&id))?);
            }
        }
        Ok(())
    }

    /// Gives the batch's id.
    pub fn put(&self, batch: &Batch) -> io::Result<String> {
        let json = serde_json::to_vec(batch)?;
        let id = format!("{:.16}", Checksum::of(&json).as_str());
        write_atomically(&self.batch(&id), &json)?;
        write_atomically(&self.script(), include_bytes!("job.sh")).map(|()| id)
    }

    fn ids(&self) -> Vec<String> {
        let files = self.folder.read_dir().into_iter().flatten().flatten();
        files
            .filter_map(|it| Some(it.file_name().to_str()?.strip_suffix(".json")?.into()))
            .collect()
    }

    pub fn batch(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }

    pub fn script(&self) -> PathBuf {
        self.folder.join("job.sh")
    }

    pub fn output(&self) -> PathBuf {
        self.folder.join("output.log")
    }
}
