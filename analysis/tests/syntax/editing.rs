use crate::{file, imports};
use throwline_analysis::syntax::*;

const METHOD: &str = "@Test\nvoid added() {\n    f();\n}";

fn added(java: &str, method: &str, paths: &[&str]) -> String {
    file(java).with_test(method, &imports(paths)).unwrap().file.source().text().to_owned()
}

/// The method as written, and the imports that were added for it.
fn resolved(java: &str, method: &str, paths: &[&str]) -> (String, Vec<Import>) {
    let before = file(java);
    let edited = before.with_test(method, &imports(paths)).unwrap();
    (edited.source, edited.file.imports().iter().filter(|import| !before.imports().contains(import)).cloned().collect())
}

#[test]
fn a_field_goes_first_and_every_byte_stays() {
    let cases = [
        ("class ATest {\n}\n", "class ATest {\n    @R\n    F f;\n}\n"),
        ("class ATest { // why\r\n\tint a;\r\n}", "class ATest { // why\r\n\t@R\r\n\tF f;\r\n\r\n\tint a;\r\n}"),
        ("class ATest {\n\n  int a;\n}", "class ATest {\n\n  @R\n  F f;\n\n  int a;\n}"),
    ];
    for (before, after) in cases {
        let edited = file(&format!("import a.F;{before}")).with_set_up(None, "@R\nF f;", &imports(&["a.F"])).unwrap();
        assert_eq!(edited.source().text(), format!("import a.F;{after}"));
    }
}

#[test]
fn a_nested_class_goes_last_in_the_files_own_layout() {
    let cases = [
        ("class ATest { int a; }", "class ATest { int a;\n\n    class B {\n        int b;\n    }\n }"),
        (
            "class ATest {\r\n\tint a; // why\r\n}",
            "class ATest {\r\n\tint a; // why\r\n\r\n\tclass B {\r\n\t\tint b;\r\n\t}\r\n}",
        ),
    ];
    for (before, after) in cases {
        assert_eq!(file(before).with_last_member("class B {\n    int b;\n}").unwrap().source().text(), after);
    }
}

#[test]
fn a_test_goes_into_the_primary_class_after_its_last_test() {
    let method = "    @Test\n    void added() {\n        f();\n    }";
    for (before, after) in [
        ("class ATest {}", "class ATest {\n§\n}"),
        ("class ATest {\n}\n// }\n", "class ATest {\n§\n}\n// }\n"),
        (
            "class B {}\nclass ATest {\n    int n;\n    // }\n}\nclass C {}",
            "class B {}\nclass ATest {\n    int n;\n    // }\n\n§\n}\nclass C {}",
        ),
        (
            "class ATest {\n    @Test void t() {} // t \n\n    class In { @Test void u() {} }\n}",
            "class ATest {\n    @Test void t() {} // t \n\n§\n\n    class In { @Test void u() {} }\n}",
        ),
        ("class ATest { @Test void t() {} }", "class ATest { @Test void t() {}\n\n§\n }"),
    ] {
        assert_eq!(added(before, METHOD, &[]), after.replace('§', method));
    }
}

#[test]
fn tabs_and_line_ends_are_matched_but_text_blocks_keep_their_value() {
    let method = "@Test\nvoid added() {\n    f(\"\"\"\n        a\n            b\"\"\");\n\n    g();\n}\n";
    assert_eq!(
        added("package p;\r\n\r\nclass ATest {\r\n\tint n; // n\r\n}\r\n", method, &["org.junit.Test"]),
        "package p;\r\n\r\nimport org.junit.Test;\r\n\r\nclass ATest {\r\n\tint n; // n\r\n\r\n\t@Test\r\n\tvoid added() {\r\n\
         \t\tf(\"\"\"\r\n\t        a\r\n\t            b\"\"\");\r\n\r\n\t\tg();\r\n\t}\r\n}\r\n"
    );
}

#[test]
fn characters_that_the_charset_lacks_are_escaped() {
    let method = "@Test void é() { f(\"é€あ😀\"); }";
    let cases: [(&str, &[u8], &[u8]); 5] = [
        ("ISO-8859-1", b"\xe9\x81", b"\xe9() { f(\"\xe9\\u20ac\\u3042\\ud83d\\ude00\")"),
        ("windows-1252", b"\xe9\x81", b"\xe9() { f(\"\xe9\x80\\u3042\\ud83d\\ude00\")"),
        ("Shift_JIS", b"\x82\xa0\x83\x7d\x95\x5c", b"\\u00e9() { f(\"\\u00e9\\u20ac\x82\xa0\\ud83d\\ude00\")"),
        ("US-ASCII", b"\xff", b"\\u00e9() { f(\"\\u00e9\\u20ac\\u3042\\ud83d\\ude00\")"),
        ("UTF-8", b"\xff\xe3\x81", "é() { f(\"é€あ😀\")".as_bytes()),
    ];
    for (charset, comment, written) in cases {
        let opening = [b"class ATest {\n    int n; // ", comment].concat();
        let source = SourceText::decode([&opening[..], b"\n}\n"].concat(), charset).unwrap();
        let edited = TestFile::parse(source, "ATest").unwrap().with_test(method, &[]).unwrap();
        assert_eq!(
            edited.file.source().bytes(),
            [&opening[..], b"\n\n    @Test void ", written, b"; }\n}\n"].concat(),
            "{charset}"
        );
        assert_eq!(edited.file.with_test(method, &[]).unwrap().name, "é2");
    }
}

