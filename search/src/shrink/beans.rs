//! Gives a winner's beans the values that a person would set. Shrinking leaves them empty, and a test of an empty request
//! could fail for many reasons.

mod defaults;
mod helpers;

pub use defaults::{set_state_directly, state_deciding_defaults, state_settings};

use super::Judge;
use super::plain_values::{Ordinary, values};
use crate::catalog::{Catalog, ClassId, Kind, MemberId, Origin, STRING};
use crate::goal::PropertyRead;
use crate::mocks::{Role, has_any};
use crate::program::{Argument, Program, Step};
use crate::values::ordinary;
use throwline_analysis::words::{capitalized, decapitalized, is_among, last_name, words_of};
use throwline_core::Result;
use throwline_core::literal::Literal;

/// More would bury what the test is about.
const MAX_PROPERTIES: usize = 5;
/// A request that lacks a required value would never get to the code, so those may go further.
const MAX_REQUIRED_PROPERTIES: usize = 8;
const MAX_NEW_PROPERTIES_IN_TEST: usize = 10;
/// For a bean of which nothing is read or required.
const IDENTIFYING: [&str; 5] = ["id", "name", "title", "username", "email"];
const MAX_IDENTIFYING: usize = 2;
/// A database or a framework sets these, and no test of a throw does.
const OF_AUDITS: &str = "created modified updated version";
/// Bean Validation refuses a bean that lacks a field with one of these.
const REQUIRING: [&str; 7] = ["DecimalMin", "Min", "NonNull", "NotBlank", "NotEmpty", "NotNull", "Positive"];

/// An object of the project that takes its values from setters, or from a builder's.
struct Bean {
    class: ClassId,
    /// The step whose result has the setters.
    holder: usize,
    /// The `build()` that makes the bean, if the holder is a builder.
    build: Option<usize>,
}

#[derive(Clone)]
struct Property {
    name: String,
    setter: MemberId,
}

/// Sets what the code `reads` and what validation requires, wherever the test still fires its throw.
pub fn fill_beans(mut program: Program, reads: &[PropertyRead], judge: &mut dyn Judge) -> Result<Program> {
    program = helpers::with_helpers(program, judge)?;
    let mut added = 0;
    for number in 0..beans(&program, judge.catalog()).len() {
        let catalog = judge.catalog();
        let Some(bean) = beans(&program, catalog).into_iter().nth(number) else { break };
        for Property { name, setter } in properties_to_set(&program, &bean, reads, catalog) {
            if added == MAX_NEW_PROPERTIES_IN_TEST {
                return Ok(program);
            }
            // Each new setter moves the steps.
            let Some(bean) = beans(&program, judge.catalog()).into_iter().nth(number) else { break };
            // A default is as ordinary as a value can be.
            if let Some(asking) = asking_for(&name, &program, &bean, judge.catalog())
                && !judge.gives_nothing(asking)?
            {
                continue;
            }
            for longer in with_each_value(&program, &bean, setter, judge.catalog()) {
                if let Some(won) = judge.still_wins_whole(longer)? {
                    (program, added) = (won, added + 1);
                    break;
                }
            }
        }
    }
    Ok(program)
}

/// Those that the test passes to something. The object under test is none.
fn beans(program: &Program, catalog: &Catalog) -> Vec<Bean> {
    let mut beans = Vec::new();
    for (at, step) in program.steps.iter().enumerate() {
        let Some(maker) = step.member().map(|id| catalog.member(id)) else { continue };
        let class = catalog.class(maker.result);
        // Options are there to be left unset.
        if class.origin != Origin::Main
            || class.name.ends_with("Options")
            || catalog.is_exception(maker.result)
            || first_taker(program, at, catalog).is_none()
        {
            continue;
        }
        if step.member() == catalog.plain_constructor(maker.result) {
            beans.push(Bean { class: maker.result, holder: at, build: None });
        } else if maker.name == "build"
            && let [Argument::Result(builder)] = step.arguments[..]
        {
            beans.push(Bean { class: maker.result, holder: builder, build: Some(at) });
        }
    }
    beans
}

/// The first step that has this result as an argument, and not as its receiver.
fn first_taker(program: &Program, result: usize, catalog: &Catalog) -> Option<usize> {
    program.steps.iter().position(|step| {
        let parameters = &step.arguments[usize::from(step.has_receiver(catalog))..];
        *step.role(catalog) != Role::Injection && parameters.contains(&Argument::Result(result))
    })
}

