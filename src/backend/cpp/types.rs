//! How types are written.

use super::emitter::Emitter;
use super::names::Item;
use crate::mir::{Passing, Signature, Ty, TypeDef, TypeKind};
use crate::source::Name;
use crate::syntax::ModuleId;
use crate::types::{FloatType, IntType};

pub fn int_name(int: IntType) -> &'static str {
    if int == IntType::U32 { "u32" } else { int.name() }
}

impl<'p> Emitter<'p> {
    pub fn ty(&mut self, ty: Ty) {
        match &self.program[ty].kind {
            TypeKind::Int(int) => self.put(int_name(*int)),
            TypeKind::Bool => self.put("bool"),
            TypeKind::Char => self.put("u8"),
            TypeKind::Float(FloatType::F32) => self.put("f32"),
            TypeKind::Float(FloatType::F64) => self.put("f64"),
            TypeKind::Void => self.runtime("Void"),
            TypeKind::Str => self.runtime("Str"),
            TypeKind::Erased => self.runtime("Erased"),
            TypeKind::List(element) => self.instance("List", *element),
            TypeKind::Boxed(content) => self.instance("Box", *content),
            TypeKind::Pointer(target) => {
                self.declared_type(*target);
                self.put("*");
            }
            TypeKind::Array(element, length) => {
                self.runtime(if self.program[ty].is_resource { "ResourceArray" } else { "Array" });
                self.put("<");
                self.ty(*element);
                self.put(", ");
                self.number(*length);
                self.put(">");
            }
            TypeKind::Code(signature) => self.code_type(signature),
            TypeKind::Struct(..) | TypeKind::Enum(..) | TypeKind::Opaque(_) => {
                self.need(Item::Type(ty));
                self.item(self.home(ty), self.own_name(ty), false);
            }
        }
    }

    /// A template of the runtime, for one type.
    pub fn instance(&mut self, template: &'p str, ty: Ty) {
        self.runtime(template);
        self.type_argument(ty);
    }

    pub fn type_argument(&mut self, ty: Ty) {
        self.put("<");
        self.ty(ty);
        self.put(">");
    }

    fn code_type(&mut self, signature: &Signature) {
        self.runtime("Code");
        self.put("<");
        self.result_type(signature.result);
        self.put("(");
        self.commas(&signature.params, |this, &(ty, passing)| this.held_type(ty, passing));
        self.put(")");
        self.no_throw();
        self.put(">");
    }

    pub fn no_throw(&mut self) {
        if !self.is_library() {
            self.put(" noexcept");
        }
    }

    pub fn result_type(&mut self, ty: Ty) {
        if self.is_void(ty) { self.put("void") } else { self.ty(ty) }
    }

    pub fn held_type(&mut self, ty: Ty, passing: Passing) {
        if passing == Passing::Lent {
            self.const_type(ty)
        } else {
            self.declared_type(ty)
        }
        if passing != Passing::Value {
            self.put("&");
        }
    }

    pub fn const_type(&mut self, ty: Ty) {
        if let TypeKind::Pointer(_) = self.program[ty].kind {
            self.ty(ty);
            self.put(" const");
        } else {
            self.put("const ");
            self.declared_type(ty);
        }
    }

    pub fn declared_type(&mut self, ty: Ty) {
        self.for_debugger(ty, |this| this.ty(ty));
    }

    pub fn is_void(&self, ty: Ty) -> bool {
        matches!(self.program[ty].kind, TypeKind::Void)
    }

    pub fn is_plain_enum(&self, ty: Ty) -> bool {
        matches!(self.program[ty].kind, TypeKind::Enum(..))
            && self.names.types[ty.index()].payloads.is_empty()
    }

    pub fn is_scalar(&self, ty: Ty) -> bool {
        match &self.program[ty].kind {
            TypeKind::Enum(..) => self.is_plain_enum(ty),
            kind => kind.is_scalar(),
        }
    }

    pub fn own_name(&self, ty: Ty) -> Name {
        self.names.name(Item::Type(ty))
    }

    pub fn home(&self, ty: Ty) -> ModuleId {
        self.names.types[ty.index()].path.expect("a struct or enum has a name").0
    }

    pub fn member(&mut self, ty: Ty, index: usize) {
        self.name(self.names.types[ty.index()].members[index]);
    }

    pub fn payload(&mut self, ty: Ty, variant: usize) {
        self.name(self.names.types[ty.index()].payloads[variant]);
    }

    pub fn member_type(&mut self, ty: Ty) {
        if !self.plan.types.sealed.contains(&ty) {
            return self.declared_type(ty);
        }
        let TypeDef { size, align, owns, .. } = self.program[ty];
        self.runtime(if owns { "SealedOwner" } else { "Sealed" });
        self.put("<");
        self.ty(ty);
        write!(self, ", {size}, {align}>");
    }

    /// Follows the name of a field or payload of type `ty`.
    #[inline]
    pub fn unseal(&mut self, ty: Ty) {
        if self.plan.types.sealed.contains(&ty) {
            self.put(".open()");
        }
    }
}
