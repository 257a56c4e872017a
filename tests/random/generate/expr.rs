//! Expressions of a given type. `depth` is how much deeper they may nest.

use super::Generator;
use crate::tree::*;
use crate::types::Type;

pub const COMPARISONS: &[&str] = &["==", "!=", "<", "<=", ">", ">="];

/// crowc works such an expression out itself, and refuses it if it would panic.
pub fn is_constant(expr: &Expr) -> bool {
    !expr.any(&|kind| matches!(kind, Kind::Variable(_) | Kind::Call(_) | Kind::Format(_) | Kind::Choice(_)))
}

impl Generator {
    /// For where the context gives the type.
    pub(super) fn wanted(&mut self, ty: &Type, depth: usize) -> Expr {
        self.one_of(&[
            (8, &|it| Some(it.typed(ty, depth))),
            (1, &|it| it.choice(ty, depth.checked_sub(1)?, Self::wanted)),
            (3, &|it| match depth {
                0 => Some(it.constant(ty)),
                _ => Some(it.literal(ty, depth, &|it, part| it.wanted(part, depth - 1))),
            }),
            (1, &|it| {
                let source = match ty {
                    Type::Int(_) => it.any_int(),
                    Type::F64 => Type::F32,
                    Type::List(element) => it
                        .palette
                        .iter()
                        .find(|it| matches!(it, Type::Array(own, _) if own == element))?
                        .clone(),
                    _ => return None,
                };
                Some(it.varying(&source, depth).converted(ty))
            }),
        ])
    }

    /// It has the type whatever its context, and is not a constant.
    pub(super) fn varying(&mut self, ty: &Type, depth: usize) -> Expr {
        let expr = self.typed(ty, depth);
        if !is_constant(&expr) {
            return expr;
        }
        let is_number = ty.int().is_some() || ty.is_float();
        let other = is_number.then(|| self.readable(0, |it| it.int().is_some())).flatten();
        other.filter(|_| self.chance(70)).map_or_else(|| expr.through("same"), |other| other.cast(ty))
    }

    /// It has the type whatever its context.
    pub(super) fn typed(&mut self, ty: &Type, depth: usize) -> Expr {
        let Some(depth) = depth.checked_sub(1) else {
            return self.readable(0, |it| it == ty).unwrap_or_else(|| self.typed_literal(ty, 0));
        };
        self.one_of(&[
            (10, &|it| it.readable(depth + 1, |it| it == ty)),
            (1, &|it| Some(it.typed_literal(ty, depth + 1))),
            (7, &|it| it.call_giving(depth, |result| result == ty)),
            (1, &|it| it.chance(60).then(|| it.typed(ty, depth).through("show"))),
            (1, &|it| it.part_of_value(ty, depth)),
            (3, &|it| it.attempt(ty, depth)),
            (2, &|it| it.choice(ty, depth, Self::typed)),
            (12, &|it| match ty {
                Type::Int(int) => Some(it.arithmetic(*int, depth)),
                Type::F32 | Type::F64 => Some(it.float_arithmetic(ty, depth)),
                Type::Bool => Some(it.logic(depth)),
                Type::Str | Type::List(_) => it.chance(60).then(|| it.sequence(ty, depth)),
                Type::Function(signature) => it.function_value(signature),
                _ => None,
            }),
        ])
    }

    /// A field or an element of something that may not be a place.
    fn part_of_value(&mut self, ty: &Type, depth: usize) -> Option<Expr> {
        let whole = self.any_type();
        let field = self.program.fields(&whole).iter().position(|field| field.ty == *ty);
        (field.is_some() || whole.is_sequence() && whole.element().as_ref() == Some(ty)).then(|| {
            let base = self.varying(&whole, depth);
            self.step(base, field, depth)
        })
    }

    fn attempt(&mut self, ty: &Type, depth: usize) -> Option<Expr> {
        let (wrapped, conversion) = match self.context.result.clone()? {
            Type::Option(_) => (ty.option(), None),
            Type::Result(_, wanted) => {
                let given = self.error_for(&wanted);
                (ty.or_error(&given), (given != *wanted).then(|| (*wanted).clone()))
            }
            _ => return None,
        };
        self.palette
            .contains(ty)
            .then(|| Expr::new(Kind::Try(conversion), [self.varying(&wrapped, depth)], ty))
    }

    /// An error type that `?` can turn into the one `wanted`.
    fn error_for(&mut self, wanted: &Type) -> Type {
        let payloads: Vec<_> = self.program.variants(wanted).into_iter().map(|it| it.1).collect();
        let is_unique =
            |it: &&Vec<Type>| it.len() == 1 && payloads.iter().filter(|other| other == it).count() == 1;
        let mut choices = match wanted {
            Type::Str => vec![self.any_type()],
            Type::Proto => self.plain_structs(),
            _ => payloads.iter().filter(is_unique).flatten().cloned().collect(),
        };
        choices.push(wanted.clone());
        self.pick(&choices)
    }

    fn sequence(&mut self, ty: &Type, depth: usize) -> Expr {
        let first = self.typed(ty, depth);
        if self.chance(50) {
            return first.with("+", self.addition(ty, depth));
        }
        if *ty == Type::Str && self.chance(30) {
            return self.format(ty, depth);
        }
        let (has_start, has_end) = self.pick(&[(true, false), (true, false), (false, true), (true, true)]);
        let count = usize::from(has_start) + usize::from(has_end);
        let bounds = self.several(count..=count, |it| it.index(&first, depth));
        Expr::new(Kind::Slice(has_start, has_end), [vec![first], bounds].concat(), ty)
    }

    /// What can be joined to a list or string.
    pub(super) fn addition(&mut self, ty: &Type, depth: usize) -> Expr {
        if *ty == Type::Str && self.chance(30) {
            self.typed(&Type::Char, depth)
        } else {
            self.typed(ty, depth)
        }
    }

    /// A `bool`, or at times an integer.
    pub(super) fn condition(&mut self, depth: usize) -> Expr {
        if self.chance(92) {
            return self.logic(depth);
        }
        let ty = self.any_int();
        self.varying(&ty, depth)
    }

    fn logic(&mut self, depth: usize) -> Expr {
        let deeper = |it: &mut Self| Some(it.condition(depth.checked_sub(1)?));
        self.one_of(&[
            (8, &|it| {
                let [left, right] = [it.any_int(), it.any_int()];
                let left = it.varying(&left, depth);
                let right = if it.chance(50) { it.integer(right.int()?) } else { it.typed(&right, depth) };
                Some(left.test(it.pick(COMPARISONS), right))
            }),
            (3, &|it| {
                let ty = Some(it.any_type()).filter(|ty| it.has_equality(ty))?;
                let op = it.pick(if it.has_order(&ty) { COMPARISONS } else { &COMPARISONS[..2] });
                Some(it.typed(&ty, depth).test(op, it.typed(&ty, depth)))
            }),
            (6, &|it| {
                let ty = it.any_float()?;
                Some(it.varying(&ty, depth).test(it.pick(COMPARISONS), it.float_operand(&ty, depth)))
            }),
            (6, &|it| Some(deeper(it)?.test(it.pick(&["&&", "||"]), deeper(it)?))),
            (1, &|it| Some(Expr::new(Kind::Unary("!"), [deeper(it)?], &Type::Bool))),
            (2, &|it| it.call_giving(depth, |result| *result == Type::Bool)),
        ])
    }
}
