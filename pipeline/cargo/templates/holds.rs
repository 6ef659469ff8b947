
/// An oracle that panics has found the output wrong.
#[rustfmt::skip]
fn holds<F: FnOnce() -> bool>(oracle: F) -> bool {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(oracle)).unwrap_or(false)
}
