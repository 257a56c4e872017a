//! Making expressions. What these functions take and give is *raw*: a place or a value, whichever it happens to be.
//! `owned` adds the `Copy` or `Move` where something consumes it.

use super::Lowering;
use super::effects::Effects;
use crate::mir::{
    Changes, Check, Expr, ExprId, ExprKind, LocalId, Passing, StorageOp, Ty, TypeDef, TypeKind, Variant,
};
use crate::syntax::operator::BinaryOp;
use crate::types::{Bits, IntType};

pub(super) const ISIZE: Ty = TypeDef::int(IntType::Isize);
pub(super) const INT: Ty = TypeDef::int(IntType::I32);
pub(super) const U64: Ty = TypeDef::int(IntType::U64);

/// An expression, with what is known of its whole tree.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub expr: Expr,
    pub effects: Effects,
    pub depth: u8,
    /// It is all or part of a temporary that nothing will use again.
    pub spent: bool,
}

impl Lowering<'_, '_> {
    #[inline]
    pub(super) fn at(&self, id: ExprId) -> &Node {
        &self.draft.nodes[id.index()]
    }

    #[inline]
    pub(super) fn kind(&self, id: ExprId) -> ExprKind {
        self.at(id).expr.kind
    }

    #[inline]
    pub(super) fn ty(&self, id: ExprId) -> Ty {
        self.at(id).expr.ty
    }

    #[inline]
    pub(super) fn effects(&self, id: ExprId) -> Effects {
        self.at(id).effects
    }

    #[inline]
    pub(super) fn shape(&self, ty: Ty) -> &TypeKind {
        &self.builder.program[ty].kind
    }

    #[inline]
    pub(super) fn owns(&self, id: ExprId) -> bool {
        self.builder.program[self.ty(id)].owns
    }

    #[inline]
    pub(super) fn node(&mut self, kind: ExprKind, ty: Ty) -> ExprId {
        self.node_with(kind, ty, self.own_effects(kind))
    }

    /// For a node that is known to do less than others of its kind.
    #[inline]
    pub(super) fn node_with(&mut self, kind: ExprKind, ty: Ty, own: Effects) -> ExprId {
        let node = self.summarise(Expr { kind, ty, site: self.site }, own);
        self.draft.nodes.push(node);
        ExprId::new(self.draft.nodes.len() - 1)
    }

    pub(super) fn rewrite(&mut self, id: ExprId, kind: ExprKind) -> ExprId {
        self.draft.nodes[id.index()] =
            self.summarise(Expr { kind, ..self.at(id).expr }, self.own_effects(kind));
        id
    }

    #[inline]
    fn summarise(&self, expr: Expr, own: Effects) -> Node {
        let (mut effects, mut depth) = (own, 0);
        expr.kind.for_each_operand(&self.draft.operands, |operand| {
            effects |= self.at(operand).effects;
            depth = self.at(operand).depth.max(depth);
        });
        // The `drop` of a resource still needs its parts.
        let spent = matches!(expr.kind, ExprKind::Field { base, .. } | ExprKind::Payload { base, .. } if self.at(base).spent && !self.is_resource(base));
        Node { expr, effects, depth: depth.saturating_add(1), spent }
    }

    /// Running out of memory does not count: where that happens is not defined.
    #[inline]
    fn own_effects(&self, kind: ExprKind) -> Effects {
        use StorageOp::*;
        let own = match kind {
            ExprKind::Local(local) => self.draft.locals[local.index()].1,
            ExprKind::Global(global) if self.builder.program[global].changes == Changes::Freely => {
                Effects::READS_MEMORY
            }
            ExprKind::Deref { .. } | ExprKind::Storage(FromRaw, _) => Effects::READS_MEMORY,
            ExprKind::Copy(_) | ExprKind::Storage(Slice(_) | Concat, _) => Effects::SHARES,
            ExprKind::Call { .. } | ExprKind::CallCode { .. } => Effects::CALL,
            ExprKind::Storage(Repeat | Push | Pop | Append | Reserve | Truncate | Terminated, _) => {
                Effects::VISIBLE | Effects::SHARES
            }
            _ => Effects::NONE,
        };
        if kind.check() == Some(Check::Checked) { own | Effects::VISIBLE } else { own }
    }

