//! Imports, private items and locals that nothing names.
//!
//! This counts names as they are written, not checked code, so a name in an argument that a macro leaves out is still
//! a use. It takes a type to tell which method a name means, so a method is in use if any member has its name.

mod errors;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::diagnostic::Diagnostic;
use crate::source::{Few, Name, Span};
use crate::symbols::{Branch, NodeId, Symbol, SymbolId, SymbolRegister, SymbolTableFactory};
use crate::syntax::ast::{Ast, Function, IdentId, ItemKind, Loop};
use crate::syntax::{ItemId, Module, Parsed};
use crate::types::{Checked, SymbolKind};

/// Attributes that give nothing outside the program a way to reach an item.
const HINTS: [&str; 3] = ["inline", "constexpr", "unchecked"];
/// Methods that the language calls by itself, as it does operators and what a proto asks for.
const CALLED_UNSEEN: [&str; 5] = ["to_str", "next", "iter", "hash", "drop"];

#[derive(Default)]
pub(super) struct Usage {
    /// The items that need a use.
    watched: Vec<(SymbolId, ItemId)>,
    /// Whether a symbol is one of those, and the files' own trees do not name it.
    needs_use: SymbolRegister<bool>,
    /// For each name of such a method, the one that keeps the count for all.
    methods: FxHashMap<Name, SymbolId>,
    /// How often a symbol is named outside itself.
    counts: SymbolRegister<u32>,
    /// About the locals in the files' own trees.
    of_items: Vec<Diagnostic>,
    of_bodies: SymbolRegister<BodyUsage>,
}

/// What a deferred body adds.
#[derive(Default)]
pub(super) struct BodyUsage {
    items: Few<SymbolId>,
    warnings: Box<[Diagnostic]>,
}

impl Usage {
    /// Takes account of all but the deferred bodies.
    pub fn new(parsed: &Parsed, checked: &Checked) -> Usage {
        let factory = SymbolTableFactory::new(&checked.nodes);
        let mut usage = Usage {
            needs_use: factory.derive(|_, _| false).register,
            counts: factory.derive(|_, _| 0).register,
            of_bodies: factory.derive(|_, _| BodyUsage::default()).register,
            ..Usage::default()
        };
        let modules = || parsed.modules.iter().map(|(_, module)| module).filter(|module| !module.built_in);
        let required =
            checked.model.symbols.register.iter().filter(|(_, data)| data.kind == SymbolKind::Requirement);
        let called_unseen = (required.map(|(symbol, _)| checked.nodes.tree[symbol].name))
            .chain(CALLED_UNSEEN.iter().filter_map(|name| parsed.names.find(name)))
            .collect();
        modules().for_each(|module| usage.watch(parsed, checked, module, &called_unseen));
        for (ast, meanings) in parsed.trees.iter().zip(&checked.resolution.meanings) {
            counters(ast, meanings).for_each(|counter| usage.counts[counter] = 1);
        }
        modules().flat_map(|module| &module.items).for_each(|&item| usage.count_in(parsed, checked, item));
        for &(item, _) in &usage.watched {
            usage.needs_use[item] = usage.counts[item] == 0;
        }
        usage
    }

    fn watch(
        &mut self,
        parsed: &Parsed,
        checked: &Checked,
        module: &Module,
        called_unseen: &FxHashSet<Name>,
    ) {
        let is_way_in = |id: ItemId| {
            parsed[id].exported
                || parsed[id]
                    .attributes
                    .iter()
                    .any(|attribute| !HINTS.contains(&&parsed.names[attribute.name]))
                || &parsed.names[parsed.name_of(id).name] == "main"
        };
        // A file that nothing could use is there to be included, or is not finished.
        if module.is_root && !module.items.iter().any(|&id| is_way_in(id)) {
            return;
        }
        // What an included file declares may be for other modules that include it.
        for &id in module.items.iter().filter(|&&id| id.file == module.file && !is_way_in(id)) {
            let Some(symbol) = checked.meaning(id.file, parsed[id].name) else { continue };
            let (data, name) = (&checked.model.symbols[symbol], parsed.name_of(id).name);
            if checked.nodes[symbol] != NodeId::Item(id) || parsed.names[name].starts_with('_') {
                continue;
            }
            if let Some(method) = as_member(parsed, id) {
                // Any method may override a virtual function.
                let is_called_unseen = called_unseen.contains(&name) || checked.model.has_imports();
                if data.exported || method.operator.is_some() || is_called_unseen {
                    continue;
                }
                self.methods.entry(name).or_insert(symbol);
            }
            self.watched.push((symbol, id));
        }
    }

    fn count_in(&mut self, parsed: &Parsed, checked: &Checked, id: ItemId) {
        let (item, ast, mut locals) = (&parsed[id], parsed.ast(id.file), Vec::new());
        for ident in item.idents.clone().map(|index| IdentId::new(index as usize)) {
            let symbol = match checked.meaning(id.file, ident) {
                None => self.methods.get(&ast[ident].name).copied(),
                meaning => meaning.filter(|&symbol| checked.nodes[symbol] != NodeId::Item(id)),
            };
            let Some(symbol) = symbol else { continue };
            self.counts[symbol] += 1;
            if self.counts[symbol] == 1 && is_local(checked.nodes[symbol]) {
                locals.push(symbol);
            }
        }
        if !matches!(item.kind, ItemKind::Macro { .. }) {
            let unused = locals.into_iter().filter(|&local| self.counts[local] == 1);
            self.of_items.extend(unused.filter_map(|local| {
                unused_local(parsed, ast, checked.nodes[local], checked.nodes.tree[local])
            }));
        }
    }

