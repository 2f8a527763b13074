//! Real clients: Neovim, OpenAI's library and schemathesis. `scripts/test` installs them.

use crate::{ACCOUNT, MONEY, Ran, SMALL_MODEL, TestProject, processes_in};
use std::path::PathBuf;
use std::process::Command;
use throwline_testkit::served::{Served, TOKEN, eventually};

fn client(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/clients", name].iter().collect()
}

fn python() -> Command {
    let mut python = Command::new(std::env::var_os("THROWLINE_TEST_PYTHON").unwrap_or("python3".into()));
    python.env("NO_PROXY", "127.0.0.1").env("no_proxy", "127.0.0.1");
    python
}

#[test]
fn neovim_shows_hints_and_applies_tests_that_pass_in_maven() {
    let (copy, temporary) = (TestProject::of("example"), tempfile::tempdir().unwrap());
    let before = copy.maven_test();
    copy.edit(
        ACCOUNT,
        r#"throw new IllegalArgumentException("the amount"#,
        r#"/* größe 😀 */ throw new IllegalArgumentException("the amount"#,
    );
    let program = PathBuf::from(env!("CARGO_BIN_EXE_throwline"));
    let path = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect::<Vec<_>>();
    let path = std::env::join_paths(program.parent().map(PathBuf::from).into_iter().chain(path)).unwrap();

    let mut neovim = Command::new("nvim");
    neovim
        .args(["--clean", "--headless", "-n", "-l"])
        .arg(client("neovim.lua"))
        .arg(client("../../../editors/neovim.lua"));
    Ran::of(neovim.current_dir(&copy.root).env("PATH", path).env("TMPDIR", temporary.path())).ended(0);

    eventually("the server and its JVMs end", || processes_in(temporary.path()).is_empty());
    assert_eq!(copy.maven_test(), before + 3);
}

#[test]
fn the_openai_library_is_served() {
    let served = Served::start(&TestProject::empty("no project"), &["--model", SMALL_MODEL]);
    Ran::of(python().arg(client("openai_client.py")).args([
        &format!("http://{}/v1", served.address),
        TOKEN,
        SMALL_MODEL,
    ]))
    .ended(0);
}

#[test]
fn schemathesis_finds_no_failure() {
    let (copy, scratch) = (TestProject::example(), tempfile::tempdir().unwrap());
    // It starts many sweeps, and each test class costs them JVMs.
    std::fs::remove_file(copy.root.join(MONEY)).unwrap();
    // It asks for thousands of tokens at a time, which would take a real model a quarter of an hour in all.
    let tiny_model = client("../../../model/tests/reference/qwen2/model");
    let served = Served::start(&copy, &["--model", tiny_model.to_str().unwrap(), "--mutants", "100"]);
    let mut run = python();
    run.args(["-m", "schemathesis.cli", "--config-file"]).arg(client("schemathesis.toml"));
    run.args([
        "run",
        &format!("http://{}/openapi.json", served.address),
        "--header",
        &format!("Authorization: Bearer {TOKEN}"),
    ]);
    Ran::of(run.current_dir(scratch.path())).ended(0);
}
