//! The calls of the JDK that never throw the checked exceptions which they declare.

use super::values::{Known, Scope, is_plain_transfer};
use crate::traces::simple_name;
use throwline_core::body::{Call, Dispatch, Form};

/// The names in `StandardCharsets`, and the JDK's own alias of the commonest.
const CHARSETS: [&str; 7] = ["US-ASCII", "ISO-8859-1", "UTF-8", "UTF-16BE", "UTF-16LE", "UTF-16", "UTF8"];

/// Each class with the names that the documentation of its `getInstance` requires of every JDK. Newer releases
/// no longer require MD5, but still come with it.
const ALGORITHMS: [(&str, &[&str]); 9] = [
    ("java.security.MessageDigest", &["MD5", "SHA-1", "SHA-256", "SHA-384"]),
    ("java.security.KeyFactory", &["DiffieHellman", "DSA", "RSA"]),
    ("java.security.KeyPairGenerator", &["DiffieHellman", "DSA", "RSA"]),
    ("java.security.KeyStore", &["PKCS12"]),
    ("java.security.Signature", &["SHA1withDSA", "SHA1withRSA", "SHA256withRSA"]),
    ("java.security.cert.CertificateFactory", &["X.509"]),
    ("javax.crypto.Mac", &["HmacMD5", "HmacSHA1", "HmacSHA256"]),
    ("javax.crypto.KeyGenerator", &["AES", "HmacSHA1", "HmacSHA256"]),
    (
        "javax.crypto.Cipher",
        &[
            "AES/CBC/NoPadding",
            "AES/CBC/PKCS5Padding",
            "AES/ECB/NoPadding",
            "AES/ECB/PKCS5Padding",
            "AES/GCM/NoPadding",
            "RSA/ECB/PKCS1Padding",
            "RSA/ECB/OAEPWithSHA-1AndMGF1Padding",
            "RSA/ECB/OAEPWithSHA-256AndMGF1Padding",
        ],
    ),
];

/// Each gives its reason if it knows that a call throws nothing that it declares.
const RULES: [fn(&Call, &Scope) -> Option<String>; 4] = [in_memory, standard_charset, required_algorithm, cloning];

pub(super) fn why_it_cannot_fail(call: &Call, scope: &Scope) -> Option<String> {
    RULES.iter().find_map(|rule| rule(call, scope))
}

fn in_memory(call: &Call, scope: &Scope) -> Option<String> {
    let object = match &call.receiver {
        None => scope.made_by(call),
        Some(receiver) if is_plain_transfer(call) || ["append", "close"].contains(&call.name.as_str()) => {
            scope.known(receiver)
        }
        Some(_) => return None,
    };
    let Known::InMemory { class, .. } = object else { return None };
    Some(format!("a {} works in memory", simple_name(&class)))
}

fn standard_charset(call: &Call, scope: &Scope) -> Option<String> {
    let [declared] = call.declares.as_slice() else { return None };
    if declared.class_name() != Some("java.io.UnsupportedEncodingException")
        || !call.owner.class_name()?.starts_with("java.")
    {
        return None;
    }
    // A subclass of a stream could throw it all the same.
    if call.dispatch == Dispatch::Virtual && !matches!(scope.known(call.receiver.as_ref()?), Known::InMemory { .. }) {
        return None;
    }
    let Known::Name(name) = scope.known(call.arguments.last()?) else { return None };
    let charset = CHARSETS.iter().find(|charset| charset.eq_ignore_ascii_case(&name))?;
    Some(format!("every JVM has the charset {charset}"))
}

fn required_algorithm(call: &Call, scope: &Scope) -> Option<String> {
    let (_, algorithms) = ALGORITHMS.iter().find(|(class, _)| call.owner.class_name() == Some(class))?;
    // A second argument names a provider, which may lack the algorithm.
    let ("getInstance", [argument]) = (call.name.as_str(), call.arguments.as_slice()) else { return None };
    let Known::Name(name) = scope.known(argument) else { return None };
    let algorithm = algorithms.iter().find(|algorithm| algorithm.eq_ignore_ascii_case(&name))?;
    Some(format!("every JDK comes with {algorithm}"))
}

fn cloning(call: &Call, scope: &Scope) -> Option<String> {
    let class = scope.index.owner(scope.method);
    if is_super_clone(call) && class.is_cloneable {
        Some(format!("{} is Cloneable, so `super.clone()` succeeds", simple_name(&class.name)))
    } else {
        None
    }
}

pub(super) fn is_super_clone(call: &Call) -> bool {
    call.owner.class_name() == Some("java.lang.Object")
        && call.name == "clone"
        && call.dispatch == Dispatch::Fixed
        && call.receiver.as_ref().is_some_and(|receiver| matches!(receiver.form, Form::This))
}