    pub fn of_body(&self, parsed: &Parsed, owner: SymbolId, ast: &Ast, branch: &Branch) -> BodyUsage {
        let first_local = self.counts.count();
        let (mut items, mut counts) = (Few::new(), SmallVec::<[u8; 64]>::from_elem(0, branch.nodes.len()));
        for counter in counters(ast, &branch.meanings) {
            counts[counter.index() - first_local] = 1;
        }
        for (&meaning, (_, ident)) in branch.meanings.iter().zip(ast.idents.iter()) {
            let item = match meaning {
                Some(local) if local.index() >= first_local => {
                    let count = &mut counts[local.index() - first_local];
                    *count = count.saturating_add(1);
                    continue;
                }
                Some(_) => meaning.filter(|&item| item != owner),
                None => self.methods.get(&ident.name).copied(),
            };
            items.extend(item.filter(|&item| self.needs_use[item]));
        }
        let unused = (0..counts.len()).filter(|&index| counts[index] == 1 && is_local(branch.nodes[index]));
        let warnings = unused.filter_map(|index| {
            unused_local(parsed, ast, branch.nodes[index], branch.tree[SymbolId::new(first_local + index)])
        });
        BodyUsage { items, warnings: warnings.collect() }
    }

    /// Takes the place of what was known about the body of `owner`.
    pub fn set(&mut self, owner: SymbolId, body: BodyUsage) {
        body.items.iter().for_each(|&item| self.counts[item] += 1);
        let before = std::mem::replace(&mut self.of_bodies[owner], body);
        before.items.iter().for_each(|&item| self.counts[item] -= 1);
    }

    pub fn warnings(&self, parsed: &Parsed, checked: &Checked) -> Vec<Diagnostic> {
        let items = self.watched.iter().filter_map(|&(symbol, id)| {
            let (Symbol { name, span, .. }, kind) =
                (checked.nodes.tree[symbol], checked.model.symbols[symbol].kind);
            let counted = if as_member(parsed, id).is_some() { self.methods[&name] } else { symbol };
            let is_guard =
                kind == SymbolKind::Global && checked.model.is_resource(checked.model.symbols[symbol].ty);
            (self.counts[counted] == 0 && !is_guard).then(|| match kind {
                SymbolKind::Import | SymbolKind::Headers => {
                    errors::unused_import(&parsed.names[name], span, &parsed[id])
                }
                _ => errors::unused_item(kind, &parsed.names[name], span, &parsed[id]),
            })
        });
        let locals = self.of_items.iter().chain(self.of_bodies.iter().flat_map(|(_, body)| &body.warnings));
        let guards = guards(checked);
        let locals = locals.filter(|warning| warning.span().is_none_or(|span| !guards.contains(&span)));
        items.chain(locals.cloned()).collect()
    }
}

/// Where the locals that hold resources are declared. Such a local counts as used, since it decides when its value is dropped.
fn guards(checked: &Checked) -> FxHashSet<Span> {
    if !checked.model.has_resources {
        return FxHashSet::default();
    }
    let locals = checked.bodies.iter().flat_map(|(_, body)| body).flat_map(|body| body.locals.iter());
    locals.filter(|(_, local)| checked.model.is_resource(local.ty)).map(|(_, local)| local.declared).collect()
}

/// A method, or a function of a type.
fn as_member(parsed: &Parsed, id: ItemId) -> Option<&Function> {
    let ItemKind::Function(function) = parsed[id].kind else { return None };
    Some(&parsed.ast(id.file)[function]).filter(|function| function.receiver.is_some())
}

/// The counters of ranges need no use: in `loop round in 0..3`, the name only says what is repeated.
fn counters(ast: &Ast, meanings: &[Option<SymbolId>]) -> impl Iterator<Item = SymbolId> {
    ast.loops.iter().filter_map(|(_, head)| match head {
        Loop::Range { counter, .. } => meanings[counter.index()],
        _ => None,
    })
}

fn is_local(node: NodeId) -> bool {
    matches!(node, NodeId::Local(_) | NodeId::Bound(_))
}

fn unused_local(
    parsed: &Parsed,
    ast: &Ast,
    node: NodeId,
    Symbol { name, span, .. }: Symbol,
) -> Option<Diagnostic> {
    let name = &parsed.names[name];
    // In `Point{x}`, the field and the local are two identifiers in one place.
    let is_field_too = matches!(node, NodeId::Bound(ident) if ident.index().checked_sub(1).is_some_and(|field| ast[IdentId::new(field)].span == span));
    (!name.starts_with('_')).then(|| errors::unused_local(name, span, is_field_too))
}
