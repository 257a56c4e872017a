//! Turns the syntax of a function, an initialiser or a constant into checked code.
//!
//! Types flow both ways. Each expression is given a *hint*, the type that its context wants, in which parts or all
//! may be `Unknown`. A hint only guides what cannot tell its own type: a constant, `.Variant`, `[]`, a function
//! literal. Whether the result fits is a separate step, `coerce`.

mod assign;
mod call;
mod cast;
mod choice;
mod closure;
mod coerce;
mod comparison;
mod constant;
mod expr;
mod fold;
mod format;
mod imported;
mod infer;
mod iterate;
mod literal;
mod loops;
mod macros;
mod need;
mod operand;
mod operators;
mod overload;
mod pattern;
mod pattern_parts;
mod stmt;
mod term;
mod tries;
mod tuple;

pub(super) use constant::Constants;
pub(super) use fold::Fault;
pub(super) use operand::Operand;
pub(super) use operators::Link;

use std::mem::{replace, take};

use rustc_hash::{FxHashMap, FxHashSet};

use self::comparison::compares_two;
use super::checker::{Slots, Syntax};
use super::{Checker, errors};
use crate::expand::{Context, Use};
use crate::source::{Arena, Id, Names, Run, Span};
use crate::symbols::{NodeId, SymbolId};
use crate::syntax::ast::{self, IdentId, ItemKind};
use crate::types::body::*;
use crate::types::{Bits, Type, TypeId};

/// The state of the body that is being checked.
#[derive(Debug, Default)]
pub(super) struct Frame {
    pub body: Body,
    /// What the innermost function returns, and where it says so.
    result: Option<(TypeId, Span)>,
    /// Each `?` in a function literal whose result was not known yet.
    early_tries: Vec<ExprId>,
    /// The loops, deferred code and function literals around the code at hand.
    around: Vec<Around>,
    loop_count: u32,
    /// Those made by `var name = &place`.
    place_names: FxHashSet<LocalId>,
    closure_depth: u32,
    macro_locals: FxHashMap<(Context, SymbolId), LocalId>,
    expansions: FxHashMap<Id<Use>, Id<Expansion>>,
    /// The context of the newest expression.
    newest_context: Context,
    /// How deep blocks and expressions nest, which only macros can take past the parser's limit.
    block_depth: u32,
    expr_depth: u32,
    /// The first `return` of the innermost function that looks like the result of a three-way comparison.
    three_way: Option<Span>,
    /// Only what can be computed at compile time is allowed.
    is_constant: bool,
    cpp: imported::CppFrame,
}

#[derive(Debug)]
struct Around {
    kind: AroundKind,
    context: Context,
    span: Span,
}

#[derive(Debug)]
enum AroundKind {
    Loop {
        id: LoopId,
        label: Option<SymbolId>,
        has_break: bool,
    },
    Defer,
    /// Locals with ids below `first_local` are from outside it.
    Closure {
        first_local: usize,
        captures: Vec<LocalId>,
    },
}

