//! Which tests run a second time, to confirm the values that they gave.

use std::collections::{BTreeMap, BTreeSet};
use throwline_core::baseline::TestId;

/// A test that executes targets so often is long. A count, unlike a time, is the same on every machine.
const LONG_RUNS: usize = 100_000;

#[derive(Default)]
pub(super) struct Givers {
    /// The targets for which each test was the first to give some row.
    targets: BTreeMap<TestId, BTreeSet<usize>>,
    /// How often a test executed targets.
    runs: BTreeMap<TestId, usize>,
}

pub(super) struct Repeats {
    classes: BTreeSet<String>,
    pub left_out: Vec<TestId>,
}

impl Givers {
    pub fn gave(&mut self, test: TestId, target: usize) {
        self.targets.entry(test).or_default().insert(target);
    }

    pub fn ran(&mut self, test: TestId, runs: usize) {
        let total = self.runs.entry(test).or_default();
        *total = total.saturating_add(runs);
    }

    /// The classes that gave rows, without the long tests whose targets all have rows from shorter ones.
    pub fn repeats(&self) -> Repeats {
        let runs = |test: &TestId| self.runs.get(test).copied().unwrap_or_default();
        let mut shortest_first: Vec<_> = self.targets.iter().collect();
        shortest_first.sort_by_key(|(test, _)| runs(test));
        let (mut served, mut chosen) = (BTreeSet::<usize>::new(), BTreeSet::new());
        for (test, targets) in shortest_first {
            if runs(test) < LONG_RUNS || !targets.is_subset(&served) {
                served.extend(targets);
                chosen.insert(test);
            }
        }
        Repeats {
            left_out: self
                .runs
                .keys()
                .filter(|test| runs(test) >= LONG_RUNS && !chosen.contains(test))
                .cloned()
                .collect(),
            classes: chosen.into_iter().map(|test| test.class.clone()).collect(),
        }
    }
}

impl Repeats {
    /// It or a class inside it.
    pub fn has_class(&self, class: &str) -> bool {
        self.classes
            .iter()
            .filter_map(|giver| giver.strip_prefix(class))
            .any(|rest| rest.is_empty() || rest.starts_with('$'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_test_runs_again_only_for_a_target_that_no_shorter_one_serves() {
        let test = |method: &str| TestId { class: "a.Test".into(), method: method.into() };
        let mut givers = Givers::default();
        for (method, runs, targets) in [
            ("short", 1, &[0][..]),
            ("same", 2, &[0]),
            ("longest", 4, &[0, 1]),
            ("needed", 3, &[1]),
            ("barren", 2, &[]),
        ] {
            // A test with parameters reports once for each.
            for _ in 0..runs {
                givers.ran(test(method), LONG_RUNS / 2);
            }
            for target in targets {
                givers.gave(test(method), *target);
            }
        }

        assert_eq!(givers.repeats().left_out, ["barren", "longest", "same"].map(test));
    }
}
