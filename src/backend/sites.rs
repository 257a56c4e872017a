//! The positions that panics and debuggers show.

use std::ops::Range;

use crate::mir::{Program, Site, SiteKind};
use crate::source::Position;

/// How many bytes on either side of an offset are looked at, to answer later questions about its line.
const REACH: usize = 256;

pub struct Sites<'p> {
    program: &'p Program,
    /// Offsets on one line that are a character each, and the position of the first. Nearly every operation asks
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
        let position = self.program.sources.position(offset);
        let file = &self.program.sources[position.file];
        let (before, after) = file.text.as_bytes().split_at((offset - file.start) as usize);
        let is_plain = |byte: &&u8| byte.is_ascii() && **byte != b'\n';
        let back = before.iter().rev().take(REACH).take_while(is_plain).count() as u32;
        let ahead = after.iter().take(REACH).take_while(is_plain).count() as u32;
        self.known =
            Some((offset - back..offset + ahead, Position { column: position.column - back, ..position }));
        position
    }
}
