//! Derives the semantic register from the node register, with all that can be told without looking at another symbol.

use std::sync::Arc;

use crate::symbols::{BuiltIn, Meanings, NodeId, ScopeKind, SymbolId, SymbolTable, SymbolTableFactory};
use crate::syntax::ast::{Binding, Generic, IdentId, Item, ItemKind};
use crate::syntax::operator::Operator;
use crate::syntax::{ItemId, Module, ModuleId, Parsed};
use crate::types::imported::Imports;
use crate::types::{
    DataModel, Detail, IntType, Library, Model, SymbolData, SymbolKind, Type, TypeDecl, TypeId, Types,
};

struct Deriver<'a> {
    parsed: &'a Parsed,
    nodes: &'a SymbolTable<NodeId>,
    meanings: &'a [Meanings],
    types: Types,
}

pub fn derive_model(
    parsed: &Parsed,
    nodes: &SymbolTable<NodeId>,
    meanings: &[Meanings],
    imports: Imports,
    data_model: DataModel,
) -> Model {
    let deriver = Deriver { parsed, nodes, meanings, types: Types::new(data_model) };
    let modules = modules_of_scopes(nodes);
    let symbols = SymbolTableFactory::new(nodes).derive(|symbol, node| {
        let module =
            if let NodeId::Module(own) = node { own } else { modules[nodes.tree[symbol].scope.index()] };
        deriver.entry(symbol, node, module)
    });
    Model::new(deriver.types, symbols, find_library(parsed, nodes), imports)
}

/// A scope is opened after the one around it, so one pass is enough.
fn modules_of_scopes(nodes: &SymbolTable<NodeId>) -> Vec<ModuleId> {
    let mut modules = Vec::new();
    for (_, scope) in nodes.tree.scopes() {
        modules.push(match (scope.kind, scope.owner.map(|owner| nodes[owner])) {
            (ScopeKind::Module, Some(NodeId::Module(module))) => module,
            _ => scope.parent.map_or(Module::PRELUDE, |parent| modules[parent.index()]),
        });
    }
    modules
}

fn find_library(parsed: &Parsed, nodes: &SymbolTable<NodeId>) -> Library {
    let tree = &nodes.tree;
    let name =
        |spelling| parsed.names.find(spelling).expect("the prelude has every name that the compiler needs");
    let member =
        |owner, spelling| tree.lookup_member(owner, name(spelling)).expect("the prelude declares it");
    let prelude = SymbolId::new(BuiltIn::ALL.len() + Module::PRELUDE.index());
    let map = member(prelude, "Map");
    let if_imported = |spelling| {
        let is_wanted = |module: &Module| module.built_in && &parsed.names[module.name] == spelling;
        let (wanted, _) = parsed.modules.iter().find(|(_, module)| is_wanted(module))?;
        let mut owners = tree.scopes().filter_map(|(_, scope)| scope.owner);
        owners.find(|&owner| matches!(nodes[owner], NodeId::Module(module) if module == wanted))
    };
    let collection = |name| if_imported("collections").map(|module| member(module, name));
    Library {
        option: member(prelude, "Option"),
        result: member(prelude, "Result"),
        map,
        map_find: member(map, "_find"),
        map_add: member(map, "_add"),
        map_equals: member(map, "_equals"),
        map_len: member(map, "len"),
        deque: collection("Deque"),
        keyed: [Some(map), collection("Set"), collection("SortedMap")],
        run_rounds: if_imported("parallel").map(|module| member(module, "run_rounds")),
        exit: member(prelude, "exit"),
        string_from_c: member(prelude, "_string_from_c"),
        to_str: parsed.names.find("to_str"),
        equal: parsed.names.find(Operator::EQUAL.method_name()),
        less: parsed.names.find(Operator::LESS.method_name()),
        hash: parsed.names.find("hash"),
        drop: parsed.names.find("drop"),
        items: parsed.names.find("items").filter(|_| if_imported("collections").is_some()),
        stand_in: parsed.names.find("_stand_in"),
    }
}

