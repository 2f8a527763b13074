//! Gives a winner values that explain themselves: the good ones look real, and the bad one looks bad.

use super::{Judge, ordinary};
use crate::catalog::library::UUID;
use crate::catalog::{Catalog, ClassId, MemberId, Origin, STRING};
use crate::mocks::Role;
use crate::program::{Argument, Program, Step};
use std::sync::Arc;
use throwline_analysis::style::{is_about_bad_data, singular};
use throwline_analysis::words::{is_among, last_name, words_of};
use throwline_core::Result;
use throwline_core::literal::Literal;
use throwline_core::verdict::Thrown;

/// One class's text of such a name says nothing of another's.
const GENERAL_NAMES: &str =
    "code content data id input key message msg name path state status str string text title type value";
/// These tell apart the classes that stand for one thing.
const OF_LAYERS: &str = "builder controller create dto entity impl repository request response service update";
const OF_BAD_VALUES: [&str; 10] =
    ["bad", "fail", "invalid", "missing", "non", "not", "null", "unknown", "updated", "wrong"];
/// A message with one of these says that something is not there.
const OF_ABSENCE: [&str; 7] =
    ["not contain", "not exist", "not find", "not found", "no such", "unable to find", "unknown"];
/// With one of these, that something is not valid.
const OF_FAULTS: [&str; 7] =
    ["illegal", "invalid", "malformed", "not a valid", "not valid", "unrecogni", "unsupported"];
/// With one of these, which values are.
const OF_CHOICES: [&str; 3] = ["are allowed in", "must be either", "must be one of"];
const OF_PERSONS: &str = "author creator customer owner sender user username";
const MAX_TEXT_CHARS: usize = 48;
const TEXTS_TRIED: usize = 2;

/// A text that says no more than its parameter's name, or that was only filled up to a length.
pub(super) struct Placeholder {
    step: usize,
    pub text: Arc<str>,
    pub parameter: Arc<str>,
}

impl Placeholder {
    fn is_bare_name(&self) -> bool {
        *self.text == ordinary::name_as_text(&self.parameter)
    }
}

pub(super) fn placeholders(program: &Program, catalog: &Catalog) -> Vec<Placeholder> {
    let mut found = Vec::new();
    for (step, position, literal) in program.literals() {
        let (Literal::Text(text), Some(member)) = (literal, program.steps[step].member()) else { continue };
        let (member, input) = (catalog.member(member), program.steps[step].input(position, catalog));
        let is_named = catalog.class(member.owner).origin != Origin::Jdk || member.role.is_stub();
        let parameter = if input.name.len() > 1 { input.name } else { "text".into() };
        if is_named
            && input.class == STRING
            && !member.role.is_sign_in()
            && (**text == ordinary::name_as_text(&parameter) || text.contains("aaaaaa"))
        {
            found.push(Placeholder { step, text: Arc::clone(text), parameter });
        }
    }
    found
}

/// With `new` wherever it has `old`, since the throw may need those to be equal.
pub(super) fn with_all(program: &Program, old: &Literal, new: Literal) -> Program {
    let mut changed = program.clone();
    for (step, position, _) in program.literals().filter(|(.., literal)| *literal == old) {
        changed.steps[step].arguments[position] = Argument::Literal(new.clone());
    }
    changed
}

pub(super) fn with_text(program: &Program, placeholder: &Placeholder, text: &str) -> Program {
    with_all(program, &Literal::Text(Arc::clone(&placeholder.text)), Literal::Text(text.into()))
}

/// `program` with each of the best texts that the existing tests pass in the placeholder's place.
fn with_usual_texts(program: &Program, placeholder: &Placeholder, judge: &dyn Judge) -> Vec<Program> {
    let (catalog, pool) = judge.knowledge();
    let Some(class) = program.steps[placeholder.step].member().map(|id| catalog.member(id).owner) else {
        return Vec::new();
    };
    // The `name` of a `Book` serves a `BookDto` too.
    let topic = |class: ClassId| {
        let mut words = words_of(last_name(&catalog.class(class).name));
        words.retain(|word| !is_among(OF_LAYERS, word));
        words
    };
    let mut texts = pool.usual_texts(&placeholder.parameter, class);
    texts.retain(|(taker, text)| {
        (topic(*taker) == topic(class) || !is_among(GENERAL_NAMES, &placeholder.parameter))
            && (2..=MAX_TEXT_CHARS).contains(&text.len())
            // Spaces around a text are there to be trimmed, which is another test's subject.
            && text.trim().len() == text.len()
            // A filled text has its length for a reason.
            && (placeholder.is_bare_name() || placeholder.text.len() == text.len())
            && text.chars().all(|letter| letter.is_ascii_graphic() || letter == ' ')
            // A document, a pattern or a query means something, and would distract where any text will do.
            && !text.contains(['[', '{', '<', '(', '\\', '%', '&', '|', '"', '=', ';'])
            && !OF_BAD_VALUES.iter().any(|word| text.to_lowercase().contains(word))
            && program.literals().all(|(.., literal)| *literal != Literal::Text(Arc::clone(text)))
    });
    texts.iter().take(TEXTS_TRIED).map(|(_, text)| with_own_text(program, placeholder, text, catalog)).collect()
}

