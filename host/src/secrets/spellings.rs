//! The ways in which a program may write a secret down, and a search for them and for pieces of them.

use super::forms::looks_random;
use super::variables::{Kind, SHORTEST_CREDENTIAL, Secret};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use std::collections::HashMap;
use std::ops::Range;

/// A search starts from so many bytes that a text shares with a spelling.
const ANCHOR: usize = SHORTEST_CREDENTIAL;
const ANCHOR_HASH_BITS: u32 = 20;
/// A piece of a secret gives it away from this length on, even if the piece is made of words.
const LONG_PIECE: usize = 12;
/// The same for a piece that is no word.
const SHORT_PIECE: usize = 8;
/// The same for a piece that is all of a recorded value, or with which a value that was cut short ends.
const LONE_PIECE: usize = 5;
/// A piece with fewer different characters, such as a row of zeros, gives nothing away.
const LEAST_VARIETY: usize = 5;

struct Spelling {
    /// In lower case.
    bytes: Vec<u8>,
    kind: Kind,
    /// How many characters stand for one of the secret's, rounded up. It is 1 for the secret itself.
    stretch: usize,
}

/// A place where a text has a secret, or enough of one.
pub(super) struct Sighting {
    pub place: Range<usize>,
    pub kind: Kind,
}

pub(super) struct Spellings {
    all: Vec<Spelling>,
    /// Where each anchor occurs: the position of a spelling in `all`, and an offset in it.
    anchors: HashMap<u32, Vec<(usize, usize)>>,
    /// By an anchor's hash. It spares nearly every byte of a text the map.
    may_be_anchor: Vec<bool>,
}

impl Default for Spellings {
    fn default() -> Self {
        Self { all: Vec::new(), anchors: HashMap::new(), may_be_anchor: vec![false; 1 << ANCHOR_HASH_BITS] }
    }
}

fn anchor_at(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

fn hash(anchor: u32) -> usize {
    (anchor.wrapping_mul(0x9e37_79b1) >> (u32::BITS - ANCHOR_HASH_BITS)) as usize
}

impl Spellings {
    pub fn add(&mut self, secret: &Secret) {
        for (text, stretch) in spellings_of(secret) {
            let bytes = text.to_ascii_lowercase().into_bytes();
            if bytes.len() < ANCHOR {
                continue;
            }
            let last_start = if counts_in_pieces(secret.kind) { bytes.len() - ANCHOR } else { 0 };
            for offset in 0..=last_start {
                let anchor = anchor_at(&bytes, offset);
                self.may_be_anchor[hash(anchor)] = true;
                self.anchors.entry(anchor).or_default().push((self.all.len(), offset));
            }
            self.all.push(Spelling { bytes, kind: secret.kind, stretch });
        }
    }

    /// `is_value` says that the text is a recorded value, in which less counts.
    pub fn find(&self, text: &str, is_value: bool) -> Vec<Sighting> {
        let (lowered, mut sightings) = (text.as_bytes().to_ascii_lowercase(), Vec::new());
        for start in 0..lowered.len().saturating_sub(ANCHOR - 1) {
            let anchor = anchor_at(&lowered, start);
            if !self.may_be_anchor[hash(anchor)] {
                continue;
            }
            for &(number, offset) in self.anchors.get(&anchor).into_iter().flatten() {
                let spelling = &self.all[number];
                let was_seen_earlier = start > 0 && offset > 0 && lowered[start - 1] == spelling.bytes[offset - 1];
                if was_seen_earlier {
                    continue;
                }
                let length = lowered[start..].iter().zip(&spelling.bytes[offset..]).take_while(|(a, b)| a == b).count();
                let place = text.floor_char_boundary(start)..text.ceil_char_boundary(start + length);
                let counts = if length == spelling.bytes.len() {
                    spelling.counts_whole(text, &place, is_value)
                } else {
                    let is_lone = place.end == text.len() && (start == 0 || offset == 0);
                    spelling.counts_piece(&text[place.clone()], is_value && is_lone)
                };
                if counts {
                    sightings.push(Sighting { place, kind: spelling.kind });
                }
            }
        }
        sightings
    }
}

impl Spelling {
    /// A short secret does not count in the middle of a longer word.
    fn counts_whole(&self, text: &str, place: &Range<usize>, is_value: bool) -> bool {
        let is_in_word = text[..place.start].ends_with(char::is_alphanumeric)
            || text[place.end..].starts_with(char::is_alphanumeric);
        match self.kind {
            Kind::Word => is_value && !is_in_word,
            _ => place.len() >= SHORT_PIECE || !is_in_word,
        }
    }

    fn counts_piece(&self, piece: &str, is_lone: bool) -> bool {
        let is_long_enough = if self.stretch > 1 {
            piece.len() >= SHORT_PIECE * self.stretch
        } else {
            let has_hump =
                piece.as_bytes().windows(2).any(|two| two[0].is_ascii_lowercase() && two[1].is_ascii_uppercase());
            piece.len() >= LONG_PIECE
                || (piece.len() >= SHORT_PIECE && (has_hump || looks_random(piece)))
                || (piece.len() >= LONE_PIECE && is_lone)
        };
        counts_in_pieces(self.kind) && is_long_enough && variety(piece) >= LEAST_VARIETY
    }
}

fn counts_in_pieces(kind: Kind) -> bool {
    matches!(kind, Kind::Credential | Kind::Random)
}

fn variety(piece: &str) -> usize {
    let mut bytes = piece.as_bytes().to_vec();
    bytes.sort_unstable();
    bytes.dedup();
    bytes.len()
}

/// Each with its `stretch`.
fn spellings_of(secret: &Secret) -> Vec<(String, usize)> {
    let text = &secret.text;
    let mut spellings = vec![(text.clone(), 1)];
    for escaped in escapes_of(text) {
        if spellings.iter().all(|(known, _)| *known != escaped) {
            spellings.push((escaped, 1));
        }
    }
    // The encodings of a short text are in other data by chance.
    if !counts_in_pieces(secret.kind) || text.len() < SHORT_PIECE {
        return spellings;
    }
    let joined = |separator: &str, spell: fn(u8) -> String| text.bytes().map(spell).collect::<Vec<_>>().join(separator);
    spellings.push((joined("", |byte| format!("{byte:02x}")), 2));
    // As `Arrays.toString` and Java source have a byte[] and a char[].
    spellings.push((joined(", ", |byte| (byte as i8).to_string()), 5));
    spellings.push((joined(", ", |byte| char::from(byte).to_string()), 3));
    spellings.push((joined("', '", |byte| char::from(byte).to_string()), 5));
    // In Base64 of "user:secret", the secret may begin at any byte of a group of three.
    for skipped in 0..3 {
        let bytes = &text.as_bytes()[skipped..];
        let groups = &bytes[..bytes.len() - bytes.len() % 3];
        let (standard, for_urls) = (STANDARD_NO_PAD.encode(groups), URL_SAFE_NO_PAD.encode(groups));
        if for_urls != standard {
            spellings.push((for_urls, 2));
        }
        spellings.push((standard, 2));
    }
    spellings
}

/// As JSON, Java source and a URL have it.
fn escapes_of(text: &str) -> [String; 3] {
    let quoted = serde_json::Value::from(text).to_string();
    let json = quoted[1..quoted.len() - 1].to_owned();
    let mut java = String::new();
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => java.push(byte.into()),
            _ => java.push_str(&format!("\\u{unit:04x}")),
        }
    }
    [json, java, crate::files::percent_encoded(text).replace('/', "%2F")]
}
