//! Settings of Surefire and Failsafe.

use super::*;

const JUPITER_5: &str = "org.junit.jupiter:junit-jupiter:5.10.2";
const JUNIT_4: &str = "junit:junit:4.13.2";
const TESTNG: &str = "org.testng:testng:7.10.2";
const ONCE: (&str, &str) = (
    "src/main/java/a/Once.java",
    "package a; public class Once { static boolean done;
     static void again() { if (done) throw new IllegalStateException(); done = true; } }",
);

/// `surefire` goes into the plugin's configuration.
fn project(libraries: &[&str], methods: &[&str], surefire: &str) -> TestProject {
    let project = maven_project(libraries, &[(CHECKS, &checks(methods))]);
    std::fs::remove_file(project.root.join(GUARD.0)).unwrap();
    project.edit("pom.xml", "<argLine>@{argLine} -Dshop.limit=10</argLine>", surefire);
    project
}

fn set_surefire_version(project: &TestProject, version: &str) {
    let start = "maven-surefire-plugin</artifactId>\n        <version>";
    project.edit("pom.xml", &format!("{start}3.3.1"), &format!("{start}{version}"));
}

fn write_annotated(project: &TestProject, class: &str, annotation: &str, method: &str) {
    let test = format!("package a; public class {class} {{ @{annotation} public void t() {{ {} }} }}", firing(method));
    project.write(format!("src/test/java/a/{class}.java"), test);
}

#[test]
fn forks_are_copied_and_maven_is_asked_about_a_test_that_fails_in_our_jvm() {
    let project = project(&[JUPITER_5], &["inSurefire", "broken", "ignoredResource"], "<reuseForks>false</reuseForks>");
    project.write(".mvn/maven.config", "--quiet");
    project.write(ONCE.0, ONCE.1);
    project.write(".gitignore", "*.local");
    project.write("src/test/resources/a/mode.local", "fire");
    write_test(&project, "FirstTest", "@Test void t() { Once.again(); }");
    write_test(&project, "SecondTest", "@Test void t() { Once.again(); }");
    let needs_surefire = r#"Assertions.assertNotNull(System.getProperty("surefire.test.class.path"));"#;
    write_test(&project, "ForkTest", &format!("@Test void t() {{ {needs_surefire} {} }}", firing("inSurefire")));
    write_test(&project, "BrokenTest", "@Test void t() { Checks.broken(); }");
    let reads = r#"if (getClass().getResourceAsStream("mode.local").read() == 'f')"#;
    write_test(
        &project,
        "ModeTest",
        &format!("@Test void t() throws Exception {{ {reads} {} }}", firing("ignoredResource")),
    );

    let ran = project.run(&["scan", "--format", "json"]).ended(0);

    assert_eq!(covered(&ran.json()), ["inSurefire", "ignoredResource"]);
    assert!(ran.stderr.contains("Asking Maven about 2 failing"), "{}", ran.stderr);
    let told = warnings(&ran.json());
    assert!(told.starts_with("1 existing test(s) of shop fail under Maven") && told.contains("BrokenTest#t"), "{told}");
    assert!(!project.root.join("target/surefire-reports").exists());

    std::fs::remove_file(project.root.join("src/test/java/a/BrokenTest.java")).unwrap();
    project.report(&["scan"]);
    project.write("src/test/resources/a/mode.local", "hold");
    assert_eq!(covered(&project.report(&["scan"])), ["inSurefire"]);
}

#[test]
fn a_test_that_fails_only_after_another_is_not_excused_by_passing_alone() {
    let project = project(&[JUPITER_5], &[], "<runOrder>alphabetical</runOrder>");
    project.write(ONCE.0, ONCE.1);
    write_test(&project, "FirstTest", "@Test void t() { Once.again(); }");
    write_test(&project, "SecondTest", "@Test void t() { Once.again(); }");

    let report = project.report(&["scan"]);

    assert_statuses(&report, &["uncovered"]);
    let told = warnings(&report);
    assert!(told.starts_with("1 existing test(s) of shop fail under Maven") && told.contains("SecondTest#t"), "{told}");
}

