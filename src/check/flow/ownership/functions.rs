//! The functions that must borrow, because their callers cannot know better; and the places where no resource may be.

use super::errors::{self, Indirect};
use super::{Code, Known};
use crate::check::errors::resource_as_key;
use crate::check::flow::Program;
use crate::check::flow::calls::{Calls, Node};
use crate::diagnostic::Diagnostic;
use crate::source::Few;
use crate::types::body::{Conversion, ExprId, ExprKind, Stmt};
use crate::types::imported::Role;
use crate::types::{Bound, Instance, SymbolKind, Type};

pub(super) fn check(program: Program, code: Code, known: &Known, found: &mut Vec<Diagnostic>) {
    let (model, body) = (code.unit.model, code.unit.body);
    let mut check = |function: Option<Instance>, how: Indirect, at: ExprId| {
        let Some(function) = function else { return };
        if model.is_drop(function) {
            found.push(errors::drop_named(code, at));
        } else if how != Indirect::No {
            found.extend(errors::must_borrow(program, known, function, how, code.unit.span(at)));
        }
    };
    for (id, expr) in body.exprs.iter() {
        match expr.kind {
            ExprKind::Call { callee, .. } => {
                let is_required = model.symbols[body[callee].symbol].kind == SymbolKind::Requirement;
                check(
                    code.callee(body[callee]),
                    if is_required { Indirect::Proto } else { Indirect::No },
                    id,
                );
                methods_for_bounds(code, body[callee])
                    .into_iter()
                    .for_each(|it| check(Some(it), Indirect::Proto, id))
            }
            ExprKind::Cpp { code: used, .. } => {
                for form in &body[used].forms {
                    let Role::Implementation(methods) = &form.role else { continue };
                    methods.iter().for_each(|&method| check(code.callee(method), Indirect::Value, id));
                }
            }
            ExprKind::Function(function) => check(code.callee(function), Indirect::Value, id),
            ExprKind::Convert(Conversion::ToProto, value) => {
                for &requirement in model.requirements(code.type_of(id)) {
                    check(model.implementation(code.type_of(value), requirement), Indirect::Proto, value);
                }
            }
            _ => {}
        }
    }
    check_owner(program, code, known, found);
    // A key that is written out has been refused where it stands.
    for &(ty, expr) in body.summary.types.iter().filter(|&&(ty, _)| model.unfit_key(ty).is_none()) {
        let key = model.unfit_key(code.given(ty));
        found.extend(key.map(|key| resource_as_key(code.unit.span(expr), &program.show(key))));
    }
}

/// The methods by which the type arguments of `callee` meet its bounds, whether or not it calls them.
fn methods_for_bounds(code: Code, callee: Instance) -> Few<Instance> {
    let model = code.unit.model;
    let generics = model.signature(callee.symbol).generics.iter().zip(model.types.list(callee.args));
    let methods = generics.flat_map(|(&param, &arg)| {
        let required = model.protos_of(param).flat_map(|proto| model.requirements(proto));
        required.filter_map(move |&requirement| model.implementation(code.given(arg), requirement))
    });
    methods.filter(|method| model.symbols[method.symbol].kind == SymbolKind::Method).collect()
}

fn check_owner(program: Program, code: Code, known: &Known, found: &mut Vec<Diagnostic>) {
    let (model, owner) = (code.unit.model, code.unit.owner);
    match (model.symbols[owner].kind, &code.unit.body.block[..]) {
        (SymbolKind::Constant | SymbolKind::Field, &[Stmt::Return(Some(value))])
            if code.is_resource(value) =>
        {
            found.push(errors::constant_resource(code, value))
        }
        (SymbolKind::Method, _) => {
            let (signature, name) = (model.signature(owner), model.symbols.tree[owner].name);
            let hash = signature.receiver.and_then(|receiver| model.own_comparison(receiver, Bound::Hash));
            let is_printer = Some(name) == model.library.to_str && signature.result == Type::STR;
            let how = match () {
                _ if model.is_drop(code.instance) => Indirect::Drop,
                _ if signature.operator.is_some()
                    || is_printer
                    || hash.is_some_and(|it| it.symbol == owner) =>
                {
                    Indirect::Implicit
                }
                _ => return,
            };
            found.extend(errors::must_borrow(
                program,
                known,
                code.instance,
                how,
                model.symbols.tree[owner].span,
            ));
        }
        _ => {}
    }
}

/// The globals that hold resources are dropped one after another, so no `drop` among them may count on any.
pub(super) fn check_globals(calls: &Calls, found: &mut Vec<Diagnostic>) {
    let model = calls.program.model();
    let holds_resource = |symbol| {
        model.symbols[symbol].kind == SymbolKind::Global && model.is_resource(model.symbols[symbol].ty)
    };
    let globals = Vec::from_iter(model.symbols.register.iter().filter(|&(symbol, _)| holds_resource(symbol)));
    let types = globals.iter().map(|(_, data)| Node::Drop(data.ty));
    let way =
        calls.shortest_path(types, |node| matches!(node, Node::Global(global) if holds_resource(global)));
    if let Some(way) = way
        && let Some(&(global, _)) = globals.iter().find(|(_, data)| way[0] == Node::Drop(data.ty))
    {
        found.push(errors::drop_uses_global(calls, global, &way));
    }
}
