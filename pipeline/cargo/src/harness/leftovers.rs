//! Tells from a subject's text whether one test could leave something that hides a mutant from the
//! next. It errs towards yes.

use crate::source::Sources;

const CHANGES: [&str; 11] = [
    "File::create",
    "File::options",
    "OpenOptions",
    "create_dir",
    "fs::copy",
    "fs::rename",
    "fs::write",
    "remove_dir",
    "remove_file",
    "set_current_dir",
    "set_var",
];

pub fn are_possible(sources: Sources) -> bool {
    sources.tested_texts().any(|text| changes_surroundings(&text) || has_changing_static(&text))
}

fn changes_surroundings(text: &str) -> bool {
    CHANGES.iter().any(|call| text.contains(call))
}

/// Only a static of primitives, arrays and references is known to stay as it is.
fn has_changing_static(text: &str) -> bool {
    text.match_indices("static ").any(|(at, keyword)| {
        let declaration = text[at + keyword.len()..].split(['=', '\n']).next().unwrap_or_default();
        let Some((name, of)) = declaration.split_once(':') else { return false };
        let is_named_type = of
            .as_bytes()
            .windows(2)
            .any(|it| it[0].is_ascii_uppercase() && it[1].is_ascii_lowercase());
        !text[..at].ends_with('\'')
            && (is_named_type || of.trim().is_empty() || name.starts_with("mut "))
    })
}

#[cfg(test)]
mod tests {
    use super::has_changing_static;

    #[test]
    fn only_plain_data_is_known_not_to_change() {
        for (text, changes) in [
            ("static TABLE: [u8; SIZE] = [0; SIZE];", false),
            ("fn name(a: &'static str, b: Other) {}", false),
            ("// a static method", false),
            ("static mut COUNT: u32 = 0;", true),
            ("pub static READY: [AtomicBool; 2] =", true),
            ("static POOL:\n    Pool = Pool::new();", true),
            ("thread_local!(static DEPTH: Cell<u32> = Cell::new(0));", true),
            ("lazy_static! { static ref NAMES: Vec<u8> = vec![]; }", true),
        ] {
            assert_eq!(has_changing_static(text), changes, "{text}");
        }
    }
}