impl Deriver<'_> {
    fn entry(&self, symbol: SymbolId, node: NodeId, module: ModuleId) -> SymbolData {
        let plain = |kind| SymbolData {
            kind,
            ty: Type::UNKNOWN,
            mutable: false,
            exported: false,
            module,
            detail: Detail::None,
        };
        let variable = match node {
            NodeId::Item(_) | NodeId::Local(_) => {
                node.variable(self.parsed, self.parsed.ast_at(self.nodes.tree[symbol].span))
            }
            _ => None,
        };
        let binding = variable.map(|variable| variable.binding);
        let mut data = match node {
            NodeId::BuiltIn(built_in) => {
                let (kind, ty) = built_in_entry(built_in);
                SymbolData { ty, ..plain(kind) }
            }
            NodeId::Module(_) => plain(SymbolKind::Module),
            NodeId::Item(id) => {
                let item = &self.parsed[id];
                let failed =
                    matches!(item.kind, ItemKind::Import { .. }) && !self.parsed.imports.contains_key(&id);
                let kind = if failed { SymbolKind::Invalid } else { self.item_kind(id) };
                let is_in_type = self.nodes.tree[self.nodes.tree[symbol].scope].kind == ScopeKind::Type;
                let exported = if is_in_type { self.goes_with_type(symbol) } else { item.exported };
                self.with_type_decl(symbol, id, SymbolData { exported, ..plain(kind) })
            }
            NodeId::Member(item, index) => {
                let data = SymbolData {
                    exported: self.goes_with_type(symbol),
                    ty: Type::ERROR,
                    ..plain(SymbolKind::Field)
                };
                member_entry(&self.parsed[item], index, data)
            }
            NodeId::Generic(_, index) => SymbolData {
                ty: self.types.intern(Type::Param(symbol, index)),
                ..plain(SymbolKind::TypeParam)
            },
            NodeId::PayloadPart(_) => plain(SymbolKind::PayloadPart),
            NodeId::Label => plain(SymbolKind::Label),
            NodeId::MacroParam(_) => plain(SymbolKind::MacroParam),
            NodeId::Receiver | NodeId::Param(_) => SymbolData { mutable: true, ..plain(SymbolKind::Param) },
            NodeId::Local(_) if binding == Some(Binding::Const) => plain(SymbolKind::Constant),
            NodeId::Local(_) | NodeId::Bound(_) => plain(SymbolKind::Local),
        };
        data.mutable |= binding == Some(Binding::Var);
        data
    }

    fn item_kind(&self, item: ItemId) -> SymbolKind {
        match self.parsed[item].kind {
            ItemKind::Error => SymbolKind::Invalid,
            ItemKind::Import { .. } => SymbolKind::Import,
            ItemKind::Header { .. } => SymbolKind::Headers,
            ItemKind::Function(function) if self.parsed.ast(item.file)[function].has_self() => {
                SymbolKind::Method
            }
            ItemKind::Function(_) => SymbolKind::Function,
            ItemKind::Variable(variable) if variable.binding == Binding::Const => SymbolKind::Constant,
            ItemKind::Variable(_) => SymbolKind::Global,
            ItemKind::Struct { .. } => SymbolKind::Struct,
            ItemKind::Enum { .. } => SymbolKind::Enum,
            ItemKind::Alias { .. } => SymbolKind::Alias,
            ItemKind::Proto { .. } => SymbolKind::Proto,
            ItemKind::Macro { .. } => SymbolKind::Macro,
        }
    }

    /// A member is exported with its type, unless its name starts with `_`.
    fn goes_with_type(&self, member: SymbolId) -> bool {
        let tree = &self.nodes.tree;
        let is_exported = |owner| match self.nodes[owner] {
            NodeId::Item(item) => self.parsed[item].exported,
            node => matches!(node, NodeId::BuiltIn(_)),
        };
        !self.parsed.names[tree[member].name].starts_with('_')
            && tree[tree[member].scope].owner.is_some_and(is_exported)
    }

    fn with_type_decl(&self, symbol: SymbolId, id: ItemId, data: SymbolData) -> SymbolData {
        let item = &self.parsed[id];
        let (generics, members, incomplete): (&[Generic], Vec<IdentId>, bool) = match &item.kind {
            ItemKind::Struct { generics, fields, incomplete } => {
                (generics, fields.iter().map(|f| f.name).collect(), *incomplete)
            }
            ItemKind::Enum { generics, variants, incomplete, .. } => {
                (generics, variants.iter().map(|variant| variant.name).collect(), *incomplete)
            }
            ItemKind::Proto { generics, methods, incomplete } => {
                (generics, methods.iter().map(|method| method.name).collect(), *incomplete)
            }
            ItemKind::Alias { generics, .. } => (generics, Vec::new(), false),
            _ => return data,
        };
        let declared = |ident: IdentId| self.meanings[id.file.index()][ident.index()];
        let generics: Vec<SymbolId> = generics.iter().filter_map(|generic| declared(generic.name)).collect();
        let params =
            generics.iter().zip(0..).map(|(&param, index)| self.types.intern(Type::Param(param, index)));
        let args = self.types.intern_list(&params.collect::<Vec<_>>());
        let ty = self.types.intern(match data.kind {
            SymbolKind::Struct => Type::Struct(symbol, args),
            SymbolKind::Enum => Type::Enum(symbol, args),
            SymbolKind::Proto => Type::Proto(symbol, args),
            _ => Type::Error,
        });
        let members: Vec<SymbolId> = members.into_iter().filter_map(declared).collect();
        let tags =
            if data.kind == SymbolKind::Enum { (0..members.len() as i128).collect() } else { Vec::new() };
        let self_type = NodeId::Generic(id, generics.len() as u32);
        let mut mentioned = item.idents.clone().filter_map(|ident| declared(IdentId::new(ident as usize)));
        let decl = TypeDecl {
            is_only_bound: data.kind == SymbolKind::Proto && mentioned.any(|it| self.nodes[it] == self_type),
            generics,
            members,
            repr: IntType::I32,
            tags,
            is_marked: matches!(data.kind, SymbolKind::Struct | SymbolKind::Enum)
                && !item.is_decl
                && item.attributes.iter().any(|attribute| &self.parsed.names[attribute.name] == "resource"),
            opaque: item.is_decl,
            contains_itself: false,
            incomplete,
        };
        SymbolData { ty, detail: Detail::Type(Arc::new(decl)), ..data }
    }
}

