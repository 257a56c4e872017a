//! Literals of lists, arrays, structs and variants. The expected type fixes their type arguments, where it has them.

use super::infer::{Inference, Site};
use super::operand::{Operand, Value};
use super::term::Term;
use crate::check::items::Deferred;
use crate::check::{Checker, errors};
use crate::source::{Few, Span};
use crate::symbols::{BuiltIn, SymbolId};
use crate::syntax::ast::{self, FieldValue};
use crate::types::body::{ExprId, ExprKind};
use crate::types::{Detail, SymbolData, Type, TypeId, TypeList};

impl Checker<'_> {
    /// A length or the value of a variant is computed while types are still being declared.
    pub(super) fn refuse_before_types(&mut self, span: Span) -> Option<Operand> {
        self.declaring.deferred.is_some().then(|| {
            self.fail(errors::not_constant(span, "a length or a variant's value needs a number here"), &[])
        })
    }

    pub(super) fn list(&mut self, elements: &[ast::ExprId], hint: TypeId, span: Span) -> Operand {
        if let Some(refused) = self.refuse_before_types(span) {
            return refused;
        }
        if elements.is_empty() && self.model.args_of(hint, self.model.library.map).is_some() {
            return self.fail(errors::empty_list_for_map(span), &[]);
        }
        if elements.is_empty()
            && self.element_hint(hint).is_none_or(|element| self.model.types.has_unknown(element))
        {
            return self.fail(errors::needs_context(span, "an empty list", "var xs: [int] = []"), &[]);
        }
        let (operands, element) = self.elements(elements, hint, span);
        let ty = match self.kind_of(hint) {
            Type::Array(..) => Type::Array(element, elements.len() as u64),
            _ => Type::List(element),
        };
        let (operands, ty) = (self.run(operands), self.within_limits(self.intern(ty), span));
        self.code(ExprKind::List(operands), ty, span)
    }

    pub(super) fn repeat(
        &mut self,
        value: ast::ExprId,
        count: ast::ExprId,
        hint: TypeId,
        span: Span,
    ) -> Operand {
        if let Some(refused) = self.refuse_before_types(span) {
            return refused;
        }
        let (value, element) = self.elements(&[value], hint, span);
        let count = self.expr(count, Type::UNKNOWN);
        let count =
            if count.is_integer() { self.coerce(count, Type::ISIZE) } else { self.any_integer(count) };
        let ty = match (self.kind_of(hint), count.value) {
            (_, Value::Int(length @ ..0)) => {
                return self.fail(errors::negative_length(count.span, length), &[self.operand_of(value[0])]);
            }
            (Type::Array(..), Value::Int(length)) => Type::Array(element, length as u64),
            _ => Type::List(element),
        };
        let (count, ty) = (self.emit(count), self.within_limits(self.intern(ty), span));
        if ty != hint {
            self.ask(Deferred::Size { ty, span });
        }
        self.code(ExprKind::Repeat { value: value[0], count }, ty, span)
    }

    fn element_hint(&self, hint: TypeId) -> Option<TypeId> {
        match self.kind_of(hint) {
            Type::List(element) | Type::Array(element, _) => Some(element),
            Type::Error => Some(Type::ERROR),
            _ => None,
        }
    }

    fn elements(&mut self, elements: &[ast::ExprId], hint: TypeId, span: Span) -> (Few<ExprId>, TypeId) {
        self.meet_all(elements, self.element_hint(hint).unwrap_or(Type::UNKNOWN), span)
    }

    /// Checks values that must have one type. Where that is not known, they meet as the arguments for one type parameter do.
    pub(super) fn meet_all(
        &mut self,
        elements: &[ast::ExprId],
        wanted: TypeId,
        span: Span,
    ) -> (Few<ExprId>, TypeId) {
        if !self.model.types.has_unknown(wanted) {
            return (elements.iter().map(|&element| self.value(element, wanted)).collect(), wanted);
        }
        let ast = self.ast;
        let as_tuple = |&element: &ast::ExprId| match ast[element].kind {
            ast::ExprKind::Tuple(parts) => Some((&ast[parts], ast[element].span)),
            _ => None,
        };
        if let Some(rows) = elements.iter().map(as_tuple).collect::<Option<Vec<_>>>()
            && rows.iter().all(|(parts, _)| parts.len() == rows[0].0.len())
        {
            return self.tuples(&rows, wanted);
        }
        let mut count = 0;
        let param = self.model.types.fill_unknown(wanted, &mut || {
            count += 1;
            self.intern(Type::Param(BuiltIn::List.symbol(), count - 1))
        });
        // Only the holes may be inferred, so a hint that mentions the function's own type parameters is of no use.
        let (param, count) = if self.model.types.has_param(wanted) {
            (self.intern(Type::Param(BuiltIn::List.symbol(), 0)), 1)
        } else {
            (param, count)
        };
        let (mut inference, params) =
            (Inference::new(&[], Few::from_elem(Type::UNKNOWN, count as usize)), vec![param; elements.len()]);
        let site = Site {
            params: &params,
            args: elements,
            result: param,
            expected: Type::UNKNOWN,
            is_call: false,
            span,
        };
        (self.infer(&mut inference, site), self.model.types.substitute(param, &inference.args))
    }

    /// The type arguments that were written, or else those of the expected type.
    fn known_args(&self, symbol: SymbolId, written: TypeList, hint: TypeId) -> Few<TypeId> {
        let (written, expected) = (self.model.types.list(written), self.model.args_of(hint, symbol));
        let is_known = |&arg: &TypeId| !self.model.types.has_unknown(arg);
        let known = |at: usize| {
            Some(written[at]).filter(is_known).or(expected.as_ref().map(|args| args[at]).filter(is_known))
        };
        (0..written.len()).map(|at| known(at).unwrap_or(Type::UNKNOWN)).collect()
    }

    /// Checks the parts of a struct or variant, and gives them with the type of the whole.
    fn parts(
        &mut self,
        ty: TypeId,
        params: &[TypeId],
        args: &[ast::ExprId],
        hint: TypeId,
        span: Span,
    ) -> (Few<ExprId>, TypeId) {
        let (Type::Struct(symbol, written) | Type::Enum(symbol, written)) = self.kind_of(ty) else {
            return (Few::new(), Type::ERROR);
        };
        let (decl, result) = (self.model.decl(symbol).clone(), self.model.symbols[symbol].ty);
        let mut inference = Inference::new(&decl.generics, self.known_args(symbol, written, hint));
        let is_known = !self.model.types.has_unknown(ty);
        let operands =
            self.infer(&mut inference, Site { params, args, result, expected: hint, is_call: false, span });
        if is_known {
            return (operands, ty);
        }
        let inferred = self.inferred_type(symbol, &inference.args, span);
        if !self.fills_in(ty, inferred) {
            // An alias may give part of a type argument, as `Pair[[T]]` does.
            self.report(self.mismatch(Operand { ty: inferred, ..Operand::error(span) }, ty));
        }
        (operands, inferred)
    }

    /// Whether `whole` is `partial` with types in the place of each `Unknown`.
    pub(super) fn fills_in(&self, partial: TypeId, whole: TypeId) -> bool {
        let types = &self.model.types;
        if partial == Type::UNKNOWN || self.types_agree(partial, whole) {
            return true;
        }
        let (shape, whole_shape) = (types.get(partial), types.get(whole));
        types.has_unknown(partial)
            && std::mem::discriminant(&shape) == std::mem::discriminant(&whole_shape)
            && self.model.owner(partial) == self.model.owner(whole)
            && types.parts(shape).into_iter().zip(types.parts(whole_shape)).all(|(a, b)| self.fills_in(a, b))
    }

    /// `args` is `None` where there are no parentheses.
    pub(super) fn variant(
        &mut self,
        variant: SymbolId,
        ty: TypeId,
        args: Option<&[ast::ExprId]>,
        hint: TypeId,
        span: Span,
    ) -> Operand {
        let Detail::Variant { index, payload } = self.model.symbols[variant].detail else {
            return self.spoiled(span, &[]);
        };
        let params = Few::from_slice(self.model.types.list(payload));
        match (args, &params[..]) {
            (None, []) => {
                let (_, ty) = self.parts(ty, &[], &[], hint, span);
                return Operand { value: Value::Variant(index), ty, span };
            }
            _ if let Some(refused) = self.refuse_before_types(span) => return refused,
            (Some([]), &[only]) if let Some(ty) = self.with_void(ty, only, hint) => {
                let ((_, ty), nothing) =
                    (self.parts(ty, &[], &[], hint, span), self.add(ExprKind::Zero, Type::VOID, span));
                let payload = self.run([nothing]);
                return self.code(ExprKind::Variant { index, payload }, ty, span);
            }
            (Some(args), [_, ..]) if args.len() == params.len() => {
                let (labels, args): (Few<_>, Few<_>) = args.iter().map(|&arg| self.ast.label_of(arg)).unzip();
                self.check_labels(variant, &labels, span);
                let (operands, ty) = self.parts(ty, &params, &args, hint, span);
                let payload = self.run(operands);
                return self.code(ExprKind::Variant { index, payload }, ty, span);
            }
            _ => {}
        }
        self.report(errors::wrong_payload(
            span,
            self.name_of(variant),
            params.len(),
            args.map(<[_]>::len),
            self.declared_at(variant),
        ));
        let args = Few::from_iter(args.into_iter().flatten().map(|&arg| self.ast.label_of(arg).1));
        self.abandon_call(None, &args, span)
    }

    /// The parts of a payload are all given by position, or all by name in the declared order.
    pub(super) fn check_labels(&mut self, variant: SymbolId, labels: &[Option<ast::IdentId>], span: Span) {
        if labels.iter().all(Option::is_none) {
            return;
        }
        let names = self.model.payload_names(variant);
        for (position, &label) in labels.iter().enumerate() {
            match label.zip(names.get(position)) {
                Some((label, &part)) if self.ast[label].name == self.tree()[part].name => {
                    self.note_member(label, part)
                }
                _ => {
                    let names = Vec::from_iter(names.iter().map(|&part| self.name_of(part)));
                    let span = label.map_or(span, |label| self.ast[label].span);
                    return self.report(errors::wrong_labels(
                        span,
                        self.name_of(variant),
                        &names,
                        self.declared_at(variant),
                    ));
                }
            }
        }
    }

    /// The enum `ty`, if its variant with the one payload `param` can carry `void`, as in `.Ok()`.
    fn with_void(&self, ty: TypeId, param: TypeId, hint: TypeId) -> Option<TypeId> {
        let Type::Enum(symbol, written) = self.kind_of(ty) else { return None };
        let mut args = self.known_args(symbol, written, hint);
        if let Type::Param(_, at) = self.kind_of(param)
            && args[at as usize] == Type::UNKNOWN
        {
            args[at as usize] = Type::VOID;
        }
        let carried = self.model.types.substitute(param, &args);
        self.types_agree(carried, Type::VOID)
            .then(|| self.intern(Type::Enum(symbol, self.model.types.intern_list(&args))))
    }

    pub(super) fn struct_literal(
        &mut self,
        written: ast::ExprId,
        fields: &[FieldValue],
        hint: TypeId,
        span: Span,
    ) -> Operand {
        if let Some(refused) = self.refuse_before_types(span) {
            return refused;
        }
        let Some((symbol, ty)) = self.struct_named(written) else {
            return self.abandon_call(
                None,
                &fields.iter().map(|field| field.value).collect::<Vec<_>>(),
                span,
            );
        };
        if self.model.is_marked(self.model.symbols[symbol].ty)
            && self.model.symbols[symbol].module != self.written_in()
        {
            let is_private = |&field: &SymbolId| !self.model.symbols[field].exported;
            if let Some(field) = self.model.decl(symbol).members.iter().copied().find(is_private) {
                self.report(errors::sealed_resource(
                    self.ast[written].span,
                    self.name_of(symbol),
                    self.name_of(field),
                ));
            }
        }
        let (indices, params) = self.fields_named(symbol, ty, fields.iter().map(|field| field.name));
        let args: Few<ast::ExprId> = fields.iter().map(|field| field.value).collect();
        let (operands, ty) = self.parts(ty, &params, &args, hint, span);
        let Some(indices) = indices.into_iter().collect::<Option<Few<u32>>>() else {
            let parts: Vec<Operand> = operands.into_iter().map(|operand| self.operand_of(operand)).collect();
            return self.spoiled(span, &parts);
        };
        if indices.len() < self.model.decl(symbol).members.len() {
            self.check_omitted_fields(ty, &indices, self.ast[written].span);
        }
        let fields = self.frame.body.fields.add(indices.into_iter().zip(operands));
        self.code(ExprKind::Struct(fields), ty, span)
    }

    pub(super) fn struct_named(&mut self, written: ast::ExprId) -> Option<(SymbolId, TypeId)> {
        let span = self.ast[written].span;
        let ty = match self.term(written, Type::UNKNOWN) {
            Term::Type(ty) => ty,
            Term::Value(operand) if self.is_error(operand.ty) => return None,
            _ => Type::UNKNOWN,
        };
        match self.kind_of(ty) {
            Type::Struct(..) if self.is_opaque(ty) => {
                self.report(errors::opaque_by_value(span, &self.show(ty)))
            }
            Type::Struct(symbol, _) => return Some((symbol, ty)),
            Type::Error => {}
            _ => self.report(errors::not_a_struct(span)),
        }
        None
    }

    /// The position and declared type of each field that a literal or a pattern gives; no position where that is a mistake.
    pub(super) fn fields_named(
        &mut self,
        symbol: SymbolId,
        ty: TypeId,
        names: impl Iterator<Item = ast::IdentId>,
    ) -> (Few<Option<u32>>, Few<TypeId>) {
        let mut given: Few<Option<Span>> = Few::from_elem(None, self.model.decl(symbol).members.len());
        let found = names.map(|name| {
            let Some((member, &SymbolData { detail: Detail::Field { index, .. }, .. })) =
                self.model.symbols.resolve_member(symbol, self.ast[name].name)
            else {
                self.unknown_member(ty, name, false, &[]);
                return (None, Type::ERROR);
            };
            self.note_member(name, member);
            let earlier = given[index as usize].replace(self.ast[name].span);
            if let Some(earlier) = earlier {
                self.report(errors::field_given_twice(self.ast[name].span, earlier, self.spelling(name)));
            }
            (earlier.is_none().then_some(index), self.model.symbols[member].ty)
        });
        found.unzip()
    }

    fn check_omitted_fields(&mut self, ty: TypeId, given: &[u32], span: Span) {
        let Type::Struct(symbol, args) = self.kind_of(ty) else { return };
        let mut needed: Vec<Option<SymbolId>> =
            self.model.decl(symbol).members.iter().copied().map(Some).collect();
        given.iter().for_each(|&index| needed[index as usize] = None);
        let missing = needed.into_iter().flatten().filter(|&field| {
            let data = &self.model.symbols[field];
            matches!(data.detail, Detail::Field { has_default: false, .. })
                && self.model.zeroless_part(self.model.types.substitute_from(data.ty, args)).is_some()
        });
        let missing: Vec<(&str, Span)> =
            missing.map(|field| (self.name_of(field), self.declared_at(field))).collect();
        if !missing.is_empty() {
            self.report(errors::missing_fields(span, &self.show(ty), &missing));
        }
    }
}
