//! Words the warnings. Which methods do nothing but change `self` is settled only here, so that an edit of one body
//! leaves what was found in the others true.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Write;
use crate::check::flow::methods::Reasons;
use crate::check::flow::mutability::Mutability;
use crate::check::flow::{Program, Unit};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::symbols::{NodeId, SymbolId};
use crate::syntax::ast::ItemKind;
use crate::types::body::{ExprId, ExprKind, FormatTarget, LocalKind, Stmt};
use crate::types::walk::Part;
use crate::types::{Type, Use};

pub(in crate::check::flow) struct Warnings<'a> {
    program: Program<'a>,
    reasons: &'a Reasons,
    only_changes_self: FxHashMap<SymbolId, bool>,
}

impl<'a> Warnings<'a> {
    pub fn new(program: Program<'a>, reasons: &'a Reasons) -> Self {
        Warnings { program, reasons, only_changes_self: FxHashMap::default() }
    }

    /// One for each local.
    pub fn about(&mut self, owner: SymbolId, lost: &[Write]) -> Vec<Diagnostic> {
        let (program, mut reported) = (self.program, FxHashSet::default());
        let Some(unit) = program.unit(owner) else { return Vec::new() };
        let (mutability, mut originals) = (Mutability::new(unit, self.reasons), FxHashMap::default());
        unit.body.scan(|part| {
            if let Part::Stmt(&Stmt::Let(local, value)) = part
                && unit.step(value).is_some()
                && mutability.obstacle(unit, value).is_none()
            {
                originals.insert(local, value);
            }
        });
        let certain = lost
            .iter()
            .filter(|write| write.method.is_none_or(|method| self.only_changes_self(unit, method)));
        let first = certain.filter(|write| reported.insert(write.local));
        first.map(|write| warning(program, unit, write, originals.get(&write.local).copied())).collect()
    }

    fn only_changes_self(&mut self, caller: Unit, method: SymbolId) -> bool {
        /// A method that calls more functions than this is given the benefit of the doubt.
        const MOST_CALLED: usize = 32;
        let program = self.program;
        *self.only_changes_self.entry(method).or_insert_with(|| {
            let mut called = vec![method];
            for at in 0..MOST_CALLED {
                let Some(&function) = called.get(at) else { return true };
                let Some(unit) = program
                    .unit(function)
                    .filter(|unit| !program.is_built_in(function) && !may_reach_outside(*unit))
                else {
                    return false;
                };
                for (_, callee) in unit.body.callees.iter() {
                    if called.len() <= MOST_CALLED
                        && !caller.is_self_contained(callee.symbol)
                        && !called.contains(&callee.symbol)
                    {
                        called.push(callee.symbol);
                    }
                }
            }
            false
        })
    }
}

/// The `original` is the place that the local was copied from, if that could have been named instead.
fn warning(program: Program, unit: Unit, write: &Write, original: Option<ExprId>) -> Diagnostic {
    let (name, local) = (unit.name_of_local(write.local), unit.body[write.local]);
    let warning = Diagnostic::new(Code::LostWrite, format!("`{name}` is changed, but never read afterwards"))
        .label(unit.span(write.place), "this change is lost");
    let before = |span: Span| Span::new(span.start, span.start);
    if local.kind == LocalKind::Param {
        let ty = program.show(local.ty);
        let warning = (warning.label(local.declared, "a copy of the caller's value")).help(format!(
            "to change the caller's, write `{name}: &{ty}` and pass it with `&`; or remove the change"
        ));
        return stated_type(program, unit.owner, local.declared)
            .into_iter()
            .fold(warning, |it, ty| it.fix(before(ty), "&"));
    }
    let is_untyped = |value: Span| {
        local.declared.end <= value.start
            && unit.parsed.sources.text(Span::new(local.declared.end, value.start)).trim() == "="
    };
    match original.map(|value| unit.span(value)) {
        Some(value) if is_untyped(value) => warning
            .label(value, format!("`{name}` is a copy of this"))
            .help(format!(
                "to change the original, write `var {name} = &{}`",
                unit.parsed.sources.text(value)
            ))
            .fix(before(value), "&"),
        _ => warning.help(format!("remove the change, or use `{name}` after it")),
    }
}

/// Where the type is written of the parameter of `function` that is `declared` there.
fn stated_type(Program { checked, parsed }: Program, function: SymbolId, declared: Span) -> Option<Span> {
    let NodeId::Item(item) = checked.nodes[function] else { return None };
    let (ast, &ItemKind::Function(function)) = (parsed.ast(item.file), &parsed[item].kind) else {
        return None;
    };
    Some(ast[ast[function].params.iter().find(|param| ast[param.name].span == declared)?.ty?].span)
}

/// Whether the body itself may do more than change its locals and `self`.
fn may_reach_outside(unit: Unit) -> bool {
    unit.body.summary.uses.iter().any(|(used, _)| matches!(used, Use::ChangeGlobal(..)))
        || unit.body.exprs.iter().any(|(id, expr)| match expr.kind {
            ExprKind::Format(format) => !matches!(unit.body[format].target, FormatTarget::String),
            _ => unit.is_function(id) || matches!(unit.model.types.get(expr.ty), Type::Pointer(_)),
        })
}