#[test]
fn maven_applies_method_filters_and_its_own_engines_and_failsafe_waits_to_be_asked() {
    let methods = ["quick", "slow", "vintage", "integration", "late"];
    let project = project(&[JUPITER_5, JUNIT_4], &methods, "<excludesFile>skipped.txt</excludesFile>");
    let more = "</configuration><dependencies><dependency><groupId>org.junit.vintage</groupId>
        <artifactId>junit-vintage-engine</artifactId><version>5.10.2</version></dependency></dependencies></plugin>
        <plugin><artifactId>maven-failsafe-plugin</artifactId><version>3.3.1</version>
        <executions><execution><goals><goal>integration-test</goal><goal>verify</goal></goals></execution></executions>";
    project.edit("pom.xml", "</configuration>", more);
    project.write("skipped.txt", "MethodsTest#slow");
    write_test(
        &project,
        "MethodsTest",
        &format!("@Test void quick() {{ {} }} @Test void slow() {{ {} }}", firing("quick"), firing("slow")),
    );
    write_annotated(&project, "OldTest", "org.junit.Test", "vintage");
    write_annotated(&project, "ServiceIT", "org.junit.jupiter.api.Test", "integration");

    let report = project.report(&["scan"]);

    assert_eq!(covered(&report), ["quick", "vintage"]);
    let left_out = "left out Failsafe's 1 test class(es); to count such tests, set `integration_tests = true`";
    assert!(warnings(&report).contains(left_out), "{}", warnings(&report));
    assert!(project.run(&["doctor"]).ended(0).stdout.contains(left_out));

    project.write("throwline.toml", "integration_tests = true");
    let report = project.report(&["scan"]);
    assert_eq!((warnings(&report), covered(&report)), (String::new(), vec!["quick", "vintage", "integration"]));

    // Maven runs only the class that is new.
    write_annotated(&project, "LateTest", "org.junit.jupiter.api.Test", "late");
    let ran = project.run(&["scan", "--format", "json"]).ended(0);
    assert!(ran.stderr.contains("with Maven: 1 of"), "{}", ran.stderr);
    assert_eq!(covered(&ran.json()), ["quick", "vintage", "integration", "late"]);
}

#[test]
fn surefire_3_6_adds_the_engines_of_junit_4_and_testng_and_classes_need_no_line_tables() {
    let project = project(&[JUPITER_5, JUNIT_4, TESTNG], &["jupiter", "vintage", "testng", "untested"], "");
    set_surefire_version(&project, "3.6.1");
    project.edit(
        "pom.xml",
        "<properties>",
        "<properties><maven.compiler.debuglevel>source</maven.compiler.debuglevel>",
    );
    write_annotated(&project, "NewTest", "org.junit.jupiter.api.Test", "jupiter");
    write_annotated(&project, "OldTest", "org.junit.Test", "vintage");
    let expects = "@org.testng.annotations.Test(expectedExceptions = IllegalStateException.class)";
    project.write(
        "src/test/java/a/NgTest.java",
        format!("package a; public class NgTest {{ {expects} public void t() {{ Checks.testng(); }} }}"),
    );

    let report = project.report(&["scan"]);

    assert_eq!((warnings(&report), covered(&report)), (String::new(), vec!["jupiter", "vintage", "testng"]));
    assert_eq!(statuses(&report)[3], "uncovered");
}

#[test]
fn junit_3_counts_and_so_do_the_classes_after_one_that_ends_its_jvm() {
    let project = project(&["junit:junit:3.8.2"], &["old", "fails"], "<runOrder>alphabetical</runOrder>");
    let write = |class: &str, members: &str| {
        let text = format!("package a; public class {class} extends junit.framework.TestCase {{ {members} }}");
        project.write(format!("src/test/java/a/{class}.java"), text);
    };
    write(
        "OldTest",
        &format!("public void testOld() {{ {} }} public void testFails() {{ Checks.fails(); }}", firing("old")),
    );
    write("EndingTest", "public void testEnds() { Runtime.getRuntime().halt(0); }");

    let report = project.report(&["scan"]);

    assert_eq!(
        (covered(&report), &entries(&report)[0]["covered_by"][0]),
        (vec!["old"], &Value::from("a.OldTest#testOld"))
    );
    assert!(warnings(&report).contains("ended its JVM or hung"), "{}", warnings(&report));
}

