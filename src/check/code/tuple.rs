//! Tuples and map literals.

use rustc_hash::FxHashMap;

use super::operand::Operand;
use crate::check::{Checker, errors};
use crate::source::{Few, Span};
use crate::syntax::ast;
use crate::types::body::{ExprId, ExprKind};
use crate::types::{Type, TypeId};

impl Checker<'_> {
    pub(super) fn tuple(&mut self, parts: &[ast::ExprId], hint: TypeId, span: Span) -> Operand {
        if let Some(refused) = self.refuse_before_types(span) {
            return refused;
        }
        let (tuples, _) = self.tuples(&[(parts, span)], hint);
        self.operand_of(tuples[0])
    }

    /// Checks tuple literals of one length. The parts at each position meet, as in `[(1, a), (2.5, b)]`.
    pub(super) fn tuples(&mut self, rows: &[(&[ast::ExprId], Span)], hint: TypeId) -> (Few<ExprId>, TypeId) {
        let (length, span) = (rows[0].0.len(), rows[0].1);
        let hints = match self.kind_of(hint) {
            Type::Tuple(parts) if self.model.types.list(parts).len() == length => self.model.contents(hint),
            shape => Few::from_elem(if shape == Type::Error { Type::ERROR } else { Type::UNKNOWN }, length),
        };
        let columns = hints.into_iter().enumerate().map(|(position, wanted)| {
            let column = Few::from_iter(rows.iter().map(|(parts, _)| parts[position]));
            match self.meet_all(&column, wanted, span) {
                (values, ty) if ty == Type::VOID && wanted != ty => {
                    (values, self.bad_type(errors::no_value(self.ast[column[0]].span)))
                }
                checked => checked,
            }
        });
        let (columns, types): (Vec<_>, Few<_>) = columns.unzip();
        let ty = self.within_limits(self.model.types.tuple(&types), span);
        let tuples = rows.iter().enumerate().map(|(row, &(_, span))| {
            let parts = self.frame.body.fields.add((0..).zip(columns.iter().map(|column| column[row])));
            self.add(ExprKind::Struct(parts), ty, span)
        });
        (tuples.collect(), ty)
    }

    pub(super) fn tuple_part(&mut self, base: ast::ExprId, index: u32, span: Span) -> Operand {
        if let Some(refused) = self.refuse_in_constant(span, "a part of a tuple cannot be used here") {
            return refused;
        }
        let base = self.expr(base, Type::UNKNOWN);
        let base = if self.pointee(base.ty).is_some() { self.deref(base, base.span) } else { base };
        if self.model.has_imports()
            && let Some(part) = self.cpp_part(base, index, span)
        {
            return part;
        }
        let parts =
            if let Type::Tuple(parts) = self.kind_of(base.ty) { self.model.types.list(parts) } else { &[] };
        let Some(&ty) = parts.get(index as usize) else {
            return self.fail(errors::no_such_part(span, &self.describe(base), index, parts.len()), &[base]);
        };
        let base = self.emit(base);
        self.code(ExprKind::Field { base, index }, ty, span)
    }

    pub(super) fn map_literal(&mut self, entries: &[ast::ExprId], hint: TypeId, span: Span) -> Operand {
        if let Some(refused) = self.refuse_before_types(span) {
            return refused;
        }
        let map = self.model.library.map;
        let unknown = if hint == Type::ERROR { Type::ERROR } else { Type::UNKNOWN };
        let hints = self.model.args_of(hint, map).map_or([unknown; 2], |args| [args[0], args[1]]);
        if entries.is_empty() && hints.iter().any(|&ty| self.model.types.has_unknown(ty)) {
            return self
                .fail(errors::needs_context(span, "an empty map", "var ages: Map[str, int] = [:]"), &[]);
        }
        let [(keys, key), (values, value)] = [0, 1].map(|first| {
            let column = Vec::from_iter(entries.iter().copied().skip(first).step_by(2));
            self.meet_all(&column, hints[first], span)
        });
        self.refuse_repeated_keys(&keys);
        let ty = self.inferred_type(map, &[key, value], span);
        let entries = self.run(keys.into_iter().zip(values).flat_map(<[_; 2]>::from));
        self.code(ExprKind::Map(entries), ty, span)
    }

    fn refuse_repeated_keys(&mut self, keys: &[ExprId]) {
        let mut seen = FxHashMap::default();
        for &key in keys {
            let (mut spelled, span) = (Vec::new(), self.frame.body[key].span);
            if self.spell_literal(key, &mut spelled)
                && let Some(earlier) = seen.insert(spelled, span)
            {
                self.report(errors::key_given_twice(span, earlier));
            }
        }
    }

    /// If `expr` is made of literals, adds bytes that tell it from every other of its type.
    fn spell_literal(&self, expr: ExprId, out: &mut Vec<u8>) -> bool {
        let body = &self.frame.body;
        let (number, text, parts) = match body[expr].kind {
            ExprKind::Int(bits) => (bits.unsigned(), &[][..], Few::new()),
            ExprKind::Str(text) => (body[text].len() as u64, &body[text][..], Few::new()),
            ExprKind::Variant { index, payload } => (index.into(), &[][..], Few::from_slice(&body[payload])),
            ExprKind::Struct(parts) if matches!(self.kind_of(body[expr].ty), Type::Tuple(_)) => {
                (0, &[][..], body[parts].iter().map(|&(_, part)| part).collect())
            }
            _ => return false,
        };
        out.extend(number.to_le_bytes().iter().chain(text));
        parts.into_iter().all(|part| self.spell_literal(part, out))
    }
}
