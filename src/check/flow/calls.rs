//! The graph of what may call or use what, once generics are expanded. Edges are worked out only when asked for.
//!
//! A call of a function value, or through a proto, leads to one node that stands for all its targets, which keeps
//! the graph as small as the program.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Program;
use super::summary::defaults;
use crate::graph;
use crate::source::{Few, Span};
use crate::symbols::SymbolId;
use crate::types::body::ExprId;
use crate::types::walk::Part;
use crate::types::{Bound, Instance, SymbolKind, Type, TypeId, Types, Use};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// A body. A generic one without type arguments stands for what holds for all of them.
    Code(Instance),
    /// With its position among the uses of the body.
    Literal(Instance, u32),
    /// Every function value of this type.
    Values(TypeId),
    /// This method of every type that is converted to the proto.
    Dispatch(TypeId, SymbolId),
    Print(TypeId),
    Compare(TypeId, Bound),
    Drop(TypeId),
    /// The defaults in this type's zero value.
    Zero(TypeId),
    /// A use of a global or constant.
    Global(SymbolId),
    Change(SymbolId),
}

impl Node {
    pub fn code(symbol: SymbolId) -> Node {
        Node::Code(Instance { symbol, args: Types::NONE })
    }
}

/// Leads to a node, from the expression that is the reason, if there is one.
type Edge = (Node, Option<ExprId>);

pub(super) struct Calls<'a> {
    pub program: Program<'a>,
    /// Of the generic bodies.
    pub instances: Vec<Instance>,
    pub values: FxHashMap<TypeId, Vec<Node>>,
    /// The types that are converted to each proto.
    pub converted: FxHashMap<TypeId, Vec<TypeId>>,
    /// The resources that each body may drop.
    drops: FxHashMap<Instance, Vec<(Use, ExprId)>>,
    /// Those of them that do not last to its end, as a parameter does.
    pub dropped_values: FxHashSet<(Instance, ExprId)>,
    known: RefCell<FxHashMap<Node, Rc<[Edge]>>>,
}

impl<'a> Calls<'a> {
    pub fn new(program: Program<'a>) -> Self {
        let (instances, values, converted, drops, dropped_values, known) = Default::default();
        Calls { program, instances, values, converted, drops, dropped_values, known }
    }

    pub fn add_drops(&mut self, code: Instance, drops: impl Iterator<Item = (TypeId, ExprId)>) {
        self.drops.insert(code, drops.map(|(ty, expr)| (Use::Drop(ty), expr)).collect());
    }

    pub fn shortest_path(
        &self,
        starts: impl IntoIterator<Item = Node>,
        is_goal: impl Fn(Node) -> bool,
    ) -> Option<Vec<Node>> {
        graph::shortest_path(starts, |node| self.successors(node), is_goal)
    }

    fn edges(&self, node: Node) -> Rc<[Edge]> {
        Rc::clone(self.known.borrow_mut().entry(node).or_insert_with(|| self.find_edges(node).into()))
    }

    pub fn successors(&self, node: Node) -> Vec<Node> {
        self.edges(node).iter().map(|&(next, _)| next).collect()
    }

    /// Each node of `path` but the first, with the place that leads to it from the one before.
    pub fn along(&self, path: &[Node]) -> Vec<(Node, Span)> {
        let reason = |from, to| {
            let (Node::Code(code) | Node::Literal(code, _)) = from else { return None };
            let expr = self.edges(from).iter().find(|edge| edge.0 == to)?.1?;
            Some(self.program.unit(code.symbol)?.span(expr))
        };
        path.windows(2).map(|pair| (pair[1], reason(pair[0], pair[1]).unwrap_or_default())).collect()
    }

