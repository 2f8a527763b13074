//! The whole pipeline with real Maven, z3 and JVMs, and a model that says what each test tells it to.

mod safety;

use std::cell::RefCell;
use throwline_core::completer::{
    Chat, ChatFormat, Completer, Completion, Drawn, Finish, IsComplete, Listener, ModelWork, Models, Sampling,
};
use throwline_core::progress::{Progress, Silent};
use throwline_core::report::{Entry, GeneratorName, Report, Samples, Status};
use throwline_core::trace::TraceOrigin;
use throwline_core::{Error, Result};
use throwline_generate::options::ChosenOptions;
use throwline_generate::{DeliveryOptions, ProjectSource, Request, Task, TestConstraints};
use throwline_testkit::TestProject;
use throwline_workspace::{LoadOptions, Location, Selection};

const CART: &str = "src/main/java/com/acme/shop/Cart.java";
const CART_TEST: &str = "src/test/java/com/acme/shop/CartTest.java";

struct Plain;

impl ChatFormat for Plain {
    fn render(&self, chat: &Chat) -> Result<String> {
        Ok(format!("{}\n{}", chat.user, chat.reply_start))
    }
    fn count_tokens(&self, chat: &Chat) -> Result<usize> {
        Ok(self.render(chat)?.len() / 4)
    }
    fn context_tokens(&self) -> usize {
        8192
    }
}

fn tell(texts: impl IntoIterator<Item = String>, listener: Listener) -> Result<Drawn> {
    for (number, text) in texts.into_iter().enumerate() {
        if listener(number, Completion { text, finish: Finish::Stop })?.is_break() {
            break;
        }
    }
    Ok(Drawn::Replies)
}

/// Answers by the text of the marked throw statement.
struct Scripted<F>(F);

impl<F: FnMut(&str) -> Vec<&'static str>> Completer for Scripted<F> {
    fn draw(&mut self, chat: &Chat, _: &Sampling, _: IsComplete, listener: Listener) -> Result<Drawn> {
        let throw = chat.user.lines().find(|line| line.ends_with("// <- the throw")).unwrap();
        tell(self.0(throw).iter().map(|body| format!("{body}\n}}")), listener)
    }
}

/// A model without weights.
struct Fake<C>(RefCell<C>);

impl<C: Completer> Models for Fake<C> {
    fn with_format(&self, _: &dyn Progress, work: &mut dyn FnMut(&dyn ChatFormat) -> Result<()>) -> Result<()> {
        work(&Plain)
    }

    fn with_model(&self, _: &dyn Progress, work: ModelWork) -> Result<()> {
        work("scripted", &Plain, &mut *self.0.borrow_mut())
    }
}

/// For all throws, with the model as the only generator.
fn sweep(from_scratch: bool) -> Request {
    let chosen = ChosenOptions {
        generators: Some(vec![GeneratorName::Model]),
        samples: Some(8),
        repairs: Some(0),
        prompt_tokens: Some(2000),
        from_scratch: Some(from_scratch),
        candidate_timeout: Some(20),
        jobs: Some(2),
        ..ChosenOptions::default()
    };
    Request::new(Task::Generate, Selection::default(), chosen.resolve())
}

fn one_line(copy: &TestProject, line: u32, constraints: TestConstraints) -> Request {
    Request {
        selection: Selection::at(&copy.root, &Location { file: CART.into(), line }).unwrap(),
        constraints,
        ..sweep(false)
    }
}

fn run(copy: &TestProject, request: Request, model: impl Completer) -> Result<Report> {
    let source = ProjectSource::Disk { root: &copy.root, load: &LoadOptions::default(), resumable: None };
    Ok(throwline_generate::run(source, &request, &Fake(model.into()), &Silent)?.report())
}

fn run_without_model(copy: &TestProject, task: Task, request: Request) -> Result<Report> {
    run(copy, Request { task, ..request }, Scripted(|_: &str| panic!("the model was asked")))
}

