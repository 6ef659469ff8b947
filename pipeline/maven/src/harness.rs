//! Builds the Java harness on first use, from the sources that this program carries.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use adequacy_model::{Checksum, Limits};
use adequacy_sandbox::{Access, Command, Plan, copy};
use fs_err::File;
use include_dir::{Dir, DirEntry, include_dir};

use crate::build::errors_in;
use crate::workshop::{Workshop, joined};

const POM: &str = include_str!("../harness/pom.xml");
static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/harness/src/main");

/// The built harness, as sandboxes see it.
pub struct Harness(PathBuf);

impl Harness {
    /// A failure here is never the subject's.
    pub fn install(workshop: &Workshop) -> io::Result<Self> {
        let mut everything = POM.as_bytes().to_vec();
        gather(&SOURCES, &mut everything);
        let name = format!("{:.16}", Checksum::of(&everything).as_str());
        let lock = File::create(workshop.harnesses.host.join("lock"))?;
        lock.file().lock()?;
        let home = workshop.harnesses.host.join(&name);
        if !home.exists() {
            build(workshop, &home)?;
        }
        Ok(Self(workshop.harnesses.inside.join(name)))
    }

    pub fn runner(&self) -> PathBuf {
        self.0.join("classes")
    }

    pub fn instrument_class_path(&self) -> String {
        joined([self.runner(), self.0.join("dependency/*")])
    }

    /// The index of Maven's components lies apart, where no subject's own container finds it.
    pub fn extension_class_path(&self) -> String {
        joined([self.runner(), self.0.join("extension"), self.0.join("dependency/gson.jar")])
    }
}

fn gather(folder: &Dir, bytes: &mut Vec<u8>) {
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(folder) => gather(folder, bytes),
            DirEntry::File(file) => {
                bytes.extend([file.path().as_os_str().as_encoded_bytes(), file.contents()].concat())
            }
        }
    }
}

fn build(workshop: &Workshop, home: &Path) -> io::Result<()> {
    let project = workshop.own_folder("harness-project")?;
    let sources = project.host.join("src/main");
    fs_err::create_dir_all(&sources)?;
    SOURCES.extract(&sources)?;
    fs_err::write(project.host.join("pom.xml"), POM)?;

    // Only this build writes there, so the next revision of the harness can trust it.
    let downloads = workshop.harnesses.host.with_file_name("harness-downloads");
    let repository = workshop.shared_folder(downloads, "harness-downloads")?;
    let own = [&project, &repository].map(|place| (place, Access::Writable));
    // The subject's limits are not this build's.
    let Limits { memory, time, .. } = Limits::default();
    let plan = Plan { network: true, memory, ..workshop.plan(&own, 1) };
    let maven = workshop.maven(workshop.toolchain.newest(), &repository.inside);
    let command = Command { folder: project.inside.clone(), ..maven }
        .env("MAVEN_OPTS", "-Xmx1g")
        .args(["compile", "dependency:copy-dependencies"]);
    let built = workshop.job.isolation.start(&plan)?.run(command, Instant::now() + time)?;
    if !built.succeeded() {
        let errors = errors_in(&built.output);
        return Err(io::Error::other(format!("Maven cannot build the Java harness:\n{errors}")));
    }
    fs_err::rename(sources.join("extension"), project.host.join("target/extension"))?;
    // The work folder may be on another disk than the cache.
    let draft = tempfile::tempdir_in(&workshop.harnesses.host)?;
    copy(&project.host.join("target"), &draft.path().join("target"))?;
    fs_err::rename(draft.path().join("target"), home)
}
