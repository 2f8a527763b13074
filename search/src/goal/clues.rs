//! What the code on the way to a throw tells of the inputs that get through it.

use super::writers::each_expression;
use crate::catalog::{Catalog, ClassId, library};
use crate::values::{dates, matching, ordinary};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use throwline_analysis::words::decapitalized;
use throwline_core::body::{Call, Form};
use throwline_core::index::{Index, MethodId};
use throwline_core::java::{Type, Value};

const CALL_DEPTH: usize = 3;
const MAX_METHODS: usize = 60;
const MAX_CONSTANTS: usize = 6;
pub const AUTHENTICATION: &str = "org.springframework.security.core.Authentication";
pub const SECURITY_HOLDER: &str = "org.springframework.security.core.context.SecurityContextHolder";

/// A value of these classes may have to be of any subclass that the code tests for.
const VAGUE: [&str; 3] = ["java.lang.Exception", "java.lang.Object", "java.lang.Throwable"];

const OF_PATTERNS: [&str; 3] =
    ["java.text.SimpleDateFormat", "java.time.format.DateTimeFormatter", "java.util.regex.Pattern"];

const OF_WEB_TOKENS: [&str; 3] = ["com.auth0.jwt.", "com.nimbusds.", "io.jsonwebtoken."];

/// A text that each of the JDK's parsers takes.
const PARSED: [(&str, &str); 9] = [
    ("java.math.BigDecimal", "1"),
    ("java.net.URI", "https://example.com"),
    ("java.net.URL", "https://example.com"),
    ("java.time.Duration", "PT1S"),
    ("java.time.Instant", "2020-01-01T00:00:00Z"),
    ("java.time.LocalDate", "2020-01-01"),
    ("java.time.LocalDateTime", "2020-01-01T00:00"),
    ("java.time.LocalTime", "12:00"),
    ("java.util.UUID", library::UUID),
];

#[derive(Default)]
pub struct Clues {
    /// The properties whose getters it calls.
    pub properties: BTreeSet<String>,
    /// By a method's name, the classes that it takes the result for, where the method promises only an `Object`.
    pub result_classes: BTreeMap<String, Vec<ClassId>>,
    /// It casts an `Object` to them, or tests an `Object` or an exception for them.
    pub tested_classes: Vec<ClassId>,
    /// It has literals of them, most often to compare a class with.
    pub literal_classes: Vec<ClassId>,
    /// They get past its patterns and parsers.
    pub valid_texts: Vec<Arc<str>>,
    /// It asks a map for them.
    pub map_keys: Vec<Arc<str>>,
    /// It reads their constants from a text.
    pub parsed_enums: Vec<ClassId>,
    /// It asks Spring Security who is signed in.
    pub reads_user: bool,
    /// It casts Spring Security's `Authentication` to them, or tests it for them.
    pub token_classes: Vec<ClassId>,
    /// It asks a class loader for a file.
    pub reads_resource: bool,
}

impl Clues {
    pub fn new(on_the_way: &BTreeSet<MethodId>, index: &Index, catalog: &Catalog) -> Self {
        let mut clues = Self::default();
        // A pattern is most often compiled where its class is initialised.
        let mut pattern_owners = BTreeSet::new();
        for method in with_callees(on_the_way, index) {
            let casts = casts_in(index, method);
            clues.tested_classes.extend(casts.iter().filter_map(|ty| catalog.class_of_type(ty)));
            each_expression(index, method, &mut |expression| match &expression.form {
                Form::Call(call) => {
                    clues.read_call(call);
                    if call.name == "valueOf" {
                        clues.add_constants(call, catalog);
                    }
                    if call.callee.is_none() && call.receiver.is_some() {
                        let is_vague = expression.ty == Type::object();
                        let types = if is_vague { &casts[..] } else { std::slice::from_ref(&expression.ty) };
                        let classes = types.iter().filter_map(|ty| catalog.class_of_type(ty));
                        clues.result_classes.entry(call.name.clone()).or_default().extend(classes);
                    }
                }
                Form::Cast(inner) if inner.ty.class_name() == Some(AUTHENTICATION) => {
                    clues.token_classes.extend(catalog.class_of_type(&expression.ty));
                }
                Form::InstanceOf(inner, ty) if inner.ty.class_name() == Some(AUTHENTICATION) => {
                    // Spring Security's own tokens are made by the other ways to sign in.
                    let is_own = ty.class_name().is_some_and(|class| !class.starts_with("org.springframework."));
                    clues.token_classes.extend(catalog.class_of_type(ty).filter(|_| is_own));
                }
                Form::ClassLiteral(ty) => clues.literal_classes.extend(catalog.class_of_type(ty)),
                Form::Field { field, .. }
                    if expression.ty.class_name().is_some_and(|class| OF_PATTERNS.contains(&class)) =>
                {
                    pattern_owners.extend(field.owner.class_name());
                }
                _ => {}
            });
        }
        for method in index.method_ids() {
            if index.method(method).name.starts_with('<') && pattern_owners.contains(index.owner(method).name.as_str())
            {
                each_expression(index, method, &mut |expression| {
                    if let Form::Call(call) = &expression.form {
                        clues.add_matches(call);
                    }
                });
            }
        }
        clues
    }

