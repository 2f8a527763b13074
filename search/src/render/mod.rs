//! A program as the Java that a person would write: objects in variables, simple values in place,
//! and the throwing call apart from the rest.

mod calls;
mod names;

pub use names::Names;

use crate::catalog::{Catalog, ClassId, Input, Kind, OBJECT, Origin, Scope, VOID, library, package_of};
use crate::program::{Action, Argument, Program, Step};
use crate::stubs::Stub;
use std::collections::BTreeSet;
use throwline_core::literal::Literal;

/// A longer expression gets a variable.
const MAX_INLINE_CHARS: usize = 64;

/// What the test's class allows.
pub struct Dialect<'a> {
    pub has_lambdas: bool,
    /// An expression for the test's temporary folder, as a `File`.
    pub folder: &'a str,
}

/// Only erased types are known for sure, so these are tried in turn until one compiles.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Typing {
    /// Leaves to javac what it can infer.
    Inferred,
    /// Casts wherever the erased types differ.
    Cast,
    /// Uses raw types too.
    Raw,
}

/// The statements of a test, without its assertion.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Sketch {
    pub setup: Vec<String>,
    /// The expression that throws.
    pub call: String,
    /// The name of the method that it calls; `None` for a constructor.
    pub callee: Option<String>,
    /// For telling tests apart: the class literals, what the set-up calls and makes, latest first, then the call's parameter types.
    pub context: Vec<String>,
    /// Top-level classes, in full.
    pub imports: Vec<String>,
    /// The checked exceptions that the set-up and the call declare, by binary name.
    pub setup_throws: BTreeSet<String>,
    pub call_throws: BTreeSet<String>,
    pub variables: BTreeSet<String>,
    pub uses_folder: bool,
    pub uses_deprecated: bool,
    pub uses_raw_types: bool,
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
    dialect: &'a Dialect<'a>,
    typing: Typing,
    scope: Scope,
    names: Names<'a>,
    values: Vec<Value>,
    sketch: Sketch,
}

pub fn sketch(program: &Program, catalog: &Catalog, stubs: &[Stub], dialect: &Dialect, typing: Typing) -> Sketch {
    let (names, scope) = (Names::importing(catalog), program.scope(catalog));
    let mut renderer = Renderer {
        catalog,
        stubs,
        program,
        dialect,
        typing,
        scope,
        names,
        values: Vec::new(),
        sketch: Sketch::default(),
    };
    (0..program.steps.len()).for_each(|at| renderer.step(at));
    Sketch { imports: renderer.names.imports(), uses_raw_types: typing == Typing::Raw, ..renderer.sketch }
}

