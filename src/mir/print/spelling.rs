//! The text of names, types and literals.

use std::fmt::{self, Display};

use rustc_hash::FxHashMap;

use super::write_list;
use crate::mir::{FunctionId, GlobalId, Passing, Program, Ty, TypeDef, TypeKind};
use crate::source::Name;
use crate::types::{Bits, FloatType};

/// Names in the MIR are hints. The second thing to be called `x` is spelled `x'2`.
#[derive(Clone, Copy)]
pub struct Distinct<'a> {
    text: &'a str,
    occurrence: u32,
}

impl Display for Distinct<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.occurrence {
            1 => out.write_str(self.text),
            occurrence => write!(out, "{}'{occurrence}", self.text),
        }
    }
}

#[derive(Default)]
pub struct Occurrences(FxHashMap<Name, u32>);

impl Occurrences {
    pub fn next<'a>(&mut self, program: &'a Program, name: Name) -> Distinct<'a> {
        let count = self.0.entry(name).or_default();
        *count += 1;
        Distinct { text: &program[name], occurrence: *count }
    }
}

pub struct Spelling<'a> {
    pub program: &'a Program,
    types: Vec<Option<Distinct<'a>>>,
    globals: Vec<Distinct<'a>>,
    functions: Vec<Distinct<'a>>,
}

impl<'a> Spelling<'a> {
    pub fn new(program: &'a Program) -> Spelling<'a> {
        let distinct = |names: &mut dyn Iterator<Item = Name>| {
            let mut seen = Occurrences::default();
            names.map(|name| seen.next(program, name)).collect()
        };
        let mut seen = Occurrences::default();
        let types = program.types.iter().map(|(_, ty)| match ty.kind {
            TypeKind::Struct(name, _) | TypeKind::Enum(name, ..) | TypeKind::Opaque(name) => {
                Some(seen.next(program, name.name))
            }
            _ => None,
        });
        Spelling {
            program,
            types: types.collect(),
            globals: distinct(&mut program.globals.iter().map(|(_, global)| global.name)),
            functions: distinct(&mut program.functions.iter().map(|(_, function)| function.name)),
        }
    }

    pub fn function(&self, id: FunctionId) -> Distinct<'a> {
        self.functions[id.index()]
    }

    pub fn global(&self, id: GlobalId) -> impl Display {
        fmt::from_fn(move |out| write!(out, "@{}", self.globals[id.index()]))
    }

    pub fn ty(&self, ty: Ty) -> impl Display {
        fmt::from_fn(move |out| self.write_type(out, ty))
    }

    /// A type as a parameter or local holds it.
    pub fn passed(&self, ty: Ty, passing: Passing) -> impl Display {
        fmt::from_fn(move |out| write!(out, "{}{}", passing_mark(passing), self.ty(ty)))
    }

    fn write_type(&self, out: &mut fmt::Formatter<'_>, ty: Ty) -> fmt::Result {
        match &self.program[ty].kind {
            TypeKind::Void => out.write_str("void"),
            TypeKind::Bool => out.write_str("bool"),
            TypeKind::Char => out.write_str("char"),
            TypeKind::Str => out.write_str("str"),
            TypeKind::Erased => out.write_str("erased"),
            TypeKind::Int(int) => out.write_str(int.name()),
            TypeKind::Float(_) => out.write_str(if ty == TypeDef::F32 { "f32" } else { "f64" }),
            TypeKind::Pointer(inner) => write!(out, "*{}", self.ty(*inner)),
            TypeKind::Array(inner, length) => write!(out, "[{}; {length}]", self.ty(*inner)),
            TypeKind::List(inner) => write!(out, "[{}]", self.ty(*inner)),
            TypeKind::Boxed(inner) => write!(out, "box[{}]", self.ty(*inner)),
            TypeKind::Struct(..) | TypeKind::Enum(..) | TypeKind::Opaque(_) => {
                self.types[ty.index()].iter().try_for_each(|name| name.fmt(out))
            }
            TypeKind::Code(signature) => {
                out.write_str(if signature.foreign { "c_code(" } else { "code(" })?;
                write_list(out, &signature.params, |out, &(ty, passing)| self.passed(ty, passing).fmt(out))?;
                write!(out, ") -> {}", self.ty(signature.result))
            }
        }
    }

    pub fn int(&self, bits: Bits, ty: Ty) -> impl Display {
        fmt::from_fn(move |out| match self.program[ty].kind {
            TypeKind::Bool => write!(out, "{}", bits.unsigned() != 0),
            TypeKind::Char => write!(out, "'{}'", (bits.unsigned() as u8).escape_ascii()),
            TypeKind::Int(int) | TypeKind::Enum(_, int, _) => write!(out, "{}", bits.int(int)),
            _ => write!(out, "{}", bits.unsigned()),
        })
    }

    pub fn float(&self, bits: Bits, ty: Ty) -> impl Display {
        fmt::from_fn(move |out| match self.program[ty].kind {
            TypeKind::Float(FloatType::F32) => write!(out, "{:?}", bits.float() as f32),
            _ => write!(out, "{:?}", bits.float()),
        })
    }
}

pub fn passing_mark(passing: Passing) -> &'static str {
    match passing {
        Passing::Value => "",
        Passing::Lent => "lent ",
        Passing::Place => "&",
    }
}
