//! What is known of the editor: its folders, its open files, and the project of each.

use super::document::Document;
use crate::problem::{Code, Handled, Problem};
use crate::project::{ProjectHandle, Question};
use crate::tracker::WorkStatus;
use crate::{OptionSource, Stop, lock};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use throwline_project::find_root;
use throwline_workspace::Selection;
use tokio::sync::{Notify, oneshot, watch};
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::*;

/// Each keeps JVMs.
const MAX_PROJECTS: usize = 4;

pub struct Editor {
    pub client: Client,
    pub documents: Mutex<HashMap<Uri, Document>>,
    /// Dropping a sender cancels the work that shows its progress under that token.
    pub cancels: Mutex<HashMap<ProgressToken, oneshot::Sender<()>>>,
    /// The files on disk may have changed.
    pub stale: Notify,
    pub capabilities: OnceLock<ClientCapabilities>,
    /// The command line's.
    root: Option<PathBuf>,
    folders: Mutex<Vec<PathBuf>>,
    projects: Mutex<Vec<Arc<ProjectHandle>>>,
    defaults: Arc<dyn OptionSource>,
}

pub fn real_path(uri: &Uri) -> Option<PathBuf> {
    uri.as_str().starts_with("file:").then(|| uri.to_file_path())??.canonicalize().ok()
}

impl Editor {
    pub fn new(client: Client, root: Option<PathBuf>, defaults: Arc<dyn OptionSource>) -> Arc<Self> {
        let (documents, cancels, stale, capabilities, folders, projects) = Default::default();
        Arc::new(Self { client, documents, cancels, stale, capabilities, root, folders, projects, defaults })
    }

    pub fn meet(&self, params: InitializeParams) {
        #[expect(deprecated, reason = "some clients send nothing else")]
        let uris = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri).chain(params.root_uri);
        let mut folders = lock(&self.folders);
        folders.extend(uris.filter_map(|uri| real_path(&uri)));
        if folders.is_empty() {
            folders.extend(Path::new(".").canonicalize());
        }
        let _ = self.capabilities.set(params.capabilities);
    }

    pub fn change_folders(&self, WorkspaceFoldersChangeEvent { added, removed }: WorkspaceFoldersChangeEvent) {
        let mut folders = lock(&self.folders);
        folders.retain(|folder| removed.iter().all(|gone| real_path(&gone.uri).as_ref() != Some(folder)));
        folders.extend(added.iter().filter_map(|new| real_path(&new.uri)));
    }

    pub fn supports(&self, feature: impl FnOnce(&ClientCapabilities) -> Option<bool>) -> bool {
        self.capabilities.get().and_then(feature).unwrap_or(false)
    }

    /// A file outside the editor's folders has no project, so that looking at it starts no build.
    pub fn project_of(&self, uri: &Uri) -> Handled<(Arc<ProjectHandle>, PathBuf)> {
        let is_within = |file: &PathBuf| match &self.root {
            Some(root) => file.starts_with(root),
            None => lock(&self.folders).iter().any(|folder| file.starts_with(folder)),
        };
        let outside = || Code::OutsideProject.because("the file is not saved within the workspace; save it there");
        let file = real_path(uri).filter(is_within).ok_or_else(outside)?;
        let root = self.root.clone().map_or_else(|| find_root(&file), Ok)?;
        let mut projects = lock(&self.projects);
        if let Some(project) = projects.iter().find(|project| project.root == root) {
            return Ok((Arc::clone(project), file));
        } else if projects.len() == MAX_PROJECTS {
            return Err(
                Code::QueueFull.because(format!("{MAX_PROJECTS} projects are loaded; restart throwline for another"))
            );
        }
        let models = Arc::new(self.defaults.provider(Some(&root))?);
        Ok((
            Arc::clone(projects.push_mut(ProjectHandle::open(
                root,
                Arc::clone(&self.defaults),
                models,
                Stop::default(),
            )?)),
            file,
        ))
    }

    pub async fn publish(&self, uri: Uri) {
        let state = lock(&self.documents).get(&uri).map(|document| (document.hints(), Some(document.version)));
        let (hints, version) = state.unwrap_or_default();
        self.client.publish_diagnostics(uri, hints, version).await;
    }

    pub async fn keep_hints_fresh(self: Arc<Self>) {
        // A broken build is shown once, and not at every save.
        let mut has_complained = false;
        loop {
            self.stale.notified().await;
            let uris: Vec<Uri> = lock(&self.documents).keys().cloned().collect();
            let scan_all = async |work_status: watch::Sender<WorkStatus>| {
                let mut failure = None;
                for uri in uris {
                    failure = self.scan(&uri, work_status.clone()).await.err().or(failure);
                    self.publish(uri).await;
                }
                failure.map_or(Ok(()), Err)
            };
            match self.showing("Finding untested throws", None, scan_all).await {
                Err(Problem { code: Code::Cancelled, .. }) => {}
                Err(problem) if std::mem::replace(&mut has_complained, true) => {
                    self.client.log_message(MessageType::WARNING, problem.message).await;
                }
                Err(problem) => self.tell(MessageType::WARNING, &problem.message).await,
                Ok(()) => has_complained = false,
            }
            if self.supports(|client| client.workspace.as_ref()?.code_lens.as_ref()?.refresh_support) {
                let client = self.client.clone();
                tokio::spawn(async move { client.code_lens_refresh().await });
            }
        }
    }

    async fn scan(&self, uri: &Uri, work_status: watch::Sender<WorkStatus>) -> Handled<()> {
        let scanned = async {
            let (project, file) = self.project_of(uri)?;
            let saved = String::from_utf8_lossy(&std::fs::read(&file).unwrap_or_default()).into_owned();
            // Faulty settings are worth a message, unlike a file that is no main source.
            self.defaults.options(&project.root).map_err(|error| Code::ProjectBroken.because(error.to_string()))?;
            let question = Question { selection: Selection::under(&project.root, &[file])?, ..Question::default() };
            Handled::Ok((project.ask(question, work_status).await?.report.entries().cloned().collect(), saved))
        };
        let scanned = match scanned.await {
            Err(Problem { code: code @ (Code::BadInput | Code::OutsideProject), message }) => {
                self.client
                    .log_message(MessageType::LOG, format!("no hints for {} ({code:?}): {message}", uri.as_str()))
                    .await;
                None
            }
            scanned => Some(scanned?),
        };
        if let Some(document) = lock(&self.documents).get_mut(uri) {
            (document.is_foreign, document.scanned) = (scanned.is_none(), scanned);
        }
        Ok(())
    }

    pub async fn tell(&self, kind: MessageType, message: &str) {
        self.client.show_message(kind, format!("throwline: {message}")).await;
    }
}
