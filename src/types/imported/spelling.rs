//! Crow's types as C++ has them, and the *codecs* of `cpp-templates/bridge/codecs.hpp`, which convert values of them.

use super::{Class, ClassKind};
use crate::parallel::lock;
use crate::types::{FloatType, IntType, Layout, Model, Type, TypeId};

impl Model {
    /// The C++ type that stands for `ty`, if one does.
    pub fn spelling(&self, ty: TypeId) -> Option<String> {
        let all = |types: &[TypeId]| {
            Some(types.iter().map(|&ty| self.spelling(ty)).collect::<Option<Vec<_>>>()?.join(", "))
        };
        Some(match self.types.get(ty) {
            Type::Void => "void".into(),
            Type::Bool => "bool".into(),
            Type::Char => "char".into(),
            Type::Int(IntType::I32) => "int".into(),
            Type::Int(int) => format!("crow_{}", int.name()),
            Type::Float(FloatType::F32) => "float".into(),
            Type::Float(FloatType::F64) => "double".into(),
            Type::Str => "::std::string".into(),
            Type::Pointer(target) => self.stored_spelling(target)? + "*",
            Type::List(element) => format!("::std::vector<{}>", self.spelling(element)?),
            Type::Array(element, length) => format!("::std::array<{}, {length}>", self.spelling(element)?),
            Type::Tuple(parts) if let pair @ [_, _] = self.types.list(parts) => {
                format!("::std::pair<{}>", all(pair)?)
            }
            Type::Tuple(parts) => format!("::std::tuple<{}>", all(self.types.list(parts))?),
            Type::Enum(symbol, args) if symbol == self.library.option => {
                format!("::std::optional<{}>", all(self.types.list(args))?)
            }
            Type::Place(target) => self.spelling(target)? + "&",
            Type::Func(params, result) => {
                let param = |&ty: &TypeId| {
                    Some(
                        self.spelling(ty)?
                            + if ty == Type::STR || self.is_object(ty) { " const&" } else { "" },
                    )
                };
                let params = self.types.list(params).iter().map(param).collect::<Option<Vec<_>>>()?;
                format!("crow_Id<{}({})>", self.spelling(result)?, params.join(", "))
            }
            Type::Cpp(_) => self.class(ty)?.spelling.clone(),
            _ => return None,
        })
    }

    /// How code in any namespace can name `class` with only the imported headers, or nothing if it cannot.
    pub fn public_name(&self, class: &Class) -> String {
        match lock(&self.imports.origins).get(&class.spelling) {
            None => from_the_top(&class.name),
            Some(origins) if origins.iter().any(|(origin, _)| origin.starts_with("struct ")) => {
                format!("struct {}", from_the_top(&class.name))
            }
            Some(_) => String::new(),
        }
    }

    /// The C++ type that has the very bytes of a `ty`.
    pub fn stored_spelling(&self, ty: TypeId) -> Option<String> {
        match self.types.get(ty) {
            Type::Array(element, length @ 1..) => {
                Some(format!("crow_Id<{}[{length}]>", self.stored_spelling(element)?))
            }
            Type::Void => self.spelling(ty),
            _ => self
                .spelling(ty)
                .filter(|_| self.is_scalar(ty) || self.class(ty).is_some() && !self.is_object(ty)),
        }
    }

    /// Whether a value goes to C++ as itself, and not by its address.
    pub fn is_scalar(&self, ty: TypeId) -> bool {
        use Type::*;
        matches!(self.types.get(ty), Bool | Char | Int(_) | Float(_) | Pointer(_))
            || matches!(self.class_kind(ty), Some(ClassKind::Enum(_)))
    }

    pub fn codec(&self, ty: TypeId) -> Option<String> {
        let (spelled, size) = (self.spelling(ty)?, self.layout(ty).size);
        Some(match self.types.get(ty) {
            Type::Void => "crow_Nothing".into(),
            Type::Func(..) => return None,
            Type::Str => format!("crow_Text<{spelled}>"),
            Type::Place(target) if self.is_object(target) => {
                format!("crow_LentObject<{}>", self.spelling(target)?)
            }
            Type::Place(target) => format!("crow_Lent<{}>", self.stored_spelling(target)?),
            Type::List(element) => format!("crow_List<{spelled}, {}>", self.codec(element)?),
            Type::Array(element, length) => {
                format!("crow_Array<{spelled}, {}, {length}>", self.codec(element)?)
            }
            Type::Enum(..) => {
                let inner = self.contents(ty)[0];
                format!(
                    "crow_Option<{spelled}, {}, {}, {size}>",
                    self.codec(inner)?,
                    self.layout(inner).align
                )
            }
            Type::Tuple(parts) => {
                let mut end = 0u64;
                let part = |(index, &part): (usize, &TypeId)| {
                    let Layout { size, align } = self.layout(part);
                    let offset = end.next_multiple_of(align);
                    end = offset + size;
                    Some(format!(", crow_Part<{index}, {offset}, {}>", self.codec(part)?))
                };
                let parts =
                    self.types.list(parts).iter().enumerate().map(part).collect::<Option<String>>()?;
                format!("crow_Tuple<{spelled}, {size}{parts}>")
            }
            _ if self.is_object(ty) => format!("crow_Object<{spelled}>"),
            _ if self.is_scalar(ty) => format!("crow_Scalar<{spelled}>"),
            _ => format!("crow_Plain<{spelled}>"),
        })
    }
}

/// Puts `::` before each name in a type that clang has printed.
fn from_the_top(name: &str) -> String {
    const KEYWORDS: &str = "bool char char8_t char16_t char32_t const double false float int long noexcept nullptr short \
                            signed true unsigned void volatile wchar_t __int128";
    let mut text = String::new();
    for piece in name.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_');
        let is_name =
            word.starts_with(|c: char| !c.is_ascii_digit()) && !KEYWORDS.split(' ').any(|it| it == word);
        text.extend([if is_name && !text.ends_with([':', '\'']) { "::" } else { "" }, piece]);
    }
    text
}
