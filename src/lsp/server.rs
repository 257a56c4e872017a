//! The protocol's life cycle, and which function answers which message.

use std::collections::VecDeque;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use lsp_types::notification::{self as notices, Notification as _};
use lsp_types::request::{self as requests, Request as _};
use lsp_types::{MessageType, Url};
use serde_json::{Value, json};

use super::client::{Client, Feature};
use super::files::Document;
use super::problems::{self, Published};
use super::transport::{self, ErrorCode, Failure, Incoming};
use super::workspace::Workspace;
use super::{complete, formatting, navigate, outline, rename, signature, tokens};
use crate::driver::CppSettings;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

pub struct Server {
    phase: Phase,
    workspace: Workspace,
    published: Published,
    /// The addresses of the buffers whose diagnostics are out of date, the most urgent first.
    stale: VecDeque<String>,
    pub editor_process: Option<i32>,
    requests_sent: u64,
    outbox: Vec<Value>,
}

impl Server {
    pub fn new(cpp: CppSettings, editor_process: Option<i32>) -> Server {
        let mut workspace = Workspace::default();
        workspace.cpp = cpp;
        let (published, stale, requests_sent, outbox) = Default::default();
        Server { phase: Phase::Starting, workspace, published, stale, editor_process, requests_sent, outbox }
    }

    pub fn is_shut_down(&self) -> bool {
        self.phase == Phase::ShutDown
    }

