//! The `solver` and `mutate` generators with real Maven, z3 and JVMs.

#[path = "search/fixtures.rs"]
mod fixtures;
#[path = "search/inputs.rs"]
mod inputs;
#[path = "search/reasons.rs"]
mod reasons;
#[path = "search/twins.rs"]
mod twins;

use std::time::Duration;
use throwline_core::Result;
use throwline_core::completer::{ChatFormat, ModelWork, Models};
use throwline_core::progress::{Progress, Silent};
use throwline_core::report::{Entry, GeneratorName, Report, Status};
use throwline_generate::options::{ChosenOptions, GenerateOptions};
use throwline_generate::{DeliveryOptions, ProjectSource, Request, Task, TestConstraints};
use throwline_testkit::TestProject;
use throwline_workspace::{LoadOptions, Location, Selection, TestOptions};

const OPTIONS: TestOptions = TestOptions {
    from_scratch: false,
    preconditions: false,
    records_calls: true,
    uses_test_hosts: false,
    test_limit: Duration::from_secs(120),
    candidate_limit: Duration::from_secs(20),
    jobs: 2,
};
const OUTBOX_TEST: &str = "src/test/java/com/acme/mail/OutboxTest.java";
const JANITOR: &str = "src/main/java/com/acme/mail/Janitor.java";

struct NoModel;

impl Models for NoModel {
    fn with_format(&self, _: &dyn Progress, _: &mut dyn FnMut(&dyn ChatFormat) -> Result<()>) -> Result<()> {
        panic!("a search needs no model")
    }

    fn with_model(&self, _: &dyn Progress, _: ModelWork) -> Result<()> {
        panic!("a search needs no model")
    }
}

fn run(copy: &TestProject, request: &Request) -> Report {
    let source = ProjectSource::Disk { root: &copy.root, load: &LoadOptions::default(), resumable: None };
    throwline_generate::run(source, request, &NoModel, &Silent).unwrap().report()
}

fn options(generators: &[GeneratorName], tests: TestOptions) -> GenerateOptions {
    GenerateOptions { generators: generators.to_vec(), tests, ..ChosenOptions::default().resolve() }
}

fn search(copy: &TestProject, selection: Selection, constraints: TestConstraints, tests: TestOptions) -> Report {
    let task = Task::GenerateAndDeliver(DeliveryOptions { write: true, ..DeliveryOptions::default() });
    let options = options(&[GeneratorName::Solver, GeneratorName::Mutate], tests);
    run(copy, &Request { constraints, ..Request::new(task, selection, options) })
}

fn sweep(copy: &TestProject, options: TestOptions) -> Report {
    search(copy, Selection::default(), TestConstraints::default(), options)
}

fn line_of(copy: &TestProject, entry: &Entry) -> String {
    copy.text(&entry.file).lines().nth(entry.line as usize - 1).unwrap().to_owned()
}

/// The test for the throw whose line holds `text`.
fn test_for<'a>(copy: &TestProject, report: &'a Report, text: &str) -> &'a str {
    let entry = report.entries().find(|entry| line_of(copy, entry).contains(text)).unwrap();
    &entry.test.as_ref().unwrap_or_else(|| panic!("{text}: {:?}", entry.reason)).source
}

#[test]
fn each_throw_gets_what_its_comment_says_and_nothing_is_harmed() {
    let copy = TestProject::of("fixtures/search");
    let keepsake = copy.root.with_file_name("keepsake");
    std::fs::write(&keepsake, "").unwrap();
    copy.write(JANITOR, copy.text(JANITOR).replace("/KEEPSAKE", keepsake.to_str().unwrap()));

    let report = sweep(&copy, OPTIONS);

    for entry in &report.throws {
        let outcome = entry.generator.map_or(format!("{:?}", entry.status), |generator| format!("{generator:?}"));
        assert!(line_of(&copy, entry).ends_with(&outcome.to_lowercase()), "{entry:#?}");
    }
    assert!(keepsake.exists());
    let expected = [
        ("\"closed\"", "sendThrowsWhenClosed"),
        ("\"closed\"", "outbox.close();"),
        ("reserved priority", ", 15710));"),
        ("reserved priority", "startsWith(\"reserved priority of\")"),
        ("reserved limit", ".limit(7193)"),
        ("a folder", "temporaryFolder.getRoot()"),
        ("error.get()", "Exception("),
        ("errorFor.apply", "Exception("),
        ("refusals.refusal", "Exception("),
        ("throw failure", "Exception("),
        ("throw unparsed", "NumberFormatException.class"),
        ("gave no name", "-> null;"),
        ("reserved header", "\"MIME-Version: 1.0\\n~#\""),
        ("reserved header", "assertEquals(\"reserved header\", e.getCause().getMessage());"),
    ];
    for (throw, part) in expected {
        assert!(test_for(&copy, &report, throw).contains(part), "{part}: {}", test_for(&copy, &report, throw));
    }
    for entry in report.throws.iter().filter(|entry| entry.file.ends_with("Relay.java")) {
        match &entry.test {
            Some(test) => assert!(!test.source.contains("NullPointerException.class"), "{}", test.source),
            None => assert!(entry.reason.as_ref().unwrap().contains("null dereference"), "{entry:#?}"),
        }
    }
    // The build fails on any warning.
    assert_eq!(copy.maven_test(), 1 + report.summary.generated);

    let written = copy.text(OUTBOX_TEST);
    assert_eq!(sweep(&copy, OPTIONS).summary.generated, 0);
    assert_eq!(sweep(&copy, TestOptions { from_scratch: true, ..OPTIONS }).summary.generated, report.summary.generated);
    assert_eq!(copy.text(OUTBOX_TEST), written);
}

