//! The protocol's life cycle, and which function answers which message.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as notices, Notification as _};
use lsp_types::request::{self as requests, Request as _};
use lsp_types::{InitializeParams, LogMessageParams, MessageType, WorkspaceFolder};
use serde_json::{Value, json};

use super::files::key_of;
use super::problems::{self, Published};
use super::workspace::Workspace;
use super::{complete, formatting, navigate, outline, rename, signature, tokens};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

type Failure = (ErrorCode, String);

pub struct Server {
    phase: Phase,
    workspace: Workspace,
    published: Published,
    /// The open files whose diagnostics are out of date, the most urgent first.
    stale: VecDeque<PathBuf>,
    can_watch_files: bool,
    outbox: Vec<Message>,
}

impl Server {
    pub fn new(import_dirs: Vec<PathBuf>) -> Server {
        let mut workspace = Workspace::default();
        workspace.import_dirs = import_dirs;
        let (published, stale, outbox) = Default::default();
        Server { phase: Phase::Starting, workspace, published, stale, can_watch_files: false, outbox }
    }

    pub fn is_shut_down(&self) -> bool {
        self.phase == Phase::ShutDown
    }

    pub fn take_outbox(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.outbox)
    }

    pub fn handle(&mut self, message: Message) {
        match message {
            Message::Request(Request { id, method, params }) => {
                let response = match self.guarded(|server| server.answer(&method, params)) {
                    Ok(result) => Response::new_ok(id, result),
                    Err((code, message)) => Response::new_err(id, code as i32, message),
                };
                self.outbox.push(response.into());
            }
            Message::Notification(Notification { method, params }) if self.phase == Phase::Running => {
                if let Err((_, message)) =
                    self.guarded(|server| server.notice(&method, params).map_err(invalid))
                {
                    self.complain(format!("{method}: {message}"));
                }
            }
            Message::Notification(_) | Message::Response(_) => {}
        }
    }

    pub fn has_work(&self) -> bool {
        self.phase == Phase::Running && !self.stale.is_empty()
    }

    /// Publishes the diagnostics of one file.
    pub fn work(&mut self) {
        let Some(file) = self.stale.pop_front() else { return };
        match self.guarded(|server| Ok(server.published.refresh(&server.workspace, &file))) {
            Ok(updates) => {
                updates.into_iter().for_each(|update| self.send::<notices::PublishDiagnostics>(update))
            }
            Err((_, message)) => self.complain(message),
        }
    }

    pub fn complain(&mut self, message: String) {
        self.send::<notices::LogMessage>(LogMessageParams { typ: MessageType::ERROR, message });
    }

    fn send<N: notices::Notification>(&mut self, params: N::Params) {
        self.outbox.push(Notification::new(N::METHOD.to_owned(), params).into());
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
            _ => query(&self.workspace, method, params),
        }
    }

    fn initialise(&mut self, params: Value) -> serde_json::Result<Value> {
        let root =
            params["rootUri"].as_str().and_then(|uri| lsp_types::Url::parse(uri).ok()?.to_file_path().ok());
        let params: InitializeParams = serde_json::from_value(params)?;
        let options = params.initialization_options.unwrap_or_default();
        let import_dirs: Option<Vec<PathBuf>> = serde_json::from_value(options["importDirs"].clone())?;
        let workspace = &mut self.workspace;
        workspace.folders =
            params.workspace_folders.map_or_else(|| Vec::from_iter(root), |folders| paths_of(&folders));
        let base = workspace.folders.first().cloned().unwrap_or_default();
        workspace.import_dirs.extend(import_dirs.into_iter().flatten().map(|dir| base.join(dir)));
        let watching = params
            .capabilities
            .workspace
            .and_then(|workspace| workspace.did_change_watched_files?.dynamic_registration);
        self.can_watch_files = watching == Some(true);
        self.phase = Phase::Running;
        Ok(
            json!({ "capabilities": capabilities(), "serverInfo": { "name": "crowc", "version": env!("CARGO_PKG_VERSION") } }),
        )
    }

    fn notice(&mut self, method: &str, params: Value) -> serde_json::Result<()> {
        match method {
            notices::Initialized::METHOD if self.can_watch_files => self.outbox.push(watch_request().into()),
            notices::DidChangeTextDocument::METHOD => {
                let change: lsp_types::DidChangeTextDocumentParams = serde_json::from_value(params)?;
                let file = key_of(&change.text_document.uri);
                self.workspace.edit(&file, change.text_document.version, change.content_changes);
                self.schedule(Some(file));
            }
            notices::DidOpenTextDocument::METHOD => {
                let item =
                    serde_json::from_value::<lsp_types::DidOpenTextDocumentParams>(params)?.text_document;
                let file = key_of(&item.uri);
                self.workspace.open(item);
                self.start_afresh(Some(file));
            }
            notices::DidCloseTextDocument::METHOD => {
                let file = key_of(
                    &serde_json::from_value::<lsp_types::DidCloseTextDocumentParams>(params)?
                        .text_document
                        .uri,
                );
                self.workspace.documents.remove(&file);
                self.start_afresh(Some(file));
            }
            notices::DidChangeWorkspaceFolders::METHOD => {
                let event =
                    serde_json::from_value::<lsp_types::DidChangeWorkspaceFoldersParams>(params)?.event;
                let removed = paths_of(&event.removed);
                self.workspace.folders.retain(|folder| !removed.contains(folder));
                self.workspace.folders.extend(paths_of(&event.added));
                self.start_afresh(None);
            }
            notices::DidSaveTextDocument::METHOD | notices::DidChangeWatchedFiles::METHOD => {
                self.start_afresh(None)
            }
            _ => {}
        }
        Ok(())
    }

    fn start_afresh(&mut self, first: Option<PathBuf>) {
        self.workspace.forget();
        self.schedule(first);
    }

    /// Queues `first`, and after it every open file whose analysis has been dropped.
    fn schedule(&mut self, first: Option<PathBuf>) {
        for file in self.workspace.documents.keys() {
            if !self.stale.contains(file) && !self.workspace.is_analysed(file) {
                self.stale.push_back(file.clone());
            }
        }
        if let Some(first) = first {
            self.stale.retain(|file| *file != first);
            self.stale.push_front(first);
        }
    }
}

fn query(workspace: &Workspace, method: &str, params: Value) -> Result<Value, Failure> {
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

fn paths_of(folders: &[WorkspaceFolder]) -> Vec<PathBuf> {
    folders.iter().filter_map(|folder| folder.uri.to_file_path().ok()).collect()
}

fn capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": lsp_types::TextDocumentSyncKind::INCREMENTAL, "save": true },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "renameProvider": { "prepareProvider": true },
        "completionProvider": { "triggerCharacters": ["."] },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "semanticTokensProvider": { "legend": tokens::legend(), "full": true },
        "codeActionProvider": { "codeActionKinds": [lsp_types::CodeActionKind::QUICKFIX] },
        "documentFormattingProvider": true,
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
    })
}

fn watch_request() -> Request {
    let registration = json!({
        "id": "sources",
        "method": notices::DidChangeWatchedFiles::METHOD,
        "registerOptions": { "watchers": [{ "globPattern": "**/*.{crow,cw}" }] },
    });
    Request::new(
        0.into(),
        requests::RegisterCapability::METHOD.to_owned(),
        json!({ "registrations": [registration] }),
    )
}
