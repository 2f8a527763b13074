//! The routes that answer with a report.

use super::Shared;
use super::body::Body;
use crate::problem::Handled;
use crate::project::{Answer, Question};
use crate::requests::ThrowRequest;
use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use throwline_core::report::Report;
use tokio::sync::watch;

/// Every throw, and whether the existing tests fire it.
#[utoipa::path(get, path = "/v1/throws", responses((status = OK, description = "The report of `scan`", body = Report)))]
pub async fn throws(State(app): Shared) -> Handled<Response> {
    let answer = app.project()?.0.ask(Question::default(), watch::Sender::default()).await?;
    Ok(Json(&answer.report).into_response())
}

/// A throw's guard, trace, relevant tests and prompt.
#[utoipa::path(post, path = "/v1/explain", request_body = ThrowRequest, responses(
    (status = OK, description = "The report of `explain`", body = Report)
))]
pub async fn explain(State(app): Shared, Body(request): Body<ThrowRequest>) -> Handled<Response> {
    let (project, _) = app.project()?;
    let answer = project.ask(request.explain(&project.root)?, watch::Sender::default()).await?;
    Ok(Json(&answer.report).into_response())
}

/// A verified test for one throw.
#[utoipa::path(post, path = "/v1/generate", request_body = ThrowRequest, responses(
    (status = OK, description = "The report of `generate`, also if the throw was missed", body = Answer)
))]
pub async fn generate(State(app): Shared, Body(request): Body<ThrowRequest>) -> Handled<Response> {
    let (project, _) = app.project()?;
    let answer = project.ask(request.generate(&project.root)?, watch::Sender::default()).await?;
    Ok(Json(answer.as_ref()).into_response())
}
