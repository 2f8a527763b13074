//! Confirms the tests for one file. Each runs alone under probes in a fresh JVM, then in two other worlds, then next
//! to the existing tests that share its static state. The final file runs whole and without probes in another JVM.

use crate::alone::{AloneResult, PassedAlone};
use crate::attempts::AttemptLog;
use crate::candidate::Candidate;
use crate::finish::suppressing;
use crate::fresh_jvms::Job;
use crate::proposal::Proposal;
use crate::rejection::Rejection;
use crate::shared_state::{OrderCheck, Subject};
use crate::verifier::Verifier;
use crate::verifier::plain_classes;
use std::collections::BTreeSet;
use std::path::PathBuf;
use throwline_analysis::suite::TestSource;
use throwline_analysis::syntax::TestFile;
use throwline_core::Result;
use throwline_core::baseline::TestId;
use throwline_core::text::one_line;
use throwline_core::verdict::Verdict;
use throwline_host::secrets::contains_secret;
use throwline_jvm::ClassResults;
use throwline_jvm::CompileError;

/// A candidate that has passed every check. Only this module makes one.
pub(crate) struct Confirmed(Candidate);

impl Confirmed {
    pub fn candidate(&self) -> &Candidate {
        &self.0
    }
}

/// A confirmed test's file also holds those confirmed before it.
pub(crate) type Outcome = std::result::Result<Confirmed, Verdict>;

/// Proposals by position, each with what went wrong.
type Blame = Vec<(usize, Rejection)>;

enum Examination {
    Passed,
    /// These tests are at fault. There are none if drafts were only mended.
    Blamed(Blame),
    /// The fault is no single test's.
    FileFails(Verdict),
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
            proposals.iter_mut().for_each(|proposal| self.refuse_static_conditions(proposal, log));
            let (positions, candidates) = place_all(before, &mut proposals, log);
            let mut live: Vec<&mut Proposal> = proposals.iter_mut().filter(|proposal| proposal.has_draft()).collect();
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
                Examination::Blamed(blame) => blame.into_iter().for_each(|(at, why)| live[at].reject(why, log)),
                Examination::FileFails(verdict) if live.len() == 1 => live[0].reject(Rejection::of_draft(verdict), log),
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

