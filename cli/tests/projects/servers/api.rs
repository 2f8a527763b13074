//! What `serve` answers, and in which order.

use crate::{ACCOUNT, ACCOUNT_TEST, MONEY, SMALL_MODEL, TestProject, entries};
use serde_json::{Value, json};
use std::process::Command;
use throwline_testkit::served::{Heard, Served, eventually};

fn generate(served: &Served, body: Value) -> Value {
    served.post("/v1/generate", body).json(200)
}

fn source(answer: &Value) -> &str {
    entries(answer)[0]["test"]["source"].as_str().unwrap_or_else(|| panic!("{answer:#}"))
}

/// As a plugin would.
fn apply(copy: &TestProject, edit: &Value) {
    let file = edit["file"].as_str().unwrap();
    let old = std::fs::read_to_string(copy.root.join(file)).ok();
    assert_eq!(edit["old_sha256"], json!(old.as_ref().map(|text| throwline_host::content::sha256(text.as_bytes()))));
    let mut lines = throwline_core::text::lines(old.as_deref().unwrap_or_default());
    for change in edit["changes"].as_array().unwrap().iter().rev() {
        let [line, removed] = ["line", "removed"].map(|key| change[key].as_u64().unwrap() as usize);
        lines.splice(line - 1..line - 1 + removed, [change["text"].as_str().unwrap()]);
    }
    copy.write(file, lines.concat());
}

fn start_sweep(served: &Served, body: Value) -> String {
    format!("/v1/sweeps/{}", served.post("/v1/sweeps", body).json(202)["id"].as_str().unwrap())
}

#[test]
fn answers_follow_unsaved_text_and_the_disk_and_their_edits_pass_in_maven() {
    let copy = TestProject::of("example");
    let (served, before) = (Served::start(&copy, &["--model", SMALL_MODEL]), copy.files());
    assert_eq!(served.ask("GET /v1/throws").json(200), copy.report(&["scan"]));
    let explained = served.post("/v1/explain", json!({"file": ACCOUNT, "line": 19})).json(200);
    assert_eq!(explained, copy.report(&["explain", &format!("{ACCOUNT}:19"), "--model", SMALL_MODEL]));

    let typed = "public void fee(int x) { if (x > 77) throw new ArithmeticException(\"é\"); }\npublic String owner()";
    let text = copy.text(ACCOUNT).replace("public String owner()", typed);
    let unsaved = json!({ACCOUNT_TEST: format!("// größe\n{}", copy.text(ACCOUNT_TEST))});
    let answer = generate(&served, json!({"file": ACCOUNT, "line": 40, "text": text, "unsaved": unsaved}));
    assert!(source(&answer).contains("fee(78)"), "{answer}");
    let broken = served.post("/v1/generate", json!({"file": ACCOUNT, "line": 40, "text": text.replace("77", "y")}));
    assert!(broken.refused(409, "bad_input").contains("Account.java:40: error"));
    assert!(
        served.post("/v1/generate", json!({"file": ACCOUNT, "line": 40})).refused(409, "bad_input").contains("nearest")
    );
    assert_eq!(copy.files(), before);

    copy.write(ACCOUNT, &text);
    copy.write(ACCOUNT_TEST, unsaved[ACCOUNT_TEST].as_str().unwrap());
    apply(&copy, &answer["edits"][0]);
    assert_eq!(entries(&generate(&served, json!({"file": ACCOUNT, "line": 40})))[0]["status"], "covered");
    copy.edit(ACCOUNT, "amount <= 0", "amount == 4242");
    assert!(source(&generate(&served, json!({"file": ACCOUNT, "line": 19}))).contains("4242"));
    copy.edit(ACCOUNT, "4242", "42 42");
    served.ask("GET /v1/throws").refused(409, "project_broken");
    copy.edit(ACCOUNT, "42 42", "-7");

    let wishes = json!({"file": ACCOUNT, "line": 51, "via": "withdraw", "name": "closed", "write": true});
    let written = generate(&served, wishes);
    assert!(source(&written).contains("withdraw(") && copy.text(ACCOUNT_TEST).contains("void closed()"));
    assert_eq!(written["edits"], json!([]));
    let test_file = "src/test/java/com/acme/bank/NewTest.java";
    apply(&copy, &generate(&served, json!({"file": MONEY, "line": 11, "test_file": test_file}))["edits"][0]);
    served.stop();
    assert_eq!(copy.maven_test(), TestProject::of("example").maven_test() + 3);
}

#[test]
fn each_of_many_clients_gets_its_own_test_even_after_the_runners_were_killed() {
    let copy = TestProject::example();
    let served = Served::start(&copy, &[]);
    generate(&served, json!({"file": ACCOUNT, "line": 11}));
    if cfg!(target_os = "linux") {
        eventually("two search JVMs and two others wait", || served.runners().len() >= 3);
        assert!(Command::new("kill").arg("-9").args(served.runners()).status().unwrap().success());
    }
    let places = [(ACCOUNT, 11), (ACCOUNT, 19), (ACCOUNT, 28), (MONEY, 11), (ACCOUNT, 19), (MONEY, 16)];
    let ask = |(number, (file, line))| {
        served.send("POST /v1/generate", &json!({"file": file, "line": line, "name": format!("t{number}")}).to_string())
    };
    let waiting: Vec<_> = places.into_iter().enumerate().map(ask).collect();
    for (number, (socket, (file, line))) in waiting.into_iter().zip(places).enumerate() {
        let answer = Heard::from(socket).json(200);
        assert_eq!((&entries(&answer)[0]["file"], &entries(&answer)[0]["line"]), (&json!(file), &json!(line)));
        assert!(source(&answer).contains(&format!("void t{number}(")));
    }
    served.stop();
}

