//! Made-up secrets in the environment must turn up in nothing that any command writes, prints or sends.

use super::*;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;
use throwline_testkit::Editor;
use throwline_testkit::mock_server::{self, choices};
use throwline_testkit::served::Served;

const SESSION: &str = "src/main/java/acme/Session.java";
const SNAPSHOT: &str = "snapshots/commons-lang3-3.12.0.jsonl";
const MASK: &str = "${secret}";
/// So many characters of a secret in a row are a leak.
const PIECE: usize = 8;
/// It makes the exception's message, with the database's URL, part of a verdict and so of the next prompt.
const REPLY: &str = "```java\n@Test void t() { assertThrows(SecurityException.class, () -> { Session.connect(-1); Session.login(\"\"); }); }\n```";

struct Planted {
    variables: Vec<(&'static str, String)>,
    secrets: Vec<String>,
}

impl Planted {
    fn with_seed(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut secret = || {
            let letters: String = (0..random.usize(24..40)).map(|_| random.alphanumeric()).collect();
            format!("{letters}{}", random.digit(10))
        };
        let [token, session, admin, password] = [secret(), secret(), secret(), secret()];
        let variables = vec![
            ("ACME_TOKEN", token.clone()),
            ("ACME_SESSION", session.clone()),
            ("ACME_ADMIN", admin.clone()),
            ("ACME_DATABASE_URL", format!("postgres://app:{password}@db.example.org:5432")),
        ];
        Self { variables, secrets: vec![token, session, admin, password] }
    }

    /// Runs a command, and checks what it printed and all that is in the project afterwards.
    #[track_caller]
    fn run(&self, copy: &TestProject, arguments: &[&str], status: i32) -> Ran {
        let mut command = copy.command(&[arguments, &["--candidate-timeout", "120", "--verbose"]].concat());
        let ran = Ran::of(command.envs(self.variables.clone())).ended(status);
        self.assert_absent(&format!("{}\n{}", ran.stdout, ran.stderr), &format!("the output of {arguments:?}"));
        self.assert_absent_from_files(copy);
        ran
    }

    /// Has the language server show the throws of a file, and write the tests that it offers.
    fn use_editor(&self, copy: &TestProject) {
        let root = format!("file://{}", throwline_host::files::percent_encoded(copy.root.to_str().unwrap()));
        let document = json!({"uri": format!("{root}/{SESSION}")});
        let mut command = copy.command(&["lsp", "--generators", "solver,mutate", "--mutants", "20"]);
        let mut editor =
            Editor::start(command.args(["--candidate-timeout", "120"]).envs(self.variables.clone()), &root);
        let opened = json!({"uri": document["uri"], "languageId": "java", "version": 1, "text": copy.text(SESSION)});
        editor.tell("textDocument/didOpen", json!({"textDocument": opened}));
        let hints = editor.wait_for(|message| message["params"]["diagnostics"][0].is_object());
        for hint in hints["params"]["diagnostics"].as_array().unwrap() {
            editor.ask("textDocument/hover", json!({"textDocument": document, "position": hint["range"]["start"]}));
        }
        let lenses = editor.ask("textDocument/codeLens", json!({"textDocument": document}));
        for lens in lenses.as_array().unwrap() {
            editor.ask("workspace/executeCommand", lens["command"].clone());
        }
        let heard = editor.stop();
        assert!(heard.contains("@Test"), "{heard}");
        self.assert_absent(&heard, "what the editor was told");
    }

    #[track_caller]
    fn assert_absent_from_files(&self, copy: &TestProject) {
        for file in throwline_host::content::files_under([&copy.root]) {
            self.assert_absent(&String::from_utf8_lossy(&std::fs::read(&file).unwrap()), &file.display().to_string());
        }
    }

