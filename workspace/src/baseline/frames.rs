//! Splits main code into what any test that meets a class depends on, and what only those that enter a method do.

use std::collections::{BTreeMap, HashMap, HashSet};
use throwline_analysis::stacks::Locator;
use throwline_core::index::Index;
use throwline_host::content::Fingerprint;
use throwline_jvm::{Body, Outline, Probes};

/// The fingerprint of each unit's frame, and of each source method's code.
pub(super) fn split<'a>(
    units: &'a BTreeMap<String, Vec<Outline>>,
    index: &Index,
    probes: &Probes,
) -> (Vec<(&'a str, String)>, Vec<Fingerprint>) {
    let locator = Locator::new(index);
    let probed: HashSet<(&str, &str, u32)> =
        probes.methods.iter().map(|probe| (probe.class_name.as_str(), probe.name.as_str(), probe.line)).collect();
    let mut methods = vec![Fingerprint::default(); index.method_ids().count()];
    let mut frames = Vec::new();
    for (name, classes) in units {
        let (mut frame, lasting) = (Fingerprint::default(), with_lasting_effects(classes));
        for class in classes {
            frame.add(&class.shape);
            for body in &class.bodies {
                let first = body.lines.first().map(|(_, line)| *line);
                let first = first.filter(|line| probed.contains(&(class.name.as_str(), body.name.as_str(), *line)));
                let source = first.and_then(|line| locator.method_at(&class.name, &body.name, line));
                if source.is_none() || lasting.contains(body.key.as_str()) {
                    frame.add(&body.code);
                }
                // Stacks hold lines, so they may move only with their method.
                for (offset, line) in &body.lines {
                    if let Some(holder) = locator.method_at(&class.name, &body.name, *line) {
                        methods[holder.0].add((offset, line - index.method(holder).start_line));
                    }
                }
                if let Some(id) = source {
                    let _ = methods[id.0].add(&body.code);
                }
            }
        }
        frames.push((name.as_str(), frame.finish()));
    }
    (frames, methods)
}

/// The methods that set a static field, and those that they call: one test may run them for all later ones.
fn with_lasting_effects(classes: &[Outline]) -> HashSet<&str> {
    let bodies: HashMap<&str, &Body> =
        classes.iter().flat_map(|class| &class.bodies).map(|body| (body.key.as_str(), body)).collect();
    let mut pending: Vec<&Body> =
        bodies.values().copied().filter(|body| body.sets_static_field || body.name == "<clinit>").collect();
    let mut found = HashSet::new();
    while let Some(body) = pending.pop() {
        if found.insert(body.key.as_str()) {
            pending.extend(body.callees.iter().filter_map(|key| bodies.get(key.as_str())));
        }
    }
    found
}
