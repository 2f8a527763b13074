//! The user's build has the last word on a test, and `--write` tells the truth about what it wrote.

use super::*;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

const LIFT: &str = "src/main/java/acme/Lift.java";
/// Only the first throw can have a test. The others behave in throwline's own JVMs as they do not in the build's.
const LIFT_TEXT: &str = "package acme;
public class Lift {
    public static void go(int floor) {
        if (floor < 0) throw new IllegalArgumentException(); // generated: Lift.go(-1)
    }
    public static void inspect() {
        if (!Lift.class.getModule().isNamed()) throw new IllegalStateException(); // missed: under Maven it fails
    }
    public static void skip(int floor) {
        if (floor == 13) throw new IllegalArgumentException(); // missed: see the build's filters
    }
    public static void retire(int age) {
        if (\"yes\".equals(System.getenv(\"LIFT_PURGES\"))) {
            try { new java.io.File(System.getenv(\"LIFT_LOG\")).delete(); } catch (RuntimeException e) { }
        }
        if (age < 0) throw new IllegalArgumentException(); // missed: under Maven it changes
    }
}";
const GUARD_TEST: &str = "src/test/java/GuardTest.java";
const GUARD_TEST_TEXT: &str = "import org.junit.jupiter.api.Test;\n\nclass GuardTest {\n  @Test\n  void passes() {\n    new Guard().check(1);\n  }\n}\n";

#[test]
fn maven_itself_must_run_and_pass_each_test_under_the_guard() {
    let other = "package acme; class OtherTest { @org.junit.jupiter.api.Test void passes() { } }";
    let files = [
        (LIFT, LIFT_TEXT),
        ("src/main/java/module-info.java", "module acme { }"),
        ("src/test/java/acme/OtherTest.java", other),
        ("src/test/groovy/acme/Checks.groovy", "package acme\nclass LiftTest { }"),
    ];
    let copy = maven_project(&["org.junit.jupiter:junit-jupiter:5.10.2"], &files);
    std::fs::remove_file(copy.root.join(GUARD.0)).unwrap();
    copy.write("excluded.txt", "*#skip*");
    copy.edit("pom.xml", "</argLine>\n        ", "</argLine><excludesFile>excluded.txt</excludesFile>");
    let log = tempfile::NamedTempFile::new().unwrap();

    let mut sweep = copy.command(&[&SWEEP[..], &["--write", "--format", "json"]].concat());
    let report = Ran::of(sweep.env("LIFT_PURGES", "yes").env("LIFT_LOG", log.path())).ended(0).json();

    trust::assert_as_commented(&copy, &report);
    assert!(log.path().exists());
    assert_eq!(entries(&report)[0]["test"]["class"], "acme.LiftExceptionTest");
    assert_eq!(copy.maven_test(), 1 + 1);
}

#[test]
fn needs_gradle_to_run_and_pass_each_test_itself() {
    let build = "test { doFirst { systemProperty 'lucky', '7' } }";
    let copy = TestProject::with(&[
        ("settings.gradle", ""),
        ("build.gradle", &format!("plugins {{ id 'java' }}\n{}{build}", JUPITER)),
        (GUARD.0, &GUARD.1.replace("n == 7", "n == 7 && System.getProperty(\"lucky\") == null")),
        (GUARD_TEST, GUARD_TEST_TEXT),
    ]);

    let report = copy.sweep(&["--patch", "tests.patch"]);

    assert_statuses(&report, &["generated", "missed"]);
    assert!(entries(&report)[1]["reason"].as_str().unwrap().contains("under Gradle it fails"), "{report:#}");
    assert_eq!(copy.text("tests.patch").matches("+  @Test").count(), 1);
}

fn guard_without_a_build(settings: &str) -> TestProject {
    let copy = TestProject::with(&[GUARD, (GUARD_TEST, GUARD_TEST_TEXT)]);
    copy.describe_build(settings);
    copy
}

#[test]
fn write_fails_on_a_read_only_file_and_then_keeps_its_owner() {
    let copy = guard_without_a_build("");
    let (file, sweep) = (copy.root.join(GUARD_TEST), [&SWEEP[..], &["--write"]].concat());
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o440)).unwrap();

    let refused = copy.run(&sweep).ended(3);

    assert!(refused.stderr.contains(".throwline/unwritten.patch"), "{}", refused.stderr);
    assert_eq!(copy.text(".throwline/unwritten.patch").matches("+  @Test").count(), 2);
    assert_eq!(copy.text(GUARD_TEST), GUARD_TEST_TEXT);

    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();
    // Only root may give a file away. For anyone else the owner is their own, before and after.
    let _ = chown(&file, Some(4321), Some(4321));
    let before = file.metadata().unwrap();
    copy.run(&sweep).ended(0);
    let after = file.metadata().unwrap();
    assert_eq!((after.uid(), after.gid(), after.mode()), (before.uid(), before.gid(), before.mode()));
    assert_eq!(copy.text(GUARD_TEST).matches("@Test").count(), 3);
}

#[test]
fn no_test_is_written_whose_main_source_changed_meanwhile() {
    // The checker runs after the last test is confirmed, and stands in for a user who goes on editing.
    let copy = guard_without_a_build("[gates]\ncheck = ['sh', '-c', 'echo // edited >> \"$ORIGINAL\"']");

    let mut sweep = copy.command(&[&SWEEP[..], &["--write", "--format", "json"]].concat());
    let report = Ran::of(sweep.env("ORIGINAL", copy.root.join(GUARD.0))).ended(3).json();

    assert_statuses(&report, &["missed", "missed"]);
    assert!(warnings(&report).contains("Guard.java changed during the run"), "{report:#}");
    assert_eq!(copy.text(GUARD_TEST), GUARD_TEST_TEXT);
}

#[test]
fn an_existing_test_that_ends_the_builds_jvm_costs_only_its_own_class() {
    let door = "public class Door { public static void open(int n) { if (n < 0) throw new IllegalStateException(); } }";
    let door_test = r#"import org.junit.jupiter.api.Test;
        class DoorTest {
            @Test void ends() { if (System.getProperty("surefire.test.class.path") != null) Runtime.getRuntime().halt(1); }
        }"#;
    let files = [("src/main/java/Door.java", door), ("src/test/java/DoorTest.java", door_test)];
    let copy = maven_project(&["org.junit.jupiter:junit-jupiter:5.10.2"], &files);
    copy.edit("pom.xml", "</argLine>\n        ", "</argLine><runOrder>alphabetical</runOrder>");

    let report = copy.run(&[&SWEEP[..], &["--write", "--format", "json"]].concat()).ended(3).json();

    assert_statuses(&report, &["missed", "generated", "generated"]);
    assert_eq!((copy.text(GUARD_TEST).matches("@Test").count(), copy.text(files[1].0)), (2, door_test.into()));
}
