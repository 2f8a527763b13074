//! Words for two ids that differ, where one is that of a thing's owner: `OrderBelongsToAnotherCustomer`.

use super::clause::{Clause, Wording};
use super::subject::Called;
use crate::words::{camel, is_among, words_of};
use throwline_core::term::Term;

const OWNERS: &str =
    "author buyer client creator customer employee member organizer owner provider seller student tenant user";

impl Wording<'_> {
    /// For two values that are not equal.
    pub fn other_owner(&self, left: &Term, right: &Term) -> Option<Clause> {
        let (thing, owner) = match (owner_in(left), owner_in(right)) {
            (Some(found), None) | (None, Some(found)) => found,
            (None, None) => self.other_group(left, right).or_else(|| self.other_group(right, left))?,
            // A request that names a user does not belong to that user as the stored thing does, and it is not known which is which.
            _ => return None,
        };
        let (thing, owner) =
            (self.subject(thing)?, if is_among("author creator owner", &owner) { "user" } else { &owner });
        let is_a_holder =
            words_of(&thing).last().is_some_and(|word| is_among("context details principal request session", word));
        if is_a_holder { None } else { Some(Clause::new(thing, &format!("BelongsToAnother{}", camel(owner)))) }
    }

    /// The player and `team`, where `own` is `player.getTeam().getId()` and `other` is a team's id too.
    fn other_group<'t>(&self, own: &'t Term, other: &Term) -> Option<(&'t Term, String)> {
        let id = Called::behind(own).filter(|call| call.name == "getId")?;
        let getter =
            Called::behind(id.receiver?).filter(|call| call.name.starts_with("get") && call.arguments.is_empty())?;
        let group = words_of(getter.name).pop()?;
        let is_of_group = words_of(&self.subject_with_whose(other)?).ends_with(&[group.clone(), "id".to_owned()]);
        if is_of_group { Some((getter.receiver?, group)) } else { None }
    }

    /// `OrderId` for `order.getId()`, where `Id` alone would not say whose it is.
    pub fn subject_with_whose(&self, term: &Term) -> Option<String> {
        let noun = self.subject(term)?;
        match Called::behind(term).and_then(|call| self.subject(call.receiver?)) {
            Some(whose) if noun == "Id" => Some(whose + &noun),
            _ => Some(noun),
        }
    }
}

/// The thing and the word for its owner in `order.getCustomer()`, `order.getCustomer().getId()` or `order.getCustomerId()`.
fn owner_in(term: &Term) -> Option<(&Term, String)> {
    let call = Called::behind(term).filter(|call| call.arguments.is_empty())?;
    let words = words_of(call.name);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    match words[..] {
        ["get", owner] | ["get", owner, "id"] if is_among(OWNERS, owner) => Some((call.receiver?, owner.to_owned())),
        ["get", "id" | "email" | "username"] => owner_in(call.receiver?),
        _ => None,
    }
}
