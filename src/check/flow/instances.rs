//! Expands every generic that the program uses, to learn its function values and proto conversions, and to hold it
//! to the limits. This is the only search for instances: what it finds is what gets lowered.
//!
//! The search goes depth first and ends at the first broken limit: a function that calls itself with two ever larger
//! types has 2^64 instances within the limit, but the 65th that is met is past it.

use rustc_hash::FxHashSet;

use super::calls::{Calls, Node};
use super::exclusivity::GlobalLoan;
use super::{Program, errors};
use crate::check::errors::three_way_comparison;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::symbols::SymbolId;
use crate::types::body::ExprId;
use crate::types::{
    Conformance, Detail, Instance, Instances, SymbolKind, Type, TypeId, TypeList, Types, Use,
};

pub(super) const DEEPEST_ARGUMENT: u32 = 64;
pub(super) const MOST_PARTS: u32 = 10_000;
/// How many expressions all instances may have together, counting each instance itself as `INSTANCE_COST`, and how
/// many more for each byte of the source.
const MOST_EXPANDED: usize = 10_000_000;
const EXPANDED_PER_BYTE: usize = 10;
const INSTANCE_COST: usize = 50;

/// The last place in the user's own code on the way to an instance.
#[derive(Clone, Copy)]
pub(super) enum Blame {
    Expr(SymbolId, ExprId),
    Declaration(SymbolId),
}

#[derive(Clone, Copy)]
pub(super) enum BrokenLimit {
    Depth(SymbolId),
    Parts(SymbolId),
    Count(SymbolId),
}

#[derive(Clone, Copy)]
enum Work {
    Node(Node),
    Type(TypeId),
}

pub(super) struct Search<'a> {
    pub calls: Calls<'a>,
    pending: Vec<(Work, Blame)>,
    seen_nodes: FxHashSet<Node>,
    seen_types: Vec<bool>,
    seen_conversions: FxHashSet<(TypeId, TypeId)>,
    aggregates: Vec<(TypeId, Blame)>,
    /// Changing methods that meet a plain `func` only by way of a bound that nobody had to check.
    mismatches: Vec<(SymbolId, SymbolId, Blame)>,
    budget: usize,
    printed: FxHashSet<TypeId>,
    found: Vec<Diagnostic>,
    /// False for code that is looked at but is not in the program, whose function values nothing can call.
    is_live: bool,
    instances: Instances,
    outcome: Result<(), (BrokenLimit, Blame)>,
}

impl<'a> Search<'a> {
    /// Finds all that the program uses.
    pub fn new(program: Program<'a>) -> Self {
        let mut search = Search {
            calls: Calls::new(program),
            pending: Vec::new(),
            seen_nodes: FxHashSet::default(),
            seen_types: Vec::new(),
            seen_conversions: FxHashSet::default(),
            aggregates: Vec::new(),
            mismatches: Vec::new(),
            budget: MOST_EXPANDED + EXPANDED_PER_BYTE * program.parsed.sources.end() as usize,
            printed: FxHashSet::default(),
            found: Vec::new(),
            is_live: true,
            instances: Instances::default(),
            outcome: Ok(()),
        };
        for unit in program.units() {
            if !search.is_generic(unit.owner) {
                search
                    .scan(Instance { symbol: unit.owner, args: Types::NONE }, Blame::Declaration(unit.owner));
            }
        }
        search.add_declarations();
        search.instances = search.add_for_hosts();
        // What comes first in the source is blamed first.
        search.pending.reverse();
        search.outcome = search.expand();
        search.instances.functions = search.calls.instances.clone();
        search
    }

