//! Finite spaces of values, and the ways to combine them.
//!
//! A space is a function from a position to a value. So nothing is built before it is asked for, the order is stable,
//! and a space of 10^20 values can be sampled and split as cheaply as one of ten.
//!
//! ```
//! use throwline_astgen::space::Space;
//!
//! let sizes = Space::literal(0).chain(Space::of([2, 3]));
//! let indexes = sizes.dependent(|size| Space::of(0..size).map(move |index| (size, index)));
//! assert_eq!(Vec::from_iter(indexes.values()), [(2, 0), (2, 1), (3, 0), (3, 1), (3, 2)]);
//!
//! let pairs = Space::of([1, 2]).product(Space::of([1, 2])).filter(|(a, b)| a != b);
//! assert_eq!(Vec::from_iter(pairs.values()), [(1, 2), (2, 1)]);
//! ```

use std::rc::Rc;

const TOO_LARGE: &str = "a space has at most 2^128 positions";

/// A clone is the same space, and chooses independently of it.
pub struct Space<T> {
    size: u128,
    at: Rc<dyn Fn(u128) -> Option<T>>,
}

impl<T> Clone for Space<T> {
    fn clone(&self) -> Self {
        Self { size: self.size, at: Rc::clone(&self.at) }
    }
}

impl<T: 'static> Space<T> {
    /// Just this value.
    pub fn literal(value: T) -> Self
    where
        T: Clone,
    {
        Self::of([value])
    }

    /// Each of these values.
    pub fn of(values: impl IntoIterator<Item = T>) -> Self
    where
        T: Clone,
    {
        let values = Vec::from_iter(values);
        Self { size: values.len() as u128, at: Rc::new(move |at| values.get(at as usize).cloned()) }
    }

    /// The values of each space in turn.
    pub fn chain_all(spaces: impl IntoIterator<Item = Self>) -> Self {
        let (spaces, mut starts, mut size) = (Vec::from_iter(spaces), Vec::new(), 0u128);
        for space in &spaces {
            starts.push(size);
            size = size.checked_add(space.size).expect(TOO_LARGE);
        }
        let at = move |at: u128| {
            let part = starts.partition_point(|start| *start <= at) - 1;
            spaces[part].get(at - starts[part])
        };
        Self { size, at: Rc::new(at) }
    }

    /// Its own values, then those of `next`.
    pub fn chain(self, next: Self) -> Self {
        Self::chain_all([self, next])
    }

    /// Every pair. The second value varies faster.
    pub fn product<U: 'static>(self, other: Space<U>) -> Space<(T, U)> {
        let size = self.size.checked_mul(other.size).expect(TOO_LARGE);
        Space { size, at: Rc::new(move |at| Some((self.get(at / other.size)?, other.get(at % other.size)?))) }
    }

    /// For each of its values, the space that `next` makes of it. This one is walked at once, so keep it small.
    pub fn dependent<U: 'static>(self, next: impl Fn(T) -> Space<U>) -> Space<U> {
        Space::chain_all(self.values().map(next))
    }

    /// Leaves a gap in place of each other value, so that no position moves.
    pub fn filter(self, is_kept: impl Fn(&T) -> bool + 'static) -> Self {
        Self { size: self.size, at: Rc::new(move |at| self.get(at).filter(&is_kept)) }
    }

    /// Each value, changed.
    pub fn map<U>(self, change: impl Fn(T) -> U + 'static) -> Space<U> {
        Space { size: self.size, at: Rc::new(move |at| self.get(at).map(&change)) }
    }

    /// The number of positions, with the gaps.
    pub fn size(&self) -> u128 {
        self.size
    }

    /// `None` for a gap, and past the end.
    pub fn get(&self, position: u128) -> Option<T> {
        if position < self.size { (self.at)(position) } else { None }
    }

    /// All its values, in order.
    pub fn values(&self) -> impl Iterator<Item = T> + use<T> {
        self.walk(Walk::default()).map(|(_, value)| value)
    }

    /// The values that `walk` visits, each with its position.
    pub fn walk(&self, walk: Walk) -> impl Iterator<Item = (u128, T)> + use<T> {
        let (space, size) = (self.clone(), self.size);
        let steps = (walk.shard as u128..size).step_by(walk.shards.max(1));
        let positions = steps.map(move |step| walk.seed.map_or(step, |seed| shuffled(step, size, seed)));
        positions.filter_map(move |position| Some((position, space.get(position)?)))
    }
}

