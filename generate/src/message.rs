//! How much of an exception's message a test may rely on.

use throwline_jvm::Thrown;

const MAX_MESSAGE_CHARS: usize = 100;
/// A shorter beginning of a message tells nothing.
const MIN_PREFIX_CHARS: usize = 8;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Message<'a> {
    Whole(&'a str),
    Start(&'a str),
}

pub(crate) fn is_of_jdk(class: &str) -> bool {
    class.starts_with("java.") || class.starts_with("javax.xml.") || class.starts_with("javax.crypto.")
}

/// The message up to its first part that another run, machine or JDK may change.
pub(crate) fn stable_message(thrown: &Thrown) -> Option<Message<'_>> {
    let message = thrown.message.as_deref().filter(|message| !message.is_empty() && !thrown.is_from_jdk)?;
    if thrown.cause_class.as_ref().is_some_and(|class| message.starts_with(class)) {
        return None;
    }
    let of_cause =
        thrown.cause_message.as_deref().filter(|cause| cause.len() > 3 && *cause != throwline_search::STUB_MESSAGE);
    let is_unstable = |word: &str| {
        let has_hash =
            word.split('@').skip(1).any(|after| after.chars().take_while(char::is_ascii_hexdigit).count() >= 4);
        let is_path = word.trim_start_matches(['"', '\'', '(', '[']).starts_with('/') && word.matches('/').count() > 1
            || word.contains(":\\");
        let is_long_number = word.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() == 13);
        has_hash
            || is_path
            || is_long_number
            || word.contains("$$")
            || word.contains("throwline")
            || word.contains("jdk.")
            || word.contains("sun.")
    };
    let mut words =
        message.split_inclusive(' ').scan(0, |at, word| Some((std::mem::replace(at, *at + word.len()), word)));
    let cuts = [
        words.find(|(at, word)| is_unstable(word) || at + word.len() > MAX_MESSAGE_CHARS).map(|(at, _)| at),
        message.find(|c: char| c.is_control() || !c.is_ascii()),
        of_cause.and_then(|cause| message.find(cause)),
    ];
    match cuts.into_iter().flatten().min() {
        None => Some(Message::Whole(message)),
        Some(cut) => {
            let is_whole_line = message[cut..].starts_with(['\n', '\r']);
            let phrase = [". ", ": "]
                .iter()
                .filter_map(|end| message[..cut].rfind(end))
                .max()
                .filter(|end| *end >= 2 * MIN_PREFIX_CHARS && !is_whole_line);
            Some(message[..phrase.map_or(cut, |end| end + 1)].trim_end())
                .filter(|start| start.len() >= MIN_PREFIX_CHARS)
                .map(Message::Start)
        }
    }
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
            ("Bad JSON at 3\nSee the guide", None, Some(Message::Start("Bad JSON at 3"))),
            ("Bad number: For input string", Some("For input string"), Some(Message::Start("Bad number:"))),
            ("[B@1b6d3586", None, None),
        ];
        for (message, cause, expected) in cases {
            let thrown =
                Thrown { message: Some(message.into()), cause_message: cause.map(Into::into), ..Thrown::default() };
            assert_eq!(stable_message(&thrown), expected, "{message}");
            assert_eq!(stable_message(&Thrown { is_from_jdk: true, ..thrown.clone() }), None);
        }
    }
}
