//! Formats, their specs, and `to_str`.

use super::Generator;
use super::scope::Role;
use crate::tree::*;
use crate::types::{Signature, Type};

impl Generator {
    /// `println` if the type is void.
    pub(super) fn format(&mut self, ty: &Type, depth: usize) -> Expr {
        let arguments = self.several(1..=2, |it| {
            let ty = it.any_float().filter(|_| it.chance(30)).unwrap_or_else(|| it.any_type());
            it.typed(&ty, depth)
        });
        let named = self.nameable(|it| it.role != Role::MacroParameter && it.variable.id == self.focus);
        let named = if self.chance(40) { named } else { Vec::new() };
        self.print(named, arguments, ty)
    }

    pub(super) fn print(&mut self, mut named: Vec<Variable>, mut arguments: Vec<Expr>, ty: &Type) -> Expr {
        named.iter().for_each(|it| self.uses |= self.uses_of(&Expr::variable(it)));
        arguments.extend(named.extract_if(.., |it| it.is_pointer()).map(|it| Expr::variable(&it)));
        let arguments: Vec<_> = arguments.into_iter().map(|it| self.perhaps_styled(it)).collect();
        Expr::new(Kind::Format(named), arguments, ty)
    }

    /// A print whose width, and any decimals, are variables that may be out of range.
    pub(super) fn print_to_width(&mut self) -> Block {
        let ty = self.any_float().filter(|_| self.chance(50)).unwrap_or_else(|| self.any_type());
        let (mut block, mut counts) = (Vec::new(), Vec::new());
        for _ in 0..1 + usize::from(ty.is_float()) {
            let ty = self.any_int();
            let value = self.varying(&ty, 1).with_number("%", 23);
            let (count, mut declaration) = self.bind(&ty, false, false, Some(value));
            declaration.stand_in = Some(Expr::number(5, &ty));
            block.push(declaration);
            counts.push(Expr::variable(&count));
        }
        let align = self.pick(&[None, Some('<'), Some('^'), Some('>')]);
        let spec = Spec { align, fill: align.and(self.pick(&[None, Some('*')])), ..Spec::default() };
        let styled = Expr::new(Kind::Styled(spec), [vec![self.typed(&ty, 1)], counts].concat(), &Type::Str);
        block.push(self.evaluate(Expr::new(Kind::Format(Vec::new()), [styled], &Type::Void)));
        block
    }

    fn perhaps_styled(&mut self, value: Expr) -> Expr {
        let is_number = value.ty.int().is_some() || value.ty.is_float();
        if !self.chance(if is_number { 30 } else { 8 }) {
            return value;
        }
        let width = self.rng.usize(1..24);
        let mut spec = Spec { width: Some(width), plus: is_number && self.chance(30), ..Spec::default() };
        match self.rng.u32(..4) {
            0 if is_number => spec.zero = true,
            1 | 2 => {
                spec.align = Some(self.pick(&['<', '^', '>']));
                spec.fill = self.pick(&[None, Some('*'), Some('0'), Some('<'), Some('%')]);
            }
            _ => {}
        }
        if is_number && self.chance(60) {
            spec.base = value.ty.int().map(|_| self.pick(&['x', 'X', 'b', 'o']));
            spec.decimals = value.ty.is_float().then(|| self.pick(&[0, 1, 2, 3, 20]));
            spec.width = spec.width.filter(|_| spec.zero || self.chance(50));
        }
        Expr::new(Kind::Styled(spec), [value], &Type::Str)
    }

    /// A `to_str` that shows some of the parts. It has no effects, as the language does not say when it is called.
    pub(super) fn printer(&mut self, owner: &Type) {
        let signature = Signature { inputs: vec![owner.by_value()], result: Type::Str };
        self.function("to_str", Form::Method, signature, |it, parameters, _| {
            let receiver = Expr::variable(&parameters[0]);
            let mut body = Vec::new();
            if let Some((name, parts)) = it.rng.choice(it.program.variants(owner)) {
                body.push(it.within(|it| {
                    let names: Vec<_> = parts.iter().map(|ty| it.declare(ty, false, Role::Local)).collect();
                    let block = vec![it.give_text(names.iter().map(Expr::variable).collect())];
                    let pattern =
                        Pattern::Variant(name, Vec::new(), names.into_iter().map(Pattern::Bind).collect());
                    it.stmt(Action::If, [receiver.clone().fits(pattern)], [block])
                }));
            }
            let fields =
                (0..it.program.fields(owner).len()).map(|at| receiver.clone().field(&it.program, at));
            body.push(it.give_text(fields.collect()));
            body
        });
    }

    fn give_text(&mut self, mut parts: Vec<Expr>) -> Stmt {
        parts.push(self.constant(&Type::Str));
        let text = self.print(Vec::new(), parts, &Type::Str);
        self.last_return(text)
    }
}
