//! Every integration test but the golden ones, as one binary so that it is linked once.

mod build_systems;
mod building;
mod command;
mod format;
mod lowering;
mod messages;
mod outputs;
mod differential;
mod library;
mod manual;
mod support;
mod syntax;
