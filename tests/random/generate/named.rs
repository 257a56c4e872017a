//! Names for places: `var name = &place`, some statements under the loan, and some after the name's last use.

use super::Generator;
use super::pattern::Binding;
use super::scope::{Context, Role};
use crate::tree::*;
use crate::types::Type;

impl Generator {
    pub(super) fn named_place(&mut self) -> Option<Stmt> {
        let block = self.within(|it| {
            let recursive: Vec<Type> = it.palette.iter().filter(|ty| it.holds_itself(ty)).cloned().collect();
            let walker = it.chance(60).then(|| it.changeable(1, |ty| recursive.contains(ty))).flatten();
            let place = walker.or_else(|| it.changeable(1, |_| true)).filter(|_| !it.context.in_macro)?;
            if it.context.sample.as_ref().is_some_and(|sample| place.root().unwrap().id == sample.id) {
                return None;
            }
            it.keep_names(&place);
            let before = it.context.clone();
            it.lock(&place);
            let name = it.declare(&place.ty, true, Role::Local);
            it.context.kept.push(name.name);
            let mut block = vec![it.stmt(Action::NamePlace(name.clone()), [place.clone().lend()], [])];
            block.extend(it.several(1..=3, |it| it.use_name(&name)).concat());
            if !block.iter().any(|it| matches!(it.action, Action::Defer)) {
                block.extend(it.last_use(&name, &place, &before));
                block.extend(it.statements(0..=1));
                block.extend(it.observation(60));
            }
            Some(block)
        })?;
        // The rest depends on the name, so the whole block takes the blame if its place is not there.
        Some(Stmt { id: block[0].id, ..self.stmt(Action::Block, [], [block]) })
    }

    pub(super) fn holds_itself(&self, ty: &Type) -> bool {
        let is_in_payload = self.program.variants(ty).iter().any(|(_, parts)| parts.contains(ty));
        is_in_payload || self.parts(ty).iter().any(|part| !part.is_whole() && part.ty == *ty)
    }

    fn use_name(&mut self, name: &Variable) -> Block {
        let whole = &Expr::variable(name);
        self.focus = name.id;
        self.one_of(&[
            (3, &|it| Some(vec![it.change(whole.clone())])),
            (2, &|it| Some(vec![it.poke(whole.clone())])),
            (3, &|it| Some(it.statements(1..=1))),
            (1, &|it| it.deferral().map(|stmt| vec![stmt])),
            // A pointer into the place might be left above the name.
            (12, &|it| {
                (it.holds_itself(&name.ty) && !it.program.has_pointers).then(|| match it.chance(40) {
                    true => vec![it.range_loop(|it| vec![it.descent(name), it.poke(whole.clone())])],
                    false => vec![it.descent(name), it.poke(whole.clone())],
                })
            }),
        ])
    }

    /// Moves the name to a part of its place, through a payload or else through fields and elements.
    fn descent(&mut self, name: &Variable) -> Stmt {
        let (whole, ty) = (Expr::variable(name), &name.ty);
        let Some(tag) = self.program.variants(ty).iter().position(|(_, parts)| parts.contains(ty)) else {
            let part = self
                .place(1, &[], |it, part| it.variable.id == name.id && !part.is_whole() && part.ty == *ty);
            return self.stmt(Action::Redirect(name.clone()), [part.unwrap().lend()], []);
        };
        self.within(|it| {
            let before = it.context.clone();
            it.lock(&whole);
            let mut pattern =
                it.variant_pattern(ty, tag, &|it, part| it.sure_pattern(part, Binding::Lent, 0));
            let parts =
                pattern.binders().into_iter().filter_map(|it| it.name().filter(|it| it.ty == *ty).cloned());
            let part = Expr::variable(&it.pick(&parts.collect::<Vec<_>>()));
            let earlier = it.block();
            let mut block = vec![
                it.stmt(Action::Block, [], [earlier]),
                it.stmt(Action::Redirect(name.clone()), [part.lend()], []),
            ];
            it.end_loans(&before);
            it.focus = name.id;
            block.extend(it.statements(0..=1));
            it.stmt(Action::If, [whole.lend().fits(pattern)], [block])
        })
    }

    /// Ends the loan, most likely in the middle of a statement that goes on to use what is around the place.
    fn last_use(&mut self, name: &Variable, place: &Expr, before: &Context) -> Option<Stmt> {
        let name = Expr::variable(name);
        let lent = std::mem::replace(&mut self.context.lent, before.lent.clone());
        // An index would be evaluated before the name is read.
        let has_fixed_indices = |it: &Expr| {
            let mut levels = std::iter::successors(Some(it), |it| it.operands.first());
            levels.all(|it| {
                it.operands.get(1).is_none_or(|index| matches!(index.kind, Kind::Scalar(..) | Kind::Str(_)))
            })
        };
        let outer =
            self.rng.choice(self.levels(place).into_iter().filter(has_fixed_indices).collect::<Vec<_>>());
        self.context.lent = lent;
        let stmt = outer.and_then(|outer| match self.rng.u32(..4) {
            0 => None,
            1 | 2 if outer.ty == name.ty.list() => Some(self.evaluate(Expr::new(
                Kind::Call(Callee::LibraryMethod("push")),
                [outer.lend(), name.clone()],
                &Type::Void,
            ))),
            1 => {
                let value = self.around(&outer.ty, &name, 2);
                Some(self.stmt(Action::Assign, [outer, value], []))
            }
            _ => {
                self.end_loans(before);
                let (value, ty) = (self.constant(&outer.ty).through("same"), outer.ty.clone());
                let old = Expr::new(Kind::Call(Callee::Prelude("replace")), [outer.lend(), value], &ty);
                Some(self.report(Expr::tuple(vec![name, old])))
            }
        });
        self.end_loans(before);
        self.focus = place.root()?.id;
        stmt
    }

    /// What was declared since `before` may reach what was lent, so it is not named again.
    fn end_loans(&mut self, before: &Context) {
        let Context { visible, kept, lent, banned, .. } = &mut self.context;
        let later =
            visible.extract_if(.., |it| !before.visible.iter().any(|old| old.variable.id == it.variable.id));
        kept.extend(later.map(|it| it.variable.name));
        (*lent, *banned) = (before.lent.clone(), before.banned);
    }
}
