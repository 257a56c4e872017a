//! Gives operands statements of their own. What such an operand borrowed is then dropped before the rest runs.

use super::edit::Spot;
use super::moves::Mover;
use super::timeline::Point;
use crate::mir::*;
use crate::source::Few;

impl Mover<'_> {
    /// Evaluates an operand into a local, in a statement of its own.
    pub fn spill(&mut self, operand: ExprId, spot: Spot, site: Site) -> LocalId {
        let Expr { kind, ty, .. } = self.body[operand];
        if kind.is_place() && self.context.owns(ty) {
            self.body.wrap(operand, ExprKind::Copy);
        }
        let local = self.body.add_temporary(self.context.facts.temporary, ty);
        let value = self.body.add(self.body[operand].kind, operand);
        self.body.set(operand, ExprKind::Local(local));
        if !kind.is_place() && self.context.owns(ty) {
            self.body.locals[local].changed = true;
            self.body.wrap(operand, ExprKind::Move);
        }
        self.edits.insert(spot, self.body.stmts.make(StmtKind::Let(local, value), site));
        local
    }

    /// Spills the `wanted` operands of a point, and those that must run before them. It does all or nothing, and
    /// gives the local of the last.
    pub fn spill_all(&mut self, point: &Point, wanted: &[ExprId]) -> Option<LocalId> {
        let (body, mut early) = (&*self.body, Vec::new());
        let (spot, value) = (point.room()?, point.value?);
        match point.target.filter(|&target| body.contains_any(target, wanted)) {
            Some(target) => {
                early.extend((!body.is_literal(value)).then_some(value));
                list_in_order(body, target, wanted, &mut early)?;
            }
            None => list_in_order(body, value, wanted, &mut early)?,
        }
        let has_no_local = |&operand: &ExprId| {
            let ty = body[operand].ty;
            ty == TypeDef::VOID || self.context.types[ty].is_resource
        };
        if early.iter().any(has_no_local) {
            return None;
        }
        early.into_iter().map(|operand| self.spill(operand, spot, point.site)).last()
    }

    /// How a call or an operation on storage takes the operand at this position.
    pub fn passing(&self, parent: ExprId, index: usize) -> Option<Passing> {
        let callees = self.context.callees;
        match (self.body[parent].kind, callees.of_call(self.body, parent)) {
            (ExprKind::CallCode { .. }, _) if index == 0 => Some(Passing::Value),
            (ExprKind::CallCode { .. }, Some((callee, _))) => Some(callees.passing(callee, index - 1)),
            (_, Some((callee, _))) => Some(callees.passing(callee, index)),
            (ExprKind::Storage(op, _), _) => Some(op.passings()[index]),
            _ => None,
        }
    }

    /// The operands of a call or an operation on storage, other than the places that it changes.
    pub fn inputs(&self, parent: ExprId) -> impl Iterator<Item = ExprId> {
        let is_input = move |index| self.passing(parent, index).is_some_and(|it| it != Passing::Place);
        self.body.operands_of(parent).enumerate().filter(move |&(index, _)| is_input(index)).map(|it| it.1)
    }
}

/// Fails if one of them is not sure to run.
fn list_in_order(body: &Body, node: ExprId, wanted: &[ExprId], early: &mut Vec<ExprId>) -> Option<()> {
    if wanted.contains(&node) {
        early.push(node);
        return Some(());
    }
    let operands = Vec::from_iter(body.operands_of(node));
    let Some(last) = operands.iter().rposition(|&operand| body.contains_any(operand, wanted)) else {
        return Some(());
    };
    match body[node].kind {
        ExprKind::Binary { op, .. } if op.is_logical() && last > 0 => None,
        ExprKind::Aggregate(_) => {
            for &operand in operands[..last].iter().filter(|&&operand| !body.is_literal(operand)) {
                match Some(body.all_joined(operand))
                    .filter(|parts| parts.iter().all(|part| wanted.contains(part)))
                {
                    Some(parts) => early.extend(parts),
                    None => early.push(operand),
                }
            }
            list_in_order(body, operands[last], wanted, early)
        }
        _ => operands.into_iter().try_for_each(|operand| list_in_order(body, operand, wanted, early)),
    }
}

impl Body {
    pub(super) fn contains_any(&self, tree: ExprId, nodes: &[ExprId]) -> bool {
        self.any_node(tree, &mut |node| nodes.contains(&node))
    }

    /// The first node of a tree that passes the test, looking at each before its operands.
    pub(super) fn find_node(&self, tree: ExprId, mut test: impl FnMut(ExprId) -> bool) -> Option<ExprId> {
        let mut found = None;
        self.any_node(tree, &mut |node| {
            found = test(node).then_some(node);
            found.is_some()
        });
        found
    }

    /// The operands of a `Concat`.
    pub(super) fn joined(&self, expr: ExprId) -> Option<[ExprId; 2]> {
        let ExprKind::Storage(StorageOp::Concat, args) = self[expr].kind else { return None };
        self[args].try_into().ok()
    }

    /// The operands of a chain of joins, from first to last. Anything else is its own only operand.
    pub(super) fn all_joined(&self, expr: ExprId) -> Few<ExprId> {
        let lefts = std::iter::successors(Some(expr), |&join| Some(self.joined(join)?[0]));
        let mut parts = Few::from_iter(lefts.map(|left| self.joined(left).map_or(left, |[_, right]| right)));
        parts.reverse();
        parts
    }

    fn is_literal(&self, expr: ExprId) -> bool {
        use ExprKind::*;
        matches!(self[expr].kind, Zero | Int(_) | Float(_) | Str(_) | Function(_))
    }
}
