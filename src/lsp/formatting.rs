//! Formatting, as edits to only the lines that change, so that the cursor and marks stay where they are.

use lsp_types::{DocumentFormattingParams, TextEdit};
use similar::DiffTag;

use super::files::key_of;
use super::lines::Lines;
use super::workspace::Workspace;
use crate::format::{Paired, format};

/// A file with a syntax error is left alone.
pub fn edits(workspace: &Workspace, params: DocumentFormattingParams) -> Option<Vec<TextEdit>> {
    let text = &workspace.documents.get(&key_of(&params.text_document.uri))?.text;
    let formatted = format(text).ok()?;
    let diff = Paired::new(text, &formatted);
    let lines = Lines::new(text);
    let mut offset = 0;
    let edits = diff.ops.iter().filter_map(|op| {
        let start = offset;
        offset += diff.old[op.old_range()].iter().map(|line| line.len()).sum::<usize>();
        (op.tag() != DiffTag::Equal)
            .then(|| TextEdit::new(lines.range(start, offset), diff.new[op.new_range()].concat()))
    });
    Some(edits.collect())
}
