//! A fixed set of translation units for generated files that come and go, since CMake must know its sources before
//! crowc runs. Each unit includes at most one body, and keeps it for as long as it exists.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Job;
use super::includes::{Include, includes};
use super::inputs::{Digest, digest};

const PARTS: &str = "parts";

impl Job {
    /// How many units to ask for, with room to grow.
    pub fn units_wanted(&self) -> usize {
        let bodies = self.bodies().count();
        (bodies + bodies / 4 + 1).next_multiple_of(4)
    }

    /// The path and text of each generated file and of `count` units, which must be enough for the bodies.
    ///
    /// A build tool expects only the units to change while it runs. So each has a digest of all that it includes, and
    /// of the flags and libraries, which a new object causes to be linked. The tool does not notice a header that takes
    /// the place of another, so the paths of the `headers` count too.
    pub fn into_units(self, folder: &Path, count: usize, headers: &[&PathBuf]) -> Vec<(PathBuf, String)> {
        let paths: Vec<PathBuf> =
            (1..=count).map(|number| folder.join(format!("unit{number}.cpp"))).collect();
        let directive = |name: &str| format!("#include \"{PARTS}/{name}\"\n");
        let mut unplaced: FxHashMap<String, &str> =
            self.bodies().map(|(name, _)| (directive(name), &**name)).collect();
        let keep = |path| unplaced.remove(fs::read_to_string(path).ok()?.split_once('\n')?.1);
        let kept: Vec<Option<&str>> = paths.iter().map(keep).collect();
        let mut new: Vec<&str> = unplaced.into_values().collect();
        new.sort_unstable();

        let graph = IncludeGraph::new(&self.generated);
        let text = |body: Option<&str>| match body.or_else(|| new.pop()) {
            Some(name) => {
                format!(
                    "// {:032x}\n{}",
                    digest((graph.digest(name), &self.libraries, &self.flags, &self.link_flags, headers)),
                    directive(name)
                )
            }
            None => "// A spare translation unit.\n".to_owned(),
        };
        let units: Vec<_> = paths.into_iter().zip(kept.into_iter().map(text)).collect();
        self.generated
            .into_iter()
            .map(|(name, text)| (folder.join(PARTS).join(name), text))
            .chain(units)
            .collect()
    }
}

/// The digest of each generated file, and the names that it includes.
struct IncludeGraph<'a>(FxHashMap<&'a Path, (Digest, Vec<&'a Path>)>);

impl<'a> IncludeGraph<'a> {
    fn new(files: &'a [(String, String)]) -> IncludeGraph<'a> {
        let quoted = |include| if let Include::Quoted(name) = include { Some(name) } else { None };
        let node = |text: &'a str| {
            (digest(text), includes(text.as_bytes()).into_iter().filter_map(quoted).collect())
        };
        IncludeGraph(files.iter().map(|(name, text)| (Path::new(name), node(text))).collect())
    }

    fn digest(&self, name: &str) -> Digest {
        let (mut waiting, mut seen, mut digests) = (vec![Path::new(name)], FxHashSet::default(), Vec::new());
        while let Some(name) = waiting.pop() {
            if let Some((own, included)) = self.0.get(name).filter(|_| seen.insert(name)) {
                digests.push(own);
                waiting.extend(included);
            }
        }
        digest(digests)
    }
}
