//! The `model` generator: exLong. It draws batches of samples until a test is confirmed or the
//! samples are spent. Every three batches it moves on to the next trace or the next example. Last, it
//! shows the model its nearest attempt and what became of it.

use crate::attempts::AttemptLog;
use crate::call_shape::CallShape;
use crate::confirm::Confirmed;
use crate::context::{context, member_names};
use crate::drafts::Drafts;
use crate::drawing::{Drawing, Style};
use crate::habits::Habits;
use crate::imports::{KnownTypes, Scope};
use crate::ledger::Ledger;
use crate::refine::Entry;
use crate::target::{Route, Target, Wishes};
use crate::trial::{Tally, Trial};
use crate::verifier::Verifier;
use crate::workbench::Workbench;
use throwline_analysis::destination::Destination;
use throwline_analysis::guard::Z3;
use throwline_analysis::traces::call_name;
use throwline_core::Result;
use throwline_core::completer::{ChatFormat, Completer, Drawn, Sampling};
use throwline_core::progress::is_past;
use throwline_core::report::Samples;
use throwline_prompts::{Attempt as PriorAttempt, Budget, Context, Prompt, Template};

const BATCH: usize = 8;
const STYLES: [Style; 3] = [Style::Free, Style::Values, Style::Steps];
const MAX_ROUTES: usize = 3;
/// Enough for the statements of a test whose opening is written already.
pub const REPLY_TOKENS: usize = 160;
/// Well above the paper's 0.2: every sample is checked, so variety is worth more than caution.
pub(crate) const TEMPERATURE: f32 = 0.8;
pub(crate) const TOP_P: f32 = 0.95;

pub struct ModelOptions {
    /// The most replies to draw for one throw.
    pub samples: usize,
    /// How often the model is then told what went wrong, for one more batch each time.
    pub repairs: usize,
    pub seed: u64,
    pub prompt_tokens: usize,
    pub reply_tokens: usize,
    pub template: Template,
}

pub struct ModelAccess<'a> {
    pub name: &'a str,
    pub format: &'a dyn ChatFormat,
    pub completer: &'a mut dyn Completer,
    pub options: &'a ModelOptions,
}

impl ModelOptions {
    /// A small window is shared evenly between prompt and reply.
    pub(crate) fn reply_tokens_in(&self, format: &dyn ChatFormat) -> usize {
        self.reply_tokens.min(format.context_tokens() / 2)
    }

    pub(crate) fn prompt(&self, context: &Context, format: &dyn ChatFormat) -> Result<Prompt> {
        let budget = Budget { prompt_tokens: self.prompt_tokens, reply_tokens: self.reply_tokens_in(format) };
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
    /// No batch is drawn after it.
    pub deadline: Option<std::time::Instant>,
}

impl ModelGenerator<'_, '_> {
    pub fn attempt(&mut self, target: &Target, ledger: &Ledger, log: &mut AttemptLog, z3: &mut Z3) -> Result<Attempt> {
        let mut obstacle = "no method that a test can call leads to it".to_owned();
        let prompts = self.model.options.samples.div_ceil(BATCH * STYLES.len());
        let mut plans = Vec::new();
        for route in Route::best(self.bench, target.id, self.wishes, prompts.min(MAX_ROUTES), z3) {
            match route.destination(self.bench, self.wishes) {
                Ok(destination) => plans.push((route, destination)),
                Err(error) => obstacle = error.to_string(),
            }
        }

        let mut tally = Tally::default();
        let rounds = prompts + self.model.options.repairs;
        for number in (0..rounds).take_while(|_| !plans.is_empty()) {
            let round = if number < prompts {
                let attempt = ledger
                    .near_misses
                    .get(&target.id)
                    .cloned()
                    .map(|code| PriorAttempt { code, outcome: "came near, but did not get to the throw".into() });
                Round { number, plan: number % plans.len(), example: number / plans.len(), attempt, is_repair: false }
            } else if let Some((verdict, code, plan)) = tally.to_repair.take() {
                let attempt = Some(PriorAttempt { code, outcome: verdict.to_string() });
                Round { number, plan, example: 0, attempt, is_repair: true }
            } else {
                break;
            };
            match self.try_prompt(target, &plans[round.plan], round, &mut tally, &ledger.drafts, log)? {
                Outcome::Confirmed(test) => return Ok(Attempt { result: Ok(*test), samples: tally.samples }),
                Outcome::TooLong(tokens) => {
                    obstacle = format!("its prompt needs {tokens} tokens, more than the model's window leaves")
                }
                Outcome::Missed => {}
            }
        }
        let Samples { total, compilable, .. } = tally.samples;
        let reason = tally
            .nearest
            .map_or(obstacle, |nearest| format!("{compilable} of {total} samples compiled; the nearest {nearest}"));
        Ok(Attempt { result: Err(reason), samples: tally.samples })
    }

