//! What users stored with release 0.1.0 opens whole. The files in `fixtures/stored` are that release's own.

#![cfg(unix)]

use serde_json::Value;
use throwline_core::progress::Silent;
use throwline_testkit::served::Served;
use throwline_testkit::{TestProject, in_repository};

const TINY_MODEL: &str = "model/tests/reference/qwen2/model";

fn stored(part: &str) -> TestProject {
    TestProject::of(&format!("fixtures/stored/{part}"))
}

fn json_in(copy: &TestProject, file: &str) -> Value {
    serde_json::from_str(&copy.text(file)).unwrap()
}

/// `new` may have gained fields, and nothing else may differ.
#[track_caller]
fn assert_holds_all_of(new: &Value, old: &Value, path: &str) {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            for (name, old) in old {
                let new = new.get(name).unwrap_or_else(|| panic!("{path}.{name} is gone"));
                assert_holds_all_of(new, old, &format!("{path}.{name}"));
            }
        }
        (Value::Array(new), Value::Array(old)) => {
            assert_eq!(new.len(), old.len(), "{path}");
            for (at, (new, old)) in new.iter().zip(old).enumerate() {
                assert_holds_all_of(new, old, &format!("{path}[{at}]"));
            }
        }
        _ => assert_eq!(new, old, "{path}"),
    }
}

#[test]
fn a_report_is_merged_with_all_its_entries() {
    let copy = stored("");

    let merged = copy.report(&["merge", "report.json"]);

    let old = json_in(&copy, "report.json");
    assert_eq!(old["summary"]["generated"], 2);
    assert_holds_all_of(&merged["summary"], &old["summary"], "summary");
    assert_holds_all_of(&merged["throws"], &old["throws"], "throws");
}

#[test]
fn every_setting_is_read() {
    let settings = throwline_project::Settings::read(&stored("settings").root).unwrap();

    let chosen = throwline_generate::options::ChosenOptions::of_settings(&settings).unwrap().resolve();

    assert_eq!((chosen.seed, chosen.mutants, chosen.samples, chosen.repairs, chosen.tests.jobs), (7, 500, 16, 2, 2));
    assert_eq!((chosen.generators.len(), chosen.budget.unwrap().as_secs()), (2, 5400));
    assert_eq!((chosen.tests.test_limit.as_secs(), chosen.tests.candidate_limit.as_secs()), (60, 20));
    assert!(chosen.tests.preconditions && settings.ignore[0].path.matches("src/legacy/Old.java"));
    assert_eq!((settings.fail_under, settings.gates.check), (Some(80.0), Some(Vec::new())));
    assert_eq!((settings.modules[1].release, settings.modules[1].environment["MODE"].as_str()), (Some(11), "test"));
}

#[test]
fn a_sweep_is_served_with_its_report_and_edits() {
    const ID: &str = "d2442576a48d6a31";
    let copy = TestProject::with(&[("throwline.toml", "[[module]]\nsources = ['src']\ntests = ['test']")]);
    let old = json_in(&stored("sweeps"), &format!("{ID}.json"));
    copy.write(format!(".throwline/sweeps/{ID}.json"), old.to_string());

    let served = Served::start(&copy, &[]);

    assert_eq!((old["status"].as_str(), old["edits"].as_array().unwrap().len()), (Some("done"), 1));
    let sweep = served.ask(&format!("GET /v1/sweeps/{ID}")).json(200);
    assert_holds_all_of(&sweep, &old, "sweep");
    assert_eq!(sweep["report"]["gated"]["total"], old["report"]["summary"]["total"]);
}

