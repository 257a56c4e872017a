//! Escape analysis of an argument: whether a share of it may outlive the call, and whether the whole of a `&`
//! parameter may be resized or replaced.
//!
//! Each function is summarised by the *sinks* to which each parameter may flow: its result, a `&` parameter, or anywhere
//! at all. The order of statements and the fields of a value are not told apart, but a flow passes only through
//! types that can carry what is followed.

use rustc_hash::FxHashMap;

use crate::graph::{Components, propagate};
use crate::mir::{
    Body, CallGraph, ExprId, ExprKind, Function, FunctionId, LocalId, Passing, Program, StmtKind, StorageOp,
    Target, Ty, TypeDef, TypeKind, for_each_statement,
};
use crate::source::Few;
use crate::types::Linkage;

pub struct Escape {
    pub is_kept: bool,
    pub is_replaced: bool,
}

pub struct EscapeAnalysis<'p> {
    program: &'p Program,
    of_lists: Option<Flows<'p>>,
    of_callables: Option<Flows<'p>>,
}

impl<'p> EscapeAnalysis<'p> {
    pub fn new(program: &'p Program) -> Self {
        EscapeAnalysis { program, of_lists: None, of_callables: None }
    }

    pub fn of_list(&mut self, function: FunctionId, position: usize) -> Escape {
        self.of_lists.get_or_insert_with(|| Flows::new(self.program, |ty| ty.owns)).escape(function, position)
    }

    pub fn of_callable(&mut self, function: FunctionId, position: usize) -> Escape {
        let is_payload = |ty: &TypeDef| matches!(ty.kind, TypeKind::Erased);
        self.of_callables
            .get_or_insert_with(|| Flows::new(self.program, is_payload))
            .escape(function, position)
    }
}

type Sinks = u64;

const ANYWHERE: Sinks = 1;
const RESULT: Sinks = 2;
/// No sink: it passes only from a name for a whole place to that place.
const REPLACED: Sinks = 4;

fn param_sink(position: usize) -> Sinks {
    u32::try_from(position + 3).ok().and_then(|bit| 1_u64.checked_shl(bit)).unwrap_or(ANYWHERE)
}

struct Flows<'p> {
    program: &'p Program,
    /// By type.
    carries: Vec<bool>,
    graph: CallGraph,
    components: Components<Target>,
    summaries: FxHashMap<Target, Few<Sinks>>,
}

impl<'p> Flows<'p> {
    fn new(program: &'p Program, is_followed: impl Fn(&TypeDef) -> bool) -> Self {
        let mut carries = Vec::from_iter(program.types.iter().map(|(_, ty)| is_followed(ty)));
        let mut wholes = Vec::new();
        for (id, ty) in program.types.iter() {
            let target = if let TypeKind::Pointer(target) = ty.kind { Some(target) } else { None };
            wholes.extend(
                ty.kind.held().into_iter().chain([target]).flatten().map(|it| (it.index(), id.index(), ())),
            );
        }
        propagate(&mut carries, wholes.iter().copied(), |part, (), whole| part || whole);

        Flows {
            program,
            carries,
            graph: CallGraph::of_bodies(program),
            components: Components::default(),
            summaries: FxHashMap::default(),
        }
    }

    fn escape(&mut self, function: FunctionId, position: usize) -> Escape {
        let mut components = std::mem::take(&mut self.components);
        let known = components.all().len();
        components.of(Target::Function(function), |callee| self.callees(callee));
        // A group comes after all those that it calls.
        for members in &components.all()[known..] {
            let mut has_changed = true;
            while std::mem::take(&mut has_changed) {
                for &member in members.iter() {
                    let summary = self.summarise(member);
                    has_changed |= self.summaries.insert(member, summary.clone()) != Some(summary);
                }
            }
        }
        self.components = components;
        let sinks = self.sinks(Target::Function(function), position);
        let own = param_sink(position) & !ANYWHERE;
        Escape { is_kept: sinks & !(own | REPLACED) != 0, is_replaced: sinks & REPLACED != 0 }
    }

    fn sinks(&self, callee: Target, position: usize) -> Sinks {
        self.summaries.get(&callee).map_or(0, |all| all.get(position).copied().unwrap_or(ANYWHERE | REPLACED))
    }

    /// Of a function's, only those that can be given what is followed.
    fn callees(&self, caller: Target) -> Vec<Target> {
        let carries = |(ty, _): (Ty, Passing)| self.carries[ty.index()];
        let matters = |callee: &Target| match *callee {
            _ if matches!(caller, Target::Code(_)) => true,
            Target::Code(ty) => self.program.signature(ty).params.iter().copied().any(carries),
            Target::Function(id) => {
                self.program[id].is_variadic() || self.program[id].param_types().any(carries)
            }
        };
        self.graph.callees(caller).filter(matters).collect()
    }