/// Whether the last step takes this result, or something that was made from it.
fn is_passed_to_last_call(program: &Program, result: usize) -> bool {
    let mut holders = vec![result];
    for (at, step) in program.steps.iter().enumerate() {
        if step.needs().any(|needed| holders.contains(&needed)) {
            holders.push(at);
        }
    }
    holders.contains(&(program.steps.len() - 1))
}

/// The id comes first, as a person would write it, and then the others in the order in which the code reads them.
fn properties_to_set(program: &Program, bean: &Bean, reads: &[PropertyRead], catalog: &Catalog) -> Vec<Property> {
    let mut unset = unset_properties(program, bean, catalog);
    unset.retain(|property| !values(&catalog.member(property.setter).inputs[1], catalog).is_empty());
    let called = calls_on_bean(program, bean, catalog);

    // What a mock answers passes no validation, and what is copied from it after the throw does not matter.
    let is_argument = is_passed_to_last_call(program, bean.build.unwrap_or(bean.holder));
    let is_own =
        |read: &&PropertyRead| catalog.class_of_type(&read.owner).is_some_and(|owner| catalog.is_a(bean.class, owner));
    let mut wanted: Vec<&str> = Vec::new();
    for read in reads.iter().filter(is_own).filter(|read| read.is_checked || read.name == "id") {
        wanted.push(&read.name);
    }
    let mut required: Vec<&str> = Vec::new();
    for property in unset.iter().filter(|_| is_argument) {
        let field = field_named(bean.class, &property.name, catalog);
        if field.is_some_and(|field| has_any(&catalog.member(field).info.annotations, &REQUIRING))
            || ordinary::is_repeated_password(&property.name)
        {
            required.push(&property.name);
        }
    }
    wanted.extend(&required);
    for read in reads.iter().filter(is_own).filter(|_| is_argument) {
        if !is_of_audit(&read.name) {
            wanted.push(&read.name);
        }
    }
    let is_unset = |name: &&str| unset.iter().any(|property| property.name == *name);
    if called.is_empty() && !wanted.iter().any(is_unset) {
        wanted.extend(IDENTIFYING.into_iter().filter(is_unset).take(MAX_IDENTIFYING));
        if !wanted.iter().any(is_unset) {
            let names = unset.iter().map(|property| property.name.as_str());
            wanted.extend(names.filter(|name| ordinary::is_counted(name)).take(MAX_IDENTIFYING));
        }
    }

    // The code may look something up by an id, so those must not be crowded out.
    wanted.sort_by_key(|name| words_of(name).last().is_none_or(|word| word != "id"));
    let mut chosen: Vec<&str> = Vec::new();
    for name in wanted.into_iter().filter(is_unset) {
        let limit = if required.contains(&name) { MAX_REQUIRED_PROPERTIES } else { MAX_PROPERTIES };
        if !chosen.contains(&name) && called.len() + chosen.len() < limit {
            chosen.push(name);
        }
    }
    chosen.sort_by_key(|name| (*name != "id", reads.iter().position(|read| read.name == *name).unwrap_or(usize::MAX)));
    chosen.into_iter().filter_map(|name| unset.iter().find(|property| property.name == name).cloned()).collect()
}

fn is_of_audit(property: &str) -> bool {
    words_of(property).iter().any(|word| is_among(OF_AUDITS, word))
}

/// Those that the test could set, and does not.
fn unset_properties(program: &Program, bean: &Bean, catalog: &Catalog) -> Vec<Property> {
    let scope = program.scope(catalog);
    let mut unset = simple_properties(program.steps[bean.holder].static_type(catalog), bean, catalog);
    unset.retain(|property| scope.and(&catalog.member(property.setter).scope) == scope);
    let called = calls_on_bean(program, bean, catalog);
    unset.retain(|property| !called.iter().any(|at| program.steps[*at].member() == Some(property.setter)));
    unset
}

/// Those that have a field and a setter.
fn simple_properties(holder: ClassId, bean: &Bean, catalog: &Catalog) -> Vec<Property> {
    let mut properties = Vec::new();
    for setter in catalog.calls_on(holder).iter() {
        let member = catalog.member(*setter);
        let [_, _] = &member.inputs[..] else { continue };
        let is_chained = member.result == member.owner;
        let name = match (member.name.strip_prefix("set"), bean.build) {
            (_, Some(_)) if !is_chained => continue,
            (Some(rest), _) if rest.starts_with(char::is_uppercase) => decapitalized(rest),
            (_, Some(_)) => member.name.clone(),
            (_, None) => continue,
        };
        // `setPluginVersion(String version)` sets the field `version`.
        let parameter = &*member.inputs[1].name;
        let is_longer = field_named(bean.class, &name, catalog).is_none() && name.ends_with(&capitalized(parameter));
        let name = if is_longer { parameter.to_owned() } else { name };
        let has_field = field_named(bean.class, &name, catalog).is_some();
        if member.kind == Kind::Method && !member.info.is_deprecated && has_field {
            properties.push(Property { name, setter: *setter });
        }
    }
    properties
}

