//! Gives a winner plainer objects, and objects in place of the `null`s that do not matter.

use super::plain_values::{fixed_clock, plain_object, written_objects, zero_sum};
use super::{Judge, Variant, arguments, mocks, nulls, ordinary};
use crate::catalog::{Catalog, Input, Kind, MemberId, OBJECT, Origin, STRING, Scope, library};
use crate::mocks::Role;
use crate::pool::Pool;
use crate::program::{Action, Argument, Program, Step};
use crate::values::units;
use std::collections::BTreeSet;
use throwline_analysis::style::STUB_MESSAGE;
use throwline_core::Result;
use throwline_core::literal::Literal;

/// A `null` looks like the cause of the throw, so it is worth several plain steps to be rid of.
const MAX_STAND_IN_SIZE: usize = 150;

/// A call that only serves to give `null` becomes that literal.
pub fn null_in_sight(program: &Program, number: usize, _: &Catalog, _: &Pool) -> Option<Variant> {
    let is_hidden = |(at, position): &(usize, usize)| {
        program.steps[*at].arguments[*position].step().is_some_and(|step| program.steps[step].made.is_none())
    };
    let (at, position) = arguments(program).filter(is_hidden).nth(number)?;
    Some(Variant::Try(program.with(at, position, Argument::Literal(Literal::Null)).without_orphans(program)))
}

/// A `null` that does not matter would mislead the reader, so it gives way to a mock or a simple object. The throw may need
/// an object of one subclass and not another, so several are tried.
pub fn without_null(program: &Program, number: usize, catalog: &Catalog, pool: &Pool) -> Option<Variant> {
    const CHOICES: usize = 11;
    let mut null_arguments = program.literals().filter(|(.., literal)| **literal == Literal::Null);
    let (at, position, _) = null_arguments.nth(number / CHOICES)?;
    let input = element_wanted(program, at, catalog).unwrap_or(program.steps[at].input(position, catalog));
    let wanted = input.class;
    let scope = program.scope(catalog);
    let is_simple = |recipe: &&Program| {
        recipe.size(catalog) <= MAX_STAND_IN_SIZE
            && nulls(recipe) == 0
            && scope.and(&recipe.scope(catalog)) != Scope::Nowhere
    };
    let classes = pool.subclasses(wanted, catalog);
    let mut recipes: Vec<&Program> =
        classes.iter().filter_map(|class| pool.makers(*class).iter().find(is_simple)).collect();
    recipes.sort_by_cached_key(|recipe| recipe.size(catalog));
    let plain = plain_object(wanted, catalog)
        .or(fixed_clock(wanted, catalog))
        .or(zero_sum(wanted, catalog).map(|zero| Program { steps: vec![zero] }));
    // No program may have made a `UUID` or a date yet. Of an enum, the throw may need any constant but the usual one.
    let written = written_objects(&input, catalog);
    let with_objects = written
        .iter()
        .take(3)
        .chain(recipes.into_iter().take(4))
        .chain(&plain)
        .map(|recipe| program.with_object(at, position, recipe));
    let with_mock = mocks::with_new_mock(program, at, position, wanted, catalog);
    // One of the existing tests has the values that the code goes on to read.
    let mut usual = pool.usual_objects(wanted, catalog);
    usual.truncate(2);
    let with_usual = usual.iter().map(|object| object.given_to(program, at, position, catalog));
    Some(Variant::of(with_mock.into_iter().chain(with_objects).chain(with_usual).nth(number % CHOICES)))
}

/// The type of the elements, if step `at` makes or fills a collection that the project is then given.
fn element_wanted(program: &Program, at: usize, catalog: &Catalog) -> Option<Input> {
    let step = &program.steps[at];
    if !catalog.class(catalog.member(step.member()?).owner).name.starts_with("java.util.Collection") {
        return None;
    }
    let uses = program.uses(step.receiver(catalog).unwrap_or(at));
    uses.into_iter().find_map(|(user, position)| match &program.steps[user].input(position, catalog).arguments[..] {
        [element] if element.class != OBJECT => Some(element.clone()),
        _ => None,
    })
}

