//! The bytes that each token stands for.

use std::collections::HashMap;
use tokenizers::Tokenizer;

pub struct Vocabulary {
    /// Empty for a token that is not text.
    spellings: Vec<Box<[u8]>>,
}

impl Vocabulary {
    /// Has `size` tokens, as the network does. Those in `not_text`, and any that `tokenizer` lacks, are not text.
    pub fn new(tokenizer: &Tokenizer, size: usize, not_text: &[u32]) -> Self {
        let decoder = serde_json::to_string(&tokenizer.get_decoder()).unwrap_or_default();
        let alphabet = decoder.contains("ByteLevel").then(byte_level_alphabet);
        let added = tokenizer.get_added_tokens_decoder();
        let spell = |id: u32| {
            let token = tokenizer.id_to_token(id).unwrap_or_default();
            match &alphabet {
                Some(_) if added.contains_key(&id) => token.into_bytes(),
                Some(alphabet) => token.chars().filter_map(|letter| alphabet.get(&letter).copied()).collect(),
                None => spell_piece(&token),
            }
        };
        let mut spellings: Vec<Box<[u8]>> = (0..size as u32).map(|id| spell(id).into()).collect();
        for &id in not_text {
            if let Some(spelling) = spellings.get_mut(id as usize) {
                *spelling = Box::default();
            }
        }
        Self { spellings }
    }

    /// For a model without a tokenizer: every token is text, so none ends a reply.
    pub fn of_size(size: usize) -> Self {
        Self { spellings: vec![b"x".as_slice().into(); size] }
    }

    pub fn size(&self) -> usize {
        self.spellings.len()
    }

    /// Empty for a control token, which ends a reply.
    pub fn spelling(&self, token: u32) -> &[u8] {
        &self.spellings[token as usize]
    }

    /// The tokens with which a reply that must begin with `owed` can go on: those that start with
    /// it, and the one that leaves only its last blank, which tokenizers attach to the next word.
    pub fn continuations(&self, owed: &[u8]) -> Vec<u32> {
        let unblanked = owed.strip_suffix(b" ").or(owed.strip_suffix(b"\t")).filter(|rest| !rest.is_empty());
        let fits = |spelling: &[u8]| spelling.starts_with(owed) || Some(spelling) == unblanked;
        (0..self.size() as u32).filter(|&token| fits(self.spelling(token))).collect()
    }
}

/// GPT-2 writes printable bytes as themselves and numbers the others from U+0100.
pub fn byte_level_alphabet() -> HashMap<char, u8> {
    let (printable, others): (Vec<u8>, Vec<u8>) =
        (0..=255).partition(|byte| matches!(byte, 33..=126 | 161..=172 | 174..));
    printable.into_iter().map(|byte| (char::from(byte), byte)).chain(('\u{100}'..).zip(others)).collect()
}

/// SentencePiece writes a space as `▁` and a raw byte as `<0x0A>`.
fn spell_piece(token: &str) -> Vec<u8> {
    let digits = token.strip_prefix("<0x").and_then(|rest| rest.strip_suffix('>'));
    match digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
        Some(byte) => vec![byte],
        None => token.replace('▁', " ").into_bytes(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn continuations_cover_what_is_owed_or_leave_one_blank() {
        let spellings = ["", "\n", "\n ", "\n  ", "\n   ", " x", "."].map(|text| text.as_bytes().into()).to_vec();
        let vocabulary = Vocabulary { spellings };
        assert_eq!(vocabulary.continuations(b"\n  "), [2, 3, 4]);
        assert_eq!(vocabulary.continuations(b" "), [5]);
    }

    #[test]
    fn pieces_spell_spaces_and_raw_bytes() {
        assert_eq!(spell_piece("▁▁if"), b"  if");
        assert_eq!(spell_piece("<0xE2>"), [0xE2]);
    }
}
