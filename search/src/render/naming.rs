//! What a program can say towards its test's name.

use super::Renderer;
use crate::catalog::{Catalog, ClassId, Kind, Member, Origin, Scope, library};
use crate::mocks::Role;
use crate::program::{Argument, Program, Step};
use throwline_analysis::style::plain_noun;
use throwline_analysis::words::{camel, last_name};
use throwline_core::java::Type;
use throwline_core::literal::Literal;

impl Renderer<'_> {
    pub(super) fn note_words_for_name(&mut self) {
        let (catalog, program) = (self.catalog, self.program);
        let Some((last, set_up)) = program.steps.split_last() else { return };
        for (.., literal) in program.literals() {
            if let Literal::Text(text) = literal {
                self.sketch.texts.push(text.to_string());
            }
        }
        let mut failing = Vec::new();
        for step in set_up {
            let Some(member) = step.member().map(|id| catalog.member(id)) else { continue };
            let is_constructor = member.kind == Kind::Constructor;
            // What the throwing call is made on is no news.
            let makes_subject = is_constructor && program.last_receiver(catalog) == Some(member.owner);
            // Nearly every test of a class calls the same setters.
            if !makes_subject
                && !member.name.starts_with("get")
                && !["set", "with", "build", "create"].iter().any(|verb| member.name.starts_with(verb))
                && member.role == Role::Plain
                && catalog.class(member.owner).origin == Origin::Main
            {
                let word = if is_constructor { last_name(&catalog.class(member.owner).name) } else { &member.name };
                self.sketch.context.insert(0, word.to_owned());
            }
            let failed_future = |made: usize| {
                set_up.iter().any(|other| other.is(library::FAIL_FUTURE, catalog) && other.needs().next() == Some(made))
            };
            let failing_method = match &member.role {
                Role::Failure(method) => Some(method),
                Role::Answer(method) if step.needs().any(failed_future) => Some(method),
                _ => None,
            };
            if let Role::Answer(method) = &member.role
                && let Some((_, keys)) = method.name.split_once("By")
            {
                self.sketch.key = keys.split("And").next().and_then(|key| key.rsplit('_').next()).map(camel);
            }
            if let Some(method) = failing_method {
                // `nextThrowsWhenNextFails` would say nothing, and `GetRowFails` reads badly.
                let is_callee = last.member().is_some_and(|id| catalog.member(id).name == method.name);
                let names_class = is_callee || method.name.starts_with("get");
                failing.push(camel(if names_class {
                    last_name(&catalog.class(member.owner).name)
                } else {
                    &method.name
                }));
            } else if let Some(stub) = member.stub.map(|stub| &self.stubs[stub]).filter(|stub| stub.fails()) {
                let is_subject = last.receiver(catalog).is_some_and(|own| program.steps[own].action == step.action);
                failing.push(match stub.failing_method(catalog) {
                    // That the object under test fails is no news.
                    Some(method) if is_subject => camel(&catalog.member(method).name),
                    // A `StringReader` is extended only to make it fail late.
                    _ => last_name(&catalog.class(member.result).name).replace("StringReader", "Reader"),
                });
            }
        }
        let fails_future = |step: &Step| step.is(library::FAIL_FUTURE, catalog);
        if failing.is_empty() && set_up.iter().any(fails_future) {
            failing.push("Future".to_owned());
        }
        self.sketch.failing = the_only(failing);
        self.sketch.failure_class = set_up.iter().find_map(|step| match &step.arguments[..] {
            [_, Argument::Literal(Literal::Class(class))] if matches!(step.role(catalog), Role::Failure(_)) => {
                Some(last_name(class).to_owned())
            }
            [_, Argument::Result(failure)] if fails_future(step) => simple_name(program.steps[*failure].made?, catalog),
            _ => None,
        });
        let oddities_of_classes = self.names.samples().into_iter().filter_map(|sample| sample.oddity);
        self.sketch.odd_class = the_only(oddities_of_classes.map(str::to_owned).collect());
        if let Some(member) = last.member().map(|id| catalog.member(id)) {
            self.note_context_of_call(member);
            self.sketch.parameters = member.parameters().iter().map(|input| input.name.to_string()).collect();
            self.sketch.untrue = oddities(member, &last.arguments, |given| match given {
                Argument::Literal(literal) if *literal != Literal::Null => Some("Null"),
                _ => None,
            });
            self.sketch.constants =
                last.arguments.iter().filter_map(|given| constant_name(given, program, catalog)).collect();
            self.sketch.overload = difference_from_overloads(member, catalog);
            // Beside a text that says that it is at fault, a `null` is only an option left out.
            if last.arguments.iter().all(|given| marked_fault(given).is_none()) {
                let mut odd = oddities(member, &last.arguments, oddity);
                if last.needs().any(|made| is_empty_stream(&program.steps[made], catalog)) {
                    odd.push("StreamIsEmpty".to_owned());
                }
                self.sketch.odd_argument = the_only(odd);
            }
        }
        if let [stub] = set_up.iter().filter(|step| step.role(catalog).is_stub()).collect::<Vec<_>>()[..]
            && let (Role::Answer(method), Argument::Literal(Literal::Primitive(Type::Boolean, flag))) =
                (stub.role(catalog), &stub.arguments[1])
        {
            self.sketch.only_answer =
                Some(format!("{}Returns{}", camel(&method.name), if *flag == 0 { "False" } else { "True" }));
        }
        if let [stub] = set_up.iter().filter(|step| step.role(catalog).is_stub()).collect::<Vec<_>>()[..]
            && stub.arguments[1].step().is_some_and(|answer| program.steps[answer].is(library::OPTIONAL_EMPTY, catalog))
            && let [entity] = &stub.input(1, catalog).arguments[..]
            && catalog.class(entity.class).origin == Origin::Main
        {
            self.sketch.not_found =
                simple_name(entity.class, catalog).map(|name| name.trim_end_matches("Entity").to_owned());
        }
        let mut odd = Vec::new();
        for step in &program.steps {
            if let Some(member) = step.member().map(|id| catalog.member(id))
                && member.role == Role::Plain
                && catalog.class(member.owner).origin == Origin::Main
            {
                odd.extend(oddities(member, &step.arguments, |given| oddity(given).or(marked_fault(given))));
            }
        }
        // A `null` in the set-up may be there only for want of an object.
        self.sketch.odd_value =
            the_only(odd).filter(|words| !words.ends_with("Null") && !words.starts_with("Argument"));
    }

    fn note_context_of_call(&mut self, member: &Member) {
        let catalog = self.catalog;
        let simple_name = |class| simple_name(class, catalog);
        let mut literals = Vec::new();
        for (.., literal) in self.program.literals() {
            if let Literal::Class(name) = literal
                && !name.starts_with('[')
            {
                literals.push(last_name(name).to_owned());
            }
            // A text such as `PAYMENT_FAILED` most often chooses the branch.
            if let Literal::Text(text) = literal
                && text.len() > 3
                && text.chars().all(|letter| letter.is_ascii_uppercase() || letter == '_')
            {
                literals.push(text.to_string());
            }
        }
        let context = &mut self.sketch.context;
        context.splice(0..0, literals);
        context
            .extend(self.program.last_receiver(catalog).filter(|class| *class != member.owner).and_then(simple_name));
        // Nested classes share a test class, and often their methods' names.
        if catalog.class(member.owner).name.contains('$') {
            context.extend(simple_name(member.owner));
        }
        context.extend(member.parameters().iter().filter_map(|input| simple_name(input.class)));
    }
}

