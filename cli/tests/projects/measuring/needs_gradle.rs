//! Settings of Gradle's test tasks.

use super::*;

#[test]
fn nested_classes_filters_late_settings_and_other_suites_count_as_in_gradle() {
    let methods = ["outer", "nestedStatic", "inner", "late", "integration"];
    let project = TestProject::with(&[("settings.gradle", ""), (CHECKS, &checks(&methods))]);
    let suite = "testing.suites { integrationTest(JvmTestSuite) { useJUnitJupiter('5.10.2'); dependencies { implementation project() } } }";
    let script = format!("plugins {{ id 'java'; id 'jacoco' }}\n{JUPITER}{suite}\n");
    project.write("build.gradle", &script);
    let members = [
        format!("@Test void outer() {{ {} }}", firing("outer")),
        format!("@Test void late() {{ if (Boolean.getBoolean(\"late\")) {} }}", firing("late")),
        format!("static class Static {{ @Test void t() {{ {} }} }}", firing("nestedStatic")),
        "static int runs;".to_owned(),
        format!(
            "@Nested class Inner {{ @Test void t() {{ Assertions.assertEquals(1, ++runs); {} }} }}",
            firing("inner")
        ),
    ];
    write_test(&project, "OuterTest", &members.join("\n"));
    let service = format!(
        "package a; class ServiceTest {{ @org.junit.jupiter.api.Test void t() {{ {} }} }}",
        firing("integration")
    );
    project.write("src/integrationTest/java/a/ServiceTest.java", service);

    let ran = project.run(&["scan", "--format", "json"]).ended(0);

    assert_eq!(covered(&ran.json()), ["outer", "nestedStatic", "inner"]);
    assert!(warnings(&ran.json()).contains("left out integrationTest;"), "{}", ran.stderr);
    assert_eq!(ran.stderr.matches("Gradle").count(), 1, "only the build needs Gradle: {}", ran.stderr);

    let task = "test { filter { includeTestsMatching 'a.OuterTest.late' }; doFirst { systemProperty 'late', true } }";
    project.write("build.gradle", script + task);
    project.write("throwline.toml", "integration_tests = true");
    let report = project.report(&["scan"]);
    assert_eq!((warnings(&report), covered(&report)), (String::new(), vec!["late", "integration"]));
    assert!(!project.root.join("build/reports/tests").exists());

    project.edit("build.gradle", task, "test.onlyIf { false }");
    project.write("throwline.toml", "");
    let ran = project.run(&["scan", "--format", "json"]).ended(3);
    assert!(covered(&ran.json()).is_empty() && ran.stderr.contains("the build skips its test task"), "{}", ran.stderr);
}
