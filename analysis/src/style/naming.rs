//! Says in a few words what a test of a throw shows: `throwsWhenTextIsEmpty`. The words come from the
//! throw's own condition, else from its message or its exception's name.

mod choice;
mod clause;
mod comparison;
mod exception;
mod failure;
mod idiom;
mod lookup;
mod ownership;
mod pattern;
mod phrase;
mod plainness;
mod question;
mod regex;
mod rule;
mod subject;
mod title;
mod written;

pub use failure::is_about_bad_data;
pub use lookup::singular;
pub use pattern::NamePattern;
pub use question::sign_named;
pub use subject::plain_noun;
pub use title::{TitleForm, with_title_renamed};

use super::draft::Sketch;
use super::message::keep_own_words;
use super::statement::ThrowStatement;
use crate::traces::simple_name;
use crate::words::{camel, is_among, joined, last_name, words_of};
use choice::Naming;
use choice::grammar::is_clause;
use exception::is_in_other_language;
use throwline_core::guard::Guard;
use throwline_core::index::{Index, ThrowId};
use throwline_core::term::Kind;
use throwline_core::verdict::Thrown;
use written::Reason;

/// How long a name should be at most, without its prefix and underscores.
const MAX_NAME_CHARS: usize = 60;
/// What a behaviour may take even after a method with a very long name.
const MIN_ROOM: usize = 40;
/// A word that tells two tests apart may go this far past the limit, since the other choice is a number.
const SPARE_CHARS: usize = 12;
/// A name may go this far past the limit to give the true condition, or where the other choice is to name only the exception.
const LAST_RESORT_CHARS: usize = 28;

/// So many of a call's constants may stand in its name.
const MAX_CONSTANTS: usize = 2;

/// The result of a method that can do nothing but throw.
const UNSUPPORTED: &str = "isUnsupported";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Behaviour {
    /// What the method does: `throws`, `reportsNoRoom`.
    result: String,
    /// `ClubIsFull`
    condition: Option<String>,
    /// For a pattern that has it beside the condition.
    exception: String,
    /// Another method of the class throws too, so a name has to say which one it is about.
    is_shared: bool,
    /// What follows the method's name, to tell it from its namesakes: `WithGuest`, `OfStatus`. Most often empty.
    overload: String,
}

impl Behaviour {
    pub fn of(result: String) -> Self {
        Self { result, condition: None, exception: String::new(), is_shared: false, overload: String::new() }
    }

    pub fn throws_when(condition: String, exception: &str) -> Self {
        Self { condition: Some(condition), exception: exception.into(), ..Self::of("throws".into()) }
    }

    fn of_overload(&self, difference: &str) -> Self {
        Self { overload: format!("With{}", camel(difference)), ..self.clone() }
    }

    fn is_quotation(&self) -> bool {
        self.result.starts_with("reports")
    }

    fn chars(&self) -> usize {
        self.result.len() + self.condition.as_ref().map_or(0, |condition| "When".len() + condition.len())
    }

    fn followed_by(&self, words: &str) -> Self {
        let mut longer = self.clone();
        longer.condition.as_mut().unwrap_or(&mut longer.result).push_str(words);
        longer
    }
}

