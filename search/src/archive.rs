//! The programs that came nearest to each node. A search takes its parents from the nodes that are
//! nearest to its throw.

use crate::catalog::ClassId;
use crate::goal::Goal;
use crate::mocks::Collaboration;
use crate::program::{Program, Step};
use crate::values::chance;
use fastrand::Rng;
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;
use throwline_core::index::ThrowId;
use throwline_core::literal::Literal;
use throwline_jvm::{Gain, ProgramRun};

/// Programs that are as near as the best, so that a search can drift across a plateau.
const EQUALS_PER_NODE: usize = 24;
const EQUALS_PER_SHAPE: usize = 4;
/// How much larger than the best they may be.
const SIZE_SLACK: usize = 100;

/// How a run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Ending {
    Returned,
    AtThrow(ThrowId),
    NullDereference,
    /// Most often, the code changed a collection that cannot be changed.
    Unsupported,
    OtherFailure,
}

impl Ending {
    /// Like [`Self::of`], but a handler's throw counts, and not the failure that it wraps.
    pub fn of_outermost(run: &ProgramRun) -> Self {
        run.thrown.iter().find_map(|cause| cause.sites.last()).map_or(Self::of(run), |site| Self::AtThrow(*site))
    }

    pub fn of(run: &ProgramRun) -> Self {
        let Some(cause) = run.thrown.last() else { return Self::Returned };
        match (cause.sites.first(), cause.exception.classes.first().map(String::as_str)) {
            (Some(site), _) => Self::AtThrow(*site),
            (None, Some("java.lang.NullPointerException")) => Self::NullDereference,
            (None, Some("java.lang.UnsupportedOperationException")) => Self::Unsupported,
            (None, _) => Self::OtherFailure,
        }
    }
}

#[derive(Clone)]
pub struct Specimen {
    pub program: Arc<Program>,
    /// See [`Program::hides_inputs`].
    pub hides_inputs: bool,
    pub ending: Ending,
    /// What its mocks were asked.
    pub calls: Arc<[Collaboration]>,
    /// The two sides of the comparison that kept it from the node.
    pub compared: Option<(Literal, Literal)>,
    /// Values that its run gave the JDK to compare or look up, each with one that would have changed the result.
    pub compared_in_jdk: Arc<[(Literal, Literal)]>,
    /// Texts of its run, each with a regular expression that was applied to it.
    pub matched: Arc<[(Literal, Literal)]>,
}

impl Specimen {
    /// Equal for programs that end alike, in the same call and with the same classes. The smallest program that gets to a
    /// node is often one that can go no further, so a node keeps some of each shape.
    fn shape(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.ending.hash(&mut hasher);
        self.program.steps.last().and_then(Step::member).hash(&mut hasher);
        let made: BTreeSet<ClassId> = self.program.steps.iter().filter_map(|step| step.made).collect();
        made.hash(&mut hasher);
        for (.., literal) in self.program.literals() {
            if let Literal::Class(name) = literal {
                name.hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}

struct Niche {
    distance: u32,
    size: usize,
    /// The smallest comes first. Each has its shape beside it.
    specimens: Vec<(u64, Specimen)>,
}

impl Niche {
    fn add_equal(&mut self, specimen: Specimen, size: usize, rng: &mut Rng) {
        let shape = specimen.shape();
        if size < self.size {
            self.size = size;
            self.specimens.insert(0, (shape, specimen));
        } else if size <= self.size + SIZE_SLACK {
            self.specimens.push((shape, specimen));
        }
        let alike: Vec<usize> = (1..self.specimens.len()).filter(|at| self.specimens[*at].0 == shape).collect();
        if alike.len() > EQUALS_PER_SHAPE {
            self.specimens.remove(alike[rng.usize(..alike.len())]);
        } else if self.specimens.len() > EQUALS_PER_NODE {
            self.specimens.remove(rng.usize(1..self.specimens.len()));
        }
    }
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
            Some(niche) if niche.distance == *distance => niche.add_equal(specimen, size, rng),
            niche => {
                *niche = Some(Niche { distance: *distance, size, specimens: vec![(specimen.shape(), specimen)] });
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
        self.0[node].as_ref().is_some_and(|niche| !niche.specimens[0].1.hides_inputs)
    }

    pub fn parent(&self, frontier: &[usize], rng: &mut Rng) -> Option<&Specimen> {
        let last = frontier.len().checked_sub(1)?;
        let rank =
            if chance(rng, 15) { rng.usize(..=last) } else { (0..last).find(|_| chance(rng, 30)).unwrap_or(last) };
        let specimens = &self.0[frontier[rank]].as_ref()?.specimens;
        // The smallest is the likeliest to be changed in the place that matters.
        Some(&specimens[if chance(rng, 25) { 0 } else { rng.usize(..specimens.len()) }].1)
    }

    /// A program that got to one of `nodes`.
    pub fn any_of(&self, nodes: &Range<usize>, rng: &mut Rng) -> Option<&Program> {
        let mut drawn =
            (0..8).take_while(|_| !nodes.is_empty()).filter_map(|_| self.0[rng.usize(nodes.clone())].as_ref());
        Some(&drawn.find(|niche| niche.distance == 0)?.specimens.first()?.1.program)
    }

    pub fn smallest(&self, node: usize) -> Option<&Program> {
        Some(&self.0[node].as_ref()?.specimens.first()?.1.program)
    }
}
