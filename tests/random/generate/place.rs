//! Places, and indices that are usually in bounds and often only just not.

use super::Generator;
use super::scope::{Role, Visible};
use crate::tree::*;
use crate::types::{Int, Type};

/// A field's position, or `None` for any index.
type Step = Option<usize>;

/// A recursive type has parts without end.
const MOST_STEPS: usize = 4;

/// A variable or a piece of one.
#[derive(Clone)]
pub struct Part {
    steps: Vec<Step>,
    pub ty: Type,
    in_str: bool,
    in_map: bool,
}

#[derive(Clone)]
pub struct Path(pub Id, Vec<Step>);

impl Part {
    /// Its address is the same for as long as its variable lasts.
    pub fn stays_put(&self) -> bool {
        self.steps.iter().all(Option::is_some)
    }

    pub fn is_whole(&self) -> bool {
        self.steps.is_empty()
    }

    /// It must stay put.
    pub fn of(&self, program: &Program, whole: Expr) -> Expr {
        self.steps.iter().flatten().fold(whole, |base, &field| base.field(program, field))
    }
}

impl Path {
    fn of_variable(variable: &Variable) -> Path {
        match &variable.storage {
            Storage::PointerTo(target) => Path::of(target).unwrap(),
            _ => Path(variable.id, Vec::new()),
        }
    }

    /// All the entries of a map count as one.
    pub fn of(place: &Expr) -> Option<Path> {
        let step = match &place.kind {
            Kind::Variable(variable) => return Some(Path::of_variable(variable)),
            Kind::Lend => return Path::of(&place.operands[0]),
            Kind::Field(index) => Some(*index),
            Kind::Index => None,
            _ => return None,
        };
        let mut path = Path::of(&place.operands[0])?;
        path.1.extend((!is_in_map(place)).then_some(step));
        Some(path)
    }

    fn overlaps(&self, root: Id, steps: &[Step]) -> bool {
        self.0 == root && self.1.iter().zip(steps).all(|(own, other)| own == other)
    }
}

fn is_in_map(place: &Expr) -> bool {
    matches!(place.kind, Kind::Field(_) | Kind::Index)
        && (matches!(place.operands[0].ty, Type::Map(..)) || is_in_map(&place.operands[0]))
}

/// Whether it may be written twice.
pub fn is_plain(expr: &Expr) -> bool {
    !expr.any(&|kind| matches!(kind, Kind::Closure(_) | Kind::Choice(_)))
}

impl Generator {
    pub(super) fn parts(&self, ty: &Type) -> Vec<Part> {
        let mut parts = vec![Part { steps: Vec::new(), ty: ty.clone(), in_str: false, in_map: false }];
        let mut next = 0;
        while let Some(whole) = parts.get(next).filter(|whole| whole.steps.len() < MOST_STEPS).cloned() {
            let fields =
                self.program.fields(&whole.ty).into_iter().zip(0..).map(|(it, at)| (Some(at), it.ty));
            parts.extend(fields.chain(whole.ty.element().map(|ty| (None, ty))).map(|(step, ty)| Part {
                steps: [&whole.steps[..], &[step]].concat(),
                ty,
                in_str: whole.ty == Type::Str,
                in_map: whole.in_map || matches!(whole.ty, Type::Map(..)),
            }));
            next += 1;
        }
        parts
    }

    pub(super) fn is_free(&self, place: &Expr) -> bool {
        Path::of(place)
            .is_none_or(|path| !self.context.lent.iter().any(|lent| lent.overlaps(path.0, &path.1)))
    }

    pub(super) fn can_change(&self, place: &Expr) -> bool {
        let in_str = matches!(place.kind, Kind::Index) && place.operands[0].ty == Type::Str;
        !in_str && place.root().and_then(|root| self.seen(root)).is_some_and(|it| it.changeable)
    }

    pub(super) fn readable(&mut self, depth: usize, fits: impl Fn(&Type) -> bool) -> Option<Expr> {
        let through_maps = self.chance(30);
        self.place(depth, &[], |_, part| fits(&part.ty) && (through_maps || !part.in_map))
    }

    pub(super) fn changeable(&mut self, depth: usize, fits: impl Fn(&Type) -> bool) -> Option<Expr> {
        self.lendable(depth, &[], 0, fits)
    }

