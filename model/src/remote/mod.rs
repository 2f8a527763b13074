//! Drawing replies from an OpenAI-compatible server.

mod client;
mod window;

pub use window::ServerFormat;

use client::{Answer, Client};
use serde_json::{Value, json};
use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;
use throwline_core::completer::{
    Chat, ChatFormat, Completer, Completion, Drawn, Finish, IsComplete, Listener, Sampling,
};
use throwline_core::progress::Progress;
use throwline_core::{Error, Result};
use tokio::runtime::Runtime;
use tokio::task::JoinHandle;
use window::Counts;

/// Parameters that some servers refuse, and that a request can do without.
const OPTIONAL: [&str; 4] = ["max_tokens", "temperature", "top_p", "seed"];

pub fn is_url(spec: &str) -> bool {
    spec.split_once("://").is_some_and(|(scheme, _)| ["http", "https"].contains(&scheme.to_lowercase().as_str()))
}

/// Not `Debug`, because of the key.
#[derive(Clone)]
pub struct ServerOptions {
    pub url: String,
    /// Needed unless the server has just one.
    pub model_name: Option<String>,
    pub key: Option<String>,
    /// The most replies that the server is asked to write at a time.
    pub concurrency: usize,
    pub timeout: Duration,
    /// Before the second attempt; later pauses are longer.
    pub first_pause: Duration,
}

pub struct RemoteModel<'a> {
    runtime: Runtime,
    client: Client,
    model: String,
    concurrency: usize,
    format: Arc<ServerFormat>,
    counts: Counts,
    /// Until it has shown otherwise, the server is trusted to give several choices at once.
    takes_n: bool,
    refused: Vec<&'static str>,
    has_warned: bool,
    progress: &'a dyn Progress,
}

/// A request on its way. Dropping it closes the connection, which tells the server to stop.
struct Pending {
    task: JoinHandle<Result<Answer>>,
    choices: usize,
}

impl Drop for Pending {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl<'a> RemoteModel<'a> {
    /// Asks the server for its models, and sends nothing of the project.
    pub fn connect(options: &ServerOptions, progress: &'a dyn Progress) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.map_err(|cause| Error::Environment(format!("cannot start a thread: {cause}")))?;
        let client = Client::new(options)?;
        let listed = match runtime.block_on(client.send("models", None))? {
            Answer::Json(json) => json["data"].as_array().or(json.as_array()).cloned().unwrap_or_default(),
            Answer::Refusal(status, _) if options.model_name.is_some() && matches!(status.as_u16(), 403..=405) => {
                Vec::new()
            }
            Answer::Refusal(status, message) => return Err(client.refused(status, &message)),
        };
        let names: Vec<&str> = listed.iter().filter_map(|model| model["id"].as_str()).collect();
        let model = match (&options.model_name, names.as_slice()) {
            (Some(name), _) => name.clone(),
            (None, [only]) => (*only).to_owned(),
            (None, _) => {
                return Err(Error::Input(format!(
                    "the model server at {} lists {} models; choose one with --model-name {}",
                    client.address(),
                    names.len(),
                    names[..names.len().min(20)].join(" | ")
                )));
            }
        };
        let format = ServerFormat::default();
        // As vLLM, llama.cpp and some hosted services state it.
        let own = listed.iter().filter(|entry| entry["id"] == model.as_str());
        let windows =
            own.flat_map(|entry| [&entry["max_model_len"], &entry["meta"]["n_ctx"], &entry["context_length"]]);
        for tokens in windows.filter_map(Value::as_u64).filter(|tokens| *tokens > 0) {
            format.limit_to(tokens as usize);
        }
        Ok(Self {
            runtime,
            client,
            model,
            concurrency: options.concurrency.max(1),
            format: Arc::new(format),
            counts: Counts::default(),
            takes_n: true,
            refused: Vec::new(),
            has_warned: false,
            progress,
        })
    }

    pub fn name(&self) -> &str {
        &self.model
    }

    pub fn chat_format(&self) -> Arc<ServerFormat> {
        Arc::clone(&self.format)
    }

    fn request(&self, chat: &Chat, sampling: &Sampling, first: usize, choices: usize) -> Pending {
        let messages = [("system", &chat.system), ("user", &chat.user)];
        let messages = messages.iter().filter(|(_, text)| !text.is_empty());
        // Some servers keep a seed in 32 bits with a sign.
        let seed = fastrand::Rng::with_seed(sampling.seed).u32(..1 << 30) as usize + first;
        let decimal = |number: f32| (f64::from(number) * 1e4).round() / 1e4;
        let mut body = json!({
            "model": self.model,
            "messages": messages.map(|(role, text)| json!({"role": role, "content": text})).collect::<Vec<_>>(),
            "max_tokens": sampling.max_new_tokens,
            "temperature": decimal(sampling.temperature),
            "top_p": decimal(sampling.top_p),
            "seed": seed,
        });
        if choices > 1 {
            body["n"] = choices.into();
        }
        if self.refused.contains(&"max_tokens") {
            body["max_completion_tokens"] = sampling.max_new_tokens.into();
        }
        if let Some(fields) = body.as_object_mut() {
            fields.retain(|name, _| !self.refused.contains(&name.as_str()));
        }
        let client = self.client.clone();
        Pending { task: self.runtime.spawn(async move { client.send("chat/completions", Some(&body)).await }), choices }
    }

