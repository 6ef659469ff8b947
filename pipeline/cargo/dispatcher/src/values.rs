//! Holds values of any type between calls. The controller follows their lifetimes.

use std::any::type_name;

use crate::confinement::misfit;
use crate::words::{FromWord, ToWord};

/// A variable. It is leaked, unless it is released.
pub(crate) struct Slot {
    pub of: usize,
    /// The name of `T`, which leaves out its lifetimes.
    name: &'static str,
    /// Leads to a `*mut T`, which may be wide.
    pointer: *mut (),
    /// A reference has none.
    destructor: Option<unsafe fn(*mut ())>,
}

impl Slot {
    fn new<T: ?Sized>(value: *mut T, of: usize, destructor: Option<unsafe fn(*mut ())>) -> Self {
        Self {
            of,
            name: type_name::<T>(),
            pointer: Box::into_raw(Box::new(value)).cast(),
            destructor,
        }
    }

    pub fn release(slot: &mut Option<Self>) {
        if let Some(Self { pointer, destructor: Some(destructor), .. }) = slot.take() {
            // SAFETY: the destructor was made for this pointer, and the slot is gone.
            unsafe { destructor(pointer) }
        }
    }
}

unsafe fn destroy<T>(pointer: *mut ()) {
    // SAFETY: only `Outcome::owned` pairs this with a pointer, which it took from a box.
    drop(unsafe { Box::from_raw(*pointer.cast::<*mut T>()) })
}

/// What a call gave.
pub struct Outcome {
    pub(crate) shape: &'static str,
    pub(crate) slot: Option<Slot>,
    pub(crate) word: String,
}

impl Outcome {
    pub fn nothing(shape: &'static str) -> Self {
        Self { shape, slot: None, word: String::new() }
    }

    pub fn literal(shape: &'static str, value: &impl ToWord) -> Self {
        Self { word: value.to_word(), ..Self::nothing(shape) }
    }

    pub fn owned<T>(shape: &'static str, value: T, of: usize) -> Self {
        let slot = Slot::new(Box::into_raw(Box::new(value)), of, Some(destroy::<T>));
        Self { slot: Some(slot), ..Self::nothing(shape) }
    }

    pub fn lent<T: ?Sized>(shape: &'static str, value: *const T, of: usize) -> Self {
        Self { slot: Some(Slot::new(value.cast_mut(), of, None)), ..Self::nothing(shape) }
    }
}

/// Those of one call, by position.
pub struct Arguments<'a> {
    pub(crate) words: &'a [&'a str],
    pub(crate) slots: &'a mut [Option<Slot>],
}

impl Arguments<'_> {
    pub fn literal<T: FromWord>(&self, position: usize) -> T {
        let word = self.words[position].split_once(':');
        word.and_then(|(_, word)| T::from_word(&word[1..])).unwrap_or_else(|| misfit())
    }

    pub fn moved<T>(&mut self, position: usize) -> T {
        let pointer = self.pointer::<T>(position);
        self.slot(position).take().and_then(|slot| slot.destructor).unwrap_or_else(|| misfit());
        // SAFETY: a slot with a destructor owned a box, and is gone.
        *unsafe { Box::from_raw(pointer) }
    }

    pub fn shared<'any, T: ?Sized>(&mut self, position: usize) -> &'any T {
        // SAFETY: the controller has a borrower dropped before its lender is moved or changed.
        unsafe { &*self.pointer(position) }
    }

    pub fn exclusive<'any, T: ?Sized>(&mut self, position: usize) -> &'any mut T {
        // SAFETY: as for `shared`. Should it err, the compiler refuses the printed test.
        unsafe { &mut *self.pointer(position) }
    }

    fn slot(&mut self, position: usize) -> &mut Option<Slot> {
        let variable =
            self.words[position].strip_prefix('v').and_then(|it| it.parse::<usize>().ok());
        variable.and_then(|variable| self.slots.get_mut(variable)).unwrap_or_else(|| misfit())
    }

    fn pointer<T: ?Sized>(&mut self, position: usize) -> *mut T {
        match self.slot(position) {
            // SAFETY: the slot was made from a `*mut T`.
            Some(slot) if slot.name == type_name::<T>() => unsafe { *slot.pointer.cast() },
            _ => misfit(),
        }
    }
}