/// The name of the constant that an argument is, or a text that looks like one.
fn constant_name(given: &Argument, program: &Program, catalog: &Catalog) -> Option<String> {
    let name = match given {
        Argument::Literal(Literal::Text(text)) => &**text,
        Argument::Result(made) => &catalog.member(program.steps[*made].member()?).name,
        Argument::Literal(_) => return None,
    };
    let is_constant = name.len() > 2 && name.chars().all(|letter| letter.is_ascii_uppercase() || letter == '_');
    if is_constant { Some(name.to_owned()) } else { None }
}

fn simple_name(class: ClassId, catalog: &Catalog) -> Option<String> {
    let canonical = catalog.class(class).info.as_ref()?.canonical.as_ref()?;
    Some(last_name(canonical).replace("[]", "Array"))
}

/// A method is known by the type in which it differs from an overload of its length, or else by the parameter that a
/// shorter one lacks. The shortest needs no word.
fn difference_from_overloads(member: &Member, catalog: &Catalog) -> Option<String> {
    let mut overloads: Vec<&Member> =
        catalog.class(member.owner).members.iter().map(|id| catalog.member(*id)).collect();
    overloads.retain(|other| {
        (&other.name, other.kind) == (&member.name, member.kind)
            && other.info.key != member.info.key
            && other.scope != Scope::Nowhere
    });
    let own = member.parameters();
    let differs = |at: &usize| {
        let mut of_same_length =
            overloads.iter().map(|other| other.parameters()).filter(|theirs| theirs.len() == own.len());
        of_same_length.any(|theirs| theirs[*at].class != own[*at].class)
    };
    if let Some(at) = (0..own.len()).find(differs) {
        return simple_name(own[at].class, catalog);
    }
    let shorter = overloads.iter().map(|other| other.parameters()).filter(|theirs| theirs.len() < own.len());
    let shorter = shorter.max_by_key(|theirs| theirs.len())?;
    let extra = own.iter().find(|input| shorter.iter().all(|theirs| theirs.name != input.name))?;
    if extra.name.len() > 2 {
        Some(plain_noun(&extra.name)).filter(|noun| !noun.is_empty())
    } else {
        simple_name(extra.class, catalog)
    }
}

