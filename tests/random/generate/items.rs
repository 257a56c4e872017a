//! The items of a program. Each uses only earlier ones, or itself, so initialisers have no cycle.

use super::Generator;
use super::call::Offer;
use super::scope::{ANYTHING, INDIRECT, Role, Uses};
use crate::tree::*;
use crate::types::{Input, Int, Signature, Type};

impl Generator {
    pub(super) fn items(&mut self) {
        self.counter_global("trial");
        self.program.constants = self.several(0..=1, |it| {
            let int = it.any_int().int().unwrap();
            (it.names.fresh(), it.number(int))
        });
        for owner in self.declared_types() {
            if self.chance(20) {
                self.printer(&owner);
            }
            if self.chance(30) {
                self.comparisons(&owner);
            }
        }
        if self.chance(50) {
            self.choose_theme();
        } else if self.chance(40) {
            self.global();
        }
        for _ in 0..self.rng.usize(if self.theme.is_some() { 0..=1 } else { 2..=3 }) {
            self.one_of(&[
                (4, &Self::global),
                (4, &Self::global_pointer),
                (7, &|it| it.plain_function()),
                (2, &|it| it.generic_function()),
                (5, &Self::method),
                (2, &Self::proto),
                (4, &Self::operator),
                (3, &Self::iterator),
                (2, &|it| it.macro_item()),
            ]);
        }
        self.entry(|it| {
            let mut body = if it.theme.is_some() { it.drills() } else { it.tour() };
            it.room = 3;
            body.push(it.rewrite_drill());
            body.extend(it.chance(50).then(|| it.short_drill()));
            body.push(it.element_drill());
            body.extend(it.lent_and_pointed_to());
            body.extend(it.rarity());
            body.extend(it.observation(70));
            body.push(it.arithmetic_drill());
            body
        });
    }

    /// An `i32` that the generator will not name unasked.
    pub(super) fn counter_global(&mut self, name: Name) -> Expr {
        let variable = Variable::from(self.unseen(name, &Type::Int(Int::I32), true));
        self.program.globals.push(Global { variable: variable.clone(), initialiser: None });
        Expr::variable(&variable)
    }

    /// Gives what `make` made, and what that uses.
    pub(super) fn item<T>(&mut self, room: usize, make: impl FnOnce(&mut Self) -> T) -> (T, Uses) {
        self.gather_offers();
        (self.uses, self.room) = (0, room);
        (self.within(make), self.uses)
    }

    fn global(&mut self) -> Option<()> {
        let ty = if self.chance(40) { self.palette[0].list() } else { self.any_type() };
        let (initialiser, uses) =
            self.item(0, |it| (!it.has_zero(&ty) || it.chance(85)).then(|| it.wanted(&ty, 2)));
        (uses & INDIRECT == 0).then(|| {
            let changeable = initialiser.is_none() || self.chance(85);
            let variable = self.declare(&ty, changeable, Role::Global(1 << self.program.globals.len()));
            self.program.globals.push(Global { variable, initialiser });
        })
    }

    /// `body` is given the parameters, and the means to call the function itself.
    pub(super) fn function(
        &mut self,
        name: Name,
        form: Form,
        signature: Signature,
        body: impl FnOnce(&mut Self, &[Variable], &Offer) -> Block,
    ) {
        let index = self.program.functions.len();
        let callee = match form {
            Form::Method => Callee::Method(name),
            _ => Callee::Function(index, (form == Form::Generic).then_some(Type::Parameter)),
        };
        let mut offer = Offer { callee, signature: signature.clone(), uses: ANYTHING };
        let ((parameters, body), uses) = self.item(3, |it| {
            let parameters = it.parameters(form, &signature);
            let body = body(it, &parameters, &offer);
            (parameters, body)
        });
        offer.uses = uses;
        self.own.push(offer);
        self.program.functions.push(Function { name, form, owner: "", parameters, signature, body });
    }

    pub(super) fn any_body(&mut self, parameters: &[Variable], itself: &Offer) -> Block {
        let (signature, mut body) = (&itself.signature, Vec::new());
        if matches!(itself.callee, Callee::Method(_)) && signature.inputs[0].lent {
            body.push(self.sure_change(&parameters[0]));
        }
        if self.chance(20) {
            body.extend(self.recursion(itself));
        }
        // A change that the caller can see is what makes the order of its operands matter.
        if let Some(variable) = self.outer_variable(parameters, signature).filter(|_| self.chance(75)) {
            let place = Expr::variable(&variable);
            self.uses |= self.uses_of(&place);
            body.push(self.change(place));
        }
        body.extend(self.body(&signature.result, 0..=2));
        body
    }

    /// A lent parameter, or a global that may change.
    pub(super) fn outer_variable(
        &mut self,
        parameters: &[Variable],
        signature: &Signature,
    ) -> Option<Variable> {
        let lent = parameters
            .iter()
            .zip(&signature.inputs)
            .filter(|(_, input)| input.lent)
            .map(|(it, _)| it.clone());
        let all: Vec<_> = lent.chain(self.nameable(|it| it.changeable && it.uses() != 0)).collect();
        self.rng.choice(all)
    }

