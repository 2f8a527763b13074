//! Projects on the oldest and the newest JDK.

use super::*;

#[test]
fn a_class_path_of_200_kb_with_odd_names_works_on_jdk_8_and_25() {
    for major in [8, 25] {
        let copy = TestProject::example();
        // Each class is looked for in every folder, so they are few and long.
        let folders: Vec<String> = (0..63)
            .map(|number| format!("lib/a b#\\\u{e9}{}{number}", format!("{}/", "x".repeat(199)).repeat(16)))
            .collect();
        for folder in &folders {
            copy.write(format!("{folder}/empty"), "");
        }
        copy.write(format!("{}/last.dat", folders[62]), "");
        std::fs::remove_dir_all(copy.root.join("src")).unwrap();
        copy.write(GUARD.0, GUARD.1.replace("n == 7", &format!(
            "Guard.class.getResource(\"/last.dat\") != null && System.getProperty(\"java.version\").matches(\"(1.)?{major}.*\")"
        )));
        copy.write("src/test/java/GuardTest.java", "class GuardTest { @org.junit.jupiter.api.Test void t() { try { new Guard().check(1); } catch (Exception e) { } } }");
        copy.describe_build(&format!("jdk = {:?}\nclasspath = {folders:?}", jdk_home(major)));

        let mut command = copy.command(&[&SWEEP[..], &["--format", "json"]].concat());
        assert_statuses(&Ran::of(command.env("LC_ALL", "C.UTF-8")).ended(0).json(), &["generated", "covered"]);
    }
}

#[test]
fn a_toolchain_of_jdk_25_with_preview_features_and_lombok_survives_tests_that_end_the_jvm() {
    let build = "java.toolchain.languageVersion = JavaLanguageVersion.of(25)
        dependencies { testCompileOnly 'org.projectlombok:lombok:1.18.42'; testAnnotationProcessor 'org.projectlombok:lombok:1.18.42' }
        tasks.withType(JavaCompile).configureEach { options.compilerArgs << '--enable-preview' }
        test { jvmArgs '--enable-preview'; maxHeapSize = '64m' }";
    let test = "import org.junit.jupiter.api.Test;\n\nclass GuardTest {\n  @lombok.Getter int one = 1;\n
  @Test\n  void passes() {\n    if (getOne() instanceof byte small) new Guard().check(small);\n  }\n}\n";
    let rough = "class RoughTest {
        @org.junit.jupiter.api.Test void exits() { System.exit(0); }
        @org.junit.jupiter.api.Test void fills() { var all = new java.util.ArrayList<>(); while (true) all.add(new long[99999]); } }";
    let copy = TestProject::with(&[
        ("settings.gradle", ""),
        ("gradle.properties", &format!("org.gradle.java.installations.paths={}", jdk_home(25).display())),
        ("build.gradle", &format!("plugins {{ id 'java' }}\n{JUPITER}{build}")),
        (GUARD.0, &GUARD.1.replace("Guard {", "Guard { public Guard() { int early = 1; super(); }")),
        ("src/test/java/GuardTest.java", test),
        ("src/test/java/RoughTest.java", rough),
    ]);

    let report = copy.sweep(&["--write"]);

    assert_statuses(&report, &["generated", "generated"]);
    assert!(warnings(&report).contains("gradle :test --tests 'RoughTest.exits'"), "{}", warnings(&report));
    std::fs::remove_file(copy.root.join("src/test/java/RoughTest.java")).unwrap();
    assert_eq!((copy.gradle_test(), copy.text("src/test/java/GuardTest.java").matches("@Test").count()), (3, 3));
}

#[test]
fn the_guard_holds_on_jdk_8_and_25() {
    for major in [8, 25] {
        let settings = format!("jdk = {:?}", jdk_home(major));
        trust::assert_nothing_is_harmed(&settings, |sweep| Ran::of(sweep).ended(0).json());
    }
    // Java 8 reads the clock in another way than the JDK of the other tests.
    trust::assert_nothing_depends_on_the_world(&format!("jdk = {:?}", jdk_home(8)));
}
