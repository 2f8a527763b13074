//! The `model` generator: exLong. Each batch of samples gets another prompt, with the next trace
//! or the next example, until a test is confirmed or the samples are spent.

use crate::candidate::Candidate;
use crate::context::{context, expected_exception};
use crate::imports::{KnownTypes, Scope};
use crate::refine::refine;
use crate::state::{AttemptLog, Drafts};
use crate::target::{Route, Target, Wishes};
use crate::verifier::{Confirmed, Verifier};
use crate::workbench::Workbench;
use std::collections::HashMap;
use throwline_analysis::destination::Destination;
use throwline_analysis::guard::Z3;
use throwline_analysis::suite::Example;
use throwline_analysis::traces::call_name;
use throwline_core::Result;
use throwline_core::completer::{ChatFormat, Completer, Finish, Sampling};
use throwline_core::report::Samples;
use throwline_core::verdict::Verdict;
use throwline_prompts::{Budget, Context, Prompt, Template, reply};

const BATCH: usize = 8;
const REPLY_TOKENS: usize = 160;
/// Well above the paper's 0.2: every sample is checked, so variety is worth more than caution.
const TEMPERATURE: f32 = 0.8;
const TOP_P: f32 = 0.95;

pub struct ModelOptions {
    /// The most replies to draw for one throw.
    pub samples: usize,
    pub seed: u64,
    pub prompt_tokens: usize,
    pub template: Template,
}

pub struct ModelAccess<'a> {
    pub name: &'a str,
    pub format: &'a dyn ChatFormat,
    pub completer: &'a mut dyn Completer,
    pub options: &'a ModelOptions,
}

impl ModelOptions {
    pub(crate) fn prompt(&self, context: &Context, format: &dyn ChatFormat) -> Result<Prompt> {
        let budget = Budget { prompt_tokens: self.prompt_tokens, reply_tokens: REPLY_TOKENS };
        throwline_prompts::build(context, &self.template, format, budget)
    }
}

pub(crate) struct Attempt {
    /// The test, or the reason why there is none.
    pub result: std::result::Result<Confirmed, String>,
    pub samples: Samples,
}

pub(crate) struct ModelGenerator<'a, 'm> {
    pub bench: &'a Workbench,
    pub wishes: &'a Wishes,
    pub known: KnownTypes,
    pub verifier: Verifier<'a>,
    pub model: &'a mut ModelAccess<'m>,
    pub log: &'a mut AttemptLog,
}

/// What is known of one throw so far.
struct Tally {
    samples: Samples,
    nearest: Option<Verdict>,
    /// By destination class and method source; small models repeat themselves.
    verdicts: HashMap<(String, String), Verdict>,
}

impl ModelGenerator<'_, '_> {
    pub fn attempt(&mut self, target: &Target, drafts: &Drafts, z3: &mut Z3) -> Result<Attempt> {
        let mut tally = Tally { samples: Samples::default(), nearest: None, verdicts: HashMap::new() };
        let mut obstacle = "no method that a test can call leads to it".to_owned();
        let bench = self.bench;
        let others = target.traces.iter().skip(1).map(|trace| Route::along(bench, trace, z3));
        let first = target.traces.first().map(|_| target.route.clone());
        let mut plans = Vec::new();
        let batches = self.model.options.samples.div_ceil(BATCH);
        for route in
            first.into_iter().chain(others.filter(|route| !route.guard.is_unsatisfiable())).take(batches.min(2))
        {
            match route.destination(bench, self.wishes) {
                Ok(destination) => plans.push((route, drafts.latest(destination))),
                Err(error) => obstacle = error.to_string(),
            }
        }

        for (batch, (route, destination)) in plans.iter().cycle().take(batches).enumerate() {
            let examples = bench.suite.relevant(&bench.index, &route.trace, &destination.source);
            let example = examples.iter().cycle().nth(batch / plans.len());
            let context = context(bench, route, destination, example, self.wishes);
            let prompt = self.model.options.prompt(&context, self.model.format)?;
            if !prompt.fits_window {
                obstacle = format!("its prompt needs {} tokens, more than the model's window leaves", prompt.tokens);
                continue;
            }
            let sampling = Sampling {
                samples: BATCH.min(self.model.options.samples - batch * BATCH),
                seed: self.model.options.seed.wrapping_mul(1000).wrapping_add(batch as u64),
                temperature: TEMPERATURE,
                top_p: TOP_P,
                max_new_tokens: REPLY_TOKENS,
            };
            let round = Round { route, destination, example, context: &context };
            if let Some(confirmed) = self.sample(&round, &prompt, &sampling, &mut tally)? {
                return Ok(Attempt { result: Ok(confirmed), samples: tally.samples });
            }
        }

        let Samples { total, compilable, .. } = tally.samples;
        let reason = tally
            .nearest
            .map_or(obstacle, |nearest| format!("{compilable} of {total} samples compiled; the nearest {nearest}"));
        Ok(Attempt { result: Err(reason), samples: tally.samples })
    }

