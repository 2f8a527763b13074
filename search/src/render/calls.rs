//! One step as a Java expression, with the casts that select its overload and no others.

use super::{MAX_INLINE_CHARS, Renderer, Typing, Value};
use crate::catalog::{
    BYTES, CLASS, Catalog, ClassId, Input, Kind, Member, Origin, STRING, Scope, VOID, library, package_of,
};
use crate::mocks::Role;
use crate::program::{Action, Argument, Step};
use throwline_core::index::Access;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

const LINE_CHARS: usize = 80;
const MAX_COUNTED: usize = 5;

pub(super) fn is_written_as_constant(step: &Step, catalog: &Catalog) -> bool {
    step.member().is_some_and(|id| catalog.member(id).is_constant()) || number_constant(step, catalog).is_some()
}

/// `ZERO` or `ONE`, if the step makes that `BigDecimal` or `BigInteger`.
fn number_constant(step: &Step, catalog: &Catalog) -> Option<&'static str> {
    let maker = catalog.member(step.member()?);
    let [Argument::Literal(number)] = &step.arguments[..] else { return None };
    let is_maker = maker.kind == Kind::Constructor || maker.name == "valueOf";
    if !is_maker || !catalog.class(maker.owner).name.starts_with("java.math.Big") {
        return None;
    }
    // `0.0` has another scale, and so is not equal to the constant.
    match number.source()?.as_str() {
        "0" | "0L" | "\"0\"" => Some("ZERO"),
        "1" | "1L" | "\"1\"" => Some("ONE"),
        _ => None,
    }
}

impl<'a> Renderer<'a> {
    pub(super) fn expression(&mut self, at: usize) -> Value {
        let (catalog, step) = (self.catalog, &self.program.steps[at]);
        let mut values: Vec<Value> = step.arguments.iter().map(|argument| self.value(argument)).collect();
        let member = match step.action {
            Action::Use(id) => catalog.member(id),
            Action::Array(class) => return self.array(at, class, values),
        };
        if let Some(special) = self.special(at, member, &values) {
            return special;
        }
        if let Some(name) = number_constant(step, catalog) {
            return Value {
                text: format!("{}.{name}", self.names.of(member.result)),
                class: member.result,
                adapts: false,
            };
        }
        if let Some(file) = step.receiver(catalog).filter(|file| self.only_names_path(*file)) {
            let name = self.value(&self.program.steps[file].arguments[0]).text;
            let text = format!("{}.get({name})", self.names.top_level("java.nio.file.Paths"));
            return Value { text, class: member.result, adapts: false };
        }
        if let Some(stub) = member.stub {
            let in_scope = if self.dialect.has_lambdas { Some(&self.sketch.variables) } else { None };
            let given: Vec<&str> = values.iter().map(|value| value.text.as_str()).collect();
            let text = self.stubs[stub].source(&mut self.names, &given.join(", "), in_scope);
            return Value { text, class: member.result, adapts: false };
        }

        let receiver = if member.has_receiver() { Some(values.remove(0)) } else { None };
        if member.kind == Kind::Constructor {
            return self.construction(at, member, receiver, values);
        }
        let seen = receiver.as_ref().and_then(|receiver| self.declaration_in(receiver.class, member)).unwrap_or(member);
        // A subclass in another package does not inherit what is private to the package.
        let inherits = |class: &ClassId| {
            let package = |id: ClassId| package_of(&catalog.class(id).name);
            catalog.is_a(*class, seen.owner)
                && (seen.info.access != Access::Package
                    || seen.role != Role::Plain
                    || package(*class) == package(seen.owner))
        };
        let searched = receiver.as_ref().map(|receiver| receiver.class).filter(inherits);
        let result = self.result_on_receiver(step, seen).unwrap_or(seen.result);
        let list = self.arguments(at, seen, searched.unwrap_or(seen.owner), values);
        let owner = match receiver {
            Some(receiver) if searched.is_some() => receiver.text,
            Some(receiver) => format!("(({}) {})", self.wildcarded(seen.owner), receiver.text),
            None => self.names.of(member.owner),
        };
        let text = match member.kind {
            _ if member.role == Role::Helper => format!("{}({list})", member.name),
            // A test's own lookup sees what the public one does, even in a module that does not export the test's classes.
            _ if self.typing == Typing::Solved && step.member() == catalog.member_named(library::PUBLIC_LOOKUP) => {
                format!("{owner}.lookup()")
            }
            Kind::Method | Kind::Constructor => format!("{owner}.{}({list})", member.name),
            Kind::Read => format!("{owner}.{}", member.name),
            Kind::Write => format!("{owner}.{} = {list}", member.name),
        };
        // As in `Mono.empty()`, its use may decide the type argument.
        let is_librarys_factory = catalog.class(member.owner).origin == Origin::Library
            && !member.has_receiver()
            && !member.info.type_parameters.is_empty();
        let is_generic_factory = self.is_jdk_container(step) || (is_librarys_factory && self.is_generic(member.result));
        Value { text, class: result, adapts: is_generic_factory }
    }