    pub fn take_outbox(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.outbox)
    }

    pub fn handle(&mut self, message: Incoming) {
        match message {
            Incoming::Request { id, method, params } => {
                let outcome = self.guarded(|server| server.answer(&method, params));
                self.outbox.push(transport::response(id, outcome));
            }
            Incoming::Notification { method, params } if self.phase == Phase::Running => {
                if let Err((_, message)) =
                    self.guarded(|server| server.notice(&method, params).map_err(invalid))
                {
                    self.complain(format!("{method}: {message}"));
                }
            }
            Incoming::Malformed { id, failure } => self.outbox.push(transport::response(id, Err(failure))),
            Incoming::Notification { .. } | Incoming::Response => {}
        }
    }

    pub fn has_work(&self) -> bool {
        self.phase == Phase::Running && !self.stale.is_empty()
    }

    /// Publishes the diagnostics of one buffer.
    pub fn work(&mut self) {
        let Some(address) = self.stale.pop_front() else { return };
        let refresh = |Server { workspace, published, .. }: &mut Server| {
            Ok(workspace.seen_from(&address, |workspace| published.refresh(workspace, &address)))
        };
        match self.guarded(refresh) {
            Ok(updates) => {
                updates.into_iter().for_each(|update| self.tell(notices::PublishDiagnostics::METHOD, update))
            }
            Err((_, message)) => self.complain(message),
        }
    }

    fn complain(&mut self, message: String) {
        self.tell(notices::LogMessage::METHOD, json!({ "type": MessageType::ERROR, "message": message }));
    }

    fn tell(&mut self, method: &str, params: Value) {
        self.outbox.push(transport::notification(method, params));
    }

    fn ask(&mut self, method: &str, params: Value) {
        self.requests_sent += 1;
        self.outbox.push(transport::request(self.requests_sent, method, params));
    }

    /// A fault in the compiler costs one answer, and not the session.
    fn guarded<T>(&mut self, job: impl FnOnce(&mut Server) -> Result<T, Failure>) -> Result<T, Failure> {
        catch_unwind(AssertUnwindSafe(|| job(self))).unwrap_or_else(|_| {
            Err((ErrorCode::InternalError, "crowc failed; its standard error says where".to_owned()))
        })
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, Failure> {
        match (self.phase, method) {
            (Phase::Starting, requests::Initialize::METHOD) => self.initialise(params).map_err(invalid),
            (Phase::Starting, _) => {
                Err((ErrorCode::ServerNotInitialized, "`initialize` comes first".to_owned()))
            }
            (Phase::ShutDown, _) | (_, requests::Initialize::METHOD) => {
                Err((ErrorCode::InvalidRequest, format!("it is too late for `{method}`")))
            }
            (_, requests::Shutdown::METHOD) => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            (_, requests::ExecuteCommand::METHOD) if self.workspace.client.takes_fixes_as_commands() => {
                let edit = &params["arguments"][0];
                if params["command"] != problems::FIX_COMMAND || !edit.is_object() {
                    return Err((ErrorCode::InvalidParams, "the server gave no such command".to_owned()));
                }
                self.ask(requests::ApplyWorkspaceEdit::METHOD, json!({ "edit": edit }));
                Ok(Value::Null)
            }
            _ => self.workspace.seen_from(&address_in(&params), |workspace| query(workspace, method, params)),
        }
    }

    /// Reads only what the server needs, since `InitializeParams` refuses values that a later protocol may add.
    fn initialise(&mut self, params: Value) -> serde_json::Result<Value> {
        let _: serde_json::Map<String, Value> = serde_json::from_value(params.clone())?;
        let workspace = &mut self.workspace;
        workspace.folders = paths_of(&params["workspaceFolders"]);
        if workspace.folders.is_empty() {
            let root = path_of(&params["rootUri"]).or_else(|| Some(params["rootPath"].as_str()?.into()));
            workspace.folders.extend(root);
        }
        let base = workspace.folders.first().cloned().unwrap_or_default();
        add_settings(&mut workspace.cpp, &params["initializationOptions"], &base)?;
        workspace.client = Client(params["capabilities"].clone());
        let process = params["processId"].as_i64().and_then(|process| process.try_into().ok());
        self.editor_process = process.or(self.editor_process);
        self.phase = Phase::Running;
        Ok(json!({
            "capabilities": workspace.client.server_capabilities(),
            "serverInfo": { "name": "crowc", "version": env!("CARGO_PKG_VERSION") },
        }))
    }

    fn notice(&mut self, method: &str, params: Value) -> serde_json::Result<()> {
        let address = address_in(&params);
        match method {
            notices::Initialized::METHOD if self.workspace.client.supports(Feature::WatchedFiles) => {
                let registration = json!({
                    "id": "sources",
                    "method": notices::DidChangeWatchedFiles::METHOD,
                    "registerOptions": { "watchers": [{ "globPattern": "**/*.{crow,cw}" }, { "globPattern": "**/crow.toml" }] },
                });
                self.ask(requests::RegisterCapability::METHOD, json!({ "registrations": [registration] }));
            }
            notices::DidChangeTextDocument::METHOD => {
                let change: lsp_types::DidChangeTextDocumentParams = serde_json::from_value(params)?;
                self.workspace.edit(&address, change.text_document.version, change.content_changes);
                self.schedule(Some(address));
            }
            notices::DidOpenTextDocument::METHOD => {
                let lsp_types::TextDocumentItem { uri, version, text, .. } =
                    serde_json::from_value::<lsp_types::DidOpenTextDocumentParams>(params)?.text_document;
                self.workspace.documents.insert(Document { address: address.clone(), uri, version, text });
                self.start_afresh(Some(address));
            }
            notices::DidCloseTextDocument::METHOD => {
                self.workspace.documents.remove(&address);
                self.start_afresh(Some(address));
            }
            notices::DidChangeWorkspaceFolders::METHOD => {
                let removed = paths_of(&params["event"]["removed"]);
                self.workspace.folders.retain(|folder| !removed.contains(folder));
                self.workspace.folders.extend(paths_of(&params["event"]["added"]));
                self.start_afresh(None);
            }
            notices::DidSaveTextDocument::METHOD | notices::DidChangeWatchedFiles::METHOD => {
                self.start_afresh(None)
            }
            _ => {}
        }
        Ok(())
    }

    fn start_afresh(&mut self, first: Option<String>) {
        self.workspace.forget();
        self.schedule(first);
    }

    /// Queues `first`, and after it every buffer whose analysis has been dropped.
    fn schedule(&mut self, first: Option<String>) {
        for (file, Document { address, .. }) in self.workspace.documents.buffers() {
            if !self.stale.contains(address) && !self.workspace.is_analysed(file) {
                self.stale.push_back(address.clone());
            }
        }
        if let Some(first) = first {
            self.stale.retain(|address| *address != first);
            self.stale.push_front(first);
        }
    }
}

