//! A program as the Java that a person would write: objects in variables, simple values in place,
//! and the throwing call apart from the rest.

mod calls;
mod fields;
mod mocks;
mod names;
mod naming;
mod own_subject;
mod stubbings;
mod variables;

pub use fields::{FieldStyle, NewFields};
pub use names::Names;

use crate::catalog::{Catalog, ClassId, Kind, Origin, Scope, VOID, package_of};
use crate::mocks::{Collaboration, Role};
use crate::program::{Argument, Program, Step};
use crate::stubs::Stub;
use crate::types::Inference;
use crate::win::Win;
use std::collections::BTreeMap;
use throwline_analysis::style::{MockitoStyle, Sketch};
use throwline_core::literal::Literal;
use throwline_core::report::TestField;
use throwline_jvm::Awaited;

/// A longer expression gets a variable.
const MAX_INLINE_CHARS: usize = 64;

const THROWABLE: &str = "java.lang.Throwable";

/// What the test's class allows.
#[derive(Default)]
pub struct Dialect<'a> {
    /// The test's own, if its class is known.
    pub package: Option<&'a str>,
    pub mockito: MockitoStyle,
    pub has_lambdas: bool,
    /// `String.repeat`, of Java 11.
    pub has_repeat: bool,
    /// An expression for the test's temporary folder, as a `File`.
    pub folder: &'a str,
    pub fields: Option<NewFields<'a>>,
}

/// Wildcards and lambdas can be typed in several ways, so these are tried in turn until one compiles. None uses raw
/// types: a program that needs them is one that the API does not allow.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Typing {
    /// Declares a variable with the type arguments that the whole program gives it.
    Solved,
    /// Declares a variable as its first user takes it.
    Inferred,
    /// Casts wherever the erased types differ.
    Cast,
    /// Gives a generic receiver wildcards, and a lambda the type of its use.
    Loose,
}

/// A step's result as the code refers to it.
#[derive(Clone)]
struct Value {
    text: String,
    /// Its static type, erased.
    class: ClassId,
    /// javac will infer whatever type its user needs.
    adapts: bool,
}

struct Renderer<'a> {
    catalog: &'a Catalog,
    stubs: &'a [Stub],
    program: &'a Program,
    /// What its mocks were asked, if it has run.
    calls: &'a [Collaboration],
    /// Its steps' values, as far as it has run and they have literals.
    known_values: &'a [Option<Literal>],
    /// The step whose result the assertion waits for.
    awaited: Option<usize>,
    dialect: &'a Dialect<'a>,
    typing: Typing,
    types: Option<Inference<'a>>,
    scope: Scope,
    names: Names<'a>,
    values: Vec<Value>,
    /// The steps that the class's new fields stand for.
    in_fields: BTreeMap<usize, Value>,
    sketch: Sketch,
}

pub fn sketch(
    program: &Program,
    win: Option<&Win>,
    catalog: &Catalog,
    stubs: &[Stub],
    dialect: &Dialect,
    typing: Typing,
) -> Sketch {
    let awaited = win.and_then(|win| win.awaited.as_ref());
    let scope = program.scope(catalog);
    let last = program.steps.last().and_then(Step::member).map(|id| catalog.member(id));
    let package = dialect.package.or(last.map(|last| package_of(&catalog.class(last.owner).name)));
    let names = Names::importing(catalog, package.unwrap_or_default());
    let types = if typing == Typing::Solved { Inference::of(program, catalog) } else { None };
    let mut renderer = Renderer {
        catalog,
        stubs,
        program,
        calls: win.map_or(&[], |win| &win.calls),
        known_values: win.map_or(&[], |win| &win.values),
        awaited: awaited.map(|awaited| awaited.step),
        dialect,
        typing,
        types: types.map(|types| types.with_classes_for_bounds(&scope)),
        scope,
        names,
        values: Vec::new(),
        in_fields: BTreeMap::new(),
        sketch: Sketch::default(),
    };
    // No variable may hide a field of the test's class.
    for (fixture, field) in catalog.mocks.fixture_fields.iter().chain(&catalog.mocks.constants) {
        if program.steps.iter().any(|step| step.member() == Some(*fixture)) {
            renderer.sketch.variables.insert(catalog.member(*field).name.clone());
        }
    }
    match dialect.fields {
        Some(NewFields::All(style)) => renderer.declare_fields(style),
        Some(NewFields::MissingMocks(class)) => renderer.use_injected_subject(class),
        None => None,
    };
    for at in 0..program.steps.len() {
        renderer.step(at);
    }
    for sample in renderer.names.samples() {
        renderer.sketch.class_set_up.classes.push(TestField { name: sample.name.into(), source: sample.declaration() });
    }
    renderer.note_words_for_name();
    renderer.sketch.tests_skipped = win.and_then(|win| win.tests_skipped);
    renderer.sketch.fault = win.and_then(|win| win.fault.clone());
    renderer.sketch.caught = win.and_then(|win| win.caught.clone());
    renderer.clear_copied_context();
    if win.is_some_and(|win| win.interrupts) {
        renderer.sketch.cleanup.push("Thread.interrupted();".into());
    }
    if let Some(awaited) = awaited {
        renderer.wait_for(awaited);
    }
    Sketch { imports: renderer.names.imports(), ..renderer.sketch }
}

