//! Gives the key that a mock is asked about a value that says what the mock will answer.

use super::ids::thing_of;
use super::telling::{Placeholder, marked, placeholders, with_all};
use super::{Judge, ordinary};
use crate::catalog::{Catalog, library};
use crate::mocks::Collaboration;
use crate::program::{Argument, Program};
use std::sync::Arc;
use throwline_analysis::words::{after_by, joined, words_of};
use throwline_core::Result;
use throwline_core::java::Type;
use throwline_core::literal::Literal;
use throwline_core::verdict::Thrown;

const OF_WRONG_PASSWORDS: [&str; 6] = ["correct", "credential", "match", "unauthorized", "valid", "wrong"];

/// The password that an encoder's `matches` turns down becomes `wrong-password`, and so differs from the stored one.
pub fn mark_wrong_password(judge: &mut dyn Judge) -> Result<()> {
    let program = judge.program();
    // The encoder may also be asked whether a new password differs from the old one, and some other check then fails.
    let says_so = |thrown: &Thrown| {
        let words = format!("{:?} {:?}", thrown.classes.first(), thrown.message).to_lowercase();
        OF_WRONG_PASSWORDS.iter().any(|sign| words.contains(sign))
    };
    let is_the_reason = judge.winner().thrown.iter().any(says_so);
    let Some(given) = refused_password(judge).filter(|_| is_the_reason) else { return Ok(()) };
    let wrong = Literal::Text("wrong-password".into());
    for (step, position, _) in program.literals().filter(|(.., literal)| **literal == given) {
        let is_won = judge.still_wins_whole(program.with(step, position, Argument::Literal(wrong.clone())))?.is_some();
        if is_won && refused_password(judge).as_ref() == Some(&wrong) {
            return Ok(());
        }
    }
    judge.still_wins_whole(program)?;
    Ok(())
}

fn refused_password(judge: &dyn Judge) -> Option<Literal> {
    let (winner, catalog) = (judge.winner(), judge.catalog());
    let call = Collaboration::latest(&winner.calls).filter(|call| call.method_name(catalog) == "matches")?;
    let stub = &winner.program.steps[*call.answering_steps(&winner.program).last()?];
    let is_refused = stub.arguments[1] == Argument::Literal(Literal::number(&Type::Boolean, 0))
        && catalog.class(catalog.member(stub.member()?).owner).name.contains("Password");
    match &call.arguments.as_ref()?.last()?[..] {
        [Argument::Literal(given), _] if is_refused => Some(given.clone()),
        _ => None,
    }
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
    let mut places: Vec<_> = program.literals().filter(|(.., literal)| **literal == key).collect();
    // Any other number is equal to the key by chance.
    places.retain(|(step, position, _)| key.as_integer().is_none() || is_id(*step, *position));
    let (step, position, _) = *places.first()?;
    let unknown = match &key {
        Literal::Primitive(ty, _) => Literal::number(ty, ordinary::UNKNOWN_ID),
        _ if places.len() > 1 => return None,
        Literal::Text(text) if text.contains('@') => Literal::Text("unknown@example.com".into()),
        Literal::Text(text) if text.chars().all(char::is_alphabetic) => {
            let name = program.steps[step].input(position, catalog).name;
            Literal::Text(marked("unknown", if name.is_empty() { "key" } else { &name }).into())
        }
        _ => return None,
    };
    // An entity that is found by the same key must not look unknown.
    let asks_for_key = |other: &&Collaboration| lookup_key(other, catalog).is_some_and(|(_, own)| own == key);
    let finds = |other: &Collaboration| other.order != call.order && !other.answering_steps(program).is_empty();
    if calls.iter().filter(asks_for_key).any(finds) {
        return None;
    }
    let mut changed = program.clone();
    for (step, position, _) in places {
        changed.steps[step].arguments[position] = Argument::Literal(unknown.clone());
    }
    Some(changed)
}
