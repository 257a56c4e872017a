//! What a body does with each resource: it moves one wherever it would copy anything else, and otherwise borrows it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::errors::{self, Immovable};
use super::{Code, Known};
use crate::diagnostic::Diagnostic;
use crate::source::{Few, Span};
use crate::syntax::operator::BinaryOp;
use crate::types::body::*;
use crate::types::imported::Role;
use crate::types::walk::Part;
use crate::types::{Instance, Intrinsic, Ownership, SymbolKind, Type, TypeId};

#[derive(Default)]
pub(super) struct Roles {
    pub ownership: Ownership,
    /// Each operand that is read where it is, with the expression that needs it. A function literal stands for the
    /// resources that it names.
    pub borrowed: Vec<(ExprId, ExprId)>,
    /// The names for parts of each operand that a pattern or a loop borrows.
    pub views: Vec<(ExprId, Few<LocalId>)>,
    /// For an argument that is moved, the function that takes it.
    pub takers: FxHashMap<ExprId, (Instance, usize)>,
    pub taken_receivers: FxHashSet<ExprId>,
    /// The places that are assigned or cut short.
    pub overwritten: Vec<ExprId>,
    /// The values that go on to a caller, a callee or another value.
    pub handed_on: FxHashSet<ExprId>,
    pub found: Vec<Diagnostic>,
}

/// The operand of a loop, or of some patterns.
struct Subject<'a> {
    operand: ExprId,
    patterns: Few<&'a Pattern>,
    item: Option<LocalId>,
}

struct Reader<'a> {
    code: Code<'a>,
    known: &'a Known,
    roles: Roles,
    captured: FxHashMap<ExprId, Span>,
    literal_params: FxHashSet<LocalId>,
    subjects: Vec<Subject<'a>>,
    guards: Vec<ExprId>,
    /// Where each local is first moved or changed.
    causes: FxHashMap<LocalId, ExprId>,
    /// The names that are returned, and the loans that only C++ gets.
    returned: FxHashSet<ExprId>,
    lent_to_cpp: FxHashSet<ExprId>,
    /// The names that loops have for keys, which stay in their maps.
    keys: FxHashSet<LocalId>,
}

impl Roles {
    pub fn of<'a>(code: Code<'a>, known: &'a Known) -> Roles {
        let (unit, body) = (code.unit, code.unit.body);
        let literal_params = body.closures.iter().flat_map(|(_, it)| &it.params).copied().collect();
        let (roles, subjects, guards, causes, returned, lent_to_cpp, keys) = Default::default();
        let captured = unit.captured_names();
        let mut reader = Reader {
            code,
            known,
            roles,
            captured,
            literal_params,
            subjects,
            guards,
            causes,
            returned,
            lent_to_cpp,
            keys,
        };
        body.walk_block(&body.block, &mut |part| {
            match part {
                Part::Stmt(stmt) => reader.stmt(stmt),
                Part::Expr(expr) => reader.expr(expr),
            }
            reader.note_change(part);
            true
        });
        // A name's operand may be another pattern's name, which came earlier.
        while let Some(subject) = reader.subjects.pop() {
            reader.settle(subject);
        }
        std::mem::take(&mut reader.guards).into_iter().for_each(|guard| reader.check_guard(guard));
        reader.roles
    }
}

