//! Where a module without tests gets its new ones: in the module that tests it from outside.

use crate::context::{ModuleVersions, ProjectContext};
use crate::test_classes::{class_names, classes_to_run};
use throwline_project::Module;

/// A module that only holds tests comes first. One with main code is a host only for a module that lacks a test
/// framework, since that could otherwise well have tests of its own.
pub(crate) fn host_of<'a>(module: &Module, context: &'a ProjectContext) -> Option<&'a ModuleVersions> {
    let is_empty = |roots| context.sources.java_files(roots).is_empty();
    if !is_empty(&module.test_roots) || !classes_to_run(module).is_empty() {
        return None;
    }
    let has_framework = |module: &Module| {
        module
            .test_artifacts
            .iter()
            .any(|library| ["junit", "org.junit.jupiter", "org.testng"].contains(&&*library.group))
    };
    let own_classes = class_names(&module.classes);
    let mut best = None;
    for versions in &context.modules {
        let host = &versions.used;
        let has_only_tests = is_empty(&host.source_roots);
        let is_fit = host.depends_on(module) && host.jdk == module.jdk && has_framework(host);
        if !is_fit || (!has_only_tests && has_framework(module)) {
            continue;
        }
        let tests = classes_to_run(host);
        let about_module =
            tests.iter().filter(|test| own_classes.iter().any(|class| likeness(test, class).is_some())).count();
        let rank = (has_only_tests, about_module, tests.len());
        if !tests.is_empty() && best.is_none_or(|(best, _)| rank > best) {
            best = Some((rank, versions));
        }
    }
    best.map(|(_, versions)| versions)
}

/// How surely a test class is named after a class: whether they share a package, and the length of the name.
fn likeness(test: &str, class: &str) -> Option<(bool, usize)> {
    let (test_package, test_name) = test.rsplit_once('.').unwrap_or(("", test));
    let (package, name) = class.rsplit_once('.').unwrap_or(("", class));
    if test_name.contains(name) { Some((test_package == package, name.len())) } else { None }
}

/// Divides the test classes of a host among the modules that share it, so that no two of them edit one file. The default
/// gives a module every class.
#[derive(Clone, Default)]
pub struct TestClassOwners {
    /// The main classes of each of those modules.
    sharers: Vec<Vec<String>>,
    own_position: usize,
}

impl TestClassOwners {
    /// `all` has `module` among them.
    pub(crate) fn of(module: &Module, all: &[Module]) -> Self {
        let sharers: Vec<&Module> = all.iter().filter(|other| other.test_classes == module.test_classes).collect();
        if sharers.len() < 2 {
            return Self::default();
        }
        Self {
            own_position: sharers.iter().position(|other| other.classes == module.classes).unwrap_or_default(),
            sharers: sharers.iter().map(|sharer| class_names(&sharer.classes)).collect(),
        }
    }

    /// A test class, which need not exist yet, belongs to the module of the class that it is named after.
    pub fn is_own(&self, test_class: &str) -> bool {
        let mut best = (None, 0);
        for (position, classes) in self.sharers.iter().enumerate() {
            let likeness = classes.iter().filter_map(|class| likeness(test_class, class)).max();
            if likeness > best.0 {
                best = (likeness, position);
            }
        }
        best.1 == self.own_position
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_test_class_has_one_owner() {
        let sharers = vec![vec!["a.Lift".to_owned()], vec!["a.LiftDoor".to_owned(), "b.Lift".to_owned()]];
        for (test, owner) in [("a.LiftTest", 0), ("a.LiftDoorTest", 1), ("b.LiftTest", 1), ("c.SmokeTest", 0)] {
            for own_position in 0..2 {
                let owners = TestClassOwners { sharers: sharers.clone(), own_position };
                assert_eq!(owners.is_own(test), own_position == owner, "{test}");
            }
        }
    }
}
