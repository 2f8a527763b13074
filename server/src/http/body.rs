//! JSON bodies in, and problems out.

use crate::problem::{Code, Outcome, Problem};
use axum::Json;
use axum::extract::{FromRequest, Request};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use std::time::Duration;
use utoipa::ToSchema;

const MAX_BODY_BYTES: usize = 4 << 20;
/// So much of a body that is too large is read and dropped, or its sender might never see the refusal.
const MAX_DRAINED_BYTES: usize = 64 << 20;
const BODY_LIMIT: Duration = Duration::from_secs(30);

/// A JSON object, whatever its `Content-Type`. No body at all counts as `{}`.
pub struct Body<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Outcome<Self> {
        let late =
            |_| Code::Timeout.because(format!("the body took more than {} s; send it again", BODY_LIMIT.as_secs()));
        let bytes = tokio::time::timeout(BODY_LIMIT, read(request)).await.map_err(late)??;
        let object: Map<String, Value> =
            if bytes.is_empty() { Map::new() } else { serde_json::from_slice(&bytes).map_err(unfit)? };
        parsed(object).map(Self)
    }
}

pub fn parsed<T: DeserializeOwned>(object: Map<String, Value>) -> Outcome<T> {
    serde_path_to_error::deserialize(Value::Object(object)).map_err(unfit)
}

fn unfit(cause: impl std::fmt::Display) -> Problem {
    let cause: String = cause.to_string().trim_start_matches(".: ").chars().take(500).collect();
    Code::BadRequest.because(format!("the body is not what this route takes: {cause}; see /openapi.json"))
}

async fn read(request: Request) -> Outcome<Vec<u8>> {
    let too_large =
        || Code::TooLarge.because(format!("the body is larger than {} MiB; send less", MAX_BODY_BYTES >> 20));
    if axum::body::HttpBody::size_hint(request.body()).lower() > MAX_DRAINED_BYTES as u64 {
        return Err(too_large());
    }
    let (mut chunks, mut bytes, mut length) = (request.into_body().into_data_stream(), Vec::new(), 0);
    while let Some(chunk) = chunks.next().await.filter(|_| length <= MAX_DRAINED_BYTES) {
        let chunk = chunk.map_err(unfit)?;
        length += chunk.len();
        if length <= MAX_BODY_BYTES {
            bytes.extend(chunk);
        }
    }
    if length > MAX_BODY_BYTES { Err(too_large()) } else { Ok(bytes) }
}

#[derive(Serialize, ToSchema)]
pub struct Failure {
    pub error: Problem,
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = match self.code {
            Code::BadRequest | Code::ContextLengthExceeded => StatusCode::BAD_REQUEST,
            Code::Unauthorized => StatusCode::UNAUTHORIZED,
            Code::ForeignHost | Code::ForeignOrigin | Code::OutsideProject => StatusCode::FORBIDDEN,
            Code::NotFound | Code::NoProject | Code::NoLocalModel => StatusCode::NOT_FOUND,
            Code::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
            Code::Timeout => StatusCode::REQUEST_TIMEOUT,
            Code::ProjectBroken => StatusCode::CONFLICT,
            Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Code::BadInput => StatusCode::UNPROCESSABLE_ENTITY,
            Code::QueueFull => StatusCode::TOO_MANY_REQUESTS,
            Code::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            Code::ModelUnavailable | Code::Cancelled => StatusCode::SERVICE_UNAVAILABLE,
        };
        let advice = match self.code {
            Code::QueueFull => Some([(header::RETRY_AFTER, HeaderValue::from_static("2"))]),
            Code::Unauthorized => Some([(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))]),
            _ => None,
        };
        (status, advice, Json(Failure { error: self })).into_response()
    }
}
