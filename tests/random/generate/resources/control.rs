//! Branches, loops and patterns, which move resources on some paths only.

use std::cell::Cell;

use super::expr::with_own_type;
use super::{HANDLE, Ledger, NUMBER};
use crate::generate::Generator;
use crate::generate::branch::Body;
use crate::generate::pattern::Binding;
use crate::generate::stmt::DEPTH;
use crate::tree::*;
use crate::types::Type;

/// What a pattern or loop is about.
struct Subject {
    value: Expr,
    can_be_taken: bool,
    /// Those bound to its parts so far.
    names: Vec<Id>,
}

impl Generator {
    pub(super) fn owning_branch(&mut self) -> Stmt {
        self.branching(false, &|it| {
            let exit = it.chance(30).then(|| it.exit()).flatten();
            exit.unwrap_or_else(|| it.owning_block())
        })
    }

    pub(super) fn owning_choice(&mut self, ty: &Type, depth: usize) -> Option<Expr> {
        self.room = self.room.checked_sub(1)?;
        let has_jumped = Cell::new(false);
        let stmt = self.branching(true, &|it| {
            let exit = (it.chance(40) && !has_jumped.replace(true)).then(|| it.exit()).flatten();
            exit.unwrap_or_else(|| {
                let (block, value) = (it.owning_statements(0..=1), it.owned(ty, depth));
                [block, vec![it.stmt(Action::Give, [value], [])]].concat()
            })
        });
        Some(Expr::new(Kind::Choice(stmt.into()), [], ty))
    }

    fn owning_block(&mut self) -> Block {
        let mut block = self.owning_statements(0..=2);
        if block.is_empty() || self.chance(40) {
            block.extend(self.disposal());
        }
        block
    }

    /// A block that ends in a jump, and so may move what is declared outside the loops that it leaves.
    fn exit(&mut self) -> Option<Block> {
        let target = self.rng.choice(self.context.loops.clone()).filter(|_| self.chance(80));
        let (result, gone) = (self.context.result.clone(), self.ledger.gone.clone());
        if target.is_none() && result.is_none() {
            return None;
        }
        let (goes_on, floors) = (target.is_some() && self.chance(50), &mut self.context.floors);
        floors
            .truncate(floors.iter().position(|it| Some(it.0) == target).unwrap_or(0) + usize::from(goes_on));
        self.context.loops.clear();
        let mut block = if self.chance(60) { self.owning_block() } else { Vec::new() };
        block.push(match target {
            Some(id) => self.stmt(if goes_on { Action::Continue(id) } else { Action::Break(id) }, [], []),
            None => self.owning_return(&result?),
        });
        match target {
            Some(id) => self.ledger.gone_at_jumps.extend(self.ledger.gone.iter().map(|&gone| (id, gone))),
            None => self.ledger.gone = gone,
        }
        Some(block)
    }

    /// An `if` or `match`. As a value it has no resource for a temporary in its head, whose life is then not defined.
    fn branching(&mut self, is_value: bool, body: Body) -> Stmt {
        let depth = if is_value { 0 } else { DEPTH };
        let subject = self.chance(60).then(|| self.owning_subject(!is_value, |ty| *ty != HANDLE)).flatten();
        let Some(mut subject) = subject else {
            let (mut heads, mut blocks, mut gone) = (Vec::new(), Vec::new(), Vec::new());
            for _ in 0..self.pick(&[1, 1, 2]) {
                heads.push(self.verdict(depth));
                blocks.push(self.alternative(&mut gone, body));
            }
            blocks.extend((is_value || self.chance(50)).then(|| self.alternative(&mut gone, body)));
            self.ledger.gone.extend(gone);
            return self.stmt(Action::If, heads, blocks);
        };
        let (ty, binding, is_match) =
            (subject.value.ty.clone(), Binding::of(&subject.value), self.chance(50));
        let (mut cases, mut guards, mut blocks, mut gone) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for _ in 0..if is_match { self.rng.usize(1..=2) } else { 1 } {
            blocks.push(self.alternative(&mut gone, |it| {
                let pattern = it.opening(&mut subject, |it| it.alternatives(&ty, binding));
                let is_guarded = it.chance(30);
                guards.extend(is_guarded.then(|| it.verdict(0)));
                cases.push(Case { pattern, guard: is_guarded.then_some(guards.len()) });
                body(it)
            }));
        }
        blocks.extend((is_match || is_value || self.chance(60)).then(|| {
            self.alternative(&mut gone, |it| {
                if is_match {
                    it.opening(&mut subject, |_| Pattern::Any);
                }
                body(it)
            })
        }));
        self.ledger.gone.extend(gone);
        let value = self.settled(subject);
        if is_match {
            cases.push(Case { pattern: Pattern::Any, guard: None });
            return self.stmt(Action::Match(cases), [vec![value], guards].concat(), blocks);
        }
        let head = [vec![value.fits(cases.remove(0).pattern)], guards].concat();
        self.stmt(Action::If, [Expr::new(Kind::All, head, &Type::Bool)], blocks)
    }

    /// One of several branches, which all start from the same ledger. What it moves is added to `gone`.
    fn alternative(&mut self, gone: &mut Vec<Id>, body: impl FnOnce(&mut Self) -> Block) -> Block {
        let before = self.ledger.gone.clone();
        let block = self.within(body);
        gone.extend(std::mem::replace(&mut self.ledger.gone, before));
        block
    }

