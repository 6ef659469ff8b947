// REMARK
// Each test expects what the code did when the test was made, whether or not that is right.
#![allow(warnings, clippy::all)]
// ENTRIES

#[track_caller]
fn assert_panics<F: FnOnce()>(call: F) {
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(call)).is_err());
}