/// Best first, and never none. `guard` is that of the throw within its own method, `chain` what
/// the call throws with its causes down to this throw's exception, and `sketch` the test.
pub fn behaviours(index: &Index, id: ThrowId, guard: &Guard, chain: &[Thrown], sketch: &Sketch) -> Vec<Behaviour> {
    let room = MAX_NAME_CHARS.saturating_sub(sketch.callee.as_deref().unwrap_or("constructor").len()).max(MIN_ROOM);
    let exception = simple_name(&index.throw(id).exception);
    let mut chain = chain.to_vec();
    for thrown in &mut chain {
        keep_own_words(thrown, index);
        // An id that the test passes, such as `order-1`, is no word of the message.
        for text in sketch.texts.iter().filter(|text| text.contains(|c: char| c.is_ascii_digit()) && text.len() > 3) {
            thrown.message = thrown.message.as_ref().map(|message| message.replace(text, "%"));
        }
    }
    let naming = Naming {
        index,
        id,
        guard,
        chain: &chain,
        sketch,
        reason: reason_in_test(index, id, sketch),
        exception,
        expected: chain.first().and_then(|thrown| thrown.classes.first()).map_or(exception, |class| last_name(class)),
        is_called: sketch.callee.as_deref().unwrap_or("<init>") == index.method(index.throw(id).method).name,
        is_in_english: !is_in_other_language(index, id),
        room: room - "throwsWhen".len(),
    };
    let mut found = naming.of_any_length();
    found.retain(|behaviour| behaviour.condition.as_ref().is_none_or(|words| !sketch.untrue.contains(words)));
    let callee = sketch.callee.as_deref().unwrap_or_default();
    found.retain(|behaviour| behaviour.condition.as_ref().is_none_or(|words| is_clause(words, callee)));
    // "This must be done first" has lost its subject.
    found.retain(|behaviour| !behaviour.result.starts_with("reportsMust"));
    found.retain(|behaviour| behaviour.chars() <= room + LAST_RESORT_CHARS);
    let is_fit = |behaviour: &Behaviour| behaviour.condition.is_some() || behaviour.chars() <= room;
    if found.iter().any(is_fit) {
        found.retain(is_fit);
    }
    if found.is_empty() {
        found.push(naming.of_exception_alone());
    }
    // Where an overload has taken the best name, the same with an ending is better than a mere quotation of the message.
    let first_quotation = found.iter().skip(1).position(Behaviour::is_quotation);
    let at = first_quotation.map_or(found.len(), |at| at + 1);
    let (mut telling, common) = distinctions(index, id, sketch);
    telling.extend(parameter_asked_about(&naming).map(|noun| format!("For{noun}")));
    let mut longer: Vec<Behaviour> = telling.iter().map(|words| found[0].followed_by(words)).collect();
    // `VertexDoesNotExistForVertex` tells nothing apart.
    let repeats = |words: &String| words_of(words).split_last().is_some_and(|(last, others)| others.contains(last));
    longer.retain(|behaviour| !behaviour.condition.as_ref().is_some_and(repeats));
    longer.retain(|behaviour| behaviour.chars() <= room.max(found[0].chars()) + SPARE_CHARS);
    found.splice(at..at, longer);
    // `ForLong` means something only beside an overload, so even a quotation is better.
    if sketch.overload.is_some() {
        found.extend(common.iter().map(|words| found[0].followed_by(words)).collect::<Vec<_>>());
    }
    // Where several branches of a method end alike, each test says which constants lead to its own.
    let in_own_method = |twin: &&ThrowId| index.throw(**twin).method == index.throw(id).method;
    if !sketch.constants.is_empty() && twins(index, id).iter().filter(in_own_method).count() > 1 {
        let constants: Vec<String> = sketch.constants.iter().take(MAX_CONSTANTS).map(|name| camel(name)).collect();
        let with_constants = found[0].followed_by(&format!("For{}", constants.join("And")));
        if !with_constants.condition.as_ref().is_some_and(repeats) {
            found.insert(0, with_constants);
        }
    }
    // Two lookups of one kind of entity differ in their keys, unless a constant chooses between them.
    if let Some(key) = sketch.key.as_ref().filter(|_| found[0].condition.as_deref().is_some_and(is_lookup)) {
        let has_branch = sketch.context.first().is_some_and(|word| !word.contains(char::is_lowercase));
        found.insert(if has_branch { found.len() } else { 1 }, found[0].followed_by(&format!("By{key}")));
    }
    let own_method = index.throw(id).method;
    let own_name = &index.method(own_method).name;
    if let Some(difference) = &sketch.overload {
        // Where overloads make the same check, each test says which one it is about.
        let mut methods = twins(index, id).into_iter().map(|twin| index.throw(twin).method);
        let has_twin = methods.any(|method| method != own_method && index.method(method).name == *own_name);
        let at = usize::from(!naming.is_called || !has_twin);
        found.insert(at, found[0].of_overload(difference));
    }
    let is_of_other_method = |other: ThrowId| {
        let method = index.throw(other).method;
        index.method(method).owner == index.method(own_method).owner && index.method(method).name != *own_name
    };
    let is_shared = index.throw_ids().any(is_of_other_method);
    let nested = if naming.is_called {
        nested_class_with_namesake(index, id).or_else(|| factory_of_anonymous_class(index, id, sketch))
    } else {
        None
    };
    for behaviour in &mut found {
        if let Some(class) = &nested {
            behaviour.overload.insert_str(0, &format!("Of{class}"));
        }
        behaviour.is_shared = is_shared;
    }
    found
}

/// Of a condition with several sides, only the one that holds in the test is its reason.
fn reason_in_test<'a>(index: &'a Index, id: ThrowId, sketch: &Sketch) -> Option<Reason<'a>> {
    // A `?:` in the message has a jump of its own, which would be counted among the condition's.
    let skipped = sketch.tests_skipped.filter(|_| !ThrowStatement::of(index, id).contains(" ? "));
    match (written::reason(index, id)?, skipped) {
        (Reason::Condition(whole), Some(skipped)) => {
            Some(Reason::Condition(written::side_that_held(&whole, skipped).unwrap_or(&whole).clone()))
        }
        (reason, _) => Some(reason),
    }
}

