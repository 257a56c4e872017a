//! What the rules for the whole program need to know of one function. It is made from that body alone.

use super::calls::{Callee, Param};
use super::conventions::{Demand, Escape, Fields, Need};
use super::specialise::{Supply, list_supplies};
use super::timeline::{Access, Taker, Timeline, Use};
use super::{Context, accessors, moves, recursion, stores, versioning};
use crate::mir::place::{Path, Root};
use crate::mir::*;
use crate::source::Few;

/// Those after this many are not compared with each other.
const MOST_ARGUMENTS: usize = 16;

#[derive(Default)]
pub struct Summary {
    pub notes: Box<[Note]>,
    /// Where its function values come from.
    pub supplies: Box<[Supply]>,
    pub work: Work,
    pub nodes: u32,
    /// Its locals that are not parameters, if it handles storage.
    pub locals: u32,
    pub blames_caller: bool,
    /// It blames its caller, and can panic other than in a callee.
    pub needs_site: bool,
    /// It is of the library, and keeps no pointer to what it was given.
    pub hides_pointers: bool,
    pub calls_itself: bool,
    /// It calls itself, but not for ever.
    pub recursion_ends: bool,
    pub may_be_accessor: bool,
    pub may_be_setter: bool,
    pub is_formula: bool,
}

/// Which passes have anything to look at, in the function and in its callers.
#[derive(Clone, Copy, Default)]
pub struct Work {
    /// It has more to it than small values in its own locals.
    pub handles_storage: bool,
    pub has_checks: bool,
    pub has_loops: bool,
    pub has_indices: bool,
    /// It names a place through one.
    pub has_pointers: bool,
    pub unshares: bool,
    pub joins: bool,
    pub pushes: u32,
    /// It is of the library, and sizes a list and goes through it, so a call costs little beside its work.
    pub is_bulky: bool,
    /// A call gives it something that owns storage.
    pub gets_storage: bool,
    /// It gives a number or the like for its one argument, can neither fail nor have an effect, and has no loop.
    pub is_measure: bool,
    pub known: Option<Known>,
}

#[derive(Clone, Copy)]
pub enum Note {
    Call(FunctionId, ExprId),
    CallCode(Ty),
    Address(FunctionId, Ty),
    Global {
        global: GlobalId,
        changes: bool,
    },
    Pointer {
        stores: bool,
    },
    /// It looks through a pointer at a value that owns storage.
    Pointee(Ty),
    Needs(Root, Need),
    /// The root is an argument. It has the parameter's demand, if that is at least `least`.
    Passes {
        root: Root,
        param: Param,
        least: Option<Demand>,
        is_whole: bool,
    },
    /// The first local is copied into the second, and has its demand if that is at least this.
    Feeds(LocalId, LocalId, Demand),
    /// The argument is a copy of a place that the call is lent too, or of a global that it may or may not change.
    Hinders(Callee, Param, Option<GlobalId>),
}

impl Summary {
    pub fn new(
        context: &Context,
        id: FunctionId,
        function: &mut Function,
        in_library: bool,
        timeline: &mut Timeline,
        notes: &mut Vec<Note>,
    ) -> Summary {
        let (work, may_panic) = survey(context, function, in_library, notes);
        let calls_itself = notes.iter().any(|note| matches!(*note, Note::Call(callee, _) if callee == id));
        let params = function.param_count as usize;
        let mut summary = Summary {
            work,
            calls_itself,
            nodes: function.body.exprs.len() as u32,
            blames_caller: function.site == Site::CALLER,
            needs_site: function.site == Site::CALLER && (may_panic || function.takes_site),
            hides_pointers: in_library
                && !matches!(context.types[function.result].kind, TypeKind::Pointer(_)),
            may_be_accessor: accessors::has_the_shape(context, &function.body),
            may_be_setter: function.site != Site::CALLER
                && stores::variable_set_by(context, &function.body).is_some(),
            is_formula: work.has_checks && versioning::is_formula(&function.body),
            ..Summary::default()
        };
        if work.handles_storage || calls_itself {
            timeline.list_accesses(context, &function.body, params);
            // What the compiler or the library defines goes through a value, which has only so many parts.
            summary.recursion_ends = calls_itself
                && (in_library || function.symbol.is_none() || recursion::ends(id, function, timeline));
        }
        if work.handles_storage {
            let pinned = match (in_library, summary.hides_pointers) {
                (false, _) => Escape::Kept,
                (true, false) => Escape::Returned,
                (true, true) => Escape::Inside,
            };
            note_accesses(context, &function.body, timeline, pinned, notes);
            note_fields(context, &function.body, timeline, notes);
            note_hindering_arguments(context, &function.body, timeline, notes);
            // The library's pointers reach only what it was handed.
            let effects =
                timeline.effects.iter().filter(|(_, effects)| !in_library && effects.follows_pointers);
            notes.extend(
                effects.map(|(_, effects)| effects.stores).max().map(|stores| Note::Pointer { stores }),
            );
            summary.locals = (function.body.locals.len() - params) as u32;
            summary.supplies = list_supplies(context, &function.body, timeline);
        }
        Summary { notes: notes.drain(..).collect(), ..summary }
    }
}

