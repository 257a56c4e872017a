//! An editor that has a project's root and one of its modules open in `crowc lsp`.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::Instant;

use lsp_types::Url;
use serde_json::{Value, json};

use crate::measure::{Bench, median, table};
use crate::ordinary::{Project, with_statement};

const ROUNDS: usize = 10;

pub struct Editor {
    server: Child,
    output: BufReader<ChildStdout>,
    /// The module that is edited, and its text on disk.
    uri: Url,
    text: String,
    version: usize,
}

impl Editor {
    pub fn open(bench: &Bench, project: &Project) -> Editor {
        let mut server =
            bench.command("crowc lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let uri = |name: &str| Url::from_file_path(bench.path(name).canonicalize().unwrap()).unwrap();
        let (root, module) = (project.root(), &project.editable[1]);
        let mut editor = Editor { server, output, uri: uri(module), text: bench.read(module), version: 0 };
        editor.ask("initialize", json!({ "rootUri": uri(&root).join(".").unwrap(), "capabilities": {} }));
        editor.send(json!({ "method": "initialized", "params": {} }));
        for name in [&root, module] {
            let document =
                json!({ "uri": uri(name), "languageId": "crow", "version": 0, "text": bench.read(name) });
            editor.send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }));
        }
        editor
    }

    /// In milliseconds. The edits make a mistake in one body and mend it, in turn.
    pub fn edit_to_diagnostics(&mut self) -> f64 {
        median(self.times(|editor| {
            editor.version += 1;
            let is_wrong = editor.version % 2 == 1;
            let value = if is_wrong { "true".to_owned() } else { editor.version.to_string() };
            let change = json!({ "text": with_statement(&editor.text, &format!("xs.push({value})")) });
            let document = json!({ "uri": editor.uri, "version": editor.version });
            let params = json!({ "textDocument": document, "contentChanges": [change] });
            editor.send(json!({ "method": "textDocument/didChange", "params": params }));
            editor.receive(|message| {
                let has_error = |all: &Vec<Value>| all.iter().any(|diagnostic| diagnostic["severity"] == 1);
                message["params"]["uri"] == document["uri"]
                    && message["params"]["diagnostics"].as_array().map(has_error) == Some(is_wrong)
            });
        }))
    }

    pub fn requests(mut self) {
        let line = self.text.lines().position(|line| line.starts_with("export func edited")).unwrap();
        let on_name = json!({ "line": line, "character": "export func e".len() });
        let in_body = json!({ "line": line + 1, "character": "  xs.".len() });
        table(&["Request, 100,000 ordinary lines", "median, wall ms", "slowest"]);
        for (name, position) in
            [("hover", &on_name), ("completion", &in_body), ("references", &on_name), ("rename", &on_name)]
        {
            let params = json!({
                "textDocument": { "uri": self.uri },
                "position": position,
                "context": { "includeDeclaration": true, "triggerKind": 1 },
                "newName": "fresh",
            });
            let method = format!("textDocument/{name}");
            let times =
                self.times(|editor| assert!(!editor.ask(&method, params.clone()).is_null(), "{name}"));
            let slowest = times.iter().copied().fold(0.0, f64::max);
            println!("| {name} | {:.1} | {slowest:.1} |", median(times));
        }
        self.ask("shutdown", Value::Null);
        self.send(json!({ "method": "exit" }));
        self.server.wait().unwrap();
    }

    fn times(&mut self, action: impl Fn(&mut Editor)) -> Vec<f64> {
        let time = |_| {
            let start = Instant::now();
            action(self);
            start.elapsed().as_secs_f64() * 1e3
        };
        (0..ROUNDS).map(time).collect()
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "id": 1, "method": method, "params": params }));
        self.receive(|message| message["id"] == 1 && message["method"].is_null())["result"].take()
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.server.stdin.as_mut().unwrap().write_all(framed.as_bytes()).unwrap();
    }

    fn receive(&mut self, is_awaited: impl Fn(&Value) -> bool) -> Value {
        loop {
            let headers = (&mut self.output).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
            let length =
                headers.filter_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok()).last();
            let mut body = vec![0; length.expect("the server has ended")];
            self.output.read_exact(&mut body).unwrap();
            let message = serde_json::from_slice(&body).unwrap();
            if is_awaited(&message) {
                return message;
            }
        }
    }
}
