//! The candidates for one throw: judged once each, counted, and the best one confirmed.

use crate::candidate::Candidate;
use crate::imports::Scope;
use crate::refine::{Entry, refine};
use crate::state::AttemptLog;
use crate::verifier::{Confirmed, Verifier};
use std::collections::HashMap;
use throwline_analysis::traces::call_name;
use throwline_core::Result;
use throwline_core::index::Index;
use throwline_core::report::Samples;
use throwline_core::trace::Trace;
use throwline_core::verdict::Verdict;
use throwline_prompts::TestFrame;

/// What is known of one throw so far.
#[derive(Default)]
pub(crate) struct Tally {
    pub samples: Samples,
    pub nearest: Option<Verdict>,
    /// By destination class and method source; small models repeat themselves.
    verdicts: HashMap<(String, String), Verdict>,
}

/// Candidates that share a trace, a destination and a frame.
pub(crate) struct Trial<'a, 'v> {
    pub index: &'a Index,
    pub trace: &'a Trace,
    pub entry: Entry<'a>,
    pub frame: &'a TestFrame,
    pub scope: Scope<'a>,
    pub verifier: &'a mut Verifier<'v>,
    pub log: &'a mut AttemptLog,
    pub tally: &'a mut Tally,
    /// The verified forms of each body that had any, tidiest first.
    pub winners: Vec<Vec<String>>,
}

impl Trial<'_, '_> {
    /// Tries the statements that a model wrote as one sample, and counts how far they got as written.
    pub fn try_sample(&mut self, body: &str, out_of_tokens: bool) -> Result<()> {
        let as_written = self.try_body(body)?.unwrap_or_else(|| {
            let verdict = Verdict::NoCode { out_of_tokens };
            self.reject(body, verdict.clone());
            verdict
        });
        let samples = &mut self.tally.samples;
        samples.total += 1;
        samples.compilable += usize::from(as_written.compiled());
        samples.runnable += usize::from(as_written.passed());
        samples.verified += usize::from(as_written == Verdict::Verified);
        Ok(())
    }

    /// Tries statements in every form, and returns their verdict as written; `None` if there are none.
    pub fn try_body(&mut self, body: &str) -> Result<Option<Verdict>> {
        let (frame, entry) = (self.frame, self.entry);
        let Some(refined) = refine(frame, body, entry, &mut |method| self.judge(method))? else { return Ok(None) };
        if refined.verified.is_empty() {
            self.tally.nearest = self.tally.nearest.take().max(Some(refined.best));
        } else {
            self.winners.push(refined.verified);
        }
        Ok(Some(refined.as_written))
    }

    pub fn judge(&mut self, method: &str) -> Result<Verdict> {
        if let Some(known) = self.tally.verdicts.get(&self.key(method)) {
            return Ok(known.clone());
        }
        let verdict = self.place(method).map_or_else(Ok, |candidate| self.verifier.judge(&candidate))?;
        self.log.candidate(method, &verdict);
        self.tally.verdicts.insert(self.key(method), verdict.clone());
        Ok(verdict)
    }

    /// The compiler's errors in a method that is not meant to run, each with its line.
    pub fn compile_errors(&mut self, method: &str) -> Result<Vec<(u32, String)>> {
        let verdict = match self.place(method) {
            Ok(candidate) => self.verifier.compile_probed(&candidate)?.err(),
            Err(verdict) => Some(verdict),
        };
        Ok(if let Some(Verdict::CompileError { errors }) = verdict { errors } else { Vec::new() })
    }

    /// The shortest winner that also holds in fresh JVMs.
    pub fn confirm_best(&mut self) -> Result<Option<Confirmed>> {
        let mut winners = std::mem::take(&mut self.winners);
        winners.sort_by_key(|forms| forms[0].len());
        for method in winners.concat() {
            let (Verdict::Verified, Ok(candidate)) = (self.judge(&method)?, self.place(&method)) else { continue };
            match self.verifier.confirm(candidate, &self.scope.destination.source)? {
                Ok(confirmed) => return Ok(Some(confirmed)),
                Err(verdict) => {
                    self.tally.verdicts.insert(self.key(&method), verdict.clone());
                    self.reject(&method, verdict);
                }
            }
        }
        Ok(None)
    }

    fn reject(&mut self, source: &str, verdict: Verdict) {
        self.log.candidate(source, &verdict);
        self.tally.nearest = self.tally.nearest.take().max(Some(verdict));
    }

    fn key(&self, method: &str) -> (String, String) {
        (self.scope.destination.source.class(), method.to_owned())
    }

    fn place(&self, method: &str) -> std::result::Result<Candidate, Verdict> {
        let is_projects = |name: &str| self.index.method_ids().any(|id| call_name(self.index, id) == name);
        let imports = self.scope.imports_for(method);
        Candidate::place(self.trace.target, &self.scope.destination.source, method, &imports, is_projects)
    }
}
