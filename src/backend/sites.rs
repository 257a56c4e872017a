//! The positions that panics and debuggers show.

use std::ops::Range;

use crate::mir::{Program, Site, SiteKind};
use crate::source::Position;

/// A longer line is not looked through, which would be quadratic if it has a character outside ASCII.
const LONGEST_REMEMBERED: u32 = 512;

pub struct Sites<'p> {
    program: &'p Program,
    /// The offsets of a line in which each is a character, and the position of the first. Nearly every operation asks
    /// for a position, and most ask near the one before.
    known: Option<(Range<u32>, Position)>,
}

impl<'p> Sites<'p> {
    pub fn new(program: &'p Program) -> Self {
        Sites { program, known: None }
    }

    /// What a panic shows after `at`. The caller's site has no text of its own.
    pub fn text(&mut self, mut site: Site) -> Option<String> {
        let mut text = String::with_capacity(64);
        loop {
            let (offset, used_at) = match site.kind() {
                SiteKind::Caller => return Some(text).filter(|text| !text.is_empty()),
                SiteKind::Offset(offset) => (offset, Site::CALLER),
                SiteKind::Macro(id) => {
                    (self.program.macro_sites[id].offset, self.program.macro_sites[id].used_at)
                }
            };
            let Position { file, line, column } = self.position(offset);
            let lead = if text.is_empty() { "" } else { "\n  in a macro used at " };
            text.extend([lead, &self.program.sources[file].path.to_string_lossy()]);
            for number in [line, column] {
                text.extend([":", itoa::Buffer::new().format(number)]);
            }
            site = used_at;
        }
    }

    /// Where a debugger should show `site`: for a macro, at its outermost use.
    pub fn outermost(&mut self, site: Site) -> Option<Position> {
        match site.kind() {
            SiteKind::Caller => None,
            SiteKind::Offset(offset) => Some(self.position(offset)),
            SiteKind::Macro(id) => self.outermost(self.program.macro_sites[id].used_at),
        }
    }

    #[inline]
    pub fn position(&mut self, offset: u32) -> Position {
        match &self.known {
            Some((offsets, first)) if offsets.contains(&offset) => {
                Position { column: first.column + (offset - offsets.start), ..*first }
            }
            _ => self.find(offset),
        }
    }

    fn find(&mut self, offset: u32) -> Position {
        let guess = self.known.as_ref().map_or(1, |(_, known)| known.line);
        let position = self.program.sources.position_near(offset, guess);
        let file = &self.program.sources[position.file];
        let (starts, line) = (file.line_starts(), position.line as usize);
        let (start, end) = (starts[line - 1], starts.get(line).map_or(file.text.len() as u32, |&next| next));
        if file.is_ascii()
            || end - start <= LONGEST_REMEMBERED && file.text[start as usize..end as usize].is_ascii()
        {
            self.known = Some((file.start + start..file.start + end, Position { column: 1, ..position }));
        }
        position
    }
}
