//! A run from its first step, or from its checkpoint, to its last.

use crate::checkpoint::Checkpoint;
use crate::examples::{Examples, count_tokens};
use crate::folder::Folder;
use crate::history::{Step, Validation};
use crate::pace::Pace;
use crate::summary::{SCHEMA, Summary};
use crate::{Measured, TrainingOptions};
use std::path::Path;
use std::time::Instant;
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};
use throwline_model::training::{Example, Learner, Numbers, Setup, Trained};
use throwline_model::{Hardware, ModelSource};

pub struct Job<'a> {
    pub base: &'a ModelSource,
    pub data: &'a Path,
    pub out: &'a Path,
    pub recipe: TrainingOptions,
    pub hardware: Hardware,
    /// Where to write the base with the adapter merged in. This and the rest may change when a run resumes.
    pub merged: Option<&'a Path>,
    /// In steps. A validation makes one too.
    pub checkpoint_every: usize,
    pub activation_bytes: Option<u64>,
    pub threads: Option<usize>,
}

impl Job<'_> {
    fn setup(&self, examples: &Examples) -> Setup {
        let Self { recipe, activation_bytes, threads, .. } = *self;
        Setup { lora: recipe.lora, longest: examples.longest(), activation_bytes, threads }
    }
}

pub fn run(job: &Job, progress: &dyn Progress) -> Result<Summary> {
    let (recipe, numbers) = (&job.recipe, Numbers::choose(job.hardware)?);
    job.merged.map_or(Ok(()), |merged| Trained::check_merge(job.base, merged, job.out))?;
    let examples = Examples::read(job.data, job.base, recipe, progress)?;
    Learner::check_fit(job.base, &numbers, &job.setup(&examples))?;
    let folder = Folder::claim(job.out)?;
    let mut settings = recipe.settings();
    settings.insert("--model".into(), job.base.fingerprint()?);
    settings.insert("--data".into(), examples.fingerprint());
    settings.insert("--precision".into(), numbers.describe().trim_start_matches("in ").into());
    let state =
        folder.resume(Checkpoint::new(settings, Learner::initial_weights(job.base, recipe.lora, recipe.seed)))?;

    let (resumed_from, steps) = (state.descent.steps, recipe.steps(examples.train.len()));
    let mut run = Run { job, examples: &examples, folder, state, steps, progress };
    if resumed_from > 0 {
        progress.note(&format!("Resuming after step {resumed_from} of {steps}."));
        run.publish()?;
    }
    if resumed_from < steps {
        run.train(&numbers)?;
    }
    run.folder.publish_last(Trained { weights: &run.state.descent.weights, ..run.adapter() })?;
    job.merged.map_or(Ok(()), |merged| run.adapter().save_merged(merged, progress))?;
    Ok(run.summary(resumed_from))
}

struct Run<'a> {
    job: &'a Job<'a>,
    examples: &'a Examples,
    folder: Folder,
    state: Checkpoint,
    steps: usize,
    progress: &'a dyn Progress,
}