fn member_entry(owner: &Item, index: u32, data: SymbolData) -> SymbolData {
    match &owner.kind {
        ItemKind::Struct { fields, .. } => SymbolData {
            detail: Detail::Field { index, has_default: fields[index as usize].default.is_some() },
            ..data
        },
        ItemKind::Proto { methods, .. } => {
            SymbolData { kind: SymbolKind::Requirement, mutable: methods[index as usize].changing, ..data }
        }
        _ => SymbolData {
            kind: SymbolKind::Variant,
            detail: Detail::Variant { index, payload: Types::NONE },
            ..data
        },
    }
}

fn built_in_entry(built_in: BuiltIn) -> (SymbolKind, TypeId) {
    use BuiltIn::*;
    let ty = match built_in {
        True | False => return (SymbolKind::Constant, Type::BOOL),
        Eq | Ord | Hash | Number => return (SymbolKind::BuiltInBound, Type::UNKNOWN),
        Print | Println | Eprint | Eprintln | Format | Panic | Assert => {
            return (SymbolKind::BuiltInFunction, Type::UNKNOWN);
        }
        I8 | I16 | I32 | I64 | Isize | U8 | U16 | U32 | U64 | Usize => {
            Type::int(IntType::ALL[built_in as usize])
        }
        F32 => Type::F32,
        F64 => Type::F64,
        Bool => Type::BOOL,
        Char => Type::CHAR,
        Void => Type::VOID,
        Str => Type::STR,
        Cstr => Type::CSTR,
        List => Type::UNKNOWN,
    };
    (SymbolKind::BuiltInType, ty)
}
