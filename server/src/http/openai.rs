//! The bodies of OpenAI's completion routes, as far as they are served.

use super::body::parsed;
use crate::problem::{Code, Handled};
use crate::requests::within;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use throwline_core::completer::Sampling;
use throwline_model::{Batcher, Prompt};
use utoipa::openapi::{ArrayBuilder, RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

const MAX_REPLY_TOKENS: usize = 4096;
const MAX_STOPS: usize = 16;
const MAX_STOP_CHARS: usize = 256;

#[derive(Deserialize, ToSchema)]
pub struct Options {
    /// Any name. The loaded model answers.
    #[expect(dead_code, reason = "only its type is checked")]
    model: Option<String>,
    #[schema(minimum = 1, maximum = 16)]
    n: Option<usize>,
    /// By default 1024 for a chat, and otherwise 16.
    #[schema(minimum = 1, maximum = 4096)]
    max_tokens: Option<usize>,
    #[schema(minimum = 1, maximum = 4096)]
    max_completion_tokens: Option<usize>,
    #[schema(minimum = 0, maximum = 2)]
    temperature: Option<f64>,
    #[schema(minimum = 0, maximum = 1)]
    top_p: Option<f64>,
    seed: Option<i64>,
    stop: Option<Stops>,
    stream: Option<bool>,
    #[schema(value_type = Option<StreamOptions>)]
    stream_options: Option<Map<String, Value>>,
}

#[derive(Deserialize, ToSchema)]
struct StreamOptions {
    include_usage: Option<bool>,
}

/// Strings that end a reply and are no part of it.
#[derive(Deserialize, ToSchema)]
#[serde(untagged)]
enum Stops {
    One(Stop),
    Several(StopList),
}

#[derive(Deserialize)]
struct StopList(Vec<Stop>);

// The derive sets no limit on a list without a field name.
impl PartialSchema for StopList {
    fn schema() -> RefOr<Schema> {
        ArrayBuilder::new().items(Stop::schema()).max_items(Some(MAX_STOPS)).into()
    }
}

impl ToSchema for StopList {}

#[derive(Deserialize, ToSchema)]
#[schema(max_length = 256)]
struct Stop(String);

#[derive(Deserialize, ToSchema)]
pub struct CompletionRequest {
    /// Read as it is, with no chat template.
    #[schema(min_length = 1)]
    prompt: String,
    #[serde(flatten)]
    options: Options,
}

#[derive(Deserialize, ToSchema)]
pub struct ChatRequest {
    #[schema(min_items = 1, value_type = Vec<Turn>)]
    messages: Vec<Map<String, Value>>,
    #[serde(flatten)]
    options: Options,
}

#[derive(Deserialize, ToSchema)]
struct Turn {
    role: Role,
    content: Content,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Role {
    System,
    Developer,
    User,
    Assistant,
}

#[derive(Deserialize, ToSchema)]
#[serde(untagged, expecting = "a string, or parts of the type text")]
enum Content {
    Text(String),
    #[schema(value_type = Vec<Part>)]
    Parts(Vec<Map<String, Value>>),
}

// Not a tagged enum, for which serde takes the number 0 as the first tag.
#[derive(Deserialize, ToSchema)]
struct Part {
    #[expect(dead_code, reason = "only its value is checked")]
    r#type: PartType,
    text: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum PartType {
    Text,
}

/// A request within the limits.
pub struct Order {
    pub prompt: Prompt,
    pub sampling: Sampling,
    pub stops: Vec<String>,
    pub streams: bool,
    pub streams_usage: bool,
}

/// Refuses the options that would change a reply but are not served. Other unknown ones are passed over.
fn supported<T: DeserializeOwned>(body: Map<String, Value>) -> Handled<T> {
    let is_neutral = |name: &str, value: &Value| match name {
        "tools" | "functions" | "logit_bias" | "logprobs" | "echo" | "suffix" => {
            [json!(false), json!([]), json!({}), json!("")].contains(value)
        }
        "frequency_penalty" | "presence_penalty" => value.as_f64() == Some(0.0),
        "best_of" => *value == 1,
        "response_format" => value["type"] == "text",
        _ => true,
    };
    match body.iter().find(|(name, value)| !value.is_null() && !is_neutral(name, value)) {
        Some((name, _)) => Err(Code::BadRequest.because(format!("{name} is not supported; leave it out"))),
        None => parsed(body),
    }
}

impl Order {
    pub fn completion(body: Map<String, Value>) -> Handled<Self> {
        let CompletionRequest { prompt, options } = supported(body)?;
        if prompt.is_empty() {
            return Err(Code::BadRequest.because("the prompt is empty; give it some text"));
        }
        Self::new(Prompt::Raw(prompt), options, 16)
    }

    pub fn chat(body: Map<String, Value>) -> Handled<Self> {
        let ChatRequest { messages, options } = supported(body)?;
        if messages.is_empty() {
            return Err(Code::BadRequest.because("messages is empty; give at least one"));
        }
        let turn = |Turn { role, content }| {
            let role = match role {
                Role::System | Role::Developer => "system",
                Role::User => "user",
                Role::Assistant => "assistant",
            };
            let text = match content {
                Content::Text(text) => text,
                Content::Parts(parts) => {
                    parts.into_iter().map(|part| Ok(parsed::<Part>(part)?.text)).collect::<Handled<_>>()?
                }
            };
            Ok((role.to_owned(), text))
        };
        let turns = messages.into_iter().map(|message| parsed(message).and_then(turn)).collect::<Handled<_>>()?;
        Self::new(Prompt::Turns(turns), options, 1024)
    }

    fn new(prompt: Prompt, options: Options, usual_tokens: usize) -> Handled<Self> {
        let mut stops: Vec<String> = match options.stop {
            None => Vec::new(),
            Some(Stops::One(stop)) => vec![stop.0],
            Some(Stops::Several(stops)) => stops.0.into_iter().map(|stop| stop.0).collect(),
        };
        within("the number of stops", Some(stops.len()), 0..=MAX_STOPS)?;
        within("a stop's length", stops.iter().map(|stop| stop.chars().count()).max(), 0..=MAX_STOP_CHARS)?;
        stops.retain(|stop| !stop.is_empty());
        let most = within("max_completion_tokens", options.max_completion_tokens, 1..=MAX_REPLY_TOKENS)?;
        let sampling = Sampling {
            samples: within("n", options.n, 1..=Batcher::MAX_SAMPLES)?.unwrap_or(1),
            seed: options.seed.map_or_else(|| getrandom::u64().unwrap_or_default(), i64::cast_unsigned),
            temperature: within("temperature", options.temperature, 0.0..=2.0)?.unwrap_or(1.0) as f32,
            top_p: within("top_p", options.top_p, 0.0..=1.0)?.unwrap_or(1.0) as f32,
            max_new_tokens: most
                .or(within("max_tokens", options.max_tokens, 1..=MAX_REPLY_TOKENS)?)
                .unwrap_or(usual_tokens),
        };
        let StreamOptions { include_usage } = parsed(options.stream_options.unwrap_or_default())?;
        Ok(Self {
            prompt,
            sampling,
            stops,
            streams: options.stream == Some(true),
            streams_usage: include_usage == Some(true),
        })
    }
}

/// A whole answer, or a chunk of a stream.
#[derive(Clone, Serialize, ToSchema)]
pub struct Completion {
    pub id: String,
    pub object: &'static str,
    pub created: u64,
    pub model: String,
    pub choices: Vec<Choice>,
    pub usage: Option<Usage>,
}

#[derive(Clone, Default, Serialize, ToSchema)]
pub struct Choice {
    pub index: usize,
    /// `stop` or `length`.
    pub finish_reason: Option<&'static str>,
    /// From `/v1/completions`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<Message>,
    /// In a chat's stream.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delta: Option<Message>,
}

#[derive(Clone, Serialize, ToSchema)]
pub struct Message {
    /// In a stream, only a choice's first chunk has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<&'static str>,
    pub content: String,
}

#[derive(Clone, Copy, Serialize, ToSchema)]
pub struct Usage {
    pub prompt_tokens: usize,
    pub completion_tokens: usize,
    pub total_tokens: usize,
}

#[derive(Serialize, ToSchema)]
pub struct ModelList {
    pub object: &'static str,
    pub data: Vec<Model>,
}

#[derive(Serialize, ToSchema)]
pub struct Model {
    pub id: String,
    pub object: &'static str,
    pub created: u64,
    pub owned_by: &'static str,
}
