//! Literals: new ones, and small changes to old ones.

mod closing;
pub mod dates;
pub mod ordinary;
pub mod patterns;
mod steering;

pub use closing::closed;
pub use patterns::matching;
pub use steering::{steered, with_other_number};

use fastrand::Rng;
use std::sync::Arc;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

const MAX_LENGTH: usize = 4096;
const USUAL_NUMBERS: [i64; 12] = [1, 1, 1, 0, 0, -1, -1, 2, 3, 10, 100, 256];
/// The last is the first whole number that a `double` cannot hold.
const EXTREME_NUMBERS: [i64; 7] =
    [i32::MAX as i64, i32::MIN as i64, i64::MAX, i64::MIN, 65_536, 1 << 32, (1 << 53) + 1];
const USUAL_TEXTS: [&str; 12] = ["a", "a", "name", "text", "", "", " ", "1", "-1", "1.5", "true", "a.b"];
/// What formats tend to treat specially.
const FRAGMENTS: [&str; 26] = [
    "\"",
    "'",
    "\\",
    "{",
    "}",
    "[",
    "]",
    "<",
    ">",
    "(",
    ")",
    ",",
    ":",
    ";",
    "/",
    "=",
    "\n",
    " ",
    "-",
    "null",
    "0",
    "1.5",
    "1e99999",
    "99999999999999999999",
    "\u{e9}",
    "\0",
];

/// Constants of the code near a throw.
#[derive(Debug, Clone, Default)]
pub struct Dictionary {
    pub numbers: Vec<i64>,
    pub texts: Vec<Arc<str>>,
}

pub fn pick<'a, T>(items: &'a [T], rng: &mut Rng) -> Option<&'a T> {
    if !items.is_empty() { Some(&items[rng.usize(..items.len())]) } else { None }
}

pub fn pick_weighted<'a, T>(items: &'a [T], rng: &mut Rng, weight: impl Fn(&T) -> f32) -> Option<&'a T> {
    let weights: Vec<f32> = items.iter().map(weight).collect();
    let mut left = rng.f32() * weights.iter().sum::<f32>();
    for (item, weight) in items.iter().zip(weights) {
        if left < weight {
            return Some(item);
        }
        left -= weight;
    }
    None
}

pub fn chance(rng: &mut Rng, percent: u32) -> bool {
    rng.u32(..100) < percent
}

impl Dictionary {
    fn integer(&self, rng: &mut Rng) -> i64 {
        match (rng.u32(..20), pick(&self.numbers, rng)) {
            (0..6, Some(constant)) => constant.wrapping_add([0, 0, 1, -1][rng.usize(..4)]),
            (6, _) => EXTREME_NUMBERS[rng.usize(..EXTREME_NUMBERS.len())],
            (7, _) => rng.i64(-128..256),
            _ => USUAL_NUMBERS[rng.usize(..USUAL_NUMBERS.len())],
        }
    }

    pub fn primitive(&self, ty: &Type, rng: &mut Rng) -> Literal {
        match ty {
            Type::Boolean => Literal::number(ty, rng.i64(0..2)),
            Type::Char if chance(rng, 70) => {
                let letter = match self.fragment(rng).chars().next() {
                    Some(first) if rng.bool() => first,
                    _ => 'a',
                };
                Literal::number(ty, letter as i64)
            }
            Type::Float | Type::Double if chance(rng, 40) => {
                Literal::floating(ty, [0.5, 1.5, f64::NAN, f64::INFINITY, f64::NEG_INFINITY][rng.usize(..5)])
            }
            _ => Literal::number(ty, self.integer(rng)),
        }
    }

    fn fragment(&self, rng: &mut Rng) -> &str {
        let own = match pick(&self.texts, rng) {
            Some(text) if chance(rng, 60) => Some(&**text),
            _ => None,
        };
        let common = FRAGMENTS[rng.usize(..FRAGMENTS.len())];
        own.unwrap_or(common)
    }

