use super::*;
use crate::ModelSource;
use crate::testing::{TinyModel, assert_close, backends};
use candle_core::DType;
use candle_core::quantized::GgmlDType::{F16, Q4_0, Q4_1, Q5_0, Q8_0};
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
fn replies_keep_their_own_history_while_they_fork_go_back_and_leave() {
    let model = TinyModel::new("qwen2");
    let prompt = tokens(0, 21);
    for backend in backends() {
        let (mut network, mut random) = (model.network(backend.clone()), fastrand::Rng::with_seed(5));
        network.read_prompt(&prompt).unwrap();
        let (mut replies, mut logits) = (vec![Vec::new()], Vec::new());
        // Enough to cross pages, to grow candle's cache and to have it drop dead slots.
        for step in 0..60 {
            let fork = |_| {
                let parent = random.usize(..replies.len());
                let length = replies[parent].len().saturating_sub(random.usize(..2));
                (Fork { parent, length }, tokens(random.u64(..), random.usize(1..5)))
            };
            let forks: Vec<_> = (0..4 + step % 5).map(fork).collect();
            let rows = network.extend(&forks).unwrap();
            replies = forks.iter().map(|(fork, more)| [&replies[fork.parent][..fork.length], more].concat()).collect();
            let mut rows = rows.chunks(model.config.vocabulary);
            logits = forks.iter().map(|(_, more)| rows.nth(more.len() - 1).unwrap().to_vec()).collect();
        }
        for (reply, logits) in replies.iter().zip(logits) {
            let whole = [prompt.as_slice(), reply].concat();
            let read = network.read_prompt(&whole).unwrap();
            match backend {
                Backend::Kernels(_) => assert_eq!(logits, read),
                Backend::Dense(_, DType::F32) => assert_close(&logits, &read, 1e-5),
                _ => assert_close(&logits, &read, ROUNDING),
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
            network.extend(&[(Fork { parent: 0, length: 0 }, vec![1, 2, 3])]).unwrap();
            assert_eq!(network.read_prompt(&prompt).unwrap(), fresh, "after sharing {shared} tokens");
        }
    }
}

#[test]
fn gguf_files_give_the_logits_of_their_safetensors() {
    let prompt = tokens(0, 40);
    for model in ["llama", "qwen2"].map(TinyModel::new) {
        for backend in backends() {
            for (dtype, tolerance) in [(F16, ROUNDING), (Q8_0, ROUNDING), (Q5_0, 0.2), (Q4_0, 0.4), (Q4_1, 0.4)] {
                let source = ModelSource::locate(model.write_gguf(dtype).to_str(), None, &Silent).unwrap();
                assert_eq!(source.config(), &model.config);
                let weights = Weights::convert(&source, &backend, model.path());
                let mut network = Network::new(source.config(), &weights.unwrap(), backend.clone()).unwrap();
                assert_close(&network.read_prompt(&prompt).unwrap(), &model.exact_logits(&prompt), tolerance);
            }
        }
    }
}
