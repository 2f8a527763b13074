//! The pattern that a class's test names follow, and new names in that pattern.

use super::{Behaviour, MAX_NAME_CHARS, UNSUPPORTED};
use crate::words::{capitalized, decapitalized, is_among, words_of};

/// Of a name that has the exception's own name in it.
const MAX_FULL_NAME_CHARS: usize = 90;

/// What most names of a class may start with, and what a new name then gets.
const PREFIXES: [(&str, &str); 4] = [("test_", "test_"), ("test", "test"), ("it_", "it_"), ("itShould", "it")];

/// The order of the method, the condition and the result in a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Order {
    /// `joinThrowsWhenFull`
    Plain,
    /// `joinShouldThrowWhenFull`
    MethodShould,
    /// `shouldThrowIllegalStateExceptionWhenFull`
    Should,
    /// `join_full_throwsException`
    ResultLast,
    /// `join_whenFull_throwsException`
    WhenInTheMiddle,
    /// `givenFull_whenJoin_thenThrowsException`
    GivenWhenThen,
    /// `whenFull_thenJoinThrows`
    WhenThen,
}

#[derive(Debug, Clone)]
pub struct NamePattern {
    /// What names begin with: `test`, `it_` or the like, or nothing.
    prefix: &'static str,
    order: Order,
    /// The result begins with `should`, wherever it stands.
    says_should: bool,
    /// The names that speak of an exception say which.
    names_exceptions: bool,
    /// An underscore parts the pieces of a name.
    has_underscores: bool,
    /// The result and the condition are two pieces, and not one.
    has_three_pieces: bool,
    /// The piece after an underscore begins with a capital.
    has_capitals: bool,
    /// An underscore parts all words, which are in lower case.
    is_snake_case: bool,
    /// In such a name the method is spelt as it is declared: `notEmpty_should_throw`.
    keeps_case_of_method: bool,
    /// `If`, where the names have that for `When`.
    conjunction: &'static str,
}

impl NamePattern {
    /// Each trait is taken over if most of these names have it.
    pub fn of(names: &[&str]) -> Self {
        let most = |holds: &dyn Fn(&str) -> bool| 2 * names.iter().filter(|name| holds(name)).count() > names.len();
        let count = |word: &str| names.iter().filter(|name| words_of(name).iter().any(|own| own == word)).count();
        let mut orders = names.iter().map(|name| order_of(name));
        Self {
            prefix: PREFIXES
                .into_iter()
                .find(|(start, _)| most(&|name| name.starts_with(start)))
                .map_or("", |(_, prefix)| prefix),
            order: orders.find(|order| most(&|name| order_of(name) == *order)).unwrap_or(Order::Plain),
            says_should: most(&|name| words_of(name).iter().any(|word| word == "should")),
            names_exceptions: names_exceptions(names),
            has_underscores: most(&|name| name.contains('_')),
            has_three_pieces: most(&|name| pieces_of(name).len() > 2),
            has_capitals: most(&|name| {
                name.rsplit_once('_').is_none_or(|(_, last)| last.starts_with(char::is_uppercase))
            }),
            is_snake_case: most(&is_snake_case),
            keeps_case_of_method: names.iter().any(|name| is_snake_case(name) && name.contains(char::is_uppercase)),
            conjunction: if count("if") > count("when") { "If" } else { "When" },
        }
    }

