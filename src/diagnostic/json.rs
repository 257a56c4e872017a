//! A diagnostic as one line of JSON. miette's own has no lines or columns.

use serde_json::{Value, json};

use super::Diagnostic;
use super::excerpt::stand_in;
use crate::source::{Sources, Span};

pub(super) fn line(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let located = |span: Span, key: &str, text: &str| {
        let mut object = range(span, sources);
        object[key] = text.into();
        object
    };
    let mut object = diagnostic.span().map_or_else(|| json!({}), |span| range(span, sources));
    object["severity"] = diagnostic.severity().into();
    object["code"] = diagnostic.code.to_string().into();
    object["message"] = diagnostic.message.as_str().into();
    object["labels"] =
        diagnostic.labels.iter().map(|label| located(label.span, "text", &label.text)).collect();
    object["help"] = diagnostic.help.as_deref().into();
    let fix = diagnostic.fix.as_ref().filter(|fix| fix.span != Span::NONE);
    object["fix"] = fix.map(|fix| located(fix.span, "replacement", &fix.replacement)).into();
    escape_controls(object.to_string()) + "\n"
}

/// JSON allows some characters bare that a terminal obeys, or that a reader takes for a line end.
fn escape_controls(json: String) -> String {
    if json.chars().all(|c| stand_in(c) == c) {
        return json;
    }
    json.chars()
        .map(|c| if stand_in(c) == c { c.to_string() } else { format!("\\u{:04x}", c as u32) })
        .collect()
}

fn range(span: Span, sources: &Sources) -> Value {
    let (start, end) = (sources.position(span.start), sources.position(span.end));
    json!({
        "file": sources[start.file].path.to_string_lossy(),
        "line": start.line,
        "column": start.column,
        "end_line": end.line,
        "end_column": end.column,
    })
}
