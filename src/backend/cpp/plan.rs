//! What is settled for the whole program before any text is written. After that each function is written from its own
//! body, this, and the signatures of its callees.

use super::Options;
use super::declarations::TypeOrder;
use super::names::ItemNames;
use super::stack::inlined_bytes;
use crate::mir::Program;

pub struct Plan<'o> {
    pub options: &'o Options,
    /// Whether the program is spread over several translation units.
    pub is_split: bool,
    /// Whether the code that lists a panic's callers has a translation unit to itself.
    pub has_callers_apart: bool,
    pub names: ItemNames,
    pub types: TypeOrder,
    /// The bytes of bulky values that each function would bring along if it were inlined.
    pub inlined_bytes: Vec<u64>,
}

impl<'o> Plan<'o> {
    pub fn new(program: &Program, options: &'o Options, is_split: bool) -> Self {
        let names = ItemNames::new(program);
        let types = names.contents.iter().flat_map(|contents| &contents.types).copied().collect();
        Plan {
            options,
            is_split,
            has_callers_apart: false,
            names,
            types: TypeOrder::new(program, types),
            inlined_bytes: inlined_bytes(program),
        }
    }
}