    /// What a body or a function literal uses, itself or in a literal inside it.
    pub fn uses(&self, node: Node) -> &'a [(Use, ExprId)] {
        let (Node::Code(code) | Node::Literal(code, _)) = node else { return &[] };
        let uses = self.program.summary(code.symbol).map_or(&[][..], |summary| &summary.uses);
        match node {
            Node::Literal(_, at) if let Use::Literal(_, count) = uses[at as usize].0 => {
                &uses[at as usize + 1..][..count as usize]
            }
            _ => uses,
        }
    }

    /// Those of the drops of `code` that belong to `node`, which is that body or a literal in it.
    fn drops_in(&self, code: Instance, node: Node) -> Vec<(Use, ExprId)> {
        let mut drops = self.drops.get(&code).cloned().unwrap_or_default();
        if let Node::Literal(_, at) = node
            && let Some(unit) = self.program.unit(code.symbol).filter(|_| !drops.is_empty())
        {
            let mut inside = FxHashSet::default();
            unit.body.walk_expr(unit.body.summary.uses[at as usize].1, &mut |part| {
                inside.extend(if let Part::Expr(expr) = part { Some(expr) } else { None });
                true
            });
            drops.retain(|(_, expr)| inside.contains(expr));
        }
        drops
    }

    fn find_edges(&self, node: Node) -> Vec<Edge> {
        let model = self.program.model();
        let converted = |proto| self.converted.get(&proto).into_iter().flatten();
        let nodes = match node {
            Node::Code(code) | Node::Literal(code, _) => {
                let args = model.types.list(code.args);
                let edges = |&(used, expr): &(Use, ExprId)| {
                    self.targets(used, args).into_iter().map(move |it| (it, Some(expr)))
                };
                return self.uses(node).iter().chain(&self.drops_in(code, node)).flat_map(edges).collect();
            }
            Node::Values(ty) => self.values.get(&ty).cloned().unwrap_or_default(),
            Node::Dispatch(proto, requirement) => converted(proto)
                .filter_map(|&ty| self.callee(model.implementation(ty, requirement)?, &[]))
                .collect(),
            Node::Print(ty) if let Type::Proto(..) = model.types.get(ty) => {
                converted(ty).filter_map(|&held| self.on_parts(Node::Print, held)).collect()
            }
            Node::Print(ty) => self.printed_through(ty),
            Node::Compare(ty, bound) => self.compared_through(ty, bound),
            Node::Drop(ty) => {
                let own = model.drop_method(ty).and_then(|method| self.callee(method, &[]));
                let parts = model.contents(ty).into_iter().filter(|&part| model.is_resource(part));
                own.into_iter().chain(parts.map(Node::Drop)).collect()
            }
            Node::Zero(ty) => {
                defaults(model, ty, &[]).into_iter().flat_map(|used| self.targets(used, &[])).collect()
            }
            Node::Global(_) | Node::Change(_) => Vec::new(),
        };
        nodes.into_iter().map(|next| (next, None)).collect()
    }

    /// Where a use leads, from a body with these type arguments.
    pub fn targets(&self, used: Use, args: &[TypeId]) -> Few<Node> {
        let model = self.program.model();
        let given = |ty| model.types.substitute(ty, args);
        Few::from_iter(match used {
            Use::Call(callee) | Use::Value(callee, _) => self.callee(callee, args),
            Use::CallValue(ty) => Some(Node::Values(given(ty))),
            Use::Print(ty) => self.on_parts(Node::Print, given(ty)),
            Use::Compare(ty, bound) => self.on_parts(|ty| Node::Compare(ty, bound), given(ty)),
            Use::Entry(map) if let Type::Struct(_, args) = model.types.get(given(map)) => {
                let hooks = [model.library.map_find, model.library.map_add];
                let hooks = hooks.map(|symbol| self.callee(Instance { symbol, args }, &[]));
                // A key that is missing is shown in the panic.
                return hooks
                    .into_iter()
                    .chain([self.on_parts(Node::Print, model.types.list(args)[0])])
                    .flatten()
                    .collect();
            }
            Use::Drop(ty) => model.is_resource(given(ty)).then(|| Node::Drop(given(ty))),
            Use::Global(global) => Some(Node::Global(global)),
            Use::Default(field) => Some(Node::code(field)),
            Use::Zero(ty) => Some(Node::Zero(ty)),
            Use::ChangeGlobal(global, method) => {
                method.is_none_or(|it| model.symbols[it].mutable).then_some(Node::Change(global))
            }
            Use::Entry(_) | Use::Output | Use::Literal(..) | Use::Convert(..) => None,
            Use::ChangeSelf(_) | Use::ChangePointee(_) | Use::ChangeImported | Use::ImportedPointer => None,
        })
    }

    /// Where a call of `callee` leads, from a body with these type arguments.
    pub fn callee(&self, callee: Instance, args: &[TypeId]) -> Option<Node> {
        let model = self.program.model();
        let called = model.instantiate(callee, args)?;
        let given = model.types.list(called.args);
        if self.program.summary(called.symbol).is_some() {
            let is_concrete = given.iter().all(|&ty| model.types.is_concrete(ty));
            return Some(if is_concrete { Node::Code(called) } else { Node::code(called.symbol) });
        }
        let proto = *given.last().filter(|&&ty| matches!(model.types.get(ty), Type::Proto(..)))?;
        (model.symbols[called.symbol].kind == SymbolKind::Requirement)
            .then_some(Node::Dispatch(proto, called.symbol))
    }

    /// The node for printing or comparing a `ty`, unless that plainly calls nothing.
    pub fn on_parts(&self, node: impl FnOnce(TypeId) -> Node, ty: TypeId) -> Option<Node> {
        use Type::*;
        let types = &self.program.model().types;
        let has_parts =
            matches!(types.get(ty), List(_) | Array(..) | Struct(..) | Enum(..) | Tuple(_) | Proto(..));
        (has_parts && types.is_concrete(ty)).then(|| node(ty))
    }

    /// The `to_str` of `ty`, or else the printing of what it holds.
    pub fn printed_through(&self, ty: TypeId) -> Vec<Node> {
        let model = self.program.model();
        match model.printer(ty) {
            Some(_) if let Some((items, list)) = model.printed_items(ty) => {
                self.callee(items, &[]).into_iter().chain([Node::Print(list)]).collect()
            }
            Some(printer) => self.callee(printer, &[]).into_iter().collect(),
            None => {
                model.contents(ty).into_iter().filter_map(|part| self.on_parts(Node::Print, part)).collect()
            }
        }
    }

    pub fn compared_through(&self, ty: TypeId, bound: Bound) -> Vec<Node> {
        let model = self.program.model();
        let (method, parts) = match (model.types.get(ty), model.stand_in(ty)) {
            _ if let Some(own) = model.own_comparison(ty, bound) => (Some(own), Few::new()),
            (_, Some((method, result))) => (Some(method), Few::from_elem(result, 1)),
            (Type::Struct(symbol, args), _) if symbol == model.library.map => {
                (Some(Instance { symbol: model.library.map_equals, args }), Few::new())
            }
            _ => (None, model.contents(ty)),
        };
        let mut nodes = Vec::from_iter(method.and_then(|method| self.callee(method, &[])));
        for part in parts {
            nodes.extend(self.on_parts(|ty| Node::Compare(ty, bound), part));
            // Parts that are `==` are skipped.
            if bound == Bound::Ord && model.has_own_comparison(part) {
                nodes.extend(self.on_parts(|ty| Node::Compare(ty, Bound::Eq), part));
            }
        }
        nodes
    }
}
