//! The types of expressions.

use super::{Lifetime, Verdict, Verifier, require};
use crate::mir::*;
use crate::source::Run;
use crate::syntax::operator::BinaryOp;

impl Verifier<'_> {
    pub(super) fn expression(&mut self, expr: Expr) -> Verdict {
        let fits = if expr.kind.is_place() { self.place_fits(expr)? } else { self.value_fits(expr)? };
        if fits {
            return Ok(());
        }
        let mut operands = Vec::new();
        expr.kind.for_each_operand(&self.body.operands, |operand| {
            operands.push(self.spelling.ty(self.body[operand].ty).to_string());
        });
        Err(format!(
            "{:?} cannot make {} from ({})",
            expr.kind,
            self.spelling.ty(expr.ty),
            operands.join(", ")
        ))
    }

    /// Checks the operands, and tells whether their types go with the node's.
    fn place_fits(&mut self, Expr { kind, ty, site }: Expr) -> Verdict<bool> {
        use TypeKind::*;
        Ok(match kind {
            ExprKind::Local(id) => {
                let local = self.body[id];
                let name = &self.program[local.name];
                require(
                    self.locals[id.index()] == Lifetime::InScope,
                    format_args!("`{name}` is not in scope"),
                )?;
                ty == local.ty
            }
            ExprKind::Global(id) => ty == self.program[id].ty,
            ExprKind::Field { base, index } => {
                let base = self.borrowed(base)?;
                matches!(self.kind(base), Struct(_, fields) if fields.get(index as usize).is_some_and(|field| field.ty == ty))
            }
            ExprKind::Index { base, index, check } => {
                self.check(check, site, false)?;
                let (base, index) = (self.borrowed(base)?, self.value(index)?);
                self.is_sequence_of(base, ty) && self.is_int(index)
            }
            ExprKind::Deref { pointer, check } => {
                self.check(check, site, false)?;
                let pointer = self.value(pointer)?;
                self.points_to(pointer, ty)
            }
            ExprKind::Payload { base, variant } => {
                let base = self.borrowed(base)?;
                self.carries(base, variant, Some(ty))
            }
            ExprKind::Unbox(base) => {
                let base = self.borrowed(base)?;
                self.is_box_of(base, ty)
            }
            ExprKind::Unique(base) => {
                self.changed(base)? == ty && matches!(self.kind(ty), Str | List(_) | Boxed(_) | Erased)
            }
            _ => false,
        })
    }

    fn value_fits(&mut self, Expr { kind, ty, site }: Expr) -> Verdict<bool> {
        use TypeKind::*;
        Ok(match kind {
            ExprKind::Zero => true,
            ExprKind::Int(_) => matches!(self.kind(ty), Int(_) | Char | Bool),
            ExprKind::Float(_) => matches!(self.kind(ty), Float(_)),
            ExprKind::Str(_) => ty == TypeDef::STR || self.points_to(ty, TypeDef::CHAR),
            ExprKind::Function(id) => self.is_code_of(ty, &self.program[id]),
            ExprKind::Move(place) if self.program[ty].owns => self.changed(place)? == ty,
            ExprKind::Copy(place) | ExprKind::Move(place) => self.place(place)? == ty,
            ExprKind::AddressOf(place) => {
                let place = self.place(place)?;
                self.points_to(ty, place)
            }
            ExprKind::Negate(operand, check) => {
                self.check(check, site, true)?;
                self.value(operand)? == ty && matches!(self.kind(ty), Int(_) | Float(_))
            }
            ExprKind::Speculated { operation, when } => {
                let kind = self.body[operation].kind;
                matches!(
                    kind,
                    ExprKind::Negate(..) | ExprKind::Binary { op: BinaryOp::Add | BinaryOp::Subtract, .. }
                ) && kind.check() == Some(Check::Checked)
                    && (self.value(operation)?, self.value(when)?) == (ty, TypeDef::BOOL)
            }
            ExprKind::Not(operand) => self.value(operand)? == ty && ty == TypeDef::BOOL,
            ExprKind::Complement(operand) => self.value(operand)? == ty && self.is_int(ty),
            ExprKind::Binary { op, check, left, right } => {
                self.check(
                    check,
                    site,
                    matches!(op, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply),
                )?;
                let (left, right) = (self.borrowed(left)?, self.borrowed(right)?);
                self.operator_fits(op, left, right, ty)
            }
            ExprKind::Convert(operand, check) => {
                self.check(check, site, true)?;
                let from = self.value(operand)?;
                self.is_scalar(from) && self.is_scalar(ty)
            }
            ExprKind::Call { callee, args } => self.call(&self.program[callee], args, site)? == ty,
            ExprKind::CallCode { code, args } => {
                let code = self.value(code)?;
                let Code(signature) = self.kind(code) else { return Ok(false) };
                self.arguments(&self.body[args], signature.params.iter().copied())?;
                signature.result == ty
            }
            ExprKind::Aggregate(parts) => self.aggregate_fits(&self.body[parts], ty)?,
            ExprKind::Variant { variant, payload } => {
                let payload = payload.map(|payload| self.value(payload)).transpose()?;
                self.carries(ty, variant, payload)
            }
            ExprKind::Tag(operand) => {
                let operand = self.borrowed(operand)?;
                matches!(*self.kind(operand), Enum(_, repr, _) if TypeDef::int(repr) == ty)
            }
            ExprKind::Box(operand) => {
                let content = self.value(operand)?;
                self.is_box_of(ty, content)
            }
            ExprKind::Storage(op, args) => self.storage_fits(op, &self.body[args], ty)?,
            _ => false,
        })
    }

    fn check(&self, check: Check, site: Site, may_wrap: bool) -> Verdict {
        match check {
            Check::Checked => self.can_panic_at(site),
            Check::Wrapping => require(may_wrap, "an operation that cannot wrap is marked as wrapping"),
            Check::Safe => Ok(()),
        }
    }

    fn operator_fits(&self, op: BinaryOp, left: Ty, right: Ty, ty: Ty) -> bool {
        use BinaryOp::*;
        let all_one = left == right && left == ty;
        let compares = left == right && ty == TypeDef::BOOL;
        match op {
            Add | Subtract if matches!(self.kind(left), TypeKind::Pointer(_)) => {
                left == ty && self.is_int(right)
            }
            Add | Subtract | Multiply | Divide => {
                all_one && matches!(self.kind(ty), TypeKind::Int(_) | TypeKind::Float(_))
            }
            Remainder => all_one && self.is_int(ty),
            BitAnd | BitXor | BitOr => all_one && (self.is_int(ty) || ty == TypeDef::BOOL),
            ShiftLeft | ShiftRight => left == ty && self.is_int(left) && self.is_int(right),
            Equal | NotEqual => compares && (self.is_scalar(left) || left == TypeDef::STR),
            Less | LessEqual | Greater | GreaterEqual => compares && self.is_scalar(left),
            And | Or => all_one && ty == TypeDef::BOOL,
            WrappingAdd | WrappingSubtract | WrappingMultiply => false,
        }
    }

    fn call(&mut self, callee: &Function, args: Run<ExprId>, site: Site) -> Verdict<Ty> {
        if callee.takes_site {
            self.can_panic_at(site)?;
        }
        let args = &self.body[args];
        let named =
            if callee.is_variadic() { args.len().min(callee.param_count as usize) } else { args.len() };
        self.arguments(&args[..named], callee.param_types())?;
        for &extra in &args[named..] {
            let ty = self.value(extra)?;
            require(self.is_scalar(ty), "a variadic argument is not a scalar")?;
        }
        Ok(callee.result)
    }

    fn arguments(
        &mut self,
        args: &[ExprId],
        params: impl ExactSizeIterator<Item = (Ty, Passing)>,
    ) -> Verdict {
        require(args.len() == params.len(), format_args!("{} arguments for {}", args.len(), params.len()))?;
        args.iter()
            .zip(params)
            .try_for_each(|(&arg, (ty, passing))| self.passed(arg, ty, passing, "an argument"))
    }

    fn aggregate_fits(&mut self, parts: &[ExprId], ty: Ty) -> Verdict<bool> {
        if !matches!(self.kind(ty), TypeKind::List(_)) && self.program.part_count(ty) != Some(parts.len()) {
            return Ok(false);
        }
        for (index, &part) in parts.iter().enumerate() {
            self.passed(part, self.program.part(ty, index), Passing::Value, "a part")?;
        }
        Ok(true)
    }

    fn is_code_of(&self, ty: Ty, function: &Function) -> bool {
        let TypeKind::Code(signature) = self.kind(ty) else { return false };
        signature.result == function.result
            && signature.params.iter().copied().eq(function.param_types())
            && !function.takes_site
    }

    fn carries(&self, ty: Ty, variant: u32, payload: Option<Ty>) -> bool {
        let TypeKind::Enum(_, _, variants) = self.kind(ty) else { return false };
        variants.get(variant as usize).is_some_and(|variant| variant.payload == payload)
    }

    fn is_box_of(&self, ty: Ty, content: Ty) -> bool {
        ty == TypeDef::ERASED || matches!(*self.kind(ty), TypeKind::Boxed(inner) if inner == content)
    }

    fn is_int(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), TypeKind::Int(_))
    }

    fn is_scalar(&self, ty: Ty) -> bool {
        self.program[ty].kind.is_scalar()
    }

    pub(super) fn points_to(&self, ty: Ty, target: Ty) -> bool {
        matches!(*self.kind(ty), TypeKind::Pointer(inner) if inner == target)
    }

    pub(super) fn is_sequence_of(&self, ty: Ty, element: Ty) -> bool {
        self.element_of(ty) == Some(element)
    }

    pub(super) fn element_of(&self, ty: Ty) -> Option<Ty> {
        let is_sequence = matches!(self.kind(ty), TypeKind::Str | TypeKind::List(_) | TypeKind::Array(..));
        is_sequence.then(|| self.program.element(ty))
    }
}
