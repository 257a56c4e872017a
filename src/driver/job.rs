//! What the C++ compiler is to be given.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::inputs::keep_first_of_each;
use super::{Disk, Result, files_read};
use crate::backend::cpp;
use crate::mir::Program;

/// In bytes of Crow. Below this, starting the compiler several times costs more than it can save.
const WORTH_SPLITTING: usize = 32 << 10;

#[derive(Debug, Default, Hash)]
pub struct Job {
    /// The name and text of each generated file. Those that end in `.cpp` are compiled, and can include the rest.
    pub generated: Vec<(String, String)>,
    /// From the LLVM back end.
    #[cfg(feature = "cli")]
    pub ir: Option<super::Ir>,
    #[cfg(feature = "cli")]
    pub target: Option<super::Target>,
    /// The user's own C and C++ files.
    pub sources: Vec<PathBuf>,
    /// Where the headers named by `extern("C++", …)` are.
    pub header_dirs: Vec<PathBuf>,
    /// The user's own objects and archives.
    pub archives: Vec<PathBuf>,
    /// From `[[link]]`.
    pub libraries: Vec<String>,
    /// From the settings and the packages.
    pub flags: Vec<OsString>,
    /// From the packages. They follow the objects.
    pub link_flags: Vec<String>,
}

impl Job {
    /// A small program stays in one file. A large one gets several, to be compiled in parallel and cached.
    pub fn from_cpp(program: &Program, options: &cpp::Options, import_dirs: &[PathBuf]) -> Job {
        let written = program.sources.iter().filter(|(_, file)| !file.built_in);
        let size: usize = written.map(|(_, file)| file.text.len()).sum();
        let modules = program.modules.iter().filter(|(_, module)| !module.built_in).count();
        // A use of a header is inlined only in the file that has the header.
        let has_imports = !program.imports.headers.includes.is_empty();
        let generated = match (modules > 1 && !has_imports || options.unoptimised) && size > WORTH_SPLITTING {
            true => cpp::emit_modules(program, options),
            false => cpp::emit_for_build(program, options),
        };
        Job { generated, ..Job::without_code(program, import_dirs) }
    }

    /// The generated files that are compiled.
    pub fn bodies(&self) -> impl Iterator<Item = &(String, String)> {
        self.generated.iter().filter(|(name, _)| name.ends_with(".cpp"))
    }

    /// The headers and libraries that `program` needs, whichever back end spells it out.
    pub fn without_code(program: &Program, import_dirs: &[PathBuf]) -> Job {
        let files = files_read(&program.sources);
        let beside_sources = files.iter().filter_map(|file| file.parent());
        let folders = beside_sources.chain(import_dirs.iter().map(PathBuf::as_path)).chain([Path::new(".")]);
        let mut header_dirs =
            folders.map(|folder| if folder == "" { ".".into() } else { folder.into() }).collect();
        keep_first_of_each(&mut header_dirs);
        Job {
            header_dirs,
            libraries: program.libraries.clone(),
            flags: program.packages.compile_flags.iter().map(OsString::from).collect(),
            link_flags: program.packages.link_flags.clone(),
            ..Job::default()
        }
    }

    /// Adds the settings with which the headers were read.
    pub fn with_settings(mut self, disk: &Disk) -> Result<Job> {
        self.flags.splice(..0, disk.compile_flags()?);
        self.link_flags.extend(disk.named_packages()?.link_flags);
        #[cfg(feature = "cli")]
        self.target.clone_from(&disk.cpp.target);
        Ok(self)
    }

    /// What the linker needs after the objects.
    pub fn link_options(&self) -> impl Iterator<Item = String> {
        self.libraries.iter().map(|library| format!("-l{library}")).chain(self.link_flags.iter().cloned())
    }
}
