//! Words for asking a repository, a map or an `Optional` for something: `OrderIsNotFound`, `NickIsTaken`.

use super::clause::{Clause, Wording};
use super::subject::{Called, is_optional};
use crate::traces::simple_name;
use crate::words::{after_by, camel, is_among, is_quality, joined, words_of};
use throwline_core::term::{Kind, Opaque, Term};

const FINDING_VERBS: &str = "fetch find get load lookup query retrieve select";
/// What the classes that hold entities are called.
const STORE_WORDS: &str = "cache client dao dynamo elastic gateway jdbc jpa mapper mongo query read redis registry repo repository service sql \
    storage store";
/// Two entities seldom share one of these, so to find one by it means that it is taken.
const UNIQUE_KEYS: &str = "address alias code email handle iban isbn login name nick nickname number phone plate sku \
    slug title username";

/// A variable of such a name could hold anything.
const OF_ANY_RESULT: &str = "all current data entity info match matching old res response result value";
/// These tell two things of one kind apart.
pub const ROLES: &str = "arrival away buyer child departure destination first from home origin original other parent receiver \
    recipient second seller sender source target to";

impl Wording<'_> {
    /// For an `Optional` that holds a value, or is empty.
    pub fn presence(&self, optional: &Term, is_present: bool) -> Option<Clause> {
        let Some(call) = Called::behind(optional) else {
            return Some(Clause::is(self.subject(optional)?, true, if is_present { "Present" } else { "Missing" }));
        };
        if is_optional(call.owner) {
            return match (call.name, call.receiver, call.arguments) {
                ("ofNullable", None, [value]) => self.nullness(value, !is_present),
                // If the test supplies a value, it may be this step that drops it.
                ("map" | "flatMap" | "filter", Some(earlier), _) if is_present || !self.sets_up("Optional.of") => {
                    self.presence(earlier, is_present)
                }
                _ => None,
            };
        }
        if let Some(clause) = self.lookup(optional, is_present) {
            return Some(clause);
        }
        match self.subject(optional).filter(|_| is_optional(optional.ty())) {
            Some(noun) => Some(Clause::is(noun, true, if is_present { "Present" } else { "Missing" })),
            None if is_present => None,
            None if call.is_of_jdk() => Some(Clause::is(self.streamed(call)?, false, "Found")),
            None if call.name.starts_with("get") => Some(Clause::is(camel(&call.name[3..]), true, "Missing")),
            // `saveThrowsWhenSaveReturnsEmpty` would say nothing.
            None if self.sketch.callee.as_deref() == Some(call.name) => {
                Some(Clause::new(self.subject(call.receiver?)?, "ReturnsEmpty"))
            }
            // The name of a static factory, such as `from`, says too little.
            None => call.receiver.map(|_| Clause::new(camel(call.name), "ReturnsEmpty")),
        }
    }

    /// For the result of a call such as `findByNick(nick)`; `None` for any other value.
    pub fn lookup(&self, result: &Term, is_found: bool) -> Option<Clause> {
        let call = Called::behind(result)?;
        let words = words_of(call.name);
        let (verb, rest) = words.split_first()?;
        if !is_among(FINDING_VERBS, verb) || (verb == "get" && call.arguments.is_empty()) {
            return None;
        }
        let variable =
            if matches!(result.kind(), Kind::Opaque(_, Opaque::Assigned(..))) { self.subject(result) } else { None };
        let variable = variable.filter(|noun| !is_among(OF_ANY_RESULT, noun) && !is_quality(&noun.to_lowercase()));
        if call.is_of_jdk() {
            let is_map = call.owner.class_name().is_some_and(|class| class.ends_with("Map"));
            return match (variable, call.arguments) {
                (Some(noun), _) if is_map && !is_found => Some(Clause::is(noun, false, "Found")),
                (_, [key]) if is_map => self.key_presence(key, is_found),
                _ => None,
            };
        }
        if is_found && let Some(key) = unique_key(rest) {
            return Some(Clause::is(key, true, "Taken"));
        }
        // `findOwnerIdByOrderId` finds nothing when there is no such order.
        let named = entity_named(rest).filter(|noun| !noun.ends_with("Id"));
        let entity = named.or_else(|| entity_of_store(call.receiver?));
        let role = variable.clone().filter(|noun| !is_optional(result.ty()) && names_role(noun, entity.as_deref()));
        let role = role.or_else(|| self.role_of_key(call, entity.as_deref()?));
        let mut entity = role.or(entity).or(variable)?;
        // What a token is kept in may be named after what it allows, as an `EmailVerify` is.
        if after_by(rest).is_some_and(|keys| keys == ["token"]) && !entity.contains("Token") {
            entity = "Token".to_owned();
        }
        Some(if is_found { Clause::new(entity, "Exists") } else { Clause::is(entity, false, "Found") })
    }

    /// `FromAirport` for `airports.findById(request.getFromAirportId())`, and `Sender` for `users.findById(senderId)`.
    fn role_of_key(&self, lookup: Called, entity: &str) -> Option<String> {
        let [key] = lookup.arguments else { return None };
        let words = words_of(&self.subject(key)?);
        let (role, rest) = words.split_first().filter(|(role, _)| is_among(ROLES, role))?;
        let is_person = is_among("buyer receiver recipient seller sender", role);
        let names_other_thing = rest.len() > 1 && !entity.ends_with(&joined(&rest[..rest.len() - 1]));
        // In `findByFirstName(firstName)`, the word belongs to the key and not to what is found.
        let is_part_of_key = words_of(lookup.name).contains(role);
        if is_part_of_key || names_other_thing || !lookup.name.ends_with(&camel(rest.last()?)) {
            return None;
        }
        Some(if is_person && rest.len() == 1 { camel(role) } else { camel(role) + entity })
    }

    /// For a call such as `existsById(id)`. `rest` is its name after `exists`.
    pub fn existence(&self, call: Called, rest: &[String], exists: bool) -> Option<Clause> {
        if exists && let Some(key) = unique_key(rest) {
            return Some(Clause::is(key, true, "Taken"));
        }
        let entity = match (call.receiver, call.arguments) {
            (Some(receiver), []) if rest.is_empty() => self.subject(receiver)?,
            (None, [path, ..]) if rest.is_empty() => self.subject(path)?,
            (receiver, _) => entity_named(rest).or_else(|| entity_of_store(receiver?))?,
        };
        if exists && let Some(owner) = owner_key(rest).filter(|owner| *owner != entity) {
            return Some(Clause::new(entity, &format!("ExistsFor{owner}")));
        }
        Some(Clause::new(entity, if exists { "AlreadyExists" } else { "DoesNotExist" }))
    }

    /// For a collection that a store has given, and that is empty: `NoOrderIsFound`.
    pub fn nothing_found(&self, result: &Term) -> Option<Clause> {
        let call = Called::behind(result)?;
        // These give as many things as they get.
        if is_among("collect getContent map sorted stream toList", call.name) {
            return self.nothing_found(call.receiver?);
        }
        if call.is_of_jdk() {
            return None;
        }
        let verb = words_of(call.name).into_iter().next()?;
        let is_getter = verb == "get" && call.arguments.is_empty() && !call.name.starts_with("getAll");
        if !is_among(FINDING_VERBS, &verb) || is_getter {
            return None;
        }
        let named = entity_named(&words_of(call.name)[1..]).and_then(|things| singular(&things));
        Some(Clause::new(format!("No{}", named.or_else(|| entity_of_store(call.receiver?))?), "IsFound"))
    }

    /// `CartHasItems` or `CartHasNoItems` for `cart.getItems()`.
    pub fn has_parts(&self, parts: &Term, has_any: bool) -> Option<Clause> {
        let (owner, parts) = (self.owner_of(parts)?, self.subject(parts).filter(|noun| singular(noun).is_some())?);
        let parts = parts.strip_prefix(&owner).filter(|rest| rest.starts_with(char::is_uppercase)).unwrap_or(&parts);
        Some(Clause::new(owner.clone(), &format!("Has{}{parts}", if has_any { "" } else { "No" })))
    }

    /// `BookIsNotInCart` for `bookId` and `cart.getItems()`, or `items.findByCartId(id)`.
    pub fn not_held(&self, container: &Term, element: &Term) -> Option<Clause> {
        let noun = self.subject(element)?;
        let is_entity = element.ty().class_name().is_some_and(|class| !class.starts_with("java."));
        let thing = noun.strip_suffix("Id").or(Some(&*noun).filter(|_| is_entity)).filter(|thing| !thing.is_empty())?;
        let owner = self.owner_of(container).or_else(|| owner_key(&words_of(Called::behind(container)?.name)))?;
        // A user is not "in" another user, but among that user's friends.
        let is_alike =
            Called::behind(container).and_then(|getter| getter.receiver).is_some_and(|of| of.ty() == element.ty());
        let place = if is_alike { self.subject(container)? } else { owner };
        Some(Clause::is(thing.to_owned(), false, &format!("In{place}")))
    }

    /// `Cart` for `cart.getItems()`.
    fn owner_of(&self, parts: &Term) -> Option<String> {
        let Kind::Call { name, receiver: Some(owner), arguments, .. } = parts.kind() else { return None };
        if name.starts_with("get") && arguments.is_empty() { self.subject(owner) } else { None }
    }

    /// `UserIsClient` for `isClient = user.getRoles().stream().anyMatch(...)`. Only the name says what was looked for.
    pub fn named_match(&self, name: &str, value: &Term, holds: bool) -> Option<Clause> {
        let quality = name.strip_prefix("is").filter(|rest| rest.starts_with(char::is_uppercase))?;
        let owner = self.owner_of_stream(Called::behind(value).filter(|call| call.name == "anyMatch")?)?;
        Some(Clause::is(owner.trim_end_matches("Details").to_owned(), holds, quality))
    }

    pub fn key_presence(&self, key: &Term, is_present: bool) -> Option<Clause> {
        Some(Clause::new(self.subject(key)?, if is_present { "AlreadyExists" } else { "IsUnknown" }))
    }

    /// `Item` for `items.stream().filter(...).findFirst()`.
    pub fn streamed(&self, call: Called) -> Option<String> {
        singular(&self.subject(source_of_stream(call)?)?)
    }

    /// `Order` for `order.getItems().stream().anyMatch(...)`.
    pub fn owner_of_stream(&self, call: Called) -> Option<String> {
        let getter = Called::behind(source_of_stream(call)?).filter(|getter| getter.arguments.is_empty())?;
        self.subject(getter.receiver?)
    }
}

