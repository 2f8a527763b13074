//! Gives a winner values that explain themselves: the good ones look real, and the bad one looks bad.

use super::ids::thing_of;
use super::{Judge, ordinary};
use crate::catalog::{Catalog, Origin, STRING, library};
use crate::mocks::{Collaboration, Role};
use crate::program::{Argument, Program};
use std::sync::Arc;
use throwline_analysis::words::{after_by, is_among, joined, words_of};
use throwline_core::Result;
use throwline_core::literal::Literal;

/// One class's text of such a name says nothing of another's.
const GENERAL_NAMES: &str = "code content data id input key message name path text title type value";
const OF_BAD_VALUES: [&str; 9] = ["bad", "fail", "invalid", "missing", "non", "not", "unknown", "updated", "wrong"];
const MAX_TEXT_CHARS: usize = 48;
const TEXTS_TRIED: usize = 2;
const UNKNOWN_ID: i64 = 99;

/// A text that says no more than its parameter's name, or that was only filled up to a length.
struct Placeholder {
    step: usize,
    text: Arc<str>,
    parameter: Arc<str>,
}

fn placeholders(program: &Program, catalog: &Catalog) -> Vec<Placeholder> {
    let mut found = Vec::new();
    for (step, position, literal) in program.literals() {
        let (Literal::Text(text), Some(member)) = (literal, program.steps[step].member()) else { continue };
        let (member, input) = (catalog.member(member), program.steps[step].input(position, catalog));
        let is_of_project = catalog.class(member.owner).origin == Origin::Main && member.role == Role::Plain;
        if is_of_project
            && input.class == STRING
            && input.name.len() > 1
            && (*text == input.name || text.contains("aaaaaa"))
        {
            found.push(Placeholder { step, text: Arc::clone(text), parameter: input.name });
        }
    }
    found
}

/// With `new` wherever it has `old`, since the throw may need those to be equal.
fn with_all(program: &Program, old: &Literal, new: Literal) -> Program {
    let mut changed = program.clone();
    for (step, position, _) in program.literals().filter(|(.., literal)| *literal == old) {
        changed.steps[step].arguments[position] = Argument::Literal(new.clone());
    }
    changed
}

fn with_text(program: &Program, placeholder: &Placeholder, text: &str) -> Program {
    with_all(program, &Literal::Text(Arc::clone(&placeholder.text)), Literal::Text(text.into()))
}

/// `program` with each of the best texts that the existing tests pass in the placeholder's place.
fn with_usual_texts(program: &Program, placeholder: &Placeholder, judge: &dyn Judge) -> Vec<Program> {
    let (catalog, pool) = judge.knowledge();
    let Some(class) = program.steps[placeholder.step].member().map(|id| catalog.member(id).owner) else {
        return Vec::new();
    };
    let mut texts = pool.usual_texts(&placeholder.parameter, class);
    texts.retain(|(taker, text)| {
        (*taker == class || !is_among(GENERAL_NAMES, &placeholder.parameter))
            && (2..=MAX_TEXT_CHARS).contains(&text.trim().len())
            // A filled text has its length for a reason.
            && (placeholder.text == placeholder.parameter || placeholder.text.len() == text.len())
            && text.chars().all(|letter| letter.is_ascii_graphic() || letter == ' ')
            && !OF_BAD_VALUES.iter().any(|word| text.to_lowercase().contains(word))
            && program.literals().all(|(.., literal)| *literal != Literal::Text(Arc::clone(text)))
    });
    texts.iter().take(TEXTS_TRIED).map(|(_, text)| with_text(program, placeholder, text)).collect()
}

/// Replaces each placeholder with a text of the existing tests. One that is the reason for the throw becomes `invalid-...`.
/// `is_in_catch` tells whether the throw needs something else to fail first.
pub fn use_telling_texts(is_in_catch: bool, judge: &mut dyn Judge) -> Result<()> {
    // A text shows that it is at fault only once the others are valid.
    for _ in 0..2 {
        let all = placeholders(&judge.program(), judge.catalog());
        for placeholder in &all {
            let (program, is_only_input) = (judge.program(), is_in_catch && all.len() == 1);
            if is_at_fault(placeholder, is_only_input, judge)? {
                let text = format!("invalid-{}", words_of(&placeholder.parameter).join("-"));
                judge.still_wins_whole(with_text(&program, placeholder, &text))?;
            } else {
                judge.takes_first_of(with_usual_texts(&program, placeholder, judge))?;
            }
        }
    }
    Ok(())
}