    /// It overlaps none of `others`, and is in none of the globals `used`.
    pub(super) fn lendable(
        &mut self,
        depth: usize,
        others: &[Path],
        used: u32,
        fits: impl Fn(&Type) -> bool,
    ) -> Option<Expr> {
        self.place(depth, others, |it, part| {
            it.changeable && it.uses() & used == 0 && !part.in_str && fits(&part.ty)
        })
    }

    pub(super) fn place(
        &mut self,
        depth: usize,
        others: &[Path],
        fits: impl Fn(&Visible, &Part) -> bool,
    ) -> Option<Expr> {
        let is_lent = |it: &Visible, part: &Part| {
            self.context.lent.iter().chain(others).any(|lent| {
                let Path(root, steps) = Path::of_variable(&it.variable);
                lent.overlaps(root, &[&steps[..], &part.steps].concat())
            })
        };
        let all = self.context.visible.iter().flat_map(|it| it.parts.iter().map(move |part| (it, part)));
        let mut found: Vec<_> = all.filter(|(it, part)| fits(it, part) && !is_lent(it, part)).collect();
        if self.rng.u32(..100) < 60 && found.iter().any(|(it, _)| it.variable.id == self.focus) {
            found.retain(|(it, _)| it.variable.id == self.focus);
        }
        let (visible, part) = self.rng.choice(found)?;
        let (root, steps) = (Expr::variable(&visible.variable), part.steps.clone());
        self.uses |= visible.uses();
        self.focus = visible.variable.id;
        Some(steps.into_iter().fold(root, |base, step| self.step(base, step, depth)))
    }

    pub(super) fn step(&mut self, base: Expr, step: Step, depth: usize) -> Expr {
        let index = match (step, &base.ty) {
            (Some(field), _) => return base.field(&self.program, field),
            (None, Type::Map(key, _)) => self.key(key, depth),
            (None, _) if self.chance(3) => {
                let start = Expr::new(Kind::Scalar(97, "'a'".into()), [], &Type::Char).through("same");
                start.with("-", Expr::number(self.rng.i128(96..=97), &Type::ISIZE))
            }
            (None, _) => self.index(&base, depth),
        };
        base.at(index)
    }

    /// Some field or element, unless it has none that can be changed.
    pub(super) fn inner_part(&mut self, place: &Expr) -> Option<Expr> {
        let field = self.rng.choice(0..self.program.fields(&place.ty).len());
        let has_parts = field.is_some() || place.ty.element().is_some() && place.ty != Type::Str;
        has_parts.then(|| self.step(place.clone(), field, 0))
    }

    pub(super) fn key(&mut self, ty: &Type, depth: usize) -> Expr {
        match ty {
            _ if depth > 0 && self.chance(25) => self.wanted(ty, depth - 1),
            Type::Str => Expr::new(Kind::Str(self.pick(&["a", "ab"])), [], ty),
            Type::Int(_) => Expr::number(self.rng.i128(0..2), ty),
            _ => self.constant(ty),
        }
    }

    pub(super) fn length_of(&self, base: &Expr) -> Option<Expr> {
        (base.root().is_some() && is_plain(base) && self.is_free(base)).then(|| base.clone().length())
    }

    /// Of any integer type.
    pub(super) fn index(&mut self, base: &Expr, depth: usize) -> Expr {
        let deeper = |it: &mut Self| {
            let ty = it.any_int();
            Some(it.varying(&ty, depth.checked_sub(1)?))
        };
        self.one_of(&[
            (8, &|it| Some(Expr::number(it.pick(&[0, 0, 0, 0, 0, 0, 1, 1]), &Type::ISIZE))),
            (2, &|it| Some(it.length_of(base)?.with_number("-", 1))),
            (8, &|it| it.counter()),
            (3, &|it| Some(deeper(it)?.with_number("&", 1))),
            (3, &|it| {
                let length = it.length_of(base)?;
                Some(Expr::new(
                    Kind::Binary("%"),
                    [deeper(it)?.cast(&Type::Int(Int::U8)), length],
                    &Type::ISIZE,
                ))
            }),
            (1, &deeper),
        ])
    }

    fn counter(&mut self) -> Option<Expr> {
        let counter = self.rng.choice(self.nameable(|it| it.role == Role::Counter))?;
        Some(self.near(Expr::variable(&counter)))
    }

    /// The number itself, or one beside it.
    pub(super) fn near(&mut self, number: Expr) -> Expr {
        if self.chance(65) { number } else { number.with_number(self.pick(&["+", "-"]), 1) }
    }
}
