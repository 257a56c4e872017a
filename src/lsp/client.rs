//! What the editor says that it understands, and what the server offers it in return.

use lsp_types::{
    CodeActionKind, CompletionItemKind, Documentation, MarkupContent, MarkupKind, SymbolKind,
    TextDocumentSyncKind,
};
use serde_json::{Value, json};

use super::{problems, tokens};

/// The capabilities stay JSON, so that a part which is unknown or not as expected only counts as absent.
#[derive(Default)]
pub struct Client(pub Value);

/// Something that an editor may say yes to.
#[derive(Clone, Copy)]
pub enum Feature {
    ApplyEdit,
    CodeActionLiterals,
    DiagnosticVersions,
    DocumentChanges,
    HierarchicalSymbols,
    LabelOffsets,
    PreferredActions,
    PrepareRename,
    RelatedInformation,
    WatchedFiles,
}

impl Client {
    pub fn supports(&self, feature: Feature) -> bool {
        let path = match feature {
            Feature::ApplyEdit => "/workspace/applyEdit",
            Feature::CodeActionLiterals => "/textDocument/codeAction/codeActionLiteralSupport",
            Feature::DiagnosticVersions => "/textDocument/publishDiagnostics/versionSupport",
            Feature::DocumentChanges => "/workspace/workspaceEdit/documentChanges",
            Feature::HierarchicalSymbols => "/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport",
            Feature::LabelOffsets => {
                "/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport"
            }
            Feature::PreferredActions => "/textDocument/codeAction/isPreferredSupport",
            Feature::PrepareRename => "/textDocument/rename/prepareSupport",
            Feature::RelatedInformation => "/textDocument/publishDiagnostics/relatedInformation",
            Feature::WatchedFiles => "/workspace/didChangeWatchedFiles/dynamicRegistration",
        };
        matches!(self.0.pointer(path), Some(Value::Bool(true) | Value::Object(_)))
    }

    fn list(&self, path: &str) -> Option<&Vec<Value>> {
        self.0.pointer(path)?.as_array()
    }

    /// The first of the formats, in the editor's order of preference, that the server can write.
    fn markup(&self, path: &str) -> MarkupKind {
        let mut formats = self.list(path).into_iter().flatten();
        formats
            .find_map(|format| serde_json::from_value(format.clone()).ok())
            .unwrap_or(MarkupKind::PlainText)
    }

    pub fn hover_markup(&self) -> MarkupKind {
        self.markup("/textDocument/hover/contentFormat")
    }

    pub fn completion_documentation(&self, text: String) -> Documentation {
        documentation(self.markup("/textDocument/completion/completionItem/documentationFormat"), text)
    }

    pub fn signature_documentation(&self, text: String) -> Documentation {
        documentation(
            self.markup("/textDocument/signatureHelp/signatureInformation/documentationFormat"),
            text,
        )
    }

    fn lists(&self, path: &str, value: Value) -> bool {
        self.list(path).is_some_and(|known| known.contains(&value))
    }

    /// `kind` if the editor lists it, or else the nearest in the protocol's first version, which all editors know.
    pub fn completion_kind(&self, kind: CompletionItemKind) -> CompletionItemKind {
        match kind {
            _ if self.lists("/textDocument/completion/completionItemKind/valueSet", json!(kind)) => kind,
            CompletionItemKind::STRUCT | CompletionItemKind::TYPE_PARAMETER => CompletionItemKind::CLASS,
            CompletionItemKind::ENUM_MEMBER | CompletionItemKind::CONSTANT => CompletionItemKind::VALUE,
            _ => kind,
        }
    }

    pub fn document_symbol_kind(&self, kind: SymbolKind) -> SymbolKind {
        self.symbol_kind("/textDocument/documentSymbol/symbolKind/valueSet", kind)
    }

    pub fn workspace_symbol_kind(&self, kind: SymbolKind) -> SymbolKind {
        self.symbol_kind("/workspace/symbol/symbolKind/valueSet", kind)
    }

    fn symbol_kind(&self, path: &str, kind: SymbolKind) -> SymbolKind {
        match kind {
            _ if self.lists(path, json!(kind)) => kind,
            SymbolKind::STRUCT | SymbolKind::TYPE_PARAMETER => SymbolKind::CLASS,
            SymbolKind::ENUM_MEMBER => SymbolKind::CONSTANT,
            _ => kind,
        }
    }

    /// `list` is `tokenTypes` or `tokenModifiers`. An editor that asks for tokens without it gets them all.
    pub fn knows_token(&self, list: &str, name: &str) -> bool {
        let known = self.0["textDocument"]["semanticTokens"][list].as_array();
        known.is_none_or(|known| known.iter().any(|known| known == name))
    }

    pub fn server_capabilities(&self) -> Value {
        // The protocol allows these options only for an editor that has asked for them.
        let options = |feature, options| if self.supports(feature) { options } else { json!(true) };
        let mut capabilities = json!({
            "positionEncoding": "utf-16",
            "textDocumentSync": { "openClose": true, "change": TextDocumentSyncKind::INCREMENTAL, "save": true },
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "documentHighlightProvider": true,
            "renameProvider": options(Feature::PrepareRename, json!({ "prepareProvider": true })),
            "completionProvider": { "triggerCharacters": ["."] },
            "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
            "documentSymbolProvider": true,
            "workspaceSymbolProvider": true,
            "semanticTokensProvider": { "legend": tokens::legend(self), "full": true },
            "codeActionProvider":
                options(Feature::CodeActionLiterals, json!({ "codeActionKinds": [CodeActionKind::QUICKFIX] })),
            "documentFormattingProvider": true,
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        });
        if self.takes_fixes_as_commands() {
            capabilities["executeCommandProvider"] = json!({ "commands": [problems::FIX_COMMAND] });
        }
        capabilities
    }

    pub fn takes_fixes_as_commands(&self) -> bool {
        !self.supports(Feature::CodeActionLiterals) && self.supports(Feature::ApplyEdit)
    }
}

fn documentation(kind: MarkupKind, value: String) -> Documentation {
    match kind {
        MarkupKind::Markdown => Documentation::MarkupContent(MarkupContent { kind, value }),
        MarkupKind::PlainText => Documentation::String(value),
    }
}
