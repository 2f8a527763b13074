//! What `serve` refuses.

use crate::{ACCOUNT, Ran, SMALL_MODEL, TestProject, entries, warnings};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::process::Stdio;
use throwline_testkit::served::{Heard, Served, TOKEN};

#[test]
fn strangers_are_refused_on_every_route() {
    let copy = TestProject::example();
    let served = Served::start(&copy, &["--allow-host", "box.example"]);
    let ask = |request: &str, headers: &[&str]| Heard::from(served.send_with(request, headers, ""));
    let (host, token) = ("Host: localhost", format!("Authorization: Bearer {TOKEN}"));
    assert!(served.address.starts_with("127.0.0.1:"));

    let document = ask("GET /openapi.json", &[host]).json(200);
    let routes = document["paths"].as_object().unwrap();
    assert!(routes.contains_key("/v1/sweeps/{id}/events"));
    for (route, methods) in routes {
        for method in methods.as_object().unwrap().keys() {
            let request = format!("{} {}?token={TOKEN}", method.to_uppercase(), route.replace("{id}", TOKEN));
            ask(&request, &["Host: other.example", &token]).refused(403, "foreign_host");
            for origin in ["Origin: http://other.example", "Origin: null", "Origin: http://localhost:1"] {
                ask(&request, &[host, &token, origin]).refused(403, "foreign_origin");
            }
            if !["/health", "/openapi.json"].contains(&route.as_str()) {
                for wrong in ["Accept: */*", &token[..token.len() - 1], &format!("{token}x"), "Authorization: Bearer "]
                {
                    ask(&request, &[host, wrong]).refused(401, "unauthorized");
                }
            }
        }
    }
    assert_eq!(ask("GET /health", &["Host: box.example:80"]).json(200)["status"], "ok");
    served.ask("GET /v1/nothing").refused(404, "not_found");
    served.ask("PUT /v1/throws").refused(405, "method_not_allowed");
    served.ask("GET /v1/sweeps/..%2F..%2Freport").refused(404, "not_found");
    served.stop();
}

#[test]
fn the_token_is_random_unless_given_and_never_empty() {
    let copy = TestProject::example();
    let printed = [(); 2].map(|()| {
        let mut command = copy.command(&["serve", "--port", "0", "--format", "json"]);
        let mut child =
            command.env_remove("THROWLINE_TOKEN").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        child.kill().and_then(|()| child.wait()).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["token"].as_str().unwrap().to_owned()
    });
    assert!(printed[0] != printed[1] && printed[0].len() >= 32);
    assert!(Ran::of(copy.command(&["serve"]).env("THROWLINE_TOKEN", "")).ended(2).stderr.contains("THROWLINE_TOKEN"));
}

#[test]
fn no_path_leads_out_of_the_project() {
    let (copy, outside) = (TestProject::example(), TestProject::with(&[("Other.java", "class Other {}")]));
    symlink(outside.root.join("Other.java"), copy.root.join("Link.java")).unwrap();
    symlink(&outside.root, copy.root.join("src/test/java/away")).unwrap();
    let away = "src/main/java/away/Away.java";
    copy.write(away, "package away; public class Away { public static void go() { throw new Error(); } }");
    let (served, before) = (Served::start(&copy, &[]), outside.files());

    let absolute = outside.root.join("Other.java");
    for path in
        ["../A.java", "src/../../A.java", absolute.to_str().unwrap(), "Link.java", "src/test/java/away/ATest.java"]
    {
        for body in [
            json!({"file": path, "line": 1}),
            json!({"file": ACCOUNT, "line": 11, "test_file": path, "write": true}),
            json!({"file": ACCOUNT, "line": 11, "unsaved": {path: ""}}),
        ] {
            served.post("/v1/generate", body.clone()).refused(403, "outside_project");
            served.post("/v1/explain", body).refused(403, "outside_project");
        }
        served.post("/v1/sweeps", json!({"paths": [path]})).refused(403, "outside_project");
    }
    let answer = served.post("/v1/generate", json!({"file": away, "line": 1, "write": true})).json(200);
    assert_eq!(entries(&answer)[0]["test"]["written"], false);
    assert!(warnings(&answer).contains("nothing was written"), "{answer}");
    assert_eq!(outside.files(), before);
}

#[test]
fn a_request_names_no_model_address_or_command_and_stays_within_limits() {
    let copy = TestProject::example();
    let served = Served::start(&copy, &[]);
    let named =
        ["model", "adapter", "url", "command", "project", "patch", "prompt_template"].map(|name| (name, json!("x")));
    let beyond = [("samples", json!(257)), ("mutants", json!(0)), ("repairs", json!(21)), ("generators", json!([]))];
    for (name, value) in named.into_iter().chain(beyond) {
        let one = served.post("/v1/generate", json!({"file": ACCOUNT, "line": 11, name: value}));
        assert!(one.refused(400, "bad_request").contains(name));
        served.post("/v1/sweeps", json!({name: value})).refused(400, "bad_request");
    }
    for body in ["{", "[]", r#"{"file": "A.java", "line": 0}"#, &"[".repeat(10_000)] {
        Heard::from(served.send("POST /v1/generate", body)).refused(400, "bad_request");
    }
    served
        .post("/v1/generate", json!({"file": ACCOUNT, "line": 11, "text": " ".repeat(4 << 20)}))
        .refused(413, "too_large");
    served.post("/v1/generate", json!({"file": "Absent.java", "line": 1})).refused(404, "not_found");
    served.post("/v1/generate", json!({"file": ACCOUNT, "line": 11, "name": "a(){}"})).refused(409, "bad_input");
    served.post("/v1/sweeps", json!({"since": "--output=x"})).refused(404, "not_found");
}

#[test]
fn the_model_is_served_without_a_project_within_limits_and_only_while_its_client_stays() {
    let copy = TestProject::empty("no project");
    let served = Served::start(&copy, &["--model", SMALL_MODEL]);
    served.ask("GET /v1/throws").refused(404, "no_project");
    for (name, value) in
        [("n", json!(17)), ("max_tokens", json!(4097)), ("temperature", json!(-1)), ("echo", json!(true))]
    {
        let refusal = served.post("/v1/completions", json!({"prompt": "a", name: value}));
        assert!(refusal.refused(400, "bad_request").contains(name));
    }
    for words in [9000, 900_000] {
        served.post("/v1/completions", json!({"prompt": "a ".repeat(words)})).refused(400, "context_length_exceeded");
    }
    let named = served.post("/v1/completions", json!({"prompt": "a", "model": "another/model", "max_tokens": 1}));
    assert_eq!(named.json(200)["model"], SMALL_MODEL);

    let endless = json!({"prompt": "1, 2, 3, 4, 5, 6,", "temperature": 0, "max_tokens": 4096, "stream": true});
    let mut leaver = BufReader::new(served.send("POST /v1/completions", &endless.to_string())).lines();
    assert!(leaver.any(|line| line.unwrap().starts_with("data: ")));
    let shared_passes_of_another = || {
        let before = served.metric("model_shared_passes_total");
        served.post("/v1/completions", json!({"prompt": "One, two,", "temperature": 0})).json(200);
        served.metric("model_shared_passes_total") - before
    };
    assert!(shared_passes_of_another() > 0);
    drop(leaver);
    assert!((0..3).any(|_| shared_passes_of_another() == 0));
    served.stop();
}
