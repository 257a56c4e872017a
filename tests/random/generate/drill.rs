//! Drills: runs of short statements that all concern one place.
//!
//! An optimiser goes wrong where one statement *establishes* a fact about a place, a second *disturbs* it, and a third
//! *relies* on it. Statements that are drawn apart seldom meet so. A drill draws the three for the same place, each
//! from all the ways there are, and may put the last two in a loop so that the disturbance comes round the back edge.

use super::Generator;
use super::call::Offer;
use super::place::{Path, is_plain};
use crate::tree::*;
use crate::types::{Signature, Type};

/// What most of the disturbances are to do, since that is what would undo the fact.
#[derive(Clone, Copy, PartialEq)]
pub enum Threat {
    Change,
    Share,
}

pub fn is_resizable(ty: &Type) -> bool {
    matches!(ty, Type::List(_) | Type::Str)
}

impl Generator {
    /// The body of `run` in a program with a theme.
    pub(super) fn drills(&mut self) -> Block {
        let theme = self.theme.clone().unwrap();
        let mut body = Vec::new();
        for _ in 0..3 {
            let block = self.within(|it| match it.chance(45) {
                true => {
                    let value = it.constant(&theme);
                    let (local, declaration) = it.bind(&theme, true, true, Some(value));
                    [declaration].into_iter().chain(it.drill_in(&local)).collect()
                }
                false => {
                    // A global that no function reaches would be just another local.
                    let reached = it.own.iter().fold(0, |uses, offer| uses | offer.uses);
                    let global = it.rng.choice(it.nameable(|it| it.changeable && it.uses() & reached != 0));
                    let global = global.unwrap_or_else(|| it.program.globals[1].variable.clone());
                    Vec::from_iter(it.drill_in(&global))
                }
            });
            body.push(self.stmt(Action::Block, [], [block]));
        }
        body.extend(self.own.last().cloned().and_then(|latest| self.visit(&latest)));
        body
    }

    /// The variable or a part of it that is a list or a string, or else an integer.
    pub(super) fn subject_in(&mut self, variable: &Variable) -> Option<Expr> {
        let wants_number = self.chance(15) || !self.parts(&variable.ty).iter().any(|it| is_resizable(&it.ty));
        let place = self.place(0, &[], |it, part| {
            let is_number = part.ty.int().is_some() && part.stays_put();
            it.variable.id == variable.id && (is_resizable(&part.ty) || wants_number && is_number)
        });
        place.filter(is_plain)
    }

    pub(super) fn drill(&mut self) -> Option<Stmt> {
        let variable = self.rng.choice(self.nameable(|it| it.changeable))?;
        self.drill_in(&variable)
    }

    fn drill_in(&mut self, variable: &Variable) -> Option<Stmt> {
        let block = self.within(|it| {
            let place = it.subject_in(variable)?;
            it.keep_names(&place);
            let mut block = Vec::from_iter(it.chance(60).then(|| it.local_pointer()).flatten());
            // Somewhere for a share to go.
            let ty = it.pick(&it.levels(&place)).ty;
            let value = it.constant(&ty);
            let (keeper, declaration) = it.bind(&ty, true, true, Some(value));
            it.context.kept.push(keeper.name);
            block.push(declaration);
            block.extend(it.exercise(&place));
            let shown = [Expr::variable(&keeper)].into_iter().chain(it.chance(70).then_some(place)).collect();
            let print = it.print(Vec::new(), shown, &Type::Void);
            block.push(it.evaluate(print));
            Some(block)
        })?;
        Some(self.stmt(Action::Block, [], [block]))
    }

    /// Establishes some fact, and goes on to disturb it and to rely on it.
    fn exercise(&mut self, place: &Expr) -> Block {
        if let Some(int) = place.ty.int() {
            // It has a certain value.
            let value = self.rng.i128(1..4);
            let start = self.stmt(Action::Assign, [place.clone(), Expr::number(value, &place.ty)], []);
            let risk = self.pick(&[
                place.clone().with_number("+", int.max() - value),
                Expr::number(int.min() + value, &place.ty).with("-", place.clone()),
                Expr::number(value, &place.ty).with("/", place.clone()),
            ]);
            let reliance = self.report(risk);
            return [vec![start], self.disturb_and(place, Threat::Change, reliance)].concat();
        }
        self.one_of(&[
            // It is not shared.
            (7, &|it| {
                let (start, reliance) = (it.chance(80).then(|| it.store(place)), it.store(place));
                Some([Vec::from_iter(start), it.disturb_and(place, Threat::Share, reliance)].concat())
            }),
            // It holds its value until an assignment replaces that.
            (if self.uses_of(place) == 0 { 3 } else { 6 }, &|it| {
                it.rebuild(place).map(|stmt| vec![stmt, it.report(place.clone())])
            }),
            // It is not inside itself, whatever it is made from.
            (if self.holds_tree(&place.ty) { 24 } else { 1 }, &|it| {
                let whole = it.levels(place).pop()?;
                let mut block = Vec::from_iter(it.chance(30).then(|| it.store(place)));
                for _ in 0..it.rng.usize(1..=3) {
                    let target = it.branch_of(place.clone());
                    block.push(it.change_from_itself(&target)?);
                }
                block.push(it.report(whole));
                Some(block)
            }),
            // An index is in bounds.
            (6, &|it| {
                let last = place.clone().length().with_number("-", 1);
                let last = if it.chance(30) { last.through("same") } else { last };
                let (variable, declaration) = it.bind(&Type::ISIZE, false, false, Some(last));
                let index = Expr::variable(&variable);
                it.keep_names(&index);
                let reliance = it.report(place.clone().at(index.clone()));
                let block = it.disturb_and(place, Threat::Change, reliance);
                let guarded = if it.chance(50) {
                    [vec![it.report(place.clone().at(index))], block].concat()
                } else {
                    let condition = it.bounds_test(place, &index);
                    it.under(condition, block)
                };
                Some([vec![declaration], guarded].concat())
            }),
            // A local has the same value, and is still there to be used.
            (3, &|it| {
                let source = it.pick(&it.levels(place));
                let (variable, declaration) = it.bind(&source.ty.clone(), false, false, Some(source));
                let copy = Expr::variable(&variable);
                it.keep_names(&copy);
                let reliance = it.share(&copy).filter(|_| it.chance(60)).unwrap_or_else(|| it.report(copy));
                Some([vec![declaration], it.disturb_and(place, Threat::Change, reliance)].concat())
            }),
        ])
    }

