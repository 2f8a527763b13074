//! The statements that look at an exception once a test has caught it, in the class's own library of assertions.

use super::{DraftWriter, Expected, GENERAL_CAUSES};
use crate::style::draft::STUB_MESSAGE;
use crate::style::message::Message;
use crate::style::test_style::Assertions;
use crate::syntax::Framework;
use crate::traces::simple_name;
use crate::words::words_of;
use throwline_core::verdict::{Getter, GetterValue};

impl DraftWriter<'_> {
    /// For the exception in `variable`.
    pub(super) fn checks(&self, variable: &str) -> Vec<String> {
        let target = format!("{variable}{}", ".getCause()".repeat(self.expected.len() - 1));
        let class = &self.expected[self.expected.len() - 1].class;
        let mut checks = Vec::new();
        if self.expected.len() > 1 {
            let is_general = self.expected.last().is_some_and(Expected::is_too_general);
            checks.push(if is_general { self.has_class(&target, class) } else { self.is_instance(&target, class) });
        } else if self.message.is_none() && self.cause().is_none() && self.expected[0].is_too_general() {
            checks.push(self.has_class(variable, class));
        }
        for piece in self.message.map(|message| message.pieces()).unwrap_or_default() {
            checks.push(self.message_check(&target, &piece));
        }
        let typed = if self.expected.len() > 1 { format!("(({class}) {target})") } else { target.clone() };
        checks.extend(self.getters.iter().map(|getter| self.getter_check(&typed, getter)));
        checks.extend(self.cause().map(|cause| self.cause_check(&target, cause)));
        checks
    }

    pub(super) fn getter_check(&self, exception: &str, getter: &Getter) -> String {
        let actual = format!("{exception}.{}()", getter.name);
        let is_junit = self.style.library == Assertions::JUnit;
        // With a number on one side and an object on the other, `assertEquals` is ambiguous.
        let number = |source: String, class: &str| {
            if is_junit && !getter.is_primitive { format!("{class}.valueOf({source})") } else { source }
        };
        let expected = match &getter.value {
            GetterValue::Boolean(flag) => {
                let truth = if *flag { "True" } else { "False" };
                match self.style.library {
                    Assertions::JUnit => return format!("{}({actual});", self.of_framework(&format!("assert{truth}"))),
                    Assertions::Hamcrest(_) => flag.to_string(),
                    _ => return format!("assertThat({actual}).is{truth}();"),
                }
            }
            GetterValue::Text(text) => self.quoted(text),
            GetterValue::Int(value) => number(value.to_string(), "Integer"),
            GetterValue::Long(value) => number(format!("{value}L"), "Long"),
            GetterValue::Constant { class, name } => format!("{}.{name}", simple_name(class).replace('$', ".")),
        };
        self.is_equal(&actual, &expected)
    }

    fn message_check(&self, exception: &str, piece: &Message) -> String {
        let (actual, text) = (format!("{exception}.getMessage()"), self.quoted(piece.text()));
        match (&self.style.library, piece) {
            (Assertions::AssertJ | Assertions::Truth, _) => {
                format!("assertThat({exception}){};", self.fluent_message(piece))
            }
            (_, Message::Whole(_)) => self.is_equal(&actual, &text),
            // Hamcrest's `startsWith` and `endsWith` would clash with Mockito's.
            (Assertions::Hamcrest(_), _) => self.matches(&actual, "containsString", &text),
            (Assertions::JUnit, _) => {
                let method = if matches!(piece, Message::Start(_)) { "startsWith" } else { "endsWith" };
                format!("{}({actual}.{method}({text}));", self.of_framework("assertTrue"))
            }
        }
    }

    /// Any cause at all is a `Throwable`, so only its message shows that it is the test's own.
    fn cause_check(&self, exception: &str, cause: &str) -> String {
        let is_of_stub =
            self.expected.last().is_some_and(|target| target.thrown.cause_message.as_deref() == Some(STUB_MESSAGE));
        if is_of_stub && GENERAL_CAUSES.contains(&cause) {
            self.is_equal(&format!("{exception}.getCause().getMessage()"), &self.quoted(STUB_MESSAGE))
        } else {
            self.is_instance(&format!("{exception}.getCause()"), simple_name(cause))
        }
    }

    fn has_class(&self, value: &str, class: &str) -> String {
        match self.style.library {
            // Java 7 cannot compare two class literals with a matcher.
            Assertions::Hamcrest(_) => {
                self.is_equal(&format!("{value}.getClass().getName()"), &format!("{class}.class.getName()"))
            }
            _ => self.is_equal(&format!("{value}.getClass()"), &format!("{class}.class")),
        }
    }

    fn is_instance(&self, value: &str, class: &str) -> String {
        match self.style.library {
            Assertions::JUnit if self.style.has_assert_instance_of => {
                format!("{}({class}.class, {value});", self.of_framework("assertInstanceOf"))
            }
            Assertions::JUnit => format!("{}({value} instanceof {class});", self.of_framework("assertTrue")),
            Assertions::Hamcrest(_) => self.matches(value, "instanceOf", &format!("{class}.class")),
            _ => format!("assertThat({value}).isInstanceOf({class}.class);"),
        }
    }

    fn is_equal(&self, actual: &str, expected: &str) -> String {
        match &self.style.library {
            Assertions::JUnit => {
                let (first, second) =
                    if self.style.framework == Framework::TestNg { (actual, expected) } else { (expected, actual) };
                self.fitted(&format!("{}({first},", self.of_framework("assertEquals")), &format!("{second});"))
            }
            Assertions::Hamcrest(hamcrest) => self.matches(actual, hamcrest.equality, expected),
            _ => format!("assertThat({actual}).isEqualTo({expected});"),
        }
    }

    /// With one of Hamcrest's matchers.
    fn matches(&self, actual: &str, matcher: &str, expected: &str) -> String {
        let Assertions::Hamcrest(hamcrest) = &self.style.library else { return String::new() };
        let reason = if hamcrest.has_reasons { format!("\"{}\", ", reason_for(actual)) } else { String::new() };
        self.fitted(
            &format!("{}({reason}{actual},", hamcrest.assert_that.call("assertThat")),
            &format!("{}({expected}));", hamcrest.matchers.call(matcher)),
        )
    }
}

/// "should have the right error code" for `e.getErrorCode()`.
fn reason_for(actual: &str) -> String {
    let getter = actual.trim_end_matches(".getName()").rsplit('.').next().unwrap_or_default();
    let mut words = words_of(getter.trim_end_matches("()"));
    words.retain(|word| word != "get");
    format!("should have the right {}", words.join(" "))
}
