//! The arguments of a use. Most become operands, but some mean more to C++ as text.

use super::super::operand::{Operand, Value};
use super::super::term::Term;
use super::{Passed, Request};
use crate::check::Checker;
use crate::source::Span;
use crate::syntax::ast;
use crate::types::imported::{Constant, Role, fill_operands, string_literal};
use crate::types::{IntType, Type, TypeId};

impl Checker<'_> {
    pub(super) fn cpp_arguments(&mut self, args: &[ast::ExprId], operands: &mut Vec<Passed>) -> String {
        Vec::from_iter(args.iter().map(|&arg| self.cpp_argument(arg, Type::UNKNOWN, operands))).join(", ")
    }

    /// Those of a macro may also be types, and names that mean something only to it.
    pub(super) fn macro_arguments(&mut self, args: &[ast::ExprId], operands: &mut Vec<Passed>) -> String {
        let texts = args.iter().map(|&arg| {
            let span = self.ast[arg].span;
            let text = match self.names_cpp(arg).then(|| self.term(arg, Type::UNKNOWN)) {
                Some(Term::Path(path))
                    if !path.is_empty() && self.entity(&path, span).is_ok_and(|it| it.value.is_err()) =>
                {
                    Some(path)
                }
                Some(Term::Type(ty)) => self.model.spelling(ty),
                Some(term) => {
                    let operand = self.path_operand(term, Type::UNKNOWN, span);
                    return self.hole_for(operand, operands);
                }
                None if self.is_type_syntax(arg) => self.template_argument(arg),
                None => None,
            };
            match text {
                // Only parentheses hide a comma from a macro.
                Some(text) if text.contains(',') => format!("crow_Bare<decltype(crow_some<{text}>())>"),
                Some(text) => text,
                None => self.cpp_argument(arg, Type::UNKNOWN, operands),
            }
        });
        Vec::from_iter(texts).join(", ")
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
            _ if self.names_cpp(arg) => {
                let term = self.term(arg, hint);
                self.path_operand(term, hint, span)
            }
            // Only an enum needs its type. Any other hint would convert what C++ should see as it is.
            _ if self.is_cpp(hint) && !self.model.is_scalar(hint) => self.expr(arg, Type::UNKNOWN),
            _ => self.guided(arg, hint, &|_| hint),
        }
    }

    fn path_operand(&mut self, term: Term, hint: TypeId, span: Span) -> Operand {
        match term {
            Term::Path(path) if self.is_better_as_text(&path, span) => {
                Operand::int(0, self.model.path_type(&path), span)
            }
            term => self.term_value(term, hint, span),
        }
    }

    fn is_better_as_text(&self, path: &str, span: Span) -> bool {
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

    /// `request` with its literals as those of C++, if it has any. Some parameters and macros take nothing else.
    pub(super) fn with_literals(&self, request: &Request) -> Option<Request> {
        let (mut operands, mut holes) = (Vec::new(), Vec::new());
        for passed in &request.operands {
            holes.push(match passed.operand.value {
                Value::Str(literal) if !self.literal_bytes(literal).contains(&0) => {
                    let text = string_literal(self.literal_bytes(literal));
                    if request.is_macro { text } else { format!("crow_literal({text})") }
                }
                Value::Int(value) if request.is_macro && passed.operand.ty == Type::int(IntType::I32) => {
                    value.to_string()
                }
                _ => {
                    operands.push(passed.clone());
                    format!("${}", operands.len() - 1)
                }
            });
        }
        let code = fill_operands(&request.code, |at| holes[at].clone());
        (operands.len() < holes.len()).then(|| Request { code, operands, ..request.clone() })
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