    /// The names for a test of `method` that shows `behaviour`, best first; never none.
    pub fn names(&self, method: &str, behaviour: &Behaviour) -> Vec<String> {
        let on_method = if method == "constructor" { "Construction".to_owned() } else { capitalized(method) };
        let on_method = format!("On{on_method}{}", behaviour.overload);
        let method = capitalized(method) + &behaviour.overload;
        let result = if self.says_should { should(&behaviour.result) } else { capitalized(&behaviour.result) };
        let Some(condition) = &behaviour.condition else {
            // A result with an object of its own needs the method only where it would be there twice.
            if self.order == Order::Should
                && behaviour.overload.is_empty()
                && ["expects", "rejects", "requires"].iter().any(|verb| behaviour.result.starts_with(verb))
            {
                return vec![self.spelt(std::slice::from_ref(&result)), self.spelt(&[result, on_method])];
            }
            return vec![self.spelt(&match (self.order, behaviour.result.strip_prefix(UNSUPPORTED)) {
                (Order::Should, Some(ending)) => vec!["ShouldNotSupport".to_owned(), method + ending],
                (Order::Should, None) => vec![result, on_method],
                (Order::GivenWhenThen | Order::WhenThen, _) => vec![format!("When{method}"), format!("Then{result}")],
                _ => vec![method, result],
            })];
        };
        let has_own_when = matches!(self.order, Order::WhenInTheMiddle | Order::WhenThen);
        let when = format!("{}{condition}", if has_own_when { "When" } else { self.conjunction });
        let with = |exception: &str| {
            let (method, when, result) = (method.clone(), when.clone(), format!("{result}{exception}"));
            self.spelt(&match self.order {
                Order::Plain | Order::MethodShould if self.has_three_pieces => vec![method, result, when],
                Order::Plain | Order::MethodShould => vec![method, result + &when],
                Order::ResultLast => vec![method, condition.clone(), result],
                Order::WhenInTheMiddle => vec![method, when, result],
                Order::GivenWhenThen => {
                    vec![format!("Given{condition}"), format!("When{method}"), format!("Then{result}")]
                }
                Order::WhenThen => vec![when, format!("Then{method}{result}")],
                Order::Should => vec![result, when],
            })
        };
        let full = with(&behaviour.exception);
        let chars = full.replace('_', "").len();
        match self.order {
            // Such names leave the method out, so it is added only where another test could have the same.
            Order::Should => {
                let fits = chars <= MAX_NAME_CHARS || (self.names_exceptions && chars <= MAX_FULL_NAME_CHARS);
                let with_method = self.spelt(&[result.clone() + &on_method, when.clone()]);
                match (behaviour.is_shared || !behaviour.overload.is_empty(), fits) {
                    (true, _) => vec![with_method],
                    (false, true) => vec![full, with_method],
                    (false, false) => vec![with(""), with_method],
                }
            }
            _ if self.names_exceptions && chars <= MAX_FULL_NAME_CHARS => vec![full],
            Order::Plain | Order::MethodShould | Order::WhenThen => vec![with("")],
            _ => vec![with("Exception")],
        }
    }

    /// Each piece begins with a capital.
    fn spelt(&self, pieces: &[String]) -> String {
        if self.is_snake_case {
            let starts_with_method = matches!(self.order, Order::Plain | Order::MethodShould | Order::ResultLast);
            let mut words = words_of(&pieces.concat());
            if self.keeps_case_of_method && starts_with_method {
                words.splice(..words_of(&pieces[0]).len(), [decapitalized(&pieces[0])]);
            }
            return format!("{}{}", self.prefix, words.join("_"));
        }
        let mut name = self.prefix.to_owned();
        for (at, piece) in pieces.iter().enumerate() {
            if at > 0 && self.has_underscores {
                name.push('_');
            }
            let is_lowered = if at == 0 {
                !["it", "test"].contains(&self.prefix)
            } else {
                self.has_underscores && !self.has_capitals
            };
            name += &if is_lowered { decapitalized(piece) } else { piece.clone() };
        }
        name
    }
}

/// Whether most names with "throw" and then "exception" have the exception's own words between the two.
fn names_exceptions(names: &[&str]) -> bool {
    let (mut specific, mut plain) = (0, 0);
    for words in names.iter().map(|name| words_of(name)) {
        let Some(verb) = words.iter().position(|word| word.starts_with("throw")) else { continue };
        let mut between = words[verb + 1..].iter().take_while(|word| !is_among("for if on when", word));
        match between.position(|word| word == "exception") {
            Some(count) if count > usize::from(words[verb + 1] == "an") => specific += 1,
            _ => plain += 1,
        }
    }
    specific > plain
}

pub(super) fn pieces_of(name: &str) -> Vec<&str> {
    name.strip_prefix("test_").unwrap_or(name).split('_').filter(|piece| !piece.is_empty()).collect()
}

/// Two words such as `add_works` may as well be two pieces, and so may three after a method's name with capitals.
pub(super) fn is_snake_case(name: &str) -> bool {
    let pieces = pieces_of(name);
    let least = if name.contains(char::is_uppercase) { 4 } else { 3 };
    pieces.len() >= least && pieces[1..].iter().all(|piece| !piece.contains(char::is_uppercase))
}

fn order_of(name: &str) -> Order {
    let mut words = words_of(name);
    if words.first().is_some_and(|word| is_among("it test", word)) {
        words.remove(0);
    }
    let has = |wanted: &str| words.iter().any(|word| word == wanted);
    let pieces = pieces_of(name);
    let begins = |at: usize, word: &str| words_of(pieces[at]).first().is_some_and(|first| first == word);
    let has_pieces = pieces.len() > 1 && !is_snake_case(name);
    let has_three_pieces = has_pieces && pieces.len() == 3;
    match words.first().map_or("", String::as_str) {
        "given" => Order::GivenWhenThen,
        "when" if has("then") => Order::WhenThen,
        "should" => Order::Should,
        _ if has_pieces && begins(1, "when") => Order::WhenInTheMiddle,
        _ if has_three_pieces && !begins(2, "when") && !begins(2, "if") && !begins(1, "should") => Order::ResultLast,
        _ if has("should") => Order::MethodShould,
        _ => Order::Plain,
    }
}

