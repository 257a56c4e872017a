//! The types of the MIR. Generics, protos, function values and maps are gone: they have become these.
//!
//! Two rules hold for every type. A value may be relocated by copying its bytes. And all-zero bytes are a valid value
//! that owns nothing, which is what a move leaves behind.

use super::{FunctionId, Passing, Program};
use crate::source::{Few, Id, Name};
use crate::symbols::SymbolId;
use crate::syntax::ModuleId;
use crate::types::{DataModel, FloatType, IntType};

/// Equal types have equal ids.
pub type Ty = Id<TypeDef>;

#[derive(Clone, Debug)]
pub struct TypeDef {
    pub kind: TypeKind,
    /// As in C++: a type without content takes one byte.
    pub size: u64,
    pub align: u64,
    /// It holds counted storage, so a copy takes a share and a drop gives one up.
    pub owns: bool,
    /// It is never copied, its storage is never shared, and dropping it can be seen. It also `owns`.
    pub is_resource: bool,
    /// Of a resource: `(&T)`, which drops the resources in a value in their order, and leaves none. The code calls this
    /// wherever the language says. See also [`Program::dropper_of_destructor`].
    pub dropper: Option<FunctionId>,
    /// Of a type from a header: its name in C++, which is empty if it has none. Only an interface looks at this. An enum
    /// is an `Int`, and an object behind a pointer is `Void`.
    pub imported: Option<Name>,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    /// As a result, nothing is returned. Anywhere else it is a value without content.
    Void,
    Bool,
    /// An unsigned byte.
    Char,
    Int(IntType),
    Float(FloatType),
    /// Stored like a list of `Char`.
    Str,
    Pointer(Ty),
    Array(Ty, u64),
    /// A pointer, a length and a counted owner. Literals and borrowed data have no owner.
    List(Ty),
    Struct(TypeName, Vec<Field>),
    /// A tag of the given type, then room for the largest payload.
    Enum(TypeName, IntType, Vec<Variant>),
    /// A foreign struct, known only behind a pointer.
    Opaque(TypeName),
    /// A counted pointer to a value on the heap.
    Boxed(Ty),
    /// A `Boxed` that has forgotten its type but knows how to drop itself: what a function value has captured, or
    /// what a proto holds. It is null where there is nothing to hold.
    Erased,
    /// The address of a function.
    Code(Signature),
}

/// A hint: the back end makes it a valid and distinct name of its own language.
#[derive(Clone, Copy, Debug)]
pub struct TypeName {
    pub name: Name,
    pub module: ModuleId,
    /// The struct or enum that this is, or is an instance of.
    pub symbol: Option<SymbolId>,
    pub is_tuple: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: Name,
    pub ty: Ty,
    pub symbol: Option<SymbolId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Variant {
    pub name: Name,
    /// Where any variant has a payload, tags are the positions of the variants.
    pub tag: i128,
    /// The one value that it carries or a struct of several, `Boxed` if that contains the enum again.
    pub payload: Option<Ty>,
    /// How many values the source gives it.
    pub arity: u32,
    pub symbol: SymbolId,
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub params: Vec<(Ty, Passing)>,
    pub result: Ty,
    /// Called from C, so it must stay as it is written.
    pub foreign: bool,
}

impl Program {
    /// What must be called first where a `ty` is dropped without a statement, as by unwinding or a host. An enum needs
    /// that only to keep the runtime out of its lists and boxes.
    pub fn dropper_of_destructor(&self, ty: Ty) -> Option<FunctionId> {
        let is_named = |ty: Ty| matches!(self[ty].kind, TypeKind::Struct(..) | TypeKind::Enum(..));
        self[ty].dropper.filter(|_| match &self[ty].kind {
            TypeKind::Enum(_, _, variants) => {
                variants.iter().flat_map(|it| it.payload).any(|it| self[it].is_resource && !is_named(it))
            }
            _ => is_named(ty),
        })
    }

    pub fn element(&self, ty: Ty) -> Ty {
        self[ty].kind.element()
    }

    pub fn part(&self, ty: Ty, index: usize) -> Ty {
        self[ty].kind.part(index)
    }

