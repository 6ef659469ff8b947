//! A release becomes a project, from whichever of its files hold one, and stays pinned.

use std::fs;
use std::io::{Cursor, Write};
use std::os::unix::fs::PermissionsExt;

use adequacy_harvest::{Cache, Error, Origins, harvest_with};
use adequacy_model::{Checksum, Ecosystem, Part, Pin, Reason, Store, Study, Subject};
use cargo_config2::{Config, ResolveOptions};
use flate2::{Compression, write::GzEncoder};
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, ResponseTemplate};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::{Machine, sha1};

/// `org.example:demo:1.0`, published in a folder.
impl Machine {
    fn with_release(files: &[(&str, Vec<u8>)]) -> Self {
        let machine = Self::new();
        machine.publish(".pom", b"<project/>");
        files.iter().for_each(|(ending, content)| machine.publish(ending, content));
        machine
    }

    fn publish(&self, ending: &str, content: &[u8]) {
        let path = format!("central/org/example/demo/1.0/demo-1.0{ending}");
        self.write(&format!("{path}.sha1"), sha1(content));
        self.write(&path, content);
    }

    async fn harvest_from(&self, mirror: &str) -> Result<Subject, Error> {
        let text = "name = 's'\n[[corpus]]\nname = 'c'\nmaven = ['org.example:demo:1.0']";
        let study = Study::load(&self.write("study.toml", text)).unwrap();
        let options = ResolveOptions::default().cargo_home(None).env([("", ""); 0]);
        let cargo = Config::load_with_options(&self.0, options).unwrap();
        let (store, cache) = (Store::new(self.0.path(), "s"), Cache::at(&self.path("cache"))?);
        let maven = self.mirrored(mirror, "");
        let origins = Origins::new(&cargo, &maven, None);
        let mut lock = harvest_with(&origins, &study, &store, &cache, &|_| false, &|_| ()).await?;
        Ok(lock.subjects.remove(0))
    }

    async fn harvest(&self) -> Subject {
        self.harvest_from(&self.url("central")).await.unwrap()
    }

    async fn snapshot(&self) -> String {
        format!("cache/snapshots/{}", self.harvest().await.snapshot.unwrap())
    }
}

