//! Work that is spread over the machine's cores, with results in the order of its items.

use std::sync::{Mutex, PoisonError};
use throwline_core::{Error, Result};

/// Method bodies are trees, and walking them recurses.
pub const STACK_BYTES: usize = 256 << 20;

/// Each of `workers` is the state of one thread, which takes the next item when it is free.
pub fn map<W: Send, T: Send, R: Send>(
    workers: impl IntoIterator<Item = W>,
    items: Vec<T>,
    work: impl Fn(&mut W, T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let count = items.len();
    let waiting = Mutex::new(items.into_iter().enumerate());
    let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).next();
    let serve = |mut worker: W| -> Result<Vec<(usize, R)>> {
        std::iter::from_fn(next).map(|(at, item)| Ok((at, work(&mut worker, item)?))).collect()
    };
    let failed = || Error::Environment("a thread of throwline failed; please report the message above".into());
    std::thread::scope(|scope| {
        let spawn =
            |worker: W| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || serve(worker));
        let threads: Vec<_> = workers.into_iter().take(count).map(spawn).collect();
        let mut results = Vec::new();
        for thread in threads {
            results.extend(thread.map_err(|_| failed())?.join().map_err(|_| failed())??);
        }
        results.sort_by_key(|(at, _)| *at);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    })
}