#[test]
fn the_same_seed_writes_the_same_bytes_and_preconditions_are_counted_apart() {
    let copies = [(); 2].map(|()| TestProject::of("fixtures/search"));
    let reports = copies.each_ref().map(|copy| sweep(copy, TestOptions { preconditions: true, ..OPTIONS }));

    assert_eq!(copies[0].text(OUTBOX_TEST), copies[1].text(OUTBOX_TEST));
    let checks = reports[0].preconditions.as_ref().unwrap();
    assert_eq!((reports[0].summary.total, checks.summary.total, checks.summary.generated), (22, 2, 2));
    assert!(test_for(&copies[0], &reports[0], "requireNonNull").contains("outbox.attach((Reader) null)"));
}

#[test]
fn a_named_file_in_another_package_gets_a_test_that_can_stand_there() {
    let copy = TestProject::of("fixtures/junit5");
    let cart = "src/main/java/com/acme/shop/Cart.java";
    copy.write(cart, copy.text(cart).replace("private void checkSize", "void checkSize"));
    let constraints = TestConstraints {
        test_file: Some(copy.root.join("src/test/java/other/LimitTest.java")),
        ..TestConstraints::default()
    };

    let report = search(
        &copy,
        Selection::at(&copy.root, &Location { file: cart.into(), line: 52 }).unwrap(),
        constraints,
        OPTIONS,
    );

    assert!(test_for(&copy, &report, "IndexOutOfBounds").contains("() -> cart.add("));
    assert_eq!(report.throws[0].test.as_ref().unwrap().class, "other.LimitTest");
}

