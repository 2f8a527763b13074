//! How a class calls Hamcrest, if that is what most of its checks use.

use crate::syntax::{Import, TestFile, TestMethod};
use crate::words::last_name;

const ASSERTING: [&str; 2] = ["org.hamcrest.MatcherAssert", "org.junit.Assert"];
/// The last is also in the small jar that JUnit 4 brings.
const MATCHING: [&str; 2] = ["org.hamcrest.Matchers", "org.hamcrest.CoreMatchers"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HamcrestStyle {
    pub assert_that: Owner,
    pub matchers: Owner,
    /// `is` or `equalTo`.
    pub equality: &'static str,
    /// Each check begins with a text that says what it is for.
    pub has_reasons: bool,
}

/// A class whose static methods the tests call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Owner {
    class: &'static str,
    /// They name the class in each call.
    is_qualified: bool,
}

impl Owner {
    pub fn call(&self, method: &str) -> String {
        if self.is_qualified { format!("{}.{method}", last_name(self.class)) } else { method.to_owned() }
    }

    fn import(&self, method: &str) -> Import {
        if self.is_qualified { Import::of_type(self.class) } else { Import::of_method(self.class, method) }
    }
}

impl HamcrestStyle {
    pub fn of(files: &[&TestFile]) -> Option<Self> {
        let tests: Vec<&TestMethod> = files.iter().flat_map(|file| file.tests()).collect();
        let count = |code: &str| tests.iter().map(|test| test.source.matches(code).count()).sum::<usize>();
        let imports = || files.iter().flat_map(|file| file.imports());
        let checks = count("assertThat(");
        let from = |package: &str| imports().filter(|import| import.path.starts_with(package)).count();
        if checks <= count("assertEquals(") || from("org.hamcrest.") <= from("org.assertj.") {
            return None;
        }
        let is_imported = |class: &&'static str| imports().any(|import| import.path.starts_with(class));
        let assert_that =
            Owner { class: ASSERTING.into_iter().find(is_imported)?, is_qualified: 2 * count(".assertThat(") > checks };
        let class = MATCHING.into_iter().find(is_imported).unwrap_or(MATCHING[1]);
        let matchers = Owner { class, is_qualified: 2 * count(&format!("{}.", last_name(class))) > checks };
        let arguments = tests.iter().flat_map(|test| test.source.split("assertThat(").skip(1));
        let reasons = arguments.filter(|arguments| arguments.trim_start().starts_with('"')).count();
        let says_is = count(" is(") + count(".is(") > count("equalTo(");
        Some(Self {
            assert_that,
            matchers,
            equality: if says_is { "is" } else { "equalTo" },
            has_reasons: 2 * reasons > checks,
        })
    }

    pub fn imports(&self) -> Vec<Import> {
        let mut imports = vec![self.assert_that.import("assertThat")];
        imports.extend([self.equality, "containsString", "instanceOf"].map(|name| self.matchers.import(name)));
        imports
    }
}
