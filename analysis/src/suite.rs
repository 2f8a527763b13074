//! A module's existing tests: their sources, and which of them bear on a throw by what they did in the baseline.

use crate::syntax::{TestFile, TestMethod, qualified};
use crate::traces::{call_name, simple_name};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use throwline_core::baseline::{Baseline, Observation, TestId};
use throwline_core::index::Index;
use throwline_core::trace::Trace;

/// Far more levels than a real hierarchy has; it ends a cycle in broken code.
const MAX_SUPERCLASSES: usize = 16;

#[derive(Clone)]
pub struct TestSource {
    pub path: PathBuf,
    pub file: TestFile,
}

impl TestSource {
    pub fn class(&self) -> String {
        qualified(self.file.package(), self.file.class_name())
    }
}

/// A non-EBT that can show how to set up a call.
#[derive(Clone, Copy)]
pub struct Example<'a> {
    /// Where it is declared.
    pub source: &'a TestSource,
    /// The class that ran it, which may have inherited it.
    pub run_by: &'a TestSource,
    pub method: &'a TestMethod,
    /// Its own code calls the trace's entry.
    pub calls_entry: bool,
    /// How many frames of the trace it reached, from the entry on.
    pub depth: usize,
}

#[derive(Default)]
pub struct Suite {
    by_class: BTreeMap<String, TestSource>,
    /// Its lines end with `+` more often than they start so.
    pub(crate) has_trailing_plus: bool,
}

impl Suite {
    pub fn new(mut sources: Vec<TestSource>) -> Self {
        TestFile::share_import_order(&mut sources.iter_mut().map(|source| &mut source.file).collect::<Vec<_>>());
        let (mut trailing, mut leading) = (0, 0);
        for line in sources.iter().flat_map(|source| source.file.source().text().lines()).map(str::trim) {
            trailing += usize::from(line.ends_with(" +"));
            leading += usize::from(line.starts_with("+ "));
        }
        let by_class = sources.into_iter().map(|source| (source.class(), source)).collect();
        Self { by_class, has_trailing_plus: trailing > leading }
    }

    pub fn sources(&self) -> impl Iterator<Item = &TestSource> {
        self.by_class.values()
    }

    /// The file of a class given by binary name.
    pub fn class(&self, binary_name: &str) -> Option<&TestSource> {
        self.by_class.get(binary_name).or_else(|| self.by_class.get(binary_name.split('$').next()?))
    }

    pub fn file(&self, path: &Path) -> Option<&TestSource> {
        self.sources().find(|source| source.path == path)
    }

    /// `source`, then its superclasses as far as they are test sources.
    pub fn lineage<'a>(&'a self, source: &'a TestSource) -> impl Iterator<Item = &'a TestSource> {
        std::iter::successors(Some(source), |source| self.superclass(source)).take(MAX_SUPERCLASSES)
    }

