//! Empties a place that is sure to be overwritten, so that a value which came from it can be changed in place.
//!
//! ```text
//! var row = table[key]
//! table[key] = zero        // added
//! row.push(x)
//! table[key] = row
//! ```
//!
//! The added store cannot panic. Where the real one would, it does nothing, or else something that nobody will see.

use rustc_hash::FxHashSet;

use super::edit::Edits;
use super::moves::Mover;
use super::timeline::{Access, PointId, Taker, Timeline, Use};
use super::{BUDGET, Context};
use crate::mir::place::{Path, Place, Root};
use crate::mir::*;
use crate::source::Few;
use crate::syntax::operator::BinaryOp;

/// Through how many locals a value is followed back to its place.
const MOST_HOPS: usize = 3;
/// How many accesses are looked at in each search.
const MOST_ACCESSES: usize = 8;

pub fn empty_before_changes(context: &Context, body: &mut Body, timeline: &mut Timeline) -> bool {
    let mut mover = Mover { context, body, timeline, edits: Edits::default() };
    let mut done = FxHashSet::default();
    for local in (timeline.params..timeline.locals.len()).map(LocalId::new) {
        let about = mover.body[local];
        if about.passing == Passing::Value && context.owns(about.ty) {
            let change = timeline.accesses_of(local).take(MOST_ACCESSES).find(|it| mover.changes_storage(it));
            if let Some(change) = change {
                mover.empty_origins(local, change.point, MOST_HOPS, &mut done);
            }
        }
    }
    mover.edits.apply(body)
}

/// An assignment, or a call that sets a map's entry, with the lookups in maps just before it that lead to its place.
struct Store {
    first: PointId,
    last: PointId,
    /// The place or the map.
    target: ExprId,
    ty: Ty,
}

