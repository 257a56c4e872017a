//! The storage of function bodies, of which a program has thousands.

use std::ops::{Deref, DerefMut, Index, IndexMut};

use super::Id;

/// Like an [`Arena`](super::Arena), but it can be cut to size and its room used again, and a lookup does not ask
/// which arena the id is from.
#[derive(Clone, Debug)]
pub struct Table<T>(Vec<T>);

impl<T> Table<T> {
    #[inline]
    pub fn alloc(&mut self, item: T) -> Id<T> {
        let id = Id::new(self.0.len());
        self.0.push(item);
        id
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Id<T>, &T)> + Clone {
        self.0.iter().enumerate().map(|(index, item)| (Id::new(index), item))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Id<T>, &mut T)> {
        self.0.iter_mut().enumerate().map(|(index, item)| (Id::new(index), item))
    }

    /// Moves the items to a table of just their size, and keeps the room for more.
    pub fn take_exact(&mut self) -> Table<T> {
        Table(self.0.split_off(0))
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table(Vec::new())
    }
}

impl<T> FromIterator<T> for Table<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Table(Vec::from_iter(items))
    }
}

impl<T> Index<Id<T>> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: Id<T>) -> &T {
        &self.0[id.index()]
    }
}

impl<T> IndexMut<Id<T>> for Table<T> {
    #[inline]
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        &mut self.0[id.index()]
    }
}

/// A table that most bodies leave empty, and that then takes only one word.
#[derive(Clone, Debug)]
pub struct Seldom<T>(Option<Box<Table<T>>>);

impl<T> Default for Seldom<T> {
    fn default() -> Self {
        Seldom(None)
    }
}

impl<T: 'static> Deref for Seldom<T> {
    type Target = Table<T>;

    #[inline]
    fn deref(&self) -> &Table<T> {
        self.0.as_deref().unwrap_or(const { &Table(Vec::new()) })
    }
}

impl<T: 'static> DerefMut for Seldom<T> {
    fn deref_mut(&mut self) -> &mut Table<T> {
        self.0.get_or_insert_default()
    }
}
