//! How much of an exception's message a test may rely on.

use super::draft::STUB_MESSAGE;
use throwline_core::index::Index;
use throwline_core::literal::Literal;
use throwline_core::verdict::Thrown;

/// A longer message is checked up to the end of a clause.
const LONG_MESSAGE_CHARS: usize = 100;
/// One that has no such end is checked whole up to this length, since half a sentence looks like a slip.
const MAX_MESSAGE_CHARS: usize = 200;
/// A shorter beginning of a message tells nothing.
const MIN_PREFIX_CHARS: usize = 8;
/// So much of a message tells it from others. Code may copy no more than that of a cause's.
const TELLING_CHARS: usize = 24;
/// These stand between the clauses of a sentence.
const JOINTS: [&str; 3] = [" - ", ", ", "; "];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Message<'a> {
    Whole(&'a str),
    Start(&'a str),
    End(&'a str),
    /// The start and the end of a sentence that has a value such as a path in its middle.
    Around(&'a str, &'a str),
}

impl<'a> Message<'a> {
    /// Without a "null" at its start or end, which the code has copied from a stub, or from an exception that Mockito has made.
    pub fn without_null(self) -> Option<Self> {
        if let Self::Whole(text) = self
            && let Some(end) = text.strip_prefix("null ")
        {
            return Some(Self::End(end)).filter(|_| end.len() >= MIN_PREFIX_CHARS);
        }
        match self.text().strip_suffix("null").map(str::trim_end) {
            Some(_) if matches!(self, Self::End(_)) => None,
            Some(_) if matches!(self, Self::Around(..)) => Some(self),
            Some(start) if start.len() < MIN_PREFIX_CHARS => None,
            Some(start) => Some(Self::Start(start)),
            None => Some(self),
        }
    }

    /// The first text that is checked.
    pub fn text(&self) -> &'a str {
        let (Self::Whole(text) | Self::Start(text) | Self::End(text) | Self::Around(text, _)) = self;
        text
    }

    /// Each takes one assertion.
    pub fn pieces(self) -> Vec<Self> {
        match self {
            Self::Around(start, end) => vec![Self::Start(start), Self::End(end)],
            other => vec![other],
        }
    }
}

/// Whether a word looks like a hash code, a path, a time, a version or a name that the JVM made up.
pub fn is_unstable(word: &str) -> bool {
    let has_hash = word.split('@').skip(1).any(|after| after.chars().take_while(char::is_ascii_hexdigit).count() >= 4);
    let is_path = word.trim_start_matches(['"', '\'', '(', '[']).starts_with('/') && word.matches('/').count() > 1
        || word.contains(":\\");
    let is_long_number = word.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() == 13);
    let is_version = word
        .split(|c: char| !c.is_ascii_digit() && c != '.')
        .any(|numbers| numbers.split('.').filter(|number| !number.is_empty()).count() == 3);
    has_hash
        || is_version
        || word.contains("-SNAPSHOT")
        || is_path
        || is_long_number
        || word.contains("$$")
        || word.contains("$MockitoMock")
        || word.contains("$Proxy")
        || word.contains("throwline")
        || word.contains("Throwline")
        || (word.contains("java.") && word.contains('[') && word.contains('='))
        || word.contains("jdk.")
        || word.contains("sun.")
}

/// Letters and the marks of a sentence are safe in any script. Another sign may come from a locale, or from a wrong encoding.
fn is_doubtful(letter: char) -> bool {
    const MARKS: &str = "\u{a1}\u{ab}\u{bb}\u{bf}\u{2019}\u{3001}\u{3002}\u{ff01}\u{ff0c}\u{ff1a}\u{ff1f}";
    !letter.is_ascii() && !letter.is_alphabetic() && !MARKS.contains(letter)
}

/// Whether a literal of the main sources has a word of the message with its letters beyond ASCII unescaped. A test with the
/// same letters then agrees with it in whatever encoding a build reads them both.
pub fn is_spelt_out_in_sources(message: &str, index: &Index) -> bool {
    let words: Vec<&str> = message.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_ascii()).collect();
    if words.is_empty() {
        return false;
    }
    literals_in(index).any(|literal| words.iter().any(|word| literal.contains(word)))
}

