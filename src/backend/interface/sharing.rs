//! What ties an interface to its own library, and to those that depend on it.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::spelling::Spelling;
use super::{Borrowed, Interface, Shape, Slot, header, rust};
use crate::backend::identifier::mangle;
use crate::mir::Program;
use crate::mir::libraries::{Layouts, Library, SharedGlobal, SharedType, module_digest};
use crate::source::{Digest, digest};

pub(super) fn namespace(library: &str) -> String {
    format!("crow_lib_{}", mangle(library))
}

/// See [`Library::symbol`].
pub fn share_symbol(program: &Program, name: &str) -> String {
    let modules = program.modules.iter().filter(|(_, module)| !module.built_in);
    let sources =
        Vec::from_iter(modules.map(|(_, module)| module_digest(module, &program.names, &program.sources)));
    format!("{}_Share_{:016x}", namespace(name), digest(sources) as u64)
}

/// The types that the libraries on which `program` depends have defined already, by their layouts.
pub(super) fn borrowable_types(program: &Program) -> FxHashMap<Digest, Borrowed> {
    let all = program.sharing.libraries.iter().rev().flat_map(|library| {
        library.types.iter().map(move |ty| {
            let rust = format!("{}::{}", library.rust_path, ty.rust);
            (ty.layout, Borrowed { header: library.header.clone(), cpp: ty.cpp.clone(), rust })
        })
    });
    all.collect()
}

/// The name under which the bindings of `user` pass on those of a library that it depends on.
pub fn reexport_name(user: &str, library: &str) -> String {
    format!("{}_Uses_{}", namespace(user), mangle(library))
}

impl Interface {
    /// Puts a digest of all that a host relies on into a symbol that every call needs. A header or bindings that were
    /// made for another version of the library then fail to link or to load.
    pub(super) fn seal(&mut self) {
        let slot = |slot: &Slot| {
            (self[slot.ty].layout.digest, slot.offset, slot.is_address, format!("{:?}", slot.mode))
        };
        let exports = self.exports.iter().map(|export| {
            let slots = Vec::from_iter(export.params.iter().chain(&export.result).map(slot));
            digest((
                &export.symbol,
                slots,
                export.params.len(),
                export.owner.map(|ty| self[ty].layout.digest),
            ))
        });
        let types = self.types.iter().map(|(_, crossing)| {
            let keeper = if let Shape::Handle(handle) = &crossing.shape { &*handle.keep_symbol } else { "" };
            digest((crossing.layout.digest, keeper))
        });
        let constants = self.constants.iter().map(|it| digest((&it.label.name, format!("{:?}", it.value))));
        let all = exports
            .chain(types)
            .chain(constants)
            .fold(digest(env!("CARGO_PKG_VERSION")), Digest::wrapping_add);
        _ = write!(self.prefix, "_V{:016x}", all as u64);
        self.free_symbol = format!("{}_Free", self.prefix);
    }
}

/// What a library that depends on this one must know, but for where its files are.
pub fn manifest(program: &Program, interface: &Interface, name: &str) -> Library {
    let own =
        program.modules.iter().filter(|&(id, module)| !module.built_in && !program.sharing.is_borrowed(id));
    let own =
        Vec::from_iter(own.map(|(id, module)| (id, module_digest(module, &program.names, &program.sources))));
    let (digests, mut layouts) = (FxHashMap::from_iter(own.iter().copied()), Layouts::new(program));
    let globals = program.sharing.lent.iter().enumerate().filter_map(|(index, lent)| {
        let (global, layout) = (&program[lent.global], layouts.of(lent.ty));
        let (module, name, is_variable) =
            (digests[&global.module], program[global.name].to_owned(), lent.is_variable);
        // A copy of what never changes does as well.
        (is_variable || !layout.holds_code).then_some(SharedGlobal {
            module,
            name,
            index,
            layout: layout.digest,
            is_variable,
        })
    });
    let in_rust = interface.beyond_cpp();
    let (cpp, rust) = (Spelling::new(interface, &header::LANGUAGE), Spelling::new(&in_rust, &rust::LANGUAGE));
    let types = interface.types.iter().filter(|(_, it)| it.borrowed.is_none() && !it.layout.holds_code);
    let types = types.filter_map(|(id, crossing)| {
        let (module, index) = (crossing.definition.as_ref()?.1, id.index());
        Some(SharedType {
            layout: crossing.layout.digest,
            cpp: format!("::{}::{}::{}", cpp.modules[module], interface.namespace, cpp.types[index]),
            rust: format!("{}::{}", rust.modules[module], rust.types[index]),
        })
    });
    Library {
        name: name.to_owned(),
        symbol: share_symbol(program, name),
        uses: program.sharing.libraries.iter().map(|library| library.name.clone()).collect(),
        modules: own
            .iter()
            .map(|&(id, digest)| (digest, program.sources[program[id].file].path.clone()))
            .collect(),
        globals: globals.collect(),
        types: types.collect(),
        ..Library::default()
    }
}
