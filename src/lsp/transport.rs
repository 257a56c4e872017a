//! JSON-RPC messages, and their frames. `lsp-server` cannot tell bad JSON from a bad request, nor answer either.

use std::io::{self, BufRead, Read, Write};

use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub enum ErrorCode {
    ParseError = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    InternalError = -32603,
    ServerNotInitialized = -32002,
    RequestFailed = -32803,
}

pub type Failure = (ErrorCode, String);

pub enum Incoming {
    Request { id: Value, method: String, params: Value },
    Notification { method: String, params: Value },
    Response,
    Malformed { id: Value, failure: Failure },
}

/// `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    let unparsed = |reason| Incoming::Malformed { id: Value::Null, failure: (ErrorCode::ParseError, reason) };
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        if line.trim_ascii().is_empty() {
            break;
        }
        // Not only at the start of the line, where the rest of a badly framed message may be.
        if let Some((_, value)) = String::from_utf8_lossy(&line).to_lowercase().rsplit_once("content-length:")
        {
            length = value.trim().parse().ok();
        }
    }
    let Some(length) = length else {
        return Ok(Some(unparsed("the header has no valid `Content-Length`".to_owned())));
    };
    let mut body = Vec::new();
    if (input.take(length).read_to_end(&mut body)? as u64) < length {
        return Ok(None);
    }
    replace_lone_surrogates(&mut body);
    Ok(Some(serde_json::from_slice(&body).map_or_else(|error| unparsed(error.to_string()), classify)))
}

/// A buffer in UTF-16 may hold half a character, which a `String` cannot. U+FFFD takes the same one column.
fn replace_lone_surrogates(json: &mut [u8]) {
    let unit = |json: &[u8], at: usize| {
        u16::from_str_radix(str::from_utf8(json.get(at..at + 6)?.strip_prefix(b"\\u")?).ok()?, 16).ok()
    };
    let mut at = 0;
    while let Some(distance) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += distance;
        match (unit(json, at), unit(json, at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => at += 6,
            (Some(0xd800..=0xdfff), _) => json[at..at + 6].copy_from_slice(b"\\ufffd"),
            _ => {}
        }
        at += 2;
    }
}

fn classify(message: Value) -> Incoming {
    let invalid = |id: Option<Value>, reason: &str| Incoming::Malformed {
        id: id.unwrap_or_default(),
        failure: (ErrorCode::InvalidRequest, reason.to_owned()),
    };
    let Value::Object(mut fields) = message else { return invalid(None, "a message must be an object") };
    let (id, params) = (fields.remove("id"), fields.remove("params").unwrap_or_default());
    match fields.remove("method") {
        None if fields.contains_key("result") || fields.contains_key("error") => Incoming::Response,
        _ if id.as_ref().is_some_and(|id| !id.is_number() && !id.is_string()) => {
            invalid(None, "`id` must be a number or a string")
        }
        _ if fields.get("jsonrpc").is_none_or(|version| version != "2.0") => {
            invalid(id, "`jsonrpc` must be \"2.0\"")
        }
        Some(Value::String(method)) => match id {
            Some(id) => Incoming::Request { id, method, params },
            None => Incoming::Notification { method, params },
        },
        _ => invalid(id, "`method` must be a string"),
    }
}

pub fn request(id: u64, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
}

pub fn notification(method: &str, params: Value) -> Value {
    let mut message = json!({ "jsonrpc": "2.0", "method": method });
    message["params"] = params;
    message
}

pub fn response(id: Value, outcome: Result<Value, Failure>) -> Value {
    let mut message = json!({ "jsonrpc": "2.0", "id": id });
    match outcome {
        Ok(result) => message["result"] = result,
        Err((code, reason)) => message["error"] = json!({ "code": code as i32, "message": reason }),
    }
    message
}

pub fn write(output: &mut impl Write, message: &Value) -> io::Result<()> {
    let body = serde_json::to_vec(message)?;
    write!(output, "Content-Length: {}\r\n\r\n", body.len())?;
    output.write_all(&body)?;
    output.flush()
}