/// What the nodes show one by one. Also tells whether any can panic.
fn survey(
    context: &Context,
    function: &mut Function,
    in_library: bool,
    notes: &mut Vec<Note>,
) -> (Work, bool) {
    use StorageOp::*;
    let is_plain = |ty: Ty| context.facts.is_plain[ty.index()];
    let is_large = |ty: Ty| context.types[ty].is_worth_lending();
    let (mut work, mut allocates) = (Work::default(), false);
    let mut storage = function.param_types().any(|(ty, passing)| passing != Passing::Value || is_large(ty));
    let lends = |callee| context.callees.passings[context.callees.params(callee)].contains(&Passing::Place);
    let (body, mut moves) = (&function.body, Few::new());
    for (id, expr) in body.exprs.iter() {
        storage = storage || !is_plain(expr.ty);
        match expr.kind {
            ExprKind::Local(_) | ExprKind::Int(_) | ExprKind::Field { .. } => continue,
            ExprKind::Call { callee, args } => {
                storage = storage
                    || lends(context.callees.function(callee))
                    || body[args].iter().any(|&arg| is_large(body[arg].ty));
                work.gets_storage |= context.owns(expr.ty);
                notes.push(Note::Call(callee, id));
            }
            ExprKind::CallCode { code, .. } => {
                storage = true;
                work.gets_storage |= context.owns(expr.ty);
                notes.push(Note::CallCode(body[code].ty));
            }
            ExprKind::Function(function) => notes.push(Note::Address(function, expr.ty)),
            ExprKind::Global(global) => {
                storage |= context.facts.globals[global.index()].changes != Changes::Never
            }
            ExprKind::Deref { .. } => {
                work.has_pointers = true;
                notes.extend((!in_library && context.owns(expr.ty)).then_some(Note::Pointee(expr.ty)));
            }
            ExprKind::Index { .. } => (storage, work.has_indices) = (true, true),
            ExprKind::Unique(_) => work.unshares = true,
            ExprKind::Move(_) => moves.push(id),
            ExprKind::Box(_) => allocates = true,
            ExprKind::Storage(op, _) => {
                allocates |= matches!(op, Repeat | FromRaw | Push | Append | Concat | Reserve | Terminated);
                work.is_bulky |= in_library && matches!(op, Repeat | Reserve | Truncate);
                work.joins |= op == Concat;
                work.pushes += u32::from(op == Push);
            }
            _ => {}
        }
        work.has_checks |= expr.kind.check() == Some(Check::Checked);
    }
    work.handles_storage = storage && function.is_defined();
    let body = &mut function.body;
    moves.into_iter().for_each(|node| moves::undo_move_of_temporary(context, body, node));
    work.has_loops = any_statement(&body.block, &mut |stmt| matches!(stmt.kind, StmtKind::Loop(_)));
    work.is_bulky &= work.has_loops;
    work.known = function.known;
    work.is_measure = !work.has_checks && is_measure(context, function, in_library);
    (work, allocates || work.unshares || work.has_checks)
}

/// The library's own methods guard the elements that they read without a check.
fn is_measure(context: &Context, function: &Function, in_library: bool) -> bool {
    use ExprKind::*;
    let body = &function.body;
    let is_total = |(_, node): (ExprId, &Expr)| match node.kind {
        Binary { op, .. } => in_library || op.is_comparison() || op.is_logical(),
        Index { .. } => in_library,
        kind => matches!(
            kind,
            Local(_)
                | Field { .. }
                | Tag(_)
                | Not(_)
                | Convert(..)
                | Int(_)
                | Zero
                | Storage(StorageOp::Len, _)
        ),
    };
    let mut does_more = |stmt: &Stmt| !matches!(stmt.kind, StmtKind::If { .. } | StmtKind::Return(_));
    function.param_count == 1
        && function.is_defined()
        && body[LocalId::new(0)].passing != Passing::Place
        && context.types[function.result].kind.is_scalar()
        && body.exprs.iter().all(is_total)
        && !any_statement(&body.block, &mut does_more)
}