    /// The graph and the instances, unless a limit is broken.
    pub fn finish(
        mut self,
        loans: &[GlobalLoan],
        found: &mut Vec<Diagnostic>,
    ) -> Option<(Calls<'a>, Instances)> {
        let program = self.calls.program;
        // A generic body that lends a global is checked whether it is used or not.
        self.is_live = false;
        loans.iter().for_each(|loan| self.add_node(Node::code(loan.owner), Blame::Declaration(loan.owner)));
        let expanded = self.outcome.and_then(|()| self.expand());
        found.append(&mut self.found);
        if let Err((limit, blame)) = expanded {
            found.push(errors::runaway_generic(program, limit, blame));
            return None;
        }
        let model = program.model();

        for &(ty, blame) in &self.aggregates {
            if model.is_first_oversized(ty) {
                found.push(errors::instance_too_large(program, ty, blame));
            }
        }
        if found.is_empty() {
            found.extend(self.mismatches.iter().map(|&(method, requirement, blame)| {
                let taken = Conformance { method, requirement, span: blame.span(program) };
                errors::changing_method_for_plain_func(program, &taken, None)
            }));
        }
        let held = |proto| (proto, self.calls.converted.get(&proto).cloned().unwrap_or_default());
        let printed = self.printed.into_iter().map(held).collect();
        Some((self.calls, Instances { printed, ..self.instances }))
    }

    /// The types that only declarations mention, and the errors that `main` and tests print.
    fn add_declarations(&mut self) {
        let program = self.calls.program;
        let model = program.model();
        for (symbol, data) in
            model.symbols.register.iter().filter(|&(symbol, _)| !program.is_built_in(symbol))
        {
            self.add_type(data.ty, Blame::Declaration(symbol));
            if let Detail::Function(signature) = &data.detail
                && (signature.test || program.checked.main == Some(symbol))
                && let Some(args) = model.args_of(signature.result, model.library.result)
                && let Some(node) = self.calls.on_parts(Node::Print, args[1])
            {
                self.add_node(node, Blame::Declaration(symbol));
            }
        }
    }

    fn expand(&mut self) -> Result<(), (BrokenLimit, Blame)> {
        while let Some((work, blame)) = self.pending.pop() {
            let done = match work {
                Work::Type(ty) => self.expand_type(ty, blame),
                Work::Node(Node::Code(instance)) => self.expand_code(instance, blame),
                Work::Node(Node::Print(ty)) => self.admit_type(ty).map(|()| {
                    if let Type::Proto(..) = self.calls.program.model().types.get(ty) {
                        self.printed.insert(ty);
                    }
                    self.calls.printed_through(ty).into_iter().for_each(|node| self.add_node(node, blame));
                }),
                Work::Node(Node::Compare(ty, bound)) => self.admit_type(ty).map(|()| {
                    self.calls
                        .compared_through(ty, bound)
                        .into_iter()
                        .for_each(|node| self.add_node(node, blame));
                }),
                Work::Node(_) => Ok(()),
            };
            done.map_err(|limit| (limit, blame))?;
        }
        Ok(())
    }

    fn expand_type(&mut self, ty: TypeId, blame: Blame) -> Result<(), BrokenLimit> {
        self.admit_type(ty)?;
        let model = self.calls.program.model();
        let shape = model.types.get(ty);
        if let Type::Array(..) | Type::Struct(..) | Type::Enum(..) | Type::Tuple(_) = shape {
            self.aggregates.push((ty, blame));
        }
        if matches!(shape, Type::Proto(proto, args) if args != Types::NONE && !model.decl(proto).is_only_bound)
        {
            let args = model.requirement_args(ty, ty);
            for &requirement in model.requirements(ty) {
                self.add_type(model.types.substitute(model.symbols[requirement].ty, &args), blame);
            }
        }
        if let Some(node) = model.drop_method(ty).and_then(|method| self.calls.callee(method, &[])) {
            self.add_node(node, blame);
        }
        if let Type::Struct(symbol, args) = shape
            && args != Types::NONE
        {
            model
                .decl(symbol)
                .members
                .iter()
                .for_each(|&field| self.scan(Instance { symbol: field, args }, blame));
        }
        model
            .types
            .parts(shape)
            .into_iter()
            .chain(model.contents(ty))
            .for_each(|part| self.add_type(part, blame));
        Ok(())
    }

    fn expand_code(&mut self, instance: Instance, blame: Blame) -> Result<(), BrokenLimit> {
        let Some(unit) = self.calls.program.unit(instance.symbol) else { return Ok(()) };
        self.admit(instance.symbol, instance.args, unit.body.exprs.len())?;
        self.calls.instances.push(instance);
        self.scan(instance, blame);
        Ok(())
    }

