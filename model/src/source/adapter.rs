//! A LoRA adapter as `peft` saves it.

use super::files::{Files, read_json};
use super::hub::Hub;
use crate::config::Config;
use crate::weights::damaged;
use candle_core::{DType, Device, Tensor};
use regex::Regex;
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use throwline_core::progress::Progress;
use throwline_core::{Error, Result};

pub const SETTINGS: &str = "adapter_config.json";
pub const WEIGHTS: [&str; 2] = ["adapter_model.safetensors", "adapter_model.bin"];
const MAX_BYTES: u64 = 4 << 30;
/// Each of these makes `peft` compute more than base + B × A.
const VARIANTS: [&str; 9] = [
    "use_dora",
    "use_qalora",
    "lora_bias",
    "modules_to_save",
    "layer_replication",
    "trainable_token_indices",
    "target_parameters",
    "alora_invocation_tokens",
    "arrow_config",
];

pub struct Adapter {
    name: String,
    settings: Value,
    /// A and B in f32 by their module's name, B with the scale multiplied in.
    pairs: BTreeMap<String, [Tensor; 2]>,
}

impl Adapter {
    /// `spec` is a folder, or a hub id with an optional `@REVISION`.
    pub(super) fn read(hub: &Hub, spec: &str, progress: &dyn Progress) -> Result<Self> {
        let refuse = |cause: &str| unusable(spec, cause);
        let (id, revision) = spec.split_once('@').map_or((spec, None), |(id, revision)| (id, Some(revision)));
        let files = match Path::new(spec) {
            folder if folder.is_dir() => Files::Folder(folder.to_owned()),
            _ if super::is_hub_id(id) && revision.is_none_or(super::is_name) => {
                Files::Hub(hub.repository(id)?.at(revision))
            }
            _ => {
                return Err(refuse(
                    "there is no such folder, and it is not a hub id of the form OWNER/NAME[@REVISION]",
                ));
            }
        };
        let settings = files.fetch(SETTINGS, progress)?.ok_or_else(|| refuse(&format!("it has no {SETTINGS}")))?;
        let settings = read_json(&settings)?;
        check_kind(&settings).map_err(|cause| refuse(&cause))?;

        let mut path = WEIGHTS.iter().find_map(|file| files.at_hand(file));
        for file in WEIGHTS {
            path = path.map_or_else(|| files.fetch(file, progress), |path| Ok(Some(path)))?;
        }
        let path = path.ok_or_else(|| refuse(&format!("it has no {}", WEIGHTS[0])))?;
        if path.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
            return Err(refuse(&format!("its weights take more than {} GiB", MAX_BYTES >> 30)));
        }
        let tensors = read_tensors(&path).map_err(|cause| damaged(&path, &cause.to_string()))?;
        let pairs = pair_up(tensors, &settings).map_err(|cause| refuse(&cause))?;
        Ok(Self { name: spec.to_owned(), settings, pairs })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The model that it was trained on, as its author named it.
    pub fn base(&self) -> Option<&str> {
        self.settings["base_model_name_or_path"].as_str().filter(|name| !name.is_empty())
    }

    pub fn pairs(&self) -> &BTreeMap<String, [Tensor; 2]> {
        &self.pairs
    }

    pub(super) fn check_against(&self, model: &str, config: &Config) -> Result<()> {
        let mismatch = |cause: String| {
            let base = self.base().unwrap_or("the model that it was trained on");
            Error::Input(format!("the adapter {} does not match {model}: {cause}; give --model {base}", self.name))
        };
        let layer = |module: &String| module.split('.').nth(2)?.parse::<usize>().ok();
        let layers = self.pairs.keys().filter_map(layer).max().map_or(0, |last| last + 1);
        let is_selective = !self.settings["layers_to_transform"].is_null()
            || !self.settings["exclude_modules"].is_null()
            || self.settings["target_modules"].to_string().contains(|letter: char| letter.is_ascii_digit());
        if layers > config.layers || (layers < config.layers && !is_selective) {
            return Err(mismatch(format!("it has {layers} layers and the model {}", config.layers)));
        }
        let shapes: HashMap<String, Vec<usize>> = config.tensors().into_iter().map(|t| (t.name, t.dims)).collect();
        for (module, [down, up]) in &self.pairs {
            let own = [up.dims()[0], down.dims()[1]];
            match shapes.get(&format!("{module}.weight")) {
                Some(shape) if *shape == own => {}
                Some(shape) => return Err(mismatch(format!("its {module} is {own:?} and the model's {shape:?}"))),
                None => return Err(mismatch(format!("the model has no {module}"))),
            }
        }
        Ok(())
    }
}

