//! Names a project's licence, so that whoever shares a data set or an adapter can tell what it is made of.

use std::io::Read;
use std::path::Path;

/// A licence is named near its start. What follows may be the licences of bundled parts.
const BYTES_READ: u64 = 2048;
/// Each SPDX identifier with the phrases that mark its text. The first that fits counts.
const KNOWN: [(&str, &[&str]); 10] = [
    ("Apache-2.0", &["apache license", "version 2.0"]),
    ("MIT", &["permission is hereby granted, free of charge", "permission notice shall be included"]),
    ("BSD-3-Clause", &["redistribution and use in source and binary forms", "endorse or promote"]),
    ("BSD-2-Clause", &["redistribution and use in source and binary forms"]),
    ("EPL-2.0", &["eclipse public license - v 2.0"]),
    ("EPL-1.0", &["eclipse public license - v 1.0"]),
    ("MPL-2.0", &["mozilla public license version 2.0"]),
    ("CC0-1.0", &["cc0 1.0 universal"]),
    ("Unlicense", &["free and unencumbered software released into the public domain"]),
    ("ISC", &["permission to use, copy, modify, and/or distribute", "appear in all copies"]),
];

/// An SPDX identifier, else `see FILE`; `None` if `folder` has no licence file.
pub fn licence_in(folder: &Path) -> Option<String> {
    let is_licence =
        |name: &String| ["license", "licence", "copying"].iter().any(|start| name.to_lowercase().starts_with(start));
    let entries = folder.read_dir().ok()?.flatten().filter(|entry| entry.path().is_file());
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok()).filter(is_licence);
    let name = names.min_by_key(|name| (name.len(), name.clone()))?;
    let mut start = Vec::new();
    std::fs::File::open(folder.join(&name)).ok()?.take(BYTES_READ).read_to_end(&mut start).ok()?;
    let text = String::from_utf8_lossy(&start).to_lowercase();
    let text = text.split_whitespace().filter(|word| *word != "*").collect::<Vec<_>>().join(" ");
    let known = KNOWN.iter().find(|(_, phrases)| phrases.iter().all(|phrase| text.contains(phrase)));
    Some(known.map_or_else(|| format!("see {name}"), |(id, _)| (*id).to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_known_text_is_named_and_any_other_is_pointed_to() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(licence_in(folder.path()), None);
        std::fs::write(folder.path().join("Licence.md"), "Ask us first.").unwrap();
        assert_eq!(licence_in(folder.path()).unwrap(), "see Licence.md");
        std::fs::write(folder.path().join("LICENSE"), "  Apache\r\n License\n Version 2.0").unwrap();
        assert_eq!(licence_in(folder.path()).unwrap(), "Apache-2.0");
    }
}
