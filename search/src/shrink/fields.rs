//! A test reads best if it uses what its class has set up, and makes only what is particular to it.

use super::ids::thing_of;
use super::telling::is_marked;
use super::{Judge, Variant, improved};
use crate::catalog::{Catalog, Kind, Member, MemberId, OBJECT, Origin, STRING};
use crate::mocks::Role;
use crate::pool::Pool;
use crate::program::{Action, Argument, Program, Step};
use crate::values::ordinary;
use crate::win::Win;
use throwline_analysis::words::{is_among, last_name, without_impl, words_of};
use throwline_core::Result;
use throwline_core::literal::Literal;

/// These words in a field's name say nothing of what it holds.
const FILLERS: &str = "a any default dummy example fake mock my sample some test the this valid";
/// A field or a helper with one of these holds what a test of something else needs.
const SPECIAL: &str = "admin another bad blank cancelled completed custom deleted empty encoded encrypted hashed expected expired illegal invalid long missing new non not \
    null old other second short third unknown update updated wrong";

/// Each object in turn gives way to each field of the test's class that could hold it.
pub fn field_for_object(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let mut pairs = Vec::new();
    for (field, is_static) in fields_at_hand(program, catalog) {
        // A field that the test uses already has its part in it.
        if program.steps.iter().any(|other| other.member() == Some(field)) {
            continue;
        }
        for (at, step) in program.steps.iter().enumerate().take(program.steps.len() - 1) {
            // A call could change what all tests share.
            let is_called = program.steps.iter().any(|user| user.receiver(catalog) == Some(at));
            if can_stand_for(field, step, catalog) && !(is_static && is_called) {
                pairs.push((at, field));
            }
        }
    }
    pairs.sort_by_key(|(at, _)| *at);
    let (at, field) = *pairs.get(number)?;
    let (before, shift) = with_field_first(program, field, catalog)?;
    Some(Variant::Try(before.with_uses_moved(at + shift, 1).without_orphans(&before).with_one_fixture(catalog)))
}

/// Once a new bean has what decides its throw in so many words, a field of the test's class may do with that one setter.
pub fn use_fields_for_beans(judge: &mut dyn Judge) -> Result<()> {
    let before = judge.program();
    if improved(before.clone(), &field_for_object, judge)? != before {
        improved(judge.program(), &without_setter_on_field, judge)?;
    }
    Ok(())
}

fn without_setter_on_field(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let is_on_field = |at: &usize| {
        let object = program.steps[*at].receiver(catalog).map(|object| program.steps[object].role(catalog));
        object == Some(&Role::FixtureField { is_mock: false }) && program.uses(*at).is_empty()
    };
    let at = (0..program.steps.len() - 1).filter(is_on_field).nth(number)?;
    Some(Variant::Try(program.only(|other| other != at).without_idle_steps(catalog)))
}

/// Each text and id gives way to a field that is named after its parameter, as `CLIENT_ID` is after `clientId`.
pub fn use_named_values(judge: &mut dyn Judge) -> Result<()> {
    for (field, _) in fields_at_hand(&judge.program(), judge.catalog()) {
        let (program, catalog) = (judge.program(), judge.catalog());
        let is_named = |(at, position, _): &(usize, usize, &Literal)| {
            is_named_after_input(catalog.member(field), &program.steps[*at], *position, catalog)
        };
        let Some((at, position, value)) = program.literals().filter(is_named).last() else { continue };
        let Some((longer, shift)) = with_field_first(&program, field, catalog) else { continue };
        // The throw may need it to equal another literal. Any two small numbers are equal by chance.
        let is_twin =
            |found: &(usize, usize, &Literal)| found.2 == value && (is_named(found) || value.as_integer().is_none());
        let mut with_twins = longer.clone();
        for (at, position, _) in program.literals().filter(is_twin) {
            with_twins.steps[at + shift].arguments[position] = Argument::Result(1);
        }
        let mut programs = vec![with_twins, longer.with(at + shift, position, Argument::Result(1))];
        programs.dedup();
        if judge.takes_first_of(programs.iter().map(|changed| changed.with_one_fixture(catalog)).collect())? {
            // The field may hold the very id that the test has given to something else.
            let Win { program: won, values, .. } = judge.winner();
            let id = values.get(1).and_then(Option::as_ref).filter(|value| value.as_integer().is_some());
            if won.literals().any(|(.., literal)| Some(literal) == id) {
                judge.still_wins_whole(program)?;
            }
        }
    }
    Ok(())
}

