//! What follows the colon in a hole of a format. Every stage keeps it, each with its own `N` for a count that is given
//! by a name.

use std::fmt::{self, Display};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FormatSpec<N> {
    pub fill: Option<char>,
    pub align: Option<Align>,
    pub plus: bool,
    pub zero: bool,
    pub width: Option<Count<N>>,
    pub decimals: Option<Count<N>>,
    pub base: Option<Base>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count<N> {
    Fixed(u16),
    /// After the checker, it is a `u16`.
    Named(N),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Centre,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Binary,
    Octal,
    LowerHex,
    UpperHex,
}

impl<N> Default for FormatSpec<N> {
    fn default() -> Self {
        let (fill, align, plus, zero, width, decimals, base) = Default::default();
        FormatSpec { fill, align, plus, zero, width, decimals, base }
    }
}

impl<N> FormatSpec<N> {
    /// The counts that are given by a name, the width first.
    pub fn named(self) -> impl Iterator<Item = N> {
        [self.width, self.decimals].into_iter().filter_map(|count| match count? {
            Count::Named(name) => Some(name),
            Count::Fixed(_) => None,
        })
    }

    /// Converts those counts, in the same order.
    pub fn map<M>(self, mut convert: impl FnMut(N) -> M) -> FormatSpec<M> {
        let FormatSpec { fill, align, plus, zero, width, decimals, base } = self;
        let [width, decimals] = [width, decimals].map(|count| match count? {
            Count::Named(name) => Some(Count::Named(convert(name))),
            Count::Fixed(count) => Some(Count::Fixed(count)),
        });
        FormatSpec { fill, align, plus, zero, width, decimals, base }
    }
}

impl<N: Display> Display for Count<N> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Count::Fixed(count) => write!(out, "{count}"),
            Count::Named(name) => write!(out, "{{{name}}}"),
        }
    }
}

/// As it is written in Crow.
impl<N: Display> Display for FormatSpec<N> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let align = self.align.map(|align| match align {
            Align::Left => '<',
            Align::Centre => '^',
            Align::Right => '>',
        });
        let marks = [self.fill, align, self.plus.then_some('+'), self.zero.then_some('0')];
        marks.iter().flatten().try_for_each(|mark| mark.fmt(out))?;
        self.width.iter().try_for_each(|width| width.fmt(out))?;
        self.decimals.iter().try_for_each(|decimals| write!(out, ".{decimals}"))?;
        out.write_str(match self.base {
            Some(Base::Binary) => "b",
            Some(Base::Octal) => "o",
            Some(Base::LowerHex) => "x",
            Some(Base::UpperHex) => "X",
            None => "",
        })
    }
}
