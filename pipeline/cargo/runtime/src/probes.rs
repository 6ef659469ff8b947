//! Probes: they report each way in which an invocation moves through its function's flow graph.
//!
//! A probe knows only its node's number. The controller, which has the graph, works out coverage.

use core::ops::ControlFlow;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU32, AtomicU64};
use core::task::Poll;

use crate::state::{self, TRACING, record};

/// The path of one invocation. Its fields are atomic so that a future that holds it stays `Send`.
pub struct Frame {
    function: u32,
    node: AtomicU32,
    path: AtomicU64,
    before_guard: AtomicU64,
}

#[deprecated = "adequacy:entered"]
#[cfg_attr(feature = "inline", inline)]
pub fn enter(function: u32) -> Frame {
    state::step();
    let path = if state::switch() == TRACING { extend(0, function, 0) } else { 0 };
    Frame { function, node: 0.into(), path: path.into(), before_guard: 0.into() }
}

/// Reports a step, and gives the longer path.
#[cold]
#[inline(never)]
fn extend(from: u64, function: u32, node: u32) -> u64 {
    let place = u64::from(function) << 32 | u64::from(node);
    let to = state::mix(from, place);
    state::record_once(to, [from, to, place, record::STEP]);
    to
}

impl Frame {
    #[cfg_attr(feature = "inline", inline)]
    pub fn at(&self, node: u32) {
        if state::switch() == TRACING {
            self.trace(node);
        }
    }

    #[inline]
    fn trace(&self, node: u32) {
        self.node.store(node, Relaxed);
        self.path.store(extend(self.path.load(Relaxed), self.function, node), Relaxed);
    }

    /// A loop's head. Nodes are numbered in the order of the flow, so only a back edge leads down.
    #[cfg_attr(feature = "inline", inline)]
    pub fn head(&self, node: u32) {
        state::step();
        if state::switch() == TRACING {
            if self.node.load(Relaxed) >= node {
                self.trace(node);
                self.path.store(0, Relaxed);
            }
            self.trace(node);
        }
    }

    /// A condition, whose outcomes are `node` and the one after it.
    #[cfg_attr(feature = "inline", inline)]
    pub fn test(&self, outcome: bool, node: u32) -> bool {
        if state::switch() == TRACING {
            self.trace(node + u32::from(!outcome));
        }
        outcome
    }

    /// An arm's pattern has matched. With alternatives it may do so again, and its last try counts.
    #[cfg_attr(feature = "inline", inline)]
    pub fn guard(&self, node: u32) -> bool {
        if state::switch() == TRACING {
            if self.node.load(Relaxed) < node {
                self.before_guard.store(self.path.load(Relaxed), Relaxed);
            }
            self.path.store(self.before_guard.load(Relaxed), Relaxed);
            self.trace(node);
        }
        true
    }

    /// The operand of `?`.
    pub fn tried<T: Fallible>(&self, value: T, node: u32) -> T {
        self.test(value.goes_on(), node);
        value
    }

    pub fn exit<T>(&self, value: T, node: u32) -> T {
        self.at(node);
        value
    }

    /// What a `for` loop iterates over. Its outcomes are the two nodes after `head`.
    pub fn each<I: IntoIterator>(&self, items: I, head: u32) -> Each<'_, I::IntoIter> {
        Each { items: items.into_iter(), frame: self, head }
    }
}

pub struct Each<'frame, I> {
    items: I,
    frame: &'frame Frame,
    head: u32,
}

impl<I: Iterator> Iterator for Each<'_, I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.frame.head(self.head);
        let item = self.items.next();
        self.frame.test(item.is_some(), self.head + 1);
        item
    }
}

/// The types that `?` takes on the stable toolchain.
pub trait Fallible {
    fn goes_on(&self) -> bool;
}

impl<T> Fallible for Option<T> {
    fn goes_on(&self) -> bool {
        self.is_some()
    }
}

impl<T, E> Fallible for Result<T, E> {
    fn goes_on(&self) -> bool {
        self.is_ok()
    }
}

impl<B, C> Fallible for ControlFlow<B, C> {
    fn goes_on(&self) -> bool {
        self.is_continue()
    }
}

impl<T, E> Fallible for Poll<Result<T, E>> {
    fn goes_on(&self) -> bool {
        !matches!(self, Poll::Ready(Err(_)))
    }
}

impl<T, E> Fallible for Poll<Option<Result<T, E>>> {
    fn goes_on(&self) -> bool {
        !matches!(self, Poll::Ready(Some(Err(_))))
    }
}