impl Mover<'_> {
    fn changes_storage(&self, access: &Access) -> bool {
        match access.kind {
            Use::Change(_) | Use::Take(Taker::Changer) | Use::Move(Taker::Changer) => true,
            Use::Take(Taker::Param(param)) | Use::Move(Taker::Param(param)) => {
                self.context.takes_to_change(param)
            }
            Use::Assign => !access.place.path.is_exact(),
            _ => false,
        }
    }

    /// What the statement at this point does to a map, with its arguments.
    fn map_store(&self, at: PointId) -> Option<(MapStore, &[ExprId])> {
        let ExprKind::Call { callee, args } = self.body[self.timeline.point(at).value?].kind else {
            return None;
        };
        Some((self.context.facts.work[callee.index()].map_store?, &self.body[args]))
    }

    pub fn may_overwrite(&self, change: &Access) -> bool {
        change.kind == Use::Assign
            || self.map_store(change.point).is_some_and(|(_, args)| Some(args[0]) == change.expr)
    }

    fn empty_origins(
        &mut self,
        local: LocalId,
        changed: PointId,
        hops: usize,
        done: &mut FxHashSet<PointId>,
    ) {
        let timeline = self.timeline;
        let sources = timeline.at(timeline.locals[local.index()].declared).iter().take(MOST_ACCESSES);
        for source in sources.filter(|source| source.kind.shares()) {
            if let Root::Local(other) = source.place.root
                && hops > 0
                && other.index() >= timeline.params
            {
                self.empty_origins(other, changed, hops - 1, done);
            }
            for change in timeline.changes_after(source.place, changed - 1).take(MOST_ACCESSES) {
                if let Some(store) = self.store_from(change)
                    && self.context.may_share_storage(store.ty, self.body[local].ty)
                    && !done.contains(&store.last)
                    && self.empty(&store, changed).is_some()
                {
                    done.insert(store.last);
                    return;
                }
            }
        }
    }

    /// The store that begins with this change.
    fn store_from(&self, change: &Access) -> Option<Store> {
        let (timeline, first) = (self.timeline, change.point);
        self.may_overwrite(change).then_some(())?;
        let is_lookup = |at: PointId| {
            matches!(self.map_store(at), Some((MapStore::Slot, _)))
                && timeline.at(at).last().is_some_and(|access| access.kind == Use::Declare)
        };
        let last = (first..).find(|&at| !is_lookup(at))?;
        let (target, value) = match (timeline.point(last).target, self.map_store(last)) {
            (Some(target), _) => (target, target),
            (None, Some((MapStore::Set, args))) => (args[0], args[2]),
            _ => return None,
        };
        let (place, ty) = (timeline.place(self.body, target), self.body[value].ty);
        // `release` looks after a local and its fields.
        let is_local = matches!(place.root, Root::Local(local) if self.body[local].passing == Passing::Value)
            && (place.path == Path::WHOLE || place.path.is_one_step())
            && target == value;
        let fits = !is_local && place.overlaps(change.place) && !self.context.types[ty].is_resource;
        fits.then_some(Store { first, last, target, ty })
    }

    fn empty(&mut self, store: &Store, changed: PointId) -> Option<()> {
        let timeline = self.timeline;
        let at = latest_point_bound_for(timeline, changed, store.first)?;
        let mut operands = Few::new();
        for point in store.first..=store.last {
            match self.map_store(point).filter(|_| timeline.point(point).target.is_none()) {
                Some((_, args)) => operands.extend_from_slice(&args[..2]),
                None => operands.push(store.target),
            }
        }
        let is_own = |access: &Access| access.expr.is_some_and(|expr| operands.contains(&expr));
        let is_outer_length = |access: &Access| {
            let mut outer = self.body.spine(store.target).skip(1);
            access.kind == Use::Look
                && store.first == store.last
                && access.expr.is_some_and(|list| outer.any(|part| self.body.same(part, list)))
        };
        let is_unread = |&operand: &ExprId| {
            let place = timeline.place(self.body, operand);
            let is_changed =
                timeline.any_change(place, store.first..store.last + 1, |it| it.expr == Some(operand));
            !is_changed
                || timeline.owner(place.root).is_none()
                || !timeline.any_access(place, at..store.last + 1, |it| !is_own(it) && !is_outer_length(it))
                    && self.is_unseen(place.root, store.ty, at..store.last + 1)
        };
        let is_found_alike = |&operand: &ExprId| self.is_same_from(operand, at, store, &is_own);
        operands.iter().all(|operand| is_unread(operand) && is_found_alike(operand)).then_some(())?;
        let spot = timeline.point(at).room()?;
        let mut early = Early { body: self.body, renamed: Few::new(), tests: Few::new() };
        early.store(timeline, store.first, store).into_iter().for_each(|stmt| self.edits.insert(spot, stmt));
        Some(())
    }

    /// Whether an operand of the store can be evaluated at that earlier point, and comes out the same.
    fn is_same_from(
        &self,
        operand: ExprId,
        at: PointId,
        store: &Store,
        is_own: &impl Fn(&Access) -> bool,
    ) -> bool {
        use ExprKind::*;
        let (context, timeline, body) = (self.context, self.timeline, &*self.body);
        let is_steady = |node: ExprId| {
            let (place, points) = (timeline.place(body, node), at..store.last + 1);
            !timeline.any_change(place, points.clone(), |change| !is_own(change))
                && !timeline.may_change_unseen(context, body, place.root, points)
        };
        let mut inner = Few::new();
        !body.any_node(operand, &mut |node| {
            let kind = body[node].kind;
            let is_whole = kind.is_place() && !inner.contains(&node);
            inner.extend(kind.base());
            let is_position = |local: LocalId| timeline.locals[local.index()].declared >= store.first;
            let is_fit = match kind {
                Local(local) if is_position(local) => return false,
                Local(local) => timeline.locals[local.index()].declared < at,
                Binary { op: BinaryOp::ShiftLeft | BinaryOp::ShiftRight, check, right, .. } => {
                    check != Check::Checked && body.constant(right).is_some()
                }
                Binary { op, .. } => !op.is_logical() && TypeDef::as_int(body[node].ty).is_some(),
                Convert(number, _) => [node, number]
                    .iter()
                    .all(|&it| matches!(context.types[body[it].ty].kind, TypeKind::Int(_) | TypeKind::Char)),
                Global(_) | Field { .. } | Index { .. } | Unique(_) | Copy(_) | Int(_) | Str(_) | Zero => {
                    true
                }
                Aggregate(_) | Variant { .. } | Storage(StorageOp::Len, _) => true,
                _ => false,
            };
            !is_fit || is_whole && !is_steady(node)
        })
    }
}

