use crate::imports;
use fastrand::Rng;
use throwline_analysis::syntax::*;

const METHOD: &str = "@Test\nvoid t() {\n    assertThrows(E.class, () -> {\n        List.of(\"é😀\");\n    });\n}";
const IMPORTS: [&str; 4] = ["org.junit.Test", "java.util.List", "a.E", "static org.junit.Assert.assertThrows"];

/// A valid file `ATest.java`, and its charset.
fn random_file(rng: &mut Rng) -> (Vec<u8>, &'static str) {
    let mut pieces = Vec::new();
    let mut add = |rng: &mut Rng, choices: &[&str], count: std::ops::Range<usize>| {
        for _ in 0..rng.usize(count) {
            pieces.push(choices[rng.usize(..choices.len())].to_owned());
            pieces.push(["", " ", "\n", "\n\n", " \n\t", "\n  ", " // §\n", "/* }§\n*/"][rng.usize(..8)].to_owned());
        }
    };
    add(rng, &["/* § */", "/** § */"], 0..2);
    add(rng, &["package p.q;"], 0..2);
    add(rng, &["import java.awt.List;", "import org.junit.*;", "import static z.Z.*;", "import b.B;"], 0..4);
    add(rng, &["class Before { @Test void t() {} }"], 0..2);
    add(rng, &["class ATest {", "public class ATest<T> extends B\n{"], 1..2);
    let members = ["@Test void t() { f(\"}§\"); }", "char c = '}';", "class E { @Test void u() {} }", "static {}", ";"];
    add(rng, &members, 0..5);
    add(rng, &["}"], 1..2);
    add(rng, &["enum After { A }"], 0..2);

    let text = pieces.concat().replace('\n', ["\n", "\r\n", "\r"][rng.usize(..3)]);
    let foreign: [(&str, &[u8]); 5] = [
        ("UTF-8", "é😀".as_bytes()),
        ("UTF-8", b"\xf0\x9f"),
        ("ISO-8859-1", b"\x85\xe9"),
        ("Shift_JIS", b"\x95\x5c\x83\x7d"),
        ("UTF-16BE", b"\xd8\x3d\xde\x00"),
    ];
    let (charset, foreign) = foreign[rng.usize(..foreign.len())];
    let encode = |ascii: &str| match charset {
        "UTF-16BE" => ascii.bytes().flat_map(|byte| [0, byte]).collect(),
        _ => ascii.as_bytes().to_vec(),
    };
    (text.split('§').map(encode).collect::<Vec<_>>().join(foreign), charset)
}

fn is_subsequence(old: &[u8], new: &[u8]) -> bool {
    let mut new = new.iter();
    old.iter().all(|byte| new.any(|candidate| candidate == byte))
}

#[test]
fn edits_keep_every_byte_and_add_one_test_where_they_say() {
    for seed in 0..400 {
        let (bytes, charset) = random_file(&mut Rng::with_seed(seed));
        let mut file = TestFile::parse(SourceText::decode(bytes, charset).unwrap(), "ATest").unwrap();
        for _ in 0..2 {
            let context = format!("seed {seed}: {:?}", file.source().text());
            let edited =
                file.with_test(METHOD, &imports(&IMPORTS)).unwrap_or_else(|error| panic!("{context}: {error}"));
            let bytes = edited.file.source().bytes();
            assert!(is_subsequence(file.source().bytes(), bytes), "{context}");

            let reread = TestFile::parse(SourceText::decode(bytes.to_vec(), charset).unwrap(), "ATest").unwrap();
            assert_eq!(reread.tests().len(), file.tests().len() + 1, "{context}");
            let test = reread.tests().iter().find(|test| test.name == edited.name && test.class.ends_with("ATest"));
            let test = test.expect(&context);
            assert_eq!((test.line, &test.source), (edited.first_line, &edited.source), "{context}");
            assert_eq!(edited.last_line - edited.first_line, 5, "{context}");
            file = edited.file;
        }
    }
}

fn mangle(rng: &mut Rng, mut bytes: Vec<u8>) -> Vec<u8> {
    let noise = ["{", "}", "(", "\"", "\"\"\"", "/*", "//", "@", "\\u", "\r", "\0", "é", "\u{feff}", "import ", "."];
    for _ in 0..rng.usize(1..5) {
        let start = rng.usize(..=bytes.len());
        let end = (start + rng.usize(..6)).min(bytes.len());
        let inserted = if rng.bool() { noise[rng.usize(..noise.len())].into() } else { vec![rng.u8(..)] };
        bytes.splice(start..end, inserted);
    }
    bytes
}

#[test]
fn mangled_input_is_read_or_refused() {
    let (mut accepted, mut refused) = (0, 0);
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let (mut bytes, charset) = random_file(rng);
        let mut method = METHOD.to_owned();
        if rng.bool() {
            bytes = mangle(rng, bytes);
        } else {
            method = String::from_utf8_lossy(&mangle(rng, method.into())).into_owned();
        }
        assert!(free_names(&method).types.iter().all(|name| method.contains(name)), "seed {seed}");
        if let Some(test) = parse_test_method(&method) {
            assert!(
                test.statements().iter().all(|statement| parse_statements(&statement.source).is_some()),
                "seed {seed}"
            );
        }

        let file = TestFile::parse(SourceText::decode(bytes.clone(), charset).unwrap(), "ATest").unwrap();
        assert!(!file.skeleton().contains('\r'), "seed {seed}");
        match file.with_test(&method, &imports(&IMPORTS)) {
            Ok(edited) => {
                assert!(is_subsequence(&bytes, edited.file.source().bytes()), "seed {seed}");
                accepted += 1;
            }
            Err(_) => refused += 1,
        }
    }
    assert!(accepted > 50 && refused > 50, "{accepted} accepted, {refused} refused");
}