    /// For a list of trees that no list holds, most likely the like of it in one of them.
    fn branch_of(&mut self, list: Expr) -> Expr {
        let is_outermost = self.levels(&list).iter().all(|level| !matches!(level.kind, Kind::Index));
        let fields = list.ty.element().map_or(Vec::new(), |tree| self.program.fields(&tree));
        match fields.iter().position(|field| field.ty == list.ty) {
            Some(field) if is_outermost && self.chance(85) => {
                self.step(list, None, 0).field(&self.program, field)
            }
            _ => list,
        }
    }

    fn disturb_and(&mut self, place: &Expr, threat: Threat, reliance: Stmt) -> Block {
        reliance.operands.iter().for_each(|operand| self.keep_names(operand));
        if self.chance(45) {
            return [self.disturbances(place, threat).concat(), vec![reliance]].concat();
        }
        let bounds =
            [0, self.rng.i128(2..=3)].map(|bound| Expr::number(bound, &Type::ISIZE).cast(&Type::ISIZE));
        vec![self.over_range(bounds, false, |it, _| {
            let mut body = it.disturbances(place, threat);
            body.insert(if it.chance(70) { 0 } else { body.len() }, vec![reliance]);
            body.concat()
        })]
    }

    fn disturbances(&mut self, place: &Expr, threat: Threat) -> Vec<Block> {
        (0..self.pick(&[1, 1, 2])).map(|_| self.disturbance(place, threat)).collect()
    }

    /// The place, and what it is a part of.
    pub(super) fn levels(&self, place: &Expr) -> Vec<Expr> {
        let outwards =
            |it: &Expr| matches!(it.kind, Kind::Field(_) | Kind::Index).then(|| it.operands[0].clone());
        std::iter::successors(Some(place.clone()), outwards).take_while(|it| self.is_free(it)).collect()
    }

    /// Changes the place or takes a share of it, perhaps by way of a call or a pointer. It declares nothing.
    pub(super) fn disturbance(&mut self, place: &Expr, threat: Threat) -> Block {
        let level = &self.pick(&self.levels(place));
        let [changes, shares] = if threat == Threat::Change { [6, 1] } else { [1, 12] };
        let block = self.one_of(&[
            (4 * changes, &|it| {
                let target = it.alias(place).unwrap_or_else(|| place.clone());
                it.can_change(&target).then(|| vec![it.resize(&target)])
            }),
            (changes, &|it| it.can_change(place).then(|| vec![it.store(place)])),
            (if self.uses_of(place) == 0 { 3 } else { 8 } * changes, &|it| {
                it.call_about(place, |_| true).map(|call| vec![it.report(call)])
            }),
            (2 * changes, &|it| it.rebuild(level).map(|stmt| vec![stmt])),
            (changes, &|it| it.change_from_itself(place).map(|stmt| vec![stmt])),
            (4 * shares, &|it| {
                // What the target held is printed first, as it may be a share from the round before.
                let share = it.share(level)?;
                Some(vec![it.report(share.operands[0].clone()), share])
            }),
            (1, &|it| Some(vec![it.report(level.clone())])),
        ]);
        if self.chance(88) {
            return block;
        }
        let condition = self.condition(0);
        vec![if self.chance(70) || self.context.in_macro {
            self.stmt(Action::If, [condition], [block])
        } else {
            let deferral = self.stmt(Action::Defer, [], [block]);
            self.stmt(Action::Block, [], [vec![deferral]])
        }]
    }

    /// The same place, or another like it, as some pointer reaches it.
    fn alias(&mut self, place: &Expr) -> Option<Expr> {
        let found = self.place(0, &[], |it, part| it.variable.is_pointer() && part.ty == place.ty);
        found.filter(|it| is_plain(it) && self.chance(70))
    }

