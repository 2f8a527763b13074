//! A source file as both bytes and text.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use throwline_core::{Error, Result};

/// Text to put at a byte offset of the decoded text.
pub type Insertion = (usize, String);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SourceText {
    bytes: Vec<u8>,
    text: String,
    charset: Charset,
}

/// `encoding_rs` follows the web, where these two names mean windows-1252 and several others mean a superset.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Charset {
    Ascii,
    Latin1,
    Exact(&'static Encoding),
    /// Java's charset may lack characters that this encoding has.
    Within(&'static Encoding),
}

impl SourceText {
    /// Bytes that are not valid in the charset read as U+FFFD, and edits keep them.
    pub fn decode(bytes: Vec<u8>, java_charset: &str) -> Result<SourceText> {
        let charset = Charset::named(java_charset, &bytes).ok_or_else(|| {
            Error::Environment(format!(
                "throwline cannot read the source encoding {java_charset:?}; convert the sources to UTF-8"
            ))
        })?;
        Ok(SourceText { text: charset.decode(&bytes), bytes, charset })
    }

    /// What an editor would save of `text` in the place of this file; `None` if the charset cannot hold it.
    pub fn encode(&self, text: &str) -> Option<Vec<u8>> {
        Some(self.charset.encode(text)).filter(|bytes| self.charset.decode(bytes) == text)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// `java` with a `\uXXXX` escape for each character that the charset may lack. `witness` is a text in the
    /// same charset, and so shows characters that it has.
    pub fn escape(&self, java: &str, witness: &str) -> String {
        let mut escaped = String::new();
        for c in java.chars() {
            if self.charset.has(c, witness) {
                escaped.push(c);
            } else {
                escaped.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
            }
        }
        escaped
    }

    /// The source with escaped texts inserted. Those at one offset keep their order.
    pub fn with(&self, mut insertions: Vec<Insertion>) -> Result<SourceText> {
        insertions.sort_by_key(|(at, _)| *at);
        let (mut bytes, mut text) = (self.bytes.clone(), self.text.clone());
        for (at, inserted) in insertions.iter().rev() {
            let byte = self.byte_offset(*at);
            bytes.splice(byte..byte, self.charset.encode(inserted));
            text.insert_str(*at, inserted);
        }
        if self.charset.decode(&bytes) != text {
            return Err(Error::Environment(
                "an insertion would change how the file's bytes are read; convert the sources to UTF-8".into(),
            ));
        }
        Ok(SourceText { bytes, text, charset: self.charset })
    }

    /// `cuts` are in order, and apart.
    pub fn without(&self, cuts: &[std::ops::Range<usize>]) -> SourceText {
        let (mut bytes, mut text) = (self.bytes.clone(), self.text.clone());
        for cut in cuts.iter().rev() {
            bytes.drain(self.byte_offset(cut.start)..self.byte_offset(cut.end));
            text.drain(cut.clone());
        }
        SourceText { bytes, text, charset: self.charset }
    }

    fn byte_offset(&self, text_offset: usize) -> usize {
        let (Charset::Exact(encoding) | Charset::Within(encoding)) = self.charset else {
            return self.text[..text_offset].chars().count();
        };
        if self.text.as_bytes() == self.bytes {
            return text_offset;
        }
        let mut decoder = encoding.new_decoder_without_bom_handling();
        let (mut decoded, mut buffer) = (0, [0; 32]);
        for (at, byte) in self.bytes.iter().enumerate() {
            let before = decoded;
            decoded += decoder.decode_to_utf8(&[*byte], &mut buffer, false).2;
            // A malformed sequence is only given up at the next byte, which then yields two characters.
            if before == text_offset || decoded > text_offset {
                return at;
            }
        }
        self.bytes.len()
    }
}

impl Charset {
    fn named(java_name: &str, bytes: &[u8]) -> Option<Charset> {
        let name = java_name.trim().to_ascii_lowercase();
        let label = match name.replace(['-', '_'], "").as_str() {
            "usascii" | "ascii" | "ansix3.41968" => return Some(Charset::Ascii),
            "iso88591" | "88591" | "latin1" | "l1" | "cp819" => return Some(Charset::Latin1),
            "utf16" if bytes.starts_with(&[0xff, 0xfe]) => "utf-16le",
            "utf16" => "utf-16be",
            "xwindows949" | "ms949" => "euc-kr",
            "xmswin936" | "ms936" => "gbk",
            "xwindows950" | "ms950" => "big5",
            "xwindows874" | "ms874" => "windows-874",
            "xmacroman" | "macroman" => "macintosh",
            _ => &name,
        };
        let lookup = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
        let encoding = lookup(label).or_else(|| lookup(&label.replace('_', "-")))?;
        let is_same_table =
            encoding.is_single_byte() && (encoding.name().eq_ignore_ascii_case(label) || label.starts_with("cp125"));
        let is_exact = is_same_table || [UTF_8, UTF_16BE, UTF_16LE].contains(&encoding);
        Some(if is_exact { Charset::Exact(encoding) } else { Charset::Within(encoding) })
    }

    fn decode(self, bytes: &[u8]) -> String {
        match self {
            Charset::Ascii => bytes.iter().map(|&b| if b.is_ascii() { b.into() } else { '\u{fffd}' }).collect(),
            Charset::Latin1 => bytes.iter().copied().map(char::from).collect(),
            Charset::Exact(encoding) | Charset::Within(encoding) => {
                encoding.decode_without_bom_handling(bytes).0.into()
            }
        }
    }

    fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Charset::Ascii | Charset::Latin1 => text.chars().map(|c| u8::try_from(c).unwrap_or(b'?')).collect(),
            Charset::Exact(encoding) if encoding == UTF_16BE => {
                text.encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            Charset::Exact(encoding) if encoding == UTF_16LE => {
                text.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            Charset::Exact(encoding) | Charset::Within(encoding) => encoding.encode(text).0.into(),
        }
    }

    fn has(self, c: char, witness: &str) -> bool {
        let survives = || self.decode(&self.encode(&c.to_string())).chars().eq([c]);
        match self {
            _ if c.is_ascii() => true,
            Charset::Ascii => false,
            Charset::Latin1 => survives(),
            // The web fills the gaps of windows-125x with control characters; Java does not.
            Charset::Exact(_) => !c.is_control() && survives(),
            Charset::Within(_) => witness.contains(c) && survives(),
        }
    }
}
