//! The text of every file in a compilation. Lines and columns are worked out only on demand.

use std::ops::Index;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::{Id, Span};

pub type FileId = Id<File>;

const STRIDE: usize = 256;
/// How many lines from a guess on are searched first.
const NEAR: usize = 8;

#[derive(Debug)]
pub struct File {
    /// As the user wrote it, or joined to the importing file's folder.
    pub path: PathBuf,
    /// Without a byte-order mark.
    pub text: String,
    /// The offset of the first byte.
    pub start: u32,
    /// Part of the library that is compiled into crowc, and so not on disk.
    pub built_in: bool,
    is_ascii: OnceLock<bool>,
    line_starts: OnceLock<Vec<u32>>,
    /// How many characters start before each multiple of `STRIDE` bytes.
    characters_before: OnceLock<Vec<u32>>,
}

/// Lines and columns count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub file: FileId,
    pub line: u32,
    pub column: u32,
}

#[derive(Debug, Default)]
pub struct Sources {
    files: Vec<File>,
}

impl File {
    pub fn span(&self) -> Span {
        Span::new(self.start, self.start + self.text.len() as u32)
    }

    /// Where each line starts in `text`.
    pub fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let ends = memchr::memchr_iter(b'\n', self.text.as_bytes());
            std::iter::once(0).chain(ends.map(|end| end as u32 + 1)).collect()
        })
    }

    /// If so, each byte is a column.
    pub fn is_ascii(&self) -> bool {
        *self.is_ascii.get_or_init(|| self.text.is_ascii())
    }

    /// Takes constant time, so that a very long line with many positions on it stays cheap.
    fn characters_between(&self, start: usize, end: usize) -> u32 {
        let bytes = self.text.as_bytes();
        if self.is_ascii() {
            return (end - start) as u32;
        } else if end - start <= STRIDE {
            return count_characters(&bytes[start..end]);
        }
        let totals = self.characters_before.get_or_init(|| {
            let running = bytes.chunks(STRIDE).scan(0, |total, chunk| {
                *total += count_characters(chunk);
                Some(*total)
            });
            std::iter::once(0).chain(running).collect()
        });
        let before = |at: usize| totals[at / STRIDE] + count_characters(&bytes[at - at % STRIDE..at]);
        before(end) - before(start)
    }
}

fn count_characters(utf8: &[u8]) -> u32 {
    utf8.iter().filter(|&&byte| byte & 0xC0 != 0x80).count() as u32
}

impl Sources {
    pub fn add(&mut self, path: PathBuf, text: String, built_in: bool) -> FileId {
        // The gap gives the end of each file an offset of its own.
        let start = self.end() + 1;
        self.files.push(File {
            path,
            text,
            start,
            built_in,
            is_ascii: OnceLock::new(),
            line_starts: OnceLock::new(),
            characters_before: OnceLock::new(),
        });
        FileId::new(self.files.len() - 1)
    }

    /// The last offset in use.
    pub fn end(&self) -> u32 {
        self.files.last().map_or(0, |file| file.span().end)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (FileId, &File)> {
        self.files.iter().enumerate().map(|(index, file)| (FileId::new(index), file))
    }

    /// The file that holds `offset`, which must not be that of [`Span::NONE`].
    pub fn file_at(&self, offset: u32) -> FileId {
        FileId::new(self.files.partition_point(|file| file.start <= offset) - 1)
    }

    pub fn text(&self, span: Span) -> &str {
        let file = &self[self.file_at(span.start)];
        &file.text[(span.start - file.start) as usize..(span.end - file.start) as usize]
    }

    pub fn position(&self, offset: u32) -> Position {
        self.position_near(offset, 1)
    }

    /// Is quickest if `offset` is in the line `guess` or soon after, which spares a search through the whole file.
    pub fn position_near(&self, offset: u32, guess: u32) -> Position {
        let id = self.file_at(offset);
        let file = &self[id];
        let within = offset - file.start;
        let (starts, first) = (file.line_starts(), (guess as usize).saturating_sub(1));
        let line = match starts.iter().skip(first).take(NEAR).position(|&start| start > within) {
            Some(found @ 1..) => first + found,
            _ => starts.partition_point(|&start| start <= within),
        };
        let before = file.characters_between(starts[line - 1] as usize, within as usize);
        Position { file: id, line: line as u32, column: before + 1 }
    }
}

impl Index<FileId> for Sources {
    type Output = File;

    fn index(&self, id: FileId) -> &File {
        &self.files[id.index()]
    }
}
