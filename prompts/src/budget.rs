//! Fits a context into a token budget, dropping what helps least first. The method under test,
//! the throw and the guard are never dropped.

use crate::context::Context;
use crate::template::{Template, Variables};
use std::collections::HashSet;
use throwline_core::Result;
use throwline_core::completer::{Chat, ChatFormat};
use throwline_host::secrets::redact_for_sharing;

#[derive(Debug, Clone, Copy)]
pub struct Budget {
    pub prompt_tokens: usize,
    /// Kept free in the model's window.
    pub reply_tokens: usize,
}

#[derive(Debug, Clone)]
pub struct Prompt {
    pub chat: Chat,
    pub tokens: usize,
    /// False if even the barest prompt leaves the model's window no room for a reply.
    pub fits_window: bool,
}

/// Each cut includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cut {
    Nothing,
    UnusedMembers,
    Imports,
    LinesAfterTheMark,
    DistantLines,
    Constructors,
    MiddleFrames,
    Members,
    Example,
    AllButTheMark,
}

const CUTS: [Cut; 9] = [
    Cut::UnusedMembers,
    Cut::Imports,
    Cut::LinesAfterTheMark,
    Cut::DistantLines,
    Cut::Constructors,
    Cut::MiddleFrames,
    Cut::Members,
    Cut::Example,
    Cut::AllButTheMark,
];

/// The fullest prompt within the budget, or the barest one if none is.
pub fn build(context: &Context, template: &Template, format: &dyn ChatFormat, budget: Budget) -> Result<Prompt> {
    let window = format.context_tokens().saturating_sub(budget.reply_tokens);
    let render = |cut: Cut| -> Result<Prompt> {
        let chat = Chat {
            system: format!("You are an expert Java programmer who writes short {} tests.", context.frame.framework()),
            user: redact_for_sharing(&template.render(&variables(context, cut))?).into_owned(),
            reply_start: format!("```java\n{}{}", context.frame.opening(), context.frame.body_indent()),
        };
        let tokens = format.count_tokens(&chat)?;
        Ok(Prompt { chat, tokens, fits_window: tokens <= window })
    };
    let mut prompt = render(Cut::Nothing)?;
    for cut in CUTS {
        if prompt.tokens <= budget.prompt_tokens.min(window) {
            break;
        }
        prompt = render(cut)?;
    }
    Ok(prompt)
}

