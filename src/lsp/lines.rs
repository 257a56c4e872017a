//! Between byte offsets and the protocol's positions, whose columns count UTF-16 code units.

use lsp_types::{Position, Range};

pub struct Lines {
    starts: Vec<usize>,
    /// After each character that is not ASCII: its end, and by how much bytes outnumber code units up to there.
    surplus: Vec<(usize, usize)>,
}

impl Lines {
    /// For the protocol, a carriage return alone also ends a line.
    pub fn new(text: &str) -> Lines {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let wide = if text.is_ascii() { "" } else { text }.char_indices().filter(|(_, c)| !c.is_ascii());
        let surplus = wide.scan(0, |total, (at, c)| {
            *total += c.len_utf8() - c.len_utf16();
            Some((at + c.len_utf8(), *total))
        });
        Lines { starts: [0].into_iter().chain(ends.map(|end| end + 1)).collect(), surplus: surplus.collect() }
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        Position::new(line as u32, (self.units_before(offset) - self.units_before(self.starts[line])) as u32)
    }

    pub fn range(&self, start: usize, end: usize) -> Range {
        Range::new(self.position(start), self.position(end))
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, text: &str, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line as usize) else { return text.len() };
        let mut units = 0;
        let mut line = text[start..].char_indices();
        let found = line.find(|&(_, c)| {
            units += c.len_utf16();
            units > position.character as usize || c == '\n' || c == '\r'
        });
        found.map_or(text.len(), |(at, _)| start + at)
    }

    fn units_before(&self, offset: usize) -> usize {
        let passed = self.surplus.partition_point(|&(end, _)| end <= offset);
        offset - self.surplus[..passed].last().map_or(0, |&(_, surplus)| surplus)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "aé😀b\r\n名c\rd\n";

    #[test]
    fn columns_count_utf16_units() {
        let lines = Lines::new(TEXT);
        for (letter, line, column) in [('a', 0, 0), ('😀', 0, 2), ('b', 0, 4), ('c', 1, 1), ('d', 2, 0)] {
            let (offset, position) = (TEXT.find(letter).unwrap(), Position::new(line, column));
            assert_eq!(lines.position(offset), position);
            assert_eq!(lines.offset(TEXT, position), offset);
        }
    }

    #[test]
    fn impossible_positions_are_clamped() {
        let offset = |line, column| Lines::new(TEXT).offset(TEXT, Position::new(line, column));
        assert_eq!(offset(0, 3), TEXT.find('😀').unwrap());
        assert_eq!(offset(0, u32::MAX), TEXT.find('\r').unwrap());
        assert_eq!(offset(9, 0), TEXT.len());
    }
}
