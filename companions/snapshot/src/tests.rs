//! Masking, comparing and storing, on snapshots written out by hand or drawn at random.

use crate::comparing::compare::differences;
use crate::model::{Interaction, Snapshot, Test, TestKey, TestStatus};
use crate::recording::masking::{absorb, masked};
use crate::report::{Kind, Report};
use crate::value::{Object, Value};
use crate::{Library, file};
use fastrand::Rng;
use serde_json::json;

fn of(interactions: Vec<Interaction>) -> Snapshot {
    let test = Test { outcome: Some(TestStatus::Passed), interactions, ..Test::default() };
    let tests = [(TestKey { module: "app".into(), name: "T#t".into() }, test)].into();
    Snapshot { library: "g:lib".into(), version: "1".into(), tests, ..Snapshot::default() }
}

/// Each call's `at` is filled in.
fn snapshot(calls: serde_json::Value) -> Snapshot {
    let call = |call: &serde_json::Value| {
        let mut call = call.clone();
        call["at"] = json!("A.java:1");
        serde_json::from_value(call).unwrap()
    };
    of(calls.as_array().unwrap().iter().map(call).collect())
}

fn found(old: &Snapshot, new: &Snapshot) -> Vec<String> {
    differences(old, new)
        .iter()
        .map(|one| format!("{} {} {}: {} / {}", one.kind.name(), one.method, one.part, one.old, one.new))
        .collect()
}

fn random_value(random: &mut Rng, depth: usize) -> Value {
    let text = |random: &mut Rng| ["", "a b", "a c", "1 \u{e9}\n\""][random.usize(..4)].to_owned();
    match random.u8(..if depth < 2 { 9 } else { 4 }) {
        0 => Value::Null,
        1 => Value::Bool(random.bool()),
        2 => Value::Int(random.i64(-1..2)),
        3 => Value::Text(text(random)),
        4 | 5 => {
            let items: Vec<Value> = (0..random.usize(..3)).map(|_| random_value(random, depth + 1)).collect();
            Object { class: "List".into(), size: Some(items.len() as u64), items, ..Object::default() }.into()
        }
        6 => {
            let (size, digest) = (Some(random.u64(600..602)), Some(random.u8(..2).to_string()));
            Object { class: "java.lang.String".into(), text: Some(text(random)), size, digest, ..Object::default() }
                .into()
        }
        _ => {
            let mut field = |name: &str| [(name.to_owned(), random_value(random, depth + 1))].into();
            Object { class: "Bean".into(), fields: field("id"), state: field("class"), ..Object::default() }.into()
        }
    }
}

fn random_call(random: &mut Rng, method: String) -> Interaction {
    let thrown = Object {
        class: "Oops".into(),
        text: if random.bool() { Some("no".into()) } else { None },
        ..Object::default()
    };
    let throws = if random.u8(..5) == 0 { Some(thrown.into()) } else { None };
    Interaction {
        method,
        at: "A.java:1".into(),
        args: vec![random_value(random, 0)],
        returns: if throws.is_none() { Some(random_value(random, 0)) } else { None },
        throws,
        written: (0..random.usize(..2)).map(|_| Value::Text(random.u8(..2).to_string())).collect(),
        ..Interaction::default()
    }
}

fn random_run(random: &mut Rng, is_shuffled: bool) -> Vec<Interaction> {
    let methods: Vec<usize> = (0..6).map(|at| if is_shuffled { random.usize(..4) } else { at % 4 }).collect();
    methods.into_iter().map(|method| random_call(random, format!("m{method}"))).collect()
}

#[test]
fn joined_runs_differ_from_none_of_them_and_survive_the_file() {
    let mut random = Rng::with_seed(1);
    for round in 0..1500 {
        let runs: Vec<Snapshot> = (0..3).map(|_| of(random_run(&mut random, round % 4 == 0))).collect();
        let mut joined = runs[0].clone();
        for run in &runs[1..] {
            absorb(&mut joined.tests, run.tests.clone());
        }
        for run in &runs {
            assert_eq!([found(&joined, run), found(run, &joined)].concat(), [""; 0], "{joined:?}\n{run:?}");
        }
        assert_eq!(file::parse(&file::to_bytes(&joined).unwrap()[..]), Ok(joined));
    }
}

