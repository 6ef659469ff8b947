//! Measures how long this process has stood still, as after Ctrl-Z or while a scheduler suspends it.

use std::sync::{LazyLock, Mutex};
use std::thread;
use std::time::{Duration, Instant};

const LOOK_EVERY: Duration = Duration::from_millis(250);
/// Longer than a busy machine keeps a thread waiting.
const SHORTEST: Duration = Duration::from_secs(2);

/// Since the first call.
pub(crate) fn total() -> Duration {
    static SEEN: LazyLock<Mutex<(Instant, Duration)>> = LazyLock::new(|| {
        thread::spawn(|| {
            loop {
                thread::sleep(LOOK_EVERY);
                total();
            }
        });
        Mutex::new((Instant::now(), Duration::ZERO))
    });
    let (looked, total) = &mut *SEEN.lock().unwrap();
    if looked.elapsed() > SHORTEST {
        *total += looked.elapsed();
    }
    *looked = Instant::now();
    *total
}
