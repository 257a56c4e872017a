//! Interned names: each distinct spelling is stored once and compared as an integer.

use std::ops::Index;

use unicode_normalization::UnicodeNormalization;

use super::{Id, Interner};

pub type Name = Id<Names>;

/// All threads share one, so no output may depend on the order of two [`Name`]s.
#[derive(Debug)]
pub struct Names(Interner<Box<str>>);

impl Names {
    /// `_`, which declares nothing.
    pub const DISCARD: Name = Name::new(0);
    pub const SELF: Name = Name::new(1);

    #[inline]
    pub fn intern(&self, spelling: &str) -> Name {
        self.find(spelling).unwrap_or_else(|| self.add(spelling))
    }

    /// An accent may be saved as part of its letter or after it, and nobody can see which.
    #[cold]
    fn add(&self, spelling: &str) -> Name {
        let composed = if spelling.is_ascii() { spelling.into() } else { spelling.nfc().collect() };
        Name::new(self.0.add(composed, ()))
    }

    #[inline]
    pub fn find(&self, spelling: &str) -> Option<Name> {
        self.0.find(spelling).map(Name::new)
    }

    /// How many distinct names there are; every `Name::index` is below this.
    pub fn count(&self) -> usize {
        self.0.count()
    }
}

impl Default for Names {
    fn default() -> Names {
        let names = Names(Interner::default());
        names.intern("_");
        names.intern("self");
        names
    }
}

impl Clone for Names {
    fn clone(&self) -> Names {
        let copy = Names(Interner::default());
        (0..self.count()).for_each(|index| _ = copy.intern(&self[Name::new(index)]));
        copy
    }
}

impl Index<Name> for Names {
    type Output = str;

    #[inline]
    fn index(&self, name: Name) -> &str {
        &self.0.entry(name.index()).0
    }
}
