//! The operators of a C++ header that follow from a type's parts, or from the operators that Crow defines.

use indoc::formatdoc;

use super::header::Header;
use super::{Case, EnumKind, Export, Shape, TypeRef};
use crate::mir::Overload;
use crate::syntax::operator::Operator;

pub fn overload_name(overload: Overload) -> String {
    match overload {
        Overload::Operator(Operator::Binary(op)) => format!("operator{}", op.spelling()),
        Overload::Operator(Operator::Negate) => "operator-".to_owned(),
        _ => format!("crow_{}", overload.word()),
    }
}

impl Header<'_> {
    /// Each with its module.
    pub fn implied_operators(&self) -> impl Iterator<Item = (usize, String)> {
        self.interface.exports.iter().filter_map(|export| {
            let text = match export.overload? {
                Overload::EQUAL => self.inequality(export.owner?),
                Overload::LESS => self.ordering(export.owner?),
                overload if export.has_compound_form() => self.compound(export, &overload_name(overload)),
                _ => return None,
            };
            Some((export.module, text))
        })
    }

    pub fn inequality(&self, id: TypeRef) -> String {
        format!("inline bool operator!=({}) {{ return !(a == b); }}\n", self.operands(id))
    }

    fn operands(&self, id: TypeRef) -> String {
        let ty =
            if self.interface.is_plain_enum(id) { self.ty(id) } else { format!("const {}&", self.ty(id)) };
        format!("{ty} a, {ty} b")
    }

    fn ordering(&self, id: TypeRef) -> String {
        let operands = self.operands(id);
        let mut text = formatdoc! {"
            inline bool operator>({operands}) {{ return b < a; }}
            inline bool operator<=({operands}) {{ return !(b < a); }}
            inline bool operator>=({operands}) {{ return !(a < b); }}
        "};
        // From C++20 on, the standard containers would otherwise compare an `enum class` by its numbers.
        if self.interface.overload(id, Overload::EQUAL).is_some() {
            text += &formatdoc! {"
                #ifdef __cpp_lib_three_way_comparison
                inline std::partial_ordering operator<=>({operands}) {{ return crow::detail::order(a, b); }}
                #endif
            "};
        }
        text
    }

    fn compound(&self, export: &Export, name: &str) -> String {
        let (ty, operand) = (self.ty(export.params[0].ty), self.param_type(&export.params[1]));
        format!("inline {ty}& {name}=({ty}& a, {operand} b) {{ return a = {name}(a, b); }}\n")
    }

    /// The specialisations of `std::hash`.
    pub fn hashes(&self) -> String {
        let hashed = self.interface.exports.iter().filter(|export| export.overload == Some(Overload::Hash));
        let specialise = |export: &Export| {
            let (ty, name) = (self.ty(export.params[0].ty), overload_name(Overload::Hash));
            formatdoc! {"
                template <>
                struct std::hash<{ty}> {{
                  std::size_t operator()(const {ty}& value) const {{ return {name}(value); }}
                }};

            "}
        };
        hashed.map(specialise).collect()
    }

    /// The `==` that compares part by part.
    pub fn equality(&self, id: TypeRef) -> Option<String> {
        let all = |tests: Vec<String>| if tests.is_empty() { "true".to_owned() } else { tests.join(" && ") };
        let body = match &self.interface[id].shape {
            _ if !self.interface.derives_comparison(id) => return None,
            Shape::Struct(_) => {
                let fields =
                    self.names.members[id.index()].iter().map(|name| format!("a.{name} == b.{name}"));
                format!("return {};", all(fields.collect()))
            }
            Shape::Enum(EnumKind::Tagged, _, cases) => {
                let arm = |(index, case): (usize, &Case)| {
                    let same = |position| {
                        let part = self.part_name(id, index, position);
                        format!("std::get<{index}>(a.variant).{part} == std::get<{index}>(b.variant).{part}")
                    };
                    format!("    case {index}: return {};\n", all((0..case.parts.len()).map(same).collect()))
                };
                let arms: String = cases.iter().enumerate().map(arm).collect();
                format!(
                    "if (a.variant.index() != b.variant.index()) return false;\n  switch (a.variant.index()) {{\n{arms}  }}\n  return true;"
                )
            }
            _ => return None,
        };
        let ty = self.ty(id);
        Some(format!(
            "inline bool operator==([[maybe_unused]] const {ty}& a, [[maybe_unused]] const {ty}& b) {{\n  {body}\n}}\n"
        ))
    }
}
