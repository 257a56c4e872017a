//! The edges that one function adds to the graph.

use super::{Node, Nodes, SHARED, is_tracked};
use crate::mir::optimise::Context;
use crate::mir::*;

#[derive(Default)]
pub struct Flows {
    pub(super) edges: Vec<(Node, Node)>,
    /// Each `Unique` and `IsUnique`, with the node of its list or box.
    pub(super) tests: Vec<(ExprId, Node)>,
    /// How many nodes its locals have.
    pub(super) locals: Node,
}

/// Of a list or a box.
#[derive(Clone, Copy)]
struct Ends {
    read: Node,
    /// Where sharing it, or storing into it, is noted.
    written: Node,
}

impl From<Node> for Ends {
    fn from(node: Node) -> Ends {
        Ends { read: node, written: node }
    }
}

struct Tracer<'a> {
    context: &'a Context<'a>,
    nodes: &'a Nodes,
    body: &'a Body,
    in_library: bool,
    locals: Vec<Option<Ends>>,
    flows: Flows,
}

impl Flows {
    pub(in crate::mir::optimise) fn new(
        context: &Context,
        nodes: &Nodes,
        id: FunctionId,
        function: &Function,
        in_library: bool,
    ) -> Flows {
        let (body, callee) = (&function.body, context.callees.function(id));
        let locals = vec![None; body.locals.len()];
        let mut tracer = Tracer { context, nodes, body, in_library, locals, flows: Flows::default() };
        for (local, param) in function.params().zip(context.callees.params(callee)) {
            if tracer.is_tracked(body[local].ty) {
                let read = nodes.given(param);
                tracer.locals[local.index()] = Some(Ends { read, written: read + 1 });
                tracer.link(Some(read + 1), Some(read));
            }
        }
        for_each_statement(&body.block, &mut |stmt| match stmt.kind {
            StmtKind::Let(local, value) => tracer.declare(local, value),
            StmtKind::Assign { place, value } => tracer.link(tracer.read(value), tracer.written(place)),
            StmtKind::Return(Some(value)) => tracer.link(tracer.read(value), Some(nodes.result(callee))),
            _ => {}
        });
        body.exprs.iter().for_each(|(id, node)| tracer.trace(id, node));
        tracer.flows
    }
}