/// Each literal gives way to a field of the test's class that holds the same value for the same purpose.
pub fn use_equal_fields(judge: &mut dyn Judge) -> Result<()> {
    for (field, _) in fields_at_hand(&judge.program(), judge.catalog()) {
        let (program, catalog) = (judge.program(), judge.catalog());
        let class = catalog.member(field).result;
        if class != STRING && catalog.class(class).primitive.is_none() {
            continue;
        }
        let Some((longer, shift)) = with_field_first(&program, field, catalog) else { continue };
        let Some(value) = judge.result_of(longer.only(|at| at < shift))? else { continue };
        let (mut changed, catalog) = (longer.clone(), judge.catalog());
        for (at, position, _) in program.literals().filter(|(.., literal)| **literal == value) {
            let input = program.steps[at].input(position, catalog);
            if is_no_coincidence(&value, &catalog.member(field).name, &input.name) {
                changed.steps[at + shift].arguments[position] = Argument::Result(1);
            }
        }
        if changed != longer {
            judge.still_wins_whole(changed.with_one_fixture(catalog))?;
        }
    }
    Ok(())
}

/// Whether a field and a parameter with these names can be about one thing, where both have this value.
fn is_no_coincidence(value: &Literal, field: &str, parameter: &str) -> bool {
    let (field, parameter) = (words_of(field), words_of(parameter));
    match (value, value.as_integer()) {
        (Literal::Text(text), _) => text.len() > 3,
        (_, Some(10..)) => field.last() == parameter.last(),
        (_, Some(_)) => field == parameter,
        _ => false,
    }
}

/// Each call of a helper such as `updatedOrder()` gives way to one such as `order()`.
pub fn usual_helper(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let mut choices = Vec::new();
    for (at, step) in program.steps.iter().enumerate() {
        let Some(own) = step.member().map(|id| catalog.member(id)) else { continue };
        let others = match (&own.role, catalog.class(own.owner).origin) {
            _ if own.kind != Kind::Method || !is_special(own) => continue,
            (Role::Helper, _) => catalog.mocks.helpers.iter().map(|(_, helper)| *helper).collect(),
            (Role::Plain, Origin::Fixture) => catalog.class(own.owner).members.clone(),
            _ => continue,
        };
        let is_alike = |id: &MemberId| {
            let other = catalog.member(*id);
            (other.owner, other.result, other.kind) == (own.owner, own.result, own.kind)
                && other.inputs.iter().map(|input| input.class).eq(own.inputs.iter().map(|input| input.class))
                && !is_special(other)
        };
        choices.extend(others.into_iter().filter(is_alike).map(|other| (at, other)));
    }
    let (at, helper) = *choices.get(number)?;
    let mut changed = program.clone();
    changed.steps[at].action = Action::Use(helper);
    Some(Variant::Try(changed))
}

/// The words of a field's name that say what it holds.
pub fn telling_words(name: &str) -> Vec<String> {
    let mut words = words_of(name);
    words.retain(|word| !is_among(FILLERS, word));
    words
}

pub fn is_special(member: &Member) -> bool {
    words_of(&member.name).iter().any(|word| is_among(SPECIAL, word)) || member.name.ends_with(['2', '3', '4'])
}

