//! A winner whose run draws random numbers may lose now and then, as a random key unpads one block in 256. A test is
//! repeated too seldom to show that, but a program is cheap.

use crate::state::SearchState;
use crate::win::Win;
use std::time::{Duration, Instant};
use throwline_core::Result;
use throwline_core::index::ThrowId;
use throwline_jvm::RunOptions;

const REPEATS: usize = 5000;
const REPEATS_PER_BATCH: usize = 50;
/// To make a pair of keys takes a tenth of a second.
const TIME_LIMIT: Duration = Duration::from_secs(3);

pub(super) fn always_wins(win: &Win, id: ThrowId, state: &mut SearchState) -> Result<bool> {
    if !win.has_drawn {
        return Ok(true);
    }
    let start = Instant::now();
    for _ in 0..REPEATS / REPEATS_PER_BATCH {
        if start.elapsed() > TIME_LIMIT {
            break;
        }
        // What one run leaves in static fields must not make the next one lose.
        let (count, reload) = if win.leaves_traces { (1, true) } else { (REPEATS_PER_BATCH, false) };
        let runs = state.run(vec![win.program.clone(); count], RunOptions { reload, ..RunOptions::default() })?;
        if runs.iter().any(|(_, run)| !run.is_skipped && run.thrown.iter().all(|cause| !cause.sites.contains(&id))) {
            return Ok(false);
        }
    }
    Ok(true)
}