    /// A variable that may be taken counts as gone from here on, whether it is or not.
    fn owning_subject(&mut self, may_be_new: bool, fits: impl Fn(&Type) -> bool) -> Option<Subject> {
        let fits = |ty: &Type| *ty != NUMBER && fits(ty);
        let (value, can_be_taken) = match self.rng.u32(..10) {
            0 => (self.live_place(true, fits)?.lend(), false),
            1 | 2 => (self.live_place(false, fits)?, false),
            3..7 if may_be_new => {
                let ty = self
                    .rng
                    .choice(self.palette.iter().filter(|ty| fits(ty)).cloned().collect::<Vec<_>>())?;
                (with_own_type(self.temporary(&ty, DEPTH)), true)
            }
            _ => {
                let variable = self.live(|all, it| fits(&it.variable.ty) && all.can_move(it))?;
                self.ledger.gone.insert(variable.id);
                (Expr::variable(&variable), true)
            }
        };
        Some(Subject { value, can_be_taken, names: Vec::new() })
    }

    /// Makes a pattern, and keeps the subject from harm for the rest of this scope.
    fn opening(&mut self, subject: &mut Subject, make: impl FnOnce(&mut Self) -> Pattern) -> Pattern {
        match &subject.value.kind {
            Kind::Lend => self.lock(&Expr::variable(subject.value.operands[0].root().unwrap())),
            _ => self.borrow(&subject.value),
        }
        let known = self.last_id;
        let pattern = make(self);
        // Nothing is moved out of a value that has a `drop`.
        let marked: Vec<_> = self
            .types_within(&subject.value.ty)
            .into_iter()
            .filter(|ty| self.program.is_marked(self.program.name(ty)))
            .collect();
        for name in self.nameable(|it| it.variable.id > known) {
            let may_be_inside =
                marked.iter().any(|ty| *ty != HANDLE && self.involves(ty, &|it| *it == name.ty));
            self.context.pinned.extend((may_be_inside || !subject.can_be_taken).then_some(name.id));
            subject.names.push(name.id);
        }
        pattern
    }

    /// The subject, which is taken if any of its names has been moved.
    fn settled(&mut self, Subject { value, names, .. }: Subject) -> Expr {
        if names.iter().any(|name| self.ledger.moved.contains(name)) { self.moved(value) } else { value }
    }

    pub(super) fn owning_loop(&mut self) -> Stmt {
        let repeated = |it: &mut Self, id| {
            it.context.floors.push((id, it.context.nesting));
        };
        let body = |it: &mut Self, id| {
            it.context.loops.push(id);
            it.within(Self::owning_block)
        };
        let (id, subject) = (self.id(), self.owning_subject(true, |ty| ty.element().is_some()));
        let (action, operands, blocks) = match subject {
            Some(mut subject) => {
                let (ty, binding) = (subject.value.ty.clone(), Binding::of(&subject.value));
                let (key, element, body) = self.perhaps(|it| {
                    repeated(it, id);
                    let element =
                        it.opening(&mut subject, |it| it.sure_pattern(&ty.element().unwrap(), binding, 1));
                    let name = it.names.fresh();
                    (
                        matches!(ty, Type::Map(..)).then(|| it.unseen(name, &NUMBER, false).into()),
                        element,
                        body(it, id),
                    )
                });
                (Action::Each { key, element }, vec![self.settled(subject)], vec![body])
            }
            None if self.chance(50) => self.perhaps(|it| {
                repeated(it, id);
                let name = it.names.fresh();
                let (counter, bounds) =
                    (it.unseen(name, &NUMBER, false).into(), [0, 3].map(|it| Expr::number(it, &NUMBER)));
                (Action::Range { counter, inclusive: false }, bounds.into(), vec![body(it, id)])
            }),
            None => self.perhaps(|it| {
                repeated(it, id);
                let head = Expr::new(Kind::Unary("!"), [it.verdict(DEPTH)], &Type::Bool);
                (Action::Loop, vec![head], vec![Vec::new(), Vec::new(), body(it, id)])
            }),
        };
        let Ledger { gone, gone_at_jumps, .. } = &mut self.ledger;
        gone.extend(gone_at_jumps.iter().filter(|it| it.0 == id).map(|it| it.1));
        Stmt { id, action, operands, blocks, stand_in: None }
    }

    /// A block that starts with `let` and a pattern.
    pub(super) fn owning_let(&mut self) -> Option<Stmt> {
        let can_leave = self.context.result.is_some();
        let fits = |ty: &Type| {
            *ty != HANDLE
                && (matches!(ty, Type::Struct(..) | Type::Tuple(_) | Type::Array(..))
                    || can_leave && !matches!(ty, Type::Map(..)))
        };
        let changed = self.ledger.changed.len();
        let mut subject = self.owning_subject(true, fits)?;
        if let Kind::Lend = subject.value.kind {
            self.ledger.changed.truncate(changed);
            return None;
        }
        let (ty, mut gone) = (subject.value.ty.clone(), Vec::new());
        let may_fail = self.shape_count(&ty) > 0;
        let otherwise = may_fail.then(|| self.alternative(&mut gone, |it| it.exit().unwrap()));
        let (pattern, rest) = self.within(|it| {
            let pattern = it.opening(&mut subject, |it| match may_fail {
                true => it.pattern(&ty, Binding::Fixed, 1),
                false => it
                    .parts_pattern(&ty, Binding::Fixed, &|it, part| it.sure_pattern(part, Binding::Fixed, 0))
                    .unwrap(),
            });
            (pattern, it.owning_block())
        });
        self.ledger.gone.extend(gone);
        let value = self.settled(subject);
        let first =
            self.stmt(Action::Destructure { pattern, changeable: false }, [value], Vec::from_iter(otherwise));
        Some(self.stmt(Action::Block, [], [[vec![first], rest].concat()]))
    }
}
