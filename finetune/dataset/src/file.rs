//! A data set on disk.

use crate::published;
use crate::row::{Origin, Row, SCHEMA, Split};
use serde::{Deserialize, Serialize};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use throwline_core::{Error, Result};
use throwline_host::files::write_atomically;

const MAX_FILE_BYTES: u64 = 2 << 30;
const MAX_ROW_BYTES: usize = 4 << 20;

/// Other tools' rows have further keys, which are passed over.
#[derive(Deserialize)]
struct Stored {
    schema: Option<u32>,
    system: Option<String>,
    instruction: String,
    output: String,
    project: Option<String>,
    revision: Option<String>,
    licence: Option<String>,
    origin: Option<Origin>,
    throw: Option<String>,
    test: Option<String>,
    named: Option<bool>,
    repair: Option<bool>,
    split: Option<Split>,
}

#[derive(Serialize)]
struct Versioned<'a> {
    schema: u32,
    #[serde(flatten)]
    row: &'a Row,
}

pub fn write(path: &Path, rows: &[Row]) -> Result<()> {
    let mut bytes = Vec::new();
    for row in rows {
        serde_json::to_writer(&mut bytes, &Versioned { schema: SCHEMA, row })
            .map_err(|cause| Error::io("write", path, &cause.into()))?;
        bytes.push(b'\n');
    }
    write_atomically(path, &bytes)
}

/// Never gives no row. Blank lines are passed over.
pub fn read(path: &Path) -> Result<Vec<Row>> {
    let name = path.display();
    let unreadable = |cause: std::io::Error| {
        Error::Input(format!("cannot read {name}: {cause}; name a file that `throwline dataset` wrote"))
    };
    let file = std::fs::File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > MAX_FILE_BYTES {
        return Err(Error::Input(format!("{name} is larger than {} GiB; train on a part of it", MAX_FILE_BYTES >> 30)));
    }
    let (mut reader, mut rows) = (BufReader::new(file.take(MAX_FILE_BYTES)), Vec::new());
    for line in 1.. {
        let mut bytes = Vec::new();
        if reader.by_ref().take(MAX_ROW_BYTES as u64 + 1).read_until(b'\n', &mut bytes).map_err(unreadable)? == 0 {
            break;
        }
        let row = parse(&bytes, line).map_err(|why| Error::Input(format!("{name}, line {line}: {why}")))?;
        rows.extend(row);
    }
    if rows.is_empty() {
        return Err(Error::Input(format!("{name} has no rows; make some with `throwline dataset`")));
    }
    Ok(rows)
}

fn parse(bytes: &[u8], line: usize) -> std::result::Result<Option<Row>, String> {
    const LAYOUT: &str = "each line must be one JSON object with the texts \"instruction\" and \"output\"";
    if bytes.len() > MAX_ROW_BYTES {
        return Err(format!("it is longer than {} MiB; {LAYOUT}", MAX_ROW_BYTES >> 20));
    }
    let text = str::from_utf8(bytes).map_err(|_| "it is not UTF-8; save the file as UTF-8".to_owned())?;
    let text = text.trim_start_matches('\u{feff}').trim();
    if text.is_empty() {
        return Ok(None);
    } else if !text.starts_with('{') {
        return Err(format!("it is no JSON object; {LAYOUT}"));
    }
    let stored: Stored = serde_json::from_str(text)
        .map_err(|cause| format!("{}; {LAYOUT}", cause.to_string().replace(" at line 1 column", " at column")))?;
    if let Some(schema) = stored.schema.filter(|schema| *schema > SCHEMA) {
        return Err(format!("its schema is {schema}, and this release reads {SCHEMA}; upgrade throwline"));
    }
    let (system, instruction, output) = match published::messages(&stored.instruction) {
        Some((system, user)) if stored.schema.is_none() => (system, user, published::answer(&stored.output)),
        _ => (stored.system.as_deref().unwrap_or_default(), stored.instruction.as_str(), stored.output.as_str()),
    };
    if let Some((key, _)) =
        [("instruction", instruction), ("output", output)].iter().find(|(_, text)| text.trim().is_empty())
    {
        return Err(format!("\"{key}\" is empty; fill it or remove the line"));
    }
    Ok(Some(Row {
        line,
        system: system.to_owned(),
        instruction: instruction.to_owned(),
        output: output.to_owned(),
        project: stored.project,
        revision: stored.revision,
        licence: stored.licence,
        origin: stored.origin,
        throw: stored.throw,
        test: stored.test,
        named: stored.named.unwrap_or_default(),
        repair: stored.repair.unwrap_or_default(),
        split: stored.split,
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_bytes(bytes: impl AsRef<[u8]>) -> Result<Vec<Row>> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), bytes).unwrap();
        read(file.path())
    }

    #[test]
    fn any_text_comes_back_as_it_was_written() {
        let pieces = ["[INST]", "[/INST]", "<s>", "</s>", "\n", "\r", "\"", "\\", "é", "\u{2028}", " ", "\0"];
        let mut random = fastrand::Rng::with_seed(7);
        let mut text = || (0..6).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
        let rows: Vec<Row> = (1..=300)
            .map(|line| Row {
                line,
                system: text(),
                instruction: format!("[INST]{}[/INST]", text()),
                output: format!("x{}", text()),
                origin: Some(Origin::Generated),
                split: Some(Split::Valid),
                named: line % 2 == 0,
                ..Row::default()
            })
            .collect();
        let folder = tempfile::tempdir().unwrap();
        write(&folder.path().join("a"), &rows).unwrap();
        assert_eq!(read(&folder.path().join("a")).unwrap(), rows);
    }

    #[test]
    fn a_published_row_loses_its_chat_template() {
        let rows = read_bytes(concat!(
            "\u{feff}",
            r#"{"id": "e-1", "instruction": "<s>[INST] <<SYS>>\nBe brief.\n<</SYS>>\n\nTest f. [/INST]", "output": "f();</s>"}"#,
            "\r\n\r\n",
            r#"{"instruction": "Test g.", "output": "g();"}"#
        ))
        .unwrap();
        let read: Vec<_> = rows.iter().map(|row| (row.line, &*row.system, &*row.instruction, &*row.output)).collect();
        assert_eq!(read, [(1, "Be brief.", "Test f.", "f();"), (3, "", "Test g.", "g();")]);
    }

    #[test]
    fn a_malformed_row_is_named_by_its_line() {
        let long = format!("{{{}", " ".repeat(MAX_ROW_BYTES));
        let nested = format!("{{\"output\": {}", "[".repeat(100_000));
        for (row, why) in [
            (&br#"{"instruction": "a"}"#[..], "missing field `output`"),
            (br#"{"instruction": "a", "output": 1}"#, "expected a string"),
            (br#"{"instruction": "a", "output": " "}"#, "\"output\" is empty"),
            (br#"{"schema": 2, "instruction": "a", "output": "b"}"#, "upgrade throwline"),
            (br#"{"instruction": "a", "output": "b", "split": "x"}"#, "`train`"),
            (br#"{"instruction": "a", "#, "EOF"),
            (b"[1]", "no JSON object"),
            (b"\xff\xfe{\0", "not UTF-8"),
            (long.as_bytes(), "longer than 4 MiB"),
            (nested.as_bytes(), "expected a string"),
        ] {
            let error = read_bytes([br#"{"instruction": "a", "output": "b"}"#, &b"\n"[..], row].concat()).unwrap_err();
            assert!(matches!(&error, Error::Input(text) if text.contains("line 2: ") && text.contains(why)), "{error}");
        }
        assert!(read_bytes("\n").unwrap_err().to_string().contains("no rows"));
    }
}
