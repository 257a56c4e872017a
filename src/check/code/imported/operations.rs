//! Calls, members, operators and literals of imported types.

use super::super::operand::Operand;
use super::super::term::Term;
use super::names::last_word;
use super::resolve::Reply;
use super::{Request, errors};
use crate::check::Checker;
use crate::source::Span;
use crate::syntax::ast::{self, IdentId};
use crate::syntax::operator::{BinaryOp, UnaryOp};
use crate::types::body::{ExprKind, Stmt};
use crate::types::imported::{Ability, Class, CppType, Entity, Shape};
use crate::types::{Type, TypeId};

/// `receiver.name`, which may be a field or a method.
#[derive(Debug)]
pub(in crate::check::code) struct Member {
    pub(super) receiver: Operand,
    /// With its template arguments.
    pub(super) name: String,
}

impl Checker<'_> {
    pub(in crate::check::code) fn call_path(
        &mut self,
        path: &str,
        args: &[ast::ExprId],
        hint: TypeId,
        span: Span,
    ) -> Operand {
        if let ("try", &[value]) = (path, args) {
            return self.catch(value, span);
        } else if path.is_empty() || path == "try" {
            self.report(errors::is_not(span, path, "a function of these arguments"));
            return self.abandon_call(None, args, span);
        }
        let (entity, mut operands) = (self.entity(path, span).ok(), Vec::new());
        let is_macro = entity.as_ref().is_some_and(|entity| entity.is_macro);
        let code = match is_macro || ["sizeof", "alignof"].contains(&path) {
            true => format!("{path}({})", self.macro_arguments(args, &mut operands)),
            false => format!("{path}({})", self.cpp_arguments(args, &mut operands)),
        };
        let keeps_class = entity.as_ref().is_some_and(|entity| entity.ty.is_ok());
        let request = Request {
            keeps_class,
            is_call: true,
            is_macro,
            ..Request::new(last_word(path), code, operands, span)
        };
        // A bare name may yet be found through its arguments.
        if let Some(Entity { value: Err(refusal), .. }) = &entity
            && refusal.is_unknown_name()
            && path.contains("::")
        {
            return self.refuse(&request, refusal);
        }
        self.try_cpp(&request).unwrap_or_else(|refusal| {
            if is_macro {
                if let Some(result) =
                    self.macro_in_braces(&request.code, request.operands.clone(), hint, span)
                {
                    return result;
                }
                // It may be a statement, or hold one.
                let statement =
                    Request { code: format!("__extension__({{ {}; }})", request.code), ..request.clone() };
                let with_addresses = self.with_addresses(&statement);
                for mut other in [statement].into_iter().chain(with_addresses) {
                    other.operands.iter_mut().for_each(|passed| passed.forms.truncate(1));
                    if let Ok(result) = self.try_cpp(&other) {
                        return result;
                    }
                }
            }
            self.refuse(&request, &refusal)
        })
    }

    fn catch(&mut self, value: ast::ExprId, span: Span) -> Operand {
        let value = self.expr(value, Type::UNKNOWN);
        let value = self.emit(value);
        let result = self.instantiate_type(self.model.library.result, &[self.type_of(value), Type::STR]);
        self.code(ExprKind::Catch(value), result, span)
    }

    pub(in crate::check::code) fn construct(
        &mut self,
        ty: TypeId,
        args: &[ast::ExprId],
        span: Span,
    ) -> Operand {
        let mut operands = Vec::new();
        let code = format!(
            "{}({})",
            self.model.spelling(ty).unwrap_or_default(),
            self.cpp_arguments(args, &mut operands)
        );
        self.use_cpp(Request {
            keeps_class: true,
            is_call: true,
            ..Request::new("construct", code, operands, span)
        })
    }

    /// The zero value of a type that has one.
    pub(in crate::check::code) fn cpp_zero(&mut self, ty: TypeId, span: Span) -> Option<Operand> {
        let code = Ability::Default.code(self.model.class(ty).filter(|_| !self.model.is_scalar(ty))?).code;
        Some(self.trusted("default", code, &[], ty, span))
    }

    /// `base.0` and so on, if `base` is a pair or tuple that stays where C++ has it.
    pub(in crate::check::code) fn cpp_part(
        &mut self,
        base: Operand,
        index: u32,
        span: Span,
    ) -> Option<Operand> {
        let node =
            self.value_use(base).map(|node| &self.frame.cpp.uses[&node].outcome).filter(|it| it.is_lvalue);
        let shape = self.model.class(base.ty).map(|class| &class.shape).or(node.map(|it| it.ty.shape()));
        if !self.is_guess(base.ty) && !matches!(shape?, Shape::Tuple(parts) if (index as usize) < parts.len())
        {
            return None;
        }
        let base = self.in_place(base);
        let (code, operands) = (format!("::std::get<{index}>($0)"), vec![self.receiver(base, false)]);
        Some(self.use_cpp(Request { has_receiver: true, ..Request::new("part", code, operands, span) }))
    }

    /// `base.name`, if `base` is a C++ value, or has been read from one and Crow's type has no such member.
    pub(in crate::check::code) fn cpp_member(&mut self, base: Operand, name: IdentId) -> Option<Term> {
        let receiver = self.unconverted(base);
        self.is_cpp(receiver.ty).then(|| Term::Member(self.member_named(receiver, name)))
    }

    pub(in crate::check::code) fn member_value(&mut self, member: Member, span: Span) -> Operand {
        let request = self.member_request(&member, span);
        self.use_member(request)
    }

    pub(in crate::check::code) fn member_index(
        &mut self,
        member: Member,
        args: &[ast::ExprId],
        span: Span,
    ) -> Term {
        if !self.is_type_syntax(args[0]) {
            let field = self.member_request(&member, Span::new(span.start, self.ast[args[0]].span.start));
            match self.try_cpp(&field) {
                Ok(field) => return Term::Value(self.index(field, args, span)),
                Err(refusal) if refusal.is_unknown_name() => return Term::Value(self.use_member(field)),
                Err(_) => {}
            }
        }
        match self.template_arguments(args) {
            Some(text) => Term::Member(Member { name: member.name + &text, ..member }),
            None => Term::Value(self.spoiled(span, &[member.receiver])),
        }
    }

    pub(in crate::check::code) fn call_member(
        &mut self,
        member: Member,
        args: &[ast::ExprId],
        span: Span,
    ) -> Operand {
        let mut request = Request { is_call: true, ..self.member_request(&member, span) };
        request.code += &format!("({})", self.cpp_arguments(args, &mut request.operands));
        self.use_member(request)
    }

    fn member_request(&mut self, Member { receiver, name }: &Member, span: Span) -> Request {
        // clang first reads the code with operands of any type.
        let keyword = if name.ends_with('>') { "template " } else { "" };
        let operands = vec![self.receiver(*receiver, true)];
        Request {
            has_receiver: true,
            ..Request::new(last_word(name), format!("$0.{keyword}{name}"), operands, span)
        }
    }

    /// If there is no such member, the mistake that matters is the one behind `operator->`.
    fn use_member(&mut self, request: Request) -> Operand {
        self.try_cpp(&request).unwrap_or_else(|refusal| {
            let mut behind = request.clone();
            behind.operands[0].forms.retain(|form| form.ty.starts_with("crow_Arrow"));
            let has_arrow = refusal.is_unknown_name() && !behind.operands[0].forms.is_empty();
            match has_arrow.then(|| self.try_cpp(&behind)) {
                Some(Ok(result)) => result,
                Some(Err(other)) if !other.message.contains("crow_NoArrow") => self.refuse(&request, &other),
                _ => self.refuse(&request, &refusal),
            }
        })
    }

    /// `base(args)` or `base[args]`.
    pub(in crate::check::code) fn apply_cpp(
        &mut self,
        base: Operand,
        [open, close]: [char; 2],
        args: &[ast::ExprId],
        span: Span,
    ) -> Operand {
        let is_function =
            self.model.class(base.ty).is_some_and(|class| class.shape == Shape::FunctionPointer);
        let (mut operands, callee) = match is_function {
            true => (vec![self.passed(base)], "crow_not_null($0, crow_at)"),
            false => (vec![self.receiver(base, false)], "$0"),
        };
        let code = format!("{callee}{open}{}{close}", self.cpp_arguments(args, &mut operands));
        let (has_receiver, is_call) = (self.is_cpp(base.ty) && !is_function, open == '(');
        self.use_cpp(Request {
            has_receiver,
            is_call,
            ..Request::new(if is_call { "call" } else { "index" }, code, operands, span)
        })
    }

    pub(in crate::check::code) fn cpp_unary(&mut self, op: UnaryOp, operand: Operand, span: Span) -> Operand {
        let operands = vec![self.receiver(operand, false)];
        self.use_cpp(Request {
            has_receiver: true,
            ..Request::new("operator", format!("{}$0", op.spelling()), operands, span)
        })
    }

    pub(in crate::check::code) fn cpp_binary(
        &mut self,
        op: BinaryOp,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Operand {
        let has_receiver = self.is_cpp(left.ty) && matches!(self.term_of_type(left.ty), Term::Type(_));
        let mut operands = Vec::from_iter(has_receiver.then(|| self.receiver(left, false)));
        let left = if has_receiver { "$0".to_owned() } else { self.hole_for(left, &mut operands) };
        let code = format!("{left} {} {}", op.spelling(), self.hole_for(right, &mut operands));
        self.use_cpp(Request { has_receiver, ..Request::new("operator", code, operands, span) })
    }

    /// Whether a class has its own `&&` or `||`, which gives more than a truth value and needs both operands.
    pub(in crate::check::code) fn is_overloaded_logic(
        &self,
        op: BinaryOp,
        operands: [Operand; 2],
        span: Span,
    ) -> bool {
        if !operands.iter().any(|it| self.is_cpp(it.ty)) {
            return false;
        }
        let forms = operands
            .map(|it| vec![self.model.class(it.ty).map_or_else(|| self.scalar_form(it.ty), Class::read)]);
        let reply = self.ask_about(&format!("$0 {} $1", op.spelling()), "", &forms, span);
        matches!(reply, Reply::Resolved(choice) if choice.outcome.ty != CppType::Bool)
    }

    pub(in crate::check::code) fn cpp_truth(&mut self, operand: Operand) -> Operand {
        let operands = vec![self.receiver(operand, false)];
        let truth = self.use_cpp(Request {
            has_receiver: true,
            ..Request::new("test", "$0 ? true : false", operands, operand.span)
        });
        self.coerce(truth, Type::BOOL)
    }

    /// The statement for a call, whose result nothing takes.
    pub(in crate::check::code) fn cpp_statement(&mut self, call: crate::types::body::ExprId) -> Option<Stmt> {
        self.is_cpp_call(call).then(|| Stmt::Discard(self.without_result(call)))
    }
}