/// A short text or byte array that the project makes for the test is written out, so that a reader can see it. Returns whether one was.
pub fn write_out_values(judge: &mut dyn Judge) -> Result<bool> {
    const MAX_LENGTH: usize = 24;
    let (winner, catalog) = (judge.winner(), judge.catalog());
    let mut changed = winner.program.clone();
    for argument in changed.steps.iter_mut().flat_map(|step| &mut step.arguments) {
        let Some(made) = argument.step() else { continue };
        let maker = winner.program.steps[made].member().map(|id| catalog.member(id));
        let is_fetched = maker.is_some_and(|maker| maker.role == Role::Plain && maker.source.is_some());
        if let Some(Some(value)) = winner.values.get(made).filter(|_| is_fetched)
            && units(value).is_some_and(|units| units.len() <= MAX_LENGTH)
        {
            *argument = Argument::Literal(value.clone());
        }
    }
    let changed = changed.without_orphans(&winner.program);
    Ok(changed != winner.program && judge.still_wins_whole(changed)?.is_some())
}

/// Each object that a getter gives back gives way to the one that the test has put in.
pub fn without_round_trip(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let mut pairs = Vec::new();
    for (at, step) in program.steps.iter().enumerate().take(program.steps.len() - 1) {
        let is_getter = step.member().is_some_and(|id| catalog.member(id).name.starts_with("get"));
        if is_getter && step.made.is_some() && step.arguments.len() == 1 && step.has_receiver(catalog) {
            pairs.extend(
                (0..at).filter(|earlier| program.steps[*earlier].made == step.made).map(|earlier| (at, earlier)),
            );
        }
    }
    let (at, earlier) = *pairs.get(number)?;
    Some(Variant::Try(program.with_uses_moved(at, earlier).only(|other| other != at)))
}

/// Each copy of a collection gives way to what it copies, if that is of the same class: `new HashSet<>(new HashSet<>(roles))`.
pub fn without_copy(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let step = program.steps.get(number)?;
    let copies = step.member().is_some_and(|id| catalog.key(id).ends_with("#<init>(java.util.Collection)"));
    Some(match step.arguments[..] {
        [Argument::Result(original)] if copies && program.steps[original].made == step.made => {
            Variant::Try(program.with_uses_moved(number, original).only(|at| at != number))
        }
        _ => Variant::Skip,
    })
}

/// Each object of a subclass in turn becomes one of the class that its user declares, if both are made from nothing
/// or are arrays.
pub fn declared_class(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let (at, position) = arguments(program).nth(number)?;
    let user = &program.steps[at];
    let is_receiver = position == 0 && user.has_receiver(catalog);
    // javac warns of a `String[]` that stands for variable arguments of `Object`.
    let declared = user.input(position, catalog).class;
    if let Some(array) = user.arguments[position].step()
        && matches!(program.steps[array].action, Action::Array(_))
        && catalog.class(declared).element.is_some()
    {
        let mut changed = program.clone();
        changed.steps[array].action = Action::Array(declared);
        return Some(Variant::Try(changed));
    }
    let is_plain = |made: &usize| {
        let step = &program.steps[*made];
        step.member().is_some() && step.member() == catalog.plain_constructor(step.static_type(catalog))
    };
    let made = user.arguments[position].step().filter(|made| !is_receiver && is_plain(made));
    let constructor = catalog.plain_constructor(declared);
    Some(Variant::of(made.zip(constructor).map(|(made, constructor)| {
        let mut changed = program.clone();
        changed.steps[made].action = Action::Use(constructor);
        changed
    })))
}

/// Where the project takes any object, a text or one of an unrelated class would look as if it mattered.
pub fn bare_object(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let (at, position) = arguments(program).nth(number)?;
    let (user, maker) = (&program.steps[at], catalog.member_named(library::NEW_OBJECT)?);
    let given = user.arguments[position].step();
    // The search takes any object that is at hand, even the one under test.
    let is_subject = given.is_some() && given == program.steps.last()?.receiver(catalog);
    let is_of_project = user.member().is_some_and(|id| catalog.member(id).source.is_some());
    let made = given.map(|made| &program.steps[made]);
    let is_unrelated_field = |step: &Step| {
        let name = user.input(position, catalog).name.to_lowercase();
        matches!(step.role(catalog), Role::FixtureField { .. })
            && step.made != Some(STRING)
            && step.member().is_some_and(|id| !catalog.member(id).name.to_lowercase().ends_with(&name))
            && program.uses(given.unwrap_or_default()).len() > 1
    };
    let is_other_object = made.is_none_or(|step| step.member() != Some(maker))
        && (ordinary::names_an_object(&user.input(position, catalog).name)
            || made.is_some_and(|step| {
                matches!(step.role(catalog), Role::Plain | Role::Mock) || is_unrelated_field(step)
            }));
    if !(is_subject || (is_of_project && is_other_object)) || user.input(position, catalog).class != OBJECT {
        return Some(Variant::Skip);
    }
    let bare = Step { action: Action::Use(maker), arguments: Vec::new(), made: Some(OBJECT) };
    Some(Variant::Try(program.with_object(at, position, &Program { steps: vec![bare] })))
}

