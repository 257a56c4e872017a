//! The types of one program.

use std::rc::Rc;

use super::Generator;
use crate::tree::{Enum, Field, Struct};
use crate::types::{Input, Int, Signature, Type};

fn own_argument(is_generic: bool) -> Option<Rc<Type>> {
    is_generic.then(|| Type::Parameter.into())
}

impl Generator {
    pub(super) fn choose_types(&mut self) {
        self.palette = self.several(2..=2, |it| Type::Int(it.pick(&Int::ALL)));
        self.palette.extend([Type::ISIZE, self.palette[0].list()]);
        if self.chance(30) {
            let float = self.pick(&[Type::F32, Type::F64]);
            self.palette.push(float);
        }
        for _ in 0..self.rng.usize(2..=5) {
            let part = self.any_type();
            let ty = self.one_of(&[
                (4, &|_| Some(Type::Str)),
                (1, &|it| Some(it.pick(&[Type::Bool, Type::Char]))),
                (7, &|_| Some(part.list())),
                (2, &|it| Some(Type::Array(part.clone().into(), it.rng.usize(1..=3)))),
                (4, &|it| {
                    Some(Type::Tuple([vec![part.clone()], it.several(1..=2, Self::any_type)].concat().into()))
                }),
                (3, &|it| {
                    let other = Some(it.any_type()).filter(|ty| it.has_order(ty)).unwrap_or(Type::Str);
                    let latest = it.palette.last().filter(|ty| it.has_order(ty)).unwrap_or(&other).clone();
                    Some(Type::Map(
                        it.pick(&[Type::Str, it.palette[0].clone(), other, latest]).into(),
                        part.clone().into(),
                    ))
                }),
                (2, &|_| Some(part.option())),
                (1, &|it| Some(part.or_error(&it.error_type()))),
                (5, &|it| Some(it.structure(false))),
                (3, &|it| Some(it.enumeration(false))),
                (2, &|it| Some(it.structure(true).instance(&part))),
                (1, &|it| Some(it.enumeration(true).instance(&part))),
                (4, &|it| it.rng.choice(it.generic_types()).map(|ty| ty.instance(&part))),
            ]);
            self.palette.push(ty);
        }
        if self.chance(40) {
            let (is_generic, part) = (self.chance(25), self.any_type());
            let tree = self.tree(is_generic).instance(&part);
            self.palette.extend([tree.list(), tree]);
        }
    }

    fn error_type(&mut self) -> Type {
        let others = self.palette.iter().filter(|ty| matches!(ty, Type::Enum(..) | Type::Proto));
        self.pick(&others.cloned().chain([Type::Str]).collect::<Vec<_>>())
    }

    /// Each struct and enum, with `T` for any type argument.
    pub(super) fn declared_types(&self) -> Vec<Type> {
        let structs = self
            .program
            .structs
            .iter()
            .zip(0..)
            .map(|(it, at)| Type::Struct(at, own_argument(it.is_generic)));
        let enums =
            self.program.enums.iter().zip(0..).map(|(it, at)| Type::Enum(at, own_argument(it.is_generic)));
        structs.chain(enums).collect()
    }

    pub(super) fn generic_types(&self) -> Vec<Type> {
        self.declared_types().into_iter().filter(|ty| ty.argument().is_some()).collect()
    }

    pub(super) fn plain_structs(&self) -> Vec<Type> {
        self.declared_types().into_iter().filter(|ty| matches!(ty, Type::Struct(_, None))).collect()
    }

    /// Adds a type whose values can be called, and perhaps a list of those.
    pub(super) fn add_callable(&mut self, ty: Type) {
        let list = self.chance(30).then(|| ty.list());
        self.palette.extend([ty].into_iter().chain(list));
    }

    /// More often one of the later ones, which have storage.
    pub(super) fn any_type(&mut self) -> Type {
        if let Some(ty) = self.type_at_hand(|_| true) {
            return ty;
        }
        let least = if self.chance(45) { 3 } else { 0 };
        self.palette[self.rng.usize(least..self.palette.len())].clone()
    }

    /// Usually the type of some variable or part of one.
    fn type_at_hand(&mut self, fits: impl Fn(&Type) -> bool) -> Option<Type> {
        let parts = self.context.visible.iter().flat_map(|it| it.parts.iter());
        let types: Vec<&Type> = parts.map(|part| &part.ty).filter(|ty| fits(ty)).collect();
        self.rng
            .choice(types)
            .filter(|_| self.rng.u32(..100) < if self.context.nesting > 0 { 80 } else { 40 })
            .cloned()
    }

    pub(super) fn any_int(&mut self) -> Type {
        if let Some(ty) = self.type_at_hand(|ty| ty.int().is_some()) {
            return ty;
        }
        if self.chance(85) {
            self.palette[self.rng.usize(..3)].clone()
        } else {
            Type::Int(self.pick(&Int::ALL))
        }
    }

