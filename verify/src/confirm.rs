//! Confirms the tests for one file. Each runs alone under probes in a fresh JVM, then in two other worlds, then next
//! to the existing tests that share its static state. The final file runs whole and without probes in another JVM.

use crate::attempt_log::AttemptLog;
use crate::candidate::Candidate;
use crate::checks::alone::{AloneResult, Checked, PassedAlone};
use crate::checks::fresh_jvms::Job;
use crate::checks::shared_state::OrderCheck;
use crate::proposal::Proposal;
use crate::rejection::Rejection;
use crate::verifier::{Verifier, VerifierJvms, plain_classes};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::PathBuf;
use throwline_analysis::style::{Draft, suppressing};
use throwline_analysis::suite::TestSource;
use throwline_analysis::syntax::TestFile;
use throwline_core::Result;
use throwline_core::baseline::TestId;
use throwline_core::index::ThrowId;
use throwline_core::text::one_line;
use throwline_core::verdict::Verdict;
use throwline_host::secrets::contains_secret;
use throwline_jvm::{ClassResults, CompileError};

/// A candidate that has passed every check. Only this module makes one, or the two types below.
pub struct Confirmed(Candidate);

/// A confirmed test apart from its file, so that the file can be made anew without other tests, or after a restart.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ConfirmedDraft {
    target: ThrowId,
    draft: Draft,
}

/// A test file whose new tests are all confirmed. Nothing else is written to a project or a patch.
pub struct ConfirmedFile(TestSource);

impl Confirmed {
    pub fn candidate(&self) -> &Candidate {
        &self.0
    }

    pub fn draft(&self) -> ConfirmedDraft {
        ConfirmedDraft { target: self.0.target, draft: self.0.draft.clone() }
    }

    /// It also holds the tests that were confirmed before this one.
    pub fn file(&self) -> ConfirmedFile {
        ConfirmedFile(self.0.source())
    }
}

impl ConfirmedDraft {
    pub fn target(&self) -> ThrowId {
        self.target
    }

    pub fn draft(&self) -> &Draft {
        &self.draft
    }

    /// Adds the test to its file again.
    pub fn place(&self, destination: &TestSource) -> Confirmation {
        Candidate::place(self.target, destination, &self.draft).map(Confirmed)
    }
}

impl ConfirmedFile {
    pub fn source(&self) -> &TestSource {
        &self.0
    }
}

