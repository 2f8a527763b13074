//! The order of a project's work: single requests first, then what can wait.

use crate::lock;
use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

const MAX_WAITING: usize = 64;
/// A sweep takes a step at least this often, however many requests there are.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

pub trait Task {
    /// It gives way to the others.
    fn can_wait(&self) -> bool;
    /// Its client has left.
    fn is_abandoned(&self) -> bool;
}

struct Waiting<T> {
    tasks: VecDeque<T>,
    is_on_urgent: bool,
}

pub struct Queue<T> {
    waiting: Mutex<Waiting<T>>,
    changed: Condvar,
}

impl<T: Task> Waiting<T> {
    fn urgent(&self) -> usize {
        usize::from(self.is_on_urgent)
            + self.tasks.iter().filter(|task| !task.can_wait() && !task.is_abandoned()).count()
    }
}

impl<T: Task> Queue<T> {
    pub fn new() -> Self {
        Self { waiting: Mutex::new(Waiting { tasks: VecDeque::new(), is_on_urgent: false }), changed: Condvar::new() }
    }

    /// Returns whether there was room.
    pub fn push(&self, task: T) -> bool {
        let mut waiting = lock(&self.waiting);
        waiting.tasks.retain(|task| !task.is_abandoned());
        let has_room = task.can_wait() || waiting.urgent() < MAX_WAITING;
        if has_room {
            waiting.tasks.push_back(task);
        }
        self.changed.notify_all();
        has_room
    }

    /// Ends the task in hand and takes the next, if there is one.
    pub fn next(&self) -> Option<T> {
        let mut waiting = lock(&self.waiting);
        waiting.tasks.retain(|task| !task.is_abandoned());
        let first_urgent = waiting.tasks.iter().position(|task| !task.can_wait());
        waiting.is_on_urgent = first_urgent.is_some();
        self.changed.notify_all();
        waiting.tasks.remove(first_urgent.unwrap_or(0))
    }

    pub fn wait_for_task(&self) {
        drop(self.changed.wait_while(lock(&self.waiting), |waiting| waiting.tasks.is_empty()));
    }

    /// The single requests that wait or are being answered.
    pub fn urgent(&self) -> usize {
        lock(&self.waiting).urgent()
    }

    /// Waits while there are any.
    pub fn give_way(&self) {
        let waited =
            self.changed.wait_timeout_while(lock(&self.waiting), LONGEST_PAUSE, |waiting| waiting.urgent() > 0);
        drop(waited.unwrap_or_else(PoisonError::into_inner));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::Cell;

    impl Task for (usize, &Cell<bool>) {
        fn can_wait(&self) -> bool {
            self.0 == 0
        }

        fn is_abandoned(&self) -> bool {
            self.1.get()
        }
    }

    #[test]
    fn urgent_tasks_go_first_and_those_whose_clients_left_make_room() {
        let (queue, stays, leaves) = (Queue::new(), Cell::new(false), Cell::new(false));
        assert!(queue.push((0, &stays)) && queue.push((1, &stays)));
        assert!((1..MAX_WAITING).all(|_| queue.push((2, &leaves))));
        assert!(!queue.push((3, &stays)));
        leaves.set(true);
        assert!(queue.push((4, &stays)));
        assert_eq!(std::iter::from_fn(|| queue.next()).map(|task| task.0).collect::<Vec<_>>(), [1, 4, 0]);
        assert_eq!(queue.urgent(), 0);
    }
}