/// A library's factory may make an exception from the project's own words, as `SdkClientException.create(message)` does.
/// Those words can be checked, and so can those that the test gave a mock to throw. What follows them may be the library's.
pub fn keep_own_words(thrown: &mut Thrown, index: &Index) {
    thrown.is_foreign &= thrown.message.as_deref() != Some(STUB_MESSAGE);
    thrown.foreign_text.take_if(|text| text == STUB_MESSAGE);
    // Where a cause's message is wholly the project's own, there is nothing in it to be wary of.
    if let Some(of_cause) = &mut thrown.cause_message
        && of_cause.contains(' ')
        && of_cause != STUB_MESSAGE
        && literals_in(index).any(|literal| literal == of_cause)
    {
        of_cause.clear();
    }
    let is_of_library = thrown.is_foreign && !thrown.classes.first().is_some_and(|class| is_of_jdk(class));
    let Some(message) = thrown.message.as_deref().filter(|_| is_of_library) else { return };
    let starts = literals_in(index).filter(|literal| literal.len() >= TELLING_CHARS && message.starts_with(literal));
    if let Some(own) = starts.max_by_key(|literal| literal.len()) {
        thrown.is_foreign = false;
        thrown.foreign_text = Some(message[own.len()..].to_owned()).filter(|rest| !rest.is_empty());
    }
}

fn literals_in(index: &Index) -> impl Iterator<Item = &str> {
    let lines = index.method_ids().flat_map(|id| index.method(id).source.lines());
    lines.flat_map(|line| line.split('"').skip(1).step_by(2))
}

/// As a Java literal. With `keeps_letters`, the letters and marks of any script stay readable.
pub fn quoted(text: &str, keeps_letters: bool) -> String {
    let mut source = String::from('"');
    for letter in text.chars() {
        if keeps_letters && !letter.is_ascii() && !is_doubtful(letter) {
            source.push(letter);
        } else {
            let literal = Literal::Text(letter.to_string().into()).source().unwrap_or_default();
            source += &literal[1..literal.len() - 1];
        }
    }
    source + "\""
}

pub fn is_of_jdk(class: &str) -> bool {
    class.starts_with("java.") || class.starts_with("javax.xml.") || class.starts_with("javax.crypto.")
}

/// The part of the message that no other run, machine or JDK changes. `others` are what it was in other runs.
pub fn stable_message<'a>(thrown: &'a Thrown, others: &[String]) -> Option<Message<'a>> {
    let start = stable_start(thrown, others);
    if let (Some(Message::Start(first)), Some(last)) = (start, stable_last_line(thrown, others)) {
        return Some(Message::Around(first, last));
    }
    let end = stable_end(thrown, others);
    match (start, end) {
        (None, Some(end)) => Some(Message::End(end)),
        (Some(Message::Start(text)), Some(end)) if text.len() < TELLING_CHARS && end.len() >= TELLING_CHARS => {
            Some(Message::End(end))
        }
        (Some(Message::Start(text)), Some(end)) if open_bracket(text).is_some() => Some(Message::End(end)),
        // "Plugin % does not exist" has its news at the end.
        (Some(Message::Start(text)), Some(end)) if !text.ends_with(['.', ':', '!']) && !text.contains(". ") => {
            Some(Message::Around(text, end))
        }
        _ => start,
    }
}

/// An exception's class often has one first line for all its throws, and only the second tells them apart. The line break
/// between the two differs between systems.
fn stable_last_line<'a>(thrown: &'a Thrown, others: &[String]) -> Option<&'a str> {
    let message = thrown.message.as_deref()?;
    let [_, last] = message.lines().collect::<Vec<_>>()[..] else { return None };
    let last = last.trim_start();
    let alone = Thrown { message: Some(last.to_owned()), ..thrown.clone() };
    let is_lasting = stable_start(&alone, &[]) == Some(Message::Whole(last))
        && others.iter().map(String::as_str).chain([message]).all(|whole| whole.ends_with(last));
    let is_phrase = last.contains(' ') && (MIN_PREFIX_CHARS..=LONG_MESSAGE_CHARS).contains(&last.len());
    if is_lasting && is_phrase && thrown.cause_class.is_none() { Some(last) } else { None }
}

