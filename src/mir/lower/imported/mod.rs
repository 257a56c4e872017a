//! Uses of imported headers. Each becomes the call of a small C++ function that takes and gives only scalars and
//! addresses, which any back end can do.
//!
//! Whatever C++ gets the address of lies in a place that lasts to the end of the statement, as its own temporaries do.

mod catch;
mod hooks;
mod objects;
mod thunk;

pub(super) use self::catch::Catcher;
pub(super) use self::hooks::Hook;
use self::thunk::Thunk;
pub(super) use self::thunk::ThunkKey;
use super::Lowering;
use super::call::First;
use super::effects::Effects;
use crate::mir::{Check, ExprId, ExprKind, LocalId, Passing, StorageOp, Ty, TypeDef};
use crate::source::Few;
use crate::types::body::{self as checked};
use crate::types::imported::{CppUse, Gives, Role};
use crate::types::{Layout, Type, TypeId};

/// A larger object goes on the heap, so that frames stay small.
const LARGEST_SLOT: u64 = 1024;
/// For an object whose layout nobody has asked about.
const USUAL_SLOT: Layout = Layout { size: 48, align: 8 };

/// An operand that has been lowered.
#[derive(Clone, Copy)]
pub(super) struct CppOperand {
    pub value: ExprId,
    pub ty: TypeId,
    pub is_lent: bool,
}

impl Lowering<'_, '_> {
    pub(super) fn cpp_use(
        &mut self,
        expr: checked::ExprId,
        used: &CppUse,
        args: &[checked::ExprId],
    ) -> ExprId {
        let body = self.source.body;
        // A reference that goes straight back to C++ needs no handle, and must not be copied.
        let address = |arg: checked::ExprId| match body[body.lent(arg).unwrap_or(arg)].kind {
            checked::ExprKind::Deref(pointer)
                if self.model.class(body[arg].ty).is_some() && !self.model.is_scalar(body[arg].ty) =>
            {
                Some(pointer).filter(|&pointer| matches!(body[pointer].kind, checked::ExprKind::Cpp { .. }))
            }
            _ => None,
        };
        let mut args = Few::from_iter(args.iter().map(|&arg| address(arg).unwrap_or(arg)));
        self.source.on_stack.extend(args.iter().copied());
        if used.is_reversed {
            args.reverse();
        }
        let values = self.arguments(args.iter().copied(), First::Argument);
        let mut operands = Few::from_iter(args.iter().zip(0..).map(|(&arg, at)| CppOperand {
            value: self.draft.operands[values][at],
            ty: self.concrete(body[arg].ty),
            is_lent: body.lent(arg).is_some(),
        }));
        if used.is_reversed {
            operands.reverse();
        }
        let (result, on_stack) = (self.type_of(expr), self.source.on_stack.contains(&expr));
        self.call_cpp(used, &operands, result, on_stack, self.draft.catcher)
    }

    /// Notes that `value` need not be on the heap if `local`, which gets it, never hands it on.
    pub(super) fn note_home(&mut self, local: checked::LocalId, value: checked::ExprId) {
        if self.model.has_imports() && self.source.ownership.is_some_and(|it| !it.mobile.contains(&local)) {
            self.source.on_stack.insert(value);
        }
    }

    /// Whether `stmt` names a place that C++ gives. That may lie in a temporary, so they all last as long as the name.
    pub(super) fn names_cpp_place(&self, stmt: &checked::Stmt) -> bool {
        let body = self.source.body;
        let &checked::Stmt::Let(_, value) = stmt else { return false };
        let Some(place) = body.lent(value).filter(|_| self.model.has_imports()) else { return false };
        let whole = std::iter::successors(Some(place), |&part| Some(body.step(self.model, part)?.0)).last();
        whole.is_some_and(|whole| whole != place && matches!(body[whole].kind, checked::ExprKind::Cpp { .. }))
    }

    fn call_cpp(
        &mut self,
        used: &CppUse,
        operands: &[CppOperand],
        result: TypeId,
        on_stack: bool,
        catcher: Option<Catcher>,
    ) -> ExprId {
        let (mut thunk, mut args) = (Thunk::new(used), Vec::new());
        for (position, (form, &operand)) in used.forms.iter().zip(operands).enumerate() {
            // C++ may keep a view, and expects it to be good for as long as the variable is.
            if operand.ty == Type::STR && form.is_text_view() && self.has_address(operand.value) {
                self.note_pointer_to(operand.value);
            }
            let value = self.for_cpp(operand, &form.role);
            let hooks = self.hooks(operand, &form.role);
            thunk.add_operand(form, position, args.len(), hooks.len());
            args.extend([value].into_iter().chain(hooks));
        }
        let ty = self.builder.ty(result);
        let is_returned = used.gives != Gives::Value || self.model.is_scalar(result);
        let slot = self
            .model
            .class(result)
            .filter(|_| on_stack && self.model.is_object(result))
            .map(|class| class.layout);
        let slot = slot
            .map(|layout| if layout.size == 0 { USUAL_SLOT } else { layout })
            .filter(|it| it.size <= LARGEST_SLOT);
        let room = slot.map(|layout| self.lasting(self.builder.bytes_of(layout)));
        let out = (!is_returned).then(|| self.lasting(ty));
        thunk.set_result(self.model, result, args.len(), slot);
        let caught = catcher.into_iter().flat_map(|catcher| [catcher.message, catcher.failed]);
        for local in out.into_iter().chain(room).chain(caught) {
            let place = self.local(local);
            args.push(self.address_of(place, Passing::Place));
        }
        let code = thunk.finish(catcher.map(|_| args.len() - 2));
        let call = self.call_thunk(used, code, &args, if is_returned { ty } else { TypeDef::VOID });
        let value = match out {
            None if ty != TypeDef::VOID && catcher.is_none() => return call,
            None if ty != TypeDef::VOID => self.spill(call),
            None => self.as_value(call),
            Some(out) => {
                self.discard(call);
                let place = self.local(out);
                if self.owns(place) { self.take(place) } else { place }
            }
        };
        catcher.into_iter().for_each(|catcher| self.leave_if_caught(catcher));
        value
    }

