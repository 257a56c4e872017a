//! Every integration test but the golden ones, as one binary so that it is linked once.

mod format;
mod support;
mod syntax;
