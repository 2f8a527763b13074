//! The members that stand for mocks, their stubs and injected fields. `MockSteps.java` runs them.

use crate::catalog::{Catalog, Class, ClassId, Input, Kind, Member, MemberId, Origin, Scope, Sources, library};
use crate::executor::Executor;
use crate::goal::casts_in;
use crate::types::Bindings;
use std::collections::{BTreeMap, BTreeSet};
use throwline_analysis::words::{capitalized, decapitalized, is_among, joined, last_name, words_of};
use throwline_core::Result;
use throwline_core::index::{Access, Index};
use throwline_jvm::{GenericType, MemberInfo, MockCall, TypeUse};

/// The JDK's types that are services. Any other of its types is a value or a collection, or gets a stub of its own.
const JDK_SERVICES: [&str; 6] = [
    "java.sql.",
    "javax.",
    "java.net.http.HttpClient",
    "java.security.Principal",
    "java.util.concurrent.Executor",
    "java.util.concurrent.ScheduledExecutor",
];
/// Likewise these classes, which a test cannot make for real without a key store, a network or a process.
const JDK_RESOURCES: [&str; 11] = [
    "java.lang.Process",
    "java.net.HttpURLConnection",
    "java.net.ServerSocket",
    "java.net.Socket",
    "java.net.URLConnection",
    "java.net.http.HttpResponse",
    "java.security.PrivateKey",
    "java.security.PublicKey",
    "java.security.cert.Certificate",
    "java.security.cert.X509Certificate",
    "java.util.concurrent.locks.Lock",
];
/// They mark a field that a container sets.
const INJECTING: [&str; 5] = ["Autowired", "Inject", "PersistenceContext", "Resource", "Value"];
/// A class whose methods all begin so only holds data.
const ACCESSORS: [&str; 5] = ["get", "is", "set", "toBuilder", "toString"];
const GIVING_VERBS: &str = "build create extract generate get resolve";
const OF_COMPONENTS: [&str; 3] = ["Component", "Repository", "Service"];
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
    /// Calls a method of the test's class.
    Helper,
    /// Sets a field that a container or a database would.
    Injection,
    /// Takes the user whom Spring Security is to hold and a role, or a whole `Authentication`.
    SignIn,
    /// Has Spring Security hold its anonymous user.
    Anonymous,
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
    /// By the mock's class and the key of the stubbed method.
    answers: BTreeMap<(ClassId, String), MemberId>,
    /// The classes that get mocks, although the project's own tests would use real objects.
    unusual: BTreeSet<ClassId>,
    /// The simple names of the project's classes, without `Impl`.
    pub(super) main_names: BTreeSet<String>,
    /// Each field of a test class that a test may use, after the member that gives its object.
    pub fixture_fields: Vec<(MemberId, MemberId)>,
    /// Likewise each of its static fields. All its tests share these, so a program takes one only as a finishing touch.
    pub constants: Vec<(MemberId, MemberId)>,
    /// Likewise each of its helper methods.
    pub helpers: Vec<(MemberId, MemberId)>,
    /// [`Role::SignIn`] and [`Role::Anonymous`].
    pub sign_ins: Option<super::user::SignIns>,
    pub injections: Vec<MemberId>,
    /// Without its `ReflectionTestUtils`, a test class that injects gains a helper of its own.
    pub has_spring_test: bool,
    /// The class with `any()`, which Mockito 1 names otherwise. Empty without Mockito.
    pub matchers: &'static str,
}

impl MockMembers {
    pub fn maker_of(&self, class: ClassId) -> Option<MemberId> {
        self.makers.get(&class).copied()
    }

    pub fn answer_to(&self, class: ClassId, method_key: &str) -> Option<MemberId> {
        self.answers.get(&(class, method_key.to_owned())).copied()
    }

    pub fn is_unusual(&self, class: ClassId) -> bool {
        self.unusual.contains(&class)
    }
}

impl Role {
    pub fn is_sign_in(&self) -> bool {
        matches!(self, Self::SignIn | Self::Anonymous)
    }

    pub fn is_stub(&self) -> bool {
        matches!(self, Self::Answer(_) | Self::Failure(_))
    }

    pub fn is_mock(&self) -> bool {
        matches!(self, Self::Mock | Self::FixtureField { is_mock: true })
    }
}

pub(super) fn type_use(class: &str) -> TypeUse {
    TypeUse {
        class: class.into(),
        generic: GenericType::Class(class.into(), Vec::new()),
        is_variable: false,
        declared: format!("{{{class}}}"),
        overridden: format!("{{{class}}}"),
    }
}

