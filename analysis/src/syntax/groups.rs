//! JUnit 5's `@Nested` classes, in which a test class may keep the tests of each method together.

use super::members::declarations_in;
use super::tree::Node;
use super::{TestFile, method};
use crate::words::{is_among, words_of};

/// A group with one of these words is no place for a test that expects an exception.
const OF_SUCCESS: &str = "happy positive succeeds success successful valid";
const OF_FAILURE: &str = "error errors exception exceptions failure failures negative unhappy";

/// A `@Nested` class directly in a file's primary class.
#[derive(Debug, Clone)]
pub struct Group {
    pub name: String,
    /// Those of its name and of its `@DisplayName`.
    words: Vec<String>,
    /// For each of its tests, what that calls.
    calls: Vec<Vec<String>>,
}

impl Group {
    /// The group for one more test in which `method` throws: that of the method, or else one for failures of any method.
    pub fn for_test_of<'a>(method: &str, groups: &'a [Self]) -> Option<&'a Self> {
        let verb = words_of(method).into_iter().next()?;
        let is_about_method =
            |group: &&Self| group.words.contains(&verb) && 2 * group.callers(method) > group.calls.len();
        let own =
            groups.iter().filter(is_about_method).filter(|group| !group.says(OF_SUCCESS) || group.says(OF_FAILURE));
        let best = own.min_by_key(|group| (!group.says(OF_FAILURE), std::cmp::Reverse(group.callers(method))));
        best.or_else(|| groups.iter().find(|group| group.is_for_any_failure()))
    }

    fn callers(&self, method: &str) -> usize {
        self.calls.iter().filter(|calls| calls.iter().any(|call| call == method)).count()
    }

    fn says(&self, list: &str) -> bool {
        self.words.iter().any(|word| is_among(list, word))
    }

    /// `ErrorHandlingTests` is, and `DeleteErrorTests` is not.
    fn is_for_any_failure(&self) -> bool {
        let is_filler = |word: &String| is_among("and case cases edge handling path paths scenarios test tests", word);
        self.says(OF_FAILURE) && self.words.iter().all(|word| is_filler(word) || is_among(OF_FAILURE, word))
    }
}

impl TestFile {
    /// Those in which a test means what it would in the primary class, since they hide none of its members.
    pub fn groups(&self) -> Vec<Group> {
        let is_outer_name = |name: &String| self.members().iter().any(|member| member.names.contains(name));
        let mut groups = Vec::new();
        for class in self.primary_class().map(declarations_in).unwrap_or_default() {
            let annotation = |name: &str| class.annotations().into_iter().find(|one| one.simple_name() == name);
            let mut fields = declarations_in(class).into_iter().filter(|member| member.kind() == "field_declaration");
            let hides_field = fields.any(|field| field.variable_names().iter().any(is_outer_name));
            if annotation("Nested").is_none() || method::is_disabled(class) || hides_field {
                continue;
            }
            let title = annotation("DisplayName").and_then(|one| one.field("arguments")).map_or("", Node::text);
            let names = title.split(|sign: char| !sign.is_alphanumeric()).chain([class.name()]);
            let tests = self.tests().iter().zip(&self.test_ranges).filter(|(_, at)| class.range().contains(&at.start));
            groups.push(Group {
                name: class.name().to_owned(),
                words: names.flat_map(words_of).collect(),
                calls: tests.map(|(test, _)| test.calls.clone()).collect(),
            });
        }
        groups
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{Placement, SourceText};

    fn file(members: &str) -> TestFile {
        let text = format!("import org.junit.jupiter.api.*;\nclass TillTest {{\n  Till till;\n{members}}}\n");
        TestFile::parse(SourceText::decode(text.into_bytes(), "UTF-8").unwrap(), "TillTest").unwrap()
    }

    fn group(head: &str, call: &str) -> String {
        format!("  @Nested {head} {{\n    @Test\n    void works() {{\n      till.{call}();\n    }}\n  }}\n")
    }

    #[test]
    fn a_test_joins_the_group_of_its_method_or_else_that_for_failures() {
        let groups = [
            group("class PaySucceeds", "pay"),
            group("class PayLaterTests", "payLater"),
            group("@DisplayName(\"#pay()\") class Second", "pay"),
            group("@Disabled class OpenTests", "open"),
            group("class Evening", "close"),
            group("class RefundErrorTests", "refund"),
            group("class ErrorHandling", "payLater"),
        ];
        let chosen = |method, count: usize| {
            Group::for_test_of(method, &file(&groups[..count].concat()).groups()).map(|group| group.name.clone())
        };

        assert_eq!(chosen("pay", 7).unwrap(), "Second");
        assert_eq!(chosen("payLater", 7).unwrap(), "PayLaterTests");
        assert_eq!(chosen("close", 7).unwrap(), "ErrorHandling");
        assert_eq!([chosen("pay", 2), chosen("open", 6), chosen("close", 6)], [None, None, None]);
    }

    #[test]
    fn a_group_that_hides_a_field_gets_no_test() {
        assert!(
            file("  @Nested class PayTests { Till till; @Test void works() { till.pay(); } }\n").groups().is_empty()
        );
    }

    #[test]
    fn a_test_follows_the_last_one_of_its_group_and_takes_no_name_that_is_there() {
        let old = file(&(group("class PayTests", "pay") + &group("class OpenTests", "open")));
        let in_group = |name| Placement { group: Some(name), javadoc: None };

        let edited = old.with_test_at(&in_group("PayTests"), "@Test\nvoid works() {\n    fail();\n}", &[]).unwrap();

        let added =
            "till.pay();\n    }\n\n    @Test\n    void works2() {\n      fail();\n    }\n  }\n  @Nested class Open";
        assert!(edited.file.source().text().contains(added), "{}", edited.file.source().text());
        assert_eq!((&*edited.class, edited.first_line), ("TillTest$PayTests", 10));
        assert!(old.with_test_at(&in_group("Gone"), "@Test void a() {}", &[]).is_err());
    }
}
