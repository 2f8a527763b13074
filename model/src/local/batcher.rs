//! Serves many callers from one model. Each pass over the weights writes on for all of them, and a
//! newcomer's prompt is read a chunk at a time between passes.

use super::decoding::BATCH;
use super::reply::Reply;
use super::stops::{has_stop, settled};
use super::writing::Writing;
use super::{LocalModel, Work};
use crate::failed;
use crate::network::Network;
use crate::sampler::Dice;
use crate::text::TextFormat;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use throwline_core::completer::{ChatFormat, Finish, Sampling};
use throwline_core::{Error, Result};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

const MAX_WAITING: usize = 64;
const MAX_RUNNING: usize = 8;
/// What the running requests' prompts and replies may come to.
const MAX_TOKENS: usize = 16_384;
/// No real text has longer tokens on average, so a prompt past this is refused unread.
const MAX_TOKEN_BYTES: usize = 16;
/// Caches kept for the prompts that they hold, as when a chat goes on.
const IDLE_CACHES: usize = 2;

pub enum Prompt {
    /// Read as it is, control strings included.
    Raw(String),
    /// Roles, each with its text.
    Turns(Vec<(String, String)>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Piece {
    Text { sample: usize, text: String },
    End { sample: usize, finish: Finish, tokens: usize },
}

#[derive(Debug)]
pub enum Refused {
    QueueFull,
    PromptTooLong { most: usize },
    Failed(Error),
}

/// Dropping it ends the work.
pub struct Stream {
    pub prompt_tokens: usize,
    pub pieces: UnboundedReceiver<Result<Piece>>,
}

#[derive(Default)]
pub struct Passes {
    pub all: AtomicU64,
    /// Those that wrote for more than one request.
    pub shared: AtomicU64,
}

pub struct Batcher {
    format: Arc<TextFormat>,
    waiting: SyncSender<Request>,
    pub passes: Arc<Passes>,
}

struct Request {
    prompt: Vec<u32>,
    sampling: Sampling,
    stops: Vec<String>,
    pieces: UnboundedSender<Result<Piece>>,
}

struct Running {
    request: Request,
    network: Network,
    writing: Writing<'static>,
    has_read: bool,
    /// The bytes that were sent of each reply; `None` once its end was.
    sent: Vec<Option<usize>>,
}

struct Loop {
    model: LocalModel,
    running: Vec<Running>,
    idle: Vec<Network>,
    passes: Arc<Passes>,
}

impl Batcher {
    pub const MAX_SAMPLES: usize = BATCH;

    /// Its thread ends when it is dropped.
    pub fn start(model: LocalModel) -> Result<Self> {
        let ((waiting, requests), passes) = (mpsc::sync_channel(MAX_WAITING), Arc::<Passes>::default());
        let batcher = Self { format: Arc::clone(&model.format), waiting, passes: Arc::clone(&passes) };
        let serve = move || Loop { model, running: Vec::new(), idle: Vec::new(), passes }.serve(&requests);
        let started = std::thread::Builder::new().spawn(serve);
        started.map(|_| batcher).map_err(|cause| Error::Environment(format!("cannot start a thread: {cause}")))
    }

    /// Replies are cut short where the window, or the room for all requests, would not hold them.
    pub fn ask(&self, prompt: &Prompt, sampling: Sampling, stops: Vec<String>) -> std::result::Result<Stream, Refused> {
        let window = self.format.context_tokens();
        let most = window.saturating_sub(1).min(MAX_TOKENS - BATCH);
        let bytes = match prompt {
            Prompt::Raw(text) => text.len(),
            Prompt::Turns(turns) => turns.iter().map(|(role, text)| role.len() + text.len()).sum(),
        };
        if bytes > most * MAX_TOKEN_BYTES {
            return Err(Refused::PromptTooLong { most });
        }
        let prompt = match prompt {
            Prompt::Raw(text) => self.format.encode_raw(text),
            Prompt::Turns(turns) => self.format.encode_turns(turns),
        };
        let prompt = prompt.map_err(Refused::Failed)?;
        let (tokens, samples) = (prompt.len(), sampling.samples.clamp(1, BATCH));
        if tokens == 0 {
            return Err(Refused::Failed(Error::Input("the prompt has no token; give it some text".into())));
        } else if tokens > most {
            return Err(Refused::PromptTooLong { most });
        }
        let max_new_tokens = sampling.max_new_tokens.min(window - tokens).min((MAX_TOKENS - tokens) / samples);
        let (sampling, (sender, pieces)) = (Sampling { samples, max_new_tokens, ..sampling }, unbounded_channel());
        match self.waiting.try_send(Request { prompt, sampling, stops, pieces: sender }) {
            Ok(()) => Ok(Stream { prompt_tokens: tokens, pieces }),
            Err(TrySendError::Full(_)) => Err(Refused::QueueFull),
            Err(TrySendError::Disconnected(_)) => {
                Err(Refused::Failed(Error::Environment("the model's thread has failed; restart throwline".into())))
            }
        }
    }
}

impl Request {
    fn tokens(&self) -> usize {
        self.prompt.len() + self.sampling.samples * self.sampling.max_new_tokens
    }
}

impl Loop {
    fn serve(mut self, requests: &Receiver<Request>) {
        let mut next: Option<Request> = None;
        loop {
            if self.running.is_empty() && next.is_none() {
                let Ok(request) = requests.recv() else { return };
                next = Some(request);
            }
            while let Some(request) = next.take().or_else(|| requests.try_recv().ok()) {
                let tokens: usize = self.running.iter().map(|one| one.request.tokens()).sum();
                if self.running.len() == MAX_RUNNING || tokens + request.tokens() > MAX_TOKENS {
                    next = Some(request);
                    break;
                } else if !request.pieces.is_closed() {
                    self.admit(request);
                }
            }
            if let Err(error) = self.step() {
                for one in self.running.drain(..) {
                    let _ = one.request.pieces.send(Err(error.clone()));
                }
            }
        }
    }

    fn admit(&mut self, request: Request) {
        let best = (0..self.idle.len()).max_by_key(|at| self.idle[*at].known_prefix(&request.prompt));
        match best.map_or_else(|| self.model.decoder.network.twin(), |at| Ok(self.idle.remove(at))) {
            Ok(network) => {
                let Sampling { samples, seed, max_new_tokens, .. } = request.sampling;
                let replies = (0..samples).map(|sample| Reply::new(Dice::new(seed, sample), &[], max_new_tokens));
                let (writing, sent) = (Writing::new(replies.collect(), request.sampling), vec![Some(0); samples]);
                self.running.push(Running { request, network, writing, has_read: false, sent });
            }
            Err(cause) => drop(request.pieces.send(Err(failed(cause)))),
        }
    }

    fn step(&mut self) -> Result<()> {
        let (format, backend) = (Arc::clone(&self.model.format), self.model.decoder.network.backend().clone());
        if let Some(reader) = self.running.iter_mut().find(|one| !one.has_read) {
            let prompt = &reader.request.prompt;
            let end = prompt.len().min(reader.network.known_prefix(prompt) + backend.prompt_chunk());
            let logits = reader.network.read_prompt(&prompt[..end]).map_err(failed)?;
            if end == prompt.len() {
                reader.has_read = true;
                reader.take(&logits, &format)?;
            }
        }
        self.retire();
        let mut writers: Vec<&mut Running> = self.running.iter_mut().filter(|one| one.has_read).collect();
        if writers.is_empty() {
            return Ok(());
        }
        let cheap_rows = backend.cheap_rows() / writers.len();
        for one in &mut writers {
            one.writing.guess(&one.request.prompt, cheap_rows, &mut Work::default());
        }
        let growths: Vec<_> = writers.iter().map(|one| one.writing.growth()).collect();
        let twins = writers.iter_mut().zip(&growths).map(|(one, growth)| (&mut one.network, growth.as_slice()));
        let logits = Network::extend_all(twins.collect()).map_err(failed)?;
        self.passes.all.fetch_add(1, Ordering::Relaxed);
        self.passes.shared.fetch_add(u64::from(writers.len() > 1), Ordering::Relaxed);
        let mut rest = logits.as_slice();
        for (writer, growth) in writers.into_iter().zip(growths) {
            let rows: usize = growth.iter().map(|(_, tokens)| tokens.len()).sum();
            let (own, others) = rest.split_at(rows * format.vocabulary().size());
            writer.take(own, &format)?;
            rest = others;
        }
        self.retire();
        Ok(())
    }

    fn retire(&mut self) {
        let ended = self.running.extract_if(.., |one| one.writing.is_done() || one.request.pieces.is_closed());
        self.idle.extend(ended.map(|one| one.network));
        self.idle.drain(..self.idle.len().saturating_sub(IDLE_CACHES));
    }
}

impl Running {
    /// Draws from its logits, and sends what is new.
    fn take(&mut self, logits: &[f32], format: &TextFormat) -> Result<()> {
        let Request { stops, pieces, .. } = &self.request;
        self.writing.draw(logits, format.vocabulary(), &|text| has_stop(text, stops), &mut Work::default())?;
        for (sample, (reply, sent)) in self.writing.replies.iter().zip(&mut self.sent).enumerate() {
            let Some(start) = *sent else { continue };
            let whole = reply.text();
            let shown = settled(&whole, stops, reply.finish.is_none());
            let text =
                shown.get(start..).filter(|new| !new.is_empty()).map(|new| Piece::Text { sample, text: new.into() });
            let end = reply.finish.map(|finish| Piece::End { sample, finish, tokens: reply.drawn.len() });
            *sent = if end.is_none() { Some(shown.len()) } else { None };
            for piece in text.into_iter().chain(end) {
                let _ = pieces.send(Ok(piece));
            }
        }
        Ok(())
    }
}
