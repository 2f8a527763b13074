//! The words that a throw's exception offers for a name: those of its message, and of its class.

use super::phrase::{fact, phrase};
use crate::style::draft::STUB_MESSAGE;
use crate::style::statement::ThrowStatement;
use crate::words::{is_among, is_quality, joined, words_of};
use throwline_core::index::{Index, ThrowId};
use throwline_core::verdict::Thrown;

/// Frequent in French, German, Italian, Portuguese or Spanish, and no words of English.
const OF_OTHER_LANGUAGES: &str = "aucun avec das del der doit el encontrado es est introuvable ist kein la le nao nicht pas \
    pour puede trouve un una une";

/// A name in English cannot take such words, and without its accented ones a sentence could mean the opposite. A short
/// message may show no sign of its language, so the others in its file count too.
pub fn is_in_other_language(index: &Index, id: ThrowId) -> bool {
    let file_of = |id: ThrowId| &index.owner(index.throw(id).method).file;
    let shows_it = |id: ThrowId| {
        let text = ThrowStatement::of(index, id).message().unwrap_or_default();
        text.contains(|c: char| c.is_alphabetic() && !c.is_ascii())
            || text.split(' ').any(|word| is_among(OF_OTHER_LANGUAGES, word))
    };
    let in_file: Vec<ThrowId> = index.throw_ids().filter(|other| file_of(*other) == file_of(id)).collect();
    shows_it(id) || 3 * in_file.iter().filter(|other| shows_it(**other)).count() >= in_file.len()
}

/// Whether a phrase only names things, as "from and size" does, and says nothing of them.
pub fn is_bare_label(phrase: &str) -> bool {
    let tells = |word: &String| {
        is_quality(word)
            || is_among(
                "are bad can cannot error expected failure has is mismatch must no not overflow should too",
                word,
            )
    };
    let words = words_of(phrase);
    words.len() <= 3 && !words.iter().any(tells)
}

/// Throws whose messages begin alike often differ in the sentence that they end with, so that comes first.
pub fn later_sentences(index: &Index, id: ThrowId, room: usize) -> Vec<String> {
    let message = ThrowStatement::of(index, id).message().unwrap_or_default();
    let message = message.replace("! ", ". ");
    let sentences: Vec<&str> = message.split(". ").skip(1).collect();
    sentences.into_iter().rev().filter_map(|sentence| phrase(sentence, room)).collect()
}

/// The phrases that follow the opening one, in brackets or as sentences. Those that give advice are left out.
pub fn details(index: &Index, id: ThrowId, room: usize) -> Vec<String> {
    let message = ThrowStatement::of(index, id).message().unwrap_or_default();
    let message = message.replace("! ", ". ").replace(" (", ". ").replace(')', ". ");
    let states_fact =
        |sentence: &&str| !sentence.split(' ').any(|word| is_among("allowed expected must should valid", word));
    message.split(". ").skip(1).filter(states_fact).filter_map(|sentence| phrase(sentence, room)).collect()
}

/// The opening phrase of the message, from the source if it is there, and else as it was thrown. With `is_called`, the test
/// calls the throw's own method.
pub fn message_words(
    index: &Index,
    id: ThrowId,
    thrown: Option<&Thrown>,
    is_called: bool,
    room: usize,
) -> Option<String> {
    let source = ThrowStatement::of(index, id).message();
    // The key of a translated message, such as `expired_with_param`, is no sentence.
    let is_key = |text: &String| text.contains('_') && !text.contains(' ') && fact(&words_of(text)).is_none();
    let source = source.filter(|text| !is_key(text));
    let parameters = &index.method(index.throw(id).method).parameters;
    // A helper such as `check(ok, message)` only throws the test's own words.
    let takes_message = |name: &str| words_of(name).iter().any(|word| is_among("message msg template", word));
    if source.is_none() && parameters.iter().any(|parameter| takes_message(&parameter.name)) && is_called {
        return None;
    }
    let thrown =
        thrown.filter(|thrown| !thrown.is_foreign && thrown.foreign_text.is_none() && thrown.cause_class.is_none());
    let seen = thrown.and_then(|thrown| thrown.message.as_deref());
    // A message that lists an object's fields is no sentence. Nor is a mock's own text a part of one.
    let lists_fields = |message: &str| {
        message.contains("='") || message.split(' ').next().is_some_and(|word| word.contains('{') && word.contains('='))
    };
    let seen = seen
        .filter(|message| !message.contains(STUB_MESSAGE) && !lists_fields(message) && !message.contains("Mock for "));
    let seen = seen.and_then(|message| phrase(&without_values(without_status(message)), room));
    // In `name + " is taken"`, the value is the subject, and the test passes the parameter's name for it.
    let first_word = thrown.and_then(|thrown| thrown.message.as_deref()?.split(' ').next());
    let second_word = thrown.and_then(|thrown| thrown.message.as_deref()?.split(' ').nth(1));
    let names_class = second_word.is_some_and(|word| word.contains(char::is_uppercase));
    let subject = match first_word {
        Some("class" | "interface") if names_class => Some("class"),
        _ => first_word.filter(|word| parameters.iter().any(|parameter| parameter.name == *word)),
    };
    let source = source.map(|text| match subject {
        Some(subject) if text.starts_with(['%', ' ']) => format!("{subject} {text}"),
        _ => text,
    });
    let Some(written) = source.and_then(|text| phrase(&text, room)) else {
        return seen;
    };
    // The source has no values in it, but it may hold only a piece of the message.
    let is_piece = words_of(&written).len() <= 2
        && !written.starts_with("Expected")
        && seen.as_ref().is_some_and(|seen| !seen.starts_with(&written));
    // Of the two texts of a `?:`, only one was thrown.
    let has_choice = ThrowStatement::of(index, id).contains("? \"") && seen.is_some();
    if is_piece || has_choice { seen } else { Some(written) }
}