    fn try_prompt(
        &mut self,
        target: &Target,
        (route, destination): &(Route, Destination),
        Round { number, plan, example, attempt, is_repair }: Round,
        tally: &mut Tally,
        drafts: &Drafts,
        log: &mut AttemptLog,
    ) -> Result<Outcome> {
        let Self { bench, wishes, known, verifier, model, deadline } = self;
        let (index, trace) = (&bench.index, &route.trace);
        let examples = bench.suite.relevant(index, trace, &destination.source);
        let example = examples.iter().cycle().nth(example);
        let shape = CallShape::of(index, route, &member_names(bench, destination));
        let context = Context { attempt, ..context(bench, route, destination, example, wishes) };
        let mut prompt = model.options.prompt(&context, model.format)?;
        if !prompt.fits_window {
            return Ok(Outcome::TooLong(prompt.tokens));
        }
        log.prompt(&model.format.render(&prompt.chat)?);

        let scope = Scope::new(known, bench, trace, destination, example, &shape);
        let entry = Entry { name: call_name(index, trace.entry()), is_required: wishes.via.is_some() };
        let habits = Habits::of(bench, destination);
        let mut trial = Trial {
            target,
            wishes,
            habits,
            plan,
            entry,
            frame: &context.frame,
            scope,
            verifier,
            log,
            tally,
            winners: Vec::new(),
        };
        let mut likeliest = Vec::new();
        for (batch, style) in (number * STYLES.len()..).zip(STYLES) {
            let drawn = if is_repair && style == Style::Free { 0 } else { batch * BATCH };
            let samples = BATCH.min(model.options.samples.saturating_sub(drawn));
            if samples == 0 || trial.tally.is_hopeless() || is_past(*deadline) {
                break;
            }
            // Far apart, because a batch takes the next seed for each question that it asks.
            let seed = model.options.seed.rotate_left(32) ^ ((batch as u64) << 16);
            loop {
                let (completer, format) = (&mut *model.completer, model.format);
                let (window, max_new_tokens) = (format.context_tokens(), model.options.reply_tokens_in(format));
                let sampling = Sampling { samples, seed, temperature: TEMPERATURE, top_p: TOP_P, max_new_tokens };
                let (chat, likeliest) = (&prompt.chat, &mut likeliest);
                let drawn =
                    Drawing { completer, format, chat, sampling, shape: &shape, likeliest }.draw(style, &mut trial)?;
                if drawn == Drawn::Replies {
                    break;
                }
                // A server has shown its window to be smaller than was thought.
                prompt = model.options.prompt(&context, format)?;
                if !prompt.fits_window || format.context_tokens() == window {
                    return Ok(Outcome::TooLong(prompt.tokens));
                }
                trial.log.prompt(&format.render(&prompt.chat)?);
            }
            // Only now do the sweep's other tests count, so that a prompt is the same in every shard.
            if let Some(test) = trial.confirm_best(&drafts.latest(destination.clone()).source)? {
                return Ok(Outcome::Confirmed(Box::new(test)));
            }
        }
        Ok(Outcome::Missed)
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

enum Outcome {
    Confirmed(Box<Confirmed>),
    TooLong(usize),
    Missed,
}
