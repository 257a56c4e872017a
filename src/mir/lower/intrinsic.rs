//! The functions that the library declares and the compiler defines.

use super::Lowering;
use super::lowering::Binding;
use super::nodes::ISIZE;
use crate::mir::{Check, ExprId, Passing, StorageOp, TypeDef};
use crate::source::Run;
use crate::types::body::{self as checked, LocalKind};
use crate::types::{Instance, Intrinsic, Type, TypeId};

impl Lowering<'_, '_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, callee: Instance, args: Run<ExprId>) -> ExprId {
        let count = args.len();
        let mut operands = [ExprId::new(0); 2];
        operands[..count].copy_from_slice(&self.draft.operands[args]);
        let first = operands[0];
        let op = match intrinsic {
            Intrinsic::Len => return self.length(first),
            Intrinsic::Push => return self.storage(StorageOp::Push, &operands, TypeDef::VOID),
            Intrinsic::Reserve => StorageOp::Reserve,
            Intrinsic::Truncate if self.is_resource(first) => {
                return self.truncate_resources(first, operands[1]);
            }
            Intrinsic::Truncate => StorageOp::Truncate,
            Intrinsic::SkipFirst => {
                let list = self.pin(first, false);
                let whole = self.repeat(list);
                let rest = self.storage(StorageOp::Slice(Check::Safe), &[whole, operands[1]], self.ty(list));
                self.overwrite(list, rest);
                return self.all_zero(TypeDef::VOID);
            }
            Intrinsic::PopLast => StorageOp::Pop,
            Intrinsic::FromRaw => StorageOp::FromRaw,
            Intrinsic::TakeFrom if let Some(object) = self.builder.object_of(self.ty(first)) => {
                return self.object_from("take", first, object, Passing::Place);
            }
            Intrinsic::TakeFrom => return self.take(first),
            Intrinsic::Ptr | Intrinsic::DataOf => {
                // The pointer may be used after this statement, so a value needs a variable to live in.
                let sequence = self.pin(first, false);
                let sequence = if intrinsic == Intrinsic::Ptr { self.unshared(sequence) } else { sequence };
                return self.data(sequence);
            }
            Intrinsic::DataWithin => return self.data_within(first, callee),
            Intrinsic::Zeroed => {
                let ty = self.type_argument(callee);
                let ty = self.builder.ty(ty);
                return self.all_zero(ty);
            }
            Intrinsic::HashOf => return self.hash(first, self.type_argument(callee), operands[1]),
            Intrinsic::SortsBefore => return self.sorts_before(operands, self.type_argument(callee)),
            Intrinsic::IsResource => return self.bool(self.model.is_resource(self.type_argument(callee))),
            Intrinsic::IsFloat => {
                return self.bool(matches!(self.model.types.get(self.type_argument(callee)), Type::Float(_)));
            }
            Intrinsic::IsScalar => {
                let kind = self.model.types.get(self.type_argument(callee));
                return self.bool(matches!(kind, Type::Int(_) | Type::Float(_) | Type::Char | Type::Bool));
            }
            Intrinsic::Zeros => {
                let element = self.builder.ty(self.type_argument(callee));
                let zero = self.all_zero(element);
                return self.storage(StorageOp::Repeat, &[zero, first], self.builder.list_of(element));
            }
            Intrinsic::SizeOf => {
                // A program means the object, and the library the handle that it stores.
                let ty = self.type_argument(callee);
                let object =
                    self.model.class(ty).filter(|_| self.model.is_object(ty) && !self.source.keeps_site);
                return self
                    .int(object.map_or(self.model.layout(ty), |class| class.layout).size.into(), ISIZE);
            }
        };
        let result = self.builder.signature_of(callee).1;
        let result = self.builder.ty(result);
        self.storage(op, &operands[..count], result)
    }

    fn data_within(&mut self, mut value: ExprId, callee: Instance) -> ExprId {
        let result = self.builder.signature_of(callee).1;
        let result = self.builder.ty(result);
        let mut ty = self.type_argument(callee);
        while let Type::Struct(symbol, args) = self.model.types.get(ty) {
            let fields = self.model.fields(symbol, args);
            let owns = |&(_, field): &(u32, TypeId)| {
                let field = self.builder.ty(field);
                self.builder.program[field].owns
            };
            let Some((index, field)) = (0..).zip(fields).find(owns) else { break };
            (value, ty) = (self.field(value, index), field);
        }
        if let Type::Str | Type::List(_) = self.model.types.get(ty) {
            let data = self.data(value);
            return self.convert(data, result, Check::Wrapping);
        }
        self.discard(value);
        self.all_zero(result)
    }

    fn type_argument(&self, callee: Instance) -> TypeId {
        self.model.types.list(callee.args)[0]
    }

    /// Whether `expr` is a place that this function may give storage of its own.
    pub(super) fn may_change(&self, expr: checked::ExprId) -> bool {
        let body = self.source.body;
        let Some(whole) = body.whole(self.model, expr) else { return true };
        match body[whole].kind {
            checked::ExprKind::Local(source) => {
                match (self.source.bindings[source.index()], body[source].kind) {
                    (Some(Binding::Local(_)), LocalKind::Var | LocalKind::Param | LocalKind::Let) => true,
                    (Some(Binding::Local(local)), _) => {
                        self.draft.locals[local.index()].0.passing == Passing::Place
                    }
                    (binding, _) => matches!(binding, Some(Binding::Pointer(_))),
                }
            }
            checked::ExprKind::Global(symbol) => self.model.symbols[symbol].mutable,
            _ => false,
        }
    }
}