/// `reportsNoRoom` becomes `ShouldReportNoRoom`.
fn should(result: &str) -> String {
    if let Some(exception) = result.strip_prefix("alwaysThrows") {
        return format!("ShouldAlwaysThrow{exception}");
    }
    let (verb, rest) = result.split_at(result.find(char::is_uppercase).unwrap_or(result.len()));
    let verb = if verb == "is" { "be" } else { verb.strip_suffix('s').unwrap_or(verb) };
    format!("Should{}{rest}", capitalized(verb))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_name_follows_the_old_ones() {
        let cases = [
            ("addsOne", "joinThrowsWhenClubIsFull", "joinReportsNoRoom"),
            ("testAdd", "testJoinThrowsWhenClubIsFull", "testJoinReportsNoRoom"),
            ("test_add", "test_join_throwsWhenClubIsFull", "test_join_reportsNoRoom"),
            ("add_Works", "join_ThrowsWhenClubIsFull", "join_ReportsNoRoom"),
            ("add_counts_one_more", "join_throws_when_club_is_full", "join_reports_no_room"),
            ("addAll_should_fail_if_full", "join_should_throw_if_club_is_full", "join_should_report_no_room"),
            ("shouldAdd", "shouldThrowRefusalWhenClubIsFull", "shouldReportNoRoomOnJoin"),
            ("should_add_one", "should_throw_refusal_when_club_is_full", "should_report_no_room_on_join"),
            ("it_should_add_one", "it_should_throw_refusal_when_club_is_full", "it_should_report_no_room_on_join"),
            ("itShouldAdd", "itShouldThrowRefusalWhenClubIsFull", "itShouldReportNoRoomOnJoin"),
            ("addShouldCount", "joinShouldThrowWhenClubIsFull", "joinShouldReportNoRoom"),
            ("add_shouldCount_whenNew", "join_shouldThrow_whenClubIsFull", "join_shouldReportNoRoom"),
            ("add_newItem_counts", "join_clubIsFull_throwsException", "join_reportsNoRoom"),
            ("add_WhenNew_ShouldCount", "join_WhenClubIsFull_ShouldThrowException", "join_ShouldReportNoRoom"),
            (
                "givenItem_whenAdd_thenCounts",
                "givenClubIsFull_whenJoin_thenThrowsException",
                "whenJoin_thenReportsNoRoom",
            ),
            ("add_full_throwsLimitException", "join_clubIsFull_throwsRefusal", "join_reportsNoRoom"),
            ("add_whenNew", "join_whenClubIsFull_throwsException", "join_reportsNoRoom"),
            ("whenAdded_thenCounts", "whenClubIsFull_thenJoinThrows", "whenJoin_thenReportsNoRoom"),
        ];
        for (old, with_condition, without) in cases {
            let pattern = NamePattern::of(&[old]);
            assert_eq!(
                pattern.names("join", &Behaviour::throws_when("ClubIsFull".into(), "Refusal"))[0],
                with_condition
            );
            assert_eq!(pattern.names("join", &Behaviour::of("reportsNoRoom".into()))[0], without);
        }
    }

    #[test]
    fn a_name_that_leaves_the_method_out_has_it_where_another_method_throws() {
        let shared = Behaviour { is_shared: true, ..Behaviour::throws_when("ClubIsFull".into(), "Refusal") };
        assert_eq!(NamePattern::of(&["shouldAdd"]).names("join", &shared), ["shouldThrowOnJoinWhenClubIsFull"]);
    }

    #[test]
    fn a_name_in_snake_case_spells_its_method_as_the_others_do() {
        let full = Behaviour::throws_when("Full".into(), "Refusal");
        let name_after = |old: &str| NamePattern::of(&[old]).names("joinClub", &full).remove(0);
        assert_eq!(name_after("addAll_should_count_them"), "joinClub_should_throw_when_full");
        assert_eq!(name_after("add_all_should_count"), "join_club_should_throw_when_full");
    }

    #[test]
    fn what_tells_an_overload_follows_the_method() {
        let overload = Behaviour::throws_when("ClubIsFull".into(), "Refusal").of_overload("guest");
        assert_eq!(NamePattern::of(&["testAdd"]).names("join", &overload), ["testJoinWithGuestThrowsWhenClubIsFull"]);
        assert_eq!(
            NamePattern::of(&["shouldAdd"]).names("join", &overload),
            ["shouldThrowOnJoinWithGuestWhenClubIsFull"]
        );
    }

    #[test]
    fn a_pattern_that_few_names_have_is_not_followed() {
        let pattern = NamePattern::of(&["shouldAdd", "addsOne", "givenItem_whenAdd_thenCounts"]);
        assert_eq!(pattern.names("URLOf", &Behaviour::of("reportsNoRoom".into())), ["urlOfReportsNoRoom"]);
    }
}
