//! An editor, as far as the server can tell: it runs `crowc lsp` and talks to it through pipes.

use std::collections::HashMap;
use std::io::BufReader;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request, ResponseError};
use lsp_types::Url;
use serde_json::{Value, json};

use crate::support::{CROWC, Project};

pub struct Editor {
    pub project: Project,
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    buffers: HashMap<String, String>,
    version: i32,
    /// What the server has said unasked, and no test has looked at yet.
    notices: Vec<Notification>,
    pub requests: Vec<Request>,
}

impl Editor {
    pub fn uninitialised(files: &[(&str, &str)]) -> Editor {
        let project = Project::new(files);
        let mut command = project.command(CROWC, &["lsp"]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (buffers, version, notices, requests) = Default::default();
        Editor { project, server, input, output, buffers, version, notices, requests }
    }

    pub fn new(files: &[(&str, &str)]) -> Editor {
        let signatures = json!({ "parameterInformation": { "labelOffsetSupport": true } });
        let features = json!({
            "codeAction": { "codeActionLiteralSupport": { "codeActionKind": { "valueSet": ["quickfix"] } } },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            "hover": { "contentFormat": ["markdown"] },
            "publishDiagnostics": { "relatedInformation": true },
            "signatureHelp": { "signatureInformation": signatures },
        });
        Editor::capable_of(files, json!({ "textDocument": features })).0
    }

    /// With the capabilities that the server answers with.
    pub fn capable_of(files: &[(&str, &str)], capabilities: Value) -> (Editor, Value) {
        let mut editor = Editor::uninitialised(files);
        let options = json!({ "importDirs": ["vendor"] });
        let started = editor.ask(
            "initialize",
            json!({ "rootUri": editor.uri(""), "capabilities": capabilities, "initializationOptions": options }),
        );
        editor.tell("initialized", json!({}));
        (editor, started["capabilities"].clone())
    }

    /// `name` is a path in the project, or an address already.
    pub fn uri(&self, name: &str) -> String {
        Url::parse(name).unwrap_or_else(|_| Url::from_file_path(self.project.path(name)).unwrap()).into()
    }

    pub fn document(&self, name: &str) -> Value {
        json!({ "textDocument": { "uri": self.uri(name) } })
    }

    pub fn text(&self, name: &str) -> String {
        let uri = self.uri(name);
        let on_disk = || std::fs::read_to_string(Url::parse(&uri).unwrap().to_file_path().unwrap()).unwrap();
        self.buffers.get(&uri).cloned().unwrap_or_else(on_disk)
    }

    pub fn open(&mut self, name: &str) {
        self.set(name, &self.text(name));
    }

    /// Gives a buffer this text, opening it if need be.
    pub fn set(&mut self, name: &str, text: &str) {
        if self.buffers.insert(self.uri(name), text.to_owned()).is_some() {
            return self.change(name, json!({ "text": text }));
        }
        self.version += 1;
        let item =
            json!({ "uri": self.uri(name), "languageId": "crow", "version": self.version, "text": text });
        self.tell("textDocument/didOpen", json!({ "textDocument": item }));
    }

    /// Replaces the first `old` in an open buffer, sending only the difference.
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let text = self.text(name);
        let start = text.find(old).unwrap();
        self.buffers.insert(self.uri(name), text.replacen(old, new, 1));
        let range = json!({ "start": position(&text, start), "end": position(&text, start + old.len()) });
        self.change(name, json!({ "range": range, "text": new }));
    }

