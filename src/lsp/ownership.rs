//! What to say of a symbol that has to do with resources. The source does not show whether a parameter takes one.

use super::analysis::Analysis;
use crate::symbols::SymbolId;
use crate::types::body::{LocalId, LocalKind};
use crate::types::{Instance, Ownership, SymbolKind, Types};

/// What a function does with the resource that one of its parameters is given.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Borrows,
    Takes,
    /// In some instances and not in others.
    MayTake,
}

/// A sentence for each parameter of a function, or one for a parameter or a type.
pub fn notes(analysis: &Analysis, symbol: SymbolId) -> Option<String> {
    let model = &analysis.checked.model;
    let (data, tree) = (&model.symbols[symbol], &model.symbols.tree);
    let (function, only) = match data.kind {
        _ if !model.has_resources => return None,
        SymbolKind::Function | SymbolKind::Method => (symbol, None),
        SymbolKind::Param => (tree[tree[symbol].scope].owner?, Some(tree[symbol].name)),
        SymbolKind::Struct | SymbolKind::Enum => {
            let part = model.marked_part(data.ty).filter(|&part| part != data.ty)?;
            return Some(format!("Holds the resource `{}`.", model.show(part, &analysis.parsed.names)));
        }
        _ => return None,
    };
    let body = analysis.checked.bodies[function].as_deref()?;
    let (signature, instances) = (model.signature(function), instances_of(analysis, function));
    let sentence = |position: usize| {
        let param = &body[LocalId::new(position)];
        let role = role(analysis, &instances, position)?;
        let is_changed = param.kind == LocalKind::Receiver && model.symbols[function].mutable;
        let verb = match role {
            _ if param.kind == LocalKind::Place || only.is_some_and(|name| name != param.name) => {
                return None;
            }
            Role::Borrows if is_changed => return None,
            Role::Borrows => "Borrows",
            Role::Takes => "Takes",
            Role::MayTake => "For some type arguments, takes",
        };
        let condition = if model.is_resource(param.ty) { "" } else { " if it is a resource" };
        Some(format!("{verb} `{}`{condition}.", &analysis.parsed.names[param.name]))
    };
    let count = signature.params.len() + usize::from(signature.receiver.is_some());
    (0..count).filter_map(sentence).reduce(|all, next| format!("{all} {next}"))
}

/// Such a method changes only a value of its own.
pub fn always_takes_self(analysis: &Analysis, method: SymbolId) -> bool {
    let model = &analysis.checked.model;
    model.signature(method).receiver.is_some_and(|receiver| model.is_resource(receiver))
        && role(analysis, &instances_of(analysis, method), 0) == Some(Role::Takes)
}

fn instances_of(analysis: &Analysis, function: SymbolId) -> Vec<(&Instance, &Ownership)> {
    let all = &analysis.checked.instances.ownership;
    if analysis.checked.model.signature(function).generics.is_empty() {
        Vec::from_iter(all.get_key_value(&Instance { symbol: function, args: Types::NONE }))
    } else {
        all.iter().filter(|(instance, _)| instance.symbol == function).collect()
    }
}

/// Nothing if no instance has a resource at `position`.
fn role(analysis: &Analysis, instances: &[(&Instance, &Ownership)], position: usize) -> Option<Role> {
    let model = &analysis.checked.model;
    let roles = instances.iter().filter_map(|&(instance, ownership)| {
        let written = analysis.checked.bodies[instance.symbol].as_deref()?[LocalId::new(position)].ty;
        let role = if ownership.takes(position) { Role::Takes } else { Role::Borrows };
        model.is_resource(model.types.substitute_from(written, instance.args)).then_some(role)
    });
    roles.reduce(|all, next| if all == next { all } else { Role::MayTake })
}
