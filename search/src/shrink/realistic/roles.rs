//! A test class often has several ids of one type. Each belongs in the place that its name says, even where any would do.

use crate::catalog::{Catalog, Member, MemberId, Origin};
use crate::mocks::Role;
use crate::pool::Pool;
use crate::program::{Argument, Program, Step};
use crate::shrink::fields::{fields_at_hand, is_special, telling_words, with_field_first};
use crate::shrink::ids::{UUID_FROM_TEXT, thing_of};
use crate::shrink::{Variant, arguments};
use throwline_analysis::words::words_of;

/// The fitness of a field whose name has the words of its parameter's.
const NAMED_AFTER_IT: usize = 3;

/// Each field that the project is given gives way to one that suits that parameter better.
pub fn field_for_its_role(program: &Program, number: usize, catalog: &Catalog, pool: &Pool) -> Option<Variant> {
    let (at, position) = arguments(program).nth(number)?;
    let step = &program.steps[at];
    let given = step.arguments[position].step().map(|made| &program.steps[made]);
    let own = given.filter(|given| matches!(given.role(catalog), Role::FixtureField { .. })).and_then(Step::member);
    let Some(own) = own.filter(|_| step.receiver(catalog).is_none() || position > 0) else {
        return Some(Variant::Skip);
    };
    // An object that the test changes or a mock returns has its part already.
    let is_object = catalog.class(catalog.member(own).result).origin != Origin::Jdk;
    let has_part = is_object && step.arguments[position].step().is_some_and(|made| program.uses(made).len() > 1);
    let wanted = step.input(position, catalog).class;
    let mut best = (fitness(own, step, position, catalog, pool), own);
    for (field, _) in fields_at_hand(program, catalog) {
        let member = catalog.member(field);
        let fitness = fitness(field, step, position, catalog, pool);
        let fits = member.role == catalog.member(own).role && catalog.is_a(member.result, wanted);
        if fits && fitness > best.0 && (!has_part || fitness > NAMED_AFTER_IT) {
            best = (fitness, field);
        }
    }
    let changed = with_field_first(program, best.1, catalog).filter(|_| best.1 != own).map(|(longer, shift)| {
        longer.with(at + shift, position, Argument::Result(1)).without_orphans(&longer).with_one_fixture(catalog)
    });
    Some(Variant::of(changed))
}

/// Each `UUID` that the test writes out gives way to a field that is named after its parameter.
pub fn field_for_written_id(program: &Program, number: usize, catalog: &Catalog, pool: &Pool) -> Option<Variant> {
    let last = program.steps.last()?;
    let made = last.arguments.get(number)?.step().filter(|made| program.steps[*made].is(UUID_FROM_TEXT, catalog));
    let Some(made) = made else { return Some(Variant::Skip) };
    let is_its_field = |field: &MemberId| {
        catalog.member(*field).result == program.steps[made].static_type(catalog)
            && fitness(*field, last, number, catalog, pool) >= NAMED_AFTER_IT
            && program.steps.iter().all(|step| step.member() != Some(*field))
    };
    let field = fields_at_hand(program, catalog).into_iter().map(|(field, _)| field).find(is_its_field);
    let changed = field.and_then(|field| with_field_first(program, field, catalog)).map(|(longer, shift)| {
        longer.with_uses_moved(made + shift, 1).without_orphans(&longer).with_one_fixture(catalog)
    });
    Some(Variant::of(changed))
}

/// The greater, the better the field suits that place of the step.
fn fitness(field: MemberId, step: &Step, position: usize, catalog: &Catalog, pool: &Pool) -> usize {
    let Some(taker) = step.member() else { return 0 };
    let (member, parameter) = (catalog.member(field), step.input(position, catalog).name);
    if member.name == *parameter {
        return NAMED_AFTER_IT + 1;
    }
    // A special one is there for a reason.
    if is_special(member) {
        return 0;
    }
    let is_passed_there = |test: &Program| {
        let given = test.steps.last().and_then(|last| last.arguments.get(position)?.step());
        given.is_some_and(|made| test.steps[made].member() == Some(field))
    };
    // The name of an entity or a request says no more than its type, so only the tests tell where it belongs.
    if catalog.class(member.result).origin != Origin::Jdk {
        return usize::from(pool.tests_of(taker).iter().any(is_passed_there));
    }
    let (own, wanted) = (telling_words(&member.name), words_of(&parameter));
    if own == wanted || is_id_of_its_thing(&own, &parameter, catalog.member(taker), catalog) {
        NAMED_AFTER_IT
    } else if pool.tests_of(taker).iter().any(is_passed_there) {
        2
    } else {
        // `requestOwner` may be called `ownerId` too.
        usize::from(own.iter().any(|word| word != "id" && wanted.contains(word)))
    }
}

/// Whether a field with these words is the `productId` that a `ProductService` takes as its `id`.
fn is_id_of_its_thing(words: &[String], parameter: &str, taker: &Member, catalog: &Catalog) -> bool {
    thing_of(parameter, taker, catalog).is_some_and(|thing| words.concat() == thing + "id")
}
