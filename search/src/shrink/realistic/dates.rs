//! Makes a winner's dates fit each other, and what Bean Validation asks of them.

use crate::catalog::{Catalog, Kind};
use crate::mocks::has_any;
use crate::program::{Argument, Program, Step};
use crate::shrink::Judge;
use throwline_analysis::words::{is_among, words_of};
use throwline_core::Result;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

/// A date with one of these in its name comes after another.
const OF_ENDS: &str = "arrival deadline due end finish latest out return to until";
const OF_EXPIRIES: &str = "expiration expire expires expiry";

/// What ends something lies two hours, a day or two weeks after its start, and neither at it nor centuries later. An expiry moves into the
/// future.
pub fn end_after_start(judge: &mut dyn Judge) -> Result<()> {
    for at in 0..judge.winner().program.steps.len() {
        let (program, catalog) = (judge.program(), judge.catalog());
        let is_start =
            |other: usize| is_date(&program.steps[other], catalog) && !is_used_as(&program, other, OF_ENDS, catalog);
        let start = (0..program.steps.len()).find(|other| is_start(*other)).map(|other| &program.steps[other]);
        let is_expiry = is_used_as(&program, at, OF_EXPIRIES, catalog);
        let is_end = is_used_as(&program, at, OF_ENDS, catalog) && start.is_some();
        if !is_expiry && !is_end {
            continue;
        }
        let with_text = |text: String| program.with(at, 0, Argument::Literal(Literal::Text(text.into())));
        let later = match &program.steps[at].arguments[..] {
            [Argument::Literal(Literal::Text(text))] if is_expiry => {
                vec![with_text(text.replace("2000-01-01", "2999-01-01"))]
            }
            [Argument::Literal(Literal::Text(text))] if text.contains("-01-01") => {
                let near = match start.map(|start| &start.arguments[..]) {
                    Some([Argument::Literal(Literal::Text(begin))]) if begin.starts_with("2000") => {
                        text.replace("2999", "2000")
                    }
                    _ => text.to_string(),
                };
                let hours = Some(near.replace("T12:00", "T14:00")).filter(|changed| *changed != near);
                let next_day = hours.as_ref().map(|_| near.replace("-01-01", "-01-02"));
                hours
                    .into_iter()
                    .chain(next_day)
                    .chain([near.as_str(), &**text].map(|end| end.replace("-01-01", "-01-15")))
                    .map(with_text)
                    .collect()
            }
            [_, _, Argument::Literal(day), ..] if day.as_integer() == Some(1) => {
                vec![program.with(at, 2, Argument::Literal(Literal::number(&Type::Int, 15)))]
            }
            _ => continue,
        };
        judge.takes_first_of(later.into_iter().filter(|changed| *changed != program).collect())?;
    }
    Ok(())
}

/// An end that has to come before its start does so by a minute or a day, and not by centuries.
pub fn end_just_before_start(judge: &mut dyn Judge) -> Result<()> {
    let (program, catalog) = (judge.program(), judge.catalog());
    let dates = (0..program.steps.len()).filter(|at| text_of(&program.steps[*at], catalog).is_some());
    let (ends, starts): (Vec<usize>, Vec<usize>) = dates.partition(|at| is_used_as(&program, *at, OF_ENDS, catalog));
    let ([end], [start]) = (&ends[..], &starts[..]) else { return Ok(()) };
    let [Some(end_text), Some(start_text)] = [end, start].map(|at| text_of(&program.steps[*at], catalog)) else {
        return Ok(());
    };
    if !end_text.starts_with("2000") || !start_text.starts_with("2999-01-01") {
        return Ok(());
    }
    let earlier = if start_text.contains("T12:00") {
        start_text.replace("T12:00", "T11:59")
    } else {
        start_text.replace("2999-01-01", "2998-12-31")
    };
    judge.still_wins_whole(program.with(*end, 0, Argument::Literal(Literal::Text(earlier.into()))))?;
    Ok(())
}

/// If a date of the year 2000 goes into a field with `@Future`, all of that year move to 2999, and so keep their order.
pub fn move_to_required_future(judge: &mut dyn Judge) -> Result<()> {
    let (program, catalog) = (judge.program(), judge.catalog());
    let is_past = |at: &usize| text_of(&program.steps[*at], catalog).is_some_and(|text| text.starts_with("2000"));
    let past: Vec<usize> = (0..program.steps.len()).filter(is_past).collect();
    let needs_future = |(user, position): (usize, usize)| {
        let Some(taker) = program.steps[user].member().map(|id| catalog.member(id)) else { return false };
        let owner = &catalog.class(taker.owner).name;
        // A builder is nested in the class that has the field.
        let built = owner.rsplit_once('$').and_then(|(outer, _)| catalog.class_named(outer));
        let members = [taker.owner].into_iter().chain(built).flat_map(|class| &catalog.class(class).members);
        members.map(|id| catalog.member(*id)).any(|field| {
            field.kind == Kind::Read
                && field.name == *taker.inputs[position].name
                && has_any(&field.info.annotations, &["Future", "FutureOrPresent"])
        })
    };
    if !past.iter().flat_map(|at| program.uses(*at)).any(needs_future) {
        return Ok(());
    }
    let mut moved = program.clone();
    for at in past {
        let text = text_of(&program.steps[at], catalog).unwrap_or_default().replacen("2000", "2999", 1);
        moved.steps[at].arguments[0] = Argument::Literal(Literal::Text(text.into()));
    }
    judge.still_wins_whole(moved)?;
    Ok(())
}

fn is_date(step: &Step, catalog: &Catalog) -> bool {
    catalog.class(step.static_type(catalog)).name.starts_with("java.time.")
}

/// The text from which the step parses a date.
fn text_of<'a>(step: &'a Step, catalog: &Catalog) -> Option<&'a str> {
    match &step.arguments[..] {
        [Argument::Literal(Literal::Text(text))] if is_date(step, catalog) => Some(text),
        _ => None,
    }
}

/// Whether step `at` gives a date, and each parameter that takes it has one of these words in its name.
fn is_used_as(program: &Program, at: usize, names: &str, catalog: &Catalog) -> bool {
    let is_named = |(user, position): &(usize, usize)| {
        words_of(&program.steps[*user].input(*position, catalog).name).iter().any(|word| is_among(names, word))
    };
    is_date(&program.steps[at], catalog) && program.uses(at).iter().all(is_named)
}

/// A date that has moved to a limit is parsed from a text. Beside the existing tests' `LocalDate.of`, it takes that form too.
pub fn write_dates_alike(judge: &mut dyn Judge) -> Result<()> {
    const OF: &str = "java.time.LocalDate#of(int,int,int)";
    let (mut program, catalog) = (judge.program(), judge.catalog());
    let Some(maker) = program.steps.iter().find(|step| step.is(OF, catalog)).and_then(Step::member) else {
        return Ok(());
    };
    for step in &mut program.steps {
        if step.is("java.time.LocalDate#parse(java.lang.CharSequence)", catalog)
            && let [Argument::Literal(Literal::Text(text))] = &step.arguments[..]
            && let Ok(parts) = text.split('-').map(str::parse).collect::<std::result::Result<Vec<i64>, _>>()
        {
            let numbers = parts.into_iter().map(|part| Argument::Literal(Literal::number(&Type::Int, part)));
            *step = Step::of(maker, numbers.collect());
        }
    }
    judge.still_wins_whole(program)?;
    Ok(())
}
