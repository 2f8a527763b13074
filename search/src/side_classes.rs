//! A class may have several test classes: `OrdersTest`, and those with a topic, such as `OrdersExportTest`. A test belongs in
//! one with a topic only if that is where its method is tested.

use crate::catalog::Sources;
use throwline_analysis::words::{is_among, last_name, without_impl, words_of};

/// These words of a test class's name say how it tests, and not what.
const OF_NO_TOPIC: &str = "case impl junit mock mocked mockito spec test tests unit";
const OF_SUCCESS: &str = "happy positive success";

impl Sources {
    /// Whether `test_class` is about another part of `class` than its `method`.
    pub fn is_side_class(&self, test_class: &str, class: &str, method: &str) -> bool {
        let Some(topic) = topic_of(test_class, class).filter(|topic| !topic.is_empty()) else { return false };
        let calls_it = |test_class: &str| self.called_names.get(test_class).is_some_and(|names| names.contains(method));
        let is_general = |(other, can_host): &(&String, &bool)| {
            **can_host && topic_of(other, class).is_some_and(|topic| topic.is_empty())
        };
        let is_about_failures = topic.iter().all(|word| is_among("error errors exception exceptions negative", word));
        let has_general_home = self.test_classes.iter().filter(is_general).any(|(general, _)| calls_it(general));
        !is_about_failures
            && (has_general_home || !calls_it(test_class) || topic.iter().any(|word| is_among(OF_SUCCESS, word)))
    }
}

/// `None` if the test class is not named after the class.
fn topic_of(test_class: &str, class: &str) -> Option<Vec<String>> {
    let rest = last_name(test_class).trim_start_matches("Test").strip_prefix(without_impl(last_name(class)))?;
    let mut words = words_of(rest);
    words.retain(|word| !is_among(OF_NO_TOPIC, word));
    Some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_with_a_topic_takes_only_tests_of_the_methods_that_are_tested_there_alone() {
        let mut sources = Sources::default();
        let classes = [
            ("a.OrdersUnitTest", ["add", "list"]),
            ("a.OrdersImplExportTest", ["add", "export"]),
            ("a.OrdersImportPositiveTest", ["add", "read"]),
            ("a.OrdersExceptionTest", ["add", "list"]),
        ];
        for (class, calls) in classes {
            sources.test_classes.insert(class.to_owned(), true);
            sources.called_names.insert(class.to_owned(), calls.map(str::to_owned).into());
        }
        let homes = |method| classes.map(|(class, _)| !sources.is_side_class(class, "a.OrdersImpl", method));

        assert_eq!(homes("export"), [true, true, false, true]);
        for method in ["add", "read", "delete"] {
            assert_eq!(homes(method), [true, false, false, true], "{method}");
        }
    }
}
