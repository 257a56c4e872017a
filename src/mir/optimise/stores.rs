//! Recognises the statements that throw away what a place holds, and writes a like one that only empties the place.

use rustc_hash::FxHashMap;

use super::Context;
use super::accessors::Call;
use super::early::Early;
use super::moves::Mover;
use super::summary::Summary;
use super::timeline::{Access, PointId, Use};
use crate::mir::place::{Path, Place, Root};
use crate::mir::*;
use crate::source::Few;
use crate::syntax::operator::BinaryOp;

/// A larger function is not taken for a setter.
const MOST_NODES: usize = 64;

/// A copy, as it was built, of each function that begins by storing into a `&` parameter or a global.
#[derive(Default)]
pub struct Setters(FxHashMap<FunctionId, Body>);

pub struct Store {
    pub first: PointId,
    pub last: PointId,
    /// The calls that find entries of maps on the way to the place, each with the local that gets the position.
    lookups: Few<(LocalId, ExprId)>,
    pub kind: StoreKind,
    /// The place, the list or the call, by the kind.
    node: ExprId,
    /// Of what is thrown away.
    pub ty: Ty,
    /// The argument that is changed, if all this happens in a setter.
    lent: Option<ExprId>,
    /// It is the first thing that happens in a setter of a global, whose arguments have no effects.
    pub precedes_effects: bool,
    /// It assigns a local or a field of one.
    pub is_local: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StoreKind {
    Assign,
    Set,
    /// This and the next have a result that is not used.
    Remove,
    Pop,
}

/// A place, with the key of an entry if it is a map.
pub type Stop = (ExprId, Option<ExprId>);

fn has_effects(kind: ExprKind) -> bool {
    use ExprKind::*;
    matches!(kind, Deref { .. } | Call { .. } | CallCode { .. } | Storage(StorageOp::FromRaw, _))
}

/// The variable that a body begins by overwriting a part of, with a value that cannot have been read from there.
pub fn variable_set_by(context: &Context, body: &Body) -> Option<Root> {
    let (place, key, value) = match body.block.first().filter(|_| body.exprs.len() <= MOST_NODES)?.kind {
        StmtKind::Assign { place, value } => (place, None, value),
        StmtKind::Eval(call) => match context.callees.of_call(body, call)?.1 {
            &[map, key, value] => (map, Some(key), value),
            _ => return None,
        },
        _ => return None,
    };
    let mut reaches_further = |node: ExprId| match body[node].kind {
        ExprKind::Local(local) => body[local].passing == Passing::Place,
        kind => matches!(kind, ExprKind::Global(_)) || has_effects(kind),
    };
    // An index that comes from an element could come from the very place.
    let mut is_element = |node: ExprId| matches!(body[node].kind, ExprKind::Index { .. });
    let mut indices = body.spine(place).filter_map(|part| body.operand(part, 1)).chain(key);
    let fits = context.owns(body[value].ty)
        && !body.any_node(value, &mut reaches_further)
        && !indices.any(|index| body.any_node(index, &mut is_element));
    match body.place(place, &|local| Place::whole(Root::Local(local))).root {
        root @ Root::Local(param) if fits && body[param].passing == Passing::Place => Some(root),
        root @ Root::Global(_) if fits => Some(root),
        _ => None,
    }
}

impl Setters {
    pub fn new(program: &Program, summaries: &[Summary]) -> Setters {
        let stores = |body: &Body| match body.block[0].kind {
            StmtKind::Eval(call) => {
                matches!(body[call].kind, ExprKind::Call { callee, .. } if program[callee].known == Some(Known::Set))
            }
            _ => true,
        };
        let candidates = program.functions.iter().zip(summaries).filter(|(_, summary)| summary.may_be_setter);
        let setters = candidates.filter(|((_, function), _)| stores(&function.body));
        Setters(setters.map(|((id, function), _)| (id, function.body.clone())).collect())
    }
}

impl Store {
    /// The maps on the way, outermost first, and then the place itself.
    pub fn stops(&self, body: &Body) -> Few<Stop> {
        let entry = |call| (body.operand(call, 0).expect("it is given a map"), body.operand(call, 1));
        let last = match self.kind {
            StoreKind::Assign | StoreKind::Pop => (self.node, None),
            StoreKind::Set | StoreKind::Remove => entry(self.node),
        };
        self.lookups.iter().map(|&(_, call)| entry(call)).chain([last]).collect()
    }

