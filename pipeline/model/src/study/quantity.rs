//! Amounts of memory and time, as a study file writes them.

use std::time::Duration;

use bytesize::ByteSize;
use humantime_serde::re::humantime;
use toml::Value;

use super::Spanned;
use super::wording::Mistake;

pub fn memory(value: &Option<Spanned<Value>>) -> Result<Option<u64>, Mistake> {
    let parse = |text: &str| text.parse().ok().map(|ByteSize(size)| size).filter(|&size| size > 0);
    quantity(value, "memory", "4 GiB", parse)
}

pub fn time(value: &Option<Spanned<Value>>) -> Result<Option<Duration>, Mistake> {
    let parse = |text: &str| humantime::parse_duration(text).ok().filter(|time| !time.is_zero());
    quantity(value, "time", "30 min", parse)
}

/// Insists on a unit, because nobody who writes `memory = 4096` means bytes.
fn quantity<T>(
    value: &Option<Spanned<Value>>,
    key: &str,
    example: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, Mistake> {
    let Some(value) = value else { return Ok(None) };
    let text = value.get_ref().as_str().map(|text| text.trim().replace(char::is_whitespace, " "));
    text.as_deref()
        .filter(|text| text.ends_with(char::is_alphabetic))
        .and_then(parse)
        .map(Some)
        .ok_or_else(|| {
            Mistake::at(
                value,
                format!("`{key}` needs an amount above zero and a unit, as in \"{example}\""),
            )
        })
}
