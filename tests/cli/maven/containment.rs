//! A Maven subject's plugins and tests reach nothing of the user's.

use std::net::TcpListener;

use adequacy_model::Outcome;

use super::assert_tested;
use crate::harness::{Site, attempt};

const SECRET: &str = "canary-4f9a";

#[test]
fn plugins_and_tests_reach_a_file_a_password_or_a_listener_only_without_a_sandbox() {
    let site = Site::for_maven();
    let (project, home) = (site.maven_project("intruder", "intruder"), site.path("home"));
    site.write("home/diary", SECRET);
    let server = format!(
        "<server><id>own</id><username>me</username><password>{SECRET}</password></server>"
    );
    site.write(
        "home/.m2/settings.xml",
        format!("<settings><servers>{server}</servers></settings>"),
    );
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    site.write(
        "intruder/canaries.properties",
        format!("home={}\nsecret={SECRET}\nport={port}", home.display()),
    );

    let assert_reaches = |sandbox, home, reached| {
        let mut adequacy = site.adequacy();
        adequacy.env("CANARY", SECRET).envs(Option::map(home, |home| ("HOME", home)));
        let measurement = attempt(adequacy, &project, &["--sandbox", sandbox]);
        assert_eq!(measurement.outcome, Outcome::Measured);
        assert_tested(&measurement, "Honest.sum", &["honest"]);
        let report = measurement.tests.into_iter().find_map(|test| test.log).unwrap();
        assert!(report.contains(&format!("build [{reached}], test [{reached}]")), "{report}");
    };
    // The first run keeps the user's mirrors and fills the cache, so the second fetches nothing.
    assert_reaches("none", None, "diary, password, listener");
    assert_reaches(crate::harness::sandbox(), Some(&home), "");
}
