//! Types as they are written in Crow.

use super::{Bound, Model, Type, TypeId, TypeList};
use crate::source::Names;
use crate::symbols::SymbolId;

/// A type may have millions of parts, which no reader wants to see.
const LONGEST_SHOWN: usize = 200;

impl Model {
    pub fn show(&self, ty: TypeId, names: &Names) -> String {
        let mut text = String::new();
        self.write_type(&mut text, ty, names);
        text
    }

    pub fn show_bound(&self, bound: Bound, names: &Names) -> String {
        match bound {
            Bound::Proto(proto) => self.show(proto, names),
            built_in => format!("{built_in:?}"),
        }
    }

    fn write_type(&self, out: &mut String, ty: TypeId, names: &Names) {
        let name = |symbol: SymbolId| &names[self.symbols.tree[symbol].name];
        let mut around = |before: &str, inner: TypeId, after: &str| {
            out.push_str(before);
            self.write_type(out, inner, names);
            out.push_str(after);
        };
        match self.types.get(ty) {
            Type::Error | Type::Unknown => out.push('_'),
            Type::Void => out.push_str("void"),
            Type::Bool => out.push_str("bool"),
            Type::Char => out.push_str("char"),
            Type::Str => out.push_str("str"),
            Type::Int(int) => out.push_str(int.name()),
            Type::Float(_) => out.push_str(if ty == Type::F32 { "f32" } else { "f64" }),
            Type::Pointer(target) => around("*", target, ""),
            Type::Place(target) => around("&", target, ""),
            Type::List(element) | Type::View(element) => around("[", element, "]"),
            Type::Array(element, length) => around("[", element, &format!("; {length}]")),
            Type::Cpp(_) => out.extend(self.class(ty).map(|class| &*class.name)),
            Type::Param(symbol, _) => out.push_str(name(symbol)),
            Type::Tuple(parts) => self.write_list(out, "(", parts, ")", names),
            Type::Struct(symbol, args) | Type::Enum(symbol, args) | Type::Proto(symbol, args) => {
                out.push_str(name(symbol));
                if !self.types.list(args).is_empty() {
                    self.write_list(out, "[", args, "]", names);
                }
            }
            Type::Func(params, result) => {
                self.write_list(out, "func(", params, ")", names);
                if result != Type::VOID {
                    out.push_str(" -> ");
                    self.write_type(out, result, names);
                }
            }
        }
    }

    fn write_list(&self, out: &mut String, open: &str, list: TypeList, close: &str, names: &Names) {
        out.push_str(open);
        for (index, &ty) in self.types.list(list).iter().enumerate() {
            out.push_str(if index == 0 { "" } else { ", " });
            if out.len() > LONGEST_SHOWN {
                out.push('…');
                break;
            }
            self.write_type(out, ty, names);
        }
        out.push_str(close);
    }
}
