//! How a test makes values of the standard library's types.

use super::types::{Ty, listed};

/// A path, an expression, and its parameters: `0` and `1` are the type's own arguments.
const MAKERS: &[(&str, &str, &[&str])] = &[
    ("Option", "None", &[]),
    ("Option", "Some($0$)", &["0"]),
    ("Result", "Ok($0$)", &["0"]),
    ("Result", "Err($0$)", &["1"]),
    ("String", "String::new()", &[]),
    ("Box", "Box::from($0$)", &["owner"]),
    ("std::rc::Rc", "std::rc::Rc::from($0$)", &["owner"]),
    ("std::sync::Arc", "std::sync::Arc::from($0$)", &["owner"]),
    ("std::borrow::Cow", "std::borrow::Cow::Owned($0$)", &["owner"]),
    ("std::vec::IntoIter", "$0$.into_iter()", &["vec"]),
    ("std::collections::VecDeque", "$0$.into_iter().collect()", &["vec"]),
    ("std::collections::HashSet", "$0$.into_iter().collect()", &["vec"]),
    ("std::collections::BTreeSet", "$0$.into_iter().collect()", &["vec"]),
    ("std::collections::HashMap", "$0$.into_iter().collect()", &["pairs"]),
    ("std::collections::BTreeMap", "$0$.into_iter().collect()", &["pairs"]),
    ("std::ops::Range", "$0$..$1$", &["0", "0"]),
    ("std::ops::RangeInclusive", "$0$..=$1$", &["0", "0"]),
    ("std::ops::RangeFrom", "$0$..", &["0"]),
    ("std::ops::RangeTo", "..$0$", &["0"]),
    ("std::ops::RangeToInclusive", "..=$0$", &["0"]),
    ("std::ops::RangeFull", "..", &[]),
    ("std::ops::Bound", "std::ops::Bound::Included($0$)", &["0"]),
    ("std::ops::Bound", "std::ops::Bound::Excluded($0$)", &["0"]),
    ("std::ops::Bound", "std::ops::Bound::Unbounded", &[]),
    ("std::cmp::Ordering", "$0$.cmp(&1)", &["u8"]),
    ("std::num::NonZeroUsize", "std::num::NonZero::new($0$).unwrap()", &["usize"]),
    ("std::num::NonZeroU32", "std::num::NonZero::new($0$).unwrap()", &["u32"]),
    ("std::num::NonZero", "std::num::NonZero::new($0$).unwrap()", &["0"]),
    ("std::str::Chars", "$0$.chars()", &["text"]),
    ("std::path::PathBuf", "$0$.into()", &["text"]),
    ("std::ffi::OsString", "$0$.into()", &["text"]),
    ("std::time::Duration", "std::time::Duration::from_secs($0$)", &["u64"]),
    ("std::time::Duration", "std::time::Duration::from_nanos($0$)", &["u64"]),
    ("std::time::SystemTime", "std::time::UNIX_EPOCH + $0$", &["std::time::Duration"]),
    ("std::net::Ipv4Addr", "[$0$, $1$, $2$, $3$].into()", &["u8", "u8", "u8", "u8"]),
    ("std::net::Ipv6Addr", "$0$.into()", &["u128"]),
    ("std::net::IpAddr", "$0$.into()", &["std::net::Ipv4Addr"]),
    ("std::net::IpAddr", "std::net::IpAddr::V6($0$)", &["std::net::Ipv6Addr"]),
    ("std::io::Cursor", "std::io::Cursor::new($0$)", &["0"]),
    ("std::io::SeekFrom", "std::io::SeekFrom::Start($0$)", &["u64"]),
    ("std::io::SeekFrom", "std::io::SeekFrom::Current($0$)", &["i64"]),
    ("std::io::SeekFrom", "std::io::SeekFrom::End($0$)", &["i64"]),
    ("std::io::Error", "std::io::Error::other($0$)", &["text"]),
    ("std::fmt::Error", "std::fmt::Error", &[]),
    ("std::hash::DefaultHasher", "Default::default()", &[]),
    ("std::hash::RandomState", "Default::default()", &[]),
];

/// Expressions of the type, each with the types of its parameters.
pub fn makers(ty: &Ty, lengths: &[usize]) -> Vec<(String, Vec<Ty>)> {
    let holes = |count| listed((0..count).map(|position| format!("${position}$")));
    match ty {
        Ty::Named(path, _) if path == "Vec" && ty.literal().is_some() => {
            vec![("$0$".into(), vec![ty.clone()]), ("vec![0; 64]".into(), vec![])]
        }
        Ty::Named(path, parts) if path == "Vec" && !parts.is_empty() => (lengths.iter())
            .map(|&count| (format!("vec![{}]", holes(count)), vec![parts[0].clone(); count]))
            .collect(),
        Ty::Tuple(parts) if parts.len() == 1 => vec![("($0$,)".into(), parts.clone())],
        Ty::Tuple(parts) => vec![(format!("({})", holes(parts.len())), parts.clone())],
        Ty::Array(element, length @ ..=8) => {
            vec![(format!("[{}]", holes(*length)), vec![(**element).clone(); *length])]
        }
        Ty::Array(element, length @ ..=4096) => {
            vec![(format!("[$0$; {length}]"), vec![(**element).clone()])]
        }
        Ty::Function(inputs, output) => closures(inputs, output).map(|it| (it, vec![])).collect(),
        _ => {
            let listed =
                MAKERS.iter().filter(|maker| ty.is(maker.0)).filter_map(|(_, text, words)| {
                    let parameters = words.iter().map(|word| parameter(word, &ty.split()?.1));
                    Some((text.to_string(), parameters.collect::<Option<_>>()?))
                });
            listed.chain(ty.literal().map(|_| ("$0$".into(), vec![ty.clone()]))).collect()
        }
    }
}

fn parameter(word: &str, arguments: &[&Ty]) -> Option<Ty> {
    let argument = |position: usize| arguments.get(position).copied().cloned();
    Some(match word {
        "0" | "1" => argument(word.parse().ok()?)?,
        "owner" => argument(0)?.owner().or(argument(0))?,
        "vec" => argument(0)?.in_vec(),
        "pairs" => Ty::Tuple(vec![argument(0)?, argument(1)?]).in_vec(),
        "text" => Ty::named("str").behind(false),
        path => Ty::named(path),
    })
}

/// Closures that capture nothing, and so can stand as function pointers.
fn closures(inputs: &[Ty], output: &Ty) -> impl Iterator<Item = String> {
    let mut bodies = match output.split().map(|(path, _)| path) {
        Some("bool") => vec!["true".to_owned(), "false".to_owned()],
        Some("Result") => vec!["Ok(Default::default())".to_owned()],
        Some("std::cmp::Ordering") if inputs.len() == 2 => vec!["x0.cmp(&x1)".to_owned()],
        _ => vec!["Default::default()".to_owned()],
    };
    let same = (0..inputs.len()).filter(|&position| inputs[position] == *output);
    bodies.extend(same.map(|position| format!("x{position}")));
    if output.is("bool") && !inputs.is_empty() {
        bodies
            .push(r#"format!("{:?}", x0).bytes().map(u32::from).sum::<u32>() % 2 == 0"#.to_owned());
    }
    let names = listed((0..inputs.len()).map(|position| format!("x{position}")));
    bodies.into_iter().map(move |body| format!("|{names}| {body}"))
}
