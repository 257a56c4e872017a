//! The functions through which C++ copies, drops and calls a Crow value that it has been given. Each takes three
//! untyped addresses: of the value, of a row of addresses of arguments, and of zeroed room for a result.

use super::CppOperand;
use crate::mir::lower::derive::Derived;
use crate::mir::lower::nodes::ISIZE;
use crate::mir::lower::{Builder, Lowering};
use crate::mir::{Check, ExprId, ExprKind, Function, LocalId, Passing, Ty, TypeDef};
use crate::syntax::Module;
use crate::syntax::operator::BinaryOp;
use crate::types::imported::Role;
use crate::types::{Instance, Type, TypeId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::mir::lower) enum Hook {
    Copy(TypeId),
    Drop(TypeId),
    /// Of a function value of this type.
    Call(TypeId),
    Method(TypeId, Instance),
}

impl Builder<'_> {
    fn hook_params(&self) -> Vec<(Ty, Passing)> {
        vec![(self.pointer_to(TypeDef::VOID), Passing::Value); 3]
    }

    pub(in crate::mir::lower) fn describe_hook(&self, hook: Hook) -> Function {
        let (verb, ty) = match hook {
            Hook::Copy(ty) => ("copy", ty),
            Hook::Drop(ty) => ("drop", ty),
            Hook::Call(ty) => ("call", ty),
            Hook::Method(ty, method) => (self.word_for(method.symbol), ty),
        };
        let site = self.site_without_caller();
        let name = format!("{}_{verb}_hook", self.type_hint(ty));
        Function { site, ..self.blank(&name, Module::PRELUDE, &self.hook_params(), TypeDef::VOID) }
    }

    /// The types of the arguments and of the result.
    fn hook_signature(&self, hook: Hook) -> (Vec<TypeId>, TypeId) {
        match hook {
            Hook::Call(ty) if let Type::Func(params, result) = self.model.types.get(ty) => {
                (self.model.types.list(params).to_vec(), result)
            }
            Hook::Method(_, method) => {
                let (params, result) = self.signature_of(method);
                (params[1..].to_vec(), result)
            }
            _ => (Vec::new(), Type::VOID),
        }
    }
}

impl Lowering<'_, '_> {
    /// The addresses that go with an operand, in the order that [`Role::Callable`] gives.
    pub(super) fn hooks(&mut self, CppOperand { ty, .. }: CppOperand, role: &Role) -> Vec<ExprId> {
        let calls = match role {
            Role::Callable => vec![Hook::Call(ty)],
            Role::Implementation(methods) => methods.iter().map(|&method| Hook::Method(ty, method)).collect(),
            _ => return Vec::new(),
        };
        let mut hooks = vec![(*role == Role::Callable).then_some(Hook::Copy(ty)), Some(Hook::Drop(ty))];
        for call in calls {
            let result = self.builder.hook_signature(call).1;
            hooks.extend([
                Some(call),
                self.builder.program[self.builder.ty(result)].owns.then_some(Hook::Drop(result)),
            ]);
        }
        let code = self.builder.code_type(self.builder.hook_params(), TypeDef::VOID, true);
        let address = |hook: Option<Hook>| {
            hook.map_or(ExprKind::Zero, |hook| ExprKind::Function(self.builder.derived(Derived::Hook(hook))))
        };
        Vec::from_iter(hooks.into_iter().map(address)).into_iter().map(|kind| self.node(kind, code)).collect()
    }

    pub(in crate::mir::lower) fn derive_hook(&mut self, hook: Hook) {
        let (Hook::Copy(ty) | Hook::Drop(ty) | Hook::Call(ty) | Hook::Method(ty, _)) = hook;
        let ([value, arguments, result], (params, _)) =
            (self.params(["value", "arguments", "result"]), self.builder.hook_signature(hook));
        let address = self.local(value);
        let value = self.place_at(address, ty);
        let mut args = vec![value];
        args.extend(
            params.iter().zip(0..).map(|(&param, position)| self.argument_at(arguments, position, param)),
        );
        let given = match hook {
            Hook::Copy(_) => value,
            Hook::Drop(_) => {
                if self.is_resource(value) {
                    self.drop_resource(value);
                }
                let rest = if self.owns(value) { self.take(value) } else { value };
                return self.discard(rest);
            }
            Hook::Call(_) => {
                let args = self.draft.operands.add(args);
                let code = self.open(args);
                self.call_code(code, args)
            }
            Hook::Method(_, method) => self.apply_to_borrowed(method, &args),
        };
        if self.ty(given) == TypeDef::VOID {
            return self.discard(given);
        }
        let address = self.local(result);
        let typed = self.convert(address, self.builder.pointer_to(self.ty(given)), Check::Safe);
        let room = self.deref(typed, Check::Safe);
        self.overwrite(room, given);
    }

    /// A pinned place.
    fn place_at(&mut self, address: ExprId, ty: TypeId) -> ExprId {
        let typed = self.convert(address, self.builder.pointer_to(self.builder.ty(ty)), Check::Safe);
        let pointer = self.variable("address", typed);
        self.target_of(pointer)
    }

    /// An argument that is no place is taken from the room in which C++ has made it.
    fn argument_at(&mut self, arguments: LocalId, position: i128, param: TypeId) -> ExprId {
        let (row, position) = (self.local(arguments), self.int(position, ISIZE));
        let row = self.convert(row, self.builder.pointer_to(self.ty(row)), Check::Safe);
        let entry = self.safely(BinaryOp::Add, row, position);
        let address = self.deref(entry, Check::Safe);
        if let Type::Place(target) = self.model.types.get(param) {
            return self.place_at(address, target);
        }
        let place = self.place_at(address, param);
        let value = if self.owns(place) { self.take(place) } else { place };
        let local = self.variable("argument", value);
        let place = self.local(local);
        if self.is_resource(place) {
            self.drop_at_end(place);
        }
        self.local(local)
    }
}
