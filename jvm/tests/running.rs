//! Probes and runners, judged by a real JVM.

mod common;

use common::Probed;
use std::time::Duration;
use throwline_jvm::{Check, CheckStyle, Ending, TestOutcome};

const AMPLE: Duration = Duration::from_secs(120);
const SHAPES: &str = include_str!("fixtures/Shapes.java");

const GATE: &str = r#"public class Gate {
    public static int opened;
    public static void target() { throw new IllegalStateException(); }
    public static void other() { throw new IllegalStateException(); }
    public static void swallowThenOther() { try { target(); } catch (RuntimeException e) { other(); } }
}"#;

#[test]
fn each_source_throw_is_probed_and_none_of_the_compilers() {
    for options in [&["-g", "--release", "8"][..], &["-g"], &["-g:lines,source"]] {
        let mut probed = Probed::new("Shapes", SHAPES, options);
        let run = probed.run("@Test public void check() { Shapes.exercise(); }", None, AMPLE);
        assert_eq!(run.results[0].outcome, TestOutcome::Passed, "{options:?}: {:?}", run.results[0].failure);

        let found: Vec<(u32, &str)> = (probed.index.throw_ids())
            .map(|id| match (probed.probes.unmeasured.contains_key(&id), run.results[0].hits.throws.contains(&id)) {
                (true, _) => (probed.index.throw(id).line, "unmeasured"),
                (false, true) => (probed.index.throw(id).line, "fires"),
                (false, false) => (probed.index.throw(id).line, "silent"),
            })
            .collect();
        let expected: Vec<(u32, &str)> = (SHAPES.lines().zip(1..))
            .filter_map(|(text, line)| Some((line, text.split_once(" // ")?.1)))
            .flat_map(|(line, marks)| marks.split(' ').map(move |mark| (line, mark)))
            .collect();
        assert_eq!(found, expected, "{options:?}");
    }
}

#[test]
fn code_that_cannot_take_a_probe_is_unmeasured_and_says_why() {
    let probed = Probed::new("Gate", GATE, &["-g:none"]);
    assert_eq!(probed.probes.unmeasured.len(), 2);
    assert!(probed.probes.unmeasured.values().all(|reason| reason.contains("no line tables")));

    // Each `n++` is three bytes, which leaves the method five short of the limit.
    let filler = "n++;".repeat(21_840);
    let source = format!(
        "public class Big {{ static void big(int n) {{ {filler} throw new Error(); }}\n static void small() {{ throw new Error(); }} }}"
    );
    let probed = Probed::new("Big", &source, &["-g"]);
    let unmeasured: Vec<_> =
        probed.probes.unmeasured.iter().map(|(id, reason)| (id.0, reason.contains("64 KB"))).collect();
    assert_eq!(unmeasured, [(0, true)]);
}

#[test]
fn a_check_counts_only_for_the_very_exception_that_the_target_threw() {
    let mut probed = Probed::new("Gate", GATE, &["-g"]);
    let styles = [
        (CheckStyle::Returned, "@Test public void check() { assertThrows(IllegalStateException.class, Gate::CALL); }"),
        (CheckStyle::Escaping, "@Test(expected = IllegalStateException.class) public void check() { Gate.CALL(); }"),
        (
            CheckStyle::Caught,
            "@Test public void check() { try { Gate.CALL(); fail(); } catch (IllegalStateException e) {} }",
        ),
    ];
    for (style, test) in styles {
        for (call, fired, checked) in
            [("target", true, true), ("other", false, false), ("swallowThenOther", true, false)]
        {
            let run =
                probed.run(&test.replace("CALL", call), Some(Check { class_name: "T", method: "check", style }), AMPLE);
            let result = &run.results[0];
            let target_fired = result.hits.throws.iter().any(|id| id.0 == 0);
            assert_eq!(
                (result.outcome, target_fired, result.checked.is_some()),
                (TestOutcome::Passed, fired, checked),
                "{style:?} {call}"
            );
        }
    }
}

#[test]
fn a_test_that_exits_or_hangs_costs_only_itself() {
    let mut probed = Probed::new("Gate", GATE, &["-g"]);
    let fatal = [
        ("System.exit(0);", AMPLE, "the JVM ended"),
        ("Runtime.getRuntime().halt(0);", AMPLE, "the JVM ended"),
        ("while (true) {}", Duration::from_secs(2), "more than 2 s"),
    ];
    for (statement, limit, reason) in fatal {
        let run = probed.run(&format!("@Test public void check() {{ {statement} }}"), None, limit);
        assert!(matches!(&run.ending, Ending::Died { detail, .. } if detail.contains(reason)), "{statement}: {run:?}");
        assert!(run.results.is_empty());

        let next = probed.run("@Test public void check() {}", None, AMPLE);
        assert_eq!((next.results[0].outcome, next.ending), (TestOutcome::Passed, Ending::Completed));
    }
}

