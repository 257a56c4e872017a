//! Every integration test but the golden ones, as one binary so that it is linked once.

mod build_systems;
mod building;
mod command;
mod differential;
mod format;
mod library;
mod lowering;
mod manual;
mod lsp;
mod messages;
mod outputs;
mod support;
mod syntax;