/// Where any exception will do, one of the project's own would look as if it mattered.
pub fn plain_exception(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let (at, position) = arguments(program).nth(number)?;
    let maker = catalog.member_named(library::NEW_RUNTIME_EXCEPTION)?;
    let (wanted, plain) = (program.steps[at].input(position, catalog).class, catalog.member(maker).result);
    let is_special = |made: usize| {
        program.steps[made].member().is_some_and(|id| {
            catalog.member(id).kind == Kind::Constructor
                && catalog.class(catalog.member(id).owner).origin != Origin::Jdk
        })
    };
    if !catalog.is_exception(wanted)
        || !catalog.is_a(plain, wanted)
        || !program.steps[at].arguments[position].step().is_some_and(is_special)
    {
        return Some(Variant::Skip);
    }
    let step = Step::of(maker, vec![Argument::Literal(Literal::Text(STUB_MESSAGE.into()))]);
    Some(Variant::Try(program.with_object(at, position, &Program { steps: vec![step] })))
}

/// A call with no variable arguments would mean the overload that has none, or leave a template unfilled, so it gets one.
pub fn fill_variable_arguments(judge: &mut dyn Judge) -> Result<()> {
    let (program, catalog) = (judge.program(), judge.catalog());
    let Some((last, member)) = program.steps.last().and_then(|last| Some((last, catalog.member(last.member()?))))
    else {
        return Ok(());
    };
    let is_rival = |id: &MemberId| {
        let other = catalog.member(*id);
        other.name == member.name && other.inputs.len() + 1 == member.inputs.len()
    };
    let has_template = member.parameters().iter().any(|input| input.name.to_lowercase().ends_with("template"));
    if member.info.is_varargs
        && (has_template || catalog.class(member.owner).members.iter().any(is_rival))
        && let Some(array) = last.arguments.last().and_then(Argument::step)
        && let Action::Array(class) = program.steps[array].action
        && program.steps[array].arguments.is_empty()
        && catalog.class(class).element.is_some_and(|element| catalog.is_a(STRING, element))
    {
        let mut filled = program.clone();
        filled.steps[array].arguments.push(Argument::Literal(Literal::Text("value".into())));
        judge.still_wins_whole(filled)?;
    }
    Ok(())
}

/// An empty array of bytes would look like the fault, so where it is not, the project gets sixteen.
pub fn fill_empty_bytes(judge: &mut dyn Judge) -> Result<()> {
    let empty = Literal::Bytes([].into());
    for (at, position, _) in judge.program().literals().filter(|(.., literal)| **literal == empty) {
        let (program, catalog) = (judge.program(), judge.catalog());
        let is_of_project = program.steps[at].member().is_some_and(|id| catalog.member(id).source.is_some());
        let has_other_values =
            program.steps[at].arguments.len() > 1 + usize::from(program.steps[at].has_receiver(catalog));
        if (is_of_project && has_other_values) || takes_sized_bytes(&program.steps[at], catalog) {
            judge.still_wins_whole(program.with(at, position, Argument::Literal(Literal::Bytes([0; 16].into()))))?;
        }
    }
    Ok(())
}

/// Whether it makes one of the JDK's keys or vectors, whose length the project may check.
pub fn takes_sized_bytes(step: &Step, catalog: &Catalog) -> bool {
    step.member().is_some_and(|id| catalog.class(catalog.member(id).owner).name.starts_with("javax.crypto.spec."))
}