/// An order in which to visit a space. The shards of one order visit each position exactly once between them.
#[derive(Debug, Clone, Copy, Default)]
pub struct Walk {
    /// With one, the order is shuffled, and so its start is a uniform sample.
    pub seed: Option<u64>,
    /// Counted from 0.
    pub shard: usize,
    pub shards: usize,
}

/// A permutation of `0..size` that needs no memory: a Feistel network, applied until it lands within the range.
fn shuffled(mut position: u128, size: u128, seed: u64) -> u128 {
    let half = (u128::BITS - (size - 1).leading_zeros()).div_ceil(2).max(1);
    let mask = (1u128 << half) - 1;
    loop {
        let (mut left, mut right) = (position >> half, position & mask);
        for round in 0..6 {
            (left, right) = (right, left ^ (u128::from(mixed(right as u64 ^ mixed(mixed(seed) ^ round))) & mask));
        }
        position = left << half | right;
        if position < size {
            return position;
        }
    }
}

/// SplitMix64. It is written out so that no library's release can change what a seed means.
fn mixed(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

#[cfg(test)]
mod tests {
    use super::*;
    use fastrand::Rng;

    /// A random space, beside the list of what it must hold.
    fn random(source: &mut Rng, depth: usize) -> (Space<u64>, Vec<u64>) {
        if depth == 0 {
            let values: Vec<u64> = (0..source.usize(..4)).map(|_| source.u64(..100)).collect();
            return (Space::of(values.clone()), values);
        }
        let ((a, xs), (b, ys)) = (random(source, depth - 1), random(source, depth - 1));
        let pairs = xs.iter().flat_map(|x| ys.iter().map(move |y| x * 3 + y));
        match source.u8(..4) {
            0 => (a.chain(b), [xs, ys].concat()),
            1 => (a.product(b).map(|(x, y)| x * 3 + y), pairs.collect()),
            2 => (a.dependent(|x| b.clone().map(move |y| x * 3 + y)), pairs.collect()),
            _ => (a.filter(|x| x % 3 > 0), xs.into_iter().filter(|x| x % 3 > 0).collect()),
        }
    }

    #[test]
    fn combinators_agree_with_lists_and_shards_cover_a_space_once() {
        let mut source = Rng::with_seed(1);
        for _ in 0..500 {
            let (space, expected) = random(&mut source, 3);
            assert_eq!(Vec::from_iter(space.values()), expected);

            let (seed, shards) = (source.bool().then(|| source.u64(..)), source.usize(1..5));
            let mut visited: Vec<_> = (0..shards).flat_map(|shard| space.walk(Walk { seed, shard, shards })).collect();
            visited.sort();
            assert_eq!(visited, Vec::from_iter(space.walk(Walk::default())));
        }
    }

    #[test]
    fn a_huge_space_is_sampled_evenly_and_by_its_seed() {
        let digit = Space::of(0..10u8);
        let space = (0..37).fold(digit.clone(), |first, _| first.product(digit.clone()).map(|(first, _)| first));
        let sample = |seed| Vec::from_iter(space.walk(Walk { seed: Some(seed), ..Walk::default() }).take(2000));

        let (drawn, mut counts) = (sample(1), [0; 20]);
        for (position, first_digit) in &drawn {
            counts[usize::from(*first_digit)] += 1;
            counts[10 + (position % 10) as usize] += 1;
        }

        assert!(counts.iter().all(|count| (150..250).contains(count)), "{counts:?}");
        assert_eq!(drawn, sample(1));
        assert_ne!(drawn, sample(2));
    }
}