impl Run<'_> {
    fn train(&mut self, numbers: &Numbers) -> Result<()> {
        let (Job { recipe, checkpoint_every, .. }, Examples { train, valid, .. }) = (self.job, self.examples);
        let mut learner = self.load(numbers)?;
        if self.state.history.base().is_none() && !valid.is_empty() {
            self.progress.start("Validating the base model", None, Unit::Items);
            self.validate(&mut learner)?;
        }
        let (done, batches) = (self.state.descent.steps, recipe.batches(train.len()));
        let to_train = || batches[done..].iter().flatten().map(|&index| &train[index]);
        let is_validated = |step: &usize| !valid.is_empty() && recipe.validates_after(*step, train.len());
        let validations = (done + 1..=self.steps).filter(is_validated).count();
        let mut pace = Pace::new(count_tokens(to_train()), validations * count_tokens(valid));

        self.progress.start("Training", Some(to_train().count() as u64), Unit::Items);
        for (step, batch) in (1..).zip(&batches).skip(done) {
            let (batch, last): (Vec<&Example>, _) = (batch.iter().map(|&index| &train[index]).collect(), step - 1);
            let (measured, taken) = self.measure(&mut learner, &batch)?;
            // A step's weights are saved only once they have given a finite loss.
            if last > done && last.is_multiple_of(*checkpoint_every) && !is_validated(&last) {
                self.save()?;
            }
            let taken = self.update(&mut learner, &measured, taken)?;
            pace.trained(taken.tokens, taken.seconds.into());
            if let Some(pace) = pace.report() {
                self.progress.note(&format!("Step {step} of {}: loss {:.4}, {pace}", self.steps, taken.loss));
            }
            if is_validated(&step) {
                self.validate(&mut learner)?;
                pace.validated(count_tokens(valid));
            }
            if is_validated(&step) || step == self.steps {
                self.save()?;
            }
        }
        self.progress.finish();
        Ok(())
    }

    fn load(&self, numbers: &Numbers) -> Result<Learner> {
        let (Examples { train, valid, .. }, setup) = (self.examples, self.job.setup(self.examples));
        let mut learner = Learner::load(self.job.base, numbers, &setup, self.progress)?;
        learner.set_adapter(&self.state.descent.weights)?;
        let (steps, train, valid, numbers) = (self.steps, train.len(), valid.len(), numbers.describe());
        self.progress.note(&format!("{steps} step(s) over {train} example(s) {numbers}, with {valid} to validate on."));
        if let (layers @ 1.., tokens) = (learner.recomputed_layers(setup.longest), setup.longest) {
            self.progress
                .note(&format!("To save memory, an example of {tokens} tokens has {layers} layer(s) computed twice."));
        }
        if steps <= self.job.recipe.warmup {
            self.progress.note("The run ends within its warm-up, so it learns little; lower --warmup or --accumulate.");
        }
        Ok(learner)
    }

    /// The first half of a step, which changes no weight.
    fn measure(&self, learner: &mut Learner, batch: &[&Example]) -> Result<(Measured, Step)> {
        let (recipe, done, start) = (&self.job.recipe, self.state.descent.steps, Instant::now());
        let measured = Measured::over(batch, learner, recipe.dropout_seed(done), |_| self.progress.advance(1))?;
        let step = Step {
            loss: measured.loss as f32,
            learning_rate: recipe.rate(done, self.steps) as f32,
            gradient_norm: measured.norm as f32,
            tokens: count_tokens(batch.iter().copied()),
            seconds: start.elapsed().as_secs_f32(),
        };
        self.check_finite("the loss", &[step.loss])?;
        self.check_finite("the gradient", &[step.gradient_norm])?;
        Ok((measured, step))
    }

    fn update(&mut self, learner: &mut Learner, measured: &Measured, mut step: Step) -> Result<Step> {
        let (recipe, start) = (&self.job.recipe, Instant::now());
        self.state.descent.step(measured, recipe.rate(self.state.descent.steps, self.steps), recipe.clip);
        self.check_finite("a weight", &self.state.descent.weights)?;
        learner.set_adapter(&self.state.descent.weights)?;
        step.seconds += start.elapsed().as_secs_f32();
        self.state.history.steps.push(step);
        Ok(step)
    }

    fn validate(&mut self, learner: &mut Learner) -> Result<()> {
        let (valid, step) = (&self.examples.valid, self.state.descent.steps);
        let total = valid.iter().map(|example| learner.loss(example)).sum::<Result<f64>>()?;
        let loss = (total / valid.iter().map(|example| example.answer().len()).sum::<usize>() as f64) as f32;
        self.check_finite("the validation loss", &[loss])?;
        self.state.history.validations.push(Validation { step, loss });
        let is_best = self.state.history.best().is_some_and(|best| best.step == step);
        if is_best {
            self.state.best_weights.clone_from(&self.state.descent.weights);
        }
        let remark = if is_best { ", the best adapter so far" } else { "" };
        self.progress.note(&format!("Step {step} of {}: validation loss {loss:.4}{remark}", self.steps));
        Ok(())
    }

    fn check_finite(&self, what: &str, numbers: &[f32]) -> Result<()> {
        if numbers.iter().fold(true, |finite, number| finite & number.is_finite()) {
            return Ok(());
        }
        Err(Error::Input(format!(
            "training diverged: {what} is not finite after {} step(s); any checkpoint and adapter in {} are from before \
             that; train into another --out with a lower --learning-rate",
            self.state.descent.steps,
            self.job.out.display()
        )))
    }

    fn adapter(&self) -> Trained<'_> {
        Trained { base: self.job.base, lora: self.job.recipe.lora, weights: self.state.result().1 }
    }

    fn save(&self) -> Result<()> {
        self.folder.save(&self.state)?;
        self.publish()
    }

    fn publish(&self) -> Result<()> {
        self.folder.publish(&self.state, self.adapter(), self.steps)
    }

    fn summary(&self, resumed_from: usize) -> Summary {
        let (history, (tokens, seconds)) = (&self.state.history, self.state.history.work());
        Summary {
            schema: SCHEMA,
            model: self.job.base.name(),
            adapter: self.job.out.display().to_string(),
            merged: self.job.merged.map(|merged| merged.display().to_string()),
            parameters: self.state.descent.weights.len(),
            train_examples: self.examples.train.len(),
            valid_examples: self.examples.valid.len(),
            too_long: self.examples.too_long.clone(),
            steps: self.steps,
            resumed_from,
            adapter_step: self.state.result().0,
            base_validation_loss: history.base().map(|base| base.loss),
            validation_loss: history.best().map(|best| best.loss),
            tokens,
            seconds,
            tokens_per_second: tokens as f64 / seconds,
        }
    }
}