/// The words that follow the last value such as a hash code.
fn stable_end<'a>(thrown: &'a Thrown, others: &[String]) -> Option<&'a str> {
    let is_own = !thrown.is_foreign && thrown.foreign_text.is_none();
    let message = thrown.message.as_deref().filter(|_| is_own)?;
    let words: Vec<&str> = message.split(' ').collect();
    // Mockito prints a mock with its hash code after a label.
    let last = (0..words.len()).rfind(|at| is_unstable(words[*at]) || (*at > 0 && words[at - 1] == "hashCode:"))?;
    let end =
        message[words[..=last].iter().map(|word| word.len() + 1).sum::<usize>().min(message.len())..].trim_start();
    let is_plain = !end.contains(|letter: char| letter.is_control() || is_doubtful(letter) || "[]{}=".contains(letter));
    // Code may copy its cause's message, or the "null" for one that has none.
    let may_quote_cause = thrown.cause_class.is_some()
        && (end.contains(':') || message.ends_with(thrown.cause_message.as_deref().unwrap_or("null")));
    let is_lasting = others.iter().all(|other| other.ends_with(end));
    let is_phrase = end.contains(' ') && (MIN_PREFIX_CHARS..=LONG_MESSAGE_CHARS).contains(&end.len());
    if is_plain && is_lasting && is_phrase && !may_quote_cause { Some(end) } else { None }
}

/// The message up to its first part that may change.
fn stable_start<'a>(thrown: &'a Thrown, others: &[String]) -> Option<Message<'a>> {
    let message = thrown.message.as_deref().filter(|message| !message.is_empty() && !thrown.is_foreign)?;
    if thrown.cause_class.as_ref().is_some_and(|class| message.starts_with(class)) {
        return None;
    }
    let of_cause = thrown.cause_message.as_deref().filter(|cause| cause.len() > 3 && *cause != STUB_MESSAGE);
    // A cause without a message is copied as "null", and may have one on another JDK.
    let has_silent_cause = thrown.cause_class.is_some() && thrown.cause_message.is_none();
    let mut words =
        message.split_inclusive(' ').scan(0, |at, word| Some((std::mem::replace(at, *at + word.len()), word)));
    let cuts = [
        words.find(|(_, word)| is_unstable(word)).map(|(at, _)| at),
        end_of_long_message(message),
        message.find(char::is_control),
        // That is how Mockito prints a mock, with its hash code.
        message.find("Mock for "),
        // What an object's `toString` lists as unset has nothing to do with the throw.
        ["=null", "='null'", "[null]"]
            .iter()
            .filter_map(|unset| message.find(unset))
            .min()
            .map(|at| word_start(message, at)),
        start_of_list(message),
        message.find(is_doubtful).map(|at| word_start(message, at)),
        of_cause.and_then(|cause| message.find(&cause[..cause.floor_char_boundary(TELLING_CHARS)])),
        if has_silent_cause { message.strip_suffix("null").map(str::len) } else { None },
        thrown.foreign_text.as_ref().and_then(|text| message.find(text)),
        others.iter().filter_map(|other| start_of_difference(message, other)).min(),
    ];
    match cuts.into_iter().flatten().min() {
        None => Some(Message::Whole(message)),
        Some(cut) => {
            let outside = open_bracket(&message[..cut]).map(|bracket| word_start(message, bracket));
            let cut = outside.filter(|outside| *outside > MIN_PREFIX_CHARS).unwrap_or(cut);
            let is_whole_clause = ["\n", "\r"].iter().chain(&JOINTS).any(|end| message[cut..].starts_with(end))
                || message[..cut].ends_with('.');
            let phrase = [". ", ": "]
                .iter()
                .filter_map(|end| message[..cut].rfind(end))
                .max()
                .filter(|end| *end >= 2 * MIN_PREFIX_CHARS && !is_whole_clause);
            Some(message[..phrase.map_or(cut, |end| end + 1)].trim_end())
                .filter(|start| start.len() >= MIN_PREFIX_CHARS)
                .map(Message::Start)
        }
    }
}