impl Renderer<'_> {
    /// Each use of a step's result, as the user's number and the argument's position.
    fn uses(&self, at: usize) -> Vec<(usize, usize)> {
        let steps = self.program.steps.iter().enumerate();
        let arguments = steps.flat_map(|(user, step)| {
            step.arguments.iter().enumerate().map(move |(position, argument)| (user, position, argument))
        });
        arguments
            .filter(|(.., argument)| argument.step() == Some(at))
            .map(|(user, position, _)| (user, position))
            .collect()
    }

    fn step(&mut self, at: usize) {
        let step = &self.program.steps[at];
        let is_last = at + 1 == self.program.steps.len();
        let member = step.member().map(|id| self.catalog.member(id));
        if let Some(member) = member {
            let throws = if is_last { &mut self.sketch.call_throws } else { &mut self.sketch.setup_throws };
            throws.extend(member.info.checked.iter().cloned());
            if !is_last && self.catalog.class(member.owner).origin == Origin::Main {
                let class = self.catalog.class(member.owner).name.rsplit(['.', '$']).next().unwrap_or_default();
                self.sketch
                    .context
                    .insert(0, if member.kind == Kind::Constructor { class } else { &member.name }.to_owned());
            } else if is_last {
                let literals = self.program.literals().filter_map(|(.., literal)| {
                    if let Literal::Class(name) = literal { name.rsplit(['.', '$']).next() } else { None }
                });
                self.sketch.context.splice(
                    0..0,
                    literals.filter(|name| !name.starts_with('[') && !name.ends_with(';')).map(str::to_owned),
                );
                let types = member
                    .parameters()
                    .iter()
                    .filter_map(|input| self.catalog.class(input.class).info.as_ref()?.canonical.as_ref());
                self.sketch
                    .context
                    .extend(types.map(|name| name.rsplit('.').next().unwrap_or_default().replace("[]", "Array")));
            }
            let is_old_class = self.catalog.class(member.owner).info.as_ref().is_some_and(|info| info.is_deprecated);
            self.sketch.uses_deprecated |= member.info.is_deprecated || is_old_class;
        }
        let uses = self.uses(at);
        let value = if let Some(file) = self.scratch_file(step) {
            file
        } else {
            let value = self.expression(at);
            if is_last {
                self.sketch.callee =
                    member.filter(|member| member.kind != Kind::Constructor).map(|member| member.name.clone());
                self.sketch.call = value.text.clone();
                value
            } else if uses.is_empty() {
                if member.is_some_and(|member| member.kind != Kind::Read) {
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

    fn goes_in_place(&self, at: usize, uses: &[(usize, usize)], value: &Value) -> bool {
        let (steps, step) = (&self.program.steps, &self.program.steps[at]);
        let member = step.member().map(|id| self.catalog.member(id));
        if member.is_some_and(|member| member.kind == Kind::Read && !member.has_receiver()) {
            return true;
        }
        let &[(user, position)] = uses else { return false };
        let is_receiver = position == 0 && steps[user].has_receiver(self.catalog);
        let is_shared = |needed: usize| self.uses(needed).len() > 1;
        // Nothing between here and its user may change what it reads.
        let is_undisturbed =
            (at + 1..user).all(|between| {
                matches!(self.uses(between)[..], [(next, _)] if next <= user) && !steps[between].needs().any(is_shared)
            }) || !step.needs().any(|needed| is_shared(needed) || steps[needed].needs().next().is_some())
                && self.typing != Typing::Raw
                && member.is_none_or(|member| member.kind == Kind::Constructor);
        let is_plain_data = member.is_none_or(|member| {
            self.catalog.class(member.owner).origin == Origin::Jdk
                && member.info.checked.is_empty()
                && !member.has_receiver()
                && value.adapts
        });
        let is_spread = member.is_none() && self.spreads(user, position);
        let limit = if is_receiver { 2 * MAX_INLINE_CHARS } else { MAX_INLINE_CHARS };
        let is_stub = member.is_some_and(|member| member.stub.is_some());
        let is_cast = !self.catalog.is_a(value.class, steps[user].input(position, self.catalog).class)
            && !self.finds(value.class, &steps[user], position);
        // Only the throwing call stands inside the assertion.
        let is_in_assertion = user + 1 == steps.len()
            || (matches!(steps[user].action, Action::Array(_)) || self.is_jdk_container(&steps[user]))
                && self.uses(user).iter().any(|(next, _)| next + 1 == steps.len());
        let infers_from_use = !value.adapts || self.dialect.has_lambdas && !is_receiver;
        is_spread && !value.text.contains('\n')
            || is_undisturbed
                && !is_stub
                && !is_cast
                && value.text.len() <= limit
                && infers_from_use
                && (is_plain_data || !is_in_assertion)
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

    fn declare(&mut self, at: usize, uses: &[(usize, usize)], value: Value) -> Value {
        let (catalog, steps) = (self.catalog, &self.program.steps);
        let member = steps[at].member().map(|id| catalog.member(id));
        let input_of = |(user, position): &(usize, usize)| steps[*user].input(*position, catalog);
        let unmet = uses.iter().find(|used| {
            !catalog.is_a(value.class, input_of(used).class) && !self.finds(value.class, &steps[used.0], used.1)
        });
        let is_nameable =
            |class: ClassId| self.scope.and(&catalog.class(class).scope) == self.scope || self.is_at_home(class);
        let is_unknown = member.is_some_and(|member| member.info.result.is_variable) && self.typing == Typing::Inferred;
        let class = match unmet {
            Some(used) => input_of(used).class,
            None if is_nameable(value.class) => value.class,
            None => input_of(&uses[0]).class,
        };
        // The first user that takes it as an argument knows its name and its type arguments.
        let as_argument = uses.iter().find_map(|(user, position)| {
            let taker = catalog.member(steps[*user].member()?);
            let used = taker.info.parameters.get(position.checked_sub(usize::from(taker.has_receiver()))?)?;
            Some((&taker.inputs[*position], used))
        });
        let is_taken_as_is = as_argument.filter(|(input, used)| {
            uses.iter().all(|other| catalog.is_a(input.class, input_of(other).class))
                && !used.is_variable
                && input.class != OBJECT
        });
        let stub = member.and_then(|member| member.stub).map(|stub| &self.stubs[stub]);
        let mut class = class;
        let type_name = match (stub, is_taken_as_is, member) {
            _ if self.typing == Typing::Raw || !self.is_generic(class) => self.names.of(class),
            (Some(stub), ..) => stub.type_name(&mut self.names),
            (_, Some((input, used)), _) if value.adapts || unmet.is_some() => {
                class = input.class;
                self.names.form(&used.declared)
            }
            (.., Some(member))
                if unmet.is_none() && member.kind != Kind::Constructor && class == member.result && !value.adapts =>
            {
                self.names.form(&member.info.result.declared)
            }
            _ => {
                let bounds = catalog.class(class).info.iter().flat_map(|info| &info.type_parameters);
                let arguments: Vec<String> =
                    bounds.map(|bound| if value.adapts { format!("{{{bound}}}") } else { "?".into() }).collect();
                self.names.of(class) + &self.names.form(&format!("<{}>", arguments.join(", ")))
            }
        };
        let cast = if unmet.is_some() && !is_unknown { format!("({type_name}) ") } else { String::new() };
        let is_own_kind = catalog.class(class).origin != Origin::Jdk;
        let name = as_argument.filter(|_| !is_own_kind).map(|(input, _)| input.name.clone()).unwrap_or_default();
        let name = self.names.variable(&Input { name, ..Input::of(class) }, &mut self.sketch.variables);
        // A stub's methods may read it.
        let is_captured =
            uses.iter().any(|(user, _)| steps[*user].member().is_some_and(|id| catalog.member(id).stub.is_some()));
        let modifier = if is_captured && !self.dialect.has_lambdas { "final " } else { "" };
        let text = match value.text.strip_prefix(&format!("new {type_name} ")) {
            Some(elements) if member.is_none() => elements,
            _ => &value.text,
        };
        self.sketch.setup.push(format!("{modifier}{type_name} {name} = {cast}{text};"));
        Value { text: name, class, adapts: false }
    }

    /// A class of the package that the test will be in, unless the program says another.
    fn is_at_home(&self, class: ClassId) -> bool {
        let last = self
            .program
            .steps
            .last()
            .and_then(Step::member)
            .map(|id| self.catalog.class(self.catalog.member(id).owner));
        let home = last.map(|owner| Scope::Package(package_of(&owner.name).into()));
        self.scope == Scope::Anywhere && home.as_ref() == Some(&self.catalog.class(class).scope)
    }

    /// Declares a temporary file or folder, if that is what the step makes.
    fn scratch_file(&mut self, step: &Step) -> Option<Value> {
        let id = step.member()?;
        let (key, class) = (self.catalog.key(id), self.catalog.member(id).result);
        [library::SCRATCH_FILE, library::SCRATCH_ABSENT, library::SCRATCH_FOLDER]
            .contains(&key.as_str())
            .then_some(())?;
        let arguments: Vec<String> = step.arguments.iter().map(|argument| self.value(argument).text).collect();
        let wanted = if key == library::SCRATCH_FOLDER { "directory" } else { "file" };
        let name = self.names.variable(&Input { name: wanted.into(), ..Input::of(class) }, &mut self.sketch.variables);
        let file = self.names.of(class);
        self.sketch.setup.push(format!("{file} {name} = new {file}({}, {});", self.dialect.folder, arguments[0]));
        if key != library::SCRATCH_ABSENT {
            let files = self.names.top_level("java.nio.file.Files");
            self.sketch.setup.push(match arguments.get(1) {
                Some(content) if content != "new byte[0]" => format!("{files}.write({name}.toPath(), {content});"),
                Some(_) => format!("{files}.createFile({name}.toPath());"),
                None => format!("{files}.createDirectory({name}.toPath());"),
            });
        }
        self.sketch.uses_folder = true;
        Some(Value { text: name, class, adapts: false })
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
