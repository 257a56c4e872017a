//! Textual LLVM IR, with opaque pointers, for clang 15 or later. It names no target and calls the runtime's core.
//!
//! `mir::drops` has made copies and drops explicit, so this layer knows of ownership only how to take and give up
//! one share.

mod aliasing;
mod body;
mod c_structs;
mod checks;
mod constant;
mod debug;
mod ir;
mod link;
mod module;
mod names;
mod types;

pub use debug::set_folder;
pub use link::link;

use super::cpp;
use crate::mir::{self, Phase, Program, StmtKind};
use crate::parallel;
use crate::types::Linkage;
use module::Module;
use names::Names;
use types::Types;

/// The program is left with its drops explicit, so it suits no other back end afterwards.
pub fn emit(program: &mut Program, options: &Options) -> Result<Output, NoMain> {
    let main = program.main.ok_or(NoMain)?;
    forget_hosts(program);
    let adapters = c_structs::adapt(program);
    let shims =
        adapters.into_iter().chain(cpp::call_through_shims(program)).reduce(|first, rest| first + &rest);
    let handlers = mir::make_drops_explicit(program);
    debug_assert_eq!(mir::verify_at(program, Phase::ExplicitDrops), Ok(()));
    let (names, types) = (Names::new(program), Types::new(program));
    let mut module = Module::new(program, &names, &types, &handlers, *options);
    module.add_roots();
    let (mut code, mut entry, mut helpers) = Default::default();
    body::define_entry(&mut module, &mut code, main, &mut entry);
    let functions = define_functions(&mut module);
    body::define_disposers(&mut module, &mut code, &mut helpers);
    checks::define_used(&mut module, &mut code, &mut helpers);
    let script =
        (options.line_tables && cfg!(target_os = "linux")).then(|| debug::gdb_script(program, module.names));
    let definitions = [entry].into_iter().chain(functions).chain([helpers]).chain(script).collect();
    Ok(Output { ir: module.finish(definitions), shims })
}

/// No host calls this program's exports, so nothing gets to the code that would call a host back.
fn forget_hosts(program: &mut Program) {
    for (_, function) in
        program.functions.iter_mut().filter(|(_, it)| matches!(it.linkage, Linkage::Host { .. }))
    {
        let end = function.body.stmts.make(StmtKind::Unreachable, function.site);
        (function.linkage, function.body.block) = (Linkage::Crow, vec![end]);
    }
}

/// Goes in waves, each of the functions that the last one has used.
fn define_functions(module: &mut Module) -> Vec<String> {
    /// How many functions a thread writes at a time.
    const BATCH: usize = 64;
    let mut texts = Vec::new();
    while let Some(wave) = Some(module.next_functions()).filter(|wave| !wave.is_empty()) {
        let parts = parallel::map(wave.chunks(BATCH), ir::Code::default, |code, batch| {
            let (mut part, mut text) = (module.new_part(), String::new());
            batch.iter().for_each(|&function| body::define(&mut part, code, function, &mut text));
            (part, text)
        });
        texts.extend(parts.into_iter().map(|(part, text)| (module.absorb(part), text)));
    }
    parallel::map(texts, || (), |(), (bases, text)| bases.relocate(&text))
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Lets a debugger show Crow's lines and locals, and a panic its callers.
    pub line_tables: bool,
    /// Adds what only the optimiser reads: what may alias, when stack slots live, what to inline.
    pub optimised: bool,
}

impl Options {
    pub const DEBUG: Options = Options { line_tables: true, optimised: false };
    pub const RELEASE: Options = Options { line_tables: false, optimised: true };
}

/// A library's panics unwind to its caller, which only the C++ back end arranges.
#[derive(Clone, Copy, Debug)]
pub struct NoMain;

#[derive(Debug)]
pub struct Output {
    /// One module, to be linked with `runtime::core`.
    pub ir: String,
    /// If the program calls into C++ headers or passes a struct to C, a C++ file to link as well.
    pub shims: Option<String>,
}
