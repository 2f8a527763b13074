//! Tiny seeded models, and an f64 forward pass to judge the real one by.

use crate::ModelSource;
use crate::backend::Backend;
use crate::config::Config;
use crate::network::Network;
use crate::text::byte_level_alphabet;
use crate::weights::{Weights, noise};
use candle_core::quantized::gguf_file::{self, Value as Gguf};
use candle_core::quantized::{GgmlDType, QTensor};
use candle_core::{DType, Device, Tensor};
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use throwline_core::progress::Silent;
use throwline_kernels::Isa;

pub const START: u32 = 258;
pub const END: u32 = 259;
const TEMPLATE: &str = "{% for m in messages %}{{ bos_token + m.role + '\n' + m.content + eos_token }}{% endfor %}\
                        {% if add_generation_prompt %}{{ bos_token + 'assistant\n' }}{% endif %}";
const MERGES: [&str; 2] = ["Ġ Ġ", "Ġ x"];

/// The norm of the difference is at most `tolerance` times the norm of `expected`.
#[track_caller]
pub fn assert_close(actual: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(actual.len(), expected.len());
    let relative = crate::bench::relative_error(actual, expected);
    assert!(relative <= tolerance, "the relative error is {relative}");
}

pub fn backends() -> Vec<Backend> {
    let dense = [DType::F32, DType::F16].map(|dtype| Backend::Dense(Device::Cpu, dtype));
    Isa::available().into_iter().map(Backend::Kernels).chain([Backend::Quantised(Device::Cpu)]).chain(dense).collect()
}

/// Its vocabulary fills no whole tile, and three query heads share each key head.
pub fn tiny_config(family: &str) -> Value {
    json!({"model_type": family, "vocab_size": 260, "hidden_size": 96, "intermediate_size": 64,
           "num_hidden_layers": 2, "num_attention_heads": 6, "num_key_value_heads": 2,
           "max_position_embeddings": 256, "rms_norm_eps": 1e-5, "rope_theta": 10000.0,
           "tie_word_embeddings": family == "qwen2", "eos_token_id": END})
}

fn tokens() -> Vec<String> {
    let letters: BTreeMap<u8, char> = byte_level_alphabet().into_iter().map(|(letter, byte)| (byte, letter)).collect();
    letters.values().map(char::to_string).chain(["ĠĠ", "Ġx", "<|start|>", "<|end|>"].map(String::from)).collect()
}

/// A model folder with two shards of random weights.
pub struct TinyModel {
    folder: tempfile::TempDir,
    family: &'static str,
    pub config: Config,
    tensors: BTreeMap<String, Tensor>,
}