/// Of a list such as the valid choices. It grows with the code, and a set has no order.
fn start_of_list(message: &str) -> Option<usize> {
    let start = message.find('[')?;
    let elements = message[start..].split(']').next()?.split(", ").count();
    Some(word_start(message, start)).filter(|start| elements > 2 && *start >= TELLING_CHARS)
}

/// The position of the space before the word at `at`.
fn word_start(message: &str, at: usize) -> usize {
    message[..at].rfind(' ').unwrap_or(0)
}

/// The first bracket or quotation that `text` opens and does not close. A check that ends inside one looks like a slip.
fn open_bracket(text: &str) -> Option<usize> {
    let mut open: Vec<(usize, char)> = Vec::new();
    for (at, letter) in text.char_indices() {
        let expected = open.last().map(|(_, closing)| *closing);
        let is_quoted = matches!(expected, Some('\'' | '"'));
        match letter {
            _ if expected == Some(letter) => drop(open.pop()),
            _ if is_quoted => {}
            '(' => open.push((at, ')')),
            '[' => open.push((at, ']')),
            '{' => open.push((at, '}')),
            '\'' | '"' if text[..at].ends_with(' ') => open.push((at, letter)),
            _ => {}
        }
    }
    open.first().map(|(at, _)| *at)
}

/// A long message is checked up to the end of a sentence, or failing that of a clause, or of a word.
fn end_of_long_message(message: &str) -> Option<usize> {
    if message.len() <= LONG_MESSAGE_CHARS {
        return None;
    }
    let best_of = |mut ends: Vec<usize>| {
        ends.retain(|end| (TELLING_CHARS..MAX_MESSAGE_CHARS).contains(end) && open_bracket(&message[..*end]).is_none());
        ends.sort_unstable();
        ends.iter().rfind(|end| **end <= LONG_MESSAGE_CHARS).or(ends.first()).copied()
    };
    let sentence = best_of(message.match_indices(". ").map(|(at, _)| at + 1).collect());
    let clause = best_of(JOINTS.iter().flat_map(|joint| message.match_indices(joint)).map(|(at, _)| at).collect());
    match sentence.or(clause) {
        None if message.len() <= MAX_MESSAGE_CHARS => None,
        end => Some(end.unwrap_or(word_start(message, message.floor_char_boundary(LONG_MESSAGE_CHARS)))),
    }
}