fn is_named_after_input(field: &Member, step: &Step, position: usize, catalog: &Catalog) -> bool {
    let input = step.input(position, catalog);
    let Some(member) = step.member().map(|id| catalog.member(id)) else { return false };
    let mut own = telling_words(&field.name);
    // Such a field is tried last, when no plainer one has served.
    let is_other = own.first().is_some_and(|word| is_among("another other", word));
    own.retain(|word| !is_among("another other", word));
    let is_placeholder = matches!(&step.arguments[position], Argument::Literal(Literal::Text(text)) if !text.trim().is_empty() && !is_marked(text))
        || matches!(&step.arguments[position], Argument::Literal(number) if number.as_integer().is_some_and(|number| number > 0));
    if !is_placeholder || !catalog.is_a(field.result, input.class) || (is_special(field) && !is_other) {
        return false;
    }
    let wanted = words_of(&input.name);
    match thing_of(&input.name, member, catalog) {
        Some(thing) => own == wanted || own.concat() == thing + "id",
        // A number may lie at a limit, where it has to stay, but a year or a port hardly does.
        None if field.result != STRING => own == wanted && ordinary::has_known_numbers(&input.name),
        None => !wanted.is_empty() && own.ends_with(&wanted),
    }
}

/// The fields of the program's test class, or else of the usual one for what it calls. Each comes with whether it is static.
pub fn fields_at_hand(program: &Program, catalog: &Catalog) -> Vec<(MemberId, bool)> {
    let known = program.steps.iter().find(|step| *step.role(catalog) == Role::Fixture).and_then(Step::member);
    let Some(fixture) = known.or_else(|| own_fixture(program, catalog)) else { return Vec::new() };
    let mut fields = Vec::new();
    for (all, is_static) in [(&catalog.mocks.fixture_fields, false), (&catalog.mocks.constants, true)] {
        fields.extend(all.iter().filter(|(owner, _)| *owner == fixture).map(|(_, field)| (*field, is_static)));
    }
    fields.sort_by_key(|(field, _)| is_special(catalog.member(*field)));
    fields
}

/// That of the usual test class for what the last step calls.
fn own_fixture(program: &Program, catalog: &Catalog) -> Option<MemberId> {
    let called = program.last_receiver(catalog).or(Some(catalog.member(program.steps.last()?.member()?).owner))?;
    let own = last_name(&catalog.class(called).info.as_ref()?.top);
    let is_own = |fixture: &MemberId| {
        let test_class = last_name(&catalog.class(catalog.member(*fixture).owner).name);
        let around = test_class.split_once(own).or(test_class.split_once(without_impl(own)));
        matches!(around, Some(("", "Test" | "Tests" | "_Test" | "UnitTest") | ("Test", "")))
    };
    catalog.mocks.fixture_fields.iter().chain(&catalog.mocks.constants).map(|(fixture, _)| *fixture).find(is_own)
}

/// `program` after the class's set-up and, as step 1, a read of `field`. Its own steps move on by the number given.
pub fn with_field_first(program: &Program, field: MemberId, catalog: &Catalog) -> Option<(Program, usize)> {
    let fixture = catalog.special_named(catalog.member(field).owner, "<fixture>()")?;
    let first = Program { steps: vec![Step::of(fixture, Vec::new()), Step::of(field, vec![Argument::Result(0)])] };
    Some((program.after(&first), first.steps.len()))
}

/// A text, a number or a collection says more where it is used.
fn can_stand_for(field: MemberId, step: &Step, catalog: &Catalog) -> bool {
    let (field, Some(made)) = (catalog.member(field), step.made) else { return false };
    match step.role(catalog) {
        Role::Mock => field.result == step.static_type(catalog),
        Role::FixtureField { is_mock: false } => {
            let own = step.member().map(|id| catalog.member(id));
            own.is_some_and(|own| own.result == field.result && is_special(own)) && !is_special(field)
        }
        Role::Plain => {
            // A constant such as `Format.DEFAULT` says that nothing about the object matters.
            !step.member().is_some_and(|id| catalog.member(id).is_constant())
                && catalog.class(made).origin != Origin::Jdk
                && !catalog.class(made).info.as_ref().is_some_and(|info| info.is_enum)
                && !field.role.is_mock()
                && field.result != OBJECT
                && catalog.is_a(made, field.result)
        }
        _ => false,
    }
}
