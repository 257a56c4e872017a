//! Counts and sizes.

use rustc_hash::FxHashSet;

use super::identifiers::occurrences;
use super::{Listing, View};

/// The counts are of the user's files. The bytes are of whole programs, the library included.
#[derive(Default)]
pub struct Stats {
    as_json: bool,
    occurrences: usize,
    names: FxHashSet<String>,
    scopes: usize,
    symbols: usize,
    tree_bytes: usize,
    node_bytes: usize,
    semantic_bytes: usize,
    body_bytes: usize,
}

impl Stats {
    pub fn new(as_json: bool) -> Stats {
        Stats { as_json, ..Stats::default() }
    }
}

impl Listing for Stats {
    fn add(&mut self, view: &View) {
        let checked = &view.analysis.checked;
        let tree = &checked.nodes.tree;
        let all = occurrences(view);
        let distinct: FxHashSet<_> = all.iter().map(|occurrence| occurrence.name).collect();
        self.occurrences += all.len();
        self.names.extend(distinct.into_iter().map(|name| view.analysis.parsed.names[name].to_owned()));
        self.scopes += tree.scopes().filter(|(_, scope)| view.shows(scope.span)).count();
        self.symbols += tree.symbols().filter(|(_, symbol)| view.shows(symbol.span)).count();
        self.tree_bytes += tree.bytes();
        self.node_bytes += checked.nodes.register.bytes();
        self.semantic_bytes += checked.model.symbols.register.bytes();
        self.body_bytes += checked.bodies.bytes();
    }

    fn finish(&mut self) -> String {
        let rows = [
            ("occurrences", self.occurrences),
            ("distinct names", self.names.len()),
            ("scopes", self.scopes),
            ("symbols", self.symbols),
            ("tree bytes", self.tree_bytes),
            ("node register bytes", self.node_bytes),
            ("semantic register bytes", self.semantic_bytes),
            ("body register bytes", self.body_bytes),
        ];
        if self.as_json {
            let object: serde_json::Value =
                rows.iter().map(|&(name, count)| (name.replace(' ', "_"), count)).collect();
            return format!("{object}\n");
        }
        rows.iter().map(|(name, count)| format!("{name:<24}{count:>10}\n")).collect()
    }
}
