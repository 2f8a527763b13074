//! One test as each kind of test class would have it, against the reviewed files in `golden`. `UPDATE_EXPECT=1`
//! writes them anew. `Club.java` has throws, each with the name that its test must get.

use expect_test::expect_file;
use throwline_analysis::destination::{Destination, starts_container};
use throwline_analysis::guard::{Z3, guard_of};
use throwline_analysis::style::{
    Behaviour, Expected, JavaFeatures, NamePattern, Sketch, TestParts, TestStyle, behaviours,
};
use throwline_analysis::suite::{Suite, TestSource};
use throwline_analysis::syntax::{Framework, SourceText, TestFile};
use throwline_analysis::traces::own_trace;
use throwline_core::index::Index;
use throwline_core::progress::Silent;
use throwline_core::verdict::{Getter, GetterValue, Thrown};
use throwline_testkit::jvm::index_sources;

const OLD: JavaFeatures =
    JavaFeatures { has_lambdas: false, has_assert_throws: false, has_assert_instance_of: false, has_thrown_by: false };
const MODERN: JavaFeatures =
    JavaFeatures { has_lambdas: true, has_assert_throws: true, has_assert_instance_of: true, has_thrown_by: true };

/// `class` with a test of `cart.add("tea", 0)` added.
fn with_new_test(class: &str, framework: Framework, features: JavaFeatures) -> String {
    let thrown = Thrown {
        classes: vec!["java.lang.IllegalArgumentException".into()],
        message: Some("a \"count\" must be positive".into()),
        ..Thrown::default()
    };
    with_test_that_expects(thrown, class, framework, features)
}

fn with_test_that_expects(thrown: Thrown, class: &str, framework: Framework, features: JavaFeatures) -> String {
    let exception = thrown.classes[0].rsplit('.').next().unwrap().to_owned();
    let file = TestFile::parse(SourceText::decode(class.into(), "UTF-8").unwrap(), "CartTest").unwrap();
    let source = TestSource { path: "CartTest.java".into(), file };
    let suite = Suite::new(vec![source.clone()]);
    let destination = Destination { source, framework, is_new: false };
    let style = TestStyle::of(&suite, &destination, features);
    let sketch = Sketch {
        setup: vec!["Cart cart = new Cart();".into()],
        call: "cart.add(\"tea\", 0)".into(),
        variables: ["cart".to_owned()].into(),
        ..Sketch::default()
    };
    let expected = vec![Expected::new(thrown, exception.clone(), Vec::new(), &Index::default())];
    let names = style.names.names("add", &Behaviour::throws_when("CountIsZero".into(), &exception));
    let parts = TestParts { sketch, expected, names, style, imports: Vec::new(), other_messages: Vec::new() };
    let draft = &parts.drafts()[0];
    destination.source.file.with_test(&draft.source, &draft.imports).unwrap().file.source().text().to_owned()
}

#[test]
fn junit_4_without_lambdas() {
    let class = "import org.junit.Test;\n\npublic class CartTest {\n\t@Test\n\tpublic void testEmpty() {\n\t\tfinal Cart cart = new Cart();\n\t}\n}\n";
    expect_file!["golden/junit4.java"].assert_eq(&with_new_test(class, Framework::JUnit4, OLD));
}

#[test]
fn jupiter_with_assertj() {
    let class = "import static org.assertj.core.api.Assertions.assertThat;\n\nimport org.junit.jupiter.api.Test;\n\n\
        class CartTest {\n  @Test\n  void size_isZero() {\n    assertThat(new Cart().size()).isZero();\n  }\n}\n";
    expect_file!["golden/assertj.java"].assert_eq(&with_new_test(class, Framework::Jupiter, MODERN));
}

#[test]
fn an_assertj_without_thrown_by_only_checks_what_the_framework_has_caught() {
    let class = "import static org.assertj.core.api.Assertions.assertThat;
        class CartTest { @org.junit.jupiter.api.Test void reads() { assertThat(1).isEqualTo(1); } }";

    let file = with_new_test(class, Framework::Jupiter, JavaFeatures { has_thrown_by: false, ..MODERN });

    assert!(file.contains("assertThrows(") && file.contains("assertThat(e).hasMessage"), "{file}");
    assert!(!file.contains("assertThatThrownBy"), "{file}");
}