/// Each argument for which `quality` has a word, as in `NameIsEmpty`.
fn oddities(member: &Member, arguments: &[Argument], quality: fn(&Argument) -> Option<&'static str>) -> Vec<String> {
    let mut odd = Vec::new();
    for (input, given) in member.inputs.iter().zip(arguments) {
        let noun = Some(plain_noun(&input.name)).filter(|noun| noun.len() > 2).unwrap_or("Argument".to_owned());
        odd.extend(quality(given).map(|quality| format!("{noun}Is{quality}")));
    }
    odd
}

fn is_empty_stream(step: &Step, catalog: &Catalog) -> bool {
    &*catalog.class(step.static_type(catalog)).name == "java.io.ByteArrayInputStream"
        && matches!(&step.arguments[..], [Argument::Literal(Literal::Bytes(bytes))] if bytes.is_empty())
}

fn marked_fault(argument: &Argument) -> Option<&'static str> {
    match argument {
        Argument::Literal(Literal::Text(text)) if text.starts_with("invalid") => Some("Invalid"),
        Argument::Literal(Literal::Text(text)) if text.starts_with("unknown") || text.ends_with(".DoesNotExist") => {
            Some("Unknown")
        }
        _ => None,
    }
}

/// Shrinking has made every argument ordinary that can be, so one that is not is the reason for the throw.
fn oddity(argument: &Argument) -> Option<&'static str> {
    match argument {
        Argument::Literal(Literal::Null) => Some("Null"),
        Argument::Literal(Literal::Text(text)) if text.is_empty() => Some("Empty"),
        Argument::Literal(Literal::Text(text)) if text.trim().is_empty() => Some("Blank"),
        // Any other negative number is a code or a limit, and its sign is beside the point.
        Argument::Literal(literal) if literal.as_integer() == Some(-1) => Some("Negative"),
        _ => None,
    }
}

fn the_only(mut words: Vec<String>) -> Option<String> {
    if words.len() == 1 { words.pop() } else { None }
}
