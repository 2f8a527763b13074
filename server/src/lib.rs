//! The HTTP API and the language server: two shells over one warm project.
//!
//! Internal to throwline: no stable API. The routes and their JSON are public.

mod confine;
mod http;
mod log;
mod lsp;
mod problem;
mod project;
mod queue;
mod requests;
mod sweeps;
mod tracker;

pub use http::{HttpOptions, Token, serve_http};
pub use lsp::serve_lsp;

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use throwline_core::{Error, Result};
use throwline_generate::options::ChosenOptions;
use throwline_host::parallel::STACK_BYTES;
use throwline_model::Provider;
use throwline_workspace::LoadOptions;
use tokio::runtime::Runtime;
use tokio::sync::watch;

/// What the command line and a project's settings say.
pub trait OptionSource: Send + Sync {
    /// Asked for each request, so that changed settings are noticed.
    fn options(&self, root: &Path) -> Result<(LoadOptions, ChosenOptions)>;
    fn provider(&self, root: Option<&Path>) -> Result<Provider>;
}

/// Asks a server to end.
#[derive(Clone, Default)]
pub struct Stop(watch::Sender<bool>);

impl Stop {
    pub fn request(&self) {
        self.0.send_replace(true);
    }

    fn is_requested(&self) -> bool {
        *self.0.borrow()
    }

    async fn requested(self) {
        let _ = self.0.subscribe().wait_for(|is_requested| *is_requested).await;
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn no_thread(cause: std::io::Error) -> Error {
    Error::Environment(format!("cannot start a thread: {cause}"))
}

/// A thread with the stack that analysis needs.
fn spawn_worker(work: impl FnOnce() + Send + 'static) -> Result<()> {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).map(drop).map_err(no_thread)
}

/// Does not wait for a download or a read that is still blocked when `work` ends.
fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = Runtime::new().map_err(no_thread)?;
    let result = runtime.block_on(work);
    runtime.shutdown_background();
    result
}

/// So many random bytes, in hexadecimal.
fn random_hex<const BYTES: usize>() -> Result<String> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::Environment(format!("the system gives no random numbers: {cause}")))?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}