/// The other throws of the class that have the same exception and the same message.
fn twins(index: &Index, id: ThrowId) -> Vec<ThrowId> {
    let (own, message) = (index.throw(id), ThrowStatement::of(index, id).message());
    let is_twin = |other_id: &ThrowId| {
        let other = index.throw(*other_id);
        *other_id != id
            && index.method(other.method).owner == index.method(own.method).owner
            && other.exception == own.exception
            && ThrowStatement::of(index, *other_id).message() == message
    };
    index.throw_ids().filter(is_twin).collect()
}

/// `Status` for a throw in `Order.StatusEnum.fromValue`, if another class of that file throws in a `fromValue` too. Nested
/// classes share a test class.
fn nested_class_with_namesake(index: &Index, id: ThrowId) -> Option<String> {
    let own = index.throw(id).method;
    let has_namesake = index.throw_ids().map(|other| index.throw(other).method).any(|other| {
        index.method(other).name == index.method(own).name
            && index.method(other).owner != index.method(own).owner
            && index.owner(other).file == index.owner(own).file
    });
    let class = simple_name(&index.owner(own).name);
    let is_named = index.owner(own).enclosing.is_some() && class.chars().all(char::is_alphabetic);
    if has_namesake && is_named { Some(class.strip_suffix("Enum").unwrap_or(class).to_owned()) } else { None }
}

/// `SharedPolicy` for a test of the anonymous class that `getSharedPolicy()` gives. Other objects of that type do not throw.
fn factory_of_anonymous_class(index: &Index, id: ThrowId, sketch: &Sketch) -> Option<String> {
    let is_anonymous = last_name(&index.owner(index.throw(id).method).binary_name).parse::<u32>().is_ok();
    let [statement] = &sketch.setup[..] else { return None };
    let (_, factory) = statement.strip_suffix("();")?.rsplit_once('.')?;
    if is_anonymous && words_of(factory).len() > 1 { Some(without_verb(factory)) } else { None }
}

fn is_lookup(words: &str) -> bool {
    words.ends_with("NotFound") || words.ends_with("NotExist")
}

/// Endings that tell tests with one behaviour apart, best first, and then those that only name a common type.
fn distinctions(index: &Index, id: ThrowId, sketch: &Sketch) -> (Vec<String>, Vec<String>) {
    // These are in nearly every test of a class, so the throw's own method says more.
    let is_telling = |word: &&String| {
        word.len() > 2 && !is_among("boolean int integer long object string uuid", &word.to_lowercase())
    };
    let (mut telling, common): (Vec<&String>, Vec<&String>) = sketch.context.iter().partition(is_telling);
    // A text in capitals chooses a branch only if the code knows it.
    let is_known = |word: &str| index.method_ids().any(|method| index.method(method).source.contains(word));
    telling.retain(|word| word.contains(char::is_lowercase) || is_known(word));
    let mut endings: Vec<String> = telling.iter().map(|word| format!("For{}", without_verb(word))).collect();
    let own = &index.method(index.throw(id).method).name;
    if sketch.callee.as_ref() != Some(own) && !own.starts_with('<') {
        endings.push(format!("In{}", camel(own)));
    }
    (endings, common.iter().map(|word| format!("For{}", camel(word))).collect())
}

/// The one parameter of several that the throw's condition reads: `Target` for `!containsVertex(to)`.
fn parameter_asked_about(naming: &Naming) -> Option<String> {
    let Some(Reason::Condition(condition)) = &naming.reason else { return None };
    let is_read =
        |name: &&String| condition.contains(&mut |part| matches!(part.kind(), Kind::Parameter(own) if own == *name));
    let parameters = &naming.sketch.parameters;
    match parameters.iter().filter(is_read).collect::<Vec<_>>()[..] {
        _ if parameters.len() < 2 || !naming.is_called => None,
        [only] if only == "from" => Some("Source".into()),
        [only] if only == "to" => Some("Target".into()),
        [only] => Some(plain_noun(only)).filter(|noun| noun.len() > 2),
        _ => None,
    }
}

/// `TrustStore` for `useTrustStore`.
fn without_verb(name: &str) -> String {
    match &words_of(name)[..] {
        [verb, rest @ ..] if !rest.is_empty() && is_among("add enable get put register use", verb) => joined(rest),
        _ => camel(name),
    }
}
