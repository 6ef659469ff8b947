//! Stands in for the C library's clock, random numbers and environment.
//!
//! Each variant has its own, the same in every run. So the search is repeatable, and a value that
//! depends on them shows it by differing between variants.

use std::ffi::{CStr, c_char, c_int, c_long, c_uint};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

static ENTERED: AtomicBool = AtomicBool::new(false);
/// Set when the clock or chance is asked. What then comes out may differ only once in a while, which
/// the variants would miss. The keys of hash maps do not count: they are drawn too often.
pub(crate) static IS_UNSURE: AtomicBool = AtomicBool::new(false);
static VARIANT: AtomicU64 = AtomicU64::new(0);
static DRAWS: AtomicU64 = AtomicU64::new(0);
static NANOSECONDS: AtomicU64 = AtomicU64::new(0);

const SECOND: u64 = 1_000_000_000;
const YEAR: u64 = 31_557_600 * SECOND;

pub(crate) fn enter(variant: u64) {
    VARIANT.store(variant, Relaxed);
    NANOSECONDS.store(40 * YEAR + draw() % (60 * YEAR), Relaxed);
    // Addresses differ too.
    std::hint::black_box(Vec::leak(vec![1_u8; 48 * variant as usize]));
    ENTERED.store(true, Relaxed);
}

fn draw() -> u64 {
    let mut hasher = DefaultHasher::new();
    (VARIANT.load(Relaxed), DRAWS.fetch_add(1, Relaxed)).hash(&mut hasher);
    hasher.finish()
}

#[unsafe(no_mangle)]
extern "C" fn clock_gettime(_clock: c_int, time: &mut [c_long; 2]) -> c_int {
    IS_UNSURE.store(true, Relaxed);
    // From a nanosecond to a second passes between two looks.
    let tick = 10_u64.pow((VARIANT.load(Relaxed) % 10) as u32);
    let now = NANOSECONDS.fetch_add(tick, Relaxed);
    *time = [(now / SECOND) as c_long, (now % SECOND) as c_long];
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn getrandom(buffer: *mut u8, length: usize, flags: c_uint) -> isize {
    const GRND_INSECURE: c_uint = 4;
    IS_UNSURE.fetch_or(flags != GRND_INSECURE, Relaxed);
    // SAFETY: the caller gives a buffer of that length.
    (0..length).for_each(|at| unsafe { buffer.add(at).write(draw() as u8) });
    length as isize
}

#[unsafe(no_mangle)]
extern "C" fn getpid() -> c_int {
    1000 + VARIANT.load(Relaxed) as c_int
}

#[unsafe(no_mangle)]
unsafe extern "C" fn getenv(name: *const c_char) -> *const c_char {
    // SAFETY: the caller gives a C string. The standard library asks for this one as it aborts.
    let is_own = unsafe { CStr::from_ptr(name) } == c"RUST_BACKTRACE";
    if ENTERED.load(Relaxed) && !is_own { crate::confinement::leave() } else { std::ptr::null() }
}

#[unsafe(no_mangle)]
extern "C" fn setenv(_name: *const c_char, _value: *const c_char, _replace: c_int) -> c_int {
    crate::confinement::leave()
}
