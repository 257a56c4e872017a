//! What `[[extern]]` makes of an item, and which types can cross to C.

use rustc_hash::FxHashSet;

use super::attributes::{Attributes, Language};
use crate::check::{Checker, errors};
use crate::graph::reachable;
use crate::source::{Few, Span};
use crate::syntax::ast::{Function, Item, ItemKind};
use crate::types::{Linkage, Signature, Type, TypeId};

impl Checker<'_> {
    pub(super) fn linkage(&mut self, item: &Item, attributes: &Attributes) -> Linkage {
        let (own_name, span) = (self.spelling(item.name), self.ast[item.name].span);
        let Some((language, _)) = &attributes.language else {
            if let Some((_, span)) = attributes.name {
                self.report(errors::bad_foreign_item(span, "`name` is for an item that is also `extern`"));
            }
            return Linkage::Crow;
        };
        let (name, name_span) = attributes.name.clone().unwrap_or_else(|| (own_name.to_owned(), span));
        let function =
            if let ItemKind::Function(function) = item.kind { Some(&self.ast[function]) } else { None };
        let is_valid = match language {
            Language::Cpp { .. } => name.strip_prefix("::").unwrap_or(&name).split("::").all(is_c_identifier),
            _ => is_c_identifier(&name),
        };
        if !is_valid {
            self.report(errors::bad_foreign_name(name_span, &name));
        }
        let problem = match language {
            Language::Runtime => return Linkage::Runtime(name),
            _ if function.is_some_and(|f| f.receiver.is_some() || !f.generics.is_empty()) => {
                "a method or a generic function cannot be `extern`"
            }
            Language::C if item.is_decl => {
                return Linkage::C { name, variadic: function.is_some_and(|f| f.variadic) };
            }
            // It is callable from C as it is.
            Language::C if name == "main" && own_name == "main" => return Linkage::Crow,
            Language::C if name == "main" || name.starts_with("crow_") => {
                "`main` and names that start with `crow_` belong to the runtime"
            }
            Language::C => return Linkage::DefinedForC(name),
            Language::Cpp { header } if item.is_decl && function.is_some() => {
                return Linkage::Cpp { name, header: header.clone(), shared_guard: None };
            }
            Language::Cpp { .. } => "`extern(\"C++\", …)` is only for a `decl func`",
        };
        self.report(errors::bad_foreign_item(span, problem));
        Linkage::Crow
    }

    pub(super) fn check_foreign_signature(&mut self, function: &Function, signature: &Signature) {
        if matches!(signature.linkage, Linkage::Crow | Linkage::Runtime(_)) {
            return;
        }
        let params = function.params.iter().zip(&signature.params).map(|(param, &ty)| (param.ty, ty, true));
        for (written, ty, may_be_callback) in params.chain([(function.result, signature.result, false)]) {
            let Some(span) = written.map(|written| self.ast[written].span) else { continue };
            let is_callback = may_be_callback && matches!(self.kind_of(ty), Type::Func(..));
            let crossing = match self.kind_of(ty) {
                func if is_callback => self.model.types.parts(func),
                _ => Few::from_elem(ty, 1),
            };
            for ty in crossing.into_iter().filter(|&ty| ty != Type::STR && ty != Type::VOID) {
                let takes_structs = match signature.linkage {
                    Linkage::C { variadic, .. } => !variadic,
                    Linkage::Cpp { .. } => !is_callback,
                    _ => true,
                };
                self.report_unknown_to_c(ty, takes_structs, span);
            }
        }
    }

    pub(in crate::check) fn check_crosses_to_c(&mut self, ty: TypeId, span: Span) {
        self.report_unknown_to_c(ty, false, span);
    }

    fn report_unknown_to_c(&mut self, ty: TypeId, takes_structs: bool, span: Span) {
        let is_struct = takes_structs && matches!(self.kind_of(ty), Type::Struct(..));
        let empty = || is_struct.then(|| self.empty_part(ty)).flatten();
        if let Some(part) = self.part_unknown_to_c(ty, takes_structs).or_else(empty) {
            self.report(errors::cannot_cross_to_c(span, &self.show(ty), &self.show(part)));
        }
    }

    /// C has no struct or array without content, and compilers disagree on how one is passed.
    fn empty_part(&self, ty: TypeId) -> Option<TypeId> {
        let contents = |part| match self.kind_of(part) {
            Type::Struct(symbol, args) => Some(self.model.fields(symbol, args)),
            Type::Array(element, length) => Some(Few::from_elem(element, usize::from(length > 0))),
            _ => None,
        };
        reachable([ty], |part| contents(part).unwrap_or_default())
            .find(|&part| contents(part).is_some_and(|inner| inner.is_empty()))
    }

    /// An array crosses only inside a struct or behind a pointer.
    fn part_unknown_to_c(&self, ty: TypeId, takes_structs: bool) -> Option<TypeId> {
        let (mut seen, mut pending) = (FxHashSet::from_iter([ty]), vec![ty]);
        while let Some(part) = pending.pop() {
            let inner = match self.kind_of(part) {
                Type::Error | Type::Int(_) | Type::Float(_) | Type::Bool | Type::Char => continue,
                _ if self.model.is_marked(part) => return Some(part),
                Type::Enum(..) if self.model.is_plain_enum(part) => continue,
                Type::Pointer(target) if target == Type::VOID => continue,
                Type::Pointer(target) => Few::from_elem(target, 1),
                Type::Struct(symbol, args)
                    if (takes_structs || part != ty) && symbol != self.model.library.map =>
                {
                    self.model.fields(symbol, args)
                }
                Type::Array(element, _) if part != ty => Few::from_elem(element, 1),
                _ => return Some(part),
            };
            pending.extend(inner.into_iter().filter(|&inner| seen.insert(inner)));
        }
        None
    }
}

fn is_c_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
