//! Tests of the real binary, with the real toolchain and sandbox.

mod harness;
