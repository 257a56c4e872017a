//! `loop … in`, over a container or an iterator. The latter becomes the loop that one would write by hand:
//!
//! ```text
//! loop var iterator = source; case .Some(item) = iterator.next() { … }
//! ```

use super::operand::Operand;
use crate::check::{Checker, errors};
use crate::source::Span;
use crate::syntax::ast::{self, PatternId, PatternKind};
use crate::syntax::operator::BinaryOp;
use crate::types::body::*;
use crate::types::{Instance, Type, TypeId};

impl Checker<'_> {
    /// The `prologue` takes apart what a pattern is written for.
    pub(super) fn each_head(
        &mut self,
        mut key: Option<PatternId>,
        mut item: PatternId,
        source: ast::ExprId,
        prologue: &mut Vec<Stmt>,
    ) -> LoopHead {
        let source = self.subject(source);
        if self.is_cpp(self.type_of(source)) {
            return self.cpp_loop_head(key, item, source, prologue);
        }
        let (operand, lender) = (self.operand_of(source), self.frame.body.lent(source));
        let entry = self.model.args_of(operand.ty, self.model.library.map).map(|types| (types[0], types[1]));
        if let (Some(_), None, PatternKind::Tuple(parts)) = (entry, key, self.ast[item].kind)
            && let [first, second] = self.ast[parts]
        {
            (key, item) = (Some(first), second);
        }
        let queued =
            self.model.library.deque.and_then(|deque| Some(self.model.args_of(operand.ty, deque)?[0]));
        let types = match (self.model.element(operand.ty).or(queued), entry) {
            _ if operand.ty == Type::STR && lender.is_some() => {
                Err("the bytes of a string cannot be changed, so leave out the `&`")
            }
            (Some(element), _) => Ok((Type::ISIZE, element)),
            (_, Some(_)) if key.is_none() => Err("a map gives two names: write `loop key, value in map`"),
            (_, Some(entry)) => Ok(entry),
            _ if let Some(head) = self.iterator_head(key, item, source, prologue) => return head,
            _ => Err(self.why_not_iterable(operand.ty, lender.is_some())),
        };
        let (key_type, item_type) = types.unwrap_or_else(|help| {
            if !self.is_error(operand.ty) {
                self.report(errors::unsupported(operand.span, "loop over", &self.describe(operand), help));
            }
            (Type::ERROR, Type::ERROR)
        });
        let key = key.map(|key| self.round_name(key, key_type, None, prologue));
        LoopHead::Each { key, item: self.round_name(item, item_type, lender, prologue), source }
    }

    fn why_not_iterable(&self, ty: TypeId, is_lent: bool) -> &'static str {
        let has = |name| self.parsed.names.find(name).and_then(|name| self.model.method(ty, name)).is_some();
        match () {
            _ if Type::is_int(ty) => "to count, write a range: `loop i in 0..n`",
            _ if has("read_line") => errors::BY_LINES,
            _ if has("next") => "`next` must take nothing and give an `Option`",
            _ if has("iter") && is_lent => "its iterator gives copies, so leave out the `&`",
            _ if has("iter") => {
                "`iter` must take nothing, and give a value with a method `next() -> Option[T]`"
            }
            _ => {
                "a loop goes over a range, list, array, string or map, or a type with `next() -> Option[T]` or `iter()`"
            }
        }
    }

    /// The local that gets a `ty` in each round, which is a part of the `lender` if there is one.
    pub(super) fn round_name(
        &mut self,
        pattern: PatternId,
        ty: TypeId,
        lender: Option<ExprId>,
        prologue: &mut Vec<Stmt>,
    ) -> LocalId {
        let ast::Pattern { kind: written, span } = self.ast[pattern];
        let name = match written {
            PatternKind::New(name) => self.meaning(name),
            _ => None,
        };
        let local =
            self.bind_symbol(name, ty, if lender.is_some() { LocalKind::Place } else { LocalKind::Bound });
        self.frame.body.lenders.extend(lender.map(|place| (local, place)));
        if name.is_none() {
            let whole = self.add(ExprKind::Local(local), ty, span);
            let subject = if lender.is_some() { self.add(ExprKind::Lend(whole), ty, span) } else { whole };
            let pattern = self.pattern_for(pattern, subject);
            prologue.push(Stmt::Unpack(Box::new(Unpack { pattern, subject, otherwise: None, span })));
        }
        local
    }

    /// The method `name` of `ty` and its result, if it takes nothing.
    fn plain_method(&self, ty: TypeId, name: &str) -> Option<(Instance, TypeId)> {
        let method = self.model.method(ty, self.parsed.names.find(name)?)?;
        let signature = self.model.signature(method.symbol);
        let is_plain = signature.params.is_empty()
            && signature.generics.len() <= self.model.types.list(method.args).len();
        is_plain.then(|| (method, self.model.types.substitute_from(signature.result, method.args)))
    }

    /// The `next` of an iterator, and the type of its items.
    fn next_of(&self, ty: TypeId) -> Option<(Instance, TypeId)> {
        let (next, result) = self.plain_method(ty, "next")?;
        Some((next, self.model.args_of(result, self.model.library.option)?[0]))
    }

    fn iterator_head(
        &mut self,
        key: Option<PatternId>,
        item: PatternId,
        mut source: ExprId,
        prologue: &mut Vec<Stmt>,
    ) -> Option<LoopHead> {
        let (operand, is_lent) = (self.operand_of(source), self.frame.body.lent(source).is_some());
        let (next, item_type) = match self.next_of(operand.ty) {
            Some(found) => found,
            None => {
                let (iter, iterator) = self.plain_method(operand.ty, "iter").filter(|_| !is_lent)?;
                let found = self.next_of(iterator)?;
                let made = self.apply(iter, operand, None, operand.span);
                source = self.emit(made);
                found
            }
        };
        let (iterator, declaration) =
            self.put_aside(source, if is_lent { LocalKind::Place } else { LocalKind::Var });
        self.frame.body.locals[iterator].name = self.parsed.names.intern("iterator");
        let (mut setup, mut step) = (vec![declaration], Vec::new());
        if let Some(key) = key {
            let count = self.count_rounds(&mut setup, &mut step, operand.span);
            let key = self.round_name(key, Type::ISIZE, None, prologue);
            prologue.insert(0, Stmt::Let(key, count));
        }
        let receiver = self.read(iterator, operand.span);
        let call = self.apply(next, receiver, None, operand.span);
        let item = Pattern::Bind(self.round_name(item, item_type, None, prologue));
        let is_some =
            Condition::Case(Box::new(Pattern::Variant { index: 1, payload: vec![item] }), self.emit(call));
        Some(LoopHead::While { setup: setup.into(), conditions: [is_some].into(), step: step.into() })
    }

    /// Adds a counter to a loop, and gives its value.
    pub(super) fn count_rounds(&mut self, setup: &mut Vec<Stmt>, step: &mut Vec<Stmt>, span: Span) -> ExprId {
        let [zero, one] = [0, 1].map(|value| self.emit(Operand::int(value, Type::ISIZE, span)));
        let (counter, declaration) = self.put_aside(zero, LocalKind::Var);
        let [place, count] = [(); 2].map(|()| self.add(ExprKind::Local(counter), Type::ISIZE, span));
        setup.push(declaration);
        step.push(Stmt::Update { op: BinaryOp::Add, place, operand: one, work: Type::ISIZE });
        count
    }
}