/// Like [`with_text`], but a user's `name` does not become that of its role too.
fn with_own_text(program: &Program, placeholder: &Placeholder, text: &str, catalog: &Catalog) -> Program {
    let mut changed = with_text(program, placeholder, text);
    if is_among(GENERAL_NAMES, &placeholder.parameter) {
        let taker = |step: &Step| step.member().map(|id| catalog.member(id));
        let own = taker(&program.steps[placeholder.step]).map(|member| member.owner);
        for (new, old) in changed.steps.iter_mut().zip(&program.steps[..program.steps.len() - 1]) {
            let is_of_other_class = taker(old).is_some_and(|member| {
                member.role == Role::Plain
                    && catalog.class(member.owner).origin == Origin::Main
                    && Some(member.owner) != own
            });
            if is_of_other_class {
                *new = old.clone();
            }
        }
    }
    changed
}

/// The `name` of a `Role` is a role.
fn meaning_of<'a>(placeholder: &'a Placeholder, program: &Program, catalog: &Catalog) -> &'a str {
    let taker = program.steps[placeholder.step].member().map(|id| &catalog.class(catalog.member(id).owner).name);
    let is_role = &*placeholder.parameter == "name" && taker.is_some_and(|class| class.ends_with("Role"));
    if is_role { "role" } else { &placeholder.parameter }
}

/// Replaces each placeholder with a text of the existing tests, or else a lifelike one. One that is the reason for the throw
/// becomes `invalid-...`. `caught` are the classes that the called method catches, if the throw is in a handler of that very method.
pub fn use_telling_texts(caught: &[String], judge: &mut dyn Judge) -> Result<()> {
    // A text shows that it is at fault only once the others are valid.
    for is_last_round in [false, true] {
        for placeholder in &placeholders(&judge.program(), judge.catalog()) {
            let program = judge.program();
            let is_bare_name = placeholder.is_bare_name();
            if is_bare_name && mark_if_at_fault(placeholder, caught, judge)? {
                continue;
            }
            let mut better = with_usual_texts(&program, placeholder, judge);
            let catalog = judge.catalog();
            let lifelike = ordinary::lifelike_text(meaning_of(placeholder, &program, catalog)).filter(|_| is_bare_name);
            better.extend(lifelike.map(|text| with_own_text(&program, placeholder, text, catalog)));
            let is_refused = !better.is_empty() && !judge.takes_first_of(better)?;
            // Where a lifelike text will not do, it is the format that is wrong.
            if is_refused && is_last_round && lifelike.is_some() && is_quoted(&placeholder.text, judge) {
                judge.still_wins_whole(with_text(&program, placeholder, &marked("invalid", &placeholder.parameter)))?;
            }
        }
    }
    Ok(())
}

/// A `status` that the code reads with `OrderStatus.valueOf` becomes one of those constants. `enums` are all that it reads so.
pub fn use_names_of_constants(enums: &[ClassId], judge: &mut dyn Judge) -> Result<()> {
    for placeholder in placeholders(&judge.program(), judge.catalog()) {
        let (program, catalog) = (judge.program(), judge.catalog());
        let named =
            enums.iter().filter(|class| is_read_from(last_name(&catalog.class(**class).name), &placeholder.parameter));
        let mut constants: Vec<MemberId> = named.flat_map(|class| ordinary::constants(*class, catalog)).collect();
        // A later check may refuse some constants, but hardly one that the existing tests pass.
        let class = program.steps[placeholder.step].member().map_or(STRING, |id| catalog.member(id).owner);
        let usual = judge.knowledge().1.usual_texts(&placeholder.parameter, class);
        constants.sort_by_key(|id| {
            usual.iter().position(|(_, text)| **text == catalog.member(*id).name).unwrap_or(usize::MAX)
        });
        let programs =
            constants.into_iter().map(|id| with_text(&program, &placeholder, &catalog.member(id).name)).collect();
        judge.takes_first_of(programs)?;
    }
    Ok(())
}

