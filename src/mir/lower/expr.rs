//! Expressions.

use super::Lowering;
use super::derive::Derived;
use super::nodes::ISIZE;
use super::order::Order;
use super::place::Access;
use crate::mir::{Check, ExprId, ExprKind, StorageOp, Ty, TypeDef, TypeKind};
use crate::source::{Few, Run};
use crate::syntax::operator::BinaryOp;
use crate::types::body::{self as checked, Conversion};
use crate::types::{Bits, TypeId};

/// Deeper trees are cut with temporaries, since C++ compilers limit the nesting of brackets.
const DEEPEST_TREE: u8 = 40;

impl Lowering<'_, '_> {
    /// Emits what has to be a statement, and gives the rest of `expr` as a raw tree.
    #[inline]
    pub(super) fn expr(&mut self, expr: checked::ExprId) -> ExprId {
        let raw = self.unheld(expr);
        if self.source.ownership.is_some() { self.hold_if_owned(expr, raw) } else { raw }
    }

    /// As `expr`, for a value that is consumed before anything else happens.
    pub(super) fn unheld(&mut self, expr: checked::ExprId) -> ExprId {
        let outer = self.site;
        self.site = self.site_of(expr);
        let mut lowered = match self.source.body[expr] {
            checked::Expr { kind: checked::ExprKind::Local(local), .. } => {
                let place = self.variable_named(local);
                if self.source.exposures.is_empty() { place } else { self.checked_if_shared(place, expr) }
            }
            checked::Expr { kind: checked::ExprKind::Int(bits), ty, .. } => self.integer(bits, ty),
            checked::Expr { kind: checked::ExprKind::Binary(op, left, right), .. } => {
                self.binary(op, left, right)
            }
            _ => self.tree(expr),
        };
        if self.is_copied(expr) && self.is_resource(lowered) {
            let copy = self.duplicate(lowered);
            lowered = self.hold(copy);
        }
        if self.at(lowered).depth > DEEPEST_TREE {
            lowered = self.spill(lowered);
        }
        self.site = outer;
        lowered
    }

    /// A literal of a `Number` may turn out to be a float.
    #[inline]
    fn integer(&mut self, bits: Bits, ty: TypeId) -> ExprId {
        match self.lower_type(ty) {
            ty if ty == TypeDef::F32 || ty == TypeDef::F64 => {
                self.node(ExprKind::Float(Bits::from_float(bits.unsigned() as f64)), ty)
            }
            ty => self.node(ExprKind::Int(bits), ty),
        }
    }

    #[inline(never)]
    fn tree(&mut self, expr: checked::ExprId) -> ExprId {
        use checked::ExprKind::*;
        let body = self.source.body;
        let checked_type = self.type_of(expr);
        let ty = self.builder.ty(checked_type);
        match body[expr].kind {
            Float(bits) => self.node(ExprKind::Float(bits), ty),
            Str(string) => self.string(&body[string], ty),
            Zero => self.zero(checked_type),
            Global(_) | Field { .. } | Index { .. } | Entry { .. } | Deref(_) => {
                let place = match body[expr].kind {
                    Global(symbol) => self.global(symbol),
                    Field { base, index } => {
                        let base = self.expr(base);
                        self.field(base, index)
                    }
                    _ => self.place(expr, Access::Read),
                };
                self.checked_if_shared(place, expr)
            }
            AddressOf(place) => {
                let place = self.place(place, Access::Change);
                let place = self.for_change(place);
                match self.builder.program.element(ty) == self.ty(place) {
                    true => self.node(ExprKind::AddressOf(place), ty),
                    false => self.address_in_handle(place, ty),
                }
            }
            Slice { base, bounds } => self.slice(base, body[bounds], ty),
            Negate(operand) => {
                let operand = self.expr(operand);
                self.negate(operand)
            }
            Not(operand) => {
                let operand = self.expr(operand);
                self.not(operand)
            }
            Complement(operand) => {
                let operand = self.expr(operand);
                self.node(ExprKind::Complement(operand), ty)
            }
            Convert(conversion, operand) => self.conversion(conversion, operand, checked_type),
            Call { callee, args } => self.call(body[callee], &body[args], ty),
            CallValue { function, args } => self.call_value(function, &body[args]),
            Cpp { code, args } => self.cpp_use(expr, &body[code], &body[args]),
            Catch(value) => self.catch(value, ty),
            Function(function) => self.function_value(function, expr, checked_type),
            Callback(function) => self.callback(function, expr),
            Closure(closure) => self.closure(closure, expr, ty),
            Struct(fields) => self.struct_literal(checked_type, &body[fields]),
            List(elements) => self.list_literal(elements, ty),
            Repeat { value, count } => {
                let [value, count] = self.pair(value, count);
                self.repeated(value, count, ty)
            }
            Variant { index, payload } => {
                let values = self.all_in_order(body[payload].iter().copied(), Order::LeftToRight);
                self.variant(ty, index, &values)
            }
            FromInt(number) => {
                let derived = Derived::FromInt { option: checked_type, number: self.type_of(number) };
                let number = self.expr(number);
                self.call_derived(derived, &[number])
            }
            Try { operand, into } => self.unwrap_or_return(operand, into),
            Choice(block) => self.choice(&body[block], ty),
            Map(entries) => self.map_literal(&body[entries], checked_type),
            Format(format) => self.format(&body[format], ty),
            Then(first, value) => {
                body[first].iter().for_each(|stmt| self.statement(stmt));
                self.expr(value)
            }
            kind @ (Error(_) | Lend(_) | Local(_) | Int(_) | Binary(..)) => {
                unreachable!("{kind:?} does not get here")
            }
        }
    }

