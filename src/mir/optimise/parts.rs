//! Reads a local early, where a change to another variable would otherwise have to copy the storage that they share.
//!
//! ```text
//! let node = nodes[0]            let node = nodes[0]
//! nodes[0].edges.push(x)         let value = node.weight     // `release` can now empty `node`
//! print(node.weight)             nodes[0].edges.push(x)
//!                                print(value)
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use super::conventions::Demand;
use super::early::Early;
use super::edit::{Edits, Spot};
use super::moves::Mover;
use super::timeline::{Access, PointId, Taker, Timeline, Use};
use crate::mir::place::{Place, Root};
use crate::mir::*;
use crate::source::Few;
use crate::syntax::operator::BinaryOp;

const MOST_PARTS: usize = 8;
const LARGEST_PART: u64 = 256;

/// What one pass over a function keeps.
#[derive(Default)]
pub struct Parts {
    /// By its operand, each node that gives a small fact about a value, and can neither fail nor have an effect.
    measures: Option<FxHashMap<ExprId, ExprId>>,
    /// The accesses that no longer are what the timeline says.
    rewritten: FxHashSet<Option<ExprId>>,
}

enum Part {
    /// A field or a measure.
    Small(ExprId),
    /// The nodes that index a list, and then that element, and so on.
    Element(Few<ExprId>),
}

/// In `let next = grown(state); print(state.count)`, reading the count first lets `state` be moved.
pub fn read_ahead_of_copies(
    context: &Context,
    body: &mut Body,
    timeline: &Timeline,
    demand: &dyn Fn(LocalId) -> Demand,
) -> bool {
    let (mut mover, mut parts) =
        (Mover { context, body, timeline, edits: Edits::default() }, Parts::default());
    for copy in &timeline.accesses {
        if let (Use::Take(taker), Root::Local(local), Some(expr)) = (copy.kind, copy.place.root, copy.expr)
            && copy.place.path.is_exact()
            && context.can_hinder(mover.body[expr].ty)
            && (context.changes_at_once(taker)
                || matches!(taker, Taker::Local(it) if demand(it) == Demand::Changes))
            && mover.body[local].passing != Passing::Lent
            && !copy.aliased
            && !parts.rewritten.contains(&copy.expr)
        {
            mover.read_parts_before(
                copy.place,
                copy.point,
                copy.expr,
                &|ty| context.can_hinder(ty),
                &mut parts,
            );
        }
    }
    mover.edits.apply(body)
}

