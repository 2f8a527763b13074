//! Maven builds with less usual settings and frameworks.

use super::*;

#[test]
fn each_junit_platform_gets_its_own_launcher() {
    let test = "import org.junit.jupiter.api.*; class GuardTest { @Test void t() { Assertions.assertThrows(Exception.class, () -> new Guard().check(7)); } }";
    for version in ["5.8.2", "5.12.2", "6.0.1"] {
        let copy = maven_project(
            &[&format!("org.junit.jupiter:junit-jupiter:{version}")],
            &[("src/test/java/GuardTest.java", test)],
        );
        assert_statuses(&copy.sweep(&[]), &["generated", "covered"]);
    }
}

#[test]
fn where_frameworks_are_mixed_a_test_follows_its_file() {
    let libraries =
        ["org.junit.jupiter:junit-jupiter:5.10.2", "org.junit.vintage:junit-vintage-engine:5.10.2", "junit:junit:4.12"];
    let old =
        "import org.junit.Test;\n\npublic class GuardTest {\n  @Test public void t() { new Guard().check(1); }\n}\n";
    let new = "class OtherTest { @org.junit.jupiter.api.Test void t() { } }";
    let copy =
        maven_project(&libraries, &[("src/test/java/GuardTest.java", old), ("src/test/java/OtherTest.java", new)]);

    assert_statuses(&copy.sweep(&["--write"]), &["generated", "generated"]);

    let written = copy.text("src/test/java/GuardTest.java");
    assert!(!written.contains("jupiter") && !written.contains("assertThrows"), "{written}");
    assert_eq!(copy.maven_test(), 2 + 2);
}

#[test]
fn a_junit_4_without_getters_for_a_tests_names_runs_old_and_new_tests() {
    let test = "import org.junit.Test;\n\npublic class GuardTest {
  @Test(expected = IllegalStateException.class) public void seven() { new Guard().check(7); }\n}\n";
    let copy = maven_project(&["junit:junit:4.5"], &[("src/test/java/GuardTest.java", test)]);

    assert_statuses(&copy.sweep(&["--write"]), &["generated", "covered"]);
}

#[test]
fn an_excluded_category_covers_nothing_under_any_junit_4() {
    let test = "import org.junit.Test;\n\npublic class GuardTest {
  @Test(expected = IllegalStateException.class) public void seven() { new Guard().check(7); }
  @org.junit.experimental.categories.Category(Runnable.class)
  @Test(expected = Exception.class) public void excluded() { new Guard().check(-1); }\n}\n";
    for version in ["4.11", "4.13.2"] {
        let copy = maven_project(&[&format!("junit:junit:{version}")], &[("src/test/java/GuardTest.java", test)]);
        copy.edit("pom.xml", "</argLine>\n        ", "</argLine><excludedGroups>java.lang.Runnable</excludedGroups>");

        assert_statuses(&copy.report(&["scan"]), &["uncovered", "covered"]);
    }
}

#[test]
fn testng_tests_are_run_and_written() {
    let test = "import org.testng.annotations.*;\n\n@Test\npublic class GuardTest {
  private Guard guard;
  @BeforeMethod public void make() { guard = new Guard(); }
  public void passes() { guard.check(1); }
  @Test(expectedExceptions = IllegalStateException.class) public void seven() { guard.check(7); }
  @Test(groups = \"slow\", expectedExceptions = Exception.class) public void excluded() { guard.check(-1); }\n}\n";
    for (version, assertion) in [("6.8.8", "fail("), ("7.10.2", "expectThrows(")] {
        let copy = maven_project(&[&format!("org.testng:testng:{version}")], &[("src/test/java/GuardTest.java", test)]);
        copy.edit("pom.xml", "</argLine>\n        ", "</argLine><excludedGroups>slow</excludedGroups>");

        let report = copy.sweep(&["--write"]);

        assert_statuses(&report, &["generated", "covered"]);
        let source = entries(&report)[0]["test"]["source"].as_str().unwrap();
        assert!(source.contains(assertion) && source.contains("(e.getMessage(), \"n is negative\")"), "{source}");
        assert_eq!(copy.maven_test(), 2 + 1);
    }
}

#[test]
fn a_spy_keeps_its_probes_in_the_sandbox_and_jacoco_is_dropped() {
    let test = "import org.junit.jupiter.api.*; class GuardTest {
        Guard spy = org.mockito.Mockito.spy(new Guard());
        @Test void t() { Assertions.assertThrows(IllegalStateException.class, () -> spy.check(7)); } }";
    let copy = maven_project(
        &["org.junit.jupiter:junit-jupiter:5.10.2", "org.mockito:mockito-core:5.14.2"],
        &[("src/test/java/GuardTest.java", test)],
    );
    copy.edit(GUARD.0, "public class", "public final class");
    copy.edit("pom.xml", "@{argLine}", "-javaagent:/absent/org.jacoco.agent-0.8.12-runtime.jar=destfile=x ${unset}");

    let report = copy.sweep(&[]);

    assert_statuses(&report, &["generated", "covered"]);
    assert_eq!(entries(&report)[0]["test"]["class"], "GuardTest");
}