fn query(workspace: &Workspace, method: &str, mut params: Value) -> Result<Value, Failure> {
    // What the editor hands back here is never read, and may hold values that `lsp_types` refuses.
    if let Some(Value::Object(context)) = params.get_mut("context") {
        context.remove("activeSignatureHelp");
        context.insert("diagnostics".to_owned(), json!([]));
    }
    macro_rules! dispatch {
        ($($request:ident => $handler:expr,)*) => {
            match method {
                $(requests::$request::METHOD => call::<requests::$request>(params, |params| $handler(workspace, params)),)*
                _ => Err((ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
            }
        };
    }
    dispatch! {
        HoverRequest => |w, p| Ok(navigate::hover(w, p)),
        GotoDefinition => |w, p| Ok(navigate::definition(w, p)),
        References => |w, p| Ok(navigate::references(w, p)),
        DocumentHighlightRequest => |w, p| Ok(navigate::highlights(w, p)),
        PrepareRenameRequest => rename::prepare,
        Rename => rename::rename,
        Completion => |w, p| Ok(complete::complete(w, p)),
        SignatureHelpRequest => |w, p| Ok(signature::help(w, p)),
        DocumentSymbolRequest => |w, p| Ok(outline::of_document(w, p)),
        WorkspaceSymbolRequest => |w, p| Ok(outline::of_workspace(w, p)),
        SemanticTokensFullRequest => |w, p| Ok(tokens::of_document(w, p)),
        CodeActionRequest => |w, p| Ok(problems::quick_fixes(w, p)),
        Formatting => |w, p| Ok(formatting::edits(w, p)),
    }
}

/// A handler fails with the reason to show the user.
fn call<R: requests::Request>(
    params: Value,
    handler: impl FnOnce(R::Params) -> Result<R::Result, String>,
) -> Result<Value, Failure> {
    let result = handler(serde_json::from_value(params).map_err(invalid)?)
        .map_err(|reason| (ErrorCode::RequestFailed, reason))?;
    serde_json::to_value(result).map_err(invalid)
}

fn invalid(error: serde_json::Error) -> Failure {
    (ErrorCode::InvalidParams, error.to_string())
}

fn address_in(params: &Value) -> String {
    params["textDocument"]["uri"].as_str().unwrap_or_default().to_owned()
}

fn path_of(uri: &Value) -> Option<PathBuf> {
    Url::parse(uri.as_str()?).ok()?.to_file_path().ok()
}

fn paths_of(folders: &Value) -> Vec<PathBuf> {
    folders.as_array().into_iter().flatten().filter_map(|folder| path_of(&folder["uri"])).collect()
}

/// Relative folders start at `base`.
fn add_settings(cpp: &mut CppSettings, options: &Value, base: &Path) -> serde_json::Result<()> {
    let list = |name: &str| {
        serde_json::from_value::<Option<Vec<String>>>(options[name].clone()).map(Option::unwrap_or_default)
    };
    cpp.include_dirs.extend(list("importDirs")?.iter().map(|folder| base.join(folder)));
    cpp.system_dirs.extend(list("systemDirs")?.iter().map(|folder| base.join(folder)));
    cpp.definitions.extend(list("defines")?);
    cpp.flags.extend(list("flags")?.into_iter().map(Into::into));
    cpp.packages.extend(list("packages")?);
    cpp.compiler.extend(list("compiler")?.into_iter().map(Into::into));
    if let Some(name) = options["std"].as_str().filter(|name| !name.is_empty()) {
        cpp.standard =
            Some(name.parse().map_err(|why: String| serde_json::Error::io(io::Error::other(why)))?);
    }
    Ok(())
}
