//! Mocks, their stubs and the fields of the test's own class, as Mockito's users write them.

use super::{Renderer, Typing, Value};
use crate::catalog::{ClassId, Input, Member, OBJECT};
use crate::goal::SECURITY_HOLDER;
use crate::mocks::{MockedMethod, Role};
use crate::program::Argument;
use throwline_analysis::words::capitalized;

const SECURITY: &str = "org.springframework.security";
const MOCKITO: &str = "org.mockito.Mockito";

impl Renderer<'_> {
    /// `None` for a plain member. `values` are the step's arguments.
    pub(super) fn special(&mut self, at: usize, member: &Member, values: &[Value]) -> Option<Value> {
        let text = match &member.role {
            Role::Plain | Role::Helper => return None,
            Role::Fixture => "this".to_owned(),
            Role::FixtureField { .. } => member.name.clone(),
            Role::Mock => self.new_mock(member.result),
            Role::Injection => {
                let helper = self.names.top_level("org.springframework.test.util.ReflectionTestUtils");
                format!("{helper}.setField({}, \"{}\", {})", values[0].text, member.name, values[1].text)
            }
            Role::SignIn => {
                let token = self.names.top_level(&format!("{SECURITY}.authentication.TestingAuthenticationToken"));
                self.sign_in(&format!("new {token}({}, null, {})", values[0].text, values[1].text))
            }
            Role::Anonymous => {
                let token = self.names.top_level(&format!("{SECURITY}.authentication.AnonymousAuthenticationToken"));
                let roles = self.names.top_level(&format!("{SECURITY}.core.authority.AuthorityUtils"));
                let roles = format!("{roles}.createAuthorityList(\"ROLE_ANONYMOUS\")");
                self.sign_in(&format!("new {token}(\"key\", \"anonymousUser\", {roles})"))
            }
            // All the answers of one method are written where the last one is.
            Role::Answer(_) if self.same_stubs(at).last() != Some(&at) => String::new(),
            Role::Answer(method) | Role::Failure(method) => {
                let mock = &values[0].text;
                let call = format!("{}({})", method.name, self.stub_arguments(at, method));
                let is_answer = matches!(member.role, Role::Answer(_));
                let mut answers = Vec::new();
                for stub in self.same_stubs(at) {
                    answers.push(self.value(&self.program.steps[stub].arguments[1]).text);
                }
                // This form takes any type, and so also serves where the result has a wildcard.
                if method.is_void || self.typing == Typing::Cast {
                    let stubber = self.imported(MOCKITO, if is_answer { "doReturn" } else { "doThrow" });
                    format!("{stubber}({}).when({mock}).{call}", answers.join(&format!(").{stubber}(")))
                } else {
                    let then = if is_answer { "thenReturn" } else { "thenThrow" };
                    format!(
                        "{}({mock}.{call}).{then}({})",
                        self.imported(MOCKITO, "when"),
                        answers.join(&format!(").{then}("))
                    )
                }
            }
        };
        Some(Value { text, class: member.result, adapts: member.role == Role::Mock && self.is_generic(member.result) })
    }

    pub(super) fn new_mock(&mut self, class: ClassId) -> String {
        format!("{}({}.class)", self.imported(MOCKITO, "mock"), self.names.of(class))
    }

    /// The steps that stub the same method of the same mock in the same way, this one among them.
    fn same_stubs(&self, at: usize) -> Vec<usize> {
        let steps = &self.program.steps;
        let is_same = |other: &usize| {
            steps[*other].action == steps[at].action && steps[*other].arguments[0] == steps[at].arguments[0]
        };
        (0..steps.len()).filter(is_same).collect()
    }

    /// The user is signed out again whatever happens, since other tests share the thread.
    fn sign_in(&mut self, authentication: &str) -> String {
        let holder = self.names.top_level(SECURITY_HOLDER);
        self.sketch.cleanup = vec![format!("{holder}.clearContext();")];
        let input = Input { name: "authentication".into(), ..Input::of(OBJECT) };
        let variable = self.names.variable(&input, &mut self.sketch.variables);
        let type_name = self.names.top_level(&format!("{SECURITY}.core.Authentication"));
        self.sketch.setup.push(format!("{type_name} {variable} = {authentication};"));
        format!("{holder}.getContext().setAuthentication({variable})")
    }

    /// The values that the method was called with, or else matchers.
    fn stub_arguments(&mut self, at: usize, method: &MockedMethod) -> String {
        let call = self.calls.iter().find(|call| call.is_stubbed_by(self.program, at));
        let arguments = call.and_then(|call| call.arguments.as_ref());
        // An object can stand for itself only where a variable holds it by now. Its declared type may pick another overload.
        let can_write = |argument: &Argument| match argument {
            Argument::Literal(_) => true,
            Argument::Result(step) => {
                let is_named = self.values.get(*step).is_some_and(|value| self.sketch.variables.contains(&value.text));
                is_named && matches!(self.typing, Typing::Solved | Typing::Inferred)
            }
        };
        let texts: Vec<String> = match arguments.filter(|arguments| arguments.iter().all(can_write)) {
            Some(arguments) => arguments.iter().map(|argument| self.value(argument).text).collect(),
            None => method.parameters.iter().map(|class| self.matcher(*class, method.is_overloaded)).collect(),
        };
        texts.join(", ")
    }

    fn matcher(&mut self, id: ClassId, is_overloaded: bool) -> String {
        let (class, matchers) = (self.catalog.class(id), self.catalog.mocks.matchers);
        if class.is_primitive {
            format!("{}()", self.imported(matchers, &format!("any{}", capitalized(&class.name))))
        } else if is_overloaded && self.typing != Typing::Loose {
            format!("{}({}.class)", self.imported(matchers, "any"), self.names.of(id))
        } else {
            format!("{}()", self.imported(matchers, "any"))
        }
    }

    fn imported(&mut self, class: &str, method: &str) -> String {
        self.sketch.static_imports.insert(format!("{class}.{method}"));
        method.to_owned()
    }
}
