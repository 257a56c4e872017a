//! Printing, formatting and panics with a message.

use super::Emitter;
use crate::backend::llvm::checks::signedness;
use crate::backend::llvm::ir::{Scalar, Value};
use crate::backend::llvm::module::note_address;
use crate::backend::runtime::spec_text;
use crate::mir::*;
use crate::syntax::ast::FormatSpec;

impl<'a> Emitter<'_, 'a> {
    pub(super) fn write(&mut self, sink: Sink, pieces: &[Piece], site: Site) {
        let stream = Scalar::INT.int(if matches!(sink, Sink::Errors) { 2 } else { 1 });
        if let (&[Piece::Text(text)], Sink::Output | Sink::Errors) = (pieces, sink) {
            let [first, length] = self.module.string(text);
            self.runtime(None, "@crow_print_bytes", &[stream, first, length]);
            return;
        }
        let line = match sink {
            Sink::Append(place) => self.address(place).pointer,
            _ => {
                let line = self.temporary(TypeDef::STR).pointer;
                self.runtime(None, "@crow_line_begin", &[line]);
                line
            }
        };
        pieces.iter().for_each(|&piece| self.piece(line, piece));
        match sink {
            Sink::Append(_) => {}
            Sink::Output | Sink::Errors => _ = self.runtime(None, "@crow_line_print", &[line, stream]),
            Sink::Panic => {
                let site = self.site(site);
                self.module.fail(self.code, "@crow_line_panic", &[line, site]);
            }
        }
    }

    fn spec(&mut self, spec: FormatSpec<ExprId>) -> Value<'a> {
        let Some(text) = spec_text(spec) else { return Value::NULL };
        let note = self.module.note(&text);
        let text = note_address(self.code, note);
        if spec.named().next().is_none() {
            return text;
        }
        let complete = self.code.stack_slot("spec", "[24 x i8]", 1);
        let mut args = [complete, text, Scalar::INT.int(0), Scalar::INT.int(0)];
        for (arg, count) in args[2..].iter_mut().zip(spec.named()) {
            let count = self.scalar(count);
            *arg = self.code.resize(count, Scalar::INT);
        }
        self.runtime(None, "@crow_complete_spec", &args);
        complete
    }

    fn piece(&mut self, line: Value<'a>, piece: Piece) {
        let (id, spec, quoted) = match piece {
            Piece::Text(text) => {
                let [first, length] = self.module.string(text);
                self.runtime(None, "@crow_write_bytes", &[line, first, length]);
                return;
            }
            Piece::Value { value, spec, quoted } => (value, self.spec(spec), Scalar::Bool.int(quoted)),
        };
        let ty = self.body[id].ty;
        let value = if ty == TypeDef::STR { self.address(id).pointer } else { self.scalar(id) };
        let (writer, args): (_, &[_]) = match self.program[ty].kind {
            TypeKind::Str => ("@crow_write_str", &[line, value, quoted, spec]),
            TypeKind::Char => ("@crow_write_char", &[line, value, quoted, spec]),
            TypeKind::Bool => ("@crow_write_bool", &[line, value, spec]),
            TypeKind::Int(_) => {
                ("@crow_write_int", &[line, self.code.resize(value, Scalar::WORD), signedness(value), spec])
            }
            TypeKind::Float(_) => {
                let is_single = value.ty != Scalar::DOUBLE;
                let wide = if is_single { self.code.cast("fpext", value, Scalar::DOUBLE) } else { value };
                ("@crow_write_float", &[line, wide, Scalar::Bool.int(is_single), spec])
            }
            _ => ("@crow_write_pointer", &[line, value, spec]),
        };
        self.runtime(None, writer, args);
    }
}
