//! ExLi's two rounds. Recorded candidates come cheapest first, and all are named by their positions.

use super::candidates::Candidate;
use std::collections::BTreeSet;

/// What any test costs a reader, besides its values.
const TEST_COST: usize = 200;

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Rounds {
    /// Those that add to the coverage of the target or its context.
    pub by_coverage: Vec<usize>,
    /// Few that kill every mutant which any candidate kills.
    pub kept: Vec<usize>,
}

pub(super) fn kills(candidates: &[Candidate], chosen: impl IntoIterator<Item = usize>) -> u32 {
    chosen.into_iter().fold(0, |kills, at| kills | candidates[at].kills)
}

pub(super) fn by_coverage(candidates: &[Candidate], usable: impl Iterator<Item = usize>) -> Vec<usize> {
    let (mut covered, mut kept) = (BTreeSet::<&i32>::new(), Vec::new());
    for at in usable {
        let before = covered.len();
        covered.extend(&candidates[at].coverage);
        if kept.is_empty() || covered.len() > before {
            kept.push(at);
        }
    }
    kept
}

/// Without the `banned` ones. A target of which no mutant dies keeps the first round's tests.
pub(super) fn reduce(candidates: &[Candidate], banned: &BTreeSet<usize>) -> Rounds {
    let usable: Vec<usize> = (0..candidates.len()).filter(|at| !banned.contains(at)).collect();
    let first = by_coverage(candidates, usable.iter().copied());
    let all = kills(candidates, usable.iter().copied());
    if all == 0 {
        return Rounds { kept: first.clone(), by_coverage: first };
    }
    let added = greedy(candidates, &usable, all & !kills(candidates, first.iter().copied()));
    let mut kept = greedy(candidates, &[first.clone(), added].concat(), all);
    // Later choices may have made an earlier one needless.
    kept.sort_unstable();
    for at in kept.clone().into_iter().rev() {
        if kills(candidates, kept.iter().copied().filter(|other| *other != at)) == all {
            kept.retain(|other| *other != at);
        }
    }
    Rounds { by_coverage: first, kept }
}

/// Takes the most kills for the cost, until the mutants that are `alive` are dead.
fn greedy(candidates: &[Candidate], among: &[usize], mut alive: u32) -> Vec<usize> {
    let mut chosen = Vec::new();
    loop {
        let gain = |at: &usize| (candidates[*at].kills & alive).count_ones() as usize;
        let price = |at: &usize| 1000 * (candidates[*at].cost + TEST_COST) / gain(at);
        let Some(best) = among.iter().copied().filter(|at| gain(at) > 0).min_by_key(price) else { return chosen };
        alive &= !candidates[best].kills;
        chosen.push(best);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_round_loses_no_coverage_and_the_second_no_kill_and_keeps_nothing_needless() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..2000 {
            let (count, mutants) = (random.usize(1..30), [0, 0xff, 0xff_ffff][random.usize(..3)]);
            let candidate = |cost| Candidate {
                case: Default::default(),
                coverage: (0..random.usize(..4)).map(|_| random.i32(-5..5)).collect(),
                cost,
                kills: random.u32(..) & random.u32(..) & random.u32(..) & mutants,
                lacks: None,
            };
            let candidates: Vec<Candidate> = (0..count).map(candidate).collect();
            let Rounds { by_coverage, kept } = reduce(&candidates, &BTreeSet::from([1]));

            let usable: Vec<usize> = (0..count).filter(|at| *at != 1).collect();
            let coverage =
                |chosen: &[usize]| chosen.iter().flat_map(|at| &candidates[*at].coverage).collect::<BTreeSet<_>>();
            assert_eq!(coverage(&by_coverage), coverage(&usable));
            let all = kills(&candidates, usable);
            assert!(!kept.is_empty() && !kept.contains(&1) && kills(&candidates, kept.clone()) == all);
            let is_needed = |at: &usize| kills(&candidates, kept.iter().copied().filter(|other| other != at)) != all;
            assert!(if all == 0 { kept == by_coverage } else { kept.iter().all(is_needed) });
        }
    }
}
