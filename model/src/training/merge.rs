//! A model with a trained adapter added into its weights, as a folder that `transformers` reads.

use super::export::{Trained, write_safetensors};
use super::lora::Module;
use crate::ModelSource;
use crate::config::TensorSpec;
use crate::source::{SHARD_INDEX, read_json};
use serde_json::json;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};
use throwline_host::files::write_atomically;
use throwline_kernels::{Product, Store, View};

/// A shard is in memory twice while it is written.
const SHARD_WEIGHTS: usize = 250_000_000;
/// Marks a folder as one that a merge may replace.
const MARKER: &str = ".throwline-merged";
const CONFIG: &str = "config.json";
const COMPANIONS: [&str; 5] = [
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "chat_template.jinja",
    "generation_config.json",
];

impl Trained<'_> {
    /// Finds before training what would stop a merge into `folder`, for a run in the folder `run`.
    pub fn check_merge(base: &ModelSource, folder: &Path, run: &Path) -> Result<()> {
        let is_same = |other: &Path| {
            let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
            resolved(folder) == resolved(other)
        };
        let is_empty = !folder.exists() || folder.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        let cause = if base.gguf_checkpoint().is_some() {
            "a GGUF file cannot take an adapter in; leave out --merged, or give --model the safetensors"
        } else if is_same(run) || is_same(Path::new(&base.name())) || !(is_empty || folder.join(MARKER).exists()) {
            "it is in use for something else; give --merged a new folder"
        } else {
            return Ok(());
        };
        Err(Error::Input(format!("cannot merge into {}: {cause}", folder.display())))
    }

    /// In f32, because bf16 would round much of an adapter away.
    /// The configuration comes last, so half a model never loads.
    pub fn save_merged(self, folder: &Path, progress: &dyn Progress) -> Result<()> {
        write_atomically(&folder.join(MARKER), b"")?;
        for stale in [CONFIG].iter().chain(&COMPANIONS).map(|file| folder.join(file)).filter(|path| path.exists()) {
            fs::remove_file(&stale).map_err(|cause| Error::io("replace", &stale, &cause))?;
        }
        self.write_shards(folder, progress)?;
        for file in COMPANIONS {
            // Those that a model needs were fetched when it was found, so the rest may be out of reach.
            if let Ok(Some(path)) = self.base.file(file, progress) {
                write_atomically(
                    &folder.join(file),
                    &fs::read(&path).map_err(|cause| Error::io("read", &path, &cause))?,
                )?;
            }
        }
        let missing = || Error::Input(format!("cannot merge a model that has no {CONFIG}; leave out --merged"));
        let mut config = read_json(&self.base.file(CONFIG, progress)?.ok_or_else(missing)?)?;
        // transformers loads a model in the type that its configuration names.
        for key in ["dtype", "torch_dtype"] {
            if let Some(dtype) = config.get_mut(key) {
                *dtype = json!("float32");
            }
        }
        write_atomically(&folder.join(CONFIG), format!("{config:#}\n").as_bytes())
    }

    fn write_shards(self, folder: &Path, progress: &dyn Progress) -> Result<()> {
        let (checkpoint, modules) = (self.base.checkpoint(progress)?, Module::all_of(self.base.config()));
        let pairs = self.lora.pairs(&modules, self.weights);
        let pairs: HashMap<String, _> = pairs.map(|(module, pair)| (format!("{}.weight", module.name), pair)).collect();
        let (shards, mut weight_map, mut total_size) = (shards(self.base.config().tensors()), BTreeMap::new(), 0);
        progress.start("Merging", Some(shards.len() as u64), Unit::Items);
        for (number, specs) in (1..).zip(&shards) {
            let (file, mut tensors) = (format!("model-{number:05}-of-{:05}.safetensors", shards.len()), Vec::new());
            for spec in specs {
                let stored = checkpoint.get(spec)?;
                let mut values = stored.read_floats(0..stored.rows())?;
                if let Some([a, b]) = pairs.get(&spec.name) {
                    let (left, right) = (View::new(b, self.lora.rank), View::new(a, stored.columns()));
                    Product { left, right, scale: self.lora.scale() }.store(Store::Add, &mut values);
                }
                weight_map.insert(&spec.name, file.clone());
                total_size += size_of_val(&values[..]);
                tensors.push((spec.name.clone(), spec.dims.clone(), values));
            }
            write_safetensors(&folder.join(file), &tensors)?;
            progress.advance(1);
        }
        progress.finish();
        let index = json!({"metadata": {"total_size": total_size}, "weight_map": weight_map});
        write_atomically(&folder.join(SHARD_INDEX), format!("{index:#}\n").as_bytes())
    }
}

fn shards(specs: Vec<TensorSpec>) -> Vec<Vec<TensorSpec>> {
    let (mut shards, mut room) = (Vec::<Vec<TensorSpec>>::new(), 0);
    for spec in specs {
        let size = spec.dims.iter().product();
        match shards.last_mut() {
            Some(shard) if size <= room => shard.push(spec),
            _ => {
                shards.push(vec![spec]);
                room = SHARD_WEIGHTS;
            }
        }
        room = room.saturating_sub(size);
    }
    shards
}