fn generate(
    copy: &TestProject,
    request: Request,
    write: bool,
    script: impl FnMut(&str) -> Vec<&'static str>,
) -> Report {
    let task = Task::GenerateAndDeliver(DeliveryOptions { write, ..DeliveryOptions::default() });
    run(copy, Request { task, ..request }, Scripted(script)).unwrap()
}

fn at(report: &Report, line: u32) -> &Entry {
    report.throws.iter().find(|entry| entry.line == line).unwrap()
}

fn source(report: &Report, line: u32) -> &str {
    let entry = at(report, line);
    &entry.test.as_ref().unwrap_or_else(|| panic!("no test: {:?}", entry.reason)).source
}

fn reason(report: &Report, line: u32) -> &str {
    assert_eq!(at(report, line).status, Status::Missed);
    at(report, line).reason.as_deref().unwrap()
}

#[test]
fn a_sweep_writes_only_what_the_jvm_verified_and_nothing_twice() {
    let copy = TestProject::of("fixtures/junit5");
    let script = |throw: &str| match throw {
        _ if throw.contains("positive") => vec![
            "cart.add(null, 1);",
            "System.exit(0);",
            "cart.add(\"tea\", 1);",
            "cart.nothing();",
            "throw new IllegalArgumentException();",
            "java.nio.file.Files.writeString(java.nio.file.Path.of(\"litter\"), \"x\");",
            "cart.pay();\nMissing m = null;\nList<String> names = List.of(\"tea\");\ncart.add(names.get(0), 0);\nassertEquals(0, cart.size());",
        ],
        _ if throw.contains("already paid") => {
            vec!["try {\n cart.pay();\n cart.pay();\n} catch (IllegalStateException e) {}"]
        }
        _ if throw.contains("no code") => vec!["cart.tryCoupon(\"\");\ncart.add(null, 1);"],
        _ => vec!["new java.io.File(\"pom.xml\").delete();"],
    };
    let report = generate(&copy, sweep(false), true, script);

    assert_eq!(at(&report, 17).covered_by, ["com.acme.shop.CartTest#anItemIsRequired"]);
    assert_eq!(
        source(&report, 14),
        "@Test\nvoid addThrowsWhenCountIsNotPositive() {\n    List<String> names = List.of(\"tea\");\n    \
         IllegalArgumentException e =\n            assertThrows(IllegalArgumentException.class, () -> cart.add(names.get(0), 0));\n    \
         assertEquals(\"the count must be positive\", e.getMessage());\n}"
    );
    assert_eq!(at(&report, 14).samples, Some(Samples { total: 7, compilable: 4, runnable: 1, verified: 0 }));
    assert!(source(&report, 30).contains("    cart.pay();\n    IllegalStateException e = assertThrows("));
    assert!(reason(&report, 38).contains("did not reach the assertion"), "{}", reason(&report, 38));
    assert!(reason(&report, 52).contains("because it changes the project's pom.xml"), "{}", reason(&report, 52));
    assert!(reason(&report, 57).contains("no method that a test can call"));
    assert!(!copy.root.join("litter").exists());
    assert_eq!(copy.maven_test(), 4 + 2);

    let written = copy.text(CART_TEST);
    let again = generate(&copy, sweep(false), true, script);
    assert_eq!((again.summary.covered, again.summary.generated), (3, 0));
    let from_scratch = generate(&copy, sweep(true), true, script);
    assert_eq!((from_scratch.summary.covered, from_scratch.summary.generated), (0, 2));
    assert_eq!(copy.text(CART_TEST), written);
}

/// Writes nothing of use on its own, but answers what the reply's start asks for last.
struct Guided(Vec<(&'static str, Vec<&'static str>)>);

