//! Types with `next` or `iter`, and loops over them.

use super::Generator;
use super::call::Offer;
use super::pattern::Binding;
use super::scope::{INDIRECT, Role};
use crate::tree::*;
use crate::types::{Int, Signature, Type};

impl Generator {
    /// A struct whose `next` counts a field down, and perhaps an `iter` that gives one.
    pub(super) fn iterator(&mut self) -> Option<()> {
        // It would have to have the proto's methods.
        self.program.proto.is_empty().then_some(())?;
        let (source, item) = (self.rng.choice(self.plain_structs()), self.any_type());
        let (ty, name) = (self.structure(false), self.names.fresh_ascii());
        self.program
            .structs
            .last_mut()?
            .fields
            .insert(0, Field { name, ty: Type::Int(Int::U8), default: Some(3) });
        self.palette.push(ty.clone());
        let signature = Signature { inputs: vec![ty.lent()], result: item.option() };
        self.function("next", Form::Method, signature, |it, parameters, itself| {
            let left = Expr::variable(&parameters[0]).field(&it.program, 0);
            let variant = |tag, parts: Vec<Expr>| {
                Expr::new(
                    Kind::Variant { tag, qualified: false, labelled: false },
                    parts,
                    &itself.signature.result,
                )
            };
            let end = it.last_return(variant(0, Vec::new()));
            let is_spent = left.clone().with_number("%", 4).test("==", Expr::number(0, &left.ty));
            let mut body = vec![it.stmt(Action::If, [is_spent], [vec![end]]), it.count(&left, "-")];
            it.context.result = Some(item.option());
            body.extend(it.statements(0..=1));
            let value = it.wanted(&item, 1);
            body.push(it.last_return(variant(1, vec![value])));
            body
        });
        let uses = self.own.last()?.uses | INDIRECT;
        let signature = Signature { inputs: vec![ty.by_value()], result: item.list() };
        self.own.push(Offer { callee: Callee::Kit("collect"), signature, uses });
        let is_plain = |it: &Type| {
            ["iter", "next"].iter().all(|name| self.program.method(self.program.name(it), name).is_none())
        };
        if let Some(source) = source.filter(is_plain) {
            self.function(
                "iter",
                Form::Method,
                Signature { inputs: vec![source.by_value()], result: ty },
                Self::any_body,
            );
        }
        Some(())
    }

    pub(super) fn iteration(&mut self) -> Option<Stmt> {
        let first = self.offer(|it| matches!(it.callee, Callee::Method("next" | "iter")))?;
        let (ty, has_next) = (&first.signature.inputs[0].ty, matches!(first.callee, Callee::Method("next")));
        let iterator = if has_next { ty } else { &first.signature.result };
        let next = self.offer(|it| {
            matches!(it.callee, Callee::Method("next")) && it.signature.inputs[0].ty == *iterator
        })?;
        self.make_use(first.uses | next.uses | INDIRECT)?;
        let subject = match has_next && !self.context.in_macro && self.chance(40) {
            true => self.lendable(1, &[], next.uses, |it| it == ty)?.lend(),
            false => self.typed(ty, 1),
        };
        let item = self.program.variants(&next.signature.result).pop()?.1.pop()?;
        Some(self.looping(|it| {
            if let Kind::Lend = subject.kind {
                it.lock(&subject.operands[0]);
            }
            let key = it.chance(40).then(|| it.declare(&Type::ISIZE, false, Role::Counter));
            let element = it.sure_pattern(&item, Binding::Fixed, 1);
            (Action::Each { key, element }, vec![subject], vec![it.block()])
        }))
    }
}
