//! The LLVM register: what each function, global and named type is called in the IR.

use rustc_hash::FxHashMap;

use super::ir::{Escaped, put};
use crate::mir::{FunctionId, GlobalId, Program, Ty, TypeKind};
use crate::source::{Id, Name};
use crate::symbols::{SymbolId, SymbolTable, SymbolTableFactory};
use crate::types::Linkage;

pub struct Register {
    /// A symbol's entry belongs to the first item made from it.
    symbols: SymbolTable<Option<Id<Entry>>>,
    /// Further instances of a generic symbol, and what the compiler made.
    others: FxHashMap<Item, Id<Entry>>,
    entries: Vec<Entry>,
    text: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Item {
    Function(FunctionId),
    Global(GlobalId),
    Type(Ty),
}

struct Entry {
    item: Item,
    start: u32,
    end: u32,
}

impl Register {
    pub fn derive(program: &Program) -> Register {
        let mut register = Register {
            symbols: SymbolTableFactory::new(&program.nodes).derive(|_, _| None),
            others: FxHashMap::default(),
            entries: Vec::new(),
            text: String::new(),
        };
        for (id, function) in program.functions.iter() {
            register.add(program, Item::Function(id), function.name, &function.linkage);
        }
        for (id, global) in program.globals.iter() {
            register.add(program, Item::Global(id), global.name, &global.linkage);
        }
        for (id, ty) in program.types.iter() {
            if let TypeKind::Struct(name, _) | TypeKind::Enum(name, ..) = ty.kind {
                register.add(program, Item::Type(id), name.name, &Linkage::Crow);
            }
        }
        register
    }

    /// All the memory that it takes, beside the shared tree.
    pub fn bytes(&self) -> usize {
        self.symbols.register.bytes()
            + self.others.capacity() * size_of::<(Item, Id<Entry>)>()
            + size_of_val(self.entries.as_slice())
            + self.text.len()
    }

    /// With its `@` or `%`.
    pub(super) fn name(&self, program: &Program, item: Item) -> &str {
        let by_symbol = item.symbol(program).and_then(|symbol| self.symbols[symbol]);
        let id = by_symbol
            .filter(|id| self.entries[id.index()].item == item)
            .unwrap_or_else(|| self.others[&item]);
        let entry = &self.entries[id.index()];
        &self.text[entry.start as usize..entry.end as usize]
    }

    fn add(&mut self, program: &Program, item: Item, hint: Name, linkage: &Linkage) {
        let start = self.text.len() as u32;
        // The dot keeps these apart from every C name, and the number from each other.
        let (sigil, prefix) = match item {
            Item::Function(id) => ("@", ("f", id.index())),
            Item::Global(id) => ("@", ("g", id.index())),
            Item::Type(id) => ("%", ("t", id.index())),
        };
        let (prefix, name) = match linkage {
            Linkage::Crow => (Some((prefix, ".")), &program[hint]),
            Linkage::DefinedForC(name)
            | Linkage::C { name, .. }
            | Linkage::Cpp { name, .. }
            | Linkage::Runtime(name) => (None, name.as_str()),
        };
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let quote = if is_plain { "" } else { "\"" };
        put!(&mut self.text, sigil, quote, prefix, Escaped(name.as_bytes()), quote);
        let id = Id::new(self.entries.len());
        self.entries.push(Entry { item, start, end: self.text.len() as u32 });
        match item.symbol(program).map(|symbol| &mut self.symbols[symbol]) {
            Some(free @ None) => *free = Some(id),
            _ => _ = self.others.insert(item, id),
        }
    }
}

impl Item {
    fn symbol(self, program: &Program) -> Option<SymbolId> {
        match self {
            Item::Function(id) => program[id].symbol,
            Item::Global(id) => program[id].symbol,
            Item::Type(id) => match program[id].kind {
                TypeKind::Struct(name, _) | TypeKind::Enum(name, ..) => name.symbol,
                _ => None,
            },
        }
    }
}