impl Completer for Guided {
    fn draw(&mut self, chat: &Chat, sampling: &Sampling, _: IsComplete, listener: Listener) -> Result<Drawn> {
        let asked = chat.reply_start.trim_end().lines().last().unwrap();
        let answers = self.0.iter().find(|(question, _)| asked.contains(question));
        let answers = answers.map_or(&["nonsense();\n}"][..], |(_, answers)| answers);
        tell(answers.iter().cycle().take(sampling.samples).map(|text| text.to_string()), listener)
    }
}

#[test]
fn a_model_that_cannot_write_a_call_is_asked_for_values_and_then_for_steps() {
    let copy = TestProject::of("fixtures/junit5");
    // No one sample has both an item and a count that compile.
    let completer = Guided(vec![
        ("Cart givenCart =", vec![" new Cart(1);", " new Cart();"]),
        ("String item =", vec![" \"tea;\";", " tea;"]),
        ("int count =", vec![" \"none\";", " 0;"]),
        ("so that: givenCart.paid", vec!["givenCart.pay();\n});\n}"]),
    ]);
    let mut request = sweep(false);
    request.options.samples = 24;
    let report = run(&copy, request, completer).unwrap();

    assert!(source(&report, 14).contains("() -> givenCart.add(\"tea;\", 0));"), "{}", source(&report, 14));
    assert_eq!(at(&report, 14).samples, Some(Samples { total: 16, compilable: 0, runnable: 0, verified: 0 }));
    assert!(
        source(&report, 30).contains("    givenCart.pay();\n\n    IllegalStateException e ="),
        "{}",
        source(&report, 30)
    );
    assert_eq!(at(&report, 30).samples.unwrap().total, 17, "the first verified sample ends its batch");
    assert!(reason(&report, 52).contains("of 24 samples compiled"), "{}", reason(&report, 52));
}

/// Gets it right once it is told what went wrong.
struct Corrigible;

impl Completer for Corrigible {
    fn draw(&mut self, chat: &Chat, _: &Sampling, _: IsComplete, listener: Listener) -> Result<Drawn> {
        let is_told = chat.user.contains("This attempt did not compile: incompatible types")
            && chat.user.contains("cart.add(0, \"tea\");");
        let text = if is_told { "cart.add(\"tea\", 0);\n}" } else { "cart.add(0, \"tea\");\n}" };
        tell([text.into()], listener)
    }
}

#[test]
fn a_repair_shows_the_model_its_attempt_and_the_compilers_error() {
    let copy = TestProject::of("fixtures/junit5");
    for (repairs, status, samples) in [(0, Status::Missed, 1), (3, Status::Generated, 2)] {
        let mut request = one_line(&copy, 14, TestConstraints::default());
        request.options.repairs = repairs;
        let entry = run(&copy, request, Corrigible).unwrap().throws.remove(0);
        assert_eq!((entry.status, entry.samples.unwrap().total), (status, samples));
    }
}

#[test]
fn a_throw_whose_candidates_keep_ending_the_jvm_is_given_up() {
    let copy = TestProject::of("fixtures/junit5");
    let mut request = one_line(&copy, 14, TestConstraints::default());
    request.options.samples = 48;
    let completer = Scripted(|_: &str| vec!["System.exit(1);", "System.exit(2);", "System.exit(3);"]);
    assert_eq!(run(&copy, request, completer).unwrap().throws[0].samples.unwrap().total, 3);
}

#[test]
fn the_model_sees_the_searchs_nearest_miss() {
    let copy = TestProject::of("fixtures/junit5");
    let mut request = one_line(&copy, 38, TestConstraints::default());
    request.options.generators.insert(0, GeneratorName::Solver);
    generate(&copy, request, false, |_| Vec::new());
    let log = copy.text(".throwline/attempts.log");
    assert!(log.split("This attempt came near").nth(1).is_some_and(|rest| rest.contains(".tryCoupon(\"\");")), "{log}");
}