pub(super) fn static_member(key: &str, class: &str) -> MemberInfo {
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
        parameter_names: Vec::new(),
        result: type_use(class),
        checked: Vec::new(),
    }
}

pub fn has_any(annotations: &[String], wanted: &[&str]) -> bool {
    annotations.iter().any(|annotation| wanted.contains(&annotation.split('(').next().unwrap_or_default()))
}

/// The keys of the members that make a call answer and fail.
pub(super) fn stub_keys(call: &MockCall) -> [String; 2] {
    let method = format!("{} {} {}", call.declared_in, call.method.key, call.parameters.len());
    [format!("<answer> {method} {}", call.result.class), format!("<fail> {method}")]
}

/// `token` for `extractToken`, and `encoded` for `encode`. It is empty if the method's name does not say.
fn what_it_gives(method: &str) -> String {
    match &words_of(method)[..] {
        [verb] if is_among("encode encrypt hash", verb) => format!("{}ed", verb.trim_end_matches('e')),
        // `getOne(id)` and `getById(id)` do not name what they give.
        [verb, rest @ ..] if is_among(GIVING_VERBS, verb) && rest != ["one"] && !rest.contains(&"by".to_owned()) => {
            let noun = rest.split(|word| word == "from").next().unwrap_or_default();
            decapitalized(&joined(noun))
        }
        _ => String::new(),
    }
}

impl Catalog {
    pub fn load_mocks(&mut self, executor: &mut dyn Executor, sources: &Sources, index: &Index) -> Result<()> {
        self.load_fixtures(executor, sources)?;
        self.load_sign_in(executor, sources)?;
        if !sources.has_mockito {
            return Ok(());
        }
        let known = executor
            .describe(&["org.mockito.ArgumentMatchers", "org.springframework.test.util.ReflectionTestUtils"], false)?;
        let has_argument_matchers = known[0].is_some();
        self.mocks.has_spring_test = known[1].is_some();
        self.mocks.matchers =
            if has_argument_matchers { "org.mockito.ArgumentMatchers" } else { "org.mockito.Matchers" };

        // What the code casts to may have to be given for an `Object`.
        let (mut held, mut taken) = (BTreeSet::new(), BTreeSet::new());
        for ty in index.method_ids().flat_map(|method| casts_in(index, method)) {
            taken.extend(ty.class_name().map(|name| self.name(name)));
        }
        self.load_pending(executor, sources)?;
        self.offer_foreign(taken.clone(), executor, sources)?;
        for id in self.member_ids() {
            let member = self.member(id);
            if self.class(member.owner).origin != Origin::Main {
                continue;
            }
            taken.extend(member.parameters().iter().map(|input| input.class));
            if member.kind == Kind::Read && !member.info.is_static {
                held.insert(member.result);
            }
            if member.kind != Kind::Write {
                continue;
            }
            let is_of_plugin = member.scope == Scope::Nowhere
                && sources.plugin_fields.contains(&(self.class(member.owner).name.to_string(), member.name.clone()));
            if is_of_plugin || (self.mocks.has_spring_test && self.is_set_from_outside(id)) {
                let (owner, info) = (member.owner, MemberInfo { access: Access::Public, ..member.info.clone() });
                let injection = self.add_special(owner, info, Role::Injection, executor);
                self.mocks.injections.push(injection);
            }
        }
        for class in held.union(&taken) {
            self.provide(*class, held.contains(class), executor, sources)?;
        }
        self.load_pending(executor, sources)
    }

    /// Whether a container or a database sets the field, and a test has no other way to.
    fn is_set_from_outside(&self, field: MemberId) -> bool {
        let field = self.member(field);
        let setter = format!("set{}", capitalized(&field.name));
        let mut methods = self.class(field.owner).members.iter().map(|id| self.member(*id));
        has_any(&field.info.annotations, &INJECTING)
            || (has_any(&field.info.annotations, &["Id"])
                && !methods.any(|method| method.name == setter && method.info.access == Access::Public))
    }

    /// Adds a way to get a `class` that has no plain one: its library's implementation, or a mock.
    fn provide(&mut self, class: ClassId, is_held: bool, executor: &mut dyn Executor, sources: &Sources) -> Result<()> {
        if let Some((_, key)) = library::IMPLEMENTATIONS.iter().find(|(name, _)| **name == *self.class(class).name) {
            let makers = self.load_keys([*key].into_iter(), executor, sources)?;
            self.offer(makers);
        } else if self.is_collaborator(class, is_held) {
            self.add_mock(class, executor);
            let Class { name, info, .. } = self.class(class);
            let is_plain =
                info.as_ref().is_some_and(|info| !info.is_abstract && !has_any(&info.annotations, &OF_COMPONENTS));
            if is_plain && !sources.mocked_names.contains(last_name(name)) {
                self.mocks.unusual.insert(class);
            }
        }
        Ok(())
    }

