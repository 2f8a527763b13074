//! The members that stand for mocks, their stubs and the fixtures of test classes. `MockSteps.java` runs them.

use crate::catalog::{Catalog, ClassId, Input, Kind, MemberId, Origin, Scope, Sources};
use crate::executor::Executor;
use std::collections::{BTreeMap, BTreeSet};
use throwline_core::Result;
use throwline_core::index::Access;
use throwline_jvm::{ClassInfo, MemberInfo, MockCall, TypeUse};

/// The JDK's types that are services. Any other of its types is a value or a collection, or gets a stub of its own.
const JDK_SERVICES: [&str; 7] = [
    "java.sql.",
    "javax.",
    "java.net.http.HttpClient",
    "java.security.Principal",
    "java.time.Clock",
    "java.util.concurrent.Executor",
    "java.util.concurrent.ScheduledExecutor",
];
/// They mark a field that a container sets.
const INJECTING: [&str; 5] = ["Autowired", "Inject", "PersistenceContext", "Resource", "Value"];
const OF_VALUES: [&str; 4] = ["Document", "Embeddable", "Entity", "MappedSuperclass"];

/// What a member means to a test, beyond being called.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Plain,
    /// Makes a mock of its class.
    Mock,
    /// Takes a mock and what its method is to return.
    Answer(MockedMethod),
    /// Takes a mock and the class of the exception that its method is to throw.
    Failure(MockedMethod),
    /// Gives the test's own object, set up.
    Fixture,
    /// Reads a field of that object.
    FixtureField { is_mock: bool },
    /// Sets a field that a container would.
    Injection,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MockedMethod {
    pub name: String,
    pub parameters: Vec<ClassId>,
    pub is_overloaded: bool,
    pub is_void: bool,
}

#[derive(Default)]
pub struct MockMembers {
    makers: BTreeMap<ClassId, MemberId>,
    /// Each field of a test class that a test may use, after the member that gives its object.
    pub fixture_fields: Vec<(MemberId, MemberId)>,
    pub injections: Vec<MemberId>,
    /// The class with `any()`, which Mockito 1 names otherwise. Empty without Mockito.
    pub matchers: &'static str,
}

impl MockMembers {
    pub fn maker_of(&self, class: ClassId) -> Option<MemberId> {
        self.makers.get(&class).copied()
    }
}

impl Role {
    pub fn is_mock(&self) -> bool {
        matches!(self, Self::Mock | Self::FixtureField { is_mock: true })
    }
}

fn type_use(class: &str, arguments: &[String]) -> TypeUse {
    let inside: Vec<String> = arguments.iter().map(|argument| format!("{{{argument}}}")).collect();
    let declared =
        if inside.is_empty() { format!("{{{class}}}") } else { format!("{{{class}}}<{}>", inside.join(", ")) };
    TypeUse {
        class: class.into(),
        arguments: arguments.to_vec(),
        is_variable: false,
        overridden: declared.clone(),
        declared,
    }
}

fn static_maker(key: &str, class: &str) -> MemberInfo {
    MemberInfo {
        key: key.into(),
        access: Access::Public,
        is_static: true,
        is_abstract: false,
        is_final: false,
        is_varargs: false,
        is_deprecated: false,
        annotations: Vec::new(),
        type_parameters: Vec::new(),
        parameters: Vec::new(),
        result: type_use(class, &[]),
        checked: Vec::new(),
    }
}

fn has_any(annotations: &[String], wanted: &[&str]) -> bool {
    annotations.iter().any(|annotation| wanted.contains(&annotation.split('(').next().unwrap_or_default()))
}

/// The keys of the members that make a call answer and fail.
pub(super) fn stub_keys(call: &MockCall) -> [String; 2] {
    let method = format!("{} {}", call.declared_in, call.method.key);
    [format!("$answer {method} {} {}", call.result, call.result_arguments.join(",")), format!("$fail {method}")]
}

impl Catalog {
    /// Does nothing for a project without Mockito.
    pub fn load_mocks(&mut self, executor: &mut dyn Executor, sources: &Sources) -> Result<()> {
        if !sources.has_mockito {
            return Ok(());
        }
        let known = executor
            .describe(&["org.mockito.ArgumentMatchers", "org.springframework.test.util.ReflectionTestUtils"], false)?;
        let (has_argument_matchers, can_inject) = (known[0].is_some(), known[1].is_some());
        self.mocks.matchers =
            if has_argument_matchers { "org.mockito.ArgumentMatchers" } else { "org.mockito.Matchers" };

        let (mut held, mut taken) = (BTreeSet::new(), BTreeSet::new());
        for id in self.member_ids() {
            let member = self.member(id);
            if self.class(member.owner).origin != Origin::Main {
                continue;
            }
            taken.extend(member.parameters().iter().map(|input| input.class));
            if member.kind == Kind::Read && !member.info.is_static {
                held.insert(member.result);
            }
            if can_inject && member.kind == Kind::Write && has_any(&member.info.annotations, &INJECTING) {
                let (owner, info) = (member.owner, MemberInfo { access: Access::Public, ..member.info.clone() });
                let injection = self.add_special(owner, info, Role::Injection, executor);
                self.mocks.injections.push(injection);
            }
        }
        for class in held.union(&taken) {
            if self.is_collaborator(*class, held.contains(class)) {
                self.add_mock(*class, executor);
            }
        }
        self.load_fixtures(executor, sources)?;
        self.load_pending(executor, sources)
    }