impl<'a> Reader<'a> {
    fn stmt(&mut self, stmt: &'a Stmt) {
        if let &Stmt::Return(Some(value)) = stmt {
            self.returned.insert(value);
        }
        match stmt {
            &(Stmt::Let(_, value) | Stmt::Discard(value) | Stmt::Yield(value)) => {
                self.consume(value, None);
                self.roles.handed_on.remove(&value);
            }
            &(Stmt::Return(Some(value)) | Stmt::Update { operand: value, .. }) => self.consume(value, None),
            &Stmt::Assign { place, value } => {
                self.consume(value, None);
                self.roles.overwritten.extend(self.code.is_resource(place).then_some(place));
            }
            Stmt::Unpack(unpack) => self.look_into(unpack.subject, [&unpack.pattern], None),
            Stmt::If(whole) => whole.branches.iter().for_each(|branch| self.conditions(&branch.conditions)),
            Stmt::Match(matching) => {
                self.look_into(matching.subject, matching.cases.iter().map(|case| &case.pattern), None);
                self.guards.extend(matching.cases.iter().filter_map(|case| case.guard));
            }
            Stmt::Loop(looping) => match &looping.head {
                LoopHead::While { conditions, .. } => self.conditions(conditions),
                &LoopHead::Each { key, item, source } => {
                    self.keys.extend(key);
                    self.look_into(source, [], Some(item));
                }
                LoopHead::Range { .. } => {}
            },
            _ => {}
        }
    }

    fn conditions(&mut self, conditions: &'a [Condition]) {
        for condition in conditions {
            if let Condition::Case(pattern, subject) = condition {
                self.look_into(*subject, [&**pattern], None);
            }
        }
    }

    fn look_into(
        &mut self,
        operand: ExprId,
        patterns: impl IntoIterator<Item = &'a Pattern>,
        item: Option<LocalId>,
    ) {
        if self.code.is_resource(operand) {
            self.subjects.push(Subject { operand, patterns: patterns.into_iter().collect(), item });
        }
    }

    fn expr(&mut self, expr: ExprId) {
        use ExprKind::*;
        let (code, body) = (self.code, self.code.unit.body);
        match body[expr].kind {
            Call { callee, args } => self.call(expr, body[callee], &body[args]),
            Cpp { code: used, args } => {
                for (form, &arg) in body[used].forms.iter().zip(&body[args]) {
                    if body.lent(arg).is_some() {
                        self.lent_to_cpp.insert(arg);
                    } else if matches!(form.role, Role::Consumed | Role::Implementation(_)) {
                        self.consume(arg, None);
                        self.roles.handed_on.remove(&arg);
                    } else {
                        self.borrow(arg, expr);
                    }
                }
            }
            Lend(place) if !self.lent_to_cpp.contains(&expr) => {
                self.roles.ownership.mobile.extend(code.unit.local_around(place))
            }
            CallValue { args, .. } => body[args].iter().for_each(|&arg| self.borrow(arg, expr)),
            Binary(op, left, right) if op != BinaryOp::Add => {
                [left, right].into_iter().for_each(|it| self.borrow(it, expr))
            }
            Format(format) => body[format].values.iter().for_each(|&value| self.borrow(value, expr)),
            Binary(_, left, right) => [left, right].into_iter().for_each(|it| self.consume(it, None)),
            Struct(fields) => body[fields].iter().for_each(|&(_, value)| self.consume(value, None)),
            List(parts) | Map(parts) | Variant { payload: parts, .. } => {
                body[parts].iter().for_each(|&part| self.consume(part, None))
            }
            Then(_, value) | Catch(value) | Convert(Conversion::ArrayToList, value) => {
                self.consume(value, None)
            }
            Try { operand, into } => {
                self.consume(operand, None);
                let error = code.unit.model.args_of(code.type_of(operand), code.unit.model.library.result);
                let is_erased = matches!(code.unit.model.types.get(into), Type::Proto(..));
                if let Some(&[_, error]) =
                    error.filter(|args| is_erased && code.unit.model.is_resource(args[1]))
                {
                    self.roles.found.push(errors::converted_to_proto(code, operand, error));
                }
            }
            Convert(Conversion::ToProto, value) if code.is_resource(value) => {
                self.roles.found.push(errors::converted_to_proto(code, value, code.type_of(value)))
            }
            Slice { base: operand, .. } | Repeat { value: operand, .. } if code.is_copied(body[expr].ty) => {
                self.borrow(operand, expr)
            }
            Slice { .. } | Repeat { .. } if code.is_resource(expr) => {
                let what = if let Slice { .. } = body[expr].kind { "a slice" } else { "`[value; count]`" };
                self.roles.found.push(errors::must_copy(code, expr, what))
            }
            _ => {}
        }
    }

