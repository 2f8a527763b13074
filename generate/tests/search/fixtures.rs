//! The objects of a test are those of the existing tests, and none is random.

use super::inputs::{assert_parts, swept};
use super::{OPTIONS, line_of, sweep, test_for};
use throwline_core::report::ReasonCode;
use throwline_testkit::{TestProject, maven_project};
use throwline_workspace::TestOptions;

#[test]
fn a_bare_or_random_object_gives_way_and_no_test_needs_luck() {
    let copy = TestProject::of("fixtures/junit5");
    copy.write(
        "src/test/java/com/acme/shop/Vans.java",
        "package com.acme.shop; public class Vans {
            public static Depot.VanBuilder usual() { return new Depot.VanBuilder().withPlate(\"B-1\").withDriver(\"Ann\"); } }",
    );
    copy.write(
        "src/test/java/com/acme/shop/FleetTest.java",
        "package com.acme.shop; class FleetTest { @org.junit.jupiter.api.Test void builds() { Vans.usual().build(); } }",
    );
    let report = swept(
        &copy,
        r#"
        public static class VanBuilder {
            String plate; String driver;
            public VanBuilder withPlate(String plate) { this.plate = plate; return this; }
            public VanBuilder withDriver(String driver) { this.driver = driver; return this; }
            public String build() {
                if (plate == null) throw new IllegalStateException("no plate");
                return plate + driver.trim(); } }
        public static class Seal {
            public Seal(int digits, int check) { }
            public static Seal generate() { return new Seal(new Random().nextInt(), 0); }
            public void open(int turns) { if (turns < 0) throw new IllegalArgumentException("turns"); } }
        public static void draw() { if (new Random().nextInt(400) > 0) throw new IllegalStateException("blank"); }
        public static void install(java.nio.file.Path pluginPath) { throw new IllegalStateException("frozen"); }
        public static void unpack(byte version, byte[] body) { if (version != (byte) 0x80) throw new IllegalArgumentException("version"); }"#,
    );

    assert_parts(
        &copy,
        &report,
        &[
            ("no plate", "Vans.usual().withPlate(null)"),
            ("\"turns\"", "new Depot.Seal("),
            ("frozen", "Paths.get(\"plugin\")"),
            ("\"version\"", "(byte) 0x81, new byte[16]"),
        ],
    );
    let by_luck = report.entries().find(|entry| line_of(&copy, entry).contains("blank")).unwrap();
    assert_eq!(by_luck.reason_code, Some(ReasonCode::NotRepeatable), "{by_luck:?}");
    assert!(by_luck.reason.as_ref().unwrap().contains("a fixed value in place of a random one"));
}

#[test]
fn a_call_that_only_waits_is_given_up_before_its_time_limit() {
    let copy = TestProject::of("fixtures/junit5");
    let report = swept(
        &copy,
        r#"
        public static void call() throws InterruptedException {
            new java.util.concurrent.SynchronousQueue<String>().poll(10, java.util.concurrent.TimeUnit.SECONDS);
            throw new IllegalStateException("no answer"); }"#,
    );

    assert_eq!(report.entries().next().unwrap().reason_code, Some(ReasonCode::NotFinished));
}

#[test]
fn from_scratch_a_persons_test_is_not_taken_for_one_that_has_its_name() {
    let copy = maven_project(&["org.junit.jupiter:junit-jupiter:5.10.2"], &[
        (
            "src/test/java/GuardTest.java",
            "class GuardTest { @org.junit.jupiter.api.Test void checkThrowsWhenArgumentIsNegative() {
                org.junit.jupiter.api.Assertions.assertThrows(RuntimeException.class, () -> new Guard().check(-50)); } }",
        ),
    ]);

    let report = sweep(&copy, TestOptions { from_scratch: true, ..OPTIONS });

    let test = test_for(&copy, &report, "n is negative");
    assert!(test.contains("checkThrowsWhenArgumentIsNegative") && test.contains("check(-1)"), "{test}");
}

#[test]
fn a_class_that_is_named_like_junits_assertions_gets_a_test() {
    let copy = maven_project(
        &["junit:junit:4.13.2"],
        &[(
            "src/test/java/other/SumTest.java",
            "package other; import org.junit.Assert; public class SumTest { @org.junit.Test public void adds() { Assert.assertEquals(2, 1 + 1); } }",
        )],
    );
    copy.write(
        "src/main/java/checks/Assert.java",
        "package checks; public class Assert { public static void small(int n) { if (n > 9) throw new Error(\"too large\"); } }",
    );

    let report = sweep(&copy, OPTIONS);

    assert!(test_for(&copy, &report, "too large").contains("Assert.small(10)"));
}

#[test]
fn a_call_through_an_interface_declares_what_the_interface_throws() {
    let copy = TestProject::of("fixtures/junit5");
    let report = swept(
        &copy,
        r#"
        public interface Gate { Lane open() throws java.io.IOException; }
        public static Gate gate() { return new WoodenGate(); }
        public static class WoodenGate implements Gate {
            private WoodenGate() { }
            public Lane open() { return new Lane(); } }
        public static class Lane {
            private Lane() { }
            public void enter(int trucks) { if (trucks > 3) throw new IllegalStateException("jam"); } }"#,
    );

    assert_parts(&copy, &report, &[("jam", "throws IOException")]);
}