impl TinyModel {
    pub fn new(family: &'static str) -> Self {
        let config = Config::from_json(&tiny_config(family)).unwrap();
        let mut tensors = BTreeMap::new();
        for (seed, spec) in (0..).zip(config.tensors()) {
            let (scale, mean) = if spec.name.contains("norm") { (0.4, 1.0) } else { (0.2, 0.0) };
            let tensor = Tensor::from_vec(noise(seed, spec.dims.iter().product()), spec.dims, &Device::Cpu).unwrap();
            tensors.insert(spec.name, tensor.affine(scale, mean).unwrap().to_dtype(DType::BF16).unwrap());
        }
        let model = Self { folder: tempfile::tempdir().unwrap(), family, config, tensors };

        let shard_of = |name: &str| if name.contains("mlp") { "a.safetensors" } else { "b.safetensors" };
        for shard in ["a.safetensors", "b.safetensors"] {
            let part: HashMap<_, _> = model.tensors.clone().into_iter().filter(|t| shard_of(&t.0) == shard).collect();
            candle_core::safetensors::save(&part, model.path().join(shard)).unwrap();
        }
        let weight_map: Value = model.tensors.keys().map(|name| (name, shard_of(name))).collect();
        model.write("model.safetensors.index.json", json!({"weight_map": weight_map}));
        model.write("config.json", tiny_config(family));
        model.write(
            "tokenizer_config.json",
            json!({"chat_template": TEMPLATE, "bos_token": "<|start|>", "eos_token": {"content": "<|end|>"}}),
        );
        let vocab: Map<String, Value> = tokens().into_iter().zip((0..).map(Value::from)).collect();
        let added = [START, END].map(|id| {
            json!({"id": id, "content": tokens()[id as usize], "special": id == END,
                   "single_word": false, "lstrip": false, "rstrip": false, "normalized": false})
        });
        let bytes = json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false});
        model.write(
            "tokenizer.json",
            json!({"added_tokens": added, "pre_tokenizer": bytes, "decoder": bytes,
                   "model": {"type": "BPE", "vocab": vocab, "merges": MERGES}}),
        );
        model
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn write(&self, file: &str, json: Value) {
        fs::write(self.path().join(file), json.to_string()).unwrap();
    }

    pub fn source(&self) -> ModelSource {
        ModelSource::locate(self.path().to_str(), None, &Silent).unwrap()
    }

    pub fn network(&self, backend: Backend) -> Network {
        Network::new(&self.config, &Weights::convert(&self.source(), &backend, self.path()).unwrap(), backend).unwrap()
    }

    /// The same model as llama.cpp's converter lays it out.
    pub fn write_gguf(&self, dtype: GgmlDType) -> PathBuf {
        let mut tensors = Vec::new();
        for (name, tensor) in &self.tensors {
            let mut name = name.clone();
            for (from, to) in [
                ("model.embed_tokens", "token_embd"),
                ("model.norm", "output_norm"),
                ("lm_head", "output"),
                ("model.layers", "blk"),
                ("input_layernorm", "attn_norm"),
                ("post_attention_layernorm", "ffn_norm"),
                ("self_attn.o_", "attn_output_"),
                ("self_attn.", "attn_"),
                ("mlp.", "ffn_"),
                ("_proj", ""),
            ] {
                name = name.replace(from, to);
            }
            let mut tensor = tensor.clone();
            if self.family == "llama" && (name.contains("attn_q") || name.contains("attn_k")) {
                let halves = tensor.reshape(((), 2, self.config.head_size / 2, self.config.hidden)).unwrap();
                tensor = halves.transpose(1, 2).unwrap().reshape(tensor.shape()).unwrap();
            }
            let dtype = if tensor.rank() == 1 { GgmlDType::F32 } else { dtype };
            tensors.push((name, QTensor::quantize(&tensor, dtype).unwrap()));
        }
        let (config, text) = (&self.config, |text: &str| Gguf::String(text.into()));
        let sizes = [
            ("embedding_length", config.hidden),
            ("feed_forward_length", config.intermediate),
            ("block_count", config.layers),
            ("attention.head_count", config.heads),
            ("attention.head_count_kv", config.kv_heads),
            ("context_length", config.context),
        ];
        let mut metadata = sizes.map(|(key, size)| (format!("{}.{key}", self.family), Gguf::U32(size as u32))).to_vec();
        metadata.push((format!("{}.attention.layer_norm_rms_epsilon", self.family), Gguf::F32(config.norm_epsilon)));
        let types = (0..=END).map(|id| Gguf::I32(if id < START { 1 } else { 3 })).collect();
        let general = [
            ("general.architecture", text(self.family)),
            ("tokenizer.chat_template", text(TEMPLATE)),
            ("tokenizer.ggml.model", text("gpt2")),
            ("tokenizer.ggml.tokens", Gguf::Array(tokens().into_iter().map(Gguf::String).collect())),
            ("tokenizer.ggml.token_type", Gguf::Array(types)),
            ("tokenizer.ggml.merges", Gguf::Array(MERGES.map(text).into())),
            ("tokenizer.ggml.bos_token_id", Gguf::U32(START)),
            ("tokenizer.ggml.eos_token_id", Gguf::U32(END)),
        ];
        metadata.extend(general.map(|(key, value)| (key.to_owned(), value)));

        let path = self.path().join(format!("{dtype:?}.gguf"));
        let metadata: Vec<_> = metadata.iter().map(|(key, value)| (key.as_str(), value)).collect();
        let tensors: Vec<_> = tensors.iter().map(|(name, tensor)| (name.as_str(), tensor)).collect();
        gguf_file::write(&mut fs::File::create(&path).unwrap(), &metadata, &tensors).unwrap();
        path
    }

    /// The logits after `tokens`, one token and one head at a time, with nothing quantised.
    pub fn exact_logits(&self, tokens: &[u32]) -> Vec<f32> {
        let floats = |tensor: &Tensor| tensor.to_dtype(DType::F64).unwrap().flatten_all().unwrap().to_vec1().unwrap();
        let weights: HashMap<&str, Vec<f64>> =
            self.tensors.iter().map(|(name, t)| (name.as_str(), floats(t))).collect();
        let get = |module: &str, kind: &str| weights.get(format!("{module}.{kind}").as_str());
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let linear = |module: &str, x: &[f64]| -> Vec<f64> {
            let (rows, bias) = (get(module, "weight").unwrap().chunks(x.len()), get(module, "bias"));
            rows.enumerate().map(|(at, row)| dot(row, x) + bias.map_or(0.0, |bias| bias[at])).collect()
        };
        let norm = |module: &str, x: &[f64]| -> Vec<f64> {
            let size = (dot(x, x) / x.len() as f64 + 1e-5).sqrt();
            x.iter().zip(get(module, "weight").unwrap()).map(|(x, weight)| x / size * weight).collect()
        };
        let add = |x: &mut [f64], y: &[f64], factor: f64| {
            for (x, y) in x.iter_mut().zip(y) {
                *x += factor * y;
            }
        };
        let Config { hidden, head_size: size, heads, kv_heads, layers, .. } = self.config;

        let mut seen = vec![Vec::new(); layers];
        let mut x = Vec::new();
        for (position, &token) in tokens.iter().enumerate() {
            let rotate = |mut x: Vec<f64>| {
                for (head, pair) in (0..x.len() / size).flat_map(|head| (0..size / 2).map(move |pair| (head, pair))) {
                    let (sin, cos) = (position as f64 / 1e4_f64.powf(2.0 * pair as f64 / size as f64)).sin_cos();
                    let (a, b) = (head * size + pair, head * size + pair + size / 2);
                    (x[a], x[b]) = (x[a] * cos - x[b] * sin, x[a] * sin + x[b] * cos);
                }
                x
            };
            x = get("model.embed_tokens", "weight").unwrap()[token as usize * hidden..][..hidden].to_vec();
            for (layer, seen) in seen.iter_mut().enumerate() {
                let name = |part: &str| format!("model.layers.{layer}.{part}");
                let normed = norm(&name("input_layernorm"), &x);
                let [query, key, value] =
                    ["q", "k", "v"].map(|p| linear(&name(&format!("self_attn.{p}_proj")), &normed));
                seen.push((rotate(key), value));
                let mut attended = vec![0.0; heads * size];
                for (head, (query, output)) in rotate(query).chunks(size).zip(attended.chunks_mut(size)).enumerate() {
                    let at = head / (heads / kv_heads) * size;
                    let weight = |key: &[f64]| (dot(query, &key[at..]) / (size as f64).sqrt()).exp();
                    let total: f64 = seen.iter().map(|(key, _)| weight(key)).sum();
                    for (key, value) in seen.iter() {
                        add(output, &value[at..], weight(key) / total);
                    }
                }
                add(&mut x, &linear(&name("self_attn.o_proj"), &attended), 1.0);
                let normed = norm(&name("post_attention_layernorm"), &x);
                let (gate, up) = (linear(&name("mlp.gate_proj"), &normed), linear(&name("mlp.up_proj"), &normed));
                let activated: Vec<f64> =
                    gate.iter().zip(up).map(|(gate, up)| gate / (1.0 + (-gate).exp()) * up).collect();
                add(&mut x, &linear(&name("mlp.down_proj"), &activated), 1.0);
            }
        }
        let output = if self.config.tied_output { "model.embed_tokens" } else { "lm_head" };
        linear(output, &norm("model.norm", &x)).into_iter().map(|logit| logit as f32).collect()
    }
}
