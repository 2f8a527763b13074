//! What a class file names. A cached result is checked with this, which must not cost a JVM's start.

/// The texts of a class file's constant pool: names, descriptors and string literals. Empty if it is damaged.
pub fn constant_texts(class_file: &[u8]) -> Vec<&str> {
    let number = |at: usize| Some(usize::from(u16::from_be_bytes(class_file.get(at..at + 2)?.try_into().ok()?)));
    let read = || {
        let (mut texts, mut at, mut entry) = (Vec::new(), 10, 1);
        while entry < number(8)? {
            // The tags and sizes are those of the JVM specification, section 4.4.
            let (size, entries) = match class_file.get(at)? {
                1 => {
                    let length = number(at + 1)?;
                    texts.extend(str::from_utf8(class_file.get(at + 3..at + 3 + length)?));
                    (2 + length, 1)
                }
                5 | 6 => (8, 2),
                3 | 4 | 9..=12 | 17 | 18 => (4, 1),
                15 => (3, 1),
                7 | 8 | 16 | 19 | 20 => (2, 1),
                _ => return None,
            };
            (at, entry) = (at + 1 + size, entry + entries);
        }
        Some(texts)
    };
    read().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_takes_two_entries_and_a_cut_file_gives_nothing() {
        let file = [
            &b"\xca\xfe\xba\xbe\0\0\0\x34\0\x06"[..],
            b"\x01\0\x03a/B",
            b"\x05\0\0\0\0\0\0\0\x01",
            b"\x07\0\x01",
            b"\x01\0\x01C",
        ]
        .concat();
        assert_eq!(constant_texts(&file), ["a/B", "C"]);
        assert!((0..file.len()).all(|length| constant_texts(&file[..length]).is_empty()));
    }
}
