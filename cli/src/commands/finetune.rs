//! `throwline finetune`: its options, and the run that they describe.

use crate::flags::{Common, Format};
use crate::{model, render};
use clap::Args;
use clap::builder::RangedU64ValueParser;
use std::path::PathBuf;
use throwline_core::progress::Progress;
use throwline_core::{Error, Result};
use throwline_finetune::{Job, TrainingOptions};
use throwline_model::training::Lora;
use throwline_model::{ModelSource, is_url};

const PAPER: TrainingOptions = TrainingOptions::PAPER;

#[derive(Debug, Args)]
pub struct Finetune {
    /// JSON Lines with `instruction` and `output`, as `throwline dataset` writes them
    #[arg(long, value_name = "FILE")]
    data: PathBuf,
    /// The folder for the adapter, its curves and its checkpoint; the same command resumes there
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Passes over the data
    #[arg(long, value_name = "N", default_value_t = PAPER.epochs, value_parser = count(1, 10_000))]
    epochs: usize,
    /// End after this many steps, if the epochs have more
    #[arg(long, value_name = "N", value_parser = count(1, u32::MAX))]
    max_steps: Option<usize>,
    /// The rank of each adapter matrix
    #[arg(long, value_name = "N", default_value_t = PAPER.lora.rank, value_parser = count(1, 1024))]
    rank: usize,
    /// The adapter's effect is scaled by this over the rank
    #[arg(long, value_name = "X", default_value_t = PAPER.lora.alpha, value_parser = |text: &str| positive(text).map(|x| x as f32))]
    alpha: f32,
    /// The share of each adapter's inputs that training drops
    #[arg(long, value_name = "X", default_value_t = PAPER.lora.dropout, value_parser = share)]
    dropout: f32,
    /// AdamW's, at the top of the cosine
    #[arg(long, value_name = "X", default_value_t = PAPER.learning_rate, value_parser = positive)]
    learning_rate: f64,
    /// Examples per step
    #[arg(long, value_name = "N", default_value_t = PAPER.accumulate, value_parser = count(1, u32::MAX))]
    accumulate: usize,
    /// Steps over which the learning rate rises from 0
    #[arg(long, value_name = "STEPS", default_value_t = PAPER.warmup, value_parser = count(0, u32::MAX))]
    warmup: usize,
    /// The largest norm of a step's gradient; 0 allows any
    #[arg(long, value_name = "X", default_value_t = PAPER.clip, value_parser = not_negative)]
    clip: f64,
    /// Leave out the rows with more tokens than this
    #[arg(long, value_name = "N", default_value_t = PAPER.max_tokens, value_parser = count(2, u32::MAX))]
    max_tokens: usize,
    /// Steps between validations [default: three times an epoch]
    #[arg(long, value_name = "STEPS", value_parser = count(1, u32::MAX))]
    validate_every: Option<usize>,
    /// Steps between checkpoints; a validation makes one too
    #[arg(long, value_name = "STEPS", default_value_t = 10, value_parser = count(1, u32::MAX))]
    checkpoint_every: usize,
    /// What one example may keep for its backward pass; layers beyond it are computed twice [default: half of what is free, at most 4 on a CPU]
    #[arg(long, value_name = "GB", value_parser = not_negative)]
    activation_memory: Option<f64>,
    /// Compute every layer twice, for the least memory; the result is the same
    #[arg(long, conflicts_with = "activation_memory")]
    gradient_checkpointing: bool,
    /// Also write the model with the adapter merged in, to this folder
    #[arg(long, value_name = "DIR")]
    merged: Option<PathBuf>,
    /// The same as --format json
    #[arg(long)]
    json: bool,
}

impl Finetune {
    /// Gives what to print.
    pub fn run(&self, common: &Common, progress: &dyn Progress) -> Result<String> {
        let model = common.prompting.model.as_deref();
        if model.is_some_and(is_url) {
            return Err(Error::Input(
                "a server's model cannot be trained; give --model a hub id, a folder or a GGUF file".into(),
            ));
        } else if ModelSource::is_adapted(model, common.prompting.adapter.as_deref()) {
            return Err(Error::Input("training starts from a model without an adapter; give --model a base or a merged model, and no --adapter".into()));
        }
        let gigabytes = self.activation_memory.or(if self.gradient_checkpointing { Some(0.0) } else { None });
        let job = Job {
            base: &ModelSource::locate(model, None, progress)?,
            data: &self.data,
            out: &self.out,
            recipe: self.recipe(common.generation.seed.unwrap_or(PAPER.seed)),
            hardware: model::hardware(common),
            merged: self.merged.as_deref(),
            checkpoint_every: self.checkpoint_every,
            activation_bytes: gigabytes.map(|gigabytes| (gigabytes * 1e9) as u64),
            threads: common.jobs.map(|jobs| jobs as usize),
        };
        let summary = throwline_finetune::run(&job, progress)?;
        if self.json || common.format == Format::Json { render::json(&summary) } else { Ok(summary.to_string()) }
    }

    fn recipe(&self, seed: u64) -> TrainingOptions {
        let Self { epochs, max_steps, accumulate, learning_rate, warmup, clip, max_tokens, validate_every, .. } = *self;
        let lora = Lora { rank: self.rank, alpha: self.alpha, dropout: self.dropout };
        TrainingOptions {
            lora,
            epochs,
            max_steps,
            accumulate,
            learning_rate,
            warmup,
            clip,
            max_tokens,
            validate_every,
            seed,
        }
    }
}

fn count(least: u32, most: u32) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(u64::from(least)..=u64::from(most))
}

fn not_negative(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..=f64::from(f32::MAX)).contains(number)).ok_or("give a number from 0 up")
}

fn positive(text: &str) -> std::result::Result<f64, &'static str> {
    not_negative(text).ok().filter(|number| *number as f32 > 0.0).ok_or("give a number above 0")
}

fn share(text: &str) -> std::result::Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|number| (0.0..1.0).contains(number))
        .ok_or("give a number from 0 to below 1, such as 0.05")
}
