//! The folder in the cache where this process builds and tests.

use std::io;
use std::path::Path;

use adequacy_sandbox::clear_folder;
use fs_err::File;
use tempfile::TempDir;

const LOCK: &str = "lock";

pub(crate) struct WorkFolder {
    folder: TempDir,
    /// Held for as long as the folder is in use. The system frees it when a process is killed.
    _lock: File,
}

impl WorkFolder {
    /// Also removes the folders that killed processes have left.
    pub fn new(cache: &Path) -> io::Result<Self> {
        let all = cache.join("work");
        fs_err::create_dir_all(&all)?;
        let _alone = lock(&cache.join("work.lock"))?;
        for entry in fs_err::read_dir(&all)? {
            let folder = entry?.path();
            if File::create(folder.join(LOCK)).is_ok_and(|lock| lock.file().try_lock().is_ok()) {
                // What cannot be removed does no harm.
                let _ = clear_folder(&folder).and_then(|()| fs_err::remove_dir(&folder));
            }
        }
        let folder = TempDir::new_in(&all)?;
        Ok(Self { _lock: lock(&folder.path().join(LOCK))?, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn lock(path: &Path) -> io::Result<File> {
    let file = File::create(path)?;
    file.file().lock()?;
    Ok(file)
}