    /// The binary names of the classes that hold tests, and of their superclasses.
    pub fn test_classes(&self) -> Vec<String> {
        let has_tests = |source: &&TestSource| self.lineage(source).any(|source| !source.file.tests().is_empty());
        let top_level = self.sources().filter(has_tests).flat_map(|source| self.lineage(source)).map(TestSource::class);
        let nested = self.sources().flat_map(|source| source.file.tests()).map(|test| test.class.clone());
        top_level.chain(nested).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Whether another test class would inherit a test added to `source`.
    pub fn is_extended(&self, source: &TestSource) -> bool {
        self.sources().filter_map(|other| self.superclass(other)).any(|parent| parent.path == source.path)
    }

    fn superclass(&self, source: &TestSource) -> Option<&TestSource> {
        let name = source.file.superclass()?.split('<').next()?.trim();
        let imported = source.file.imports().iter().filter_map(|import| match import.path.strip_suffix(".*") {
            Some(package) => Some(qualified(package, name)),
            None => {
                if simple_name(&import.path) == name {
                    Some(import.path.clone())
                } else {
                    None
                }
            }
        });
        imported
            .chain([qualified(source.file.package(), name), name.to_owned()])
            .find_map(|class| self.by_class.get(&class))
    }

    /// The declaration of a test that ran.
    pub fn declaration(&self, test: &TestId) -> Option<(&TestSource, &TestMethod)> {
        let run_by = self.class(&test.class)?;
        let own = run_by.file.tests().iter().find(|method| method.name == test.method && method.class == test.class);
        own.map(|method| (run_by, method)).or_else(|| {
            self.lineage(run_by).find_map(|source| {
                source.file.tests().iter().find(|method| method.name == test.method).map(|method| (source, method))
            })
        })
    }

    /// Whether an EBT made this observation.
    pub fn is_ebt(&self, seen: &Observation) -> bool {
        let declaration = seen.test.as_ref().and_then(|test| self.declaration(test));
        declaration.is_some_and(|(source, method)| self.expects_exception(source, method))
    }

    /// Whether `test`, or a helper of its class that it gets to, expects an exception in any way.
    pub fn expects_exception(&self, source: &TestSource, test: &TestMethod) -> bool {
        let mut unvisited: Vec<&TestMethod> = self.lineage(source).flat_map(|source| source.file.helpers()).collect();
        let mut pending = vec![test];
        while let Some(method) = pending.pop() {
            if method.expectation.is_some() || method.expects_loosely {
                return true;
            }
            pending.extend(unvisited.extract_if(.., |helper| method.calls.contains(&helper.name)));
        }
        false
    }

    /// The passing non-EBTs that reach the trace's entry, those that come nearest to the throw first.
    pub fn reaching(&self, baseline: &Baseline, index: &Index, trace: &Trace) -> Vec<Example<'_>> {
        let entry_name = call_name(index, trace.entry());
        let example = |seen: &Observation| {
            if seen.failed {
                return None;
            }
            let test = seen.test.as_ref()?;
            let depth = trace.frames.iter().take_while(|frame| seen.reached.contains(&frame.method)).count();
            let (source, method) = self
                .declaration(test)
                .filter(|(source, method)| depth > 0 && !self.expects_exception(source, method))?;
            let calls_entry = method.calls.iter().any(|call| call == entry_name);
            Some(Example { source, run_by: self.class(&test.class)?, method, calls_entry, depth })
        };
        let mut examples: Vec<Example> = baseline.observations.iter().filter_map(example).collect();
        examples.sort_by_key(|example| (!example.calls_entry, Reverse(example.depth), example.method.source.len()));
        examples
    }

    /// The non-EBTs relevant to a test of `trace` in `destination`, best first: those that reach the
    /// entry, then the destination's own. One that could be pasted there goes before one that could not.
    pub fn relevant<'a>(
        &'a self,
        baseline: &Baseline,
        index: &Index,
        trace: &Trace,
        destination: &'a TestSource,
    ) -> Vec<Example<'a>> {
        let mut examples = self.reaching(baseline, index, trace);
        let local = destination
            .file
            .tests()
            .iter()
            .filter(|method| !method.is_disabled && !self.expects_exception(destination, method));
        examples.extend(local.map(|method| Example {
            source: destination,
            run_by: destination,
            method,
            calls_entry: false,
            depth: 0,
        }));
        examples.sort_by_cached_key(|example| {
            let is_local = self.lineage(destination).any(|source| source.path == example.source.path);
            let is_portable = !example.method.is_parameterized && (is_local || !self.needs_its_class(example));
            (!example.calls_entry, !is_portable, Reverse(example.depth), !is_local, example.method.source.len())
        });
        let mut seen = std::collections::HashSet::new();
        examples.retain(|example| seen.insert((&example.method.class, example.method.line)));
        examples
    }

    fn needs_its_class(&self, example: &Example) -> bool {
        let statements = example.method.statements();
        let is_declared = |name: &String| statements.iter().any(|statement| statement.declares.contains(name));
        let is_used =
            |name: &String| statements.iter().any(|step| step.uses.contains(name) || step.calls.contains(name));
        let mut members = self.lineage(example.source).flat_map(|source| source.file.members());
        members.any(|member| member.names.iter().any(|name| is_used(name) && !is_declared(name)))
    }
}
