//! The command that asks for a test and hands it to the editor as a workspace edit.

use super::editor::{Editor, real_path};
use crate::lock;
use crate::problem::{Code, Handled};
use crate::project::{Answer, Question};
use serde_json::{Value, json};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use throwline_core::report::{FileEdit, LineChange, Status};
use throwline_generate::{DeliveryOptions, Task};
use throwline_host::content::sha256;
use throwline_host::files::write_atomically;
use throwline_workspace::{Location, Selection};
use tower_lsp_server::jsonrpc;
use tower_lsp_server::ls_types::*;

const APPLY_LIMIT: Duration = Duration::from_secs(60);

impl Editor {
    /// Gives the answer that `/v1/generate` would, or null after telling the user what went wrong.
    pub async fn generate(&self, uri: &Uri, line: u32, token: Option<ProgressToken>) -> jsonrpc::Result<Option<Value>> {
        match self.add_test(uri, line, token).await {
            Ok(answer) => {
                for (kind, message) in outcomes(&answer) {
                    self.tell(kind, &message).await;
                }
                Ok(Some(json!(answer.as_ref())))
            }
            Err(problem) if problem.code == Code::Cancelled => Err(jsonrpc::Error::request_cancelled()),
            Err(problem) => {
                self.tell(MessageType::ERROR, &problem.message).await;
                Ok(None)
            }
        }
    }

    async fn add_test(&self, uri: &Uri, line: u32, token: Option<ProgressToken>) -> Handled<Arc<Answer>> {
        let (project, file) = self.project_of(uri)?;
        let unsaved = (lock(&self.documents).iter())
            .filter_map(|(uri, document)| Some((real_path(uri)?, document.text.clone())))
            .filter(|(file, _)| file.starts_with(&project.root))
            .collect();
        let question = Question {
            task: Task::GenerateAndDeliver(DeliveryOptions { skips_gates: true, ..DeliveryOptions::default() }),
            selection: Selection::at(&project.root, &Location { file, line })?,
            unsaved,
            ..Question::default()
        };
        let answer = self.showing("Generating a test", token, |work_status| project.ask(question, work_status)).await?;
        for edit in &answer.edits {
            let edit = self.workspace_edit(&project.root.join(&edit.file), edit)?;
            let applied = tokio::time::timeout(APPLY_LIMIT, self.client.apply_edit(edit)).await;
            if !matches!(applied, Ok(Ok(ApplyWorkspaceEditResponse { applied: true, .. }))) {
                return Err(
                    Code::BadInput.because("the editor did not take the test; check that its file can be edited")
                );
            }
        }
        Ok(answer)
    }

    fn workspace_edit(&self, file: &Path, edit: &FileEdit) -> Handled<WorkspaceEdit> {
        let real = file.canonicalize().ok();
        // The editor may know the file by another path, as through a link.
        let open = (lock(&self.documents).iter())
            .find(|(uri, _)| real.is_some() && real_path(uri) == real)
            .map(|(uri, document)| (uri.clone(), document.version, sha256(document.text.as_bytes())));
        if open
            .as_ref()
            .map_or(real.is_some() != edit.old_sha256.is_some(), |(.., now)| Some(now) != edit.old_sha256.as_ref())
        {
            return Err(Code::BadInput.because(format!("{} changed meanwhile; ask again", edit.file)));
        }
        let (uri, version) =
            open.map_or((Uri::from_file_path(file), None), |(uri, version, _)| (Some(uri), Some(version)));
        let uri = uri.ok_or_else(|| Code::BadInput.because(format!("{} has no URI; rename it", edit.file)))?;
        let edits: Vec<TextEdit> = edit.changes.iter().map(text_edit).collect();
        let abilities = self
            .capabilities
            .get()
            .and_then(|client| client.workspace.as_ref()?.workspace_edit.clone())
            .unwrap_or_default();
        let has_versions = abilities.document_changes == Some(true);
        let can_create = abilities.resource_operations.unwrap_or_default().contains(&ResourceOperationKind::Create);
        if real.is_none() && !can_create {
            write_atomically(file, b"")?;
        }
        let creates = real.is_none() && can_create;
        if !has_versions && !creates {
            return Ok(WorkspaceEdit::new([(uri, edits)].into()));
        }
        let create = if creates {
            Some(ResourceOp::Create(CreateFile { uri: uri.clone(), options: None, annotation_id: None }))
        } else {
            None
        };
        let text_document = OptionalVersionedTextDocumentIdentifier { uri, version };
        let change = TextDocumentEdit { text_document, edits: edits.into_iter().map(OneOf::Left).collect() };
        let operations =
            create.map(DocumentChangeOperation::Op).into_iter().chain([DocumentChangeOperation::Edit(change)]);
        Ok(WorkspaceEdit {
            document_changes: Some(DocumentChanges::Operations(operations.collect())),
            ..Default::default()
        })
    }
}

fn text_edit(LineChange { line, removed, text }: &LineChange) -> TextEdit {
    let start_of = |line: usize| Position { line: line as u32 - 1, character: 0 };
    TextEdit { range: Range { start: start_of(*line), end: start_of(line + removed) }, new_text: text.clone() }
}

fn outcomes(answer: &Answer) -> Vec<(MessageType, String)> {
    let outcome = |entry: &throwline_core::report::Entry| match (&entry.test, entry.status, entry.reason.as_deref()) {
        (Some(test), ..) => (MessageType::INFO, format!("added {} to {}", test.name, test.file)),
        (_, Status::Covered, _) => (MessageType::INFO, "a test fires this throw already".to_owned()),
        (_, Status::Unreachable, Some(proof)) => {
            (MessageType::WARNING, format!("nothing can fire this throw: {proof}"))
        }
        (.., reason) => (MessageType::WARNING, format!("no test: {}", reason.unwrap_or("none was found"))),
    };
    answer.report.entries().map(outcome).collect()
}
