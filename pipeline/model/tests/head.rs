//! A measurement's head is the same however much of the file has to be read for it.

use std::fs;

use adequacy_model::*;

#[test]
fn a_head_is_read_from_the_start_alone_and_from_keys_in_any_order() {
    let (mutation, limits) = Default::default();
    let settings =
        Settings { seed: 3, features: vec![], exclude: vec![], mutation, limits, generator: None };
    let provenance = Provenance { snapshot: "s".into(), revision: 2, tools: [].into(), settings };
    let measurement = Measurement {
        outcome: Outcome::Failed(Failure::new(Stage::Build, Reason::CompileError, "\"size\":")),
        seconds: [(Stage::Build, 1.5)].into(),
        ..Measurement::new("p", Ecosystem::Cargo, Suite::Organic, provenance)
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    let head = |text: &str| fs::write(&file, text).map(|()| Head::load(file.path())).unwrap();

    let stored = serde_json::to_string(&measurement).unwrap();
    let cut_short = &stored[..stored.find("\"coverage\"").unwrap()];
    let sorted = serde_json::to_value(&measurement).unwrap().to_string();
    for text in [&stored, cut_short, &sorted] {
        assert_eq!(head(text).unwrap(), Some(measurement.clone().into()));
    }
    assert!(matches!(head(&stored[..40]), Err(StoreError::Damaged { .. })));
    let newer = stored.replace("\"format\":1", "\"format\":2");
    assert!(matches!(head(&newer), Err(StoreError::Newer { found: 2, .. })));
}
