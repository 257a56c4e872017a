//! What a host needs of each type that an export of a root module leads to.

use rustc_hash::FxHashSet;

use super::calls::Node;
use super::instances::{Blame, Search};
use crate::source::Few;
use crate::symbols::SymbolId;
use crate::types::{Detail, Instance, Instances, Linkage, SymbolKind, Type, TypeId};

impl Search<'_> {
    pub(super) fn add_for_hosts(&mut self) -> Instances {
        let program = self.calls.program;
        let (model, mut seen, mut wanted) = (program.model(), FxHashSet::default(), Instances::default());
        let mut shown = FxHashSet::default();
        for (symbol, data) in model.symbols.register.iter() {
            let is_export = data.exported && program.parsed.modules[data.module].is_root;
            let mut pending = match &data.detail {
                _ if !is_export => continue,
                _ if matches!(data.kind, SymbolKind::Alias | SymbolKind::Requirement | SymbolKind::Proto) => {
                    continue;
                }
                Detail::Function(it) if matches!(it.linkage, Linkage::C { .. } | Linkage::Cpp { .. }) => {
                    continue;
                }
                Detail::Function(it) if !it.generics.is_empty() => continue,
                Detail::Function(_) => model.types.parts(model.types.get(data.ty)).to_vec(),
                Detail::Field { .. } => continue,
                _ => vec![data.ty],
            };
            while let Some(ty) = pending.pop() {
                if !model.types.is_concrete(ty) || !seen.insert(ty) {
                    continue;
                }
                // The search proper reports it.
                if self.admit_type(ty).is_err() {
                    return wanted;
                }
                pending.extend(self.visible_parts(ty));
                self.add_members(ty, symbol, &mut wanted);
                let error = model.args_of(ty, model.library.result).map(|args| args[1]);
                let printed = error.or(model.printer(ty).map(|_| ty));
                if let Some(ty) = printed.filter(|&ty| model.owner(ty).is_some() && shown.insert(ty)) {
                    self.add_node(Node::Print(ty), Blame::Declaration(symbol));
                    wanted.shown.push(ty);
                }
            }
        }
        wanted
    }

    /// The types that a host meets by way of a `ty`.
    fn visible_parts(&self, ty: TypeId) -> Few<TypeId> {
        let (program, model) = (self.calls.program, self.calls.program.model());
        let parts = |ty| model.types.parts(model.types.get(ty));
        match model.types.get(ty) {
            Type::Place(_) | Type::Pointer(_) | Type::Func(..) => parts(ty),
            Type::Proto(..) => {
                let args = model.requirement_args(ty, ty);
                let given = |&it: &SymbolId| parts(model.types.substitute(model.symbols[it].ty, &args));
                model.requirements(ty).iter().flat_map(given).collect()
            }
            Type::Struct(owner, args) if owner != model.library.map => {
                let fields = model.decl(owner).members.iter().zip(model.fields(owner, args));
                fields.filter(|&(&field, _)| !program.name(field).starts_with('_')).map(|it| it.1).collect()
            }
            _ => model.contents(ty),
        }
    }

    fn add_members(&mut self, ty: TypeId, export: SymbolId, wanted: &mut Instances) {
        let (program, model) = (self.calls.program, self.calls.program.model());
        match model.types.get(ty) {
            Type::Func(..) | Type::Proto(..) => wanted.callable.push(ty),
            Type::Struct(owner, args) if owner == model.library.map => {
                for symbol in model.public_methods(owner) {
                    self.add_node(Node::Code(Instance { symbol, args }), Blame::Declaration(export));
                    wanted.exported.push(Instance { symbol, args });
                }
            }
            Type::Struct(owner, _) | Type::Enum(owner, _) if !program.is_built_in(owner) => {
                for bound in model.comparisons_by_calls(ty) {
                    self.add_node(Node::Compare(ty, bound), Blame::Declaration(export));
                    wanted.compared.push((ty, bound));
                }
                wanted.defaulted.extend(model.zeroless_part(ty).is_none().then_some(ty));
            }
            _ => {}
        }
    }
}
