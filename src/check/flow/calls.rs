//! The graph of what may call or use what, once generics are expanded. Edges are worked out only when asked for.
//!
//! A call of a function value, or through a proto, leads to one node that stands for all its targets, which keeps
//! the graph as small as the program.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::walk::Part;
use super::{Program, Unit};
use crate::source::{Few, Id, Span};
use crate::symbols::SymbolId;
use crate::types::body::{Closure, ExprId, ExprKind, Piece, Stmt};
use crate::types::{Detail, Instance, SymbolKind, Type, TypeId, TypeList, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// A body. A generic one without type arguments stands for what is so whatever they are.
    Code(Instance),
    Literal(Instance, Id<Closure>),
    /// Every function value of this type.
    Values(TypeId),
    /// This method of every type that is converted to the proto.
    Dispatch(SymbolId, SymbolId),
    Print(TypeId),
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

/// Leads to a node, from the place in the source that is the reason, if there is one.
pub(super) type Edge = (Node, Span);

pub(super) struct Calls<'a> {
    pub program: Program<'a>,
    /// The type arguments that each generic body is used with.
    pub instances: FxHashMap<SymbolId, Few<TypeList>>,
    pub values: FxHashMap<TypeId, Vec<Node>>,
    /// The types that are converted to each proto.
    pub converted: FxHashMap<SymbolId, Vec<TypeId>>,
    known: RefCell<FxHashMap<Node, Rc<[Edge]>>>,
}

impl<'a> Calls<'a> {
    pub fn new(program: Program<'a>) -> Self {
        let (instances, values, converted, known) = Default::default();
        Calls { program, instances, values, converted, known }
    }

    pub fn edges(&self, node: Node) -> Rc<[Edge]> {
        Rc::clone(self.known.borrow_mut().entry(node).or_insert_with(|| self.find_edges(node).into()))
    }

    pub fn successors(&self, node: Node) -> Vec<Node> {
        self.edges(node).iter().map(|&(next, _)| next).collect()
    }

    /// Each node of `path` but the first, with the place that leads to it from the one before.
    pub fn along(&self, path: &[Node]) -> Vec<Edge> {
        let edge =
            |from, to| self.edges(from).iter().find(|edge| edge.0 == to).map_or(Span::NONE, |edge| edge.1);
        path.windows(2).map(|pair| (pair[1], edge(pair[0], pair[1]))).collect()
    }

    fn find_edges(&self, node: Node) -> Vec<Edge> {
        let model = self.program.model();
        let converted = |proto| self.converted.get(&proto).into_iter().flatten();
        let nodes = match node {
            Node::Code(instance) | Node::Literal(instance, _) => {
                let Some(unit) = self.program.unit(instance.symbol) else { return Vec::new() };
                let block =
                    if let Node::Literal(_, id) = node { &unit.body[id].body } else { &unit.body.block };
                return self.edges_of_code(unit, block, &model.types.list(instance.args));
            }
            Node::Values(ty) => self.values.get(&ty).cloned().unwrap_or_default(),
            Node::Dispatch(proto, requirement) => converted(proto)
                .filter_map(|&ty| self.callee(model.implementation(ty, requirement)?, &[]))
                .collect(),
            Node::Print(ty) => match model.types.get(ty) {
                Type::Proto(proto) => converted(proto).filter_map(|&held| self.print(held)).collect(),
                _ => self.printed_through(ty),
            },
            Node::Zero(ty) => self.defaults(ty, &[]),
            Node::Global(_) | Node::Change(_) => Vec::new(),
        };
        nodes.into_iter().map(|next| (next, Span::NONE)).collect()
    }

    fn edges_of_code(&self, unit: Unit<'a>, block: &'a [Stmt], args: &[TypeId]) -> Vec<Edge> {
        // Defaults are constant, so they matter only to the order of what else is constant.
        let is_constant =
            matches!(unit.model.symbols[unit.owner].kind, SymbolKind::Constant | SymbolKind::Field);
        let mut edges = Vec::new();
        unit.walk_block(block, &mut |part| {
            if let Some(change) = unit.change(part) {
                edges.extend(
                    unit.global_around(change.place).map(|g| (Node::Change(g), unit.span(change.place))),
                );
            }
            let Part::Expr(id) = part else { return true };
            let expr = &unit.body[id];
            let mut add = |node| edges.push((node, expr.span));
            match expr.kind {
                ExprKind::Global(global) => add(Node::Global(global)),
                ExprKind::Zero if is_constant => add(Node::Zero(expr.ty)),
                ExprKind::Struct(given) if is_constant => {
                    self.defaults(expr.ty, &unit.body[given]).into_iter().for_each(add);
                }
                _ => self.targets(unit, id, args, add),
            }
            true
        });
        edges
    }