#[test]
fn one_call_more_or_less_is_one_difference() {
    let mut random = Rng::with_seed(2);
    for _ in 0..500 {
        let mut calls = random_run(&mut random, true);
        for (at, call) in calls.iter_mut().enumerate() {
            call.args = vec![Value::Int(at as i64)];
        }
        let (mut more, method) = (calls.clone(), format!("m{}", random.usize(..5)));
        let extra = Interaction { args: vec![Value::Int(-1)], ..random_call(&mut random, method.clone()) };
        more.insert(random.usize(..=calls.len()), extra);
        let (fewer, more) = (of(calls), of(more));
        assert_eq!(found(&fewer, &more), [format!("call {method} call: not called / called with (-1)")]);
        assert_eq!(found(&more, &fewer), [format!("call {method} call: called with (-1) / not called")]);
    }
}

#[test]
fn a_damaged_file_is_refused_or_read_but_a_short_one_is_always_refused() {
    let mut random = Rng::with_seed(3);
    let bytes = file::to_bytes(&of(random_run(&mut random, false))).unwrap();
    for end in 0..bytes.len() - 1 {
        assert!(file::parse(&bytes[..end]).is_err(), "{end}");
        let mut damaged = bytes.clone();
        damaged[end] = random.u8(..);
        if let Ok(snapshot) = file::parse(&damaged[..]) {
            assert_eq!(found(&snapshot, &snapshot), [""; 0]);
        }
    }
    let newer = br#"{"throwline_snapshot":2,"shape":"other"}"#;
    assert_eq!(file::parse(&newer[..]).unwrap_err(), "has version 2 of the format; upgrade throwline");
    let deep = format!("{{\"throwline_snapshot\":1}}\n{{\"call\":{{\"this\":{}", "{\"cause\":".repeat(10_000));
    assert!(file::parse(deep.as_bytes()).unwrap_err().starts_with("is damaged at line 2: recursion limit"));
}

