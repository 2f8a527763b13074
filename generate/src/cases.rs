//! Runs the cases of existing and generated EBTs, to learn the throw that each is about and its trace.

use crate::generators::model::{expected_exception, frame, frame_imports};
use crate::results::KeptTest;
use crate::targets::{Route, TestConstraints};
use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use throwline_analysis::destination::Destination;
use throwline_analysis::guard::Z3;
use throwline_analysis::stacks::Locator;
use throwline_analysis::style::Draft;
use throwline_analysis::suite::TestSource;
use throwline_analysis::syntax::{Import, SourceText, TestFile, parse_test_method, throwing_cases};
use throwline_analysis::traces::{self, call_name, visibility};
use throwline_analysis::words::mentions;
use throwline_core::Result;
use throwline_core::baseline::{Observation, StackFrame, TestId};
use throwline_core::index::ThrowId;
use throwline_core::progress::{Progress, Unit};
use throwline_core::trace::{Trace, TraceOrigin};
use throwline_core::verdict::Verdict;
use throwline_prompts::TestFrame;
use throwline_verify::{Candidate, Verifier};
use throwline_workspace::{ProbedModule, class_names};

/// A longer case would not fit a reply.
const MAX_CASE_CHARS: usize = 1200;
/// Of one test. More are mostly the same call with other values.
const MAX_CASES: usize = 8;
/// A case may fire other throws on its way, which the project catches.
const MAX_THROWS_TRIED: usize = 4;

/// Statements that the JVM has seen to end with the exception of one throw.
pub struct Case {
    pub route: Route,
    pub destination: Destination,
    pub statements: String,
    pub imports: Vec<Import>,
    pub name: String,
    /// `None` if throwline wrote it.
    pub test: Option<TestId>,
}

/// An EBT that has yet to be run.
pub struct Ebt {
    source: String,
    destination: Destination,
    imports: Vec<Import>,
    fired: Vec<ThrowId>,
    test: Option<TestId>,
}

impl Ebt {
    /// Those that passed and fired a throw, each once and the shortest first.
    pub fn all_of(probed: &ProbedModule) -> Vec<Self> {
        let mut declared = HashSet::new();
        let ebt = |seen: &Observation| {
            if seen.failed || seen.fired.is_empty() {
                return None;
            }
            let test = seen.test.as_ref()?;
            let (source, method) = probed.suite.declaration(test).filter(|(_, method)| method.expectation.is_some())?;
            let destination = probed.destination_at(&probed.suite.class(&test.class)?.path).ok()?;
            if declared.insert((&source.path, method.line)) {
                Some(Self {
                    source: method.source.clone(),
                    destination,
                    imports: source.file.imports().to_vec(),
                    fired: seen.fired.iter().copied().collect(),
                    test: Some(test.clone()),
                })
            } else {
                None
            }
        };
        let mut ebts: Vec<Self> = probed.baseline.own.observations.iter().filter_map(ebt).collect();
        ebts.sort_by(|a, b| (a.source.len(), &a.test).cmp(&(b.source.len(), &b.test)));
        ebts
    }

    pub fn generated(probed: &ProbedModule, kept: &KeptTest, file: &Path) -> Option<Self> {
        let (Draft { source, imports, .. }, destination) =
            (kept.test.draft().clone(), probed.destination_at(file).ok()?);
        Some(Self { source, destination, imports, fired: vec![kept.target()], test: None })
    }
}

pub struct CaseFinder<'a> {
    pub verifier: Verifier<'a>,
    locator: Locator<'a>,
    test_classes: HashSet<String>,
    z3: Z3,
    per_throw: usize,
    /// By throw, and whether a developer wrote them.
    found: BTreeMap<(ThrowId, bool), Vec<String>>,
    /// How many EBTs gave no case, although their throws had room for one.
    pub unusable: usize,
}

impl<'a> CaseFinder<'a> {
    pub fn new(verifier: Verifier<'a>, z3: Z3, per_throw: usize) -> Self {
        let probed = verifier.probed;
        let test_classes = class_names(&probed.module.test_classes).into_iter().collect();
        let locator = Locator::new(&probed.index);
        Self { verifier, locator, test_classes, z3, per_throw, found: BTreeMap::new(), unusable: 0 }
    }

