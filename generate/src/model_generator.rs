//! The `model` generator: exLong. It draws batches of samples until a test is confirmed or the
//! samples are spent. Every three batches it moves on to the next trace or the next example.

use crate::call_shape::CallShape;
use crate::context::{context, expected_exception, member_names};
use crate::drawing::{Drawing, Style};
use crate::imports::{KnownTypes, Scope};
use crate::refine::Entry;
use crate::state::{AttemptLog, Drafts};
use crate::target::{Route, Wishes};
use crate::trial::{Tally, Trial};
use crate::verifier::{Confirmed, Verifier};
use crate::workbench::Workbench;
use throwline_analysis::destination::Destination;
use throwline_analysis::guard::Z3;
use throwline_analysis::traces::call_name;
use throwline_core::Result;
use throwline_core::completer::{ChatFormat, Completer, Sampling};
use throwline_core::index::ThrowId;
use throwline_core::report::Samples;
use throwline_prompts::{Budget, Context, Prompt, Template};

const BATCH: usize = 8;
const STYLES: [Style; 3] = [Style::Free, Style::Values, Style::Steps];
const MAX_ROUTES: usize = 3;
pub(crate) const REPLY_TOKENS: usize = 160;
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

impl ModelGenerator<'_, '_> {
    pub fn attempt(&mut self, target: ThrowId, drafts: &Drafts, z3: &mut Z3) -> Result<Attempt> {
        let mut obstacle = "no method that a test can call leads to it".to_owned();
        let prompts = self.model.options.samples.div_ceil(BATCH * STYLES.len());
        let mut plans = Vec::new();
        for route in Route::best(self.bench, target, self.wishes, prompts.min(MAX_ROUTES), z3) {
            match route.destination(self.bench, self.wishes) {
                Ok(destination) => plans.push((route, drafts.latest(destination))),
                Err(error) => obstacle = error.to_string(),
            }
        }

        let mut tally = Tally::default();
        for (number, (route, destination)) in plans.iter().cycle().take(prompts).enumerate() {
            match self.try_prompt(route, destination, number, number / plans.len(), &mut tally)? {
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

    /// The throw's prompt `number`, which shows the route's example `example`; both count from 0.
    fn try_prompt(
        &mut self,
        route: &Route,
        destination: &Destination,
        number: usize,
        example: usize,
        tally: &mut Tally,
    ) -> Result<Outcome> {
        let Self { bench, wishes, known, verifier, model, log } = self;
        let (index, trace) = (&bench.index, &route.trace);
        let examples = bench.suite.relevant(index, trace, &destination.source);
        let example = examples.iter().cycle().nth(example);
        let members = member_names(bench, destination);
        let shape = CallShape::of(index, route, &members);
        let context = context(bench, route, destination, example, wishes);
        let prompt = model.options.prompt(&context, model.format)?;
        if !prompt.fits_window {
            return Ok(Outcome::TooLong(prompt.tokens));
        }
        log.prompt(&model.format.render(&prompt.chat)?);

        let scope = Scope {
            known,
            destination,
            members,
            example: example.map(|example| &example.source.file),
            signature: &shape.classes,
            subject: &index.owner(trace.entry()).name,
            exception: expected_exception(index, trace.target),
        };
        let entry = Entry { name: call_name(index, trace.entry()), is_required: wishes.via.is_some() };
        let mut trial =
            Trial { index, trace, entry, frame: &context.frame, scope, verifier, log, tally, winners: Vec::new() };
        let mut likeliest = Vec::new();
        for (batch, style) in (number * STYLES.len()..).zip(STYLES) {
            let samples = BATCH.min(model.options.samples.saturating_sub(batch * BATCH));
            if samples == 0 {
                break;
            }
            // Far apart, because a batch takes the next seed for each question that it asks.
            let seed = model.options.seed.rotate_left(32) ^ ((batch as u64) << 16);
            let sampling =
                Sampling { samples, seed, temperature: TEMPERATURE, top_p: TOP_P, max_new_tokens: REPLY_TOKENS };
            let (completer, format) = (&mut *model.completer, model.format);
            Drawing { completer, format, chat: &prompt.chat, sampling, shape: &shape, likeliest: &mut likeliest }
                .draw(style, &mut trial)?;
            if let Some(test) = trial.confirm_best()? {
                return Ok(Outcome::Confirmed(Box::new(test)));
            }
        }
        Ok(Outcome::Missed)
    }
}

enum Outcome {
    Confirmed(Box<Confirmed>),
    TooLong(usize),
    Missed,
}
