//! Which memory a place expression names, closely enough to tell when two cannot overlap.

use super::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Root {
    Local(LocalId),
    Global(GlobalId),
    /// Behind a pointer, so it may be anything whose address was taken.
    Pointer,
    /// A value that lives only as long as its statement.
    Temporary,
}

impl Root {
    /// A number for each of so many `locals`, and the next for all globals together.
    #[inline]
    pub fn owner(self, locals: usize) -> Option<usize> {
        match self {
            Root::Local(local) => Some(local.index()),
            Root::Global(_) => Some(locals),
            Root::Pointer | Root::Temporary => None,
        }
    }
}

/// The fields and payloads that lead from a root to a part of it.
///
/// A path stops at the first list or box. A change to anything behind one may move all of it to new storage, so
/// its parts cannot be told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Path(u64);

/// From the top down, a path has up to four steps of this many bits, each one more than its index. The lowest bit
/// says that it is exact. One word is copied and compared much faster than an array with a flag.
const STEP_BITS: u32 = 15;
const MOST_STEPS: u32 = 4;
const EXACT: u64 = 1;

impl Path {
    pub const WHOLE: Path = Path(EXACT);

    /// The place is all of what the steps lead to, not something inside it.
    pub fn is_exact(self) -> bool {
        self.0 & EXACT != 0
    }

    fn len(self) -> u32 {
        (u64::BITS - (self.0 & !EXACT).trailing_zeros()).div_ceil(STEP_BITS)
    }

    pub fn part(self, index: u32) -> Path {
        let (step, len) = (u64::from(index) + 1, self.len());
        match self.is_exact() && len < MOST_STEPS && step >> STEP_BITS == 0 {
            true => Path(self.0 | step << (u64::BITS - (len + 1) * STEP_BITS)),
            false => self.inside(),
        }
    }

    pub fn inside(self) -> Path {
        Path(self.0 & !EXACT)
    }

    /// The field or variant that it begins with.
    pub fn first_step(self) -> Option<u32> {
        ((self.0 >> (u64::BITS - STEP_BITS)) as u32).checked_sub(1)
    }

    pub fn is_one_step(self) -> bool {
        self.is_exact() && self.len() == 1
    }

    pub fn overlaps(self, other: Path) -> bool {
        self == other || self.leads_into(other) || other.leads_into(self)
    }

    /// Whether it may overlap a path that sorts from `first` to `last`.
    pub fn may_overlap_any(self, first: Path, last: Path) -> bool {
        let [step, first, last] = [self, first, last].map(|path| path.0 >> (u64::BITS - STEP_BITS));
        step == 0 || first == 0 || (first..=last).contains(&step)
    }

    /// Whether a store to this replaces all of `other`.
    pub fn covers(self, other: Path) -> bool {
        self.is_exact() && self.leads_into(other)
    }

    fn leads_into(self, other: Path) -> bool {
        (self.0 ^ other.0).leading_zeros() >= self.len() * STEP_BITS
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub root: Root,
    pub path: Path,
}

impl Place {
    pub fn whole(root: Root) -> Place {
        Place { root, path: Path::WHOLE }
    }

    /// Where a node other than a local leads, given where its base does.
    #[inline]
    pub fn of(kind: ExprKind, base: impl FnOnce(ExprId) -> Place) -> Place {
        let Some(Place { root, path }) = kind.base().map(base) else {
            return Place::whole(match kind {
                ExprKind::Global(global) => Root::Global(global),
                ExprKind::Deref { .. } => Root::Pointer,
                _ => Root::Temporary,
            });
        };
        let path = match kind {
            ExprKind::Field { index, .. } | ExprKind::Payload { variant: index, .. } => path.part(index),
            ExprKind::Unique(_) => path,
            _ => path.inside(),
        };
        Place { root, path }
    }

    #[inline]
    pub fn overlaps(self, other: Place) -> bool {
        self.root == other.root && self.path.overlaps(other.path)
    }
}

impl ExprKind {
    /// The place that this one is a part of.
    #[inline]
    pub fn base(self) -> Option<ExprId> {
        use ExprKind::*;
        match self {
            Field { base, .. } | Index { base, .. } | Payload { base, .. } | Unbox(base) | Unique(base) => {
                Some(base)
            }
            _ => None,
        }
    }
}

impl Body {
    /// Where a place expression leads, given the place that each local names.
    pub fn place(&self, expr: ExprId, home: &impl Fn(LocalId) -> Place) -> Place {
        match self[expr].kind {
            ExprKind::Local(local) => home(local),
            kind => Place::of(kind, |base| self.place(base, home)),
        }
    }

