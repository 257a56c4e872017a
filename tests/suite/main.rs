//! Every integration test but the golden ones, as one binary so that it is linked once.

mod build_systems;
mod building;
mod command;
mod cpp;
mod differential;
mod explain;
mod flow;
mod format;
mod format_safety;
mod fuzz;
mod interop;
mod layers;
mod library;
mod limits;
mod llvm;
mod lowering;
mod lsp;
mod manual;
mod messages;
mod mir;
mod optimiser;
mod outputs;
mod runtime;
mod support;
mod syntax;