    /// With `first` as its first inputs.
    pub(super) fn signature(&mut self, first: &[Input]) -> Signature {
        let count = usize::from(first.is_empty())..=2;
        let rest = self.several(count, |it| {
            let (ty, lent) = (it.any_type(), it.chance(45));
            it.input(ty, lent)
        });
        let mut inputs = [first, &rest].concat();
        // So that a call can pass one place both ways.
        let twin = inputs.iter().find(|it| it.lent).map(|it| it.ty.by_value());
        inputs.extend(twin.filter(|_| self.chance(40)));
        let results = [
            Type::Void,
            self.any_int(),
            self.any_type(),
            self.any_type(),
            self.any_type().option(),
            self.any_int().or_error(&self.error_type()),
        ];
        Signature { inputs, result: self.pick(&results) }
    }

    /// For a field or a payload.
    fn part_type(&mut self, is_generic: bool) -> Type {
        let own = Type::Parameter;
        if is_generic && self.chance(70) {
            self.pick(&[own.list(), own.option(), own.clone(), own])
        } else {
            self.any_type()
        }
    }

    pub(super) fn structure(&mut self, is_generic: bool) -> Type {
        let fields = self.several(1..=3, |it| {
            let ty = it.part_type(is_generic);
            let default = ty.int().filter(|_| it.chance(40)).map(|int| it.number(int));
            Field { name: it.names.fresh_ascii(), ty, default }
        });
        self.program.structs.push(Struct { name: self.names.fresh_ascii(), is_generic, fields });
        Type::Struct(self.program.structs.len() - 1, own_argument(is_generic))
    }

    /// A struct that holds others of its kind. Its first field does not, so that a random descent comes to an end.
    fn tree(&mut self, is_generic: bool) -> Type {
        let ty = self.structure(is_generic);
        let mut branches = vec![ty.list()];
        let others = [ty.list().list(), ty.list().option(), Type::Map(Type::Str.into(), ty.clone().into())];
        branches.extend(self.chance(30).then(|| self.pick(&others[..if is_generic { 2 } else { 3 }])));
        let branches: Vec<_> = branches
            .into_iter()
            .map(|ty| Field { name: self.names.fresh_ascii(), ty, default: None })
            .collect();
        let fields = &mut self.program.structs.last_mut().unwrap().fields;
        fields.truncate(1);
        fields.extend(branches);
        ty
    }

    /// Its first variant is not recursive.
    fn enumeration(&mut self, is_generic: bool) -> Type {
        let ty = Type::Enum(self.program.enums.len(), own_argument(is_generic));
        let mut variants =
            vec![(self.names.fresh_ascii(), self.several(0..=1, |it| it.part_type(is_generic)))];
        variants.extend(self.several(1..=2, |it| {
            let part = |it: &mut Self| {
                if it.chance(35) {
                    it.pick(&[ty.clone(), ty.clone(), ty.list()])
                } else {
                    it.part_type(is_generic)
                }
            };
            (it.names.fresh_ascii(), it.several(0..=2, part))
        }));
        let labels =
            if self.chance(50) { self.several(2..=2, |it| it.names.fresh_ascii()) } else { Vec::new() };
        self.program.enums.push(Enum { name: self.names.fresh_ascii(), is_generic, variants, labels });
        ty
    }

    /// The type itself, and each that it contains.
    pub(super) fn types_within(&self, ty: &Type) -> Vec<Type> {
        let (mut found, mut next) = (vec![ty.clone()], 0);
        while let Some(whole) = found.get(next).cloned() {
            let payloads = self.program.variants(&whole).into_iter().flat_map(|(_, parts)| parts);
            let fields = self.program.fields(&whole).into_iter().map(|field| field.ty);
            let key = if let Type::Map(key, _) = &whole { Some((**key).clone()) } else { None };
            for part in payloads.chain(fields).chain(key).chain(whole.element()) {
                found.extend((!found.contains(&part)).then_some(part));
            }
            next += 1;
        }
        found
    }

    pub(super) fn involves(&self, ty: &Type, test: &impl Fn(&Type) -> bool) -> bool {
        self.types_within(ty).iter().any(test)
    }

    /// Whether it contains a recursive struct.
    pub(super) fn holds_tree(&self, ty: &Type) -> bool {
        self.involves(ty, &|it| self.program.fields(it).iter().any(|field| field.ty == it.list()))
    }

    pub(super) fn has_equality(&self, ty: &Type) -> bool {
        !self.involves(ty, &|it| matches!(it, Type::Function(_) | Type::Proto))
    }

    /// Floats are left out, as a NaN has no place in an order.
    pub(super) fn has_order(&self, ty: &Type) -> bool {
        self.has_equality(ty)
            && !self.involves(ty, &|it| matches!(it, Type::Map(..) | Type::Parameter | Type::F32 | Type::F64))
    }

    /// What has only one of `==` and `<` for its own cannot be sorted.
    pub(super) fn has_true_order(&self, ty: &Type) -> bool {
        let has_own = |ty: &Type, op| self.program.method(self.program.name(ty), op).is_some();
        self.has_order(ty) && !self.involves(ty, &|it| has_own(it, "==") != has_own(it, "<"))
    }

    pub(super) fn has_zero(&self, ty: &Type) -> bool {
        crate::oracle::Value::zero(&self.program, ty).is_some()
    }
}