    /// A test of such a throw either sets the field and leaves it set, or passes only while nobody else does.
    fn refuse_static_conditions(&self, proposal: &mut Proposal, log: &mut AttemptLog) {
        if let Some(field) = proposal.static_conditions.intersection(&self.rig.statics.assigned).next() {
            let detail = format!("it would leave static state changed, or need it untouched: {field}");
            proposal.reject(Rejection::of_calls(detail), log);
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
            let blame: Blame = by_test(candidates, &errors)
                .map(|(at, errors)| (at, Rejection::of_draft(not_compiled(errors[0]))))
                .collect();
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
                        if let Some(draft) = proposals[at].draft() {
                            draft.source = suppressing(&draft.source, names);
                        }
                    }
                    _ => blame.push((at, Rejection::of_draft(not_compiled(problems[0])))),
                }
            }
            if !is_clean {
                return Ok(Examination::Blamed(blame));
            }
        }

        let waiting: Vec<usize> = (0..candidates.len()).filter(|at| !proposals[*at].has_passed).collect();
        let (whole, alone) = self.run_fresh(last, waiting.iter().map(|at| &candidates[*at]).collect(), &probed)?;
        let (mut blame, mut passed) = (Blame::new(), Vec::new());
        for (at, result) in waiting.iter().zip(alone) {
            match result {
                Ok(facts) => passed.push((*at, facts)),
                Err(rejection) => blame.push((*at, rejection)),
            }
        }
        blame.extend(self.check_further(candidates, &passed, &probed)?);
        for at in waiting {
            proposals[at].has_passed = blame.iter().all(|(blamed, _)| *blamed != at);
        }
        // The class's run says nothing of the others while it holds a test that is at fault.
        if !blame.is_empty() {
            return Ok(Examination::Blamed(blame));
        }
        let unconfirmed = |detail: String| Verdict::Unconfirmed { detail };
        for (at, candidate) in candidates.iter().enumerate() {
            let test = TestId { class: candidate.class(), method: candidate.edited.name.clone() };
            if !whole.passed.contains(&test) || whole.failures.contains_key(&test) {
                let failure = whole
                    .failures
                    .get(&test)
                    .or(whole.failures.values().next())
                    .map_or("it did not run", String::as_str);
                let verdict = unconfirmed(format!("not with the rest of its class: {}", one_line(failure)));
                blame.push((at, Rejection::of_draft(verdict)));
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

    /// Takes the candidates that have passed alone, each with its position, through the other worlds and orders.
    fn check_further(
        &mut self,
        candidates: &[Candidate],
        passed: &[(usize, PassedAlone)],
        probed: &[PathBuf],
    ) -> Result<Blame> {
        let (bench, launch, rig) = (self.bench, self.launch, &mut *self.rig);
        let in_worlds: Vec<_> = passed.iter().map(|(at, passed)| (&candidates[*at], passed.is_uncertain)).collect();
        let (mut blame, mut subjects) = (Blame::new(), Vec::new());
        for ((at, passed), rejection) in passed.iter().zip(rig.other_worlds.check(bench, launch, &in_worlds, probed)?) {
            match rejection {
                Some(rejection) => blame.push((*at, rejection)),
                None => subjects.push(Subject { at: *at, candidate: &candidates[*at], passed }),
            }
        }
        let (jvms, untouched_classes) = (&mut rig.fresh, &mut rig.untouched_classes);
        let mut order_check =
            OrderCheck { bench, launch, jvms, classes: probed, statics: &rig.statics, untouched_classes };
        // Each round finds some of those at fault, and the rest are checked again without them.
        loop {
            let rejections = order_check.rejections(&subjects)?;
            if rejections.is_empty() {
                return Ok(blame);
            }
            subjects.retain(|subject| rejections.iter().all(|(at, _)| *at != subject.at));
            blame.extend(rejections);
        }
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

    fn run_whole(&mut self, class: &str, source: &str) -> Result<ClassResults> {
        let Some(classes) = self.compile_plain(class, source)? else { return Ok(ClassResults::default()) };
        Ok(self.run_jobs(vec![(Job::Whole(class), classes)])?.0)
    }

    /// Runs the file of `last` whole, and meanwhile each of `alone` in a JVM of its own.
    fn run_fresh(
        &mut self,
        last: &Candidate,
        alone: Vec<&Candidate>,
        probed: &[PathBuf],
    ) -> Result<(ClassResults, Vec<AloneResult>)> {
        let class = last.class();
        let whole = self.compile_plain(&class, last.text())?.map(|classes| (Job::Whole(&class), classes));
        self.run_jobs(
            whole.into_iter().chain(alone.into_iter().map(|one| (Job::Alone(one), probed.to_vec()))).collect(),
        )
    }

    fn run_jobs(&mut self, jobs: Vec<(Job, Vec<PathBuf>)>) -> Result<(ClassResults, Vec<AloneResult>)> {
        self.rig.fresh.run(self.bench, self.launch, jobs)
    }
}

/// Adds each proposal's best remaining draft to the file in turn, and tells whose each candidate is.
fn place_all(before: &TestSource, proposals: &mut [Proposal], log: &mut AttemptLog) -> (Vec<usize>, Vec<Candidate>) {
    let (mut positions, mut candidates) = (Vec::new(), Vec::<Candidate>::new());
    for (at, proposal) in proposals.iter_mut().enumerate() {
        let so_far = candidates.last().map(Candidate::source);
        let target = proposal.target;
        while let Some(draft) = proposal.draft() {
            if contains_secret(&draft.source) {
                let verdict = Verdict::Harmful { what: "holds what may be a secret".into() };
                proposal.reject(Rejection::of_draft(verdict), log);
                continue;
            }
            match Candidate::place(target, so_far.as_ref().unwrap_or(before), draft) {
                Ok(candidate) => {
                    positions.push(at);
                    candidates.push(candidate);
                    break;
                }
                Err(verdict) => proposal.reject(Rejection::of_draft(verdict), log),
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
