//! Progress on stderr: bars on a terminal, a line per stage anywhere else.

use indicatif::{ProgressBar, ProgressStyle};
use std::io::{IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use throwline_core::progress::{Progress, Unit};

pub struct Terminal {
    bar: Mutex<ProgressBar>,
    draws_bars: bool,
}

impl Terminal {
    pub fn new() -> Self {
        let is_dumb = std::env::var_os("TERM").is_none_or(|term| term == "dumb") && cfg!(unix);
        Self { bar: Mutex::new(ProgressBar::hidden()), draws_bars: std::io::stderr().is_terminal() && !is_dumb }
    }

    fn bar(&self) -> MutexGuard<'_, ProgressBar> {
        self.bar.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress for Terminal {
    fn start(&self, stage: &str, total: Option<u64>, unit: Unit) {
        self.finish();
        if !self.draws_bars {
            return self.note(stage);
        }
        let template = match (total, unit) {
            (None, _) => "{spinner} {msg} ({elapsed})",
            (Some(_), Unit::Bytes) => "{spinner} {msg} {bar:24} {bytes}/{total_bytes} ({eta} left)",
            (Some(_), Unit::Items) => "{spinner} {msg} {bar:24} {pos}/{len} ({elapsed})",
        };
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(total.unwrap_or(0)).with_style(style).with_message(stage.to_owned());
        bar.enable_steady_tick(Duration::from_millis(200));
        *self.bar() = bar;
    }

    fn advance(&self, amount: u64) {
        self.bar().inc(amount);
    }

    fn finish(&self) {
        std::mem::replace(&mut *self.bar(), ProgressBar::hidden()).finish_and_clear();
    }

    fn note(&self, message: &str) {
        let _ = self.bar().suspend(|| writeln!(std::io::stderr(), "{}", crate::render::printable(message)));
    }
}
