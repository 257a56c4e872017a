//! Whether type arguments meet their bounds, and types the limit on size.

use crate::check::{Checker, errors};
use crate::source::{Few, Span};
use crate::symbols::SymbolId;
use crate::types::{Bound, Conformance, TypeId, Unmet};

/// A question about a written type that can be answered only when all types and signatures are known.
#[derive(Clone, Debug)]
pub(in crate::check) enum Deferred {
    Bounds { generic: SymbolId, args: Vec<TypeId>, span: Span },
    Size { ty: TypeId, span: Span },
}

impl Checker<'_> {
    /// Gives `false` if the answer is known now, and is an error.
    pub(in crate::check) fn ask(&mut self, question: Deferred) -> bool {
        let reported = self.found.diagnostics.len();
        match (&mut self.declaring.deferred, question) {
            (Some(waiting), question) => waiting.push(question),
            (None, Deferred::Bounds { generic, args, span }) => match args.first() {
                Some(&key) if self.model.is_unfit_key(generic, key) => {
                    self.report(errors::resource_as_key(span, &self.show(key)))
                }
                _ => self.check_bounds(&self.model.decl(generic).generics.clone(), &args, |_| span),
            },
            (None, Deferred::Size { ty, span }) => {
                if self.model.is_first_oversized(ty) {
                    self.report(errors::oversized_type(span, &self.show(ty)));
                }
            }
        }
        self.found.diagnostics.len() == reported
    }

    pub(super) fn answer_deferred(&mut self) {
        self.declaring.deferred.take().into_iter().flatten().for_each(|question| _ = self.ask(question));
    }

    /// `source` tells where the type argument at each position came from.
    pub(in crate::check) fn check_bounds(
        &mut self,
        generics: &[SymbolId],
        args: &[TypeId],
        source: impl Fn(usize) -> Span,
    ) {
        for (position, (&param, &arg)) in generics.iter().zip(args).enumerate() {
            for bound in self.model.bounds_of(param).to_vec() {
                let bound = bound.substituted(&self.model.types, args);
                if let Err(unmet) = self.conform(arg, bound, source(position)) {
                    self.report(self.unmet_bound(arg, bound, unmet, source(position), Some(param)));
                    break;
                }
            }
        }
    }

    /// Checks a bound, and notes the methods that meet it for when it is known which of them are changing.
    pub(in crate::check) fn conform(&mut self, ty: TypeId, bound: Bound, span: Span) -> Result<(), Unmet> {
        self.model.satisfies(ty, bound)?;
        let Bound::Proto(proto) = bound else { return Ok(()) };
        if !self.conforming.insert((ty, proto)) {
            return Ok(());
        }
        for requirement in self.model.requirements(proto).to_vec() {
            let Some(method) = self.model.implementation(ty, requirement) else { continue };
            self.found.conformances.push(Conformance { method: method.symbol, requirement, span });
            let name = self.name_of(requirement);
            if name.starts_with('_')
                && self.model.symbols[method.symbol].module != self.model.symbols[requirement].module
            {
                self.report(errors::private_member(span, "method", name, self.declared_at(method.symbol)));
            }
            let generics = self.model.signature(method.symbol).generics.clone();
            self.check_bounds(&generics, &Few::from_slice(self.model.types.list(method.args)), |_| span);
        }
        Ok(())
    }
}
