//! The routes that serve the loaded model.

use super::body::{Body, Failure};
use super::openai::{ChatRequest, Choice, Completion, CompletionRequest, Message, Model, ModelList, Order, Usage};
use super::{App, Shared, blocking};
use crate::problem::{Code, Handled, Problem};
use crate::tracker::ProgressTracker;
use axum::Json;
use axum::extract::State;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde_json::{Map, Value};
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};
use throwline_core::Error;
use throwline_core::completer::Finish;
use throwline_model::{Batcher, LocalProvider, Piece, Prompt, Provider, Refused, Stream};

fn local(models: &Provider) -> Handled<&LocalProvider> {
    match models {
        Provider::Local(local) => Ok(local),
        Provider::Server(_) => Err(Code::NoLocalModel.because("this server uses another server's model; ask that one")),
    }
}

fn unavailable(error: Error) -> Problem {
    Code::ModelUnavailable.because(error.to_string())
}

/// Loads the model the first time.
pub(super) async fn batcher(app: &App) -> Handled<&(String, Batcher)> {
    let models = Arc::clone(&app.models);
    let load = move || {
        let (local, progress) = (local(&models)?, &ProgressTracker::logging("model"));
        let name = local.source(progress).map_err(unavailable)?.name();
        local.model(progress).and_then(Batcher::start).map(|batcher| (name, batcher)).map_err(unavailable)
    };
    app.batcher.get_or_try_init(|| blocking(load)).await
}

/// The model, with its adapter.
#[utoipa::path(get, path = "/v1/models", responses((status = OK, description = "There is one", body = ModelList)))]
pub async fn models(State(app): Shared) -> Handled<Json<ModelList>> {
    let source =
        blocking(move || local(&app.models)?.source(&ProgressTracker::logging("model")).map_err(unavailable)).await?;
    let model = Model { id: source.name(), object: "model", created: 0, owned_by: "throwline" };
    Ok(Json(ModelList { object: "list", data: vec![model] }))
}

/// Continues a text, as OpenAI's route does.
#[utoipa::path(post, path = "/v1/completions", request_body = CompletionRequest, responses(
    (status = OK, description = "The replies", content((Completion = "application/json"), ("text/event-stream")))
))]
pub async fn complete(State(app): Shared, Body(body): Body<Map<String, Value>>) -> Handled<Response> {
    answer(app, Order::completion(body)?).await
}

/// Answers a chat, as OpenAI's route does.
#[utoipa::path(post, path = "/v1/chat/completions", request_body = ChatRequest, responses(
    (status = OK, description = "The replies", content((Completion = "application/json"), ("text/event-stream")))
))]
pub async fn chat(State(app): Shared, Body(body): Body<Map<String, Value>>) -> Handled<Response> {
    answer(app, Order::chat(body)?).await
}

async fn answer(app: Arc<App>, order: Order) -> Handled<Response> {
    let Order { prompt, sampling, stops, streams, streams_usage } = order;
    let (model, is_chat) = (batcher(&app).await?.0.clone(), matches!(prompt, Prompt::Turns(_)));
    let shared = Arc::clone(&app);
    let ask =
        move || shared.batcher.get().ok_or_else(Problem::internal)?.1.ask(&prompt, sampling, stops).map_err(refusal);
    let (prefix, object) = match (is_chat, streams) {
        (true, true) => ("chatcmpl", "chat.completion.chunk"),
        (true, false) => ("chatcmpl", "chat.completion"),
        (false, _) => ("cmpl", "text_completion"),
    };
    let created = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let id = format!("{prefix}-{}", crate::random_hex::<12>()?);
    let frame = Completion { id, object, created, model, choices: Vec::new(), usage: None };
    let replies = Replies { app, stream: blocking(ask).await?, is_chat, open: sampling.samples, written: 0 };
    if streams {
        Ok(replies.streamed(frame, streams_usage))
    } else {
        Ok(Json(replies.whole(frame).await?).into_response())
    }
}

fn refusal(refused: Refused) -> Problem {
    match refused {
        Refused::QueueFull => Problem::queue_full(),
        Refused::PromptTooLong { most } => {
            Code::ContextLengthExceeded.because(format!("the prompt has more than {most} tokens; shorten it"))
        }
        Refused::Failed(Error::Input(message)) => Code::BadInput.because(message),
        Refused::Failed(error) => unavailable(error),
    }
}

struct Replies {
    app: Arc<App>,
    stream: Stream,
    is_chat: bool,
    /// How many have not ended.
    open: usize,
    written: usize,
}

impl Replies {
    /// A sample's number, more of its text, and perhaps why it ends. `None` after the last.
    async fn next(&mut self) -> Handled<Option<(usize, String, Option<&'static str>)>> {
        if self.open == 0 {
            return Ok(None);
        }
        Ok(Some(match self.stream.pieces.recv().await.ok_or_else(Problem::internal)?.map_err(unavailable)? {
            Piece::Text { sample, text } => (sample, text, None),
            Piece::End { sample, finish, tokens } => {
                (self.open, self.written) = (self.open - 1, self.written + tokens);
                self.app.metrics.tokens_written.inc_by(tokens as u64);
                (sample, String::new(), Some(if finish == Finish::Stop { "stop" } else { "length" }))
            }
        }))
    }

    fn usage(&self) -> Option<Usage> {
        let (prompt_tokens, completion_tokens) = (self.stream.prompt_tokens, self.written);
        Some(Usage { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens })
    }

    async fn whole(mut self, frame: Completion) -> Handled<Completion> {
        let mut replies = vec![(String::new(), None); self.open];
        while let Some((sample, text, finish_reason)) = self.next().await? {
            replies[sample].0 += &text;
            replies[sample].1 = finish_reason;
        }
        let choice = |(index, (content, finish_reason))| match self.is_chat {
            true => Choice {
                index,
                finish_reason,
                message: Some(Message { role: Some("assistant"), content }),
                ..Choice::default()
            },
            false => Choice { index, finish_reason, text: Some(content), ..Choice::default() },
        };
        Ok(Completion { choices: replies.into_iter().enumerate().map(choice).collect(), usage: self.usage(), ..frame })
    }

    fn streamed(self, frame: Completion, with_usage: bool) -> Response {
        let has_begun = vec![false; self.open];
        let chunks = stream::unfold(Some((self, frame, has_begun)), move |state| async move {
            let (mut replies, frame, mut has_begun) = state?;
            let (index, content, finish_reason) = match replies.next().await {
                Ok(Some(piece)) => piece,
                Ok(None) => {
                    let last = with_usage.then(|| Completion { usage: replies.usage(), ..frame })?;
                    return Some((Event::default().json_data(last), None));
                }
                Err(error) => return Some((Event::default().json_data(Failure { error }), None)),
            };
            let role = if !std::mem::replace(&mut has_begun[index], true) { Some("assistant") } else { None };
            let choice = match replies.is_chat {
                true => Choice { index, finish_reason, delta: Some(Message { role, content }), ..Choice::default() },
                false => Choice { index, finish_reason, text: Some(content), ..Choice::default() },
            };
            let chunk = Event::default().json_data(Completion { choices: vec![choice], ..frame.clone() });
            Some((chunk, Some((replies, frame, has_begun))))
        });
        let end = stream::iter([Ok(Event::default().data("[DONE]"))]);
        Sse::new(chunks.chain(end)).keep_alive(KeepAlive::default()).into_response()
    }
}
