//! The language server. It offers nothing that a Java language server does, so the two run side by side.

mod document;
mod editor;
mod generating;
mod showing;

use crate::{OptionSource, lock};
use document::{Document, hover_text};
use editor::Editor;
use serde_json::{Value, json};
use std::path::PathBuf;
use std::sync::Arc;
use tower_lsp_server::jsonrpc::{self, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{LanguageServer, LspService, Server};

/// Its arguments are a file's URI and a line, from 1.
const GENERATE: &str = "throwline.generate";
/// Requests for tests take long, and must leave room for hovers and for their own cancellation.
const CONCURRENT_MESSAGES: usize = 128;

struct Backend(Arc<Editor>);

/// Serves on standard input and output until the editor leaves. Without `root`, each file finds its own project.
pub fn serve_lsp(root: Option<PathBuf>, defaults: Arc<dyn OptionSource>) -> throwline_core::Result<()> {
    crate::block_on(async {
        let (service, socket) = LspService::build(|client| Backend(Editor::new(client, root, defaults)))
            .custom_method("window/workDoneProgress/cancel", Backend::cancel_progress)
            .finish();
        let server = Server::new(tokio::io::stdin(), tokio::io::stdout(), socket);
        server.concurrency_level(CONCURRENT_MESSAGES).serve(service).await;
        Ok(())
    })
}

fn command(uri: &Uri, line: u32) -> Command {
    let arguments = Some(vec![json!(uri), json!(line + 1)]);
    Command { title: "Generate a test for this throw".into(), command: GENERATE.into(), arguments }
}

impl Backend {
    async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        lock(&self.0.cancels).remove(&params.token);
    }

    fn read<T>(&self, uri: &Uri, work: impl FnOnce(&Document) -> Option<T>) -> Result<Option<T>> {
        Ok(lock(&self.0.documents).get(uri).and_then(work))
    }
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        self.0.meet(params);
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::FULL),
            save: Some(true.into()),
            ..Default::default()
        };
        let folders =
            WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
        let capabilities = ServerCapabilities {
            text_document_sync: Some(sync.into()),
            hover_provider: Some(true.into()),
            code_action_provider: Some(true.into()),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: vec![GENERATE.into()],
                ..Default::default()
            }),
            workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), file_operations: None }),
            ..Default::default()
        };
        let server_info =
            Some(ServerInfo { name: "throwline".into(), version: Some(env!("CARGO_PKG_VERSION").into()) });
        Ok(InitializeResult { capabilities, server_info, ..Default::default() })
    }

    async fn initialized(&self, _: InitializedParams) {
        tokio::spawn(Arc::clone(&self.0).keep_hints_fresh());
    }

    async fn shutdown(&self) -> Result<()> {
        lock(&self.0.cancels).clear();
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        if uri.as_str().ends_with(".java") {
            lock(&self.0.documents).insert(uri, Document { text, version, scanned: None, is_foreign: false });
            self.0.stale.notify_one();
        }
    }

    /// Only moves the hints. A scan runs the project's tests, so it waits for a save.
    async fn did_change(&self, mut params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        if let Some((document, change)) = lock(&self.0.documents).get_mut(&uri).zip(params.content_changes.pop()) {
            (document.text, document.version) = (change.text, version);
        }
        self.0.publish(uri).await;
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        self.0.stale.notify_one();
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.0.stale.notify_one();
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.0.change_folders(params.event);
        self.0.stale.notify_one();
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        lock(&self.0.documents).remove(&params.text_document.uri);
        self.0.publish(params.text_document.uri).await;
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.read(&text_document.uri, |document| {
            let here: Vec<_> =
                document.throws().into_iter().filter(|(range, _)| range.start.line == position.line).collect();
            let value = here.iter().map(|(_, entry)| hover_text(entry)).collect::<Vec<_>>().join("\n\n");
            let contents = HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value });
            Some(Hover { contents, range: Some(here.first()?.0) })
        })
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let (uri, line, kind) = (&params.text_document.uri, params.range.start.line, CodeActionKind::QUICKFIX);
        let is_asked_for = params.context.only.is_none_or(|kinds| kinds.contains(&kind));
        self.read(uri, |document| {
            let command = (is_asked_for && document.wants_test(line)).then(|| command(uri, line))?;
            let diagnostics = Some(document.hints().into_iter().filter(|hint| hint.range.start.line == line).collect());
            let title = command.title.clone();
            Some(vec![
                CodeAction { title, kind: Some(kind), diagnostics, command: Some(command), ..Default::default() }
                    .into(),
            ])
        })
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        let uri = &params.text_document.uri;
        let lens = |range: Range| CodeLens { range, command: Some(command(uri, range.start.line)), data: None };
        self.read(uri, |document| {
            let mut ranges: Vec<Range> = document.uncovered().map(|(range, _)| range).collect();
            ranges.dedup();
            Some(ranges.into_iter().map(lens).collect())
        })
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let arguments =
            if params.command == GENERATE { serde_json::from_value(params.arguments.into()).ok() } else { None };
        let (uri, line): (Uri, u32) = arguments.ok_or_else(|| {
            jsonrpc::Error::invalid_params(format!("the command is {GENERATE}, with a URI and a line"))
        })?;
        self.0.generate(&uri, line, params.work_done_progress_params.work_done_token).await
    }
}
