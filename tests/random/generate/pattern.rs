//! Patterns. Their names go into the present scope.

use super::Generator;
use super::scope::Role;
use super::stmt::DEPTH;
use crate::tree::*;
use crate::types::Type;

/// What a pattern's names are.
#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    Fixed,
    Variable,
    Lent,
}

impl Binding {
    pub fn of(subject: &Expr) -> Binding {
        if let Kind::Lend = subject.kind { Binding::Lent } else { Binding::Fixed }
    }
}

/// Makes the pattern for a part.
type Inner<'a> = &'a dyn Fn(&mut Generator, &Type) -> Pattern;

impl Generator {
    /// `let` or `var` with a pattern, and with an `else` if that may fail.
    pub(super) fn destructuring(&mut self) -> Option<Stmt> {
        let (ty, changeable) = (self.any_type(), self.chance(50));
        let binding = if changeable { Binding::Variable } else { Binding::Fixed };
        let is_sure = matches!(ty, Type::Struct(..) | Type::Tuple(_) | Type::Array(..));
        let may_fail = self.shape_count(&ty) > 0 || is_sure && self.chance(25);
        let otherwise = may_fail
            .then(|| self.within(|it| Some([it.statements(0..=1), vec![it.jump()?]].concat())))
            .flatten();
        (is_sure || otherwise.is_some()).then(|| {
            let (value, stand_in) = (self.varying(&ty, DEPTH), Some(self.constant(&ty).through("same")));
            let pattern = match otherwise {
                Some(_) => self.pattern(&ty, binding, 1),
                None => {
                    self.parts_pattern(&ty, binding, &|it, part| it.sure_pattern(part, binding, 1)).unwrap()
                }
            };
            Stmt {
                stand_in,
                ..self.stmt(Action::Destructure { pattern, changeable }, [value], Vec::from_iter(otherwise))
            }
        })
    }

    /// One that may fail, and at times others that bind the same names.
    pub(super) fn alternatives(&mut self, ty: &Type, binding: Binding) -> Pattern {
        let mut choices = vec![self.pattern(ty, binding, 2)];
        let names: Vec<Variable> = choices[0].binders().iter().filter_map(|it| it.name().cloned()).collect();
        for _ in 0..self.pick(&[0, 3, 6]) {
            let (mut other, mut unplaced) = (self.within(|it| it.pattern(ty, binding, 2)), names.clone());
            self.rng.shuffle(&mut unplaced);
            for binder in other.binders() {
                let name = unplaced
                    .iter()
                    .position(|it| it.ty == binder.name().unwrap().ty)
                    .map(|at| unplaced.remove(at));
                *binder = if let Pattern::Rest(_) = binder {
                    Pattern::Rest(name)
                } else {
                    name.map_or(Pattern::Any, Pattern::Bind)
                };
            }
            if unplaced.is_empty() && choices.len() < 3 {
                choices.insert(0, other);
            }
        }
        Pattern::Either(choices)
    }

    /// How many patterns from [`Self::covering_pattern`] cover the type, or 0 if it has no such.
    pub(super) fn shape_count(&self, ty: &Type) -> usize {
        if let Type::List(_) = ty { 3 } else { self.program.variants(ty).len() }
    }

    pub(super) fn covering_pattern(&mut self, ty: &Type, shape: usize, binding: Binding) -> Pattern {
        let inner = |it: &mut Self, part: &Type| it.sure_pattern(part, binding, 1);
        match ty {
            Type::List(element) => self.list_pattern(element, shape, shape == 2, binding, &inner),
            _ => self.variant_pattern(ty, shape, &inner),
        }
    }

    /// One that fits every value.
    pub(super) fn sure_pattern(&mut self, ty: &Type, binding: Binding, depth: usize) -> Pattern {
        let inner = |it: &mut Self, part: &Type| {
            if it.chance(15) { Pattern::Any } else { it.sure_pattern(part, binding, depth - 1) }
        };
        let parts = (depth > 0 && self.chance(50)).then(|| self.parts_pattern(ty, binding, &inner)).flatten();
        parts.unwrap_or_else(|| Pattern::Bind(self.name_for(ty, binding)))
    }

    /// One that may fail, where the type has such.
    pub(super) fn pattern(&mut self, ty: &Type, binding: Binding, depth: usize) -> Pattern {
        let inner = |it: &mut Self, part: &Type| match it.rng.u32(..10) {
            0..3 if depth > 0 => it.pattern(part, binding, depth - 1),
            3 | 4 => Pattern::Any,
            _ => Pattern::Bind(it.name_for(part, binding)),
        };
        match ty {
            Type::Int(int) if self.chance(50) => {
                let [a, b] = [self.number(*int), self.number(*int)];
                Pattern::Range(a.min(b), a.max(b))
            }
            Type::Int(int) => Pattern::Equal(Expr::number(self.number(*int), ty)),
            Type::Bool | Type::Char | Type::Str => Pattern::Equal(self.constant(ty)),
            Type::List(element) => {
                let (count, is_open) = (self.pick(&[0, 1, 1, 2, 2, 3]), self.chance(70));
                self.list_pattern(element, count, is_open, binding, &inner)
            }
            _ => match self.rng.choice(0..self.shape_count(ty)) {
                Some(tag) => self.variant_pattern(ty, tag, &inner),
                None => self.parts_pattern(ty, binding, &inner).unwrap_or(Pattern::Any),
            },
        }
    }

    fn name_for(&mut self, ty: &Type, binding: Binding) -> Variable {
        self.declare(ty, binding != Binding::Fixed, Role::Local)
    }

    pub(super) fn variant_pattern(&mut self, ty: &Type, tag: usize, inner: Inner) -> Pattern {
        let (name, payload) = self.program.variants(ty).swap_remove(tag);
        let labels = if self.chance(50) { self.program.labels(ty) } else { Vec::new() };
        Pattern::Variant(name, labels, payload.iter().map(|part| inner(self, part)).collect())
    }

    fn list_pattern(
        &mut self,
        element: &Type,
        count: usize,
        is_open: bool,
        binding: Binding,
        inner: Inner,
    ) -> Pattern {
        let mut parts = self.several(count..=count, |it| inner(it, element));
        if is_open {
            let may_slice = binding != Binding::Lent && !self.program.has_resources;
            let name = (may_slice && self.chance(60)).then(|| self.name_for(&element.list(), binding));
            parts.insert(self.rng.usize(..=count), Pattern::Rest(name));
        }
        Pattern::List(parts)
    }

    /// For a type whose values all have the same parts.
    pub(super) fn parts_pattern(&mut self, ty: &Type, binding: Binding, inner: Inner) -> Option<Pattern> {
        let mut fields: Vec<_> = self.program.fields(ty).into_iter().enumerate().collect();
        let is_struct = match ty {
            Type::Array(element, length) => {
                let count = self.rng.usize(..=*length);
                let is_open = count < *length || self.chance(20);
                return Some(self.list_pattern(element, count, is_open, binding, inner));
            }
            Type::Struct(..) => true,
            Type::Tuple(_) => false,
            _ => return None,
        };
        if is_struct {
            fields.retain(|_| self.chance(80));
            self.rng.shuffle(&mut fields);
        }
        let parts = fields.into_iter().map(|(at, Field { name, ty, .. })| {
            match is_struct && self.can_declare(name) && self.chance(25) {
                true => {
                    (at, Pattern::Bind(self.declare_as(name, &ty, binding != Binding::Fixed, Role::Local)))
                }
                false => (at, inner(self, &ty)),
            }
        });
        Some(Pattern::Fields(ty.clone(), parts.collect()))
    }
}
