//! Random methods and their printed guards run side by side on a real JVM.

use crate::random_java::{MARK, PARAMETERS, members};
use crate::{guard_along, trace_through};
use std::process::Command;
use std::time::Duration;
use throwline_core::guard::Guard;
use throwline_testkit::jvm::{index_sources, jdk};

const CASES: usize = 150;
const INPUTS: usize = 1000;

/// The driver and the cases, with each guard on its class's first line so that no line moves.
fn program(cases: &[String], guard: impl Fn(usize) -> String) -> String {
    let class = |(number, members): (usize, &String)| {
        let guard = guard(number);
        format!("class Case{number} extends Case {{ boolean guard({PARAMETERS}) {{ return {guard}; }}\n{members}}}\n")
    };
    include_str!("Agreement.java").to_owned() + &cases.iter().enumerate().map(class).collect::<String>()
}

fn guards(cases: &[String]) -> Vec<Guard> {
    let source = program(cases, |_| "true".into());
    let index = index_sources(&[("Agreement.java", &source)]);
    assert!(index.problems.is_empty(), "{:?}", index.problems);
    let mut marked = (1..).zip(source.lines()).filter(|(_, line)| line.ends_with(MARK)).map(|(number, _)| number);
    let guard = |case: &String| {
        let lines: Vec<u32> = marked.by_ref().take(case.matches(MARK).count()).collect();
        guard_along(&index, &trace_through(&index, &lines))
    };
    cases.iter().map(guard).collect()
}

fn run(source: &str) -> String {
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("Agreement.java");
    std::fs::write(&file, source).unwrap();
    let mut java = Command::new(jdk().home.join("bin/java"));
    java.args(["-XX:TieredStopAtLevel=1", "-XX:MaxJavaStackTraceDepth=1"]).arg(file);
    java.args([CASES.to_string(), INPUTS.to_string()]);
    let finished = throwline_host::process::run(&mut java, Duration::from_secs(600)).unwrap();
    assert!(finished.succeeded(), "{}", finished.output);
    finished.output
}

/// `GUARD_SEED=7 cargo test` tries other programs.
#[test]
fn guards_agree_with_execution() {
    let mut random = fastrand::Rng::with_seed(std::env::var("GUARD_SEED").map_or(1, |seed| seed.parse().unwrap()));
    let cases: Vec<String> = (0..CASES).map(|_| members(&mut random)).collect();
    let guards = guards(&cases);
    let as_java = |guard: &Guard| if guard.is_exact() { guard.to_string() } else { guard.on_inputs().to_string() };

    let output = run(&program(&cases, |number| as_java(&guards[number])));

    let results: Vec<&str> = output.lines().filter_map(|line| line.strip_prefix("case ")).collect();
    assert_eq!(results.len(), CASES, "{output}");
    let (mut exact_both_ways, mut inexact_fired) = (0, 0);
    for ((case, guard), result) in cases.iter().zip(&guards).zip(results) {
        let counts: Vec<usize> = result.split(' ').take(4).map(|count| count.parse().unwrap()).collect();
        let &[fired, missed, spurious, unsafe_runs] = counts.as_slice() else { panic!("{result}") };
        let context = format!("\n{case}\nguard: {guard}\nrun as: {}\ncounts and input: {result}", as_java(guard));
        assert_eq!(missed, 0, "the throw fired although its guard was false{context}");
        assert_eq!(unsafe_runs, 0, "the guard itself threw{context}");
        assert!(!guard.is_exact() || spurious == 0, "an exact guard held and the throw did not fire{context}");
        exact_both_ways += usize::from(guard.is_exact() && (1..INPUTS).contains(&fired));
        inexact_fired += usize::from(!guard.is_exact() && fired > 0 && fired + spurious < INPUTS);
    }
    let count = |test: fn(&Guard) -> bool| guards.iter().filter(|guard| test(guard)).count();
    let (exact, unsatisfiable) = (count(Guard::is_exact), count(Guard::is_unsatisfiable));
    println!(
        "{exact} exact ({exact_both_ways} seen both ways, {unsatisfiable} false), {inexact_fired} inexact put to the test"
    );
    assert!(exact_both_ways >= CASES / 3 && inexact_fired >= CASES / 15 && unsatisfiable > 0);
}