    pub fn admit_type(&mut self, ty: TypeId) -> Result<(), BrokenLimit> {
        match self.calls.program.model().types.get(ty) {
            Type::Struct(symbol, args) | Type::Enum(symbol, args) | Type::Proto(symbol, args)
                if args != Types::NONE =>
            {
                self.admit(symbol, args, 0)
            }
            _ => Ok(()),
        }
    }

    fn admit(&mut self, generic: SymbolId, args: TypeList, size: usize) -> Result<(), BrokenLimit> {
        let types = &self.calls.program.model().types;
        let args = types.list(args);
        if args.iter().any(|&arg| types.depth(arg) > DEEPEST_ARGUMENT) {
            return Err(BrokenLimit::Depth(generic));
        }
        if args.iter().any(|&arg| types.part_count(arg) > MOST_PARTS) {
            return Err(BrokenLimit::Parts(generic));
        }
        self.budget = self.budget.checked_sub(size + INSTANCE_COST).ok_or(BrokenLimit::Count(generic))?;
        Ok(())
    }

    /// Follows the summary of one instance of a body.
    fn scan(&mut self, code: Instance, inherited: Blame) {
        let program = self.calls.program;
        let Some(summary) = program.summary(code.symbol) else { return };
        let (types, is_built_in) = (&program.model().types, program.is_built_in(code.symbol));
        let args = types.list(code.args);
        let given = |ty| types.substitute(ty, args);
        let blame = |expr| if is_built_in { inherited } else { Blame::Expr(code.symbol, expr) };
        summary.types.iter().for_each(|&(ty, expr)| self.add_type(given(ty), blame(expr)));
        for (&(used, expr), at) in summary.uses.iter().zip(0..) {
            let blame = blame(expr);
            match used {
                Use::Call(callee) if callee.args == Types::NONE => continue,
                Use::Call(callee) => self.check_fit(callee, args, blame),
                Use::Value(function, ty) => {
                    self.add_value(given(ty), self.calls.callee(function, args));
                    let returned = program.summary(function.symbol).and_then(|summary| summary.three_way);
                    self.found
                        .extend(returned.map(|returned| three_way_comparison(returned, blame.span(program))));
                }
                Use::Literal(ty, _) => self.add_value(given(ty), Some(Node::Literal(code, at))),
                Use::Convert(from, to) => self.add_conversion(given(from), given(to), blame),
                Use::Print(_) | Use::Compare(..) | Use::Entry(_) => {}
                _ => continue,
            }
            self.calls.targets(used, args).into_iter().for_each(|node| self.add_node(node, blame));
        }
    }

    fn check_fit(&mut self, callee: Instance, args: &[TypeId], blame: Blame) {
        let symbols = &self.calls.program.model().symbols;
        if !args.is_empty()
            && symbols[callee.symbol].kind == SymbolKind::Requirement
            && !symbols[callee.symbol].mutable
            && let Some(Node::Code(method)) = self.calls.callee(callee, args)
            && symbols[method.symbol].mutable
        {
            self.mismatches.push((method.symbol, callee.symbol, blame));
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
        if !self.is_live
            || !matches!(model.types.get(to), Type::Proto(..))
            || from == to
            || !model.types.is_concrete(from)
            || !self.seen_conversions.insert((from, to))
        {
            return;
        }
        self.calls.converted.entry(to).or_default().push(from);
        let methods = model.requirements(to).iter().filter_map(|&member| model.implementation(from, member));
        let nodes: Vec<Node> = methods
            .filter_map(|method| self.calls.callee(method, &[]))
            .chain(self.calls.on_parts(Node::Print, from))
            .collect();
        nodes.into_iter().for_each(|node| self.add_node(node, blame));
    }

    pub fn add_node(&mut self, node: Node, blame: Blame) {
        let is_root = matches!(node, Node::Code(instance) if !self.is_generic(instance.symbol));
        if !is_root && self.seen_nodes.insert(node) {
            self.pending.push((Work::Node(node), blame));
        }
    }

    fn add_type(&mut self, ty: TypeId, blame: Blame) {
        if self.seen_types.len() <= ty.index() {
            self.seen_types.resize(ty.index() + 1, false);
        }
        if !std::mem::replace(&mut self.seen_types[ty.index()], true)
            && self.calls.program.model().types.is_concrete(ty)
        {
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
