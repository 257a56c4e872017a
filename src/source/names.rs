//! Interned names: each distinct spelling is stored once and compared as an integer.

use std::hash::BuildHasher;
use std::ops::Index;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::Id;

pub type Name = Id<Names>;

#[derive(Clone, Debug)]
pub struct Names {
    text: String,
    /// Name `n` is `text[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<u32>,
    table: HashTable<Name>,
}

impl Names {
    /// `_`, which declares nothing.
    pub const DISCARD: Name = Name::new(0);
    pub const SELF: Name = Name::new(1);

    #[inline]
    pub fn intern(&mut self, spelling: &str) -> Name {
        self.find(spelling).unwrap_or_else(|| self.add(spelling))
    }

    #[inline]
    pub fn find(&self, spelling: &str) -> Option<Name> {
        self.table.find(FxBuildHasher.hash_one(spelling), |&name| &self[name] == spelling).copied()
    }

    fn add(&mut self, spelling: &str) -> Name {
        let name = Name::new(self.bounds.len() - 1);
        self.text.push_str(spelling);
        self.bounds.push(self.text.len() as u32);
        let rehash = |&name: &Name| FxBuildHasher.hash_one(slice(&self.text, &self.bounds, name));
        self.table.insert_unique(rehash(&name), name, rehash);
        name
    }

    /// Appends a name. For a short one it copies too much and cuts that back, since a copy of fixed length needs no call.
    #[inline]
    pub fn push_to(&self, out: &mut String, name: Name) {
        const SHORT: usize = 16;
        let [start, end] = [name.index(), name.index() + 1].map(|at| self.bounds[at] as usize);
        match self.text.get(start..start + SHORT) {
            Some(more) if end - start <= SHORT => {
                let len = out.len() + end - start;
                out.push_str(more);
                out.truncate(len);
            }
            _ => out.push_str(&self[name]),
        }
    }

    /// How many distinct names there are; every `Name::index` is below this.
    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }
}

#[inline]
fn slice<'a>(text: &'a str, bounds: &[u32], name: Name) -> &'a str {
    &text[bounds[name.index()] as usize..bounds[name.index() + 1] as usize]
}

impl Default for Names {
    fn default() -> Names {
        let mut names = Names { text: String::new(), bounds: vec![0], table: HashTable::new() };
        names.add("_");
        names.add("self");
        names
    }
}

impl Index<Name> for Names {
    type Output = str;

    #[inline]
    fn index(&self, name: Name) -> &str {
        slice(&self.text, &self.bounds, name)
    }
}
