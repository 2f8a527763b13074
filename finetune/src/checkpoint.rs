//! All that a run needs to go on, as one safetensors file, so that it is replaced at once.

use crate::Descent;
use crate::history::History;
use safetensors::SafeTensors;
use safetensors::tensor::{Dtype, TensorView};
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use throwline_core::{Error, Result};
use throwline_host::files::write_atomically;

/// Raise this whenever the file changes, or the same settings come to give other weights.
const VERSION: &str = "1";
const TENSORS: [&str; 4] = ["weights", "first_moment", "second_moment", "best_weights"];

pub struct Checkpoint {
    /// By flag. A run with others would not continue this one.
    pub settings: BTreeMap<String, String>,
    pub history: History,
    pub descent: Descent,
    /// Those with the lowest validation loss; empty until a trained adapter has been validated.
    pub best_weights: Vec<f32>,
}

impl Checkpoint {
    pub fn new(settings: BTreeMap<String, String>, weights: Vec<f32>) -> Self {
        Self { settings, history: History::default(), descent: Descent::new(weights), best_weights: Vec::new() }
    }

    /// The adapter that the run has to show, with its step: the best, or else the latest.
    pub fn result(&self) -> (usize, &[f32]) {
        self.history.best().map_or((self.descent.steps, &self.descent.weights), |best| (best.step, &self.best_weights))
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let encode = || -> std::result::Result<Vec<u8>, Box<dyn std::error::Error>> {
            let Descent { weights, moments: [first, second], .. } = &self.descent;
            let mut views = Vec::new();
            for (name, values) in TENSORS.into_iter().zip([weights, first, second, &self.best_weights]) {
                views.push((name, TensorView::new(Dtype::F32, vec![values.len()], bytemuck::cast_slice(values))?));
            }
            let notes = HashMap::from([
                ("version".into(), VERSION.into()),
                ("settings".into(), serde_json::to_string(&self.settings)?),
                ("history".into(), serde_json::to_string(&self.history)?),
            ]);
            Ok(safetensors::serialize(views, Some(notes))?)
        };
        write_atomically(
            path,
            &encode().map_err(|cause| Error::Environment(format!("cannot write {}: {cause}", path.display())))?,
        )
    }

    /// Reads the checkpoint of the run that began as `self`.
    pub fn resumed_from(self, path: &Path) -> Result<Self> {
        let refuse = |cause: &str| {
            Error::Input(format!(
                "cannot resume from {}: {cause}; give another --out, or delete that folder to start again",
                path.display()
            ))
        };
        let damaged = |cause: &dyn std::fmt::Display| refuse(&format!("it is damaged ({cause})"));
        let bytes = std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
        let (_, header) = SafeTensors::read_metadata(&bytes).map_err(|cause| damaged(&cause))?;
        let note = |key: &str| header.metadata().as_ref().and_then(|notes| notes.get(key)).map_or("", String::as_str);
        if note("version") != VERSION {
            return Err(refuse("another release of throwline wrote it"));
        }
        let settings: BTreeMap<String, String> =
            serde_json::from_str(note("settings")).map_err(|cause| damaged(&cause))?;
        let differences = differences(&settings, &self.settings);
        if !differences.is_empty() {
            return Err(refuse(&format!("that run had {}", differences.join(", and "))));
        }

        let history: History = serde_json::from_str(note("history")).map_err(|cause| damaged(&cause))?;
        let (file, count) =
            (SafeTensors::deserialize(&bytes).map_err(|cause| damaged(&cause))?, self.descent.weights.len());
        let read = |name: &str, count: usize| {
            let tensor = file.tensor(name).map_err(|cause| damaged(&cause))?;
            let values: Vec<f32> = tensor.data().as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
            if values.len() == count { Ok(values) } else { Err(damaged(&format!("{name} has the wrong size"))) }
        };
        let [weights, first, second, best] = TENSORS;
        let moments = [read(first, count)?, read(second, count)?];
        let descent = Descent { weights: read(weights, count)?, moments, steps: history.steps.len() };
        let best_weights = read(best, if history.best().is_some() { count } else { 0 })?;
        Ok(Self { settings, history, descent, best_weights })
    }
}

fn differences(then: &BTreeMap<String, String>, now: &BTreeMap<String, String>) -> Vec<String> {
    let changed = now.iter().filter(|(flag, value)| then.get(*flag) != Some(value));
    let describe = |(flag, value): (&String, &String)| match flag.as_str() {
        "--data" => "other examples in --data".to_owned(),
        "--model" => "other files as --model".to_owned(),
        _ => format!("{flag} {}, not {value}", then.get(flag).map_or("unset", String::as_str)),
    };
    changed.map(describe).collect()
}
