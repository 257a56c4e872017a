//! Drops the tests for sharing on lists and boxes that the whole program never shares.
//!
//! It runs last, when it is known which copies have become moves and loans. Each variable, parameter and result is a
//! node of a graph, and so is each part of each type: all values of `Machine.tape` count as one. An edge says that
//! if the one may be shared, so may the other. The tests stay where a path leads from a copy or a slice.

mod flows;

use super::Facts;
use super::calls::Callee;
use crate::graph::propagate;
use crate::mir::*;
use crate::parallel;
use crate::source::Arena;
use crate::types::Linkage;
pub use flows::Flows;

type Node = u32;

/// The source of all sharing.
const SHARED: Node = 0;

/// Where the nodes of each kind start. Those of the locals come last, and are numbered in each function from `locals`.
pub struct Nodes {
    /// By type: the node for all that is inside its values, then that for a value behind a pointer, then its parts.
    types: Vec<Node>,
    globals: Node,
    /// Each has two: for what it is given, and for what the callee does to a place that it refers to.
    params: Node,
    results: Node,
    locals: Node,
}

fn is_tracked(ty: &TypeDef) -> bool {
    matches!(ty.kind, TypeKind::List(_) | TypeKind::Boxed(_))
}

impl Nodes {
    pub fn new(program: &Program, facts: &Facts) -> Nodes {
        let mut next = SHARED + 1;
        let mut take = |count: usize| {
            next += count as Node;
            next - count as Node
        };
        let sizes = program.types.iter().map(|(_, ty)| if ty.owns { 2 + ty.kind.held().len() } else { 0 });
        Nodes {
            types: sizes.map(&mut take).collect(),
            globals: take(program.globals.len()),
            params: take(2 * facts.callees.passings.len()),
            results: take(facts.callees.effects.len()),
            locals: take(0),
        }
    }

    fn inside(&self, ty: Ty) -> Node {
        self.types[ty.index()]
    }

    fn pointee(&self, ty: Ty) -> Node {
        self.inside(ty) + 1
    }

    fn part(&self, ty: Ty, index: u32) -> Node {
        self.inside(ty) + 2 + index
    }

    fn given(&self, param: usize) -> Node {
        self.params + 2 * param as Node
    }

    fn result(&self, callee: Callee) -> Node {
        self.results + callee.index() as Node
    }

    /// Whatever copies a value shares its parts.
    fn link_parts(&self, types: &Arena<TypeDef>, edges: &mut Vec<(Node, Node)>) {
        for (ty, def) in types.iter().filter(|(_, def)| def.owns) {
            for (index, part) in (0..).zip(def.kind.held()) {
                if let Some(part) = part.filter(|&part| types[part].owns) {
                    edges.extend([self.part(ty, index), self.inside(part)].map(|to| (self.inside(ty), to)));
                }
            }
        }
    }

    /// The parameters of a function that is called through a pointer or from another language may be anything.
    fn link_outside(&self, program: &Program, facts: &Facts, edges: &mut Vec<(Node, Node)>) {
        let params = |id| facts.callees.params(facts.callees.function(id));
        edges.extend(
            facts.addressed.iter().flat_map(|&id| params(id)).map(|param| (SHARED, self.given(param))),
        );
        let mut crossing = program.exported_types.clone();
        for (id, function) in program.functions.iter() {
            if function.exported || function.linkage != Linkage::Crow {
                edges.extend(params(id).flat_map(|param| [0, 1].map(|it| (SHARED, self.given(param) + it))));
                edges.push((SHARED, self.result(facts.callees.function(id))));
                crossing.extend(function.param_types().map(|(ty, _)| ty).chain([function.result]));
            }
        }
        for (id, global) in
            program.globals.iter().filter(|(_, it)| it.exported || it.linkage != Linkage::Crow)
        {
            edges.push((SHARED, self.globals + id.index() as Node));
            crossing.push(global.ty);
        }
        let has_exports = program.functions.iter().any(|(_, function)| function.exported);
        for (_, def) in program.types.iter() {
            if let TypeKind::Code(signature) = &def.kind
                && (signature.foreign || has_exports)
            {
                crossing.extend(signature.params.iter().map(|&(ty, _)| ty).chain([signature.result]));
            }
        }
        crossing.into_iter().for_each(|ty| self.share_all_of(&program.types, ty, edges));
    }