#[test]
fn a_taken_name_gets_a_number() {
    let edited = file("class ATest {\n  void added() {}\n  @Test void added2() {}\n}").with_test(METHOD, &[]).unwrap();
    assert_eq!((edited.name.as_str(), edited.source.as_str()), ("added3", "@Test\nvoid added3() {\n  f();\n}"));
    assert_eq!((edited.first_line, edited.last_line), (5, 8));
}

#[test]
fn imports_go_into_their_groups_in_order() {
    let method = "@Test void t() { fail(new File(), new Map(), new Zip(), UTF_8); }";
    let paths = ["org.junit.Test", "java.util.Map", "java.io.File", "com.z.Zip", "static a.A.fail", "static a.C.UTF_8"];
    let statics = "import static a.A.fail;\nimport static a.C.UTF_8;\n\n";
    let sorted =
        format!("{statics}import com.z.Zip;\nimport java.io.File;\nimport java.util.Map;\nimport org.junit.Test;\n\n");
    for (before, after) in [
        (
            "import java.util.List; // why\n\nimport org.junit.Rule;\n\nimport com.a.A;\n",
            format!(
                "{statics}import java.io.File;\nimport java.util.List; // why\nimport java.util.Map;\n\n\
                 import org.junit.Rule;\nimport org.junit.Test;\n\nimport com.a.A;\nimport com.z.Zip;\n"
            ),
        ),
        ("\u{feff}/** Doc. */\n", format!("\u{feff}{sorted}/** Doc. */\n")),
        ("// Licence\n\n", format!("// Licence\n\n{sorted}")),
    ] {
        let text = added(&format!("{before}class ATest {{}}"), method, &paths);
        assert_eq!(text.split_once("class ATest").unwrap().0, after);
    }
}

#[test]
fn no_unused_or_redundant_import_is_added() {
    let java = "package p; import java.util.*; import a.B; import static a.C.*; class ATest { class In {} }";
    let method = "void t() { m(new List(), new B(), new Near(), new String(), new In(), \"Unused\", x.unused()); }";
    let paths = [
        "java.util.List",
        "a.B",
        "p.Near",
        "java.lang.String",
        "p.ATest.In",
        "static a.C.m",
        "a.Unused",
        "static a.C.unused",
        "java.io.*",
    ];
    assert_eq!(resolved(java, method, &paths), (method.into(), vec![]));
    assert_eq!(resolved(java, "void t() { new File(); }", &["java.io.*", "static a.D.*"]).1, imports(&["java.io.*"]));
}

#[test]
fn a_name_that_means_something_else_is_qualified() {
    let (method, paths) =
        ("@Test void t() { fail(List.of()); }", ["org.junit.Test", "java.util.List", "static a.A.fail"]);
    let qualified = "@org.junit.Test void t() { a.A.fail(java.util.List.of()); }";
    for java in [
        "import com.acme.Test; import java.awt.List; import static b.B.fail; class ATest {}",
        "class ATest { class Test {} void fail(int n) {} } class List {}",
        "import java.awt.*; class ATest extends Base { Test test; List list = fail(); }",
    ] {
        assert_eq!(resolved(java, method, &paths), (qualified.into(), vec![]), "{java}");
    }
}

#[test]
fn a_project_class_named_test_can_be_tested() {
    let written =
        resolved("package p; class ATest {}", "@Test void t() { new Test(); }", &["org.junit.Test", "p.Test"]);
    assert_eq!(written, ("@org.junit.Test void t() { new Test(); }".into(), vec![]));
}

#[test]
fn what_cannot_be_edited_safely_is_refused() {
    for (java, method, paths, cause) in [
        ("class ATest {\n void t() { f(; }\n}", METHOD, &[][..], "line 2"),
        ("class Other {}", METHOD, &[], "no class of that name"),
        ("interface ATest {}", METHOD, &[], "no class of that name"),
        ("class ATest {}", "void t() {} }", &[], "well-formed"),
        ("class ATest {}", METHOD, &["not a name.Test"], "imports"),
    ] {
        let message = file(java).with_test(method, &imports(paths)).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains("ATest.java"), "{message}");
    }
}

#[test]
fn a_new_class_looks_like_its_neighbour() {
    let neighbour = file("/*\r\n * © A\r\n */\r\npackage q;\r\nclass ATest {\r\n\tint n;\r\n}\r\n");
    let new = TestFile::new_class("p", "BTest", "UTF-8", Some(&neighbour), true).unwrap();
    assert_eq!(
        new.with_test(METHOD, &imports(&["org.junit.Test"])).unwrap().file.source().text(),
        "/*\r\n * © A\r\n */\r\npackage p;\r\n\r\nimport org.junit.Test;\r\n\r\npublic class BTest {\r\n\
         \t@Test\r\n\tvoid added() {\r\n\t\tf();\r\n\t}\r\n}\r\n"
    );
    assert_eq!(TestFile::new_class("", "B", "UTF-16LE", None, false).unwrap().source().bytes()[..4], *b"c\0l\0");
    for (package, class) in [("p", "B-Test"), ("p", ""), ("p; import q", "BTest"), ("p", "B {} class C")] {
        assert!(TestFile::new_class(package, class, "UTF-8", None, false).is_err(), "{package} {class}");
    }
}
