//! The rules of resources: what is moved, what is borrowed, and what neither allows.
//!
//! Whether a `T` is moved or copied depends on what it stands for, so each instance that has to do with a resource is
//! looked at by itself. [`roles`] says what a body does with each resource, given what its callees take, and is
//! repeated until no further parameter is found to take its argument. Only then do the checks run.

mod callbacks;
mod drops;
mod errors;
mod functions;
mod loans;
mod roles;

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use self::roles::Roles;
use super::calls::{Calls, Node};
use super::cfg::Cfg;
use super::exclusivity::GlobalLoan;
use super::methods::Reasons;
use super::mutability::Mutability;
use super::{Program, Unit};
use crate::diagnostic::Diagnostic;
use crate::graph::Components;
use crate::parallel;
use crate::types::body::{ExprId, LocalId};
use crate::types::{Instance, Instances, Ownership, SymbolKind, TypeId, Types, Use};

type Known = FxHashMap<Instance, Ownership>;

/// One instance of a body. A generic one without type arguments stands for what holds for all of them.
#[derive(Clone, Copy)]
struct Code<'a> {
    unit: Unit<'a>,
    instance: Instance,
}

/// Notes in `instances` what each body moves. Adds the `loans` of globals that are borrowed.
pub(super) fn check(
    calls: &mut Calls,
    instances: &mut Instances,
    reasons: &Reasons,
    loans: &mut Vec<GlobalLoan>,
    found: &mut Vec<Diagnostic>,
) {
    let program = calls.program;
    let written = program.units().map(|unit| Instance { symbol: unit.owner, args: Types::NONE });
    let codes =
        written.chain(instances.functions.iter().copied()).filter_map(|instance| Code::of(program, instance));
    let codes = Vec::from_iter(codes.filter(|code| !code.unit.body.has_errors && code.has_resources()));
    let mut known = settle(&codes);
    let may_unwind = program.checked.main.is_none() || program.model().has_imports();

    let check = |(): &mut (), &code: &Code| {
        let mut roles = Roles::of(code, &known);
        let (mut found, mut loans) = (Vec::new(), Vec::new());
        if code.instance.args == Types::NONE {
            Mutability::new(code.unit, reasons).check_resource_receivers(
                code.unit,
                &roles.taken_receivers,
                &mut found,
            );
        }
        found.append(&mut roles.found);
        let cfg = Cfg::of(code.unit, &roles.ownership.moved);
        let dropped = drops::list(code, &roles, &cfg, may_unwind);
        let copied = loans::check(code, &roles, &cfg, &mut loans, &mut found);
        roles.ownership.copied.extend(copied);
        callbacks::check(program, code, &mut roles.ownership.copied, &mut found);
        functions::check(program, code, &known, &mut found);
        (roles, dropped, loans, found)
    };
    let mut faulty = Vec::new();
    for (code, (roles, dropped, more_loans, errors)) in codes.iter().zip(parallel::map(&codes, || (), check))
    {
        calls.dropped_values.extend(dropped.values.iter().map(|&expr| (code.instance, expr)));
        let dropped = dropped.values.into_iter().chain(dropped.params);
        calls.add_drops(code.instance, dropped.map(|expr| (code.type_of(expr), expr)));
        loans.extend(more_loans);
        known.entry(code.instance).and_modify(|known| known.copied = roles.ownership.copied);
        if code.instance.args == Types::NONE {
            found.extend(errors);
        } else {
            faulty.extend(errors.into_iter().next().map(|first| (code.instance, first)));
        }
    }
    faulty.retain(|&(method, _)| !withhold_from_hosts(calls, instances, method));
    blame_givers(calls, faulty, found);
    functions::check_globals(calls, found);
    instances.ownership = known;
}

/// A host gets no `method` of a map that would copy a resource. Tells whether nothing else wanted it.
fn withhold_from_hosts(calls: &Calls, instances: &mut Instances, method: Instance) -> bool {
    let is_spare = instances.exported.contains(&method) && path_from_source(calls, method).is_none();
    if is_spare {
        instances.exported.retain(|&it| it != method);
        instances.functions.retain(|&it| it != method);
    }
    is_spare
}

/// The calls that lead to `instance` from code outside the library.
fn path_from_source(calls: &Calls, instance: Instance) -> Option<Vec<Node>> {
    let own = calls.program.units().filter(|unit| !calls.program.is_built_in(unit.owner));
    calls.shortest_path(own.map(|unit| Node::code(unit.owner)), |node| node == Node::Code(instance))
}

