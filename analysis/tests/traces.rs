//! Traces from the call graph and from observed stacks, and the choice of a destination.

use std::path::Path;
use throwline_analysis::destination::{self, Conventions, Destination};
use throwline_analysis::suite::{Suite, TestSource};
use throwline_analysis::syntax::{Framework, SourceText, TestFile};
use throwline_analysis::traces::{CallGraph, own_trace, pick, ranked};
use throwline_core::Result;
use throwline_core::baseline::{Approach, Baseline, Observation, TestId};
use throwline_core::index::{Index, MethodId, ThrowId};
use throwline_core::trace::{Frame, Trace};
use throwline_testkit::jvm::index_sources;

const TARGET: ThrowId = ThrowId(0);

fn index(members: &str) -> Index {
    index_sources(&[("p/A.java", &format!("package p; public class A {{\n{members}\n}}"))])
}

fn method(index: &Index, name: &str) -> MethodId {
    index.method_ids().find(|id| index.method(*id).name == name).unwrap()
}

fn shown(index: &Index, traces: Vec<Trace>) -> Vec<String> {
    let names =
        |trace: &Trace| trace.frames.iter().map(|frame| index.method(frame.method).name.clone()).collect::<Vec<_>>();
    pick(index, &traces, 9, &mut |trace| Some(format!("{:?} {}", trace.origin, names(trace).join(" "))))
}

fn static_traces(members: &str) -> Vec<String> {
    let index = index(members);
    shown(&index, ranked(&index, &CallGraph::new(&index), TARGET, [], None))
}

#[test]
fn a_public_method_is_its_own_entry() {
    assert_eq!(static_traces("public void a() { throw new Error(); } public void b() { a(); }"), ["Direct a"]);
}

#[test]
fn the_nearest_public_entry_goes_first_and_a_nearer_package_entry_second() {
    let found = static_traces(
        "private void check() { throw new Error(); }
         void inner() { check(); }
         private void hop() { inner(); }
         public void far() { hop(); }
         public void near() { inner(); }
         public void beyond() { near(); }",
    );
    assert_eq!(found, ["Static near inner check", "Static inner check", "Static far hop inner check"]);
}

#[test]
fn paths_go_through_overrides_initialisers_and_recursion() {
    let through_override = "interface Step { void go(); }
        private static class Failing implements Step { public void go() { throw new Error(); } }
        public void run(Step step) { step.go(); }";
    assert_eq!(static_traces(through_override), ["Static run go", "Direct go"]);
    assert_eq!(static_traces("boolean no; { if (no) throw new Error(); } public A() {}"), ["Static <init> <init>"]);
    assert_eq!(static_traces("private void a() { b(); throw new Error(); } private void b() { a(); }"), [""; 0]);
}

#[test]
fn an_observed_stack_beats_a_shorter_static_path_and_loses_its_recursion() {
    let index = index(
        "private void check() { throw new Error(); }
         public void shortcut() { check(); }
         private void walk() { walk(); check(); }
         public void seen() { walk(); }
         public void outer() { seen(); }",
    );
    let callers = ["outer", "seen", "walk", "walk"].map(|name| Frame { method: method(&index, name), line: 1 });
    let approaches = [Approach { target: TARGET, callers: callers.to_vec() }];
    let graph = CallGraph::new(&index);

    assert_eq!(
        shown(&index, ranked(&index, &graph, TARGET, &approaches, None)),
        ["Observed seen walk check", "Static shortcut check"]
    );
    for via in ["outer", "A.outer", "p.A#outer()"] {
        assert_eq!(
            shown(&index, ranked(&index, &graph, TARGET, &approaches, Some(via))),
            ["Observed outer seen walk check"]
        );
    }
    for via in ["uter", "outer(int)", "B.outer", "walk"] {
        assert_eq!(ranked(&index, &graph, TARGET, &approaches, Some(via)), [], "{via}");
    }
}

#[test]
fn a_path_that_is_turned_down_gives_way_to_another_from_the_same_entry() {
    let index = index("private void check() { throw new Error(); }\npublic void run() { check();\ncheck(); }");
    let traces = ranked(&index, &CallGraph::new(&index), TARGET, [], None);
    assert_eq!(pick(&index, &traces, 9, &mut |trace| Some(trace.frames[0].line)), [3]);
    assert_eq!(pick(&index, &traces, 9, &mut |trace| Some(trace.frames[0].line).filter(|line| *line != 3)), [4]);
}