/// Bytes that were recorded from an existing test would bury this one, unless it needs them.
pub fn use_zeros_for_long_bytes(judge: &mut dyn Judge) -> Result<()> {
    const MAX_LENGTH: usize = 12;
    for (at, position, literal) in judge.program().literals() {
        if let Literal::Bytes(bytes) = literal
            && bytes.len() > MAX_LENGTH
            && bytes.iter().any(|byte| *byte != 0)
        {
            let zeros = Literal::Bytes(vec![0; bytes.len()].into());
            judge.still_wins_whole(judge.program().with(at, position, Argument::Literal(zeros)))?;
        }
    }
    Ok(())
}

/// Each enum constant in turn gives way to an ordinary one. `DELETED` would look like the reason for the throw.
pub fn ordinary_constant(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    const CHOICES: usize = 2;
    let at = number / CHOICES;
    let step = program.steps.get(at)?;
    let constants = ordinary::constants(step.static_type(catalog), catalog);
    let rank = constants.iter().position(|id| Some(*id) == step.member());
    let better = constants.get(number % CHOICES).filter(|_| rank.is_some_and(|rank| number % CHOICES < rank));
    Some(Variant::of(better.map(|constant| {
        let mut changed = program.clone();
        changed.steps[at].action = Action::Use(*constant);
        changed
    })))
}

/// Each enum constant that a call gives, as `fromCode(2)` does, is named outright.
pub fn named_constant(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let mut choices = Vec::new();
    for (at, step) in program.steps.iter().enumerate().take(program.steps.len() - 1) {
        let is_call = step.member().is_some_and(|id| catalog.member(id).kind == Kind::Method);
        if is_call && *step.role(catalog) == Role::Plain {
            choices.extend(
                ordinary::constants(step.static_type(catalog), catalog).into_iter().map(|constant| (at, constant)),
            );
        }
    }
    let (at, constant) = *choices.get(number)?;
    let mut changed = program.clone();
    changed.steps[at] = Step::of(constant, Vec::new());
    Some(Variant::Try(changed.without_orphans(program)))
}

/// Each object in turn gives way to one that it was made from, as where a test wraps a value only to take it out again.
pub fn without_detour(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let (at, position) = arguments(program).nth(number)?;
    let wanted = program.steps[at].input(position, catalog).class;
    let is_typed = |made: &usize| wanted != OBJECT || program.steps[*made].made == Some(STRING);
    let Some(made) = program.steps[at].arguments[position].step().filter(is_typed) else {
        return Some(Variant::Skip);
    };
    if let [text @ Argument::Literal(Literal::Text(_))] = &program.steps[made].arguments[..]
        && program.steps[made].made == Some(STRING)
    {
        return Some(Variant::Try(program.with(at, position, text.clone()).without_orphans(program)));
    }
    let mut sources: BTreeSet<usize> = program.steps[made].needs().collect();
    while let Some(source) = sources.pop_last() {
        if program.steps[source].made.is_some_and(|class| catalog.is_a(class, wanted)) {
            return Some(Variant::Try(program.with(at, position, Argument::Result(source)).without_orphans(program)));
        }
        sources.extend(program.steps[source].needs());
    }
    Some(Variant::Skip)
}

/// Each object in turn is made in the shortest known way for its class, or for what its user takes.
pub fn simpler_object(program: &Program, number: usize, catalog: &Catalog, pool: &Pool) -> Option<Variant> {
    const CHOICES: usize = 4;
    let is_object = |(at, position): &(usize, usize)| program.steps[*at].arguments[*position].step().is_some();
    let (at, position) = arguments(program).filter(is_object).nth(number / CHOICES)?;
    let old = program.steps[at].arguments[position].step()?;
    let classes = pool.subclasses(program.steps[at].input(position, catalog).class, catalog);
    let mut others: Vec<&Program> = classes.iter().filter_map(|class| pool.makers(*class).first()).collect();
    others.sort_by_cached_key(|recipe| recipe.size(catalog));
    let own = program.steps[old].made.into_iter().flat_map(|class| pool.makers(class).iter().take(2));
    let Some(recipe) = others.into_iter().take(2).chain(own).nth(number % CHOICES) else { return Some(Variant::Skip) };

    let shift = recipe.steps.len();
    let shifted = program.after(recipe);
    let changed = shifted.with_uses_moved(old + shift, shift - 1).without_orphans(&shifted);
    Some(Variant::of(if changed.size(catalog) < program.size(catalog) && nulls(&changed) <= nulls(program) {
        Some(changed)
    } else {
        None
    }))
}
