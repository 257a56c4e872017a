//! Flat storage for tree nodes, addressed by 4-byte ids.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

pub type Arena<T> = id_arena::Arena<T, Id<T>>;

/// An arena of just the size that `items` need.
pub fn arena_of<T>(items: impl ExactSizeIterator<Item = T>) -> Arena<T> {
    let mut arena = Arena::with_capacity(items.len());
    items.for_each(|item| _ = arena.alloc(item));
    arena
}

/// A list that is nearly always short, and then needs no allocation.
pub type Few<T> = smallvec::SmallVec<[T; 4]>;

/// The id of a `T` in an [`Arena`]. It is 4 bytes, and so is its `Option`; id-arena's own id is 16.
pub struct Id<T>(NonZeroU32, PhantomData<fn() -> T>);

const _: () = assert!(size_of::<Option<Id<()>>>() == 4);

impl<T> Id<T> {
    #[inline]
    pub const fn new(index: usize) -> Self {
        // The limit on the size of the source bounds every arena.
        Id(NonZeroU32::MIN.saturating_add(index as u32), PhantomData)
    }

    #[inline]
    pub const fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl<T> id_arena::ArenaBehavior for Id<T> {
    type Id = Self;

    #[inline]
    fn new_id(_arena: u32, index: usize) -> Self {
        Id::new(index)
    }

    #[inline]
    fn index(id: Self) -> usize {
        id.index()
    }

    #[inline]
    fn arena_id(_: Self) -> u32 {
        0
    }

    #[inline]
    fn new_arena_id() -> u32 {
        0
    }
}

// These are written out because deriving them would demand the same traits of `T`.
impl<T> Copy for Id<T> {}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Eq for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}

impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "#{}", self.index())
    }
}

/// Lets a tree be indexed by the id of any of its nodes: `ast[expr]`, `ast[args]`.
macro_rules! index_by {
    ($tree:ty { $($field:ident[$key:ty] -> $output:ty,)* }) => {$(
        impl std::ops::Index<$key> for $tree {
            type Output = $output;

            #[inline]
            fn index(&self, key: $key) -> &$output {
                &self.$field[key]
            }
        }
    )*};
}
pub(crate) use index_by;

/// Many short lists stored end to end, so that a node's children need no allocation of their own.
#[derive(Clone, Debug)]
pub struct Pool<T>(Vec<T>);

/// One list in a [`Pool`]. Its start and length share 7 bytes, which leaves the eighth for the tag of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run<T>([u8; 7], PhantomData<fn() -> T>);

/// Enough for a list that fills the largest source file.
const LENGTH_BITS: u32 = 27;

impl<T> Run<T> {
    pub const EMPTY: Self = Run([0; 7], PhantomData);

    #[inline]
    fn new(start: usize, len: usize) -> Self {
        let [bytes @ .., spare] = ((start as u64) << LENGTH_BITS | len as u64).to_le_bytes();
        assert!(spare == 0 && len >> LENGTH_BITS == 0, "the limit on source size bounds every pool");
        Run(bytes, PhantomData)
    }

    #[inline]
    pub fn len(&self) -> usize {
        let [a, b, c, d, ..] = self.0;
        u32::from_le_bytes([a, b, c, d]) as usize & ((1 << LENGTH_BITS) - 1)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    fn range(&self) -> std::ops::Range<usize> {
        let [.., a, b, c, d] = self.0;
        let start = u32::from_le_bytes([a, b, c, d]) as usize >> (LENGTH_BITS - 24);
        start..start + self.len()
    }
}

impl<T> Pool<T> {
    #[inline]
    pub fn add(&mut self, elements: impl IntoIterator<Item = T>) -> Run<T> {
        let start = self.0.len();
        self.0.extend(elements);
        Run::new(start, self.0.len() - start)
    }

    /// Moves the lists to a pool of just their size, and keeps the room for more.
    pub fn take_exact(&mut self) -> Pool<T> {
        Pool(self.0.split_off(0))
    }
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Pool(Vec::new())
    }
}

impl<T> Index<Run<T>> for Pool<T> {
    type Output = [T];

    fn index(&self, run: Run<T>) -> &[T] {
        &self.0[run.range()]
    }
}

impl<T> IndexMut<Run<T>> for Pool<T> {
    fn index_mut(&mut self, run: Run<T>) -> &mut [T] {
        &mut self.0[run.range()]
    }
}

#[cfg(test)]
mod tests {
    use super::Run;

    #[test]
    fn a_run_keeps_its_start_and_length_at_their_limits() {
        for (start, len) in [(0, 0), (5, 3), ((1 << 29) - 1, 1), (9, (1 << 27) - 1)] {
            assert_eq!(Run::<()>::new(start, len).range(), start..start + len);
        }
    }
}