/// The last point up to `latest` that has room for a statement, and from which every path goes to `goal` or panics.
fn latest_point_bound_for(timeline: &Timeline, latest: PointId, goal: PointId) -> Option<PointId> {
    let mut lowest = goal;
    for at in (1..=goal).rev().take(BUDGET) {
        if let Some(target) = timeline.point(at).jump.filter(|_| at < goal) {
            lowest = lowest.min((target <= goal).then_some(target)?);
        }
        if at <= latest.min(lowest) && timeline.point(at).room().is_some() {
            return Some(at);
        }
    }
    None
}

/// Copies a store, with zero for its value and tests in place of its checks.
struct Early<'a> {
    body: &'a mut Body,
    renamed: Few<(LocalId, LocalId)>,
    tests: Few<ExprId>,
}

impl Early<'_> {
    fn store(&mut self, timeline: &Timeline, at: PointId, store: &Store) -> Block {
        let point = timeline.point(at);
        let zero = Expr { kind: ExprKind::Zero, ty: store.ty, site: point.site };
        let kind = match (point.target, point.value) {
            (Some(target), _) => {
                StmtKind::Assign { place: self.copy(target), value: self.body.exprs.alloc(zero) }
            }
            (_, call) => {
                let (call, mut position) = (self.body[call.expect("it stores into a map")], 0);
                let call = self.body.add_like(call, None, |body, operand| {
                    position += 1;
                    if position == 3 { body.exprs.alloc(zero) } else { operand }
                });
                let ExprKind::Call { args, .. } = self.body[call].kind else { unreachable!("it is a call") };
                for index in 0..2 {
                    self.body.operands[args][index] = self.copy(self.body[args][index]);
                }
                match timeline.at(at).last().map(|access| access.place) {
                    Some(Place { root: Root::Local(old), .. }) if at < store.last => {
                        let new = self.body.locals.alloc(self.body[old]);
                        self.renamed.push((old, new));
                        StmtKind::Let(new, call)
                    }
                    _ => StmtKind::Eval(call),
                }
            }
        };
        let tests = std::mem::take(&mut self.tests);
        let mut block = vec![self.body.stmts.make(kind, point.site)];
        if at < store.last {
            block.extend(self.store(timeline, at + 1, store));
        }
        match tests.into_iter().reduce(|left, right| self.body.test(BinaryOp::And, left, right)) {
            Some(condition) => vec![self.body.only_if(condition, block, point.site)],
            None => block,
        }
    }

    fn copy(&mut self, expr: ExprId) -> ExprId {
        let copy = self.body.duplicate(expr);
        self.disarm(copy);
        copy
    }

    fn disarm(&mut self, node: ExprId) {
        Few::from_iter(self.body.operands_of(node)).into_iter().for_each(|operand| self.disarm(operand));
        match self.body[node].kind {
            ExprKind::Local(local) => {
                if let Some(&(_, new)) = self.renamed.iter().find(|&&(old, _)| old == local) {
                    self.body.set(node, ExprKind::Local(new));
                }
            }
            ExprKind::Index { base, index, .. } => {
                let (list, index) = (self.body.duplicate_for_reading(base), self.body.duplicate(index));
                self.tests.push(self.body.is_in_bounds(list, index));
            }
            ExprKind::Binary { op: BinaryOp::Divide | BinaryOp::Remainder, right, .. } => {
                let zero = self.body.add(ExprKind::Int(crate::types::Bits::from_int(0)), right);
                let divisor = self.body.duplicate(right);
                self.tests.push(self.body.test(BinaryOp::Less, zero, divisor));
                self.body.mark_safe(node);
            }
            _ => {}
        }
        self.body.disarm(node);
    }
}
