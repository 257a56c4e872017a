//! `if` and `match`.

use super::Generator;
use super::pattern::Binding;
use super::place::Path;
use super::stmt::DEPTH;
use crate::tree::*;
use crate::types::Type;

/// Makes the block of each branch.
pub type Body<'a> = &'a dyn Fn(&mut Generator) -> Block;

impl Generator {
    pub(super) fn branch(&mut self) -> Stmt {
        self.one_of(&[
            (5, &|it| Some(it.conditional(false, &Self::block))),
            (2, &|it| Some(it.within(Self::if_let))),
            (4, &|it| it.subject().map(|subject| it.match_on(subject, &Self::block))),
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

    pub(super) fn conditional(&mut self, needs_else: bool, body: Body) -> Stmt {
        let count = self.pick(&[1, 1, 2]);
        let branches = self.several(count..=count, |it| {
            it.within(|it| {
                let first = it.clause();
                (it.and_more(first), body(it))
            })
        });
        let (heads, mut blocks): (Vec<_>, Vec<_>) = branches.into_iter().unzip();
        blocks.extend((needs_else || self.chance(50)).then(|| body(self)));
        self.stmt(Action::If, heads, blocks)
    }

    /// A condition, or a `case` whose names go into the present scope.
    fn clause(&mut self) -> Expr {
        let Some(subject) = self.chance(45).then(|| self.subject()).flatten() else {
            return self.condition(DEPTH - 1);
        };
        let binding = self.open(&subject);
        let pattern = self.alternatives(&subject.ty, binding);
        subject.fits(pattern)
    }

    /// The clause, and at times others after commas.
    pub(super) fn and_more(&mut self, first: Expr) -> Expr {
        let count = self.pick(&[0, 0, 0, 0, 1, 1, 2]);
        Expr::new(Kind::All, [vec![first], self.several(count..=count, Self::clause)].concat(), &Type::Bool)
    }

    fn if_let(&mut self) -> Stmt {
        let (ty, changeable, annotated) = (self.any_type(), self.chance(30), self.chance(30));
        let value = if annotated { self.wanted(&ty, DEPTH) } else { self.typed(&ty, DEPTH) };
        let (_, declaration) = self.bind(&ty, changeable, annotated, Some(value));
        let (id, branch) = (declaration.id, self.conditional(false, &Self::block));
        Stmt { id, ..self.stmt(Action::IfLet, [], [vec![declaration, Stmt { id, ..branch }]]) }
    }

    pub(super) fn subject(&mut self) -> Option<Expr> {
        let wants_enum = self.chance(50);
        let fits = |ty: &Type| match ty {
            Type::Enum(..) | Type::Option(_) | Type::Result(..) => true,
            Type::Struct(..) | Type::Tuple(_) | Type::List(_) | Type::Array(..) => !wants_enum,
            _ => false,
        };
        let ty = self.any_type();
        match self.rng.u32(..11) {
            0..3 if !self.context.in_macro => self.changeable(1, fits).map(Expr::lend),
            3..6 => self.readable(1, fits),
            6 => self.call_giving(1, fits),
            7 => (ty.int().is_some() || ty == Type::Str).then(|| self.varying(&ty, DEPTH)),
            8 => Some(Expr::tuple(self.several(2..=2, |it| {
                let ty = if it.chance(50) { ty.clone() } else { it.any_type() };
                it.varying(&ty, 1)
            }))),
            _ => fits(&ty).then(|| self.varying(&ty, DEPTH)),
        }
    }

    /// Starts any loan of the subject, for the rest of this scope.
    fn open(&mut self, subject: &Expr) -> Binding {
        if let Kind::Lend = subject.kind {
            self.lock(&subject.operands[0]);
        }
        Binding::of(subject)
    }

    /// Some cases that may fail, and then some that cover every value.
    pub(super) fn match_on(&mut self, subject: Expr, body: Body) -> Stmt {
        let (ty, mut cases) = (&subject.ty, Vec::new());
        let mut stmt = self.stmt(Action::Block, [subject.clone()], []);
        let covering = if self.chance(50) { self.shape_count(ty) } else { 0 };
        let doubtful = if covering > 0 { self.rng.usize(0..=1) } else { self.rng.usize(1..=2) };
        for at in 0..doubtful + covering.max(1) {
            let is_guarded = at < doubtful && !self.context.in_macro && self.chance(50);
            self.within(|it| {
                let binding = it.open(&subject);
                let pattern = match at.checked_sub(doubtful) {
                    None => it.alternatives(ty, binding),
                    Some(_) if covering == 0 => Pattern::Any,
                    Some(shape) => it.covering_pattern(ty, shape, binding),
                };
                cases.push(Case { pattern, guard: is_guarded.then_some(stmt.operands.len()) });
                stmt.operands.extend(is_guarded.then(|| it.guard(&subject)));
                stmt.blocks.push(body(it));
            });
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
}
