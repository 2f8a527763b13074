//! The last word on the tests for one file. Each runs alone under probes in a fresh JVM, and the final
//! file runs whole and without probes in another. A test that fails gives way to its next draft.

use crate::attempts::AttemptLog;
use crate::baseline::ClassOutcome;
use crate::candidate::{Candidate, Draft};
use crate::finish::suppressing;
use crate::fresh_jvms::Job;
use crate::verifier::{Verifier, one_line, plain_classes};
use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;
use throwline_analysis::suite::TestSource;
use throwline_analysis::syntax::TestFile;
use throwline_core::Result;
use throwline_core::baseline::TestId;
use throwline_core::index::ThrowId;
use throwline_core::verdict::Verdict;
use throwline_jvm::CompileError;

/// A candidate that has passed every check. Only this module makes one.
pub(crate) struct Confirmed(Candidate);

impl Confirmed {
    pub fn candidate(&self) -> &Candidate {
        &self.0
    }
}

pub(crate) struct Proposal {
    target: ThrowId,
    /// Best first, each with the number of its form. The drafts of one form differ only in what they assert.
    drafts: VecDeque<(usize, Draft)>,
    /// The first draft has passed alone.
    has_passed: bool,
    has_suppressions: bool,
    nearest: Verdict,
}

/// A confirmed test's file also holds those confirmed before it.
pub(crate) type Outcome = std::result::Result<Confirmed, Verdict>;

/// Proposals by position, each with what went wrong.
type Blame = Vec<(usize, Verdict)>;

enum Examination {
    Passed,
    /// These tests are at fault. There are none if drafts were only mended.
    Blamed(Blame),
    /// The fault is no single test's.
    FileFails(Verdict),
}

impl Proposal {
    pub fn of_forms(target: ThrowId, forms: Vec<Vec<Draft>>) -> Self {
        let drafts = forms
            .into_iter()
            .enumerate()
            .flat_map(|(form, drafts)| drafts.into_iter().map(move |draft| (form, draft)))
            .collect();
        let nearest = Verdict::NoCode { out_of_tokens: false };
        Self { target, drafts, has_passed: false, has_suppressions: false, nearest }
    }

    /// For a test that only has to be confirmed together with its class.
    pub fn passed_alone(target: ThrowId, draft: Draft) -> Self {
        Self { has_passed: true, ..Self::of_forms(target, vec![vec![draft]]) }
    }

    fn reject(&mut self, verdict: Verdict, log: &mut AttemptLog) {
        if let Some((form, draft)) = self.drafts.pop_front() {
            log.candidate(&draft.source, &verdict);
            self.drafts.retain(|(other, _)| *other != form || verdict.compiled());
        }
        (self.has_passed, self.has_suppressions) = (false, false);
        self.nearest = verdict.max(self.nearest.clone());
    }
}

