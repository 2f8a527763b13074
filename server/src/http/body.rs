//! JSON bodies in, and problems out.

use crate::problem::{Code, Handled, Problem};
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

/// A JSON object, whatever its `Content-Type`. No body at all, or `null`, counts as `{}`.
pub struct Body<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Handled<Self> {
        let late =
            |_| Code::Timeout.because(format!("the body took more than {} s; send it again", BODY_LIMIT.as_secs()));
        let bytes = tokio::time::timeout(BODY_LIMIT, read(request)).await.map_err(late)??;
        let object: Option<Map<String, Value>> =
            if bytes.is_empty() { None } else { serde_json::from_slice(&bytes).map_err(unfit)? };
        let mut object = object.unwrap_or_default();
        for item in object.values_mut() {
            whole_as_integer(item);
        }
        parsed(object).map(Self)
    }
}

/// To JSON Schema `19.0` is an integer, and some clients write every number so. serde takes it for a float alone.
fn whole_as_integer(value: &mut Value) {
    let is_whole = |number: &f64| number.fract() == 0.0 && number.abs() < i64::MAX as f64;
    if let Some(number) = value.as_f64().filter(|number| value.is_f64() && is_whole(number)) {
        *value = Value::from(number as i64);
    }
}

pub fn parsed<T: DeserializeOwned>(object: Map<String, Value>) -> Handled<T> {
    serde_path_to_error::deserialize(Value::Object(object)).map_err(unfit)
}

fn unfit(cause: impl std::fmt::Display) -> Problem {
    let cause: String = cause.to_string().trim_start_matches(".: ").chars().take(500).collect();
    Code::BadRequest.because(format!("the body is not what this route takes: {cause}; see /openapi.json"))
}

async fn read(request: Request) -> Handled<Vec<u8>> {
    let too_large =
        || Code::TooLarge.because(format!("the body is larger than {} MiB; send less", MAX_BODY_BYTES >> 20));
    if axum::body::HttpBody::size_hint(request.body()).lower() > MAX_DRAINED_BYTES as u64 {
        return Err(too_large());
    }
    let (mut chunks, mut bytes, mut length) = (request.into_body().into_data_stream(), Vec::new(), 0);
    while let Some(chunk) = chunks.next().await
        && length <= MAX_DRAINED_BYTES
    {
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
            Code::ProjectBroken | Code::BadInput => StatusCode::CONFLICT,
            Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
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

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn only_whole_numbers_that_fit_become_integers() {
        let mut values = [json!(19.0), json!(-1e3), json!(0.5), json!(1e19), json!(u64::MAX), json!("1.0")];
        for item in &mut values {
            whole_as_integer(item);
        }
        assert_eq!(values, [json!(19), json!(-1000), json!(0.5), json!(1e19), json!(u64::MAX), json!("1.0")]);
    }
}
