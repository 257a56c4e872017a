//! A diagnostic as miette draws it.
//!
//! miette takes one source for each report, searches it from the start for every label, and shows lines of any
//! length. So it is given only the lines that the report shows, from whichever files they come.

use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, Severity,
    SourceCode, SourceSpan, SpanContents,
};

use super::Diagnostic;
use super::excerpt::{Excerpt, brief, help_lines, printable, shown_labels};
use crate::source::{Position, Sources};

/// Labels at most this many lines apart share a frame, with the lines between them.
const NEAR: u32 = 3;

pub(super) fn draw(diagnostic: &Diagnostic, sources: &Sources, colour: bool) -> String {
    static HANDLERS: LazyLock<[GraphicalReportHandler; 2]> = LazyLock::new(|| {
        let themes = [GraphicalTheme::unicode_nocolor(), GraphicalTheme::unicode()];
        themes.map(|theme| GraphicalReportHandler::new_themed(theme).with_wrap_lines(false))
    });
    let (handler, mut text) = (&HANDLERS[usize::from(colour)], String::with_capacity(512));
    handler.render_report(&mut text, &Report::new(diagnostic, sources)).expect("every label is in a frame");
    text + "\n"
}

#[derive(Debug)]
struct Report<'a> {
    diagnostic: &'a Diagnostic,
    sources: &'a Sources,
    /// The lines of all the frames.
    text: String,
    frames: Vec<Frame>,
    labels: Vec<(LabeledSpan, Position)>,
}

/// Consecutive lines of one file.
#[derive(Debug)]
struct Frame {
    bytes: Range<usize>,
    first: Position,
}

impl<'a> Report<'a> {
    fn new(diagnostic: &'a Diagnostic, sources: &'a Sources) -> Report<'a> {
        let mut report = Report { diagnostic, sources, text: String::new(), frames: vec![], labels: vec![] };
        let start = |index: usize| diagnostic.labels[index].span.start;
        let mut order: Vec<usize> = (0..shown_labels(diagnostic).len()).collect();
        order.sort_by_key(|&index| start(index));
        let mut groups: Vec<&[usize]> =
            order.chunk_by(|&a, &b| are_near(sources, start(a), start(b))).collect();
        groups.sort_by_key(|group| group.iter().min());
        groups.into_iter().for_each(|group| report.add_labels(group));
        report
    }

    /// Adds the labels with these indices, which are near each other and in source order.
    fn add_labels(&mut self, indices: &[usize]) {
        let mut latest: Option<(Excerpt, usize)> = None;
        for &index in indices {
            let label = &self.diagnostic.labels[index];
            let position = self.sources.position(label.span.start);
            let (excerpt, base) = match latest {
                Some((above, _)) if above.line < position.line => {
                    let file = &self.sources[position.file];
                    for start in &file.line_starts()[above.line as usize..position.line as usize - 1] {
                        self.add_line(file.start + start);
                    }
                    self.add_line(label.span.start)
                }
                Some(same) if !same.0.stops_before(label.span.start) => same,
                _ => {
                    self.frames.push(Frame { bytes: self.text.len()..self.text.len(), first: position });
                    self.add_line(label.span.start)
                }
            };
            let marked = excerpt.locate(label.span);
            let text = Some(brief(&label.text).into_owned()).filter(|text| !text.is_empty());
            let make =
                if index == 0 { LabeledSpan::new_primary_with_span } else { LabeledSpan::new_with_span };
            self.labels.push((make(text, base + marked.start..base + marked.end), position));
            latest = Some((excerpt, base));
        }
    }

    /// Adds the line around `offset` to the last frame, and tells where it starts in `text`.
    fn add_line(&mut self, offset: u32) -> (Excerpt<'a>, usize) {
        let (excerpt, base) = (Excerpt::around(self.sources, offset), self.text.len());
        self.text += &excerpt.text();
        self.text.push('\n');
        if let Some(frame) = self.frames.last_mut() {
            frame.bytes.end = self.text.len();
        }
        (excerpt, base)
    }
}

fn are_near(sources: &Sources, earlier: u32, later: u32) -> bool {
    let (earlier, later) = (sources.position(earlier), sources.position(later));
    earlier.file == later.file && later.line - earlier.line <= NEAR
}

impl SourceCode for Report<'_> {
    /// Gives the whole frame that holds `span`. Failing for a span across frames keeps miette from joining them.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        lines_before: usize,
        _lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let holds = |frame: &&Frame| {
            frame.bytes.contains(&span.offset()) && frame.bytes.contains(&(span.offset() + span.len()))
        };
        let frame = self.frames.iter().find(holds).ok_or(MietteError::OutOfBounds)?;
        // Without context, miette is asking for the position to print above the frame.
        let label = self.labels.iter().find(|(label, _)| lines_before == 0 && label.inner() == span);
        let position = label.map_or(frame.first, |&(_, position)| position);
        let text = &self.text[frame.bytes.clone()];
        Ok(Box::new(MietteSpanContents::new_named(
            printable(&self.sources[position.file].path.to_string_lossy()).into_owned(),
            text.as_bytes(),
            frame.bytes.clone().into(),
            position.line as usize - 1,
            position.column as usize - 1,
            text.lines().count(),
        )))
    }
}

impl miette::Diagnostic for Report<'_> {
    fn code<'a>(&'a self) -> Option<Box<dyn fmt::Display + 'a>> {
        Some(Box::new(format!("{}[{}]", self.diagnostic.severity(), self.diagnostic.code)))
    }

    fn severity(&self) -> Option<Severity> {
        Some(if self.diagnostic.is_error() { Severity::Error } else { Severity::Warning })
    }

    fn help<'a>(&'a self) -> Option<Box<dyn fmt::Display + 'a>> {
        let lines = help_lines(self.diagnostic);
        (!lines.is_empty()).then(|| Box::new(lines.join("\n")) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().map(|(label, _)| label.clone())))
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&brief(&self.diagnostic.message))
    }
}

impl std::error::Error for Report<'_> {}
