//! Drawing replies from a model in this process.

use crate::network::{Backend, Network};
use crate::sampler::Sampler;
use crate::text::{TextFormat, Vocabulary};
use crate::weights::Weights;
use crate::{DeviceChoice, ModelSource, failed};
use std::sync::Arc;
use throwline_core::completer::{Chat, ChatFormat, Completer, Completion, Finish, Sampling};
use throwline_core::progress::Progress;
use throwline_core::{Error, Result};

/// Replies decoded together. More would add memory but no speed.
const BATCH: usize = 16;

pub struct LocalModel {
    format: Arc<TextFormat>,
    network: Network,
}

impl LocalModel {
    /// Loads the weights, downloading and quantising them the first time.
    pub fn load(source: &ModelSource, device: DeviceChoice, progress: &dyn Progress) -> Result<Self> {
        let backend = Backend::best_for(device.open()?);
        let weights = Weights::load(source, &backend, progress)?;
        let network = Network::new(source.config(), &weights, backend).map_err(failed)?;
        Ok(Self { format: source.text_format(), network })
    }

    /// Writes `replies` as one batch, which each leaves when it ends.
    fn decode(
        &mut self,
        prompt: &[u32],
        replies: &mut [Reply],
        most_tokens: usize,
        is_complete: &dyn Fn(&str) -> bool,
    ) -> Result<()> {
        let vocabulary = self.format.vocabulary();
        let mut logits = self.network.read_prompt(prompt).map_err(failed)?.repeat(replies.len());
        let mut batch: Vec<&mut Reply> = replies.iter_mut().collect();
        loop {
            let (mut kept, mut tokens) = (Vec::new(), Vec::new());
            for (row, (reply, logits)) in batch.iter_mut().zip(logits.chunks(vocabulary.size())).enumerate() {
                let token = reply.draw(logits, vocabulary)?;
                reply.add(vocabulary.spelling(token), most_tokens, is_complete);
                if reply.finish.is_none() {
                    kept.push(row);
                    tokens.push(token);
                }
            }
            if kept.is_empty() {
                return Ok(());
            }
            if kept.len() < batch.len() {
                batch.retain(|reply| reply.finish.is_none());
                self.network.keep_replies(&kept).map_err(failed)?;
            }
            logits = self.network.extend_replies(&tokens).map_err(failed)?;
        }
    }
}

impl Completer for LocalModel {
    fn complete(
        &mut self,
        chat: &Chat,
        sampling: &Sampling,
        is_complete: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<Completion>> {
        if !(0.0..f32::INFINITY).contains(&sampling.temperature) || !(0.0..=1.0).contains(&sampling.top_p) {
            return Err(Error::Input("the temperature must be 0 or more, and top-p between 0 and 1".into()));
        }
        let mut prompt = self.format.encode(chat)?;
        let context = self.format.context_tokens();
        if !(1..context).contains(&prompt.len()) {
            return Err(Error::Input(format!(
                "the prompt has {} tokens, and the model needs prompt and reply to fit in {context}; \
                 choose a model with a longer context",
                prompt.len()
            )));
        }
        let most_tokens = sampling.max_new_tokens.min(context - prompt.len());
        let owed =
            if chat.reply_start.is_empty() { Vec::new() } else { take_back(&mut prompt, self.format.vocabulary()) };

        // Greedy samples are all the same.
        let distinct = if sampling.temperature == 0.0 { sampling.samples.min(1) } else { sampling.samples };
        let mut replies: Vec<Reply> =
            (0..distinct).map(|index| Reply::new(Sampler::new(sampling, index), &owed)).collect();
        if most_tokens > 0 {
            for batch in replies.chunks_mut(BATCH) {
                self.decode(&prompt, batch, most_tokens, is_complete)?;
            }
        }
        Ok(replies.iter().map(Reply::completion).cycle().take(sampling.samples).collect())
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

/// One sample being written.
struct Reply<'a> {
    sampler: Sampler,
    /// The end of `reply_start` that this reply has yet to write.
    owed: &'a [u8],
    written: Vec<u8>,
    /// Tokens that added to `written`.
    tokens: usize,
    finish: Option<Finish>,
}

impl<'a> Reply<'a> {
    fn new(sampler: Sampler, owed: &'a [u8]) -> Self {
        Self { sampler, owed, written: Vec::new(), tokens: 0, finish: None }
    }

    fn draw(&mut self, logits: &[f32], vocabulary: &Vocabulary) -> Result<u32> {
        let token = if self.owed.is_empty() {
            self.sampler.draw(logits).map(|index| index as u32)
        } else {
            let allowed = vocabulary.continuations(self.owed);
            let logits: Vec<f32> = allowed.iter().map(|&token| logits[token as usize]).collect();
            self.sampler.draw(&logits).map(|index| allowed[index])
        };
        token.ok_or_else(|| {
            Error::Environment("the model's output is not a number; its files may be damaged, so try another".into())
        })
    }

    fn add(&mut self, spelling: &[u8], most_tokens: usize, is_complete: &dyn Fn(&str) -> bool) {
        let repaid = spelling.len().min(self.owed.len());
        self.owed = &self.owed[repaid..];
        if spelling.is_empty() {
            self.finish = Some(Finish::Stop);
        } else if repaid < spelling.len() {
            self.written.extend(&spelling[repaid..]);
            self.tokens += 1;
            if is_complete(&self.text()) {
                self.finish = Some(Finish::Stop);
            } else if self.tokens == most_tokens {
                self.finish = Some(Finish::Length);
            }
        }
    }

    /// What was written, less a character of which only the first bytes have come.
    fn text(&self) -> String {
        let unfinished = self.written.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        String::from_utf8_lossy(&self.written[..self.written.len() - unfinished]).into_owned()
    }

    fn completion(&self) -> Completion {
        Completion { text: self.text(), finish: self.finish.unwrap_or(Finish::Length) }
    }
}

#[cfg(test)]
mod tests;
