//! What evaluating some code may read and change, kept roughly in a few bits.

use std::ops::{BitOr, BitOrAssign};

use crate::mir::LocalId;

/// A bit stands for a set of things. Locals share thirty bits, which at worst costs a needless temporary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Effects {
    reads: u32,
    writes: u32,
    /// It may take a share of the storage that it reads.
    shares: bool,
}

/// What can be seen from outside the program: its output, and where it ends.
const WORLD: u32 = 1;
/// All that a call can change without being lent it: `var` globals, and what pointers reach.
const MEMORY: u32 = 2;

impl Effects {
    pub const NONE: Effects = Effects { reads: 0, writes: 0, shares: false };
    /// It may panic, print or leave the function.
    pub const VISIBLE: Effects = Effects { writes: WORLD, ..Effects::NONE };
    pub const READS_MEMORY: Effects = Effects { reads: MEMORY, ..Effects::NONE };
    pub const SHARES: Effects = Effects { shares: true, ..Effects::NONE };
    pub const CALL: Effects = Effects { reads: MEMORY, writes: WORLD | MEMORY, shares: true };

    pub fn reading(local: LocalId) -> Effects {
        Effects { reads: 4 << (local.index() % 30), ..Effects::NONE }
    }

    /// The effect of changing all that this reads.
    pub fn changing(self) -> Effects {
        Effects { writes: self.reads, ..Effects::NONE }
    }

    /// Whether leaving the code out could show.
    pub fn does_something(self) -> bool {
        self.writes != 0
    }

    /// Whether the code gives the same value wherever it stands.
    pub fn is_fixed(self) -> bool {
        self.reads | self.writes == 0
    }

    /// Whether it could show which of the two comes first.
    pub fn conflicts_with(self, other: Effects) -> bool {
        self.writes & (other.reads | other.writes) | self.reads & other.writes != 0
    }

    pub fn may_share(self, other: Effects) -> bool {
        self.shares && self.reads & other.reads != 0
    }
}

impl BitOr for Effects {
    type Output = Effects;

    fn bitor(self, other: Effects) -> Effects {
        Effects {
            reads: self.reads | other.reads,
            writes: self.writes | other.writes,
            shares: self.shares | other.shares,
        }
    }
}

impl BitOrAssign for Effects {
    fn bitor_assign(&mut self, other: Effects) {
        *self = *self | other;
    }
}
