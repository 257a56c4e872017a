//! The types and functions of a program with resources.

use super::{HANDLE, NUMBER};
use crate::generate::Generator;
use crate::generate::scope::INDIRECT;
use crate::tree::*;
use crate::types::{Signature, Type};

impl Generator {
    pub(in crate::generate) fn resource_items(&mut self) {
        let trial = self.counter_global("trial");
        self.resource_types();
        self.counting_function("make", "made", &HANDLE, |it, count| {
            vec![it.stmt(Action::Return, [Expr::new(Kind::Struct(vec![0]), [count], &HANDLE)], [])]
        });
        self.counting_function("tick", "ticks", &NUMBER, |it, count| {
            it.uses |= INDIRECT;
            let check = Expr::new(
                Kind::Call(Callee::Prelude("assert")),
                [count.clone().test("!=", trial)],
                &Type::Void,
            );
            vec![it.evaluate(check), it.stmt(Action::Return, [count], [])]
        });
        let first = self.own.len();
        for _ in 0..self.rng.usize(2..=3) {
            self.resource_function();
        }
        self.entry(|it| {
            let mut body = it.several(2..=3, Self::new_owner);
            for offer in it.own.clone()[first..].iter().rev() {
                body.extend(it.owning_statements(1..=1));
                body.extend(it.owning_call(offer, 1).map(|call| it.report(call)));
            }
            body
        });
    }

    fn resource_types(&mut self) {
        self.record(vec![NUMBER]);
        self.mark(&HANDLE);
        self.palette = vec![HANDLE, HANDLE];
        for _ in 0..self.rng.usize(2..=4) {
            let [a, b] = [(); 2].map(|()| self.pick(&self.palette.clone()));
            let ty = self.one_of(&[
                (4, &|_| Some(a.list())),
                (4, &|_| Some(a.option())),
                (1, &|_| Some(Type::Array(a.clone().into(), 2))),
                (1, &|_| Some(Type::Map(NUMBER.into(), a.clone().into()))),
                (1, &|_| Some(a.or_error(&b))),
                (2, &|_| Some(Type::Tuple([a.clone(), b.clone()].into()))),
                (3, &|it| Some(it.record(vec![a.clone(), NUMBER, b.clone()]))),
                (3, &|it| {
                    let ty = Type::Enum(it.program.enums.len(), None);
                    let payloads =
                        [vec![], vec![a.clone()], vec![HANDLE, it.pick(&[b.clone(), ty.clone()]), HANDLE]];
                    let variants = payloads.map(|parts| (it.names.fresh_ascii(), parts)).into();
                    it.program.enums.push(Enum {
                        name: it.names.fresh_ascii(),
                        is_generic: false,
                        variants,
                        labels: Vec::new(),
                    });
                    Some(ty)
                }),
            ]);
            if !self.program.name(&ty).is_empty() && self.chance(35) {
                self.mark(&ty);
            }
            self.palette.push(ty);
        }
    }

    fn record(&mut self, types: Vec<Type>) -> Type {
        let fields =
            types.into_iter().map(|ty| Field { name: self.names.fresh_ascii(), ty, default: None }).collect();
        self.program.structs.push(Struct { name: self.names.fresh_ascii(), is_generic: false, fields });
        Type::Struct(self.program.structs.len() - 1, None)
    }

    /// Gives the type a `drop` that prints the whole value.
    fn mark(&mut self, ty: &Type) {
        let signature = Signature { inputs: vec![ty.by_value()], result: Type::Void };
        self.function("drop", Form::Method, signature, |it, parameters, _| {
            let word = Expr::new(Kind::Str("drop"), [], &Type::Str);
            vec![it.evaluate(Expr::new(Kind::Format(parameters.to_vec()), [word], &Type::Void))]
        });
        self.own.pop();
    }

    /// A function that counts its calls in a global, and goes on with `rest`.
    fn counting_function(
        &mut self,
        name: Name,
        global: Name,
        result: &Type,
        rest: impl FnOnce(&mut Self, Expr) -> Block,
    ) {
        let count = self.counter_global(global);
        self.function(
            name,
            Form::Plain,
            Signature { inputs: Vec::new(), result: result.clone() },
            |it, _, _| [vec![it.count(&count, "+")], rest(it, count)].concat(),
        );
    }

    fn resource_function(&mut self) {
        let inputs = self.several(1..=3, |it| {
            let ty = it.any_resource();
            if it.chance(20) { ty.lent() } else { ty.by_value() }
        });
        let is_method = !inputs[0].lent && !self.program.name(&inputs[0].ty).is_empty() && self.chance(40);
        let results = [Type::Void, NUMBER, self.any_resource(), self.any_resource().option()];
        let (name, result) = (self.names.fresh(), self.pick(&results));
        let form = if is_method { Form::Method } else { Form::Plain };
        self.function(name, form, Signature { inputs, result: result.clone() }, |it, parameters, itself| {
            for (parameter, input) in parameters.iter().zip(&itself.signature.inputs) {
                if input.lent {
                    it.pin(&Expr::variable(parameter));
                } else if it.chance(30) {
                    it.borrow(&Expr::variable(parameter));
                }
            }
            it.context.result = Some(result.clone());
            let mut body = it.owning_statements(2..=3);
            body.extend((result != Type::Void).then(|| it.owning_return(&result)));
            body
        });
        let function = self.program.functions.last_mut().unwrap();
        for (Declaration { id, .. }, input) in
            function.parameters.iter().map(|it| &**it).zip(&mut function.signature.inputs)
        {
            input.taken = !input.lent && (self.ledger.moved.contains(id) || self.ledger.changed.contains(id));
        }
        self.own.last_mut().unwrap().signature = function.signature.clone();
    }
}
