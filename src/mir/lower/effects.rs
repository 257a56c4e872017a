//! What evaluating some code may read and change, kept roughly in a few bits.

use std::ops::{BitOr, BitOrAssign};

use crate::mir::LocalId;

/// The low half is what it reads and the high half what it writes, and a bit stands for a set of things. Locals share
/// thirty bits, which at worst costs a needless temporary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Effects(u64);

/// Among the writes: what can be seen from outside the program, which is its output and where it ends.
const WORLD: u32 = 1;
/// Among the reads, where nothing needs `WORLD`: the code may take a share of the storage that it reads.
const SHARING: u32 = WORLD;
/// All that a call can change without being lent it: `var` globals, and what pointers reach.
const MEMORY: u32 = 2;
const FIRST_LOCAL: u32 = 4;
const LOCAL_BITS: usize = 30;

impl Effects {
    pub const NONE: Effects = Effects::new(0, 0);
    /// It may panic, print or leave the function.
    pub const VISIBLE: Effects = Effects::new(0, WORLD);
    pub const READS_MEMORY: Effects = Effects::new(MEMORY, 0);
    pub const SHARES: Effects = Effects::new(SHARING, 0);
    pub const CALL: Effects = Effects::new(SHARING | MEMORY, WORLD | MEMORY);

    const fn new(reads: u32, writes: u32) -> Effects {
        Effects((writes as u64) << 32 | reads as u64)
    }

    fn reads(self) -> u32 {
        self.0 as u32 & !SHARING
    }

    fn writes(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn reading(local: LocalId) -> Effects {
        Effects::new(FIRST_LOCAL << (local.index() % LOCAL_BITS), 0)
    }

    /// The effect of changing all that this reads.
    pub fn changing(self) -> Effects {
        Effects::new(0, self.reads())
    }

    /// Whether leaving the code out could show.
    pub fn does_something(self) -> bool {
        self.writes() != 0
    }

    /// Whether the code gives the same value wherever it stands.
    pub fn is_fixed(self) -> bool {
        self.reads() | self.writes() == 0
    }

    /// Whether it could show which of the two comes first.
    pub fn conflicts_with(self, other: Effects) -> bool {
        self.writes() & (other.reads() | other.writes()) | self.reads() & other.writes() != 0
    }

    pub fn may_share(self, other: Effects) -> bool {
        self.0 & Effects::SHARES.0 != 0 && self.reads() & other.reads() != 0
    }
}

impl BitOr for Effects {
    type Output = Effects;

    fn bitor(self, other: Effects) -> Effects {
        Effects(self.0 | other.0)
    }
}

impl BitOrAssign for Effects {
    fn bitor_assign(&mut self, other: Effects) {
        *self = *self | other;
    }
}