    fn parameters(&mut self, form: Form, signature: &Signature) -> Vec<Variable> {
        let inputs = signature.inputs.iter().enumerate();
        let parameters = inputs.map(|(at, input)| match (form, at) {
            (Form::Method, 0) => self.declare_as("self", &input.ty, input.lent, Role::Local),
            _ if input.ty == Type::Parameter && !input.lent && self.context.sample.is_none() => {
                let sample = self.declare(&input.ty, true, Role::Local);
                self.context.kept.push(sample.name);
                self.context.sample.insert(sample).clone()
            }
            _ => self.parameter(input),
        });
        parameters.collect()
    }

    /// Makes a method changing, by a statement that cannot panic and so is never taken out.
    fn sure_change(&mut self, receiver: &Variable) -> Stmt {
        let mut target = Expr::variable(receiver);
        if let Type::Struct(..) = receiver.ty {
            let field = self.rng.usize(..self.program.fields(&receiver.ty).len());
            target = self.step(target, Some(field), 0);
        }
        let value = if self.chance(60) { target.clone() } else { self.constant(&target.ty) };
        self.stmt(Action::Assign, [target, value], [])
    }

    /// `if g > 0 && g < 8 { g--; itself(…) }`, for some global integer.
    fn recursion(&mut self, itself: &Offer) -> Option<Stmt> {
        let counters = self.nameable(|it| it.uses() != 0 && it.changeable && it.variable.ty.int().is_some());
        let counter = Expr::variable(counters.first()?);
        let call = self.call(itself, None, 1)?;
        let number = |number| Expr::number(number, &counter.ty);
        let condition = counter.clone().test(">", number(0)).test("&&", counter.clone().test("<", number(8)));
        let body = vec![self.count(&counter, "-"), self.evaluate(call)];
        Some(self.stmt(Action::If, [condition], [body]))
    }

    fn plain_function(&mut self) -> Option<()> {
        let (name, signature) = (self.names.fresh(), self.signature(&[]));
        self.function(name, Form::Plain, signature.clone(), Self::any_body);
        self.perhaps_adopt(false);
        if self.chance(25) {
            self.add_callable(Type::Function(signature.into()));
        }
        Some(())
    }

    fn generic_function(&mut self) -> Option<()> {
        self.generic(Form::Generic, &[Type::Parameter.by_value()]);
        self.perhaps_adopt(true);
        Some(())
    }

    /// Makes the latest function one of a type.
    fn perhaps_adopt(&mut self, is_generic: bool) {
        let owner = self.rng.choice(self.declared_types()).filter(|ty| ty.argument().is_some() == is_generic);
        if let Some(owner) = owner.filter(|_| self.chance(60)) {
            self.program.functions.last_mut().unwrap().owner = self.program.name(&owner);
        }
    }

    /// A function or method whose inputs start with `first`.
    fn generic(&mut self, form: Form, first: &[Input]) {
        self.with_type_parameter(|it| {
            let (name, signature) = (it.names.fresh(), it.signature(first));
            it.function(name, form, signature, Self::any_body);
        });
    }

    pub(super) fn with_type_parameter(&mut self, work: impl FnOnce(&mut Self)) {
        let outside = self.palette.clone();
        let pair = Type::Tuple([outside[0].clone(), Type::Parameter].into());
        self.palette =
            [&outside[..4], &[Type::Parameter, Type::Parameter.list(), pair], &self.generic_types()].concat();
        work(self);
        self.palette = outside;
    }

    fn method(&mut self) -> Option<()> {
        let owner = self.rng.choice(self.declared_types())?;
        let receiver = if self.chance(65) { owner.lent() } else { owner.by_value() };
        if owner.argument().is_some() {
            self.generic(Form::Method, &[receiver, Type::Parameter.by_value()]);
        } else {
            let (name, signature) = (self.names.fresh(), self.signature(&[receiver]));
            self.function(name, Form::Method, signature, Self::any_body);
        }
        Some(())
    }

    fn proto(&mut self) -> Option<()> {
        (self.program.proto.is_empty() && !self.plain_structs().is_empty()).then(|| {
            let receiver = if self.chance(60) { Type::Proto.lent() } else { Type::Proto.by_value() };
            let (name, signature) = (self.names.fresh(), self.signature(&[receiver]));
            for owner in self.plain_structs() {
                let mut own = signature.clone();
                own.inputs[0].ty = owner;
                self.function(name, Form::Method, own, Self::any_body);
            }
            let argument = signature.inputs.last().map(|it| it.ty.clone()).filter(|ty| *ty != Type::Proto);
            self.program.proto_argument = argument.filter(|_| self.chance(60));
            self.program.proto.push((name, signature.clone()));
            self.own.push(Offer { callee: Callee::Method(name), signature, uses: ANYTHING });
            self.add_callable(Type::Proto);
        })
    }

