//! The routes of sweeps.

use super::body::Body;
use super::{App, Shared, blocking};
use crate::problem::Handled;
use crate::requests::SweepRequest;
use crate::sweeps::{Job, Sweep};
use crate::tracker::{Step, WorkStatus};
use axum::Json;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde_json::json;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::watch;

/// Between two `progress` events.
const PAUSE: Duration = Duration::from_millis(100);
/// How long a request to cancel waits for the sweep to end.
const CANCEL_WAIT: Duration = Duration::from_secs(5);

type Id = Result<Path<String>, PathRejection>;

async fn find(app: &App, id: Id) -> Handled<Arc<Job>> {
    let sweeps = Arc::clone(&app.project()?.1);
    blocking(move || sweeps.find(&id.map(|Path(id)| id).unwrap_or_default())).await
}

/// Starts a sweep.
#[utoipa::path(post, path = "/v1/sweeps", request_body = Option<SweepRequest>, responses(
    (status = ACCEPTED, description = "It is queued", body = Sweep)
))]
pub async fn start_sweep(State(app): Shared, Body(request): Body<SweepRequest>) -> Handled<Response> {
    let (project, sweeps) = app.project()?.clone();
    let sweep = blocking(move || sweeps.start(request.sweep(&project.root)?)).await?;
    Ok((StatusCode::ACCEPTED, [(header::LOCATION, format!("/v1/sweeps/{}", sweep.id))], Json(sweep)).into_response())
}

/// Where a sweep stands, and at its end the report.
#[utoipa::path(get, path = "/v1/sweeps/{id}", params(("id" = String, Path)), responses(
    (status = OK, description = "The sweep", body = Sweep)
))]
pub async fn read_sweep(State(app): Shared, id: Id) -> Handled<Json<Sweep>> {
    Ok(Json(find(&app, id).await?.read()))
}

/// Cancels a sweep. It stays readable, with what it had confirmed.
#[utoipa::path(delete, path = "/v1/sweeps/{id}", params(("id" = String, Path)), responses(
    (status = ACCEPTED, description = "It has ended, or will after the step that it is in", body = Sweep)
))]
pub async fn cancel_sweep(State(app): Shared, id: Id) -> Handled<Response> {
    let job = find(&app, id).await?;
    app.project()?.1.cancel(&job);
    let _ = tokio::time::timeout(CANCEL_WAIT, job.sweep.subscribe().wait_for(Sweep::has_ended)).await;
    Ok((StatusCode::ACCEPTED, Json(job.read())).into_response())
}

/// Follows a sweep.
#[utoipa::path(get, path = "/v1/sweeps/{id}/events", params(("id" = String, Path)), responses(
    (status = OK, description = "Events named `progress` and `note`, and last `done`", content_type = "text/event-stream")
))]
pub async fn follow_sweep(State(app): Shared, id: Id) -> Handled<Response> {
    let job = find(&app, id).await?;
    let follower =
        Follower { sweep: job.sweep.subscribe(), work_status: job.work_status.subscribe(), step: None, notes: 0 };
    let events = stream::unfold(Some(follower), async |follower| Some(follower?.next().await));
    let events = events.flat_map(stream::iter).take_until(app.stop.clone().requested());
    Ok(Sse::new(events).keep_alive(KeepAlive::default()).into_response())
}

struct Follower {
    sweep: watch::Receiver<Sweep>,
    work_status: watch::Receiver<WorkStatus>,
    /// What was sent last, and how many notes were.
    step: Option<Step>,
    notes: usize,
}

impl Follower {
    /// What is new, and the follower if more will come.
    async fn next(mut self) -> (Vec<Result<Event, axum::Error>>, Option<Self>) {
        if self.step.is_some() {
            tokio::time::sleep(PAUSE).await;
            tokio::select! { _ = self.sweep.changed() => {}, _ = self.work_status.changed() => {} }
        }
        let event = |name: &str, data| Event::default().event(name).json_data(data);
        let (step, mut events) = {
            let WorkStatus { step, notes } = &*self.work_status.borrow_and_update();
            let new = &notes[std::mem::replace(&mut self.notes, notes.len())..];
            (step.clone(), new.iter().map(|note| event("note", json!({"message": note}))).collect::<Vec<_>>())
        };
        if self.step.as_ref() != Some(&step) {
            events.push(event("progress", json!(step)));
        }
        self.step = Some(step);
        let end = Some(self.sweep.borrow_and_update()).filter(|sweep| sweep.has_ended()).map(|sweep| {
            let summary = sweep.report.as_ref().map(|report| report.summary);
            event("done", json!({"id": sweep.id, "status": sweep.status, "summary": summary, "error": sweep.error}))
        });
        let goes_on = end.is_none();
        events.extend(end);
        (events, if goes_on { Some(self) } else { None })
    }
}