    fn call(&mut self, call: ExprId, written: Instance, args: &[ExprId]) {
        let (unit, model) = (self.code.unit, self.code.unit.model);
        // A proto promises its callers that they keep their arguments.
        let callee = self
            .code
            .callee(written)
            .filter(|_| model.symbols[written.symbol].kind != SymbolKind::Requirement);
        let (signature, changed) = (model.signature(written.symbol), unit.change(Part::Expr(call)));
        for (position, &arg) in args.iter().enumerate() {
            let taker = callee.filter(|callee| match signature.intrinsic {
                Some(intrinsic) => intrinsic == Intrinsic::Push && position == 1,
                None => self.known.get(callee).is_some_and(|it| it.takes(position)),
            });
            if let Some(taker) = taker {
                self.roles.takers.insert(arg, (taker, position));
                self.roles.taken_receivers.extend((position == 0 && changed.is_some()).then_some(arg));
                self.consume(arg, None);
            } else if changed.is_none_or(|change| change.place != arg) {
                self.borrow(arg, call);
            }
        }
        if signature.intrinsic == Some(Intrinsic::Truncate) {
            self.roles.overwritten.push(args[0]);
        }
    }

    fn borrow(&mut self, operand: ExprId, user: ExprId) {
        let unit = self.code.unit;
        let is_literal = matches!(unit.body[operand].kind, ExprKind::Closure(_));
        if is_literal || (unit.is_place(operand) && self.code.is_resource(operand)) {
            self.roles.borrowed.push((operand, user));
        }
    }

    /// `value` is used up: by itself, or as the operand of a pattern one of whose names is moved at `cause`.
    fn consume(&mut self, value: ExprId, cause: Option<ExprId>) {
        let (code, unit) = (self.code, self.code.unit);
        if !code.is_resource(value) {
            return;
        }
        self.roles.handed_on.insert(value);
        if unit.model.has_imports()
            && unit.is_place(value)
            && !self.may_move(value)
            && code.is_copied(unit.body[value].ty)
        {
            self.roles.ownership.copied.insert(value);
            return;
        }
        let obstacle = match unit.body[value].kind {
            ExprKind::Local(_) if self.captured.contains_key(&value) => Immovable::Captured,
            ExprKind::Local(local) if self.literal_params.contains(&local) => Immovable::LiteralParam,
            ExprKind::Local(local) if unit.body[local].kind == LocalKind::Place => Immovable::Lent,
            ExprKind::Local(local) => {
                self.roles.ownership.moved.insert(value);
                self.roles.ownership.mobile.insert(local);
                return self.take(local, value);
            }
            ExprKind::Global(_) => Immovable::Global,
            _ if unit.body.is_through_pointer(unit.model, value) => Immovable::Pointee,
            ExprKind::Field { base, .. }
                if matches!(unit.model.types.get(unit.body[base].ty), Type::Tuple(_)) =>
            {
                Immovable::TuplePart
            }
            ExprKind::Field { .. } => Immovable::Field,
            ExprKind::Index { .. } | ExprKind::Entry { .. } => Immovable::Element,
            _ => return,
        };
        let taker = self.roles.takers.get(&value).copied();
        self.roles.found.push(errors::cannot_move(code, value, obstacle, taker, cause));
    }

    /// Whether a C++ object that could be copied from `place` is moved instead, unless it is needed again.
    fn may_move(&self, place: ExprId) -> bool {
        let unit = self.code.unit;
        let ExprKind::Local(local) = unit.body[place].kind else { return false };
        let (declared, owner) = (unit.body[local], &unit.model.symbols[unit.owner]);
        let is_in_library = unit.parsed.modules[owner.module].built_in;
        let is_own = match declared.kind {
            LocalKind::Place => false,
            LocalKind::Receiver => is_in_library && !owner.mutable,
            LocalKind::Bound => is_in_library && !self.keys.contains(&local),
            _ => is_in_library || declared.declared == Span::NONE || self.returned.contains(&place),
        };
        is_own && !self.captured.contains_key(&place) && !self.literal_params.contains(&local)
    }

