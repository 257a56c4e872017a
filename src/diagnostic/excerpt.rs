//! Source text made fit for a terminal: short, and unable to move the cursor or reorder what is shown.

use std::borrow::Cow;
use std::ops::Range;

use super::{Diagnostic, Label};
use crate::source::{File, Sources, Span};

/// In bytes. A longer line is cut down to the part around what is pointed at.
const LONGEST_LINE: usize = 160;
/// In bytes. A message may quote a name or a literal, which can be of any length.
const LONGEST_MESSAGE: usize = 1000;
const MOST_LABELS: usize = 64;
const CUT: &str = "…";

/// `file:line:column`
pub fn place(sources: &Sources, offset: u32) -> String {
    let position = sources.position(offset);
    let path = sources[position.file].path.to_string_lossy();
    format!("{}:{}:{}", printable(&path), position.line, position.column)
}

/// `text` with a visible stand-in for each character that a terminal would obey, line ends included.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_plain = text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
    match is_plain || text.chars().all(|c| stand_in(c) == c) {
        true => text.into(),
        false => text.chars().map(stand_in).collect(),
    }
}

pub(super) fn stand_in(c: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match c {
        '\t' => c,
        '\0'..' ' => char::from_u32(CONTROL_PICTURES + c as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ => c,
    }
}

/// A message on one line, without its middle if it is very long.
pub(super) fn brief(message: &str) -> Cow<'_, str> {
    if message.len() <= LONGEST_MESSAGE {
        return printable(message);
    }
    let head = &message[..message.floor_char_boundary(LONGEST_MESSAGE / 2)];
    let tail = &message[message.ceil_char_boundary(message.len() - LONGEST_MESSAGE / 4)..];
    format!("{}{CUT}{}", printable(head), printable(tail)).into()
}

/// The labels that get an excerpt.
pub(super) fn shown_labels(diagnostic: &Diagnostic) -> &[Label] {
    &diagnostic.labels[..diagnostic.labels.len().min(MOST_LABELS)]
}

/// The lines that follow the excerpts.
pub(super) fn help_lines(diagnostic: &Diagnostic) -> Vec<String> {
    let mut lines: Vec<String> =
        diagnostic.help.iter().flat_map(|help| help.lines()).map(|line| brief(line).into_owned()).collect();
    let hidden = diagnostic.labels.len() - shown_labels(diagnostic).len();
    if hidden > 0 {
        lines.push(format!("{hidden} more places are left out; `--message-format json` lists them all"));
    }
    lines
}

/// One line of a file, or a part of a long one.
pub(super) struct Excerpt<'a> {
    pub line: u32,
    /// The offset of `raw`.
    start: u32,
    raw: &'a str,
    cut_before: bool,
    cut_after: bool,
}

impl<'a> Excerpt<'a> {
    pub fn around(sources: &'a Sources, offset: u32) -> Excerpt<'a> {
        let position = sources.position(offset);
        let file = &sources[position.file];
        let whole = line_range(file, position.line);
        let earliest = ((offset - file.start) as usize).saturating_sub(LONGEST_LINE / 3);
        let start = earliest.min(whole.end.saturating_sub(LONGEST_LINE)).max(whole.start);
        let end = file.text.ceil_char_boundary(whole.end.min(start + LONGEST_LINE));
        let start = file.text.floor_char_boundary(start);
        Excerpt {
            line: position.line,
            start: file.start + start as u32,
            raw: &file.text[start..end],
            cut_before: start > whole.start,
            cut_after: end < whole.end,
        }
    }

    pub fn text(&self) -> String {
        let cut = |is_cut| if is_cut { CUT } else { "" };
        format!("{}{}{}", cut(self.cut_before), printable(self.raw), cut(self.cut_after))
    }

    /// The bytes of [`Self::text`] that show `span`, or as much of it as is here.
    pub fn locate(&self, span: Span) -> Range<usize> {
        let shown_before = |offset: u32| {
            let raw = &self.raw[..self.raw.floor_char_boundary(offset.saturating_sub(self.start) as usize)];
            usize::from(self.cut_before) * CUT.len() + printable(raw).len()
        };
        shown_before(span.start)..shown_before(span.end.max(span.start))
    }

    /// Whether `offset`, which is on this line, lies past what is shown.
    #[cfg(feature = "cli")]
    pub fn stops_before(&self, offset: u32) -> bool {
        self.cut_after && offset >= self.start + self.raw.len() as u32
    }
}

/// Without the line end.
fn line_range(file: &File, line: u32) -> Range<usize> {
    let starts = file.line_starts();
    let start = starts[line as usize - 1] as usize;
    let end = starts.get(line as usize).map_or(file.text.len(), |&next| next as usize - 1);
    start..end - usize::from(file.text[start..end].ends_with('\r'))
}