pub(super) fn field_named(class: ClassId, name: &str, catalog: &Catalog) -> Option<MemberId> {
    let mut members = catalog.lineage(class).flat_map(|owner| &catalog.class(owner).members).copied();
    members.find(|id| catalog.member(*id).kind == Kind::Read && catalog.member(*id).name == name)
}

/// The steps that set the bean up.
fn calls_on_bean(program: &Program, bean: &Bean, catalog: &Catalog) -> Vec<usize> {
    let receiver_of = |at: usize| program.steps[at].receiver(catalog);
    // The links of a builder's chain all stand for one object.
    let start_of = |at: usize| std::iter::successors(Some(at), |link| receiver_of(*link)).last();
    let end = bean.build.or(first_taker(program, bean.holder, catalog)).unwrap_or(0);
    (0..end).filter(|at| receiver_of(*at).is_some() && start_of(*at) == start_of(bean.holder)).collect()
}

/// The bean as it is set up, and a call of its getter for `property`.
fn asking_for(property: &str, program: &Program, bean: &Bean, catalog: &Catalog) -> Option<Program> {
    let named =
        |verb| catalog.member_named(&format!("{}#{verb}{}()", catalog.class(bean.class).name, capitalized(property)));
    let getter = named("get").or_else(|| named("is"))?;
    let made = bean.build.unwrap_or(bean.holder);
    let mut steps = program.steps[..first_taker(program, made, catalog)?].to_vec();
    steps.push(Step::of(getter, vec![Argument::Result(made)]));
    Some(Program { steps })
}

/// `program` with one more call on the bean, once for each value that it could take.
fn with_each_value(program: &Program, bean: &Bean, setter: MemberId, catalog: &Catalog) -> Vec<Program> {
    let input = &catalog.member(setter).inputs[1];
    let own_id =
        if &*input.name == "id" && input.class == STRING { Some(id_of(bean.class, program, catalog)) } else { None };
    let mut all: Vec<Ordinary> = own_id.map(Ordinary::Literal).into_iter().chain(values(input, catalog)).collect();
    // Two users with one address would look like the same.
    let is_taken = |literal: &Literal| {
        let is_rival = |step: usize| &*input.name == "email" || program.steps[step].member() == Some(setter);
        program.literals().any(|(step, _, other)| other == literal && is_rival(step))
    };
    if is_among("email id", &input.name) {
        all.sort_by_key(|value| matches!(value, Ordinary::Literal(literal) if is_taken(literal)));
    }
    all.into_iter().map(|value| with_value(program, bean, setter, value, catalog)).collect()
}

fn with_value(program: &Program, bean: &Bean, setter: MemberId, value: Ordinary, catalog: &Catalog) -> Program {
    let last_call = calls_on_bean(program, bean, catalog).pop();
    let at = bean.build.unwrap_or(last_call.unwrap_or(bean.holder) + 1);
    let (mut steps, argument) = match value {
        Ordinary::Literal(literal) => (Vec::new(), Argument::Literal(literal)),
        Ordinary::Made(step) => (vec![step], Argument::Result(at)),
    };
    steps.push(Step::of(setter, vec![Argument::Result(bean.holder), argument]));
    let after = at + steps.len();
    let longer = program.with_steps_at(at, steps);
    if bean.build.is_some() { longer.with(after, 0, Argument::Result(after - 1)) } else { longer }
}

/// The text by which the program asks for such an entity, or would: `"orderId"` for an `Order`.
fn id_of(class: ClassId, program: &Program, catalog: &Catalog) -> Literal {
    let entity = decapitalized(last_name(&catalog.class(class).name));
    let names_entity = |text: &str| text.strip_suffix("Id").is_some_and(|stem| entity.starts_with(stem));
    let mut literals = program.literals().map(|(.., literal)| literal);
    let asked = literals.find(|literal| matches!(literal, Literal::Text(text) if names_entity(text)));
    asked.cloned().unwrap_or(Literal::Text(format!("{}Id", entity.trim_end_matches("Entity")).into()))
}