    fn summarise(&self, callee: Target) -> Few<Sinks> {
        let program = self.program;
        match callee {
            Target::Code(ty) => {
                let (signature, targets) = (program.signature(ty), self.callees(callee));
                let least = if signature.foreign { ANYWHERE | REPLACED } else { 0 };
                let of_all = |position| targets.iter().fold(least, |all, &it| all | self.sinks(it, position));
                (0..signature.params.len()).map(of_all).collect()
            }
            Target::Function(id) if program[id].is_defined() => BodyFlows::summarise(self, &program[id]),
            Target::Function(id) => {
                // A host copies what it keeps of a list of plain data.
                let is_only_read = |ty: Ty| match program[ty].kind {
                    TypeKind::List(element) => !self.carries[element.index()],
                    ref kind => matches!(kind, TypeKind::Erased),
                };
                let is_host = matches!(program[id].linkage, Linkage::Host { .. });
                let sinks =
                    |(ty, _)| if is_host && is_only_read(ty) { REPLACED } else { ANYWHERE | REPLACED };
                program[id].param_types().map(sinks).collect()
            }
        }
    }
}

/// The flows in one body, between its locals, its expressions and one node that stands for anywhere.
struct BodyFlows<'a> {
    flows: &'a Flows<'a>,
    body: &'a Body,
    sinks: Vec<Sinks>,
    /// The second node has those sinks of the first that the mask has.
    edges: Vec<(usize, usize, Sinks)>,
    /// By expression: it is a pointer, and whether it is used to replace its target has been worked out.
    is_followed: Vec<bool>,
}

impl<'a> BodyFlows<'a> {
    fn summarise(flows: &'a Flows<'a>, function: &'a Function) -> Few<Sinks> {
        let body = &function.body;
        let (sinks, is_followed) =
            (vec![0; body.locals.len() + body.exprs.len()], vec![false; body.exprs.len()]);
        let mut this = BodyFlows { flows, body, sinks, edges: Vec::new(), is_followed };
        this.sinks.push(ANYWHERE);
        for param in function.params() {
            if body[param].passing == Passing::Place || this.is_pointer(body[param].ty) {
                this.sinks[param.index()] = param_sink(param.index());
            }
        }
        for_each_statement(&body.block, &mut |statement| this.statement(&statement.kind));
        body.exprs.iter().for_each(|(expr, _)| this.expression(expr));
        for (expr, node) in body.exprs.iter() {
            if this.is_pointer(node.ty) && !this.is_followed[expr.index()] {
                this.replace(this.whole_target(expr));
            }
        }
        propagate(&mut this.sinks, this.edges.iter().copied(), |to, mask, from| from | (to & mask));
        this.sinks[..function.param_count as usize].into()
    }

    fn is_pointer(&self, ty: Ty) -> bool {
        matches!(self.flows.program[ty].kind, TypeKind::Pointer(_))
    }

    fn carries(&self, expr: ExprId) -> bool {
        self.flows.carries[self.body[expr].ty.index()]
    }

    fn node(&self, expr: ExprId) -> usize {
        self.body.locals.len() + expr.index()
    }

    fn anywhere(&self) -> usize {
        self.sinks.len() - 1
    }

    fn flow(&mut self, value: ExprId, to: usize) {
        if self.carries(value) {
            self.edges.push((to, self.node(value), !REPLACED));
        }
    }

    /// The node that holds what is stored in a place.
    fn root(&self, place: ExprId) -> usize {
        match self.body.spine(place).last().map(|root| self.body[root].kind) {
            Some(ExprKind::Local(local)) => local.index(),
            Some(ExprKind::Deref { pointer, .. }) => self.target(pointer),
            _ => self.anywhere(),
        }
    }

    /// The node that holds what is stored through a pointer.
    fn target(&self, pointer: ExprId) -> usize {
        match self.body[self.body.source(pointer)].kind {
            ExprKind::Local(local) => local.index(),
            ExprKind::AddressOf(place) => self.root(place),
            ExprKind::Storage(StorageOp::Data, args) => self.root(self.body[args][0]),
            ExprKind::Binary { left, .. } => self.target(left),
            _ => self.anywhere(),
        }
    }

