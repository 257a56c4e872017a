//! Literals.

use super::Generator;
use crate::tree::*;
use crate::types::{Int, Type};

const TEXTS: &[&str] = &["", "a", "ab", "ab", "xyz", "??/%d", "q\"\\\n", "a string of some length"];

impl Generator {
    pub(super) fn number(&mut self, int: Int) -> i128 {
        let off = self.pick(&[0, 0, 1, 2]);
        int.wrap(match self.rng.u32(..12) {
            0 => int.max() - off,
            1 => int.min() + off,
            2 => (1 << self.rng.u32(..int.bits)) - off,
            3 => self.rng.i128(..) >> 64,
            4 if int.signed => -1 - off,
            _ => self.rng.i128(0..8),
        })
    }

    /// A constant that fits the type, in one of its spellings.
    pub(super) fn integer(&mut self, int: Int) -> Expr {
        let named = self.rng.choice(&self.program.constants).copied().filter(|it| int.holds(it.1));
        let number = self.number(int);
        let (number, spelling) = match (self.rng.u32(..10), named) {
            (0, Some((name, number))) => (number, name.to_owned()),
            (1, _) if number > 7 => (number, format!("{number:#x}")),
            (2, _) if number > 7 => (number, format!("({} / 3 - 1)", (number + 1) * 3)),
            (3..7, _) if number == int.max() => (number, format!("{}.MAX", int.name)),
            (3..7, _) if number == int.min() && int.signed => (number, format!("{}.MIN", int.name)),
            _ => (number, number.to_string()),
        };
        Expr::new(Kind::Scalar(number, spelling), [], &Type::Int(int))
    }

    /// A value that cannot panic, for where the context gives the type.
    pub(super) fn constant(&mut self, ty: &Type) -> Expr {
        self.constant_within(ty, if self.holds_tree(ty) { 3 } else { 2 })
    }

    fn constant_within(&mut self, ty: &Type, depth: usize) -> Expr {
        self.literal(ty, depth, &|it, part| it.constant_within(part, depth.saturating_sub(1)))
    }

    /// It may need a context. At depth 0 it holds no more of a recursive type.
    pub(super) fn literal(
        &mut self,
        ty: &Type,
        depth: usize,
        part: &dyn Fn(&mut Self, &Type) -> Expr,
    ) -> Expr {
        let may_copy = !self.program.has_resources;
        let scalar = |number, spelling| (Kind::Scalar(number, spelling), Vec::new());
        let (kind, operands) = match ty {
            Type::Int(int) => return self.integer(*int),
            Type::F32 | Type::F64 => return self.float(ty),
            Type::Parameter => return Expr::variable(self.context.sample.as_ref().unwrap()),
            Type::Function(signature) => return self.constant_closure(signature),
            Type::Bool => self.pick(&[scalar(0, "false".into()), scalar(1, "true".into())]),
            Type::Char => {
                let letter = self.pick(b"abz0 \n");
                scalar(letter.into(), format!("{:?}", char::from(letter)))
            }
            Type::Str => (Kind::Str(self.pick(TEXTS)), Vec::new()),
            Type::List(element) if depth == 0 && self.holds_tree(element) => (Kind::List, Vec::new()),
            Type::List(element) if may_copy && self.chance(12) => (
                Kind::Repeat,
                vec![part(self, element), Expr::number(self.pick(&[0, 2, 3, 4]), &Type::ISIZE)],
            ),
            Type::List(element) => {
                let count = if element.int().is_some() {
                    self.pick(&[0, 2, 2, 3, 3, 3, 3, 4, 4, 5])
                } else {
                    self.pick(&[1, 2, 2, 2, 2])
                };
                (Kind::List, self.several(count..=count, |it| part(it, element)))
            }
            Type::Array(element, length) if may_copy && self.chance(30) => {
                (Kind::Repeat, vec![part(self, element), Expr::number(*length as i128, &Type::ISIZE)])
            }
            Type::Array(element, length) => {
                (Kind::List, self.several(*length..=*length, |it| part(it, element)))
            }
            Type::Map(..) if self.chance(20) => (Kind::EmptyMap, Vec::new()),
            Type::Map(key, value) => {
                let mut operands: Vec<Expr> = Vec::new();
                for _ in 0..self.rng.usize(..if depth == 0 { 1 } else { 4 }) {
                    let key = self.key(key, 0);
                    let may_repeat =
                        operands.iter().step_by(2).any(|earlier| match (&earlier.kind, &key.kind) {
                            (Kind::Scalar(a, _), Kind::Scalar(b, _)) => a == b,
                            (Kind::Str(a), Kind::Str(b)) => a == b,
                            _ => true,
                        });
                    if may_repeat && !may_copy {
                        break;
                    }
                    operands.extend([if may_repeat { key.through("same") } else { key }, part(self, value)]);
                }
                (Kind::List, operands)
            }
            Type::Tuple(types) => return Expr::tuple(types.iter().map(|it| part(self, it)).collect()),
            Type::Struct(..) => self.struct_literal(ty, part),
            Type::Proto => {
                let held = self.pick(&self.plain_structs());
                let value = part(self, &held);
                (Kind::Convert, vec![value])
            }
            _ => {
                let variants = self.program.variants(ty);
                let is_enum = matches!(ty, Type::Enum(..));
                let tag = if is_enum && depth == 0 { 0 } else { self.rng.usize(..variants.len()) };
                let (qualified, labelled) = (is_enum && self.chance(50), self.chance(50));
                (
                    Kind::Variant { tag, qualified, labelled },
                    variants[tag].1.iter().map(|it| part(self, it)).collect(),
                )
            }
        };
        Expr::new(kind, operands, ty)
    }

    fn struct_literal(&mut self, ty: &Type, part: &dyn Fn(&mut Self, &Type) -> Expr) -> (Kind, Vec<Expr>) {
        let types: Vec<Type> = self.program.fields(ty).iter().map(|field| field.ty.clone()).collect();
        let mut order: Vec<usize> =
            (0..types.len()).filter(|&at| self.chance(85) || !self.has_zero(&types[at])).collect();
        self.rng.shuffle(&mut order);
        let values = order.iter().map(|&at| part(self, &types[at])).collect();
        (Kind::Struct(order), values)
    }

    /// A literal that needs no context.
    pub(super) fn typed_literal(&mut self, ty: &Type, depth: usize) -> Expr {
        let inner = depth.saturating_sub(1);
        without_context(match ty {
            Type::List(_) | Type::Tuple(_) => self.literal(ty, depth, &|it, part| it.typed(part, inner)),
            _ if depth == 0 => self.constant_within(ty, 1),
            _ => self.literal(ty, depth, &|it, part| it.wanted(part, inner)),
        })
    }
}

pub fn without_context(mut literal: Expr) -> Expr {
    let ty = &literal.ty.clone();
    match (ty, &mut literal.kind) {
        (Type::Int(_) | Type::F32 | Type::F64, _) => return literal.cast(ty),
        (Type::Enum(..), Kind::Variant { qualified, .. }) => *qualified = true,
        (Type::List(_), _) if literal.operands.is_empty() => return literal.through("same"),
        (Type::Array(..) | Type::Option(_) | Type::Result(..) | Type::Proto, _)
        | (Type::Map(..), Kind::List) => {
            return literal.through("same");
        }
        _ => {}
    }
    literal
}