    /// A place, then each that it is a part of, down to its root.
    pub fn spine(&self, place: ExprId) -> impl Iterator<Item = ExprId> {
        std::iter::successors(Some(place), |&part| self[part].kind.base())
    }

    /// The local that a place names, before any alias is followed.
    pub fn named_local(&self, place: ExprId) -> Option<LocalId> {
        match self[self.spine(place).last()?].kind {
            ExprKind::Local(local) => Some(local),
            _ => None,
        }
    }

    /// The `Unique` nodes on the way to a place, outermost first.
    pub fn unsharings(&self, place: ExprId) -> impl Iterator<Item = ExprId> {
        self.spine(place).filter(|&part| matches!(self[part].kind, ExprKind::Unique(_)))
    }

    /// Whether it is a variable, or is reached from one through fields alone.
    pub fn is_variable(&self, place: ExprId) -> bool {
        use ExprKind::*;
        self.spine(place).all(|part| matches!(self[part].kind, Local(_) | Global(_) | Field { .. }))
    }

    /// The place that a `Copy` or `Move` takes, or else the node itself.
    pub fn source(&self, expr: ExprId) -> ExprId {
        if let ExprKind::Copy(place) | ExprKind::Move(place) = self[expr].kind { place } else { expr }
    }

    /// The place without the `Unique` around it.
    pub fn bare(&self, place: ExprId) -> ExprId {
        match self[place].kind {
            ExprKind::Unique(inner) => self.bare(inner),
            _ => place,
        }
    }

    /// Whether two expressions name one place or compute one number, without a call that could tell them apart.
    pub fn same(&self, left: ExprId, right: ExprId) -> bool {
        use ExprKind::*;
        let (left, right) = (self[self.bare(left)], self[self.bare(right)]);
        let wraps = |check| check == Check::Wrapping;
        left.ty == right.ty
            && match (left.kind, right.kind) {
                (Local(a), Local(b)) => a == b,
                (Global(a), Global(b)) => a == b,
                (Int(a), Int(b)) => a == b,
                (Str(a), Str(b)) => a == b,
                (Zero, Zero) => true,
                (Field { base: a, index: i }, Field { base: b, index: j })
                | (Payload { base: a, variant: i }, Payload { base: b, variant: j }) => {
                    i == j && self.same(a, b)
                }
                (Index { base: a, index: i, .. }, Index { base: b, index: j, .. }) => {
                    self.same(a, b) && self.same(i, j)
                }
                (Unbox(a), Unbox(b)) | (Copy(a), Copy(b)) => self.same(a, b),
                (Convert(a, first), Convert(b, second)) => wraps(first) == wraps(second) && self.same(a, b),
                (
                    Binary { op, check, left: a, right: i },
                    Binary { op: other, check: also, left: b, right: j },
                ) => op == other && wraps(check) == wraps(also) && self.same(a, b) && self.same(i, j),
                (Storage(StorageOp::Len, a), Storage(StorageOp::Len, b)) => self.same(self[a][0], self[b][0]),
                _ => false,
            }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_overlap_when_one_leads_into_the_other() {
        let (first, second) = (Path::WHOLE.part(0), Path::WHOLE.part(1));
        assert!(first.overlaps(Path::WHOLE) && first.overlaps(first.part(3)));
        assert!(!first.overlaps(second) && !first.part(1).overlaps(second.part(1)));
        assert!(first.inside().part(0).overlaps(first.inside().part(1)));
    }

    #[test]
    fn a_path_that_overlaps_one_in_a_range_is_not_ruled_out() {
        let fields = (0..3).map(|index| Path::WHOLE.part(index));
        let paths = fields.flat_map(|field| [field, field.inside(), field.part(1)]).chain([Path::WHOLE]);
        let paths = Vec::from_iter(std::collections::BTreeSet::from_iter(paths));
        for (path, range) in paths.iter().flat_map(|path| paths.windows(2).map(move |range| (path, range))) {
            let overlaps = range.iter().any(|&other| path.overlaps(other));
            assert!(!overlaps || path.may_overlap_any(range[0], range[1]), "{path:?} {range:?}");
        }
        assert!(!Path::WHOLE.part(2).may_overlap_any(Path::WHOLE.part(0), Path::WHOLE.part(1)));
    }

    #[test]
    fn only_an_exact_path_covers_another() {
        let field = Path::WHOLE.part(0);
        assert!(field.covers(field) && field.covers(field.part(1)) && field.covers(field.inside()));
        assert!(!field.covers(Path::WHOLE) && !field.inside().covers(field.inside()));
        let deep = field.part(0).part(0).part(0);
        assert!(!deep.part(0).covers(deep.part(1)) && !Path::WHOLE.part(70_000).is_exact());
    }
}
