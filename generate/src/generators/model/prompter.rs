//! exLong's way to a test of one throw. It draws batches of samples until a test is confirmed or the
//! samples are spent. Every three batches it moves on to the next trace or the next example. Last, it
//! shows the model its nearest attempt and what became of it.

use super::access::{ModelAccess, TEMPERATURE, TOP_P};
use super::call_shape::CallShape;
use super::context::{member_names, prompt_context};
use super::imports::{ImportScope, KnownTypes};
use super::judge::{SampleJudge, SampleStats};
use super::refine::EntryMethod;
use super::sampler::{ReplyStyle, Sampler};
use crate::results::{EditedFiles, ModuleResults};
use crate::targets::{Route, Target, TestConstraints};
use throwline_analysis::destination::Destination;
use throwline_analysis::guard::Z3;
use throwline_analysis::traces::call_name;
use throwline_core::Result;
use throwline_core::completer::{Drawn, Sampling};
use throwline_core::progress::is_past;
use throwline_core::report::{Miss, ReasonCode, Samples};
use throwline_prompts::{Attempt as PriorAttempt, Context};
use throwline_verify::{AttemptLog, Confirmed, Verifier};
use throwline_workspace::ProbedModule;

const BATCH: usize = 8;
const STYLES: [ReplyStyle; 3] = [ReplyStyle::Free, ReplyStyle::Values, ReplyStyle::Steps];
const MAX_ROUTES: usize = 3;
pub(crate) struct ThrowAttempt {
    /// The test, or the reason why there is none.
    pub result: std::result::Result<Confirmed, Miss>,
    pub samples: Samples,
}

pub(crate) struct Prompter<'a, 'm> {
    pub probed: &'a ProbedModule,
    pub constraints: &'a TestConstraints,
    pub known: KnownTypes,
    pub verifier: Verifier<'a>,
    pub model: &'a mut ModelAccess<'m>,
    /// No batch is drawn after it.
    pub deadline: Option<std::time::Instant>,
}

impl Prompter<'_, '_> {
    pub fn attempt(
        &mut self,
        target: &Target,
        results: &ModuleResults,
        log: &mut AttemptLog,
        z3: &mut Z3,
    ) -> Result<ThrowAttempt> {
        let mut obstacle = Miss::no_entry();
        let prompts = self.model.options.samples.div_ceil(BATCH * STYLES.len());
        let mut plans = Vec::new();
        for route in target.routes.best(self.probed, self.constraints, prompts.min(MAX_ROUTES), z3) {
            match route.destination(self.probed, self.constraints) {
                Ok(destination) => plans.push((route, destination)),
                Err(error) => obstacle = ReasonCode::NoTestClass.because(error.to_string()),
            }
        }

        let mut stats = SampleStats::default();
        let rounds = if plans.is_empty() { 0 } else { prompts + self.model.options.repairs };
        for number in 0..rounds {
            let round = if number < prompts {
                let attempt = results
                    .near_misses
                    .get(&target.id)
                    .cloned()
                    .map(|code| PriorAttempt { code, outcome: "came near, but did not get to the throw".into() });
                Round { number, plan: number % plans.len(), example: number / plans.len(), attempt, is_repair: false }
            } else if let Some((verdict, code, plan)) = stats.to_repair.take() {
                let attempt = Some(PriorAttempt { code, outcome: verdict.to_string() });
                Round { number, plan, example: 0, attempt, is_repair: true }
            } else {
                break;
            };
            match self.try_prompt(target, &plans[round.plan], round, &mut stats, &results.edited_files, log)? {
                RoundResult::Confirmed(test) => return Ok(ThrowAttempt { result: Ok(*test), samples: stats.samples }),
                RoundResult::TooLong(tokens) => obstacle = Miss::prompt_too_long(tokens),
                RoundResult::Missed => {}
            }
        }
        let Samples { total, compilable, .. } = stats.samples;
        let reason = stats.nearest.map_or(obstacle, |nearest| {
            nearest.reason_code().because(format!("{compilable} of {total} samples compiled; the nearest {nearest}"))
        });
        Ok(ThrowAttempt { result: Err(reason), samples: stats.samples })
    }

    fn try_prompt(
        &mut self,
        target: &Target,
        (route, destination): &(Route, Destination),
        Round { number, plan, example, attempt, is_repair }: Round,
        stats: &mut SampleStats,
        edited_files: &EditedFiles,
        log: &mut AttemptLog,
    ) -> Result<RoundResult> {
        let Self { probed, constraints, known, verifier, model, deadline } = self;
        let (index, trace) = (&probed.index, &route.trace);
        let examples = probed.relevant_tests(trace, &destination.source);
        let example = examples.iter().cycle().nth(example);
        let shape = CallShape::of(index, route, &member_names(probed, destination));
        let context = Context { attempt, ..prompt_context(probed, route, destination, example, constraints) };
        let mut prompt = model.options.prompt(&context, model.format)?;
        if !prompt.fits_window {
            return Ok(RoundResult::TooLong(prompt.tokens));
        }
        log.prompt(&model.format.render(&prompt.chat)?);

        let scope = ImportScope::new(known, probed, trace, destination, example, &shape);
        let entry = EntryMethod {
            name: call_name(index, trace.entry()),
            returns: &index.method(trace.entry()).returns,
            is_required: constraints.via.is_some(),
        };
        let style = probed.test_style(destination);
        let mut judge = SampleJudge {
            target,
            constraints,
            style,
            plan,
            entry,
            frame: &context.frame,
            scope,
            verifier,
            log,
            stats,
            winners: Vec::new(),
        };
        let mut likeliest = Vec::new();
        for (batch, drawing_style) in (number * STYLES.len()..).zip(STYLES) {
            let drawn = if is_repair && drawing_style == ReplyStyle::Free { 0 } else { batch * BATCH };
            let samples = BATCH.min(model.options.samples.saturating_sub(drawn));
            if samples == 0 || judge.stats.is_hopeless() || is_past(*deadline) {
                break;
            }
            // Far apart, because a batch takes the next seed for each question that it asks.
            let seed = model.options.seed.rotate_left(32) ^ ((batch as u64) << 16);
            loop {
                let (completer, format) = (&mut *model.completer, model.format);
                let (window, max_new_tokens) = (format.context_tokens(), model.options.reply_tokens_in(format));
                let sampling = Sampling { samples, seed, temperature: TEMPERATURE, top_p: TOP_P, max_new_tokens };
                let (chat, likeliest) = (&prompt.chat, &mut likeliest);
                let drawn = Sampler { completer, format, chat, sampling, shape: &shape, likeliest }
                    .draw(drawing_style, &mut judge)?;
                if drawn == Drawn::Replies {
                    break;
                }
                // A server has shown its window to be smaller than was thought.
                prompt = model.options.prompt(&context, format)?;
                if !prompt.fits_window || format.context_tokens() == window {
                    return Ok(RoundResult::TooLong(prompt.tokens));
                }
                judge.log.prompt(&format.render(&prompt.chat)?);
            }
            // Only now do the sweep's other tests count, so that a prompt is the same in every shard.
            if let Some(test) = judge.confirm_best(&edited_files.latest(destination.clone()).source)? {
                return Ok(RoundResult::Confirmed(Box::new(test)));
            }
        }
        Ok(RoundResult::Missed)
    }
}

/// One prompt for a throw. The numbers count from 0.
struct Round {
    number: usize,
    plan: usize,
    example: usize,
    attempt: Option<PriorAttempt>,
    is_repair: bool,
}

enum RoundResult {
    Confirmed(Box<Confirmed>),
    TooLong(usize),
    Missed,
}
