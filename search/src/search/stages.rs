//! The order in which a winner goes through the shrinker's passes.

use super::shrinking::Shrinking;
use crate::catalog::{Catalog, MemberId};
use crate::goal::{Goal, PropertyRead, properties_read, properties_tested, with_callees};
use crate::mocks::{Collaboration, with_default_stated};
use crate::program::{Step, entry_of};
use crate::shrink::{self, Judge};
use crate::values::ordinary;
use throwline_analysis::words::mentions;
use throwline_core::Result;
use throwline_core::guard::Boundary;
use throwline_core::index::{Index, MethodId};
use throwline_core::java::Type;
use throwline_core::literal::Literal;

/// The first constants of a goal are those of its own method, and so the likeliest limits of its other checks.
const MAX_LIMITS_TRIED: usize = 8;

/// What the winner's call runs on its way to the throw.
struct Way {
    /// The source of its methods.
    code: String,
    reads: Vec<PropertyRead>,
    /// The call is one of the throw's own method.
    is_direct: bool,
}

impl Way {
    fn of(judge: &Shrinking, index: &Index) -> Self {
        let entry = entry_of(&judge.winner().program, judge.catalog());
        let methods = with_callees(entry.into_iter().chain([judge.goal.method]).collect(), index);
        Self {
            code: code_of(&methods, index),
            reads: properties_read(&methods, index),
            is_direct: entry == Some(judge.goal.method),
        }
    }
}

fn code_of(methods: &[MethodId], index: &Index) -> String {
    methods.iter().map(|method| index.method(*method).source.as_str()).collect()
}

/// Returns what is wrong with the test's one faulty value, if that shows.
pub(super) fn improve(judge: &mut Shrinking, index: &Index) -> Result<Option<String>> {
    if judge.is_slow()? {
        // Its runs will not last for all passes, and no other does as much for a reader with as few.
        shrink::use_plain_literals(judge)?;
        judge.with_half_the_runs(|judge| make_small(judge, index))?;
    } else {
        make_small(judge, index)?;
    }
    shrink::replace_idle_zeros(judge)?;
    let mut way = Way::of(judge, index);
    move_to_limits(&way, judge)?;
    make_ordinary(&way, judge, index)?;
    state_default_answer(&way, judge, index)?;

    let entries: Vec<MemberId> = judge.goal.entries.iter().map(|entry| entry.member).collect();
    if shrink::vary_existing_test(&entries, &way.reads, judge)? {
        way = Way::of(judge, index);
        shrink::use_usual_objects(judge)?;
        shrink::drop_objects_that_are_only_asked(judge)?;
        move_to_limits(&way, judge)?;
        shrink::bring_down_large_numbers(judge)?;
        shrink::tell_ids_apart(judge)?;
        shrink::state_deciding_defaults(&tested(judge, index), judge)?;
        shrink::agree_with_lookups(judge)?;
        shrink::ask_for_own_keys(judge)?;
        state_default_answer(&way, judge, index)?;
    }
    if !judge.goal.wants_failure {
        if has_later_throw(judge.goal, index)
            && shrink::vary_passing_call(&constants_of(judge.goal, judge.catalog()), judge)?
        {
            move_to_limits(&way, judge)?;
            shrink::bring_down_large_numbers(judge)?;
        }
        shrink::state_deciding_null(judge)?;
    }
    // A default that has been stated may be a number with a limit.
    let last: Vec<Boundary> = judge.goal.boundaries.iter().filter(|boundary| boundary.is_last).cloned().collect();
    shrink::move_to_boundaries(judge.program(), &last, judge)?;
    // A variant of an existing test brings that test's way back.
    shrink::sign_in_apart(judge)?;
    shrink::replace_extreme_numbers(judge)?;
    shrink::move_sign_to_argument(judge)?;
    shrink::use_zeros_for_long_bytes(judge)?;
    shrink::fill_what_message_shows(&way.reads, &index.method(judge.goal.method).source, judge)?;
    show_fault(judge, index)
}

fn has_later_throw(goal: &Goal, index: &Index) -> bool {
    let line = index.throw(goal.id).line;
    index.throw_ids().map(|id| index.throw(id)).any(|other| other.method == goal.method && other.line > line)
}

/// The properties that the throw's own condition reads in the winner's run.
fn tested(judge: &Shrinking, index: &Index) -> Vec<PropertyRead> {
    properties_tested(judge.goal.method, judge.goal.id, judge.winner().tests_skipped.unwrap_or(0), index)
}

