//! Expands every generic that the program uses, to learn its function values and proto conversions, and to hold it
//! to the limits. Whatever passes here is finite, so later stages can instantiate without a thought.
//!
//! The search goes depth first and ends at the first broken limit: a function that calls itself with two ever larger
//! types has 2^64 instances within the limit, but the 65th that is met is past it.

use rustc_hash::FxHashSet;

use super::calls::{Calls, Node};
use super::exclusivity::GlobalLoan;
use super::{Program, Unit, errors};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::symbols::SymbolId;
use crate::types::body::{Conversion, Expr, ExprId, ExprKind};
use crate::types::{Conformance, Detail, Instance, Type, TypeId, TypeList, Types};

pub(super) const DEEPEST_ARGUMENT: u32 = 64;
pub(super) const MOST_PARTS: u32 = 10_000;
/// How many expressions all instances may have together, counting each instance itself as `INSTANCE_COST`.
const MOST_EXPANDED: usize = 10_000_000;
const INSTANCE_COST: usize = 50;

/// The last place in the user's own code on the way to an instance.
#[derive(Clone, Copy)]
pub(super) enum Blame {
    Expr(SymbolId, ExprId),
    Declaration(SymbolId),
}

pub(super) enum Excess {
    Depth(SymbolId),
    Parts(SymbolId),
    Count(SymbolId),
}

#[derive(Clone, Copy)]
enum Work {
    Node(Node),
    Type(TypeId),
}

pub(super) struct Instances<'a> {
    calls: Calls<'a>,
    pending: Vec<(Work, Blame)>,
    seen_nodes: FxHashSet<Node>,
    seen_types: Vec<bool>,
    seen_conversions: FxHashSet<(TypeId, SymbolId)>,
    aggregates: Vec<(TypeId, Blame)>,
    /// Changing methods that meet a plain `func` only by way of a bound that nobody had to check.
    misfits: Vec<(SymbolId, SymbolId, Blame)>,
    budget: usize,
    /// False for code that is looked at but is not in the program, whose function values nothing can call.
    is_live: bool,
}

impl<'a> Instances<'a> {
    pub fn new(program: Program<'a>) -> Self {
        Instances {
            calls: Calls::new(program),
            pending: Vec::new(),
            seen_nodes: FxHashSet::default(),
            seen_types: Vec::new(),
            seen_conversions: FxHashSet::default(),
            aggregates: Vec::new(),
            misfits: Vec::new(),
            budget: MOST_EXPANDED,
            is_live: true,
        }
    }

    /// Notes what `unit` needs, unless it is generic and so needs nothing until it is used.
    pub fn add_root(&mut self, unit: Unit<'a>) {
        if !self.is_generic(unit.owner) {
            self.scan(unit, Types::NONE, Blame::Declaration(unit.owner));
        }
    }

    /// The graph, unless a limit is broken.
    pub fn finish(mut self, loans: &[GlobalLoan], found: &mut Vec<Diagnostic>) -> Option<Calls<'a>> {
        let program = self.calls.program;
        self.add_declarations();
        // What comes first in the source is blamed first.
        self.pending.reverse();
        let expanded = self.expand().and_then(|()| {
            // A generic body that lends a global is checked whether it is used or not.
            self.is_live = false;
            loans
                .iter()
                .for_each(|loan| self.add_node(Node::code(loan.owner), Blame::Declaration(loan.owner)));
            self.expand()
        });
        if let Err((excess, blame)) = expanded {
            found.push(errors::runaway_generic(program, excess, blame));
            return None;
        }
        let model = program.model();

