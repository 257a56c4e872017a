//! Where a function value comes from, as far as locals that never change, branches, and the arguments and results of
//! calls show.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::flow::Unit;
use crate::check::flow::calls::{Calls, Node};
use crate::types::body::{ExprId, ExprKind, LocalId, LocalKind, Stmt};
use crate::types::walk::Part;
use crate::types::{Instance, SymbolKind, Types, Use};

/// What is given for one parameter, by an expression that calls a function or only names it.
#[derive(Clone, Copy)]
pub(super) struct Argument {
    pub code: Instance,
    pub call: ExprId,
    pub position: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    Known(Node),
    Local(Instance, LocalId),
    /// What this function returns.
    Result(Instance),
    /// It may be any function value of its type.
    Unknown,
}

pub(super) struct Origins<'a> {
    calls: &'a Calls<'a>,
    /// Where each function is called or named.
    mentions: FxHashMap<Instance, Vec<(Instance, ExprId)>>,
    /// The methods that may be called through a proto.
    dispatched: FxHashSet<Instance>,
}

/// Each body that is not generic, and each instance of one that is.
pub(super) fn all_code<'a>(calls: &'a Calls) -> impl Iterator<Item = Instance> + 'a {
    let model = calls.program.model();
    let is_generic = |symbol| {
        matches!(model.symbols[symbol].kind, SymbolKind::Function | SymbolKind::Method)
            && !model.signature(symbol).generics.is_empty()
    };
    let plain = calls.program.units().map(|unit| unit.owner).filter(move |&owner| !is_generic(owner));
    let instances = calls.instances.iter().copied().filter(|code| code.args != Types::NONE);
    plain.map(|symbol| Instance { symbol, args: Types::NONE }).chain(instances)
}

impl<'a> Origins<'a> {
    pub fn new(calls: &'a Calls<'a>) -> Self {
        let model = calls.program.model();
        let mut origins = Origins { calls, mentions: FxHashMap::default(), dispatched: FxHashSet::default() };
        for code in all_code(calls) {
            for &(used, expr) in calls.uses(Node::Code(code)) {
                if let Use::Call(callee) | Use::Value(callee, _) = used
                    && let Some(Node::Code(callee)) = calls.callee(callee, model.types.list(code.args))
                {
                    origins.mentions.entry(callee).or_default().push((code, expr));
                }
            }
        }
        for (&proto, held) in &calls.converted {
            for &requirement in model.requirements(proto) {
                origins
                    .dispatched
                    .extend(held.iter().filter_map(|&ty| model.implementation(ty, requirement)));
            }
        }
        origins
    }

    pub fn of_argument(&self, Argument { code, call, position }: Argument) -> Vec<Origin> {
        let given = self.calls.program.unit(code.symbol).and_then(|unit| match unit.body[call].kind {
            ExprKind::Call { args, .. } => Some(self.of_expr(unit, code, *unit.body[args].get(position)?)),
            _ => None,
        });
        given.unwrap_or(vec![Origin::Unknown])
    }

    fn of_expr(&self, unit: Unit, code: Instance, expr: ExprId) -> Vec<Origin> {
        let callee = |function| self.calls.callee(function, unit.model.types.list(code.args));
        let origin = match unit.body[expr].kind {
            ExprKind::Local(local) => Some(Origin::Local(code, local)),
            ExprKind::Function(function) => callee(function).map(Origin::Known),
            ExprKind::Closure(_) => {
                let is_it = |&(used, at): &(Use, ExprId)| at == expr && matches!(used, Use::Literal(..));
                let at = unit.body.summary.uses.iter().position(is_it);
                at.map(|at| Origin::Known(Node::Literal(code, at as u32)))
            }
            ExprKind::Call { callee: function, .. }
                if let Some(Node::Code(function)) = callee(unit.body[function]) =>
            {
                Some(Origin::Result(function))
            }
            ExprKind::Choice(block) => {
                let mut origins = Vec::new();
                unit.body.walk_block(&unit.body[block], &mut |part| {
                    if let Part::Stmt(&Stmt::Yield(value)) = part {
                        origins.extend(self.of_expr(unit, code, value));
                    }
                    matches!(part, Part::Stmt(_))
                });
                return origins;
            }
            _ => None,
        };
        vec![origin.unwrap_or(Origin::Unknown)]
    }

    pub fn of_result(&self, code: Instance) -> Vec<Origin> {
        let Some(unit) = self.calls.program.unit(code.symbol) else { return vec![Origin::Unknown] };
        let mut origins = Vec::new();
        unit.body.walk_block(&unit.body.block, &mut |part| {
            if let Part::Stmt(&Stmt::Return(Some(value))) = part {
                origins.extend(self.of_expr(unit, code, value));
            }
            !matches!(part, Part::Expr(expr) if matches!(unit.body[expr].kind, ExprKind::Closure(_)))
        });
        origins
    }

    pub fn of_local(&self, code: Instance, local: LocalId) -> Vec<Origin> {
        let Some(unit) = self.calls.program.unit(code.symbol) else { return Vec::new() };
        let (mut value, mut changes) = (None, false);
        unit.body.scan(|part| {
            let changed = unit.change(part).and_then(|change| unit.whole(change.place));
            changes |=
                changed.is_some_and(|it| matches!(unit.body[it].kind, ExprKind::Local(it) if it == local));
            if let Part::Stmt(&Stmt::Let(declared, initial)) = part
                && declared == local
            {
                value = Some(initial);
            }
        });
        match value {
            _ if changes => vec![Origin::Unknown],
            Some(value) => self.of_expr(unit, code, value),
            None if is_own_parameter(unit, local) => {
                let mentions = self.mentions.get(&code).into_iter().flatten();
                let given =
                    |&(code, call): &_| self.of_argument(Argument { code, call, position: local.index() });
                mentions
                    .flat_map(given)
                    .chain(self.dispatched.contains(&code).then_some(Origin::Unknown))
                    .collect()
            }
            None => vec![Origin::Unknown],
        }
    }
}

/// Whether it is a parameter of the function itself, and not of a literal in it.
fn is_own_parameter(unit: Unit, local: LocalId) -> bool {
    unit.body[local].kind == LocalKind::Param
        && !unit.body.closures.iter().any(|(_, closure)| closure.params.contains(&local))
}
