//! The project's tests cannot tell that they are measured, and only those that pass count.

use super::*;

#[test]
fn a_test_finds_the_builds_own_classes_and_nothing_else_on_its_class_path() {
    let project = TestProject::with(&[(CHECKS, &checks(&["plain", "untested"]))]);
    project.describe_build("");
    let body = r#"
        for (String name : new String[] {"Checks.class", "LookingTest.class"}) {
            String bytes = new String(Checks.class.getResourceAsStream(name).readAllBytes(), "ISO-8859-1");
            Assertions.assertFalse(bytes.contains(String.join("/", "throwline", "probe")), name);
        }
        Assertions.assertFalse(System.getProperty("java.class.path").contains("helper-"));
        Assertions.assertNull(ClassLoader.getSystemResource("throwline/runner/Main.class"));"#;
    write_test(
        &project,
        "LookingTest",
        &format!("@Test void looks() throws Exception {{ {body} {} }}", firing("plain")),
    );

    // A sweep also records the calls of the test classes.
    for report in [project.report(&["scan"]), project.sweep(&[])] {
        assert_eq!((warnings(&report), covered(&report)), (String::new(), vec!["plain"]));
    }
}

#[test]
fn a_class_loader_that_rewrites_classes_still_fires_their_probes() {
    let project = TestProject::with(&[(CHECKS, &checks(&["loaded", "untested"]))]);
    project.describe_build("");
    let test = r#"@Test void loads() throws Exception {
        String text = new String(Checks.class.getResourceAsStream("Checks.class").readAllBytes(), "ISO-8859-1");
        byte[] bytes = text.replace("untested", "UNTESTED").getBytes("ISO-8859-1");
        // Like PowerMock's, it also makes its own copy of every other class outside the JDK.
        Class<?> changed = new ClassLoader(null) {
            protected Class<?> loadClass(String name, boolean links) throws ClassNotFoundException {
                if (name.startsWith("java.") || name.startsWith("jdk.")) return super.loadClass(name, links);
                try {
                    byte[] own = name.equals("a.Checks") ? bytes : getSystemResourceAsStream(name.replace('.', '/') + ".class").readAllBytes();
                    return findLoadedClass(name) != null ? findLoadedClass(name) : defineClass(name, own, 0, own.length);
                } catch (java.io.IOException e) { throw new ClassNotFoundException(name); }
            }
        }.loadClass("a.Checks", false);
        changed.getMethod("UNTESTED");
        Assertions.assertThrows(Exception.class, () -> changed.getMethod("loaded").invoke(null));
    }"#;
    write_test(&project, "LoaderTest", test);

    let report = project.report(&["scan"]);

    assert_eq!((warnings(&report), covered(&report)), (String::new(), vec!["loaded"]));
}

#[test]
fn only_a_passing_test_covers_and_the_status_is_not_0_without_one() {
    let project = TestProject::with(&[(CHECKS, &checks(&["fails", "aborts", "setUp", "passes"]))]);
    project.describe_build("");
    let members = [
        format!("@BeforeAll static void all() {{ {} }}", firing("setUp")),
        "@Test void fails() { Checks.fails(); }".to_owned(),
        format!("@Test void aborts() {{ {} Assumptions.assumeTrue(false); }}", firing("aborts")),
    ];
    write_test(&project, "BrokenTest", &members.join("\n"));

    for _ in ["measured", "cached"] {
        let ran = project.run(&["scan", "--format", "json"]).ended(3);
        assert_statuses(&ran.json(), &["uncovered"; 4]);
        assert!(ran.json()["no_test_passed"] == true && ran.stderr.contains("no existing test could run and pass"));
    }

    write_test(&project, "SoundTest", &format!("@Test void passes() {{ {} }}", firing("passes")));
    assert_eq!(covered(&project.report(&["scan"])), ["passes"]);
}