impl Checker<'_> {
    pub(super) fn in_frame<T>(&mut self, frame: Frame, work: impl FnOnce(&mut Self) -> T) -> (T, Body) {
        let outer = replace(&mut self.frame, frame);
        let result = work(self);
        let inner = replace(&mut self.frame, outer);
        (result, inner.body)
    }

    /// Checks a function, a field's default, or the initialiser of a global that states its type.
    pub(super) fn check_body(&mut self, owner: SymbolId, slots: &mut Slots) -> Option<Box<Body>> {
        self.turn_to(owner);
        let ty = self.model.symbols[owner].ty;
        let (NodeId::Item(id) | NodeId::Member(id, _)) = self.node(owner) else { return None };
        let item = &self.parsed[id];
        match (&item.kind, self.node(owner)) {
            (ItemKind::Struct { fields, .. }, NodeId::Member(_, index)) => {
                Some(Box::new(self.check_default(fields[index as usize].default?, ty)))
            }
            (&ItemKind::Variable(ast::Variable { ty: Some(_), value, binding, .. }), _)
                if binding != ast::Binding::Const =>
            {
                if value.is_none() && !item.is_decl {
                    // It needs no body: its type tells its value.
                    self.zero(ty, self.declared_at(owner));
                }
                Some(self.check_initialiser(value?, ty).1)
            }
            (&ItemKind::Function(function), _) => {
                let block = self.own.map(|(own, _)| own.block).or(self.ast[function].body)?;
                (self.frame.body.exprs, self.frame.body.locals) =
                    (Arena::with_capacity(128), Arena::with_capacity(16));
                self.slots = take(slots);
                self.check_function(owner, &self.ast[function], block);
                let mut body = Box::new(take(&mut self.frame.body));
                // All bodies are held together, and a clone has no spare room.
                (body.exprs, body.locals) = (body.exprs.clone(), body.locals.clone());
                *slots = take(&mut self.slots);
                slots.truncate(self.shared.nodes.register.count());
                Some(body)
            }
            _ => None,
        }
    }

    fn check_function(&mut self, symbol: SymbolId, function: &ast::Function, block: ast::BlockId) {
        let signature = self.model.signature(symbol).clone();
        if let Some(ty) = signature.receiver {
            self.bind_symbol(self.tree().lookup_member(symbol, Names::SELF), ty, LocalKind::Receiver);
        }
        for (param, &ty) in function.params.iter().zip(&signature.params) {
            self.bind_param(param.name, ty);
        }
        let declared = function.result.map_or(self.declared_at(symbol), |result| self.ast[result].span);
        self.frame.result = Some((signature.result, declared));
        if let Some((own, branch)) = self.own {
            self.home = Syntax { ast: &own.ast, meanings: &branch.meanings, file: None };
            self.set_context(None);
        }
        let (mut stmts, ends) = self.block(block);
        self.frame.body.end = self.ast[block].span.end;
        self.frame.body.summary.three_way = self.frame.three_way.filter(|_| compares_two(&signature.params));
        if !ends && signature.result != Type::VOID {
            if self.name_of(symbol) == "main"
                && self.parsed.modules[self.module].is_root
                && self.is_entry_point(&signature)
            {
                stmts.push(Stmt::Return(Some(self.success(signature.result, declared))));
            } else {
                self.report_missing_return(signature.result, declared, block);
            }
        }
        self.frame.body.block = stmts.into();
    }

    /// What `main` returns when it reaches its end.
    fn success(&mut self, result: TypeId, span: Span) -> ExprId {
        if result == Type::INT {
            return self.add(ExprKind::Int(Bits::from_int(0)), result, span);
        }
        let nothing = self.add(ExprKind::Zero, Type::VOID, span);
        let payload = self.run([nothing]);
        self.add(ExprKind::Variant { index: 0, payload }, result, span)
    }

    fn report_missing_return(&mut self, result: TypeId, declared: Span, block: ast::BlockId) {
        if !self.is_error(result) {
            let end = self.ast[block].span.end;
            self.report(errors::missing_return(Span::new(end - 1, end), declared, &self.show(result)));
        }
    }

    /// The type of a global's `value`, and a body that returns it.
    pub(super) fn check_initialiser(&mut self, value: ast::ExprId, stated: TypeId) -> (TypeId, Box<Body>) {
        let value = self.initial_value(value, stated);
        let (ty, body) = (self.frame.body[value].ty, take(&mut self.frame.body));
        (ty, Box::new(Body { block: [Stmt::Return(Some(value))].into(), ..body }))
    }

    fn bind_param(&mut self, name: IdentId, ty: TypeId) -> LocalId {
        match self.kind_of(ty) {
            Type::Place(target) => self.bind(name, target, LocalKind::Place),
            _ => self.bind(name, ty, LocalKind::Param),
        }
    }

    fn bind(&mut self, name: IdentId, ty: TypeId, kind: LocalKind) -> LocalId {
        self.bind_symbol(self.meaning(name), ty, kind)
    }

    fn bind_symbol(&mut self, symbol: Option<SymbolId>, ty: TypeId, kind: LocalKind) -> LocalId {
        let (name, declared) =
            symbol.map_or((Names::DISCARD, Span::NONE), |it| (self.tree()[it].name, self.declared_at(it)));
        let local = self.frame.body.locals.alloc(Local { declared, name, ty, kind });
        match (symbol, self.expander.context) {
            (Some(symbol), None) => {
                self.slots.resize(self.slots.len().max(symbol.index() + 1), None);
                self.slots[symbol.index()] = Some(local);
                self.found.locals.extend(self.own.is_none().then_some((
                    symbol,
                    ty,
                    kind == LocalKind::Place,
                )));
            }
            (Some(symbol), context) => drop(self.frame.macro_locals.insert((context, symbol), local)),
            (None, _) => {}
        }
        local
    }

    /// A new local that no code can name, and the statement that gives it `value`.
    fn put_aside(&mut self, value: ExprId, kind: LocalKind) -> (LocalId, Stmt) {
        let local = self.bind_symbol(None, self.type_of(value), kind);
        self.frame.body.lenders.extend(self.frame.body.lent(value).map(|place| (local, place)));
        (local, Stmt::Let(local, value))
    }

    fn read(&mut self, local: LocalId, span: Span) -> Operand {
        self.code(ExprKind::Local(local), self.frame.body[local].ty, span)
    }

    #[inline]
    fn add(&mut self, kind: ExprKind, ty: TypeId, span: Span) -> ExprId {
        if self.expander.context != self.frame.newest_context {
            self.note_origin();
        }
        self.frame.body.exprs.alloc(Expr { kind, ty, span })
    }

    fn run(&mut self, operands: impl IntoIterator<Item = ExprId>) -> Run<ExprId> {
        self.frame.body.operands.add(operands)
    }

    #[inline]
    fn type_of(&self, expr: ExprId) -> TypeId {
        self.frame.body[expr].ty
    }
}