    /// Of a type that code outside this analysis handles, or points to.
    fn share_all_of(&self, types: &Arena<TypeDef>, ty: Ty, edges: &mut Vec<(Node, Node)>) {
        let ty = if let TypeKind::Pointer(target) = types[ty].kind { target } else { ty };
        if types[ty].owns {
            edges.extend([self.inside(ty), self.pointee(ty)].map(|to| (SHARED, to)));
        }
    }
}

/// Takes the flows of each function, in order.
pub fn drop_needless_tests(program: &mut Program, facts: &Facts, nodes: &Nodes, all: &[Flows]) {
    if all.iter().all(|flows| flows.tests.is_empty()) {
        return;
    }
    let (mut edges, mut starts) = (Vec::new(), vec![0]);
    nodes.link_parts(&program.types, &mut edges);
    nodes.link_outside(program, facts, &mut edges);
    let shifted = |node: Node, start: Node| if node < nodes.locals { node } else { node + start };
    for (index, flows) in all.iter().enumerate() {
        edges.extend(
            flows.edges.iter().map(|&(from, to)| (shifted(from, starts[index]), shifted(to, starts[index]))),
        );
        starts.push(starts[index] + flows.locals);
    }
    let mut is_shared = vec![false; (nodes.locals + starts[all.len()]) as usize];
    is_shared[SHARED as usize] = true;
    propagate(
        &mut is_shared,
        edges.iter().map(|&(from, to)| (from as usize, to as usize, ())),
        |_, (), _| true,
    );
    let functions = Vec::from_iter(program.functions.iter_mut().zip(all).zip(starts));
    let drop_tests = |(): &mut (), (((_, function), flows), start): (((_, &mut Function), &Flows), Node)| {
        let needless = flows.tests.iter().filter(|&&(_, node)| !is_shared[shifted(node, start) as usize]);
        if needless.map(|&(test, _)| drop_test(&mut function.body, test)).count() > 0 {
            let mut block = std::mem::take(&mut function.body.block);
            prune(&function.body, &mut block);
            function.body.block = block;
        }
    };
    parallel::map(functions, || (), drop_tests);
}

fn drop_test(body: &mut Body, test: ExprId) {
    match body[test].kind {
        ExprKind::Unique(_) => body.exprs[test] = body[body.bare(test)],
        ExprKind::Storage(StorageOp::IsUnique, _) => {
            body.set(test, ExprKind::Int(crate::types::Bits::from_int(1)))
        }
        _ => {}
    }
}

/// Removes what is left of the tests that were hoisted out of loops.
fn prune(body: &Body, block: &mut Block) {
    use ExprKind::*;
    let is_idle = |expr: ExprId| {
        !body.any_node(expr, &mut |node| match body[node].kind {
            kind @ (Index { .. } | Binary { .. } | Convert(..)) => kind.check() == Some(Check::Checked),
            kind => {
                !matches!(kind, Local(_) | Global(_) | Field { .. } | Int(_) | Storage(StorageOp::Len, _))
            }
        })
    };
    block.retain_mut(|stmt| {
        stmt.kind.for_each_block_mut(|inner| prune(body, inner));
        match &stmt.kind {
            &StmtKind::Eval(place) => !is_idle(place),
            StmtKind::If { branches, otherwise } => {
                !otherwise.is_empty()
                    || branches.iter().any(|(test, inner)| !inner.is_empty() || !is_idle(*test))
            }
            _ => true,
        }
    });
}
