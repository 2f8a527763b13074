//! Gives the key that a mock is asked about a value that says what the mock will answer.

use super::answers::{agree_with_lookups, entity_of};
use super::ids::thing_of;
use super::plain_values::plain_object;
use super::telling::{Placeholder, marked, placeholders, with_all};
use super::{Judge, arguments, ordinary};
use crate::catalog::{Catalog, MemberId, library};
use crate::mocks::{Collaboration, Role, has_any};
use crate::program::{Action, Argument, Program, Step};
use crate::win::Win;
use std::sync::Arc;
use throwline_analysis::words::{after_by, capitalized, joined, last_name, mentions, words_of};
use throwline_core::Result;
use throwline_core::java::Type;
use throwline_core::literal::Literal;
use throwline_core::verdict::Thrown;

const OF_WRONG_PASSWORDS: [&str; 6] = ["correct", "credential", "match", "unauthorized", "valid", "wrong"];

/// The password that an encoder's `matches` turns down becomes `wrong-password`, and so differs from the stored one.
/// `check` is the code from the last `if` to the throw, which shows the reason whatever the language of the message.
pub fn mark_wrong_password(check: &str, judge: &mut dyn Judge) -> Result<()> {
    let program = judge.program();
    // The encoder may also be asked whether a new password differs from the old one, and some other check then fails.
    let says_so = |thrown: &Thrown| {
        let words = format!("{:?} {:?}", thrown.classes.first(), thrown.message).to_lowercase();
        OF_WRONG_PASSWORDS.iter().any(|sign| words.contains(sign))
    };
    let is_the_reason = check.contains(".matches(") || judge.winner().thrown.iter().any(says_so);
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

/// The hash that an encoder's `matches` is given is never the password itself.
pub fn encode_stored_password(judge: &mut dyn Judge) -> Result<()> {
    let (program, encoded) = (judge.program(), Argument::Literal(Literal::Text("encoded-password".into())));
    let compared = |judge: &dyn Judge| {
        let call = judge.winner().calls.iter().find(|call| call.method_name(judge.catalog()) == "matches")?;
        call.arguments.as_ref()?.last().cloned()
    };
    let Some([raw @ Argument::Literal(Literal::Text(_)), stored]) =
        compared(judge).and_then(|both| <[_; 2]>::try_from(both).ok())
    else {
        return Ok(());
    };
    if raw != stored {
        return Ok(());
    }
    for (step, position) in arguments(&program).filter(|(at, position)| program.steps[*at].arguments[*position] == raw)
    {
        let has_won = judge.still_wins_whole(program.with(step, position, encoded.clone()))?.is_some();
        if has_won && compared(judge) == Some(vec![raw.clone(), encoded.clone()]) {
            return Ok(());
        }
    }
    judge.still_wins_whole(program)?;
    Ok(())
}

fn refused_password(judge: &dyn Judge) -> Option<Literal> {
    let (winner, catalog) = (judge.winner(), judge.catalog());
    let call =
        Collaboration::latest_with_result(&winner.calls).filter(|call| call.method_name(catalog) == "matches")?;
    let stub = &winner.program.steps[*call.answering_steps(&winner.program).last()?];
    let is_refused = stub.arguments[1] == Argument::Literal(Literal::number(&Type::Boolean, 0))
        && catalog.class(catalog.member(stub.member()?).owner).name.contains("Password");
    match &call.arguments.as_ref()?.last()?[..] {
        [Argument::Literal(given), _] if is_refused => Some(given.clone()),
        _ => None,
    }
}

/// The text that a mock's `isValidPhone` turns down becomes `invalid-phone`.
pub fn mark_refused_text(judge: &mut dyn Judge) -> Result<()> {
    let (Win { program, calls, .. }, catalog) = (judge.winner(), judge.catalog());
    let Some(call) = Collaboration::latest_with_result(calls) else { return Ok(()) };
    let says_no =
        |stub: &usize| program.steps[*stub].arguments[1] == Argument::Literal(Literal::number(&Type::Boolean, 0));
    let is_refused =
        call.method_name(catalog).contains("Valid") && call.answering_steps(program).last().is_some_and(says_no);
    let Some([Argument::Literal(given @ Literal::Text(_)), ..]) =
        call.arguments.iter().flatten().last().map(Vec::as_slice)
    else {
        return Ok(());
    };
    let Some((step, position, _)) = program.literals().find(|(.., literal)| *literal == given) else { return Ok(()) };
    let name = program.steps[step].input(position, catalog).name;
    if is_refused && name.len() > 1 {
        judge.still_wins_whole(with_all(program, given, Literal::Text(marked("invalid", &name).into())))?;
    }
    Ok(())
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
        let (program, catalog) = (judge.program(), judge.catalog());
        let is_of_sign_in = usual.contains('@')
            && program
                .literals()
                .any(|(step, _, literal)| *literal == key && program.steps[step].role(catalog).is_sign_in());
        if usual != property && (is_of_sign_in || placeholders(&program, catalog).iter().any(is_own_name)) {
            // The `name` of a product may be that of the signed-in user only because both are placeholders.
            let usual = Literal::Text(usual.into());
            let is_given =
                |step: usize| step + 1 == program.steps.len() || *program.steps[step].role(catalog) != Role::Plain;
            let given = program.literals().filter(|(step, _, literal)| **literal == key && is_given(*step));
            let places: Vec<(usize, usize)> = given.map(|(step, position, _)| (step, position)).collect();
            let mut programs = vec![with_all(&program, &key, usual.clone())];
            if !places.is_empty() && key == Literal::Text("name".into()) {
                programs.insert(0, with_key_at(&program, &places, &usual));
            }
            judge.takes_first_of(programs)?;
        }
    }
    Ok(())
}

