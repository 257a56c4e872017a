//! A shortcut for the short names and numbers that a file keeps repeating.

const SLOTS: usize = 512;

/// Remembers a value for spellings of up to eight bytes, which it compares as one integer. A newer spelling may push
/// an older one out.
pub struct Memo<T>(Box<[(u64, Option<T>); SLOTS]>);

impl<T: Copy> Memo<T> {
    /// The value for the first `len` bytes of `text`, made by `make` unless it is remembered.
    #[inline(always)]
    pub fn get(&mut self, text: &[u8], len: usize, make: impl FnOnce() -> T) -> T {
        let Some(&bytes) = text.first_chunk().filter(|_| (1..=8).contains(&len)) else { return make() };
        let key = u64::from_le_bytes(bytes) << (64 - 8 * len);
        let hash = key.swap_bytes().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SLOTS.ilog2());
        match &mut self.0[hash as usize] {
            (known, Some(value)) if *known == key => *value,
            slot => {
                let value = make();
                *slot = (key, Some(value));
                value
            }
        }
    }
}

impl<T: Copy> Default for Memo<T> {
    fn default() -> Self {
        Memo(Box::new([(0, None); SLOTS]))
    }
}