    pub fn text(&self, rng: &mut Rng) -> Arc<str> {
        match rng.u32(..10) {
            0..2 => self.fragment(rng).into(),
            2..4 => (0..rng.usize(2..5)).map(|_| self.fragment(rng)).collect::<String>().into(),
            _ => USUAL_TEXTS[rng.usize(..USUAL_TEXTS.len())].into(),
        }
    }

    pub fn bytes(&self, rng: &mut Rng) -> Arc<[u8]> {
        match rng.u32(..4) {
            0 => self.text(rng).as_bytes().into(),
            1 => (0..rng.usize(..12)).map(|_| self.integer(rng) as u8).collect(),
            _ => vec![0; Some(self.integer(rng)).filter(|length| (0..=256).contains(length)).unwrap_or(16) as usize]
                .into(),
        }
    }

    /// `None` for a literal that has no neighbours.
    pub fn changed(&self, literal: &Literal, rng: &mut Rng) -> Option<Literal> {
        if let Literal::Primitive(ty, _) = literal {
            let old = literal.as_integer()?;
            return Some(match rng.u32(..4) {
                _ if *ty == Type::Boolean => Literal::number(ty, 1 - old),
                0 => Literal::number(ty, old.wrapping_add([1, -1, 2, -2, 8, -8][rng.usize(..6)])),
                _ => self.primitive(ty, rng),
            });
        }
        let mut units = units(literal)?;
        for _ in 0..[1, 1, 1, 2, 3][rng.usize(..5)] {
            self.change_units(&mut units, matches!(literal, Literal::Bytes(_)), rng);
        }
        Some(with_units(literal, &units))
    }

    fn change_units(&self, units: &mut Vec<u32>, is_binary: bool, rng: &mut Rng) {
        let at = rng.usize(..=units.len());
        let longest = 1 << rng.u32(..7);
        let span = at..(at + 1 + rng.usize(..longest)).min(units.len());
        let piece: Vec<u32> = if is_binary && chance(rng, 75) {
            vec![if rng.bool() { self.integer(rng) as u8 } else { rng.u8(..) }.into()]
        } else {
            self.fragment(rng).chars().map(u32::from).collect()
        };
        // A count or a tag in a binary format is most often wrong by one.
        if is_binary && at < units.len() && chance(rng, 25) {
            units[at] = (units[at] + if rng.bool() { 1 } else { 0xff }) & 0xff;
            return;
        }
        if !is_binary
            && chance(rng, 10)
            && let Some(number) = pick(&numbers_in(units), rng)
        {
            let extreme = EXTREME_NUMBERS[rng.usize(..EXTREME_NUMBERS.len())].to_string();
            units.splice(number.clone(), extreme.chars().map(u32::from));
            return;
        }
        match rng.u32(..15) {
            0 => units.truncate(at),
            1 | 2 => drop(units.drain(span)),
            3 | 4 => drop(units.splice(at..at, piece)),
            5..8 => drop(units.splice(at..(at + piece.len()).min(units.len()), piece)),
            8 => {
                let (copy, to) = (units[span].to_vec(), rng.usize(..=units.len()));
                units.splice(to..to, copy);
            }
            9 | 10 => drop(units.splice(word_at(units, at), piece)),
            11 => {
                let other = units[word_at(units, rng.usize(..=units.len()))].to_vec();
                units.splice(word_at(units, at), other);
            }
            12 => drop(units.drain(group_at(units, at))),
            13 => {
                let item = bracketed_at(units, at).unwrap_or_else(|| group_at(units, at));
                let mut copy = units[item.clone()].to_vec();
                if !copy.last().is_some_and(|end| [',', '\n'].map(u32::from).contains(end)) {
                    copy.push(u32::from(','));
                }
                units.splice(item.start..item.start, copy);
            }
            _ => *units = self.text(rng).chars().map(u32::from).collect(),
        }
        units.truncate(MAX_LENGTH);
    }
}

/// `text` with `word` in the place of one of its names or numbers.
pub fn with_word(text: &Literal, word: &Literal, rng: &mut Rng) -> Option<Literal> {
    let mut changed = units(text)?;
    changed.splice(word_at(&changed, rng.usize(..=changed.len())), units(word)?);
    Some(with_units(text, &changed))
}

