//! New tests pass the project's own formatter and checker.

use super::*;

const TEST: &str = "import org.junit.jupiter.api.Test;\n\nclass GuardTest {\n  @Test\n  void passes() {\n    new Guard().check(1);\n  }\n}\n";
const PLUGINS: &str = "<plugin><groupId>com.diffplug.spotless</groupId><artifactId>spotless-maven-plugin</artifactId>
    <version>3.5.0</version><configuration><java><includes><include>src/test/**/*.java</include></includes>
    <googleJavaFormat><version>1.28.0</version></googleJavaFormat></java></configuration>
    <executions><execution><phase>validate</phase><goals><goal>check</goal></goals></execution></executions></plugin>
    <plugin><artifactId>maven-checkstyle-plugin</artifactId><version>3.6.0</version>
    <executions><execution><id>style</id><phase>validate</phase><goals><goal>check</goal></goals><configuration>
    <includeTestSourceDirectory>true</includeTestSourceDirectory><checkstyleRules><module name='Checker'>
    <module name='RegexpSingleline'><property name='format' value='check\\(7\\)'/></module>
    </module></checkstyleRules></configuration></execution></executions></plugin></plugins>";

#[test]
fn spotless_formats_the_new_tests_and_checkstyle_can_refuse_one() {
    let copy = maven_project(&["org.junit.jupiter:junit-jupiter:5.10.2"], &[("src/test/java/GuardTest.java", TEST)]);
    copy.edit("pom.xml", "</plugins>", PLUGINS);

    let report = copy.sweep(&["--write"]);

    assert_statuses(&report, &["generated", "missed"]);
    assert!(entries(&report)[1]["reason"].as_str().unwrap().contains("Checkstyle refuses it"));
    assert_eq!((copy.maven_test(), copy.text(GUARD.0)), (2, GUARD.1.into()));
}

#[test]
fn a_formatter_changes_only_new_lines_and_never_breaks_a_test() {
    let money_test = "src/test/java/com/acme/bank/MoneyTest.java";
    let format_with = |script: &str| {
        let copy = TestProject::example();
        copy.describe_build(&format!(
            "[gates]\nformat = ['sh', '-c', \"sed -i.old '{script}' src/*/java/com/acme/bank/*.java\"]"
        ));
        let before = copy.text(ACCOUNT);
        let warnings = warnings(&copy.sweep(&["--write"]));
        assert_eq!(copy.text(ACCOUNT), before);
        (copy.text(money_test), copy.text(ACCOUNT_TEST), warnings)
    };

    let (new, old, warnings) = format_with("s/) {/){/");
    assert!(
        new.contains("(){") && !old.contains("(){") && warnings.contains("AccountTest.java is not formatted"),
        "{warnings}"
    );
    let (new, _, warnings) = format_with("s/getMessage/getCause/");
    assert!(new.contains("getMessage") && warnings.contains("would then no longer pass"), "{warnings}");
}

#[test]
fn a_licence_check_of_every_file_passes_over_our_own_folder() {
    let copy = TestProject::of("example");
    let rat = "<plugin><groupId>org.apache.rat</groupId><artifactId>apache-rat-plugin</artifactId><version>0.15</version>
        <configuration><includes><include>.throwline/**</include></includes></configuration>
        <executions><execution><phase>validate</phase><goals><goal>check</goal></goals></execution></executions></plugin>";
    copy.edit("pom.xml", "<plugins>", &format!("<plugins>{rat}"));

    copy.run(&["generate", &format!("{ACCOUNT}:19"), "--generators", "solver"]).ended(0);

    assert_eq!(copy.maven_test(), 3);
    assert!(copy.text("target/rat.txt").contains(".throwline/attempts.log"));
}

#[test]
fn a_variable_is_made_final_where_checkstyle_asks_for_that() {
    let copy = maven_project(&["org.junit.jupiter:junit-jupiter:5.10.2"], &[("src/test/java/GuardTest.java", TEST)]);
    let checkstyle = &PLUGINS[PLUGINS.find("<plugin><artifactId>maven-checkstyle").unwrap()..];
    let rule = "<module name='RegexpSingleline'><property name='format' value='check\\(7\\)'/></module>";
    let finals = "<module name='TreeWalker'><module name='FinalLocalVariable'/></module>";
    copy.edit("pom.xml", "</plugins>", &checkstyle.replace(rule, finals));

    let report = copy.sweep(&["--write"]);

    assert_statuses(&report, &["generated", "generated"]);
    assert!(entries(&report)[1]["test"]["source"].as_str().unwrap().contains("final Guard guard = new Guard();"));
    assert_eq!(copy.maven_test(), 3);
}
