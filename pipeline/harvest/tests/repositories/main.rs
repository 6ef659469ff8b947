//! Repositories are searched for and fetched, from servers on loopback.

mod containment;
mod fetching;
mod hub;
mod scale;
mod searching;
mod server;

use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use adequacy_harvest::{Cache, Error, Event, Origins, harvest_with};
use adequacy_model::{CorpusLock, Reason, Store, Study, Subject};
use cargo_config2::{Config, ResolveOptions};
use hub::Hub;
use tempfile::TempDir;

struct Machine {
    folder: TempDir,
    token: Option<&'static str>,
    notices: Mutex<Vec<String>>,
    ready: Mutex<Vec<Subject>>,
}

impl Machine {
    fn new() -> Self {
        let (notices, ready) = Default::default();
        let machine = Self { folder: TempDir::new().unwrap(), token: None, notices, ready };
        fs::create_dir(machine.path(".cargo")).unwrap();
        fs::write(machine.path(".cargo/config.toml"), "net.retry = 1\nhttp.proxy = ''").unwrap();
        machine
    }

    fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    fn write_study(&self, seed: u64, source: &str) -> PathBuf {
        let text = format!("name = 's'\nseed = {seed}\n[[corpus]]\nname = 'c'\n{source}");
        fs::write(self.path("study.toml"), text).unwrap();
        self.path("study.toml")
    }

    fn harvest(&self, source: &str) -> Result<CorpusLock, Error> {
        self.harvest_seeded(1, source)
    }

    fn harvest_seeded(&self, seed: u64, source: &str) -> Result<CorpusLock, Error> {
        let study = Study::load(&self.write_study(seed, source)).unwrap();
        let options = ResolveOptions::default().cargo_home(None).env([("", ""); 0]);
        let (cargo, maven) =
            (Config::load_with_options(&self.folder, options).unwrap(), Default::default());
        let store = Store::new(self.folder.path(), &study.name);
        let cache = Cache::at(&self.path("cache")).unwrap();
        let observe = |event: Event| match event {
            Event::Notice(notice) => self.notices.lock().unwrap().push(notice.to_owned()),
            Event::Ready(subject) => self.ready.lock().unwrap().push(subject.clone()),
            _ => {}
        };
        let origins = Origins::new(&cargo, &maven, self.token);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(harvest_with(&origins, &study, &store, &cache, &|_| false, &observe))
    }

    fn fetch(&self, address: &str) -> Subject {
        self.harvest(&format!("git = ['{address}']")).unwrap().subjects.remove(0)
    }

    fn snapshot(&self, subject: &Subject) -> PathBuf {
        self.path("cache/snapshots").join(subject.snapshot.as_ref().unwrap())
    }

    fn read(&self, subject: &Subject, file: &str) -> String {
        fs::read_to_string(self.snapshot(subject).join(file)).unwrap()
    }
}

/// The source of a corpus, with `keys` beside the address of the hub's API.
fn search(hub: &Hub, keys: &str) -> String {
    format!("github = {{ api = '{}/api/v3', {keys} }}", hub.address)
}

fn reason(subject: &Subject) -> Option<Reason> {
    subject.snapshot.as_ref().err().map(|failure| failure.reason)
}

fn projects(subjects: &[Subject]) -> Vec<&str> {
    let mut projects: Vec<_> = subjects.iter().map(|subject| &*subject.project).collect();
    projects.sort();
    projects
}
