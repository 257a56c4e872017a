//! How values lie in memory.

use std::sync::Mutex;

use super::imported::ClassKind;
use super::{FloatType, IntType, Model, Type, TypeId};
use crate::graph::Components;
use crate::parallel::lock;
use crate::source::{Few, Interner};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
}

/// All that the language needs to know of a target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum DataModel {
    #[default]
    Bits64,
    Bits32,
    /// As `Bits32`, but nothing is aligned to more than 4 bytes.
    I386,
}

impl DataModel {
    pub fn of(pointer_bits: u8, is_x86: bool) -> Option<DataModel> {
        match pointer_bits {
            64 => Some(DataModel::Bits64),
            32 => Some(if is_x86 { DataModel::I386 } else { DataModel::Bits32 }),
            _ => None,
        }
    }

    pub fn pointer(self) -> Layout {
        self.pointers(1)
    }

    /// What `int` is on this target.
    pub fn resolve(self, int: IntType) -> IntType {
        match int {
            IntType::Isize if self != DataModel::Bits64 => IntType::Isize32,
            IntType::Usize if self != DataModel::Bits64 => IntType::Usize32,
            _ => int,
        }
    }

    fn scalar(self, size: u64) -> Layout {
        Layout { size, align: if self == DataModel::I386 { size.min(4) } else { size } }
    }

    fn pointers(self, count: u64) -> Layout {
        let align = if self == DataModel::Bits64 { 8 } else { 4 };
        Layout { size: align * count, align }
    }
}

#[derive(Debug, Default)]
pub(super) struct Layouts {
    known: Interner<TypeId, Layout>,
    /// Types that contain each other in place are in one component.
    containment: Mutex<Components<TypeId>>,
}

impl Layout {
    /// No type may take this many bytes.
    pub const LIMIT: u64 = 1 << 30;
    /// C++ gives a type without content one byte.
    pub const EMPTY: Layout = Layout { size: 1, align: 1 };

    /// Fields one after another, as C lays them out.
    pub fn of_struct(fields: impl IntoIterator<Item = Layout>) -> Layout {
        let whole = fields.into_iter().fold(Layout { size: 0, align: 1 }, |so_far, field| Layout {
            size: round_up(so_far.size, field.align).saturating_add(field.size),
            align: so_far.align.max(field.align),
        });
        Layout { size: round_up(whole.size.max(1), whole.align), ..whole }
    }
}

fn round_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(size)
}

impl Model {
    /// A type parameter counts as one byte, so the layout of a generic type is the least that it can have.
    pub fn layout(&self, ty: TypeId) -> Layout {
        *self.layouts.known.value(ty, || self.lay_out(ty))
    }

    /// A marked type ends in a flag that tells whether it has yet to be dropped.
    fn lay_out(&self, ty: TypeId) -> Layout {
        match self.types.get(ty) {
            Type::Cpp(_) if let Some(class) = self.class(ty) => match class.kind {
                ClassKind::Enum(tag) => self.layout(Type::int(tag)),
                ClassKind::Plain => class.layout,
                ClassKind::Object => Layout::of_struct([self.types.data_model.pointer(), Layout::EMPTY]),
                ClassKind::Path | ClassKind::Pointee(_) => Layout::EMPTY,
            },
            _ if !self.is_marked(ty) => self.unmarked_layout(ty),
            Type::Struct(symbol, args) if !self.decl(symbol).contains_itself => {
                self.struct_layout(&[&self.fields(symbol, args)[..], &[Type::BOOL]].concat())
            }
            _ => Layout::of_struct([self.unmarked_layout(ty), self.layout(Type::BOOL)]),
        }
    }

    /// The layout that `ty` would have without `[[resource]]`.
    pub fn unmarked_layout(&self, ty: TypeId) -> Layout {
        let target = self.types.data_model;
        match self.types.get(ty) {
            Type::Int(int) => target.scalar(u64::from(int.bits() / 8)),
            Type::Float(FloatType::F32) => target.scalar(4),
            Type::Float(FloatType::F64) => target.scalar(8),
            Type::Pointer(_) => target.pointer(),
            Type::Func(..) | Type::Proto(..) => target.pointers(2),
            Type::Str | Type::List(_) => target.pointers(3),
            Type::Array(element, length @ 1..) => {
                let element = self.layout(element);
                Layout { size: element.size.saturating_mul(length), ..element }
            }
            Type::Struct(symbol, args) if !self.decl(symbol).contains_itself => {
                self.struct_layout(&self.fields(symbol, args))
            }
            Type::Tuple(parts) => self.struct_layout(self.types.list(parts)),
            Type::Enum(symbol, args) => {
                let decl = self.decl(symbol);
                let payloads = decl.members.iter().map(|&variant| self.payload(variant, args));
                let union = payloads
                    .filter(|payload| !payload.is_empty())
                    .map(|payload| {
                        if self.is_boxed(ty, payload) {
                            target.pointer()
                        } else {
                            self.struct_layout(payload)
                        }
                    })
                    .reduce(|a, b| Layout { size: a.size.max(b.size), align: a.align.max(b.align) });
                Layout::of_struct([self.layout(Type::int(decl.repr))].into_iter().chain(union))
            }
            _ => Layout::EMPTY,
        }
    }

    /// Whether `ty` is past the limit on size, though nothing in it is.
    pub fn is_first_oversized(&self, ty: TypeId) -> bool {
        let is_oversized = |ty| self.layout(ty).size >= Layout::LIMIT;
        is_oversized(ty) && !self.contents(ty).into_iter().any(is_oversized)
    }

    fn struct_layout(&self, fields: &[TypeId]) -> Layout {
        Layout::of_struct(fields.iter().map(|&field| self.layout(field)))
    }

    /// Whether a payload of the enum `ty` contains that enum again, and so is kept on the heap.
    pub fn is_boxed(&self, ty: TypeId, payload: &[TypeId]) -> bool {
        let mut components = lock(&self.layouts.containment);
        let own = components.of(ty, |ty| self.held_in_place(ty));
        payload.iter().any(|&part| components.of(part, |ty| self.held_in_place(ty)) == own)
    }

    fn held_in_place(&self, ty: TypeId) -> Few<TypeId> {
        match self.types.get(ty) {
            Type::Struct(symbol, args) => self.fields(symbol, args),
            Type::Array(..) | Type::Enum(..) | Type::Tuple(_) => self.contents(ty),
            _ => Few::new(),
        }
    }
}
