//! Gives words to the texts that shrinking has left without any.

use crate::catalog::{Origin, STRING, library};
use crate::program::{Argument, Program};
use crate::shrink::Judge;
use crate::shrink::telling::{marked, with_all};
use crate::values::ordinary;
use std::sync::Arc;
use throwline_analysis::words::words_of;
use throwline_core::Result;
use throwline_core::literal::Literal;

const MAX_SIGNS: usize = 3;
/// With fewer entries, each key may mean something.
const MIN_NUMBERED_KEYS: usize = 4;

/// The step's parameter, if the project has named it.
fn own_parameter(program: &Program, step: usize, position: usize, judge: &dyn Judge) -> Option<Arc<str>> {
    let (catalog, step) = (judge.catalog(), &program.steps[step]);
    let is_of_project = catalog.class(catalog.member(step.member()?).owner).origin == Origin::Main;
    let input = step.input(position, catalog);
    if is_of_project && input.class == STRING && input.name.len() > 2 { Some(input.name) } else { None }
}

/// A text that only has to differ from another says what it is: `other-license-number`. In a handler it is the one that is refused.
pub fn name_other_texts(is_in_handler: bool, judge: &mut dyn Judge) -> Result<()> {
    let (program, other) = (judge.program(), Literal::Text("other".into()));
    let mut places = program.literals().filter(|(.., literal)| **literal == other);
    let Some(name) = places.find_map(|(step, position, _)| own_parameter(&program, step, position, judge)) else {
        return Ok(());
    };
    let is_refused = is_in_handler && !program.has_failure(judge.catalog());
    let mark = marked(if is_refused { "invalid" } else { "other" }, name.strip_prefix("other").unwrap_or(&name));
    let texts = [mark.clone(), format!("{mark}!")];
    judge.takes_first_of(texts.map(|text| with_all(&program, &other, Literal::Text(text.into()))).to_vec())?;
    Ok(())
}

/// `a..` for a `prefix` becomes `my..prefix`.
pub fn put_signs_among_words(judge: &mut dyn Judge) -> Result<()> {
    let program = judge.program();
    for (step, position, literal) in program.literals() {
        let (Literal::Text(text), Some(name)) = (literal, own_parameter(&program, step, position, judge)) else {
            continue;
        };
        let signs = text.trim_matches('a');
        let word = words_of(&name).pop().unwrap_or_default();
        let has_no_format = ordinary::texts(&name)[0] == ordinary::name_as_text(&name);
        if has_no_format
            && (1..=MAX_SIGNS).contains(&signs.len())
            && signs.chars().all(|c| c.is_ascii_punctuation() || c.is_ascii_whitespace())
        {
            let texts = [format!("my{signs}{word}"), format!("{signs}{word}"), format!("{word}{signs}")];
            let programs = texts.map(|text| with_all(&program, literal, Literal::Text(text.into())));
            // A word without the signs that fires the throw too shows that they are not its reason.
            let bare = with_all(&program, literal, Literal::Text(word.into()));
            if judge.completes(bare)? && judge.takes_first_of(programs.to_vec())? {
                break;
            }
        }
    }
    Ok(())
}

/// A text without a word gives way to a lifelike one, such as `file.txt` for `1.5`.
pub fn use_lifelike_texts(judge: &mut dyn Judge) -> Result<()> {
    for (step, position, literal) in judge.program().literals() {
        let program = judge.program();
        if let Literal::Text(text) = literal
            && !text.trim().is_empty()
            && !text.contains(|letter: char| letter.is_alphabetic() && letter != 'a')
            && let Some(lifelike) =
                own_parameter(&program, step, position, judge).and_then(|name| ordinary::lifelike_text(&name))
            && !text.contains("aa")
        {
            judge.still_wins_whole(with_all(&program, literal, Literal::Text(lifelike.into())))?;
        }
    }
    Ok(())
}

/// A lifelike phone number that is not of the project's own format would look valid. `check` is the code that decides on the throw.
pub fn mark_what_misses_a_pattern(check: &str, judge: &mut dyn Judge) -> Result<()> {
    let program = judge.program();
    let texts: Vec<_> = program.literals().filter(|(.., literal)| matches!(literal, Literal::Text(_))).collect();
    if let [(step, position, literal @ Literal::Text(text))] = texts[..]
        && let Some(name) = own_parameter(&program, step, position, judge)
        && check.contains("matches(")
        && judge.winner().calls.is_empty()
        && **text == ordinary::texts(&name)[0]
        && **text != ordinary::name_as_text(&name)
    {
        judge.still_wins_whole(with_all(&program, literal, Literal::Text(marked("invalid", &name).into())))?;
    }
    Ok(())
}

/// A map that only has to be large gets the keys `key1`, `key2` and so on, and one value for all.
pub fn number_keys(judge: &mut dyn Judge) -> Result<()> {
    let mut program = judge.program();
    let is_put = |at: &usize| program.steps[*at].is(library::PUT, judge.catalog());
    let puts: Vec<usize> = (0..program.steps.len()).filter(is_put).collect();
    if puts.len() < MIN_NUMBERED_KEYS {
        return Ok(());
    }
    let (before, value) = (program.clone(), program.steps[puts[0]].arguments[2].clone());
    for (number, at) in puts.into_iter().enumerate() {
        program.steps[at].arguments[1] = Argument::Literal(Literal::Text(format!("key{}", number + 1).into()));
        program.steps[at].arguments[2] = value.clone();
    }
    judge.still_wins_whole(program.without_orphans(&before))?;
    Ok(())
}
