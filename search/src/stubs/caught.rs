//! Stubs for a handler of one particular unchecked class, such as `StackOverflowError`, which the usual failure never enters.

use super::{Behaviour, Stub};
use crate::catalog::{Catalog, Origin};
use crate::goal::caught_in;
use std::collections::BTreeSet;
use throwline_core::index::Index;

/// Each takes a message.
const FAILURES: [&str; 9] = [
    "java.lang.ArithmeticException",
    "java.lang.AssertionError",
    "java.lang.ClassCastException",
    "java.lang.Error",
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
        if stub.behaviour == Behaviour::Fails && !stub.is_proxy && catalog.class(stub.class).origin == Origin::Jdk {
            for failure in FAILURES.into_iter().filter(|class| caught.contains(*class)) {
                stubs.push(Stub { failure: Some(failure), ..stub.clone() });
            }
        }
    }
    stubs.truncate(MAX_STUBS);
    stubs
}