    /// Whether step `at` is the `new File(name)` of `new File(name).toPath()`, which a person writes as `Paths.get(name)`.
    pub(super) fn only_names_path(&self, at: usize) -> bool {
        let is = |at: usize, key: &str| self.program.steps[at].is(key, self.catalog);
        is(at, library::NEW_FILE) && matches!(self.program.uses(at)[..], [(user, _)] if is(user, library::TO_PATH))
    }

    /// The class that javac gives a result which some declaration of the method has as a type variable of its receiver.
    fn result_on_receiver(&self, step: &Step, member: &Member) -> Option<ClassId> {
        let (catalog, types) = (self.catalog, self.types.as_ref()?);
        let receiver = step.receiver(catalog)?;
        let members = catalog.lineage(self.values[receiver].class).flat_map(|owner| &catalog.class(owner).members);
        let declarations = members.map(|id| catalog.member(*id)).filter(|other| other.info.key == member.info.key);
        let mut results = declarations.filter_map(|other| types.result_on(receiver, other));
        let made = step.made?;
        results.find(|class| catalog.is_a(made, *class) && *class != member.result && !self.is_generic(*class))
    }

    /// `outer` is the object that an inner class is made in.
    fn construction(&mut self, at: usize, member: &Member, outer: Option<Value>, values: Vec<Value>) -> Value {
        let list = self.arguments(at, member, member.owner, values);
        let has_diamond = self.is_generic(member.owner);
        let diamond = if has_diamond { "<>" } else { "" };
        let name = self.names.of(member.owner);
        let text = match outer {
            Some(outer) => {
                let simple = name.rsplit('.').next().unwrap_or_default();
                format!("{}.new {simple}{diamond}({list})", outer.text)
            }
            None if self.needs_subclass(member.owner) => {
                return Value {
                    text: format!("new {}({list})", self.subclass(member)),
                    class: member.owner,
                    adapts: false,
                };
            }
            None => format!("new {name}{diamond}({list})"),
        };
        Value { text, class: member.owner, adapts: has_diamond }
    }

    /// No type argument but a subclass fits a class such as `Node<N extends Node<N>>`.
    pub(super) fn needs_subclass(&self, class: ClassId) -> bool {
        let info = self.catalog.class(class).info.as_ref();
        self.typing == Typing::Solved && info.is_some_and(|info| info.is_self_bounded && !info.is_final)
    }

    pub(super) fn subclass_name(&self, class: ClassId) -> String {
        format!("Sample{}", self.catalog.class(class).name.rsplit(['.', '$']).next().unwrap_or_default())
    }

    /// Declares a local subclass with this constructor, unless the test has one, and gives its name.
    fn subclass(&mut self, constructor: &Member) -> String {
        let name = self.subclass_name(constructor.owner);
        if !self.sketch.variables.insert(name.clone()) {
            return name;
        }
        let (mut taken, mut parameters, mut arguments) = (Default::default(), Vec::new(), Vec::new());
        for (input, used) in constructor.inputs.iter().zip(&constructor.info.parameters) {
            let variable = self.names.variable(input, &mut taken);
            let is_own_type = used.is_variable && input.class == constructor.owner;
            let declared = if is_own_type { name.clone() } else { self.names.form(&used.declared) };
            parameters.push(format!("{declared} {variable}"));
            arguments.push(variable);
        }
        let body = if parameters.is_empty() {
            " ".to_owned()
        } else {
            format!("\n    {name}({}) {{\n        super({});\n    }}\n", parameters.join(", "), arguments.join(", "))
        };
        let parent = self.names.of(constructor.owner);
        self.sketch.setup.push(format!("class {name} extends {parent}<{name}> {{{body}}}"));
        name
    }

    fn array(&mut self, at: usize, class: ClassId, elements: Vec<Value>) -> Value {
        let element = self.catalog.class(class).element.unwrap_or(class);
        let list = elements.into_iter().map(|value| self.converted(value, element)).collect::<Vec<_>>().join(", ");
        let text = match self.program.uses(at)[..] {
            [(user, position)] if self.spreads(user, position) && !list.contains('\n') => list,
            _ if list.is_empty() && element != CLASS && self.catalog.class(element).element.is_none() => {
                format!("new {}[0]", self.names.of(element))
            }
            _ => format!("new {} {{{list}}}", self.names.of(class)),
        };
        Value { text, class, adapts: false }
    }

