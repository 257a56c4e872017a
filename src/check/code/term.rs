//! Names, members and brackets. Each may stand for something that is not a value yet, such as a type or a method, and
//! only that tells what a following `.name`, `[…]` or `(…)` means.

use super::AroundKind;
use super::operand::Operand;
use crate::check::items::Deferred;
use crate::check::{Checker, errors};
use crate::source::{Few, Span};
use crate::symbols::{BuiltIn, NodeId, SymbolId};
use crate::syntax::ast::{self, IdentId};
use crate::types::body::{ExprKind, LocalId};
use crate::types::{Detail, SymbolKind, Type, TypeId};

#[derive(Debug)]
pub(super) enum Term {
    Value(Operand),
    /// The arguments of a generic type are `Unknown` until they are written.
    Type(TypeId),
    Function(Callee),
    /// With the type of its enum, as far as that is known.
    Variant(SymbolId, TypeId),
    FromInt(TypeId),
    BuiltIn(BuiltIn),
    /// A name in imported headers, as C++ writes it. `cpp` itself is empty.
    Path(String),
    Member(super::imported::Member),
}

#[derive(Debug)]
pub(super) struct Callee {
    pub symbol: SymbolId,
    /// `Unknown` where they are yet to be inferred.
    pub type_args: Few<TypeId>,
    pub receiver: Option<Operand>,
    /// Of its name.
    pub span: Span,
}