    /// The expressions of the accesses that it consists of.
    pub fn own(&self, body: &Body) -> Few<ExprId> {
        self.stops(body).into_iter().map(|(place, _)| place).chain(self.lent).collect()
    }

    pub fn positions(&self) -> Few<LocalId> {
        self.lookups.iter().map(|&(local, _)| local).collect()
    }

    /// Whether the two throw away the same value, if what they read is the same.
    pub fn is_like(&self, other: &Store, body: &Body) -> bool {
        let same = |(left, right): (Stop, Stop)| {
            body.same(left.0, right.0) && left.1.zip(right.1).is_none_or(|(a, b)| body.same(a, b))
        };
        self.first == other.first
            || self.kind == other.kind
                && self.lookups.len() == other.lookups.len()
                && self.stops(body).into_iter().zip(other.stops(body)).all(same)
    }
}

impl<'a> Mover<'a> {
    /// What a call is known to do, with its arguments.
    pub fn known_call(&self, call: ExprId) -> Option<(Known, &[ExprId])> {
        let ExprKind::Call { callee, args } = self.body[call].kind else { return None };
        Some((self.context.facts.work[callee.index()].known?, &self.body[args]))
    }

    /// The local that the statement at this point declares, and the lookup whose result it gets.
    pub fn lookup_at(&self, at: PointId) -> Option<(LocalId, ExprId)> {
        let call = self.timeline.point(at).value?;
        matches!(self.known_call(call), Some((Known::Slot, _)))
            .then_some((self.timeline.declared_at(at)?, call))
    }

    /// The call of a setter at this point, and the argument that it stores into, unless that is a global.
    pub fn setter_at(&self, at: PointId) -> Option<(Call<'a>, Option<ExprId>)> {
        let ExprKind::Call { callee, args } = self.body[self.timeline.point(at).value?].kind else {
            return None;
        };
        let callee = self.context.facts.setters.0.get(&callee)?;
        let lent = match variable_set_by(self.context, callee)? {
            Root::Local(param) => Some(self.body[args][param.index()]),
            _ if self.body[args]
                .iter()
                .any(|&arg| self.body.any_node(arg, &mut |node| has_effects(self.body[node].kind))) =>
            {
                return None;
            }
            _ => None,
        };
        Some((Call { callee, args: self.body[args].into() }, lent))
    }

    pub fn may_overwrite(&self, change: &Access) -> bool {
        let call = self.timeline.point(change.point).value.and_then(|call| self.known_call(call));
        change.kind == Use::Assign
            || matches!(call, Some((Known::Set | Known::Slot, args)) if Some(args[0]) == change.expr)
            || self.setter_at(change.point).is_some_and(|(_, lent)| lent == change.expr)
    }