fn unusable(name: &str, cause: &str) -> Error {
    Error::Input(format!(
        "cannot use the adapter {name}: {cause}; give --adapter a plain LoRA adapter saved by peft, \
         or merge it into its base and give that to --model"
    ))
}

fn check_kind(settings: &Value) -> std::result::Result<(), String> {
    let kind = settings["peft_type"].as_str().unwrap_or("not stated");
    let is_set = |key: &&str| match &settings[key] {
        Value::Null | Value::Bool(false) => false,
        Value::Array(items) => !items.is_empty(),
        _ => true,
    };
    // The others change the base's weights before training.
    let start =
        settings["init_lora_weights"].as_str().filter(|start| !["gaussian", "eva", "orthogonal"].contains(start));
    match (VARIANTS.into_iter().find(is_set), start) {
        _ if kind != "LORA" => Err(format!("its type is {kind}")),
        (Some(variant), _) => Err(format!("it sets {variant}")),
        (_, Some(start)) => Err(format!("it was initialised with {start}")),
        (None, None) => Ok(()),
    }
}

/// candle's reader of PyTorch files runs none of their code.
fn read_tensors(path: &Path) -> candle_core::Result<BTreeMap<String, Tensor>> {
    let tensors: Vec<(String, Tensor)> = match path.extension().is_some_and(|extension| extension == "bin") {
        true => candle_core::pickle::read_all(path)?,
        false => candle_core::safetensors::load(path, &Device::Cpu)?.into_iter().collect(),
    };
    let widened = |(name, tensor): (String, Tensor)| {
        let tensor = tensor.to_dtype(DType::F32)?;
        if !tensor.flatten_all()?.to_vec1::<f32>()?.iter().all(|weight| weight.is_finite()) {
            return Err(candle_core::Error::msg("a weight is infinite or not a number"));
        }
        Ok((name, tensor))
    };
    tensors.into_iter().map(widened).collect()
}

fn pair_up(
    tensors: BTreeMap<String, Tensor>,
    settings: &Value,
) -> std::result::Result<BTreeMap<String, [Tensor; 2]>, String> {
    let mut halves: BTreeMap<String, [Option<Tensor>; 2]> = BTreeMap::new();
    for (name, tensor) in tensors {
        let plain = name.trim_start_matches("base_model.model.").replace(".default.", ".");
        let half = |side: usize| Some((side, plain.strip_suffix([".lora_A.weight", ".lora_B.weight"][side])?));
        match half(0).or_else(|| half(1)).filter(|(_, module)| module.ends_with("_proj")) {
            Some((side, module)) => halves.entry(module.to_owned()).or_default()[side] = Some(tensor),
            None => return Err(format!("it has {plain}, and throwline adapts only the layers' projections")),
        }
    }
    let mut pairs = BTreeMap::new();
    for (module, halves) in halves {
        let [Some(down), Some(up)] = halves else { return Err(format!("it has only one matrix for {module}")) };
        let rank = match (down.dims(), up.dims()) {
            (&[rank, _], &[_, same]) if rank == same && rank > 0 => rank as f64,
            (down, up) => return Err(format!("the matrices of {module} are {down:?} and {up:?}")),
        };
        let scale = alpha(settings, &module)? / if settings["use_rslora"] == true { rank.sqrt() } else { rank };
        pairs.insert(module, [down, up.affine(scale, 0.0).map_err(|cause| cause.to_string())?]);
    }
    if pairs.is_empty() { Err("it has no weights".into()) } else { Ok(pairs) }
}

fn alpha(settings: &Value, module: &str) -> std::result::Result<f64, String> {
    let mut alpha = &settings["lora_alpha"];
    for (pattern, own) in settings["alpha_pattern"].as_object().into_iter().flatten() {
        let regex = Regex::new(&format!(r"^(.*\.)?({pattern})$"));
        if regex.map_err(|_| format!("throwline cannot read its alpha_pattern {pattern}"))?.is_match(module) {
            alpha = own;
            break;
        }
    }
    alpha.as_f64().ok_or_else(|| "its lora_alpha is not a number".into())
}
