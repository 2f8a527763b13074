//! Against what `transformers` and `peft` computed, as `reference/make.py` recorded it.

use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};
use throwline_core::completer::Chat;
use throwline_core::progress::Silent;
use throwline_core::{Error, Result};
use throwline_model::{DeviceChoice, Hardware, LocalModel, ModelSource, Precision};

const CASES: [&str; 4] = ["code-llama", "llama3", "qwen2", "smollm2"];

fn folder(case: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reference").join(case)
}

fn locate(case: &str, adapter: Option<&Path>) -> Result<ModelSource> {
    let own = folder(case).join("model");
    let model = if own.exists() { own.to_str() } else { Some("HuggingFaceTB/SmolLM2-135M-Instruct") };
    ModelSource::locate(model, adapter.and_then(Path::to_str), &Silent)
}

fn read_json(path: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn tokens(chat: &Value) -> Vec<u32> {
    serde_json::from_value(chat["tokens"].clone()).unwrap()
}

/// Ours and theirs, for the base and then with the adapter.
fn logits(case: &str, precision: Precision) -> [[Vec<f32>; 2]; 2] {
    let recorded = read_json(folder(case).join("chats.json"));
    let (tokens, stride) = (tokens(&recorded["chats"][0]), recorded["stride"].as_u64().unwrap() as usize);
    let expected = candle_core::safetensors::load(folder(case).join("logits.safetensors"), &candle_core::Device::Cpu);
    let expected = expected.unwrap();
    [("base", None), ("adapted", Some(folder(case).join("adapter")))].map(|(name, adapter)| {
        let (source, hardware) =
            (locate(case, adapter.as_deref()).unwrap(), Hardware { device: DeviceChoice::Cpu, precision });
        let (prompt, reply) = tokens.split_at(tokens.len() - 2);
        let rows = LocalModel::load(&source, hardware, &Silent).unwrap().logits(prompt, reply).unwrap();
        let ours = rows.into_iter().flat_map(|row| row.into_iter().step_by(stride)).collect();
        [ours, expected[name].flatten_all().unwrap().to_vec1().unwrap()]
    })
}

fn differences<'a>(a: &'a [f32], b: &'a [f32]) -> impl Iterator<Item = f32> {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs())
}

#[test]
fn chats_get_the_same_text_and_tokens() {
    for case in CASES {
        let source = locate(case, None).unwrap();
        for recorded in read_json(folder(case).join("chats.json"))["chats"].as_array().unwrap() {
            let [system, user, reply_start, text] =
                ["system", "user", "reply_start", "text"].map(|key| recorded[key].as_str().unwrap().to_owned());
            let chat = Chat { system, user, reply_start };
            assert_eq!(source.chat_format().render(&chat).unwrap(), text, "{case}");
            assert_eq!(source.chat_tokens(&chat).unwrap(), tokens(recorded), "{case}");
        }
    }
}

#[test]
fn unquantised_logits_are_within_a_thousandth_with_and_without_an_adapter() {
    for case in CASES {
        let [base, adapted] = logits(case, Precision::F32);
        for [ours, theirs] in [&base, &adapted] {
            let worst = differences(ours, theirs).max_by(f32::total_cmp).unwrap();
            println!("{case}: {worst:e}");
            assert!(worst < 1e-3, "{case}: {worst}");
        }
        assert!(differences(&base[1], &adapted[1]).any(|effect| effect > 0.1), "{case}'s adapter does nothing");
    }
}

#[test]
fn an_adapter_has_its_effect_on_a_quantised_base() {
    for case in CASES {
        // What is added to all of a row's logits changes no odds.
        let centred = |rows: Vec<f32>| -> Vec<f32> {
            let centre = |row: &[f32]| {
                let mean = row.iter().sum::<f32>() / row.len() as f32;
                row.iter().map(|logit| logit - mean).collect::<Vec<_>>()
            };
            rows.chunks(rows.len() / 3).flat_map(centre).collect()
        };
        let [[_, base], [ours, theirs]] = logits(case, Precision::Q8).map(|pair| pair.map(centred));
        let (error, effect): (f32, f32) = (differences(&ours, &theirs).sum(), differences(&base, &theirs).sum());
        assert!(error < effect / 3.0, "{case}: {error} of {effect}");
    }
}

#[track_caller]
fn assert_refused(source: Result<ModelSource>, cause: &str) {
    let Err(Error::Input(message)) = source else { panic!("no refusal for: {cause}") };
    assert!(message.contains(cause), "{message}");
}

#[test]
fn an_adapter_brings_its_base_and_another_base_is_refused_with_the_numbers() {
    let adapter = |case: &str| folder(case).join("adapter");
    let alone = |case: &str| ModelSource::locate(None, adapter(case).to_str(), &Silent);
    assert!(alone("smollm2").unwrap().name().starts_with("HuggingFaceTB/SmolLM2-135M-Instruct with "));
    assert_refused(alone("qwen2"), "does not name its base");
    assert_refused(locate("qwen2", Some(&adapter("smollm2"))), "it has 29 layers and the model 2");
    assert_refused(locate("smollm2", Some(&adapter("llama3"))), "it has 2 layers and the model 30");
    assert_refused(locate("qwen2", Some(&adapter("code-llama"))), "v_proj is [64, 64] and the model's [32, 64]");
}

#[test]
fn an_adapter_that_is_damaged_or_more_than_lora_is_refused() {
    for (case, weights) in [("qwen2", "adapter_model.safetensors"), ("code-llama", "adapter_model.bin")] {
        let (original, copy) = (folder(case).join("adapter"), tempfile::tempdir().unwrap());
        let (settings, bytes) =
            (read_json(original.join("adapter_config.json")), fs::read(original.join(weights)).unwrap());
        let refused = |cause: &str| assert_refused(locate(case, Some(copy.path())), cause);
        refused("no adapter_config.json");
        fs::write(copy.path().join(weights), &bytes).unwrap();
        for (key, value, cause) in [
            ("peft_type", json!("IA3"), "IA3"),
            ("use_dora", json!(true), "use_dora"),
            ("modules_to_save", json!(["lm_head"]), "modules_to_save"),
            ("init_lora_weights", json!("pissa"), "pissa"),
            ("lora_alpha", json!("big"), "lora_alpha"),
        ] {
            let mut changed = settings.clone();
            changed[key] = value;
            fs::write(copy.path().join("adapter_config.json"), changed.to_string()).unwrap();
            refused(cause);
        }
        fs::write(copy.path().join("adapter_config.json"), settings.to_string()).unwrap();
        for kept in [0, 20, bytes.len() / 2] {
            fs::write(copy.path().join(weights), &bytes[..kept]).unwrap();
            refused("damaged");
        }
    }
}
