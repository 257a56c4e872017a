//! Which types can share storage with which.

use super::spread::spread;
use crate::mir::*;
use crate::source::Table;

/// By type, the kinds of storage that a value may hold. Types whose ids differ by 64 share a bit.
pub struct Holdings(Vec<u64>);

impl Holdings {
    pub fn of(types: &Table<TypeDef>) -> Holdings {
        let mut parts: Vec<(usize, usize, ())> = Vec::new();
        let mut kinds = vec![0; types.len()];
        for (ty, def) in types.iter().filter(|(_, def)| def.owns) {
            let mut holds = |part: Ty| parts.push((part.index(), ty.index(), ()));
            match &def.kind {
                &TypeKind::List(part) | &TypeKind::Boxed(part) | &TypeKind::Array(part, _) => holds(part),
                TypeKind::Struct(_, fields) => fields.iter().for_each(|field| holds(field.ty)),
                TypeKind::Enum(_, _, variants) => {
                    variants.iter().filter_map(|variant| variant.payload).for_each(holds)
                }
                _ => {}
            }
            kinds[ty.index()] = match def.kind {
                TypeKind::Str | TypeKind::List(_) | TypeKind::Boxed(_) => 1 << (ty.index() % 64),
                TypeKind::Erased => u64::MAX,
                _ => 0,
            };
        }
        spread(&mut kinds, parts, |part, (), whole| whole | part);
        Holdings(kinds)
    }

    /// The kinds in a value of this type, at any depth.
    pub fn within(&self, ty: Ty) -> u64 {
        self.0[ty.index()]
    }

    /// A function value has an `Erased`, which is of every kind.
    pub fn may_hold_code(&self, ty: Ty) -> bool {
        self.within(ty) == u64::MAX
    }

    /// The kind of the storage that a list or a box holds itself.
    pub fn kind(&self, ty: Ty) -> u64 {
        self.within(ty) & 1 << (ty.index() % 64)
    }
}
