//! Switches: each turns on one mutant, and while tracing reports that it was reached.

use core::any::type_name;
use core::ptr::from_ref;
use core::slice;

use crate::state::{self, TRACING, record};

#[cfg_attr(feature = "inline", inline)]
pub fn on(switch: u32) -> bool {
    on_if(true, switch)
}

/// A switch that makes no difference here unless `changes`.
#[cfg_attr(feature = "inline", inline)]
pub(crate) fn on_if(changes: bool, switch: u32) -> bool {
    let active = state::switch();
    if active == TRACING {
        report(changes, switch);
    }
    active == switch
}

#[cold]
#[inline(never)]
fn report(changes: bool, switch: u32) {
    let record = [u64::from(switch), u64::from(changes), 0, record::REACHED];
    state::record_once(state::mix(1 + record[1], record[0]), record);
}

#[cfg_attr(feature = "inline", inline)]
pub fn flip(value: bool, switch: u32) -> bool {
    value != on(switch)
}

/// The switch between `<` and `<=`, which differ only on equal operands.
pub fn boundary<L: ?Sized, R: ?Sized>(left: &L, right: &R, switch: u32) -> bool {
    // Types are told by name, since a trait bound would sway the subject's type inference.
    let differ = tracing()
        && type_name::<L>() == type_name::<R>()
        // SAFETY: both point to a value of the named type and the given size.
        && unsafe {
            unequal(type_name::<L>(), from_ref(left).cast(), from_ref(right).cast(), size_of_val(left))
        };
    on_if(!differ, switch)
}

#[inline]
fn tracing() -> bool {
    state::switch() == TRACING
}

/// Whether these are primitives that are not equal. A subject's own comparison is never called.
#[inline(never)]
unsafe fn unequal(kind: &str, left: *const u8, right: *const u8, size: usize) -> bool {
    // SAFETY: the caller vouches for the pointers, and primitives have no padding.
    unsafe {
        match kind {
            "f32" => *left.cast::<f32>() != *right.cast::<f32>(),
            "f64" => *left.cast::<f64>() != *right.cast::<f64>(),
            "u8" | "u16" | "u32" | "u64" | "u128" | "usize" | "i8" | "i16" | "i32" | "i64"
            | "i128" | "isize" | "char" => {
                slice::from_raw_parts(left, size) != slice::from_raw_parts(right, size)
            }
            _ => false,
        }
    }
}
