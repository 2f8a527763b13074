//! Cuts a winning program down to the steps and the characters that matter, with plain values for the rest.

mod answers;
mod beans;
mod boundaries;
mod contrast;
mod failures;
mod fields;
mod ids;
mod keys;
mod literals;
mod mocks;
mod objects;
mod order;
mod plain_values;
mod realistic;
mod reflection;
mod setters;
mod telling;
mod texts;
mod variation;

pub use answers::{
    agree_with_lookups, answer_before_saving, answer_each_call_apart, answer_getters, answer_lookups_on_the_way,
    answer_saves_with_their_entity, answer_what_is_handed_on, fill_what_message_shows, find_instead_of_saving,
    give_each_role_its_entity, name_arguments_of_stubs, set_what_is_looked_up,
};
pub use beans::{fill_beans, set_state_directly, state_deciding_defaults, state_settings};
pub use boundaries::{make_others_valid, move_derived_number, move_to_boundaries, move_to_compared, move_towards_zero};
pub use contrast::leave_one_fault;
pub use failures::{
    drop_needless_failures, fail_without_subclass, give_failures_a_message, let_a_likely_call_fail, let_a_mock_fail,
    let_the_write_fail, mock_what_fails, throw_what_is_plain, undeclared_failure, use_plain_failures,
};
pub use fields::{use_equal_fields, use_fields_for_beans, use_named_values};
pub use ids::{agree_with_id_in_path, share_equal_uuids, tell_ids_apart, unshare_values};
pub use keys::{
    ask_for_ids_of_entities, ask_for_own_keys, contradicted_id, encode_stored_password, mark_refused_text,
    mark_unknown_key, mark_wrong_password, name_keys_by_lookup,
};
pub use literals::choices;
pub use mocks::{fill_only_argument, state_deciding_null, state_if_it_decides};
pub use objects::{fill_empty_bytes, fill_variable_arguments, use_zeros_for_long_bytes, write_out_values};
pub use order::arrange;
pub use plain_values::{use_plain_times, use_usual_numbers};
pub use realistic::{
    answer_with_what_is_asked, avoid_ids_of_fields, configure_subject, drop_objects_that_are_only_asked,
    end_after_start, end_just_before_start, fill_bare_objects, fill_required_lists, give_one_element,
    give_whole_lengths, make_ids_positive, match_declared_patterns, move_sign_to_argument, move_to_required_future,
    name_paths_that_are_not_read, replace_extreme_numbers, replace_idle_zeros, sign_in_apart, tell_texts_apart,
    tell_users_apart, use_plain_missing_files, write_dates_alike,
};
pub use reflection::use_samples;
pub use setters::{chain_builders, complete_builder, drop_overwritten_setters};
pub use telling::{
    complete_texts, is_marked, mark_what_is_invalid, mark_what_is_not_found, name_elements, use_names_of_constants,
    use_telling_texts,
};
pub use texts::{
    close_texts, mark_malformed_json, mark_what_a_cause_quotes, mark_what_a_mock_refuses, mark_what_misses_a_pattern,
    name_other_texts, number_keys, put_signs_among_words, spoil_valid_texts, use_blank_texts, use_lifelike_texts,
    use_named_constants, use_printable_texts, weaken_password,
};
pub use variation::{bring_down_large_numbers, vary_existing_test, vary_passing_call};

use crate::archive::Ending;
use crate::catalog::{Catalog, Input, MemberId, OBJECT, Origin, library};
use crate::mocks::Collaboration;
use crate::pool::Pool;
use crate::program::{Action, Argument, Program, Step};
use crate::values::ordinary;
use crate::win::Win;
use literals::{plain_literal, plain_namesakes, plain_twins, shorter_text};
use std::sync::Arc;
use throwline_core::Result;
use throwline_core::guard::Boundary;
use throwline_core::literal::Literal;

enum Variant {
    Try(Program),
    /// This number has no program, and a later one may.
    Skip,
}

impl Variant {
    fn of(program: Option<Program>) -> Self {
        program.map_or(Self::Skip, Self::Try)
    }
}

/// A simpler program to try, by its number; `None` past the last.
type Proposals<'a> = dyn Fn(&Program, usize, &Catalog, &Pool) -> Option<Variant> + 'a;

/// What came of a program's last step.
#[derive(Debug, Clone, Copy)]
pub struct Outcome {
    pub ending: Ending,
    /// The conditional jumps that the run came to.
    pub jumps: usize,
}

pub type Passes = fn(&mut dyn Judge) -> Result<()>;