fn make_small(judge: &mut Shrinking, index: &Index) -> Result<()> {
    let goal = judge.goal;
    // Only a shrinker's run reports the steps' values, and a program may be too small for any pass to change.
    judge.still_wins_whole(judge.program())?;
    shrink::shrink(judge.program(), judge)?;
    shrink::sign_in_apart(judge)?;
    if shrink::write_out_values(judge)? {
        shrink::shrink(judge.program(), judge)?;
    }
    shrink::set_state_directly(&tested(judge, index), judge)?;
    if judge.prefers_samples {
        shrink::use_samples(judge)?;
    }
    shrink::drop_needless_failures(judge)?;
    if goal.wants_failure {
        shrink::let_a_mock_fail(&goal.caught, judge)?;
        shrink::fail_without_subclass(&goal.caught, judge)?;
        shrink::use_plain_failures(judge)?;
        shrink::mock_what_fails(&goal.caught, judge)?;
        shrink::let_a_likely_call_fail(&goal.caught, judge)?;
        shrink::let_the_write_fail(judge)?;
        shrink::throw_what_is_plain(judge)?;
    }
    shrink::close_texts(judge.program(), judge)?;
    shrink::spoil_valid_texts(judge)?;
    shrink::number_keys(judge)?;
    shrink::fill_variable_arguments(judge)?;
    shrink::use_plain_times(judge)?;
    shrink::move_towards_zero(judge)?;
    shrink::unshare_values(judge)?;
    shrink::fill_bare_objects(judge)?;
    let entry = judge.winner().program.steps.last().and_then(Step::member);
    if let Some(happy) = entry.and_then(|entry| judge.knowledge().1.happy_call(entry)).cloned() {
        shrink::complete_builder(&happy, judge)?;
        let limits = &goal.dictionary.numbers;
        shrink::make_others_valid(judge.program(), &happy, &limits[..limits.len().min(MAX_LIMITS_TRIED)], judge)?;
    }
    Ok(())
}

fn move_to_limits(way: &Way, judge: &mut Shrinking) -> Result<()> {
    let goal = judge.goal;
    if goal.ends_in_comparison {
        let reads_clock = ["now(", "Clock", "new Date("].iter().any(|sign| way.code.contains(sign));
        shrink::move_to_compared(&judge.compared()?, reads_clock, judge)?;
    }
    shrink::move_to_boundaries(judge.program(), &goal.boundaries, judge)?;
    for boundary in goal.boundaries.iter().filter(|boundary| boundary.is_last) {
        shrink::move_derived_number(&judge.program(), boundary, judge)?;
        if shrink::use_ordinary_constants(judge)? {
            shrink::move_derived_number(&judge.program(), boundary, judge)?;
        }
    }
    Ok(())
}

/// Gives all that does not decide the throw the values that a person would.
fn make_ordinary(way: &Way, judge: &mut Shrinking, index: &Index) -> Result<()> {
    let goal = judge.goal;
    shrink::use_usual_objects(judge)?;
    if goal.wants_failure {
        shrink::configure_subject(judge)?;
    }
    shrink::make_ids_positive(judge)?;
    shrink::fill_only_argument(judge)?;
    shrink::answer_what_is_handed_on(judge)?;
    shrink::answer_getters(judge)?;
    shrink::find_instead_of_saving(judge)?;
    shrink::answer_before_saving(judge)?;
    shrink::answer_lookups_on_the_way(judge)?;
    shrink::answer_saves_with_their_entity(judge)?;
    shrink::fill_empty_bytes(judge)?;
    shrink::give_whole_lengths(judge)?;
    shrink::fill_required_lists(judge)?;
    shrink::use_plain_missing_files(judge)?;
    shrink::name_paths_that_are_not_read(judge)?;
    shrink::arrange(judge)?;
    shrink::tell_ids_apart(judge)?;
    shrink::answer_each_call_apart(judge)?;
    shrink::give_each_role_its_entity(judge)?;
    let tested = tested(judge, index);
    shrink::fill_beans(judge.program(), &way.reads, judge)?;
    shrink::set_what_is_looked_up(&way.reads, judge)?;
    shrink::state_deciding_defaults(&tested, judge)?;
    if goal.boundaries.iter().any(|boundary| boundary.is_last && (boundary.inside, boundary.outside) == (1, 2)) {
        shrink::give_one_element(judge)?;
        shrink::fill_beans(judge.program(), &way.reads, judge)?;
    }
    shrink::use_fields_for_beans(judge)?;
    shrink::state_settings(&tested, judge)?;
    shrink::tell_ids_apart(judge)?;
    shrink::arrange(judge)?;
    shrink::name_elements(judge)?;
    shrink::answer_with_what_is_asked(judge)?;
    shrink::name_keys_by_lookup(judge)?;
    shrink::use_names_of_constants(&goal.clues.parsed_enums, judge)?;
    shrink::use_telling_texts(if way.is_direct { &goal.caught } else { &[] }, judge)?;
    shrink::use_lifelike_texts(judge)?;
    shrink::complete_texts(judge)?;
    shrink::tell_texts_apart(judge)?;
    shrink::match_declared_patterns(judge)?;
    shrink::end_after_start(judge)?;
    shrink::end_just_before_start(judge)?;
    shrink::move_to_required_future(judge)?;
    // A number that lies at its limit has to stay there.
    if !goal.boundaries.iter().any(|boundary| boundary.is_last) && !goal.ends_in_comparison {
        shrink::use_usual_numbers(judge)?;
    }
    shrink::agree_with_lookups(judge)?;
    shrink::ask_for_own_keys(judge)
}

