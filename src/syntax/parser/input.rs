//! What every rule of the grammar takes and gives back: a place in the tokens, and the tree being built.

use std::cell::{Cell, RefCell, RefMut};
use std::iter::{Copied, Enumerate};
use std::slice::Iter;

use nom::{IResult, Needed};

use crate::diagnostic::Diagnostic;
use crate::source::{Name, Names, Span};
use crate::syntax::ast::{Ast, Expr, ExprId, ExprKind, Ident, IdentId, Stmt, StmtId, StmtKind};
use crate::syntax::doc::is_doc;
use crate::syntax::token::{Token, TokenKind};

/// An `Err` only says that an optional part is absent. A mistake is reported, and halts the input.
pub type Parse<'a, T> = IResult<Input<'a>, T, ()>;

/// The tokens `at..end` of a batch.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub state: &'a State<'a>,
    /// `at` in the low half and `end` in the high one, because a struct of only two fields travels in registers.
    range: u64,
}

/// All that the rules share while they read one batch of tokens.
pub struct State<'a> {
    pub text: &'a str,
    /// The offset of `text`.
    pub start: u32,
    /// Where the last token of the batch before ends, or else `start`.
    pub resumed_at: u32,
    pub tokens: &'a [Token],
    pub comments: &'a [Span],
    pub names: &'a Names,
    pub out: RefCell<Output>,
    pub mode: Mode,
}

/// What the batches of a file add up to.
#[derive(Default)]
pub struct Output {
    pub ast: Ast,
    pub diagnostics: Vec<Diagnostic>,
    pub damaged: Vec<Span>,
    /// The statements so far of all the blocks that are open.
    pub open_statements: Vec<StmtId>,
}

#[derive(Default)]
pub struct Mode {
    pub context: Cell<Context>,
    /// The token at which the parser last halted.
    pub last_halt: Cell<Option<u32>>,
    pub block_depth: Cell<u32>,
    /// How many expressions, types and patterns are open.
    pub depth: Cell<u32>,
    /// The greatest `depth` inside the operand being read, which each postfix operator then adds to.
    pub deepest: Cell<u32>,
}

/// What a line end and a `{` mean after an expression.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Context {
    /// A line end ends it, and a `{` starts a struct literal.
    #[default]
    Statement,
    /// A line end ends it, and a `{` starts the body of an `if` or its kin.
    Head,
    /// A line end means nothing, and a `{` starts a struct literal.
    Brackets,
}

impl<'a> Input<'a> {
    pub fn new(state: &'a State<'a>) -> Self {
        Input { state, range: 0 }.resume()
    }

    #[inline]
    fn end(self) -> u32 {
        (self.range >> 32) as u32
    }

    #[inline]
    fn with_end(self, end: u32) -> Self {
        Input { range: u64::from(end) << 32 | u64::from(self.at()), ..self }
    }