/// Each test class is (name, declaration); the test `calls` of `caller` is seen to reach the throw's method.
fn destination(classes: &[(&str, &str)], caller: &str) -> Result<Destination> {
    let index = index("public static class In { public void go() { throw new Error(); } }");
    let source = |(name, text): &(&str, &str)| {
        let text =
            SourceText::decode(format!("package p;\nimport org.junit.Test;\n{text}\n").into_bytes(), "UTF-8").unwrap();
        TestSource { path: format!("/tests/p/{name}.java").into(), file: TestFile::parse(text, name).unwrap() }
    };
    let seen = Observation {
        test: Some(TestId { class: format!("p.{caller}"), method: "calls".into() }),
        reached: [method(&index, "go")].into(),
        ..Observation::default()
    };
    let suite = Suite::new(classes.iter().map(source).collect());
    let baseline = Baseline { observations: vec![seen], ..Baseline::default() };
    let conventions = Conventions {
        baseline: &baseline,
        test_root: Path::new("/tests"),
        encoding: "UTF-8",
        frameworks: &[Framework::JUnit4],
        includes: &[],
        runs_class: &|class| class.ends_with("Test"),
        is_taken: &|_| false,
    };
    destination::choose(&index, &own_trace(&index, TARGET), &suite, &conventions)
}

#[test]
fn the_destination_is_the_own_class_then_the_outer_then_a_callers_then_a_new_one() {
    let classes = [
        ("InTest", "public class InTest { @Test public void other() {} }"),
        ("ATest", "public class ATest { @Test public void other() {} }"),
        ("UseTest", "public class UseTest { @Test public void calls() { new A.In().go(); } }"),
    ];
    for (skipped, class, is_new) in
        [(0, "p.InTest", false), (1, "p.ATest", false), (2, "p.UseTest", false), (3, "p.ATest", true)]
    {
        let found = destination(&classes[skipped..], "UseTest").unwrap();
        assert_eq!((found.source.class().as_str(), found.is_new), (class, is_new));
    }
}

#[test]
fn a_class_where_the_test_would_not_run_as_verified_is_no_destination() {
    let unfit: [&[(&str, &str)]; 3] = [
        &[("ATest", "public abstract class ATest { @Test public void t() {} }")],
        &[("ATest", "public class ATest extends junit.framework.TestCase { public void testIt() {} }")],
        &[
            ("ATest", "public class ATest { @Test public void t() {} }"),
            ("SubTest", "public class SubTest extends ATest {}"),
        ],
    ];
    for classes in unfit {
        assert_eq!(destination(classes, "None").unwrap().source.class(), "p.AExceptionTest", "{classes:?}");
    }
}

/// The class for a test of `p.A.go`, where the build runs what `runs_class` says and has the `existing` test classes.
fn home(method: &str, include: &str, runs_class: fn(&str) -> bool, existing: &[&str]) -> Result<String> {
    let index = index(&format!("{method} {{ throw new Error(); }}"));
    let source = |class: &&str| {
        let (package, name) = class.rsplit_once('.').unwrap();
        let text =
            format!("package {package}; import org.junit.Test; public class {name} {{ @Test public void t() {{}} }}");
        let text = SourceText::decode(text.into_bytes(), "UTF-8").unwrap();
        let path = format!("/tests/{}.java", class.replace('.', "/"));
        TestSource { path: path.into(), file: TestFile::parse(text, name).unwrap() }
    };
    let conventions = Conventions {
        baseline: &Baseline::default(),
        test_root: Path::new("/tests"),
        encoding: "UTF-8",
        frameworks: &[Framework::JUnit4],
        includes: &[include.to_owned()],
        runs_class: &runs_class,
        is_taken: &|_| false,
    };
    let suite = Suite::new(existing.iter().map(source).collect());
    Ok(destination::choose(&index, &own_trace(&index, TARGET), &suite, &conventions)?.source.class())
}

#[test]
fn a_test_goes_where_the_builds_patterns_run_it() {
    let in_unit = |method, existing| {
        home(method, "**/unit/*Test.java", |class| class.contains("unit.") && class.ends_with("Test"), existing)
    };
    assert_eq!(in_unit("public void go()", &[]).unwrap(), "p.unit.ATest");
    assert_eq!(in_unit("public void go()", &["p.unit.ATest"]).unwrap(), "p.unit.ATest");
    assert_eq!(in_unit("public void go()", &["unit.SmokeTest"]).unwrap(), "unit.ATest");
    assert_eq!(in_unit("public void go()", &["q.unit.SmokeTest"]).unwrap(), "p.unit.ATest");
    let refusal = in_unit("void go()", &[]).unwrap_err().to_string();
    assert!(refusal.contains("which includes `**/unit/*Test.java`"), "{refusal}");

    assert_eq!(home("void go()", "**/*Spec.java", |class| class.ends_with("Spec"), &[]).unwrap(), "p.ASpec");
}
