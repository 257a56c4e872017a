//! Flat storage for tree nodes, addressed by 4-byte ids.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

pub type Arena<T> = id_arena::Arena<T, Id<T>>;

/// The id of a `T` in an [`Arena`]. It is 4 bytes, and so is its `Option`; id-arena's own id is 16.
pub struct Id<T>(NonZeroU32, PhantomData<fn() -> T>);

const _: () = assert!(size_of::<Option<Id<()>>>() == 4);

impl<T> Id<T> {
    #[inline]
    pub const fn new(index: usize) -> Self {
        Id(
            NonZeroU32::new(index as u32 + 1).expect("the limit on source size bounds every arena"),
            PhantomData,
        )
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

/// Many short lists stored end to end, so that a node's children need no allocation of their own.
#[derive(Clone, Debug)]
pub struct Pool<T>(Vec<T>);

/// One list in a [`Pool`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run<T> {
    start: u32,
    len: u32,
    element: PhantomData<fn() -> T>,
}

impl<T> Run<T> {
    pub const EMPTY: Self = Run { start: 0, len: 0, element: PhantomData };

    pub fn len(&self) -> usize {
        self.len as usize
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    fn range(&self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

impl<T> Pool<T> {
    pub fn add(&mut self, elements: impl IntoIterator<Item = T>) -> Run<T> {
        let start = self.0.len();
        self.0.extend(elements);
        Run { start: start as u32, len: (self.0.len() - start) as u32, element: PhantomData }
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
