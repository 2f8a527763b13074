//! Small anonymous classes for the interfaces and abstract classes that the project takes: one that
//! fails, such as a reader that throws, and one that does as little as it can. They are compiled
//! from the same text that a test gets.

use crate::catalog::{Catalog, ClassId, Kind, MemberId, OBJECT, Origin, Scope, VOID};
use crate::mocks::Role;
use crate::render::Names;
use std::collections::{BTreeMap, BTreeSet};
use throwline_analysis::style::STUB_MESSAGE;
use throwline_core::index::Access;
use throwline_core::java::Type;

pub const PACKAGE: &str = "throwline.stubs";
const MAX_METHODS: usize = 4;
const MAX_STUBBED_TYPES: usize = 120;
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
    /// Each method returns `null`, zero or `false`.
    Idles,
    /// The one method with a result returns a given value.
    Answers,
}

pub struct Stub {
    pub class: ClassId,
    pub behaviour: Behaviour,
    methods: Vec<MemberId>,
}

pub fn stubs(catalog: &Catalog) -> Vec<Stub> {
    let of_main = catalog
        .member_ids()
        .map(|id| catalog.member(id))
        .filter(|member| catalog.class(member.owner).origin == Origin::Main);
    let taken: BTreeSet<ClassId> = of_main
        .filter(|member| member.scope != Scope::Nowhere && member.role == Role::Plain)
        .flat_map(|member| &member.inputs)
        .map(|input| input.class)
        .collect();
    let stubbable = taken.into_iter().filter_map(|class| Some((class, abstract_methods(catalog, class)?)));
    let variants = |(class, methods): (ClassId, Vec<MemberId>)| {
        let count = |test: &dyn Fn(MemberId) -> bool| methods.iter().filter(|id| test(**id)).count();
        let can_close =
            catalog.class_named("java.io.Closeable").is_some_and(|closeable| catalog.is_a(class, closeable));
        let is_input = ["java.io.InputStream", "java.io.Reader"]
            .iter()
            .filter_map(|name| catalog.class_named(name))
            .any(|input| catalog.is_a(class, input));
        let answers = |id: MemberId| catalog.member(id).result != VOID;
        let behaviours = [
            (Behaviour::Fails, !methods.is_empty()),
            (Behaviour::FailsToClose, can_close && !is_input && count(&|id| is_closing(catalog, id)) > 0),
            // An input that never ends is of no use.
            (Behaviour::Idles, !can_close),
            (
                Behaviour::Answers,
                !can_close
                    && count(&answers) == 1
                    && count(&|id| !catalog.member(id).info.type_parameters.is_empty()) == 0,
            ),
        ];
        let stubs =
            behaviours.map(
                |(behaviour, is_apt)| {
                    if is_apt { Some(Stub { class, behaviour, methods: methods.clone() }) } else { None }
                },
            );
        stubs.into_iter().flatten()
    };
    stubbable.take(MAX_STUBBED_TYPES).flat_map(variants).collect()
}

fn is_closing(catalog: &Catalog, id: MemberId) -> bool {
    ["close", "flush"].contains(&catalog.member(id).name.as_str())
}

/// `None` unless a test anywhere can extend the class in a few lines.
fn abstract_methods(catalog: &Catalog, id: ClassId) -> Option<Vec<MemberId>> {
    let class = catalog.class(id);
    let info = class.info.as_ref().filter(|info| info.is_abstract && !info.is_enum && !info.is_inner)?;
    let is_plain_constructor = |id: &MemberId| {
        let member = catalog.member(*id);
        member.kind == Kind::Constructor && member.inputs.is_empty() && member.info.access >= Access::Protected
    };
    if class.scope != Scope::Anywhere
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
    let can_be_made =
        if info.is_interface { !methods.is_empty() } else { class.members.iter().any(is_plain_constructor) };
    if can_be_made && methods.len() <= MAX_METHODS { Some(methods) } else { None }
}

impl Stub {
    /// The class of the value that [`Behaviour::Answers`] takes.
    fn answer(&self, catalog: &Catalog) -> Option<ClassId> {
        if self.behaviour != Behaviour::Answers {
            return None;
        }
        self.methods.iter().map(|id| catalog.member(*id).result).find(|result| *result != VOID)
    }

    /// What it costs a reader, in the units of a program's size. A failure must earn its place.
    pub fn bulk(&self) -> usize {
        12 + 14 * self.methods.len()
            + 2 * usize::from(matches!(self.behaviour, Behaviour::Fails | Behaviour::FailsToClose))
    }

    /// The type, with a bound for each type argument.
    pub fn type_name(&self, names: &mut Names) -> String {
        let bounds = names.catalog.class(self.class).info.iter().flat_map(|info| &info.type_parameters);
        let bounds: Vec<String> = bounds.map(|bound| format!("{{{bound}}}")).collect();
        let arguments = if bounds.is_empty() { String::new() } else { format!("<{}>", bounds.join(", ")) };
        names.of(self.class) + &names.form(&arguments)
    }

    /// A method that gives the stub, on one line. Its name ends in `number`.
    pub fn factory(&self, number: usize, catalog: &Catalog) -> String {
        let mut names = Names::qualified(catalog);
        let parameter =
            self.answer(catalog).map(|class| format!("final {} answer", names.of(class))).unwrap_or_default();
        let expression = self.source(&mut names, "answer", None).replace('\n', " ");
        format!("public static {} make${number}({parameter}) {{ return {expression}; }}", names.of(self.class))
    }

    /// An expression. `lambda_names` are the variables in scope, if it may be a lambda.
    pub fn source(&self, names: &mut Names, answer: &str, lambda_names: Option<&BTreeSet<String>>) -> String {
        let catalog = names.catalog;
        let is_interface = catalog.class(self.class).info.as_ref().is_some_and(|info| info.is_interface);
        let mut methods = Vec::new();
        for id in &self.methods {
            let method = catalog.member(*id);
            let fails = match self.behaviour {
                Behaviour::Fails => !is_closing(catalog, *id) || self.methods.len() == 1,
                other => other == Behaviour::FailsToClose && is_closing(catalog, *id),
            };
            let checked =
                ["java.io.IOException"].into_iter().find(|class| method.info.checked.iter().any(|own| own == class));
            let exception = if fails {
                Some(names.form(&format!("{{{}}}", checked.unwrap_or("java.lang.IllegalStateException"))))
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
                "    @Override\n    {} {}{} {}({}){} {{\n{}    }}\n",
                if method.info.access == Access::Public { "public" } else { "protected" },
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
        format!("new {}() {{{body}}}", self.type_name(names))
    }
}
