//! Diagnostics and their quick fixes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, DiagnosticRelatedInformation,
    DiagnosticSeverity, NumberOrString, PublishDiagnosticsParams, TextEdit, Url, WorkspaceEdit,
};

use super::analysis::Analysis;
use super::files::key_of;
use super::workspace::Workspace;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// More in one file would only slow the editor down.
const MOST_SHOWN: usize = 500;

type ByFile = BTreeMap<Url, Vec<lsp_types::Diagnostic>>;

/// For each open file, what its program's analysis found there and in files that are not open.
#[derive(Default)]
pub struct Published(BTreeMap<PathBuf, ByFile>);

impl Published {
    /// What to tell the editor now that `file` has been edited, opened or closed.
    pub fn refresh(&mut self, workspace: &Workspace, file: &Path) -> Vec<PublishDiagnosticsParams> {
        let now = find(workspace, file);
        let before = self.0.remove(file).unwrap_or_default();
        let mut touched: Vec<Url> = before.into_keys().chain(now.keys().cloned()).collect();
        touched.sort();
        touched.dedup();
        if !now.is_empty() {
            self.0.insert(file.to_owned(), now);
        }
        touched.into_iter().filter_map(|uri| self.update(workspace, file, uri)).collect()
    }

    /// An open file is spoken for only by its own analysis, which is always the latest.
    fn update(&self, workspace: &Workspace, refreshed: &Path, uri: Url) -> Option<PublishDiagnosticsParams> {
        let file = key_of(&uri);
        let (reporter, version) = match workspace.documents.get(&file) {
            Some(_) if file != refreshed => return None,
            Some(document) => (self.0.get(&file), Some(document.version)),
            None => (self.0.values().find(|found| found.contains_key(&uri)), None),
        };
        let diagnostics = reporter.and_then(|found| found.get(&uri)).cloned().unwrap_or_default();
        Some(PublishDiagnosticsParams { uri, diagnostics, version })
    }
}

fn find(workspace: &Workspace, file: &Path) -> ByFile {
    let Some(document) = workspace.documents.get(file).filter(|_| !workspace.is_library(file)) else {
        return ByFile::new();
    };
    let analysis = workspace.analysis(file);
    let mut found = ByFile::from([(document.uri.clone(), Vec::new())]);
    for diagnostic in &analysis.diagnostics {
        let location = diagnostic.span().and_then(|span| analysis.location(workspace, span));
        let shown =
            found.entry(location.map_or_else(|| document.uri.clone(), |location| location.uri)).or_default();
        if shown.len() < MOST_SHOWN {
            shown.push(convert(workspace, &analysis, diagnostic));
        }
    }
    found
}

fn convert(workspace: &Workspace, analysis: &Analysis, diagnostic: &Diagnostic) -> lsp_types::Diagnostic {
    let related = diagnostic.labels.iter().skip(1).filter_map(|label| {
        Some(DiagnosticRelatedInformation {
            location: analysis.location(workspace, label.span)?,
            message: label.text.clone(),
        })
    });
    let cause = diagnostic.labels.first().map(|label| label.text.clone()).filter(|text| !text.is_empty());
    let help = diagnostic.help.as_ref().map(|help| format!("help: {help}"));
    let lines: Vec<String> = [Some(diagnostic.message.clone()), cause, help].into_iter().flatten().collect();
    lsp_types::Diagnostic {
        range: diagnostic.span().map(|span| analysis.range(span)).unwrap_or_default(),
        severity: Some(if diagnostic.is_error() {
            DiagnosticSeverity::ERROR
        } else {
            DiagnosticSeverity::WARNING
        }),
        code: Some(NumberOrString::String(diagnostic.code.to_string())),
        source: Some("crowc".to_owned()),
        message: lines.join("\n"),
        related_information: Some(related.collect()),
        ..Default::default()
    }
}

/// The fixes for the diagnostics on the lines of the selection.
pub fn quick_fixes(workspace: &Workspace, params: CodeActionParams) -> Option<CodeActionResponse> {
    let file = key_of(&params.text_document.uri);
    let analysis = workspace.analysis(&file);
    let is_selected = |span: Span| {
        let range = analysis.range(span);
        analysis.key(span) == file
            && range.start.line <= params.range.end.line
            && params.range.start.line <= range.end.line
    };
    let selected =
        analysis.diagnostics.iter().filter(|diagnostic| diagnostic.span().is_some_and(is_selected));
    let actions = selected.filter_map(|diagnostic| {
        let fix = diagnostic.fix.as_ref()?;
        let location = analysis.location(workspace, fix.span)?;
        let title = match (analysis.text(fix.span).trim(), fix.replacement.trim()) {
            ("", new) => format!("Insert `{new}`"),
            (old, "") => format!("Remove `{old}`"),
            (old, new) => format!("Replace `{old}` with `{new}`"),
        };
        let edits = vec![TextEdit::new(location.range, fix.replacement.clone())];
        let action = CodeAction {
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![convert(workspace, &analysis, diagnostic)]),
            edit: Some(WorkspaceEdit::new([(location.uri, edits)].into())),
            is_preferred: Some(true),
            ..Default::default()
        };
        Some(action.into())
    });
    Some(actions.take(MOST_SHOWN).collect())
}