    pub fn variant(&self, ty: Ty, index: u32) -> &Variant {
        let TypeKind::Enum(_, _, variants) = &self[ty].kind else {
            unreachable!("only an enum has variants")
        };
        &variants[index as usize]
    }

    pub fn signature(&self, code: Ty) -> &Signature {
        self[code].kind.signature()
    }

    /// Whether `ty` is a struct of bytes for C++, with more alignment than those ask for.
    pub fn is_aligned_bytes(&self, ty: Ty) -> bool {
        matches!(&self[ty].kind, TypeKind::Struct(_, fields) if matches!(fields[..], [only] if self[only.ty].align < self[ty].align))
    }

    pub fn part_count(&self, ty: Ty) -> Option<usize> {
        self[ty].kind.part_count()
    }
}

impl TypeKind {
    /// What a list, string or array holds, a pointer points to, or a box contains.
    pub fn element(&self) -> Ty {
        match *self {
            TypeKind::List(inner)
            | TypeKind::Array(inner, _)
            | TypeKind::Pointer(inner)
            | TypeKind::Boxed(inner) => inner,
            TypeKind::Str => TypeDef::CHAR,
            ref other => unreachable!("{other:?} has no elements"),
        }
    }

    /// The type of a struct's field, or of any element of an array or list.
    pub fn part(&self, index: usize) -> Ty {
        if let TypeKind::Struct(_, fields) = self { fields[index].ty } else { self.element() }
    }

    pub fn signature(&self) -> &Signature {
        let TypeKind::Code(signature) = self else { unreachable!("only code has a signature") };
        signature
    }

    /// How many fields a struct has, or elements an array.
    pub fn part_count(&self) -> Option<usize> {
        match self {
            TypeKind::Struct(_, fields) => Some(fields.len()),
            TypeKind::Array(_, length) => Some(*length as usize),
            _ => None,
        }
    }

    /// The type of each field, of each variant's payload, or else of what an array, list or box holds.
    pub fn held(&self) -> Few<Option<Ty>> {
        match self {
            TypeKind::Struct(_, fields) => fields.iter().map(|field| Some(field.ty)).collect(),
            TypeKind::Enum(_, _, variants) => variants.iter().map(|variant| variant.payload).collect(),
            TypeKind::Array(inner, _) | TypeKind::List(inner) | TypeKind::Boxed(inner) => {
                Few::from_elem(Some(*inner), 1)
            }
            _ => Few::new(),
        }
    }

    /// A number, `bool`, `char`, address, or enum without payloads.
    pub fn is_scalar(&self) -> bool {
        use TypeKind::*;
        match self {
            Bool | Char | Int(_) | Float(_) | Pointer(_) | Code(_) => true,
            Enum(_, _, variants) => variants.iter().all(|variant| variant.payload.is_none()),
            _ => false,
        }
    }
}

/// The first types of every program.
impl TypeDef {
    pub const VOID: Ty = Ty::new(0);
    pub const BOOL: Ty = Ty::new(1);
    pub const CHAR: Ty = Ty::new(2);
    pub const STR: Ty = Ty::new(3);
    pub const ERASED: Ty = Ty::new(4);
    pub const F32: Ty = Ty::new(5);
    pub const F64: Ty = Ty::new(6);

    const FIRST_INT: usize = 7;
    pub(super) const PRIMITIVES: usize = Self::FIRST_INT + IntType::ALL.len();

    pub const fn int(ty: IntType) -> Ty {
        Ty::new(Self::FIRST_INT + ty.position())
    }

    /// Tells an integer type by its id alone, and so not whether `isize` and `usize` are narrower than they seem.
    #[inline]
    pub fn as_int(ty: Ty) -> Option<IntType> {
        IntType::ALL.get(ty.index().wrapping_sub(Self::FIRST_INT)).copied()
    }
}

impl TypeDef {
    pub fn pointer(target: Ty, data_model: DataModel) -> TypeDef {
        TypeDef {
            kind: TypeKind::Pointer(target),
            size: data_model.pointer().size,
            align: data_model.pointer().align,
            owns: false,
            is_resource: false,
            dropper: None,
            imported: None,
        }
    }

    /// Referring to such a value is cheaper than copying it.
    pub fn is_worth_lending(&self) -> bool {
        self.owns || self.size > 16
    }
}