    pub(super) fn string(&mut self, bytes: &[u8], ty: Ty) -> ExprId {
        let string = self.builder.program.string(bytes);
        self.node(ExprKind::Str(string), ty)
    }

    #[inline(never)]
    fn binary(&mut self, op: BinaryOp, left: checked::ExprId, right: checked::ExprId) -> ExprId {
        if op.is_logical() {
            let left = self.expr(left);
            return self.logical(op, left, |this| this.expr(right));
        }
        let [first, second] = self.pair(left, right);
        if op.is_comparison() {
            let ty = self.type_of(left);
            self.compare(op, first, second, ty)
        } else if self.is_resource(first) {
            self.move_elements(first, second);
            first
        } else if self.owns(first) && self.ty(second) == TypeDef::CHAR {
            let text = self.spent_local(first).unwrap_or_else(|| self.variable("text", first));
            self.draft.held -= i32::from(self.spent_local(first).is_some());
            let place = self.local(text);
            self.append(place, second);
            self.last_use(text)
        } else if self.owns(first) {
            self.storage(StorageOp::Concat, &[first, second], self.ty(first))
        } else {
            self.arithmetic(op, first, second)
        }
    }

    /// `&&` or `||`. If the right side needs statements, they run only when it is evaluated.
    pub(super) fn logical(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: impl FnOnce(&mut Self) -> ExprId,
    ) -> ExprId {
        let (statements, right) = self.capture(right);
        if statements.is_empty() {
            return self.safely(op, left, right);
        }
        let flag = self.spent_local(left).unwrap_or_else(|| self.variable("holds", left));
        let so_far = self.local(flag);
        let undecided = if op == BinaryOp::And { so_far } else { self.not(so_far) };
        self.when(undecided, |this| {
            this.draft.out.extend(statements);
            this.set(flag, right);
        });
        self.last_use(flag)
    }

    fn conversion(&mut self, conversion: Conversion, operand: checked::ExprId, to: TypeId) -> ExprId {
        let (value, ty) = (self.expr(operand), self.builder.ty(to));
        match conversion {
            Conversion::Exact => self.convert_exactly(value, ty),
            Conversion::Cast => self.convert(value, ty, Check::Wrapping),
            Conversion::NotZero => {
                let zero = self.all_zero(self.ty(value));
                self.safely(BinaryOp::NotEqual, value, zero)
            }
            // A view of a list is a list already.
            Conversion::ArrayToList if self.ty(value) == ty => value,
            Conversion::ArrayToList if self.is_resource(value) => {
                let list = self.temporary(ty);
                let list = self.last_use(list);
                self.move_elements(list, value);
                list
            }
            Conversion::ArrayToList => self.array_to_list(value, ty),
            // The call makes the pointer, so that no temporary can come between the two.
            Conversion::StrToCstr => value,
            Conversion::ToProto => {
                let held = self.type_of(operand);
                self.erase(value, held, to, operand)
            }
        }
    }

    pub(super) fn array_to_list(&mut self, array: ExprId, list: Ty) -> ExprId {
        match self.shape(self.ty(array)).part_count() {
            Some(length @ 1..) => {
                let (data, length) = (self.data(array), self.int(length as i128, ISIZE));
                self.storage(StorageOp::FromRaw, &[data, length], list)
            }
            _ => {
                self.discard(array);
                self.all_zero(list)
            }
        }
    }

