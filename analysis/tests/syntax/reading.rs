use crate::{file, imports};
use throwline_analysis::suite::{Suite, TestSource};
use throwline_analysis::syntax::*;

const SAMPLE: &str = r#"/* Licence */
package a.b;

import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*; // all

/** About. */
abstract class ATest extends Base<String> {
    int one, two; // counters

    @BeforeEach
    void setUp() {
        // nothing yet
        one = /* first */ 1;
    }

    /** Documented. */
    @Test
    void plain() {
        new Parser<>().parse("// kept", Token::new, list::add);
    }

    @Nested @Disabled
    class Inner {
        @ParameterizedTest
        public void many(int n) {}
    }

    static {}

    private void helper() {}
}
"#;

#[test]
fn a_file_is_read_the_same_with_any_line_end() {
    for line_end in ["\n", "\r\n", "\r"] {
        let file = file(&format!("\u{feff}{}", SAMPLE.replace('\n', line_end)));
        assert_eq!((file.package(), file.header(), file.superclass()), ("a.b", "/* Licence */", Some("Base")));
        assert!(file.is_abstract());
        assert_eq!(file.imports(), imports(&["static org.junit.jupiter.api.Assertions.*", "org.junit.jupiter.api.*"]));
        assert!(file.method_names().iter().eq(["helper", "plain", "setUp"]));

        let [plain, many] = file.tests() else { panic!("{:?}", file.tests()) };
        assert_eq!((plain.class.as_str(), plain.line), ("a.b.ATest", 18));
        assert_eq!(
            plain.source,
            "@Test\nvoid plain() {\n    new Parser<>().parse(\"// kept\", Token::new, list::add);\n}"
        );
        assert_eq!(plain.calls, ["Parser", "parse", "Token", "add"]);
        assert!(!plain.is_public && !plain.is_parameterized && !plain.is_disabled);
        assert!(many.class == "a.b.ATest$Inner" && many.is_public && many.is_parameterized && many.is_disabled);

        let skeleton = "\
package a.b;

import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;

abstract class ATest extends Base<String> {
    int one, two;

    @BeforeEach
    void setUp() {
        one = 1;
    }

    @Nested @Disabled
    class Inner {
    }

    static {}

    private void helper() {}
}
";
        assert_eq!(file.skeleton(), skeleton);
    }
}

#[test]
fn members_are_sorted_into_kinds() {
    let file = file(SAMPLE);
    let members: Vec<_> = file.members().iter().map(|m| (m.kind, m.names.join(" "), m.source.as_str())).collect();
    let expected = [
        (MemberKind::Field, "one two".into(), "int one, two;"),
        (MemberKind::Fixture, "setUp".into(), "@BeforeEach\nvoid setUp() {\n    one = 1;\n}"),
        (MemberKind::Type, "Inner".into(), "@Nested @Disabled\nclass Inner {\n}"),
        (MemberKind::Other, String::new(), "static {}"),
        (MemberKind::Helper, "helper".into(), "private void helper() {}"),
    ];
    assert_eq!(members, expected);
}

#[test]
fn the_framework_is_what_the_test_annotation_means() {
    use Framework::*;
    for (imports, members, framework) in [
        ("import org.junit.Test;", "@Test public void t() {}", Some(JUnit4)),
        ("import org.junit.*; import org.junit.jupiter.api.Test;", "@Test void t() {}", Some(Jupiter)),
        ("import org.junit.jupiter.params.*; import org.junit.*;", "@Test void t() {}", Some(JUnit4)),
        ("import org.junit.Test;", "@org.junit.jupiter.api.Test void s() {} @Test void t() {}", Some(JUnit4)),
        ("import com.acme.Test;", "@org.junit.Test public void t() {}", Some(JUnit4)),
        ("import org.junit.jupiter.params.ParameterizedTest;", "@ParameterizedTest void t(int n) {}", Some(Jupiter)),
        ("import org.junit.*; import org.testng.annotations.Test;", "@Test void t() {}", Some(Framework::TestNg)),
        ("import org.junit.Test;", "", None),
    ] {
        assert_eq!(file(&format!("{imports} class ATest {{ {members} }}")).framework(), framework, "{imports}");
    }
    let junit3 = file("class ATest extends TestCase { public void testIt() {} public void testWith(int n) {} }");
    assert_eq!((junit3.framework(), junit3.tests().len()), (None, 1));
}