/// An entity of the test's class has its key already. So a mock that finds it is asked for that key, or else finds another of
/// the class's entities, which has the key that it is asked for. Failing that, one entity is not found twice.
pub fn ask_for_own_keys(judge: &mut dyn Judge) -> Result<()> {
    for number in 0..judge.winner().calls.len() {
        let Win { program, calls, .. } = judge.winner().clone();
        let catalog = judge.catalog();
        let Some(call) = calls.get(number) else { break };
        let ([stub], Some((property, key))) = (&call.answering_steps(&program)[..], lookup_key(call, catalog)) else {
            continue;
        };
        let is_ready =
            |at: &usize| matches!(program.steps[*at].role(catalog), Role::FixtureField { .. } | Role::Helper);
        let Some(entity) = entity_of(&program, *stub, catalog).filter(is_ready) else { continue };
        let class = program.steps[entity].static_type(catalog);
        let getters = catalog.calls_on(class);
        // A `Card` may call its id `cardId`.
        let mut names =
            vec![format!("get{property}"), format!("get{}{property}", last_name(&catalog.class(class).name))];
        // Or it may mark a field of any name as its id.
        let mut fields = catalog.class(class).members.iter().map(|id| catalog.member(*id));
        let id_field = fields.find(|field| property == "Id" && has_any(&field.info.annotations, &["Id"]));
        names.extend(id_field.map(|field| format!("get{}", capitalized(&field.name))));
        let is_getter =
            |id: &&MemberId| names.contains(&catalog.member(**id).name) && catalog.member(**id).inputs.len() == 1;
        let Some(getter) = getters.iter().find(is_getter).copied() else { continue };
        let asking = |program: &Program| {
            let mut steps = program.steps[..program.steps.len() - 1].to_vec();
            steps.push(Step::of(getter, vec![Argument::Result(entity)]));
            Program { steps }
        };
        let others = with_other_fields(&program, entity, catalog);
        let places = places_of_key(&program, &key, catalog);
        let with_new_entity = with_second_entity(&program, *stub, entity, catalog);

        let Some(own) = judge.result_of(asking(&program))?.filter(|own| *own != key && *own != Literal::Null) else {
            continue;
        };
        let is_asked_once =
            call.arguments.iter().flatten().all(|arguments| *arguments == [Argument::Literal(key.clone())]);
        let has_won = is_asked_once && judge.still_wins_whole(with_key_at(&program, &places, &own))?.is_some();
        let new_key = judge.winner().calls.get(number).and_then(|call| lookup_key(call, judge.catalog()));
        if has_won && new_key.is_some_and(|(_, key)| key == own) {
            continue;
        }
        // The literals may only have been equal to the key.
        judge.still_wins_whole(program)?;
        let mut has_owner = false;
        for other in others {
            has_owner =
                judge.result_of(asking(&other))?.as_ref() == Some(&key) && judge.still_wins_whole(other)?.is_some();
            if has_owner {
                break;
            }
        }
        if !has_owner && judge.takes_first_of(with_new_entity)? {
            agree_with_lookups(judge)?;
        }
    }
    Ok(())
}

