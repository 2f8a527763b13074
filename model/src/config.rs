//! The shape of a Llama or Qwen2 network, and the tensors that it implies.

use serde::Deserialize;
use serde_json::Value;
use throwline_kernels::BLOCK;

#[derive(Debug, Clone, PartialEq)]
pub struct Config {
    pub vocabulary: usize,
    pub hidden: usize,
    pub intermediate: usize,
    pub layers: usize,
    pub heads: usize,
    pub kv_heads: usize,
    pub head_size: usize,
    pub context: usize,
    pub norm_epsilon: f32,
    /// Radians per position, for each pair of a head's dimensions.
    pub rope_frequencies: Vec<f64>,
    pub qkv_bias: bool,
    /// The embedding matrix also makes the logits.
    pub tied_output: bool,
    pub end_tokens: Vec<u32>,
}

/// A tensor of the network, named as `transformers` does.
pub struct TensorSpec {
    pub name: String,
    /// `[length]` or `[rows, columns]`.
    pub dims: Vec<usize>,
}

/// `config.json`.
#[derive(Deserialize)]
struct Declared {
    vocab_size: u32,
    hidden_size: u32,
    intermediate_size: u32,
    num_hidden_layers: u16,
    num_attention_heads: u16,
    num_key_value_heads: Option<u16>,
    head_dim: Option<u16>,
    max_position_embeddings: u32,
    rms_norm_eps: f32,
    rope_theta: Option<f64>,
    #[serde(default)]
    tie_word_embeddings: bool,
}

impl Config {
    /// Reads the content of a `config.json`. An error is a cause, without the model's name.
    pub fn from_json(json: &Value) -> Result<Self, String> {
        let family = json["model_type"].as_str().unwrap_or("not stated");
        if !["llama", "qwen2"].contains(&family) {
            return Err(format!("its architecture is {family}, and throwline runs llama and qwen2"));
        }
        let unsupported = ["attention_bias", "mlp_bias", "use_sliding_window", "quantization_config"];
        if let Some(option) = unsupported.iter().find(|key| !matches!(json[key], Value::Null | Value::Bool(false))) {
            return Err(format!("it sets {option}, which throwline does not support"));
        }
        if let Some(activation) = json["hidden_act"].as_str().filter(|name| *name != "silu") {
            return Err(format!("its activation is {activation}, and throwline supports silu"));
        }
        let declared = Declared::deserialize(json).map_err(|cause| format!("its configuration is invalid: {cause}"))?;
        let (hidden, heads) = (declared.hidden_size as usize, usize::from(declared.num_attention_heads));
        let end_tokens = match &json["eos_token_id"] {
            Value::Array(ids) => ids.as_slice(),
            id => std::slice::from_ref(id),
        };
        let mut config = Self {
            vocabulary: declared.vocab_size as usize,
            hidden,
            intermediate: declared.intermediate_size as usize,
            layers: declared.num_hidden_layers.into(),
            heads,
            kv_heads: declared.num_key_value_heads.map_or(heads, usize::from),
            head_size: declared.head_dim.map_or(hidden / heads.max(1), usize::from),
            context: declared.max_position_embeddings as usize,
            norm_epsilon: declared.rms_norm_eps,
            rope_frequencies: Vec::new(),
            qkv_bias: family == "qwen2",
            tied_output: declared.tie_word_embeddings,
            end_tokens: end_tokens.iter().filter_map(|id| u32::try_from(id.as_u64()?).ok()).collect(),
        };
        config.check_sizes()?;
        // transformers 5 merged `rope_theta` and `rope_scaling` into `rope_parameters`.
        let rope = json.get("rope_parameters").filter(|rope| rope.is_object()).unwrap_or(&json["rope_scaling"]);
        let base = rope["rope_theta"].as_f64().or(declared.rope_theta).unwrap_or(10_000.0);
        config.rope_frequencies = (0..config.head_size / 2)
            .map(|pair| scale_frequency(base.powf(-2.0 * pair as f64 / config.head_size as f64), rope))
            .collect::<Result<_, _>>()?;
        Ok(config)
    }

    fn check_sizes(&self) -> Result<(), String> {
        let sizes = [self.vocabulary, self.hidden, self.intermediate, self.layers, self.heads, self.head_size];
        if sizes.iter().any(|size| !(1..1 << 24).contains(size)) || self.context == 0 {
            return Err("its configuration has a size that is zero or too large".into());
        }
        if !self.heads.is_multiple_of(self.kv_heads) {
            return Err(format!("its {} heads cannot share {} key heads", self.heads, self.kv_heads));
        }
        let widths = [self.hidden, self.intermediate, self.heads * self.head_size];
        if !widths.iter().all(|width| width.is_multiple_of(BLOCK)) || !self.head_size.is_multiple_of(16) {
            return Err(format!("its widths must be multiples of {BLOCK}, and its head size a multiple of 16"));
        }
        Ok(())
    }

