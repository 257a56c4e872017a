//! Diagnostics and their quick fixes.

use std::collections::{BTreeMap, BTreeSet};

use lsp_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams, CodeActionResponse, Command,
    DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, Range, TextEdit,
};
use serde_json::{Value, json};

use super::analysis::Analysis;
use super::client::Feature;
use super::files::key_of;
use super::workspace::Workspace;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// More in one file would only slow the editor down.
const MOST_SHOWN: usize = 500;

/// Has the editor apply the edit that is its argument.
pub const FIX_COMMAND: &str = "crow.applyFix";

type ByAddress = BTreeMap<String, Vec<lsp_types::Diagnostic>>;

/// For the address of each buffer, what its program's analysis found there and in files that are not open.
#[derive(Default)]
pub struct Published(BTreeMap<String, ByAddress>);

impl Published {
    /// What to publish now that the buffer at `address` has been edited, opened or closed.
    pub fn refresh(&mut self, workspace: &Workspace, address: &str) -> Vec<Value> {
        let now = find(workspace, address);
        let before = self.0.remove(address).unwrap_or_default();
        let touched: BTreeSet<String> = before.into_keys().chain(now.keys().cloned()).collect();
        if !now.is_empty() {
            self.0.insert(address.to_owned(), now);
        }
        touched.iter().filter_map(|touched| self.update(workspace, address, touched)).collect()
    }

    /// A buffer is spoken for only by its own analysis, which is always the latest.
    fn update(&self, workspace: &Workspace, refreshed: &str, address: &str) -> Option<Value> {
        let mut update = json!({ "uri": address, "diagnostics": [] });
        let reporter = match workspace.documents.at(address) {
            Some(_) if address != refreshed => return None,
            Some((_, buffer)) => {
                if workspace.client.supports(Feature::DiagnosticVersions) {
                    update["version"] = buffer.version.into();
                }
                self.0.get(address)
            }
            None => self.0.values().find(|found| found.contains_key(address)),
        };
        if let Some(diagnostics) = reporter.and_then(|found| found.get(address)) {
            update["diagnostics"] = json!(diagnostics);
        }
        Some(update)
    }
}

fn find(workspace: &Workspace, address: &str) -> ByAddress {
    let Some((file, _)) = workspace.documents.at(address).filter(|(file, _)| !workspace.is_library(file))
    else {
        return ByAddress::new();
    };
    let analysis = workspace.diagnosis(file);
    let mut found = ByAddress::from([(address.to_owned(), Vec::new())]);
    for diagnostic in &analysis.diagnostics {
        let location = diagnostic
            .span()
            .and_then(|span| Some((analysis.location(workspace, span)?, analysis.key(span))));
        let place = match location.filter(|&(_, key)| key != file) {
            Some((_, key)) if workspace.documents.get(key).is_some() => continue,
            Some((location, _)) => location.uri.into(),
            None => address.to_owned(),
        };
        let shown = found.entry(place).or_default();
        if shown.len() < MOST_SHOWN {
            shown.push(convert(workspace, &analysis, diagnostic));
        }
    }
    for (uri, mistake) in workspace.projects.mistakes(file) {
        found.entry(uri.map_or(address.to_owned(), String::from)).or_default().push(mistake);
    }
    found
}

fn convert(workspace: &Workspace, analysis: &Analysis, diagnostic: &Diagnostic) -> lsp_types::Diagnostic {
    let (mut related, mut notes) = (Vec::new(), Vec::new());
    for label in diagnostic.labels.iter().skip(1) {
        let Some(location) = analysis.location(workspace, label.span) else { continue };
        match workspace.client.supports(Feature::RelatedInformation) {
            true => related.push(DiagnosticRelatedInformation { location, message: label.text.clone() }),
            false => notes.push(format!("{}: {}", analysis.place(label.span), label.text)),
        }
    }
    lsp_types::Diagnostic {
        related_information: Some(related).filter(|related| !related.is_empty()),
        ..with_notes(diagnostic, diagnostic.span().map(|span| analysis.range(span)), notes)
    }
}

pub fn with_notes(
    diagnostic: &Diagnostic,
    range: Option<Range>,
    notes: Vec<String>,
) -> lsp_types::Diagnostic {
    let cause = diagnostic.labels.first().map(|label| label.text.clone()).filter(|text| !text.is_empty());
    let help = diagnostic.help.as_ref().map(|help| format!("help: {help}"));
    let lines: Vec<String> =
        [diagnostic.message.clone()].into_iter().chain(cause).chain(notes).chain(help).collect();
    lsp_types::Diagnostic {
        range: range.unwrap_or_default(),
        severity: Some(if diagnostic.is_error() {
            DiagnosticSeverity::ERROR
        } else {
            DiagnosticSeverity::WARNING
        }),
        code: Some(NumberOrString::String(diagnostic.code.to_string())),
        source: Some("crowc".to_owned()),
        message: lines.join("\n"),
        ..Default::default()
    }
}

/// The fixes for the diagnostics on the lines of the selection.
pub fn quick_fixes(workspace: &Workspace, params: CodeActionParams) -> Option<CodeActionResponse> {
    let client = &workspace.client;
    // A kind takes in those that it is a prefix of, so the empty one takes in all.
    let is_wanted = |kind: &CodeActionKind| [CodeActionKind::QUICKFIX, CodeActionKind::EMPTY].contains(kind);
    let can_apply = client.supports(Feature::CodeActionLiterals) || client.takes_fixes_as_commands();
    if !can_apply || params.context.only.is_some_and(|only| !only.iter().any(is_wanted)) {
        return Some(Vec::new());
    }
    let file = Some(key_of(&params.text_document.uri)).filter(|file| !workspace.is_library(file))?;
    let analysis = workspace.diagnosis(&file);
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
            (old, "") if let Some((first, _)) = old.split_once('\n') => {
                format!("Remove `{} …`", first.trim_end())
            }
            (old, "") => format!("Remove `{old}`"),
            (old, new) => format!("Replace `{old}` with `{new}`"),
        };
        let edits = vec![TextEdit::new(location.range, fix.replacement.clone())];
        let edit = workspace.edit_of([(location.uri, edits)].into());
        if client.takes_fixes_as_commands() {
            let command = Command::new(title, FIX_COMMAND.to_owned(), Some(vec![json!(edit)]));
            return Some(CodeActionOrCommand::Command(command));
        }
        let action = CodeAction {
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![convert(workspace, &analysis, diagnostic)]),
            edit: Some(edit),
            is_preferred: client.supports(Feature::PreferredActions).then_some(true),
            ..Default::default()
        };
        Some(action.into())
    });
    Some(actions.take(MOST_SHOWN).collect())
}
