//! The change to a literal that a comparison asks for.

use super::{MAX_LENGTH, chance, is_digit, pick, units, with_units};
use fastrand::Rng;
use throwline_core::literal::Literal;

/// How a text or a byte array may hold a number.
#[derive(Clone, Copy)]
enum Encoding {
    Digits,
    /// As one character or byte.
    Unit,
    LittleEndian(usize),
    BigEndian(usize),
    /// In the low half of a byte whose high half is a tag.
    LowBits,
}

const IN_TEXT: [Encoding; 2] = [Encoding::Digits, Encoding::Unit];
const IN_BYTES: [Encoding; 9] = [
    Encoding::Digits,
    Encoding::Unit,
    Encoding::LittleEndian(2),
    Encoding::LittleEndian(4),
    Encoding::LittleEndian(8),
    Encoding::BigEndian(2),
    Encoding::BigEndian(4),
    Encoding::BigEndian(8),
    Encoding::LowBits,
];

/// `literal` with `wanted` in a place where it holds `seen`: the two sides of a comparison that went
/// the wrong way. A number may be held as itself, in one of the [`Encoding`]s or as a length.
pub fn steered(literal: &Literal, seen: &Literal, wanted: &Literal, rng: &mut Rng) -> Option<Literal> {
    if matches!(wanted, Literal::Null | Literal::Class(_)) {
        return if literal == seen { Some(wanted.clone()) } else { None };
    }
    let (Some(seen), Some(wanted)) = (seen.as_integer(), wanted.as_integer()) else {
        let (units, old) = (units(literal)?, units(seen)?);
        let at = *pick(&places_of(&old, &units), rng)?;
        return Some(with_units(literal, &[&units[..at], &self::units(wanted)?, &units[at + old.len()..]].concat()));
    };
    with_other_number(literal, seen, reached_or_passed(seen, wanted, rng), rng)
}

/// `literal` changed in one of the ways by which the code might take the number `wanted` from it, and not `seen`.
pub fn with_other_number(literal: &Literal, seen: i64, wanted: i64, rng: &mut Rng) -> Option<Literal> {
    if let Literal::Primitive(ty, _) = literal {
        let shifted = literal.as_integer()?.wrapping_add(wanted.wrapping_sub(seen));
        let is_worth_a_try = literal.as_integer() == Some(seen) || chance(rng, 25);
        return if is_worth_a_try { Some(Literal::number(ty, shifted)) } else { None };
    }
    let mut units = units(literal)?;
    let is_binary = matches!(literal, Literal::Bytes(_));
    if !chance(rng, if seen == units.len() as i64 { 50 } else { 10 }) {
        let mut encodings = if is_binary { IN_BYTES.to_vec() } else { IN_TEXT.to_vec() };
        rng.shuffle(&mut encodings);
        for encoding in encodings {
            if let Some(changed) = with_number(&units, encoding, (seen, wanted), is_binary, rng) {
                return Some(with_units(literal, &changed));
            }
        }
    }
    let length = (units.len() as i64).checked_add(wanted.checked_sub(seen)?)?;
    units.resize(usize::try_from(length).ok().filter(|length| *length <= MAX_LENGTH)?, *units.last().unwrap_or(&97));
    Some(with_units(literal, &units))
}

/// The comparison's operator is not known. For `==` and `<=` the number has to get to its limit, and for `<` past it.
fn reached_or_passed(seen: i64, limit: i64, rng: &mut Rng) -> i64 {
    let step = if seen == limit {
        if rng.bool() { 1 } else { -1 }
    } else if chance(rng, 60) {
        0
    } else if seen < limit {
        1
    } else {
        -1
    };
    limit.wrapping_add(step)
}

/// `None` unless `units` hold the first number in that encoding.
fn with_number(
    units: &[u32],
    encoding: Encoding,
    (seen, wanted): (i64, i64),
    is_binary: bool,
    rng: &mut Rng,
) -> Option<Vec<u32>> {
    let encoded = |number: i64| -> Vec<u32> {
        let bytes = |count: usize| number.to_le_bytes().into_iter().take(count).map(u32::from);
        match encoding {
            Encoding::Digits => number.to_string().chars().map(u32::from).collect(),
            Encoding::LittleEndian(count) => bytes(count).collect(),
            Encoding::BigEndian(count) => bytes(count).rev().collect(),
            Encoding::Unit | Encoding::LowBits => vec![number as u32 & if is_binary { 0xff } else { 0xffff }],
        }
    };
    if let Encoding::LowBits = encoding {
        let holds_it = |at: &usize| units[*at] > 0xf && i64::from(units[*at] & 0xf) == seen;
        let at = *pick(&(0..units.len()).filter(holds_it).collect::<Vec<_>>(), rng)?;
        let low = u32::try_from(wanted).ok().filter(|low| *low <= 0xf)?;
        return Some([&units[..at], &[units[at] & 0xf0 | low], &units[at + 1..]].concat());
    }
    let old = encoded(seen);
    let mut places = places_of(&old, units);
    if let Encoding::Digits = encoding {
        // A few digits of a longer number are seldom what was compared.
        let has_digit = |at: usize| units.get(at).copied().is_some_and(is_digit);
        let is_whole = |at: &usize| !has_digit(at + old.len()) && !at.checked_sub(1).is_some_and(has_digit);
        if places.iter().any(is_whole) {
            places.retain(is_whole);
        }
    }
    let at = *pick(&places, rng)?;
    Some([&units[..at], &encoded(wanted), &units[at + old.len()..]].concat())
}

fn places_of(part: &[u32], units: &[u32]) -> Vec<usize> {
    (0..=units.len()).filter(|at| units[*at..].starts_with(part)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use throwline_core::java::Type;

    #[test]
    fn a_comparison_is_met_in_each_form() {
        let (int, text) = (|value| Literal::number(&Type::Int, value), |text: &str| Literal::Text(text.into()));
        let long = |value| Literal::number(&Type::Long, value);
        let bytes = |bytes: &[u8]| Literal::Bytes(bytes.into());
        let cases = [
            (int(3), int(3), int(4711), int(4711)),
            (text("a,b"), int(44), int(59), text("a;b")),
            (text("n=12"), int(12), int(300), text("n=300")),
            (text("<old/>"), text("old"), text("new"), text("<new/>")),
            (text("key"), text("key"), Literal::Null, Literal::Null),
            (text("[7,\"x17\"]"), int(7), int(127), text("[128,\"x17\"]")),
            (bytes(&[0x93, 0x81]), int(1), int(1), bytes(&[0x93, 0x82])),
            (bytes(&[0xd3, 0, 0, 0, 0, 0, 0, 0]), long(0xd3 << 56), long(-1), bytes(&[0xff; 8])),
            (text("xy"), int(2), int(4), text("xyyy")),
            (bytes(&[9, 1, 2, 0, 0]), int(0x201), int(0x0403_4b50), bytes(&[9, 0x50, 0x4b, 3, 4])),
        ];
        let mut rng = Rng::with_seed(1);
        for (literal, seen, wanted, expected) in cases {
            assert!(
                (0..200).any(|_| steered(&literal, &seen, &wanted, &mut rng).as_ref() == Some(&expected)),
                "{expected:?}"
            );
        }
    }
}