/// Whether a parameter of this name holds a constant of that enum: `role` does of `RoleName`, and `fullName` does not.
fn is_read_from(enum_name: &str, parameter: &str) -> bool {
    let last_noun = |name: &str| words_of(name).into_iter().rfind(|word| !is_among("enum name str string", word));
    last_noun(enum_name) == last_noun(parameter) || words_of(enum_name).ends_with(&words_of(parameter))
}

pub(super) fn marked(fault: &str, parameter: &str) -> String {
    format!("{fault}-{}", words_of(parameter).join("-"))
}

/// What to call a refused text. A well-formed id of a person is only somebody else's.
fn fault_of(parameter: &str, judge: &dyn Judge) -> &'static str {
    let messages = messages(judge).to_lowercase();
    let has_any = |phrases: &[&str]| phrases.iter().any(|phrase| messages.contains(phrase));
    let is_of_person =
        words_of(parameter).iter().any(|word| is_among(OF_PERSONS, word.trim_end_matches(char::is_numeric)));
    let is_one_of_two = has_any(&["mismatch", "not match"]) && !has_any(&["format", "pattern", "regex"]);
    if has_any(&OF_ABSENCE) {
        "unknown"
    } else if (is_of_person && !judge.winner().calls.is_empty() || is_one_of_two) && !has_any(&OF_FAULTS) {
        "other"
    } else {
        "invalid"
    }
}

/// Whether a text says of itself that it is the one at fault.
pub fn is_marked(text: &str) -> bool {
    ["invalid-", "other-", "unknown-", "wrong-"].iter().any(|mark| text.starts_with(mark))
}

/// For an argument that is known to be at fault: if it is a placeholder, it comes to say so.
pub(super) fn mark_as_refused(step: usize, position: usize, judge: &mut dyn Judge) -> Result<()> {
    let program = judge.program();
    let given = &program.steps[step].arguments[position];
    let parameter = program.steps[step].input(position, judge.catalog()).name;
    let parameter = if parameter.len() > 1 { &*parameter } else { "text" };
    // `USER` is only a guess at one of the project's constants, where `text/plain` is a real value that it refuses.
    let guess = ordinary::lifelike_text(parameter).filter(|text| !text.contains(char::is_lowercase));
    let made_up = [&ordinary::name_as_text(parameter), "other", guess.unwrap_or("other")];
    let is_placeholder = made_up.iter().any(|text| *given == Argument::Literal(Literal::Text((*text).into())));
    // A mock that is asked about it decides by itself, and has passes of its own.
    let is_asked_about = judge
        .winner()
        .calls
        .iter()
        .flat_map(|call| call.arguments.iter().flatten().flatten())
        .any(|asked| asked == given);
    // Another value that lets the call return may only choose another branch.
    let has_mark = program.literals().any(|(.., literal)| matches!(literal, Literal::Text(text) if is_marked(text)));
    if is_placeholder && !is_asked_about && !has_mark {
        let text = Literal::Text(marked(fault_of(parameter, judge), parameter).into());
        judge.still_wins_whole(program.with(step, position, Argument::Literal(text)))?;
    }
    Ok(())
}

/// The one text of the last call that the message says is not found comes to say so too. One from an existing test would
/// look like something that is there.
pub fn mark_what_is_not_found(judge: &mut dyn Judge) -> Result<()> {
    let (program, messages) = (judge.program(), messages(judge).to_lowercase());
    let last = program.steps.len() - 1;
    if !judge.winner().calls.is_empty() || !OF_ABSENCE.iter().any(|phrase| messages.contains(phrase)) {
        return Ok(());
    }
    for (step, position, literal) in program.literals().filter(|(step, ..)| *step == last) {
        let name = program.steps[step].input(position, judge.catalog()).name;
        let is_key = words_of(&name).last().is_some_and(|word| is_among("id key name", word));
        if let Literal::Text(text) = literal
            && is_key
            && text.len() > 2
            && text.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter))
            && !is_marked(text)
            && is_quoted(text, judge)
        {
            let unknown = Literal::Text(marked("unknown", &name).into());
            judge.still_wins_whole(program.with(step, position, Argument::Literal(unknown)))?;
        }
    }
    Ok(())
}