    /// A class counts only if another holds it in a field, and if it is no mere value.
    fn is_collaborator(&self, id: ClassId, is_held: bool) -> bool {
        let class = self.class(id);
        let Some(info) = &class.info else { return false };
        if class.scope == Scope::Nowhere || class.element.is_some() || info.is_enum {
            return false;
        } else if class.origin == Origin::Jdk {
            let is_service = JDK_SERVICES.iter().any(|start| class.name.starts_with(start)) && info.is_abstract;
            return is_service || JDK_RESOURCES.contains(&&*class.name);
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
        let is_accessor = |name: &&str| ACCESSORS.iter().any(|start| name.starts_with(start));
        // A node of a JSON document need have no `equals`.
        let is_document = ["array", "element", "node", "object"]
            .iter()
            .any(|kind| class.name.to_lowercase().ends_with(&format!("json{kind}")));
        let is_value = is_document
            || has_any(&info.annotations, &OF_VALUES)
            || (methods.contains(&"equals") && !self.is_made_with_a_service(id))
            || methods.iter().all(is_accessor);
        let is_component = has_any(&info.annotations, &OF_COMPONENTS);
        is_held && !info.is_final && (is_component || !is_value)
    }

    /// Whether each of its constructors takes one of a library's interfaces. Such a class has `equals` only to be a key.
    fn is_made_with_a_service(&self, id: ClassId) -> bool {
        let is_service = |input: &Input| {
            let class = self.class(input.class);
            class.origin == Origin::Library && class.info.as_ref().is_some_and(|info| info.is_interface)
        };
        let members = self.class(id).members.iter().map(|member| self.member(*member));
        let constructors: Vec<&Member> = members.filter(|member| member.kind == Kind::Constructor).collect();
        !constructors.is_empty() && constructors.iter().all(|constructor| constructor.inputs.iter().any(is_service))
    }

    fn add_mock(&mut self, class: ClassId, executor: &mut dyn Executor) {
        if self.mocks.maker_of(class).is_none() {
            let maker =
                self.add_special(class, static_member("<mock>()", &self.class(class).name), Role::Mock, executor);
            self.mocks.makers.insert(class, maker);
        }
    }

    /// Adds the members that stub a method which a mock was asked, unless they are known.
    pub fn load_stubs(&mut self, call: &MockCall, executor: &mut dyn Executor, sources: &Sources) -> Result<()> {
        let [answer, failure] = stub_keys(call);
        let (class, is_void) = (self.name(&call.class), call.result.class == "void");
        if self.special_named(class, if is_void { &failure } else { &answer }).is_some() {
            return Ok(());
        }
        let parameters = call.parameters.iter().map(|parameter| self.name(parameter)).collect();
        let result = self.type_of(&call.result.generic).as_input(&Bindings::new());
        let given: BTreeSet<ClassId> = result.arguments.iter().chain([&result]).map(|input| input.class).collect();
        self.load_pending(executor, sources)?;
        let name = call.method.key.split('(').next().unwrap_or_default().to_owned();
        let property = what_it_gives(&name);
        let method = MockedMethod { name, parameters, is_overloaded: call.is_overloaded, is_void };
        let mut add = |catalog: &mut Self, key: String, input: TypeUse, role: Role| {
            let info = MemberInfo { key, parameters: vec![input], result: type_use("void"), ..call.method.clone() };
            let info = MemberInfo {
                is_varargs: false,
                type_parameters: Vec::new(),
                parameter_names: vec![property.clone()],
                ..info
            };
            catalog.add_special(class, info, role, executor)
        };
        add(self, failure, type_use("java.lang.Class"), Role::Failure(method.clone()));
        if !is_void {
            let answer = add(self, answer, call.result.clone(), Role::Answer(method));
            self.mocks.answers.insert((class, call.method.key.clone()), answer);
        }
        if self.is_future(result.class) {
            self.load_futures(executor, sources)?;
        }
        self.offer_foreign(given.clone(), executor, sources)?;
        // What a mock gives may have to be a mock too. A library's client hands out its parts, as in `client.uploader()`.
        for answer in given {
            let is_part = [class, answer].iter().all(|id| self.class(*id).origin == Origin::Library);
            self.provide(answer, is_part, executor, sources)?;
        }
        self.load_pending(executor, sources)
    }
}
