//! Small anonymous classes for the interfaces and abstract classes that the project takes: one that
//! fails, such as a reader that throws, and one that does as little as it can. They are compiled
//! from the same text that a test gets.

mod caught;
mod compiling;
mod late;
mod overriding;
mod proxy;

pub use compiling::{Compile, STUBS_CLASS, load};

use crate::catalog::{Catalog, ClassId, Kind, MemberId, OBJECT, Origin, Scope, VOID, package_of};
use crate::mocks::Role;
use crate::render::Names;
use std::collections::{BTreeMap, BTreeSet};
use throwline_analysis::style::STUB_MESSAGE;
use throwline_core::index::Access;
use throwline_core::java::Type;

const MAX_METHODS: usize = 4;
/// For a type of the project that can have no mock.
const MAX_METHODS_WITHOUT_MOCK: usize = 12;
const MAX_STUBBED_TYPES: usize = 240;
const MAX_CONSTRUCTORS: usize = 3;
/// These are as easily made without a stub.
const NEVER: [&str; 6] = [
    "java.lang.Number",
    "java.lang.CharSequence",
    "java.io.Serializable",
    "java.lang.Cloneable",
    "java.lang.Enum",
    "java.nio.charset.Charset",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Behaviour {
    /// Each method throws, apart from `close` and `flush`.
    Fails,
    /// Those two throw, and the others do nothing.
    FailsToClose,
    /// It extends a concrete class, and one of that class's methods throws.
    FailsInOverride,
    /// A reader gives its text, and then throws.
    FailsAtEnd,
    /// Each method returns `null`, zero or `false`.
    Idles,
    /// The one method with a result returns a given value.
    Answers,
}

#[derive(Clone)]
pub struct Stub {
    pub class: ClassId,
    pub behaviour: Behaviour,
    methods: Vec<MemberId>,
    /// That of its superclass, unless it has no parameters.
    constructor: Option<MemberId>,
    /// Where a test can declare it.
    scope: Scope,
    /// It is a `Proxy`, and no class of its own.
    is_proxy: bool,
    /// The class that it throws, if that is not the usual one.
    failure: Option<&'static str>,
}

fn stubs(catalog: &Catalog) -> Vec<Stub> {
    let mut taken = BTreeSet::new();
    for member in catalog.member_ids().map(|id| catalog.member(id)) {
        if catalog.class(member.owner).origin != Origin::Main || member.role != Role::Plain {
            continue;
        }
        if member.scope != Scope::Nowhere {
            taken.extend(member.inputs.iter().map(|input| input.class));
        } else if member.kind == Kind::Constructor && !member.inputs.is_empty() {
            taken.insert(member.owner);
        }
    }
    // Code that reflects takes the tests' own interfaces too, as plain objects.
    let is_of_tests = |id: &ClassId| {
        let class = catalog.class(*id);
        class.origin == Origin::Fixture && class.info.as_ref().is_some_and(|info| info.is_interface)
    };
    let of_tests: Vec<ClassId> = catalog.class_ids().filter(|id| is_of_tests(id) && !taken.contains(id)).collect();
    let stubbable =
        taken.into_iter().chain(of_tests).filter_map(|class| Some((class, abstract_methods(catalog, class)?)));
    let mut stubs = Vec::new();
    for (class, methods) in stubbable.take(MAX_STUBBED_TYPES) {
        let has_no_mock = catalog.class(class).origin == Origin::Main && catalog.mocks.maker_of(class).is_none();
        if methods.len() > if has_no_mock { MAX_METHODS_WITHOUT_MOCK } else { MAX_METHODS } {
            stubs.extend(proxy::stubs(class, &methods, catalog));
            continue;
        }
        for constructor in constructors(catalog, class) {
            let mut scope = catalog.class(class).scope.clone();
            for member in methods.iter().chain(&constructor).map(|id| catalog.member(*id)) {
                if member.info.access == Access::Package {
                    scope = scope.and(&Scope::Package(package_of(&catalog.class(member.owner).name).into()));
                }
            }
            let constructor = constructor.filter(|id| !catalog.member(*id).inputs.is_empty());
            for behaviour in behaviours(catalog, class, &methods) {
                // A factory takes either an answer or the constructor's arguments.
                if scope != Scope::Nowhere && (behaviour != Behaviour::Answers || constructor.is_none()) {
                    let (methods, scope) = (methods.clone(), scope.clone());
                    stubs.push(Stub { class, behaviour, methods, constructor, scope, is_proxy: false, failure: None });
                }
            }
        }
    }
    stubs
}

/// Those that a subclass can call, the shortest first. An interface has one that is no member.
fn constructors(catalog: &Catalog, class: ClassId) -> Vec<Option<MemberId>> {
    let class = catalog.class(class);
    if class.info.as_ref().is_some_and(|info| info.is_interface) {
        return vec![None];
    }
    let mut constructors = class.members.clone();
    constructors.retain(|id| {
        let member = catalog.member(*id);
        let is_wanted = member.inputs.is_empty() || class.origin == Origin::Main;
        member.kind == Kind::Constructor && member.info.access > Access::Private && is_wanted
    });
    constructors.sort_by_key(|id| catalog.member(*id).inputs.len());
    constructors.into_iter().take(MAX_CONSTRUCTORS).map(Some).collect()
}

fn behaviours(catalog: &Catalog, class: ClassId, methods: &[MemberId]) -> Vec<Behaviour> {
    let is_a = |name: &str| catalog.class_named(name).is_some_and(|other| catalog.is_a(class, other));
    let (can_close, is_input) = (is_a("java.io.Closeable"), is_a("java.io.InputStream") || is_a("java.io.Reader"));
    let mut behaviours = Vec::new();
    if !methods.is_empty() {
        behaviours.push(Behaviour::Fails);
    }
    if can_close && !is_input && methods.iter().any(|id| is_closing(catalog, *id)) {
        behaviours.push(Behaviour::FailsToClose);
    }
    // An input that never ends is of no use.
    if !can_close || (!is_input && catalog.class(class).origin == Origin::Main) {
        behaviours.push(Behaviour::Idles);
        let answering = methods.iter().filter(|id| catalog.member(**id).result != VOID).count();
        if answering == 1 && methods.iter().all(|id| catalog.member(*id).info.type_parameters.is_empty()) {
            behaviours.push(Behaviour::Answers);
        }
    }
    behaviours
}

fn is_closing(catalog: &Catalog, id: MemberId) -> bool {
    ["close", "flush"].contains(&catalog.member(id).name.as_str())
}

/// `None` unless a test can extend the class.
fn abstract_methods(catalog: &Catalog, id: ClassId) -> Option<Vec<MemberId>> {
    let class = catalog.class(id);
    let info = class.info.as_ref().filter(|info| info.is_abstract && !info.is_enum && !info.is_inner)?;
    if !matches!(class.scope, Scope::Anywhere | Scope::Package(_))
        || class.is_primitive
        || class.element.is_some()
        || NEVER.contains(&&*class.name)
        || class.name.starts_with("java.lang.reflect.")
    {
        return None;
    }
    // The nearest declaration decides, and an interface inherits Object's methods.
    let mut nearest: BTreeMap<&str, MemberId> = BTreeMap::new();
    let of_object = if info.is_interface { Some(OBJECT) } else { None };
    for member in of_object.into_iter().chain(catalog.lineage(id)).flat_map(|owner| &catalog.class(owner).members) {
        nearest.entry(&catalog.member(*member).info.key).or_insert(*member);
    }
    let methods: Vec<MemberId> = nearest.into_values().filter(|id| catalog.member(*id).info.is_abstract).collect();
    if info.is_interface && methods.is_empty() { None } else { Some(methods) }
}

impl Stub {
    /// The class of the value that [`Behaviour::Answers`] takes.
    fn answer(&self, catalog: &Catalog) -> Option<ClassId> {
        Some(catalog.member(self.answering_method(catalog)?).result)
    }

    fn answering_method(&self, catalog: &Catalog) -> Option<MemberId> {
        if self.behaviour != Behaviour::Answers {
            return None;
        }
        self.methods.iter().copied().find(|id| catalog.member(*id).result != VOID)
    }

    /// What it costs a reader, in the units of a program's size. A failure must earn its place.
    pub fn bulk(&self) -> usize {
        // A real object that no longer behaves as one is the last resort.
        12 + 14 * if self.is_proxy { MAX_METHODS } else { self.methods.len() }
            + 80 * usize::from(self.behaviour == Behaviour::FailsInOverride)
            + 40 * usize::from(self.behaviour == Behaviour::FailsAtEnd)
            + 6 * usize::from(self.behaviour == Behaviour::FailsToClose)
            + 30 * usize::from(self.failure.is_some())
            + 2 * usize::from(self.fails())
    }

    pub fn fails(&self) -> bool {
        !matches!(self.behaviour, Behaviour::Idles | Behaviour::Answers)
    }

    /// Its only method, or the only one that declares an exception.
    pub fn failing_method(&self, catalog: &Catalog) -> Option<MemberId> {
        let mut methods = self.methods.clone();
        if methods.len() > 1 {
            methods.retain(|id| !catalog.member(*id).info.checked.is_empty());
        }
        if let [only] = methods[..] { Some(only) } else { None }
    }

    /// The type, with a bound for each type argument.
    pub fn type_name(&self, names: &mut Names) -> String {
        let bounds = names.catalog.class(self.class).info.iter().flat_map(|info| &info.type_parameters);
        let bounds: Vec<String> = bounds.map(|bound| format!("{{{bound}}}")).collect();
        let arguments = if bounds.is_empty() { String::new() } else { format!("<{}>", bounds.join(", ")) };
        names.of(self.class) + &names.form(&arguments)
    }

    /// A method that gives the stub, on one line. Its name ends in `number`.
    fn factory(&self, number: usize, catalog: &Catalog) -> String {
        let mut names = Names::qualified(catalog);
        let constructor = self.constructor.map(|id| catalog.member(id));
        let classes = constructor.iter().flat_map(|member| &member.inputs).map(|input| input.class);
        let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
        for (at, class) in classes.chain(self.answer(catalog)).enumerate() {
            parameters.push(format!("final {} given{at}", names.of(class)));
            arguments.push(format!("given{at}"));
        }
        let throws =
            if constructor.is_some_and(|member| !member.info.checked.is_empty()) { " throws Exception" } else { "" };
        let expression = self.source(&mut names, &arguments.join(", "), None).replace('\n', " ");
        let (class, parameters) = (names.of(self.class), parameters.join(", "));
        format!("public static {class} make${number}({parameters}){throws} {{ return {expression}; }}")
    }

    /// An expression. `given` is its answer or its constructor's arguments. `lambda_names` are the variables in scope, if it
    /// may be a lambda.
    pub fn source(&self, names: &mut Names, given: &str, lambda_names: Option<&BTreeSet<String>>) -> String {
        if self.is_proxy {
            return self.proxy_source(names, lambda_names);
        }
        if self.behaviour == Behaviour::FailsAtEnd {
            return self.late_reader_source(names, given);
        }
        let (answer, arguments) = if self.constructor.is_some() { ("", given) } else { (given, "") };
        let catalog = names.catalog;
        let is_interface = catalog.class(self.class).info.as_ref().is_some_and(|info| info.is_interface);
        let mut methods = Vec::new();
        for id in &self.methods {
            let method = catalog.member(*id);
            let fails = match self.behaviour {
                Behaviour::Fails => !is_closing(catalog, *id) || self.methods.len() == 1,
                Behaviour::FailsInOverride => true,
                other => other == Behaviour::FailsToClose && is_closing(catalog, *id),
            };
            let is_declared =
                |class: &&str| self.failure.is_none() && method.info.checked.iter().any(|own| own == class);
            let checked = Some("java.io.IOException").filter(is_declared);
            let exception =
                if fails {
                    Some(names.form(&format!(
                        "{{{}}}",
                        self.failure.or(checked).unwrap_or("java.lang.IllegalStateException")
                    )))
                } else {
                    None
                };
            let value = match &catalog.class(method.result) {
                _ if method.result == VOID => None,
                _ if self.behaviour == Behaviour::Answers => Some(answer),
                class if !class.is_primitive => Some("null"),
                class => Some(if class.primitive == Some(Type::Boolean) { "false" } else { "0" }),
            };
            let body = match (&exception, value) {
                (Some(exception), _) => Some(format!("throw new {exception}(\"{STUB_MESSAGE}\");")),
                (None, value) => value.map(|value| format!("return {value};")),
            };
            let mut taken: BTreeSet<String> = lambda_names.cloned().unwrap_or_default();
            taken.insert(answer.to_owned());
            let variables: Vec<String> =
                method.parameters().iter().map(|input| names.variable(input, &mut taken)).collect();
            if lambda_names.is_some()
                && is_interface
                && self.methods.len() == 1
                && method.info.type_parameters.is_empty()
            {
                let list = if let [only] = variables.as_slice() {
                    only.clone()
                } else {
                    format!("({})", variables.join(", "))
                };
                return match (exception.is_some(), value, body) {
                    (false, Some(value), _) => format!("{list} -> {value}"),
                    (.., Some(body)) => format!("{list} -> {{\n    {body}\n}}"),
                    _ => format!("{list} -> {{ }}"),
                };
            }
            let parameters: Vec<String> = (method.info.parameters.iter().zip(variables))
                .map(|(used, variable)| format!("{} {variable}", names.form(&used.overridden)))
                .collect();
            let generics = Some(&method.info.type_parameters)
                .filter(|all| !all.is_empty())
                .map(|all| format!("<{}> ", all.join(", ")));
            methods.push(format!(
                "    @Override\n    {}{}{} {}({}){} {{\n{}    }}\n",
                match method.info.access {
                    Access::Public => "public ",
                    Access::Protected => "protected ",
                    Access::Package | Access::Private => "",
                },
                generics.unwrap_or_default(),
                names.form(&method.info.result.overridden),
                method.name,
                parameters.join(", "),
                match exception {
                    Some(class) if checked.is_some() => format!(" throws {class}"),
                    _ => String::new(),
                },
                body.map(|body| format!("        {body}\n")).unwrap_or_default(),
            ));
        }
        let body = if methods.is_empty() { " ".to_owned() } else { format!("\n{}", methods.join("\n")) };
        format!("new {}({arguments}) {{{body}}}", self.type_name(names))
    }
}