    /// The next token, even if the input is halted.
    #[inline]
    pub fn token(self) -> &'a Token {
        &self.state.tokens[self.at() as usize]
    }

    #[inline]
    pub fn kind(self) -> TokenKind {
        if self.is_halted() { TokenKind::End } else { self.token().kind }
    }

    /// The next token's kind, or `End` if a line end that counts comes first.
    #[inline]
    pub fn kind_on_line(self) -> TokenKind {
        let line_ends = self.token().starts_line && self.context() != Context::Brackets;
        if line_ends { TokenKind::End } else { self.kind() }
    }

    /// Whether a name and one colon come next.
    #[inline]
    pub fn is_at_label(self) -> bool {
        use TokenKind::{Colon, Name};
        matches!(self.remaining(), [Token { kind: Name, .. }, Token { kind: Colon, .. }, next, ..] if next.kind != Colon)
    }

    #[inline]
    pub fn context(self) -> Context {
        self.state.mode.context.get()
    }

    /// Passes over the next token, which must not be `End`.
    #[inline]
    pub fn advance(self) -> Self {
        Input { range: self.range + 1, ..self }
    }

    #[inline]
    pub fn at(self) -> u32 {
        self.range as u32
    }

    #[inline]
    pub fn remaining(self) -> &'a [Token] {
        &self.state.tokens[self.at() as usize..self.end() as usize]
    }

    /// The tokens in which to look for what a mistake meant. The bound keeps a long line of mistakes cheap.
    pub fn lookahead(self) -> &'a [Token] {
        &self.remaining()[..self.remaining().len().min(500)]
    }

    #[inline]
    pub fn previous(self) -> Option<&'a Token> {
        self.state.tokens.get((self.at() as usize).wrapping_sub(1))
    }

    /// As [`Input::lookahead`], for the tokens that have been read.
    pub fn lookbehind(self) -> &'a [Token] {
        &self.state.tokens[(self.at() as usize).saturating_sub(500)..self.at() as usize]
    }

    pub fn is_at_start_of_file(self) -> bool {
        self.gap().end == self.state.start
    }

    /// An empty input at the same place. Every rule then finishes its node with what it has, and says no more.
    pub fn halt(self) -> Self {
        self.with_end(self.at())
    }

    #[inline]
    pub fn is_halted(self) -> bool {
        self.at() >= self.end()
    }

    pub fn resume(self) -> Self {
        self.with_end(self.state.tokens.len() as u32)
    }

    #[inline]
    pub fn span(self) -> Span {
        self.token().span
    }

    /// The empty span just after the token before.
    #[inline]
    pub fn gap(self) -> Span {
        let end = self.previous().map_or(self.state.resumed_at, |token| token.span.end);
        Span::new(end, end)
    }

    /// The span of the tokens from `start` up to here.
    #[inline]
    pub fn since(self, start: Input) -> Span {
        let end = self.gap().end;
        Span::new(start.span().start.min(end), end)
    }

    #[inline]
    pub fn text(self) -> &'a str {
        self.text_at(self.span())
    }

    #[inline]
    pub fn text_at(self, span: Span) -> &'a str {
        &self.state.text[(span.start - self.state.start) as usize..(span.end - self.state.start) as usize]
    }

    /// The doc comments just before the next token, but for one that trails the line before.
    pub fn doc(self) -> Option<Span> {
        let (gap, comments) = (self.gap(), self.state.comments);
        let before = &comments[..comments.partition_point(|comment| comment.start < self.span().start)];
        let in_gap = &before[before.partition_point(|comment| comment.start < gap.end)..];
        if in_gap.is_empty() {
            return None;
        }
        let line_before = match self.token().starts_line && !self.is_at_start_of_file() {
            true => self.text_at(gap.to(self.span())).find('\n').unwrap_or(0) as u32,
            false => 0,
        };
        let own = in_gap.iter().rev().take_while(|comment| comment.start >= gap.end + line_before);
        let is_doc = |comment: &&Span| is_doc(self.text_at(**comment));
        let docs = own.skip_while(|comment| !is_doc(comment)).take_while(is_doc);
        docs.copied().reduce(|later, earlier| earlier.to(later))
    }

    #[inline]
    pub fn ast(self) -> RefMut<'a, Ast> {
        RefMut::map(self.out(), |out| &mut out.ast)
    }

    #[inline]
    pub fn out(self) -> RefMut<'a, Output> {
        self.state.out.borrow_mut()
    }

    #[inline]
    pub fn intern(self, spelling: &str) -> Name {
        self.state.names.intern(spelling)
    }

    #[inline]
    pub fn add_ident(self, spelling: &str, span: Span) -> IdentId {
        let name = self.intern(spelling);
        self.ast().idents.alloc(Ident { name, span })
    }

    #[inline]
    pub fn add_expr(self, kind: ExprKind, span: Span) -> ExprId {
        self.ast().exprs.alloc(Expr { kind, span })
    }

    /// Finishes an expression that began at `start`.
    #[inline]
    pub fn expr_since(self, start: Input, kind: ExprKind) -> Parse<'a, ExprId> {
        Ok((self, self.add_expr(kind, self.since(start))))
    }

    /// Finishes a statement that began at `start`.
    #[inline]
    pub fn stmt_since(self, start: Input, kind: StmtKind) -> Parse<'a, StmtId> {
        Ok((self, self.ast().stmts.alloc(Stmt { kind, span: self.since(start) })))
    }

    /// Stands for an expression or type that is missing here.
    pub fn missing(self) -> ExprId {
        self.add_expr(ExprKind::Error, self.gap())
    }
}

impl<'a> nom::Input for Input<'a> {
    type Item = Token;
    type Iter = Copied<Iter<'a, Token>>;
    type IterIndices = Enumerate<Self::Iter>;

    fn input_len(&self) -> usize {
        (self.end() - self.at()) as usize
    }

    fn take(&self, count: usize) -> Self {
        self.with_end(self.at() + count as u32)
    }

    fn take_from(&self, count: usize) -> Self {
        Input { range: self.range + count as u64, ..*self }
    }

    fn take_split(&self, count: usize) -> (Self, Self) {
        (self.take_from(count), self.take(count))
    }

    fn position<P: Fn(Token) -> bool>(&self, predicate: P) -> Option<usize> {
        self.iter_elements().position(predicate)
    }

    fn iter_elements(&self) -> Self::Iter {
        self.remaining().iter().copied()
    }

    fn iter_indices(&self) -> Self::IterIndices {
        self.iter_elements().enumerate()
    }

    fn slice_index(&self, count: usize) -> Result<usize, Needed> {
        if count <= self.input_len() { Ok(count) } else { Err(Needed::new(count - self.input_len())) }
    }
}