    /// A class counts only if another holds it in a field, and if it is no mere value.
    fn is_collaborator(&self, id: ClassId, is_held: bool) -> bool {
        let class = self.class(id);
        let Some(info) = &class.info else { return false };
        if class.scope == Scope::Nowhere || class.element.is_some() || info.is_enum {
            return false;
        } else if class.origin == Origin::Jdk {
            return JDK_SERVICES.iter().any(|start| class.name.starts_with(start)) && info.is_abstract;
        }
        let is_data = ["java.util.Collection", "java.util.Map", "java.lang.Throwable"]
            .iter()
            .any(|name| self.class_named(name).is_some_and(|kind| self.is_a(id, kind)));
        if info.is_interface || is_data {
            return !is_data;
        }
        let mut methods = Vec::new();
        for owner in self.lineage(id).filter(|owner| self.class(*owner).origin != Origin::Jdk) {
            for member in self.class(owner).members.iter().map(|member| self.member(*member)) {
                if member.kind == Kind::Method && member.has_receiver() {
                    methods.push(member.name.as_str());
                }
            }
        }
        let is_accessor = |name: &&str| ["get", "set", "is", "toString"].iter().any(|start| name.starts_with(start));
        let is_value =
            has_any(&info.annotations, &OF_VALUES) || methods.contains(&"equals") || methods.iter().all(is_accessor);
        let is_component = has_any(&info.annotations, &["Component", "Repository", "Service"]);
        is_held && !info.is_final && (is_component || !is_value)
    }

    fn add_mock(&mut self, class: ClassId, executor: &mut dyn Executor) {
        if self.mocks.maker_of(class).is_none() {
            let maker = self.add_special(class, static_maker("$mock()", &self.class(class).name), Role::Mock, executor);
            self.mocks.makers.insert(class, maker);
        }
    }

    fn load_fixtures(&mut self, executor: &mut dyn Executor, sources: &Sources) -> Result<()> {
        let names: Vec<&str> = sources.mocking_tests.iter().map(String::as_str).collect();
        if names.is_empty() {
            return Ok(());
        }
        for (name, info) in names.iter().zip(executor.describe(&names, true)?) {
            let Some(info) = info.filter(has_plain_set_up) else { continue };
            let (class, scope) = (self.name(name), Scope::TestClass((*name).into()));
            let fixture = self.add_special(class, static_maker("$fixture()", name), Role::Fixture, executor);
            self.set_scope(fixture, scope.clone());
            for field in info.members.into_iter().filter(|member| !member.key.contains('(') && !member.is_static) {
                let role = Role::FixtureField { is_mock: has_any(&field.annotations, &["Mock"]) };
                let field = self.add_special(class, field, role, executor);
                self.set_scope(field, scope.clone());
                self.mocks.fixture_fields.push((fixture, field));
            }
        }
        Ok(())
    }

    /// Adds the members that stub a method which a mock was asked, unless they are known.
    pub fn load_stubs(&mut self, call: &MockCall, executor: &mut dyn Executor, sources: &Sources) -> Result<()> {
        let [answer, failure] = stub_keys(call);
        let (class, is_void) = (self.name(&call.class), call.result == "void");
        if self.special_named(class, if is_void { &failure } else { &answer }).is_some() {
            return Ok(());
        }
        let result = self.name(&call.result);
        let parameters = call.parameters.iter().map(|parameter| self.name(parameter)).collect();
        let given: Vec<ClassId> =
            call.result_arguments.iter().map(|argument| self.name(argument)).chain([result]).collect();
        self.load_pending(executor, sources)?;
        let name = call.method.key.split('(').next().unwrap_or_default().to_owned();
        let method = MockedMethod { name, parameters, is_overloaded: call.is_overloaded, is_void };
        let mut add = |catalog: &mut Self, key: String, input: TypeUse, role: Role| {
            let info =
                MemberInfo { key, parameters: vec![input], result: type_use("void", &[]), ..call.method.clone() };
            catalog.add_special(class, MemberInfo { type_parameters: Vec::new(), ..info }, role, executor);
        };
        add(self, failure, type_use("java.lang.Class", &[]), Role::Failure(method.clone()));
        if !is_void {
            add(self, answer, type_use(&call.result, &call.result_arguments), Role::Answer(method));
        }
        // What a mock gives may have to be a mock too.
        for class in given {
            if self.is_collaborator(class, false) {
                self.add_mock(class, executor);
            }
        }
        self.load_pending(executor, sources)
    }

    /// The fields of test classes that hold a real `wanted`, in the classes that are named after what they hold.
    pub fn subjects_in_fixtures(&self, wanted: &Input) -> Vec<(MemberId, MemberId)> {
        let is_subject = |(_, field): &&(MemberId, MemberId)| {
            let field = self.member(*field);
            let simple_name = self.class(field.result).name.rsplit('.').next().unwrap_or_default();
            let is_named_after = self.class(field.owner).name.contains(simple_name.trim_end_matches("Impl"));
            !field.role.is_mock() && self.is_a(field.result, wanted.class) && is_named_after
        };
        self.mocks.fixture_fields.iter().filter(is_subject).copied().collect()
    }
}

/// Whether nothing but Mockito and the class's own methods set up its tests, so that the search can do the same.
fn has_plain_set_up(info: &ClassInfo) -> bool {
    let is_harmless = |annotation: &String| {
        let is_mockitos = annotation.contains("Mockito") && !annotation.contains("Spring");
        is_mockitos || has_any(std::slice::from_ref(annotation), &["DisplayName", "DisplayNameGeneration", "Tag"])
    };
    let has_more = |member: &MemberInfo| has_any(&member.annotations, &["Autowired", "BeforeAll", "BeforeClass"]);
    info.supertypes == ["java.lang.Object"]
        && info.annotations.iter().all(is_harmless)
        && !info.members.iter().any(has_more)
}
