//! Tests of the files that a report writes, made from invented measurements.

mod against_r;
mod files;
mod study;
mod thin_data;
