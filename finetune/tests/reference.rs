//! Against what `peft` computed on PyTorch, as `reference/make.py` recorded it.

use candle_core::{DType, Device};
use serde::Deserialize;
use std::path::Path;
use throwline_core::completer::Chat;
use throwline_core::progress::Silent;
use throwline_finetune::{Descent, Measured, TrainingOptions};
use throwline_model::training::{Example, Learner, Lora, Numbers, Setup, Trained};
use throwline_model::{DeviceChoice, Hardware, LocalModel, ModelSource, Precision};

/// The second has biases, grouped heads and a tied output.
const CASES: [&str; 2] = ["code-llama", "qwen2"];
/// The last is the code that a GPU runs.
const EXACT: [Numbers; 2] = [Numbers::F32, Numbers::Candle(Device::Cpu, DType::F32)];

#[derive(Deserialize)]
struct Recorded {
    rank: usize,
    alpha: f32,
    learning_rate: f64,
    warmup: usize,
    clip: f64,
    steps: Vec<RecordedStep>,
    examples: Vec<RecordedExample>,
}

#[derive(Deserialize)]
struct RecordedStep {
    batch: Vec<usize>,
    loss: f64,
    norm: f64,
}

#[derive(Deserialize)]
struct RecordedExample {
    system: String,
    user: String,
    answer: String,
    tokens: Vec<u32>,
    answer_start: usize,
}

struct Case {
    name: &'static str,
    base: ModelSource,
    recorded: Recorded,
    lora: Lora,
    examples: Vec<Example>,
}

impl Case {
    fn new(name: &'static str) -> Self {
        let recorded: Recorded =
            serde_json::from_slice(&std::fs::read(format!("tests/reference/{name}.json")).unwrap()).unwrap();
        let base = ModelSource::locate(Some(&format!("../model/tests/reference/{name}/model")), None, &Silent).unwrap();
        let example = |seen: &RecordedExample| {
            let chat = Chat { system: seen.system.clone(), user: seen.user.clone(), reply_start: seen.answer.clone() };
            let example = base.example(&chat).unwrap();
            assert_eq!((&example.tokens, example.answer_start), (&seen.tokens, seen.answer_start), "{name}");
            example
        };
        let (examples, lora) = (
            recorded.examples.iter().map(example).collect(),
            Lora { rank: recorded.rank, alpha: recorded.alpha, dropout: 0.0 },
        );
        Self { name, base, recorded, lora, examples }
    }

    fn trained<'a>(&'a self, weights: &'a [f32]) -> Trained<'a> {
        Trained { base: &self.base, lora: self.lora, weights }
    }

    /// Each matrix of `start`, `gradient` or `end`, in our order.
    fn matrices(&self, kind: &str) -> Vec<Vec<f32>> {
        let file =
            candle_core::safetensors::load(format!("tests/reference/{}.safetensors", self.name), &Device::Cpu).unwrap();
        let ours = self.trained(&Learner::initial_weights(&self.base, self.lora, 0)).tensors();
        assert_eq!(3 * ours.len(), file.len());
        ours.iter()
            .map(|(name, ..)| file[&format!("{kind}/{name}")].flatten_all().unwrap().to_vec1().unwrap())
            .collect()
    }

    fn setup(&self) -> Setup {
        Setup { lora: self.lora, longest: self.examples[0].tokens.len(), activation_bytes: None, threads: None }
    }

    fn learner(&self, numbers: &Numbers, setup: Setup) -> Learner {
        let mut learner = Learner::load(&self.base, numbers, &setup, &Silent).unwrap();
        learner.set_adapter(&self.matrices("start").concat()).unwrap();
        learner
    }

    fn measure(&self, learner: &mut Learner, step: usize, dropout_seed: u64) -> Measured {
        let batch: Vec<&Example> = self.recorded.steps[step].batch.iter().map(|&index| &self.examples[index]).collect();
        Measured::over(&batch, learner, dropout_seed, |_| ()).unwrap()
    }

    /// The largest difference in any matrix, as a share of that matrix's largest number.
    fn error(&self, mut ours: &[f32], kind: &str) -> f32 {
        let error = |theirs: Vec<f32>| {
            let ours = ours.split_off(..theirs.len()).unwrap();
            largest(ours.iter().zip(&theirs).map(|(a, b)| a - b)) / largest(theirs.iter().copied())
        };
        largest(self.matrices(kind).into_iter().map(error))
    }
}

fn largest(numbers: impl Iterator<Item = f32>) -> f32 {
    numbers.map(f32::abs).max_by(f32::total_cmp).unwrap()
}

fn dot(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(a, b)| f64::from(a * b)).sum()
}