#[test]
fn a_full_queue_refuses_leavers_free_their_places_and_a_stop_lets_a_request_end() {
    let (copy, gate) = (TestProject::example(), tempfile::tempdir().unwrap());
    let open = gate.path().join("open");
    let waiting_test = format!(
        "class WaitingTest {{ @org.junit.jupiter.api.Test void waits() throws Exception {{
            if (System.getenv(\"THROWLINE_TOKEN\") != null) throw new Error();
            while (!new java.io.File({open:?}).exists()) Thread.sleep(20); }} }}"
    );
    copy.write("src/test/java/WaitingTest.java", waiting_test);
    let served = Served::start(&copy, &[]);
    eventually("the tests run", || served.log().contains("Running the tests"));
    let mut clients: Vec<_> = (0..64).map(|_| served.send("GET /v1/throws", "")).collect();
    eventually("all wait", || served.metric("pending_requests") == 64);

    let refusal = served.ask("GET /v1/throws");
    refusal.refused(429, "queue_full");
    assert!(refusal.head.contains("retry-after: "));
    clients.truncate(1);
    eventually("the others are gone", || served.metric("pending_requests") == 1);
    let sweeps: Vec<String> = (0..8).map(|_| start_sweep(&served, json!({}))).collect();
    served.post("/v1/sweeps", json!({})).refused(429, "queue_full");
    assert_eq!(served.ask(&format!("DELETE {}", sweeps[7])).json(202)["status"], "cancelled");

    served.signal_stop();
    eventually("it stops", || served.log().contains("stopping"));
    std::fs::write(open, "").unwrap();
    assert_eq!(Heard::from(clients.remove(0)).json(200)["warnings"], json!([]));
    served.ended();
    let again = Served::start(&copy, &[]);
    assert_eq!(again.ask(&format!("GET {}", sweeps[1])).json(200)["status"], "interrupted");
}

#[test]
fn a_sweep_is_followed_written_and_read_after_a_restart() {
    let copy = TestProject::example();
    let served = Served::start(&copy, &[]);
    let sweep = start_sweep(&served, json!({"paths": [MONEY], "write": true, "budget": "1h"}));

    let events = served.ask(&format!("GET {sweep}/events")).body;

    assert!(events.contains("event: progress") && events.contains(&format!("generated {MONEY}:11")), "{events}");
    assert!(events.rsplit_once("event: done").unwrap().1.contains(r#""status":"done""#), "{events}");
    let result = served.ask(&format!("GET {sweep}")).json(200);
    assert_eq!((&result["report"]["summary"]["generated"], &result["edits"]), (&json!(2), &json!([])));
    assert_eq!(served.ask("GET /v1/throws").json(200)["summary"]["covered"], 3);
    served.stop();
    assert_eq!(Served::start(&copy, &[]).ask(&format!("GET {sweep}")).json(200), result);
}

#[test]
fn a_request_overtakes_a_sweep_and_cancelled_work_ends_with_its_jvms() {
    let (copy, hard) = (TestProject::example(), "src/main/java/com/acme/bank/Hard.java");
    let throws: String = (0..40).map(|n| format!("if (mix(x, {n}) == 7) throw new Error();\n")).collect();
    let mix = "private static long mix(long x, int n) { for (int i = 0; i < 99; i++) x = (x + n + i) * 0x9E3779B97F4A7C15L ^ x >>> 29; return x; }";
    copy.write(
        hard,
        format!("package com.acme.bank; public class Hard {{ public static void check(long x) {{\n{throws}}} {mix} }}"),
    );
    let (served, before) = (Served::start(&copy, &[]), copy.files());
    let leaver = served.send("POST /v1/generate", &json!({"file": hard, "line": 2, "mutants": 100_000}).to_string());
    eventually("it is being answered", || served.log().contains("Mutating"));
    drop(leaver);
    eventually("the server has nothing to do", || served.metric("pending_requests") == 0);
    let own_jvms = served.search_jvms();
    let sweep = start_sweep(&served, json!({"paths": [hard], "mutants": 100_000, "write": true}));
    let read = || served.ask(&format!("GET {sweep}")).json(200);
    eventually("the sweep searches", || read()["progress"]["stage"] == "Mutating near misses");
    let mut sweep_jvms = served.search_jvms();
    sweep_jvms.retain(|id| !own_jvms.contains(id));
    assert!(!sweep_jvms.is_empty());

    assert!(source(&generate(&served, json!({"file": MONEY, "line": 11}))).contains("parse(\"\")"));
    assert_eq!(read()["status"], "running");
    served.ask(&format!("DELETE {sweep}")).json(202);

    eventually("the sweep ends", || read()["status"] == "cancelled");
    assert_eq!(read()["report"]["summary"]["total"], 40);
    assert!(served.runners().iter().all(|id| !sweep_jvms.contains(id)));
    assert_eq!(copy.files(), before);
}
