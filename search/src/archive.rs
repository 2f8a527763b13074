//! The programs that came nearest to each node. A search takes its parents from the nodes that are
//! nearest to its throw.

use crate::goal::Goal;
use crate::mocks::Collaboration;
use crate::program::Program;
use crate::values::chance;
use fastrand::Rng;
use std::ops::Range;
use std::sync::Arc;
use throwline_core::literal::Literal;
use throwline_jvm::Gain;

/// Programs that are as near as the best, so that a search can drift across a plateau.
const EQUALS_PER_NODE: usize = 8;
/// How much larger than the best they may be.
const SIZE_SLACK: usize = 100;

#[derive(Clone)]
pub struct Specimen {
    pub program: Arc<Program>,
    /// See [`Program::hides_inputs`].
    pub hides_inputs: bool,
    /// What its mocks were asked.
    pub calls: Arc<[Collaboration]>,
    /// The two sides of the comparison that kept it from the node.
    pub compared: Option<(Literal, Literal)>,
    /// Values that its run gave the JDK to compare or look up, each with one that would have changed the result.
    pub compared_in_jdk: Arc<[(Literal, Literal)]>,
    /// Texts of its run, each with a regular expression that was applied to it.
    pub matched: Arc<[(Literal, Literal)]>,
}

struct Niche {
    distance: u32,
    size: usize,
    /// The smallest comes first.
    specimens: Vec<Specimen>,
}

pub struct Archive(Vec<Option<Niche>>);

impl Archive {
    pub fn new(nodes: usize) -> Self {
        Self((0..nodes).map(|_| None).collect())
    }

    /// Returns whether the program came nearer to the node than any before.
    pub fn add(&mut self, run: &Specimen, size: usize, Gain(node, distance, operands): &Gain, rng: &mut Rng) -> bool {
        let operand = |at: usize| Literal::from_token(operands.get(at)?.as_deref()?);
        let specimen = Specimen { compared: operand(0).zip(operand(1)), ..run.clone() };
        match &mut self.0[*node] {
            Some(niche) if niche.distance < *distance => {}
            Some(niche) if niche.distance == *distance => {
                if size < niche.size {
                    niche.size = size;
                    niche.specimens.insert(0, specimen);
                } else if size <= niche.size + SIZE_SLACK {
                    niche.specimens.push(specimen);
                }
                if niche.specimens.len() > EQUALS_PER_NODE {
                    niche.specimens.remove(rng.usize(1..niche.specimens.len()));
                }
            }
            niche => {
                *niche = Some(Niche { distance: *distance, size, specimens: vec![specimen] });
                return true;
            }
        }
        false
    }

    /// The nodes on the way to the throw that some program has met, nearest first.
    pub fn frontier<'a>(&'a self, goal: &'a Goal) -> impl Iterator<Item = usize> {
        goal.near.iter().copied().filter(|node| self.0[*node].is_some())
    }

    /// Whether the node's programs spell their inputs out, so that a mutation can change them.
    pub fn is_open_to_change(&self, node: usize) -> bool {
        self.0[node].as_ref().is_some_and(|niche| !niche.specimens[0].hides_inputs)
    }

    pub fn parent(&self, frontier: &[usize], rng: &mut Rng) -> Option<&Specimen> {
        let last = frontier.len().checked_sub(1)?;
        let rank =
            if chance(rng, 15) { rng.usize(..=last) } else { (0..last).find(|_| chance(rng, 30)).unwrap_or(last) };
        let specimens = &self.0[frontier[rank]].as_ref()?.specimens;
        specimens.get(rng.usize(..specimens.len()))
    }

    /// A program that got to one of `nodes`.
    pub fn any_of(&self, nodes: &Range<usize>, rng: &mut Rng) -> Option<&Program> {
        let mut drawn =
            (0..8).take_while(|_| !nodes.is_empty()).filter_map(|_| self.0[rng.usize(nodes.clone())].as_ref());
        Some(&drawn.find(|niche| niche.distance == 0)?.specimens.first()?.program)
    }

    pub fn smallest(&self, node: usize) -> Option<&Program> {
        Some(&self.0[node].as_ref()?.specimens.first()?.program)
    }
}
