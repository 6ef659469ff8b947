// REMARK
// Each test fails, and may show a bug. To run them, move this file into `tests`.
#![allow(warnings, clippy::all)]
// ENTRIES