    /// Changes the innermost part, if possible to something new each time.
    fn store(&mut self, place: &Expr) -> Stmt {
        let field = self.rng.choice(0..self.program.fields(&place.ty).len());
        let (action, operands) = match &place.ty {
            Type::Int(_) => return self.count(place, "+%"),
            Type::Str => return self.resize(place),
            Type::List(_) | Type::Array(..) => {
                return self.store(&place.clone().at(Expr::number(0, &Type::ISIZE)));
            }
            _ if field.is_some() => {
                let part = self.step(place.clone(), field, 0);
                return self.store(&part);
            }
            ty => (Action::Assign, [place.clone(), self.constant(ty)]),
        };
        self.stmt(action, operands, [])
    }

    /// Changes a length, or else the whole value.
    fn resize(&mut self, place: &Expr) -> Stmt {
        let ty = &place.ty;
        self.one_of(&[
            (1, &|it| {
                let value = it.constant(ty);
                Some(it.stmt(Action::Assign, [place.clone(), value], []))
            }),
            (4, &|it| ty.int().map(|_| it.pick(&["+%", "-%"])).map(|op| it.count(place, op))),
            (6, &|it| {
                let name = it.pick(&["pop", "pop", "pop", "push", "push", "remove", "resize", "clear"]);
                let offer = it.offer(|it| {
                    matches!(it.callee, Callee::LibraryMethod(own) if own == name)
                        && it.signature.inputs[0].ty == *ty
                })?;
                it.call(&offer, Some(place), 0).map(|call| it.report(call))
            }),
        ])
    }

    /// Assigns an echo of `source` to some other place.
    fn share(&mut self, source: &Expr) -> Option<Stmt> {
        let target = self.lendable(0, &[Path::of(source)?], 0, |ty| *ty == source.ty).filter(is_plain)?;
        let value = self.echo(source);
        Some(self.stmt(Action::Assign, [target, value], []))
    }

    /// A value of the same type, which may share storage with `source`.
    pub(super) fn echo(&mut self, source: &Expr) -> Expr {
        let ty = &source.ty;
        let is_pure_view = |it: &Offer| {
            matches!(it.callee, Callee::Function(_, None))
                && it.uses == 0
                && it.signature == Signature { inputs: vec![ty.by_value()], result: ty.clone() }
        };
        self.one_of(&[
            (8, &|it| {
                let offer = it.offer(is_pure_view)?;
                Some(Expr::new(Kind::Call(offer.callee.clone()), [source.clone()], ty))
            }),
            (7, &|it| Some(it.view(source))),
            (1, &|_| Some(source.clone().through("same"))),
            (12, &|it| it.call_about(source, |result| result == ty)),
        ])
    }

    /// The value itself, or a slice of it.
    pub(super) fn view(&mut self, source: &Expr) -> Expr {
        if !is_resizable(&source.ty) || self.chance(50) {
            return source.clone();
        }
        let start = Expr::number(self.pick(&[0, 0, 0, 0, 1]), &Type::ISIZE);
        Expr::new(Kind::Slice(true, false), [source.clone(), start], &source.ty)
    }

    /// An assignment whose value is made from what it replaces.
    fn rebuild(&mut self, place: &Expr) -> Option<Stmt> {
        let ty = self.can_change(place).then_some(&place.ty)?;
        let joins = is_resizable(ty) && self.chance(35);
        let more = match self.call_about(place, |result| result == ty) {
            Some(call) if self.chance(85) => call,
            _ if joins => self.typed(ty, 0),
            _ => return None,
        };
        let (action, value) = match joins {
            true if self.chance(25) => (Action::Update("+", ty.clone()), more),
            true => (Action::Assign, place.clone().with("+", more)),
            false => (Action::Assign, more),
        };
        Some(self.stmt(action, [place.clone(), value], []))
    }

    /// A call of one of the program's own functions that is given the place, or can reach it by itself.
    fn call_about(&mut self, place: &Expr, fits: impl Fn(&Type) -> bool) -> Option<Expr> {
        let (levels, uses) = (self.levels(place), self.uses_of(place));
        let level_for = |ty: &Type| levels.iter().find(|level| level.ty == *ty && is_plain(level));
        self.focus = place.root()?.id;
        let must_reach = self.chance(60) && self.own.iter().any(|it| it.uses & uses != 0);
        let offer = self.offer(|it| {
            let concerns = it.uses & uses != 0
                || !must_reach && it.signature.inputs.iter().any(|it| level_for(&it.ty).is_some());
            it.is_own() && !matches!(it.callee, Callee::Macro(_)) && concerns && fits(&it.signature.result)
        })?;
        let mut call = self.call(&offer, None, 0)?;
        for operand in call.operands.iter_mut().filter(|it| !matches!(it.kind, Kind::Lend)) {
            if let Some(level) = level_for(&operand.ty).filter(|_| self.chance(85)) {
                *operand = level.clone();
            }
        }
        Some(call)
    }
}