fn cosine(a: &[f32], b: &[f32]) -> f64 {
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

#[test]
fn losses_gradients_and_the_weights_after_five_steps_are_within_a_thousandth() {
    for case in CASES.map(Case::new) {
        let Recorded { learning_rate, warmup, clip, ref steps, .. } = case.recorded;
        assert!(steps.iter().any(|step| step.norm > clip), "nothing is clipped");
        assert!(case.error(&case.matrices("start").concat(), "end") > 0.1, "the steps do nothing");
        let recipe = TrainingOptions { learning_rate, warmup, ..TrainingOptions::PAPER };
        for (numbers, activation_bytes) in EXACT.iter().flat_map(|numbers| [(numbers, None), (numbers, Some(0))]) {
            let mut learner = case.learner(numbers, Setup { activation_bytes, ..case.setup() });
            assert_eq!(learner.recomputed_layers(100), if activation_bytes.is_some() { 2 } else { 0 });
            let (mut descent, mut errors) = (Descent::new(case.matrices("start").concat()), [0.0; 3]);
            for (done, step) in steps.iter().enumerate() {
                let measured = case.measure(&mut learner, done, 0);
                errors[0] = largest(
                    [errors[0], (measured.loss - step.loss) as f32, (measured.norm - step.norm) as f32].into_iter(),
                );
                if done == 0 {
                    errors[1] = case.error(&measured.gradients, "gradient");
                }
                descent.step(&measured, recipe.rate(done, steps.len()), clip);
                learner.set_adapter(&descent.weights).unwrap();
            }
            errors[2] = case.error(&descent.weights, "end");
            println!("{} {numbers:?}: losses and norms, gradients, weights: {errors:?}", case.name);
            assert!(errors.iter().all(|error| *error < 1e-3), "{} {numbers:?}: {errors:?}", case.name);
        }
    }
}

/// No CPU computes in bf16 with candle, so f16 stands in for a GPU's mix of 16 and 32 bits.
#[test]
fn fewer_bits_give_nearly_the_same_gradients() {
    for case in CASES.map(Case::new) {
        for numbers in [Numbers::Q8, Numbers::Candle(Device::Cpu, DType::F16)] {
            let measured = case.measure(&mut case.learner(&numbers, case.setup()), 0, 0);
            let likeness = cosine(&measured.gradients, &case.matrices("gradient").concat());
            let (step, name) = (&case.recorded.steps[0], case.name);
            println!("{name} {numbers:?}: {likeness}");
            assert!(
                likeness > 0.99 && (measured.norm / step.norm - 1.0).abs() < 0.03,
                "{name} {numbers:?}: {likeness}"
            );
            assert!((measured.loss - step.loss).abs() < 0.02, "{name} {numbers:?}: {}", measured.loss);
        }
    }
}

#[test]
fn with_dropout_the_gradient_is_still_the_slope_of_the_loss() {
    let case = Case::new("qwen2");
    let setup = Setup { lora: Lora { dropout: 0.3, ..case.lora }, ..case.setup() };
    for numbers in &EXACT {
        let mut learner = case.learner(numbers, setup);
        let measured = case.measure(&mut learner, 1, 7);
        assert_ne!(measured.loss, case.measure(&mut learner, 1, 8).loss);
        let example = &case.examples[2];
        assert_eq!(
            learner.loss(example),
            case.learner(numbers, case.setup()).loss(example),
            "validation drops nothing"
        );

        let stride = 0.01 / measured.norm;
        let [behind, ahead] = [-stride, stride].map(|stride| {
            let start = case.matrices("start").concat();
            let moved: Vec<f32> =
                start.iter().zip(&measured.gradients).map(|(weight, slope)| weight + stride as f32 * slope).collect();
            learner.set_adapter(&moved).unwrap();
            case.measure(&mut learner, 1, 7).loss
        });
        let slope = (ahead - behind) / 0.02;
        assert!((slope / measured.norm - 1.0).abs() < 2e-3, "{numbers:?}: {slope} and {}", measured.norm);
    }
}

#[test]
fn recomputing_and_the_number_of_threads_change_no_bit() {
    let case = Case::new("qwen2");
    let setup = Setup { lora: Lora { dropout: 0.3, ..case.lora }, ..case.setup() };
    for numbers in [Numbers::F32, Numbers::Q8] {
        let gradients =
            [(None, 1, 0), (Some(1_200_000), 2, 1), (Some(0), 3, 2)].map(|(activation_bytes, threads, recomputed)| {
                let mut learner = case.learner(&numbers, Setup { activation_bytes, threads: Some(threads), ..setup });
                assert_eq!(learner.recomputed_layers(setup.longest), recomputed);
                case.measure(&mut learner, 0, 7).gradients
            });
        assert!(gradients.iter().all(|each| *each == gradients[0]), "{numbers:?}");
    }
}

/// Training and inference each have their own forward pass. This ties the two.
#[test]
fn inference_gives_the_same_loss_with_the_saved_adapter_and_with_the_merged_model() {
    let inferred = |model: &Path, adapter: Option<&Path>, example: &Example| {
        let source = ModelSource::locate(model.to_str(), adapter.and_then(Path::to_str), &Silent).unwrap();
        let mut model =
            LocalModel::load(&source, Hardware { device: DeviceChoice::Cpu, precision: Precision::F32 }, &Silent)
                .unwrap();
        let rows = model.logits(&example.tokens[..example.answer_start], example.answer()).unwrap();
        let loss = |(row, &token): (&Vec<f32>, &u32)| {
            row.iter().map(|logit| logit.exp()).sum::<f32>().ln() - row[token as usize]
        };
        f64::from(rows.iter().zip(example.answer()).map(loss).sum::<f32>()) / example.answer().len() as f64
    };
    for case in CASES.map(Case::new) {
        let (folder, weights, example) =
            (tempfile::tempdir().unwrap(), case.matrices("end").concat(), &case.examples[2]);
        let (base, adapter, merged) = (case.base.name(), folder.path().join("adapter"), folder.path().join("merged"));
        case.trained(&weights).save(&adapter, &base).unwrap();
        case.trained(&weights).save_merged(&merged, &Silent).unwrap();
        let mut learner = case.learner(&Numbers::F32, case.setup());
        learner.set_adapter(&weights).unwrap();
        let trained = learner.loss(example).unwrap() / example.answer().len() as f64;

        assert!((inferred(base.as_ref(), Some(&adapter), example) - trained).abs() < 1e-4, "{}", case.name);
        assert!((inferred(&merged, None, example) - trained).abs() < 1e-4, "{}", case.name);
        assert!((inferred(base.as_ref(), None, example) - trained).abs() > 0.2, "{}'s adapter does nothing", case.name);
    }
}
