// REMARK
#![allow(warnings, clippy::all)]
// ENTRIES

#[track_caller]
fn assert_panics<F: FnOnce()>(call: F) {
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(call));
    assert!(result.is_err());
}

/// The code may keep state of its own, so the tests run one at a time.
#[rustfmt::skip]
fn turn() -> std::sync::MutexGuard<'static, ()> {
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    TURN.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