/// Each file holds its own name. Scripts are executable, and `link` leads to the folder above.
fn zip(names: &[&str]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for name in names {
        let mode = if name.ends_with(".sh") { 0o755 } else { 0o644 };
        let options = SimpleFileOptions::default().unix_permissions(mode);
        if name.ends_with("link") {
            zip.add_symlink(*name, "..", options).unwrap();
        } else {
            zip.start_file(*name, options).unwrap();
            zip.write_all(name.as_bytes()).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

fn tar_gz(name: &str) -> Vec<u8> {
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    let mut header = tar::Header::new_gnu();
    header.set_size(0);
    header.set_mode(0o644);
    tar.append_data(&mut header, name, &[][..]).unwrap();
    tar.into_inner().unwrap().finish().unwrap()
}

#[tokio::test]
async fn a_source_release_comes_first_and_loses_its_top_folder() {
    let release = zip(&["top/pom.xml", "top/core/pom.xml", "top/core/link", "top/run.sh"]);
    let machine = Machine::with_release(&[
        ("-source-release.zip", release.clone()),
        ("-sources.jar", zip(&["A.java"])),
    ]);
    let snapshot = machine.snapshot().await;
    assert_eq!(machine.files(&snapshot), ["core/link", "core/pom.xml", "pom.xml", "run.sh"]);
    assert!(machine.path(&snapshot).join("core/link/run.sh").is_file());
    let mode = |file| machine.path(&snapshot).join(file).metadata().unwrap().permissions().mode();
    assert_eq!(["run.sh", "pom.xml"].map(|file| mode(file) & 0o100), [0o100, 0]);

    let Subject { project, ecosystem, pin: Pin::Maven(pin), .. } = machine.harvest().await else {
        panic!("the pin is not Maven's");
    };
    assert_eq!((project.as_str(), ecosystem), ("demo", Ecosystem::Maven));
    assert_eq!(pin.checksums, [(Part::SourceRelease, Checksum::of(&release))].into());
}

#[tokio::test]
async fn other_whole_projects_are_taken_if_they_hold_a_pom() {
    for whole in [
        ("-src.zip", zip(&["top/pom.xml"])),
        ("-src.tar.gz", tar_gz("top/pom.xml")),
        ("-project.zip", zip(&["pom.xml"])),
    ] {
        let machine = Machine::with_release(&[("-source-release.zip", zip(&["a/b.xml"])), whole]);
        assert_eq!(machine.files(&machine.snapshot().await), ["pom.xml"]);
    }
}

#[tokio::test]
async fn jars_are_laid_out_as_the_pom_expects() {
    let pom = "<project><build><sourceDirectory>${basedir}/code</sourceDirectory>\
               <testSourceDirectory>../outside</testSourceDirectory></build></project>";
    let machine = Machine::with_release(&[
        (".pom", pom.into()),
        ("-sources.jar", zip(&["p/A.java", "p/a.txt", "META-INF/MANIFEST.MF", "META-INF/maven/x"])),
        ("-test-sources.jar", zip(&["p/ATest.java", "p/Data.java", "META-INF/services/s"])),
        ("-tests.jar", zip(&["p/ATest.class", "p/Data.java", "only-here.txt"])),
    ]);
    let expected = [
        "code/p/A.java",
        "pom.xml",
        "src/main/resources/p/a.txt",
        "src/test/java/p/ATest.java",
        "src/test/resources/META-INF/services/s",
        "src/test/resources/only-here.txt",
        "src/test/resources/p/Data.java",
    ];
    assert_eq!(machine.files(&machine.snapshot().await), expected);
}

#[tokio::test]
async fn a_pin_needs_no_repository_while_cached_and_then_only_takes_the_same_files() {
    let machine = Machine::with_release(&[("-sources.jar", zip(&["A.java"]))]);
    let first = machine.harvest().await;
    assert_eq!(machine.harvest_from(&machine.url("nowhere")).await.unwrap(), first);

    let forget = || fs::remove_dir_all(machine.path("cache")).unwrap();
    forget();
    let fault = machine.harvest_from(&machine.url("nowhere")).await.unwrap_err();
    assert!(!fault.is_usage() && fault.to_string().contains("not served"), "{fault}");
    machine.publish("-source-release.zip", &zip(&["pom.xml"]));
    assert_eq!(machine.harvest().await, first);

    forget();
    machine.publish("-sources.jar", &zip(&["B.java"]));
    assert_eq!(machine.harvest().await.snapshot.unwrap_err().reason, Reason::ChecksumMismatch);
}

#[tokio::test]
async fn an_unusable_release_fails_its_subject_and_leaves_nothing_behind() {
    let mut inflating = zip(&["A.java"]);
    let directory = inflating.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    inflating[directory + 24] = 1;
    for (ending, content, reason) in [
        ("-javadoc.jar", zip(&["a"]), Reason::NoSources),
        (".pom.sha1", sha1("other").into(), Reason::ChecksumMismatch),
        ("-source-release.zip", b"no zip".into(), Reason::BadArchive),
        ("-source-release.zip", zip(&["top/pom.xml", "top/../../a"]), Reason::BadArchive),
        (
            "-source-release.zip",
            zip(&["top/pom.xml", "top/link", "top/link/a"]),
            Reason::BadArchive,
        ),
        ("-sources.jar", zip(&["../../../../A.java"]), Reason::BadArchive),
        ("-source-release.zip", zip(&["top/pom.xml", "top/link"]), Reason::BadArchive),
        ("-sources.jar", inflating, Reason::BadArchive),
    ] {
        let machine = Machine::with_release(&[(ending, content)]);
        let failure = machine.harvest().await.snapshot.unwrap_err();
        assert_eq!(failure.reason, reason, "{}", failure.log);
        assert_eq!(machine.files("cache"), ["drafts.lock"]);
    }
}

#[tokio::test]
async fn a_missing_release_is_bad_usage_and_a_refusing_mirror_is_the_machines_fault() {
    for (status, is_usage, phrase) in [
        (404, true, "has no `org.example:demo:1.0`"),
        (401, false, "asks for a login; in settings.xml"),
        (403, false, "check the network and Maven's settings"),
    ] {
        let (machine, server) = (Machine::new(), MockServer::start().await);
        Mock::given(any()).respond_with(ResponseTemplate::new(status)).mount(&server).await;
        let error = machine.harvest_from(&server.uri()).await.unwrap_err();
        assert!(error.is_usage() == is_usage && error.to_string().contains(phrase), "{error}");
    }
}
