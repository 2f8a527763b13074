//! The model's candidates for one throw: judged once each, counted, and the best one confirmed.

use super::imports::ImportScope;
use super::refine::{EntryMethod, Refined, refine};
use super::refusals::refused_call;
use crate::targets::{Target, TestConstraints};
use std::collections::HashMap;
use std::ops::ControlFlow;
use throwline_analysis::style::{Draft, Expected, TestParts, TestStyle};
use throwline_analysis::suite::TestSource;
use throwline_core::Result;
use throwline_core::report::Samples;
use throwline_core::verdict::{Thrown, Verdict};
use throwline_prompts::TestFrame;
use throwline_verify::{AttemptLog, Candidate, Confirmed, Form, Proposal, Verifier};

/// A longer attempt leaves a prompt no room for the rest.
const MAX_REPAIRED_CHARS: usize = 700;

/// Each costs the whole time limit and a JVM, and their like would follow.
const MAX_DEATHS: usize = 3;

/// What is known of one throw so far.
#[derive(Default)]
pub(crate) struct SampleStats {
    pub samples: Samples,
    pub nearest: Option<Verdict>,
    /// The nearest statements that the model has not been shown yet, with their plan's number.
    pub to_repair: Option<(Verdict, String, usize)>,
    /// How many candidates hung or ended the JVM.
    deaths: usize,
    /// By destination class and method source; small models repeat themselves.
    verdicts: HashMap<(String, String), (Verdict, Option<Thrown>)>,
}

impl SampleStats {
    /// Whether the throw is given up.
    pub fn is_hopeless(&self) -> bool {
        self.deaths >= MAX_DEATHS
    }
}

/// Candidates that share a trace, a destination and a frame.
pub(crate) struct SampleJudge<'a, 'v> {
    pub target: &'a Target,
    pub constraints: &'a TestConstraints,
    pub style: TestStyle,
    pub plan: usize,
    pub entry: EntryMethod<'a>,
    pub frame: &'a TestFrame,
    pub scope: ImportScope<'a>,
    pub verifier: &'a mut Verifier<'v>,
    pub log: &'a mut AttemptLog,
    pub stats: &'a mut SampleStats,
    /// The bodies that had a verified form.
    pub winners: Vec<Refined>,
}

impl SampleJudge<'_, '_> {
    /// Tries the statements that a model wrote as one sample, and counts how far they got as written.
    pub fn try_sample(&mut self, body: &str, out_of_tokens: bool) -> Result<()> {
        let as_written = self.try_body(body)?.unwrap_or_else(|| {
            let verdict = Verdict::NoCode { out_of_tokens };
            self.log.candidate(body, &verdict);
            self.stats.nearest = self.stats.nearest.take().max(Some(verdict.clone()));
            verdict
        });
        let samples = &mut self.stats.samples;
        samples.total += 1;
        samples.compilable += usize::from(as_written.compiled());
        samples.runnable += usize::from(as_written.passed());
        samples.verified += usize::from(as_written == Verdict::Verified);
        Ok(())
    }

    /// Whether more samples are of use.
    pub fn flow(&self) -> ControlFlow<()> {
        if self.winners.is_empty() && !self.stats.is_hopeless() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }

    /// Tries statements in every form, and returns their verdict as written; `None` if there are none.
    pub fn try_body(&mut self, body: &str) -> Result<Option<Verdict>> {
        let (frame, entry) = (self.frame, self.entry);
        let Some(refined) = refine(frame, body, entry, &mut |method| Ok(self.judge(method)?.0))? else {
            return Ok(None);
        };
        let as_written = refined.as_written.clone();
        if refined.verified.is_empty() {
            self.stats.nearest = self.stats.nearest.take().max(Some(refined.best));
            if body.len() <= MAX_REPAIRED_CHARS && body.contains(entry.name) {
                let code = body.trim().replace(&format!("\n{}", frame.body_indent()), "\n");
                self.stats.to_repair = self.stats.to_repair.take().max(Some((as_written.clone(), code, self.plan)));
            }
        } else {
            self.winners.push(refined);
        }
        Ok(Some(as_written))
    }

    fn judge(&mut self, method: &str) -> Result<(Verdict, Option<Thrown>)> {
        if let Some(known) = self.stats.verdicts.get(&self.key(method)) {
            return Ok(known.clone());
        }
        let judged = self
            .place(method)
            .map_or_else(|verdict| Ok((verdict, None)), |candidate| self.verifier.judge(&candidate))?;
        self.log.candidate(method, &judged.0);
        self.stats.deaths += usize::from(matches!(judged.0, Verdict::Died { .. }));
        self.stats.verdicts.insert(self.key(method), judged.clone());
        Ok(judged)
    }

    /// The compiler's errors in a method that is not meant to run, each with its line.
    pub fn compile_errors(&mut self, method: &str) -> Result<Vec<(u32, String)>> {
        let verdict = match self.place(method) {
            Ok(candidate) => self.verifier.compile_probed(&candidate)?.err(),
            Err(verdict) => Some(verdict),
        };
        Ok(if let Some(Verdict::CompileError { errors }) = verdict { errors } else { Vec::new() })
    }

    /// The shortest winner that also holds in fresh JVMs, finished if it can be.
    pub fn confirm_best(&mut self, latest: &TestSource) -> Result<Option<Confirmed>> {
        let mut winners = std::mem::take(&mut self.winners);
        winners.sort_by_key(|winner| winner.verified[0].len());
        for winner in winners {
            let (Verdict::Verified, Some(thrown)) = self.judge(&winner.verified[0])? else { continue };
            let mut forms = Vec::from_iter(self.of_parts(&winner, thrown));
            forms.extend(winner.verified.iter().map(|method| Form::as_written(self.draft(method))));
            let proposal = Proposal::new(self.target.id, &self.target.own_guard, forms);
            match self.verifier.confirm(latest, vec![proposal], self.log)?.pop() {
                Some(Err(verdict)) => {
                    self.stats.verdicts.insert(self.key(&winner.verified[0]), (verdict.clone(), None));
                    self.stats.nearest = self.stats.nearest.take().max(Some(verdict));
                }
                outcome => return Ok(outcome.and_then(std::result::Result::ok)),
            }
        }
        Ok(None)
    }

    fn of_parts(&self, winner: &Refined, thrown: Thrown) -> Option<Form> {
        let sketch = winner.sketch.as_ref()?;
        let names = self.target.test_names(
            self.verifier.probed,
            sketch,
            std::slice::from_ref(&thrown),
            &self.style,
            self.constraints,
        );
        let index = &self.verifier.probed.index;
        let expected =
            Expected::new(thrown, self.frame.exception.clone(), Vec::new(), index).of_throw(index, self.target.id);
        Some(Form::of_parts(TestParts {
            sketch: sketch.clone(),
            expected: vec![expected],
            names,
            style: self.style.clone(),
            imports: self.scope.imports_for(&winner.verified[0]),
            other_messages: Vec::new(),
        }))
    }

    fn key(&self, method: &str) -> (String, String) {
        (self.scope.destination.source.class(), method.to_owned())
    }

    fn draft(&self, method: &str) -> Draft {
        Draft { source: method.to_owned(), imports: self.scope.imports_for(method), ..Draft::default() }
    }

    fn place(&self, method: &str) -> std::result::Result<Candidate, Verdict> {
        match refused_call(&self.verifier.probed.index, method) {
            Some(call) => Err(Verdict::Refused { call }),
            None => Candidate::place(self.target.id, &self.scope.destination.source, &self.draft(method)),
        }
    }
}
