//! The literals that a person would write where any will do.

use crate::catalog::{Catalog, ClassId, MemberId, Scope};
use throwline_analysis::words::{camel, decapitalized, is_among, words_of};
use throwline_core::java::Type;
use throwline_core::literal::Literal;

/// The id of something that is not there.
pub const UNKNOWN_ID: i64 = 99;
/// Zero is no ordinary value of these.
const COUNTED: &str = "age amount attempts balance capacity copies days duration height hours ids interval limit millis minutes months \
    pages period points price qty quantity rating seats seconds size stock timeout ttl weight width years";
/// A parameter of type `Object` with such a name takes an object, and not a text or a number.
const OF_OBJECTS: &str = "bean instance lock lockObject monitor mutex obj object owner proxy target";
/// A constant of an enum with one of these would look like the reason for a throw.
const ODD_CONSTANTS: &str =
    "admin blocked canceled cancelled closed delete deleted disabled expired failed inactive none not rejected unknown";
/// A longer name of a parameter makes no text.
const MAX_NAME_AS_TEXT: usize = 24;
/// What the usual constants of an enum begin or end with, the best first.
const USUAL_CONSTANTS: [&str; 14] = [
    "default",
    "active",
    "available",
    "enabled",
    "normal",
    "open",
    "new",
    "created",
    "pending",
    "user",
    "customer",
    "get",
    "http",
    "seconds",
];
/// What a text holds whose name ends so, and another such text.
const KNOWN_TEXTS: [(&str, &str, &str); 9] = [
    ("Currency", "EUR", "USD"),
    ("Host", "example.com", "other"),
    ("HttpMethod", "GET", "POST"),
    ("Isbn", "9780306406157", "9781861972712"),
    ("Phone", "2025550100", "2025550101"),
    ("PhoneNumber", "2025550100", "2025550101"),
    ("Uri", "https://example.com", "ftp://example.com"),
    ("Url", "https://example.com", "ftp://example.com"),
    ("Uuid", crate::catalog::library::UUID, "other"),
];

/// What a person writes for a text whose name ends so, where the existing tests have none.
const LIFELIKE_TEXTS: &[(&str, &str)] = &[
    ("billingaddress", "1 Main Street"),
    ("charset", "UTF-8"),
    ("charsetname", "UTF-8"),
    ("city", "London"),
    ("color", "blue"),
    ("comment", "Looks good"),
    ("contenttype", "text/plain"),
    ("country", "GB"),
    ("delimiter", ","),
    ("deliveryaddress", "1 Main Street"),
    ("encoding", "UTF-8"),
    ("errormessage", "Something went wrong"),
    ("filename", "file.txt"),
    ("firstname", "John"),
    ("fullname", "John Doe"),
    ("image", "image.png"),
    ("ipaddress", "192.0.2.1"),
    ("language", "en"),
    ("lastname", "Doe"),
    ("lineseparator", "\n"),
    ("locale", "en"),
    ("mediatype", "text/plain"),
    ("messagetemplate", "%s is wrong"),
    ("mimetype", "text/plain"),
    ("msg", "custom message"),
    ("postalcode", "12345"),
    ("reasonphrase", "Error"),
    ("recipient", "user@example.com"),
    ("role", "USER"),
    ("rolename", "USER"),
    ("scheme", "https"),
    ("separator", ","),
    ("shippingaddress", "1 Main Street"),
    ("street", "Main Street"),
    ("surname", "Doe"),
    ("timezone", "UTC"),
    ("username", "jdoe"),
    ("version", "1.0"),
    ("zipcode", "12345"),
];

/// What an `int` holds whose name ends so.
const KNOWN_NUMBERS: [(&str, [i64; 4]); 6] = [
    ("HttpCode", [200, 500, 404, 0]),
    ("HttpStatus", [200, 500, 404, 0]),
    ("Port", [8080, 0, -1, 1]),
    ("ResponseCode", [200, 500, 404, 0]),
    ("StatusCode", [200, 500, 404, 0]),
    ("Year", [2000, 2999, 0, -1]),
];

/// The best first, of the same kind as `like`. `name` is that of the parameter, and may be empty.
pub fn choices(like: &Literal, name: &str) -> Vec<Literal> {
    match like {
        Literal::Primitive(ty @ Type::Char, _) => [97, 32, 48, 0].map(|code| Literal::number(ty, code)).to_vec(),
        Literal::Primitive(ty @ Type::Boolean, _) => vec![Literal::number(ty, i64::from(is_usually_true(name)))],
        Literal::Primitive(ty, _) => {
            let is_counted = is_counted(name) || (name.is_empty() && *ty == Type::Long);
            let numbers = known_numbers(ty, name).unwrap_or(if is_counted { [1, 2, 0, -1] } else { [0, 1, -1, 2] });
            let mut numbers = numbers.to_vec();
            // Where the first two are taken, another id says more than zero does.
            if words_of(name).last().is_some_and(|word| word == "id") {
                numbers.insert(2, UNKNOWN_ID);
            }
            numbers.into_iter().map(|number| Literal::number(ty, number)).collect()
        }
        Literal::Text(text)
            if text.matches('-').count() == 4 && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit()) =>
        {
            let [usual, other, ..] = texts(name);
            [usual, other, crate::catalog::library::UUID.into(), String::new()]
                .map(|text| Literal::Text(text.into()))
                .to_vec()
        }
        Literal::Text(_) => texts(name).map(|text| Literal::Text(text.into())).to_vec(),
        Literal::Chars(_) => texts(name).map(|text| Literal::Chars(text.into())).to_vec(),
        Literal::Class(_) => ["java.lang.String", "java.lang.Object", "java.lang.Integer", "java.lang.Runnable"]
            .map(|class| Literal::Class(class.into()))
            .to_vec(),
        Literal::Null | Literal::Bytes(_) => Vec::new(),
    }
}

