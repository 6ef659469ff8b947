//! Invents measurements, reports on them and reads the files back.

use std::collections::BTreeMap;
use std::fs;

use adequacy_analysis::{About, Report, Row, Table, TableError};
use adequacy_model::*;
use tempfile::TempDir;

pub type Record = BTreeMap<String, String>;

pub fn records(csv: &str) -> Vec<Record> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// One ecosystem's values by `analysis criterion figure`.
pub fn figures(csv: &str, ecosystem: &str) -> BTreeMap<String, f64> {
    let key = |r: &Record| format!("{} {} {}", r["analysis"], r["criterion"], r["figure"]);
    let own = records(csv).into_iter().filter(|record| record["ecosystem"] == ecosystem);
    own.map(|record| (key(&record), record["value"].parse().unwrap())).collect()
}

pub fn mutants(status: MutantStatus, count: usize) -> Vec<Mutant> {
    let mutation = Mutation {
        id: String::new(),
        file: "src/lib.rs".into(),
        line: 1,
        operator: Operator::Math,
        change: Change::Text(Edit { start: 0, end: 1, replacement: "-".into() }),
    };
    vec![Mutant { mutation, verdict: status.into() }; count]
}

/// A subject with the same coverage by every criterion, and ten viable mutants.
pub fn subject(project: &str, covered: u64, total: f64, killed: usize) -> Measurement {
    let settings = Settings {
        seed: Settings::DEFAULT_SEED,
        features: Vec::new(),
        exclude: Vec::new(),
        mutation: MutationSettings::default(),
        limits: Limits::default(),
        generator: None,
    };
    let provenance =
        Provenance { snapshot: String::new(), revision: 1, tools: BTreeMap::new(), settings };
    let tally = Tally { covered, total };
    Measurement {
        size: Some(Size { loc: 200, tloc: 50, complexity: Some(1.5) }),
        coverage: Coverage { statement: tally, block: tally, branch: tally, path: tally },
        mutants: [
            mutants(MutantStatus::Killed, killed),
            mutants(MutantStatus::Survived, 10 - killed),
        ]
        .concat(),
        ..Measurement::new(project, Ecosystem::Cargo, Suite::Organic, provenance)
    }
}

pub fn failed(project: &str, stage: Stage, reason: Reason) -> Measurement {
    let outcome = Outcome::Failed(Failure::new(stage, reason, ""));
    Measurement { outcome, ..subject(project, 1, 2.0, 5) }
}

pub fn read(table: impl AsRef<[u8]>, mapping: &Mapping) -> Result<Vec<Row>, TableError> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("table.csv");
    fs::write(&path, table).unwrap();
    Ok(Table::read(&path, mapping)?.rows)
}

/// The text of a report.
#[derive(PartialEq)]
pub struct Study {
    pub summary: String,
    pub table: String,
    pub files: BTreeMap<String, String>,
}

impl Study {
    pub fn of(measurements: &[Measurement]) -> Self {
        Self::of_rows(&Vec::from_iter(measurements.iter().map(|it| Row::new("example", it))))
    }

    pub fn of_table(table: &str) -> Self {
        Self::of_rows(&read(table, &Mapping::default()).unwrap())
    }

    /// Every report is checked to hold only real numbers.
    pub fn of_rows(rows: &[Row]) -> Self {
        let report =
            Report::new(rows, About { name: "=<script>", source: "invented", reported: &[] });
        let folder = TempDir::new().unwrap();
        report.write_table(&folder.path().join("table.csv")).unwrap();
        let documents = report.documents().unwrap().into_iter();
        let study = Self {
            summary: report.to_string(),
            table: fs::read_to_string(folder.path().join("table.csv")).unwrap(),
            files: documents.map(|(name, text)| (name, String::from_utf8(text).unwrap())).collect(),
        };
        for (name, text) in study.files.iter().filter(|(name, _)| !name.ends_with(".svg")) {
            let mut words = text.split(|c: char| !c.is_ascii_alphabetic());
            assert!(!words.any(|word| word == "NaN" || word == "inf"), "{name}");
        }
        study
    }

    pub fn page(&self) -> &str {
        &self.files["index.html"]
    }

    pub fn estimates(&self, ecosystem: &str) -> BTreeMap<String, f64> {
        figures(&self.files["estimates.csv"], ecosystem)
    }

    #[track_caller]
    pub fn assert_states(&self, sentence: &str) {
        let prose =
            self.page().lines().filter(|line| line.contains("<p") && !line.contains("<path"));
        assert!(self.page().contains(sentence), "{}\n{:#?}", self.summary, Vec::from_iter(prose));
    }
}
