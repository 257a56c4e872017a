//! What Crow itself does with C++ values, and the handles by which it holds objects.

use super::CppOperand;
use crate::mir::lower::derive::Derived;
use crate::mir::lower::{Builder, Lowering};
use crate::mir::{Check, ExprId, Field, LocalId, Passing, Ty, TypeDef};
use crate::syntax::Module;
use crate::types::imported::{Ability, CppUse, Gives, string_literal};
use crate::types::{IntType, Layout, Type, TypeId};

/// The fields of a handle. `cpp-templates/bridge/objects.hpp` has the same.
pub(super) const ADDRESS: u32 = 0;
const TENURE: u32 = 1;
const ALIVE: u32 = 2;
/// The tenure of a handle that owns nothing.
const VIEW: i128 = 1;

impl Builder<'_> {
    /// Room for an object.
    pub(super) fn bytes_of(&self, layout: Layout) -> Ty {
        *self.slots.value((layout.size, layout.align), || {
            let bytes = self.ty(self.model.types.intern(Type::Array(Type::int(IntType::U8), layout.size)));
            let field = Field { name: self.program.names.intern("bytes"), ty: bytes, symbol: None };
            self.add_aligned_struct(
                &format!("slot_{}_{}", layout.size, layout.align),
                Module::PRELUDE,
                field,
                layout,
            )
        })
    }

    /// The C++ object type of which `ty` is the handle.
    pub(in crate::mir::lower) fn object_of(&self, ty: Ty) -> Option<TypeId> {
        self.marked(ty).filter(|&marked| self.model.is_object(marked))
    }
}

impl Lowering<'_, '_> {
    /// A handle for what `pointer` leads to.
    pub(super) fn view(&mut self, pointer: ExprId, ty: TypeId, may_be_null: bool) -> ExprId {
        let (ty, untyped) = (self.builder.ty(ty), self.builder.pointer_to(TypeDef::VOID));
        let pointer = self.pin_value(pointer, false);
        if may_be_null {
            let bytes = self.repeat(pointer);
            let bytes = self.convert(bytes, self.builder.pointer_to(TypeDef::CHAR), Check::Safe);
            let first = self.deref(bytes, Check::Checked);
            let checked = self.address_of(first, Passing::Lent);
            self.discard(checked);
        }
        let parts = [
            self.convert(pointer, untyped, Check::Safe),
            self.int(VIEW, TypeDef::int(IntType::U8)),
            self.bool(false),
        ];
        let handle = self.aggregate(&parts, ty);
        let local = self.lasting(ty);
        self.set(local, handle);
        self.local(local)
    }

    /// Calls a function of the bridge's `crow_Object`, with scalars.
    fn on_object(&mut self, ty: TypeId, function: &str, args: &[ExprId]) {
        let spelling = self.model.spelling(ty).unwrap_or_default();
        let params = String::from_iter((0..args.len()).map(|at| format!("crow_p{at}, ")));
        let code = format!("crow_Object<{spelling}>::{function}({params}crow_at)");
        let is_of_bridge = self.model.class(ty).is_some_and(|class| class.name.starts_with("crow_"));
        let used = CppUse {
            follows_texts: !is_of_bridge,
            ..CppUse::new(u32::MAX, function, code, Vec::new(), Gives::Nothing)
        };
        let mut thunk = super::Thunk::new(&used);
        thunk.set_result(self.model, Type::VOID, 0, None);
        let call = self.call_thunk(&used, thunk.finish(None), args, TypeDef::VOID);
        self.discard(call);
    }

    /// The flag is cleared first, as for any resource.
    pub(in crate::mir::lower) fn destroy_object(&mut self, handle: ExprId, ty: TypeId) {
        let [tested, cleared, address, tenure] = [ALIVE, ALIVE, ADDRESS, TENURE].map(|field| {
            let handle = self.repeat(handle);
            self.field(handle, field)
        });
        self.when(tested, |this| {
            let no = this.bool(false);
            this.assign(cleared, no);
            this.on_object(ty, "destroy", &[address, tenure]);
        });
    }

    /// A new handle from `function`, which takes one.
    pub(in crate::mir::lower) fn object_from(
        &mut self,
        function: &str,
        handle: ExprId,
        ty: TypeId,
        passing: Passing,
    ) -> ExprId {
        let made = self.lasting(self.ty(handle));
        let [room, result] = [(); 2].map(|()| self.local(made));
        let args = [self.address_of(room, Passing::Place), self.address_of(handle, passing)];
        self.on_object(ty, function, &args);
        self.take(result)
    }

    /// Leaves in `new` what is to be dropped.
    pub(in crate::mir::lower) fn exchange_objects(&mut self, handles: [LocalId; 2], ty: TypeId) {
        let args = handles.map(|handle| {
            let handle = self.local(handle);
            self.address_of(handle, Passing::Place)
        });
        self.on_object(ty, "exchange", &args);
    }

    fn with_ability(&mut self, ability: Ability, ty: TypeId, values: &[LocalId], result: TypeId) -> ExprId {
        let used = ability.code(self.model.class(ty).expect("it is a C++ type"));
        let operands = Vec::from_iter(values.iter().map(|&value| CppOperand {
            value: self.local(value),
            ty,
            is_lent: false,
        }));
        self.call_cpp(&used, &operands, result, false, None)
    }

    /// Writes `derived` if it is for a C++ type.
    pub(in crate::mir::lower) fn derive_for_cpp(&mut self, derived: Derived) -> Option<()> {
        use Derived::*;
        let (Equal(ty) | Order(ty) | SortOrder(ty) | Hash(ty) | Write(ty) | Zero(ty)) = derived else {
            return None;
        };
        let class = self.model.class(ty)?;
        let result = match derived {
            Zero(_) => self.with_ability(Ability::Default, ty, &[], ty),
            Equal(_) => {
                let pair = self.params(["left", "right"]);
                self.with_ability(Ability::Equal, ty, &pair, Type::BOOL)
            }
            Hash(_) => {
                let ([value, state], word) = (self.params(["value", "state"]), Type::int(IntType::U64));
                let args = [self.with_ability(Ability::Hash, ty, &[value], word), self.local(state)];
                self.call_derived(Hash(word), &args)
            }
            Write(_) => {
                let [text, value] = self.params(["text", "value"]);
                let name = string_literal(format!("<{}>", class.name).as_bytes());
                let print = "[](auto& crow_out, auto& crow_it) -> decltype(void(crow_out << crow_it)) { crow_out << crow_it; }";
                let code = format!("crow_printed<::std::ostringstream>($0, {name}, {print}, 0)");
                let used = CppUse::new(u32::MAX, "print", code, vec![class.read()], Gives::Value);
                let operand = CppOperand { value: self.local(value), ty, is_lent: false };
                let (printed, text) =
                    (self.call_cpp(&used, &[operand], Type::STR, false, None), self.local(text));
                self.append(text, printed);
                return Some(());
            }
            _ => {
                let [left, right] = self.params(["left", "right"]);
                for (pair, order) in [([left, right], -1), ([right, left], 1)] {
                    let precedes = self.with_ability(Ability::Less, ty, &pair, Type::BOOL);
                    self.when(precedes, |this| this.return_int(order));
                }
                self.int(0, self.result())
            }
        };
        self.give(result);
        Some(())
    }
}
