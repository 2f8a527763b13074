//! Builds that `throwline.toml` describes, and what no build should trip over.

use super::*;

#[test]
fn line_ends_encodings_and_odd_paths_change_no_result() {
    let (example, copy) = (TestProject::example(), TestProject::empty("caf\u{e9} #1 \u{4e16}"));
    for (name, text) in example.files() {
        let text = format!("{text}{}\n", if name.extension().unwrap() == "java" { "// caf\u{e9}" } else { "" });
        copy.write(name, text.replace('\n', "\r\n").chars().map(|c| c as u8).collect::<Vec<u8>>());
    }
    copy.write("throwline.toml", format!("\u{feff}{}encoding = 'ISO-8859-1'\r\n", copy.text("throwline.toml")));

    let mut command = copy.command(&[&SWEEP[..], &["--write", "--format", "json"]].concat());
    // The JVM announces these options on its own.
    let report = Ran::of(command.env("LC_ALL", "C").env("JAVA_TOOL_OPTIONS", "-Dnotice=1")).ended(0).json();

    assert_eq!(report, SWEPT_EXAMPLE.0);
    assert!(copy.read(ACCOUNT_TEST).ends_with(b"}\r\n// caf\xe9\r\n"));
}

#[test]
fn a_source_past_a_limit_is_named_and_the_rest_is_analysed() {
    let copy = TestProject::example();
    let deep = format!("{}1{}", "(".repeat(250), ")".repeat(250));
    copy.write("src/main/java/Deep.java", format!("class Deep {{ void f() {{ throw new Error(\"\" + {deep}); }} }}"));
    copy.write(
        "src/main/java/Huge.java",
        format!("class Huge {{ void f() {{ throw new Error(); }} }}{}", "\n".repeat(9 << 20)),
    );

    let report = copy.report(&["scan"]);

    assert_eq!((&report["summary"]["total"], &report["partial"]), (&7.into(), &true.into()));
    let warnings = warnings(&report);
    assert!(
        warnings.contains("Deep.java was not analysed: the Java source has brackets nested more than 200"),
        "{warnings}"
    );
    assert!(warnings.contains("Huge.java was not analysed: the Java source is larger than 8 MiB"), "{warnings}");
}

#[test]
fn a_faulty_description_is_named() {
    let copy = TestProject::example();
    for (more, problem) in
        [("classpath = ['lib/*.jar']", "lists lib/*.jar"), ("depends_on = ['core']", "depends on core")]
    {
        copy.describe_build(more);
        assert!(copy.run(&["scan"]).ended(2).stderr.contains(problem), "{more}");
    }
    copy.describe_build("");
    copy.edit(ACCOUNT, "balance += amount", "balance += missing");
    assert!(copy.run(&["scan"]).ended(3).stderr.contains("cannot find symbol"));
}

#[test]
fn a_throw_that_chance_decides_gets_no_test() {
    let copy = TestProject::example();
    copy.write(
        "src/main/java/Dice.java",
        "public class Dice {
            public static void roll() { if (Math.random() < 0.8) throw new IllegalStateException(); }
            public static void rig() { if (Math.random() < 2) throw new IllegalStateException(); } }",
    );
    assert_statuses(&copy.sweep(&["src/main/java/Dice.java"]), &["missed", "generated"]);
}

#[test]
fn a_module_that_cannot_be_analysed_is_named_and_the_rest_is_finished() {
    let copy = TestProject::example();
    copy.write("odd/Odd.java", "class Odd { void f() { throw new Error(); } }");
    // The javac program takes this option, and its API does not.
    copy.describe_build("[[module]]\nname = 'odd'\nsources = ['odd']\ntests = ['none']\njavac_args = ['-version']");

    let report = copy.report(&["scan"]);

    assert_eq!((&report["summary"]["total"], &report["partial"]), (&7.into(), &true.into()));
    assert!(warnings(&report).contains("module odd was not analysed"), "{report:#}");
}

/// `UPDATE_EXPECT=1` writes the files anew, to be reviewed.
#[test]
fn the_example_gets_the_reviewed_tests() {
    let (_, files) = &*SWEPT_EXAMPLE;
    let written = |file: &str| files[&PathBuf::from(file)].as_str();

    expect_test::expect_file!["../golden/AccountTest.java"].assert_eq(written(ACCOUNT_TEST));
    expect_test::expect_file!["../golden/MoneyTest.java"]
        .assert_eq(written("src/test/java/com/acme/bank/MoneyTest.java"));
}

#[test]
fn verbose_shows_the_commands_and_the_time_of_each_stage() {
    let copy =
        TestProject::with(&[GUARD, ("throwline.toml", "[[module]]\nsources = ['src/main/java']\ntests = ['test']")]);

    let (verbose, quiet) = (copy.run(&["scan", "--verbose"]).ended(0), copy.run(&["scan"]).ended(0));

    assert!(
        verbose.stderr.lines().any(|line| line.starts_with("verbose: running") && line.contains("javac")),
        "{}",
        verbose.stderr
    );
    assert!(verbose.stderr.contains(" s for: Working out guards"), "{}", verbose.stderr);
    assert!(!quiet.stderr.contains("verbose") && quiet.stdout == verbose.stdout, "{}", quiet.stderr);
}

#[test]
fn a_librarys_method_with_a_name_that_java_cannot_write_is_never_called() {
    let copy = TestProject::empty("post");
    copy.describe_build("classpath = ['library/classes']");
    let parcel = "package lib; public final class Parcel { private Parcel() {} \
        public static Parcel xplain() { return new Parcel(); } public static Parcel of(int grams, int days) { return new Parcel(); } }";
    copy.write("library/Parcel.java", parcel);
    Ran::of(Command::new("javac").args(["-d", "library/classes", "library/Parcel.java"]).current_dir(&copy.root))
        .ended(0);
    // Only another compiler, such as Kotlin's, can give that name.
    let class_file = copy.root.join("library/classes/lib/Parcel.class");
    let mut bytes = std::fs::read(&class_file).unwrap();
    let name_at = bytes.windows(6).position(|name| name == b"xplain").unwrap();
    bytes[name_at] = b'-';
    std::fs::write(class_file, bytes).unwrap();
    let post = "public class Post { public static void send(lib.Parcel parcel) { if (parcel != null) throw new IllegalStateException(); } }";
    copy.write("src/main/java/Post.java", post);

    let report = copy.sweep(&[]);

    assert!(
        entries(&report)[0]["test"]["source"].as_str().is_some_and(|test| test.contains("Parcel.of(")),
        "{report:#}"
    );
}
