//! What a parameter is, where its name says too little and its Javadoc says more.

use throwline_analysis::words::{is_among, words_of};
use throwline_core::index::{Index, MethodId};

/// Words of a Javadoc, and the name under which an ordinary value of such a thing is known.
const MEANINGS: [(&str, &str); 9] = [
    ("email", "email"),
    ("host", "host"),
    ("http method", "httpMethod"),
    ("http status", "statusCode"),
    ("port", "port"),
    ("status code", "statusCode"),
    ("timeout", "timeout"),
    ("uri", "uri"),
    ("url", "url"),
];

/// An override seldom repeats the Javadoc of the method that it overrides.
pub(super) fn meaning_of(method: MethodId, parameter: &str, index: &Index) -> Option<&'static str> {
    let own = index.method(method);
    let at = own.parameters.iter().position(|declared| declared.name == parameter)?;
    let declarations = [own].into_iter().chain(own.overrides.iter().map(|other| index.method(*other)));
    let mut docs = declarations.filter_map(|declaration| declaration.parameters.get(at));
    docs.find_map(|declared| meaning_in(&declared.doc)).filter(|_| words_of(parameter).len() == 1)
}

/// Only what a text opens with counts: "the name of the host" is a name, and "the server's host" a host.
fn meaning_in(doc: &str) -> Option<&'static str> {
    let doc = doc.to_lowercase();
    let opening = doc.split([',', '.', '(', ';']).next()?.split_whitespace();
    let subject: Vec<&str> =
        opening.take_while(|word| !is_among("for from if in of that to which with", word)).collect();
    let subject = format!(" {}", subject.join(" "));
    MEANINGS.iter().find(|(words, _)| subject.ends_with(&format!(" {words}"))).map(|(_, name)| *name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_subject_of_a_javadoc_gives_a_meaning() {
        assert_eq!(meaning_in("URI to fetch"), Some("uri"));
        assert_eq!(meaning_in("The HTTP status code, such as 200"), Some("statusCode"));
        assert_eq!(meaning_in("the text that is added to the URL"), None);
        assert_eq!(meaning_in("the report"), None);
    }
}