impl Verifier<'_> {
    /// Gives an outcome for each proposal, in order.
    pub fn confirm(
        &mut self,
        before: &TestSource,
        mut proposals: Vec<Proposal>,
        log: &mut AttemptLog,
    ) -> Result<Vec<Outcome>> {
        loop {
            let (positions, candidates) = place_all(before, &mut proposals, log);
            let mut live: Vec<&mut Proposal> =
                proposals.iter_mut().filter(|proposal| !proposal.drafts.is_empty()).collect();
            match self.examine(before, &candidates, &mut live)? {
                Examination::Passed => {
                    let mut outcomes: Vec<Outcome> =
                        proposals.into_iter().map(|proposal| Err(proposal.nearest)).collect();
                    for (at, candidate) in positions.into_iter().zip(candidates) {
                        log.candidate(&candidate.edited.source, &Verdict::Verified);
                        outcomes[at] = Ok(Confirmed(candidate));
                    }
                    return Ok(outcomes);
                }
                Examination::Blamed(blame) => blame.into_iter().for_each(|(at, verdict)| live[at].reject(verdict, log)),

                Examination::FileFails(verdict) if live.len() == 1 => live[0].reject(verdict, log),
                Examination::FileFails(_) => {
                    let second = proposals.split_off(positions[positions.len() / 2]);
                    let mut outcomes = self.confirm(before, proposals, log)?;
                    let so_far = outcomes.iter().flatten().last().map(|test| test.0.source());
                    outcomes.extend(self.confirm(so_far.as_ref().unwrap_or(before), second, log)?);
                    return Ok(outcomes);
                }
            }
        }
    }

    fn examine(
        &mut self,
        before: &TestSource,
        candidates: &[Candidate],
        proposals: &mut [&mut Proposal],
    ) -> Result<Examination> {
        let Some(last) = candidates.last() else { return Ok(Examination::Passed) };
        let not_compiled = |error: &CompileError| Verdict::CompileError { errors: vec![(0, one_line(&error.message))] };
        let (probed, errors) = self.compile_together(candidates)?;
        if let Some(first) = errors.first() {
            let blame: Blame = by_test(candidates, &errors).map(|(at, errors)| (at, not_compiled(errors[0]))).collect();
            return Ok(if blame.is_empty() {
                Examination::FileFails(not_compiled(first))
            } else {
                Examination::Blamed(blame)
            });
        }
        if !self.bench.module.test_lint_options.is_empty() {
            let problems =
                self.tool.lint_test(&self.bench.module, &last.class(), last.text(), &self.empty_folder("linted")?)?;
            let (mut blame, mut is_clean) = (Blame::new(), true);
            for (at, problems) in by_test(candidates, &problems) {
                is_clean = false;
                match problems.iter().map(|problem| suppression(problem)).collect::<Option<BTreeSet<_>>>() {
                    Some(names) if !std::mem::replace(&mut proposals[at].has_suppressions, true) => {
                        let (_, draft) = &mut proposals[at].drafts[0];
                        draft.source = suppressing(&draft.source, names);
                    }
                    _ => blame.push((at, not_compiled(problems[0]))),
                }
            }
            if !is_clean {
                return Ok(Examination::Blamed(blame));
            }
        }

        let waiting: Vec<usize> = (0..candidates.len()).filter(|at| !proposals[*at].has_passed).collect();
        let (whole, alone) = self.run_fresh(last, waiting.iter().map(|at| &candidates[*at]).collect(), probed)?;
        let unconfirmed = |detail: String| Verdict::Unconfirmed { detail };
        let mut blame = Blame::new();
        for (at, verdict) in waiting.into_iter().zip(alone) {
            proposals[at].has_passed = verdict == Verdict::Verified;
            match verdict {
                Verdict::Verified => {}
                Verdict::Harmful { .. } | Verdict::Unconfirmed { .. } => blame.push((at, verdict)),
                _ => blame.push((at, unconfirmed(format!("in a fresh JVM it {verdict}")))),
            }
        }
        for (at, candidate) in candidates.iter().enumerate().filter(|(at, _)| proposals[*at].has_passed) {
            let test = TestId { class: candidate.class(), method: candidate.edited.name.clone() };
            if !whole.passed.contains(&test) || whole.failures.contains_key(&test) {
                let failure = whole
                    .failures
                    .get(&test)
                    .or(whole.failures.values().next())
                    .map_or("it did not run", String::as_str);
                blame.push((at, unconfirmed(format!("not with the rest of its class: {}", one_line(failure)))));
            }
        }
        if !blame.is_empty() {
            return Ok(Examination::Blamed(blame));
        }
        if !whole.failures.is_empty() {
            let earlier = self.run_whole(&last.class(), before.file.source().text())?.failures;
            if let Some(broken) = whole.failures.keys().find(|failing| !earlier.contains_key(failing)) {
                return Ok(Examination::FileFails(unconfirmed(format!("it breaks {broken}"))));
            }
        }
        Ok(Examination::Passed)
    }

    /// Whether the tests that pass in `old` pass in `new` too.
    pub fn behaves_alike(&mut self, class: &str, old: &TestFile, new: &TestFile) -> Result<bool> {
        let outcome = self.run_whole(class, new.source().text())?;
        let is_whole =
            outcome.failures.is_empty() && !outcome.passed.is_empty() && old.method_names() == new.method_names();
        Ok(is_whole || self.run_whole(class, old.source().text())?.passed.is_subset(&outcome.passed))
    }

    /// The class folders for a test class as it is written; `None` if it does not compile.
    fn compile_plain(&mut self, class: &str, source: &str) -> Result<Option<Vec<PathBuf>>> {
        let (module, out) = (&self.bench.module, self.empty_folder("plain")?);
        let errors = self.tool.compile_test(module, class, source, &[], &out)?;
        Ok(errors.is_empty().then(|| [vec![out], plain_classes(module)].concat()))
    }

    fn run_whole(&mut self, class: &str, source: &str) -> Result<ClassOutcome> {
        let Some(classes) = self.compile_plain(class, source)? else { return Ok(ClassOutcome::default()) };
        Ok(self.run_jobs(vec![(Job::Whole(class), classes)])?.0)
    }

    /// Runs the file of `last` whole, and meanwhile each of `alone` in a JVM of its own.
    fn run_fresh(
        &mut self,
        last: &Candidate,
        alone: Vec<&Candidate>,
        probed: Vec<PathBuf>,
    ) -> Result<(ClassOutcome, Vec<Verdict>)> {
        let class = last.class();
        let whole = self.compile_plain(&class, last.text())?.map(|classes| (Job::Whole(&class), classes));
        self.run_jobs(whole.into_iter().chain(alone.into_iter().map(|one| (Job::Alone(one), probed.clone()))).collect())
    }

    fn run_jobs(&mut self, jobs: Vec<(Job, Vec<PathBuf>)>) -> Result<(ClassOutcome, Vec<Verdict>)> {
        self.rig.fresh.run(self.bench, self.launch, jobs)
    }
}

