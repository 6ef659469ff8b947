//! The forms that results take, one to a module. Each renders to memory and writes no file.

pub mod bubbles;
mod csv;
pub mod estimates;
mod number;
pub mod page;
pub mod table;
pub mod terminal;
