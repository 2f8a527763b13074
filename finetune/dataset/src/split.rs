//! Keeps the validation rows apart from the training rows, so that their loss says something.

use crate::row::{Row, Split};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use throwline_host::content::of_bytes;

/// Validation gets about one row in so many, and never more than twice that unless it must.
const ROWS_PER_VALID: usize = 20;

/// Keeps the first of the rows that differ in no more than white space. An answer that another project
/// has too is a copy, whatever its prompt. Gives how many went.
pub fn remove_duplicates(rows: &mut Vec<Row>) -> usize {
    let squeezed = |text: &str| of_bytes(text.split_whitespace().collect::<String>().as_bytes());
    let (before, mut seen, mut owners) = (rows.len(), HashSet::new(), BTreeMap::new());
    rows.retain(|row| {
        let answer = squeezed(&row.output);
        *owners.entry(answer.clone()).or_insert_with(|| row.project.clone()) == row.project
            && seen.insert((squeezed(&row.instruction), answer))
    });
    before - rows.len()
}

/// Gives whole projects to validation. The rows of a lone project get no split.
pub fn assign_splits(rows: &mut [Row], seed: u64) {
    let project = |row: &Row| row.project.clone().unwrap_or_default();
    let valid = held_out(rows.iter().map(project), seed);
    if valid.is_empty() {
        return;
    }
    for row in rows {
        row.split = Some(if valid.contains(&project(row)) { Split::Valid } else { Split::Train });
    }
}

/// The rows for training and those for validation: as they say, else by project, else by throw or prompt.
/// Validation gets none only if all rows are about one thing.
pub fn partition(mut rows: Vec<Row>, seed: u64) -> (Vec<Row>, Vec<Row>) {
    let is_valid = |row: &Row| row.split == Some(Split::Valid);
    if rows.iter().all(is_valid) || !rows.iter().any(is_valid) {
        for row in &mut rows {
            row.split = None;
        }
        assign_splits(&mut rows, seed);
    }
    if rows.iter().any(is_valid) {
        return rows.into_iter().partition(|row| !is_valid(row));
    }
    let subject = |row: &Row| row.throw.clone().unwrap_or_else(|| of_bytes(row.instruction.as_bytes()));
    let valid = held_out(rows.iter().map(subject), seed);
    rows.into_iter().partition(|row| !valid.contains(&subject(row)))
}

/// Some groups but never all, given each row's.
fn held_out(groups: impl Iterator<Item = String>, seed: u64) -> BTreeSet<String> {
    let mut sizes: BTreeMap<String, usize> = BTreeMap::new();
    for group in groups {
        *sizes.entry(group).or_default() += 1;
    }
    if sizes.len() < 2 {
        return BTreeSet::new();
    }
    let wanted = sizes.values().sum::<usize>().div_ceil(ROWS_PER_VALID);
    let mut order: Vec<(String, usize)> = sizes.into_iter().collect();
    order.sort_by_cached_key(|(group, _)| of_bytes(format!("{seed} {group}").as_bytes()));
    let (mut chosen, mut taken) = (BTreeSet::new(), 0);
    for (group, size) in &order {
        if taken < wanted && taken + size <= 2 * wanted {
            chosen.insert(group.clone());
            taken += size;
        }
    }
    if chosen.is_empty() {
        chosen.extend(order.into_iter().min_by_key(|(_, size)| *size).map(|(group, _)| group));
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(project: &str, instruction: &str, output: &str) -> Row {
        Row { project: Some(project.into()), instruction: instruction.into(), output: output.into(), ..Row::default() }
    }

    #[test]
    fn copies_go_and_other_prompts_for_an_answer_stay() {
        let mut rows = vec![
            row("a", "p", "f( 1 );"),
            row("a", "p ", "f(1);"),
            row("a", "named p", "f(1);"),
            row("fork", "q", "f(1);"),
            row("fork", "p", "g();"),
        ];
        let kept = [0, 2, 4].map(|at| rows[at].clone());
        assert_eq!((remove_duplicates(&mut rows), rows), (2, kept.to_vec()));
    }

    #[test]
    fn no_project_or_prompt_is_on_both_sides_and_neither_side_is_empty() {
        let mut random = fastrand::Rng::with_seed(3);
        for seed in 0..300 {
            let (projects, count) = (random.usize(1..12), random.usize(2..200));
            let rows: Vec<Row> = (0..count)
                .map(|at| row(&random.usize(..projects).to_string(), &(at % count.div_ceil(2).max(2)).to_string(), "x"))
                .collect();
            let is_lone = rows.iter().all(|row| row.project == rows[0].project);
            let (train, valid) = partition(rows, seed);
            let group = |row: &Row| if is_lone { Some(row.instruction.clone()) } else { row.project.clone() };
            assert!(!valid.is_empty() && valid.len() <= train.len() + 1 && train.len() + valid.len() == count);
            assert!(valid.iter().all(|held| train.iter().all(|row| group(row) != group(held))));
        }
    }

    #[test]
    fn a_file_s_own_split_is_kept() {
        let rows =
            [Split::Valid, Split::Valid, Split::Train].map(|split| Row { split: Some(split), ..row("a", "p", "x") });
        let (train, valid) = partition(rows.to_vec(), 0);
        assert_eq!((train.len(), valid.len()), (1, 2));
    }
}
