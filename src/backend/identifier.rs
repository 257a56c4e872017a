//! Turns any text into an identifier, and keeps the identifiers of one scope distinct.

use std::borrow::Cow;
use std::ops::Index;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::{Few, Name, Names};

/// The keywords up to C++26, what compilers and build tools define as macros, and what generated code uses unqualified.
static RESERVED: Words = Words::new(
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t \
    char32_t class compl concept const consteval constexpr constinit const_cast continue contract_assert co_await \
    co_return co_yield decltype default delete do double dynamic_cast else enum explicit export extern false float \
    for friend goto if import inline int long module mutable namespace new noexcept not not_eq nullptr operator or \
    or_eq private protected public register reinterpret_cast requires return short signed sizeof static \
    static_assert static_cast struct switch template this thread_local throw true try typedef typeid typename \
    typeof typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq \
    linux unix i386 mips sun NDEBUG AT LEN TAKE crow i8 i16 i64 isize u8 u16 u32 u64 usize f32 f64",
);

/// Gives the source's own spelling wherever some language allows it.
pub type Legaliser = fn(&str) -> Cow<'_, str>;

/// Words that are parted by white space, and made into a set when they are first needed.
pub struct Words(&'static str, OnceLock<FxHashSet<&'static str>>);

impl Words {
    pub const fn new(text: &'static str) -> Words {
        Words(text, OnceLock::new())
    }

    pub fn contains(&self, word: &str) -> bool {
        self.1.get_or_init(|| self.0.split_ascii_whitespace().collect()).contains(word)
    }
}

pub fn legal_in_cpp(hint: &str) -> Cow<'_, str> {
    let text = portable(hint);
    if matches!(text.as_bytes(), [b'_', b'_' | b'A'..=b'Z', ..]) {
        format!("my_{}", text.trim_start_matches('_')).into()
    } else if RESERVED.contains(&text) {
        format!("{text}_").into()
    } else {
        text
    }
}

/// An identifier in any language, unless it is a keyword. Those that start with `crow_` are left to generated code.
pub fn portable(hint: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(hint);
    if !hint.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !hint.chars().all(is_portable)
    {
        let escape = |c: char| match c {
            _ if is_portable(c) => c.to_string(),
            _ if c.is_ascii() => "_".to_owned(),
            _ => format!("u{:04X}", u32::from(c)),
        };
        text = hint.chars().map(escape).collect();
    }
    let is_number = matches!(text.as_bytes(), [] | [b'0'..=b'9', ..]);
    if is_number || text.starts_with("crow_") || text.starts_with("CROW_") {
        format!("my_{text}").into()
    } else {
        text
    }
}

/// Letters and digits, with `_` and two hexadecimal digits for any other byte, so that no two texts give the same.
pub fn mangle(text: &str) -> String {
    let mut mangled = String::with_capacity(text.len());
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() {
            mangled.push(byte.into())
        } else {
            mangled += &format!("_{byte:02x}")
        }
    }
    mangled
}

/// Letters that every compiler takes, whatever its version of Unicode, and that no normal form changes.
fn is_portable(c: char) -> bool {
    matches!(c, 'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | 'À'..='Ö' | 'Ø'..='ö' | 'ø'..='ž' | 'Α'..='Ρ' | 'Σ'..='ώ'
        | 'Ѐ'..='џ' | 'ぁ'..='ゖ' | 'ァ'..='ヺ' | '一'..='龥' | '가'..='힣')
}

/// What one thread knows of the program's names, and of those made from them.
pub struct Identifiers<'n> {
    names: &'n Names,
    legalise: Legaliser,
    states: FxHashMap<Name, State>,
    scope: u32,
    spare_text: String,
}

#[derive(Clone, Copy, Default)]
struct State {
    legal: Option<Name>,
    /// The last scope in which it was claimed.
    claimed_in: u32,
    /// The last scope in which a number was put after it, and that number.
    numbered: (u32, u32),
    /// No scope may claim it for now.
    is_barred: bool,
    /// A local or member in view has this name, so an item of the same name needs its namespace.
    hides: bool,
}

impl<'n> Identifiers<'n> {
    pub fn new(names: &'n Names, legalise: Legaliser) -> Self {
        Identifiers { names, legalise, states: FxHashMap::default(), scope: 0, spare_text: String::new() }
    }

    pub fn intern(&self, text: &str) -> Name {
        self.names.intern(text)
    }

    fn state(&mut self, name: Name) -> &mut State {
        self.states.entry(name).or_default()
    }

    pub fn legal(&mut self, hint: Name) -> Name {
        let (names, legalise) = (self.names, self.legalise);
        *self.state(hint).legal.get_or_insert_with(|| match legalise(&names[hint]) {
            Cow::Borrowed(_) => hint,
            Cow::Owned(text) => names.intern(&text),
        })
    }

