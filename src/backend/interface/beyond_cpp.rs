//! The interface as hosts other than C++ see it: without the types that only a C++ header can name.

use super::{Export, Interface, Shape};

impl Interface {
    /// Types keep their ids and exports their symbols, so the library is the same for all hosts.
    pub(super) fn beyond_cpp(&self) -> Interface {
        let mut rest = self.clone();
        rest.exports.clear();
        for (_, crossing) in rest.types.iter_mut() {
            (crossing.exports, crossing.helpers) = Default::default();
            if crossing.holds.cpp_only {
                (crossing.shape, crossing.definition, crossing.holds.special) = (Shape::Void, None, true);
            }
        }
        self.exports
            .iter()
            .filter(|export| !self.is_cpp_only(export))
            .for_each(|export| rest.add(export.clone()));
        rest
    }

    pub(super) fn is_cpp_only(&self, export: &Export) -> bool {
        let types = export.params.iter().chain(&export.result).map(|slot| slot.ty);
        types.chain(export.owner).any(|ty| self[ty].holds.cpp_only)
    }
}
