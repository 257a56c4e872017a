//! Values. A copy is a whole copy: nothing is ever shared.

use std::fmt::{self, Display};

use super::Scope;
use super::compare::equal;
use super::print::shortest;
use crate::text::{commas, variant};
use crate::tree::{Function, Name, Program};
use crate::types::Type;

#[derive(Clone)]
pub enum Value<'p> {
    Void,
    Int(i128),
    F32(f32),
    F64(f64),
    Bool(bool),
    Char(u8),
    Str(Vec<Value<'p>>),
    /// Or an array.
    List(Vec<Value<'p>>),
    Map(Map<'p>),
    /// Or a tuple, whose name is empty.
    Struct {
        name: Name,
        fields: Vec<Name>,
        parts: Vec<Value<'p>>,
    },
    Variant {
        /// Empty for an `Option` or a `Result`.
        owner: Name,
        tag: usize,
        name: Name,
        labels: Vec<Name>,
        parts: Vec<Value<'p>>,
    },
    Function(Closure<'p>),
    /// What a `to_str` gave, in place of its receiver.
    Printed(String),
}

#[derive(Clone, Default)]
pub struct Map<'p> {
    pub keys: Vec<Value<'p>>,
    pub values: Vec<Value<'p>>,
}

#[derive(Clone)]
pub struct Closure<'p>(pub &'p Function, pub Scope<'p>);

impl<'p> Map<'p> {
    pub fn position(&self, program: &'p Program, key: &Value<'p>) -> Option<usize> {
        self.keys.iter().position(|it| equal(program, it, key))
    }
}

impl<'p> Value<'p> {
    pub fn scalar(number: i128, ty: &Type) -> Self {
        match ty {
            Type::Bool => Value::Bool(number != 0),
            Type::Char => Value::Char(number as u8),
            Type::F32 => Value::F32(number as f32),
            Type::F64 => Value::F64(number as f64),
            _ => Value::Int(number),
        }
    }

    pub fn rounded(number: f64, ty: &Type) -> Self {
        if *ty == Type::F32 { Value::F32(number as f32) } else { Value::F64(number) }
    }

    pub fn str(text: &str) -> Self {
        Value::Str(text.bytes().map(Value::Char).collect())
    }

    pub fn option(payload: Option<Self>) -> Self {
        let tag = usize::from(payload.is_some());
        Value::Variant {
            owner: "",
            tag,
            name: ["None", "Some"][tag],
            labels: Vec::new(),
            parts: payload.into_iter().collect(),
        }
    }

    pub fn structure(program: &Program, ty: &Type, parts: Vec<Self>) -> Self {
        Value::Struct {
            name: program.name(ty),
            fields: program.fields(ty).iter().map(|it| it.name).collect(),
            parts,
        }
    }

    pub fn variant(program: &Program, ty: &Type, tag: usize, parts: Vec<Self>) -> Self {
        let name = program.variants(ty)[tag].0;
        Value::Variant { owner: program.name(ty), tag, name, labels: program.labels(ty), parts }
    }

    pub fn zero(program: &Program, ty: &Type) -> Option<Self> {
        Some(match ty {
            _ if program.is_marked(program.name(ty)) => return None,
            Type::Int(_) | Type::F32 | Type::F64 | Type::Bool | Type::Char => Value::scalar(0, ty),
            Type::Str => Value::str(""),
            Type::List(_) => Value::List(Vec::new()),
            Type::Array(element, length) => Value::List(vec![Value::zero(program, element)?; *length]),
            Type::Map(..) => Value::Map(Map::default()),
            Type::Struct(..) | Type::Tuple(_) => {
                let parts = (0..program.fields(ty).len()).map(|field| Value::default(program, ty, field));
                Value::structure(program, ty, parts.collect::<Option<_>>()?)
            }
            _ => {
                program.variants(ty).first().filter(|it| it.1.is_empty())?;
                Value::variant(program, ty, 0, Vec::new())
            }
        })
    }

    /// Of a field that a literal leaves out.
    pub fn default(program: &Program, ty: &Type, field: usize) -> Option<Self> {
        let field = &program.fields(ty)[field];
        field.default.map(Value::Int).or_else(|| Value::zero(program, &field.ty))
    }

    pub fn number(&self) -> i128 {
        match *self {
            Value::Int(number) => number,
            Value::Bool(truth) => truth.into(),
            Value::Char(byte) => byte.into(),
            Value::Variant { tag, .. } => tag as i128,
            _ => unreachable!("{self} is not a number"),
        }
    }

    pub fn float(&self) -> Option<f64> {
        match *self {
            Value::F32(number) => Some(number.into()),
            Value::F64(number) => Some(number),
            _ => None,
        }
    }

    /// The name of its type, if that is one of the program's own.
    pub fn owner(&self) -> Name {
        if let Value::Struct { name: owner, .. } | Value::Variant { owner, .. } = self { owner } else { "" }
    }

    pub fn is_true(&self) -> bool {
        self.number() != 0
    }

    /// What a `Some` or an `Ok` holds.
    pub fn payload(&self) -> Option<Self> {
        matches!(self, Value::Variant { name: "Some" | "Ok", .. }).then(|| self.parts()[0].clone())
    }

    pub fn parts(&self) -> &[Self] {
        match self {
            Value::Str(parts) | Value::List(parts) | Value::Map(Map { values: parts, .. }) => parts,
            Value::Struct { parts, .. } | Value::Variant { parts, .. } => parts,
            _ => &[],
        }
    }

    pub fn parts_mut(&mut self) -> &mut Vec<Self> {
        match self {
            Value::Str(parts) | Value::List(parts) | Value::Map(Map { values: parts, .. }) => parts,
            Value::Struct { parts, .. } | Value::Variant { parts, .. } => parts,
            _ => unreachable!("{self} has no parts"),
        }
    }

    pub fn size(&self) -> usize {
        1 + self.parts().iter().map(Value::size).sum::<usize>()
    }

    /// As it prints inside another value.
    fn quoted(&self) -> String {
        match self {
            Value::Char(byte) => format!("{:?}", char::from(*byte)),
            Value::Str(_) => format!("{:?}", self.to_string()),
            _ => self.to_string(),
        }
    }
}

impl Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let parts = self.parts().iter().map(Value::quoted);
        let labelled = |(label, part)| format!("{label}: {part}");
        match self {
            Value::Void => Ok(()),
            Value::Int(number) => number.fmt(out),
            Value::F32(number) => shortest(*number).fmt(out),
            Value::F64(number) => shortest(*number).fmt(out),
            Value::Printed(text) => text.fmt(out),
            Value::Bool(truth) => truth.fmt(out),
            Value::Char(byte) => char::from(*byte).fmt(out),
            Value::Str(bytes) => bytes.iter().try_for_each(|byte| byte.fmt(out)),
            Value::List(_) => write!(out, "[{}]", commas(parts)),
            Value::Map(map) => {
                write!(out, "{{{}}}", commas(map.keys.iter().map(Value::quoted).zip(parts).map(labelled)))
            }
            Value::Struct { name: "", .. } => write!(out, "({})", commas(parts)),
            Value::Struct { name, fields, .. } => {
                write!(
                    out,
                    "{name}{{{}}}",
                    commas(fields.iter().map(|it| it.to_string()).zip(parts).map(labelled))
                )
            }
            Value::Variant { name, labels, .. } => variant(name, labels, parts).fmt(out),
            Value::Function(_) => "<func>".fmt(out),
        }
    }
}