/// Whether a text of the existing tests would end the throw, or what has failed quotes the only text that it was given.
fn is_at_fault(placeholder: &Placeholder, is_only_input: bool, judge: &mut dyn Judge) -> Result<bool> {
    if placeholder.text != placeholder.parameter {
        return Ok(false);
    }
    let program = judge.program();
    let has_stubs = program.steps.iter().any(|step| step.role(judge.catalog()).is_stub());
    let mut causes = judge.winner().thrown.iter().filter_map(|thrown| thrown.cause_message.as_deref());
    if is_only_input && !has_stubs && causes.any(|message| message.contains(&*placeholder.text)) {
        return Ok(true);
    }
    for usual in with_usual_texts(&program, placeholder, judge) {
        if judge.completes(usual)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The property that a mock is asked by, such as `Email` for `findByEmail`, and the one literal that it is asked for last.
fn lookup_key(call: &Collaboration, catalog: &Catalog) -> Option<(String, Literal)> {
    let words = words_of(call.method_name(catalog));
    let property = joined(after_by(&words)?);
    match &call.arguments.as_ref()?.last()?[..] {
        [Argument::Literal(key)] => Some((property, key.clone())),
        _ => None,
    }
}

/// The `username` that the code looks up with `findByEmail` is an address.
pub fn name_keys_by_lookup(judge: &mut dyn Judge) -> Result<()> {
    for call in judge.winner().calls.clone().iter() {
        let Some((property, key)) = lookup_key(call, judge.catalog()) else { continue };
        let [usual, ..] = ordinary::texts(&property);
        let is_own_name = |placeholder: &Placeholder| key == Literal::Text(Arc::clone(&placeholder.parameter));
        if usual != property && placeholders(&judge.program(), judge.catalog()).iter().any(is_own_name) {
            judge.still_wins_whole(with_all(&judge.program(), &key, Literal::Text(usual.into())))?;
        }
    }
    Ok(())
}

/// The key that the last lookup does not find becomes `99` or `unknown@example.com`.
pub fn mark_unknown_key(judge: &mut dyn Judge) -> Result<()> {
    let changed = with_unknown_key(&judge.winner().program, &judge.winner().calls, judge.catalog());
    judge.takes_first_of(Vec::from_iter(changed))?;
    Ok(())
}

fn with_unknown_key(program: &Program, calls: &[Collaboration], catalog: &Catalog) -> Option<Program> {
    let call = Collaboration::latest(calls)?;
    let answer = &program.steps[*call.answering_steps(program).last()?].arguments[1];
    let finds_nothing = match answer {
        Argument::Literal(literal) => *literal == Literal::Null || literal.source().as_deref() == Some("false"),
        Argument::Result(made) => program.steps[*made].member() == catalog.member_named(library::OPTIONAL_EMPTY),
    };
    let (_, key) = lookup_key(call, catalog).filter(|_| finds_nothing)?;
    let is_id = |step: usize, position: usize| {
        let step = &program.steps[step];
        step.member()
            .is_some_and(|id| thing_of(&step.input(position, catalog).name, catalog.member(id), catalog).is_some())
    };
    let places: Vec<_> = program.literals().filter(|(.., literal)| **literal == key).collect();
    let unknown = match &key {
        _ if places.len() != 1 => return None,
        Literal::Primitive(ty, _) if is_id(places[0].0, places[0].1) => Literal::number(ty, UNKNOWN_ID),
        Literal::Text(text) if text.contains('@') => Literal::Text("unknown@example.com".into()),
        Literal::Text(text) if text.chars().all(char::is_alphabetic) => {
            let name = program.steps[places[0].0].input(places[0].1, catalog).name;
            Literal::Text([vec!["unknown".to_owned()], words_of(&name)].concat().join("-").into())
        }
        _ => return None,
    };
    Some(with_all(program, &key, unknown))
}
