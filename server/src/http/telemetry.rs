//! Metrics, and a log line for each request. Neither holds a header, a body or a client's own path.

use super::Shared;
use crate::log;
use crate::problem::{Handled, Problem};
use axum::extract::{MatchedPath, Request, State};
use axum::http::header;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use serde_json::json;
use std::sync::atomic::Ordering;
use std::time::Instant;

/// As nginx logs a client that left before its answer.
const CLIENT_LEFT: u16 = 499;

type Labels = Vec<(&'static str, String)>;

pub struct Metrics {
    requests: Family<Labels, Counter>,
    seconds: Family<Labels, Histogram>,
    pub tokens_written: Counter,
}

impl Metrics {
    pub fn new() -> Self {
        let seconds =
            Family::new_with_constructor((|| Histogram::new(exponential_buckets(1.0 / 128.0, 2.0, 15))) as fn() -> _);
        Self { requests: Family::default(), seconds, tokens_written: Counter::default() }
    }
}

/// Counted when it is dropped, which happens to an abandoned request too.
struct Visit<'a> {
    metrics: &'a Metrics,
    method: String,
    route: String,
    status: u16,
    start: Instant,
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        let (Self { metrics, method, route, status, .. }, seconds) = (&*self, self.start.elapsed().as_secs_f64());
        metrics.requests.get_or_create(&vec![("route", route.clone()), ("status", status.to_string())]).inc();
        metrics.seconds.get_or_create(&vec![("route", route.clone())]).observe(seconds);
        log::event("request", json!({"method": method, "route": route, "status": status, "seconds": seconds}));
    }
}

pub async fn observe(State(app): Shared, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map_or("other", MatchedPath::as_str).to_owned();
    let method = request.method().as_str().chars().take(7).collect();
    let mut visit = Visit { metrics: &app.metrics, method, route, status: CLIENT_LEFT, start: Instant::now() };
    let response = next.run(request).await;
    visit.status = response.status().as_u16();
    response
}

/// Metrics for Prometheus.
#[utoipa::path(get, path = "/metrics", responses(
    (status = OK, description = "OpenMetrics text", body = String, content_type = "application/openmetrics-text")
))]
pub async fn metrics(State(app): Shared) -> Handled<Response> {
    let (mut registry, Metrics { requests, seconds, tokens_written }) =
        (Registry::with_prefix("throwline"), &app.metrics);
    registry.register("http_requests", "Requests by route and status", requests.clone());
    registry.register("http_request_seconds", "The time until an answer begins", seconds.clone());
    registry.register("completion_tokens", "Tokens written for the model's routes", tokens_written.clone());
    if let Some((project, sweeps)) = &app.project {
        registry.register(
            "pending_requests",
            "Single requests in the queue",
            ConstGauge::new(project.pending() as i64),
        );
        registry.register("unfinished_sweeps", "Sweeps that wait or run", ConstGauge::new(sweeps.unfinished() as i64));
    }
    if let Some((_, batcher)) = app.batcher.get() {
        let [all, shared] =
            [&batcher.passes.all, &batcher.passes.shared].map(|count| ConstCounter::new(count.load(Ordering::Relaxed)));
        registry.register("model_passes", "Forward passes that wrote for the model's routes", all);
        registry.register("model_shared_passes", "Those that served several requests", shared);
    }
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry).map_err(|_| Problem::internal())?;
    Ok(([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text).into_response())
}