#[test]
fn junit_4_12_gets_a_try_block_and_files_keep_their_bytes() {
    let copy = TestProject::of("fixtures/junit4");
    let file = "src/test/java/com/acme/stack/IntStackTest.java";
    let original = [copy.text(file).replace('\n', "\r\n").as_bytes(), b"// caf\xe9 }\r\n"].concat();
    copy.write(file, &original);

    let report = generate(&copy, sweep(false), true, |throw| match throw {
        _ if throw.contains("empty") => vec!["new IntStack(1).pop();"],
        _ if throw.contains("supported") => vec!["Stacks.load(\"\u{4e16}\");"],
        _ => vec!["new IntStack(-1);"],
    });

    assert_eq!((report.summary.covered, report.summary.generated, report.summary.total), (1, 3, 4));
    assert!(
        source(&report, 23).contains("pop();\n        fail(\"Expected IllegalStateException\");"),
        "{}",
        source(&report, 23)
    );
    let edited = copy.read(file);
    let mut rest = edited.iter();
    assert!(original.iter().all(|byte| rest.any(|kept| kept == byte)));
    assert!(!copy.text(file).replace("\r\n", "").contains('\n'));
    let created = copy.text("src/test/java/com/acme/stack/StacksTest.java");
    assert!(created.starts_with("/* Licensed under the MIT licence. */") && created.contains("\"\\u4"), "{created}");
    assert_eq!(copy.maven_test(), 2 + 3);
}

#[test]
fn explain_gives_the_observed_trace_and_its_guard_and_via_gives_another() {
    let copy = TestProject::of("fixtures/junit5");
    let explain = |constraints: TestConstraints| {
        let entry = run_without_model(&copy, Task::Explain, one_line(&copy, 52, constraints)).unwrap().throws.remove(0);
        (entry.guard, entry.explanation.unwrap())
    };

    let (guard, explanation) = explain(TestConstraints::default());
    assert!(guard.contains("item != null") && guard.contains("count + 1 > ") && !guard.contains("size"), "{guard}");
    let frames: Vec<_> = explanation.trace.iter().map(|frame| (frame.method.as_str(), frame.line)).collect();
    assert_eq!(
        frames,
        [("com.acme.shop.Cart.add(java.lang.String,int)", 19), ("com.acme.shop.Cart.checkSize(int)", 52)]
    );
    assert_eq!(explanation.trace_origin, TraceOrigin::Observed);
    assert_eq!(explanation.relevant_tests[0].name, "addKeepsTheItem");
    assert_eq!(explanation.destination.as_deref(), Some(CART_TEST));
    expect_test::expect_file!["../golden/prompt.txt"].assert_eq(&explanation.prompt.unwrap());

    let (guard, explanation) =
        explain(TestConstraints { via: Some("Cart.addAll(List)".into()), ..TestConstraints::default() });
    assert!(guard.contains("more.size() > "), "{guard}");
    assert_eq!(explanation.trace_origin, TraceOrigin::Static);

    let error = run_without_model(
        &copy,
        Task::Explain,
        one_line(&copy, 52, TestConstraints { via: Some("pay".into()), ..TestConstraints::default() }),
    )
    .unwrap_err();
    assert!(matches!(&error, Error::Input(message) if message.contains("Cart.addAll(java.util.List)")), "{error}");
}

#[test]
fn a_prompt_makes_an_inner_class_from_an_object_of_the_outer_one() {
    let copy = TestProject::of("fixtures/junit5");
    let file = "src/main/java/com/acme/shop/Shelf.java";
    copy.write(
        file,
        "package com.acme.shop; public class Shelf { public static class Tag { public Tag() { } }
            public class Slot { public Slot(Tag tag, int size) { if (size < 0) throw new Error(); }
                public void take() { throw new Error(); } } }",
    );
    let selection = Selection::under(&copy.root, &[file.into()]).unwrap();

    let report = run_without_model(&copy, Task::Explain, Request { selection, ..sweep(false) }).unwrap();

    let prompts = Vec::from_iter(report.throws.into_iter().map(|own| own.explanation.unwrap().prompt.unwrap()));
    expect_test::expect_file!["../golden/inner-class-prompt.txt"].assert_eq(&prompts[0]);
    for part in ["shelf.new Slot(tag, size)", "new Shelf()", "new Shelf.Tag()"] {
        assert!(prompts[0].contains(part), "{part} is missing from {}", prompts[0]);
    }
    assert!(prompts[1].contains("slot.take()") && !prompts.concat().contains("new Shelf.Slot"), "{prompts:?}");
}

