//! The generators. To add one, write a [`Generator`] and name it in [`ALL`].
//!
//! A program's `Main.main` prints what it computes, for the oracle that compares behaviour. Trees that do not compile are
//! dropped later, so a generator need not avoid them all.

mod classes;
mod fields;
mod flow;
mod methods;
mod modern;

use crate::refactoring::Refactoring;
use crate::tree::{Trees, node};
use serde::Serialize;

pub(crate) use flow::{EXCEPTION_FLOW, FLOW_CLASS, FLOW_PARAMETERS};

#[derive(Debug)]
pub struct Generator {
    pub name: &'static str,
    pub about: &'static str,
    /// The oldest JDK that compiles its programs.
    pub release: u32,
    /// As `astgen apply` takes them. Each is tried on the programs that have its target.
    pub refactorings: &'static [&'static str],
    pub trees: fn() -> Trees,
}

pub static ALL: [&Generator; 15] = [
    &classes::CLASS_RELATIONSHIPS,
    &classes::HIERARCHY,
    &fields::SINGLE_CLASS_FIELD_REFERENCE,
    &fields::DUAL_CLASS_FIELD_REFERENCE,
    &fields::TWO_FIELDS,
    &fields::ARRAY_FIELD,
    &methods::METHOD_REFERENCE,
    &methods::PARAMETERS,
    &methods::LOCAL_VARIABLES,
    &modern::LAMBDAS,
    &modern::GENERICS,
    &modern::RECORDS,
    &modern::SEALED_TYPES,
    &modern::SWITCH_PATTERNS,
    &EXCEPTION_FLOW,
];

pub fn named(name: &str) -> Result<&'static Generator, String> {
    let found = ALL.into_iter().find(|generator| generator.name == name);
    found.ok_or_else(|| format!("choose one of {}", ALL.map(|generator| generator.name).join(", ")))
}

impl Generator {
    pub(crate) fn refactorings(&self) -> impl Iterator<Item = Refactoring> {
        self.refactorings.iter().map(|text| text.parse().expect("a test reads each of them"))
    }
}

/// `classes`, and a `Main` that prints `value`.
pub fn printing(classes: Trees, value: Trees) -> Trees {
    let main = "$0 package p; public class Main { public static void main(String[] args) { System.out.println($1); } }";
    node(main, [classes, value])
}

/// The JSON of `astgen list`.
#[derive(Debug, Serialize)]
pub struct Listing {
    pub schema: u32,
    pub generators: Vec<Entry>,
}

#[derive(Debug, Serialize)]
pub struct Entry {
    pub name: &'static str,
    pub about: &'static str,
    /// The number of trees, as text since it may pass 2^53.
    pub size: String,
    pub release: u32,
    pub refactorings: &'static [&'static str],
}

impl Listing {
    pub fn of_all() -> Self {
        let entry = |&Generator { name, about, release, refactorings, trees }| Entry {
            name,
            about,
            size: trees().size().to_string(),
            release,
            refactorings,
        };
        Self { schema: 1, generators: ALL.map(entry).into() }
    }
}