    /// Judges a whole batch, so that its counts are not cut short by luck, and confirms the shortest winner.
    fn sample(
        &mut self,
        round: &Round,
        prompt: &Prompt,
        sampling: &Sampling,
        tally: &mut Tally,
    ) -> Result<Option<Confirmed>> {
        let Self { bench, known, verifier, model, log, .. } = self;
        let (index, trace, source) = (&bench.index, &round.route.trace, &round.destination.source);
        let members =
            bench.suite.lineage(source).flat_map(|source| source.file.members()).flat_map(|member| &member.names);
        let scope = Scope {
            known,
            destination: round.destination,
            members: members.map(String::as_str).collect(),
            example: round.example.map(|example| &example.source.file),
            subject: &index.owner(trace.entry()).name,
            exception: expected_exception(index, trace.target),
        };
        let is_projects = |name: &str| index.method_ids().any(|id| call_name(index, id) == name);
        let place =
            |method: &str| Candidate::place(trace.target, source, method, &scope.imports_for(method), is_projects);

        log.prompt(&model.format.render(&prompt.chat)?);
        let mut winners: Vec<Vec<String>> = Vec::new();
        for completion in model.completer.complete(&prompt.chat, sampling, &reply::is_complete)? {
            let mut judge = |method: &str| -> Result<Verdict> {
                let key = (source.class(), method.to_owned());
                if let Some(known) = tally.verdicts.get(&key) {
                    return Ok(known.clone());
                }
                let verdict = place(method).map_or_else(Ok, |candidate| verifier.judge(&candidate))?;
                log.candidate(method, &verdict);
                tally.verdicts.insert(key, verdict.clone());
                Ok(verdict)
            };
            let refined = refine(
                &round.context.frame,
                reply::body(&completion.text),
                call_name(index, trace.entry()),
                &mut judge,
            )?;
            tally.samples.total += 1;
            let Some(refined) = refined else {
                let verdict = Verdict::NoCode { out_of_tokens: completion.finish == Finish::Length };
                log.candidate(&completion.text, &verdict);
                tally.nearest = tally.nearest.take().max(Some(verdict));
                continue;
            };
            tally.samples.compilable += usize::from(refined.as_written.compiled());
            tally.samples.runnable += usize::from(refined.as_written.passed());
            tally.samples.verified += usize::from(refined.as_written == Verdict::Verified);
            if refined.verified.is_empty() {
                tally.nearest = tally.nearest.take().max(Some(refined.best));
            } else {
                winners.push(refined.verified);
            }
        }

        winners.sort_by_key(|forms| forms[0].len());
        for method in winners.concat() {
            let key = (source.class(), method);
            let Some(Ok(candidate)) = (tally.verdicts.get(&key) == Some(&Verdict::Verified)).then(|| place(&key.1))
            else {
                continue;
            };
            match verifier.confirm(candidate, source)? {
                Ok(confirmed) => return Ok(Some(confirmed)),
                Err(verdict) => {
                    log.candidate(&key.1, &verdict);
                    tally.nearest = tally.nearest.take().max(Some(verdict.clone()));
                    tally.verdicts.insert(key, verdict);
                }
            }
        }
        Ok(None)
    }
}

/// What one prompt was made from.
struct Round<'a> {
    route: &'a Route,
    destination: &'a Destination,
    example: Option<&'a Example<'a>>,
    context: &'a Context,
}