#[test]
fn with_via_a_test_through_another_method_will_not_do() {
    let copy = TestProject::of("fixtures/junit5");
    let constraints = TestConstraints { via: Some("addAll".into()), ..TestConstraints::default() };
    let report = generate(&copy, one_line(&copy, 52, constraints), false, |_| {
        vec!["cart.add(\"tea\", 1000);", "cart.addAll(List.of());\ncart.add(\"tea\", 1000);"]
    });
    assert!(reason(&report, 52).contains("did not come from addAll"), "{}", reason(&report, 52));
}

#[test]
fn a_test_goes_to_the_named_file_and_only_with_write() {
    let copy = TestProject::of("fixtures/junit5");
    let file = "src/test/java/com/acme/other/PayTest.java";
    let constraints =
        TestConstraints { test_file: Some(copy.root.join(file)), name: Some("paysOnce".into()), via: None };
    let script = |_: &str| vec!["Cart cart = new Cart();\ncart.pay();\ncart.pay();"];

    let shown = generate(&copy, one_line(&copy, 30, constraints.clone()), false, script);
    let test = at(&shown, 30).test.as_ref().unwrap();
    assert_eq!((test.class.as_str(), test.name.as_str(), test.written), ("com.acme.other.PayTest", "paysOnce", false));
    assert!(!copy.root.join(file).exists());

    generate(&copy, one_line(&copy, 30, constraints), true, script);
    assert!(copy.text(file).contains("import com.acme.shop.Cart;"));
    assert_eq!(copy.maven_test(), 4 + 1);
}

#[test]
fn a_test_that_breaks_its_class_or_a_file_edited_meanwhile_is_not_written() {
    let copy = TestProject::of("fixtures/junit5");
    let shared = "static final Cart SHARED = new Cart();\n\n    \
        @Test\n    void zSharedIsUnpaid() {\n        SHARED.pay();\n    }\n\n    @ParameterizedTest";
    let order =
        "@org.junit.jupiter.api.TestMethodOrder(org.junit.jupiter.api.MethodOrderer.MethodName.class)\nclass CartTest";
    let original = copy.text(CART_TEST).replacen("@ParameterizedTest", shared, 1).replacen("class CartTest", order, 1);
    copy.write(CART_TEST, &original);
    let edited = format!("{original}// typed during the run\n");

    let report = generate(&copy, sweep(false), true, |throw| match throw {
        _ if throw.contains("already paid") => vec!["SHARED.pay();\nSHARED.pay();"],
        _ if throw.contains("positive") => {
            copy.write(CART_TEST, &edited);
            vec!["cart.add(\"tea\", 0);"]
        }
        _ => vec![""],
    });

    assert!(reason(&report, 30).contains("breaks com.acme.shop.CartTest#zSharedIsUnpaid"), "{}", reason(&report, 30));
    assert!(!at(&report, 14).test.as_ref().unwrap().written);
    assert!(report.warnings.iter().any(|warning| warning.contains("changed during the run")), "{:?}", report.warnings);
    assert_eq!(copy.text(CART_TEST), edited);
    assert!(copy.text(".throwline/unwritten.patch").contains("+    void addThrowsWhenCountIsNotPositive() {"));
}