    /// In any case, and in each of the ways in which throwline writes bytes and chars.
    #[track_caller]
    fn assert_absent(&self, text: &str, place: &str) {
        let text = text.to_lowercase();
        for secret in &self.secrets {
            for piece in secret.as_bytes().chunks_exact(PIECE).chain(secret.as_bytes()[PIECE / 2..].chunks_exact(PIECE))
            {
                let spelt =
                    |joint: &str, spell: fn(&u8) -> String| piece.iter().map(spell).collect::<Vec<_>>().join(joint);
                let encoded = [0, 1, 2].map(|skipped| STANDARD.encode(&piece[skipped..skipped + 6]));
                let plain = [
                    spelt("", |byte| char::from(*byte).to_string()),
                    spelt("', '", |byte| char::from(*byte).to_string()),
                    spelt("", |byte| format!("{byte:02x}")),
                    spelt(" ", u8::to_string),
                    spelt(", ", u8::to_string),
                ];
                for spelling in plain.iter().chain(&encoded) {
                    assert!(!text.contains(&spelling.to_lowercase()), "{place} has {spelling}, of {secret}");
                }
            }
        }
    }
}

#[test]
fn no_command_lets_a_secret_of_the_environment_out() {
    let (copy, planted) = (TestProject::of("fixtures/secrets"), Planted::with_seed(17));
    let (url, requests) = mock_server::serve(json!([{"id": "coder"}]), |_| choices([REPLY.to_owned()]));
    let run = |arguments: &[&str]| planted.run(&copy, arguments, 0);
    let model = ["--model", &url, "--samples", "1"];

    let sweep = ["sweep", "--generators", "solver,mutate,model", "--mutants", "100", "--format", "json"];
    let report = run(&[&sweep[..], &model, &["--patch", "tests.patch"]].concat()).json();
    assert!(warnings(&report).contains(&format!("no database at {MASK}")), "{report:#}");
    assert!(copy.text(".throwline/attempts.log").contains(MASK));
    assert!(copy.text("tests.patch").contains("@Test"), "{report:#}");

    for format in ["text", "html", "sarif"] {
        let scan = run(&["scan", "--format", format]);
        assert!(!scan.stderr.contains("--batch-mode"), "the build model was not kept: {}", scan.stderr);
    }
    copy.write("shard.json", run(&["scan", "--shard", "1/1", "--format", "json"]).stdout);
    run(&["merge", "shard.json"]);
    run(&["generate", &format!("{SESSION}:31"), "--generators", "solver"]);
    run(&["doctor", "--format", "json"]);
    run(&[&["explain", &format!("{SESSION}:23")], &model[..]].concat());
    run(&[&["dataset", ".", "--out", "rows.jsonl"], &model[..]].concat());
    run(&[&["eval", ".", "--out", "scores"], &model[..]].concat());
    assert!(copy.text("scores/results.json").contains(MASK));
    planted.assert_absent(&format!("{:?}", requests.lock().unwrap()), "a prompt");

    let served = Served::start_with(&copy, &["--mutants", "20"], &planted.variables);
    let answer = served.post("/v1/generate", json!({"file": SESSION, "line": 37}));
    planted.assert_absent(&format!("{}\n{}", answer.json(200), served.log()), "the server's answer or log");
    served.stop();
    planted.use_editor(&copy);

    run(&["snapshot", "record", "org.apache.commons:commons-lang3", "--runs", "2"]);
    assert!(copy.text(SNAPSHOT).contains(MASK) && copy.text(SNAPSHOT).contains("\"theme\""));

    let extraction = run(&["inline", "extract", "--inputs", "0", "--write"]).stdout;
    assert!(extraction.contains("its values look like secrets"), "{extraction}");
    assert!(copy.text(SESSION).contains("given(cookie, \"theme=dark\")"), "{}", copy.text(SESSION));
    run(&["inline", "run"]);
    run(&["inline", "strip"]);

    run(&["snapshot", "upgrade", "org.apache.commons:commons-lang3:3.14.0", "--confirm", "0"]);
    run(&["snapshot", "accept", "--all"]);
    run(&["astgen", "generate", "two-fields", "--out", "programs", "--limit", "1"]);
    run(&["bench", "--layers", "1"]);
    let tiny_model = in_repository("model/tests/reference/qwen2/model");
    let tiny_model = tiny_model.to_str().unwrap();
    copy.write("short.jsonl", json!({"instruction": "Test parse(1)", "output": "parse(1);"}).to_string());
    run(&["finetune", "--model", tiny_model, "--data", "short.jsonl", "--out", "adapter", "--max-steps", "1"]);

    // New secrets reach the tests through the kept model of the build, and are no change of the library's.
    let replaced = Planted::with_seed(18);
    replaced.run(&copy, &["snapshot", "diff", SNAPSHOT, "--format", "sarif"], 0);

    copy.edit("pom.xml", ">17<", ">${env.ACME_SESSION}<");
    let error = replaced.run(&copy, &["scan"], 3).stderr;
    assert!(error.contains(MASK), "{error}");
}
