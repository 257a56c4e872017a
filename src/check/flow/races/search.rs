//! Goes through all that some rounds may run, until it meets a race.
//!
//! In the call graph, a call of a function value leads to every value of its type, which would blame a round for
//! a literal that it never sees. But a value that is made inside a round is reached where it is made. So that edge is
//! followed only for a type that can come from outside: in an element, a global, or a capture of unknown origin.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::origins::{Argument, Origin, Origins};
use super::{library_module, stays_on_its_thread};
use crate::check::flow::calls::{Calls, Node};
use crate::graph::reachable;
use crate::source::{Few, Id, Name};
use crate::symbols::SymbolId;
use crate::types::body::{Body, Closure, ExprId, ExprKind, LocalId};
use crate::types::walk::Part;
use crate::types::{Bound, Detail, Type, TypeId, Use};

pub(super) struct Race {
    /// From what the round runs to the node at fault.
    pub path: Vec<Node>,
    pub fault: Fault,
    /// The expression at fault in that node, if it has code.
    pub at: Option<ExprId>,
}

pub(super) enum Fault {
    Changes(SymbolId),
    /// Through a pointer, while the rounds have one from outside.
    Stores,
    /// A variable of an imported header.
    ChangesImported,
    Prints,
    /// A function of the library that exits, or uses files, input or processes.
    Calls(SymbolId),
    /// A variable from outside, with its type.
    Names(Name, TypeId),
}

pub(super) struct Search<'a> {
    calls: &'a Calls<'a>,
    origins: &'a Origins<'a>,
    came_from: FxHashMap<Node, Option<Node>>,
    queue: VecDeque<Node>,
    /// The function values that were made outside the rounds, with `true` if they are known to get there, and are not
    /// only of the right type.
    made_outside: FxHashSet<(Node, bool)>,
    /// Those of them whose captures have yet to be looked at.
    unopened: Vec<(Node, bool)>,
    traced: FxHashSet<(Origin, TypeId)>,
    /// The types of the values that can come from outside.
    admitted: FxHashSet<TypeId>,
    has_shared_pointer: bool,
    /// The first store through a pointer.
    store: Option<(Node, ExprId)>,
}

impl<'a> Search<'a> {
    pub fn new(calls: &'a Calls<'a>, origins: &'a Origins<'a>) -> Self {
        let (came_from, queue, made_outside, unopened, traced, admitted, has_shared_pointer, store) =
            Default::default();
        Search {
            calls,
            origins,
            came_from,
            queue,
            made_outside,
            unopened,
            traced,
            admitted,
            has_shared_pointer,
            store,
        }
    }

    pub fn run_value(&mut self, argument: Argument, ty: TypeId) {
        self.trace(self.origins.of_argument(argument), ty, None);
    }

    pub fn run_order(&mut self, element: TypeId) {
        if let Some(order) = self.calls.on_parts(|ty| Node::Compare(ty, Bound::Ord), element) {
            self.reach(order, None);
        }
    }

    /// A value of this type comes from outside.
    fn admit(&mut self, ty: TypeId) {
        let (model, mut pending) = (self.calls.program.model(), vec![ty]);
        while let Some(ty) = pending.pop() {
            match model.types.get(ty) {
                _ if !model.types.is_concrete(ty) || !self.admitted.insert(ty) => {}
                Type::Func(..) if self.came_from.contains_key(&Node::Values(ty)) => {
                    self.queue.push_back(Node::Values(ty))
                }
                Type::Proto(..) => pending.extend(self.calls.converted.get(&ty).into_iter().flatten()),
                Type::Place(target) | Type::Pointer(target) => pending.push(target),
                _ => pending.extend(model.contents(ty)),
            }
        }
    }

    /// Several rounds may see one value of this type, or copies of it. A resource has none, so its pointers are its own.
    pub fn share(&mut self, ty: TypeId) {
        let (model, converted) = (self.calls.program.model(), &self.calls.converted);
        let parts = |ty| match (converted.get(&ty), model.types.get(ty)) {
            (Some(held), _) => Few::from_slice(held),
            (_, Type::Place(target)) => Few::from_elem(target, 1),
            _ if model.is_marked(ty) || model.is_object(ty) => Few::new(),
            _ => model.contents(ty),
        };
        self.has_shared_pointer |=
            reachable([ty], parts).any(|part| matches!(model.types.get(part), Type::Pointer(_)));
        self.admit(ty);
    }

    pub fn run(&mut self) -> Option<Race> {
        loop {
            let (node, found) = match self.unopened.pop() {
                Some((value, is_used)) => (value, self.open(value, is_used)),
                None if let Some(node) = self.queue.pop_front() => (node, self.visit(node)),
                None => {
                    let (node, at) = self.store.filter(|_| self.has_shared_pointer)?;
                    (node, Some((Fault::Stores, Some(at))))
                }
            };
            if let Some((fault, at)) = found {
                let mut path = Vec::from_iter(std::iter::successors(Some(node), |node| self.came_from[node]));
                path.reverse();
                return Some(Race { path, fault, at });
            }
        }
    }