    /// `raw` as a value that can be consumed.
    #[inline]
    pub(super) fn owned(&mut self, raw: ExprId) -> ExprId {
        if !self.kind(raw).is_place() || !self.owns(raw) {
            raw
        } else if self.is_resource(raw) {
            self.give_up(raw)
        } else if self.at(raw).spent {
            self.draft.held -= i32::from(matches!(self.kind(raw), ExprKind::Local(_)));
            self.take(raw)
        } else {
            self.node(ExprKind::Copy(raw), self.ty(raw))
        }
    }

    pub(super) fn take(&mut self, place: ExprId) -> ExprId {
        let place = self.for_change(place);
        self.node(ExprKind::Move(place), self.ty(place))
    }

    pub(super) fn passed(&mut self, raw: ExprId, passing: Passing) -> ExprId {
        match passing {
            Passing::Value => self.owned(raw),
            Passing::Lent => raw,
            Passing::Place => self.for_change(raw),
        }
    }

    #[inline]
    pub(super) fn local(&mut self, local: LocalId) -> ExprId {
        self.node(ExprKind::Local(local), self.draft.locals[local.index()].0.ty)
    }

    /// The last use of a variable of the compiler's own.
    pub(super) fn last_use(&mut self, local: LocalId) -> ExprId {
        let id = self.local(local);
        self.draft.nodes[id.index()].spent = true;
        self.draft.held += i32::from(self.owns(id));
        id
    }

    pub(super) fn int(&mut self, value: i128, ty: Ty) -> ExprId {
        self.node(ExprKind::Int(Bits::from_int(value)), ty)
    }

    pub(super) fn bool(&mut self, value: bool) -> ExprId {
        self.int(value.into(), TypeDef::BOOL)
    }

