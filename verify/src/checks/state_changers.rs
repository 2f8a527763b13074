//! Which existing tests leave static state with another value. It is measured once for a module: first by test class,
//! which is quick, and then by test in the classes that do.

use super::existing_tests::{ExistingTests, has_died};
use super::is_indexed;
use std::collections::{BTreeMap, BTreeSet};
use throwline_core::Result;
use throwline_core::baseline::TestId;
use throwline_jvm::{ChangeKind, Runner, StateChange, StaticUse};
use throwline_workspace::{ProbedModule, names_in_test_classes, top_level};

/// Most main code calls one of these, and only to get its logger.
const LOGGER_FACTORIES: [&str; 3] = [".LoggerFactory", ".LogFactory", ".LogManager"];

pub(crate) struct StateChangers {
    /// See [`names_in_test_classes`].
    names: BTreeMap<String, BTreeSet<String>>,
    /// The test classes that have been measured as a whole.
    measured: BTreeSet<String>,
    /// The classes whose state one of those changed in any way, if only by adding to it.
    changed: BTreeSet<String>,
    /// Those that replace some state, and have not been measured by test.
    replacing: Vec<ReplacingClass>,
    /// By test class and piece of state, the last test that replaces it. That one stands for its class.
    last_tests: BTreeMap<(String, String), (TestId, StateChange)>,
}

struct ReplacingClass {
    name: String,
    /// In the order in which they ran.
    tests: Vec<TestId>,
    /// `None` if its JVM died, so that it may have replaced anything.
    changes: Option<Vec<StateChange>>,
}

impl StateChangers {
    pub fn new(probed: &ProbedModule) -> Self {
        Self {
            names: names_in_test_classes(&probed.module),
            measured: BTreeSet::new(),
            changed: BTreeSet::new(),
            replacing: Vec::new(),
            last_tests: BTreeMap::new(),
        }
    }

    /// Runs the test classes that could change the state of `used`, unless they have been measured.
    pub fn measure_classes(
        &mut self,
        existing: &mut ExistingTests,
        runner: &mut Runner,
        probed: &ProbedModule,
        used: &[&String],
        statics: &StaticUse,
    ) -> Result<()> {
        for name in self.classes_that_could_change(probed, used, statics) {
            if !self.measured.insert(name.clone()) {
                continue;
            }
            let run = existing.run_class(runner, probed, &name)?;
            let has_died = has_died(&run);
            let mut changes = run.side_effects.changes;
            self.changed.extend(changes.iter().flat_map(|change| change.classes.clone()));
            changes.retain(replaces);
            if has_died || !changes.is_empty() {
                let mut tests: Vec<TestId> = probed
                    .passing_tests()
                    .map(|(test, _)| test)
                    .filter(|test| top_level(&test.class) == name)
                    .cloned()
                    .collect();
                tests.sort_by_cached_key(|test| run.results.iter().rposition(|result| result.test == *test));
                self.replacing.push(ReplacingClass {
                    name,
                    tests,
                    changes: if has_died { None } else { Some(changes) },
                });
            }
        }
        Ok(())
    }

    /// Runs single tests of the classes that replace the state of `used`. `runner` must not have run those classes.
    pub fn measure_tests(
        &mut self,
        existing: &mut ExistingTests,
        runner: &mut Runner,
        probed: &ProbedModule,
        used: &[&String],
    ) -> Result<()> {
        for class in std::mem::take(&mut self.replacing) {
            let matters = |changes: &Vec<StateChange>| changes.iter().any(|change| self.concerns(probed, change, used));
            if !class.changes.as_ref().is_none_or(matters) {
                self.replacing.push(class);
                continue;
            }
            // From the last test backwards, until each change has its test.
            for test in class.tests.iter().rev() {
                if class.changes.as_ref().is_some_and(|all| all.iter().all(|one| self.has_test(&class.name, one))) {
                    break;
                }
                for change in existing.run(runner, probed, test)?.side_effects.changes.into_iter().filter(replaces) {
                    self.last_tests.entry((class.name.clone(), change.name.clone())).or_insert((test.clone(), change));
                }
            }
        }
        Ok(())
    }

