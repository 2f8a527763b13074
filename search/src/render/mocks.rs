//! Mocks, the signed-in user and the fields of the test's own class, as Mockito's users write them.

use super::{Renderer, Typing, Value};
use crate::catalog::{ClassId, Input, Member, OBJECT};
use crate::goal::SECURITY_HOLDER;
use crate::mocks::Role;
use throwline_core::report::TestField;

const SECURITY: &str = "org.springframework.security";
pub(super) const MOCKITO: &str = "org.mockito.Mockito";
const SET_PRIVATE_FIELD: &str =
    "private static void setPrivateField(Object target, String name, Object value) throws Exception {
    for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
        for (java.lang.reflect.Field field : type.getDeclaredFields()) {
            if (field.getName().equals(name)) {
                field.setAccessible(true);
                field.set(target, value);
                return;
            }
        }
    }
    throw new NoSuchFieldException(name);
}";

impl Renderer<'_> {
    /// `None` for a plain member. `values` are the step's arguments.
    pub(super) fn special(&mut self, at: usize, member: &Member, values: &[Value]) -> Option<Value> {
        let text = match &member.role {
            Role::Plain | Role::Helper => return None,
            Role::Fixture => "this".to_owned(),
            Role::FixtureField { .. } => member.name.clone(),
            Role::Mock => self.new_mock(member.result),
            Role::Injection if !self.catalog.mocks.has_spring_test => {
                let helper = TestField { name: "setPrivateField".into(), source: SET_PRIVATE_FIELD.into() };
                if !self.sketch.class_set_up.classes.contains(&helper) {
                    self.sketch.class_set_up.classes.push(helper);
                }
                self.sketch.setup_throws.insert("java.lang.Exception".into());
                format!("setPrivateField({}, \"{}\", {})", values[0].text, member.name, values[1].text)
            }
            Role::Injection => {
                let helper = self.names.top_level("org.springframework.test.util.ReflectionTestUtils");
                format!("{helper}.setField({}, \"{}\", {})", values[0].text, member.name, values[1].text)
            }
            Role::SignIn if values.len() == 1 => self.sign_in_with(&values[0].text),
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
            Role::Answer(method) | Role::Failure(method) => self.stubbing(at, method, &values[0].text),
        };
        Some(Value { text, class: member.result, adapts: member.role == Role::Mock && self.is_generic(member.result) })
    }

    pub(super) fn new_mock(&mut self, class: ClassId) -> String {
        format!("{}({}.class)", self.of_mockito(MOCKITO, "mock"), self.names.of(class))
    }

    fn sign_in(&mut self, authentication: &str) -> String {
        let input = Input { name: "authentication".into(), ..Input::of(OBJECT) };
        let variable = self.names.variable(&input, &mut self.sketch.variables);
        let type_name = self.names.top_level(&format!("{SECURITY}.core.Authentication"));
        self.sketch.setup.push(format!("{type_name} {variable} = {authentication};"));
        self.sign_in_with(&variable)
    }

    /// The user is signed out again whatever happens, since other tests share the thread.
    fn sign_in_with(&mut self, token: &str) -> String {
        let holder = self.names.top_level(SECURITY_HOLDER);
        self.sketch.cleanup = vec![format!("{holder}.clearContext();")];
        // Another test may have left a mock as the context, so a new one is safer. Spring Security 4 cannot make one so.
        if self.typing != Typing::Solved {
            return format!("{holder}.getContext().setAuthentication({token})");
        }
        let context = self.names.top_level(&format!("{SECURITY}.core.context.SecurityContextImpl"));
        format!("{holder}.setContext(new {context}({token}))")
    }

    /// A program may set Spring Security's context as an existing test does, which often never clears it.
    pub(super) fn clear_copied_context(&mut self) {
        let set_context = format!("{SECURITY_HOLDER}#setContext({SECURITY}.core.context.SecurityContext)");
        if self.program.steps.iter().any(|step| step.is(&set_context, self.catalog)) {
            self.sketch.cleanup = vec![format!("{}.clearContext();", self.names.top_level(SECURITY_HOLDER))];
        }
    }

    /// One of Mockito's static methods, as the test's class calls them.
    pub(super) fn of_mockito(&mut self, class: &str, method: &str) -> String {
        if self.dialect.mockito.is_qualified {
            return format!("{}.{method}", self.names.top_level(class));
        }
        self.sketch.static_imports.insert(format!("{class}.{method}"));
        method.to_owned()
    }
}