/// Runs programs for a shrinker.
pub trait Judge {
    /// The program as it ran, if it still wins.
    fn still_wins(&mut self, program: Program) -> Result<Option<Program>>;
    /// Likewise, but only if it is the program's own last step that throws.
    fn still_wins_whole(&mut self, program: Program) -> Result<Option<Program>>;
    /// `None` if the program is refused, or an earlier step throws.
    fn outcome_of(&mut self, program: Program) -> Result<Option<Outcome>>;
    /// What `passes` make of a program whose call returns, and keeps returning. The winner stays as it is.
    fn with_passes(&mut self, passing: Program, passes: Passes) -> Result<Option<Program>>;
    /// The methods of mocks that its run calls.
    fn calls_of(&mut self, program: Program) -> Result<Arc<[Collaboration]>>;
    /// What its last step returns, if that has a literal and is the same in two runs. A fixture may be random.
    fn result_of(&mut self, program: Program) -> Result<Option<Literal>>;
    /// The number that its run compared with the boundary's limit in the throw's method, if that lay on the throw's side.
    fn value_at(&mut self, boundary: &Boundary, program: Program) -> Result<Option<i64>>;
    /// The last program that won.
    fn winner(&self) -> &Win;
    /// Makes an earlier winner the last one again, even if a later one had fewer flaws.
    fn go_back_to(&mut self, winner: Win);

    fn knowledge(&self) -> (&Catalog, &Pool);

    fn program(&self) -> Program {
        self.winner().program.clone()
    }

    fn catalog(&self) -> &Catalog {
        self.knowledge().0
    }

    /// Whether every step of the program returns.
    fn completes(&mut self, program: Program) -> Result<bool> {
        Ok(self.outcome_of(program)?.is_some_and(|outcome| outcome.ending == Ending::Returned))
    }

    /// Whether the program's last step returns `null` or zero.
    fn gives_nothing(&mut self, program: Program) -> Result<bool> {
        Ok(self.result_of(program)?.is_some_and(|value| value == Literal::Null || value.as_integer() == Some(0)))
    }

