//! The arguments of a use. Most become operands, but some mean more to C++ as text.

use super::super::operand::{Operand, Value};
use super::super::term::Term;
use super::Passed;
use crate::check::Checker;
use crate::syntax::ast;
use crate::types::imported::{Constant, Role};
use crate::types::{Type, TypeId};

impl Checker<'_> {
    pub(super) fn cpp_arguments(&mut self, args: &[ast::ExprId], operands: &mut Vec<Passed>) -> String {
        Vec::from_iter(args.iter().map(|&arg| self.cpp_argument(arg, Type::UNKNOWN, operands))).join(", ")
    }

    /// Gives the C++ for `arg`, and adds the operands that this has.
    pub(super) fn cpp_argument(
        &mut self,
        arg: ast::ExprId,
        hint: TypeId,
        operands: &mut Vec<Passed>,
    ) -> String {
        let text = self.expanded(arg, |this, arg| match this.ast[arg].kind {
            ast::ExprKind::List(elements) => this.braces(&this.ast[elements], operands),
            _ => {
                let operand = this.cpp_operand(arg, hint);
                this.hole_for(operand, operands)
            }
        });
        text.unwrap_or_else(|| self.hole_for(Operand::error(self.ast[arg].span), operands))
    }

    /// As `expr`, but what only C++ can tell the type of has a path for one: `null`, or the name of some overloads.
    pub(in crate::check::code) fn cpp_operand(&mut self, arg: ast::ExprId, hint: TypeId) -> Operand {
        let span = self.ast[arg].span;
        let as_text = |this: &Self, text: &str| Operand::int(0, this.model.path_type(text), span);
        match self.ast[arg].kind {
            ast::ExprKind::Null => as_text(self, "nullptr"),
            ast::ExprKind::Dotted(name) if !self.is_cpp(hint) && self.spelling(name) == "None" => {
                as_text(self, "std::nullopt")
            }
            ast::ExprKind::Call { callee, .. }
                if matches!(self.ast[callee].kind, ast::ExprKind::Dotted(_)) && hint == Type::UNKNOWN =>
            {
                let option = self
                    .model
                    .types
                    .substitute(self.model.symbols[self.model.library.option].ty, &[Type::UNKNOWN]);
                self.expr(arg, option)
            }
            _ if self.is_ampersand(arg) => self.expr(arg, self.intern(Type::Place(Type::UNKNOWN))),
            _ if self.names_cpp(arg) => match self.term(arg, hint) {
                Term::Path(path) if self.is_better_as_text(&path, span) => as_text(self, &path),
                term => self.term_value(term, hint, span),
            },
            // Only an enum needs its type. Any other hint would convert what C++ should see as it is.
            _ if self.is_cpp(hint) && !self.model.is_scalar(hint) => self.expr(arg, Type::UNKNOWN),
            _ => self.guided(arg, hint, &|_| hint),
        }
    }

    fn is_better_as_text(&self, path: &str, span: crate::source::Span) -> bool {
        let entity = Some(path).filter(|path| !path.is_empty()).and_then(|path| self.entity(path, span).ok());
        entity.is_some_and(|entity| match entity.value {
            Err(refusal) => !refusal.is_unknown_name() && !entity.is_namespace && entity.ty.is_err(),
            // It may be `NULL`.
            Ok(_) => entity.is_macro && entity.constant == Some(Constant::Int(0)),
        })
    }

    pub(super) fn hole_for(&mut self, operand: Operand, operands: &mut Vec<Passed>) -> String {
        if let Term::Path(text) = self.term_of_type(operand.ty) {
            return text;
        }
        operands.push(self.passed(operand));
        format!("${}", operands.len() - 1)
    }

    /// A list literal is a list in braces. Its constants stay constants, since braces refuse to narrow anything else.
    pub(super) fn braces(&mut self, elements: &[ast::ExprId], operands: &mut Vec<Passed>) -> String {
        let parts = elements.iter().map(|&element| {
            if let ast::ExprKind::List(parts) | ast::ExprKind::Tuple(parts) = self.ast[element].kind {
                return self.braces(&self.ast[parts], operands);
            }
            let operand = self.cpp_operand(element, Type::UNKNOWN);
            match operand.value {
                Value::Int(value) if operand.is_untyped() && i64::try_from(value.abs()).is_ok() => {
                    value.to_string()
                }
                Value::Float(value) if operand.is_untyped() && value.is_finite() => format!("{value:?}"),
                _ => {
                    let hole = self.hole_for(operand, operands);
                    // Two pointers in braces would be taken for the ends of a range, and a view converts to little.
                    if let Some(last) =
                        operands.last_mut().filter(|_| operand.ty == Type::STR && hole.starts_with('$'))
                    {
                        last.forms
                            .sort_by_key(|form| (form.role == Role::Terminated, form.ty.ends_with("view")));
                    }
                    hole
                }
            }
        });
        format!("{{{}}}", Vec::from_iter(parts).join(", "))
    }
}
