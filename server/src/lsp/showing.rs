//! Shows work in the editor's progress bar, from where it can be cancelled.

use super::editor::Editor;
use crate::lock;
use crate::problem::Handled;
use crate::tracker::{Step, WorkStatus};
use std::time::Duration;
use throwline_core::Error;
use tokio::sync::{oneshot, watch};
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::ProgressToken;

const PAUSE: Duration = Duration::from_millis(150);

impl Editor {
    /// `given` is the client's own token, if it sent one.
    pub async fn showing<T, Work: Future<Output = Handled<T>>>(
        &self,
        title: &'static str,
        given: Option<ProgressToken>,
        work: impl FnOnce(watch::Sender<WorkStatus>) -> Work,
    ) -> Handled<T> {
        let ((cancel, cancelled), (work_status, heard)) = (oneshot::channel(), watch::channel(WorkStatus::default()));
        let is_new = given.is_none();
        let token = given.unwrap_or(ProgressToken::String(format!("throwline-{}", crate::random_hex::<6>()?)));
        {
            let mut cancels = lock(&self.cancels);
            cancels.retain(|_, cancel| !cancel.is_closed());
            cancels.insert(token.clone(), cancel);
        }
        if !is_new || self.supports(|client| client.window.as_ref()?.work_done_progress) {
            // On its own, so that the bar also ends when the request is dropped.
            tokio::spawn(show(self.client.clone(), title, token, is_new, heard));
        }
        tokio::select! {
            outcome = work(work_status) => outcome,
            _ = cancelled => Err(Error::Cancelled.into()),
        }
    }
}

async fn show(client: Client, title: &str, token: ProgressToken, is_new: bool, mut heard: watch::Receiver<WorkStatus>) {
    // Work that has no stage is not worth a bar.
    if heard.changed().await.is_err() || (is_new && client.create_work_done_progress(token.clone()).await.is_err()) {
        return;
    }
    let bar = client.progress(token, title).with_cancel_button().begin().await;
    loop {
        let Step { stage, done, total } = heard.borrow_and_update().step.clone();
        let count = total.filter(|total| *total > 1).map(|total| format!(" ({done}/{total})")).unwrap_or_default();
        bar.report_with_message(stage + &count, None).await;
        tokio::time::sleep(PAUSE).await;
        if heard.changed().await.is_err() {
            return bar.finish().await;
        }
    }
}
