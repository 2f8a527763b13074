//! What the sampler wrote: lines of fields with tabs between them.

use super::repeats::Givers;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader};
use std::path::Path;
use throwline_core::baseline::TestId;
use throwline_core::{Error, Result};
use throwline_host::content::files_under;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Origin {
    Tests,
    Generated,
}

/// Who ran a target.
#[derive(Debug, Clone, Default)]
pub(super) struct Reach {
    /// The first that did.
    pub origin: Option<Origin>,
    /// The method is empty for the set-up of a class.
    pub tests: BTreeSet<TestId>,
    /// It ran as a class was initialised, which only the first of its tests sees.
    pub is_initialising: bool,
    /// It could get no probe.
    pub is_unknown: bool,
}

/// One set of values.
#[derive(Debug, Clone)]
pub(super) struct Row {
    pub origin: Origin,
    /// Probes of the statement, and as their complements those of the rest of its block.
    pub coverage: BTreeSet<i32>,
    /// A second run gave the same values.
    pub is_stable: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Recorded {
    pub reach: Reach,
    /// By the JSON of the inputs and of the outputs.
    pub rows: BTreeMap<(String, String), Row>,
    /// What was wrong with some values, as the end of a sentence that begins "its values".
    pub refusal: Option<String>,
    /// The test that got to it last.
    test: Option<TestId>,
}

pub(super) struct Recording {
    pub targets: Vec<Recorded>,
    pub givers: Givers,
}

impl Recording {
    pub fn new(targets: usize) -> Self {
        Self { targets: vec![Recorded::default(); targets], givers: Givers::default() }
    }

    /// A second run adds no rows, and confirms those of the first.
    pub fn read(&mut self, folder: &Path, origin: Origin, is_second: bool) -> Result<()> {
        for path in files_under([&folder.to_owned()]) {
            let failed = |cause: std::io::Error| Error::io("read", &path, &cause);
            for line in BufReader::new(std::fs::File::open(&path).map_err(failed)?).split(b'\n') {
                self.add(&String::from_utf8_lossy(&line.map_err(failed)?), origin, is_second);
            }
        }
        Ok(())
    }

    /// The last line of a JVM that died may be cut short. It then confirms nothing, and nothing confirms it.
    fn add(&mut self, line: &str, origin: Origin, is_second: bool) {
        let fields: Vec<&str> = line.split('\t').collect();
        let Some(number) = fields.get(1).and_then(|number| number.parse::<usize>().ok()) else { return };
        if let ["ran", _, class, method] = fields[..] {
            return self.givers.ran(TestId { class: class.into(), method: method.into() }, number);
        }
        let Some(target) = self.targets.get_mut(number) else { return };
        match fields[..] {
            ["reached", _, is_initialising, class, method] => {
                target.reach.origin.get_or_insert(origin);
                let test = target.test.insert(TestId { class: class.into(), method: method.into() });
                if origin == Origin::Tests {
                    target.reach.is_initialising |= is_initialising == "true";
                    target.reach.tests.insert(test.clone());
                }
            }
            ["refused", _, why] => target.refusal = Some(why.to_owned()),
            [event, _, own, context, inputs, outputs] => {
                let key = (inputs.to_owned(), outputs.to_owned());
                if is_second || event == "repeat" {
                    target.rows.entry(key).and_modify(|row| row.is_stable = true);
                } else {
                    let row = target.rows.entry(key).or_insert_with(|| {
                        if let Some(test) = &target.test {
                            self.givers.gave(test.clone(), number);
                        }
                        Row { origin, coverage: BTreeSet::new(), is_stable: false }
                    });
                    row.coverage.extend(numbers(own).chain(numbers(context).map(|probe| !probe)));
                }
            }
            _ => {}
        }
    }
}

fn numbers(text: &str) -> impl Iterator<Item = i32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_classes_that_gave_a_new_row_run_again_and_only_their_rows_are_confirmed() {
        let mut recording = Recording::new(1);
        let row = |input: u8| format!("sample\t0\t{{1}}\t{{}}\t[{input}]\t[0]");
        for (class, input) in [("a.First", 1), ("a.Same", 1), ("a.Outer$Inner", 2), ("a.Long", 4)] {
            recording.add(&format!("reached\t0\tfalse\t{class}\tm"), Origin::Tests, false);
            recording.add(&row(input), Origin::Tests, false);
        }
        recording.add("ran\t1000000\ta.Long\tm", Origin::Tests, false);
        let repeats = recording.givers.repeats();
        for input in [2, 3] {
            recording.add(&row(input), Origin::Tests, true);
        }

        let classes = ["a.First", "a.Same", "a.Outer", "a.Out", "a.Long"];
        assert_eq!(classes.map(|class| repeats.has_class(class)), [true, false, true, false, false]);
        let confirmed: Vec<bool> = recording.targets[0].rows.values().map(|row| row.is_stable).collect();
        assert_eq!(confirmed, [false, true, false]);
    }
}
