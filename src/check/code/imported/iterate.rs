//! Loops over whatever has `begin` and `end`. Each becomes the loop that C++ makes of a range:
//!
//! ```text
//! loop let range = &source; var at = begin(*range); let end = end(*range); at != end; ++at { let item = *at … }
//! ```

use super::super::operand::Operand;
use super::{Passed, Request};
use crate::check::Checker;
use crate::source::Span;
use crate::syntax::ast::{PatternId, PatternKind};
use crate::types::body::*;
use crate::types::imported::{Form, Shape};
use crate::types::{Type, TypeId};

struct Walk {
    setup: Vec<Stmt>,
    test: ExprId,
    step: Vec<Stmt>,
    item: Operand,
}

impl Walk {
    fn head(self) -> LoopHead {
        LoopHead::While {
            setup: self.setup.into(),
            conditions: [Condition::Test(self.test)].into(),
            step: self.step.into(),
        }
    }
}

impl Checker<'_> {
    pub(in crate::check::code) fn cpp_loop_head(
        &mut self,
        key: Option<PatternId>,
        item: PatternId,
        source: ExprId,
        prologue: &mut Vec<Stmt>,
    ) -> LoopHead {
        let (is_lent, span) = (self.frame.body.lent(source).is_some(), self.frame.body[source].span);
        let mut walk = self.walk(source, is_lent);
        let is_entry = self
            .value_use(walk.item)
            .or_else(|| self.kind_of_code(walk.item).and_then(deref_of))
            .is_some_and(|node| {
                self.frame.cpp.uses.get(&node).is_some_and(|it| {
                    it.outcome.is_lvalue
                        && matches!(it.outcome.ty.shape(), Shape::Tuple(parts) if parts.len() == 2)
                })
            });
        let names = match (key, self.ast[item].kind) {
            (None, PatternKind::Tuple(parts)) => <[_; 2]>::try_from(&self.ast[parts]).ok(),
            (key, _) => key.map(|key| [key, item]),
        };
        match names.filter(|_| is_entry) {
            Some(names) => {
                let entry = self.unconverted(walk.item);
                let entry = self.address_of_object(entry, prologue);
                for (name, part) in names.into_iter().zip(["first", "second"]) {
                    let operands = vec![self.object_at(entry, is_lent, span)];
                    let part = self.use_cpp(Request::new(part, format!("$0.{part}"), operands, span));
                    self.name_item(name, part, is_lent, prologue);
                }
            }
            None => {
                if let Some(key) = key {
                    let count = self.count_rounds(&mut walk.setup, &mut walk.step, span);
                    self.name_item(key, self.operand_of(count), false, prologue);
                }
                self.name_item(item, walk.item, is_lent, prologue);
            }
        }
        walk.head()
    }

    /// Notes what the loop `id` walks, if that is a C++ object, for the pass that keeps it from being changed.
    pub(in crate::check::code) fn note_cpp_loop(&mut self, id: LoopId, head: &LoopHead) {
        if let LoopHead::While { setup, .. } = head
            && let Some(&Stmt::Let(_, address)) = setup.first()
            && let ExprKind::Cpp { code, args } = self.frame.body[address].kind
            && self.frame.body[code].hint == RANGE
        {
            let source = self.frame.body[args][0];
            self.frame.body.cpp_loops.push((id, source));
        }
    }

    /// A new list of the elements of `sequence`.
    pub(super) fn collect(&mut self, sequence: Operand, element: TypeId, list: TypeId) -> Operand {
        let (span, source) = (sequence.span, self.emit(sequence));
        let empty = self.add(ExprKind::Zero, list, span);
        let (local, declaration) = self.put_aside(empty, LocalKind::Var);
        let walk = self.walk(source, false);
        let push = self.model.method(list, self.parsed.names.intern("push")).expect("a list has `push`");
        let (receiver, item) = (self.read(local, span), self.coerce(walk.item, element));
        let pushed = self.apply(push, receiver, Some(item), span);
        let (id, body) = (LoopId(self.frame.loop_count), [Stmt::Eval(self.emit(pushed))].into());
        self.frame.loop_count += 1;
        let block = self
            .frame
            .body
            .blocks
            .alloc(vec![declaration, Stmt::Loop(Box::new(Loop { id, head: walk.head(), body }))]);
        let result = self.add(ExprKind::Local(local), list, span);
        self.code(ExprKind::Then(block, result), list, span)
    }

    fn walk(&mut self, source: ExprId, is_lent: bool) -> Walk {
        let (source, mut setup) = (self.operand_of(source), Vec::new());
        let (range, span) = (self.address_of_object(source, &mut setup), source.span);
        let [at, end] = ["first", "last"].map(|name| {
            let mut range = self.object_at(range, is_lent, span);
            // Some ranges change as they are walked.
            range.forms.extend(
                self.model
                    .class(source.ty)
                    .filter(|_| !is_lent)
                    .map(|class| Form::object(&class.spelling, "&")),
            );
            let request = Request {
                keeps_class: true,
                ..Request::new(name, format!("crow_ranges::{name}($0, 0)"), vec![range], span)
            };
            let position =
                self.try_cpp(&request).unwrap_or_else(|refusal| match (refusal.is_in_template, name) {
                    (_, "last") if self.frame.body.has_errors => self.spoiled(span, &[]),
                    (true, _) => self.refuse(&request, &refusal),
                    _ => self.fail(
                        crate::check::errors::unsupported(
                            span,
                            "loop over",
                            &self.describe(source),
                            "a C++ type needs `begin` and `end` for that",
                        ),
                        &[],
                    ),
                });
            let position = self.emit(position);
            let (local, declaration) = self.put_aside(position, LocalKind::Var);
            setup.push(declaration);
            local
        });
        let [tested, limit, stepped, read] = [at, end, at, at].map(|local| self.read(local, span));
        let is_pointer = self.model.is_scalar(read.ty);
        let operand = |this: &mut Self, position| {
            if is_pointer { this.passed(position) } else { this.changed(position) }
        };
        let operands = vec![
            operand(self, tested),
            if self.model.is_scalar(limit.ty) { self.passed(limit) } else { self.changed(limit) },
        ];
        let test = self.use_cpp(Request::new("test", "$0 != $1 ? true : false", operands, span));
        let operands = vec![operand(self, stepped)];
        let next =
            self.use_cpp(Request::new("next", if is_pointer { "$0 + 1" } else { "++$0" }, operands, span));
        let next = self.emit(next);
        let step = match is_pointer {
            true => Stmt::Assign { place: self.add(ExprKind::Local(at), read.ty, span), value: next },
            false => Stmt::Discard(self.without_result(next)),
        };
        let operands = vec![operand(self, read)];
        let item = self.use_cpp(Request::new("item", "*$0", operands, span));
        Walk { setup, test: self.emit(test), step: vec![step], item }
    }

    /// A new local that points to `object`, which is a place, a loan of one, or a temporary of the loop.
    fn address_of_object(&mut self, object: Operand, stmts: &mut Vec<Stmt>) -> LocalId {
        let form = self.model.class(object.ty).map(|class| class.read()).unwrap_or_default();
        let (arg, pointer) = (self.emit(object), self.model.pointer_to(object.ty));
        let address =
            self.trusted(RANGE, "__builtin_addressof($0)".to_owned(), &[(arg, form)], pointer, object.span);
        let address = self.emit(address);
        let (local, declaration) = self.put_aside(address, LocalKind::Let);
        stmts.push(declaration);
        local
    }

    fn object_at(&mut self, pointer: LocalId, is_lent: bool, span: Span) -> Passed {
        let operand = self.read(pointer, span);
        let target = if let Type::Pointer(target) = self.kind_of(operand.ty) {
            self.model.spelling(target)
        } else {
            None
        };
        Passed {
            operand,
            forms: vec![Form::object(&target.unwrap_or_default(), if is_lent { "&" } else { " const&" })],
        }
    }

    /// An object is named where it is, since a copy of one shows.
    fn name_item(&mut self, name: PatternId, item: Operand, is_lent: bool, prologue: &mut Vec<Stmt>) {
        let node = self.emit(item);
        let outcome =
            self.use_behind(node).map(|node| &self.frame.cpp.uses[&node].outcome).filter(|it| it.is_lvalue);
        let is_changing = is_lent && outcome.is_some_and(|outcome| !outcome.is_const);
        let is_place = is_changing || outcome.is_some() && self.model.is_object(item.ty);
        let item = if is_changing { self.make_changing(item) } else { item };
        let (mut value, first) = (self.emit(item), prologue.len());
        let local = self.round_name(name, item.ty, is_place.then_some(value), prologue);
        if is_place {
            value = self.add(ExprKind::Lend(value), item.ty, item.span);
            self.frame.cpp.read_only.extend((!is_changing).then_some(local));
        }
        prologue.insert(first, Stmt::Let(local, value));
    }
}

const RANGE: &str = "range";

fn deref_of(kind: ExprKind) -> Option<ExprId> {
    if let ExprKind::Deref(pointer) = kind { Some(pointer) } else { None }
}
