//! Printing. All the arguments are evaluated, then those with parts are turned into text, and only then is
//! anything written.

use std::mem;

use super::Lowering;
use super::derive::Derived;
use super::effects::Effects;
use super::order::Order;
use crate::mir::{ExprId, LocalId, Piece, Sink, Site, StmtKind, Ty, TypeDef, TypeKind};
use crate::source::Few;
use crate::syntax::ast::FormatSpec;
use crate::types::body::{self as checked, Format, FormatTarget};
use crate::types::{Type, TypeId};

/// A `Write` that is being put together.
pub(super) struct Text {
    target: Target,
    pieces: Vec<Piece>,
    /// What follows the pieces.
    literal: Vec<u8>,
}

#[derive(Clone, Copy)]
enum Target {
    Sink(Sink),
    Variable(LocalId),
}

impl Text {
    pub fn to(sink: Sink) -> Text {
        Text { target: Target::Sink(sink), pieces: Vec::new(), literal: Vec::new() }
    }

    /// Text for the end of a string variable.
    pub fn onto(variable: LocalId) -> Text {
        Text { target: Target::Variable(variable), pieces: Vec::new(), literal: Vec::new() }
    }

    pub fn add(&mut self, literal: &[u8]) {
        self.literal.extend_from_slice(literal);
    }
}

impl Lowering<'_, '_> {
    pub(super) fn format(&mut self, format: &Format, ty: Ty) -> ExprId {
        match format.target {
            FormatTarget::Output => self.print(format, Sink::Output),
            FormatTarget::Errors => self.print(format, Sink::Errors),
            FormatTarget::Panic => self.print(format, Sink::Panic),
            FormatTarget::Assert(condition) => {
                let holds = self.expr(condition);
                let fails = self.not(holds);
                self.when(fails, |this| this.print(format, Sink::Panic));
            }
            FormatTarget::String => {
                let values = self.format_values(format);
                let text = self.empty_text();
                self.write_pieces(format, values, Text::onto(text));
                return self.last_use(text);
            }
        }
        self.all_zero(ty)
    }

    fn print(&mut self, format: &Format, sink: Sink) {
        // A share that lives a little longer costs no more than printing it did, so it needs no block.
        let held = self.draft.held;
        let values = self.format_values(format);
        self.write_pieces(format, values, Text::to(sink));
        self.draft.held = held;
    }

    /// Evaluates the values as far as that can show.
    fn format_values(&mut self, format: &Format) -> Few<ExprId> {
        let first = self.mark();
        format.values.iter().for_each(|&value| self.push(value));
        let has_parts =
            self.draft.pending[first..].iter().any(|operand| !self.is_piece(self.ty(operand.value)))
                || format
                    .values
                    .iter()
                    .any(|&value| self.model.class(self.concrete(self.source.body[value].ty)).is_some());
        // Making the text of a value with parts may call a `to_str`.
        self.precede(first..self.mark(), if has_parts { Effects::CALL } else { Effects::VISIBLE });
        self.settle(first, Order::Any);
        self.pop_from(first)
    }

    fn write_pieces(&mut self, format: &Format, values: Few<ExprId>, mut text: Text) {
        for piece in &format.pieces {
            match *piece {
                checked::Piece::Text(ref literal) => text.add(literal),
                checked::Piece::Value(index, spec) => {
                    let ty = self.type_of(format.values[index]);
                    self.put(&mut text, values[index], ty, spec.map(|count| values[count]), false);
                }
            }
        }
        self.flush(&mut text);
    }

    fn is_piece(&self, ty: Ty) -> bool {
        use TypeKind::*;
        matches!(self.shape(ty), Bool | Char | Int(_) | Float(_) | Str | Pointer(_))
    }

    pub(super) fn empty_text(&mut self) -> LocalId {
        let empty = self.all_zero(TypeDef::STR);
        self.variable("text", empty)
    }

    /// Adds a value of any type, which can be evaluated at any time until the text is flushed.
    pub(super) fn put(
        &mut self,
        text: &mut Text,
        value: ExprId,
        ty: TypeId,
        spec: FormatSpec<ExprId>,
        quoted: bool,
    ) {
        if self.is_piece(self.ty(value)) && self.model.class(ty).is_none() {
            self.end_literal(text);
            let quoted = quoted && [Type::STR, Type::CHAR].contains(&ty);
            return text.pieces.push(Piece::Value { value, spec, quoted });
        }
        let printer = self.model.printer(ty).filter(|_| self.model.printed_items(ty).is_none());
        let made = match (self.model.types.get(ty), printer, text.target) {
            (Type::Void, ..) => self.string(b"", TypeDef::STR),
            (Type::Func(..), ..) => self.string(b"<func>", TypeDef::STR),
            (_, Some(printer), _) => {
                let made = self.apply_to(printer, &[value]);
                self.spill(made)
            }
            (_, None, Target::Variable(variable)) if spec == FormatSpec::default() => {
                self.flush(text);
                return self.write_parts(variable, value, ty, quoted);
            }
            _ => {
                let variable = self.empty_text();
                self.write_parts(variable, value, ty, quoted);
                self.local(variable)
            }
        };
        self.put(text, made, Type::STR, spec, false);
    }

    fn write_parts(&mut self, variable: LocalId, value: ExprId, ty: TypeId, quoted: bool) {
        let text = self.local(variable);
        let call = match self.model.types.get(ty) {
            Type::Proto(..) if !quoted || !self.builder.is_printed_recursively(ty) => {
                self.write_proto(text, value, ty, quoted)
            }
            _ => self.call_derived(Derived::Write(ty), &[text, value]),
        };
        self.discard(call);
    }

    fn end_literal(&mut self, text: &mut Text) {
        if !text.literal.is_empty() {
            text.pieces.push(Piece::Text(self.builder.program.string(&text.literal)));
            text.literal.clear();
        }
    }

    /// Emits what `text` has collected.
    pub(super) fn flush(&mut self, text: &mut Text) {
        self.end_literal(text);
        let pieces = mem::take(&mut text.pieces);
        for operand in pieces.iter().flat_map(Piece::operands) {
            self.noted(operand);
        }
        let sink = match text.target {
            Target::Sink(Sink::Panic) => {
                self.draft.takes_site |= self.site == Site::CALLER;
                Sink::Panic
            }
            _ if pieces.is_empty() => return,
            Target::Sink(sink) => sink,
            Target::Variable(variable) => {
                let place = self.local(variable);
                Sink::Append(self.for_change(place))
            }
        };
        if !matches!(sink, Sink::Append(_)) {
            self.draft.emitted |= Effects::VISIBLE;
        }
        self.emit(StmtKind::Write(sink, pieces));
    }
}