    #[inline]
    pub fn push_to(&self, out: &mut String, name: Name) {
        out.push_str(&self.names[name]);
    }

    /// Starts a scope in which nothing is claimed.
    pub fn begin_scope(&mut self) {
        self.scope += 1;
    }

    /// Tells whether `name` was free.
    pub fn claim(&mut self, name: Name) -> bool {
        let state = self.states.entry(name).or_default();
        std::mem::replace(&mut state.claimed_in, self.scope) != self.scope && !state.is_barred
    }

    /// Reserves `texts` in all the scopes that `work` begins, however many those are.
    pub fn without<'t>(&mut self, texts: impl IntoIterator<Item = &'t String>, work: impl FnOnce(&mut Self)) {
        let names: Vec<Name> = texts.into_iter().map(|text| self.intern(text)).collect();
        names.iter().for_each(|&name| self.state(name).is_barred = true);
        work(self);
        names.iter().for_each(|&name| self.state(name).is_barred = false);
    }

    pub fn is_claimed(&self, name: Name) -> bool {
        self.states.get(&name).is_some_and(|state| state.claimed_in == self.scope)
    }

    /// Claims the next free one of `base_2`, `base_3` and so on.
    pub fn claim_numbered(&mut self, base: Name) -> Name {
        loop {
            let numbered = &mut self.states.entry(base).or_default().numbered;
            *numbered = (self.scope, if numbered.0 == self.scope { numbered.1 + 1 } else { 2 });
            let (number, stem) = (numbered.1, &self.names[base]);
            let joint = if stem.ends_with('_') { "" } else { "_" };
            let mut text = std::mem::take(&mut self.spare_text);
            text.clear();
            text.extend([stem, joint, itoa::Buffer::new().format(number)]);
            let name = self.intern(&text);
            self.spare_text = text;
            if !self.hides(name) && self.claim(name) {
                return name;
            }
        }
    }

    /// Distinct identifiers for one scope. Of equal hints the first keeps its spelling.
    pub fn distinct(&mut self, hints: &[Name], reserved: &[Name]) -> Vec<Name> {
        self.begin_scope();
        for &name in reserved {
            self.claim(name);
        }
        let kept: Few<bool> =
            hints.iter().map(|&hint| self.legal(hint) == hint && self.claim(hint)).collect();
        let settle = |(&hint, kept)| {
            let name = self.legal(hint);
            if kept || self.claim(name) { name } else { self.claim_numbered(name) }
        };
        hints.iter().zip(kept).map(settle).collect()
    }

    /// As `distinct`, for names that are not the program's.
    pub fn distinct_texts(&mut self, hints: &[&str], reserved: &[&str]) -> Vec<String> {
        let [hints, reserved] =
            [hints, reserved].map(|texts| Few::from_iter(texts.iter().map(|text| self.intern(text))));
        self.distinct(&hints, &reserved).into_iter().map(|name| self[name].to_owned()).collect()
    }

    #[inline]
    pub fn hides(&self, name: Name) -> bool {
        self.states.get(&name).is_some_and(|state| state.hides)
    }

    pub fn set_hides(&mut self, name: Name, hides: bool) {
        self.state(name).hides = hides;
    }
}

impl Index<Name> for Identifiers<'_> {
    type Output = str;

    #[inline]
    fn index(&self, name: Name) -> &str {
        &self.names[name]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clash_renames_and_never_onto_another_name() {
        let names = Names::default();
        let mut identifiers = Identifiers::new(&names, legal_in_cpp);
        let hints = ["class", "class_", "class_2", "errno", "τ", "my-file", "__x", "my_x", "2d", "x", "x"];
        let hints = hints.map(|hint| identifiers.intern(hint));
        let names = identifiers.distinct(&hints, &[]);
        let names: Vec<&str> = names.iter().map(|&name| &identifiers[name]).collect();
        let wanted =
            ["class_3", "class_", "class_2", "errno", "τ", "my_file", "my_x_2", "my_x", "my_2d", "x", "x_2"];
        assert_eq!(names, wanted);
    }

    #[test]
    fn a_barred_name_is_kept_from_every_scope_and_then_freed() {
        let names = Names::default();
        let mut identifiers = Identifiers::new(&names, legal_in_cpp);
        identifiers.without(&["a".to_owned(), "a_2".to_owned()], |identifiers| {
            for _ in 0..2 {
                assert_eq!(identifiers.distinct_texts(&["a", "b"], &[]), ["a_3", "b"]);
            }
        });
        assert_eq!(identifiers.distinct_texts(&["a"], &[]), ["a"]);
    }
}