    /// What `expr` itself may call, in the instance of `unit` that has these type arguments.
    #[inline]
    pub fn targets(&self, unit: Unit, expr: ExprId, args: &[TypeId], mut found: impl FnMut(Node)) {
        let (model, body) = (unit.model, unit.body);
        let type_of = |expr: ExprId| model.types.substitute(body[expr].ty, args);
        match body[expr].kind {
            ExprKind::Call { callee, .. } => self.callee(body[callee], args).into_iter().for_each(found),
            ExprKind::Function(callee) | ExprKind::Callback(callee) => {
                self.callee(callee, args).into_iter().for_each(found);
            }
            ExprKind::CallValue { function, .. } => found(Node::Values(type_of(function))),
            ExprKind::Format(format) => {
                for piece in &body[format].pieces {
                    if let &Piece::Value(index, _) = piece
                        && let Some(node) =
                            body[format].values.get(index).and_then(|&value| self.print(type_of(value)))
                    {
                        found(node);
                    }
                }
            }
            ExprKind::Entry { map, key } => {
                if let Type::Struct(_, map_args) = model.types.get(type_of(map)) {
                    let hooks = [model.library.map_find, model.library.map_add];
                    let hooks = hooks.map(|symbol| self.callee(Instance { symbol, args: map_args }, &[]));
                    // A key that is missing is shown in the panic.
                    hooks.into_iter().chain([self.print(type_of(key))]).flatten().for_each(found);
                }
            }
            _ => {}
        }
    }

    /// Where a call of `callee` leads, from a body with these type arguments.
    #[inline]
    pub fn callee(&self, callee: Instance, args: &[TypeId]) -> Option<Node> {
        let model = self.program.model();
        let is_requirement = model.symbols[callee.symbol].kind == SymbolKind::Requirement;
        if !is_requirement && self.program.unit(callee.symbol).is_none() {
            return None;
        }
        if callee.args == Types::NONE {
            return Some(Node::Code(callee));
        }
        let callee = Instance { args: model.types.substitute_list(callee.args, args), ..callee };
        let given = model.types.list(callee.args);
        if !given.iter().all(|&ty| self.is_concrete(ty)) {
            return Some(Node::code(callee.symbol));
        }
        if !is_requirement {
            return Some(Node::Code(callee));
        }
        let method = model.implementation(given[0], callee.symbol)?;
        match model.types.get(given[0]) {
            Type::Proto(proto) => Some(Node::Dispatch(proto, method.symbol)),
            _ => self.callee(method, &[]),
        }
    }

    pub fn is_concrete(&self, ty: TypeId) -> bool {
        let types = &self.program.model().types;
        !types.has_param(ty) && !types.has_error(ty) && !types.has_unknown(ty)
    }

    /// The node for printing a `ty`, unless that plainly calls nothing.
    pub fn print(&self, ty: TypeId) -> Option<Node> {
        use Type::*;
        let has_parts = matches!(
            self.program.model().types.get(ty),
            List(_) | Array(..) | Struct(..) | Enum(..) | Proto(_)
        );
        (has_parts && self.is_concrete(ty)).then_some(Node::Print(ty))
    }

    /// The `to_str` of `ty`, or else the printing of what it holds.
    pub fn printed_through(&self, ty: TypeId) -> Vec<Node> {
        let model = self.program.model();
        match model.printer(ty) {
            Some(printer) => self.callee(printer, &[]).into_iter().collect(),
            None => model.contents(ty).into_iter().filter_map(|part| self.print(part)).collect(),
        }
    }

    /// What gives their values to the parts of a `ty`, other than the fields that are `given`.
    fn defaults(&self, ty: TypeId, given: &[(u32, ExprId)]) -> Vec<Node> {
        let model = self.program.model();
        match model.types.get(ty) {
            Type::Array(element, 1..) => vec![Node::Zero(element)],
            Type::Struct(symbol, args) => {
                let default = |(&field, ty): (&SymbolId, TypeId)| match model.symbols[field].detail {
                    Detail::Field { has_default: true, .. } => Some(Node::code(field)),
                    _ => Some(Node::Zero(if self.is_concrete(ty) { ty } else { model.symbols[field].ty })),
                };
                let mut parts: Vec<_> =
                    model.decl(symbol).members.iter().zip(model.fields(symbol, args)).map(default).collect();
                given.iter().for_each(|&(index, _)| parts[index as usize] = None);
                parts.into_iter().flatten().collect()
            }
            _ => Vec::new(),
        }
    }
}