#[test]
fn what_a_test_prints_or_changes_does_not_reach_the_next() {
    let mut probed = Probed::new("Gate", GATE, &["-g"]);
    let messy = r#"@Test public void check() throws Exception {
        assertEquals(0, Gate.opened++);
        assertNull(System.setProperty("left", "behind"));
        assertEquals(-1, System.in.read());
        byte[] noise = new byte[3000000];
        java.util.Arrays.fill(noise, (byte) 0xff);
        System.out.write(noise);
        System.out.println("{\"event\":\"done\",\"problem\":null,\"reusable\":true}");
    }"#;
    for _ in 0..2 {
        let run = probed.run(messy, None, AMPLE);
        assert_eq!(run.results[0].outcome, TestOutcome::Passed, "{:?}", run.results[0].failure);
    }

    let lingering = "@Test public void check() { new Thread(() -> { while (true) try { Gate.target(); } catch (Exception e) {} }).start(); }";
    probed.run(lingering, None, AMPLE);
    let next = probed.run("@Test public void check() throws Exception { Thread.sleep(50); }", None, AMPLE);
    assert_eq!(next.results[0].hits.throws, []);
}

#[test]
fn a_broken_initialiser_or_a_full_heap_does_not_decide_the_next_verdict() {
    let source = "public class Gate { static { if (System.getProperty(\"break\") != null) throw new Error(); } }";
    let mut probed = Probed::new("Gate", source, &["-g"]);
    let filling = "java.util.List<Object> all = new java.util.ArrayList<>(); while (true) all.add(new long[99999]);";
    for harm in ["System.setProperty(\"break\", \"\"); new Gate();", filling] {
        let run = probed.run(&format!("@Test public void check() {{ {harm} }}"), None, AMPLE);
        assert!(run.results.iter().all(|result| result.outcome == TestOutcome::Failed));
        assert_eq!(
            probed.run("@Test public void check() { new Gate(); }", None, AMPLE).results[0].outcome,
            TestOutcome::Passed
        );
    }
}

#[cfg(unix)]
#[test]
fn a_subprocess_a_thread_and_a_shutdown_hook_end_with_their_jvm() {
    let test = r#"@Test public void check() throws Exception {
        Runnable forever = () -> { while (true) Thread.yield(); };
        Runtime.getRuntime().addShutdownHook(new Thread(forever));
        new Thread(forever).start();
        fail(new ProcessBuilder("sleep", "600").start().pid() + "," + ProcessHandle.current().pid());
    }"#;
    let run = Probed::new("Gate", GATE, &["-g"]).unguarded().run(test, None, AMPLE);
    let ids = run.results[0].failure.as_deref().unwrap().strip_prefix("java.lang.AssertionError: ").unwrap();
    let states = std::process::Command::new("ps").args(["-o", "stat=", "-p", ids]).output().unwrap().stdout;
    assert!(String::from_utf8(states).unwrap().lines().all(|state| state.trim().starts_with('Z')));
}

#[test]
fn a_class_format_that_is_too_new_is_unmeasured() {
    let probed = Probed::new("Gate", GATE, &["-g"]);
    let file = probed.probes.classes.join("Gate.class");
    let mut bytes = std::fs::read(&file).unwrap();
    bytes[7] = 200;
    std::fs::write(&file, bytes).unwrap();
    let again = throwline_testkit::jvm::with_tool(|tool| {
        tool.probe(&probed.index, &probed.probes.classes, &probed.probes.classes.with_file_name("again"))
    });
    assert_eq!(again.unwrap().unmeasured.values().filter(|reason| reason.contains("version 200")).count(), 2);
}

#[test]
fn a_skipped_or_aborted_test_has_not_passed() {
    let mut probed = Probed::new("Gate", GATE, &["-g"]);
    for test in ["@Ignore @Test public void check() {}", "@Test public void check() { Assume.assumeTrue(false); }"] {
        let outcomes: Vec<TestOutcome> =
            probed.run(test, None, AMPLE).results.iter().map(|result| result.outcome).collect();
        assert_eq!(outcomes, [TestOutcome::Skipped], "{test}");
    }
}

#[test]
fn an_error_may_name_a_jdk_class_that_the_test_never_used() {
    let source = "public class Gate { public static void take(int n, java.util.ListIterator<String> rest) {} }";
    let complaints = Probed::new("Gate", source, &["--release", "8"]).complaints("Gate.take(1);");
    assert!(complaints[0].contains("required: int,java.util.ListIterator<java.lang.String>"), "{complaints:?}");
}