/// Whether a variable says more than the kind of entity that it holds: `sender` and `fromCard` do, and `savedCard` does not.
fn names_role(variable: &str, entity: Option<&str>) -> bool {
    let (words, kind) = (words_of(variable), words_of(entity.unwrap_or_default()));
    let repeats_kind = words.iter().any(|word| kind.contains(word));
    words.len() <= 2 && !variable.ends_with("Id") && (!repeats_kind || is_among(ROLES, &words[0]))
}

fn source_of_stream(mut call: Called<'_>) -> Option<&Term> {
    while call.name != "stream" {
        call = Called::behind(call.receiver?)?;
    }
    call.receiver
}

/// `Nick` for the words of `OneByNickIgnoreCase`, `ByClubIdAndNick` or `ByNickAndIdNot`.
fn unique_key(words: &[String]) -> Option<String> {
    let mut keys = after_by(words)?.to_vec();
    keys.retain(|word| !is_among("ignore ignoring case", word));
    let is_unique = |key: &&[String]| key.len() <= 2 && key.last().is_some_and(|last| is_among(UNIQUE_KEYS, last));
    let unique: Vec<&[String]> = keys.split(|word| word == "and").filter(is_unique).collect();
    if let [only] = unique[..] { Some(joined(only)) } else { None }
}

