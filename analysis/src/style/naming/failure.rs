//! Says which call a `catch` saw fail: `PageFails`. Where several could have, it says nothing.

use super::rule::fault_of_noun;
use super::written::{calls_in, has_statement};
use crate::style::Sketch;
use crate::words::{camel, is_among, last_name, words_of};
use throwline_core::body::{Call, Catch, Dispatch, Expression, Form, Node, Statement};
use throwline_core::index::{Method, Parameter};

/// A call may raise these without declaring them.
const ANY_FAILURE: &str = "Error Exception RuntimeException Throwable";

/// An exception with one of these in its name is about the data that it was given.
const OF_BAD_DATA: &str =
    "argument block decode decoder decoding format malformed padding parse parsing syntax verification";

/// What these exceptions say of the input that caused them.
const MEANINGS: [(&str, &str); 28] = [
    ("ArithmeticException", "NumberIsOutOfRange"),
    ("ClassCastException", "TypeIsWrong"),
    ("ClassNotFoundException", "ClassIsNotFound"),
    ("DateTimeParseException", "DateIsMalformed"),
    ("EOFException", "InputEndsEarly"),
    ("FileNotFoundException", "FileCannotBeOpened"),
    ("IllegalAccessException", "MemberIsInaccessible"),
    ("InstantiationException", "ClassCannotBeInstantiated"),
    ("InvalidDefinitionException", "TypeCannotBeMapped"),
    ("InvalidKeyException", "KeyIsInvalid"),
    ("InvocationTargetException", "InvokedMemberThrows"),
    ("JsonMappingException", "ValueCannotBeMapped"),
    ("JsonParseException", "JsonIsMalformed"),
    ("MalformedURLException", "UrlIsMalformed"),
    ("MismatchedInputException", "JsonHasWrongShape"),
    ("NoSuchAlgorithmException", "AlgorithmIsUnknown"),
    ("NoSuchFieldException", "FieldDoesNotExist"),
    ("NoSuchFileException", "FileDoesNotExist"),
    ("NoSuchMethodException", "MethodDoesNotExist"),
    ("NotSerializableException", "ValueIsNotSerializable"),
    ("NumberFormatException", "NumberIsMalformed"),
    ("ParseException", "InputIsMalformed"),
    ("PatternSyntaxException", "PatternIsInvalid"),
    ("SAXParseException", "XmlIsMalformed"),
    ("StreamCorruptedException", "StreamIsCorrupt"),
    ("URISyntaxException", "UriIsMalformed"),
    ("UnsupportedEncodingException", "EncodingIsUnsupported"),
    ("ZipException", "ArchiveIsCorrupt"),
];

/// What was wrong with the input, by the exception that `catch` caught. `cause` is its class, if the throw kept it.
pub fn meaning(catch: &Catch, attempt: &Statement, cause: Option<&str>) -> Option<String> {
    let caught = caught_class(catch, cause)?;
    let looks_up =
        |member: &str| calls_in(attempt).iter().any(|call| call.name.starts_with("get") && call.name.ends_with(member));
    if caught == "NoSuchMethodException" && !looks_up("Method") {
        return if looks_up("Constructor") { Some("ConstructorIsMissing".into()) } else { None };
    }
    let uses_field = calls_in(attempt).iter().any(|call| call.owner.class_name() == Some("java.lang.reflect.Field"));
    if caught == "IllegalArgumentException" && uses_field {
        return Some("ObjectHasWrongType".into());
    }
    if caught == "IllegalArgumentException" && calls_in(attempt).iter().any(|call| call.name == "invoke") {
        return Some("CallDoesNotFitMethod".into());
    }
    let is_of_enum = |call: &&Call| {
        call.name == "valueOf" && call.owner.class_name().is_some_and(|class| !class.starts_with("java."))
    };
    if caught == "IllegalArgumentException"
        && let Some(call) = calls_in(attempt).into_iter().find(is_of_enum)
    {
        return Some(format!("{}IsUnknown", last_name(&call.owner.short_name())));
    }
    meaning_of_class(&caught).or_else(|| fault_in_name(&caught))
}

/// What one of the usual exceptions says of the input that caused it.
pub fn meaning_of_class(exception: &str) -> Option<String> {
    MEANINGS.iter().find(|(class, _)| *class == last_name(exception)).map(|(_, words)| (*words).to_owned())
}