/// A plain word that the message quotes as invalid comes to say so. One from an existing test is valid for something else.
pub fn mark_what_is_invalid(judge: &mut dyn Judge) -> Result<()> {
    let (program, messages) = (judge.program(), messages(judge).to_lowercase());
    let texts: Vec<(usize, usize, &Literal)> =
        program.literals().filter(|(.., literal)| matches!(literal, Literal::Text(_))).collect();
    let [(step, position, Literal::Text(text))] = texts[..] else { return Ok(()) };
    // What is only unsupported is a real value, which says more than a mark would.
    let says_so =
        OF_FAULTS.iter().chain(&["unknown"]).any(|phrase| *phrase != "unsupported" && messages.contains(phrase));
    let name = program.steps[step].input(position, judge.catalog()).name;
    if says_so
        && step + 1 == program.steps.len()
        && judge.winner().calls.is_empty()
        && name.len() > 1
        && text.len() > 2
        && text.chars().all(char::is_alphabetic)
        && is_quoted(text, judge)
    {
        let mark = marked("invalid", &name);
        let changed = program.with(step, position, Argument::Literal(Literal::Text(mark.as_str().into())));
        if judge.still_wins_whole(changed)?.is_some() && !is_quoted(&mark, judge) {
            judge.still_wins_whole(program)?;
        }
    }
    Ok(())
}

/// An element has no name of its own, so `"text"` among the `dependencies` becomes `"dependency"`.
pub fn name_elements(judge: &mut dyn Judge) -> Result<()> {
    let (program, catalog) = (judge.program(), judge.catalog());
    let nameless = Literal::Text("text".into());
    let mut programs = Vec::new();
    for (step, _, _) in program.literals().filter(|(.., literal)| **literal == nameless) {
        let is_holder = program.steps[step]
            .member()
            .is_none_or(|id| catalog.class(catalog.member(id).owner).name.starts_with("java.util."));
        let mut holder = step;
        while is_holder && let Some((user, position)) = program.uses(holder).first().copied() {
            let input = program.steps[user].input(position, catalog);
            let is_optional = &*catalog.class(input.class).name == "java.util.Optional";
            if let Some(name) = if is_optional { Some(input.name.to_string()) } else { singular(&input.name) } {
                let [usual, ..] = ordinary::texts(&name);
                let text = ordinary::lifelike_text(&name).unwrap_or(&usual);
                programs.push(with_all(&program, &nameless, Literal::Text(text.into())));
                break;
            }
            holder = user;
        }
    }
    judge.takes_first_of(programs)?;
    Ok(())
}

/// Returns whether the placeholder has become a text that says what is wrong with it.
fn mark_if_at_fault(placeholder: &Placeholder, caught: &[String], judge: &mut dyn Judge) -> Result<bool> {
    let program = judge.program();
    let with_mark = |fault: &str| with_text(&program, placeholder, &marked(fault, &placeholder.parameter));
    // One text in several places cannot say which of them is wrong.
    if program.literals().filter(|(.., literal)| **literal == Literal::Text(Arc::clone(&placeholder.text))).count() > 1
    {
        return Ok(false);
    }
    if lacks_class_named(&placeholder.text, judge) {
        let missing = with_text(&program, placeholder, "com.example.DoesNotExist");
        return Ok(judge.still_wins_whole(missing)?.is_some());
    }
    if has_no_other_suspect(&program, judge.catalog()) {
        let messages = messages(judge).to_lowercase();
        let has_any = |phrases: &[&str]| phrases.iter().any(|phrase| messages.contains(phrase));
        let fault = if has_any(&OF_ABSENCE) { "unknown" } else { "invalid" };
        let is_only_argument = program.steps.last().is_some_and(|last| {
            placeholder.step + 1 == program.steps.len()
                && last.arguments.len() == 1 + usize::from(last.has_receiver(judge.catalog()))
        });
        // A handler may as well have caught the failure of a client that has no key.
        let causes = judge.winner().thrown.iter().filter_map(|thrown| thrown.cause_class.as_ref());
        let is_about_data = has_any(&OF_FAULTS)
            || has_any(&["decod", "pars"])
            || causes.chain(&judge.winner().caught).chain(caught).any(|class| is_about_bad_data(class));
        if is_only_argument && !caught.is_empty() && is_about_data {
            return Ok(judge.still_wins_whole(with_mark(fault))?.is_some());
        }
        // "Invalid date format" does not quote the text, but names it.
        let is_named = |other: &Placeholder| messages.contains(&words_of(&other.parameter).join(" "));
        let named: Vec<Placeholder> = placeholders(&program, judge.catalog()).into_iter().filter(is_named).collect();
        // A mock's default answer may be the reason instead.
        if judge.winner().calls.is_empty()
            && matches!(&named[..], [only] if only.text == placeholder.text)
            && (has_any(&OF_FAULTS) || has_any(&OF_CHOICES))
        {
            return Ok(judge.still_wins_whole(with_mark(fault))?.is_some());
        }
        let has_cause = judge.winner().thrown.iter().any(|thrown| thrown.cause_class.is_some());
        let is_blamed =
            is_quoted(&placeholder.text, judge) && (has_cause || has_any(&OF_ABSENCE) || has_any(&OF_FAULTS));
        if is_blamed && judge.still_wins_whole(with_mark(fault))?.is_some() {
            // A message may have had the parameter's name by chance.
            if is_quoted(&marked(fault, &placeholder.parameter), judge) {
                return Ok(true);
            }
            judge.still_wins_whole(program.clone())?;
        }
    }
    for usual in with_usual_texts(&program, placeholder, judge) {
        if judge.completes(usual)? {
            return Ok(judge.still_wins_whole(with_mark(fault_of(&placeholder.parameter, judge)))?.is_some());
        }
    }
    Ok(false)
}

