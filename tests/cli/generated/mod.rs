//! Compares the coverage of random programs with that of an interpreter which shares no code with
//! the instrument. Set `GENERATED_SEED` to try other programs.

mod counts;
mod enumeration;
mod generator;
mod interpreter;
mod syntax;

use std::collections::BTreeMap;
use std::{env, fs};

use adequacy_model::Coverage;

use crate::harness::{Site, fixture};
use generator::Generator;
use syntax::{Function, mark};

#[test]
fn coverage_equals_the_interpreters() {
    compare(0, 200, &["--mutants", "0"]);
}

#[test]
fn coverage_equals_the_interpreters_with_every_mutant_compiled_in() {
    compare(1, 60, &["--operators", "extended", "--mutants", "1"]);
}

/// One generated function, with its closures and its test.
struct Case {
    source: String,
    /// By the mark on each function's first line.
    expected: BTreeMap<String, Coverage>,
}

impl Case {
    fn new(generator: &mut Generator) -> Option<Self> {
        let function = generator.function();
        let paths = enumeration::paths(&function)?;
        let mut traces = BTreeMap::new();
        let mut checks = String::new();
        for tape in generator.tapes() {
            if let Some(ending) = interpreter::run(&function, &tape, &mut traces) {
                checks += &format!("assert_eq!(play(run, &{tape:?}), {ending:?});\n");
            }
        }
        let Function(id, body) = function;
        let source = format!(
            "pub mod m{id} {{ use crate::tape::*;\n\
             {} pub fn run(t: &Tape) -> Option<u8> {body}\n\
             #[test] fn ends_as_interpreted() {{\n{checks}}} }}\n",
            mark(id)
        );
        let expected = paths.iter().map(|(id, all)| {
            (mark(*id), counts::coverage(all, &traces.remove(id).unwrap_or_default()))
        });
        Some(Self { source, expected: expected.collect() })
    }
}

fn compare(stream: u64, count: usize, options: &[&str]) {
    let seed: u64 = env::var("GENERATED_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut generator = Generator::new(2 * seed + stream);
    let cases = std::iter::repeat_with(|| Case::new(&mut generator)).flatten().take(count);
    let mut cases: Vec<Case> = cases.collect();
    // The first difference to be reported is then in the smallest function.
    cases.sort_by_key(|case| case.source.len());
    let source: String = cases.iter().map(|case| case.source.as_str()).collect();
    let source = format!("#![allow(warnings)]\npub mod tape;\n{source}");

    let site = Site::new();
    site.write("generated/src/tape.rs", fs::read(fixture("tape/tape.rs")).unwrap());
    let options = [options, &["--exclude", "src/tape.rs"]].concat();
    let measurement = site.measure(&site.library("generated", &source), &options);

    let lines: Vec<&str> = source.lines().collect();
    let mut measured = measurement.functions;
    for case in &cases {
        for (mark, expected) in &case.expected {
            let found = measured.iter().position(|f| lines[f.line as usize - 1].starts_with(mark));
            let actual = found.map(|position| measured.remove(position).coverage);
            assert_eq!(actual, Some(*expected), "{mark} of seed {seed} in\n{}", case.source);
        }
    }
    assert_eq!(measured, []);
    assert_eq!(
        measurement.coverage,
        cases.into_iter().flat_map(|c| c.expected.into_values()).sum()
    );
    println!("{} functions agree", source.matches("/* function").count());
}
