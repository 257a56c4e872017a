//! Shows what formatting would change.

use similar::algorithms::{Capture, DiffHook, Replace};
use similar::udiff::UnifiedHunkHeader;
use similar::{DiffOp, group_diff_ops};

const CONTEXT_LINES: usize = 3;

/// The lines of a text and of its formatted form, and how the first become the second.
pub struct Paired<'a> {
    pub old: Vec<&'a str>,
    pub new: Vec<&'a str>,
    pub ops: Vec<DiffOp>,
}

impl<'a> Paired<'a> {
    pub fn new(old: &'a str, new: &'a str) -> Self {
        let [old, new] = [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
        Paired { ops: pair_lines(&old, &new), old, new }
    }
}

/// A unified diff from the text of the file `name` to its formatted text.
pub fn diff(name: &str, old: &str, new: &str) -> String {
    let Paired { old, new, ops } = Paired::new(old, new);
    let mut out = format!("--- {name}\n+++ {name}\n");
    for hunk in group_diff_ops(ops, CONTEXT_LINES) {
        out += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
        for change in hunk.iter().flat_map(|op| op.iter_changes(&old, &new)) {
            let line = change.value();
            let ending = if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
            out.extend([&change.tag().to_string(), line, ending]);
        }
    }
    out
}

/// Formatting only changes lines and drops blank ones, so one pass pairs them. A search would take quadratic time.
fn pair_lines(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let (mut ops, mut next) = (Replace::new(Capture::new()), 0);
    for (at, line) in old.iter().enumerate() {
        let formatted = new.get(next).filter(|other| line.trim().is_empty() == other.trim().is_empty());
        let Ok(()) = match formatted {
            Some(other) if other == line => ops.equal(at, next, 1),
            Some(_) => ops.delete(at, 1, next).and(ops.insert(at + 1, next, 1)),
            None => ops.delete(at, 1, next),
        };
        next += usize::from(formatted.is_some());
    }
    if next < new.len() {
        let Ok(()) = ops.insert(old.len(), next, new.len() - next);
    }
    let Ok(()) = ops.finish();
    ops.into_inner().into_ops()
}

#[cfg(test)]
mod tests {
    #[test]
    fn lines_stay_paired_past_dropped_ones() {
        let old = "\nlet a=1\n\n\nlet b = 2\nlet c = 3";
        let wanted = "--- f\n+++ f\n@@ -1,6 +1,4 @@\n-\n-let a=1\n+let a = 1\n \n-\n let b = 2\n\
            -let c = 3\n\\ No newline at end of file\n+let c = 3\n";
        assert_eq!(super::diff("f", old, &crate::format::format(old).unwrap()), wanted);
    }
}
