//! Local projects are copied faithfully, named by their content, and never changed.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::thread;

use adequacy_harvest::{Cache, Error, harvest};
use adequacy_model::{CorpusLock, Ecosystem, Reason, Store, Study};
use tempfile::TempDir;
use walkdir::WalkDir;

struct Fixture {
    folder: TempDir,
    project: PathBuf,
    cache: Cache,
}

impl Fixture {
    fn new(files: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let cache = Cache::at(&folder.path().join("cache")).unwrap();
        let fixture = Self { project: folder.path().join("mon café"), cache, folder };
        files.iter().chain(&["pom.xml"]).for_each(|file| fixture.write(file, "text"));
        fixture
    }

    fn write(&self, file: &str, text: &str) {
        let path = self.project.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn set_mode(&self, file: &str, mode: u32) {
        fs::set_permissions(self.project.join(file), Permissions::from_mode(mode)).unwrap();
    }

    fn hash(&self) -> String {
        self.cache.snapshot_folder(&self.project, &[]).unwrap().unwrap()
    }

    /// Harvests a study whose file and output lie inside the project.
    async fn harvest(&self, paths: &str) -> Result<CorpusLock, Error> {
        self.write("study.toml", &format!("name = 's'\n[[corpus]]\nname = 'c'\npaths = {paths}"));
        let study = Study::load(&self.project.join("study.toml")).unwrap();
        harvest(&study, &Store::new(&self.project, "s"), &self.cache, &|_| false, &|_| ()).await
    }
}

/// Everything but folders, relative and sorted.
fn files(root: &Path) -> Vec<String> {
    let entries = WalkDir::new(root).sort_by_file_name().into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| !entry.file_type().is_dir());
    files.map(|file| file.path().strip_prefix(root).unwrap().display().to_string()).collect()
}

#[test]
fn build_folders_and_sockets_are_left_out_and_the_project_is_unchanged() {
    let kept = [".git/HEAD", "Cargo.toml", "member/Cargo.toml", "pom.xml", "src/target/mod.rs"];
    let built = ["target/a", "member/target/a", "out/CACHEDIR.TAG", "out/a"];
    let fixture = Fixture::new(&[&kept[..], &built].concat());
    let _socket = UnixListener::bind(fixture.project.join("socket")).unwrap();
    let before = files(&fixture.project);
    assert_eq!(files(&fixture.cache.snapshot(&fixture.hash())), kept);
    assert_eq!(files(&fixture.project), before);
}

#[test]
fn a_maven_modules_target_is_left_out_but_not_a_package_or_test_data_of_that_name() {
    let kept = [
        "core/pom.xml",
        "core/src/main/java/target/A.java",
        "core/src/test/resources/sample/pom.xml",
        "core/src/test/resources/sample/target/a",
        "pom.xml",
    ];
    let fixture = Fixture::new(&[&kept[..], &["target/a", "core/target/a"]].concat());
    assert_eq!(files(&fixture.cache.snapshot(&fixture.hash())), kept);
}

#[tokio::test]
async fn the_manifest_tells_the_ecosystem() {
    let fixture = Fixture::new(&["both/Cargo.toml", "both/pom.xml", "java/pom.xml", "neither/a"]);
    let lock = fixture.harvest("['both', 'java', 'neither']").await.unwrap();
    let [both, java, neither] = lock.subjects.try_into().unwrap();
    assert_eq!([both.ecosystem, java.ecosystem], [Ecosystem::Cargo, Ecosystem::Maven]);
    let failure = neither.snapshot.unwrap_err();
    assert_eq!(failure.reason, Reason::BadManifest);
    assert!(failure.log.contains("Cargo.toml") && failure.log.contains("pom.xml"));
}

#[test]
fn links_empty_folders_and_the_executable_bit_are_kept_and_copies_are_writable() {
    let fixture = Fixture::new(&["run.sh", "read-only", "../outside/secret"]);
    fixture.set_mode("run.sh", 0o555);
    fixture.set_mode("read-only", 0o444);
    fs::create_dir(fixture.project.join("empty")).unwrap();
    let links = [("out", "../outside"), ("loop", "."), ("dangling", "nowhere")];
    for (link, target) in links {
        symlink(target, fixture.project.join(link)).unwrap();
    }
    let snapshot = fixture.cache.snapshot(&fixture.hash());
    for (link, target) in links {
        assert_eq!(snapshot.join(link).read_link().unwrap(), Path::new(target));
    }
    let mode = |file| snapshot.join(file).metadata().unwrap().permissions().mode() & 0o700;
    assert_eq!(["run.sh", "read-only", "empty"].map(mode), [0o700, 0o600, 0o700]);
}

