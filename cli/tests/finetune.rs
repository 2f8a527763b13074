//! `throwline finetune` on a tiny seeded model. `finetune/tests` checks its arithmetic.

#![cfg(unix)]

use serde_json::{Value, json};
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use throwline_core::progress::Silent;
use throwline_model::ModelSource;

const MODEL: &str = "../model/tests/reference/qwen2/model";
const ADAPTER: &str = "adapter_model.safetensors";
const CHECKPOINT: &str = "checkpoint.safetensors";

/// A folder with a data set of eight rows to train on and two to validate on.
struct Bench(tempfile::TempDir);

impl Bench {
    fn new() -> Self {
        let bench = Self(tempfile::tempdir().unwrap());
        fs::write(bench.path("data.jsonl"), "").unwrap();
        for number in 0..10 {
            let (instruction, split) = (format!("Test parse({number})"), if number < 8 { "train" } else { "valid" });
            bench.add(json!({"instruction": instruction, "output": format!("parse({number});"), "split": split}));
        }
        bench
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn add(&self, row: impl std::fmt::Display) {
        let rows = fs::read_to_string(self.path("data.jsonl")).unwrap();
        fs::write(self.path("data.jsonl"), format!("{rows}{row}\n")).unwrap();
    }

    fn command(&self, out: &str, options: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_throwline"));
        command.args(["finetune", "--model", MODEL, "--device", "cpu", "--accumulate", "2"]);
        command.args(if !options.contains("--warmup") { Some("--warmup=1") } else { None });
        command.arg("--data").arg(self.path("data.jsonl")).arg("--out").arg(self.path(out));
        command.args(options.split_whitespace());
        command
    }

    /// Gives the summary and the progress.
    #[track_caller]
    fn train(&self, out: &str, options: &str) -> (Value, String) {
        let output = self.command(out, options).arg("--json").output().unwrap();
        let progress = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{progress}");
        (serde_json::from_slice(&output.stdout).unwrap(), progress)
    }

    #[track_caller]
    fn refuses(&self, out: &str, options: &str, cause: &str) {
        let output = self.command(out, options).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && message.contains(cause), "{}: {message}", output.status);
    }

    fn read(&self, out: &str, file: &str) -> Vec<u8> {
        fs::read(self.path(out).join(file)).unwrap()
    }

    fn history(&self, out: &str) -> Value {
        serde_json::from_slice(&self.read(out, "history.json")).unwrap()
    }

    fn loads(&self, out: &str) -> bool {
        ModelSource::locate(None, self.path(out).to_str(), &Silent).is_ok()
    }
}

#[test]
fn a_run_lowers_the_loss_and_leaves_an_adapter_curves_and_a_merged_model() {
    let bench = Bench::new();
    bench.add(json!({"instruction": "long ".repeat(100), "output": "x", "split": "train"}));
    let options = format!("--learning-rate 0.01 --max-tokens 100 --merged {}", bench.path("merged").display());

    let (summary, progress) = bench.train("out", &options);

    let counts = ["train_examples", "valid_examples", "steps", "too_long"].map(|key| summary[key].clone());
    assert_eq!(counts, [json!(8), json!(2), json!(12), json!([11])]);
    assert!(summary["validation_loss"].as_f64().unwrap() < 0.7 * summary["base_validation_loss"].as_f64().unwrap());
    assert!(progress.contains("1 row(s) have more than 100 tokens") && progress.contains(" left\n"), "{progress}");
    assert!(bench.loads("out") && ModelSource::locate(bench.path("merged").to_str(), None, &Silent).is_ok());
    assert_eq!(String::from_utf8(bench.read("out", "curves.svg")).unwrap().matches("<polyline").count(), 2);

    let adapter = bench.read("out", ADAPTER);
    fs::remove_file(bench.path("out").join(ADAPTER)).unwrap();
    assert_eq!(bench.train("out", &options).0["resumed_from"], 12);
    assert!(bench.read("out", ADAPTER) == adapter, "a finished run gives its adapter again");
}

#[test]
fn the_adapter_with_the_lowest_validation_loss_is_kept() {
    let bench = Bench::new();
    bench.add(json!({"instruction": "Test", "output": "Quite unlike THE OTHERS, #@!".repeat(9), "split": "valid"}));
    // Within the warm-up, a shorter run takes the same first steps.
    let options = "--warmup 12 --learning-rate 0.03 --validate-every 1";
    let train = |out: &str, steps: &str| bench.train(out, &format!("{options} --max-steps {steps}")).0;

    let summary = train("long", "12");

    let history = bench.history("long");
    let losses = history["validations"].as_array().unwrap()[1..].iter().map(|seen| seen["loss"].as_f64().unwrap());
    assert_eq!(summary["validation_loss"].as_f64(), losses.min_by(f64::total_cmp));
    assert_ne!(summary["adapter_step"], 12);
    train("short", &summary["adapter_step"].to_string());
    assert!(bench.read("long", ADAPTER) == bench.read("short", ADAPTER));
    assert!(bench.read("short/last", ADAPTER) == bench.read("short", ADAPTER));
    assert!(bench.loads("long/last") && bench.read("long/last", ADAPTER) != bench.read("long", ADAPTER));
}

