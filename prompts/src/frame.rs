//! The part of a test that analysis already knows: annotation, name and assertion.

/// How a test states its exception.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Assertion {
    AssertThrows,
    /// TestNG's name for it.
    ExpectThrows,
    /// `@Test(expected = ...)`, for JUnit before 4.13 and Java before 8.
    ExpectedAttribute,
    /// TestNG's `@Test(expectedExceptions = ...)`.
    ExpectedExceptions,
}

#[derive(Debug, Clone)]
pub struct TestFrame {
    pub name: String,
    /// The exception's name as the test file writes it.
    pub exception: String,
    pub assertion: Assertion,
    pub is_public: bool,
}

const INDENT: &str = "    ";

impl Assertion {
    pub fn takes_lambda(self) -> bool {
        matches!(self, Self::AssertThrows | Self::ExpectThrows)
    }
}

impl TestFrame {
    /// The test up to the place of its first statement, which is where the model takes over.
    pub fn opening(&self) -> String {
        if self.assertion.takes_lambda() {
            format!("{}{INDENT}{} {{\n", self.head(true), self.assert_throws())
        } else {
            self.head(true)
        }
    }

    pub fn framework(&self) -> &'static str {
        if matches!(self.assertion, Assertion::ExpectThrows | Assertion::ExpectedExceptions) {
            "TestNG"
        } else {
            "JUnit"
        }
    }

    /// How deeply the statements that follow [`Self::opening`] are indented.
    pub fn body_indent(&self) -> String {
        INDENT.repeat(if self.assertion.takes_lambda() { 2 } else { 1 })
    }

    /// The test with all of `body` under the assertion.
    pub fn around(&self, body: &str) -> String {
        let closing = if self.assertion.takes_lambda() { "    });\n}" } else { "}" };
        format!("{}{}{closing}", self.opening(), indented(body, &self.body_indent()))
    }

    /// The test that runs `setup` and expects the exception from the expression `call` alone.
    pub fn focused(&self, setup: &[String], call: &str, declares_throws: bool) -> String {
        let last = if self.assertion.takes_lambda() {
            format!("{} {call});", self.assert_throws())
        } else {
            format!("{call};")
        };
        let body: String = setup.iter().chain([&last]).map(|statement| indented(statement, INDENT)).collect();
        format!("{}{body}}}", self.head(declares_throws))
    }

    /// Which statement of `setup` is on a line of [`Self::focused`], counted from 1.
    pub fn setup_at(&self, setup: &[String], line: u32) -> Option<usize> {
        let mut end = self.head(true).lines().count();
        let line = usize::try_from(line).ok().filter(|line| *line > end)?;
        setup.iter().position(|statement| {
            end += statement.lines().count();
            line <= end
        })
    }

    fn head(&self, declares_throws: bool) -> String {
        let attribute = match self.assertion {
            Assertion::AssertThrows | Assertion::ExpectThrows => String::new(),
            Assertion::ExpectedExceptions => format!("(expectedExceptions = {}.class)", self.exception),
            Assertion::ExpectedAttribute => format!("(expected = {}.class)", self.exception),
        };
        let access = if self.is_public { "public " } else { "" };
        let throws = if declares_throws { " throws Exception" } else { "" };
        format!("@Test{attribute}\n{access}void {}(){throws} {{\n", self.name)
    }

    fn assert_throws(&self) -> String {
        let method = if self.assertion == Assertion::ExpectThrows { "expectThrows" } else { "assertThrows" };
        format!("{method}({}.class, () ->", self.exception)
    }
}

fn indented(code: &str, indent: &str) -> String {
    code.lines()
        .map(|line| if line.trim().is_empty() { "\n".to_owned() } else { format!("{indent}{line}\n") })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(assertion: Assertion) -> TestFrame {
        TestFrame { name: "closed".into(), exception: "IOException".into(), assertion, is_public: true }
    }

    #[test]
    fn only_the_call_is_under_the_assertion() {
        let setup = ["In in = open();".to_owned(), "in.close();".to_owned()];
        assert_eq!(
            frame(Assertion::AssertThrows).focused(&setup, "in.read()", false),
            "@Test\npublic void closed() {\n    In in = open();\n    in.close();\n    assertThrows(IOException.class, () -> in.read());\n}"
        );
        assert_eq!(
            frame(Assertion::ExpectedAttribute).focused(&setup[..1], "in.read()", true),
            "@Test(expected = IOException.class)\npublic void closed() throws Exception {\n    In in = open();\n    in.read();\n}"
        );
    }

    #[test]
    fn a_line_is_traced_to_its_statement() {
        let setup = ["a()\n    .b();".to_owned(), "c();".to_owned()];
        let found: Vec<_> = (2..=6).map(|line| frame(Assertion::AssertThrows).setup_at(&setup, line)).collect();
        assert_eq!(found, [None, Some(0), Some(0), Some(1), None]);
    }
}
