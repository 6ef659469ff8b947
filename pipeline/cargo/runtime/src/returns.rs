//! Replaces a returned value in the way that its type calls for.
//!
//! Source text does not say what a type is: it may be an alias, or inferred. So the compiler
//! chooses. It takes the first `replace` that applies along the chain of `Deref`s below, and the
//! deprecation note tells the instrument which one that was.

use core::marker::PhantomData;
use core::ops::Deref;

use crate::switches::{on, on_if};

pub struct Returned<T>(WithDefault<T>);
pub struct WithDefault<T>(WithoutOk<T>);
pub struct WithoutOk<T>(WithoutDefault<T>);
pub struct WithoutDefault<T>(PhantomData<fn() -> T>);

impl<T> Returned<T> {
    pub const TYPE: Self = Self(WithDefault(WithoutOk(WithoutDefault(PhantomData))));

    pub fn type_of(_: &T) -> Self {
        Self::TYPE
    }
}

impl Returned<()> {
    #[deprecated = "adequacy:unit"]
    pub fn replace(&self, (): (), _: u32) {}
}

impl Returned<bool> {
    /// Takes two switches: the first for `true`, the next for `false`.
    #[deprecated = "adequacy:bool"]
    pub fn replace(&self, value: bool, switch: u32) -> bool {
        (value | on_if(!value, switch)) & !on_if(value, switch + 1)
    }
}

impl<T> Returned<Option<T>> {
    #[deprecated = "adequacy:option"]
    pub fn replace(&self, value: Option<T>, switch: u32) -> Option<T> {
        if on_if(value.is_some(), switch) { None } else { value }
    }
}

impl<T: Default, E> Returned<Result<T, E>> {
    #[deprecated = "adequacy:result"]
    pub fn replace(&self, value: Result<T, E>, switch: u32) -> Result<T, E> {
        let changes = value.is_err() || core::any::type_name::<T>() != "()";
        if on_if(changes, switch) {
            drop(value);
            return Ok(T::default());
        }
        value
    }
}

impl<T: Default> WithDefault<T> {
    #[deprecated = "adequacy:default"]
    pub fn replace(&self, value: T, switch: u32) -> T {
        or_default(value, switch)
    }
}

impl<T, E> WithoutOk<Result<T, E>> {
    #[deprecated = "adequacy:no-ok"]
    pub fn replace(&self, value: Result<T, E>, _: u32) -> Result<T, E> {
        value
    }
}

impl<T> WithoutDefault<T> {
    #[deprecated = "adequacy:no-default"]
    pub fn replace(&self, value: T, _: u32) -> T {
        value
    }
}

/// For a value whose type is inferred only from later code, too late to choose a method.
#[deprecated = "adequacy:default"]
pub fn or_default<T: Default>(value: T, switch: u32) -> T {
    if on(switch) {
        drop(value);
        return T::default();
    }
    value
}

macro_rules! falls_back {
    ($($from:ident to $to:ident),*) => {$(
        impl<T> Deref for $from<T> {
            type Target = $to<T>;

            #[inline(always)]
            fn deref(&self) -> &$to<T> {
                &self.0
            }
        }
    )*};
}

falls_back!(Returned to WithDefault, WithDefault to WithoutOk, WithoutOk to WithoutDefault);