    /// The store that begins at this point.
    pub fn store_at(&mut self, first: PointId) -> Option<Store> {
        let timeline = self.timeline;
        let lookups = Few::from_iter((first..).map_while(|at| self.lookup_at(at)));
        let last = first + lookups.len() as PointId;
        let (point, mut lent, mut precedes_effects) = (timeline.point(last), None, false);
        let (mut target, mut call) = (point.target, point.value?);
        if let Some((setter, arg)) = self.setter_at(last).filter(|_| target.is_none() && first == last) {
            (lent, precedes_effects) = (arg, arg.is_none());
            match setter.callee.block[0].kind {
                StmtKind::Assign { place, .. } => target = Some(setter.inlined(self.body, place)),
                StmtKind::Eval(set) => call = setter.inlined(self.body, set),
                _ => return None,
            }
        }
        let body = &*self.body;
        let is_dropped = point.jump.is_none() && timeline.declared_at(last).is_none();
        let (kind, node, ty) = match (target, self.known_call(call)) {
            (Some(target), _) => (StoreKind::Assign, target, body[target].ty),
            (_, Some((Known::Set, args))) => (StoreKind::Set, call, body[args[2]].ty),
            (_, Some((Known::Remove, _))) if is_dropped => (StoreKind::Remove, call, body[call].ty),
            (_, Some((Known::Pop, &[list]))) if is_dropped => {
                (StoreKind::Pop, list, self.context.types[body[list].ty].kind.element())
            }
            _ => return None,
        };
        let is_local = point.target.is_some_and(|target| {
            let place = timeline.place(body, target);
            !timeline.is_aliased(body, target)
                && matches!(place.root, Root::Local(local) if body[local].passing == Passing::Value)
                && (place.path == Path::WHOLE || place.path.is_one_step())
        });
        (!self.context.types[ty].is_resource).then_some(Store {
            first,
            last,
            lookups,
            kind,
            node,
            ty,
            lent,
            precedes_effects,
            is_local,
        })
    }
}

impl Early<'_> {
    /// Empties the place of a store, given that so many of its lookups have been made.
    pub fn store(&mut self, store: &Store, found: usize) -> Block {
        let site = self.body[store.node].site;
        let stmt = match (store.lookups.get(found), store.kind) {
            (Some(&(old, call)), _) => {
                let (call, new) = (self.call(call, store.ty), self.body.locals.alloc(self.body[old]));
                self.renamed.push((old, new));
                self.body.stmts.make(StmtKind::Let(new, call), site)
            }
            (None, StoreKind::Set | StoreKind::Remove) => {
                let call = self.call(store.node, store.ty);
                self.body.stmts.make(StmtKind::Eval(call), site)
            }
            (None, StoreKind::Assign) => {
                let place = self.copy(store.node);
                self.body.empty(place)
            }
            (None, StoreKind::Pop) => self.empty_last(store.node, store.ty),
        };
        let rest = |early: &mut Self| {
            if found < store.lookups.len() { early.store(store, found + 1) } else { Block::new() }
        };
        self.guarded(|early| [stmt].into_iter().chain(rest(early)).collect(), site)
    }

    /// With the same map and key, and zero for any value.
    fn call(&mut self, call: ExprId, ty: Ty) -> ExprId {
        let args = Few::from_iter(self.body.operands_of(call).take(2));
        let mut args = Few::from_iter(args.into_iter().map(|arg| self.copy(arg))).into_iter();
        self.body.add_like(self.body[call], None, |body, _| {
            args.next().unwrap_or_else(|| body.literal(0, ty, body[call].site))
        })
    }

    /// A `pop` does not copy a list that is shared, so neither does this.
    fn empty_last(&mut self, list: ExprId, ty: Ty) -> Stmt {
        let (tested, site) = (self.read(list), self.body[list].site);
        let [length, left] = [(); 2].map(|()| {
            let list = self.body.duplicate(tested);
            self.body.length(list)
        });
        let [zero, right] = [0, 1].map(|number| self.body.literal(number, self.body[left].ty, site));
        self.require(BinaryOp::Less, zero, length);
        self.tests.push(self.body.is_unique(tested));
        let check = Check::Safe;
        let index = self.body.add(ExprKind::Binary { op: BinaryOp::Subtract, check, left, right }, left);
        let base = self.copy(list);
        self.body.wrap(base, ExprKind::Unique);
        let place = self.body.exprs.alloc(Expr { kind: ExprKind::Index { base, index, check }, ty, site });
        self.body.empty(place)
    }
}
