//! How fast this process trains, and so how long it still needs.

use std::time::{Duration, Instant};

/// A validated token takes about this share of the time of a trained one.
const VALIDATION_COST: f64 = 0.4;
const BETWEEN_REPORTS: Duration = Duration::from_secs(10);

pub struct Pace {
    /// In trained tokens.
    work_left: f64,
    tokens: f64,
    seconds: f64,
    reported: Option<Instant>,
}

impl Pace {
    pub fn new(to_train: usize, to_validate: usize) -> Self {
        Self {
            work_left: to_train as f64 + VALIDATION_COST * to_validate as f64,
            tokens: 0.0,
            seconds: 0.0,
            reported: None,
        }
    }

    pub fn trained(&mut self, tokens: usize, seconds: f64) {
        self.work_left -= tokens as f64;
        self.tokens += tokens as f64;
        self.seconds += seconds;
    }

    pub fn validated(&mut self, tokens: usize) {
        self.work_left -= VALIDATION_COST * tokens as f64;
    }

    /// The speed and the time left, unless they were given a moment ago.
    pub fn report(&mut self) -> Option<String> {
        if self.reported.is_some_and(|then| then.elapsed() < BETWEEN_REPORTS) {
            return None;
        }
        self.reported = Some(Instant::now());
        let speed = self.tokens / self.seconds;
        Some(format!("{speed:.0} tokens/s, {} left", rough_time(self.work_left / speed)))
    }
}

/// To the second below ten minutes, and else to the minute.
pub fn rough_time(seconds: f64) -> String {
    let seconds = seconds.round() as u64;
    humantime::format_duration(Duration::from_secs(if seconds < 600 { seconds } else { seconds / 60 * 60 })).to_string()
}