    fn reach(&mut self, node: Node, from: Option<Node>) {
        self.came_from.entry(node).or_insert_with(|| {
            self.queue.push_back(node);
            from
        });
    }

    fn reach_from_outside(&mut self, value: Node, is_used: bool, from: Option<Node>) {
        self.reach(value, from);
        if self.made_outside.insert((value, is_used)) {
            self.unopened.push((value, is_used));
        }
    }

    /// A function value of type `ty` comes from outside, and is taken to be called.
    fn trace(&mut self, mut pending: Vec<Origin>, ty: TypeId, from: Option<Node>) {
        while let Some(origin) = pending.pop() {
            match origin {
                _ if !self.traced.insert((origin, ty)) => {}
                Origin::Known(value) => self.reach_from_outside(value, true, from),
                Origin::Local(code, local) => pending.extend(self.origins.of_local(code, local)),
                Origin::Result(code) => pending.extend(self.origins.of_result(code)),
                Origin::Unknown => {
                    self.admit(ty);
                    self.reach(Node::Values(ty), from);
                }
            }
        }
    }

    /// Looks at what a function value has captured.
    fn open(&mut self, value: Node, is_used: bool) -> Option<(Fault, Option<ExprId>)> {
        let Node::Literal(code, at) = value else { return None };
        let unit = self.calls.program.unit(code.symbol)?;
        let (model, body) = (unit.model, unit.body);
        let ExprKind::Closure(closure) = body[body.summary.uses[at as usize].1].kind else { return None };
        for &local in &body[closure].captures {
            let ty = model.types.substitute_from(body[local].ty, code.args);
            match model.types.get(ty) {
                // A literal that borrows a resource is only ever passed on, so it is never of unknown origin.
                _ if !is_used && model.is_resource(ty) && !model.is_copied_resource(ty) => {}
                _ if stays_on_its_thread(model, ty) => {
                    return Some((Fault::Names(body[local].name, ty), first_use(body, closure, local)));
                }
                Type::Func(..) if is_used => self.trace(vec![Origin::Local(code, local)], ty, Some(value)),
                _ => self.share(ty),
            }
        }
        None
    }

    fn visit(&mut self, node: Node) -> Option<(Fault, Option<ExprId>)> {
        let model = self.calls.program.model();
        match node {
            Node::Change(global) => return Some((Fault::Changes(global), None)),
            Node::Global(global) if stays_on_its_thread(model, model.symbols[global].ty) => {
                return Some((Fault::Names(model.symbols.tree[global].name, model.symbols[global].ty), None));
            }
            Node::Global(global) => self.share(model.symbols[global].ty),
            Node::Code(code) if self.has_outside_effects(code.symbol) => {
                return Some((Fault::Calls(code.symbol), None));
            }
            Node::Values(ty) => {
                for &value in self.calls.values.get(&ty).filter(|_| self.admitted.contains(&ty))? {
                    self.reach_from_outside(value, false, Some(node));
                }
                return None;
            }
            _ => {}
        }
        for &(used, expr) in self.calls.uses(node) {
            match used {
                Use::ChangePointee(method)
                    if method.is_none_or(|it| model.symbols[it].mutable) && self.is_checked(node) =>
                {
                    self.store.get_or_insert((node, expr));
                }
                Use::ChangeImported => return Some((Fault::ChangesImported, Some(expr))),
                Use::ImportedPointer => self.has_shared_pointer = true,
                Use::Output => return Some((Fault::Prints, Some(expr))),
                Use::Call(callee) | Use::Value(callee, _) if self.has_outside_effects(callee.symbol) => {
                    return Some((Fault::Calls(callee.symbol), Some(expr)));
                }
                _ => {}
            }
        }
        self.calls.successors(node).into_iter().for_each(|next| self.reach(next, Some(node)));
        None
    }

    /// The stores of the library and of `[[unchecked]]` functions are their authors' care.
    fn is_checked(&self, node: Node) -> bool {
        let (Node::Code(code) | Node::Literal(code, _)) = node else { return false };
        let (program, detail) = (self.calls.program, &self.calls.program.model().symbols[code.symbol].detail);
        !program.is_built_in(code.symbol)
            && !matches!(detail, Detail::Function(signature) if signature.unchecked)
    }

    fn has_outside_effects(&self, function: SymbolId) -> bool {
        let program = self.calls.program;
        match library_module(program, function) {
            Some("fs" | "io" | "process") => true,
            Some("core") => !["strlen", "getpid", "getppid"].contains(&program.name(function)),
            _ => function == program.model().library.exit,
        }
    }
}

fn first_use(body: &Body, closure: Id<Closure>, local: LocalId) -> Option<ExprId> {
    let mut first = None;
    body.walk_block(&body[closure].body, &mut |part| {
        if let Part::Expr(expr) = part
            && matches!(body[expr].kind, ExprKind::Local(named) if named == local)
        {
            first.get_or_insert(expr);
        }
        first.is_none()
    });
    first
}
