//! How each type of the MIR lies in memory, and whether it is also a value.

use super::ir::{Scalar, put, put_list, spelled};
use super::names::type_name;
use crate::mir::{Passing, Program, Ty, TypeDef, TypeKind};

pub const LIST: &str = "%list";

pub struct Types {
    layouts: Vec<(Option<Scalar>, String)>,
    /// Of the named types.
    pub definitions: String,
}

impl Types {
    pub fn new(program: &Program) -> Types {
        let layouts = program.types.iter().map(|(ty, def)| (scalar(&def.kind), spelling(program, ty)));
        let mut types = Types { layouts: layouts.collect(), definitions: String::new() };
        let mut out = spelled((LIST, " = type { ptr, i64, ptr }\n"));
        for (ty, def) in program.types.iter().filter(|&(ty, _)| types.scalar(ty).is_none()) {
            match &def.kind {
                TypeKind::Struct(..) if program.is_aligned_bytes(ty) => {
                    let room = format!("[{} x <{} x i8>]", def.size / def.align, def.align);
                    put!(&mut out, types.stored(ty), " = type { ", room, " }\n");
                }
                TypeKind::Struct(_, fields) => {
                    put!(&mut out, types.stored(ty), " = type { ", fields.is_empty().then_some("i8"));
                    put_list(&mut out, fields, |out, field| put!(out, types.stored(field.ty)));
                    put!(&mut out, " }\n");
                }
                TypeKind::Enum(_, tag, _) => {
                    let room = format!("[{} x i{}]", payload_room(def) / def.align, 8 * def.align);
                    put!(&mut out, types.stored(ty), " = type { ", Scalar::Int(*tag), ", ", room, " }\n");
                }
                _ => {}
            }
        }
        types.definitions = out;
        types
    }

    /// Any other type is handled by its address.
    pub fn scalar(&self, ty: Ty) -> Option<Scalar> {
        self.layouts[ty.index()].0
    }

    pub fn value_type(&self, ty: Ty) -> Scalar {
        self.scalar(ty).expect("only a scalar is used as a value")
    }

    /// The type of a parameter.
    pub fn passed(&self, ty: Ty, passing: Passing) -> Scalar {
        self.scalar(ty).filter(|_| passing == Passing::Value).unwrap_or(Scalar::Pointer)
    }

    pub fn is_returned_in_memory(&self, ty: Ty) -> bool {
        self.scalar(ty).is_none() && ty != TypeDef::VOID
    }

    pub fn stored(&self, ty: Ty) -> &str {
        &self.layouts[ty.index()].1
    }
}

fn scalar(kind: &TypeKind) -> Option<Scalar> {
    match *kind {
        TypeKind::Bool => Some(Scalar::Bool),
        TypeKind::Char => Some(Scalar::BYTE),
        TypeKind::Int(int) => Some(Scalar::Int(int)),
        TypeKind::Enum(_, tag, _) if kind.is_scalar() => Some(Scalar::Int(tag)),
        TypeKind::Float(float) => Some(Scalar::Float(float)),
        TypeKind::Pointer(_) | TypeKind::Code(_) | TypeKind::Boxed(_) | TypeKind::Erased => {
            Some(Scalar::Pointer)
        }
        _ => None,
    }
}

fn spelling(program: &Program, ty: Ty) -> String {
    let kind = &program[ty].kind;
    match (scalar(kind), kind) {
        (Some(scalar), _) => spelled(scalar.stored()),
        (_, TypeKind::Str | TypeKind::List(_)) => LIST.into(),
        (_, &(TypeKind::Struct(name, _) | TypeKind::Enum(name, ..))) => type_name(program, ty, name),
        (_, &TypeKind::Array(element, length @ 1..)) => {
            format!("[{length} x {}]", spelling(program, element))
        }
        _ => "i8".into(),
    }
}

/// The bytes of an enum after its tag, which is padded to the alignment of the whole.
pub fn payload_room(ty: &TypeDef) -> u64 {
    ty.size - ty.align
}
