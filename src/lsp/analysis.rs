//! One run of the front end, and the way between its spans and the editor's positions.

use std::cell::OnceCell;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use lsp_types::{Location, Position, Range};

use super::files::Files;
use super::lines::Lines;
use super::typed;
use super::workspace::Workspace;
use crate::Compiler;
use crate::check::Reach;
use crate::diagnostic::Format;
use crate::source::{FileId, Sources, Span};
use crate::symbols::SymbolId;
use crate::syntax::Bodies;
use crate::syntax::ast::Ast;
use crate::types::Detail;

pub struct Analysis {
    pub front_end: crate::Analysis,
    pub roots: Vec<PathBuf>,
    pub map: SourceMap,
    occurrences: OnceCell<Vec<Occurrence>>,
}

/// A name in the source, and what it means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Occurrence {
    pub span: Span,
    pub symbol: SymbolId,
}

impl Deref for Analysis {
    type Target = crate::Analysis;

    fn deref(&self) -> &crate::Analysis {
        &self.front_end
    }
}

impl Analysis {
    pub fn new(
        workspace: &Workspace,
        roots: &[PathBuf],
        files: &Files,
        reach: Reach,
        bodies: Bodies,
    ) -> Analysis {
        let mut compiler = Compiler {
            reach,
            bodies,
            data_model: files.disk.cpp.data_model(),
            ..Compiler::new(files, &files.disk.cpp.include_dirs, Format::Short)
        };
        let front_end = compiler.analyse(roots);
        let map = SourceMap::new(workspace, &front_end.parsed.sources);
        Analysis { front_end, roots: roots.to_vec(), map, occurrences: OnceCell::new() }
    }

    /// In source order. One span has several where `Point{x}` names a field and a variable, or in a macro.
    pub fn occurrences(&self) -> &[Occurrence] {
        self.occurrences.get_or_init(|| {
            let lexical = self.identifiers().filter_map(|(ident, symbol)| Some((ident.span, symbol?)));
            let all = lexical.chain(self.checked.members.iter().copied());
            let mut all = Vec::from_iter(all.map(|(span, symbol)| Occurrence { span, symbol }));
            all.extend(typed::operator_uses(self));
            all.sort_by_key(|occurrence| (occurrence.span, std::cmp::Reverse(occurrence.symbol)));
            all.dedup();
            all
        })
    }

    pub fn occurrences_in(&self, span: Span) -> &[Occurrence] {
        let all = self.occurrences();
        let from = &all[all.partition_point(|occurrence| occurrence.span.start < span.start)..];
        &from[..from.partition_point(|occurrence| occurrence.span.start < span.end)]
    }

    /// The name that the cursor is in, or just after; or else the operator.
    pub fn occurrence_at(&self, file: &Path, position: Position) -> Option<Occurrence> {
        let offset = self.offset(file, position)?;
        let all = self.occurrences();
        let from = &all[all.partition_point(|occurrence| occurrence.span.end < offset)..];
        let touched = from.iter().copied().take_while(|found| found.span.start <= offset);
        touched.min_by_key(|found| self.is_operator(found.symbol))
    }

    pub fn offset(&self, file: &Path, position: Position) -> Option<u32> {
        let (sources, id) = (&self.parsed.sources, self.map.file(file)?);
        Some(sources[id].start + self.map.lines(sources, id).offset(&sources[id].text, position) as u32)
    }

    pub fn range(&self, span: Span) -> Range {
        self.map.range(&self.parsed.sources, span)
    }

    pub fn location(&self, workspace: &Workspace, span: Span) -> Option<Location> {
        self.map.location(workspace, &self.parsed.sources, span)
    }

    /// The key of the file that holds `span`.
    pub fn key(&self, span: Span) -> &Path {
        &self.map.files[self.parsed.sources.file_at(span.start).index()].0
    }

    /// As `main.crow:3`.
    pub fn place(&self, span: Span) -> String {
        let file = self.key(span).file_name().unwrap_or_default();
        format!("{}:{}", file.display(), self.range(span).start.line + 1)
    }

    pub fn text(&self, span: Span) -> &str {
        self.parsed.sources.text(span)
    }

    pub fn name(&self, symbol: SymbolId) -> &str {
        &self.parsed.names[self.checked.nodes.tree[symbol].name]
    }

    pub fn declaration(&self, symbol: SymbolId) -> Span {
        self.checked.nodes.tree[symbol].span
    }

    /// The syntax tree that declares `symbol`. Any will do for one that is built in.
    pub fn ast_of(&self, symbol: SymbolId) -> &Ast {
        let span = self.declaration(symbol);
        if span == Span::NONE { &self.parsed.trees[0] } else { self.parsed.ast_at(span) }
    }

    pub fn is_operator(&self, symbol: SymbolId) -> bool {
        matches!(&self.checked.model.symbols[symbol].detail, Detail::Function(it) if it.operator.is_some())
    }

    /// The module, type, variant or function that `symbol` is declared directly in.
    pub fn owner(&self, symbol: SymbolId) -> Option<SymbolId> {
        let tree = &self.checked.nodes.tree;
        tree[tree[symbol].scope].owner
    }

    pub fn is_built_in(&self, symbol: SymbolId) -> bool {
        let (span, sources) = (self.declaration(symbol), &self.parsed.sources);
        span == Span::NONE || sources[sources.file_at(span.start)].built_in
    }
}

/// The key and the lines of each source file.
pub struct SourceMap {
    files: Vec<(PathBuf, OnceCell<Lines>)>,
}

impl SourceMap {
    pub fn new(workspace: &Workspace, sources: &Sources) -> SourceMap {
        SourceMap {
            files: sources.iter().map(|(_, file)| (workspace.key_of_source(file), OnceCell::new())).collect(),
        }
    }

    /// The last with this key, because a copy of a library file first stands for the program that imports it.
    pub fn file(&self, key: &Path) -> Option<FileId> {
        self.files.iter().rposition(|(known, _)| known == key).map(FileId::new)
    }

    pub fn count_of(&self, key: &Path) -> usize {
        self.files.iter().filter(|(known, _)| known == key).count()
    }

    /// Takes account of a file that has been added to the sources.
    pub fn add(&mut self, key: &Path) {
        self.files.push((key.to_owned(), OnceCell::new()));
    }

    fn lines(&self, sources: &Sources, file: FileId) -> &Lines {
        self.files[file.index()].1.get_or_init(|| Lines::new(&sources[file].text))
    }

    pub fn range(&self, sources: &Sources, span: Span) -> Range {
        let file = sources.file_at(span.start);
        let within = |offset: u32| (offset - sources[file].start) as usize;
        self.lines(sources, file).range(within(span.start), within(span.end))
    }

    pub fn location(&self, workspace: &Workspace, sources: &Sources, span: Span) -> Option<Location> {
        let file = sources.file_at(Some(span).filter(|&span| span != Span::NONE)?.start);
        Some(Location::new(
            workspace.uri(&self.files[file.index()].0, &sources[file])?,
            self.range(sources, span),
        ))
    }
}