#[test]
fn existing_tests_that_fail_or_exit_are_named_and_the_rest_still_count() {
    let copy = TestProject::of("fixtures/junit5");
    copy.write(
        "src/test/java/com/acme/shop/RoughTest.java",
        "package com.acme.shop;
        import org.junit.jupiter.api.*;
        @TestMethodOrder(MethodOrderer.MethodName.class)
        class RoughTest {
            @Test void aExits() { System.exit(0); }
            @Test void bFails() { Assertions.assertEquals(1, 2); }
            @Nested class Inner { @Test void swallows() { new Cart().tryCoupon(\"\"); } }
        }",
    );
    let report = run_without_model(&copy, Task::Measure, sweep(true)).unwrap();

    assert_eq!(at(&report, 38).covered_by, ["com.acme.shop.RoughTest$Inner#swallows"]);
    assert_eq!(at(&report, 17).status, Status::Uncovered, "an inherited EBT does not count from scratch");
    let warnings = report.warnings.join("\n");
    assert!(
        report.partial
            && warnings.contains("RoughTest#aExits")
            && warnings.contains("-Dtest='com.acme.shop.RoughTest#bFails'"),
        "{warnings}"
    );
}

#[test]
fn tests_that_are_never_discovered_are_a_setup_problem_and_not_zero_coverage() {
    let copy = TestProject::of("fixtures/junit5");
    copy.write(
        "pom.xml",
        copy.text("pom.xml").replace("<excludedGroups>slow</excludedGroups>", "<groups>none</groups>"),
    );
    let report = run_without_model(&copy, Task::Measure, sweep(false)).unwrap();
    assert_eq!((report.summary.unmeasured, report.summary.uncovered, report.partial), (6, 0, true));
}

#[test]
fn a_reply_that_does_not_wait_for_a_failed_future_is_made_to() {
    let source_file = "import java.util.concurrent.CompletableFuture;\npublic class Jobs {
        public static CompletableFuture<String> start() { return CompletableFuture.failedFuture(new Error(\"no\")); }
        public static void stop(CompletableFuture<String> job) { job.completeExceptionally(new Error(\"stop\")); }
        public static int first(java.util.Optional<Integer> ids) { return ids.orElseThrow(); }\n}";
    let copy = TestProject::with(&[("src/main/java/Jobs.java", source_file)]);
    copy.write("src/test/java/.keep", "");
    copy.describe_build("");
    let script = |throw: &str| match throw {
        _ if throw.contains("start") => vec!["Jobs.start();"],
        _ if throw.contains("stop") => {
            vec!["CompletableFuture<String> job = new CompletableFuture<>();\nJobs.stop(job);"]
        }
        _ => vec!["Jobs.first(Optional.empty());"],
    };
    let settings = throwline_project::Settings::read(&copy.root).unwrap();
    let load = LoadOptions { settings, ..LoadOptions::default() };
    let project = ProjectSource::Disk { root: &copy.root, load: &load, resumable: None };

    let run = throwline_generate::run(project, &sweep(false), &Fake(Scripted(script).into()), &Silent);

    let report = run.unwrap().report();
    assert!(source(&report, 3).contains("Jobs.start().get(5, TimeUnit.SECONDS);"), "{}", source(&report, 3));
    assert!(source(&report, 3).contains("catch (ExecutionException wrapper)"), "{}", source(&report, 3));
    assert!(source(&report, 4).contains("job.get(5, TimeUnit.SECONDS);"), "{}", source(&report, 4));
    assert!(source(&report, 5).contains("NoSuchElementException.class"), "{}", source(&report, 5));

    copy.write("src/main/java/Jobs.java", source_file.lines().take(3).collect::<Vec<_>>().join("\n") + "}");
    copy.write("src/main/java/TimeUnit.java", "public enum TimeUnit { SHIFT }");
    let project = ProjectSource::Disk { root: &copy.root, load: &load, resumable: None };
    let run = throwline_generate::run(project, &sweep(false), &Fake(Scripted(script).into()), &Silent);
    let report = run.unwrap().report();
    assert!(source(&report, 3).contains("get(5, java.util.concurrent.TimeUnit.SECONDS)"), "{}", source(&report, 3));
}