    fn slice(&mut self, base: checked::ExprId, [start, end]: checked::Bounds, ty: Ty) -> ExprId {
        let mut operands = self.all_in_order([Some(base), start, end].into_iter().flatten(), Order::Any);
        if start.is_none() {
            operands.insert(1, self.int(0, ISIZE));
        }
        self.check_huge_bounds(&mut operands);
        for bound in &mut operands[1..] {
            *bound = self.convert(*bound, ISIZE, Check::Wrapping);
        }
        let whole = self.type_of(base);
        self.slice_of(whole, operands, self.bounds_check(), ty)
    }

    /// The `operands` are a `whole`, a start and perhaps an end.
    pub(super) fn slice_of(
        &mut self,
        whole: TypeId,
        mut operands: Few<ExprId>,
        check: Check,
        ty: Ty,
    ) -> ExprId {
        if !matches!(self.shape(self.ty(operands[0])), TypeKind::Array(..)) && !self.is_resource(operands[0])
        {
            return self.storage(StorageOp::Slice(check), &operands, ty);
        }
        if operands.len() == 2 {
            let end = match *self.shape(self.ty(operands[0])) {
                TypeKind::Array(_, length) => self.int(length.into(), ISIZE),
                _ => {
                    operands[0] = self.locate(operands[0], false);
                    self.less_than_length(operands[0], 0)
                }
            };
            operands.push(end);
        }
        self.call_derived(Derived::ArraySlice(whole), &operands)
    }

    /// The slice's own check would show a bound that is too large for an `isize` as a negative number.
    fn check_huge_bounds(&mut self, operands: &mut [ExprId]) {
        let may_be_huge =
            |&at: &usize| self.convert_check(operands[at], ISIZE, self.bounds_check()) == Check::Checked;
        let suspects: Vec<usize> = (1..operands.len()).filter(may_be_huge).collect();
        if suspects.is_empty() {
            return;
        }
        let locals: Vec<_> = operands.iter().map(|&operand| self.variable("temp", operand)).collect();
        for at in suspects {
            let [bound, same] = [(); 2].map(|()| self.local(locals[at]));
            let isize = self.int_type(ISIZE).expect("it is an integer");
            let mut is_huge = self.with_int(BinaryOp::Greater, bound, isize.max());
            if self.int_type(self.ty(same)).is_some_and(|int| int.min() < isize.min()) {
                let is_low = self.with_int(BinaryOp::Less, same, isize.min());
                is_huge = self.safely(BinaryOp::Or, is_huge, is_low);
            }
            self.when(is_huge, |this| this.fail_slice(locals[0], locals[1], locals.get(2).copied()));
        }
        for (operand, local) in operands.iter_mut().zip(locals) {
            *operand = self.last_use(local);
        }
    }

    fn list_literal(&mut self, elements: Run<checked::ExprId>, ty: Ty) -> ExprId {
        if elements.is_empty() {
            return self.all_zero(ty);
        }
        let elements = self.all_in_order(self.source.body[elements].iter().copied(), Order::LeftToRight);
        self.aggregate(&elements, ty)
    }

    fn map_literal(&mut self, entries: &[checked::ExprId], ty: TypeId) -> ExprId {
        let empty = self.zero(ty);
        if entries.is_empty() {
            return empty;
        }
        let map = self.variable_or_temporary("map", empty);
        for entry in entries.chunks(2) {
            let ([key, value], place) = (self.pair(entry[0], entry[1]), self.local(map));
            let call = self.call_derived(Derived::MapSet(ty), &[place, key, value]);
            self.discard(call);
        }
        self.last_use(map)
    }

    pub(super) fn repeated(&mut self, value: ExprId, count: ExprId, ty: Ty) -> ExprId {
        if self.is_resource(value) {
            let (value, count) = (self.locate(value, true), self.convert_exactly(count, ISIZE));
            let count = self.pin_value(count, true);
            // As many empty values make the same checks of the count.
            let (nothing, again) = (self.bool(false), self.repeat(count));
            let checked =
                self.storage(StorageOp::Repeat, &[nothing, again], self.builder.list_of(TypeDef::BOOL));
            self.discard(checked);
            return self.filled_with(ty, count, |this, _| this.repeat(value));
        }
        let is_array = matches!(self.shape(ty), TypeKind::Array(..));
        if is_array && (self.is_all_zero(value) || self.constant(count) == Some(0)) {
            self.discard(value);
            return self.all_zero(ty);
        }
        let converts = self.convert_check(count, ISIZE, Check::Checked) == Check::Checked;
        let value = if converts && self.effects(value).does_something() { self.spill(value) } else { value };
        let count = self.convert_exactly(count, ISIZE);
        self.storage(StorageOp::Repeat, &[value, count], ty)
    }
}
