//! Which definitions go into which translation unit.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::names::Item;
use super::plan::Plan;
use super::units::{Fragments, called_by_destructors};
use crate::mir::Program;

/// In bytes of C++. Smaller units compile sooner after an edit, but each costs a start of the compiler.
const LARGEST_UNIT: usize = 64 << 10;
const ENTRY_FILE: &str = "crow.entry.cpp";

#[derive(Default)]
pub struct Unit {
    pub file: String,
    pub items: Vec<Item>,
    /// Whether it has all that is called from outside.
    pub has_entries: bool,
}

/// For an optimising compiler: a unit for each of the user's modules, with copies of the library's functions.
pub fn by_module(program: &Program, plan: &Plan, fragments: &Fragments) -> Vec<Unit> {
    let droppers = called_by_destructors(program);
    let is_copied = |item| {
        matches!(item, Item::Function(id) if program[program[id].module].built_in)
            && !droppers.contains(&item)
    };
    let mut units = Vec::new();
    let mut rest = Unit { file: ENTRY_FILE.to_owned(), has_entries: true, ..Unit::default() };
    for ((module, about), contents) in program.modules.iter().zip(&plan.names.contents) {
        let items = contents.definitions().filter(|&item| !is_copied(item));
        if about.built_in {
            rest.items.extend(items);
        } else {
            let file = file_name(&program[plan.names.modules[module.index()]], None);
            units.push(Unit { file, items: items.collect(), has_entries: false });
        }
    }
    units.push(rest);
    for unit in &mut units {
        let mut seen = FxHashSet::default();
        let mut adopts = |item| is_copied(item) && seen.insert(item);
        if unit.has_entries {
            unit.items.extend(fragments.entries.needs.iter().copied().filter(|&item| adopts(item)));
        }
        adopt(&mut unit.items, fragments, adopts);
    }
    copy_small_exports(program, fragments, &mut units);
    units
}

/// Lets the last unit inline each short export that calls nothing, so that a host pays for one call and not two.
fn copy_small_exports(program: &Program, fragments: &Fragments, units: &mut [Unit]) {
    const MOST_NODES: usize = 64;
    let Some((entries, modules)) = units.split_last_mut() else { return };
    // Both copies are `static`, so no third unit may call one.
    let mut excluded = fragments.shared_between(program, modules);
    excluded.extend(entries.items.iter().copied());
    let is_small = |item: &Item| {
        let is_leaf =
            fragments.of(*item).is_some_and(|it| !it.needs.iter().any(|it| matches!(it, Item::Function(_))));
        is_leaf
            && matches!(*item, Item::Function(id) if program[id].exported && program[id].body.exprs.len() <= MOST_NODES)
    };
    entries
        .items
        .extend(fragments.entries.needs.iter().copied().filter(|it| is_small(it) && !excluded.contains(it)));
}

/// For a quick build: units of about one size, of several small modules or of part of a large one.
///
/// Each instance, and each function that the compiler made, goes with the first other function that needs
/// it. The list of all is then halved until the parts are small. Where it is cut depends only on names, so an edit
/// that makes one part grow moves nothing into or out of another.
pub fn balanced(program: &Program, plan: &Plan, fragments: &Fragments) -> Vec<Unit> {
    let is_root = |item| match item {
        Item::Function(id) => !program[id].generated,
        Item::Global(id) => program[id].symbol.is_some(),
        Item::Type(_) => true,
    };
    let (mut entries, mut placed) = (Vec::<Entry>::new(), FxHashSet::default());
    // What is left for the second round is used only from outside, if at all.
    for roots_only in [true, false] {
        for (contents, &module) in plan.names.contents.iter().zip(&plan.names.modules) {
            let mut seam = Seam::Module;
            for root in contents.definitions() {
                if is_root(root) != roots_only || !placed.insert(root) {
                    continue;
                }
                let mut items = vec![root];
                adopt(&mut items, fragments, |item| !is_root(item) && placed.insert(item));
                for item in items {
                    let end = entries.last().map_or(0, |last| last.end)
                        + fragments.of(item).map_or(0, |it| it.text.len());
                    let name = [&program[module], &program[plan.names.name(item)]];
                    entries.push(Entry {
                        item,
                        seam: std::mem::replace(&mut seam, Seam::Instance),
                        name,
                        end,
                    });
                }
                seam = Seam::Function;
            }
        }
    }
    let mut units = Vec::new();
    halve(&entries, 0, &mut units);
    // A module may start a unit in both rounds, and some file systems ignore case.
    let mut taken = FxHashSet::default();
    for unit in &mut units {
        while !taken.insert(unit.file.to_lowercase()) {
            unit.file.insert(0, '_');
        }
    }
    units.push(Unit { file: ENTRY_FILE.to_owned(), has_entries: true, ..Unit::default() });
    units
}

struct Entry<'p> {
    item: Item,
    /// What starts with it.
    seam: Seam,
    /// The module that it goes with, and its own name.
    name: [&'p str; 2],
    /// The size of all up to and including it.
    end: usize,
}

/// From the worst place for a cut to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Seam {
    Instance,
    Function,
    Module,
}

/// `start` is the size of all that comes before `entries`.
fn halve(entries: &[Entry], start: usize, units: &mut Vec<Unit>) {
    let (Some(first), Some(last)) = (entries.first(), entries.last()) else { return };
    let best = entries[1..].iter().map(|entry| entry.seam).max();
    let Some(best) = best.filter(|_| last.end - start > LARGEST_UNIT) else {
        let file = file_name(first.name[0], (first.seam != Seam::Module).then_some(first.name[1]));
        return units.push(Unit {
            file,
            items: entries.iter().map(|entry| entry.item).collect(),
            has_entries: false,
        });
    };
    let seams: Vec<usize> = (1..entries.len()).filter(|&at| entries[at].seam == best).collect();
    // The very middle would move whenever a function is added.
    let middle = &seams[seams.len() / 3..seams.len() - seams.len() / 3];
    let at = middle.iter().min_by_key(|&&at| FxBuildHasher.hash_one(entries[at].name));
    let (before, after) = entries.split_at(*at.expect("the best seam is there"));
    halve(before, start, units);
    halve(after, before[before.len() - 1].end, units);
}

/// Adds to `items` what they need and `adopts` accepts, and so on.
fn adopt(items: &mut Vec<Item>, fragments: &Fragments, mut adopts: impl FnMut(Item) -> bool) {
    let mut next = 0;
    while let Some(&item) = items.get(next) {
        let needs = fragments.of(item).into_iter().flat_map(|fragment| &fragment.needs);
        items.extend(needs.copied().filter(|&needed| adopts(needed)));
        next += 1;
    }
}

/// With `.crow` in it, it cannot be the name of a file of the user's.
fn file_name(module: &str, function: Option<&str>) -> String {
    /// A file's name may have 255 bytes.
    const LONGEST_WORD: usize = 40;
    match function {
        Some(name) => format!("{module}.{}.crow.cpp", &name[..name.floor_char_boundary(LONGEST_WORD)]),
        None => format!("{module}.crow.cpp"),
    }
}