/// Adds each proposal's best remaining draft to the file in turn, and tells whose each candidate is.
fn place_all(before: &TestSource, proposals: &mut [Proposal], log: &mut AttemptLog) -> (Vec<usize>, Vec<Candidate>) {
    let (mut positions, mut candidates) = (Vec::new(), Vec::<Candidate>::new());
    for (at, proposal) in proposals.iter_mut().enumerate() {
        let so_far = candidates.last().map(Candidate::source);
        while let Some((_, draft)) = proposal.drafts.front() {
            match Candidate::place(proposal.target, so_far.as_ref().unwrap_or(before), draft) {
                Ok(candidate) => {
                    positions.push(at);
                    candidates.push(candidate);
                    break;
                }
                Err(verdict) => proposal.reject(verdict, log),
            }
        }
    }
    (positions, candidates)
}

/// The problems within each candidate that has any. Their lines are those of the last one's file.
fn by_test<'a>(
    candidates: &'a [Candidate],
    problems: &'a [CompileError],
) -> impl Iterator<Item = (usize, Vec<&'a CompileError>)> {
    let tests = candidates.last().map_or(&[][..], |last| last.edited.file.tests());
    candidates.iter().enumerate().filter_map(move |(at, candidate)| {
        let test = tests.iter().find(|test| test.name == candidate.edited.name && test.class == candidate.class())?;
        let lines = test.line..test.line + test.source.lines().count() as u32;
        let within: Vec<&CompileError> = problems.iter().filter(|problem| lines.contains(&problem.line)).collect();
        (!within.is_empty()).then_some((at, within))
    })
}

/// The name by which `@SuppressWarnings` silences a problem. A raw type is not to be silenced.
fn suppression(problem: &CompileError) -> Option<String> {
    if problem.code.ends_with("error.prone") {
        return Some(problem.message.strip_prefix('[')?.split(']').next()?.to_owned());
    }
    let kinds = [
        ("unchecked", "unchecked"),
        ("prob.found.req", "unchecked"),
        ("deprecated.for.removal", "removal"),
        ("deprecated", "deprecation"),
        ("redundant.cast", "cast"),
        ("missing.SVUID", "serial"),
    ];
    let code = problem.code.strip_prefix("compiler.warn.")?;
    kinds.into_iter().find(|(part, _)| code.contains(part)).map(|(_, name)| name.to_owned())
}