#[test]
fn a_data_set_is_read_with_every_field() {
    let copy = stored("");

    let rows = throwline_dataset::read(&copy.root.join("rows.jsonl")).unwrap();

    throwline_dataset::write(&copy.root.join("again.jsonl"), &rows).unwrap();
    let lines = |file| Vec::from_iter(copy.text(file).lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert_eq!(rows.len(), 10);
    assert_holds_all_of(&lines("again.jsonl").into(), &lines("rows.jsonl").into(), "rows");
}

#[test]
fn training_goes_on_from_a_checkpoint_to_the_loss_that_the_release_reached() {
    let copy = stored("checkpoint");
    let model = in_repository(TINY_MODEL);
    // A checkpoint knows a local model by the paths and times of its files, which differ in each clone.
    let here = throwline_model::ModelSource::locate(model.to_str(), None, &Silent).unwrap().fingerprint().unwrap();
    let (mut checkpoint, there) = (copy.read("checkpoint.safetensors"), b"64c30aa529ffd0a7");
    let at = checkpoint.windows(there.len()).position(|bytes| bytes == there).unwrap();
    checkpoint[at..at + there.len()].copy_from_slice(here.as_bytes());
    copy.write("out/checkpoint.safetensors", checkpoint);
    let options = "finetune --device cpu --accumulate 2 --warmup 1 --rank 2 --epochs 10 --learning-rate 0.01";
    let mut arguments: Vec<&str> = options.split(' ').collect();
    arguments.extend(["--data", "short.jsonl", "--out", "out", "--model", model.to_str().unwrap()]);

    let progress = copy.run(&arguments).ended(0).stderr;

    assert!(progress.contains("Resuming"), "{progress}");
    let (new, old) = (json_in(&copy, "out/history.json"), json_in(&stored("adapter"), "history.json"));
    // The third step is the first that needs the stored weights, and the fourth the optimiser's moments.
    for step in 0..4 {
        let loss = |history: &Value| history["steps"][step]["loss"].as_f64().unwrap();
        assert!((loss(&new) - loss(&old)).abs() < 0.02, "step {step}: {} and {}", loss(&new), loss(&old));
    }
}

#[test]
fn an_adapter_gives_the_answer_that_it_was_trained_on() {
    let (model, adapter) = (in_repository(TINY_MODEL), in_repository("fixtures/stored/adapter"));
    let reply = |more: &[&str]| {
        let served =
            Served::start(&TestProject::empty("no project"), &[&["--model", model.to_str().unwrap()], more].concat());
        let chat = serde_json::json!({"messages": [{"role": "user", "content": "Test parse(3)"}], "temperature": 0, "max_tokens": 8});
        served.post("/v1/chat/completions", chat).json(200)["choices"][0]["message"]["content"].to_string()
    };

    let (plain, adapted) = (reply(&[]), reply(&["--adapter", adapter.to_str().unwrap()]));

    assert!(adapted.contains("pars") && !plain.contains("pars"), "{adapted} and {plain}");
}

#[test]
fn an_evaluation_gets_the_scores_that_it_had() {
    let copy = stored("");

    let scores = copy.report(&["eval", "--compare", "evaluation"]);

    assert_holds_all_of(&scores, &json_in(&copy, "evaluation/scores.json"), "scores");
}

#[test]
fn snapshots_show_their_changes_unless_those_were_accepted() {
    let copy = stored("snapshots");
    let diff = ["snapshot", "diff", "old.jsonl", "new.jsonl", "--format", "json"];

    let accepted = copy.run(&diff).ended(0).json();
    std::fs::remove_file(copy.root.join("throwline-accepted.json")).unwrap();
    let unaccepted = copy.run(&diff).ended(1).json();

    assert_eq!((&accepted["summary"]["changes"], &unaccepted["summary"]["changes"]), (&0.into(), &13.into()));
}

#[test]
fn inline_tests_pass_with_their_value_files_and_are_stripped_with_them() {
    let copy = stored("inline");
    copy.write("throwline.toml", "[[module]]\nsources = ['src/main/java']\ntests = ['src/test/java']");
    copy.write("src/test/java/.keep", "");
    let values = "src/test/inline-values/Tags-1b9f866eae50.json";

    let ran = copy.report(&["inline", "run", "--candidate-timeout", "120"]);
    let stripped = copy.report(&["inline", "strip"]);

    assert_eq!((&ran["summary"]["passed"], &ran["summary"]["failed"]), (&2.into(), &0.into()), "{ran:#}");
    assert!(stripped["deleted"].as_array().unwrap().contains(&values.into()), "{stripped:#}");
}
