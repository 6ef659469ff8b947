//! Pins each subject that a study names, so that its mistakes show before any download.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use adequacy_model::{
    Coordinates, CorpusLock, CrateSpec, Ecosystem, Findings, Found, MavenRelease, Pin, Release,
    Revision, Source, Store, Study,
};
use futures_util::{StreamExt, TryStreamExt, stream};
use semver::Version;

use crate::maven::Releases;
use crate::registry::Listing;
use crate::{Error, Observer, Origins, SUBJECTS_AT_ONCE, ecosystem, github, lockfile};

/// A subject that is named but not yet fetched.
pub struct Entry {
    pub project: String,
    pub corpus: String,
    /// For a repository, a guess that its snapshot corrects.
    pub ecosystem: Ecosystem,
    pub pin: Pin,
}

pub struct Roster {
    pub entries: Vec<Entry>,
    pub newest: BTreeMap<String, Version>,
    pub searches: Vec<Findings>,
}

/// What makes two entries the same subject, however each is written.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Pin(String),
    Folder(PathBuf),
}

#[derive(Default)]
struct Entries {
    in_order: Vec<Entry>,
    corpora: HashMap<Identity, String>,
}

impl Roster {
    pub async fn of(
        study: &Study,
        store: &Store,
        earlier: &CorpusLock,
        origins: &Origins<'_>,
        observe: &Observer<'_>,
    ) -> Result<Self, Error> {
        let mut entries = Entries::default();
        let (mut specs, mut artifacts) = (Vec::new(), Vec::new());
        let (mut dependencies, mut queries) = (Vec::new(), Vec::new());
        for corpus in &study.corpora {
            let (source, corpus) = (&corpus.source, &corpus.name);
            match source {
                Source::Crates(crates) => specs.extend(crates.iter().map(|c| (corpus, c))),
                Source::Maven(all) => artifacts.extend(all.iter().map(|a| (corpus, a))),
                Source::Paths(paths) => {
                    for path in paths {
                        let (identity, entry) = folder(study, corpus, path)?;
                        entries.add_named(identity, entry)?;
                    }
                }
                Source::Git(revisions) => {
                    for revision in revisions {
                        let entry = Entry::of_revision(corpus, revision.clone());
                        entries.add_named(entry.identity(), entry)?;
                    }
                }
                Source::Lockfile(path) => {
                    let releases = lockfile::releases(corpus, &study.locate(path), observe)?;
                    dependencies.extend(releases.into_iter().map(|r| Entry::of_crate(corpus, r)));
                }
                Source::Github(search) => queries.push((corpus, search, origins.token(search)?)),
            }
        }

        let locked = &Locked::of(earlier);
        let mut artifacts = stream::iter(artifacts)
            .map(|(corpus, release)| artifact(corpus.clone(), release, locked, &origins.maven))
            .buffered(SUBJECTS_AT_ONCE);
        while let Some(entry) = artifacts.try_next().await? {
            entries.add_named(entry.identity(), entry)?;
        }

        let mut releases = stream::iter(specs)
            .map(|(corpus, spec)| async move {
                let release = match locked.release(spec) {
                    Some(release) => release.clone(),
                    None => {
                        let listings = origins.registry.listings(&spec.name).await?;
                        choose(corpus, &spec.name, locked.version(spec), listings)?
                    }
                };
                Ok::<_, Error>((corpus, spec, release))
            })
            .buffered(SUBJECTS_AT_ONCE);
        let mut newest = BTreeMap::new();
        while let Some((corpus, spec, release)) = releases.try_next().await? {
            if spec.version.is_none() {
                newest.insert(spec.name.to_lowercase(), release.version.clone());
            }
            let entry = Entry::of_crate(corpus, release);
            entries.add_named(entry.identity(), entry)?;
        }
        dependencies.into_iter().for_each(|entry| entries.add(entry.identity(), entry));

        let mut searches = Vec::new();
        for (corpus, search, token) in queries {
            let findings = match earlier.searches.iter().find(|known| known.search == *search) {
                Some(findings) => findings.clone(),
                None => {
                    let downloader = origins.downloader().await?;
                    let found = github::search(corpus, search, downloader, token, observe).await?;
                    let findings = Findings { search: search.clone(), found };
                    // A search can take an hour, which a fault in the next must not cost.
                    let mut lock = CorpusLock::load(&store.lock())?.unwrap_or_default();
                    lock.searches.push(findings.clone());
                    lock.save(&store.lock())?;
                    findings
                }
            };
            for Found { name: project, address, ecosystem } in findings.found.iter().cloned() {
                let entry = Entry::of_revision(corpus, Revision::newest(address));
                entries.add(entry.identity(), Entry { project, ecosystem, ..entry });
            }
            searches.push(findings);
        }
        Ok(Self { entries: entries.in_order, newest, searches })
    }
}

impl Entry {
    fn of_crate(corpus: &str, release: Release) -> Self {
        let (project, corpus) = (release.name.clone(), corpus.to_owned());
        Self { project, corpus, ecosystem: Ecosystem::Cargo, pin: Pin::Crate(release) }
    }

