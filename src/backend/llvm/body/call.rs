//! Calls, in C's convention for scalars.

use super::Emitter;
use crate::backend::llvm::ir::{Scalar, Value, put, put_list};
use crate::backend::llvm::module::variadic_end;
use crate::mir::*;

impl<'a> Emitter<'_, 'a> {
    /// `result` is where a result that is no scalar goes.
    pub(super) fn call(&mut self, Expr { kind, ty, site }: Expr, result: Option<Value<'a>>) -> Value<'a> {
        let first = self.args.len();
        self.args.extend(result);
        let (function_type, callee) = match kind {
            ExprKind::Call { callee, args } => {
                let function = &self.program[callee];
                let (named, extra) = self.body[args].split_at(function.param_count as usize);
                self.arguments(named, function.param_types());
                if function.takes_site {
                    let site = if function.is_defined() { self.site_note(site) } else { self.site(site) };
                    self.args.push(site);
                }
                (function.is_variadic().then(|| self.variadic(function, extra)), self.module.function(callee))
            }
            ExprKind::CallCode { code, args } => {
                let signature = self.program.signature(self.body[code].ty);
                let code = self.scalar(code);
                self.arguments(&self.body[args], signature.params.iter().copied());
                (None, code.atom)
            }
            _ => unreachable!("{kind:?} is no call"),
        };
        let value = self.code.call(self.types.scalar(ty), (function_type, callee), &self.args[first..]);
        self.args.truncate(first);
        value
    }

    fn arguments(&mut self, args: &[ExprId], params: impl Iterator<Item = (Ty, Passing)>) {
        for (&arg, (ty, passing)) in args.iter().zip(params) {
            let arg = match passing {
                Passing::Value if self.types.scalar(ty).is_some() => self.scalar(arg),
                Passing::Value => self.in_temporary(arg).pointer,
                Passing::Lent | Passing::Place => self.address(arg).pointer,
            };
            self.args.push(arg);
        }
    }

    /// Adds the further arguments as C promotes them, and gives the parameter list that such a call must state.
    fn variadic(&mut self, function: &Function, extra: &[ExprId]) -> String {
        for &arg in extra {
            let value = self.scalar(arg);
            let promoted = match value.ty {
                Scalar::Float(_) if value.ty != Scalar::DOUBLE => {
                    self.code.cast("fpext", value, Scalar::DOUBLE)
                }
                ty if ty.size() < 4 => self.code.resize(value, Scalar::INT),
                _ => value,
            };
            self.args.push(promoted);
        }
        let mut params = String::from("(");
        put_list(&mut params, function.param_types(), |out, (ty, passing)| {
            put!(out, self.types.passed(ty, passing))
        });
        params + variadic_end(function)
    }
}
