//! `if`, `match` and patterns.

use super::Generator;
use super::place::Path;
use super::scope::Role;
use super::stmt::DEPTH;
use crate::tree::*;
use crate::types::Type;

impl Generator {
    pub(super) fn branch(&mut self) -> Stmt {
        self.one_of(&[
            (3, &|it| Some(it.plain_if())),
            (2, &|it| Some(it.within(Self::if_let))),
            (4, &|it| it.subject().map(|subject| it.match_on(subject))),
            (2, &|it| it.subject().map(|subject| it.if_case(subject))),
            (1, &|it| {
                it.chance(30).then(|| {
                    let assertion = Expr::new(
                        Kind::Call(Callee::Prelude("assert")),
                        [it.typed(&Type::Bool, DEPTH)],
                        &Type::Void,
                    );
                    it.evaluate(assertion)
                })
            }),
        ])
    }

    fn plain_if(&mut self) -> Stmt {
        let conditions = self.several(1..=2, |it| it.condition(DEPTH - 1));
        let blocks = self.several(conditions.len()..=conditions.len() + 1, Self::block);
        self.stmt(Action::If, conditions, blocks)
    }

    fn if_let(&mut self) -> Stmt {
        let (ty, changeable, annotated) = (self.any_type(), self.chance(30), self.chance(30));
        let value = if annotated { self.wanted(&ty, DEPTH) } else { self.typed(&ty, DEPTH) };
        let (_, declaration) = self.bind(&ty, changeable, annotated, Some(value));
        let (id, branch) = (declaration.id, self.plain_if());
        Stmt { id, ..self.stmt(Action::IfLet, [], [vec![declaration, Stmt { id, ..branch }]]) }
    }

    fn subject(&mut self) -> Option<Expr> {
        let is_enum = |ty: &Type| matches!(ty, Type::Enum(..) | Type::Option(_) | Type::Result(_));
        let ty = self.any_type();
        match self.rng.u32(..10) {
            0..3 if !self.context.in_macro => self.changeable(1, is_enum).map(Expr::lend),
            3..6 => self.readable(1, is_enum),
            6 => self.call_giving(1, is_enum),
            7 => (ty.int().is_some() || ty == Type::Str).then(|| self.varying(&ty, DEPTH)),
            _ => is_enum(&ty).then(|| self.varying(&ty, DEPTH)),
        }
    }

    /// Runs `rest` in the scope of a pattern that `make` gives for the subject.
    fn with_pattern<T>(
        &mut self,
        subject: &Expr,
        make: impl FnOnce(&mut Self, bool) -> Pattern,
        rest: impl FnOnce(&mut Self) -> T,
    ) -> (Pattern, T) {
        self.within(|it| {
            let is_lent = matches!(subject.kind, Kind::Lend);
            if is_lent {
                it.lock(&subject.operands[0]);
            }
            (make(it, is_lent), rest(it))
        })
    }

    fn if_case(&mut self, subject: Expr) -> Stmt {
        let (pattern, block) =
            self.with_pattern(&subject, |it, lent| it.pattern(&subject.ty, lent, 2), Self::block);
        let blocks = [vec![block], self.several(0..=1, Self::block)].concat();
        self.stmt(Action::IfCase(pattern), [subject], blocks)
    }

    /// Some cases that may fail, then one for each variant or else `_`.
    fn match_on(&mut self, subject: Expr) -> Stmt {
        let mut stmt = self.stmt(Action::Block, [subject.clone()], []);
        let mut cases = Vec::new();
        let variants =
            Some(self.program.variants(&subject.ty)).filter(|it| !it.is_empty() && self.chance(50));
        let doubtful = if variants.is_some() { self.rng.usize(0..=1) } else { self.rng.usize(1..=2) };
        for at in 0..doubtful + variants.as_ref().map_or(1, Vec::len) {
            let make = |it: &mut Self, lent| match (at.checked_sub(doubtful), &variants) {
                (None, _) if subject.ty.int().is_some() && it.chance(30) => {
                    Pattern::Either(it.several(2..=3, |it| it.pattern(&subject.ty, lent, 0)))
                }
                (None, _) => it.pattern(&subject.ty, lent, 2),
                (Some(tag), Some(variants)) => it.variant_pattern(&variants[tag], lent, 0),
                (Some(_), None) => Pattern::Any,
            };
            let is_guarded = at < doubtful && !self.context.in_macro && self.chance(50);
            let (pattern, (guard, block)) =
                self.with_pattern(&subject, make, |it| (is_guarded.then(|| it.guard(&subject)), it.block()));
            cases.push(Case { pattern, guard: is_guarded.then_some(stmt.operands.len()) });
            stmt.operands.extend(guard);
            stmt.blocks.push(block);
        }
        Stmt { action: Action::Match(cases), ..stmt }
    }

    /// It changes neither the subject nor what the pattern has bound.
    fn guard(&mut self, subject: &Expr) -> Expr {
        let case = self.context.nesting;
        self.within(|it| {
            it.lock(subject);
            // A binding may hide the global that is matched.
            let root = Path::of(subject).map(|path| path.0);
            let global = it.program.globals.iter().position(|global| Some(global.variable.id) == root);
            it.context.banned |= global.map_or(0, |at| 1 << at);
            it.context.visible.iter_mut().for_each(|it| it.changeable &= it.nesting < case);
            it.condition(1)
        })
    }

    fn variant_pattern(&mut self, (name, payload): &Variant, lent: bool, depth: usize) -> Pattern {
        let parts = payload.iter().map(|ty| match self.rng.u32(..10) {
            0..3 if depth > 0 => self.pattern(ty, lent, depth - 1),
            3 => Pattern::Any,
            _ => Pattern::Bind(self.declare(ty, lent, Role::Local)),
        });
        Pattern::Variant(name, parts.collect())
    }

    /// One that may fail, where the type has such.
    pub(super) fn pattern(&mut self, ty: &Type, lent: bool, depth: usize) -> Pattern {
        match ty {
            Type::Int(int) if self.chance(40) => {
                let [a, b] = [self.number(*int), self.number(*int)];
                Pattern::Range(a.min(b), a.max(b))
            }
            Type::Int(int) => Pattern::Equal(Expr::number(self.number(*int), ty)),
            Type::Bool | Type::Char | Type::Str => Pattern::Equal(self.constant(ty)),
            _ => match self.rng.choice(self.program.variants(ty)) {
                Some(variant) => self.variant_pattern(&variant, lent, depth),
                None => Pattern::Any,
            },
        }
    }
}
