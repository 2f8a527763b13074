//! Which test classes need not run again. A class's result stands while these stay the same: the test
//! code that it names, the main methods that it entered, and the frame of each class that it entered or
//! names, or that one of those names and that has a static initialiser. A frame is all of a class but the
//! code of methods that report their entry and have no part in its static state.

use super::frames;
use super::observing::ClassResult;
use super::runs::OTHER_TESTS;
use crate::test_classes::{possible_class_names, top_level};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use throwline_core::baseline::{Approach, Observation};
use throwline_core::index::{Index, MethodId, ThrowId, ThrowSite};
use throwline_core::trace::Frame;
use throwline_host::content::{self, Fingerprint, files_under, has_extension};
use throwline_host::files::relative;
use throwline_jvm::{Outline, Probes, constant_texts};
use throwline_project::Module;

/// A top-level class with those in it.
#[derive(Default)]
struct Unit {
    /// Of its frame; of all of it, if it is test code.
    print: Fingerprint,
    /// Every word of its class files that could be a class's name.
    words: BTreeSet<String>,
    is_test: bool,
    has_static_initialiser: bool,
}

/// A unit's name, a position in it, and the fingerprint of the method there. Unlike an id, it outlasts an edit elsewhere.
type Place = (String, usize, String);
/// Stands for every unit, with all its code.
const EVERYTHING: &str = "*";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Stored {
    methods: Vec<Place>,
    /// Where each method began.
    start_lines: Vec<u32>,
    throws: Vec<Place>,
    /// With the fingerprint of each unit that it depends on.
    classes: BTreeMap<String, (ClassResult, BTreeMap<String, String>)>,
}

pub(super) struct Units {
    units: BTreeMap<String, Unit>,
    prints: HashMap<String, String>,
    methods: Vec<Place>,
    start_lines: Vec<u32>,
    throws: Vec<Place>,
}

impl Units {
    pub fn read(module: &Module, main_classes: &PathBuf, index: &Index, probes: &Probes) -> Self {
        let (mut everything, mut outlines) = (Fingerprint::default(), BTreeMap::<String, Vec<Outline>>::new());
        let mut units: BTreeMap<String, Unit> = BTreeMap::new();
        let tests = [&module.test_classes].into_iter().chain(&module.other_test_classes).map(|folder| (folder, true));
        for (folder, is_test) in tests.chain([(main_classes, false)]) {
            for file in files_under([folder]).iter().filter(|file: &&PathBuf| has_extension(file, "class")) {
                let name = top_level(&relative(folder, &file.with_extension("")));
                let unit = units.entry(name.clone()).or_default();
                let bytes = std::fs::read(file).unwrap_or_default();
                let texts = constant_texts(&bytes);
                let whole = content::of_bytes(&bytes);
                everything.add(&whole);
                match (!is_test).then(|| Outline::of(&bytes)).flatten() {
                    Some(outline) => outlines.entry(name).or_default().push(outline),
                    None => _ = unit.print.add(whole),
                }
                unit.is_test |= is_test;
                unit.has_static_initialiser |= texts.contains(&"<clinit>");
                unit.words.extend(possible_class_names(&texts));
            }
        }
        let (frames, bodies) = frames::split(&outlines, index, probes);
        for (name, frame) in frames {
            let _ = units.entry(name.to_owned()).or_default().print.add(frame);
        }
        let mut counts: HashMap<String, usize> = HashMap::new();
        let place = |id: MethodId| {
            let name = top_level(&index.owner(id).binary_name);
            units.entry(name.clone()).or_default().print.add(&index.method(id).signature);
            let position = *counts.entry(name.clone()).and_modify(|count| *count += 1).or_default();
            (name, position, bodies[id.0].finish())
        };
        let methods: Vec<Place> = index.method_ids().map(place).collect();
        let mut earlier = vec![0; methods.len()];
        let throw_place = |throw: &ThrowSite| {
            let (name, position, body) = &methods[throw.method.0];
            earlier[throw.method.0] += 1;
            (name.clone(), *position, format!("{body} {}", earlier[throw.method.0]))
        };
        let throws = index.throws.iter().map(throw_place).collect();
        let prints = units.iter().map(|(name, unit)| (name.clone(), unit.print.finish()));
        let prints = prints.chain([(EVERYTHING.to_owned(), everything.finish())]).collect();
        let start_lines = index.method_ids().map(|id| index.method(id).start_line).collect();
        Self { units, prints, methods, start_lines, throws }
    }