#[test]
fn a_run_that_is_killed_and_resumed_ends_with_the_same_weights() {
    const OPTIONS: &str = "--epochs 10 --learning-rate 0.001 --validate-every 5 --checkpoint-every 3";
    let bench = Bench::new();
    let killed_midway = |out: &String| {
        let mut child = bench.command(out, OPTIONS).stderr(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().starts_with("Step 10 of 40: validation")));
        child.kill().unwrap();
        child.wait().unwrap();
        bench.history(out)["steps"].as_array().unwrap().len() < 35
    };
    // On a busy machine a run can end before the signal arrives.
    let out = (0..10).map(|attempt| format!("killed-{attempt}")).find(killed_midway).unwrap();
    assert!(bench.loads(&out));

    let (resumed, _) = bench.train(&out, &format!("{OPTIONS} --gradient-checkpointing --jobs 1"));
    bench.train("whole", OPTIONS);

    assert!((6..40).contains(&resumed["resumed_from"].as_u64().unwrap()), "{resumed}");
    assert!(bench.read(&out, ADAPTER) == bench.read("whole", ADAPTER));
    // After its header, a checkpoint is the last weights, the optimiser's moments and the best weights.
    let tensors = |out: &str| {
        let bytes = bench.read(out, CHECKPOINT);
        bytes[8 + u64::from_le_bytes(bytes[..8].try_into().unwrap()) as usize..].to_vec()
    };
    assert!(tensors(&out) == tensors("whole"));
}

#[test]
fn a_run_that_diverges_stops_and_keeps_its_last_good_checkpoint() {
    for (precision, every) in [("q8", 1), ("q8", 9), ("f32", 1), ("f32", 9)] {
        let bench = Bench::new();
        let options =
            format!("--learning-rate 1e30 --checkpoint-every 1 --precision {precision} --validate-every {every}");
        bench.refuses("out", &options, "loss is not finite after 2 step(s)");
        // The warm-up's first step has the rate 0.
        assert_eq!(bench.history("out")["steps"].as_array().unwrap().len(), 1);
        let checkpoint = bench.read("out", CHECKPOINT);
        assert!(bench.loads("out"));
        bench.refuses("out", &options, "not finite");
        assert!(bench.read("out", CHECKPOINT) == checkpoint);
    }
}

#[test]
fn a_folder_is_resumed_only_by_its_own_run() {
    let bench = Bench::new();
    bench.train("out", "--epochs 1");
    let checkpoint = bench.read("out", CHECKPOINT);
    bench.refuses("out", "--epochs 2 --rank 4", "that run had --epochs 1, not 2, and --rank 32, not 4");
    bench.refuses("out", "--epochs 1 --precision f32", "--precision q8");

    let lock = fs::File::open(bench.path("out/.lock")).unwrap();
    lock.lock().unwrap();
    bench.refuses("out", "--epochs 1", "another run is training there");
    lock.unlock().unwrap();

    bench.add(json!({"instruction": "More", "output": "x"}));
    bench.refuses("out", "--epochs 1", "other examples in --data");
    assert!(bench.read("out", CHECKPOINT) == checkpoint);
    for kept in [0, 20, checkpoint.len() / 2] {
        fs::write(bench.path("out").join(CHECKPOINT), &checkpoint[..kept]).unwrap();
        bench.refuses("out", "--epochs 1", "damaged");
    }
    fs::remove_file(bench.path("out").join(CHECKPOINT)).unwrap();
    bench.refuses("out", "--epochs 1", "no checkpoint to resume from");
}

#[test]
fn bad_input_is_refused_before_anything_is_written() {
    let bench = Bench::new();
    for (options, cause) in [
        ("--max-tokens 5", "no row to train on: 10 row(s) have more than 5 tokens"),
        ("--rank 0", "--rank"),
        ("--dropout 1", "below 1"),
        ("--learning-rate NaN", "above 0"),
        ("--precision f16", "q8 or f32"),
        ("--format html", "no such format"),
        ("--adapter some/adapter", "no --adapter"),
        (&format!("--merged {}", bench.0.path().display()), "in use for something else"),
        (&format!("--merged {}", bench.path("out").display()), "in use for something else"),
    ] {
        bench.refuses("out", options, cause);
    }
    bench.refuses("data.jsonl", "", "give another --out");
    bench.add(r#"{"instruction": "no answer"}"#);
    bench.refuses("out", "", "line 11");
    assert!(!bench.path("out").exists());
}