    /// Whether an argument is an array that can be written as variable arguments.
    pub(super) fn spreads(&self, user: usize, position: usize) -> bool {
        let step = &self.program.steps[user];
        let Some(member) = step.member().map(|id| self.catalog.member(id)) else { return false };
        let Some(array) = step.arguments[position].step().map(|array| &self.program.steps[array]) else { return false };
        let is_lone_reference =
            matches!(array.arguments[..], [Argument::Literal(Literal::Null | Literal::Bytes(_) | Literal::Chars(_))]);
        member.info.is_varargs
            && position + 1 == step.arguments.len()
            && matches!(array.action, Action::Array(_))
            && !is_lone_reference
            && self.typing != Typing::Cast
    }

    /// The declaration of `member` that javac finds on a receiver of static type `class`.
    pub(super) fn declaration_in(&self, class: ClassId, member: &Member) -> Option<&'a Member> {
        let catalog = self.catalog;
        let members = catalog.lineage(class).flat_map(|owner| &catalog.class(owner).members);
        // A field of the test's class may have a generic type, whose method has variables where the override has classes.
        let is_generic_form = |other: &Member| {
            let pairs = || other.parameters().iter().zip(member.parameters()).zip(&other.info.parameters);
            self.typing == Typing::Solved
                && !catalog.is_a(class, member.owner)
                && (&other.name, other.inputs.len()) == (&member.name, member.inputs.len())
                && pairs().all(|((theirs, own), used)| theirs.class == own.class || used.is_variable)
        };
        members.map(|id| catalog.member(*id)).find(|other| {
            (other.info.key == member.info.key || is_generic_form(other))
                && other.has_receiver()
                && (other.info.access > Access::Package
                    || package_of(&catalog.class(other.owner).name) == package_of(&catalog.class(class).name))
        })
    }

    /// Whether a value of static type `class` serves as the receiver of `user` without a cast.
    pub(super) fn finds(&self, class: ClassId, user: &Step, position: usize) -> bool {
        let member =
            user.member().map(|id| self.catalog.member(id)).filter(|member| position == 0 && member.has_receiver());
        member.is_some_and(|member| self.declaration_in(class, member).is_some())
    }

    fn arguments(&mut self, at: usize, member: &Member, searched: ClassId, values: Vec<Value>) -> String {
        let catalog = self.catalog;
        let accepts = |input: &Input, value: &Value| match (value.class, catalog.class(input.class)) {
            (VOID, class) => !class.is_primitive,
            // A primitive that fits exactly is chosen before any boxing or widening.
            (own, _) if catalog.class(own).is_primitive => own == input.class,
            (own, _) => catalog.is_a(own, input.class),
        };
        let is_rival = |other: &&Member| {
            let pairs = || other.parameters().iter().zip(member.parameters()).zip(&values);
            other.name == member.name
                && (other.kind != Kind::Constructor || other.owner == member.owner)
                && other.parameters().len() == values.len()
                && other.scope != Scope::Nowhere
                && pairs().all(|((theirs, ours), value)| theirs.class == ours.class || accepts(theirs, value))
                && !pairs().all(|((theirs, ours), _)| catalog.is_a(ours.class, theirs.class))
        };
        let members = catalog.lineage(searched).flat_map(|owner| &catalog.class(owner).members);
        let rivals: Vec<&Member> = members.map(|id| catalog.member(*id)).filter(is_rival).collect();

        let offset = usize::from(member.has_receiver());
        let mut texts = Vec::new();
        for (position, (value, input)) in values.iter().zip(member.parameters()).enumerate() {
            let is_contested = rivals.iter().any(|rival| rival.parameters()[position].class != input.class);
            let is_null_for_many = value.class == VOID && member.info.is_varargs && position + 1 == values.len();
            let declared = &member.info.parameters[position].declared;
            let text = if self.spreads(at, position + offset) {
                value.text.clone()
            } else if value.class == VOID
                && member.info.parameters[position].is_variable
                && self.typing == Typing::Loose
            {
                // The receiver may bind the variable to a class that the cast would not fit.
                value.text.clone()
            } else if (is_contested && value.class != input.class) || is_null_for_many {
                let is_variable = member.info.parameters[position].is_variable;
                let type_name = if is_variable { self.wildcarded(input.class) } else { self.names.form(declared) };
                let needs_brackets = value.text.starts_with('-');
                if needs_brackets {
                    format!("({type_name}) ({})", value.text)
                } else {
                    format!("({type_name}) {}", value.text)
                }
            } else {
                self.converted(value.clone(), input.class)
            };
            let is_literal = matches!(self.program.steps[at].arguments[position + offset], Argument::Literal(_));
            let is_bulky =
                text.len() > MAX_INLINE_CHARS || text.contains(".getBytes(") && at + 1 == self.program.steps.len();
            texts.push(if is_literal && is_bulky && [STRING, BYTES].contains(&value.class) && !is_contested {
                let name =
                    if catalog.class(member.owner).origin == Origin::Main { input.name.clone() } else { "".into() };
                let name = self.names.variable(&Input { name, ..Input::of(value.class) }, &mut self.sketch.variables);
                let type_name = self.names.of(value.class);
                self.sketch
                    .setup
                    .push(format!("{type_name} {name} = {};", text.strip_prefix("new byte[] ").unwrap_or(&text)));
                name
            } else {
                text
            });
        }
        texts.retain(|text| !text.is_empty());
        texts.join(", ")
    }

    fn converted(&mut self, value: Value, wanted: ClassId) -> String {
        if value.class == VOID || self.catalog.is_a(value.class, wanted) {
            return value.text;
        }
        format!("({}) {}", self.wildcarded(wanted), value.text)
    }

    fn wildcarded(&mut self, class: ClassId) -> String {
        let count = self.catalog.class(class).info.as_ref().map_or(0, |info| info.type_parameters.len());
        let arguments = if count == 0 { String::new() } else { format!("<{}>", vec!["?"; count].join(", ")) };
        self.names.of(class) + &arguments
    }

    pub(super) fn literal(&mut self, literal: &Literal) -> String {
        match literal {
            // Nobody should have to count the letters of a text whose length is the point.
            Literal::Text(text)
                if self.dialect.has_repeat && text.len() > MAX_COUNTED && text.bytes().all(|byte| byte == b'a') =>
            {
                format!("\"a\".repeat({})", text.len())
            }
            Literal::Text(text)
                if self.dialect.has_lambdas && text.len() > LINE_CHARS && text.bytes().all(|byte| byte == b'a') =>
            {
                self.names.form(&format!("String.join(\"\", {{java.util.Collections}}.nCopies({}, \"a\"))", text.len()))
            }
            Literal::Text(text) => quoted(text),
            Literal::Class(name) => self.names.form(&format!("{{{name}}}.class")),
            Literal::Chars(text) if text.is_empty() => "new char[0]".into(),
            Literal::Chars(text) => format!("{}.toCharArray()", as_receiver(text)),
            Literal::Bytes(bytes) if bytes.iter().all(|byte| *byte == 0) => format!("new byte[{}]", bytes.len()),
            Literal::Bytes(bytes) => match str::from_utf8(bytes) {
                Ok(text) if text.bytes().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()) => {
                    format!(
                        "{}.getBytes({}.UTF_8)",
                        as_receiver(text),
                        self.names.top_level("java.nio.charset.StandardCharsets")
                    )
                }
                _ => byte_array(bytes),
            },
            // Such a byte is a code or a mask, which people write in hex.
            Literal::Primitive(Type::Byte, value @ ..-1) => format!("(byte) {:#04x}", *value as u8),
            other => other.source().unwrap_or_default(),
        }
    }
}

