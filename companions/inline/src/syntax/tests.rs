//! Inline tests: whose they are, what is malformed, and that stripping undoes adding.

use super::InlineFile;
use super::editing::NewTest;
use std::collections::BTreeSet;
use throwline_analysis::syntax::{Import, SourceText};

fn file(bytes: Vec<u8>, encoding: &str) -> InlineFile {
    InlineFile::parse(SourceText::decode(bytes, encoding).unwrap()).unwrap()
}

fn method(body: &str) -> InlineFile {
    file(format!("import static a.ITest.*;\nclass A {{ void m() {{\n{body}\n}} }}").into_bytes(), "UTF-8")
}

#[test]
fn a_test_belongs_to_the_statement_before_it_or_to_the_if_around_it() {
    for (body, statement, is_condition) in [
        ("a = 1; b = 2; /* c */ itest().checkEq(b, 2);", "b = 2", false),
        ("int b = 2; itest().checkEq(b, 1); if (false) ITest.itest(\"n\", 1).checkEq(b, 2);", "int b", false),
        ("if (x) { if (INLINE_TESTS) { itest().checkTrue(group()); } }", "if (x)", true),
        ("if (x) { } else if (y) { } else { itest().checkFalse(group()); }", "if (y)", true),
        ("if (x) a = 1; else b = 2; itest().checkTrue(group());", "if (x)", true),
        ("if (x) a = 1; else while (y) b = 2; itest().checkEq(b, 2);", "b = 2", false),
        ("switch (x) { case 1: a = 1; itest().checkTrue(m.group() == a); }", "a = 1", false),
    ] {
        let file = method(body);
        let test = file.tests().unwrap().pop().unwrap();
        assert!(file.source().text()[test.statement..].starts_with(statement), "{body}");
        assert_eq!(test.is_condition, is_condition, "{body}");
    }
}

#[test]
fn a_malformed_test_has_its_column_and_its_cause() {
    for (body, column, cause) in [
        ("a = 1; itest().given(a, 1);", 8, "checks nothing"),
        ("a = 1; itest().given(a).checkEq(a, 1);", 16, "a variable and a value"),
        ("a = 1; itest().given(1, a).checkEq(a, 1);", 22, "the variable first"),
        ("a = 1; itest().checkEq(a, 1).given(a, 1);", 30, "before the checks"),
        ("a = 1; itest().checkEquals(a, 1);", 16, "checkEquals is unknown"),
        ("a = 1; itest().checkTrue(group());", 26, "condition of an if"),
        ("itest().checkEq(a, 1);", 1, "no statement comes before"),
        ("try { } finally { } itest().checkEq(a, 1);", 21, "must follow an assignment"),
        ("Object o = itest().checkEq(a, 1);", 12, "a statement of its own"),
        ("a = 1; itest().checkEq(a, 1)", 29, "not valid Java"),
    ] {
        let file = method(body);
        let malformed = file.tests().unwrap_err();
        assert_eq!(file.line_and_column(malformed.offset), (3, column), "{body}");
        assert!(malformed.problem.contains(cause), "{body}: {}", malformed.problem);
    }
}

#[test]
fn stripping_a_written_test_comments_nothing_out() {
    let stripped = method("a = 1; // one\n  itest().checkEq(a, 1); b = 2;").stripped().unwrap();
    assert_eq!(stripped.text(), "class A { void m() {\na = 1; // one\n  b = 2;\n} }");
}

#[test]
fn stripping_restores_every_byte_however_the_file_is_laid_out() {
    let mut random = fastrand::Rng::with_seed(4);
    let tops = ["", "/* é */\n", "package p;\n", "package p; // x\n\n\n", "// h\n\npackage p;\n\n"];
    let imports =
        ["", "import a.B;\n", "import a.B;\n\nimport static z.Y.x;\n\n", "import static a.Y.x;\nimport a.B; "];
    let gaps = [" ", "\n", "  \n\t", " // é\n  ", "\n\n", " /* } */ ", "\r\n", ""];
    let shapes =
        ["@", "int @", "if (c) @", "for (;;) @", "{~@~}", "switch (c) { case 1:~@~break; }", "#{~}", "#return;"];
    let new: BTreeSet<Import> =
        ["ON", "itest"].map(|name| Import { path: format!("p.ITest.{name}"), is_static: true }).into();
    for _ in 0..1500 {
        let mut text =
            format!("{}{}class A {{~void m() {{~", random.choice(tops).unwrap(), random.choice(imports).unwrap());
        for _ in 0..random.usize(1..6) {
            text += &format!("{}~", random.choice(shapes).unwrap());
        }
        let text: String = text.split('~').map(|part| format!("{part}{}", random.choice(gaps).unwrap())).collect();
        let text = (text.replace('@', "x = y & 1;").replace('#', "if (y > 1) ") + "}}")
            .replace("\r\n", "\n")
            .replace('\n', random.choice(["\n", "\r\n", "\r"]).unwrap());
        let (bytes, encoding): (Vec<u8>, _) = match random.u8(..3) {
            0 => (text.chars().map(|c| c as u8).collect(), "ISO-8859-1"),
            1 => (text.encode_utf16().flat_map(u16::to_le_bytes).collect(), "UTF-16LE"),
            _ => (text.clone().into_bytes(), "UTF-8"),
        };
        let starts =
            text.match_indices("x = y").map(|(at, _)| (if text[..at].ends_with("int ") { at - 4 } else { at }, false));
        let test = |(statement, is_condition)| NewTest {
            statement,
            is_condition,
            code: format!("itest()\n        .checkTrue({});", if is_condition { "group()" } else { "x > 0" }),
        };
        let tests: Vec<NewTest> =
            starts.chain(text.match_indices("if (y").map(|(at, _)| (at, true))).map(test).collect();

        let (edited, starts) = file(bytes.clone(), encoding).with_tests(&tests, "false", &new).unwrap();

        let (found, written) = (edited.tests().unwrap(), edited.source().text());
        assert!(!edited.has_errors() && found.len() == tests.len(), "{written}");
        for (test, start) in tests.iter().zip(starts) {
            let own = found.iter().find(|found| found.span.start == start).unwrap();
            let rank = |text: &str, at: usize| text[..at].matches("y ").count();
            assert_eq!(
                (own.is_condition, rank(written, own.statement)),
                (test.is_condition, rank(&text, test.statement)),
                "{written}"
            );
        }
        assert_eq!(file(edited.source().bytes().to_vec(), encoding).stripped().unwrap().bytes(), bytes, "{written}");
    }
}
