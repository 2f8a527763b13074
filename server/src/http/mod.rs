//! The HTTP API: its start, its routes and its end.

mod access;
mod body;
mod completions;
mod connections;
mod openai;
mod project;
mod sweeps;
mod telemetry;

pub use access::Token;

use crate::problem::{Code, Handled, Problem};
use crate::project::{ProjectHandle, Question};
use crate::sweeps::Sweeps;
use crate::{OptionSource, Stop, log};
use access::{AccessRules, OPEN_ROUTES};
use axum::extract::State;
use axum::middleware::from_fn_with_state;
use axum::{Json, Router};
use body::Failure;
use serde::Serialize;
use serde_json::{Value, json};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use telemetry::Metrics;
use throwline_core::{Error, Result};
use throwline_model::{Batcher, Provider};
use tokio::net::TcpListener;
use tokio::sync::{OnceCell, watch};
use utoipa::{OpenApi, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

/// How long requests in progress may take after a stop.
const GRACE: Duration = Duration::from_secs(15);
/// How long a client may take over the headers of a request. No token is needed to hold a connection open.
const HEADER_LIMIT: Duration = Duration::from_secs(10);

pub struct HttpOptions {
    pub address: SocketAddr,
    /// Host names that are not foreign.
    pub hosts: Vec<String>,
    pub token: Token,
    pub root: Option<PathBuf>,
    /// At the start, and not at its first use.
    pub loads_model: bool,
}

struct App {
    project: Option<(Arc<ProjectHandle>, Arc<Sweeps>)>,
    models: Arc<Provider>,
    /// With the model's name.
    batcher: OnceCell<(String, Batcher)>,
    guard: AccessRules,
    metrics: Metrics,
    document: Value,
    stop: Stop,
}

type Shared = State<Arc<App>>;

impl App {
    fn project(&self) -> Handled<&(Arc<ProjectHandle>, Arc<Sweeps>)> {
        let refusal = || Code::NoProject.because("this server has no Java project; start it with --project");
        self.project.as_ref().ok_or_else(refusal)
    }
}

#[derive(OpenApi)]
#[openapi(
    info(title = "throwline", description = "Writes the JUnit tests that make a throw fire."),
    components(schemas(Failure))
)]
struct Document;

#[derive(Serialize, ToSchema)]
struct Health {
    /// Always `ok`.
    status: &'static str,
    version: &'static str,
}

/// Whether the server is up.
#[utoipa::path(get, path = "/health", responses((status = OK, description = "It is", body = Health)))]
async fn health() -> Json<Health> {
    Json(Health { status: "ok", version: env!("CARGO_PKG_VERSION") })
}

/// This document.
#[utoipa::path(get, path = "/openapi.json", responses((status = OK, description = "OpenAPI 3.1", body = Object)))]
async fn document(State(app): Shared) -> Json<Value> {
    Json(app.document.clone())
}

/// A route and its description come from one handler.
fn routes() -> (Router<Arc<App>>, Value) {
    let (router, described) = OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(health))
        .routes(routes!(document))
        .routes(routes!(telemetry::metrics))
        .routes(routes!(project::throws))
        .routes(routes!(project::explain))
        .routes(routes!(project::generate))
        .routes(routes!(sweeps::start_sweep))
        .routes(routes!(sweeps::read_sweep, sweeps::cancel_sweep))
        .routes(routes!(sweeps::follow_sweep))
        .routes(routes!(completions::models))
        .routes(routes!(completions::complete))
        .routes(routes!(completions::chat))
        .split_for_parts();
    let mut described = json!(described);
    described["components"]["securitySchemes"] = json!({"token": {"type": "http", "scheme": "bearer"}});
    let failure = json!({
        "description": "A refusal or a failure; 429 comes with Retry-After",
        "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Failure"}}},
    });
    for (path, item) in described["paths"].as_object_mut().into_iter().flatten() {
        for (_, operation) in item.as_object_mut().into_iter().flatten() {
            (operation["responses"]["4XX"], operation["responses"]["5XX"]) = (failure.clone(), failure.clone());
            operation["security"] =
                if OPEN_ROUTES.contains(&path.as_str()) { json!([]) } else { json!([{"token": []}]) };
        }
    }
    (router, described)
}

/// Serves until `stop`. `announce` hears the address once it is open.
pub fn serve_http(
    HttpOptions { address, hosts, token, root, loads_model }: HttpOptions,
    defaults: Arc<dyn OptionSource>,
    stop: &Stop,
    announce: &dyn Fn(SocketAddr) -> Result<()>,
) -> Result<()> {
    let models = Arc::new(defaults.provider(root.as_deref())?);
    crate::block_on(async {
        let refuse =
            |cause| Error::Environment(format!("cannot listen on {address}: {cause}; choose another --port or --host"));
        let listener = TcpListener::bind(address).await.map_err(refuse)?;
        let address = listener.local_addr().map_err(refuse)?;
        log::event(
            "listening",
            json!({"address": address, "project": root.as_ref().map(|root| root.to_string_lossy())}),
        );
        let open = |root| {
            let project = ProjectHandle::open(root, defaults, Arc::clone(&models), stop.clone())?;
            Sweeps::open(Arc::clone(&project)).map(|sweeps| (project, sweeps))
        };
        let (project, (router, document)) = (root.map(open).transpose()?, routes());
        let (guard, metrics) = (AccessRules { token, hosts, is_loopback: address.ip().is_loopback() }, Metrics::new());
        let app =
            Arc::new(App { project, models, batcher: OnceCell::new(), guard, metrics, document, stop: stop.clone() });
        preload(&app, loads_model);
        let router = router
            .fallback(async || Code::NotFound.because("there is no such route; /openapi.json lists them"))
            .method_not_allowed_fallback(async || Code::MethodNotAllowed.because("use a method that Allow names"))
            .layer(from_fn_with_state(Arc::clone(&app), access::admit))
            .layer(from_fn_with_state(Arc::clone(&app), telemetry::observe))
            .with_state(app);
        announce(address)?;
        let overdue = async {
            stop.clone().requested().await;
            log::event("stopping", json!({}));
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            biased;
            () = overdue => Ok(()),
            () = connections::serve(listener, router, HEADER_LIMIT, stop.clone()) => Ok(()),
        }
    })
}

/// What fails here is tried again by the first request that needs it.
fn preload(app: &Arc<App>, loads_model: bool) {
    let tell = |problem: Problem| log::event("loading_failed", json!(problem));
    if let Some((project, _)) = &app.project {
        let scanned = project.scan_when_idle(&Question::default(), watch::Sender::default());
        tokio::spawn(async move { scanned.await.map(|outcome| outcome.map_err(tell)) });
    }
    if (loads_model || app.project.is_none()) && matches!(*app.models, Provider::Local(_)) {
        let app = Arc::clone(app);
        tokio::spawn(async move { completions::batcher(&app).await.map(drop).map_err(tell) });
    }
}

/// For work that reads files or runs git.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Handled<T> + Send + 'static) -> Handled<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| Err(Problem::internal()))
}