    fn read_call(&mut self, call: &Call) {
        let owner = call.owner.class_name().unwrap_or_default();
        self.reads_user |= owner == SECURITY_HOLDER;
        self.reads_resource |= owner.starts_with("java.lang.Class") && call.name.starts_with("getResource");
        if call.arguments.is_empty() && call.receiver.is_some() && !owner.starts_with("java.") {
            let property = call.name.strip_prefix("get").or(call.name.strip_prefix("is")).unwrap_or(&call.name);
            self.properties.insert(decapitalized(property));
        }
        if call.receiver.is_none()
            && call.parameters.first().is_some_and(is_text)
            && let Some((_, text)) = PARSED.iter().find(|(class, _)| *class == owner)
        {
            self.valid_texts.push((*text).into());
        }
        let is_of_tokens = OF_WEB_TOKENS.iter().any(|package| owner.starts_with(package));
        if is_of_tokens && ["decode", "parse", "verify"].iter().any(|verb| call.name.starts_with(verb)) {
            self.valid_texts.extend(library::WEB_TOKENS.map(Arc::from));
        }
        if owner.starts_with("java.util.")
            && owner.ends_with("Map")
            && ["containsKey", "get", "getOrDefault"].contains(&call.name.as_str())
            && let Some(key) = first_text(call).map(Arc::from)
            && !self.map_keys.contains(&key)
        {
            self.map_keys.push(key);
        }
        self.add_matches(call);
    }

    fn add_constants(&mut self, value_of: &Call, catalog: &Catalog) {
        let Some(class) = catalog.class_of_type(&value_of.owner) else { return };
        let constants = ordinary::constants(class, catalog);
        if !constants.is_empty() && !self.parsed_enums.contains(&class) {
            self.parsed_enums.push(class);
            self.valid_texts
                .extend(constants.iter().take(MAX_CONSTANTS).map(|id| Arc::from(catalog.member(*id).name.as_str())));
        }
    }

    fn add_matches(&mut self, call: &Call) {
        let Some(pattern) = first_text(call) else { return };
        let texts = match (call.owner.class_name().unwrap_or_default(), call.name.as_str()) {
            ("java.util.regex.Pattern", "compile" | "matches") | ("java.lang.String", "matches") => matching(pattern),
            ("java.time.format.DateTimeFormatter", "ofPattern") | ("java.text.SimpleDateFormat", _) => {
                dates::in_pattern(pattern)
            }
            _ => return,
        };
        self.valid_texts.extend(texts.into_iter().map(Arc::from));
    }
}

/// The call's first argument, if that is a constant text.
fn first_text(call: &Call) -> Option<&str> {
    match &call.arguments.first()?.form {
        Form::Literal(Value::Text(text)) | Form::Constant { value: Value::Text(text), .. } => Some(text),
        _ => None,
    }
}

fn is_text(ty: &Type) -> bool {
    ty.is_string() || ty.class_name() == Some("java.lang.CharSequence")
}

/// The types that a method casts to or tests for.
pub fn casts_in(index: &Index, method: MethodId) -> Vec<Type> {
    let mut types = Vec::new();
    each_expression(index, method, &mut |expression| match &expression.form {
        Form::Cast(inner) if inner.ty == Type::object() => types.push(expression.ty.clone()),
        Form::InstanceOf(inner, ty) if inner.ty.class_name().is_some_and(|class| VAGUE.contains(&class)) => {
            types.push(ty.clone())
        }
        _ => {}
    });
    types
}

/// The nearest callees are taken first.
fn with_callees(methods: &BTreeSet<MethodId>, index: &Index) -> BTreeSet<MethodId> {
    let mut all = methods.clone();
    for _ in 0..CALL_DEPTH {
        for method in all.clone() {
            for call in &index.method(method).calls {
                if all.len() < MAX_METHODS {
                    all.insert(call.callee);
                }
            }
        }
    }
    all
}
