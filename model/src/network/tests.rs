use super::*;
use crate::ModelSource;
use crate::testing::{TinyModel, assert_close, backends};
use candle_core::quantized::GgmlDType;
use throwline_core::progress::Silent;

/// What 8-bit weights and activations cost a tiny model. A wrong mask or position costs far more.
const ROUNDING: f32 = 0.06;

fn tokens(seed: u64, count: usize) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| random.u32(..260)).collect()
}

#[test]
fn every_backend_matches_the_exact_forward_pass() {
    for model in ["llama", "qwen2"].map(TinyModel::new) {
        for backend in backends() {
            let mut network = model.network(backend);
            for prompt in [1, 3, 64, 131].map(|length| tokens(length as u64, length)) {
                assert_close(&network.read_prompt(&prompt).unwrap(), &model.exact_logits(&prompt), ROUNDING);
            }
        }
    }
}

#[test]
fn replies_keep_their_own_history_while_others_leave_the_batch() {
    let model = TinyModel::new("qwen2");
    let prompt = tokens(0, 21);
    for backend in backends() {
        let mut network = model.network(backend.clone());
        let mut replies: Vec<Vec<u32>> = (1..=5).map(|seed| tokens(seed, 70)).collect();
        network.read_prompt(&prompt).unwrap();
        let mut logits = Vec::new();
        for step in 0..70 {
            if step == 9 {
                network.keep_replies(&[1, 2, 4]).unwrap();
                replies = [1, 2, 4].map(|row| replies[row].clone()).into();
            }
            logits = network.extend_replies(&replies.iter().map(|reply| reply[step]).collect::<Vec<_>>()).unwrap();
        }
        for (reply, logits) in replies.iter().zip(logits.chunks(model.config.vocabulary)) {
            let whole = [prompt.as_slice(), reply].concat();
            assert_close(logits, &model.exact_logits(&whole), ROUNDING);
            if matches!(backend, Backend::Kernels(_)) {
                assert_eq!(logits, network.read_prompt(&whole).unwrap());
            }
        }
    }
}

#[test]
fn a_prompts_logits_do_not_depend_on_what_was_read_before() {
    let model = TinyModel::new("llama");
    let prompt = tokens(0, 150);
    for backend in backends() {
        let mut network = model.network(backend);
        let fresh = network.read_prompt(&prompt).unwrap();
        for (shared, more) in [(0, 30), (1, 0), (63, 40), (64, 0), (129, 100), (149, 1), (150, 0), (150, 9)] {
            network.read_prompt(&[&prompt[..shared], &tokens(1, more)].concat()).unwrap();
            network.extend_replies(&[1, 2, 3]).unwrap();
            assert_eq!(network.read_prompt(&prompt).unwrap(), fresh, "after sharing {shared} tokens");
        }
    }
}

#[test]
fn gguf_files_give_the_logits_of_their_safetensors() {
    let prompt = tokens(0, 40);
    for model in ["llama", "qwen2"].map(TinyModel::new) {
        for backend in backends() {
            for (dtype, tolerance) in [(GgmlDType::F16, ROUNDING), (GgmlDType::Q8_0, ROUNDING), (GgmlDType::Q5_0, 0.2)]
            {
                let source = ModelSource::locate(model.write_gguf(dtype).to_str(), &Silent).unwrap();
                assert_eq!(source.config(), &model.config);
                let weights = match dtype {
                    // It runs as it is, so nothing goes into the user's cache.
                    GgmlDType::Q5_0 => Weights::load(&source, &backend, &Silent),
                    _ => Weights::convert(&source, &backend, model.path()),
                };
                let mut network = Network::new(source.config(), &weights.unwrap(), backend.clone()).unwrap();
                assert_close(&network.read_prompt(&prompt).unwrap(), &model.exact_logits(&prompt), tolerance);
            }
        }
    }
}
