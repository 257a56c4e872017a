//! Arithmetic on ranges of integers. It is exact: a result may lie outside the type of its operands.

use crate::types::IntType;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    /// Wider than any type, yet far from overflowing here.
    pub const ANY: Interval = Interval::new(-(1 << 100), 1 << 100);
    /// No machine has the address space for more elements.
    pub const LENGTH: Interval = Interval::new(0, 1 << 57);

    pub const fn new(low: i128, high: i128) -> Interval {
        Interval { low, high }
    }

    pub const fn point(value: i128) -> Interval {
        Interval::new(value, value)
    }

    pub fn of(ty: IntType) -> Interval {
        Interval::new(ty.min(), ty.max())
    }

    pub fn holds(self, value: i128) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn within(self, outer: Interval) -> bool {
        outer.low <= self.low && self.high <= outer.high
    }

    pub fn constant(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    /// The part inside `outer`. Where there is none, the code is never reached and any answer will do.
    pub fn clamped(self, outer: Interval) -> Interval {
        let part = Interval::new(self.low.max(outer.low), self.high.min(outer.high));
        if part.low <= part.high { part } else { outer }
    }

    pub fn plus(self, other: Interval) -> Interval {
        Interval::new(self.low + other.low, self.high + other.high)
    }

    pub fn negated(self) -> Interval {
        Interval::new(-self.high, -self.low)
    }

    pub fn times(self, other: Interval) -> Interval {
        let narrow = |value: i128| i64::try_from(value).ok().map(i128::from);
        let [Some(a), Some(b), Some(c), Some(d)] = [self.low, self.high, other.low, other.high].map(narrow)
        else {
            return Interval::ANY;
        };
        let corners = [a * c, a * d, b * c, b * d];
        Interval::new(corners.into_iter().fold(a * c, i128::min), corners.into_iter().fold(a * c, i128::max))
    }

    /// Leaves out division by zero.
    pub fn quotient(self, divisor: Interval) -> Interval {
        if divisor.low < 0 {
            return Interval::new(-self.magnitude(), self.magnitude());
        }
        let (least, most) = (divisor.low.max(1), divisor.high.max(1));
        let low = self.low / if self.low < 0 { least } else { most };
        Interval::new(low, self.high / if self.high < 0 { most } else { least })
    }

    pub fn remainder(self, divisor: Interval) -> Interval {
        let largest = (divisor.magnitude() - 1).max(0);
        Interval::new(self.low.clamp(-largest, 0), self.high.clamp(0, largest))
    }

    pub fn shifted_right(self, count: Interval) -> Interval {
        let (least, most) = (count.low.clamp(0, 63), count.high.clamp(0, 63));
        Interval::new((self.low >> least).min(self.low >> most), (self.high >> least).max(self.high >> most))
    }

    pub fn shifted_left(self, count: Interval) -> Interval {
        self.times(Interval::new(1 << count.low.clamp(0, 63), 1 << count.high.clamp(0, 63)))
    }

    pub fn bit_and(self, other: Interval) -> Interval {
        let limit = [self, other].into_iter().filter(|mask| mask.low >= 0).map(|mask| mask.high).min();
        limit.map_or(Interval::ANY, |limit| Interval::new(0, limit))
    }

    /// Serves `^` too.
    pub fn bit_or(self, other: Interval) -> Interval {
        if self.low < 0 || other.low < 0 {
            return Interval::ANY;
        }
        Interval::new(0, ((self.high | other.high).unsigned_abs() + 1).next_power_of_two() as i128 - 1)
    }

    fn magnitude(self) -> i128 {
        self.low.abs().max(self.high.abs())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Case = (&'static str, fn(Interval, Interval) -> Interval, fn(i128, i128) -> Option<i128>);

    #[test]
    fn every_result_lies_in_the_computed_range() {
        let cases: [Case; 9] = [
            ("-", |a, b| a.plus(b.negated()), i128::checked_sub),
            ("*", Interval::times, i128::checked_mul),
            ("/", Interval::quotient, i128::checked_div),
            ("%", Interval::remainder, i128::checked_rem),
            (">>", Interval::shifted_right, |a, b| (b >= 0).then(|| a >> b)),
            ("<<", Interval::shifted_left, |a, b| (b >= 0).then(|| a << b)),
            ("&", Interval::bit_and, |a, b| Some(a & b)),
            ("|", Interval::bit_or, |a, b| Some(a | b)),
            ("^", Interval::bit_or, |a, b| Some(a ^ b)),
        ];
        let ranges = || (-5..=5).flat_map(|low| (low..=5).map(move |high| Interval::new(low, high)));
        for (name, on_ranges, on_values) in cases {
            for (left, right) in ranges().flat_map(|left| ranges().map(move |right| (left, right))) {
                let range = on_ranges(left, right);
                let pairs =
                    (left.low..=left.high).flat_map(|a| (right.low..=right.high).map(move |b| (a, b)));
                for result in pairs.filter_map(|(a, b)| on_values(a, b)) {
                    assert!(
                        range.holds(result),
                        "{left:?} {name} {right:?} gives {result}, outside {range:?}"
                    );
                }
            }
        }
    }
}