#[test]
fn the_tests_of_a_modular_project_run_on_the_module_path() {
    let copy = TestProject::of("fixtures/junit5");
    copy.write(
        "src/main/java/module-info.java",
        "module shop { uses Runnable; provides Runnable with com.acme.shop.Job; }",
    );
    copy.write(
        "src/main/java/com/acme/shop/Job.java",
        "package com.acme.shop; public class Job implements Runnable { public void run() {
            try { throw new IllegalStateException(); } catch (IllegalStateException e) { } } }",
    );
    copy.write(
        "src/test/java/com/acme/shop/JobTest.java",
        "package com.acme.shop; class JobTest { @org.junit.jupiter.api.Test void loads() {
            java.util.ServiceLoader.load(Runnable.class).findFirst().get().run(); } }",
    );

    let report = copy.sweep(&["--write", CART, "src/main/java/com/acme/shop/Job.java"]);

    assert!(!warnings(&report).contains("fail"), "{}", warnings(&report));
    assert_eq!(entries(&report).last().unwrap()["covered_by"][0], "com.acme.shop.JobTest#loads");
    assert_eq!(copy.maven_test(), 4 + 1 + 3);
}

#[test]
fn a_release_that_the_jdk_lacks_names_both_versions() {
    let copy = maven_project(&[], &[]);
    copy.edit("pom.xml", "release>17<", "release>99<");
    let stderr = copy.run(&["scan"]).ended(3).stderr;
    assert!(stderr.contains("99") && stderr.contains("The installed JDK is"), "{stderr}");
}

#[test]
fn a_launcher_that_cannot_be_had_is_named_with_its_version() {
    let copy = TestProject::with(&[GUARD]);
    for jar in ["lib/junit-platform-commons-1.0.999.jar", "lib/junit-jupiter-api-5.0.999.jar"] {
        copy.write(jar, [b"PK\x05\x06".as_slice(), &[0; 18]].concat());
    }
    copy.write(
        "throwline.toml",
        "[[module]]\nsources = ['src/main/java']\ntests = ['test']\ntest_classpath = ['lib/*']",
    );

    let stderr = copy.run(&["scan"]).ended(3).stderr;

    assert!(stderr.contains("junit-platform-launcher:1.0.999") && stderr.contains("check the network"), "{stderr}");
}

#[test]
fn a_library_counts_with_a_scope_that_maven_does_not_know_and_with_what_its_manifest_adds() {
    let group = std::env::home_dir().unwrap().join(".m2/repository/throwline/tests/library");
    std::fs::create_dir_all(&group).unwrap();
    let folder = tempfile::Builder::new().prefix("v").tempdir_in(group).unwrap();
    let version = folder.path().file_name().unwrap().to_str().unwrap();
    let coordinates =
        format!("<groupId>throwline.tests</groupId><artifactId>library</artifactId><version>{version}</version>");
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write(
        &format!("library-{version}.pom"),
        &format!("<project><modelVersion>4.0.0</modelVersion>{coordinates}</project>"),
    );
    write("manifest.txt", "Class-Path: config/\n");
    // An enumeration of resources looks into the class path after the class loader has returned.
    write(
        "Plugins.java",
        "public class Plugins { public static boolean exist() { try {
            return Plugins.class.getClassLoader().getResources(\"plugins.txt\").hasMoreElements();
        } catch (java.io.IOException e) { return false; } } }",
    );
    for command in ["javac Plugins.java".into(), format!("jar cfm library-{version}.jar manifest.txt Plugins.class")] {
        let words: Vec<&str> = command.split(' ').collect();
        Ran::of(std::process::Command::new(words[0]).args(&words[1..]).current_dir(folder.path())).ended(0);
    }
    let copy = maven_project(&["org.junit.jupiter:junit-jupiter:5.10.2"], &[]);
    let dependency = format!("<dependency>{coordinates}<scope>annotationProcessor</scope></dependency>");
    copy.edit("pom.xml", "</dependencies>", &format!("{dependency}</dependencies>"));
    copy.edit(GUARD.0, "n == 7", "!Plugins.exist() && n == 7");

    let report = copy.sweep(&[]);

    assert_statuses(&report, &["generated", "generated"]);
    assert!(!warnings(&report).contains("not fully analysed"), "{}", warnings(&report));
}

#[test]
fn junit_4s_strict_runner_finds_a_needless_stub_as_it_does_in_the_build() {
    let test = "@org.junit.runner.RunWith(org.mockito.junit.MockitoJUnitRunner.class)
        public class GuardTest {
            @org.mockito.Mock CharSequence text;
            @org.junit.Test public void stubs() { org.mockito.Mockito.when(text.length()).thenReturn(1); }
        }";
    let libraries = ["junit:junit:4.13.2", "org.mockito:mockito-core:5.11.0"];
    let project = maven_project(&libraries, &[("src/test/java/GuardTest.java", test)]);

    let ran = Ran::of(&mut project.command(&["scan"])).ended(0);

    assert!(ran.stderr.contains("unnecessary Mockito stubbings"), "{}", ran.stderr);
}