    /// The request of `tokens` was too much, so none that large is sent again.
    fn shrink(&mut self, tokens: usize, what_happened: &str) -> Drawn {
        self.format.limit_to(tokens * 3 / 4);
        if !std::mem::replace(&mut self.has_warned, true) {
            self.progress.note(&format!(
                "The model server {what_happened}, so prompts and replies are shortened. Give it a larger window."
            ));
        }
        Drawn::PromptTooLong
    }
}

impl Completer for RemoteModel<'_> {
    fn continues_replies(&self) -> bool {
        false
    }

    fn draw(&mut self, chat: &Chat, sampling: &Sampling, _: IsComplete, listener: Listener) -> Result<Drawn> {
        let estimate = self.format.count_tokens(chat)?;
        let total = estimate + sampling.max_new_tokens;
        if total > self.format.context_tokens() {
            return Ok(Drawn::PromptTooLong);
        }
        let (mut received, mut seen, mut pending) = (0, HashSet::new(), VecDeque::new());
        loop {
            let mut asked = received + pending.iter().map(|request: &Pending| request.choices).sum::<usize>();
            let limit = sampling.samples.min(received + self.concurrency);
            while asked < limit {
                let choices = if self.takes_n { limit - asked } else { 1 };
                pending.push_back(self.request(chat, sampling, asked, choices));
                asked += choices;
            }
            let Some(mut request) = pending.pop_front() else { return Ok(Drawn::Replies) };
            let answer = self.runtime.block_on(&mut request.task);
            let json = match answer.map_err(|cause| Error::Environment(format!("a request failed: {cause}")))?? {
                Answer::Json(json) => json,
                Answer::Refusal(status, message) if status.as_u16() == 413 || is_about_length(&message) => {
                    return Ok(self.shrink(total, "refused a prompt as too long"));
                }
                Answer::Refusal(status, message) => {
                    let is_named = |name: &&str| message.contains(name) && !self.refused.contains(name);
                    match OPTIONAL.into_iter().find(is_named) {
                        _ if !matches!(status.as_u16(), 400 | 422 | 500) => {
                            return Err(self.client.refused(status, &message));
                        }
                        Some(parameter) => self.refused.push(parameter),
                        None if request.choices > 1 => self.takes_n = false,
                        None => return Err(self.client.refused(status, &message)),
                    }
                    pending.clear();
                    continue;
                }
            };
            let read = json["usage"]["prompt_tokens"].as_u64().unwrap_or(0) as usize;
            if self.counts.is_cut(estimate, read) {
                return Ok(self.shrink(total, &format!("read only {read} of a prompt's about {estimate} tokens")));
            }
            let Some(choices) = json["choices"].as_array().filter(|choices| !choices.is_empty()) else {
                return Err(self.client.refused(reqwest::StatusCode::OK, "without a choice"));
            };
            self.takes_n &= choices.len() >= request.choices;
            for reply in choices.iter().take(request.choices).map(completion) {
                received += 1;
                let is_new = reply.text.is_empty() || seen.insert(reply.text.clone());
                if is_new && listener(received - 1, reply)?.is_break() {
                    return Ok(Drawn::Replies);
                }
            }
        }
    }
}

fn completion(choice: &Value) -> Completion {
    let message = &choice["message"];
    let text = match &message["content"] {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        content => content.as_str().unwrap_or_default().to_owned(),
    };
    let has_reasoned =
        ["reasoning", "reasoning_content"].iter().any(|key| message[key].as_str().is_some_and(|t| !t.is_empty()));
    let ran_out = choice["finish_reason"] == "length" || (text.trim().is_empty() && has_reasoned);
    Completion { text, finish: if ran_out { Finish::Length } else { Finish::Stop } }
}

fn is_about_length(message: &str) -> bool {
    let message = message.to_lowercase().replace('_', " ");
    ["context length", "context size", "context window", "too long", "too large", "too many tokens", "max new tokens"]
        .iter()
        .any(|phrase| message.contains(phrase))
}

fn is_about_the_request(message: &str) -> bool {
    is_about_length(message) || message.contains("completion choice") || message.contains("n_cmpl")
}

#[cfg(test)]
mod tests;