#[test]
fn no_test_needs_a_resource_that_the_module_path_hides() {
    let copy = TestProject::of("fixtures/junit5");
    let file = "src/main/java/com/acme/shop/Prices.java";
    copy.write("src/main/resources/com/acme/shop/prices.txt", "");
    copy.write(
        file,
        "package com.acme.shop; public class Prices { public static void load() {
            if (Prices.class.getClassLoader().getResource(\"com/acme/shop/prices.txt\") != null) throw new Error(); } }",
    );
    let selection = Selection::under(&copy.root, &[file.into()]).unwrap();
    let request = Request::new(Task::Generate, selection, options(&[GeneratorName::Solver], OPTIONS));
    let status = || run(&copy, &request).throws[0].status;
    assert_eq!(status(), Status::Generated);
    copy.write("src/main/java/module-info.java", "module shop {}");
    assert_eq!(status(), Status::Missed);
}

#[test]
fn no_test_has_a_raw_type_or_reaches_private_code_by_the_projects_reflection() {
    let copy = TestProject::of("fixtures/junit5");
    copy.write(
        "src/main/java/com/acme/shop/Shelf.java",
        "package com.acme.shop;
        public class Shelf<T extends Number> {
            public Shelf(Class<T> type) { if (type != Integer.class) throw new IllegalArgumentException(); }
            public void take() { throw new IllegalStateException(\"bare\"); }
            public static Object make(Class<?> type) throws Exception {
                java.lang.reflect.Constructor<?> maker = type.getDeclaredConstructor();
                maker.setAccessible(true);
                return maker.newInstance();
            }
            public static final class Tools { private Tools() { throw new AssertionError(); } }
        }",
    );

    let report = sweep(&copy, OPTIONS);

    assert!(test_for(&copy, &report, "bare").contains("Shelf<Integer> shelf = new Shelf<>(Integer.class);"));
    assert!(report.entries().find(|entry| entry.exception.ends_with("AssertionError")).unwrap().test.is_none());
}

#[test]
fn the_solver_fills_the_elements_that_a_guard_names() {
    let copy = TestProject::of("fixtures/junit5");
    let file = "src/main/java/com/acme/shop/Codes.java";
    copy.write(
        file,
        "package com.acme.shop; public class Codes {
            public static void of(int[] ints) { if (ints.length == 2 && ints[1] * 3 == 47130) throw new Error(); }
            public static void of(byte[] bytes) { if (bytes.length == 2 && bytes[0] + 7 == 100 && bytes[1] + 7 == -100) throw new Error(); }
            public static void of(char[] chars) { if (chars.length == 2 && chars[0] + 7 == 88 && chars[1] + 7 == 97) throw new Error(); } }",
    );

    let report =
        search(&copy, Selection::under(&copy.root, &[file.into()]).unwrap(), TestConstraints::default(), OPTIONS);

    assert!(report.entries().all(|entry| entry.generator == Some(GeneratorName::Solver)), "{report:#?}");
    for (throw, values) in [("ints", "15710}"), ("bytes", "{']', (byte) 0x95}"), ("chars", "QZ")] {
        assert!(test_for(&copy, &report, throw).contains(values), "{}", test_for(&copy, &report, throw));
    }
}

#[test]
fn getters_tell_throws_apart_unless_they_vary_or_mislead() {
    let copy = TestProject::of("fixtures/junit5");
    let file = "src/main/java/com/acme/shop/Till.java";
    copy.write(
        file,
        "package com.acme.shop; public class Till {
            public enum Kind { EMPTY, FULL }
            public static class Refusal extends RuntimeException {
                private final Kind kind; private final String zone = java.util.TimeZone.getDefault().getID();
                Refusal(Kind kind) { super(\"refused\"); this.kind = kind; }
                public Kind getKind() { return kind; }
                public String getZone() { return zone; } }
            public static class Jam extends RuntimeException {
                private final int code = 4;
                public int getCode() { return code + 1; } }
            public static class TillError {
                private final String message;
                TillError(String message) { this.message = message; }
                public String getMessage() { return message; } }
            public static class Complaint extends RuntimeException {
                private final transient TillError error;
                Complaint(TillError error) { this.error = error; }
                public TillError getError() { return error; } }
            public static void take(int coins) {
                if (coins == 7) throw new Complaint(new TillError(\"seven is unlucky\"));
                if (coins == 0) throw new Refusal(Kind.EMPTY);
                if (coins > 9) throw new Refusal(Kind.FULL);
                if (coins < 0) throw new Refusal(Kind.values()[0]);
                if (coins == 5) throw new Jam(); } }",
    );

    let report =
        search(&copy, Selection::under(&copy.root, &[file.into()]).unwrap(), TestConstraints::default(), OPTIONS);

    for (throw, kind) in [("coins == 0", "EMPTY"), ("coins > 9", "FULL"), ("coins < 0", "EMPTY")] {
        let test = test_for(&copy, &report, throw);
        assert!(test.contains(&format!("assertEquals(Till.Kind.{kind}, e.getKind());")), "{test}");
        assert!(!test.contains("getZone"), "{test}");
    }
    assert!(!test_for(&copy, &report, "new Jam").contains("getCode"));
    let complaint = test_for(&copy, &report, "coins == 7");
    assert!(complaint.contains("assertEquals(\"seven is unlucky\", e.getError().getMessage());"), "{complaint}");
}

#[test]
fn java_7_gets_no_lambda() {
    // Later JDKs cannot compile for Java 7; JUnit 4.12 leads to the same form of test.
    let has_java_7 = throwline_testkit::jvm::jdk().major < 20;
    let copy = TestProject::of("fixtures/junit4");
    copy.write(
        "pom.xml",
        copy.text("pom.xml").replace("release>8<", if has_java_7 { "release>7<" } else { "release>8<" }),
    );

    let report = sweep(&copy, OPTIONS);

    assert!(test_for(&copy, &report, "\"empty\"").ends_with(
        "    try {\n        intStack.pop();\n        fail(\"Expected IllegalStateException\");\n    \
         } catch (IllegalStateException e) {\n        assertEquals(\"empty\", e.getMessage());\n    }\n}"
    ));
    assert_eq!(copy.maven_test(), 2 + 3);
}

#[test]
fn a_class_that_uses_assertj_gets_assertj() {
    let copy = TestProject::of("fixtures/junit5");
    let assertj = "<dependency><groupId>org.assertj</groupId><artifactId>assertj-core</artifactId>\
        <version>3.20.2</version><scope>test</scope></dependency></dependencies>";
    copy.write("pom.xml", copy.text("pom.xml").replace("</dependencies>", assertj));
    let file = "src/test/java/com/acme/shop/CartTest.java";
    copy.write(
        file,
        copy.text(file).replacen("import", "import static org.assertj.core.api.Assertions.assertThat;\nimport", 1),
    );

    let location = Location { file: "src/main/java/com/acme/shop/Cart.java".into(), line: 52 };
    let constraints = TestConstraints { via: Some("add".into()), name: Some("limitIsKept".into()), test_file: None };
    let report = search(&copy, Selection::at(&copy.root, &location).unwrap(), constraints, OPTIONS);

    assert_eq!(report.throws[0].status, Status::Generated, "{:?}", report.throws[0].reason);
    let source = test_for(&copy, &report, "IndexOutOfBounds");
    assert!(source.contains("void limitIsKept()") && source.contains("assertThatThrownBy(() -> cart.add("), "{source}");
    assert_eq!(copy.maven_test(), 4 + 1);
}