    fn take(&mut self, local: LocalId, cause: ExprId) {
        self.roles.ownership.taken.insert(local);
        self.causes.entry(local).or_insert(cause);
    }

    /// To change a value that was passed or bound is to have one of one's own.
    fn note_change(&mut self, part: Part<'a>) {
        let unit = self.code.unit;
        let Some(change) = unit.change(part) else { return };
        let Some(local) = unit.local_around(change.place).filter(|&it| self.code.holds_resource(it)) else {
            return;
        };
        if self.literal_params.contains(&local)
            && unit.body[local].kind == LocalKind::Param
            && !self.code.is_copied(unit.body[local].ty)
        {
            let error = errors::cannot_move(self.code, change.place, Immovable::LiteralParam, None, None);
            self.roles.found.push(error);
        } else if matches!(unit.body[local].kind, LocalKind::Param | LocalKind::Var) {
            self.take(local, change.place);
        }
    }

    fn settle(&mut self, Subject { operand, patterns, item }: Subject<'a>) {
        let (code, ty) = (self.code, self.code.type_of(operand));
        let mut names = Few::from_iter(patterns.iter().flat_map(|pattern| pattern.names()).chain(item));
        names.retain(|name| code.holds_resource(*name));
        patterns.iter().for_each(|pattern| self.check_parts(pattern, ty, None, operand));
        if code.unit.body.lent(operand).is_some() {
            return;
        }
        match names.iter().find_map(|name| self.causes.get(name)) {
            Some(&cause) => {
                self.consume(operand, Some(cause));
                self.roles.handed_on.remove(&operand);
                self.roles.ownership.moved.insert(operand);
            }
            None => self.roles.views.push((operand, names)),
        }
    }

    /// Nothing leaves a value that has a `drop`, such as the one `around` this `ty`.
    fn check_parts(&mut self, pattern: &Pattern, ty: TypeId, around: Option<TypeId>, operand: ExprId) {
        let (code, model) = (self.code, self.code.unit.model);
        if !model.is_resource(ty) {
            return;
        }
        let types = match (pattern, model.types.get(ty)) {
            (Pattern::Bind(name), _) => {
                let moved = self.causes.get(name);
                return self
                    .roles
                    .found
                    .extend(moved.zip(around).map(|(&at, it)| errors::leaves_drop(code, at, it)));
            }
            (Pattern::Alternatives(all), _) => {
                return all.iter().for_each(|one| self.check_parts(one, ty, around, operand));
            }
            (Pattern::Variant { index, .. }, Type::Enum(symbol, args)) => {
                Few::from_slice(model.payload(model.decl(symbol).members[*index as usize], args))
            }
            (Pattern::List { parts, rest }, _) => {
                if rest.is_some_and(|rest| parts[rest as usize].binds()) && !model.is_copied_resource(ty) {
                    return self.roles.found.push(errors::must_copy(
                        code,
                        operand,
                        "a name for the rest of a list",
                    ));
                }
                model.element(ty).map_or(Few::new(), |element| Few::from_elem(element, parts.len()))
            }
            _ => model.fields_of(ty),
        };
        let around = model.drop_method(ty).map(|_| ty).or(around);
        pattern.parts().iter().zip(types).for_each(|(part, ty)| self.check_parts(part, ty, around, operand));
    }

    /// A later case must find everything as it was.
    fn check_guard(&mut self, guard: ExprId) {
        let (code, body, mut own) = (self.code, self.code.unit.body, Few::new());
        body.walk_expr(guard, &mut |part| {
            match part {
                Part::Stmt(&Stmt::Let(local, _)) => own.push(local),
                Part::Expr(expr) if let ExprKind::Local(local) = body[expr].kind => {
                    let moves = self.roles.ownership.moved.contains(&expr) && !own.contains(&local);
                    self.roles.found.extend(moves.then(|| errors::guard_moves(code, expr)));
                }
                _ => {}
            }
            true
        });
    }
}