/// Two ids may have to differ, and so the entity that a mock finds cannot take the id that is asked for. Then the test asks for
/// the id that the entity has.
pub fn ask_for_ids_of_entities(judge: &mut dyn Judge) -> Result<()> {
    let keys = |judge: &dyn Judge| -> Vec<Option<(String, Literal)>> {
        judge.winner().calls.iter().map(|call| lookup_key(call, judge.catalog())).collect()
    };
    for number in 0..judge.winner().calls.len() {
        let (winner, mut wanted) = (judge.winner().clone(), keys(judge));
        let Some(call) = winner.calls.get(number) else { break };
        let Some((asked, own)) = contradicted_id(call, &winner.program, judge.catalog()) else { continue };
        wanted[number] = Some(("Id".to_owned(), own.clone()));
        for place in places_of_key(&winner.program, &asked, judge.catalog()) {
            if judge.still_wins_whole(with_key_at(&winner.program, &[place], &own))?.is_some() && keys(judge) == wanted
            {
                break;
            }
            judge.go_back_to(winner.clone());
        }
    }
    Ok(())
}

/// The id that a mock is asked for, and the other id that the test has given the entity which it finds.
pub fn contradicted_id(call: &Collaboration, program: &Program, catalog: &Catalog) -> Option<(Literal, Literal)> {
    let (_, asked) = lookup_key(call, catalog).filter(|(property, _)| property == "Id")?;
    let entity = entity_of(program, *call.answering_steps(program).last()?, catalog)?;
    let sets_id = |step: &&Step| {
        step.receiver(catalog) == Some(entity) && step.member().is_some_and(|id| catalog.member(id).name == "setId")
    };
    match &program.steps.iter().rfind(sets_id)?.arguments[..] {
        [_, Argument::Literal(own)] if *own != asked && *own != Literal::Null => Some((asked, own.clone())),
        _ => None,
    }
}

/// `program` with a new object for `stub` to find, if another stub finds `entity` too.
fn with_second_entity(program: &Program, stub: usize, entity: usize, catalog: &Catalog) -> Vec<Program> {
    let finds_it =
        |at: &usize| program.steps[*at].role(catalog).is_stub() && entity_of(program, *at, catalog) == Some(entity);
    let is_shared = (0..program.steps.len()).filter(finds_it).count() > 1;
    let recipe = plain_object(program.steps[entity].static_type(catalog), catalog).filter(|_| is_shared);
    let (Some(mut recipe), Some(answer)) = (recipe, program.steps[stub].arguments[1].step()) else { return Vec::new() };
    if answer != entity {
        let made = recipe.steps.len() - 1;
        recipe.steps.push(program.steps[answer].renumbered(|_| made));
    }
    vec![program.with_object(stub, 1, &recipe)]
}

