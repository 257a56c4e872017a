//! Makes the [`Summary`] of a body, while that is still in the processor's cache.

use rustc_hash::FxHashSet;

use super::Unit;
use super::changes::ChangeKind;
use crate::symbols::SymbolId;
use crate::syntax::Parsed;
use crate::types::body::{Body, Conversion, ExprId, ExprKind, FormatTarget, LocalKind, Piece};
use crate::types::imported::Role;
use crate::types::walk::Part;
use crate::types::{
    Bound, Detail, ErrorConversion, Intrinsic, Model, Summary, SymbolKind, Type, TypeId, Use,
};

pub(in crate::check) fn summarise(parsed: &Parsed, model: &Model, owner: SymbolId, body: &Body) -> Summary {
    let unit = Unit { parsed, model, owner, body };
    let (mut types, mut seen) = (Vec::new(), FxHashSet::default());
    for (id, expr) in body.exprs.iter() {
        let mut add = |ty| {
            if !Type::is_primitive(ty) && seen.insert(ty) {
                types.push((ty, id));
            }
        };
        add(expr.ty);
        // No expression need have the type that is given to `size_of`.
        if let ExprKind::Call { callee, .. } = expr.kind {
            model.types.list(body[callee].args).iter().copied().for_each(add);
        }
    }
    let mut uses = Vec::new();
    unit.body.walk_block(&body.block, &mut |part| unit.add_uses(part, false, &mut uses));
    Summary { types: types.into(), uses: uses.into(), three_way: body.summary.three_way }
}

impl<'a> Unit<'a> {
    /// Returns whether the parts inside `part` have yet to be added.
    #[inline]
    fn add_uses(self, part: Part<'a>, in_literal: bool, uses: &mut Vec<(Use, ExprId)>) -> bool {
        if let Part::Expr(expr) = part {
            match self.body[expr].kind {
                ExprKind::Local(_) | ExprKind::Int(_) => return false,
                ExprKind::Field { .. } => return true,
                ExprKind::Binary(op, ..) if !op.is_comparison() => return true,
                _ => {}
            }
        }
        self.add_any_uses(part, in_literal, uses)
    }

