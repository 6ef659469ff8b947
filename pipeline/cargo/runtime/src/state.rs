//! The file that a test's processes share with the controller: orders in, a trace out.
//!
//! Its path is compiled in, so that it is also found by a process with a cleared environment.

use core::ffi::{c_char, c_int, c_void};
use core::ptr::{from_ref, null_mut};
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64};

/// The file is 64-bit words: a header, then records. These are positions in the header.
pub mod header {
    /// The switch that is on, or [`TRACING`](super::TRACING).
    pub const SWITCH: usize = 0;
    pub const BUDGET: usize = 1;
    /// The steps of the budget that are left.
    pub const LEFT: usize = 2;
    /// Not zero once a process has been ended for passing the budget.
    pub const SPENT: usize = 3;
    /// How many records there would be, were there room for all.
    pub const RECORDS: usize = 4;
    pub const WORDS: usize = 8;
}

/// A record's last word says which of these it is.
pub mod record {
    /// Words: the path's hash so far (0 at a start), its hash now, and the function and node.
    pub const STEP: u64 = 1;
    /// Words: a switch, and whether turning it on would have changed a value.
    pub const REACHED: u64 = 2;
    pub const WORDS: usize = 4;
}

pub const TRACING: u32 = u32::MAX;
pub const NO_SWITCH: u32 = TRACING - 1;
pub const MAX_RECORDS: usize = 1 << 22;
pub const FILE_WORDS: usize = header::WORDS + MAX_RECORDS * record::WORDS;

const PATH: Option<&str> = option_env!("ADEQUACY_STATE");

const LARGE_SLOTS: usize = 2 * MAX_RECORDS;

/// The count of steps left. It starts at none, so that the first step attaches the file.
static LEFT: AtomicPtr<AtomicU64> = AtomicPtr::new(from_ref(&UNATTACHED).cast_mut());
static UNATTACHED: AtomicU64 = AtomicU64::new(0);
static SWITCH: AtomicU32 = AtomicU32::new(NO_SWITCH);
static FILE: AtomicPtr<AtomicU64> = AtomicPtr::new(null_mut());
/// The hashes of the records so far. Most tests fit in these few pages, which are quick to touch.
static SMALL: [AtomicU64; 1 << 13] = [const { AtomicU64::new(0) }; _];
static LARGE: AtomicPtr<AtomicU64> = AtomicPtr::new(null_mut());

unsafe extern "C" {
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    fn close(file: c_int) -> c_int;
    fn mmap(
        at: *mut c_void,
        len: usize,
        prot: c_int,
        flags: c_int,
        file: c_int,
        offset: isize,
    ) -> *mut c_void;
    fn _exit(status: c_int) -> !;
}

const O_RDWR: c_int = 2;
const MAP_SHARED: c_int = 0x01;
const MAP_PRIVATE_ANONYMOUS: c_int = 0x22;

fn map(words: usize, flags: c_int, file: c_int) -> *mut AtomicU64 {
    const PROT_READ_WRITE: c_int = 3;
    // SAFETY: a new mapping at an address of the kernel's choice disturbs nothing.
    let address = unsafe { mmap(null_mut(), words * 8, PROT_READ_WRITE, flags, file, 0) };
    if address as isize == -1 {
        // SAFETY: always safe. Running on unobserved would give wrong numbers.
        unsafe { _exit(1) }
    }
    address.cast()
}

/// Threads that race here each map the same file, and at worst record something twice.
fn attach() {
    let mut path = [0; 4096];
    let text = PATH.unwrap_or_default();
    path[..text.len()].copy_from_slice(text.as_bytes());
    // SAFETY: the path ends with a zero.
    let file = unsafe { open(path.as_ptr().cast(), O_RDWR) };
    if file >= 0 {
        FILE.store(map(FILE_WORDS, MAP_SHARED, file), Release);
        // SAFETY: the descriptor is ours alone, and the mapping outlives it.
        unsafe { close(file) };
        let switch = word(header::SWITCH).load(Relaxed) as u32;
        if switch == TRACING {
            LARGE.store(map(LARGE_SLOTS, MAP_PRIVATE_ANONYMOUS, -1), Release);
        }
        if switch != NO_SWITCH {
            _ = SWITCH.compare_exchange(NO_SWITCH, switch, AcqRel, Acquire);
        }
        LEFT.store(from_ref(word(header::LEFT)).cast_mut(), Release);
    } else {
        UNATTACHED.store(u64::MAX, Relaxed);
    }
}

/// Only for use once the file is mapped.
fn word(position: usize) -> &'static AtomicU64 {
    // SAFETY: the mapping is never removed, and callers stay below `FILE_WORDS`.
    unsafe { &*FILE.load(Acquire).add(position) }
}

/// A plain read, which the optimizer can share among a function's probes and switches.
#[inline]
pub(crate) fn switch() -> u32 {
    // SAFETY: it is written once at most, in `attach`. Instrumented code starts with a `step`, which
    // attaches or sees that another thread has.
    unsafe { *SWITCH.as_ptr() }
}

/// Counts a call or a turn of a loop, and ends the process when the budget is spent.
#[inline]
pub(crate) fn step() {
    // SAFETY: it points to a static, or into the mapping.
    let left = unsafe { &*LEFT.load(Acquire) };
    // Racing threads may lose a count. That is far cheaper than a locked one, and harms no budget.
    match left.load(Relaxed) {
        0 => step_with_none_left(left),
        steps => left.store(steps - 1, Relaxed),
    }
}

#[cold]
#[inline(never)]
fn step_with_none_left(left: &AtomicU64) {
    if core::ptr::eq(left, &UNATTACHED) {
        attach();
        return step();
    }
    word(header::SPENT).store(1, Relaxed);
    // SAFETY: always safe.
    unsafe { _exit(1) }
}

/// Hashes a hash and a small number into another, which is a bijection in either.
#[inline(always)]
pub(crate) fn mix(hash: u64, number: u64) -> u64 {
    let value = hash ^ (!number).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 27)).wrapping_mul(0xd6e8_feb8_6659_fd93);
    value ^ (value >> 32)
}

/// Appends a record, unless this process has done so for `hash`. Only for use while tracing.
#[inline(always)]
pub(crate) fn record_once(hash: u64, record: [u64; record::WORDS]) {
    if SMALL[hash as usize % SMALL.len()].load(Relaxed) != hash {
        record_if_new(hash, record);
    }
}

#[cold]
#[inline(never)]
fn record_if_new(hash: u64, record: [u64; record::WORDS]) {
    const TRIES_IN_SMALL_TABLE: usize = 4;
    for tries in 0.. {
        let slot = (hash as usize).wrapping_add(tries);
        let slot = if tries < TRIES_IN_SMALL_TABLE {
            &SMALL[slot % SMALL.len()]
        } else {
            // SAFETY: the table is mapped while tracing, and the slot lies in it.
            unsafe { &*LARGE.load(Acquire).add(slot % LARGE_SLOTS) }
        };
        match slot.load(Relaxed) {
            0 if word(header::RECORDS).load(Relaxed) > MAX_RECORDS as u64 => return,
            0 => {
                append(record);
                return slot.store(hash, Relaxed);
            }
            seen if seen == hash => return,
            _ => {}
        }
    }
}

fn append(record: [u64; record::WORDS]) {
    let position = word(header::RECORDS).fetch_add(1, Relaxed) as usize;
    if position < MAX_RECORDS {
        for (offset, value) in record.into_iter().enumerate() {
            word(header::WORDS + position * record::WORDS + offset).store(value, Release);
        }
    }
}
