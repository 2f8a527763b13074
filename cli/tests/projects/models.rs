//! Model servers, played by a mock, and what is refused about local models.

use super::{CART, Ran, TestProject};
use serde_json::{Value, json};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use throwline_testkit::mock_server::{self, Requests, Response, choices, refusal};

const KEY: &str = "sk-secret";
const ASK: [&str; 8] = ["--generators", "model", "--samples", "8", "--repairs", "0", "--format", "json"];

fn prompt(body: &Value) -> &str {
    body["messages"][1]["content"].as_str().unwrap()
}

fn is_about(body: &Value, message: &str) -> bool {
    prompt(body).lines().any(|line| line.ends_with("// <- the throw") && line.contains(message))
}

fn server(answer: impl Fn(&Value) -> Response + Send + Sync + 'static) -> (String, Requests) {
    mock_server::serve(json!([{"id": "coder"}]), answer)
}

fn ask(copy: &TestProject, url: &str, command: &[&str]) -> Ran {
    Ran::of(copy.command(&[command, &ASK, &["--model", url]].concat()).env("THROWLINE_API_KEY", KEY))
}

fn at(report: &Value, line: u32) -> &Value {
    report["throws"].as_array().unwrap().iter().find(|entry| entry["line"] == line).unwrap()
}

const WHOLE_CLASS: &str = r#"<think>Perhaps ```java
cart.add("", 1);
```</think>Add this to your pom:
```xml
<dependency/>
```
```
```
```java
import java.util.Date;
import org.junit.Test;
public class MyTest {
    private Cart basket;
    private final List<String> names = new ArrayList<>();
    @Before public void setUp() { basket = new Cart(); }
    private int none() { return names.size() + (int) new Date(0).getTime(); }
    @Test public void unrelated() { basket.pay(); }
    @Test public void rejectsZero() {
        Exception e = assertThrows(IllegalArgumentException.class, () -> basket.add("```", none()));
        assertEquals("wrong", e.getMessage());
    }
}
```
It checks the count."#;

#[test]
fn whole_replies_become_tests_that_need_nothing_new() {
    let copy = TestProject::of("fixtures/junit5");
    let (url, _) = server(|body| match () {
        _ if is_about(body, "positive") => choices([WHOLE_CLASS.to_owned()]),
        _ if is_about(body, "already paid") => choices([
            "import static org.mockito.Mockito.spy;\n@Test void a() { Cart c = spy(new Cart()); c.pay(); c.pay(); }"
                .into(),
        ]),
        _ if is_about(body, "no code") => {
            ("200 OK", json!({"choices": [{"message": {"content": null, "reasoning": "Hmm"}}]}).to_string())
        }
        _ => {
            choices(
                ["new Cart().add(\"a\", Integer.parseInt(\"key \" + System.getenv(\"THROWLINE_API_KEY\")));".into()],
            )
        }
    });
    let pom = copy.text("pom.xml");
    let report = ask(&copy, &url, &["sweep", "--write"]).ended(0).json();

    assert_eq!((&report["model"]["name"], &report["summary"]["generated"]), (&json!("coder"), &json!(1)), "{report:#}");
    assert!(at(&report, 14)["test"]["source"].as_str().unwrap().contains("() -> basket.add(\"```\", "), "{report:#}");
    let reason = |line| at(&report, line)["reason"].as_str().unwrap();
    assert!(reason(30).contains("did not compile"), "{}", reason(30));
    assert!(reason(38).contains("ran out of reply tokens"), "{}", reason(38));
    let log = copy.text(".throwline/attempts.log");
    assert!(log.contains("key null") && !log.contains(KEY), "{log}");
    assert_eq!((copy.maven_test(), copy.text("pom.xml")), (4 + 1, pom));
}

#[test]
fn a_prompt_that_the_server_finds_too_long_loses_context_but_not_its_throw_or_guard() {
    let copy = TestProject::of("fixtures/junit5");
    let (url, requests) = server(|body| match prompt(body).contains("A passing test") {
        true => refusal("400 Bad Request", "the request exceeds the available context size"),
        false => choices(["new Cart().add(\"tea\", 0);".to_owned()]),
    });
    let ran = ask(&copy, &url, &["generate", &format!("{CART}:14")]).ended(0);
    assert!(ran.stderr.contains("refused a prompt as too long"), "{}", ran.stderr);

    let requests = requests.lock().unwrap();
    let batches: Vec<&Value> = requests.iter().map(|(_, body)| body).filter(|body| body["n"] == 8).collect();
    assert!(batches.iter().all(|body| is_about(body, "positive") && prompt(body).contains("when: count <= 0")));
    let size = |body: &&Value| prompt(body).len() as u64 + body["max_tokens"].as_u64().unwrap();
    assert!(batches.len() > 1 && batches.iter().map(size).is_sorted_by(|a, b| a > b));
}

