//! Says how a test's faulty value differs from one with which its call returns.

use super::edits::{Edit, is_empty_holder};
use crate::catalog::Catalog;
use crate::mocks::Answer;
use crate::program::{Argument, Program};
use crate::shrink::telling::is_marked;
use throwline_analysis::style::{plain_noun, sign_named, singular};
use throwline_analysis::words::{camel, is_quality, last_name};
use throwline_core::java::Type;
use throwline_core::literal::Literal;

/// What is wrong with the one argument that keeps a test's call from returning: `LimitIsTooLarge`.
pub(super) fn in_words(program: &Program, cure: &Edit, catalog: &Catalog) -> Option<String> {
    // Any other value in the set-up may only have decided what the set-up did.
    let step = program.steps.get(cure.step)?;
    let is_link = step.receiver(catalog).is_some() && catalog.is_builder(step.static_type(catalog));
    let sets_property = step.is_setter(catalog) || is_link;
    if cure.step + 1 < program.steps.len() && !sets_property {
        return None;
    }
    let noun = Some(plain_noun(&step.input(cure.position, catalog).name)).filter(|noun| noun.len() > 2)?;
    // `card.setBlocked(true)` says that the card is blocked.
    if let (Argument::Literal(Literal::Primitive(Type::Boolean, flag)), Some(object)) =
        (&step.arguments[cure.position], step.receiver(catalog).filter(|_| sets_property))
        && let quality = noun.trim_end_matches("Flag")
        && is_quality(&quality.to_lowercase())
    {
        let owner = plain_noun(last_name(&catalog.class(program.steps[object].static_type(catalog)).name));
        let owner = owner.trim_end_matches("Builder");
        return Some(format!("{owner}Is{}{quality}", if *flag == 0 { "Not" } else { "" }));
    }
    let predicate = match (&step.arguments[cure.position], &cure.value) {
        (Argument::Literal(Literal::Null), _) => "IsNull".to_owned(),
        (Argument::Literal(own), Answer::Literal(valid)) => of_literal(own, valid)?,
        (Argument::Result(made), _) if is_empty_holder(&program.steps[*made], catalog) => {
            // Another use may fill it.
            if program.uses(*made).len() > 1 {
                return None;
            }
            if singular(&noun).is_some() { "AreEmpty" } else { "IsEmpty" }.to_owned()
        }
        (Argument::Result(made), _) => {
            let constant = Some(catalog.member(program.steps[*made].member()?)).filter(|made| made.is_constant())?;
            format!("Is{}", camel(&constant.name))
        }
        _ => return None,
    };
    Some(noun + &predicate)
}

fn of_literal(own: &Literal, valid: &Literal) -> Option<String> {
    let predicate = match (own, valid) {
        (Literal::Text(own), Literal::Text(valid)) => return of_text(own, valid),
        (Literal::Primitive(Type::Boolean, 0), _) => "IsFalse",
        (Literal::Primitive(Type::Boolean, _), _) => "IsTrue",
        (Literal::Primitive(Type::Int | Type::Long, _), _) => match (own.as_integer()?, valid.as_integer()?) {
            (-1, 0..) => "IsNegative",
            (0, _) => "IsZero",
            (own, valid) if own > valid => "IsTooLarge",
            _ => "IsTooSmall",
        },
        _ => return None,
    };
    Some(predicate.to_owned())
}

/// `None` where no more can be said than that it is invalid, which a message most often says better.
fn of_text(own: &str, valid: &str) -> Option<String> {
    let mut new_signs: Vec<char> =
        own.chars().filter(|sign| !sign.is_alphanumeric() && !valid.contains(*sign)).collect();
    new_signs.dedup();
    let has_letter = |text: &str| text.contains(char::is_alphabetic);
    let predicate = match new_signs[..] {
        _ if own.is_empty() => "IsEmpty",
        _ if own.trim().is_empty() => "IsBlank",
        _ if is_marked(own) => return None,
        _ if valid.starts_with(own) => "IsIncomplete",
        [only] => return Some(format!("Contains{}", sign_named(&only.to_string())?)),
        _ if has_letter(own) && own.contains(char::is_numeric) && !has_letter(valid) => "ContainsLetter",
        _ => return None,
    };
    Some(predicate.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_faulty_text_is_described_by_how_it_differs_from_a_valid_one() {
        let cases = [
            ("1.2", Some("IsIncomplete")),
            ("1.2.x", Some("ContainsLetter")),
            ("1.2#3", Some("ContainsHash")),
            (" ", Some("IsBlank")),
            ("invalid-version", None),
            ("3.2", None),
        ];
        for (own, expected) in cases {
            assert_eq!(of_text(own, "1.2.3").as_deref(), expected, "{own}");
        }
    }
}