    /// A field is filled once in a JVM, by whichever class comes first.
    fn has_test(&self, test_class: &str, change: &StateChange) -> bool {
        let is_filled = change.kind == ChangeKind::Filled;
        self.last_tests.keys().any(|(class, name)| *name == change.name && (is_filled || class == test_class))
    }

    /// The tests that stand for the classes which replace the state of `used`.
    pub fn tests(&self, probed: &ProbedModule, used: &[&String]) -> BTreeSet<TestId> {
        let matching = self.last_tests.values().filter(|(_, change)| self.concerns(probed, change, used));
        matching.map(|(test, _)| test.clone()).collect()
    }

    /// Those of `used` whose state the measured test classes do not leave alone.
    pub fn that_may_change<'a>(&self, probed: &ProbedModule, used: &[&'a String]) -> Vec<&'a String> {
        let has_library_changed = self.changed.iter().any(|class| self.is_of_library(probed, class));
        let may_change = |class: &&String| {
            self.changed.contains(*class) || (has_library_changed && self.is_of_library(probed, class))
        };
        used.iter().copied().filter(may_change).collect()
    }

    /// A library often keeps its state in another class than the one that its users call.
    fn concerns(&self, probed: &ProbedModule, change: &StateChange, used: &[&String]) -> bool {
        let uses_library = used.iter().any(|class| self.is_of_library(probed, class));
        change.classes.iter().any(|class| used.contains(&class) || (uses_library && self.is_of_library(probed, class)))
    }

    fn is_of_library(&self, probed: &ProbedModule, class: &str) -> bool {
        !is_indexed(probed, class) && !self.names.contains_key(&top_level(class))
    }

    fn classes_that_could_change(
        &self,
        probed: &ProbedModule,
        used: &[&String],
        statics: &StaticUse,
    ) -> BTreeSet<String> {
        // The classes whose code may get at that state.
        let mut holders: BTreeSet<String> = used.iter().map(|class| top_level(class)).collect();
        for class in used.iter().filter(|class| !LOGGER_FACTORIES.iter().any(|factory| class.ends_with(factory))) {
            holders.extend(statics.users.get(*class).into_iter().flatten().map(|user| top_level(user)));
        }
        let mut found = BTreeSet::new();
        let mut is_entered_by_set_up = false;
        for seen in &probed.baseline.own.observations {
            let mut entered = seen.reached.iter().map(|method| top_level(&probed.index.owner(*method).binary_name));
            if !entered.any(|owner| holders.contains(&owner)) {
                continue;
            }
            match &seen.test {
                Some(test) => _ = found.insert(top_level(&test.class)),
                // The baseline does not say whose set-up it was.
                None => is_entered_by_set_up = true,
            }
        }
        let mut classes: BTreeSet<String> = probed.passing_tests().map(|(test, _)| top_level(&test.class)).collect();
        classes.retain(|class| is_entered_by_set_up || found.contains(class) || self.names_any(class, &holders));
        classes
    }

    /// Whether a test class names one of `wanted`, itself or through other classes of the tests.
    fn names_any(&self, class: &String, wanted: &BTreeSet<String>) -> bool {
        let (mut visited, mut pending) = (BTreeSet::new(), vec![class]);
        while let Some(next) = pending.pop() {
            if wanted.contains(next) {
                return true;
            }
            if let Some(names) = self.names.get(next)
                && visited.insert(next)
            {
                pending.extend(names);
            }
        }
        false
    }
}

/// Whether it is more than growing or counting.
pub(crate) fn replaces(change: &StateChange) -> bool {
    matches!(change.kind, ChangeKind::Filled | ChangeKind::Overwritten)
}
