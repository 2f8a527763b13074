//! `astgen generate`.

use crate::generators::Generator;
use crate::lab::Lab;
use crate::supply::{Selection, Supply, Yield};
use serde::Serialize;
use std::path::{Path, PathBuf};
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};

#[derive(Debug, Serialize)]
pub struct Exported {
    pub schema: u32,
    pub generator: &'static str,
    pub out: PathBuf,
    #[serde(flatten)]
    pub tally: Yield,
}

/// A program's folder is named by its position, so runs and shards can share `out`.
pub fn export(generator: &Generator, selection: Selection, out: &Path, progress: &dyn Progress) -> Result<Exported> {
    let mut lab = Lab::prepare(progress)?;
    let mut supply = Supply::new(generator, selection, &lab)?;
    make_folder(out)?;
    let digits = (generator.trees)().size().to_string().len();
    progress.start(&format!("Generating {}", generator.name), selection.limit.map(|limit| limit as u64), Unit::Items);
    while let batch @ [_, ..] = &supply.batch(&mut lab)?[..] {
        for (position, program) in batch {
            program.write(&out.join(format!("{}-{position:0digits$}", generator.name)))?;
        }
        progress.advance(batch.len() as u64);
    }
    Ok(Exported { schema: 1, generator: generator.name, out: out.into(), tally: supply.tally })
}

pub fn make_folder(out: &Path) -> Result<()> {
    std::fs::create_dir_all(out).map_err(|cause| {
        Error::Input(format!("cannot make the folder {}: {cause}; choose another --out", out.display()))
    })
}