        for &(ty, blame) in &self.aggregates {
            if model.is_first_oversized(ty) {
                found.push(errors::instance_too_large(program, ty, blame));
            }
        }
        if found.is_empty() {
            found.extend(self.misfits.iter().map(|&(method, requirement, blame)| {
                let taken = Conformance { method, requirement, span: blame.span(program) };
                errors::changing_method_for_plain_func(program, &taken, None)
            }));
        }
        Some(self.calls)
    }

    /// The types that only declarations mention, and the error that `main` prints.
    fn add_declarations(&mut self) {
        let program = self.calls.program;
        let model = program.model();
        for (symbol, data) in model.symbols.register.iter() {
            if !self.has_seen(data.ty) && !program.is_built_in(symbol) {
                self.add_type(data.ty, Blame::Declaration(symbol));
            }
        }
        if let Some(main) = program.checked.main
            && let Detail::Function(signature) = &model.symbols[main].detail
            && let Some(args) = model.args_of(signature.result, model.library.result)
            && let Some(node) = self.calls.print(args[1])
        {
            self.add_node(node, Blame::Declaration(main));
        }
    }

    fn expand(&mut self) -> Result<(), (Excess, Blame)> {
        while let Some((work, blame)) = self.pending.pop() {
            let done = match work {
                Work::Type(ty) => self.expand_type(ty, blame),
                Work::Node(Node::Code(instance)) => self.expand_code(instance, blame),
                Work::Node(Node::Print(ty)) => self.admit_type(ty).map(|()| {
                    self.calls.printed_through(ty).into_iter().for_each(|node| self.add_node(node, blame));
                }),
                Work::Node(_) => Ok(()),
            };
            done.map_err(|excess| (excess, blame))?;
        }
        Ok(())
    }

    fn expand_type(&mut self, ty: TypeId, blame: Blame) -> Result<(), Excess> {
        self.admit_type(ty)?;
        let model = self.calls.program.model();
        let shape = model.types.get(ty);
        if let Type::Array(..) | Type::Struct(..) | Type::Enum(..) = shape {
            self.aggregates.push((ty, blame));
        }
        model
            .types
            .parts(shape)
            .into_iter()
            .chain(model.contents(ty))
            .for_each(|part| self.add_type(part, blame));
        Ok(())
    }

    fn expand_code(&mut self, instance: Instance, blame: Blame) -> Result<(), Excess> {
        let Some(unit) = self.calls.program.unit(instance.symbol) else { return Ok(()) };
        self.admit(instance.symbol, instance.args, unit.body.exprs.len())?;
        self.calls.instances.entry(instance.symbol).or_default().push(instance.args);
        self.scan(unit, instance.args, blame);
        Ok(())
    }

    fn admit_type(&mut self, ty: TypeId) -> Result<(), Excess> {
        match self.calls.program.model().types.get(ty) {
            Type::Struct(symbol, args) | Type::Enum(symbol, args) if args != Types::NONE => {
                self.admit(symbol, args, 0)
            }
            _ => Ok(()),
        }
    }

    fn admit(&mut self, generic: SymbolId, args: TypeList, size: usize) -> Result<(), Excess> {
        let types = &self.calls.program.model().types;
        let args = types.list(args);
        if args.iter().any(|&arg| types.depth(arg) > DEEPEST_ARGUMENT) {
            return Err(Excess::Depth(generic));
        }
        if args.iter().any(|&arg| types.part_count(arg) > MOST_PARTS) {
            return Err(Excess::Parts(generic));
        }
        self.budget = self.budget.checked_sub(size + INSTANCE_COST).ok_or(Excess::Count(generic))?;
        Ok(())
    }

    fn scan(&mut self, unit: Unit<'a>, list: TypeList, inherited: Blame) {
        let types = &unit.model.types;
        let (args, is_built_in) = (types.list(list), unit.program.is_built_in(unit.owner));
        let mut targets = Vec::new();
        let mut last_type = Type::UNKNOWN;
        // Most expressions are plain operations on the type of the one before.
        let is_news = |(_, expr): &(ExprId, &Expr)| {
            use ExprKind::*;
            std::mem::replace(&mut last_type, expr.ty) != expr.ty
                || !matches!(expr.kind, Int(_) | Local(_) | Field { .. } | Binary(..))
        };
        for (id, expr) in unit.body.exprs.iter().filter(is_news) {
            let blame = || if is_built_in { inherited } else { Blame::Expr(unit.owner, id) };
            let ty = types.substitute(expr.ty, &args);
            if !self.has_seen(ty) {
                self.add_type(ty, blame());
            }
            match expr.kind {
                ExprKind::Call { callee, .. } if unit.body[callee].args == Types::NONE => continue,
                ExprKind::Call { callee, .. } => {
                    self.add_arguments(unit.body[callee], &args, blame());
                    self.check_fit(unit.body[callee], &args, blame());
                }
                ExprKind::Callback(_) | ExprKind::Format(_) | ExprKind::Entry { .. } => {}
                ExprKind::Function(callee) => self.add_value(ty, self.calls.callee(callee, &args)),
                ExprKind::Closure(literal) => {
                    self.add_value(
                        ty,
                        Some(Node::Literal(Instance { symbol: unit.owner, args: list }, literal)),
                    );
                }
                ExprKind::Convert(Conversion::ToProto, value) => {
                    self.add_conversion(types.substitute(unit.body[value].ty, &args), ty, blame());
                }
                _ => continue,
            }
            self.calls.targets(unit, id, &args, |node| targets.push(node));
            targets.drain(..).for_each(|node| self.add_node(node, blame()));
        }
    }

    /// No expression need have the type that is given to `size_of`.
    fn add_arguments(&mut self, callee: Instance, args: &[TypeId], blame: Blame) {
        let types = &self.calls.program.model().types;
        types.list(callee.args).iter().for_each(|&ty| self.add_type(types.substitute(ty, args), blame));
    }

    fn check_fit(&mut self, callee: Instance, args: &[TypeId], blame: Blame) {
        let symbols = &self.calls.program.model().symbols;
        if !args.is_empty()
            && !symbols[callee.symbol].mutable
            && let Some(Node::Code(method)) = self.calls.callee(callee, args)
            && symbols[method.symbol].mutable
        {
            self.misfits.push((method.symbol, callee.symbol, blame));
        }
    }

    fn add_value(&mut self, ty: TypeId, function: Option<Node>) {
        if self.is_live {
            self.calls.values.entry(ty).or_default().extend(function);
        }
    }

    /// A proto value carries all the methods of what it holds, and the way to print it.
    fn add_conversion(&mut self, from: TypeId, to: TypeId, blame: Blame) {
        let model = self.calls.program.model();
        let Type::Proto(proto) = model.types.get(to) else { return };
        if !self.is_live
            || from == to
            || !self.calls.is_concrete(from)
            || !self.seen_conversions.insert((from, proto))
        {
            return;
        }
        self.calls.converted.entry(proto).or_default().push(from);
        let methods =
            model.decl(proto).members.iter().filter_map(|&member| model.implementation(from, member));
        let nodes: Vec<Node> = methods
            .filter_map(|method| self.calls.callee(method, &[]))
            .chain(self.calls.print(from))
            .collect();
        nodes.into_iter().for_each(|node| self.add_node(node, blame));
    }

    fn add_node(&mut self, node: Node, blame: Blame) {
        let is_root = matches!(node, Node::Code(instance) if !self.is_generic(instance.symbol));
        if !is_root && self.seen_nodes.insert(node) {
            self.pending.push((Work::Node(node), blame));
        }
    }

    #[inline]
    fn has_seen(&self, ty: TypeId) -> bool {
        self.seen_types.get(ty.index()) == Some(&true)
    }

    fn add_type(&mut self, ty: TypeId, blame: Blame) {
        if self.seen_types.len() <= ty.index() {
            self.seen_types.resize(ty.index() + 1, false);
        }
        if !std::mem::replace(&mut self.seen_types[ty.index()], true) && self.calls.is_concrete(ty) {
            self.pending.push((Work::Type(ty), blame));
        }
    }

    fn is_generic(&self, symbol: SymbolId) -> bool {
        matches!(&self.calls.program.model().symbols[symbol].detail, Detail::Function(signature) if !signature.generics.is_empty())
    }
}

impl Blame {
    pub fn span(self, program: Program) -> Span {
        match self {
            Blame::Expr(owner, expr) => program.unit(owner).map_or(Span::NONE, |unit| unit.span(expr)),
            Blame::Declaration(symbol) => program.model().symbols.tree[symbol].span,
        }
    }
}