    #[inline]
    pub(super) fn int_type(&self, ty: Ty) -> Option<IntType> {
        match *self.shape(ty) {
            TypeKind::Int(int) => Some(int),
            TypeKind::Char => Some(IntType::U8),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn constant(&self, id: ExprId) -> Option<i128> {
        let ExprKind::Int(bits) = self.at(id).expr.kind else { return None };
        Some(bits.int(self.int_type(self.ty(id)).unwrap_or(IntType::U8)))
    }

    #[inline]
    pub(super) fn field(&mut self, base: ExprId, index: u32) -> ExprId {
        self.node(ExprKind::Field { base, index }, self.builder.program.part(self.ty(base), index as usize))
    }

    pub(super) fn field_of(&mut self, local: LocalId, index: u32) -> ExprId {
        let base = self.local(local);
        self.field(base, index)
    }

    pub(super) fn element(&mut self, base: ExprId, index: ExprId, check: Check) -> ExprId {
        self.node(ExprKind::Index { base, index, check }, self.builder.program.element(self.ty(base)))
    }

    pub(super) fn deref(&mut self, pointer: ExprId, check: Check) -> ExprId {
        self.node(ExprKind::Deref { pointer, check }, self.builder.program.element(self.ty(pointer)))
    }

    /// An operation on scalars that cannot fail.
    pub(super) fn safely(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        let ty = if op.is_comparison() { TypeDef::BOOL } else { self.ty(left) };
        self.node(ExprKind::Binary { op, check: Check::Safe, left, right }, ty)
    }

    /// `left op right`, where `right` has the type of `left`.
    pub(super) fn with_int(&mut self, op: BinaryOp, left: ExprId, right: i128) -> ExprId {
        let right = self.int(right, self.ty(left));
        self.safely(op, left, right)
    }

    pub(super) fn not(&mut self, condition: ExprId) -> ExprId {
        match self.kind(condition) {
            ExprKind::Not(inner) => inner,
            ExprKind::Binary { op: op @ (BinaryOp::Equal | BinaryOp::NotEqual), check, left, right } => {
                let op = if op == BinaryOp::Equal { BinaryOp::NotEqual } else { BinaryOp::Equal };
                self.rewrite(condition, ExprKind::Binary { op, check, left, right })
            }
            _ => self.node(ExprKind::Not(condition), TypeDef::BOOL),
        }
    }

    pub(super) fn storage(&mut self, op: StorageOp, operands: &[ExprId], ty: Ty) -> ExprId {
        let run = self.draft.operands.add(operands.iter().copied());
        for (index, (&operand, &passing)) in operands.iter().zip(op.passings()).enumerate() {
            self.draft.operands[run][index] = self.passed(operand, passing);
        }
        self.node(ExprKind::Storage(op, run), ty)
    }

    pub(super) fn length(&mut self, sequence: ExprId) -> ExprId {
        match *self.shape(self.ty(sequence)) {
            TypeKind::Array(_, length) => {
                self.discard(sequence);
                self.int(length.into(), ISIZE)
            }
            _ => self.storage(StorageOp::Len, &[sequence], ISIZE),
        }
    }

    pub(super) fn data(&mut self, sequence: ExprId) -> ExprId {
        let element = self.builder.program.element(self.ty(sequence));
        let pointer = self.builder.pointer_to(element);
        self.storage(StorageOp::Data, &[sequence], pointer)
    }

    pub(super) fn aggregate(&mut self, parts: &[ExprId], ty: Ty) -> ExprId {
        let run = self.draft.operands.add(parts.iter().copied());
        for (index, &part) in parts.iter().enumerate() {
            self.draft.operands[run][index] = self.owned(part);
        }
        self.node(ExprKind::Aggregate(run), ty)
    }

    pub(super) fn boxed(&mut self, content: ExprId, ty: Ty) -> ExprId {
        let content = self.owned(content);
        self.node(ExprKind::Box(content), ty)
    }

    pub(super) fn variants(&self, ty: Ty) -> &[Variant] {
        match self.shape(ty) {
            TypeKind::Enum(_, _, variants) => variants,
            TypeKind::Struct(_, marked) => self.variants(marked[0].ty),
            other => unreachable!("{other:?} has no variants"),
        }
    }

    /// The variant of `ty` that carries `values`. A `void` may be left out.
    pub(super) fn variant(&mut self, ty: Ty, variant: u32, values: &[ExprId]) -> ExprId {
        if let TypeKind::Struct(_, marked) = self.shape(ty) {
            let parts = [self.variant(marked[0].ty, variant, values), self.bool(true)];
            return self.aggregate(&parts, ty);
        }
        let payload = self.variants(ty)[variant as usize].payload.map(|payload| {
            let content = self.boxed_type(payload).unwrap_or(payload);
            let value = match *values {
                [] => self.node(ExprKind::Zero, content),
                [only] => self.owned(only),
                _ => self.aggregate(values, content),
            };
            if content == payload { value } else { self.boxed(value, payload) }
        });
        self.node(ExprKind::Variant { variant, payload }, ty)
    }

    /// The value at `position` in the payload of `base`, which is known to hold `variant`.
    pub(super) fn carried(&mut self, base: ExprId, variant: u32, position: u32) -> ExprId {
        let base = self.unmarked_enum(base);
        let Variant { payload, arity, .. } = self.variants(self.ty(base))[variant as usize];
        let payload = payload.expect("the variant carries something");
        let mut place = self.node(ExprKind::Payload { base, variant }, payload);
        if let Some(content) = self.boxed_type(payload) {
            place = self.node(ExprKind::Unbox(place), content);
        }
        if arity > 1 { self.field(place, position) } else { place }
    }

    fn boxed_type(&self, ty: Ty) -> Option<Ty> {
        match *self.shape(ty) {
            TypeKind::Boxed(content) => Some(content),
            _ => None,
        }
    }

    /// A marked enum is the first field of a struct.
    fn unmarked_enum(&mut self, value: ExprId) -> ExprId {
        if let TypeKind::Struct(..) = self.shape(self.ty(value)) { self.field(value, 0) } else { value }
    }

    pub(super) fn tag(&mut self, value: ExprId) -> ExprId {
        let value = self.unmarked_enum(value);
        self.node(ExprKind::Tag(value), self.tag_type(self.ty(value)))
    }

    pub(super) fn tag_type(&self, ty: Ty) -> Ty {
        let TypeKind::Enum(_, repr, _) = *self.shape(ty) else { unreachable!("only an enum has a tag") };
        TypeDef::int(repr)
    }

    pub(super) fn is_variant(&mut self, value: ExprId, variant: u32) -> ExprId {
        let wanted = self.variants(self.ty(value))[variant as usize].tag;
        let tag = self.tag(value);
        self.with_int(BinaryOp::Equal, tag, wanted)
    }
}