/// The least solution: no parameter takes unless something makes it.
fn settle(codes: &[Code]) -> Known {
    let indices = FxHashMap::from_iter(codes.iter().enumerate().map(|(index, code)| (code.instance, index)));
    let callees = |index: usize| {
        let (code, indices) = (codes[index], &indices);
        code.unit.body.callees.iter().filter_map(move |(_, &it)| indices.get(&code.callee(it)?).copied())
    };
    // Callees come first, so only recursion makes a body be read again.
    let (mut components, mut callers) = (Components::default(), vec![Vec::new(); codes.len()]);
    let (mut known, mut waiting) = (Known::default(), BTreeSet::new());
    for index in 0..codes.len() {
        let turn = (components.of(index, callees), index);
        callees(index).for_each(|callee| callers[callee].push(turn));
        waiting.insert(turn);
    }
    while let Some((_, index)) = waiting.pop_first() {
        let code = codes[index];
        let (now, params) = (Roles::of(code, &known).ownership, code.param_count());
        let taken = |ownership: &Ownership| (0..params).filter(|&at| ownership.takes(at)).count();
        let has_changed = known.get(&code.instance).map_or(0, taken) != taken(&now);
        known.insert(code.instance, now);
        waiting.extend(callers[index].iter().filter(|_| has_changed));
    }
    known
}

/// What is wrong only in some instances is the mistake of the code that gave them a resource.
fn blame_givers(calls: &Calls, faulty: Vec<(Instance, Diagnostic)>, found: &mut Vec<Diagnostic>) {
    /// Each takes a search of the whole program.
    const MOST_EXPLAINED: usize = 20;
    let (program, reported) = (calls.program, FxHashSet::from_iter(found.iter().map(Diagnostic::span)));
    let model = program.model();
    // A resource as a key is refused where the map is named.
    let has_wrong_key = |method: Instance| {
        if model.symbols[method.symbol].kind != SymbolKind::Method {
            return false;
        }
        let receiver = model.signature(method.symbol).receiver;
        receiver.is_some_and(|it| model.unfit_key(model.types.substitute_from(it, method.args)).is_some())
    };
    let is_news = |&(instance, ref fault): &(Instance, Diagnostic)| {
        !reported.contains(&fault.span()) && !has_wrong_key(instance)
    };
    let gives = |node: Node| match node {
        Node::Code(code) | Node::Literal(code, _) => {
            !model.types.list(code.args).iter().any(|&ty| model.is_resource(ty))
        }
        _ => false,
    };
    for (instance, fault) in faulty.into_iter().filter(is_news).take(MOST_EXPLAINED) {
        let way = path_from_source(calls, instance).unwrap_or_default();
        let steps = way.iter().rposition(|&node| gives(node)).map(|giver| calls.along(&way[giver..]));
        found.push(errors::generic_copies(program, instance, &steps.unwrap_or_default(), fault));
    }
}

impl<'a> Code<'a> {
    fn of(program: Program<'a>, instance: Instance) -> Option<Self> {
        Some(Code { unit: program.unit(instance.symbol)?, instance })
    }

    fn given(self, ty: TypeId) -> TypeId {
        self.unit.model.types.substitute_from(ty, self.instance.args)
    }

    fn type_of(self, expr: ExprId) -> TypeId {
        self.given(self.unit.body[expr].ty)
    }

    fn is_resource(self, expr: ExprId) -> bool {
        self.unit.model.is_resource(self.type_of(expr))
    }

    /// Whether a `ty` holds C++ objects, and can be copied.
    fn is_copied(self, ty: TypeId) -> bool {
        self.unit.model.is_copied_resource(self.given(ty))
    }

    fn holds_resource(self, local: LocalId) -> bool {
        self.unit.model.is_resource(self.given(self.unit.body[local].ty))
    }

    /// Whether the body mentions a resource, if only in the type of a function value or the methods of a proto.
    fn has_resources(self) -> bool {
        let (body, model) = (self.unit.body, self.unit.model);
        let used =
            body.summary.types.iter().map(|&(ty, _)| ty).chain(body.locals.iter().map(|(_, it)| it.ty));

        model
            .types
            .all_parts(used.map(|ty| self.given(ty)).collect())
            .into_iter()
            .any(|ty| model.is_resource(ty))
            || body.cpp_uses.len() > 0
            || body.summary.uses.iter().any(|(used, _)| matches!(used, Use::Convert(..)))
    }

    fn callee(self, written: Instance) -> Option<Instance> {
        self.unit.model.instantiate(written, self.unit.model.types.list(self.instance.args))
    }

    /// `self` included.
    fn param_count(self) -> usize {
        let model = self.unit.model;
        if !matches!(model.symbols[self.unit.owner].kind, SymbolKind::Function | SymbolKind::Method) {
            return 0;
        }
        let signature = model.signature(self.unit.owner);
        signature.params.len() + usize::from(signature.receiver.is_some())
    }
}