#[test]
fn the_hash_follows_content_names_modes_and_links_but_not_git_or_location() {
    let fixture = Fixture::new(&["a"]);
    let mut seen = vec![fixture.hash()];
    assert_eq!(Fixture::new(&["a", ".git/HEAD"]).hash(), seen[0]);
    let path = |name| fixture.project.join(name);
    let changes: [&dyn Fn(); 5] = [
        &|| fixture.write("a", "txet"),
        &|| fixture.set_mode("a", 0o755),
        &|| fs::rename(path("a"), path("b")).unwrap(),
        &|| symlink("b", path("link")).unwrap(),
        &|| fs::create_dir(path("empty")).unwrap(),
    ];
    for change in changes {
        change();
        assert!(!seen.contains(&fixture.hash()));
        seen.push(fixture.hash());
    }
}

#[test]
fn a_cached_snapshot_is_not_copied_again() {
    let fixture = Fixture::new(&["a"]);
    let snapshot = fixture.cache.snapshot(&fixture.hash());
    let last_write = || snapshot.parent().unwrap().metadata().unwrap().modified().unwrap();
    File::open(snapshot.parent().unwrap()).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    fixture.hash();
    assert_eq!(last_write(), std::time::UNIX_EPOCH);
}

#[test]
fn snapshots_made_at_once_end_as_one_whole_folder() {
    let names: Vec<_> =
        (100..300).map(|number| number.to_string()).chain(["pom.xml".into()]).collect();
    let fixture = Fixture::new(&names.iter().map(String::as_str).collect::<Vec<_>>());
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| assert_eq!(files(&fixture.cache.snapshot(&fixture.hash())), names));
        }
    });
    assert_eq!(fs::read_dir(fixture.cache.root().join("snapshots")).unwrap().count(), 1);
}

#[test]
fn a_project_past_the_size_limit_fails_before_anything_is_copied() {
    let fixture = Fixture::new(&["a"]);
    File::create(fixture.project.join("sparse")).unwrap().set_len(3 << 30).unwrap();
    let failure = fixture.cache.snapshot_folder(&fixture.project, &[]).unwrap().unwrap_err();
    assert_eq!(failure.reason, Reason::TooLarge);
    assert!(!fixture.cache.root().exists());
}

#[tokio::test]
async fn a_cache_and_a_studys_output_inside_the_project_do_not_change_its_snapshot() {
    let mut fixture = Fixture::new(&["data/fixture"]);
    fixture.cache = Cache::at(&fixture.project.join(".cache/adequacy")).unwrap();
    let first = fixture.harvest("['.']").await.unwrap();
    fixture.write("reports/s/index.html", "");
    assert_eq!(fixture.harvest("['.']").await.unwrap(), first);

    let subject = &first.subjects[0];
    assert_eq!(subject.project, "mon café");
    let snapshot = fixture.cache.snapshot(subject.snapshot.as_ref().unwrap());
    assert_eq!(files(&snapshot), ["data/fixture", "pom.xml", "study.toml"]);
    let lock = fs::read_to_string(fixture.project.join("data/s/corpus.lock")).unwrap();
    assert!(!lock.contains(fixture.folder.path().to_str().unwrap()), "{lock}");
}

#[tokio::test]
async fn a_folder_counts_once_however_it_is_written_and_is_read_afresh_each_time() {
    let fixture = Fixture::new(&["a/core/pom.xml", "b/core/pom.xml"]);
    symlink("a/core", fixture.project.join("alias")).unwrap();
    let paths = "['a/core', './a/core/', 'alias', 'b/core']";
    let first = fixture.harvest(paths).await.unwrap();
    let mut projects: Vec<_> = first.subjects.iter().map(|subject| &subject.project).collect();
    projects.sort();
    assert_eq!(projects, ["a/core", "b/core"]);

    fixture.write("a/core/x", "edited");
    let second = fixture.harvest(paths).await.unwrap();
    assert_ne!(second.subjects[0].snapshot, second.subjects[1].snapshot);
}

#[tokio::test]
async fn a_path_that_is_no_folder_is_a_usage_error() {
    let fixture = Fixture::new(&["Cargo.toml"]);
    for path in ["gone", "Cargo.toml"] {
        let expected = format!("there is no folder {}", fixture.project.join(path).display());
        let in_study = fixture.harvest(&format!("['{path}']")).await.unwrap_err();
        let alone = fixture.cache.snapshot_folder(&fixture.project.join(path), &[]).unwrap_err();
        for error in [in_study, alone] {
            assert!(error.is_usage() && error.to_string().contains(&expected), "{error}");
        }
    }
}

#[test]
fn a_cache_that_cannot_be_written_is_a_fault_of_the_machine() {
    let fixture = Fixture::new(&["a", "../cache"]);
    let error = fixture.cache.snapshot_folder(&fixture.project, &[]).unwrap_err();
    assert!(!error.is_usage() && error.to_string().contains("cache/snapshots"), "{error}");
}
