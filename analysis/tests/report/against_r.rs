//! Compares the statistics with those of `reference/expected.R`.

use adequacy_model::{Coverage, Measurement, MutantStatus, Size, Tally};

use crate::study::{Record, Study, figures, mutants, records, subject};

pub fn reference_subjects() -> Vec<Measurement> {
    let measurement = |record: &Record| {
        let number = |column: &str| record[column].parse::<f64>().unwrap();
        let tally = |criterion| Tally {
            covered: number(&format!("{criterion}_covered")) as u64,
            total: number(&format!("{criterion}_total")),
        };
        let [statement, block, branch, path] = ["statement", "block", "branch", "path"].map(tally);
        let (detected, viable) = (number("detected") as usize, number("viable") as usize);
        Measurement {
            size: Some(Size { loc: number("loc") as u64, ..Size::default() }),
            coverage: Coverage { statement, block, branch, path },
            mutants: [
                mutants(MutantStatus::Killed, detected),
                mutants(MutantStatus::Survived, viable - detected),
            ]
            .concat(),
            ..subject(&record["project"], 0, 0.0, 0)
        }
    };
    records(include_str!("reference/subjects.csv")).iter().map(measurement).collect()
}

#[test]
fn every_estimate_equals_that_of_r() {
    let study = Study::of(&reference_subjects());
    let expected = figures(records(include_str!("reference/expected.csv")));
    for ecosystem in ["all", "cargo"] {
        let found = study.estimates(ecosystem);
        assert_eq!(Vec::from_iter(found.keys()), Vec::from_iter(expected.keys()));
        for (key, expected) in &expected {
            let found = found[key];
            assert!((found / expected - 1.0).abs() < 1e-9, "{key}: {found}, but R has {expected}");
        }
    }
}

#[test]
fn the_terminal_shows_the_ranking_of_r() {
    let shown = Study::of(&reference_subjects()).report.to_string();
    assert_eq!(shown, include_str!("reference/ranking.txt").trim_end());
}
