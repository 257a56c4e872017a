//! What code may do to memory that it was not handed.

use crate::mir::GlobalId;

/// The sets of globals are approximate: globals whose ids differ by 64 share a bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// Includes those that it changes.
    uses: u64,
    changes: u64,
    /// It stores through a pointer.
    pub stores: bool,
    /// It loads or stores through a pointer.
    pub follows_pointers: bool,
}

impl Effects {
    pub const NONE: Effects = Effects { uses: 0, changes: 0, stores: false, follows_pointers: false };
    pub const LOADS: Effects = Effects { follows_pointers: true, ..Effects::NONE };
    pub const STORES: Effects = Effects { stores: true, ..Effects::LOADS };
    /// Foreign code can also call back.
    pub const ANYTHING: Effects = Effects { uses: u64::MAX, changes: u64::MAX, ..Effects::STORES };

    pub fn on_global(global: GlobalId, changes: bool) -> Effects {
        Effects { uses: bit(global), changes: if changes { bit(global) } else { 0 }, ..Effects::NONE }
    }

    pub fn with(self, other: Effects) -> Effects {
        Effects {
            uses: self.uses | other.uses,
            changes: self.changes | other.changes,
            stores: self.stores || other.stores,
            follows_pointers: self.follows_pointers || other.follows_pointers,
        }
    }

    pub fn without_pointers(self) -> Effects {
        Effects { stores: false, follows_pointers: false, ..self }
    }

    pub fn may_use(self, global: GlobalId) -> bool {
        self.follows_pointers || self.uses & bit(global) != 0
    }

    pub fn may_change(self, global: GlobalId) -> bool {
        self.stores || self.changes & bit(global) != 0
    }

    /// Whether it uses a global that `other` uses.
    pub fn uses_any_of(self, other: Effects) -> bool {
        self.uses & other.uses != 0
    }

    pub fn changes_any_of(self, other: Effects) -> bool {
        self.changes & other.uses != 0
    }

    pub fn changes_anything(self) -> bool {
        self.stores || self.changes != 0
    }
}

fn bit(global: GlobalId) -> u64 {
    1 << (global.index() % 64)
}