/// The runs of digits.
fn numbers_in(units: &[u32]) -> Vec<std::ops::Range<usize>> {
    let mut numbers: Vec<std::ops::Range<usize>> = Vec::new();
    for at in (0..units.len()).filter(|at| is_digit(units[*at])) {
        match numbers.last_mut() {
            Some(number) if number.end == at => number.end += 1,
            _ => numbers.push(at..at + 1),
        }
    }
    numbers
}

fn is_digit(unit: u32) -> bool {
    char::from_u32(unit).is_some_and(|letter| letter.is_ascii_digit())
}

/// The name or number around a position.
fn word_at(units: &[u32], at: usize) -> std::ops::Range<usize> {
    let is_in_word = |unit: &&u32| char::from_u32(**unit).is_some_and(|c| c.is_alphanumeric() || "._$-".contains(c));
    at - units[..at].iter().rev().take_while(is_in_word).count()..at + units[at..].iter().take_while(is_in_word).count()
}

/// The item of a list, or the line, around a position.
fn group_at(units: &[u32], at: usize) -> std::ops::Range<usize> {
    let is_inside = |unit: &&u32| !char::from_u32(**unit).is_some_and(|c| ",\n{}[]".contains(c));
    let end = at + units[at..].iter().take_while(is_inside).count();
    let ends_item = units.get(end).is_some_and(|unit| [',', '\n'].map(u32::from).contains(unit));
    at - units[..at].iter().rev().take_while(is_inside).count()..end + usize::from(ends_item)
}

/// From the opening bracket at a position to the one that closes it.
fn bracketed_at(units: &[u32], at: usize) -> Option<std::ops::Range<usize>> {
    let mut depth = 0;
    for (offset, unit) in units[at..].iter().enumerate() {
        match char::from_u32(*unit)? {
            '[' | '{' | '(' => depth += 1,
            _ if depth == 0 => return None,
            ']' | '}' | ')' if depth == 1 => return Some(at..at + offset + 1),
            ']' | '}' | ')' => depth -= 1,
            _ => {}
        }
    }
    None
}

pub fn units(literal: &Literal) -> Option<Vec<u32>> {
    match literal {
        Literal::Text(text) | Literal::Chars(text) => Some(text.chars().map(u32::from).collect()),
        Literal::Bytes(bytes) => Some(bytes.iter().map(|byte| u32::from(*byte)).collect()),
        _ => None,
    }
}

/// A literal of the same kind as `like`.
pub fn with_units(like: &Literal, units: &[u32]) -> Literal {
    let text = || units.iter().filter_map(|unit| char::from_u32(*unit)).collect::<String>().into();
    match like {
        Literal::Bytes(_) => Literal::Bytes(units.iter().map(|unit| *unit as u8).collect()),
        Literal::Chars(_) => Literal::Chars(text()),
        _ => Literal::Text(text()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_keep_the_type_and_the_limit() {
        let dictionary = Dictionary { numbers: vec![i64::MAX, -5], texts: vec!["\u{1f600}".into(), "".into()] };
        let mut rng = Rng::with_seed(2);
        let starts =
            [Literal::Text("{\"a\": [1, 2]}".into()), Literal::Bytes([].into()), Literal::number(&Type::Byte, 1)];
        for start in starts {
            let mut literal = start.clone();
            for _ in 0..3000 {
                literal = dictionary.changed(&literal, &mut rng).unwrap();
                let extremes = [i64::MIN, i64::MAX].map(|value| Literal::number(&Type::Long, value));
                literal = steered(&literal, &extremes[0], &extremes[1], &mut rng).unwrap_or(literal);
                assert_eq!(std::mem::discriminant(&literal), std::mem::discriminant(&start));
                assert!(
                    units(&literal)
                        .map_or(literal.as_integer().unwrap_or(0).abs() <= 128, |units| units.len() <= MAX_LENGTH + 32)
                );
            }
        }
    }
}
