//! The positions of many items, filed by a small number, in two flat tables.

#[derive(Default)]
pub struct Groups {
    /// Where each group starts in `members`, and then where the last ends.
    starts: Vec<u32>,
    members: Vec<u32>,
}

impl Groups {
    /// `keys` has the group of each item, if it is in any of the `count`.
    pub fn new(count: usize, keys: impl Iterator<Item = Option<usize>> + Clone) -> Groups {
        let mut groups = Groups::default();
        groups.fill(count, keys);
        groups
    }

    /// As `new`, in the room that is there. It is a counting sort.
    pub fn fill(&mut self, count: usize, keys: impl Iterator<Item = Option<usize>> + Clone) {
        self.starts.clear();
        self.starts.resize(count + 2, 0);
        keys.clone().flatten().for_each(|key| self.starts[key + 2] += 1);
        let total = self.starts.iter_mut().fold(0, |before, start| {
            *start += before;
            *start
        });
        self.members.resize(total as usize, 0);
        // Each start is one place too far on. It serves as a cursor, and ends as the start of the next group.
        for (item, key) in (0..).zip(keys) {
            let Some(key) = key else { continue };
            self.members[self.starts[key + 1] as usize] = item;
            self.starts[key + 1] += 1;
        }
    }

    /// In ascending order.
    pub fn of(&self, key: usize) -> &[u32] {
        &self.members[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_item_is_in_its_group_in_order() {
        let groups = super::Groups::new(4, [Some(3), None, Some(0), Some(3), Some(1)].into_iter());
        assert_eq!([0, 1, 2, 3].map(|key| groups.of(key)), [&[2][..], &[4], &[], &[0, 3]]);
    }
}
