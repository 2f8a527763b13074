//! Guesses how a reply goes on, from where its last tokens stood before. Tests mostly copy from their prompt.

/// By the number of tokens that match, how likely the next is to be right too. Estimates, which bear on speed alone.
const CHANCES: [f32; 9] = [0.0, 0.3, 0.45, 0.55, 0.62, 0.68, 0.72, 0.75, 0.82];
pub const LONGEST_MATCH: usize = CHANCES.len() - 1;
const LONGEST_GUESS: usize = 12;
/// A guess this likely is worth a cheap row, and one this likely is worth any.
const WORTH_A_CHEAP_ROW: f32 = 0.2;
const WORTH_ANY_ROW: f32 = 0.7;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Guess {
    pub matched: usize,
    pub tokens: Vec<u32>,
}

impl Guess {
    /// What followed the longest match of `history`'s end in `texts`; of equal matches, the last.
    pub fn new<'a>(history: &[u32], texts: impl Iterator<Item = &'a [u32]>) -> Self {
        let (mut matched, mut following): (usize, &[u32]) = (0, &[]);
        for text in texts {
            for end in 1..text.len() {
                let pairs = text[..end].iter().rev().zip(history.iter().rev()).take(LONGEST_MATCH);
                let length = pairs.take_while(|(a, b)| a == b).count();
                if length >= matched.max(1) {
                    (matched, following) = (length, &text[end..]);
                }
            }
        }
        Self { matched, tokens: following.iter().take(LONGEST_GUESS).copied().collect() }
    }

    /// For each token, the chance that it and all before it are right.
    fn chances(&self) -> impl Iterator<Item = f32> {
        (self.matched..).take(self.tokens.len()).scan(1.0, |chance, matched| {
            *chance *= CHANCES[matched.min(LONGEST_MATCH)];
            Some(*chance)
        })
    }
}

/// Cuts each guess to the tokens that are worth a row, when a pass has `spare` cheap rows.
pub fn ration(guesses: &mut [Guess], spare: usize) {
    let mut rows: Vec<(f32, usize)> =
        guesses.iter().enumerate().flat_map(|(at, guess)| guess.chances().map(move |chance| (chance, at))).collect();
    rows.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut lengths = vec![0; guesses.len()];
    for (rank, (chance, at)) in rows.into_iter().enumerate() {
        lengths[at] += usize::from(chance >= if rank < spare { WORTH_A_CHEAP_ROW } else { WORTH_ANY_ROW });
    }
    for (guess, length) in guesses.iter_mut().zip(lengths) {
        guess.tokens.truncate(length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_match_wins_and_then_the_last() {
        let guess = |history: &[u32], texts: &[&[u32]]| Guess::new(history, texts.iter().copied()).tokens;
        assert_eq!(guess(&[1, 2], &[&[1, 2, 7], &[9, 2, 8]]), [7]);
        assert_eq!(guess(&[1, 2], &[&[1, 2, 7], &[1, 2, 8, 9]]), [8, 9]);
        assert_eq!(guess(&[5, 1, 2], &[&[5, 1, 2]]), [0; 0]);
    }

    #[test]
    fn spare_rows_go_to_the_likeliest_tokens() {
        let lengths = |spare| {
            let mut guesses = [1, LONGEST_MATCH].map(|matched| Guess { matched, tokens: vec![0; LONGEST_GUESS] });
            ration(&mut guesses, spare);
            guesses.map(|guess| guess.tokens.len())
        };
        assert_eq!(lengths(3), [0, 3]);
        assert_eq!(lengths(100)[0], 1);
    }
}
