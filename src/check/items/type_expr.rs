//! From the syntax of a type to the type.

use super::Deferred;
use crate::check::{Checker, errors};
use crate::source::Span;
use crate::symbols::SymbolId;
use crate::syntax::Module;
use crate::syntax::ast::{ExprId, ExprKind, IdentId};
use crate::syntax::operator::UnaryOp;
use crate::types::imported::ClassKind;
use crate::types::{SymbolKind, Type, TypeId, Types};

impl Checker<'_> {
    /// The type of a field or variable.
    pub(in crate::check) fn variable_type(&mut self, written: ExprId) -> TypeId {
        let ty = self.value_type(written);
        if ty == Type::VOID {
            return self.bad_type(errors::void_variable(self.ast[written].span));
        }
        ty
    }

    pub(in crate::check) fn param_type(&mut self, written: ExprId) -> TypeId {
        match self.ast[written].kind {
            ExprKind::Unary(UnaryOp::Ampersand, target) => {
                let target = self.variable_type(target);
                self.intern(Type::Place(target))
            }
            _ => self.variable_type(written),
        }
    }

    pub(in crate::check) fn result_type(&mut self, written: Option<ExprId>) -> TypeId {
        written.map_or(Type::VOID, |written| self.value_type(written))
    }

    /// A type of which there can be a value, which an opaque struct is not.
    pub(in crate::check) fn value_type(&mut self, written: ExprId) -> TypeId {
        let ty = self.pointer_target(written);
        if self.is_opaque(ty) {
            return self.bad_type(errors::opaque_by_value(self.ast[written].span, &self.show(ty)));
        }
        ty
    }

    fn pointer_target(&mut self, written: ExprId) -> TypeId {
        let ty = self.any_type(written);
        match self.kind_of(ty) {
            Type::Cpp(_) => self.real_type(ty, self.ast[written].span),
            Type::Proto(proto, _) if self.model.decl(proto).is_only_bound => self.bad_type(
                errors::only_a_bound(self.ast[written].span, &self.show(ty), self.declared_at(proto)),
            ),
            _ => ty,
        }
    }

    pub(in crate::check) fn is_opaque(&self, ty: TypeId) -> bool {
        matches!(self.kind_of(ty), Type::Struct(symbol, _) if self.model.decl(symbol).opaque)
            || matches!(self.model.class_kind(ty), Some(ClassKind::Pointee(_)))
    }

    pub(super) fn any_type(&mut self, written: ExprId) -> TypeId {
        self.expanded(written, Self::type_of_syntax).unwrap_or(Type::ERROR)
    }

    pub(in crate::check) fn type_of_syntax(&mut self, written: ExprId) -> TypeId {
        let span = self.ast[written].span;
        let ty = match self.ast[written].kind {
            ExprKind::Error => Type::Error,
            _ if self.names_cpp(written) => return self.cpp_type(written),
            ExprKind::Name(_) | ExprKind::Member { .. } => return self.applied_type(written, &[], span),
            ExprKind::Index { base, args } => {
                let args: Vec<TypeId> = self.ast[args].iter().map(|&arg| self.value_type(arg)).collect();
                return self.applied_type(base, &args, span);
            }
            ExprKind::Paren(inner) => return self.any_type(inner),
            ExprKind::Unary(UnaryOp::Star, target) => {
                let target = self.pointer_target(target);
                return self.within_limits(self.model.pointer_to(target), span);
            }
            ExprKind::Tuple(parts) => {
                let parts: Vec<TypeId> =
                    self.ast[parts].iter().map(|&part| self.variable_type(part)).collect();
                Type::Tuple(self.model.types.intern_list(&parts))
            }
            ExprKind::Unary(UnaryOp::Ampersand, _) => {
                return self.bad_type(errors::place_type_outside_params(span));
            }
            ExprKind::List(element) if element.len() == 1 => {
                Type::List(self.value_type(self.ast[element][0]))
            }
            ExprKind::Repeat { value, count } => {
                let element = self.value_type(value);
                return self
                    .length(count)
                    .map_or(Type::ERROR, |length| self.array_type(element, length, span));
            }
            ExprKind::FuncType { params, result } => {
                let params: Vec<TypeId> =
                    self.ast[params].iter().map(|&param| self.param_type(param)).collect();
                Type::Func(self.model.types.intern_list(&params), self.result_type(result))
            }
            _ => return self.bad_type(errors::not_a_type(span)),
        };
        self.within_limits(self.intern(ty), span)
    }

    /// Aliases and inference can build a type that nests deeper than any may be written.
    pub(in crate::check) fn within_limits(&mut self, ty: TypeId, span: Span) -> TypeId {
        if self.model.types.depth(ty) > Types::MAX_DEPTH {
            return self.bad_type(errors::type_too_deep(span));
        }
        ty
    }

    fn length(&mut self, count: ExprId) -> Option<u64> {
        let length = self.constant_integer(count, None)?;
        if length < 0 {
            self.report(errors::negative_length(self.ast[count].span, length));
            return None;
        }
        Some(u64::try_from(length).unwrap_or(u64::MAX))
    }

    fn array_type(&mut self, element: TypeId, length: u64, span: Span) -> TypeId {
        let ty = self.within_limits(self.intern(Type::Array(element, length)), span);
        self.ask(Deferred::Size { ty, span });
        ty
    }

    /// The symbol that a name or `module.name` stands for.
    pub(in crate::check) fn named_by(&self, path: ExprId) -> Option<SymbolId> {
        match self.ast[path].kind {
            ExprKind::Name(name) | ExprKind::Member { name, .. } => self.meaning(name),
            _ => None,
        }
    }

    /// Whether `path` fails to name something because of a mistake that has been reported.
    pub(in crate::check) fn is_unresolved(&self, path: ExprId) -> bool {
        let kind = |symbol: SymbolId| self.symbol_kind(symbol);
        match (self.named_by(path), self.ast[path].kind) {
            (Some(symbol), _) => kind(symbol) == SymbolKind::Invalid,
            (None, ExprKind::Member { base, .. }) => {
                self.is_unresolved(base) || self.named_by(base).map(kind) == Some(SymbolKind::Import)
            }
            (None, kind) => matches!(kind, ExprKind::Name(_) | ExprKind::Error),
        }
    }

    fn applied_type(&mut self, path: ExprId, args: &[TypeId], span: Span) -> TypeId {
        let symbol = self.expanded(path, |this, path| {
            let symbol = this.named_by(path).filter(|_| !this.is_unresolved(path));
            if symbol.is_none() && !this.is_unresolved(path) {
                this.report(errors::not_a_type(this.ast[path].span));
            }
            symbol
        });
        let Some(symbol) = symbol.flatten() else { return Type::ERROR };
        let Some(generics) = self.generics_of_type(symbol) else {
            return self.bad_type(self.wrong_kind(symbol, span, "a type"));
        };
        if generics.len() != args.len() {
            return self.bad_type(errors::wrong_type_argument_count(
                span,
                self.name_of(symbol),
                generics.len(),
                args.len(),
            ));
        }
        if !args.is_empty() && !self.ask(Deferred::Bounds { generic: symbol, args: args.to_vec(), span }) {
            return Type::ERROR;
        }
        let ty = self.instantiate_type(symbol, args);
        self.within_limits(ty, span)
    }

    /// The type parameters of `symbol`, or `None` if it is no type.
    pub(in crate::check) fn generics_of_type(&self, symbol: SymbolId) -> Option<Vec<SymbolId>> {
        use SymbolKind::*;
        match self.symbol_kind(symbol) {
            Struct | Enum | Alias | Proto => Some(self.model.decl(symbol).generics.clone()),
            BuiltInType | TypeParam => Some(Vec::new()),
            _ => None,
        }
    }

    pub(in crate::check) fn instantiate_type(&mut self, symbol: SymbolId, args: &[TypeId]) -> TypeId {
        if symbol == self.model.library.map && self.module != Module::PRELUDE {
            self.reach(symbol);
        }
        if self.model.symbols[symbol].kind == SymbolKind::Alias && !self.require(symbol) {
            return Type::ERROR;
        }
        self.model.types.substitute(self.model.symbols[symbol].ty, args)
    }

    pub(super) fn set_type(&mut self, declared: IdentId, ty: TypeId) {
        if let Some(symbol) = self.meaning(declared) {
            self.model.open().symbols[symbol].ty = ty;
        }
    }

    pub(in crate::check) fn bad_type(&mut self, diagnostic: crate::diagnostic::Diagnostic) -> TypeId {
        self.report(diagnostic);
        Type::ERROR
    }
}
