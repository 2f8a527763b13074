//! HTTP to a model server: bounded in time, size and attempts, and silent about the key.

use super::ServerOptions;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue, RETRY_AFTER};
use reqwest::{StatusCode, Url, redirect};
use serde_json::Value;
use std::net::IpAddr;
use std::time::Duration;
use throwline_core::{Error, Result};
use throwline_host::process::KEY_VARIABLE;

pub const ATTEMPTS: u32 = 4;
const MAX_ANSWER_BYTES: usize = 16 << 20;
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const QUOTED_CHARS: usize = 300;

/// An answer that is not worth a second try as it is.
pub enum Answer {
    Json(Value),
    Refusal(StatusCode, String),
}

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    base: Url,
    key: Option<String>,
    timeout: Duration,
    first_pause: Duration,
}

impl Client {
    pub fn new(options: &ServerOptions) -> Result<Self> {
        // The URL is not quoted, because it may hold a secret.
        let refuse = |cause: &str| Error::Input(format!("cannot use the URL of --model: {cause}"));
        let mut base = Url::parse(&options.url)
            .map_err(|cause| refuse(&format!("{cause}; give one such as http://localhost:8080/v1")))?;
        if !base.username().is_empty() || base.password().is_some() {
            return Err(refuse(&format!("it holds a user or password; put the key in {KEY_VARIABLE}")));
        }
        let path = base.path().trim_end_matches('/').trim_end_matches("/chat/completions").to_owned();
        base.set_path(if base.path() == "/" { "/v1" } else { &path });

        let key = options.key.as_deref().map(str::trim).filter(|key| !key.is_empty()).map(str::to_owned);
        let mut headers = HeaderMap::new();
        if let Some(key) = &key {
            let mut bearer = HeaderValue::from_str(&format!("Bearer {key}"))
                .map_err(|_| Error::Input(format!("{KEY_VARIABLE} holds a character that no key has; set it again")))?;
            bearer.set_sensitive(true);
            headers.insert(AUTHORIZATION, bearer);
        }
        // Source goes to the address that the user gave and to no other.
        let mut builder = reqwest::Client::builder()
            .default_headers(headers)
            .redirect(redirect::Policy::none())
            .timeout(options.timeout);
        let host = base.host_str().unwrap_or_default().trim_matches(['[', ']']);
        if host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback()) {
            builder = builder.no_proxy();
        }
        let http = builder.build().map_err(|cause| {
            Error::Environment(format!("cannot set up HTTP: {}; check the system's certificates", innermost(&cause)))
        })?;
        Ok(Self { http, base, key, timeout: options.timeout, first_pause: options.first_pause })
    }

    /// Without the query, which may hold a secret.
    pub fn address(&self) -> String {
        format!("{}{}", self.base.origin().ascii_serialization(), self.base.path())
    }

    /// A GET, or with `body` a POST. What may pass is tried again.
    pub async fn send(&self, route: &str, body: Option<&Value>) -> Result<Answer> {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{route}", self.base.path().trim_end_matches('/')));
        let mut attempt = 1;
        loop {
            let request =
                body.map_or_else(|| self.http.get(url.clone()), |body| self.http.post(url.clone()).json(body));
            let (trouble, asked_pause) = match self.exchange(request).await {
                Ok(Ok(answer)) => return Ok(answer),
                Ok(Err(passing)) => passing,
                Err(cause) if cause.is_timeout() => {
                    (format!("it did not answer within {:?}, which --model-timeout sets", self.timeout), None)
                }
                Err(cause) => (innermost(&cause.without_url()), None),
            };
            if attempt == ATTEMPTS {
                return Err(Error::Environment(format!(
                    "the model server at {} failed {ATTEMPTS} times: {trouble}; check the server and the URL, and \
                     run again: a sweep goes on where it stopped",
                    self.address()
                )));
            }
            tokio::time::sleep(asked_pause.unwrap_or(self.first_pause * 3_u32.pow(attempt - 1)).min(LONGEST_PAUSE))
                .await;
            attempt += 1;
        }
    }

    /// The inner error is a trouble that may pass, with the pause that the server asks for.
    async fn exchange(
        &self,
        request: reqwest::RequestBuilder,
    ) -> reqwest::Result<std::result::Result<Answer, (String, Option<Duration>)>> {
        let mut response = request.send().await?;
        let status = response.status();
        let pause = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            body.extend(chunk);
            if body.len() > MAX_ANSWER_BYTES {
                return Ok(Ok(Answer::Refusal(status, format!("it is over {} MiB long", MAX_ANSWER_BYTES >> 20))));
            }
        }
        let json = serde_json::from_slice::<Value>(&body).ok().filter(|json| json.is_object() || json.is_array());
        let message = self.quoted(json.as_ref());
        let may_pass = matches!(status.as_u16(), 200..300 | 408 | 429 | 500..);
        Ok(match json {
            Some(json) if status.is_success() && json["error"].is_null() => Ok(Answer::Json(json)),
            // Some servers give a request that they will never take the status 500.
            Some(_) if status == StatusCode::INTERNAL_SERVER_ERROR && super::is_about_the_request(&message) => {
                Ok(Answer::Refusal(status, message))
            }
            _ if may_pass => Err((format!("it answered {status} ({message})"), pause.map(Duration::from_secs))),
            _ => Ok(Answer::Refusal(status, message)),
        })
    }

    fn quoted(&self, json: Option<&Value>) -> String {
        let Some(json) = json else { return "not JSON, perhaps a web page".into() };
        let found = [&json["error"]["message"], &json["error"], &json["message"]].into_iter().find_map(Value::as_str);
        self.without_key(&found.map_or_else(|| json.to_string(), str::to_owned)).chars().take(QUOTED_CHARS).collect()
    }

    fn without_key(&self, text: &str) -> String {
        self.key.as_ref().map_or_else(|| text.to_owned(), |key| text.replace(key, "<the key>"))
    }

    pub fn refused(&self, status: StatusCode, message: &str) -> Error {
        let remedy = match status.as_u16() {
            401 | 403 => format!("set {KEY_VARIABLE} to its key"),
            300..=399 => "throwline follows no redirect, so give --model the final URL".into(),
            _ => "check --model-name, and that the URL is that of an OpenAI-compatible API, which mostly ends in /v1"
                .into(),
        };
        Error::Input(format!("the model server at {} answered {status} ({message}); {remedy}", self.address()))
    }
}

fn innermost(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), innermost)
}
