//! Names from imported headers, about which libclang is asked.

use std::fs;

use lsp_types::{CompletionItem, CompletionItemKind, Location, Url};

use super::analysis::Analysis;
use super::files::{Files, Overrides};
use super::lines::Lines;
use super::workspace::Workspace;
use crate::driver::{Browser, Declaration, DeclarationKind};
use crate::parallel::lock;
use crate::source::Span;
use crate::types::imported::Mention;

const MOST_OVERLOADS: usize = 8;

/// The name that the cursor is in, or just after.
pub fn mention_at(analysis: &Analysis, offset: u32) -> Option<Mention> {
    let mentions = lock(&analysis.checked.model.imports.mentions);
    mentions.iter().find(|mention| mention.span.contains(Span::new(offset, offset))).cloned()
}

fn browse<T>(workspace: &Workspace, analysis: &Analysis, ask: impl FnOnce(Browser) -> T) -> T {
    let overrides = Overrides::default();
    let host = Files::new(workspace, &analysis.roots, &overrides);
    ask(Browser { parsed: &analysis.parsed, imports: &analysis.checked.model.imports, host: &host })
}

pub fn declarations(workspace: &Workspace, analysis: &Analysis, mention: &Mention) -> Vec<Declaration> {
    browse(workspace, analysis, |browser| browser.declarations(mention))
}

/// The signatures, and the first comment.
pub fn summary(declarations: &[Declaration]) -> Option<(String, Option<String>)> {
    let mut lines = Vec::from_iter(declarations.iter().take(MOST_OVERLOADS).map(|it| it.signature.clone()));
    if let Some(more @ 1..) = declarations.len().checked_sub(MOST_OVERLOADS) {
        lines.push(format!("// and {more} more"));
    }
    (!lines.is_empty()).then(|| (lines.join("\n"), declarations.iter().find_map(|it| it.comment.clone())))
}

pub fn location(declaration: &Declaration) -> Option<Location> {
    let (path, offset) = declaration.place.as_ref()?;
    let path = fs::canonicalize(path).ok()?;
    let before = String::from_utf8_lossy(fs::read(&path).ok()?.get(..*offset)?).into_owned();
    let text = before.trim_start_matches('\u{feff}').to_owned() + &declaration.name;
    let range = Lines::new(&text).range(text.len() - declaration.name.len(), text.len());
    Some(Location::new(Url::from_file_path(path).ok()?, range))
}

pub fn completions(workspace: &Workspace, analysis: &Analysis, mention: &Mention) -> Vec<CompletionItem> {
    let item = |declaration: Declaration| CompletionItem {
        label: declaration.name,
        kind: Some(match declaration.kind {
            DeclarationKind::Namespace => CompletionItemKind::MODULE,
            DeclarationKind::Class => CompletionItemKind::CLASS,
            DeclarationKind::Enum => CompletionItemKind::ENUM,
            DeclarationKind::Enumerator => CompletionItemKind::ENUM_MEMBER,
            DeclarationKind::Function => CompletionItemKind::FUNCTION,
            DeclarationKind::Method => CompletionItemKind::METHOD,
            DeclarationKind::Field => CompletionItemKind::FIELD,
            DeclarationKind::Variable => CompletionItemKind::VARIABLE,
            DeclarationKind::Macro => CompletionItemKind::CONSTANT,
        }),
        detail: Some(declaration.signature),
        documentation: declaration.comment.map(|comment| workspace.client.completion_documentation(comment)),
        ..CompletionItem::default()
    };
    browse(workspace, analysis, |browser| browser.completions(mention)).into_iter().map(item).collect()
}
