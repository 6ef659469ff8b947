//! Builds columns from records and renders them as CSV.

use polars_core::prelude::{Column, DataFrame, NamedFrom, PolarsResult, Series};
use polars_io::SerWriter;
use polars_io::csv::write::CsvWriter;

/// A table with one line per record.
pub struct Csv<'a, R> {
    records: &'a [R],
    columns: Vec<Column>,
}

impl<'a, R> Csv<'a, R> {
    pub fn new(records: &'a [R]) -> Self {
        Self { records, columns: Vec::new() }
    }

    /// Adds a column at the right. `None` is an empty cell.
    pub fn column<T>(&mut self, name: impl AsRef<str>, cell: impl Fn(&R) -> Option<T>)
    where
        Series: NamedFrom<Vec<Option<T>>, [Option<T>]>,
    {
        let cells: Vec<_> = self.records.iter().map(cell).collect();
        self.columns.push(Column::new(name.as_ref().into(), cells));
    }

    /// Adds a column that a spreadsheet shows as text, whatever it holds.
    pub fn text<T: ToString>(&mut self, name: &str, cell: impl Fn(&R) -> Option<T>) {
        self.column(name, |record| cell(record).map(|text| without_formula(text.to_string())));
    }

    pub fn render(self) -> PolarsResult<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut frame = DataFrame::new(self.records.len(), self.columns)?;
        CsvWriter::new(&mut bytes).finish(&mut frame)?;
        Ok(bytes)
    }
}

/// Spreadsheets evaluate a cell that starts like a formula, quoted or not.
fn without_formula(text: String) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}
