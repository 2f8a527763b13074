//! A GGUF file's header, translated into the terms of `transformers`.

use super::{NO_TEMPLATE, gguf_tokenizer};
use crate::config::{Config, TensorSpec};
use crate::text::{ChatTemplate, TextFormat};
use crate::weights::{Checkpoint, Stored};
use candle_core::quantized::gguf_file::{self, Content};
use serde_json::{Value, json};
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

const ROPE_DIVISORS: &str = "rope_freqs.weight";

/// An error is a cause, without the model's name.
pub fn read(path: &Path) -> Result<(Config, TextFormat, Checkpoint), String> {
    let mut file = BufReader::new(File::open(path).map_err(|cause| cause.to_string())?);
    let content = Content::read(&mut file).map_err(|cause| {
        format!("it is not a GGUF file that throwline can read ({})", cause.to_string().lines().next().unwrap_or(""))
    })?;
    let metadata: Value = content.metadata.iter().map(|(key, value)| (key.as_str(), to_json(value))).collect();
    let mut config = Config::from_json(&config_json(&metadata, &content))?;

    let mut checkpoint = Checkpoint::default();
    for (name, tensor) in &content.tensor_infos {
        let rotated = name.ends_with("attn_q.weight") || name.ends_with("attn_k.weight");
        let stored = Stored {
            file: path.to_owned(),
            offset: content.tensor_data_offset.saturating_add(tensor.offset),
            dtype: tensor.ggml_dtype,
            dims: tensor.shape.dims().to_vec(),
            interleaved_heads: if rotated && metadata["general.architecture"] == "llama" {
                Some(config.head_size)
            } else {
                None
            },
        };
        checkpoint.0.insert(transformers_name(name).unwrap_or_else(|| name.clone()), stored);
    }
    // Llama 3's RoPE scaling comes as a tensor.
    if checkpoint.0.contains_key(ROPE_DIVISORS) {
        let spec = TensorSpec { name: ROPE_DIVISORS.into(), dims: vec![config.head_size / 2] };
        let divisors = checkpoint.get(&spec).and_then(|stored| stored.read_floats(0..1)).map_err(|e| e.to_string())?;
        for (frequency, divisor) in config.rope_frequencies.iter_mut().zip(divisors) {
            *frequency /= f64::from(divisor);
        }
    }

    let token = |key: &str| {
        let id = metadata[format!("tokenizer.ggml.{key}_token_id")].as_u64()?;
        metadata["tokenizer.ggml.tokens"][id as usize].as_str()
    };
    let template = metadata["tokenizer.chat_template"].as_str().ok_or(NO_TEMPLATE)?;
    let template = ChatTemplate::new(template.to_owned(), token("bos").unwrap_or(""), token("eos").unwrap_or(""))?;
    let format = TextFormat::new(gguf_tokenizer::build(&metadata)?, template, &config)?;
    Ok((config, format, checkpoint))
}

fn config_json(metadata: &Value, content: &Content) -> Value {
    let family = metadata["general.architecture"].as_str().unwrap_or("not stated");
    let setting = |key: &str| &metadata[format!("{family}.{key}")];
    json!({
        "model_type": family,
        "vocab_size": content.tensor_infos.get("token_embd.weight").and_then(|tensor| tensor.shape.dims().first()),
        "hidden_size": setting("embedding_length"),
        "intermediate_size": setting("feed_forward_length"),
        "num_hidden_layers": setting("block_count"),
        "num_attention_heads": setting("attention.head_count"),
        "num_key_value_heads": setting("attention.head_count_kv"),
        "head_dim": setting("attention.key_length"),
        "max_position_embeddings": setting("context_length"),
        "rms_norm_eps": setting("attention.layer_norm_rms_epsilon"),
        "rope_theta": setting("rope.freq_base"),
        "rope_scaling": {"type": setting("rope.scaling.type"), "factor": setting("rope.scaling.factor")},
        "attention_bias": family == "llama" && content.tensor_infos.contains_key("blk.0.attn_q.bias"),
        "tie_word_embeddings": !content.tensor_infos.contains_key("output.weight"),
        "eos_token_id": [metadata["tokenizer.ggml.eos_token_id"], metadata["tokenizer.ggml.eot_token_id"]],
    })
}

fn transformers_name(gguf_name: &str) -> Option<String> {
    let (module, kind) = gguf_name.rsplit_once('.')?;
    let module = match module {
        "token_embd" => "model.embed_tokens".to_owned(),
        "output_norm" => "model.norm".to_owned(),
        "output" => "lm_head".to_owned(),
        _ => {
            let (layer, part) = module.strip_prefix("blk.")?.split_once('.')?;
            let part = match part {
                "attn_norm" => "input_layernorm",
                "attn_q" => "self_attn.q_proj",
                "attn_k" => "self_attn.k_proj",
                "attn_v" => "self_attn.v_proj",
                "attn_output" => "self_attn.o_proj",
                "ffn_norm" => "post_attention_layernorm",
                "ffn_gate" => "mlp.gate_proj",
                "ffn_up" => "mlp.up_proj",
                "ffn_down" => "mlp.down_proj",
                _ => return None,
            };
            format!("model.layers.{layer}.{part}")
        }
    };
    Some(format!("{module}.{kind}"))
}

fn to_json(value: &gguf_file::Value) -> Value {
    use gguf_file::Value::*;
    match value {
        U8(number) => json!(number),
        I8(number) => json!(number),
        U16(number) => json!(number),
        I16(number) => json!(number),
        U32(number) => json!(number),
        I32(number) => json!(number),
        U64(number) => json!(number),
        I64(number) => json!(number),
        F32(number) => json!(number),
        F64(number) => json!(number),
        Bool(flag) => json!(flag),
        String(text) => json!(text),
        Array(values) => values.iter().map(to_json).collect(),
    }
}
