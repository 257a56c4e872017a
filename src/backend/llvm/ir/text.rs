//! Appending text. A large program has a million instructions, for which `write!` would be the main cost.

pub trait Spell {
    fn spell(&self, out: &mut String);
}

/// Appends each part to a `String`.
macro_rules! put {
    ($out:expr, $($part:expr),+ $(,)?) => {{
        let out: &mut String = $out;
        $($crate::backend::llvm::ir::Spell::spell(&$part, out);)+
    }};
}
pub(crate) use put;

pub fn spelled(part: impl Spell) -> String {
    let mut text = String::new();
    part.spell(&mut text);
    text
}

/// Appends `items` with commas between them.
pub fn put_list<T>(
    out: &mut String,
    items: impl IntoIterator<Item = T>,
    mut put: impl FnMut(&mut String, T),
) {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push_str(", ");
        }
        put(out, item);
    }
}

/// Any bytes, as they stand between quotes.
pub struct Escaped<'a>(pub &'a [u8]);

impl Spell for Escaped<'_> {
    fn spell(&self, out: &mut String) {
        for &byte in self.0 {
            if matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\') {
                out.push(byte.into());
            } else {
                let digit = |nibble: u8| char::from(b"0123456789ABCDEF"[usize::from(nibble)]);
                out.extend(['\\', digit(byte >> 4), digit(byte & 15)]);
            }
        }
    }
}

impl Spell for str {
    #[inline]
    fn spell(&self, out: &mut String) {
        out.push_str(self);
    }
}

impl Spell for String {
    fn spell(&self, out: &mut String) {
        out.push_str(self);
    }
}

impl<T: Spell + ?Sized> Spell for &T {
    #[inline]
    fn spell(&self, out: &mut String) {
        (**self).spell(out);
    }
}

impl<T: Spell> Spell for Option<T> {
    #[inline]
    fn spell(&self, out: &mut String) {
        if let Some(part) = self {
            part.spell(out);
        }
    }
}

impl<A: Spell, B: Spell> Spell for (A, B) {
    #[inline]
    fn spell(&self, out: &mut String) {
        put!(out, self.0, self.1);
    }
}

macro_rules! spell_integers {
    ($($integer:ty),*) => {$(
        impl Spell for $integer {
            #[inline]
            fn spell(&self, out: &mut String) {
                out.push_str(itoa::Buffer::new().format(*self));
            }
        }
    )*};
}
spell_integers!(u32, u64, i64, usize);