    fn named_by<'a>(&'a self, name: &str) -> impl Iterator<Item = (&'a String, &'a Unit)> + use<'a> {
        self.units.get(name).into_iter().flat_map(|unit| &unit.words).filter_map(|word| self.units.get_key_value(word))
    }

    fn needs(&self, class: &str, result: &ClassResult) -> BTreeMap<String, String> {
        let tests = result.observations.iter().filter_map(|seen| Some(top_level(&seen.test.as_ref()?.class)));
        let (mut needed, mut pending) = (BTreeSet::new(), tests.chain([top_level(class)]).collect::<Vec<_>>());
        while let Some(name) = pending.pop() {
            if needed.insert(name.clone()) && self.units.get(&name).is_some_and(|unit| unit.is_test) {
                pending.extend(self.named_by(&name).map(|(other, _)| other.clone()));
            }
        }
        for seen in &result.observations {
            let frames = seen.approaches.iter().flat_map(|approach| &approach.callers).map(|frame| &frame.method);
            let throws = seen.fired.iter().chain(seen.approaches.iter().map(|approach| &approach.target));
            let places = seen
                .reached
                .iter()
                .chain(frames)
                .map(|id| &self.methods[id.0])
                .chain(throws.map(|id| &self.throws[id.0]));
            for (name, ..) in places {
                if !needed.contains(name) {
                    needed.insert(name.clone());
                }
            }
        }
        // An earlier test may have run their initialisers.
        let statics =
            needed.iter().flat_map(|name| self.named_by(name)).filter(|(_, unit)| unit.has_static_initialiser);
        // What a test did before it died is not known, nor is the code of a test from elsewhere.
        let is_unknown = result.died || (class == OTHER_TESTS && !result.outcomes.is_empty());
        let unknown = if is_unknown { Some(EVERYTHING.to_owned()) } else { None };
        let names = statics.map(|(name, _)| name).chain(&needed).chain(&unknown);
        names.filter_map(|name| Some((name.clone(), self.prints.get(name)?.clone()))).collect()
    }

    pub fn cache(&self, results: &BTreeMap<String, ClassResult>) -> Stored {
        let entry =
            |(class, result): (&String, &ClassResult)| (class.clone(), (result.clone(), self.needs(class, result)));
        Stored {
            methods: self.methods.clone(),
            start_lines: self.start_lines.clone(),
            throws: self.throws.clone(),
            classes: results.iter().map(entry).collect(),
        }
    }

    /// The results that still stand, with today's ids and lines. A method whose code has changed has no id today.
    pub fn still_valid(&self, stored: Stored) -> BTreeMap<String, ClassResult> {
        let moves = |old: &[Place], new: &[Place]| -> Vec<Option<usize>> {
            let ids: HashMap<&Place, usize> = new.iter().zip(0..).collect();
            old.iter().map(|place| ids.get(place).copied()).collect()
        };
        let (methods, throws) = (moves(&stored.methods, &self.methods), moves(&stored.throws, &self.throws));
        let method = |id: &MethodId| Some(MethodId((*methods.get(id.0)?)?));
        let throw = |id: &ThrowId| Some(ThrowId((*throws.get(id.0)?)?));
        let frame = |old: &Frame| {
            let method = method(&old.method)?;
            let line = (old.line + self.start_lines[method.0]).checked_sub(*stored.start_lines.get(old.method.0)?)?;
            Some(Frame { method, line })
        };
        let approach = |old: &Approach| {
            let callers = old.callers.iter().map(frame);
            Some(Approach { target: throw(&old.target)?, callers: callers.collect::<Option<_>>()? })
        };
        let observation = |old: Observation| {
            Some(Observation {
                fired: old.fired.iter().map(throw).collect::<Option<_>>()?,
                reached: old.reached.iter().map(method).collect::<Option<_>>()?,
                approaches: old.approaches.iter().map(approach).collect::<Option<_>>()?,
                ..old
            })
        };
        let classes = stored.classes.into_iter();
        let unchanged =
            classes.filter(|(_, (_, needs))| needs.iter().all(|(name, print)| self.prints.get(name) == Some(print)));
        let renumbered = unchanged.filter_map(|(class, (result, _))| {
            let observations = result.observations.into_iter().map(observation).collect::<Option<_>>()?;
            Some((class, ClassResult { observations, ..result }))
        });
        renumbered.collect()
    }
}