    fn change(&mut self, name: &str, change: Value) {
        self.version += 1;
        let document = json!({ "uri": self.uri(name), "version": self.version });
        self.tell("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
    }

    /// The parameters for the place in a file that `marked` shows with a `|`.
    pub fn at(&self, name: &str, marked: &str) -> Value {
        let text = self.text(name);
        let start =
            text.find(&marked.replacen('|', "", 1)).unwrap_or_else(|| panic!("no {marked:?} in {name}"));
        let position = position(&text, start + marked.find('|').unwrap());
        json!({ "textDocument": { "uri": self.uri(name) }, "position": position })
    }

    pub fn ask_at(&mut self, method: &str, name: &str, marked: &str) -> Value {
        self.ask(&format!("textDocument/{method}"), self.at(name, marked))
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let shown = params.to_string();
        self.try_ask(method, params).unwrap_or_else(|error| panic!("{method} {shown}: {error:?}"))
    }

    pub fn try_ask(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        Message::from(Request::new(1.into(), method.to_owned(), params)).write(&mut self.input).unwrap();
        loop {
            match self.receive() {
                Message::Response(response) => {
                    return response.error.map_or(Ok(response.result.unwrap_or_default()), Err);
                }
                Message::Notification(notice) => self.notices.push(notice),
                Message::Request(request) => self.requests.push(request),
            }
        }
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.to_owned(), params)).write(&mut self.input).unwrap();
    }

    fn receive(&mut self) -> Message {
        Message::read(&mut self.output).unwrap().expect("the server has ended")
    }

    /// Waits for the next diagnostics of a file.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        let uri = self.uri(name);
        loop {
            if let Some(index) = self.notices.iter().position(|notice| notice.params["uri"] == uri) {
                return list(&self.notices.remove(index).params["diagnostics"]);
            }
            let Message::Notification(notice) = self.receive() else { panic!("nothing was asked") };
            assert_eq!(notice.method, "textDocument/publishDiagnostics", "{notice:?}");
            self.notices.push(notice);
        }
    }

    #[track_caller]
    pub fn expect_clean(&mut self, name: &str) {
        assert_eq!(self.diagnostics(name), Vec::<Value>::new());
    }

    /// `file:line:text` for a location.
    pub fn show(&self, location: &Value) -> String {
        let (uri, range) = (location["uri"].as_str().unwrap(), &location["range"]);
        let line = range["start"]["line"].as_u64().unwrap() + 1;
        format!("{}:{line}:{}", uri.rsplit('/').next().unwrap(), self.excerpt(uri, range))
    }

    pub fn excerpt(&self, name: &str, range: &Value) -> String {
        let text = self.text(name);
        text[offset(&text, &range["start"])..offset(&text, &range["end"])].to_owned()
    }

    /// What a file would be after these edits.
    pub fn edited(&self, name: &str, edits: &Value) -> String {
        let mut text = self.text(name);
        for edit in list(edits).iter().rev() {
            let range = offset(&text, &edit["range"]["start"])..offset(&text, &edit["range"]["end"]);
            text.replace_range(range, edit["newText"].as_str().unwrap());
        }
        text
    }

    pub fn exit(&mut self) -> Option<i32> {
        self.tell("exit", Value::Null);
        self.wait()
    }

    pub fn wait(&mut self) -> Option<i32> {
        std::io::copy(&mut self.output, &mut std::io::sink()).unwrap();
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        if !std::thread::panicking() && self.server.try_wait().unwrap().is_none() {
            self.ask("shutdown", Value::Null);
            assert_eq!(self.exit(), Some(0));
        }
    }
}

pub fn list(value: &Value) -> Vec<Value> {
    value.as_array().cloned().unwrap_or_default()
}

/// One text field of each element.
pub fn texts(value: &Value, field: &str) -> Vec<String> {
    list(value).iter().map(|element| element[field].as_str().unwrap().to_owned()).collect()
}

pub fn position(text: &str, offset: usize) -> Value {
    let before = &text[..offset];
    json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count() })
}

fn offset(text: &str, wanted: &Value) -> usize {
    let line: usize =
        text.split_inclusive('\n').take(wanted["line"].as_u64().unwrap() as usize).map(str::len).sum();
    let rest: Vec<u16> =
        text[line..].encode_utf16().take(wanted["character"].as_u64().unwrap() as usize).collect();
    line + String::from_utf16(&rest).unwrap().len()
}
