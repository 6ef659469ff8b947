// REMARK
// Each test fails, and may show a bug. To run them, move this file into `tests`.
#![allow(warnings, clippy::all)]
// ENTRIES

/// The code may keep state of its own, so the tests run one at a time.
#[rustfmt::skip]
fn turn() -> std::sync::MutexGuard<'static, ()> {
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    TURN.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