#[test]
fn a_sweep_keeps_its_work_when_the_server_goes_down() {
    let (copy, is_down) = (TestProject::of("fixtures/junit5"), Arc::new(AtomicBool::new(true)));
    let (url, requests) = server({
        let is_down = is_down.clone();
        move |body| match is_about(body, "positive") || !is_down.load(Ordering::SeqCst) {
            true => choices(["cart.add(\"tea\", 0);".to_owned(), "cart.pay();\ncart.pay();".to_owned()]),
            false => refusal("503 Service Unavailable\r\nretry-after: 0", &format!("no capacity for {KEY}")),
        }
    });
    let failed = ask(&copy, &url, &["sweep"]).ended(3);
    assert!(failed.stderr.contains("no capacity") && !failed.stderr.contains(KEY), "{}", failed.stderr);

    is_down.store(false, Ordering::SeqCst);
    requests.lock().unwrap().clear();
    assert_eq!(ask(&copy, &url, &["sweep"]).ended(0).json()["summary"]["generated"], 2);
    assert!(requests.lock().unwrap().iter().all(|(_, body)| !is_about(body, "positive")));
}

#[test]
fn a_url_in_the_projects_settings_gets_no_request() {
    let (copy, (url, requests)) = (TestProject::example(), server(|_| choices([])));
    copy.write("throwline.toml", format!("model = '{url}'\n{}", copy.text("throwline.toml")));
    let refused = copy.run(&["sweep", "--generators", "model"]).ended(2);
    assert!(refused.stderr.contains("only from --model") && requests.lock().unwrap().is_empty(), "{}", refused.stderr);
}

#[test]
fn a_model_that_cannot_fit_or_match_its_adapter_is_refused_before_the_build() {
    let copy = TestProject::with(&[("pom.xml", "not a pom")]);
    let reference = concat!(env!("CARGO_MANIFEST_DIR"), "/../model/tests/reference");
    for file in ["config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja"] {
        copy.write(format!("huge/{file}"), std::fs::read(format!("{reference}/code-llama/model/{file}")).unwrap());
    }
    copy.edit("huge/config.json", "\"intermediate_size\": 32", "\"intermediate_size\": 16000000");
    copy.edit("huge/config.json", "\"vocab_size\": 368", "\"vocab_size\": 16000000");
    let sweep =
        |adapter: &str| copy.run(&["sweep", "--model", "huge", "--adapter", &format!("{reference}/{adapter}/adapter")]);
    assert!(sweep("qwen2").ended(2).stderr.contains("and the model's [64, 16000000]"));

    copy.edit("huge/config.json", "\"vocab_size\": 16000000", "\"vocab_size\": 368");
    copy.edit("huge/config.json", "\"num_hidden_layers\": 2", "\"num_hidden_layers\": 6000");
    let settings = std::fs::read_to_string(format!("{reference}/code-llama/adapter/adapter_config.json")).unwrap();
    copy.write(
        "some/adapter_config.json",
        settings.replace("\"layers_to_transform\": null", "\"layers_to_transform\": [0, 1]"),
    );
    copy.write(
        "some/adapter_model.bin",
        std::fs::read(format!("{reference}/code-llama/adapter/adapter_model.bin")).unwrap(),
    );
    let refusal = copy.run(&["sweep", "--model", "huge", "--adapter", "some"]).ended(3).stderr;
    assert!(refusal.contains("it needs 195") && refusal.contains("GB are free"), "{refusal}");
}

#[test]
fn the_hubs_variables_are_honoured_without_a_home_folder() {
    let (copy, (endpoint, _)) = (TestProject::example(), server(|_| choices([])));
    let (cache, hub) = (throwline_host::cache::root().unwrap(), copy.root.join("hub-home"));
    let explain = || {
        let mut command = copy.command(&["explain", &format!("{}:19", super::ACCOUNT), "--model", "acme/coder"]);
        command.env_remove("HOME").env_remove("HF_HUB_CACHE").env("HF_HOME", &hub).env("THROWLINE_CACHE", &cache);
        Ran::of(command.env("HF_ENDPOINT", &endpoint))
    };
    // The mock is no hub: its answer lacks the headers of one.
    let refused = explain().ended(3).stderr;
    assert!(refused.contains("cannot download config.json") && refused.to_lowercase().contains("etag"), "{refused}");

    let (repository, commit) = ("hub-home/hub/models--acme--coder", "1".repeat(40));
    copy.write(format!("{repository}/refs/main"), &commit);
    let model = concat!(env!("CARGO_MANIFEST_DIR"), "/../model/tests/reference/code-llama/model");
    for file in std::fs::read_dir(model).unwrap().flatten() {
        copy.write(
            format!("{repository}/snapshots/{commit}/{}", file.file_name().display()),
            std::fs::read(file.path()).unwrap(),
        );
    }
    assert!(explain().ended(0).stdout.contains("[INST]"));
}

#[test]
fn bench_checks_and_measures_without_a_project() {
    let measured = TestProject::with(&[("empty", "")]).report(&["bench", "--layers", "1", "--device", "cpu"]);
    let number = |key: &str| measured[key].as_f64().unwrap();
    assert!(number("logit_error") > 0.0 && number("logit_error") < 0.04, "{measured}");
    assert!(["reading", "writing_one", "writing_batch"].into_iter().all(|key| number(key) > 0.0), "{measured}");
    assert_eq!((number("planned_bytes") / 1e7).round(), 53.0, "{measured}");
}