fn note_accesses(context: &Context, body: &Body, timeline: &Timeline, pinned: Escape, notes: &mut Vec<Note>) {
    for (id, local) in body.locals.iter().filter(|(_, local)| local.escapes) {
        let demand = if local.passing == Passing::Value { Demand::Changes } else { Demand::None };
        notes.push(Note::Needs(Root::Local(id), Need { demand, escape: pinned, ..Need::default() }));
    }
    let is_news = |access: &&Access| {
        !matches!((access.kind, access.place.root), (Use::Look | Use::Declare, Root::Local(_)))
    };
    for access in timeline.accesses.iter().filter(is_news) {
        let root = access.place.root;
        let least = match root {
            Root::Local(local) => note_demand(context, body, local, access, notes),
            Root::Global(global) if context.facts.globals[global.index()].changes == Changes::Freely => {
                notes.push(Note::Global { global, changes: access.kind.changes() });
                None
            }
            _ => continue,
        };
        match access.kind {
            Use::Pin => notes.push(Note::Needs(root, Need { escape: pinned, ..Need::default() })),
            Use::Slice(Taker::Param(param)) => {
                notes.push(Note::Passes { root, param, least, is_whole: false })
            }
            kind => notes.extend(kind.param().map(|param| Note::Passes {
                root,
                param,
                least,
                is_whole: access.place.path == Path::WHOLE,
            })),
        }
    }
}

/// Those of a parameter that is passed on as a whole come from the callee.
fn note_fields(context: &Context, body: &Body, timeline: &Timeline, notes: &mut Vec<Note>) {
    let mut all = Few::from_elem(Fields::default(), timeline.params);
    for access in timeline.accesses.iter().filter(|access| access.expr.is_some()) {
        if let Root::Local(local) = access.place.root
            && let Some(fields) = all.get_mut(local.index())
            && (access.kind.param().is_none() || access.place.path != Path::WHOLE)
        {
            *fields = fields.with(access.place.path);
        }
    }
    for ((local, _), fields) in body.locals.iter().zip(all).filter(|((_, param), _)| context.owns(param.ty)) {
        notes.push(Note::Needs(Root::Local(local), Need { fields, ..Need::default() }));
    }
}

/// Such an argument cannot be lent. If the callee owns the copy, it can let go of it before it makes its change.
fn note_hindering_arguments(context: &Context, body: &Body, timeline: &Timeline, notes: &mut Vec<Note>) {
    for (callee, args) in timeline.calls.iter().filter_map(|&(_, call)| context.callees.of_call(body, call)) {
        let params = || context.callees.params(callee).zip(args).take(MOST_ARGUMENTS);
        for (param, &arg) in params().filter(|&(_, &arg)| context.can_hinder(body[arg].ty)) {
            let ExprKind::Copy(source) = body[arg].kind else { continue };
            let place = timeline.place(body, source);
            let is_lent_too = |(other, &arg): (usize, _)| {
                context.callees.passings[other] == Passing::Place && timeline.place(body, arg).overlaps(place)
            };
            match place.root {
                _ if params().any(is_lent_too) => notes.push(Note::Hinders(callee, param as Param, None)),
                Root::Global(global) => notes.push(Note::Hinders(callee, param as Param, Some(global))),
                _ => {}
            }
        }
    }
}

/// If the access copies the local, this gives the least demand of the taker that would make a move of it pay.
fn note_demand(
    context: &Context,
    body: &Body,
    local: LocalId,
    access: &Access,
    notes: &mut Vec<Note>,
) -> Option<Demand> {
    let (ty, path) = (&context.types[body[local].ty], access.place.path);
    if !ty.is_worth_lending() {
        return None;
    }
    let needs = |demand| Note::Needs(Root::Local(local), Need { demand, ..Need::default() });
    match access.kind {
        Use::Assign if path.is_exact() => notes.push(needs(Demand::Keeps)),
        Use::Assign | Use::Change(_) | Use::Move(_) => notes.push(needs(Demand::Changes)),
        Use::Take(taker) | Use::Slice(taker)
            if !access.aliased
                && context.owns(body[access.expr?].ty)
                && context.is_part(body, access.expr?, path) =>
        {
            // Taking a whole struct to hand on one field would count a share of every other field.
            let is_whole = access.kind == Use::Take(taker)
                && path.is_exact()
                && (path == Path::WHOLE || matches!(ty.kind, TypeKind::Enum(..)));
            let least = if is_whole { Demand::Keeps } else { Demand::Changes };
            match taker {
                Taker::Keeper if is_whole => notes.push(needs(Demand::Keeps)),
                Taker::Changer => notes.push(needs(Demand::Changes)),
                Taker::Local(other) => notes.push(Note::Feeds(local, other, least)),
                Taker::Param(_) => return Some(least),
                Taker::Nobody | Taker::Keeper => {}
            }
        }
        // A loop can take the elements out of a list that the function owns.
        Use::Take(Taker::Local(element))
            if let ExprKind::Index { base, check: Check::Safe, .. } =
                body[body.source(access.expr?)].kind
                && matches!(body[base].kind, ExprKind::Local(list) if list == local)
                && context.can_hinder(body[element].ty) =>
        {
            notes.push(Note::Feeds(local, element, Demand::Changes))
        }
        _ => {}
    }
    None
}
