//! Puts the kept candidates into their files, and runs them as `inline run` would. One that fails gives way to others.

use super::reduction::{Rounds, reduce};
use super::report::Change;
use super::wording::Wording;
use super::{Job, Subject};
use crate::jvm::statements::compile_copies;
use crate::library::Library;
use crate::sources::{Files, texts};
use crate::syntax::{InlineFile, NewTest};
use crate::{run, stored};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use throwline_core::progress::Unit;
use throwline_core::text::one_line;
use throwline_core::{Error, Result};

/// After so many rounds with a failure, a target gets no test.
const MAX_SETBACKS: usize = 3;

/// What a target's failures have taught.
#[derive(Clone, Default)]
struct Setbacks {
    count: usize,
    banned: BTreeSet<usize>,
}

/// A file with its new tests.
struct Draft {
    file: InlineFile,
    /// By where each starts: its target and its candidate.
    tests: BTreeMap<usize, (usize, usize)>,
    values: BTreeMap<String, Vec<u8>>,
}

/// By target: the candidates that failed, and how the last did.
type Failures = BTreeMap<usize, (BTreeSet<usize>, String)>;

impl Job<'_> {
    pub(super) fn write_tests(&mut self, library: &Library) -> Result<Vec<Change>> {
        let mut setbacks = vec![Setbacks::default(); self.subjects.len()];
        let (mut due, mut done): (BTreeSet<PathBuf>, _) = (self.files.keys().cloned().collect(), BTreeMap::new());
        while !due.is_empty() {
            let mut drafts: BTreeMap<PathBuf, Draft> = due
                .into_iter()
                .filter_map(|path| Some((path.clone(), self.draft(&path, library, &setbacks)?)))
                .collect();
            due = BTreeSet::new();
            let failures = if drafts.is_empty() { Failures::new() } else { self.verify(&drafts, library)? };
            for (id, (candidates, failure)) in failures {
                let (subject, setbacks) = (&mut self.subjects[id], &mut setbacks[id]);
                // The first time, its objects go to files: their expressions may be of types that do not fit.
                if setbacks.count > 0 {
                    setbacks.banned.extend(candidates);
                }
                setbacks.count += 1;
                if setbacks.count == MAX_SETBACKS || setbacks.banned.len() == subject.candidates.len() {
                    subject.reason = Some(format!("its tests fail where they would stand: {failure}"));
                }
                due.insert(subject.target.file.clone());
            }
            drafts.retain(|path, _| !due.contains(path));
            done.extend(drafts);
        }

        let folder = stored::folder(&self.module_runner.launch.module);
        let mut new: BTreeMap<PathBuf, Vec<u8>> = BTreeMap::new();
        if !done.is_empty()
            && let Some((path, source)) = &library.new_file
        {
            new.insert(path.clone(), source.bytes().to_vec());
        }
        let mut changes = Vec::new();
        for (path, Draft { file, values, .. }) in done {
            new.extend(
                values.into_iter().map(|(name, bytes)| (folder.join(name), bytes)).filter(|(path, _)| !path.exists()),
            );
            let before = Some(self.files[&path].source().bytes().to_vec());
            changes.push(Change { path, before, after: file.source().bytes().to_vec() });
        }
        Ok(changes
            .into_iter()
            .chain(new.into_iter().map(|(path, after)| Change { path, before: None, after }))
            .collect())
    }

    /// `None` if the file gets no test.
    fn draft(&mut self, path: &Path, library: &Library, setbacks: &[Setbacks]) -> Option<Draft> {
        let file = &self.files[path];
        let mut own: Vec<(usize, &mut Subject)> =
            self.subjects.iter_mut().enumerate().filter(|(_, subject)| subject.target.file == path).collect();
        let (mut tests, mut owners, mut values) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (id, subject) in &mut own {
            subject.rounds =
                if subject.is_open() { reduce(&subject.candidates, &setbacks[*id].banned) } else { Rounds::default() };
            subject.tests.clear();
            let (target, wording) = (&subject.target, Wording::new(&subject.target, file, library));
            for at in &subject.rounds.kept {
                let worded = wording.test(&subject.candidates[*at].case, setbacks[*id].count > 0);
                subject.tests.push(worded.code.clone());
                tests.push(NewTest {
                    statement: target.span.start,
                    is_condition: target.is_condition,
                    code: worded.code,
                });
                owners.push((*id, *at));
                values.extend(worded.files);
            }
        }
        if tests.is_empty() {
            return None;
        }
        match file.with_tests(
            &tests,
            library.guard(),
            &library.imports(file, tests.iter().any(|test| test.is_condition)),
        ) {
            Ok((file, starts)) => Some(Draft { file, tests: starts.into_iter().zip(owners).collect(), values }),
            Err(error) => {
                for (_, subject) in own.into_iter().filter(|(_, subject)| subject.is_open()) {
                    (subject.reason, subject.rounds, subject.tests) =
                        (Some(error.to_string()), Rounds::default(), Vec::new());
                }
                None
            }
        }
    }

    /// A file without a failure has been compiled as it is, and all its new tests have passed.
    fn verify(&mut self, drafts: &BTreeMap<PathBuf, Draft>, library: &Library) -> Result<Failures> {
        self.progress.start("Compiling the sources with their tests", None, Unit::Items);
        let (out, mut failures) = (self.folder("written"), Failures::new());
        let mut fail = |(id, candidate): (usize, usize), message: &str| {
            let failure = failures.entry(id).or_default();
            failure.0.insert(candidate);
            failure.1 = one_line(message);
        };
        let (tool, launch) = (&mut self.module_runner.tool, &self.module_runner.launch);
        let mut files: Files = drafts.iter().map(|(path, draft)| (path.clone(), draft.file.clone())).collect();
        let with_library = |files: &Files| {
            texts(files)
                .into_iter()
                .chain(library.new_file.iter().map(|(path, source)| (path.clone(), source.text().to_owned())))
                .collect()
        };
        let errors = compile_copies(tool, &launch.module, &with_library(&files), &out)?;
        for error in &errors {
            let tests = drafts.get(&error.file).map(|draft| &draft.tests).ok_or_else(|| {
                Error::Environment(format!("{} does not compile: {}", error.file.display(), one_line(&error.message)))
            })?;
            // The guard comes before its first test, and an error inside a test after its start.
            let file = &drafts[&error.file].file;
            let is_inside = |start: &usize| {
                file.tests().is_ok_and(|all| {
                    all.iter().any(|test| test.span.start == *start && test.span.contains(&error.offset))
                })
            };
            let (before, after) = (tests.range(..=error.offset).next_back(), tests.range(error.offset..).next());
            if let Some((_, owner)) = before.filter(|(start, _)| is_inside(start)).or(after).or(before) {
                fail(*owner, &error.message);
            }
            files.remove(&error.file);
        }

        let folder = stored::folder(&launch.module);
        let load = |name: &str| {
            let new = drafts.values().find_map(|draft| draft.values.get(name));
            new.map_or_else(|| stored::load(&folder.join(name)), |bytes| stored::read(bytes))
        };
        let mut tests = run::prepare(self.scope, &files, &load)?;
        tests.retain(|test| drafts[test.path].tests.contains_key(&test.test.span.start));
        if !tests.is_empty() {
            let outcomes = run::execute(
                self.scope,
                &tests,
                &with_library(&files),
                tool,
                launch,
                self.options.options,
                self.progress,
            )?;
            for (test, outcome) in tests.iter().zip(outcomes) {
                if let Some(failure) = outcome.failure {
                    fail(drafts[test.path].tests[&test.test.span.start], &failure.message);
                }
            }
        }
        Ok(failures)
    }
}
