//! A data set as the model's tokens.

use crate::TrainingOptions;
use std::path::Path;
use throwline_core::completer::Chat;
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};
use throwline_dataset::Row;
use throwline_host::content::Fingerprint;
use throwline_model::ModelSource;
use throwline_model::training::Example;

pub struct Examples {
    pub train: Vec<Example>,
    pub valid: Vec<Example>,
    /// The lines of the rows that are left out.
    pub too_long: Vec<usize>,
}

impl Examples {
    pub fn read(file: &Path, source: &ModelSource, recipe: &TrainingOptions, progress: &dyn Progress) -> Result<Self> {
        let rows = throwline_dataset::read(file)?;
        progress.start("Reading the data", Some(rows.len() as u64), Unit::Items);
        let (train, valid) = throwline_dataset::partition(rows, recipe.seed);
        let (context, mut too_long) = (source.chat_format().context_tokens(), Vec::new());
        let limit = recipe.max_tokens.min(context);
        let mut encode = |rows: Vec<Row>| -> Result<Vec<Example>> {
            let mut examples = Vec::new();
            for row in rows {
                let example =
                    source.example(&Chat { system: row.system, user: row.instruction, reply_start: row.output })?;
                if example.tokens.len() <= limit {
                    examples.push(example)
                } else {
                    too_long.push(row.line)
                }
                progress.advance(1);
            }
            Ok(examples)
        };
        let (train, valid) = (encode(train)?, encode(valid)?);
        progress.finish();

        too_long.sort_unstable();
        let remedy = if limit < context { "raise --max-tokens" } else { "that is the model's whole context" };
        let left_out = too_long.first().map(|line| {
            format!("{} row(s) have more than {limit} tokens, the first on line {line}; {remedy}", too_long.len())
        });
        if train.is_empty() {
            let cause = left_out.unwrap_or("give some rows the split \"train\"".into());
            return Err(Error::Input(format!("{} has no row to train on: {cause}", file.display())));
        }
        if let Some(left_out) = &left_out {
            progress.note(&format!("Left out: {left_out}."));
        }
        Ok(Self { train, valid, too_long })
    }

    pub fn longest(&self) -> usize {
        self.train.iter().chain(&self.valid).map(|example| example.tokens.len()).max().unwrap_or(0)
    }

    pub fn fingerprint(&self) -> String {
        let mut print = Fingerprint::default();
        for example in self.train.iter().chain(&self.valid) {
            print.add((&example.tokens, example.answer_start));
        }
        print.add(self.train.len()).finish()
    }
}

pub fn count_tokens<'a>(examples: impl IntoIterator<Item = &'a Example>) -> usize {
    examples.into_iter().map(|example| example.tokens.len()).sum()
}