/// The opening phrase of the message of the exception's cause, if the project may have written that.
pub fn cause_words(index: &Index, thrown: &Thrown, room: usize) -> Option<String> {
    let class = thrown.cause_class.as_deref()?;
    if index.throw_ids().all(|other| index.throw(other).exception != class) {
        return None;
    }
    let message = thrown.cause_message.as_deref().filter(|message| *message != STUB_MESSAGE && message.is_ascii())?;
    // The JDK or a library throws the same classes, with messages about its own insides.
    let is_own = |other: ThrowId| {
        index.throw(other).exception == class
            && ThrowStatement::of(index, other).fixed_texts().iter().any(|text| message.contains(text))
    };
    let is_of_project = index.types.iter().any(|own| own.binary_name == class);
    if message.starts_with("java.") || (!is_of_project && !index.throw_ids().any(is_own)) {
        return None;
    }
    phrase(&without_values(message), room)
}

/// In a message as it was thrown, a number or a quoted text is most often the test's own value.
fn without_values(message: &str) -> String {
    let pieces = message.split('"').enumerate();
    let unquoted: String = pieces.map(|(at, piece)| if at % 2 == 1 { "%" } else { piece }).collect();
    let is_number = |word: &str| word.contains(|c: char| c.is_ascii_digit()) && !word.contains(char::is_alphabetic);
    // A single sign in quotes is what a parser wanted, and has a name.
    let is_value =
        |word: &str| is_number(word) || (word.starts_with('\'') && word.rfind('\'').is_some_and(|end| end > 2));
    // The test's `unknown-path` stands for a path.
    let unmarked = unquoted.replace("unknown-", "").replace("invalid-", "");
    unmarked.split(' ').map(|word| if is_value(word) { "%" } else { word }).collect::<Vec<_>>().join(" ")
}

/// Web frameworks begin a message with a status, such as `404 NOT_FOUND`, and quote the rest.
fn without_status(message: &str) -> &str {
    // Others begin it with a number of their own: `1004 : no such field`.
    if let Some((code, rest)) = message.split_once(": ")
        && code.trim_end().parse::<u32>().is_ok()
    {
        return rest;
    }
    let mut words = message.splitn(3, ' ');
    let is_code = words.next().is_some_and(|code| code.len() == 3 && code.parse::<u16>().is_ok());
    let is_name = words.next().is_some_and(|name| !name.contains(char::is_lowercase));
    if is_code && is_name { words.next().unwrap_or("").trim_matches('"') } else { message }
}

/// `EmailIsAlreadyUsed` for `EmailAlreadyUsedException`, unless the exception is one for any kind of thing.
pub fn fact_in_name(exception: &str) -> Option<String> {
    let words = words_of(exception.strip_suffix("Exception")?);
    let is_general =
        is_among("api app base class custom data element entity file item object record resource", words.first()?);
    match &words[..] {
        [first, quality] if first == "already" && is_quality(quality) => Some(joined(&words)),
        _ if is_general => None,
        _ => fact(&words),
    }
}
