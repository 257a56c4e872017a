//! Numbers that count through a whole module. Each part of it counts from zero, and is relocated when they are joined.

use std::fmt;

use super::{Spell, put, spelled};

/// Stands on both sides of a relative number. Any other text has it escaped.
const MARK: &str = "\x01";

#[derive(Clone, Copy, Debug)]
pub enum Counter {
    /// Bytes of notes.
    Note,
    Constant,
    Metadata,
}

#[derive(Clone, Copy, Debug)]
pub struct Relative(pub Counter, pub u32);

/// Where a part starts, by counter.
#[derive(Clone, Copy)]
pub struct Bases(pub [u32; 3]);

impl Bases {
    pub fn relocate(self, text: &str) -> String {
        let (mut out, mut pieces) = (String::with_capacity(text.len()), text.split(MARK));
        while let Some(plain) = pieces.next() {
            let absolute = pieces.next().map(|marked| {
                let (counter, number) = marked.split_at(1);
                let [counter, number] =
                    [counter, number].map(|it| it.parse::<u32>().expect("it is a number"));
                self.0[counter as usize] + number
            });
            put!(&mut out, plain, absolute);
        }
        out
    }
}

impl Spell for Relative {
    fn spell(&self, out: &mut String) {
        put!(out, MARK, self.0 as u32, self.1, MARK);
    }
}

impl fmt::Display for Relative {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&spelled(self))
    }
}
