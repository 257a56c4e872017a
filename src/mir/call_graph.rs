//! The call graph of the MIR, for the optimiser and the interfaces.

use super::{Body, ExprId, ExprKind, FunctionId, Program, Ty};
use crate::graph::{Components, Graph};

/// How a body mentions other code.
#[derive(Clone, Copy)]
pub enum Reference {
    Call(Target),
    /// With the type of the address.
    Address(FunctionId, Ty),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    Function(FunctionId),
    /// Any function whose address has this type.
    Code(Ty),
}

/// It has a node for each type, and then one for each function.
pub struct CallGraph {
    /// From each function to what it calls or hands to C, and from a `Code` type to each function that it may be.
    pub calls: Graph,
    pub components: Components<u32>,
    /// Each function whose address is taken, with the type of that address.
    pub addresses: Vec<(FunctionId, Ty)>,
    types: usize,
}

impl CallGraph {
    /// `references` has each with the function that makes it.
    pub fn new(program: &Program, references: impl Iterator<Item = (FunctionId, Reference)>) -> CallGraph {
        let types = program.types.len();
        let edge = |from: Target, to: Target| (from.node(types), to.node(types) as u32);
        let (mut calls, mut addresses) = (Vec::new(), Vec::new());
        references.for_each(|(caller, reference)| match reference {
            Reference::Call(target) => calls.push(edge(Target::Function(caller), target)),
            Reference::Address(function, ty) => {
                addresses.push((function, ty));
                if program.signature(ty).foreign {
                    calls.push(edge(Target::Function(caller), Target::Function(function)));
                }
            }
        });
        addresses.extend(program.addresses_in_globals());
        calls.extend(
            addresses.iter().map(|&(function, ty)| edge(Target::Code(ty), Target::Function(function))),
        );
        let nodes = types + program.functions.len();
        let calls = Graph::new(nodes, calls.iter().copied());
        CallGraph { components: calls.components(types..nodes), calls, addresses, types }
    }

    /// From the bodies as they are now.
    pub fn of_bodies(program: &Program) -> CallGraph {
        let references = program.functions.iter().flat_map(|(id, function)| {
            let body = &function.body;
            let calls = body.exprs.iter().filter_map(|(expr, _)| Some(Reference::Call(body.call(expr)?.0)));
            let addresses = body.addresses().map(|(function, ty)| Reference::Address(function, ty));
            calls.chain(addresses).map(move |reference| (id, reference))
        });
        CallGraph::new(program, references)
    }

    pub fn callees(&self, caller: Target) -> impl Iterator<Item = Target> + Clone {
        self.calls.of(caller.node(self.types)).iter().map(|&node| match self.function(node) {
            Some(id) => Target::Function(id),
            None => Target::Code(Ty::new(node as usize)),
        })
    }

    pub fn function(&self, node: u32) -> Option<FunctionId> {
        (node as usize).checked_sub(self.types).map(FunctionId::new)
    }
}

impl Target {
    /// Its node, in a program with so many types.
    #[inline]
    pub fn node(self, types: usize) -> usize {
        match self {
            Target::Code(ty) => ty.index(),
            Target::Function(id) => types + id.index(),
        }
    }
}

impl Body {
    /// What is called and the arguments, if this is a call.
    #[inline]
    pub fn call(&self, expr: ExprId) -> Option<(Target, &[ExprId])> {
        match self[expr].kind {
            ExprKind::Call { callee, args } => Some((Target::Function(callee), &self[args])),
            ExprKind::CallCode { code, args } => Some((Target::Code(self[code].ty), &self[args])),
            _ => None,
        }
    }
}