/// A proposal's test, or the verdict on the draft that came nearest.
pub type Confirmation = std::result::Result<Confirmed, Verdict>;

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
    /// Gives a confirmation for each proposal, in order.
    pub fn confirm(
        &mut self,
        before: &TestSource,
        mut proposals: Vec<Proposal>,
        log: &mut AttemptLog,
    ) -> Result<Vec<Confirmation>> {
        loop {
            for proposal in &mut proposals {
                self.refuse_static_conditions(proposal, log);
            }
            let (positions, candidates) = place_all(before, &mut proposals, log);
            let mut live: Vec<&mut Proposal> = proposals.iter_mut().filter(|proposal| proposal.has_draft()).collect();
            match self.examine(before, &candidates, &mut live)? {
                Examination::Passed => {
                    let mut confirmations: Vec<Confirmation> =
                        proposals.into_iter().map(|proposal| Err(proposal.nearest)).collect();
                    for (at, candidate) in positions.into_iter().zip(candidates) {
                        log.candidate(&candidate.edited.source, &Verdict::Verified);
                        confirmations[at] = Ok(Confirmed(candidate));
                    }
                    return Ok(confirmations);
                }
                Examination::Blamed(blame) => {
                    for (at, why) in blame {
                        live[at].reject(why, log);
                    }
                }
                Examination::FileFails(verdict) if live.len() == 1 => live[0].reject(Rejection::of_draft(verdict), log),
                Examination::FileFails(_) => {
                    let second = proposals.split_off(positions[positions.len() / 2]);
                    let mut confirmations = self.confirm(before, proposals, log)?;
                    let so_far = confirmations.iter().flatten().last().map(|test| test.0.source());
                    confirmations.extend(self.confirm(so_far.as_ref().unwrap_or(before), second, log)?);
                    return Ok(confirmations);
                }
            }
        }
    }

    /// A test of such a throw either sets the field and leaves it set, or passes only while nobody else does.
    fn refuse_static_conditions(&self, proposal: &mut Proposal, log: &mut AttemptLog) {
        if let Some(field) = proposal.static_conditions.intersection(&self.jvms.statics.assigned).next() {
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
        let (probed_classes, errors) = self.compile_together(candidates)?;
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
        if !self.probed.module.test_lint_options.is_empty() {
            let problems = self.tool.lint_test(
                &self.probed.module,
                &last.primary_class(),
                last.text(),
                &self.empty_folder("linted")?,
            )?;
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
        let (whole, alone) =
            self.run_fresh(last, waiting.iter().map(|at| &candidates[*at]).collect(), &probed_classes)?;
        let (mut blame, mut passed) = (Blame::new(), Vec::new());
        for (at, result) in waiting.iter().zip(alone) {
            match result {
                Ok(facts) => passed.push((*at, facts)),
                Err(rejection) => blame.push((*at, rejection)),
            }
        }
        blame.extend(self.check_further(candidates, &passed, &probed_classes)?);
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
            let earlier = self.run_whole(&last.primary_class(), before.file.source().text())?.failures;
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
        probed_classes: &[PathBuf],
    ) -> Result<Blame> {
        let Self { probed, launch, jvms, .. } = self;
        let all: Vec<Checked> =
            passed.iter().map(|(at, passed)| Checked { at: *at, candidate: &candidates[*at], passed }).collect();
        let mut blame = Blame::new();
        let mut subjects = Vec::new();
        for (checked, rejection) in all.iter().zip(jvms.other_worlds.check(probed, launch, &all, probed_classes)?) {
            match rejection {
                Some(rejection) => blame.push((checked.at, rejection)),
                None => subjects.push(*checked),
            }
        }
        let VerifierJvms { fresh, statics, changers, existing, .. } = jvms;
        let mut order_check =
            OrderCheck { probed, launch, jvms: fresh, classes: probed_classes, statics, changers, existing };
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

    /// Confirms what a formatter made of a confirmed file. `None` unless the tests that pass in `old` pass in it too.
    pub fn confirm_formatted(&mut self, old: &TestFile, new: TestSource) -> Result<Option<ConfirmedFile>> {
        let results = self.run_whole(&new.class(), new.file.source().text())?;
        let all_pass =
            results.failures.is_empty() && !results.passed.is_empty() && old.method_names() == new.file.method_names();
        if all_pass || self.run_whole(&new.class(), old.source().text())?.passed.is_subset(&results.passed) {
            Ok(Some(ConfirmedFile(new)))
        } else {
            Ok(None)
        }
    }

    /// The class folders for a test class as it is written; `None` if it does not compile.
    fn compile_plain(&mut self, class: &str, source: &str) -> Result<Option<Vec<PathBuf>>> {
        let (module, out) = (&self.probed.module, self.empty_folder("plain")?);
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
        probed_classes: &[PathBuf],
    ) -> Result<(ClassResults, Vec<AloneResult>)> {
        let class = last.primary_class();
        let whole = self.compile_plain(&class, last.text())?.map(|classes| (Job::Whole(&class), classes));
        self.run_jobs(
            whole.into_iter().chain(alone.into_iter().map(|one| (Job::Alone(one), probed_classes.to_vec()))).collect(),
        )
    }

    fn run_jobs(&mut self, jobs: Vec<(Job, Vec<PathBuf>)>) -> Result<(ClassResults, Vec<AloneResult>)> {
        self.jvms.fresh.run(self.probed, self.launch, jobs)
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
        if within.is_empty() { None } else { Some((at, within)) }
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
