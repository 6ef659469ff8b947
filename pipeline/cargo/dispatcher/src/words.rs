//! Literals, as requests and answers spell them.

use std::borrow::Cow;

/// From what follows the word's first letter.
pub trait FromWord: Sized {
    fn from_word(word: &str) -> Option<Self>;
}

pub trait ToWord {
    fn to_word(&self) -> String;
}

macro_rules! words {
    ($($($name:ty),+: |$word:ident| $read:expr, |$value:ident| $written:expr;)*) => {$($(
        impl FromWord for $name {
            fn from_word($word: &str) -> Option<Self> {
                $read
            }
        }

        impl ToWord for $name {
            fn to_word(&self) -> String {
                let $value = self;
                $written
            }
        }
    )+)*};
}

words! {
    bool: |word| word.parse().ok(), |value| format!("b{value}");
    i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize:
        |word| word.parse().ok(), |value| format!("i{value}");
    f32: |word| Some(f64::from_word(word)? as f32), |value| f64::from(*value).to_word();
    f64: |word| word.parse().ok().map(f64::from_bits), |value| format!("f{}", value.to_bits());
    char: |word| char::from_u32(word.parse().ok()?), |value| format!("c{}", u32::from(*value));
    String: |word| String::from_utf8(Vec::from_word(word)?).ok(), |value| value[..].to_word();
    Vec<u8>: |word| bytes(word), |value| value[..].to_word();
}

fn bytes(word: &str) -> Option<Vec<u8>> {
    (0..word.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(word.get(at..at + 2)?, 16).ok())
        .collect()
}

pub(crate) fn hexadecimal(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])).collect()
}

impl FromWord for &str {
    fn from_word(word: &str) -> Option<Self> {
        Some(String::from_word(word)?.leak())
    }
}

impl FromWord for &[u8] {
    fn from_word(word: &str) -> Option<Self> {
        Some(bytes(word)?.leak())
    }
}

impl ToWord for str {
    fn to_word(&self) -> String {
        format!("t{}", hexadecimal(self.as_bytes()))
    }
}

impl ToWord for [u8] {
    fn to_word(&self) -> String {
        format!("y{}", hexadecimal(self))
    }
}

impl<T: ToWord + ?Sized> ToWord for &T {
    fn to_word(&self) -> String {
        T::to_word(self)
    }
}

impl<T: ToWord + ToOwned + ?Sized> ToWord for Cow<'_, T> {
    fn to_word(&self) -> String {
        T::to_word(self)
    }
}