pub fn lifelike_text(name: &str) -> Option<&'static str> {
    let words = words_of(name);
    let is_named = |ending: &str| (0..words.len()).any(|start| words[start..].concat() == ending);
    LIFELIKE_TEXTS.iter().find(|(ending, _)| is_named(ending)).map(|(_, text)| *text)
}

/// Whether an entity is ordinary when a flag of this name is set.
pub fn is_usually_true(name: &str) -> bool {
    words_of(name).last().is_some_and(|word| is_among("activated active available enabled verified", word))
}

pub fn names_an_object(name: &str) -> bool {
    is_among(OF_OBJECTS, name)
}

/// The two best for a number of a bean, or of an object that is made with ordinary values.
pub fn usual_numbers(ty: &Type, name: &str) -> [i64; 2] {
    known_numbers(ty, name).map_or([1, 2], |[usual, other, ..]| [usual, other])
}

pub fn has_known_numbers(name: &str) -> bool {
    known_numbers(&Type::Int, name).is_some()
}

fn known_numbers(ty: &Type, name: &str) -> Option<[i64; 4]> {
    let known = KNOWN_NUMBERS.iter().find(|(word, _)| *ty == Type::Int && camel(name).ends_with(word));
    known.map(|(_, numbers)| *numbers)
}

pub fn is_counted(name: &str) -> bool {
    let words = words_of(name);
    words.iter().any(|word| word == "id")
        || words.last().is_some_and(|word| is_among(COUNTED, word))
        || words.first().is_some_and(|word| is_among("days hours max min num price total", word))
}

/// The constants of an enum, the most ordinary first.
pub fn constants(class: ClassId, catalog: &Catalog) -> Vec<MemberId> {
    let is_enum = catalog.class(class).info.as_ref().is_some_and(|info| info.is_enum);
    let mut constants = if is_enum { catalog.class(class).members.clone() } else { Vec::new() };
    constants.retain(|id| {
        let member = catalog.member(*id);
        member.is_constant() && member.result == class && member.scope != Scope::Nowhere
    });
    constants.sort_by_key(|id| {
        let words = words_of(&catalog.member(*id).name);
        let is_odd = words.iter().any(|word| is_among(ODD_CONSTANTS, word));
        let rank = USUAL_CONSTANTS
            .iter()
            .position(|usual| [words.first(), words.last()].contains(&Some(&(*usual).to_owned())));
        (is_odd, rank.unwrap_or(USUAL_CONSTANTS.len()))
    });
    constants
}

/// Whether a form asks for its password again under this name.
pub fn is_repeated_password(name: &str) -> bool {
    let is_repeat = |word: &str| is_among("again confirm confirmation confirmed repeat repeated", word);
    matches!(&words_of(name)[..], [one, other] if (one == "password" && is_repeat(other)) || (is_repeat(one) && other == "password"))
}

/// A parameter's name, or as many of its last words as are not too long.
pub fn name_as_text(name: &str) -> String {
    if is_repeated_password(name) {
        return "password".to_owned();
    }
    let starts = name.char_indices().filter(|(at, letter)| *at == 0 || letter.is_uppercase());
    let mut endings = starts.map(|(at, _)| &name[at..]);
    match endings.find(|ending| (2..=MAX_NAME_AS_TEXT).contains(&ending.len())) {
        Some(ending) if ending.len() < name.len() => decapitalized(ending),
        Some(whole) => whole.to_owned(),
        None => "text".to_owned(),
    }
}

/// A parameter's own name says what the value is for.
pub fn texts(name: &str) -> [String; 5] {
    let words = camel(name);
    let words = words.strip_suffix("String").unwrap_or(&words);
    let words = if is_among("EmailAddress EmailFrom EmailTo", words) { "Email" } else { words };
    let (usual, other) = if let Some(owner) = words.strip_suffix("Email").or(words.strip_suffix("Mail")) {
        let owner = if owner.is_empty() || !owner.is_ascii() { "user".into() } else { owner.to_lowercase() };
        (format!("{owner}@example.com"), "other@example.com")
    } else if let Some((_, usual, other)) = KNOWN_TEXTS.iter().find(|(ending, ..)| words.ends_with(ending)) {
        ((*usual).into(), *other)
    } else {
        (name_as_text(name), "other")
    };
    // Where a text of a known format will not do, it is the format that is wrong.
    let third = if other == "other" { other } else { "invalid" };
    [usual, other.into(), third.into(), "a".into(), String::new()]
}