    fn add_any_uses(self, part: Part<'a>, in_literal: bool, uses: &mut Vec<(Use, ExprId)>) -> bool {
        if let Some(change) = self.possible_change(part) {
            let method = if let ChangeKind::Method(method) = change.how { Some(method) } else { None };
            match self.whole(change.place).map(|whole| self.body[whole].kind) {
                None if !matches!(change.how, ChangeKind::PointedTo | ChangeKind::Ptr) => {
                    uses.push((Use::ChangePointee(method), change.place))
                }
                Some(ExprKind::Global(global)) => {
                    uses.push((Use::ChangeGlobal(global, method), change.place))
                }
                // A function literal has only a copy of `self`.
                Some(ExprKind::Local(local))
                    if self.body[local].kind == LocalKind::Receiver && !in_literal =>
                {
                    uses.push((Use::ChangeSelf(method), change.place));
                }
                _ => {}
            }
        }
        let Part::Expr(expr) = part else { return true };
        let ExprKind::Closure(literal) = self.body[expr].kind else {
            self.uses_of(expr, &mut |used| uses.push((used, expr)));
            return true;
        };
        let at = uses.len();
        uses.push((Use::Literal(self.body[expr].ty, 0), expr));
        let mut add: &mut dyn FnMut(Part<'a>) -> bool = &mut |part| self.add_uses(part, true, uses);
        self.body.walk_block(&self.body[literal].body, &mut add);
        uses[at].0 = Use::Literal(self.body[expr].ty, (uses.len() - at - 1) as u32);
        false
    }

    /// What `expr` itself uses, unless it is a function literal.
    pub(super) fn uses_of(self, expr: ExprId, found: &mut impl FnMut(Use)) {
        let (body, ty) = (self.body, self.body[expr].ty);
        let has_parts = |&ty: &TypeId| !Type::is_primitive(ty);
        // Defaults are constant, so they matter only to the order of what else is constant.
        let is_constant =
            || matches!(self.model.symbols[self.owner].kind, SymbolKind::Constant | SymbolKind::Field);
        match body[expr].kind {
            ExprKind::Call { callee, .. } => match self.model.signature(body[callee].symbol).intrinsic {
                None => found(Use::Call(body[callee])),
                Some(intrinsic @ (Intrinsic::HashOf | Intrinsic::SortsBefore)) => {
                    let bound = if intrinsic == Intrinsic::HashOf { Bound::Hash } else { Bound::Ord };
                    found(Use::Compare(self.model.types.list(body[callee].args)[0], bound))
                }
                Some(_) => {}
            },
            ExprKind::Cpp { code, args } => {
                if body[code].changes_global {
                    found(Use::ChangeImported);
                } else if body[code].is_global_pointer {
                    found(Use::ImportedPointer);
                }
                for (form, &arg) in body[code].forms.iter().zip(&body[args]) {
                    match &form.role {
                        Role::Callable => found(Use::CallValue(body[arg].ty)),
                        Role::Implementation(methods) => {
                            methods.iter().for_each(|&method| found(Use::Call(method)))
                        }
                        _ => {}
                    }
                }
            }
            ExprKind::Callback(function) => found(Use::Call(function)),
            ExprKind::Function(function) => found(Use::Value(function, ty)),
            // The uses of that literal are among those of the caller, and other values of its type never get here.
            ExprKind::CallValue { .. } if self.model.library.run_rounds == Some(self.owner) => {}
            ExprKind::CallValue { function, .. } => found(Use::CallValue(body[function].ty)),
            ExprKind::Entry { map, .. } => found(Use::Entry(body[map].ty)),
            ExprKind::Global(global) => found(Use::Global(global)),
            ExprKind::Convert(Conversion::ToProto, value) => found(Use::Convert(body[value].ty, ty)),
            ExprKind::Binary(op, left, _) if op.is_comparison() && has_parts(&body[left].ty) => {
                found(Use::Compare(body[left].ty, Bound::for_comparison(op)));
            }
            ExprKind::Map(_) => found(Use::Entry(ty)),
            ExprKind::Try { operand, into }
                if let Some(args) = self.model.args_of(body[operand].ty, self.model.library.result) =>
            {
                match self.model.error_conversion(args[1], into) {
                    Some(ErrorConversion::Text) => found(Use::Print(args[1])),
                    Some(ErrorConversion::Proto) => found(Use::Convert(args[1], into)),
                    _ => {}
                }
            }
            ExprKind::Format(format) => {
                if let FormatTarget::Output | FormatTarget::Errors = body[format].target {
                    found(Use::Output);
                }
                let values = body[format].pieces.iter().filter_map(|piece| match *piece {
                    Piece::Value(index, _) => body[format].values.get(index),
                    Piece::Text(_) => None,
                });
                values.map(|&value| body[value].ty).filter(has_parts).map(Use::Print).for_each(found);
            }
            ExprKind::Zero if is_constant() => found(Use::Zero(ty)),
            ExprKind::Struct(given) if is_constant() => {
                defaults(self.model, ty, &body[given]).into_iter().for_each(found)
            }
            _ => {}
        }
    }
}

/// What gives their values to the parts of a `ty`, other than the fields that are `given`.
pub(super) fn defaults(model: &Model, ty: TypeId, given: &[(u32, ExprId)]) -> Vec<Use> {
    match model.types.get(ty) {
        Type::Array(element, 1..) => vec![Use::Zero(element)],
        Type::Tuple(parts) if given.is_empty() => {
            model.types.list(parts).iter().map(|&part| Use::Zero(part)).collect()
        }
        Type::Struct(symbol, args) => {
            let default = |(&field, ty): (&SymbolId, TypeId)| match model.symbols[field].detail {
                Detail::Field { has_default: true, .. } => Some(Use::Default(field)),
                _ => Some(Use::Zero(if model.types.is_concrete(ty) { ty } else { model.symbols[field].ty })),
            };
            let mut parts = Vec::from_iter(
                model.decl(symbol).members.iter().zip(model.fields(symbol, args)).map(default),
            );
            given.iter().for_each(|&(index, _)| parts[index as usize] = None);
            parts.into_iter().flatten().collect()
        }
        _ => Vec::new(),
    }
}