#[test]
fn version_1_of_the_file_opens_whole_whatever_its_line_ends() {
    let text = include_str!("../tests/version-1.jsonl");
    let snapshot = file::parse(format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")).as_bytes()).unwrap();
    assert_eq!(String::from_utf8(file::to_bytes(&snapshot).unwrap()).unwrap(), text);
}

#[test]
fn what_follows_from_a_difference_is_left_out() {
    let run = |first: i32| {
        snapshot(json!([
            {"method": "count", "returns": first},
            {"method": "pad", "args": [first], "returns": first},
            {"method": "other", "args": [7], "returns": first * 2},
        ]))
    };
    assert_eq!(found(&run(1), &run(2)), ["result count result: 1 / 2", "result other result: 2 / 4"]);
}

#[test]
fn ids_may_be_renumbered_but_a_result_that_is_no_longer_shared_is_told() {
    let run = |first: u32, second: u32| {
        snapshot(json!([
            {"method": "get", "returns": {"id": first, "class": "List", "size": 0}},
            {"method": "get", "returns": {"id": second, "class": "List", "size": 0}},
        ]))
    };
    assert_eq!(found(&run(1, 1), &run(5, 5)), [""; 0]);
    assert_eq!(found(&run(1, 1), &run(1, 2)), ["identity get result: the earlier object #1, List [] / a new List []"]);
}

#[test]
fn private_fields_count_only_while_the_class_keeps_them() {
    let run = |before: serde_json::Value, changes: serde_json::Value| {
        snapshot(json!([
            {"method": "new", "returns": {"id": 1, "class": "Box", "state": before}},
            {"method": "fill", "this": {"id": 1, "class": "Box"}, "changes": changes},
        ]))
    };
    let old = run(json!({"n": 0}), json!({"this": {"class": "Box", "state": {"n": 1}}}));
    assert_eq!(found(&old, &run(json!({"n": 0}), json!({}))), ["state fill afterwards, this.n: 1 / 0"]);
    assert_eq!(found(&old, &run(json!({"count": 0}), json!({}))), [""; 0]);
}

#[test]
fn a_cache_that_is_filled_sooner_is_no_change_but_a_default_or_a_lost_write_is() {
    let run = |cache: Option<&str>, limit: i32, name: Option<&str>| {
        let state = |name| json!({"cache": cache, "limit": limit, "name": name});
        snapshot(json!([
            {"method": "new", "returns": {"id": 1, "class": "Box", "state": state(None)}},
            {"method": "rename", "this": {"id": 1, "class": "Box"}, "changes": {"this": {"class": "Box", "state": state(name)}}},
        ]))
    };
    let old = run(None, 30, Some("a"));
    assert_eq!(found(&old, &run(Some("full"), 30, Some("a"))), [""; 0]);
    assert_eq!(found(&old, &run(None, 0, Some("a"))), ["state new result.limit: 30 / 0"]);
    assert_eq!(found(&old, &run(None, 30, None)), [r#"state rename afterwards, this.name: "a" / null"#]);
}

#[test]
fn a_masked_result_hides_no_new_exception_and_is_said_to_be_masked() {
    let mut old = snapshot(json!([{"method": "roll", "returns": 1}, {"method": "roll", "returns": 3}]));
    absorb(&mut old.tests, snapshot(json!([{"method": "roll", "returns": 2}, {"method": "roll", "returns": 3}])).tests);
    let new = snapshot(json!([{"method": "roll", "returns": 5}, {"method": "roll", "throws": {"class": "Oops"}}]));
    assert_eq!(found(&old, &new), ["exception roll exception: returns <varies> / throws Oops"]);
    assert_eq!(json!(masked(&[&old])), json!([{"method": "roll", "reasons": ["varies"]}]));
}

#[test]
fn exceptions_come_first_and_a_methods_changes_stand_together() {
    let run = |n: i32| {
        snapshot(json!([
            {"method": "a", "returns": n},
            {"method": "z", "returns": n},
            {"method": "z", "throws": {"class": "Oops", "text": if n > 1 { Some("why") } else { None }}},
        ]))
    };
    let (old, new) = (run(1), run(2));
    let report = Report::new(&old, &new, differences(&old, &new), &[].into());
    let order: Vec<_> = report.changes.iter().map(|change| (change.method.as_str(), change.kind)).collect();
    assert_eq!(order, [("z", Kind::Exception), ("z", Kind::Result), ("a", Kind::Result)]);
}

#[test]
fn only_plain_coordinates_reach_the_build() {
    assert_eq!("a.b:c-d:1.0+x".parse::<Library>().unwrap().version.unwrap(), "1.0+x");
    for text in
        ["", "a", "a::1", "a:b:", "a:b:1:jar", "a:b:[1,2)", "a:b:1.+", "a:b:1 -X", "a:b:${v}", "a:..:1", "a:b:1/2"]
    {
        assert!(text.parse::<Library>().is_err(), "{text}");
    }
}

/// Through the file, as a release without the filter would have stored it.
fn stored(calls: serde_json::Value) -> Snapshot {
    file::parse(&file::to_bytes(&snapshot(calls)).unwrap()[..]).unwrap()
}

#[test]
fn a_stored_secret_is_masked_and_matches_its_successor() {
    let with = |token: &str, end: &str| {
        let long = json!({"class": "[B", "text": format!("a {token} b"), "digest": token.len().to_string(), "size": 600 + token.len()});
        let login = json!({"class": "a.Login", "state": {"password": {"class": "[C", "text": &token[4..]}}});
        let entry = json!({"class": "java.util.Map$Entry", "items": ["Authorization", &token[4..]]});
        stored(json!([{"method": "m", "args": [token, long, login, entry], "returns": format!("got {token} {end}")}]))
    };
    let (old, new) = (format!("ghp_{}", "madeUp0".repeat(4)), format!("ghp_{}", "madeUp1".repeat(5)));

    let text = String::from_utf8(file::to_bytes(&with(&old, "ok")).unwrap()).unwrap();
    assert!(!text.contains("madeUp"), "{text}");
    assert_eq!(found(&with(&old, "ok"), &with(&new, "ok")), [""; 0]);
    assert_eq!(
        found(&with(&old, "ok"), &with(&new, "late")),
        [r#"result m result: "got ${secret} ok" / "got ${secret} late""#]
    );
    assert_eq!(Vec::from_iter(&masked(&[&with(&old, "ok")])[0].reasons), ["secret"]);
}

#[test]
fn an_earlier_secret_without_a_form_shows_by_its_place() {
    let mut old = stored(json!([{"method": "m", "args": ["sid=earlier7Value"], "returns": "earlier7Value is good"}]));
    let new = stored(json!([{"method": "m", "args": ["sid=${secret}"], "returns": "refused"}]));

    crate::recording::secrets::mask_earlier_secrets(&mut old, &new);

    assert_eq!(found(&old, &new), [r#"result m result: "${secret} is good" / "refused""#]);
}

#[test]
fn what_the_library_makes_of_a_secret_is_masked_but_not_its_verdict() {
    let with = |token: String, hash: &str, is_valid: bool| {
        stored(json!([
            {"method": "hash", "args": [token], "returns": hash},
            {"method": "length", "args": [token], "returns": token.len()},
            {"method": "isValid", "args": [hash], "returns": is_valid},
        ]))
    };
    let old = with(format!("ghp_{}", "madeUp0".repeat(4)), "0cc175b9c0f1", true);
    let new = with(format!("ghp_{}", "madeUp1".repeat(5)), "92eb5ffee6ae", false);

    assert!(!String::from_utf8(file::to_bytes(&old).unwrap()).unwrap().contains("0cc175"));
    assert_eq!(found(&old, &new), ["result isValid result: true / false"]);
}
