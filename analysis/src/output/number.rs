//! Rounds numbers for people. The CSV files keep every digit.

/// Three decimals, or a power of ten where those would hide the number or run long.
pub fn rounded(value: impl Into<Option<f64>>) -> String {
    match value.into() {
        None => "–".to_owned(),
        Some(value) if value == 0.0 || (1e-3..1e3).contains(&value.abs()) => format!("{value:.3}"),
        Some(value) => format!("{value:.1e}"),
    }
}
