//! Progress on stderr: bars on a terminal, a line per stage anywhere else.

use indicatif::{ProgressBar, ProgressStyle};
use std::io::{IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use throwline_core::progress::{Progress, Unit};
use throwline_host::verbose;

/// The verbose log has to make way for it too, from any thread.
static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

pub struct Terminal {
    draws_bars: bool,
    /// Its name, and when it began.
    stage: Mutex<Option<(String, Instant)>>,
}

impl Terminal {
    pub fn new() -> Self {
        let is_dumb = std::env::var_os("TERM").is_none_or(|term| term == "dumb") && cfg!(unix);
        Self { draws_bars: std::io::stderr().is_terminal() && !is_dumb, stage: Mutex::new(None) }
    }
}

pub fn write_verbose_line(line: &str) {
    write_line(&format!("verbose: {line}"));
}

fn write_line(line: &str) {
    let write = || writeln!(std::io::stderr(), "{}", crate::render::printable(line));
    let _ = match &*lock(&BAR) {
        Some(bar) => bar.suspend(write),
        None => write(),
    };
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Progress for Terminal {
    fn start(&self, stage: &str, total: Option<u64>, unit: Unit) {
        self.finish();
        *lock(&self.stage) = Some((stage.to_owned(), Instant::now()));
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
        *lock(&BAR) = Some(bar);
    }

    fn advance(&self, amount: u64) {
        if let Some(bar) = &*lock(&BAR) {
            bar.inc(amount);
        }
    }

    fn finish(&self) {
        if let Some(bar) = lock(&BAR).take() {
            bar.finish_and_clear();
        }
        if let Some((stage, start)) = lock(&self.stage).take() {
            verbose::log(|| format!("{:.2} s for: {stage}", start.elapsed().as_secs_f64()));
        }
    }

    fn note(&self, message: &str) {
        write_line(message);
    }
}