impl Checker<'_> {
    pub(super) fn term(&mut self, expr: ast::ExprId, hint: TypeId) -> Term {
        let term = self.expanded(expr, |this, expr| this.term_of_syntax(expr, hint));
        term.unwrap_or(Term::Value(Operand::error(self.ast[expr].span)))
    }

    pub(super) fn term_of_syntax(&mut self, expr: ast::ExprId, hint: TypeId) -> Term {
        let span = self.ast[expr].span;
        match self.ast[expr].kind {
            ast::ExprKind::Name(name) if let Some(local) = self.local_named(name, span) => Term::Value(local),
            ast::ExprKind::Name(_) | ast::ExprKind::Member { .. }
                if let Some(symbol) = self.named_by(expr) =>
            {
                self.symbol_term(symbol, hint, span)
            }
            ast::ExprKind::Name(_) | ast::ExprKind::Member { .. } if self.is_unresolved(expr) => {
                Term::Value(self.spoiled(span, &[]))
            }
            ast::ExprKind::Dotted(name) => self.dotted(name, hint, span),
            ast::ExprKind::Member { base, name } => match self.term(base, Type::UNKNOWN) {
                Term::Type(ty) => self.member_of_type(ty, name, span),
                Term::Path(path) => self.path_member(&path, name, span),
                term => {
                    let base = self.term_value(term, Type::UNKNOWN, self.ast[base].span);
                    self.member_of_value(base, name, span)
                }
            },
            ast::ExprKind::Index { base, args } => match self.term(base, Type::UNKNOWN) {
                Term::Path(path) => self.path_index(&path, &self.ast[args], span),
                Term::Member(member) => self.member_index(member, &self.ast[args], span),
                Term::Type(ty) if self.is_cpp(ty) => Term::Type(
                    self.bad_type(errors::wrong_type_argument_count(span, &self.show(ty), 0, args.len())),
                ),
                Term::Type(_) => Term::Type(self.type_of_syntax(expr)),
                Term::Function(callee) if callee.type_args.contains(&Type::UNKNOWN) => {
                    self.with_type_args(callee, &self.ast[args], span)
                }
                term => {
                    let base = self.term_value(term, Type::UNKNOWN, self.ast[base].span);
                    Term::Value(self.index(base, &self.ast[args], span))
                }
            },
            _ => Term::Value(self.expr_of_syntax(expr, Type::UNKNOWN)),
        }
    }

    pub(super) fn term_value(&mut self, term: Term, hint: TypeId, span: Span) -> Operand {
        match term {
            Term::Value(operand) => operand,
            Term::Path(path) => self.path_value(&path, hint, span),
            Term::Member(member) => self.member_value(member, span),
            Term::Variant(variant, ty) => self.variant(variant, ty, None, hint, span),
            Term::Function(callee @ Callee { receiver: None, .. }) => self.function_value(callee, hint, span),
            Term::Function(Callee { symbol, receiver, .. }) => {
                self.fail(errors::method_not_called(span, self.name_of(symbol)), receiver.as_slice())
            }
            Term::Type(ty) if self.is_error(ty) => self.spoiled(span, &[]),
            Term::Type(_) => self.fail(errors::not_a_value(span, "a type"), &[]),
            Term::FromInt(_) | Term::BuiltIn(_) => {
                self.fail(errors::not_a_value(span, "a built-in function that is not called"), &[])
            }
        }
    }

    #[inline]
    pub(super) fn local_named(&mut self, name: IdentId, span: Span) -> Option<Operand> {
        let symbol = self.meaning(name).filter(|_| !self.frame.is_constant)?;
        let local = self.local_of(symbol)?;
        if self.frame.closure_depth > 0 {
            self.capture(local);
        }
        Some(self.read(local, span))
    }

    #[inline]
    pub(super) fn local_of(&self, symbol: SymbolId) -> Option<LocalId> {
        match self.expander.context {
            None => *self.slots.get(symbol.index())?,
            context => self.frame.macro_locals.get(&(context, symbol)).copied(),
        }
    }

    /// Notes a use of `local` in each open function literal that does not declare it.
    fn capture(&mut self, local: LocalId) {
        for around in &mut self.frame.around {
            if let AroundKind::Closure { first_local, captures } = &mut around.kind
                && local.index() < *first_local
            {
                captures.push(local);
            }
        }
    }

    fn symbol_term(&mut self, symbol: SymbolId, hint: TypeId, span: Span) -> Term {
        use SymbolKind::*;
        let kind = self.symbol_kind(symbol);
        if self.frame.is_constant && matches!(kind, Function | BuiltInFunction | Global | Param | Local) {
            let reason = format!("`{}` is a {}, not a `const`", self.name_of(symbol), kind.noun());
            return Term::Value(self.fail(
                errors::not_constant(span, &reason).label(self.declared_at(symbol), "declared here"),
                &[],
            ));
        }
        Term::Value(match (kind, self.node(symbol)) {
            (Constant, _) => self.named_constant(symbol, hint, span),
            (Global, _) if self.require(symbol) => {
                self.reach(symbol);
                self.code(ExprKind::Global(symbol), self.model.symbols[symbol].ty, span)
            }
            (Function, _) => {
                let type_args = Few::from_elem(Type::UNKNOWN, self.model.signature(symbol).generics.len());
                return Term::Function(Callee { symbol, type_args, receiver: None, span });
            }
            (Headers, _) => return Term::Path(String::new()),
            (BuiltInFunction, NodeId::BuiltIn(built_in)) => return Term::BuiltIn(built_in),
            (Invalid | Global | Param | Local | MacroParam, _) => self.spoiled(span, &[]),
            _ => match self.generics_of_type(symbol) {
                Some(generics) => {
                    let ty = self.instantiate_type(symbol, &Few::from_elem(Type::UNKNOWN, generics.len()));
                    return self.term_of_type(ty);
                }
                None => self.fail(self.wrong_kind(symbol, span, "a value"), &[]),
            },
        })
    }

    fn with_type_args(&mut self, mut callee: Callee, written: &[ast::ExprId], span: Span) -> Term {
        let wanted = callee.type_args.iter().filter(|&&arg| arg == Type::UNKNOWN).count();
        if wanted != written.len() {
            self.report(errors::wrong_type_argument_count(
                span,
                self.name_of(callee.symbol),
                wanted,
                written.len(),
            ));
        }
        for (position, arg) in callee.type_args.iter_mut().filter(|arg| **arg == Type::UNKNOWN).enumerate() {
            *arg = written.get(position).map_or(Type::ERROR, |&written| self.value_type(written));
        }
        Term::Function(callee)
    }

    fn dotted(&mut self, name: IdentId, hint: TypeId, span: Span) -> Term {
        let has_functions = |owner: SymbolId| {
            let mut members =
                self.tree()[owner].members.into_iter().flat_map(|it| self.tree().symbols_in(it));
            self.tree().lookup_member(owner, self.ast[name].name).is_some()
                || members.any(|member| self.model.symbols[member].kind == SymbolKind::Function)
        };
        match self.kind_of(hint) {
            Type::Enum(..) | Type::Cpp(_) | Type::Error => self.member_of_type(hint, name, span),
            Type::Struct(owner, _) if has_functions(owner) => self.member_of_type(hint, name, span),
            Type::Unknown | Type::Place(_) | Type::Pointer(_) | Type::Proto(..) => {
                Term::Value(self.fail(errors::unknown_enum(span, self.spelling(name)), &[]))
            }
            _ => Term::Value(self.fail(errors::variant_of_non_enum(span, &self.show(hint)), &[])),
        }
    }

    pub(super) fn member_of_type(&mut self, ty: TypeId, name: IdentId, span: Span) -> Term {
        if let Some(class) = self.model.class(ty) {
            return Term::Path(format!("{}::{}", class.spelling, self.spelling(name)));
        } else if let Type::Enum(symbol, _) = self.kind_of(ty)
            && !self.require(symbol)
        {
            return Term::Value(self.spoiled(span, &[]));
        }
        let member =
            self.model.owner(ty).and_then(|owner| self.tree().lookup_member(owner, self.ast[name].name));
        Term::Value(match (member, self.model.types.as_int(ty), self.spelling(name)) {
            (Some(variant), ..) if self.model.symbols[variant].kind == SymbolKind::Variant => {
                self.note_member(name, variant);
                return Term::Variant(variant, ty);
            }
            (Some(function), ..) if self.model.symbols[function].kind == SymbolKind::Function => {
                return self.function_of_type(ty, function, name, span);
            }
            (Some(member), ..) => self.fail(
                errors::member_needs_value(span, self.model.symbols[member].kind.noun(), self.spelling(name)),
                &[],
            ),
            (_, Some(int), "MAX") => Operand::int(int.max(), ty, span),
            (_, Some(int), "MIN") => Operand::int(int.min(), ty, span),
            (_, _, "from_int") if self.model.is_plain_enum(ty) && !self.model.types.has_unknown(ty) => {
                return Term::FromInt(ty);
            }
            _ => self.unknown_member(ty, name, true, &[]),
        })
    }

    fn function_of_type(&mut self, ty: TypeId, symbol: SymbolId, name: IdentId, span: Span) -> Term {
        if let Some(refused) = self.refuse_in_constant(span, "a function is called when the program runs") {
            return Term::Value(refused);
        }
        self.note_member(name, symbol);
        let types = &self.model.types;
        let known = |arg| if types.has_unknown(arg) { Type::UNKNOWN } else { arg };
        let mut type_args = Few::from_iter(types.parts(types.get(ty)).into_iter().map(known));
        type_args.resize(self.model.signature(symbol).generics.len(), Type::UNKNOWN);
        Term::Function(Callee { symbol, type_args, receiver: None, span: self.ast[name].span })
    }

    pub(super) fn member_of_value(&mut self, base: Operand, name: IdentId, span: Span) -> Term {
        if let Some(refused) = self.refuse_in_constant(span, "a field or method cannot be used here") {
            return Term::Value(refused);
        }
        let base = self.with_default_type(base);
        let base = if self.pointee(base.ty).is_some() { self.deref(base, base.span) } else { base };
        if let Type::Struct(owner, args) = self.kind_of(base.ty)
            && let Some((field, data)) = self.model.symbols.resolve_member(owner, self.ast[name].name)
            && let Detail::Field { index, .. } = data.detail
        {
            self.note_member(name, field);
            let ty = self.model.types.substitute_from(self.model.symbols[field].ty, args);
            let base = self.emit(base);
            return Term::Value(self.code(ExprKind::Field { base, index }, ty, span));
        }
        let Some(method) = self.model.method(base.ty, self.ast[name].name) else {
            return self
                .cpp_member(base, name)
                .unwrap_or_else(|| Term::Value(self.unknown_member(base.ty, name, false, &[base])));
        };
        self.note_member(name, method.symbol);
        // The method's own type arguments go after those from its receiver's type, and before a view's.
        let (signature, mut type_args) =
            (self.model.signature(method.symbol), Few::from_slice(self.model.types.list(method.args)));
        let is_view =
            signature.receiver.is_some_and(|receiver| matches!(self.kind_of(receiver), Type::View(_)));
        let view = if is_view { type_args.pop() } else { None };
        type_args.resize(signature.generics.len().max(type_args.len()), Type::UNKNOWN);
        type_args.extend(view);
        Term::Function(Callee {
            symbol: method.symbol,
            type_args,
            receiver: Some(base),
            span: self.ast[name].span,
        })
    }

    /// Records what a member's name means, and sees that it may be used here.
    pub(super) fn note_member(&mut self, name: IdentId, member: SymbolId) {
        self.found.members.extend(self.own.is_none().then_some((self.ast[name].span, member)));
        let data = &self.model.symbols[member];
        if data.module != self.written_in()
            && !matches!(data.kind, SymbolKind::Variant | SymbolKind::PayloadPart)
            && self.spelling(name).starts_with('_')
            && !self.in_library()
        {
            self.report(errors::private_member(
                self.ast[name].span,
                data.kind.noun(),
                self.spelling(name),
                self.declared_at(member),
            ));
        }
    }

    #[cold]
    pub(super) fn unknown_member(
        &mut self,
        ty: TypeId,
        name: IdentId,
        of_type: bool,
        parts: &[Operand],
    ) -> Operand {
        self.found.missing_members.extend(self.own.is_none().then_some((self.ast[name].span, ty)));
        let is_incomplete =
            |owner| matches!(&self.model.symbols[owner].detail, Detail::Type(decl) if decl.incomplete);
        if self.is_error(ty) || self.model.owner(ty).is_some_and(is_incomplete) {
            return self.spoiled(self.ast[name].span, parts);
        }
        self.fail(self.no_such_member(ty, name, of_type), parts)
    }

    /// Checks the bounds of a struct or enum whose type arguments were inferred.
    pub(super) fn inferred_type(&mut self, symbol: SymbolId, args: &[TypeId], span: Span) -> TypeId {
        if !args.is_empty() {
            self.ask(Deferred::Bounds { generic: symbol, args: args.to_vec(), span });
        }
        let ty = self.instantiate_type(symbol, args);
        self.within_limits(ty, span)
    }
}