/// `program` with each other field of the same class in place of the one that step `at` reads.
fn with_other_fields(program: &Program, at: usize, catalog: &Catalog) -> Vec<Program> {
    let Some(own) = program.steps[at].member().map(|id| catalog.member(id)) else { return Vec::new() };
    let mut programs = Vec::new();
    for (_, field) in &catalog.mocks.fixture_fields {
        let other = catalog.member(*field);
        if (other.owner, other.result) == (own.owner, own.result) && other.kind == own.kind && other.name != own.name {
            let mut changed = program.clone();
            changed.steps[at].action = Action::Use(*field);
            programs.push(changed);
        }
    }
    programs
}

/// The step and position of each literal that is this key. Of several equal numbers, one that is no id is equal by chance.
fn places_of_key(program: &Program, key: &Literal, catalog: &Catalog) -> Vec<(usize, usize)> {
    let is_id = |(step, position): &(usize, usize)| {
        let step = &program.steps[*step];
        step.member()
            .is_some_and(|id| thing_of(&step.input(*position, catalog).name, catalog.member(id), catalog).is_some())
    };
    let equal = program.literals().filter(|(.., literal)| *literal == key);
    let mut places: Vec<(usize, usize)> = equal.map(|(step, position, _)| (step, position)).collect();
    if places.len() > 1 && key.as_integer().is_some() {
        places.retain(is_id);
    }
    places
}

fn with_key_at(program: &Program, places: &[(usize, usize)], key: &Literal) -> Program {
    let mut changed = program.clone();
    for (step, position) in places {
        changed.steps[*step].arguments[*position] = Argument::Literal(key.clone());
    }
    changed
}

/// The key that the last lookup does not find becomes `99` or `unknown@example.com`. `code` is that which decides on the throw.
pub fn mark_unknown_key(code: &str, judge: &mut dyn Judge) -> Result<()> {
    let Win { program, calls, .. } = judge.winner().clone();
    // A lookup that a caller has made on the way, or one before a call that fails, is not why the throw fires.
    if program.has_failure(judge.catalog())
        || Collaboration::latest_with_result(&calls)
            .is_none_or(|call| !mentions(code, call.method_name(judge.catalog())))
    {
        return Ok(());
    }
    let Some(changed) = with_unknown_key(&program, &calls, judge.catalog()) else { return Ok(()) };
    let last_key =
        |judge: &dyn Judge| lookup_key(Collaboration::latest_with_result(&judge.winner().calls)?, judge.catalog());
    let before = last_key(judge);
    // The literal may only have been equal to the key.
    if judge.still_wins_whole(changed)?.is_some() && last_key(judge) == before {
        judge.still_wins_whole(program)?;
    }
    Ok(())
}

fn with_unknown_key(program: &Program, calls: &[Collaboration], catalog: &Catalog) -> Option<Program> {
    let call = Collaboration::latest_with_result(calls)?;
    let answer = &program.steps[*call.answering_steps(program).last()?].arguments[1];
    let finds_nothing = match answer {
        Argument::Literal(literal) => *literal == Literal::Null || literal.source().as_deref() == Some("false"),
        Argument::Result(made) => program.steps[*made].member() == catalog.member_named(library::OPTIONAL_EMPTY),
    };
    let (property, key) = lookup_key(call, catalog).filter(|_| finds_nothing)?;
    let places = places_of_key(program, &key, catalog);
    let (step, position) = *places.first()?;
    let unknown = match &key {
        Literal::Primitive(..) if !words_of(&property).contains(&"id".to_owned()) => return None,
        Literal::Primitive(ty, _) => Literal::number(ty, ordinary::UNKNOWN_ID),
        _ if places.len() > 1 => return None,
        Literal::Text(text) if text.contains('@') => Literal::Text("unknown@example.com".into()),
        Literal::Text(text) if text.chars().all(|letter| letter.is_alphabetic() || letter == ' ') => {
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
    Some(with_key_at(program, &places, &unknown))
}
