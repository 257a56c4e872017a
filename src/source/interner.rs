//! A table that only grows, and that all threads share.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{Mutex, OnceLock};

use rustc_hash::FxBuildHasher;

use crate::parallel::lock;

const FIRST_SLOTS: usize = 256;

/// Gives each distinct key an index, and keeps a value with it. Only adding a key takes a lock.
///
/// Which key gets which index depends on how threads are scheduled, so no output may depend on the order of indices.
#[derive(Debug)]
pub struct Interner<K, V = ()> {
    entries: boxcar::Vec<(K, V)>,
    /// Hash tables of indices plus one, each four times as large as the last. An outgrown one stays for whoever is
    /// still reading it.
    tables: [OnceLock<Box<[AtomicU32]>>; 14],
    newest: AtomicUsize,
    adding: Mutex<()>,
}

impl<K: Hash + Eq, V> Interner<K, V> {
    #[inline]
    pub fn entry(&self, index: usize) -> &(K, V) {
        &self.entries[index]
    }

    pub fn count(&self) -> usize {
        self.entries.count()
    }

    #[inline]
    pub fn find<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<usize>
    where
        K: Borrow<Q>,
    {
        let table = self.tables[self.newest.load(Acquire)].get()?;
        let mut at = FxBuildHasher.hash_one(key) as usize;
        loop {
            at &= table.len() - 1;
            let index = (table[at].load(Acquire) as usize).checked_sub(1)?;
            if self.entry(index).0.borrow() == key {
                return Some(index);
            }
            at += 1;
        }
    }

    /// The value of `key`. If it has none, `make` gives it one, and may use this table to do so.
    #[inline]
    pub fn value(&self, key: K, make: impl FnOnce() -> V) -> &V {
        &self.entry(self.find(&key).unwrap_or_else(|| self.add(key, make()))).1
    }

    /// The index of `key`, which is added unless it is there by now.
    #[cold]
    pub fn add(&self, key: K, value: V) -> usize {
        let _alone = lock(&self.adding);
        if let Some(known) = self.find(&key) {
            return known;
        }
        let index = self.entries.push((key, value));
        let newest = self.newest.load(Acquire);
        let is_full = 2 * index >= FIRST_SLOTS << (2 * newest);
        let (level, first) = if is_full { (newest + 1, 0) } else { (newest, index) };
        let empty = || std::iter::repeat_with(AtomicU32::default).take(FIRST_SLOTS << (2 * level)).collect();
        let table = self.tables[level].get_or_init(empty);
        for index in first..=index {
            let first = FxBuildHasher.hash_one(&self.entry(index).0) as usize & (table.len() - 1);
            let mut slots = table[first..].iter().chain(table);
            let free = slots.find(|slot| slot.load(Acquire) == 0).expect("a table is at most half full");
            free.store(index as u32 + 1, Release);
        }
        self.newest.store(level, Release);
        index
    }
}

impl<K, V> Default for Interner<K, V> {
    fn default() -> Self {
        let (entries, tables, newest, adding) = Default::default();
        Interner { entries, tables, newest, adding }
    }
}

#[cfg(test)]
mod tests {
    use super::Interner;

    #[test]
    fn threads_agree_on_each_index() {
        let interner = Interner::default();
        let intern = |key: u32| interner.find(&key).unwrap_or_else(|| interner.add(key, ()));
        let [ours, theirs] = std::thread::scope(|scope| {
            [(); 2]
                .map(|()| scope.spawn(|| Vec::from_iter((0..20_000).map(intern))))
                .map(|it| it.join().unwrap())
        });
        assert_eq!(ours, theirs);
        assert_eq!(interner.count(), 20_000);
        assert!((0..).zip(ours).all(|(key, index)| interner.entry(index).0 == key));
    }
}