    pub fn all_cases(&mut self, ebts: &[Ebt], progress: &dyn Progress) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        if !ebts.is_empty() {
            let stage = format!("Tracing the exception tests of {}", self.verifier.probed.module.name);
            progress.start(&stage, Some(ebts.len() as u64), Unit::Items);
        }
        for ebt in ebts {
            progress.checkpoint()?;
            cases.extend(self.cases(ebt)?);
            progress.advance(1);
        }
        Ok(cases)
    }

    fn cases(&mut self, ebt: &Ebt) -> Result<Vec<Case>> {
        let (mut cases, mut is_usable) = (Vec::new(), false);
        let written = throwing_cases(&ebt.source).into_iter().filter(|case| case.len() <= MAX_CASE_CHARS);
        let name = parse_test_method(&ebt.source).map(|method| method.name).unwrap_or_default();
        let key = |id: ThrowId| (id, ebt.test.is_some());
        for statements in written.take(MAX_CASES) {
            let has_room = |id: &&ThrowId| self.found.get(&key(**id)).is_none_or(|found| found.len() < self.per_throw);
            let Some(&guess) = ebt.fired.iter().find(has_room) else { return Ok(cases) };
            let Some(trace) = self.trace_of(&statements, ebt, guess)? else { continue };
            is_usable = true;
            let found = self.found.entry(key(trace.target)).or_default();
            if found.len() < self.per_throw && !found.contains(&statements) {
                found.push(statements.clone());
                cases.push(Case {
                    route: Route::along(self.verifier.probed, &trace, &mut self.z3),
                    destination: ebt.destination.clone(),
                    statements,
                    imports: ebt.imports.clone(),
                    name: name.clone(),
                    test: ebt.test.clone(),
                });
            }
        }
        self.unusable += usize::from(!is_usable);
        Ok(cases)
    }

    /// `None` unless the statements end with a throw's own exception, out of a method that they call by name.
    fn trace_of(&mut self, statements: &str, ebt: &Ebt, guess: ThrowId) -> Result<Option<Trace>> {
        let probed = self.verifier.probed;
        let own = traces::own_trace(&probed.index, guess);
        // Any exception will do, so that one compilation serves whichever throw it turns out to be.
        let open = TestFrame {
            exception: "Throwable".into(),
            ..frame(probed, &own, &ebt.destination, &TestConstraints::default())
        };
        let draft = draft_in(&ebt.destination, open.around(statements), &ebt.imports);
        let Ok(mut candidate) = Candidate::place(guess, &skeleton(&ebt.destination), &draft) else { return Ok(None) };
        let Ok(classes) = self.verifier.compile_probed(&candidate)? else { return Ok(None) };
        let mut run = self.verifier.run_warm(&candidate, &classes)?;
        let others = run.fired.clone().into_iter().filter(|id| *id != guess);
        for id in others.take(MAX_THROWS_TRIED) {
            if run.verdict != Verdict::Verified && run.verdict.passed() {
                candidate.target = id;
                run = self.verifier.run_warm(&candidate, &classes)?;
            }
        }
        let stack = if run.verdict == Verdict::Verified { run.stack } else { None };
        let trace = stack.and_then(|stack| self.trace_in(&stack, candidate.target, &candidate.class()));
        let is_named_there = |id: ThrowId| {
            let thrown = run.checked.iter().flat_map(|thrown| &thrown.classes);
            thrown.into_iter().any(|class| class.replace('$', ".") == expected_exception(&probed.index, id))
        };
        Ok(trace.filter(|trace| {
            is_named_there(trace.target) && mentions(statements, call_name(&probed.index, trace.entry()))
        }))
    }

    /// An exception that a factory made has further frames above the throw's.
    fn trace_in(&mut self, stack: &[StackFrame], target: ThrowId, test_class: &str) -> Option<Trace> {
        let index = &self.verifier.probed.index;
        self.test_classes.insert(test_class.to_owned());
        let last = traces::own_trace(index, target).frames[0];
        let mut frames = self.locator.main_frames(stack, &self.test_classes);
        frames.truncate(frames.iter().rposition(|frame| frame.method == last.method)?);
        let frames = traces::without_recursion(frames.into_iter().chain([last]));
        let origin = if frames.len() == 1 { TraceOrigin::Direct } else { TraceOrigin::Observed };
        visibility(index, frames[0].method).map(|_| Trace { target, frames, origin })
    }
}

/// The destination without its tests, which compiles much faster and gives none of them away.
pub fn skeleton(destination: &Destination) -> TestSource {
    let TestSource { path, file } = &destination.source;
    let is_called = |name: &String| file.helpers().iter().any(|helper| helper.calls.contains(name));
    let bare = SourceText::decode(file.skeleton().into_bytes(), "UTF-8")
        .and_then(|text| TestFile::parse(text, file.class_name()));
    let bare = if !file.tests().iter().any(|test| is_called(&test.name)) { bare.ok() } else { None };
    TestSource { path: path.clone(), file: bare.unwrap_or_else(|| file.clone()) }
}

/// A framed test, whose annotation and assertion are the destination's whatever `imports` say.
pub fn draft_in(destination: &Destination, source: String, imports: &[Import]) -> Draft {
    let mut all = frame_imports(destination.framework);
    let others: Vec<Import> =
        imports.iter().filter(|import| all.iter().all(|own| own.name() != import.name())).cloned().collect();
    all.extend(others);
    Draft { source, imports: all, ..Draft::default() }
}

/// Whether the statements stand in the prompt, however they are laid out.
pub fn gives_away(prompt: &str, statements: &str) -> bool {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    squeezed(prompt).contains(&squeezed(statements))
}
