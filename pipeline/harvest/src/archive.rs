//! Snapshots a published crate from its `.crate` archive.

use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path};

use adequacy_model::{Checksum, Failure, Reason, Release, Stage};
use flate2::read::GzDecoder;
use tar::EntryType;

use crate::allowance::{Allowance, MAX_BYTES, MAX_FILES};
use crate::cache::{create_file, is_executable};
use crate::{Cache, Error, Snapshot};

impl Cache {
    /// The snapshot's hash is the archive's checksum, so a pin alone finds it in the cache.
    pub(crate) fn snapshot_archive(
        &self,
        release: &Release,
        archive: &[u8],
    ) -> Result<Snapshot, Error> {
        let (found, hash) = (Checksum::of(archive), release.checksum.as_str());
        if found != release.checksum {
            let log = format!("{release} should have checksum {hash}, but has {}", found.as_str());
            return Ok(Err(Failure::new(Stage::Fetch, Reason::ChecksumMismatch, &log)));
        }
        let draft = self.draft()?;
        let top = format!("{}-{}", release.name, release.version);
        match unpack(archive, &top, draft.path()) {
            Ok(Ok(())) => self.publish(draft, hash)?,
            Ok(Err(failure)) => return Ok(Err(failure)),
            Err(error) if is_fault_of_archive(&error) => {
                let log = error.to_string().replace(&*draft.path().to_string_lossy(), &top);
                return Ok(Err(Failure::new(Stage::Fetch, Reason::BadArchive, &log)));
            }
            Err(error) => return Err(error.into()),
        }
        Ok(Ok(hash.to_owned()))
    }
}

/// Cargo packs only plain files under `top`. With no links, no later entry can be led outside.
fn unpack(archive: &[u8], top: &str, into: &Path) -> io::Result<Result<(), Failure>> {
    // The allowance does not see headers and padding.
    let tar = GzDecoder::new(archive).take(MAX_BYTES.as_u64() + MAX_FILES * 2048);
    let mut allowance = Allowance::default();
    for entry in tar::Archive::new(tar).entries()? {
        let mut entry = entry?;
        if let Err(failure) = allowance.admit(entry.size()) {
            return Ok(Err(failure));
        }
        let (kind, path) = (entry.header().entry_type(), entry.path()?.into_owned());
        if kind == EntryType::XGlobalHeader {
            continue;
        }
        let inside = (path.strip_prefix(top).ok())
            .filter(|rest| rest.components().all(|part| matches!(part, Component::Normal(_))))
            .ok_or_else(|| io::Error::other(format!("{path:?} is not inside {top}")))?;
        let target = into.join(inside);
        match kind {
            EntryType::Directory => fs_err::create_dir_all(target)?,
            EntryType::Regular => {
                fs_err::create_dir_all(target.parent().unwrap_or(into))?;
                let mut file = create_file(&target, is_executable(entry.header().mode()?))?;
                io::copy(&mut entry, &mut file)?;
            }
            _ => return Err(io::Error::other(format!("{path:?} is not a plain file or folder"))),
        }
    }
    Ok(Ok(()))
}

/// Broken data and impossible or clashing names. The operating system never reports `Other`.
fn is_fault_of_archive(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::Other
            | ErrorKind::InvalidInput
            | ErrorKind::InvalidData
            | ErrorKind::UnexpectedEof
            | ErrorKind::InvalidFilename
            | ErrorKind::AlreadyExists
            | ErrorKind::NotADirectory
            | ErrorKind::IsADirectory
    )
}