impl Renderer<'_> {
    fn step(&mut self, at: usize) {
        if let Some(field) = self.in_fields.get(&at) {
            return self.values.push(field.clone());
        }
        let step = &self.program.steps[at];
        if self.only_names_path(at) {
            return self.values.push(Value {
                text: String::new(),
                class: step.static_type(self.catalog),
                adapts: false,
            });
        }
        let is_last = at + 1 == self.program.steps.len();
        let member = step.member().map(|id| self.catalog.member(id));
        if let Some(member) = member {
            // Through a variable of a supertype, javac sees the exceptions that the supertype declares.
            let seen = step.receiver(self.catalog).and_then(|own| self.declaration_in(self.values[own].class, member));
            let checked = member.info.checked.iter().chain(seen.iter().flat_map(|seen| &seen.info.checked));
            let throws = if is_last { &mut self.sketch.call_throws } else { &mut self.sketch.setup_throws };
            throws.extend(checked.map(|class| to_declare(class, self.catalog)));
            let is_old_class = self.catalog.class(member.owner).info.as_ref().is_some_and(|info| info.is_deprecated);
            // A call through a supertype's variable does not name the class that answers it.
            let is_seen =
                step.receiver(self.catalog).is_none_or(|own| self.catalog.is_a(self.values[own].class, member.owner));
            self.sketch.uses_deprecated |= member.info.is_deprecated || (is_old_class && is_seen);
        }
        let uses = self.program.uses(at);
        let value = if let Some(file) = self.scratch_file(step) {
            file
        } else {
            let value = self.expression(at);
            if is_last {
                let method = member.filter(|member| member.kind != Kind::Constructor && member.stub.is_none());
                self.sketch.callee = method.map(|member| member.name.clone());
                self.sketch.call = value.text.clone();
                value
            } else if matches!(step.role(self.catalog), Role::Fixture | Role::FixtureField { .. })
                || self.only_serves_stub(at)
            {
                value
            } else if self.awaited == Some(at) {
                self.declare(at, &uses, value)
            } else if uses.is_empty() {
                if member.is_some_and(|member| member.kind != Kind::Read) && !value.text.is_empty() {
                    self.sketch.setup.push(format!("{};", value.text));
                }
                value
            } else if self.goes_in_place(at, &uses, &value) {
                value
            } else {
                self.declare(at, &uses, value)
            }
        };
        self.values.push(value);
    }

    /// Makes the wait the throwing call. The last step becomes set-up, unless the failed result is its own.
    fn wait_for(&mut self, Awaited { step, call }: &Awaited) {
        let sketch = &mut self.sketch;
        if step + 1 < self.program.steps.len() {
            sketch.setup.push(format!("{};", sketch.call));
            sketch.setup_throws.append(&mut sketch.call_throws);
        }
        sketch.call = format!("{}.{call}", self.values[*step].text);
        if call == "get()" {
            sketch.call_throws.insert("java.lang.Exception".into());
        }
    }

    fn is_jdk_container(&self, step: &Step) -> bool {
        step.member().map(|id| self.catalog.member(id)).is_some_and(|member| {
            self.catalog.class(member.owner).origin == Origin::Jdk
                && !member.has_receiver()
                && self.is_generic(member.result)
        })
    }

    fn is_generic(&self, class: ClassId) -> bool {
        self.catalog.class(class).info.as_ref().is_some_and(|info| !info.type_parameters.is_empty())
    }

    fn value(&mut self, argument: &Argument) -> Value {
        match argument {
            Argument::Result(step) => self.values[*step].clone(),
            Argument::Literal(literal) => {
                let class = self.catalog.class_of(literal).unwrap_or(VOID);
                Value { text: self.literal(literal), class, adapts: false }
            }
        }
    }
}

/// Several checked exceptions are declared as `Exception`, which does not cover one that extends `Throwable` itself.
fn to_declare(class: &str, catalog: &Catalog) -> String {
    let info = catalog.class_named(class).and_then(|id| catalog.class(id).info.as_ref());
    let extends_throwable = info.is_some_and(|info| info.supertypes.first().is_some_and(|first| first == THROWABLE));
    if extends_throwable && class != "java.lang.Exception" { THROWABLE } else { class }.to_owned()
}