    /// Returns whether one of these wins whole. The later ones are not run.
    fn takes_first_of(&mut self, programs: Vec<Program>) -> Result<bool> {
        for program in programs {
            if self.still_wins_whole(program)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

pub fn use_plain_literals(judge: &mut dyn Judge) -> Result<()> {
    improved(judge.program(), &plain_literal, judge)?;
    Ok(())
}

pub fn shrink(mut program: Program, judge: &mut dyn Judge) -> Result<Program> {
    for _ in 0..4 {
        let before = program.clone();
        let passes: [&Proposals; 33] = [
            &sliced,
            &setters::out_of_constructor,
            &without_step,
            &mocks::in_fixture,
            &fields::field_for_object,
            &without_element,
            &empty_array,
            &own_collection,
            &usual_collection,
            &without_alias,
            &objects::null_in_sight,
            &plainer_overload,
            &objects::without_detour,
            &objects::without_round_trip,
            &objects::simpler_object,
            &objects::declared_class,
            &objects::bare_object,
            &objects::plain_exception,
            &objects::named_constant,
            &objects::ordinary_constant,
            &objects::without_null,
            &mocks::one_service_for_two,
            &mocks::mock_for_stub,
            &mocks::mocked_collaborator,
            &mocks::real_object,
            &mocks::real_for_unusual_mock,
            &setters::for_field,
            &setters::into_constructor,
            // Last, since the objects of the passes before come with values of their own.
            &plain_file_name,
            &plain_literal,
            &plain_twins,
            &plain_namesakes,
            &mocks::one_object_for_two,
        ];
        for pass in passes {
            program = improved(program, pass, judge)?;
        }
        let is_free = |(step, position, literal): &(usize, usize, &Literal)| {
            let (step, catalog) = (&program.steps[*step], judge.catalog());
            let is_file_name = *position == 0 && names_a_file(step, catalog);
            !is_file_name && !literals::choices(step, *position, catalog).contains(literal)
        };
        let texts: Vec<(usize, usize)> =
            program.literals().filter(is_free).map(|(step, position, _)| (step, position)).collect();
        for (step, position) in texts {
            program = shorter_text(program, step, position, judge)?;
        }
        if program == before {
            break;
        }
    }
    Ok(program)
}

/// Gives each part that an object plays an object of its own, and of the usual kind.
pub fn use_usual_objects(judge: &mut dyn Judge) -> Result<()> {
    improved(judge.program(), &objects::without_copy, judge)?;
    improved(judge.program(), &mocks::own_mock, judge)?;
    improved(judge.program(), &fields::usual_helper, judge)?;
    improved(judge.program(), &realistic::field_for_its_role, judge)?;
    improved(judge.program(), &realistic::field_for_written_id, judge)?;
    improved(judge.program(), &setters::for_field, judge)?;
    Ok(())
}

/// Returns whether an enum constant has given way. One may have been needed only to make an extreme number overflow.
pub fn use_ordinary_constants(judge: &mut dyn Judge) -> Result<bool> {
    let before = judge.program();
    Ok(improved(before.clone(), &objects::ordinary_constant, judge)? != before)
}

fn improved(mut program: Program, propose: &Proposals, judge: &mut dyn Judge) -> Result<Program> {
    let mut number = 0;
    loop {
        let (catalog, pool) = judge.knowledge();
        let Some(proposal) = propose(&program, number, catalog, pool) else { return Ok(program) };
        let size = program.size(catalog);
        let winner = match proposal {
            Variant::Try(simpler) if simpler != program => judge.still_wins(simpler)?,
            _ => None,
        };
        match winner {
            Some(simpler) if nulls(&simpler) < nulls(&program) => (program, number) = (simpler, 0),
            // What follows has moved up, so the same number is tried again.
            Some(simpler) if simpler.size(judge.catalog()) < size => program = simpler,
            Some(simpler) => {
                program = simpler;
                number += 1;
            }
            None => number += 1,
        }
    }
}

fn sliced(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    if number < 2 { Some(Variant::Try(program.slice(program.steps.len() - 1, number == 1, catalog))) } else { None }
}

fn without_step(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let at = program.steps.len().checked_sub(number + 2)?;
    let shorter = program.without(at, catalog);
    Some(if shorter.steps.is_empty() { Variant::Skip } else { Variant::Try(shorter) })
}

fn arguments(program: &Program) -> impl Iterator<Item = (usize, usize)> {
    program
        .steps
        .iter()
        .enumerate()
        .flat_map(|(at, step)| (0..step.arguments.len()).map(move |position| (at, position)))
}

fn without_element(program: &Program, number: usize, _: &Catalog, _: &Pool) -> Option<Variant> {
    let (at, position) =
        arguments(program).filter(|(at, _)| matches!(program.steps[*at].action, Action::Array(_))).nth(number)?;
    let mut shorter = program.clone();
    shorter.steps[at].arguments.remove(position);
    Some(Variant::Try(shorter.without_orphans(program)))
}

/// Each array that comes from a call, or that another step takes too, gives way to an empty one.
fn empty_array(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let is_borrowed = |(at, position): &(usize, usize)| {
        let Some(made) = program.steps[*at].arguments[*position].step() else { return false };
        let wanted = catalog.class(program.steps[*at].input(*position, catalog).class);
        let is_shared = program.steps.iter().flat_map(Step::needs).filter(|needed| *needed == made).count() > 1;
        wanted.element.is_some_and(|element| !catalog.class(element).is_primitive)
            && (is_shared || program.steps[made].member().is_some())
    };
    let (at, position) = arguments(program).filter(is_borrowed).nth(number)?;
    let class = program.steps[at].input(position, catalog).class;
    let empty = Step { action: Action::Array(class), arguments: Vec::new(), made: Some(class) };
    Some(Variant::Try(program.with_object(at, position, &Program { steps: vec![empty] })))
}

/// A collection that one call takes for several parameters, or the last call after another, gives way to an empty one in each place in turn.
fn own_collection(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let mut choices = Vec::new();
    for (at, position) in arguments(program) {
        let step = &program.steps[at];
        let is_shared = step.arguments[position].step().is_some_and(|made| {
            let is_passed_twice = step.needs().filter(|needed| *needed == made).count() > 1;
            let is_last = at + 1 == program.steps.len() && step.receiver(catalog) != Some(made);
            is_passed_twice
                || (is_last && program.uses(made).len() > 1 && contrast::is_empty_holder(&program.steps[made], catalog))
        });
        let wanted = step.input(position, catalog).class;
        if is_shared && wanted != OBJECT {
            choices.extend(plain_values::empty_collection(wanted, catalog).map(|maker| (at, position, maker)));
        }
    }
    let (at, position, maker) = *choices.get(number)?;
    Some(Variant::Try(program.with_object(at, position, &Program { steps: vec![Step::of(maker, Vec::new())] })))
}

/// Each empty set in turn gives way to a list, if its user takes any collection.
fn usual_collection(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let (at, position) = arguments(program).nth(number)?;
    let wanted = program.steps[at].input(position, catalog).class;
    let is_empty_set = |made: &usize| {
        program.steps[*made].is("java.util.HashSet#<init>()", catalog)
            && program.uses(*made).len() == 1
            && wanted != OBJECT
    };
    let made = program.steps[at].arguments[position].step().filter(is_empty_set);
    Some(Variant::of(made.zip(plain_values::empty_collection(wanted, catalog)).map(|(made, maker)| {
        let mut changed = program.clone();
        changed.steps[made].action = Action::Use(maker);
        changed
    })))
}

/// Where a call hands back its receiver, the later steps use that.
fn without_alias(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let step = program.steps.get(number)?;
    let receiver = step.receiver(catalog);
    let uses = |of: usize| program.steps.iter().flat_map(Step::needs).filter(|needed| *needed == of).count();
    // A chain reads well as long as nothing else needs its links.
    // A bean's setters are statements, even if they could be chained, so that more can be added and a stub can name the bean.
    let sets_bean = step.is_setter(catalog)
        && step.made.is_some_and(|class| !catalog.is_builder(class) && catalog.plain_constructor(class).is_some());
    let receiver = receiver.filter(|receiver| {
        program.steps[*receiver].made == step.made && (sets_bean || uses(*receiver) + uses(number) > 2)
    });
    Some(Variant::of(receiver.map(|receiver| program.with_uses_moved(number, receiver))))
}

/// Each call in turn takes an overload with fewer parameters, or with narrower ones that need no cast.
fn plainer_overload(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let overloads =
        program.steps.iter().enumerate().filter_map(|(at, step)| Some((at, catalog.member(step.member()?)))).flat_map(
            |(at, old)| {
                let is_overload = move |id: &&MemberId| {
                    let other = catalog.member(**id);
                    other.name == old.name
                        && other.has_receiver() == old.has_receiver()
                        && other.info.key != old.info.key
                        && old.stub.is_none()
                };
                catalog.class(old.owner).members.iter().filter(is_overload).map(move |id| (at, old, *id))
            },
        );
    let (at, old, id) = overloads.filter(|(_, old, _)| catalog.class(old.owner).origin == Origin::Main).nth(number)?;
    let new = catalog.member(id);
    let mut unused = program.steps[at].arguments.iter().zip(&old.inputs);
    let take = |input: &Input| {
        let fits = |(argument, was): &(&Argument, &Input)| {
            let class = match argument {
                Argument::Result(step) => Some(program.steps[*step].static_type(catalog)),
                Argument::Literal(literal) => catalog.class_of(literal),
            };
            was.class == input.class
                || (catalog.is_a(input.class, was.class) && class.is_some_and(|class| catalog.is_a(class, input.class)))
        };
        unused.find(fits).map(|(argument, _)| argument.clone())
    };
    let arguments: Option<Vec<Argument>> = new.inputs.iter().map(take).collect();
    Some(Variant::of(if new.scope == old.scope && !new.info.is_deprecated {
        arguments.map(|arguments| {
            let mut changed = program.clone();
            (changed.steps[at].action, changed.steps[at].arguments) = (Action::Use(id), arguments);
            changed.without_orphans(program)
        })
    } else {
        None
    }))
}

/// Each file in turn gets a name that says what it is, unless it has one.
fn plain_file_name(program: &Program, number: usize, catalog: &Catalog, _: &Pool) -> Option<Variant> {
    let (at, step) = program.steps.iter().enumerate().filter(|(_, step)| names_a_file(step, catalog)).nth(number)?;
    let is_plain = |old: &str| old.starts_with("file.") || old.starts_with("src/") || old.ends_with(".txt");
    let name = match catalog.key(step.member()?).as_str() {
        _ if matches!(&step.arguments[0], Argument::Literal(Literal::Text(old)) if is_plain(old)) => {
            return Some(Variant::Skip);
        }
        library::SCRATCH_FOLDER => "folder",
        library::SCRATCH_FILE => "file.dat",
        _ => "missing.txt",
    };
    Some(Variant::Try(program.with(at, 0, Argument::Literal(Literal::Text(name.into())))))
}

fn nulls(program: &Program) -> usize {
    program.literals().filter(|(.., literal)| **literal == Literal::Null).count()
}

fn names_a_file(step: &Step, catalog: &Catalog) -> bool {
    let makers = [library::SCRATCH_FILE, library::SCRATCH_ABSENT, library::SCRATCH_FOLDER, library::NEW_FILE];
    step.member().is_some_and(|id| makers.contains(&catalog.key(id).as_str()))
}