fn lacks_class_named(text: &str, judge: &dyn Judge) -> bool {
    let says_so = |thrown: &Thrown| {
        let mut texts = thrown.classes.iter().chain(&thrown.cause_class).chain(&thrown.message);
        texts.any(|text| text.contains("ClassNotFoundException"))
    };
    let was_caught = judge.winner().caught.as_deref() == Some("java.lang.ClassNotFoundException");
    (was_caught || judge.winner().thrown.iter().any(says_so)) && messages(judge).contains(text)
}

/// An ending that a check looks for, such as `.fifo`, gets the rest of a URL or an address before it. A text such as
/// `1-2-3-4-5`, which only the JDK's leniency takes for a UUID, becomes a whole one.
pub fn complete_texts(judge: &mut dyn Judge) -> Result<()> {
    let (program, catalog) = (judge.program(), judge.catalog());
    let mut programs = Vec::new();
    for (step, position, literal) in program.literals() {
        let name = program.steps[step].input(position, catalog).name;
        let [usual, ..] = ordinary::texts(&name);
        let Literal::Text(text) = literal else { continue };
        let whole = match &**text {
            _ if is_short_uuid(text) => UUID.to_owned(),
            "#" | "?" if usual.starts_with("https:") => format!("{usual}/path{text}name"),
            _ if name.len() < 2 || !text.starts_with(['.', '@']) || !text[1..].starts_with(char::is_alphabetic) => {
                continue;
            }
            _ if usual.starts_with("https:") => format!("{usual}/name{text}"),
            _ => format!("{}{text}", usual.replace("@example.com", "")),
        };
        programs.push(with_all(&program, literal, Literal::Text(whole.into())));
    }
    judge.takes_first_of(programs)?;
    Ok(())
}

fn is_short_uuid(text: &str) -> bool {
    let is_group = |group: &str| !group.is_empty() && group.chars().all(|digit| digit.is_ascii_hexdigit());
    text.len() < UUID.len() && text.split('-').count() == 5 && text.split('-').all(is_group)
}

/// Whether nothing else could be the reason: no stub, no text without a word, and no `null` or class in the last call.
fn has_no_other_suspect(program: &Program, catalog: &Catalog) -> bool {
    let is_odd = |(step, _, literal): (usize, usize, &Literal)| match literal {
        Literal::Text(text) => !text.contains(char::is_alphanumeric) || is_marked(text),
        Literal::Null | Literal::Class(_) => step + 1 == program.steps.len(),
        _ => false,
    };
    let is_stub =
        |step: &Step| step.role(catalog).is_stub() || step.member().is_some_and(|id| catalog.member(id).stub.is_some());
    !program.steps.iter().any(is_stub) && !program.literals().any(is_odd)
}

/// Those of the winner's exceptions and of their causes.
fn messages(judge: &dyn Judge) -> String {
    let all =
        judge.winner().thrown.iter().flat_map(|thrown| [thrown.message.as_deref(), thrown.cause_message.as_deref()]);
    all.flatten().collect::<Vec<_>>().join("\n")
}

/// Whether the messages quote this text, and no other of the program's: then it is the one that they blame.
fn is_quoted(text: &str, judge: &dyn Judge) -> bool {
    let messages = messages(judge);
    let is_other = |literal: &Literal| matches!(literal, Literal::Text(other) if **other != *text && other.len() > 2 && messages.contains(&**other));
    messages.to_lowercase().contains(&text.to_lowercase())
        && !judge.winner().program.literals().any(|(.., literal)| is_other(literal))
}

#[cfg(test)]
mod tests {
    use super::is_read_from;

    #[test]
    fn a_text_holds_a_constant_only_of_the_enum_that_it_is_named_after() {
        assert!(["role", "roleName", "name"].iter().all(|parameter| is_read_from("RoleName", parameter)));
        assert!(is_read_from("OrderStatus", "newStatus") && !is_read_from("RoleName", "fullName"));
    }
}
