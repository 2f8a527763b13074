//! Reads a whole chat message as if the model had written only the statements under the assertion.

use throwline_analysis::steps::{self, Step};
use throwline_analysis::syntax::{Standalone, standalone_tests};
use throwline_core::completer::{Completion, Finish};
use throwline_prompts::message::code_blocks;

/// The first test that calls `entry`, else the first test; empty if there is none.
pub(crate) fn test_in(reply: &Completion, entry: &str) -> Standalone {
    let blocks = code_blocks(&reply.text);
    let mut tests: Vec<Standalone> = blocks.iter().flat_map(|block| standalone_tests(block)).collect();
    // Loose statements do not show whether the reply ended before they did.
    if tests.is_empty() && reply.finish == Finish::Stop {
        tests.extend(blocks.iter().map(|block| Standalone { statements: (*block).to_owned(), imports: Vec::new() }));
    }
    let mut read: Vec<_> = tests.into_iter().map(|test| (steps::steps(&test.statements), test.imports)).collect();
    read.retain(|(steps, _)| !steps.is_empty());
    read.sort_by_key(|(steps, _)| !steps.iter().flat_map(|step| &step.calls).any(|call| call.name == entry));
    let (steps, imports) = read.into_iter().next().unwrap_or_default();
    Standalone {
        statements: steps.into_iter().filter_map(|step| unasserted(step, entry)).collect::<Vec<_>>().join("\n"),
        imports,
    }
}

/// The frame has the assertion, so of the model's own only the call that it was about is kept.
fn unasserted(step: Step, entry: &str) -> Option<String> {
    if !step.is_inert {
        return Some(step.source);
    }
    let is_expected_to_throw = step.source.contains("Throw");
    let call = step.calls.iter().find(|call| call.name == entry).or(if is_expected_to_throw {
        step.calls.first()
    } else {
        None
    });
    call.map(|call| format!("{};", call.source))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn statements(text: &str, finish: Finish) -> String {
        test_in(&Completion { text: text.into(), finish }, "pay").statements
    }

    #[test]
    fn the_test_that_calls_the_entry_is_picked_and_its_assertions_go() {
        for assertion in [
            "assertThrows(X.class, () -> cart.pay());",
            "X e = Assertions.assertThrows(X.class, () -> { cart.pay(); });\nassertEquals(\"x\", e.getMessage());",
            "assertThrows(X.class, cart::pay);",
            "try { cart.pay(); fail(); } catch (X e) {}",
        ] {
            let text = format!(
                "```xml\n<dependency/>\n```\n```java\n@Test void other() {{ f(); }}\n```\n\
                 ```java\n@Test void pays() {{\nCart cart = new Cart();\n{assertion}\n}}\n```"
            );
            assert_eq!(statements(&text, Finish::Stop), "Cart cart = new Cart();\ncart.pay();", "{assertion}");
        }
    }

    #[test]
    fn a_reply_that_ran_out_gives_only_a_whole_test() {
        assert_eq!(statements("```java\nnew Cart().pay();\n```", Finish::Stop), "new Cart().pay();");
        assert_eq!(statements("```java\n@Test void a() {\nCart cart = new Cart();\n", Finish::Length), "");
        assert_eq!(statements("```java\n@Test void a() { cart.pay(); }\n```\nThis te", Finish::Length), "cart.pay();");
    }
}