#[test]
fn a_testng_suite_file_gives_its_parameters_and_its_methods() {
    let suites = "<suiteXmlFiles><suiteXmlFile>suite.xml</suiteXmlFile></suiteXmlFiles>";
    let project = project(&[TESTNG], &["chosen", "other", "setUp"], suites);
    let suite = r#"<suite name="s" parallel="methods"><parameter name="mode" value="fire"/><test name="t"><classes>
        <class name="a.NgTest"><methods><include name="chosen"/></methods></class><class name="a.FailingTest"/></classes></test></suite>"#;
    project.write("suite.xml", suite);
    let test = format!(
        "package a; import org.testng.annotations.*; public class NgTest {{
         @Test @Parameters(\"mode\") public void chosen(String mode) {{ {} }} @Test public void other() {{ {} }} }}",
        firing("chosen"),
        firing("other")
    );
    project.write("src/test/java/a/NgTest.java", test);
    let failing = format!(
        "package a; import org.testng.annotations.*; public class FailingTest {{
         @BeforeMethod public void setUp() {{ {} }} @Test public void fails() {{ throw new Error(); }} }}",
        firing("setUp")
    );
    project.write("src/test/java/a/FailingTest.java", failing);

    let report = project.report(&["scan"]);

    assert_eq!(covered(&report), ["chosen"]);
    assert!(warnings(&report).starts_with("1 existing test(s) of shop fail under Maven"), "{}", warnings(&report));
}

#[test]
fn modules_without_tests_get_their_new_ones_where_their_tests_live() {
    let pom = TestProject::of("fixtures/junit5").text("pom.xml");
    let build = &pom[pom.find("<build>").unwrap()..pom.find("</project>").unwrap()];
    let project = TestProject::empty("lifts");
    let start = "<project><modelVersion>4.0.0</modelVersion>";
    let parent = "<groupId>g</groupId><artifactId>all</artifactId><version>1</version>";
    let properties = "<properties><maven.compiler.release>17</maven.compiler.release><argLine/></properties>";
    let modules = "<modules><module>lift</module><module>door</module><module>checks</module></modules>";
    project
        .write("pom.xml", format!("{start}{parent}<packaging>pom</packaging>{properties}{modules}{build}</project>"));
    let dependency = |group: &str, name: &str, version: &str| {
        format!(
            "<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version></dependency>"
        )
    };
    let needed = [
        dependency("g", "lift", "1"),
        dependency("g", "door", "1"),
        dependency("org.junit.jupiter", "junit-jupiter", "5.10.2"),
    ];
    for (name, dependencies) in [("lift", String::new()), ("door", String::new()), ("checks", needed.concat())] {
        let own = format!("<artifactId>{name}</artifactId><dependencies>{dependencies}</dependencies>");
        project.write(format!("{name}/pom.xml"), format!("{start}<parent>{parent}</parent>{own}</project>"));
    }
    for class in ["Lift", "Door"] {
        project.write(format!("{}/src/main/java/{class}.java", class.to_lowercase()), GUARD.1.replace("Guard", class));
    }
    let test = "class LiftTest {\n  @org.junit.jupiter.api.Test\n  void both() {\n    new Door().check(1);\n    \
        org.junit.jupiter.api.Assertions.assertThrows(Exception.class, () -> new Lift().check(-1));\n  }\n}\n";
    project.write("checks/src/test/java/LiftTest.java", test);

    let report = project.sweep(&["--write"]);

    let files: Vec<&str> =
        entries(&report).iter().map(|entry| entry["test"]["file"].as_str().unwrap_or("covered")).collect();
    let (lift, door) = ("checks/src/test/java/LiftTest.java", "checks/src/test/java/DoorTest.java");
    assert_eq!(files, ["covered", lift, door, door], "{report:#}");
    assert_eq!(project.maven_test(), 1 + 3);
}
