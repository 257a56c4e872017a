//! The formats that start with `file:line:column`, as editors and build logs expect.

use super::excerpt::{Excerpt, brief, help_lines, place, shown_labels};
use super::{Diagnostic, Label};
use crate::source::Sources;

pub(super) fn short(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let at = diagnostic.span().map(|span| place(sources, span.start) + ": ").unwrap_or_default();
    format!("{at}{}[{}]: {}\n", diagnostic.severity(), diagnostic.code, brief(&diagnostic.message))
}

pub(super) fn with_excerpts(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let mut text = short(diagnostic, sources);
    for (index, label) in shown_labels(diagnostic).iter().enumerate() {
        text += &match index {
            0 => underlined(label, sources, &brief(&label.text)),
            _ => {
                let at = place(sources, label.span.start);
                format!("{at}: note: {}\n{}", brief(&label.text), underlined(label, sources, ""))
            }
        };
    }
    text.extend(help_lines(diagnostic).iter().map(|line| format!("      = help: {line}\n")));
    text
}

fn underlined(label: &Label, sources: &Sources, remark: &str) -> String {
    let excerpt = Excerpt::around(sources, label.span.start);
    let (line, marked) = (excerpt.text(), excerpt.locate(label.span));
    let indent: String = line[..marked.start].chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
    let carets = "^".repeat(line[marked].chars().count().max(1));
    let number = format!("{:>5}", excerpt.line);
    let underline = format!("{} | {indent}{carets} {remark}", " ".repeat(number.len()));
    format!("{number} | {line}\n{}\n", underline.trim_end())
}