/// A long text is split over lines.
fn quoted(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    let quote = |piece: &[char]| Literal::Text(piece.iter().collect::<String>().into()).source().unwrap_or_default();
    if characters.len() <= LINE_CHARS {
        return quote(&characters);
    }
    characters.chunks(LINE_CHARS - 10).map(quote).collect::<Vec<_>>().join("\n        + ")
}

/// A call on a text that is split would take only its last piece.
fn as_receiver(text: &str) -> String {
    let source = quoted(text);
    if source.contains('\n') { format!("({source})") } else { source }
}

fn byte_array(bytes: &[u8]) -> String {
    let is_mostly_text = 2 * bytes.iter().filter(|byte| byte.is_ascii_graphic()).count() >= bytes.len();
    let written = |byte: &u8| match byte {
        b'!'..=b'~' if is_mostly_text => Literal::number(&Type::Char, (*byte).into()).source().unwrap_or_default(),
        0..10 => byte.to_string(),
        10..128 => format!("{byte:#04x}"),
        _ => format!("(byte) {byte:#04x}"),
    };
    let lines: Vec<String> =
        bytes.chunks(12).map(|line| line.iter().map(written).collect::<Vec<_>>().join(", ")).collect();
    match lines.as_slice() {
        [only] => format!("new byte[] {{{only}}}"),
        _ => format!("new byte[] {{\n    {}\n}}", lines.join(",\n    ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_on_a_long_text_takes_all_of_it() {
        assert_eq!(as_receiver("short"), "\"short\"");
        let long = as_receiver(&"ab".repeat(LINE_CHARS));
        assert!(long.starts_with("(\"ab") && long.ends_with("ab\")"), "{long}");
    }
}