    fn macro_item(&mut self) -> Option<()> {
        let inputs = self.several(1..=2, |it| it.any_int().by_value());
        let result = if self.chance(50) { Type::Void } else { self.any_type() };
        let ((parameters, body), uses) = self.item(3, |it| {
            it.context.in_macro = true;
            let mut parameters: Vec<_> =
                inputs.iter().map(|input| it.declare(&input.ty, false, Role::MacroParameter)).collect();
            // In a pattern, a parameter's name would stand for its argument.
            it.context.kept.extend(parameters.iter().map(|it| it.name));
            if result != Type::Void {
                return (parameters, MacroBody::Expr(it.varying(&result, 3)));
            }
            let block = Variable::from(it.unseen("block", &Type::Void, false));
            parameters.push(block.clone());
            let splice = |it: &mut Self| vec![it.stmt(Action::Splice(block.clone()), [], [])];
            let mut body = it.statements(1..=2);
            body.extend(if it.chance(70) { vec![it.range_loop(splice)] } else { splice(it) });
            (parameters, MacroBody::Block([body, it.statements(0..=1)].concat()))
        });
        let (id, name, callee) = (self.id(), self.names.fresh(), Callee::Macro(self.program.macros.len()));
        self.own.push(Offer { callee, signature: Signature { inputs, result }, uses: uses | INDIRECT });
        self.program.macros.push(Macro { id, name, parameters, body });
        Some(())
    }

    /// Declares a variable of each type, and calls the latest functions and macros among other statements.
    fn tour(&mut self) -> Block {
        let mut body = Vec::new();
        for ty in self.palette.clone().iter().filter(|ty| **ty != Type::ISIZE).skip(1) {
            if self.nameable(|it| it.variable.ty == *ty && it.changeable).is_empty() || self.chance(30) {
                body.extend(self.declaration(ty, true));
            }
        }
        let mut uncalled = self.own.clone();
        for _ in 0..3 {
            body.extend(self.statements(1..=1));
            body.extend(uncalled.pop().and_then(|offer| self.visit(&offer)));
        }
        body
    }

    /// Something that needs too much around it to come up often by chance.
    fn rarity(&mut self) -> Block {
        let declared = |it: &mut Self, fits: &dyn Fn(&Self, &Type) -> bool| {
            let ty =
                it.rng.choice(it.palette.iter().filter(|ty| fits(it, ty)).cloned().collect::<Vec<_>>())?;
            let value = it.constant(&ty);
            Some(it.bind(&ty, true, true, Some(value)))
        };
        self.one_of(&[
            (4, &|it| {
                Some([declared(it, &Self::holds_itself)?.1].into_iter().chain(it.named_place()).collect())
            }),
            (3, &|it| Some(vec![it.named_place()?])),
            (2, &|it| Some(vec![it.stepped_loop()])),
            (2, &|it| Some(vec![it.nest(2)])),
            (8, &|it| Some(vec![it.iteration()?])),
            (8, &|it| {
                let is_operand = |it: &Self, ty: &Type| it.offers.iter().any(|offer| offer.updates(ty));
                let (variable, declaration) = declared(it, &is_operand)?;
                let place = Expr::variable(&variable);
                let update = it
                    .own_operation(&place)
                    .map(|(op, value, ty)| it.stmt(Action::Update(op, ty), [place, value], []));
                Some([declaration].into_iter().chain(update).collect())
            }),
        ])
    }

    /// Calls it, or some instance of it.
    pub(super) fn visit(&mut self, own: &Offer) -> Option<Stmt> {
        let offer = self.offer(|it| match (&it.callee, &own.callee) {
            (Callee::Function(a, _), Callee::Function(b, _)) | (Callee::Macro(a), Callee::Macro(b)) => a == b,
            (Callee::Method(a), Callee::Method(b)) | (Callee::Kit(a), Callee::Kit(b)) => a == b,
            _ => false,
        })?;
        let call = self.call(&offer, None, 2)?;
        Some(self.report(call))
    }

    /// `run`, which sets `trial` and goes on with `rest`.
    pub(super) fn entry(&mut self, rest: impl FnOnce(&mut Self) -> Block) {
        let trial = self.program.globals[0].variable.clone();
        let chosen = Variable::from(self.unseen("chosen", &trial.ty, false));
        let (body, _) = self.item(5, |it| {
            let mut body =
                vec![it.stmt(Action::Assign, [Expr::variable(&trial), Expr::variable(&chosen)], [])];
            body.extend(rest(it));
            body
        });
        let signature = Signature { inputs: vec![trial.ty.by_value()], result: Type::Void };
        self.program.functions.push(Function {
            name: "run",
            form: Form::Plain,
            owner: "",
            parameters: vec![chosen],
            signature,
            body,
        });
    }
}
