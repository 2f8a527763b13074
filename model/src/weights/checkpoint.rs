//! Tensors in safetensors or GGUF files, read a few rows at a time.

use crate::config::TensorSpec;
use candle_core::quantized::GgmlDType;
use serde::Deserialize;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use throwline_core::{Error, Result};

/// Where a tensor lies.
#[derive(Debug, Clone)]
pub struct Stored {
    pub file: PathBuf,
    pub offset: u64,
    pub dtype: GgmlDType,
    pub dims: Vec<usize>,
    /// The head size, if the two halves of each head's rows alternate, as in GGUF's Llama.
    pub interleaved_heads: Option<usize>,
}

impl Stored {
    pub fn columns(&self) -> usize {
        self.dims.last().copied().unwrap_or(1)
    }

    /// A vector is one row.
    pub fn rows(&self) -> usize {
        self.dims.iter().rev().skip(1).product()
    }

    fn row_bytes(&self) -> usize {
        self.columns() / self.dtype.block_size() * self.dtype.type_size()
    }

    /// The bytes of `rows`, which must be whole heads, in the order that `transformers` has them.
    pub fn read(&self, rows: Range<usize>) -> Result<Vec<u8>> {
        let row_bytes = self.row_bytes();
        let mut bytes = vec![0; rows.len() * row_bytes];
        let mut read = || -> io::Result<()> {
            let mut file = File::open(&self.file)?;
            file.seek(SeekFrom::Start(self.offset + (rows.start * row_bytes) as u64))?;
            file.read_exact(&mut bytes)
        };
        read().map_err(|cause| Error::io("read", &self.file, &cause))?;
        if let Some(head_size) = self.interleaved_heads {
            for head in bytes.chunks_mut(head_size * row_bytes) {
                let rows = head.chunks(row_bytes);
                let ordered: Vec<&[u8]> = rows.clone().step_by(2).chain(rows.skip(1).step_by(2)).collect();
                let ordered = ordered.concat();
                head.copy_from_slice(&ordered);
            }
        }
        Ok(bytes)
    }

    pub fn read_floats(&self, rows: Range<usize>) -> Result<Vec<f32>> {
        self.decode(self.read(rows)?)
    }

    /// The numbers in the bytes of whole rows.
    pub fn decode(&self, bytes: Vec<u8>) -> Result<Vec<f32>> {
        let count = bytes.len() / self.row_bytes() * self.columns();
        match self.dtype.from_data(bytes.into()).dequantize(count) {
            Ok(candle_core::CpuStorage::F32(floats)) => Ok(floats),
            _ => Err(damaged(&self.file, &format!("its {:?} numbers cannot be decoded", self.dtype))),
        }
    }
}

/// A model's tensors, by the names that `transformers` gives them.
#[derive(Debug, Clone, Default)]
pub struct Checkpoint(pub HashMap<String, Stored>);

impl Checkpoint {
    pub fn from_safetensors(files: &[PathBuf]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Entry {
            dtype: String,
            shape: Vec<usize>,
            data_offsets: [u64; 2],
        }
        let mut tensors = HashMap::new();
        for file in files {
            let header = read_header(file)?;
            let mut entries: HashMap<String, serde_json::Value> =
                serde_json::from_slice(&header).map_err(|cause| damaged(file, &cause.to_string()))?;
            entries.remove("__metadata__");
            for (name, entry) in entries {
                let entry = Entry::deserialize(entry).map_err(|cause| damaged(file, &cause.to_string()))?;
                let dtype = match entry.dtype.as_str() {
                    "F32" => GgmlDType::F32,
                    "F16" => GgmlDType::F16,
                    "BF16" => GgmlDType::BF16,
                    _ => continue,
                };
                let offset = entry.data_offsets[0].saturating_add(8 + header.len() as u64);
                let stored = Stored { file: file.clone(), offset, dtype, dims: entry.shape, interleaved_heads: None };
                tensors.insert(name, stored);
            }
        }
        Ok(Self(tensors))
    }

    /// The tensor for `spec`, once it is known to have that shape and to lie whole in its file.
    pub fn get(&self, spec: &TensorSpec) -> Result<&Stored> {
        let mismatch = |problem: String| {
            Error::Input(format!(
                "the model's weights do not match its configuration: {} {problem}; \
                 use files that were published together, with F32, F16 or BF16 safetensors or as GGUF",
                spec.name
            ))
        };
        let stored = self.0.get(&spec.name).ok_or_else(|| mismatch("is missing".into()))?;
        if stored.dims != spec.dims {
            return Err(mismatch(format!("has the shape {:?}, not {:?}", stored.dims, spec.dims)));
        }
        if !stored.columns().is_multiple_of(stored.dtype.block_size()) {
            return Err(damaged(&stored.file, &format!("the rows of {} are not whole blocks", spec.name)));
        }
        let length = stored.file.metadata().map_err(|cause| Error::io("read", &stored.file, &cause))?.len();
        if stored.offset.saturating_add((stored.rows() * stored.row_bytes()) as u64) > length {
            return Err(damaged(&stored.file, &format!("it ends before {} does", spec.name)));
        }
        Ok(stored)
    }
}

fn read_header(path: &Path) -> Result<Vec<u8>> {
    /// The format's own limit.
    const LONGEST: u64 = 100_000_000;
    let mut file = File::open(path).map_err(|cause| Error::io("read", path, &cause))?;
    let not_safetensors = || damaged(path, "it has no safetensors header");
    let mut length = [0; 8];
    file.read_exact(&mut length).map_err(|_| not_safetensors())?;
    let length = Some(u64::from_le_bytes(length)).filter(|length| *length <= LONGEST).ok_or_else(not_safetensors)?;
    let mut header = vec![0; length as usize];
    file.read_exact(&mut header).map_err(|_| not_safetensors())?;
    Ok(header)
}

/// Names the file behind a link, because in the hub's cache deleting the link is not enough.
pub fn damaged(file: &Path, cause: &str) -> Error {
    let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    Error::Input(format!("{} is damaged or incomplete: {cause}; delete it and download it again", file.display()))
}
