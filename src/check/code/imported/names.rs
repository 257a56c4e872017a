//! Paths such as `cpp.std.vector[int].iterator`. One grows as text until its use shows what is wanted of it.

use super::super::operand::{Operand, Value};
use super::super::term::Term;
use super::{Resolved, errors};
use crate::check::Checker;
use crate::source::Span;
use crate::syntax::ast::{self, IdentId};
use crate::syntax::operator::UnaryOp;
use crate::types::imported::*;
use crate::types::{SymbolKind, Type, TypeId};

impl Checker<'_> {
    /// Whether `expr` is a path into imported headers, or an alias of one.
    pub(in crate::check) fn names_cpp(&mut self, expr: ast::ExprId) -> bool {
        match (self.named_by(expr), self.ast[expr].kind) {
            _ if !self.model.has_imports() => false,
            (Some(symbol), _) => match self.symbol_kind(symbol) {
                SymbolKind::Alias => self.require(symbol) && self.is_cpp(self.model.symbols[symbol].ty),
                kind => kind == SymbolKind::Headers,
            },
            (_, ast::ExprKind::Member { base, .. } | ast::ExprKind::Index { base, .. }) => {
                self.names_cpp(base)
            }
            _ => false,
        }
    }

    /// What `path` names, or while that is open, the namespace of the question.
    pub(super) fn entity(&self, path: &str, span: Span) -> Result<Entity, String> {
        let question = Question::Name { module: self.cpp_module(), path: path.to_owned() };
        match self.model.imports.ask(&question, span) {
            Some(Answer::Name(entity)) => Ok(Entity::clone(entity)),
            _ => Err(question.namespace()),
        }
    }

    pub(in crate::check::code) fn term_of_type(&self, ty: TypeId) -> Term {
        match self.model.class(ty) {
            Some(class) if class.kind == ClassKind::Path => Term::Path(class.spelling.clone()),
            _ => Term::Type(ty),
        }
    }

    fn is_variable(&self, path: &str, span: Span) -> Option<bool> {
        let is_data =
            |outcome: &Outcome| !(outcome.is_const && *outcome.ty.shape() == Shape::FunctionPointer);
        if path.is_empty() {
            Some(false)
        } else {
            Some(self.entity(path, span).ok()?.value.as_ref().is_ok_and(is_data))
        }
    }

    pub(in crate::check::code) fn path_member(&mut self, path: &str, name: IdentId, span: Span) -> Term {
        if self.is_variable(path, span) == Some(true) {
            let base = self.path_value(path, Type::UNKNOWN, span);
            return self.member_of_value(base, name, span);
        }
        self.mention(name, Owner::Path(path.to_owned()));
        let separator = if path.is_empty() { "" } else { "::" };
        Term::Path(format!("{path}{separator}{}", self.spelling(name)))
    }

    pub(in crate::check::code) fn path_index(
        &mut self,
        path: &str,
        args: &[ast::ExprId],
        span: Span,
    ) -> Term {
        if self.is_variable(path, span) == Some(true) {
            let base = self.path_value(path, Type::UNKNOWN, span);
            return Term::Value(self.index(base, args, span));
        }
        self.template_arguments(args)
            .map_or_else(|| Term::Value(self.spoiled(span, &[])), |text| Term::Path(format!("{path}{text}")))
    }

    pub(super) fn template_arguments(&mut self, args: &[ast::ExprId]) -> Option<String> {
        let all =
            Vec::from_iter(args.iter().map(|&arg| self.expanded(arg, Self::template_argument).flatten()));
        Some(format!("<{}>", all.into_iter().collect::<Option<Vec<_>>>()?.join(", ")))
    }

    pub(super) fn template_argument(&mut self, arg: ast::ExprId) -> Option<String> {
        let span = self.ast[arg].span;
        let ty = match () {
            _ if self.names_cpp(arg) => match self.term_of_syntax(arg, Type::UNKNOWN) {
                Term::Path(path)
                    if self.entity(&path, span).is_ok_and(|it| it.ty.is_err() && it.tag.is_some()) =>
                {
                    return Some(format!("struct {path}"));
                }
                Term::Path(path) => return Some(path),
                Term::Type(ty) => ty,
                _ => self.bad_type(errors::is_not(
                    span,
                    self.parsed.sources.text(span),
                    "a type or a constant",
                )),
            },
            _ if self.is_type_syntax(arg) => self.value_type(arg),
            _ => return self.constant_text(arg),
        };
        let help = "a template takes imported types, and Crow's numbers, pointers, strings, lists, options and tuples";
        match self.model.spelling(ty) {
            None if !self.is_error(ty) => {
                self.report_none(errors::cannot_go(span, &format!("`{}`", self.show(ty)), help))
            }
            spelling => spelling,
        }
    }

    pub(super) fn is_type_syntax(&mut self, expr: ast::ExprId) -> bool {
        match self.ast[expr].kind {
            ast::ExprKind::Unary(UnaryOp::Star, inner) | ast::ExprKind::Repeat { value: inner, .. } => {
                self.is_type_syntax(inner)
            }
            ast::ExprKind::List(parts) | ast::ExprKind::Tuple(parts) => {
                self.ast[parts].first().is_some_and(|&first| self.is_type_syntax(first))
            }
            ast::ExprKind::FuncType { .. } => true,
            _ if self.names_cpp(expr) => match self.term(expr, Type::UNKNOWN) {
                Term::Path(path) => self.is_variable(&path, self.ast[expr].span) != Some(true),
                term => matches!(term, Term::Type(_)),
            },
            ast::ExprKind::Index { base, .. } => self.is_type_syntax(base),
            _ => self.named_by(expr).is_some_and(|symbol| self.generics_of_type(symbol).is_some()),
        }
    }

    fn constant_text(&mut self, value: ast::ExprId) -> Option<String> {
        let (constant, _) = self.constant(value, Type::UNKNOWN);
        match (constant.value, self.model.class(constant.ty)) {
            (Value::Int(value), Some(class)) => Some(format!("static_cast<{}>({value})", class.spelling)),
            (Value::Int(value), _) if constant.ty == Type::BOOL => Some((value != 0).to_string()),
            (Value::Int(value), _) if constant.ty == Type::CHAR => Some(format!("char({value})")),
            _ => self.integer_value(constant).map(|value| value.to_string()),
        }
    }

    /// The type that `written` names. For an alias, that may also be a namespace or a template.
    pub(in crate::check) fn cpp_type(&mut self, written: ast::ExprId) -> TypeId {
        let span = self.ast[written].span;
        match self.term_of_syntax(written, Type::UNKNOWN) {
            Term::Type(ty) => ty,
            Term::Path(path) => match Some(&path)
                .filter(|path| !path.is_empty())
                .and_then(|path| self.entity(path, span).ok())
            {
                Some(entity) if entity.ty.is_ok() || entity.tag.is_some() => self.path_as_type(&path, span),
                Some(Entity { value: Err(refusal), is_namespace: false, .. })
                    if refusal.is_unknown_name() =>
                {
                    self.bad_type(errors::refused(span, &refusal))
                }
                _ => self.model.path_type(&path),
            },
            Term::Value(operand) if self.is_error(operand.ty) => Type::ERROR,
            _ => self.bad_type(errors::is_not(span, self.parsed.sources.text(span), "a type")),
        }
    }

    /// `ty`, which must be more than a path.
    pub(in crate::check) fn real_type(&mut self, ty: TypeId, span: Span) -> TypeId {
        if let Term::Path(path) = self.term_of_type(ty) { self.path_as_type(&path, span) } else { ty }
    }

    fn path_as_type(&mut self, path: &str, span: Span) -> TypeId {
        let module = self.cpp_module();
        match self.entity(path, span) {
            _ if path.is_empty() => {
                self.bad_type(errors::is_not(span, self.parsed.sources.text(span), "a type"))
            }
            Ok(Entity { ty: Ok(ty), .. }) => self.model.kept_type(&ty, path, module),
            Ok(Entity { tag: Some(ty), .. }) => self.model.kept_type(&ty, &format!("struct {path}"), module),
            Ok(entity) if entity.is_namespace || entity.value.is_ok() => {
                self.bad_type(errors::is_not(span, self.parsed.sources.text(span), "a type"))
            }
            Ok(Entity { ty: Err(refusal), .. }) => self.bad_type(errors::refused(span, &refusal)),
            Err(_) if !self.model.imports.known.is_readable => Type::ERROR,
            Err(question) => self.model.spelled_type(&format!("{question}::crow_Named")),
        }
    }

    pub(in crate::check::code) fn path_value(&mut self, path: &str, hint: TypeId, span: Span) -> Operand {
        let entity = match self.entity(path, span) {
            _ if path.is_empty() => {
                return self.fail(errors::is_not(span, self.parsed.sources.text(span), "a value"), &[]);
            }
            Ok(entity) => entity,
            Err(question) => {
                return self.guess(self.model.spelled_type(&format!("{question}::crow_Type")), span);
            }
        };
        let mut outcome = match entity.value {
            Ok(outcome) => outcome,
            Err(_) if entity.is_namespace || entity.ty.is_ok() => {
                return self.fail(errors::is_not(span, self.parsed.sources.text(span), "a value"), &[]);
            }
            Err(_)
                if entity.is_macro
                    && let Some(value) = self.macro_in_braces(path, Vec::new(), hint, span) =>
            {
                return value;
            }
            Err(refusal) => return self.fail(errors::refused(span, &refusal), &[]),
        };
        let (origin, module) = (format!("crow_Value<decltype(({path}))>"), self.cpp_module());
        let ty = self.model.kept_type(&outcome.ty, &origin, module);
        let tag = if let Some(ClassKind::Enum(tag)) = self.model.class_kind(ty) {
            Some(tag)
        } else {
            self.model.types.as_int(ty)
        };
        match (entity.constant, tag) {
            (Some(Constant::Int(bits)), Some(tag)) => return Operand::int(tag.wrap(bits.into()), ty, span),
            (Some(Constant::Int(bits)), _) if [Type::BOOL, Type::CHAR].contains(&ty) => {
                return Operand::int((bits as u8).into(), ty, span);
            }
            (Some(Constant::Float(bits)), _) if self.model.is_number(ty) => {
                return Operand::float(f64::from_bits(bits), ty, span);
            }
            _ => {}
        }
        if outcome.is_const && matches!(&outcome.ty, CppType::Array(element, _) if **element == CppType::Char)
        {
            outcome = Outcome { ty: CppType::Pointer(CppType::Char.into()), is_lvalue: false, ..outcome };
        }
        let resolved =
            Resolved { outcome, origin, has_const_receiver: false, is_variable: false, is_call: false };
        let used = CppUse::new(module, last_word(path), path, Vec::new(), Gives::Value);
        let value = self.add_use(used, Vec::new(), resolved, false, span);
        let expr = self.emit(value);
        let node = self.use_behind(expr).filter(|_| entity.may_race);
        if let Some(node) = node {
            self.frame.cpp.globals.insert(node);
            self.use_mut(node).is_global_pointer = matches!(self.kind_of(value.ty), Type::Pointer(_));
        }
        value
    }
}

/// The last name of a path.
pub(super) fn last_word(path: &str) -> &str {
    let mut depth = 0;
    let outside = path.char_indices().rev().find(|&(_, c)| {
        depth += i32::from(c == '>') - i32::from(c == '<');
        depth == 0 && c != '<'
    });
    let path = &path[..outside.map_or(0, |(at, c)| at + c.len_utf8())];
    path.rsplit("::").next().unwrap_or(path)
}