    /// RoPE's cosines or sines, a row for each position.
    pub fn rotations(&self, positions: &[usize], wave: fn(f64) -> f64) -> Vec<f32> {
        let row = |&at: &usize| self.rope_frequencies.iter().map(move |frequency| wave(at as f64 * frequency) as f32);
        positions.iter().flat_map(row).collect()
    }

    /// The embedding is the first.
    pub fn tensors(&self) -> Vec<TensorSpec> {
        let (hidden, queries, keys) = (self.hidden, self.heads * self.head_size, self.kv_heads * self.head_size);
        let mut tensors = Vec::new();
        let mut add = |name: String, dims: &[usize]| tensors.push(TensorSpec { name, dims: dims.to_vec() });
        add("model.embed_tokens.weight".into(), &[self.vocabulary, hidden]);
        for layer in 0..self.layers {
            let name = |part: &str| format!("model.layers.{layer}.{part}");
            add(name("input_layernorm.weight"), &[hidden]);
            for (projection, rows) in [("q_proj", queries), ("k_proj", keys), ("v_proj", keys)] {
                add(name(&format!("self_attn.{projection}.weight")), &[rows, hidden]);
                if self.qkv_bias {
                    add(name(&format!("self_attn.{projection}.bias")), &[rows]);
                }
            }
            add(name("self_attn.o_proj.weight"), &[hidden, queries]);
            add(name("post_attention_layernorm.weight"), &[hidden]);
            add(name("mlp.gate_proj.weight"), &[self.intermediate, hidden]);
            add(name("mlp.up_proj.weight"), &[self.intermediate, hidden]);
            add(name("mlp.down_proj.weight"), &[hidden, self.intermediate]);
        }
        add("model.norm.weight".into(), &[hidden]);
        if !self.tied_output {
            add("lm_head.weight".into(), &[self.vocabulary, hidden]);
        }
        tensors
    }
}

fn scale_frequency(frequency: f64, rope: &Value) -> Result<f64, String> {
    let number = |key: &str| rope[key].as_f64().ok_or_else(|| format!("its RoPE scaling has no {key}"));
    match rope["rope_type"].as_str().or(rope["type"].as_str()) {
        None | Some("default" | "none") => Ok(frequency),
        Some("linear") => Ok(frequency / number("factor")?),
        // Slow rotations are stretched, fast ones are kept, and those between are blended.
        Some("llama3") => {
            let turns = number("original_max_position_embeddings")? * frequency / std::f64::consts::TAU;
            let (low, high) = (number("low_freq_factor")?, number("high_freq_factor")?);
            let kept = ((turns - low) / (high - low)).clamp(0.0, 1.0);
            Ok(frequency * (kept + (1.0 - kept) / number("factor")?))
        }
        Some(other) => Err(format!("its RoPE scaling is {other}, and throwline supports linear and llama3")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::tiny_config;
    use serde_json::json;

    fn with(key: &str, value: Value) -> Result<Config, String> {
        let mut json = tiny_config("llama");
        json[key] = value;
        Config::from_json(&json)
    }

    #[test]
    fn configurations_that_cannot_run_are_refused_with_the_cause() {
        for (key, value, cause) in [
            ("model_type", json!("gpt2"), "architecture is gpt2"),
            ("num_attention_heads", json!(0), "zero"),
            ("num_key_value_heads", json!(0), "cannot share"),
            ("intermediate_size", json!(100), "multiples of 32"),
            ("vocab_size", json!("many"), "invalid"),
            ("quantization_config", json!({"bits": 4}), "quantization_config"),
            ("rope_scaling", json!({"type": "yarn"}), "yarn"),
        ] {
            let error = with(key, value).unwrap_err();
            assert!(error.contains(cause), "{key}: {error}");
        }
    }

    #[test]
    fn llama3_scaling_stretches_only_slow_rotations() {
        let plain = with("rope_scaling", Value::Null).unwrap().rope_frequencies;
        let scaling = json!({"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0,
                             "high_freq_factor": 4.0, "original_max_position_embeddings": 8192});
        let scaled = with("rope_scaling", scaling).unwrap().rope_frequencies;
        assert_eq!((scaled[0], scaled[7]), (plain[0], plain[7] / 8.0));
    }
}