#[test]
fn each_pattern_gives_its_exception() {
    use Pattern::*;
    let expectation = |annotation: &str, body: &str| {
        let method = parse_test_method(&format!("{annotation} void t() {{ {body}\n}}")).unwrap();
        method.expectation.map(|found| (found.pattern, found.exception.unwrap_or_default()))
    };
    let attribute = expectation("@org.junit.Test(timeout = 1, expected = a.E.class)", "assertThrows(F.class, f);");
    assert_eq!(attribute, Some((ExpectedAttribute, "a.E".into())));
    assert_eq!(expectation("@Test(expected = Test.None.class)", ""), None);

    for (body, pattern, exception) in [
        ("E e = Assertions.assertThrowsExactly(E.class, () -> f(F.class));", AssertThrows, "E"),
        ("assertEquals(\"m\", assertThrows(\"why\", E.class, this::f).getMessage());", AssertThrows, "E"),
        ("assertThrows(type, this::f);", AssertThrows, ""),
        ("assertThatThrownBy(this::f).hasCauseInstanceOf(F.class).isInstanceOf(E.class);", AssertThrows, "E"),
        ("assertThatThrownBy(this::f).rootCause().isInstanceOf(F.class);", AssertThrows, ""),
        ("assertThatExceptionOfType(E.class).isThrownBy(this::f);", AssertThrows, "E"),
        ("assertThatIOException().isThrownBy(this::f);", AssertThrows, "IOException"),
        ("thrown.expectMessage(\"m\"); thrown.expect(E.class); f();", ExpectedRule, "E"),
        ("for (int n : all) { try { f(n); Assert.fail(); } catch (final E | F e) {} }", TryFail, "E"),
        ("try { f(); fail(); /* no */ } catch (F e) { fail(); } catch (E e) {}", TryFail, "E"),
        ("try { f(); } catch (E e) { caught = true; } assertTrue(\"why\", caught);", TryFail, "E"),
        ("try { f(); } catch (E e) { seen = e; } g(); assertNotNull(seen);", TryFail, "E"),
        ("try (R r = open()) { fail(); } catch (E e) {}", TryFail, "E"),
        ("try { f(); } catch (E e) { return; } throw new AssertionError();", TryFail, "E"),
    ] {
        assert_eq!(expectation("@Test", body), Some((pattern, exception.into())), "{body}");
    }
    for body in [
        "assertDoesNotThrow(this::f); // assertThrows(E.class, f);",
        "assertThatCode(this::f).doesNotThrowAnyException(); assertThatNoException().isThrownBy(this::f);",
        "EasyMock.expect(mock.f()).andReturn(E.class); when(mock.f()).thenThrow(E.class);",
        "try { f(); } catch (E e) { fail(); }",
        "try { f(); } catch (E e) { caught = true; } assertFalse(caught);",
        "try { f(); promise.fail(e); } catch (E e) {}",
        "try { f(); fail(); } finally { close(); }",
    ] {
        assert_eq!(expectation("@Test", body), None, "{body}");
    }
}

#[test]
fn only_one_whole_method_is_a_test_method() {
    assert_eq!(parse_test_method("/** Doc. */\n@Test void t() {} // end").unwrap().source, "@Test void t() {}");
    for source in ["", "void t();", "void t() { f( }", "void s() {} void t() {}", "int n;", "void t() {} } class B {"] {
        assert_eq!(parse_test_method(source), None, "{source}");
    }
}

