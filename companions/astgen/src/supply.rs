//! The distinct programs of a generator that compile.

use crate::generators::Generator;
use crate::lab::{Lab, need};
use crate::program::Program;
use crate::space::Walk;
use serde::Serialize;
use std::collections::HashSet;
use std::time::Instant;
use throwline_core::{Error, Result};

/// A larger space is only taken in part.
const MAX_WITHOUT_LIMIT: u128 = 1_000_000;
const BATCH: usize = 64;

/// Which of a generator's programs to take.
#[derive(Debug, Clone, Copy, Default)]
pub struct Selection {
    pub walk: Walk,
    pub limit: Option<usize>,
}

/// What became of the trees that were looked at.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Yield {
    pub programs: usize,
    pub duplicates: usize,
    pub not_compiling: usize,
    /// For generating and compiling.
    pub seconds: f64,
}

pub struct Supply {
    trees: Box<dyn Iterator<Item = (u128, Program)>>,
    limit: usize,
    seen: HashSet<String>,
    pub tally: Yield,
}

impl Supply {
    pub fn new(generator: &Generator, Selection { walk, limit }: Selection, lab: &Lab) -> Result<Self> {
        need(&lab.jdk, generator.release, generator.name)?;
        let space = (generator.trees)();
        if limit.is_none() && space.size() / walk.shards.max(1) as u128 > MAX_WITHOUT_LIMIT {
            return Err(Error::Input(format!(
                "{} has {} trees; take a sample with --limit N --seed S, or a part with --shard",
                generator.name,
                space.size()
            )));
        }
        let trees = Box::new(space.walk(walk).map(|(position, tree)| (position, Program::of(&tree))));
        Ok(Self { trees, limit: limit.unwrap_or(usize::MAX), seen: HashSet::new(), tally: Yield::default() })
    }

    /// The next few, each with its position in the space. There are none only at the end.
    pub fn batch(&mut self, lab: &mut Lab) -> Result<Vec<(u128, Program)>> {
        let (started, mut kept) = (Instant::now(), Vec::new());
        while kept.is_empty() {
            let mut batch = Vec::from_iter(self.trees.by_ref().take(BATCH.min(self.limit - self.tally.programs)));
            let drawn = batch.len();
            if drawn == 0 {
                break;
            }
            batch.retain(|(_, program)| self.seen.insert(program.key()));
            let compiles = lab.check(&Vec::from_iter(batch.iter().map(|(_, program)| program)))?;
            kept.extend(batch.into_iter().zip(&compiles).filter(|(_, compiles)| **compiles).map(|(entry, _)| entry));
            self.tally.duplicates += drawn - compiles.len();
            self.tally.not_compiling += compiles.len() - kept.len();
        }
        self.tally.programs += kept.len();
        self.tally.seconds += started.elapsed().as_secs_f64();
        Ok(kept)
    }
}