    /// The local that names all of a place, or points to all of it.
    fn whole(&self, place: ExprId) -> Option<LocalId> {
        match self.body[self.body.bare(place)].kind {
            ExprKind::Local(local) => Some(local),
            ExprKind::Deref { pointer, .. } => self.whole_target(pointer),
            _ => None,
        }
    }

    fn whole_target(&self, pointer: ExprId) -> Option<LocalId> {
        match self.body[pointer].kind {
            ExprKind::Local(local) => Some(local),
            ExprKind::AddressOf(place) => self.whole(place),
            _ => None,
        }
    }

    fn replace(&mut self, whole: Option<LocalId>) {
        whole.into_iter().for_each(|local| self.sinks[local.index()] |= REPLACED);
    }

    /// What a name or a parameter comes to stand for, if it is given a place or a pointer: its node, and its local.
    fn referent(&mut self, value: ExprId, passing: Passing) -> Option<(usize, Option<LocalId>)> {
        if passing == Passing::Place {
            return Some((self.root(value), self.whole(value)));
        }
        self.is_followed[value.index()] = true;
        self.is_pointer(self.body[value].ty).then(|| (self.target(value), self.whole_target(value)))
    }

    fn store(&mut self, value: ExprId, to: usize, passing: Passing) {
        self.flow(value, to);
        if let Some((root, whole)) = self.referent(value, passing).filter(|_| self.carries(value)) {
            self.edges.push((root, to, !REPLACED));
            self.edges.extend(whole.map(|whole| (to, whole.index(), REPLACED)));
        }
    }

    fn statement(&mut self, statement: &StmtKind) {
        match *statement {
            StmtKind::Let(local, value) => self.store(value, local.index(), self.body[local].passing),
            StmtKind::Assign { place, value } => {
                self.store(value, self.root(place), Passing::Value);
                self.replace(self.whole(place));
                self.is_followed[value.index()] = false;
            }
            StmtKind::Return(Some(value)) if self.carries(value) => {
                let node = self.node(value);
                self.sinks[node] |= RESULT;
            }
            _ => {}
        }
    }

    fn expression(&mut self, expr: ExprId) {
        let (body, node) = (self.body, self.node(expr));
        if let Some((callee, args)) = body.call(expr) {
            return self.call(callee, args, node);
        }
        let holds_carriers =
            |list: ExprId| self.flows.carries[self.flows.program.element(body[list].ty).index()];
        match body[expr].kind {
            ExprKind::Local(local) if self.carries(expr) => self.edges.push((node, local.index(), !REPLACED)),
            ExprKind::Convert(pointer, _) if !self.carries(expr) => self.flow(pointer, self.anywhere()),
            ExprKind::Storage(StorageOp::Append, args) if !holds_carriers(body[args][0]) => {}
            ExprKind::Storage(StorageOp::Push | StorageOp::Append, args) => {
                self.flow(body[args][1], self.root(body[args][0]));
            }
            ExprKind::Storage(StorageOp::Concat, args) if !holds_carriers(expr) => {
                self.flow(body[args][0], node)
            }
            _ if self.carries(expr) => body.operands_of(expr).for_each(|operand| self.flow(operand, node)),
            _ => {}
        }
        match body[expr].kind {
            ExprKind::Move(place) => self.replace(self.whole(place)),
            ExprKind::Storage(op, args) if op.passings()[0] == Passing::Place => {
                self.replace(self.whole(body[args][0]))
            }
            ExprKind::Deref { pointer, .. } => self.is_followed[pointer.index()] = true,
            _ => {}
        }
    }

    fn call(&mut self, callee: Target, args: &[ExprId], result: usize) {
        let program = self.flows.program;
        let passings: Few<Passing> = match callee {
            Target::Function(id) => program[id].param_types().map(|it| it.1).collect(),
            Target::Code(ty) => program.signature(ty).params.iter().map(|it| it.1).collect(),
        };
        let passing = |position: usize| passings.get(position).copied().unwrap_or(Passing::Value);
        let referents: Few<_> =
            args.iter().enumerate().map(|(at, &arg)| self.referent(arg, passing(at))).collect();
        for (position, &arg) in args.iter().enumerate() {
            let sinks = self.flows.sinks(callee, position);
            let places =
                referents.iter().enumerate().filter_map(|(at, it)| Some((param_sink(at), it.as_ref()?.0)));
            for (sink, node) in places.chain([(RESULT, result), (ANYWHERE, self.anywhere())]) {
                if sinks & sink != 0 {
                    self.flow(arg, node);
                }
            }
            if sinks & REPLACED != 0 {
                self.replace(referents[position].and_then(|it| it.1));
            }
        }
    }
}
