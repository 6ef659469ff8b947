//! Tests of the real binary, with the real toolchain and sandbox.

mod commands;
mod containment;
mod harness;
mod mirror;
mod study;