impl Tracer<'_> {
    fn is_tracked(&self, ty: Ty) -> bool {
        is_tracked(&self.context.types[ty])
    }

    fn link(&mut self, from: Option<Node>, to: Option<Node>) {
        self.flows.edges.extend(from.zip(to).filter(|(from, to)| from != to));
    }

    fn declare(&mut self, local: LocalId, value: ExprId) {
        if !self.is_tracked(self.body[local].ty) {
            return;
        }
        self.locals[local.index()] = if self.body[local].passing == Passing::Value {
            let node = self.nodes.locals + self.flows.locals;
            self.flows.locals += 1;
            self.link(self.read(value), Some(node));
            Some(node.into())
        } else {
            self.ends(value)
        };
    }

    /// What is of another type, or is new, has none.
    fn ends(&self, expr: ExprId) -> Option<Ends> {
        use ExprKind::*;
        let (body, nodes) = (self.body, self.nodes);
        let ty = Some(body[expr].ty).filter(|&ty| self.is_tracked(ty))?;
        let node = match body[expr].kind {
            Local(local) => return self.locals[local.index()],
            Unique(place) | Move(place) => return self.ends(place),
            Storage(StorageOp::Concat, args) => return self.ends(body[args][0]),
            Storage(StorageOp::FromRaw, _) => return None,
            _ if body.is_new_storage(expr) => return None,
            Global(global) => nodes.globals + global.index() as Node,
            Field { base, index } | Payload { base, variant: index } => nodes.part(body[base].ty, index),
            Index { base, .. } | Unbox(base) if body[base].ty != TypeDef::ERASED => {
                nodes.part(body[base].ty, 0)
            }
            Storage(StorageOp::Pop, args) => nodes.part(body[body[args][0]].ty, 0),
            Deref { .. } => nodes.pointee(ty),
            Call { callee, .. } => nodes.result(self.context.callees.function(callee)),
            _ => SHARED,
        };
        Some(node.into())
    }

    fn read(&self, expr: ExprId) -> Option<Node> {
        self.ends(expr).map(|ends| ends.read)
    }

    fn written(&self, expr: ExprId) -> Option<Node> {
        self.ends(expr).map(|ends| ends.written)
    }

    fn share_inside(&mut self, ty: Ty) {
        self.link(Some(SHARED), self.context.owns(ty).then(|| self.nodes.inside(ty)));
    }

    fn share(&mut self, expr: ExprId) {
        self.link(Some(SHARED), self.written(expr));
        self.share_inside(self.body[expr].ty);
    }

    fn store(&mut self, value: ExprId, whole: Ty, index: u32) {
        self.link(self.read(value), Some(self.nodes.part(whole, index)));
    }

    /// A pointer leads to these ends, whose type is `ty`.
    fn point_to(&mut self, ends: Option<Ends>, ty: Ty) {
        if let Some(Ends { read, written }) = ends {
            let pointee = self.nodes.pointee(ty);
            self.flows.edges.extend([(read, pointee), (pointee, written)]);
        }
    }

    fn trace(&mut self, id: ExprId, &Expr { kind, ty, .. }: &Expr) {
        use ExprKind::*;
        let (body, types) = (self.body, self.context.types);
        match kind {
            Unique(place) => self.test(id, place),
            Copy(place) => self.share(place),
            AddressOf(place) => self.point_to(self.ends(place), body[place].ty),
            // The library casts to bytes only to move them.
            Convert(pointer, _)
                if let TypeKind::Pointer(target) = types[ty].kind
                    && (!self.in_library || types[target].owns) =>
            {
                for ty in [ty, body[pointer].ty] {
                    self.nodes.share_all_of(types, ty, &mut self.flows.edges);
                }
            }
            Aggregate(parts) if types[ty].owns => {
                let is_struct = matches!(types[ty].kind, TypeKind::Struct(..));
                for (index, &part) in (0..).zip(&body[parts]) {
                    self.store(part, ty, if is_struct { index } else { 0 });
                }
                if !is_struct && !body.is_new_storage(id) {
                    self.share_inside(ty);
                }
            }
            Variant { variant, payload: Some(payload) } => self.store(payload, ty, variant),
            Box(content) if ty == TypeDef::ERASED => self.share_inside(body[content].ty),
            Box(content) => self.store(content, ty, 0),
            Call { callee, args } => self.call(callee, &body[args]),
            CallCode { args, .. } => {
                body[args].iter().for_each(|&arg| self.link(Some(SHARED), self.written(arg)))
            }
            Storage(op, args) => self.storage(id, op, &body[args]),
            _ => {}
        }
    }

    fn test(&mut self, test: ExprId, place: ExprId) {
        self.flows.tests.extend(self.read(place).map(|node| (test, node)));
    }

    fn call(&mut self, callee: FunctionId, args: &[ExprId]) {
        let callees = self.context.callees;
        for (param, &arg) in callees.params(callees.function(callee)).zip(args) {
            if let Some(Ends { read, written }) = self.ends(arg) {
                let given = self.nodes.given(param);
                self.link(Some(read), Some(given));
                self.link(Some(given + 1), (callees.passings[param] != Passing::Value).then_some(written));
            }
        }
    }

    fn storage(&mut self, id: ExprId, op: StorageOp, args: &[ExprId]) {
        use StorageOp::*;
        let first = self.body[args[0]].ty;
        match op {
            IsUnique => self.test(id, args[0]),
            Slice(_) => self.share(args[0]),
            Repeat => {
                self.share(args[0]);
                self.share_inside(self.body[id].ty);
            }
            Append | Concat => self.share_inside(first),
            FromRaw => {
                self.nodes.share_all_of(self.context.types, first, &mut self.flows.edges);
                self.share_inside(self.body[id].ty);
            }
            Push => self.store(args[1], first, 0),
            Data => {
                let element = self.context.types[first].kind.element();
                self.point_to(self.is_tracked(element).then(|| self.nodes.part(first, 0).into()), element);
            }
            Len | Pop | Reserve | Truncate | CompareBytes | HashBytes | Terminated | Row => {}
        }
    }
}
