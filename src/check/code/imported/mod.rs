//! Uses of imported headers. Each becomes a line of C++ with holes for its operands. clang says what that means, and
//! the line is then compiled as it stands. Start with `resolve`.

mod arguments;
mod convert;
mod errors;
mod forms;
mod implement;
mod iterate;
mod lending;
mod literals;
mod names;
mod operations;
mod places;
mod resolve;
mod results;
mod temporaries;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::operations::Member;
use super::operand::{Operand, Value};
use crate::check::Checker;
use crate::parallel::lock;
use crate::source::Span;
use crate::syntax::ast::IdentId;
use crate::types::TypeId;
use crate::types::body::{ExprId, ExprKind, LocalId};
use crate::types::imported::{CppUse, Form, Gives, Mention, Outcome, Owner};

/// What is remembered of the uses in one body, since what follows a use may change how it is meant.
#[derive(Debug, Default)]
pub(super) struct CppFrame {
    uses: FxHashMap<ExprId, Resolved>,
    /// The names that a loop without `&` has for C++ objects.
    read_only: FxHashSet<LocalId>,
    blocks: Vec<lending::OpenBlock>,
    /// The uses that name a variable which threads share.
    globals: FxHashSet<ExprId>,
}

#[derive(Clone, Debug)]
struct Resolved {
    outcome: Outcome,
    /// A way to spell the type of the result.
    origin: String,
    /// The first operand is a receiver that goes as `const`, but need not.
    has_const_receiver: bool,
    /// The result is `const` only because nothing has changed it yet.
    is_variable: bool,
    is_call: bool,
}

/// An operand, and the ways in which it may go.
#[derive(Clone, Debug)]
struct Passed {
    operand: Operand,
    forms: Vec<Form>,
}

/// What is to be asked, and done.
#[derive(Clone, Debug, Default)]
struct Request {
    hint: String,
    code: String,
    prelude: String,
    operands: Vec<Passed>,
    /// The first operand is changed without `&`, if need be.
    has_receiver: bool,
    /// A `std::string` or the like stays one.
    keeps_class: bool,
    is_call: bool,
    is_macro: bool,
    /// Nothing takes the result, so it refers to nothing.
    is_discarded: bool,
    span: Span,
}

impl Request {
    fn new(hint: &str, code: impl Into<String>, operands: Vec<Passed>, span: Span) -> Request {
        Request { hint: hint.to_owned(), code: code.into(), operands, span, ..Request::default() }
    }
}

impl Checker<'_> {
    #[inline]
    pub(super) fn is_cpp(&self, ty: TypeId) -> bool {
        self.model.has_resources && self.model.class(ty).is_some()
    }

    fn cpp_module(&self) -> u32 {
        self.written_in().index() as u32
    }

    fn mention(&self, name: IdentId, owner: Owner) {
        let mention = Mention { span: self.ast[name].span, module: self.cpp_module(), owner };
        lock(&self.model.imports.mentions).push(mention);
    }

    /// The member `name` of a C++ value.
    fn member_named(&self, receiver: Operand, name: IdentId) -> Member {
        self.mention(name, Owner::Value(self.model.spelling(receiver.ty).unwrap_or_default()));
        Member { receiver, name: self.spelling(name).to_owned() }
    }

    /// A use whose type is known without asking.
    fn trusted(
        &mut self,
        hint: &str,
        code: String,
        operands: &[(ExprId, Form)],
        ty: TypeId,
        span: Span,
    ) -> Operand {
        let gives = if ty == crate::types::Type::VOID { Gives::Nothing } else { Gives::Value };
        let forms = operands.iter().map(|(_, form)| form.clone()).collect();
        let used = CppUse::new(self.cpp_module(), hint, code, forms, gives);
        let (code, args) =
            (self.frame.body.cpp_uses.alloc(used), self.run(operands.iter().map(|&(arg, _)| arg)));
        self.code(ExprKind::Cpp { code, args }, ty, span)
    }

    /// Stands for the result of an open question. This round does not count.
    fn guess(&mut self, ty: TypeId, span: Span) -> Operand {
        if !self.model.imports.known.is_readable {
            return self.spoiled(span, &[]);
        }
        self.frame.body.has_errors = true;
        self.code(ExprKind::Error(crate::source::Run::EMPTY), ty, span)
    }

    fn is_guess(&self, ty: TypeId) -> bool {
        self.model.class(ty).is_some_and(|class| class.is_guess())
    }

    fn kind_of_code(&self, operand: Operand) -> Option<ExprKind> {
        if let Value::Code(expr) = operand.value { Some(self.frame.body[expr].kind) } else { None }
    }

    /// The use that gives `expr`, as a value or as a place.
    fn use_behind(&self, expr: ExprId) -> Option<ExprId> {
        let body = &self.frame.body;
        let (node, gives) =
            if let ExprKind::Deref(pointer) = body[expr].kind { (pointer, true) } else { (expr, false) };
        let ExprKind::Cpp { code, .. } = body[node].kind else { return None };
        ((body[code].gives == Gives::Address) == gives && self.frame.cpp.uses.contains_key(&node))
            .then_some(node)
    }

    fn use_mut(&mut self, node: ExprId) -> &mut CppUse {
        let ExprKind::Cpp { code, .. } = self.frame.body[node].kind else { unreachable!("it is a use") };
        &mut self.frame.body.cpp_uses[code]
    }
}