    fn call_thunk(&mut self, used: &CppUse, code: String, args: &[ExprId], result: Ty) -> ExprId {
        let params = Vec::from_iter(args.iter().map(|&arg| (self.ty(arg), Passing::Value)));
        let (function, args) =
            (self.builder.thunk(used, code, &params, result), self.draft.operands.add(args.iter().copied()));
        self.draft.takes_site |= self.site == crate::mir::Site::CALLER;
        self.call_function(function, args, Effects::CALL)
    }

    /// A scalar, or else an address.
    fn for_cpp(&mut self, CppOperand { value, ty, is_lent }: CppOperand, role: &Role) -> ExprId {
        let passing = if is_lent { Passing::Place } else { Passing::Lent };
        if self.model.is_object(ty) {
            let handle = self.passed(value, passing);
            return self.object_address(handle);
        } else if self.model.is_scalar(ty) && !is_lent {
            return value;
        } else if *role == Role::Elements {
            let list = self.pin(value, false);
            let own = self.unshared(list);
            let elements = self.data(own);
            self.emit(crate::mir::StmtKind::Eval(elements));
            let list = self.repeat(list);
            return self.address_of(list, Passing::Place);
        } else if *role == Role::Terminated {
            if matches!(self.kind(value), ExprKind::Str(bytes) if !self.builder.program[bytes].contains(&0)) {
                return self.c_string(value);
            }
            let terminated = self.storage(StorageOp::Terminated, &[value], TypeDef::STR);
            let text = self.kept(terminated);
            return self.data(text);
        }
        // A callback could change a string or a list, so C++ gets a share of its own.
        let is_taken = matches!(role, Role::Callable | Role::Implementation(_));
        let stays =
            is_lent || self.is_resource(value) || !is_taken && !self.owns(value) && self.has_address(value);
        let place = if stays { value } else { self.kept(value) };
        let is_changed = !stays
            || is_taken
            || self.root_of(place).is_some_and(|local| self.draft.temporaries.contains(&local));
        self.address_of(place, if is_changed { Passing::Place } else { passing })
    }

    /// Whether `raw` is a place that outlasts the statement's other temporaries.
    fn has_address(&self, raw: ExprId) -> bool {
        match self.kind(raw) {
            ExprKind::Local(_) => !self.at(raw).spent,
            ExprKind::Global(_) | ExprKind::Deref { .. } => true,
            kind => kind.base().is_some_and(|base| self.has_address(base)),
        }
    }

    /// An empty variable that lasts to the end of the statement, and needs no drop of its own.
    fn lasting(&mut self, ty: Ty) -> LocalId {
        let name = self.name("temp");
        let local = self.new_local(name, ty, Passing::Value);
        self.draft.temporaries.push(local);
        local
    }

    fn kept(&mut self, value: ExprId) -> ExprId {
        let local = self.lasting(self.ty(value));
        self.set(local, value);
        self.local(local)
    }

    fn object_address(&mut self, handle: ExprId) -> ExprId {
        self.field(handle, objects::ADDRESS)
    }

    /// `&place` for an object, which is not the address of its handle.
    pub(super) fn address_in_handle(&mut self, handle: ExprId, pointer: Ty) -> ExprId {
        let address = self.object_address(handle);
        self.convert(address, pointer, Check::Safe)
    }

    /// The place that `pointer`, which is what `source` has been lowered to, leads to.
    pub(super) fn pointed_to(&mut self, pointer: ExprId, source: checked::ExprId, ty: TypeId) -> ExprId {
        let is_reference = matches!(self.source.body[source].kind, checked::ExprKind::Cpp { code, .. } if self.source.body[code].gives == Gives::Address);
        let is_to_object = matches!(self.model.types.get(self.concrete(self.source.body[source].ty)), Type::Pointer(target) if target != ty);
        match (is_to_object && self.model.is_object(ty), is_reference) {
            (true, _) => self.view(pointer, ty, !is_reference),
            (false, true) => self.deref(pointer, Check::Safe),
            (false, false) => self.deref(pointer, Check::Checked),
        }
    }
}
