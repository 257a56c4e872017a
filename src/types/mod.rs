//! Types, and the tables that checking fills. This layer must not know how they are worked out.

pub mod body;
mod bounds;
mod checked;
mod data;
mod display;
pub mod imported;
mod layout;
mod model;
mod number;
mod operators;
mod resources;
mod summary;
mod table;
pub mod walk;

pub use bounds::{Bound, Unmet};
pub use checked::{Checked, Conformance, Instances};
pub use data::{Detail, Intrinsic, Linkage, Signature, SymbolData, SymbolKind, TypeDecl};
pub use layout::{DataModel, Layout};
pub use model::{Instance, Library, Model};
pub use number::{Bits, FloatType, IntType};
pub use operators::ErrorConversion;
pub use resources::Ownership;
pub use summary::{Summary, Use};
pub use table::{ByType, Type, TypeId, TypeList, Types};
