//! Stubs for a handler of one particular unchecked class, such as `StackOverflowError`, which the usual failure never enters.

use super::{Behaviour, Stub};
use crate::catalog::{Catalog, Origin, library};
use crate::goal::caught_in;
use std::collections::BTreeSet;
use throwline_core::index::Index;

/// Each takes a message.
const FAILURES: [&str; 9] = [
    "java.lang.ArithmeticException",
    "java.lang.AssertionError",
    "java.lang.ClassCastException",
    library::ERROR,
    "java.lang.IllegalArgumentException",
    "java.lang.NumberFormatException",
    "java.lang.OutOfMemoryError",
    "java.lang.SecurityException",
    "java.lang.StackOverflowError",
];
const MAX_STUBS: usize = 120;

/// The failing stubs of the JDK's streams and functions again, once for each such class that a method with a throw catches.
pub(super) fn stubs(usual: &[Stub], index: &Index, catalog: &Catalog) -> Vec<Stub> {
    let methods: BTreeSet<_> = index.throw_ids().map(|id| index.throw(id).method).collect();
    let caught: BTreeSet<String> = methods.into_iter().flat_map(|method| caught_in(index, method)).collect();
    let mut stubs = Vec::new();
    for stub in usual {
        if matches!(stub.behaviour, Behaviour::Fails | Behaviour::FailsAtEnd)
            && !stub.is_proxy
            && catalog.class(stub.class).origin == Origin::Jdk
        {
            for failure in FAILURES.into_iter().filter(|class| caught.contains(*class)) {
                stubs.push(Stub { failure: Some(failure), ..stub.clone() });
            }
        }
    }
    if caught.contains(library::FAILED_INVOCATION) {
        // Such a handler most often treats an unchecked exception in one way, and all else in another.
        let is_own = |stub: &&Stub| {
            !stub.is_proxy && catalog.class(stub.class).origin == Origin::Main && stub.behaviour == Behaviour::Fails
        };
        stubs.extend(usual.iter().filter(is_own).map(|stub| Stub { failure: Some(library::ERROR), ..stub.clone() }));
    }
    stubs.truncate(MAX_STUBS);
    stubs
}
