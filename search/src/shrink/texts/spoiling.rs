//! The shortest text that fires a throw is often a riddle, such as `3-+`. A person takes a valid text and spoils it in one
//! place: `1.2.3-beta+`.

use crate::program::{Argument, Program};
use crate::shrink::{Judge, literals};
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;
use throwline_core::Result;
use throwline_core::literal::Literal;

/// A shorter text shows no format, and in a longer one the fault is hard to see.
const LENGTHS: RangeInclusive<usize> = 3..=40;
const MAX_TEXTS: usize = 2;
const MAX_EXAMPLES: usize = 3;
/// Of the winner's own text.
const MAX_PIECES: usize = 5;

/// Replaces each text that only the search could have made with one that the existing tests pass in its place, spoilt if need be.
pub fn spoil_valid_texts(judge: &mut dyn Judge) -> Result<()> {
    let program = judge.program();
    let mut riddles = Vec::new();
    for (step, position, literal) in program.literals() {
        if let Literal::Text(text) = literal
            && is_riddle(text)
            && !literals::choices(&program.steps[step], position, judge.catalog()).contains(literal)
        {
            riddles.push((step, position, Arc::clone(text)));
        }
    }
    for (step, position, text) in riddles.into_iter().take(MAX_TEXTS) {
        replace(step, position, &text, judge)?;
    }
    Ok(())
}

/// A word or a number explains itself, and a sign beyond ASCII is there for a reason.
fn is_riddle(text: &str) -> bool {
    let is_word = text.chars().all(char::is_alphabetic) || text.parse::<i64>().is_ok();
    !is_word && !text.trim().is_empty() && text.is_ascii() && text.len() <= *LENGTHS.end()
}

fn replace(step: usize, position: usize, riddle: &str, judge: &mut dyn Judge) -> Result<()> {
    let program = judge.program();
    let examples = examples_for(&program, step, position, judge);
    if examples.iter().any(|example| **example == *riddle) {
        return Ok(());
    }
    let with_text = |text: &str| program.with(step, position, Argument::Literal(Literal::Text(text.into())));
    // A text that is valid elsewhere is the best of all.
    let alike = examples.iter().filter(|example| signs_of(example) == signs_of(riddle));
    if judge.takes_first_of(alike.map(|text| with_text(text)).collect())? {
        return Ok(());
    }
    let mut valid = Vec::new();
    for example in examples {
        if valid.len() < MAX_EXAMPLES && judge.completes(with_text(&example))? {
            valid.push(example);
        }
    }
    for example in valid {
        if judge.takes_first_of(spoilt(&example, riddle).iter().map(|text| with_text(text)).collect())? {
            break;
        }
    }
    Ok(())
}

/// The texts that the existing tests pass in this place, the shortest first.
fn examples_for(program: &Program, step: usize, position: usize, judge: &dyn Judge) -> Vec<Arc<str>> {
    let Some(member) = program.steps[step].member() else { return Vec::new() };
    let mut texts = Vec::new();
    for example in judge.knowledge().1.examples(member, position) {
        if let Literal::Text(text) = example
            && LENGTHS.contains(&text.len())
            && text.chars().all(|letter| letter.is_ascii_graphic() || letter == ' ')
        {
            texts.push(Arc::clone(text));
        }
    }
    texts.sort_by_key(|text| text.len());
    texts
}

fn signs_of(text: &str) -> BTreeSet<char> {
    text.chars().filter(|sign| !sign.is_alphanumeric()).collect()
}

/// Runs of letters and digits, and each other character by itself.
fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|letter: char| !letter.is_alphanumeric()).unwrap_or(rest.len());
        let (token, after) = rest.split_at(word.max(first.len_utf8()));
        tokens.push(token);
        rest = after;
    }
    tokens
}

/// `valid` with one change each, the likeliest slips first: the end is lost, a word is wrong, a token is lost, or there is one too
/// many. What is put in comes from `riddle`.
fn spoilt(valid: &str, riddle: &str) -> Vec<String> {
    let own = tokens(valid);
    let with = |start: usize, end: usize, piece: &str| own[..start].concat() + piece + &own[end..].concat();
    let mut pieces = vec!["x"];
    for piece in tokens(riddle).into_iter().chain([riddle]) {
        if !pieces.contains(&piece) && (pieces.len() <= MAX_PIECES || piece == riddle) {
            pieces.push(piece);
        }
    }
    // What is put in among other signs is hard to pick out.
    if signs_of(valid).into_iter().any(|sign| sign != '.' && !riddle.contains(sign)) {
        pieces.clear();
    }
    let is_word = |token: &str| token.chars().all(char::is_alphanumeric);
    let mut texts = Vec::new();
    texts.extend((1..own.len()).rev().map(|end| own[..end].concat()).filter(|start| !start.ends_with(['.', ' '])));
    for piece in &pieces {
        let alike = (0..own.len()).rev().filter(|at| is_word(own[*at]) && is_word(piece));
        texts.extend(alike.map(|at| with(at, at + 1, piece)));
    }
    texts.extend((0..own.len()).rev().map(|at| with(at, at + 1, "")));
    for piece in &pieces {
        texts.extend((0..=own.len()).rev().map(|at| with(at, at, piece)));
        texts.extend((0..own.len()).rev().map(|at| with(at, at + 1, piece)));
    }
    // Shrinking has left only the signs that matter. A text without them would fire the throw for another reason.
    texts.retain(|text| text != valid && text.len() >= 2 && signs_of(text).is_superset(&signs_of(riddle)));
    texts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_valid_text_is_spoilt_in_one_place() {
        let cases = [
            ("1.2.3", "0.0", "1.2"),
            ("1.2.3", "1.5n", "1.x.3"),
            ("1.2.3-beta", "3-+", "1.2.3-beta+"),
            ("{\"a\":1}", "{", "{\"a\":1"),
        ];
        for (valid, riddle, expected) in cases {
            let texts = spoilt(valid, riddle);
            assert!(texts.contains(&expected.to_owned()) && !texts.contains(&valid.to_owned()), "{expected}");
        }
        assert!(spoilt("5#3", "?").is_empty());
    }

    #[test]
    fn the_tokens_of_any_text_make_it_up_again() {
        let mut rng = fastrand::Rng::with_seed(0);
        for _ in 0..500 {
            let text: String = (0..rng.usize(..12))
                .filter_map(|_| rng.choice("a1 .{\u{e9}\u{20ac}".chars().collect::<Vec<_>>()))
                .collect();
            assert_eq!(tokens(&text).concat(), text);
            assert!(tokens(&text).iter().all(|token| !token.is_empty()));
        }
    }
}
