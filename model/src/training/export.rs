//! A trained adapter as the files that other programs read.

use super::layer::PROJECTIONS;
use super::lora::{Lora, Module};
use crate::ModelSource;
use crate::source::{ADAPTER_SETTINGS, ADAPTER_WEIGHTS};
use safetensors::tensor::{Dtype, TensorView};
use serde_json::json;
use std::path::Path;
use throwline_core::{Error, Result};
use throwline_host::files::write_atomically;

/// A name, a shape and the numbers.
type NamedTensor = (String, Vec<usize>, Vec<f32>);

/// An adapter's weights, in the order of [`super::Learner::initial_weights`].
#[derive(Clone, Copy)]
pub struct Trained<'a> {
    pub base: &'a ModelSource,
    pub lora: Lora,
    pub weights: &'a [f32],
}

impl Trained<'_> {
    /// Each matrix with the name and the shape that `peft` gives it.
    pub fn tensors(self) -> Vec<NamedTensor> {
        let (modules, rank) = (Module::all_of(self.base.config()), self.lora.rank);
        let named = |(module, [a, b]): (&Module, [&[f32]; 2])| {
            let name = |half: &str| format!("base_model.model.{}.lora_{half}.weight", module.name);
            [(name("A"), vec![rank, module.inputs], a.to_vec()), (name("B"), vec![module.outputs, rank], b.to_vec())]
        };
        self.lora.pairs(&modules, self.weights).flat_map(named).collect()
    }

    /// Writes a PEFT folder that names its base as `base_name`.
    pub fn save(self, folder: &Path, base_name: &str) -> Result<()> {
        write_safetensors(&folder.join(ADAPTER_WEIGHTS[0]), &self.tensors())?;
        // Through its text, so that 0.05 does not become 0.05000000074505806.
        let number = |value: f32| value.to_string().parse::<serde_json::Number>().ok();
        let settings = json!({
            "peft_type": "LORA",
            "task_type": "CAUSAL_LM",
            "base_model_name_or_path": base_name,
            "r": self.lora.rank,
            "lora_alpha": number(self.lora.alpha),
            "lora_dropout": number(self.lora.dropout),
            "target_modules": PROJECTIONS.map(|name| name.rsplit('.').next()),
            "bias": "none",
            "inference_mode": true,
        });
        write_atomically(&folder.join(ADAPTER_SETTINGS), format!("{settings:#}\n").as_bytes())
    }
}

pub(super) fn write_safetensors(path: &Path, tensors: &[NamedTensor]) -> Result<()> {
    let encode = || {
        let mut views = Vec::new();
        for (name, shape, values) in tensors {
            views.push((name, TensorView::new(Dtype::F32, shape.clone(), bytemuck::cast_slice(values))?));
        }
        safetensors::serialize(views, Some([("format".into(), "pt".into())].into()))
    };
    let bytes = encode().map_err(|cause| Error::Environment(format!("cannot write {}: {cause}", path.display())))?;
    write_atomically(path, &bytes)
}