impl Mover<'_> {
    /// If from this point on only parts of a local place are needed until it is replaced, reads those beforehand.
    /// The `copy` there stays as it is. A part that `hinders` is itself read only in parts.
    pub fn read_parts_before(
        &mut self,
        place: Place,
        from: PointId,
        copy: Option<ExprId>,
        hinders: &dyn Fn(Ty) -> bool,
        parts: &mut Parts,
    ) -> Option<()> {
        let (timeline, Root::Local(local)) = (self.timeline, place.root) else { return None };
        let declared = timeline.locals[local.index()].declared;
        let replaces =
            |it: &Access| it.kind == Use::Assign && !it.aliased && it.place.path.covers(place.path);
        let replaced = timeline
            .changes_after(place, from - 1)
            .take(MOST_PARTS)
            .find(|it| replaces(it))
            .map(|it| it.point);
        let loops =
            timeline.loops_entered(declared, from).take_while(|it| replaced.is_none_or(|at| it.last < at));
        let start = loops.last().map_or(from, |range| range.head - 1);
        (copy.is_none() || start == from).then_some(())?;

        let mut found = Few::new();
        for access in timeline.accesses_after(place, start - 1).take_while(|it| !replaces(it)) {
            let expr = access.expr.filter(|_| !parts.rewritten.contains(&access.expr))?;
            let name = timeline.locals[self.body.named_local(self.body.source(expr))?.index()];
            (!matches!(access.kind, Use::Assign | Use::Change(_) | Use::Pin) && found.len() < MOST_PARTS)
                .then_some(())?;
            // What a later name refers to is a part already.
            if access.expr == copy || access.aliased && name.declared >= start {
                continue;
            }
            match self.part_read_by(expr, hinders, parts)? {
                Part::Small(part) if copy.is_some() && hinders(self.body[part].ty) => return None,
                // An operand is put first when the copy becomes a move.
                Part::Element(_) if copy.is_some() && access.point == from => {}
                part => found.push((access, name.declared, part)),
            }
        }
        let first =
            timeline.points_leading_to(found.last()?.0.point).find(|&at| at <= start).unwrap_or(declared + 1);
        let is_known_early = |&(access, named, ref part): &(&Access, PointId, Part)| {
            let points = first..timeline.held_until(first, access.point) + 1;
            let comes_after = |change: &Access| change.point + 1 == points.end && change.kind == Use::Assign;
            let is_harmless = |change: &Access| change.expr == access.expr || comes_after(change);
            let is_steady = |&node: &ExprId| {
                self.body.operand(node, 1).is_some_and(|index| {
                    TypeDef::as_int(self.body[index].ty).is_some()
                        && self.is_steady(index, points.clone(), &[], |_, change| comes_after(change))
                })
            };
            named < first
                && !timeline.any_change(access.place, points.clone(), |change| !is_harmless(change))
                && !timeline.may_change_unseen(self.context, self.body, place.root, points.clone())
                && !matches!(part, Part::Element(steps) if access.kind.changes() || !steps.iter().all(is_steady))
        };
        let spot = timeline.point(first).room().filter(|_| found.iter().all(is_known_early))?;
        let site = timeline.point(first).site;
        for (access, _, part) in found {
            parts.rewritten.insert(access.expr);
            match part {
                Part::Small(part) => {
                    let early = self.spill(part, spot, site);
                    self.body.locals[early].changed |= access.kind.changes();
                }
                Part::Element(steps) => self.keep_element(&steps, spot),
            }
        }
        Some(())
    }

    /// Keeps a list of just that element. If there is none it keeps the whole list, so the check still fails as it would.
    ///
    /// ```text
    /// var part = xs; var skipped = 0
    /// if i < part.len() { skipped = i; part = [part[i]] }
    /// …part[i - skipped]…
    /// ```
    fn keep_element(&mut self, steps: &[ExprId], spot: Spot) {
        let site = self.body[steps[steps.len() - 1]].site;
        let list = self.body.operand(steps[0], 0).expect("an index has a base");
        let part = self.spill(list, spot, site);
        self.body.locals[part].changed = true;
        let (mut early, mut block) = (Early::new(self.body), Block::new());
        let mut kept = early.copy(steps[steps.len() - 1]);
        let copies = Few::from_iter(early.body.spine(kept).take(steps.len()));
        if self.context.owns(early.body[kept].ty) {
            kept = early.body.add(ExprKind::Copy(kept), kept);
        }
        for (&step, copy) in steps.iter().rev().zip(copies) {
            let body = &mut *early.body;
            let (ExprKind::Index { base, index, .. }, Some(early_index)) =
                (body[step].kind, body.operand(copy, 1))
            else {
                unreachable!("each step is an index");
            };
            let skipped = body.add_temporary(self.context.facts.temporary, body[index].ty);
            body.locals[skipped].changed = true;
            let (zero, value) = (body.literal(0, body[index].ty, site), body.duplicate(early_index));
            self.edits.insert(spot, body.stmts.make(StmtKind::Let(skipped, zero), site));
            let [place, right] = [(); 2].map(|()| body.name(skipped, site));
            block.push(body.assign(place, value));
            body.wrap(index, |left| ExprKind::Binary {
                op: BinaryOp::Subtract,
                check: Check::Wrapping,
                left,
                right,
            });
            let kind = ExprKind::Aggregate(body.operands.add([kept]));
            kept = body.exprs.alloc(Expr { kind, ty: body[base].ty, site });
        }
        let place = early.body.name(part, site);
        block.push(early.body.assign(place, kept));
        early.guarded(|_| block, site).into_iter().for_each(|stmt| self.edits.insert(spot, stmt));
    }

    /// For `xs[i] = window.sum()`, where that is the last use of `window`.
    pub fn spill_readers(&mut self, local: LocalId, at: PointId) -> Option<LocalId> {
        let (timeline, body) = (self.timeline, &*self.body);
        let is_of_local = |access: &&Access| timeline.owner(access.place.root) == Some(local.index());
        let here = timeline.at(at).iter().take(4 * MOST_PARTS);
        let reads = Few::from_iter(here.clone().filter(is_of_local).filter_map(|access| access.expr));
        let is_in_place = |it: &&Access| match it.kind {
            _ if is_of_local(it) => false,
            Use::Move(taker) => self.context.changes_at_once(taker),
            kind => matches!(kind, Use::Change(_) | Use::Assign),
        };
        let mut operands = self.operands_of_change(here.clone().find(is_in_place)?);
        let keeps_share = |operand: ExprId| reads.contains(&operand) && body[operand].ty == body[local].ty;
        operands.retain(|operand| body.contains_any(*operand, &reads) && !keeps_share(*operand));
        self.spill_all(timeline.point(at), &operands)
    }

    /// What an access needs of its variable, if that is not all of it.
    fn part_read_by(&self, access: ExprId, hinders: &dyn Fn(Ty) -> bool, parts: &mut Parts) -> Option<Part> {
        let (body, types) = (&*self.body, self.context.types);
        let mut spine = Few::from_iter(body.spine(body.source(access)));
        spine.truncate(spine.iter().position(|&part| body.is_variable(part))? + 1);
        let fields = spine.pop()?;
        let is_small =
            |part: ExprId| types[body[part].ty].size <= LARGEST_PART && body[part].ty != TypeDef::VOID;
        let is_element = |&part: &ExprId| matches!(body[part].kind, ExprKind::Index { base, .. } if matches!(types[body[base].ty].kind, TypeKind::List(_)));
        let steps = Few::from_iter(spine.into_iter().rev().take_while(is_element));
        // The library may have no position to blame for making a list.
        let is_kept = |&element: &ExprId| is_small(element) && body[element].site != Site::CALLER;
        if steps.last().is_some_and(is_kept) && hinders(body[fields].ty) {
            return Some(Part::Element(steps));
        }
        let measure = parts.measures.get_or_insert_with(|| self.measures()).get(&fields).copied();
        let is_field = matches!(body[fields].kind, ExprKind::Field { .. });
        measure.or((is_field && is_small(fields)).then_some(fields)).map(Part::Small)
    }

    fn measures(&self) -> FxHashMap<ExprId, ExprId> {
        let body = &*self.body;
        let measure = |(id, node): (ExprId, &Expr)| match node.kind {
            ExprKind::Tag(whole) => Some((whole, id)),
            ExprKind::Storage(StorageOp::Len, args) => Some((body[args][0], id)),
            ExprKind::Call { callee, args } if self.context.facts.work[callee.index()].is_measure => {
                Some((body[args][0], id))
            }
            _ => None,
        };
        body.exprs.iter().filter_map(measure).collect()
    }
}