fn variables(context: &Context, cut: Cut) -> Variables<'_> {
    let before = match cut {
        Cut::AllButTheMark => 1,
        _ if cut >= Cut::DistantLines => 6,
        _ => usize::MAX,
    };
    let after = if cut >= Cut::LinesAfterTheMark { 1 } else { usize::MAX };
    let last = context.trace.len().saturating_sub(1);
    let mut frames = (context.trace.iter().enumerate())
        .filter(|(position, _)| cut < Cut::MiddleFrames || *position == 0 || *position == last)
        .map(|(position, frame)| {
            frame.render(if position == last { "the throw" } else { "leads to the throw" }, before, after)
        });
    let members =
        context.members.iter().filter(|member| cut < if member.is_needed { Cut::Members } else { Cut::UnusedMembers });
    let mut listed = HashSet::new();
    let makers = context.inputs.iter().flat_map(|input| &input.makers).map(String::as_str);
    Variables {
        class: &context.class,
        method: &context.method,
        exception: &context.frame.exception,
        guard: &context.guard,
        source: frames.next().unwrap_or_default(),
        callees: frames.collect(),
        example: if cut < Cut::Example { context.example.as_deref() } else { None },
        constructors: makers.filter(|maker| cut < Cut::Constructors && listed.insert(*maker)).collect(),
        inputs: if cut < Cut::AllButTheMark { &context.inputs } else { &[] },
        call: &context.call,
        test_class: &context.test_class,
        test_name: &context.frame.name,
        named: context.is_named,
        framework: context.frame.framework(),
        imports: if cut < Cut::Imports { &context.imports } else { &[] },
        attempt: if cut < Cut::AllButTheMark { context.attempt.as_ref() } else { None },
        members: members.map(|member| member.source.as_str()).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Assertion, Excerpt, Input, Member, TestFrame};

    /// A token is a word.
    struct Words(usize);

    impl ChatFormat for Words {
        fn render(&self, chat: &Chat) -> Result<String> {
            Ok(format!("{}\n{}\n{}", chat.system, chat.user, chat.reply_start))
        }
        fn count_tokens(&self, chat: &Chat) -> Result<usize> {
            Ok(self.render(chat)?.split_whitespace().count())
        }
        fn context_tokens(&self) -> usize {
            self.0
        }
    }

    fn context() -> Context {
        let filler = "    filler();\n".repeat(9);
        Context {
            class: "Parser".into(),
            method: "parse".into(),
            guard: "text.isEmpty()".into(),
            trace: vec![
                Excerpt::new("int parse(String text) {\n    return middle(text);\n}", 1),
                Excerpt::new("int middle(String s) {\n    return check(s);\n}", 1),
                Excerpt::new(
                    &format!(
                        "int check(String s) {{\n    distant();\n{filler}    throw new Bad();\n{filler}    later();\n}}"
                    ),
                    11,
                ),
            ],
            example: Some("void example() {}".into()),
            inputs: vec![
                Input {
                    type_name: "Parser".into(),
                    name: "parser".into(),
                    makers: vec!["new Parser(int size)".into(), "Parser.of()".into()],
                    needed: None,
                },
                Input {
                    type_name: "String".into(),
                    name: "text".into(),
                    makers: Vec::new(),
                    needed: Some("text.isEmpty()".into()),
                },
            ],
            call: "parser.parse(text)".into(),
            attempt: None,
            is_named: false,
            test_class: "ParserTest".into(),
            imports: vec!["import a.Imported;".into()],
            members: vec![
                Member { source: "Parser needed;".into(), is_needed: true },
                Member { source: "void unused() {}".into(), is_needed: false },
            ],
            frame: TestFrame {
                name: "n".into(),
                exception: "Bad".into(),
                assertion: Assertion::AssertThrows,
                is_public: false,
            },
        }
    }

    fn prompt(prompt_tokens: usize, window: usize) -> Prompt {
        build(&context(), &Template::built_in().unwrap(), &Words(window), Budget { prompt_tokens, reply_tokens: 20 })
            .unwrap()
    }

    #[test]
    fn parts_go_in_order_of_use_and_the_target_and_guard_never_do() {
        let parts = ["unused", "Imported", "later", "distant", "int middle", "Parser needed", "example", "int size"];
        let mut dropped: Vec<&str> = Vec::new();
        let barest = prompt(0, 10_000).tokens;
        for budget in (0..=prompt(10_000, 10_000).tokens).rev() {
            let Prompt { chat, tokens, .. } = prompt(budget, 10_000);
            assert!(tokens <= budget.max(barest));
            for kept in ["int parse(String text)", "throw new Bad(); // <- the throw", "text.isEmpty()"] {
                assert!(chat.user.contains(kept), "{kept} is missing from {}", chat.user);
            }
            let missing: Vec<_> =
                parts.iter().filter(|part| !chat.user.contains(*part) && !dropped.contains(part)).collect();
            dropped.extend(missing.into_iter().rev());
        }
        assert_eq!(dropped, parts);
    }

    #[test]
    fn the_request_ends_with_the_inputs_and_their_call() {
        let expected = "It declares these values:\n- Parser parser, made by: new Parser(int size) or Parser.of()\n\
                        - String text, needed: text.isEmpty()\nIt ends with: parser.parse(text);";
        assert!(prompt(10_000, 10_000).chat.user.ends_with(expected), "{}", prompt(10_000, 10_000).chat.user);
    }

    #[test]
    fn a_users_template_gets_each_constructor_once() {
        let mut context = context();
        context.inputs.push(context.inputs[0].clone());
        let template = Template::new("{{ constructors | join('; ') }}".into()).unwrap();
        let prompt = build(&context, &template, &Words(10_000), Budget { prompt_tokens: 10_000, reply_tokens: 20 });
        assert_eq!(prompt.unwrap().chat.user, "new Parser(int size); Parser.of()");
    }

    #[test]
    fn a_credential_in_the_sources_is_masked() {
        let mut context = context();
        context.example = Some("void example() { connect(\"db://me:madeUp55x@host\"); }".into());
        let budget = Budget { prompt_tokens: 10_000, reply_tokens: 20 };
        let prompt = build(&context, &Template::built_in().unwrap(), &Words(10_000), budget).unwrap();
        assert!(prompt.chat.user.contains("connect(\"db://me:${secret}@host\")"), "{}", prompt.chat.user);
    }

    #[test]
    fn a_small_window_overrules_the_budget() {
        let barest = prompt(0, 10_000).tokens;
        let tight = prompt(10_000, barest + 20);
        assert_eq!((tight.tokens, tight.fits_window), (barest, true));
        assert!(!prompt(10_000, barest + 19).fits_window);
    }
}