#[test]
fn statements_tell_what_they_declare_use_and_assert() {
    let block = "int a = b.size(), c; // note\nrun(x -> x + a /* n */);\nassertThat(a).isZero();\nif (c > 0) {\n    \
                 int d = c;\n}\nsigner.verify(a);";
    let statements = parse_statements(block).unwrap();
    let read: Vec<_> =
        statements.iter().map(|s| (s.declares.join(" "), s.uses.join(" "), s.is_expression, s.is_assertion)).collect();
    let expected = [
        ("a c", "b", false, false),
        ("", "a", true, false),
        ("", "a", true, true),
        ("", "c", false, false),
        ("", "signer a", true, false),
    ];
    assert_eq!(read, expected.map(|(declares, uses, e, a)| (declares.to_owned(), uses.to_owned(), e, a)));
    assert_eq!(statements[1].source, "run(x -> x + a);");
    assert_eq!(parse_test_method(&format!("void t() {{\n{block}\n}}")).unwrap().statements(), statements);
    assert_eq!(parse_statements("f("), None);
    assert_eq!(parse_statements("} void g() {"), None);
}

#[test]
fn dedenting_keeps_the_value_of_a_text_block() {
    let file = file("class ATest {\n    @Test void t() {\n        f(\"\"\"\n  a\n    b\"\"\");\n    }\n}");
    assert!(file.tests()[0].source.contains("\"\"\"\na\n  b\"\"\""), "{}", file.tests()[0].source);
}

#[test]
fn free_names_leave_out_what_is_qualified_or_declared() {
    let names = free_names(
        "@Test <T> void parse() throws IOException {
            class Local { void own() { own(); } }
            var Upper = new java.util.ArrayList<Map.Entry<T, Local>>();
            Upper.add(parse(Files.size(Mode.FAST), UTF_8.name(), Token::of, (Cast) x, Literal.class));
            org.junit.Assert.fail(this.text());
        }",
    );
    assert!(
        names.types.iter().eq(["Cast", "Files", "IOException", "Literal", "Map", "Mode", "Test", "Token"]),
        "{names:?}"
    );
    assert!(names.methods.iter().eq(["parse"]), "{names:?}");
}

#[test]
fn a_syntax_error_costs_no_other_test() {
    let file = file("class ATest {\n @Test void s() { f(; }\n @Test void t() { g(); }\n}");
    assert_eq!(file.tests().last().unwrap().calls, ["g"]);
}

#[test]
fn limits_and_unknown_charsets_are_errors() {
    let parse = |java: String| TestFile::parse(SourceText::decode(java.into(), "UTF-8").unwrap(), "ATest");
    let nested =
        |depth| format!("class ATest {{ @Test void t() {{ f({}1{}); }} }}", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(parse(nested(MAX_NESTING - 20)).unwrap().tests().len(), 1);
    assert!(parse(nested(MAX_NESTING)).unwrap_err().to_string().contains("nested"));
    assert!(parse(" ".repeat(MAX_SOURCE_BYTES + 1)).unwrap_err().to_string().contains("larger"));
    assert!(SourceText::decode(Vec::new(), "IBM037").unwrap_err().to_string().contains("IBM037"));
}

#[test]
fn latin_1_is_not_windows_1252() {
    let read = |charset| SourceText::decode(vec![0x80, 0xe9], charset).unwrap().text().to_owned();
    assert_eq!([read("ISO-8859-1"), read("Cp1252")], ["\u{80}é", "€é"]);
}

#[test]
fn a_test_that_gets_to_an_expecting_helper_or_asserts_on_what_it_caught_is_an_ebt() {
    let source = TestSource {
        path: "ATest.java".into(),
        file: file(
            "class ATest {
                @Test void indirect() { checkAll(); }
                @Test void plain() { loop(); }
                @Test void lax() { try { parse(\"\"); } catch (E e) { assertEquals(\"empty\", e.getMessage()); } }
                @Test void tidy() { try { loop(); } catch (E e) { log(e); assertTrue(closed); } }
                @Test void own() { assertException(IOException.class, \"empty\", new Runnable() { public void run() { loop(); } }); }
                @Test void calm() { assertDoesNotThrow(() -> loop()); assertEquals(IOException.class, kind()); }
                void checkAll() { loop(); rejects(\"\"); }
                void rejects(String text) { assertThrows(E.class, () -> parse(text)); }
                void loop() { loop(); }
            }",
        ),
    };
    let found: Vec<_> =
        source.file.tests().iter().map(|test| Suite::default().expects_exception(&source, test)).collect();
    assert_eq!(found, [true, false, true, false, true, false]);
}