/// `JwtIsExpired` for an `ExpiredJwtException`.
fn fault_in_name(exception: &str) -> Option<String> {
    match exception {
        "BadCredentialsException" => Some("CredentialsAreWrong".into()),
        "DataIntegrityViolationException" => Some("ConstraintIsViolated".into()),
        "EmptyResultDataAccessException" => Some("NoRowIsFound".into()),
        _ if exception.contains("OptimisticLock") => Some("UpdateIsConcurrent".into()),
        _ if let Some(format) = ["ParseException", "ParsingException", "SyntaxException"]
            .iter()
            .find_map(|ending| exception.strip_suffix(ending).filter(|format| words_of(format).len() == 1)) =>
        {
            Some(format!("{}IsMalformed", camel(&format.to_lowercase())))
        }
        "MarshallingException" | "SerializationException" => Some(exception.replace("Exception", "Fails")),
        "NullPointerException" | "UnsupportedOperationException" => None,
        _ => fault_of_noun(&words_of(exception.strip_suffix("Exception")?)),
    }
}

/// Whether it catches what a method that was called by reflection has thrown.
pub fn is_of_invocation(catch: &Catch) -> bool {
    catch.types.iter().any(|class| class.short_name() == "InvocationTargetException")
}

fn caught_class(catch: &Catch, cause: Option<&str>) -> Option<String> {
    match (cause, &catch.types[..]) {
        (Some(cause), _) => Some(last_name(cause).to_owned()),
        (None, [only]) => Some(last_name(&only.short_name()).to_owned()),
        _ => None,
    }
}

pub fn is_about_bad_data(exception: &str) -> bool {
    words_of(last_name(exception)).iter().any(|word| is_among(OF_BAD_DATA, word))
}

/// `TokenIsInvalid`, if the exception speaks of bad data and the only parameter that `attempt` reads is such data.
pub fn invalid_input(method: &Method, catch: &Catch, attempt: &Statement, cause: Option<&str>) -> Option<String> {
    if !is_about_bad_data(&caught_class(catch, cause)?) {
        return None;
    }
    let mut read = Vec::new();
    for node in Node::Statement(attempt).all() {
        if let Node::Expression(Expression { form: Form::Local(local), .. }) = node
            && local.0 < method.parameters.len()
            && !read.contains(&local.0)
        {
            read.push(local.0);
        }
    }
    let [only] = read[..] else { return None };
    let Parameter { name, type_name, .. } = &method.parameters[only];
    let is_data = ["java.lang.String", "byte[]"].contains(&type_name.as_str());
    if is_data && name.len() > 2 { Some(format!("{}IsInvalid", camel(name))) } else { None }
}

/// The one call of `attempt` that the test stubs to throw.
/// Handlers side by side differ in what they catch, so a fault that the caught class names comes first.
pub fn stubbed_failure(catch: &Catch, attempt: &Statement, sketch: &Sketch) -> Option<String> {
    let is_stubbed = |call: &Call| {
        let spelt = format!(".{}(", call.name);
        sketch.setup.iter().any(|statement| statement.contains("Throw(") && statement.contains(&spelt))
    };
    let mut calls = calls_in(attempt);
    // The others may be among the stub's arguments.
    calls.retain(|call| {
        is_stubbed(call) && !call.owner.class_name().is_some_and(|class| class.starts_with("java.lang."))
    });
    let failure = failure_of(&calls, sketch)?;
    Some(caught_class(catch, None).and_then(|caught| fault_in_name(&caught)).unwrap_or(failure))
}

/// The one call of `attempt` that declares what is caught.
pub fn declared_failure(catch: &Catch, attempt: &Statement, sketch: &Sketch) -> Option<String> {
    let catches_anything = catch.types.iter().any(|ty| is_among(ANY_FAILURE, &ty.short_name()));
    if catches_anything || has_statement(attempt, |statement| matches!(statement, Statement::Throw(_))) {
        return None;
    }
    let mut calls = calls_in(attempt);
    calls.retain(|call| !call.declares.is_empty());
    let declares_all = |call: &&Call| catch.types.iter().all(|ty| call.declares.contains(ty));
    if calls.iter().all(declares_all) { failure_of(&calls, sketch) } else { None }
}

fn failure_of(calls: &[&Call], sketch: &Sketch) -> Option<String> {
    let call = calls.first()?;
    if call.dispatch == Dispatch::New || calls.iter().any(|other| other.name != call.name) {
        return None;
    }
    // `saveThrowsWhenSaveFails` would say nothing, and nor would `StringFails`.
    let has_own_name = sketch.callee.as_ref() != Some(&call.name) && !is_among("body bytes string", &call.name);
    let what = if has_own_name { call.name.clone() } else { call.owner.short_name().replace('.', "") };
    let is_interrupted = sketch.setup.iter().any(|statement| statement.contains("Throw(new InterruptedException"));
    Some(format!("{}{}", camel(&what), if is_interrupted { "IsInterrupted" } else { "Fails" }))
}