fn state_default_answer(way: &Way, judge: &mut Shrinking, index: &Index) -> Result<()> {
    let winner = judge.winner();
    // What fires a handler is a failure, and no answer before that, unless it is the answer that makes the project throw.
    let is_own_failure = !winner.program.has_failure(judge.catalog()) && !winner.calls.is_empty();
    if (!judge.goal.wants_failure || is_own_failure)
        && let Some(stated) = with_default_stated(&winner.program, &winner.calls, &way.code, judge.catalog())
    {
        let is_of_project =
            |read: &PropertyRead| read.owner.class_name().is_some_and(|class| !class.starts_with("java."));
        shrink::state_if_it_decides(stated, judge.program(), tested(judge, index).iter().any(is_of_project), judge)?;
    }
    Ok(())
}

/// Whether another throw of the method stands between the winner's last lookup and its own throw.
fn has_throw_after_lookup(judge: &Shrinking, index: &Index) -> bool {
    let Some(lookup) = Collaboration::latest(&judge.winner().calls) else { return false };
    let method = index.method(judge.goal.method);
    let above = index.throw(judge.goal.id).line.saturating_sub(method.start_line) as usize;
    let code: String = method.source.lines().take(above).collect();
    let after = code.rsplit_once(&format!(".{}(", lookup.method_name(judge.catalog())));
    after.is_some_and(|(_, after)| mentions(after, "throw"))
}

/// Leaves one fault in the test, and has its value say that it is the one.
fn show_fault(judge: &mut Shrinking, index: &Index) -> Result<Option<String>> {
    shrink::use_blank_texts(&index.method(judge.goal.method).source, judge)?;
    shrink::weaken_password(judge)?;
    shrink::put_signs_among_words(judge)?;
    // The owner's id of a fixture's entity shows only where the code compares it.
    let mut constants: Vec<Literal> =
        judge.compared()?.into_iter().take(MAX_LIMITS_TRIED).map(|(_, wanted)| wanted).collect();
    constants.extend(constants_of(judge.goal, judge.catalog()));
    let fault = shrink::leave_one_fault(&constants, judge)?;
    shrink::mark_wrong_password(&judge.goal.last_check, judge)?;
    shrink::encode_stored_password(judge)?;
    shrink::mark_refused_text(judge)?;
    shrink::mark_what_a_mock_refuses(judge)?;
    shrink::mark_what_is_not_found(judge)?;
    shrink::mark_what_is_invalid(judge)?;
    shrink::use_named_values(judge)?;
    shrink::use_equal_fields(judge)?;
    let deciding = with_callees([judge.goal.method].into(), index);
    let code = code_of(&deciding, index);
    // With a value at fault, a lookup that finds nothing only passes an earlier check.
    if fault.is_none() && !has_throw_after_lookup(judge, index) {
        shrink::mark_unknown_key(&code, judge)?;
    }
    shrink::use_printable_texts(judge)?;
    shrink::mark_what_misses_a_pattern(&judge.goal.last_check, judge)?;
    shrink::name_other_texts(judge.goal.wants_failure, judge)?;
    shrink::mark_malformed_json(judge)?;
    shrink::mark_what_a_cause_quotes(judge)?;
    shrink::make_ids_positive(judge)?;
    shrink::avoid_ids_of_fields(judge)?;
    shrink::ask_for_ids_of_entities(judge)?;
    shrink::agree_with_id_in_path(judge)?;
    shrink::tell_users_apart(judge)?;
    shrink::give_failures_a_message(judge)?;
    shrink::write_dates_alike(judge)?;
    shrink::use_named_constants(&deciding, index, judge)?;
    shrink::share_equal_uuids(judge)?;
    shrink::drop_overwritten_setters(judge)?;
    shrink::chain_builders(judge)?;
    shrink::arrange(judge)?;
    shrink::name_arguments_of_stubs(judge)?;
    Ok(fault)
}

/// The numbers and the names of constants that may be valid inputs on the way to the throw.
fn constants_of(goal: &Goal, catalog: &Catalog) -> Vec<Literal> {
    let numbers =
        goal.dictionary.numbers.iter().take(MAX_LIMITS_TRIED).map(|number| Literal::number(&Type::Long, *number));
    let mut constants: Vec<Literal> = numbers.collect();
    for class in &goal.clues.parsed_enums {
        let usual = ordinary::constants(*class, catalog).into_iter().take(MAX_LIMITS_TRIED);
        constants.extend(usual.map(|id| Literal::Text(catalog.member(id).name.as_str().into())));
    }
    constants.extend(goal.clues.valid_texts.iter().take(MAX_LIMITS_TRIED).cloned().map(Literal::Text));
    constants
}
