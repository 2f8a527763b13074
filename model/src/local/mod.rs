//! Drawing replies from a model in this process.

mod batcher;
mod decoding;
mod lookup;
mod reply;
mod stops;
mod writing;

pub use batcher::{Batcher, Passes, Piece, Prompt, Refused, Stream};
pub use decoding::{Decoder, Order, Speedups, Work};

use crate::network::{Fork, Network};
use crate::text::{TextFormat, Vocabulary};
use crate::weights::Weights;
use crate::{Hardware, ModelSource, failed};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use throwline_core::completer::{Chat, ChatFormat, Completer, Drawn, IsComplete, Listener, Sampling};
use throwline_core::progress::Progress;
use throwline_core::{Error, Result};

pub struct LocalModel {
    format: Arc<TextFormat>,
    decoder: Decoder,
}

impl LocalModel {
    /// Loads the weights, downloading and quantising them the first time.
    pub fn load(source: &ModelSource, hardware: Hardware, progress: &dyn Progress) -> Result<Self> {
        let backend = source.backend_on(hardware)?;
        let weights = Weights::load(source, &backend, progress)?;
        let network = Network::new(source.config(), &weights, backend).map_err(failed)?;
        Ok(Self { format: source.text_format(), decoder: Decoder::new(network) })
    }

    /// The same weights with a cache of its own, for another thread.
    pub fn twin(&self) -> Result<Self> {
        let network = self.decoder.network.twin().map_err(failed)?;
        Ok(Self { format: Arc::clone(&self.format), decoder: Decoder::new(network) })
    }

    pub fn set_speedups(&mut self, speedups: Speedups) {
        self.decoder.speedups = speedups;
    }

    /// What it has done since this was last called.
    pub fn take_work(&mut self) -> Work {
        std::mem::take(&mut self.decoder.work)
    }

    /// The logits after `prompt`, and after each token of `reply`.
    pub fn logits(&mut self, prompt: &[u32], reply: &[u32]) -> Result<Vec<Vec<f32>>> {
        let (network, size) = (&mut self.decoder.network, self.format.vocabulary().size());
        if prompt.is_empty() || prompt.iter().chain(reply).any(|&token| token as usize >= size) {
            return Err(Error::Input(format!("give at least one token, and only tokens below {size}")));
        }
        let mut logits = vec![network.read_prompt(prompt).map_err(failed)?];
        for chunk in reply.chunks(network.backend().prompt_chunk()) {
            let fork = Fork { parent: 0, length: logits.len() - 1 };
            logits.extend(network.extend(&[(fork, chunk.to_vec())]).map_err(failed)?.chunks(size).map(<[f32]>::to_vec));
        }
        Ok(logits)
    }
}

impl Completer for LocalModel {
    /// Decodes on a thread of its own, so the model writes on while `listener` verifies.
    fn draw(&mut self, chat: &Chat, sampling: &Sampling, is_complete: IsComplete, listener: Listener) -> Result<Drawn> {
        if !(0.0..f32::INFINITY).contains(&sampling.temperature) || !(0.0..=1.0).contains(&sampling.top_p) {
            return Err(Error::Input("the temperature must be 0 or more, and top-p between 0 and 1".into()));
        }
        let (mut prompt, vocabulary) = (self.format.encode(chat)?, self.format.vocabulary());
        let room = self.format.context_tokens().saturating_sub(prompt.len());
        if prompt.is_empty() {
            return Err(Error::Input("the model's chat template gives an empty prompt; choose another model".into()));
        } else if room == 0 {
            return Ok(Drawn::PromptTooLong);
        }
        let sampling = Sampling { max_new_tokens: sampling.max_new_tokens.min(room), ..*sampling };
        let owed = if chat.reply_start.is_empty() { Vec::new() } else { take_back(&mut prompt, vocabulary) };
        let is_cancelled = &AtomicBool::new(false);
        let order = Order { prompt: &prompt, owed: &owed, sampling, is_complete, is_cancelled };

        let (decoder, (sender, replies)) = (&mut self.decoder, mpsc::channel());
        std::thread::scope(|scope| {
            let decoding =
                scope.spawn(move || decoder.run(order, vocabulary, &|index, reply| drop(sender.send((index, reply)))));
            let last = replies.iter().map(|(index, reply)| listener(index, reply)).find(|heard| match heard {
                Ok(flow) => flow.is_break(),
                Err(_) => true,
            });
            is_cancelled.store(true, Ordering::Relaxed);
            decoding.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            last.transpose().map(|_| Drawn::Replies)
        })
    }
}

/// Token healing. `reply_start` may end where no token normally does, as after indentation, and
/// models continue such prompts badly. So its last token is taken back, and replies owe its bytes.
fn take_back(prompt: &mut Vec<u32>, vocabulary: &Vocabulary) -> Vec<u8> {
    match prompt[..] {
        [_, .., last] if !vocabulary.spelling(last).is_empty() => {
            prompt.pop();
            vocabulary.spelling(last).to_vec()
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests;
