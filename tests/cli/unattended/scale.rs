//! A finished study of 17,000 subjects answers at once: `make bench-status`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use adequacy_model::{Checksum, CorpusLock, Pin, Release, Store, Subject, Suite};

use super::slow_library;
use crate::harness::Site;
use crate::study::{run, stored, write_study};

#[test]
#[ignore = "writes gigabytes; `make bench-status` runs it"]
fn run_and_status_answer_on_a_finished_study_of_ten_times_the_papers_size() {
    let adequacy = env::var("ADEQUACY").expect("set ADEQUACY to the binary's absolute path");
    let site = Site::new();
    slow_library(&site, "model", 170, 0);
    write_study(&site, "", "paths = ['model']");
    run(&site, &[]);
    let json = serde_json::to_string(&stored(&site, "model")).unwrap();
    let store = Store::new(&site.path(""), "study");
    let model = CorpusLock::load(&store.lock()).unwrap().unwrap().subjects.remove(0);

    let mut subjects = Vec::new();
    for size in [1700, 17_000] {
        for n in subjects.len()..size {
            let (name, checksum) = (format!("crate{n}"), Checksum::of(&n.to_le_bytes()));
            let hash = checksum.as_str().to_owned();
            site.write(&format!("cache/snapshots/{hash}/Cargo.toml"), "");
            let release =
                Release { name: name.clone(), version: "1.0.0".parse().unwrap(), checksum };
            let repository = Some(format!("example.org/{name}"));
            let subject = Subject {
                project: name,
                repository,
                snapshot: Ok(hash.clone()),
                pin: Pin::Crate(release),
                ..model.clone()
            };

            let file = store.measurement(&subject.key(), Suite::Organic);
            // Only the hash differs, and writing each anew would take minutes.
            fs::write(file, json.replacen(model.snapshot.as_ref().unwrap(), &hash, 1)).unwrap();
            subjects.push(subject);
        }
        let names = Vec::from_iter(subjects.iter().map(|it| it.pin.to_string()));
        write_study(&site, "", &format!("crates = {names:?}"));
        CorpusLock::new(subjects.clone(), [].into()).save(&store.lock()).unwrap();
        assert!(Command::new("sync").status().unwrap().success());

        let kib = json.len() / 1024;
        for (command, answer) in [
            ("status", format!("{size} of {size} done")),
            ("run", format!("0 subject(s) to measure, {size} already")),
        ] {
            let mut shell = Command::new("sh");
            shell.args(["-c", r#"exec "$0" $1 study.toml 2>&1"#, &adequacy, command]);
            shell.current_dir(site.path("")).env("ADEQUACY_CACHE", "cache").stdout(Stdio::piped());
            let (started, mut child) = (Instant::now(), shell.spawn().unwrap());
            let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
            let (first, answered) = (lines.next().unwrap().unwrap(), started.elapsed());
            lines.count();
            assert!(child.wait().unwrap().success() && first.contains(&answer), "{first}");
            let ended = started.elapsed();
            println!(
                "{command}, {size} subjects of {kib} KiB: answers in {answered:.2?}, ends in {ended:.2?}"
            );
        }
    }
}
