//! The text of LLVM's IR. This layer knows nothing of the MIR.

mod code;
mod relative;
mod text;
mod value;

pub use code::{Code, Label};
pub use relative::{Bases, Counter, Relative};
pub(super) use text::put;
pub use text::{Escaped, Spell, put_list, spelled};
pub use value::{Atom, Scalar, Signed, Value};