    fn of_revision(corpus: &str, revision: Revision) -> Self {
        let (project, corpus) = (revision.address.name().to_owned(), corpus.to_owned());
        Self { project, corpus, ecosystem: Ecosystem::Cargo, pin: Pin::Git(revision) }
    }

    /// The same for entries that one outage affects.
    pub fn source(&self) -> String {
        match &self.pin {
            Pin::Git(revision) => revision.address.url().authority().to_owned(),
            Pin::Path(path) => path.clone(),
            Pin::Crate(_) | Pin::Maven(_) => self.ecosystem.to_string(),
        }
    }

    fn identity(&self) -> Identity {
        Identity::Pin(self.pin.to_string())
    }
}

impl Entries {
    /// The user cannot help what lockfiles and searches share, so the first corpus keeps it.
    fn add(&mut self, identity: Identity, entry: Entry) {
        self.corpora.entry(identity).or_insert_with(|| {
            let corpus = entry.corpus.clone();
            self.in_order.push(entry);
            corpus
        });
    }

    fn add_named(&mut self, identity: Identity, entry: Entry) -> Result<(), Error> {
        if let Some(first) = self.corpora.get(&identity).filter(|first| **first != entry.corpus) {
            let (subject, first) = (entry.pin.to_string(), first.clone());
            return Err(Error::InTwoCorpora { subject, first, second: entry.corpus });
        }
        self.add(identity, entry);
        Ok(())
    }
}

fn folder(study: &Study, corpus: &str, written: &str) -> Result<(Identity, Entry), Error> {
    let (corpus, path) = (corpus.to_owned(), study.locate(written));
    if !path.is_dir() {
        return Err(Error::MissingPath { corpus, path });
    }
    let real = fs_err::canonicalize(path)?;
    let name = Path::new(written).file_name().or(real.file_name()).unwrap_or(written.as_ref());
    let project = name.to_string_lossy().into_owned();
    let (ecosystem, pin) = (ecosystem(&real), Pin::Path(written.to_owned()));
    Ok((Identity::Folder(real), Entry { project, corpus, ecosystem, pin }))
}

/// A new one is pinned by its coordinates alone, until its files are fetched.
async fn artifact(
    corpus: String,
    coordinates: &Coordinates,
    locked: &Locked<'_>,
    maven: &Releases<'_>,
) -> Result<Entry, Error> {
    let release = match locked.artifacts.get(coordinates) {
        Some(&release) => release.clone(),
        None if maven.exists(coordinates).await? => {
            MavenRelease { coordinates: coordinates.clone(), checksums: BTreeMap::new() }
        }
        None => return Err(Error::UnknownArtifact { corpus, release: coordinates.to_string() }),
    };
    let project = coordinates.artifact.clone();
    Ok(Entry { project, corpus, ecosystem: Ecosystem::Maven, pin: Pin::Maven(release) })
}

/// The version asked for, even if yanked, or else the newest stable one.
fn choose(
    corpus: &str,
    name: &str,
    version: Option<&Version>,
    listings: Vec<Listing>,
) -> Result<Release, Error> {
    let (corpus, name) = (corpus.to_owned(), name.to_owned());
    let Some(last) = listings.last().map(|listing| listing.version.clone()) else {
        return Err(Error::UnknownCrate { corpus, name });
    };
    let chosen = listings.into_iter().rfind(|listing| match version {
        Some(version) => listing.version.cmp_precedence(version).is_eq(),
        None => listing.version.pre.is_empty() && listing.yanked != Some(true),
    });
    match (chosen, version.cloned().map(Box::new)) {
        (Some(Listing { name, version, checksum, .. }), _) => {
            Ok(Release { name, version, checksum })
        }
        (None, Some(version)) => Err(Error::UnknownVersion { corpus, name, version, last }),
        (None, None) => Err(Error::NoStableRelease { corpus, name, last }),
    }
}

/// The pins of an earlier lock. Crates go by their lower-case names.
struct Locked<'a> {
    newest: &'a BTreeMap<String, Version>,
    releases: HashMap<String, Vec<&'a Release>>,
    artifacts: HashMap<&'a Coordinates, &'a MavenRelease>,
}

impl<'a> Locked<'a> {
    fn of(lock: &'a CorpusLock) -> Self {
        let mut releases = HashMap::<_, Vec<_>>::new();
        let mut artifacts = HashMap::new();
        for subject in &lock.subjects {
            match &subject.pin {
                Pin::Crate(release) => {
                    releases.entry(release.name.to_ascii_lowercase()).or_default().push(release);
                }
                Pin::Maven(release) => _ = artifacts.insert(&release.coordinates, release),
                Pin::Git(_) | Pin::Path(_) => {}
            }
        }
        Self { newest: &lock.newest, releases, artifacts }
    }

    fn version(&self, spec: &'a CrateSpec) -> Option<&'a Version> {
        spec.version.as_ref().or_else(|| self.newest.get(&spec.name.to_lowercase()))
    }

    fn release(&self, spec: &'a CrateSpec) -> Option<&'a Release> {
        let version = self.version(spec)?;
        let releases = self.releases.get(&spec.name.to_lowercase())?;
        releases.iter().copied().find(|release| release.version.cmp_precedence(version).is_eq())
    }
}
