//! Reading and editing test files.

mod editing;
mod properties;
mod reading;

use throwline_analysis::syntax::{Import, SourceText, TestFile};

/// `java` as the file `ATest.java`.
fn file(java: &str) -> TestFile {
    TestFile::parse(SourceText::decode(java.into(), "UTF-8").unwrap(), "ATest").unwrap()
}

/// From paths such as `a.B` and `static a.B.c`.
fn imports(paths: &[&str]) -> Vec<Import> {
    let import = |path: &&str| Import {
        path: path.trim_start_matches("static ").into(),
        is_static: path.starts_with("static "),
    };
    paths.iter().map(import).collect()
}
