//! What is known of a server's window, without its tokenizer.

use std::sync::atomic::{AtomicUsize, Ordering};
use throwline_core::Result;
use throwline_core::completer::{Chat, ChatFormat};

/// Java takes three to four bytes a token, so this errs on the safe side.
const BYTES_PER_TOKEN: usize = 3;
const TEMPLATE_TOKENS: usize = 16;
const UNKNOWN_WINDOW: usize = 1 << 20;

/// Counts tokens by estimate, and believes in a window until the server shows it to be smaller.
pub struct ServerFormat(AtomicUsize);

impl Default for ServerFormat {
    fn default() -> Self {
        Self(AtomicUsize::new(UNKNOWN_WINDOW))
    }
}

impl ServerFormat {
    pub(super) fn limit_to(&self, tokens: usize) {
        self.0.fetch_min(tokens, Ordering::Relaxed);
    }
}

impl ChatFormat for ServerFormat {
    /// The server applies the template, and few can continue a reply, so this is just the two messages.
    fn render(&self, chat: &Chat) -> Result<String> {
        Ok(format!("{}\n\n{}", chat.system, chat.user))
    }

    fn count_tokens(&self, chat: &Chat) -> Result<usize> {
        Ok((chat.system.len() + chat.user.len()).div_ceil(BYTES_PER_TOKEN) + TEMPLATE_TOKENS)
    }

    fn context_tokens(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }
}

/// The server's own counts of the prompts that it read whole.
#[derive(Default)]
pub struct Counts {
    estimated: usize,
    reported: usize,
    most_reported: usize,
}

impl Counts {
    /// Whether a prompt of `estimate` tokens, of which the server says it read `reported`, was cut.
    pub fn is_cut(&mut self, estimate: usize, reported: usize) -> bool {
        // At first the share is that of the most frugal tokenizers.
        let share = if self.estimated == 0 { 0.6 } else { self.reported as f64 / self.estimated as f64 };
        let is_short = (reported as f64) < 0.7 * share * estimate as f64;
        if !is_short {
            self.estimated += estimate;
            self.reported = self.reported.saturating_add(reported);
            self.most_reported = self.most_reported.max(reported);
        }
        // A cut leaves at least half a window. A lower count is that of the tokens that were not cached.
        is_short && reported >= (self.most_reported / 2).max(2 * TEMPLATE_TOKENS)
    }
}
