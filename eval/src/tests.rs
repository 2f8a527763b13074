use crate::metric::Metric;
use crate::problem::{Problem, Sample};
use crate::*;
use std::time::Duration;

const TEST: &str = "@Test void t() { int n = 1; f(n); }";

/// Each letter is a sample: `x` does not compile, `o` expects another exception, `r` runs, `c` covers.
fn problem(id: &str, samples: &str) -> Problem {
    let sample = |kind: char| Sample {
        source: if kind == 'c' { TEST } else { "g();" }.into(),
        compiled: kind != 'x',
        matched: kind != 'o',
        passed: kind != 'x',
        covered: matches!(kind, 'c' | 'o'),
        verdict: String::new(),
    };
    let samples = samples.chars().map(sample).collect();
    Problem { id: id.into(), public: id == "a", reference: Some(TEST.into()), samples, ..Problem::default() }
}

fn run(name: &str, problems: Vec<Problem>) -> (std::path::PathBuf, Results) {
    let project = ProjectResults { name: "p|q".into(), finished: true, problems, ..ProjectResults::default() };
    (name.into(), Results { schema: 1, setup: Setup { samples: 2, ..Setup::default() }, projects: vec![project] })
}

#[test]
fn each_metric_has_the_paper_s_denominator() {
    let problems = vec![problem("a", "cx"), problem("b", "xc"), problem("c", "or"), problem("d", "")];
    let scores = Comparison::of(&[run("one", problems)]).unwrap().runs.remove(0).pooled;
    for (metric, first, best) in [
        (Metric::Compilable, (2.0, 4), (3.0, 4)),
        (Metric::MatchedException, (1.0, 2), (3.0, 3)),
        (Metric::Runnable, (1.0, 4), (3.0, 4)),
        (Metric::ThrowCov, (1.0, 4), (2.0, 4)),
        (Metric::ThrowCovPublic, (1.0, 1), (1.0, 1)),
        (Metric::ExactMatch, (1.0, 4), (2.0, 4)),
    ] {
        let counted =
            [&scores.first, &scores.best].map(|of| (of[&metric].value * of[&metric].count as f64, of[&metric].count));
        assert_eq!(counted, [first, best], "{metric:?}");
    }
}

#[test]
fn runs_are_compared_on_the_problems_that_they_share() {
    let base = run("base", vec![problem("a", "xx"), problem("b", "cc"), problem("only here", "cc")]);
    let tuned = run("<tuned>", vec![problem("b", "xc"), problem("a", "xc")]);
    let comparison = Comparison::of(&[base.clone(), tuned]).unwrap();
    let difference = comparison.runs[1].difference.as_ref().unwrap();
    assert_eq!([&difference.first, &difference.best].map(|of| of[&Metric::ThrowCov].value), [-0.5, 0.5]);
    let text = comparison.to_string();
    for part in [
        "Left out: 1 problems",
        "| base | \\<tuned\\> |",
        "| p\\|q | 1 of 2, 50.0% | 2 of 2, 100.0% |",
        "| +50.0 (+0.0 to +100.0) |",
    ] {
        assert!(text.contains(part), "{part} is missing from {text}");
    }
    let error = Comparison::of(&[base, run("other", vec![problem("z", "c")])]).unwrap_err();
    assert!(error.to_string().contains("no problem in common"));
}

#[test]
fn a_run_resumes_only_as_it_began_and_scores_only_what_it_finished() {
    let folder = tempfile::tempdir().unwrap();
    let open = |seed| Store::open(folder.path(), Setup { seed, ..Setup::default() });
    let refusal = |seed| open(seed).err().unwrap().to_string();
    let mut store = open(0).unwrap();
    store.begin("p", Some("r1")).unwrap();
    store.add(vec![problem("a", "c")], Duration::ZERO).unwrap();
    store.end(Some("the JVM is gone".into())).unwrap();
    assert!(refusal(0).contains("another evaluation"));
    assert!(store.close().unwrap().to_string().contains("Skipped p: the JVM is gone\n\nThere was no problem"));

    assert!(refusal(1).contains("seed was 0"));
    let mut store = open(0).unwrap();
    assert!(store.begin("p", Some("r2")).unwrap_err().to_string().contains("another revision"));
    assert_eq!(store.begin("p", Some("r1")).unwrap().problems, [problem("a", "c")]);
    store.end(None).unwrap();
    assert_eq!(store.close().unwrap().runs[0].pooled.problems, 1);

    for (text, why) in [(r#"{"schema": 2}"#, "upgrade throwline"), ("{", "eval --out")] {
        std::fs::write(folder.path().join("results.json"), text).unwrap();
        assert!(refusal(0).contains(why));
    }
}
