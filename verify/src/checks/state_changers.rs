//! Which existing tests give static state another value. It is measured, first by test class and then by test, and each
//! is measured once for a module.

use super::fresh_jvms::FreshJvms;
use super::is_indexed;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use throwline_core::Result;
use throwline_core::baseline::TestId;
use throwline_jvm::{ChangeKind, Ending, Launch, RunRequest, StateChange, StaticUse, TestSelection};
use throwline_workspace::{ProbedModule, names_in_test_classes, top_level};

/// Most main code calls one of these, and only to get its logger.
const LOGGER_FACTORIES: [&str; 3] = [".LoggerFactory", ".LogFactory", ".LogManager"];

/// The binary names of the classes whose state was replaced.
type Replaced = BTreeSet<String>;

pub(crate) struct StateChangers {
    /// See [`names_in_test_classes`].
    names: BTreeMap<String, BTreeSet<String>>,
    /// `None` for a test class that did not run to its end.
    by_class: BTreeMap<String, Option<Replaced>>,
    by_test: BTreeMap<TestId, Replaced>,
    /// The classes whose state a test class changed in any way, if only by adding to it.
    changed: BTreeSet<String>,
}

impl StateChangers {
    pub fn new(probed: &ProbedModule) -> Self {
        let names = names_in_test_classes(&probed.module);
        Self { names, by_class: BTreeMap::new(), by_test: BTreeMap::new(), changed: BTreeSet::new() }
    }

    /// Runs the test classes that could change the state of `used` and have not been measured yet.
    pub fn measure_classes(
        &mut self,
        probed: &ProbedModule,
        used: &[&String],
        statics: &StaticUse,
        (jvms, launch, classes): (&mut FreshJvms, &Launch, &[PathBuf]),
    ) -> Result<()> {
        let mut due = self.classes_that_could_change(probed, used, statics);
        due.retain(|class| !self.by_class.contains_key(class));
        if due.is_empty() {
            return Ok(());
        }
        jvms.in_one_jvm(launch, classes, |runner, _| {
            for class in due {
                let (selection, limit) = (TestSelection::WatchedClass, probed.options.test_limit);
                let run = runner.run(&RunRequest { class: &class, selection, fresh_classes: &[], limit })?;
                let has_ended = !matches!(run.ending, Ending::Died { .. });
                self.changed.extend(run.side_effects.changes.iter().flat_map(|change| change.classes.clone()));
                self.by_class.insert(class, has_ended.then(|| replaced_by(&run.side_effects.changes)));
            }
            Ok(())
        })
    }

    /// Those of `used` whose state the measured test classes do not leave alone.
    pub fn that_may_change<'a>(&self, probed: &ProbedModule, used: &[&'a String]) -> Vec<&'a String> {
        let has_library_changed = self.changed.iter().any(|class| self.is_of_library(probed, class));
        let may_change = |class: &&String| {
            self.changed.contains(*class) || (has_library_changed && self.is_of_library(probed, class))
        };
        used.iter().copied().filter(may_change).collect()
    }

    /// The tests that replace the state of `used`, and those that may because their class does.
    pub fn tests(&self, probed: &ProbedModule, used: &[&String]) -> BTreeSet<TestId> {
        // A library often keeps its state in another class than the one that its users call.
        let uses_library = used.iter().any(|class| !is_indexed(probed, class));
        let is_used = |class: &String| used.contains(&class) || (uses_library && self.is_of_library(probed, class));
        let mut tests = BTreeSet::new();
        for (test, _) in probed.passing_tests() {
            let may_replace = match (self.by_test.get(test), self.by_class.get(&top_level(&test.class))) {
                (Some(replaced), _) | (None, Some(Some(replaced))) => replaced.iter().any(is_used),
                (None, Some(None)) => true,
                (None, None) => false,
            };
            if may_replace {
                tests.insert(test.clone());
            }
        }
        tests
    }

    /// A test that sets a value which is already there shows no change, so what it did before still counts.
    pub fn note(&mut self, test: TestId, replaced: Replaced) {
        self.by_test.entry(test).or_default().extend(replaced);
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

/// What only grows or counts is left out.
pub(crate) fn replaced_by(changes: &[StateChange]) -> Replaced {
    let replaces = |change: &&StateChange| matches!(change.kind, ChangeKind::Filled | ChangeKind::Overwritten);
    changes.iter().filter(replaces).flat_map(|change| change.classes.clone()).collect()
}