#[test]
fn hamcrest_is_called_as_the_class_calls_it() {
    let imported = "import static org.hamcrest.CoreMatchers.is; import static org.junit.Assert.assertThat;
        public class CartTest { @org.junit.Test public void reads() { assertThat(1, is(1)); } }";
    let qualified = "import org.hamcrest.MatcherAssert; import org.hamcrest.Matchers;
        class CartTest { @org.junit.jupiter.api.Test void reads() {
            MatcherAssert.assertThat(\"should be one\", 1, Matchers.equalTo(1)); } }";

    let imported = with_new_test(imported, Framework::JUnit4, OLD);
    let qualified = with_new_test(qualified, Framework::Jupiter, MODERN);

    assert!(imported.contains(r#"assertThat(e.getMessage(), is("a \"count\" must be positive"));"#), "{imported}");
    assert!(qualified.contains(r#"MatcherAssert.assertThat("should have the right message", e.getMessage(),"#));
    assert!(qualified.contains(r#"Matchers.equalTo("a "#) && !qualified.contains("assertEquals"), "{qualified}");
}

#[test]
fn a_module_without_static_imports_gets_none() {
    let source = |name: &str| {
        let class = format!("class {name} {{ @org.junit.jupiter.api.Test void reads() {{ new Cart(); }} }}");
        let file = TestFile::parse(SourceText::decode(class.into(), "UTF-8").unwrap(), name).unwrap();
        TestSource { path: format!("{name}.java").into(), file }
    };
    let style_among = |count: usize| {
        let suite = Suite::new((0..count).map(|number| source(&format!("Cart{number}Test"))).collect());
        let destination = Destination { source: source("Cart0Test"), framework: Framework::Jupiter, is_new: false };
        let style = TestStyle::of(&suite, &destination, MODERN);
        (style.qualifies_assertions, style.mockito.is_qualified)
    };

    assert_eq!(style_among(5), (true, true));
    assert_eq!(style_among(2), (false, false));
}

#[test]
fn a_class_that_spring_sets_up_is_no_place_for_a_plain_test() {
    let is_springs = |annotation: &str| {
        let class = format!("{annotation} class CartTest {{ }}");
        let file = TestFile::parse(SourceText::decode(class.into(), "UTF-8").unwrap(), "CartTest").unwrap();
        let source = TestSource { path: "CartTest.java".into(), file };
        starts_container(&source, &Suite::new(vec![source.clone()]))
    };

    assert!(is_springs("@SpringJUnitConfig") && is_springs("@SpringBootTest"));
    assert!(!is_springs("@ExtendWith(MockitoExtension.class)"));
}

#[test]
fn a_long_class_that_keeps_to_80_columns_gets_no_longer_line() {
    let longest_line = |tests: usize| {
        let methods: String =
            (0..tests).map(|n| format!("    @Test\n    void adds{n}() {{\n        new Cart();\n    }}\n")).collect();
        let class = format!("import org.junit.jupiter.api.Test;\n\nclass CartTest {{\n{methods}}}\n");
        with_new_test(&class, Framework::Jupiter, MODERN).lines().map(str::len).max().unwrap()
    };

    assert!(longest_line(30) <= 80);
    assert!(longest_line(2) > 80);
}

#[test]
fn testng() {
    let class = "import org.testng.annotations.Test;\n\npublic class CartTest {\n    @Test\n    public void startsEmpty() {\n        new Cart();\n    }\n}\n";
    expect_file!["golden/testng.java"].assert_eq(&with_new_test(class, Framework::TestNg, MODERN));
}

#[test]
fn getters_are_checked_in_the_classs_own_library() {
    let getter = |name: &str, value| Getter { name: name.into(), owner: "Refusal".into(), is_primitive: false, value };
    let kind = GetterValue::Constant { class: "shop.Rules$Kind".into(), name: "EMPTY".into() };
    let getters = vec![getter("getCode", GetterValue::Int(7)), getter("getKind", kind)];
    let thrown = Thrown { classes: vec!["Refusal".into()], getters, ..Thrown::default() };
    let libraries = [
        ("org.junit.Assert", Framework::JUnit4, OLD),
        ("org.testng.Assert", Framework::TestNg, MODERN),
        ("org.assertj.core.api.Assertions", Framework::Jupiter, MODERN),
        ("com.google.common.truth.Truth", Framework::JUnit4, MODERN),
    ];
    let mut written = String::new();
    for (library, framework, features) in libraries {
        let class = format!(
            "import static {library}.*;\n\nimport {};\n\npublic class CartTest {{\n    @Test\n    public void isEmpty() {{\n        \
             Cart cart = new Cart();\n\n        cart.clear();\n    }}\n}}\n",
            framework.test_annotation()
        );
        written += &with_test_that_expects(thrown.clone(), &class, framework, features);
    }
    expect_file!["golden/getters.txt"].assert_eq(&written);
}

#[test]
fn a_librarys_cause_is_checked_where_the_message_only_copies_its_words() {
    let class = "import org.junit.jupiter.api.Test;\n\nclass CartTest {\n}\n";
    let with_message = |message: &str| {
        let (cause, words) = (Some("org.http.SchemeException".to_owned()), Some("ftp is not supported".to_owned()));
        let thrown = Thrown {
            classes: vec!["Refusal".into()],
            message: Some(message.into()),
            cause_class: cause.clone(),
            lasting_cause_class: cause,
            cause_message: words,
            ..Thrown::default()
        };
        with_test_that_expects(thrown, class, Framework::Jupiter, MODERN)
    };

    let (copied, own) = (with_message("ftp is not supported"), with_message("the shop is out of reach"));

    assert!(copied.contains("assertInstanceOf(SchemeException.class, e.getCause());"), "{copied}");
    assert!(own.contains("\"the shop is out of reach\"") && !own.contains("SchemeException"), "{own}");
}

#[test]
fn the_projects_own_words_count_as_its_own_in_an_exception_that_a_library_made() {
    let index = index_sources(&[(
        "Club.java",
        "class Club { String rule() { return \"a prefix must not start with a dot\"; } }",
    )]);
    let read = |message: &str| {
        let classes = vec!["com.cloud.ClientException".into()];
        let thrown = Thrown { classes, message: Some(message.into()), is_foreign: true, ..Thrown::default() };
        let Expected { thrown, .. } = Expected::new(thrown, "ClientException".into(), Vec::new(), &index);
        (thrown.is_foreign, thrown.foreign_text)
    };

    assert_eq!(read("a prefix must not start with a dot"), (false, None));
    assert_eq!(read("a prefix must not start with a dot (Status: 0)"), (false, Some(" (Status: 0)".into())));
    assert_eq!(read("the service did not answer in time"), (true, None));
}

/// The best name for a test of each target in `source`, with the target's line. The test has these statements first.
fn names_in(source: &str, setup: &[&str]) -> Vec<(String, String)> {
    let index = index_sources(&[("Club.java", source)]);
    assert!(index.problems.is_empty(), "{:?}", index.problems);
    let mut z3 = Z3::locate(&Silent).unwrap();
    let mut names = Vec::new();
    for id in index.throw_ids() {
        let throw = index.throw(id);
        let method = &index.method(throw.method).name;
        let setup = setup.iter().map(|statement| statement.to_string()).collect();
        let sketch =
            Sketch { callee: Some(method.clone()), call: format!("club.{method}()"), setup, ..Sketch::default() };
        let guard = guard_of(&index, &own_trace(&index, id), &mut z3);
        let best = &behaviours(&index, id, &guard, &[], &sketch)[0];
        let line = source.lines().nth(throw.line as usize - 1).unwrap();
        names.push((NamePattern::of(&[]).names(method, best).remove(0), line.to_owned()));
    }
    names
}

#[test]
fn each_throw_gets_the_name_in_its_comment() {
    let source = include_str!("Club.java");
    let mut names = names_in(source, &[]);
    assert_eq!(names.len(), source.matches("} // ").count());
    names.retain(|(name, line)| !line.ends_with(&format!("// {name}")));
    assert!(names.is_empty(), "{names:#?}");
}

#[test]
fn the_usual_case_of_a_fault_is_not_named_after_the_special_one_that_it_is_not() {
    let source = "class Club { int tries; void enter(int pin) {
        if (pin < 0) { tries++; if (tries > 3) throw new Error(); else throw new IllegalStateException(); } } }";

    assert_eq!(names_in(source, &[])[1].0, "enterThrowsWhenPinIsNegative");
}

#[test]
fn a_name_agrees_with_the_tests_stubs() {
    let stubs = [
        "doThrow(new IOException()).when(pager).flush();",
        "when(members.findOneByEmailIgnoreCase(any())).thenReturn(Optional.of(member));",
    ];
    let names: Vec<String> = names_in(include_str!("Club.java"), &stubs).into_iter().map(|(name, _)| name).collect();
    assert!(names.contains(&"alarmThrowsWhenFlushFails".to_owned()), "{names:#?}");
    assert!(names.contains(&"greetThrowsNoSuchElementException".to_owned()), "{names:#?}");
}