/// `Club` for the words of `ByClubId`.
fn owner_key(words: &[String]) -> Option<String> {
    let [owner @ .., id] = after_by(words)? else { return None };
    if id == "id" && (1..=2).contains(&owner.len()) { Some(joined(owner)) } else { None }
}

/// `User` for the words of `FirstUserByEmail`.
fn entity_named(words: &[String]) -> Option<String> {
    let mut nouns: Vec<String> =
        words.iter().take_while(|word| !is_among("by byid for from if or with", word)).cloned().collect();
    nouns.retain(|word| !is_among("all any distinct entity existing first one optional top", word));
    // `findActiveById` names no entity.
    if nouns.iter().all(|word| is_quality(word)) { None } else { Some(joined(&nouns)) }
}

/// `Order` for an `OrderRepository`, or for a field called `orderRepository` or `orders`.
pub fn entity_of_store(store: &Term) -> Option<String> {
    let variable = match store.kind() {
        Kind::Field { field, .. } => field.name.as_str(),
        Kind::Parameter(name) => name.as_str(),
        _ => "",
    };
    for name in [variable, simple_name(store.ty().class_name()?)] {
        let mut words = words_of(name);
        let count = words.len();
        // A `StoreRepository` holds stores, and a `ClientService` clients.
        let is_entity =
            |words: &[String]| words.len() < count && matches!(words, [only] if is_among("client service store", only));
        while !is_entity(&words) && words.last().is_some_and(|word| is_among(STORE_WORDS, word)) {
            words.pop();
        }
        if words.len() < count && !words.is_empty() && words != ["crud"] {
            return singular(&joined(&words)).or(Some(joined(&words)));
        }
    }
    singular(&camel(variable))
}

/// `None` unless the noun is plainly a plural.
pub fn singular(noun: &str) -> Option<String> {
    if ["ss", "us", "is", "ses", "xes", "hes", "ovies", "okies", "eries"].iter().any(|ending| noun.ends_with(ending)) {
        None
    } else if let Some(stem) = noun.strip_suffix("ies") {
        Some(format!("{stem}y"))
    } else {
        noun.strip_suffix('s').map(str::to_owned)
    }
}
