//! The manifests through which one Crow library depends on another.

use std::fs;
use std::path::{self, Path, PathBuf};

use super::{Context, Dependencies, Disk, Error, Result};
use crate::backend::interface::{self, Interface};
use crate::mir::Program;
use crate::mir::libraries::{Library, read_manifest, write_manifest};

pub const MANIFEST_EXTENSION: &str = "crowlib";

/// The libraries that a program is linked with.
#[derive(Debug, Default)]
pub struct Linked {
    pub libraries: Vec<Library>,
    /// Where their modules are.
    pub import_dirs: Vec<PathBuf>,
}

impl Linked {
    /// Adds a library, whose bindings are in the Rust module `rust_path`, and those that it depends on. One that
    /// depends on `own`, which is being built, is left out.
    pub fn add(&mut self, manifest: &Path, rust_path: &str, own: &str, disk: &Disk) -> Result<()> {
        let text = fs::read_to_string(manifest).or_cannot("read", manifest)?;
        let stale = || Error::cannot("use", manifest, "this version of crowc has not written it");
        let libraries = read_manifest(&text).ok_or_else(stale)?;
        if libraries.iter().any(|library| library.name == own) {
            return Ok(());
        }
        disk.record(Dependencies { read: vec![manifest.to_owned()], probed: Vec::new() });
        let first = libraries[0].name.clone();
        // An installed library may have its sources beside its manifest.
        self.import_dirs.extend(manifest.parent().map(Path::to_owned));
        for mut library in libraries {
            library.rust_path = match library.name == first {
                true => rust_path.to_owned(),
                false => format!("{rust_path}::{}", interface::reexport_name(&first, &library.name)),
            };
            self.import_dirs.extend_from_slice(&library.import_dirs);
            if !self.libraries.iter().any(|known| known.name == library.name) {
                self.libraries.push(library);
            }
        }
        Ok(())
    }

    /// The program's `own` folders for imports, and then those of the libraries.
    pub fn import_dirs_after(&self, own: &[PathBuf]) -> Vec<PathBuf> {
        let mut folders = [own, &self.import_dirs].concat();
        super::keep_first_of_each(&mut folders);
        folders
    }
}

/// `header` is what another library's header is to include.
pub fn manifest_text(
    program: &Program,
    described: &Interface,
    name: &str,
    header: &str,
    import_dirs: &[PathBuf],
) -> String {
    let mut library = interface::manifest(program, described, name);
    let roots = program.modules.iter().filter(|(_, module)| module.is_root);
    let beside_roots = roots.filter_map(|(_, module)| program.sources[module.file].path.parent());
    let absolute =
        |path: &Path| path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    library.import_dirs =
        beside_roots.chain(import_dirs.iter().map(PathBuf::as_path)).map(absolute).collect();
    super::keep_first_of_each(&mut library.import_dirs);
    library.modules.iter_mut().for_each(|(_, path)| *path = absolute(path));
    header.clone_into(&mut library.header);
    write_manifest([&library].into_iter().chain(&program.sharing.libraries))
}