/// Where the part begins that differs between two messages. A date or a number may agree in its first words by
/// chance, so the numbers and capitalised words before the difference are part of it.
fn start_of_difference(message: &str, other: &str) -> Option<usize> {
    if message == other {
        return None;
    }
    let (mut end, mut start) = (0, 0);
    for word in message.split_inclusive(' ') {
        if !other.get(end..).is_some_and(|rest| rest.starts_with(word)) || !word.ends_with(' ') {
            break;
        }
        let may_be_data =
            word.contains(|c: char| c.is_ascii_digit()) || (end > 0 && word.starts_with(char::is_uppercase));
        end += word.len();
        if !may_be_data || word.ends_with(": ") {
            start = end;
        }
    }
    Some(start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_checked_up_to_what_may_change() {
        let cases = [
            ("no item", None, Some(Message::Whole("no item"))),
            ("Cannot use a.B@1b6d3586 here", None, Some(Message::Start("Cannot use"))),
            ("file not found: /tmp/junit1/a.zip", None, Some(Message::Start("file not found:"))),
            ("Bad JSON at 3\n{a:}\n   ^", None, Some(Message::Start("Bad JSON at 3"))),
            ("Not found!\n No stop with id 7", None, Some(Message::Around("Not found!", "No stop with id 7"))),
            ("Not found!\n No file /tmp/junit1/a.zip", None, Some(Message::Start("Not found!"))),
            ("Bad link: java.util.regex.Matcher[pattern=a]", None, Some(Message::Start("Bad link:"))),
            ("Bad number: For input string", Some("For input string"), Some(Message::Start("Bad number:"))),
            ("[B@1b6d3586", None, None),
            ("The type a.B@1b6d3586 has no public constructor", None, Some(Message::End("has no public constructor"))),
            ("Unexpected access (Shop 2.11.0), sorry", None, Some(Message::Start("Unexpected access"))),
            (
                "The plugin /tmp/junit1/a.zip does not exist",
                None,
                Some(Message::Around("The plugin", "does not exist")),
            ),
            ("The name of Mock for Pet, hashCode: 71 is empty", None, Some(Message::Around("The name of", "is empty"))),
            ("The mode must be chosen among [b, c, a]", None, Some(Message::Start("The mode must be chosen among"))),
            ("No loader for 'Plugin [id=null, name=a]'", None, Some(Message::Start("No loader for"))),
            (
                "The field 'size' cannot be sorted by. Valid fields are: [name, author, price, weight, colour, year, shelf]",
                None,
                Some(Message::Start("The field 'size' cannot be sorted by.")),
            ),
            (
                "The parcel is too heavy for this locker, so please take it to the counter on the ground floor instead",
                None,
                Some(Message::Start("The parcel is too heavy for this locker")),
            ),
            ("Utilisateur non trouv\u{e9}", None, Some(Message::Whole("Utilisateur non trouv\u{e9}"))),
            ("Utilisateur non trouv\u{c3}\u{a9}", None, Some(Message::Start("Utilisateur non"))),
        ];
        for (message, cause, expected) in cases {
            let thrown =
                Thrown { message: Some(message.into()), cause_message: cause.map(Into::into), ..Thrown::default() };
            assert_eq!(stable_message(&thrown, &[]), expected, "{message}");
            assert_eq!(stable_message(&Thrown { is_foreign: true, ..thrown.clone() }, &[]), None);
        }
    }

    #[test]
    fn only_whole_words_that_every_run_shares_are_checked() {
        let cases = [
            ("due date must be 2026-12-29 or later", "due date must be 2057-04-02 or later", Some("due date must be")),
            (
                "before the epoch: Thu Jan 01 00:00 UTC",
                "before the epoch: Thu Jan 01 14:00 LINT",
                Some("before the epoch:"),
            ),
            ("not before Jan 1 2026", "not before Jan 1 2057", Some("not before")),
            ("the region is missing", "the region is missing or odd", Some("the region is")),
            ("rate -1.00 is negative", "rate -1,00 is negative", None),
        ];
        for (message, other, expected) in cases {
            let thrown = Thrown { message: Some(message.into()), ..Thrown::default() };
            assert_eq!(stable_message(&thrown, &[other.into()]), expected.map(Message::Start), "{message}");
            assert_eq!(stable_message(&thrown, &[message.into()]), Some(Message::Whole(message)));
        }
    }

    #[test]
    fn a_copied_message_of_the_jdk_is_not_checked() {
        let (message, foreign_text) = (Some("no first character: index 0".into()), Some("index 0".into()));
        let thrown = Thrown { message, foreign_text, ..Thrown::default() };
        assert_eq!(stable_message(&thrown, &[]), Some(Message::Start("no first character:")));
    }

    #[test]
    fn a_stubs_null_at_either_end_of_a_message_is_not_checked() {
        assert_eq!(Message::Whole("null cannot be opened").without_null(), Some(Message::End("cannot be opened")));
        assert_eq!(Message::Whole("Cannot open null").without_null(), Some(Message::Start("Cannot open")));
        assert_eq!(Message::Whole("null fails").without_null(), None);
    }
}
