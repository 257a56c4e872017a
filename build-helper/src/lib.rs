//! Builds Crow into a Cargo package, from its build script.
//!
//! ```no_run
//! crow_build::Build::new().dir("crow").cpp_file("src/glue.cpp").compile("geometry");
//! ```
//!
//! The package then gets a `pub mod` for each Crow module from `include!(concat!(env!("OUT_DIR"), "/geometry.rs"))`,
//! and its C++ files a namespace for each from `#include "geometry.hpp"`.

mod cargo;
mod jobs;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

pub use cc;
use crowc::Compiler;
use crowc::backend::{cpp, interface};
use crowc::diagnostic::Format;
pub use crowc::driver::Error;
use crowc::driver::{
    Cache, Compilation, Context, CppSettings, Dependencies, Disk, Event, Job, Linked, MANIFEST_EXTENSION,
    Result, Toolchain, find_sources, manifest_text,
};
use crowc::mir::{Goal, Program};
use crowc::types::DataModel;

/// Under `OUT_DIR`.
const CACHE: &str = "crow-cache";

/// The inputs of one static library. Paths are relative to the package.
#[derive(Clone, Debug)]
pub struct Build {
    /// Files and folders.
    roots: Vec<PathBuf>,
    import_dirs: Vec<PathBuf>,
    cpp_files: Vec<PathBuf>,
    packages: Vec<String>,
    /// By package.
    binding_paths: BTreeMap<String, String>,
    settings: cc::Build,
    bindings: interface::RustOptions,
}

impl Build {
    pub fn new() -> Build {
        let mut settings = cc::Build::new();
        settings.cpp(true);
        if cargo::data_model().is_ok_and(|model| model == DataModel::I386) {
            settings.flags(["-msse2", "-mfpmath=sse"]);
        }
        // Microsoft's compiler lacks the built-in functions that the runtime uses.
        if cargo::target("ENV") == "msvc" && env::var_os("CXX").is_none() {
            settings.compiler("clang++");
        }
        Build {
            roots: Vec::new(),
            import_dirs: Vec::new(),
            cpp_files: Vec::new(),
            packages: Vec::new(),
            binding_paths: BTreeMap::new(),
            settings,
            bindings: interface::RustOptions::default(),
        }
    }

    /// Adds a Crow file, with all that it imports.
    pub fn file(&mut self, file: impl AsRef<Path>) -> &mut Build {
        self.roots.push(file.as_ref().to_owned());
        self
    }

    /// Adds every `.crow` and `.cw` file under a folder.
    pub fn dir(&mut self, folder: impl AsRef<Path>) -> &mut Build {
        self.file(folder)
    }

    /// Adds a folder in which imports, and the headers named by `extern("C++", …)`, are looked for.
    pub fn import_dir(&mut self, folder: impl AsRef<Path>) -> &mut Build {
        self.import_dirs.push(folder.as_ref().to_owned());
        self
    }

    /// Adds a C++, C or assembly file of the package's own. The headers beside it can be named by `extern("C++", …)`.
    pub fn cpp_file(&mut self, file: impl AsRef<Path>) -> &mut Build {
        self.cpp_files.push(file.as_ref().to_owned());
        self
    }

    /// Adds a folder in which headers are looked for.
    pub fn include(&mut self, folder: impl AsRef<Path>) -> &mut Build {
        self.configure(|cc| _ = cc.include(folder))
    }

    /// Defines a macro for headers and for the package's own C and C++.
    pub fn define<'a>(&mut self, name: &str, value: impl Into<Option<&'a str>>) -> &mut Build {
        self.configure(|cc| _ = cc.define(name, value))
    }

    /// Sets the C++ standard, such as `c++20`. Without this it is C++17.
    pub fn std(&mut self, standard: &str) -> &mut Build {
        self.configure(|cc| _ = cc.std(standard))
    }

    /// Compiles and links with a package, as `[[pkg_config]]` does.
    pub fn pkg_config(&mut self, package: &str) -> &mut Build {
        self.packages.push(package.to_owned());
        self
    }

    /// Says which module of a dependency includes its bindings, such as `::geometry::ffi`, if that is not the root of a
    /// crate with the package's name.
    pub fn bindings_of(&mut self, package: &str, path: &str) -> &mut Build {
        self.binding_paths.insert(package.to_owned(), path.to_owned());
        self
    }

    /// Changes how headers are read and the C++ is compiled in any other way.
    pub fn configure(&mut self, change: impl FnOnce(&mut cc::Build)) -> &mut Build {
        change(&mut self.settings);
        self
    }

    /// Derives a trait, such as `serde::Serialize`, for each struct and enum that holds no handle, callback or pointer.
    pub fn derive(&mut self, path: &str) -> &mut Build {
        self.bindings.derives.push(path.to_owned());
        self
    }

    /// Puts an attribute, such as `#[serde(tag = "kind")]`, on the type that is named `Type` or `module.Type`.
    pub fn attribute(&mut self, ty: &str, attribute: &str) -> &mut Build {
        self.bindings.attributes.push((ty.to_owned(), attribute.to_owned()));
        self
    }

    /// Builds `lib<name>.a` and tells Cargo to link it. On an error it prints that and ends the build script.
    pub fn compile(&self, name: &str) {
        if let Err(error) = self.try_compile(name) {
            eprintln!("{error}");
            std::process::exit(1);
        }
    }

    /// Like [`Build::compile`], but returns the error, whose text holds the diagnostics.
    pub fn try_compile(&self, name: &str) -> Result<()> {
        self.build(name).map_err(|Error(text)| Error(cargo::with_full_paths(&text)))
    }

    fn build(&self, name: &str) -> Result<()> {
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-') {
            return Err(Error(format!("{name:?} cannot name a library: use letters, digits, `_` and `-`")));
        }
        let out_dir = cargo::out_dir()?;
        cargo::watch(&self.roots, &out_dir);
        let scratch = empty_folder(&out_dir.join(format!("crow-scratch-{name}")))?;
        let (job, mut dependencies) = self.translate(name, &out_dir)?;
        // docs.rs links nothing, and may lack the compiler or the libraries.
        println!("cargo:rerun-if-env-changed=DOCS_RS");
        if env::var_os("DOCS_RS").is_none() {
            dependencies.add(self.archive(name, &job, &scratch, &out_dir)?);
            job.libraries.iter().try_for_each(|library| cargo::link(library))?;
            cargo::link_with(&job.link_flags)?;
        }
        cargo::watch_dependencies(&dependencies, &scratch.join("missing"), &out_dir)
    }

    fn translate(&self, name: &str, out_dir: &Path) -> Result<(Job, Dependencies)> {
        let roots = find_sources(&self.roots)?;
        if roots.is_empty() {
            return Err(Error(format!("`{name}` has no Crow source: add some with `file` or `dir`")));
        }
        let beside_cpp = self.cpp_files.iter().filter_map(|file| file.parent()).map(Path::to_owned);
        let header_dirs: Vec<PathBuf> = self.import_dirs.iter().cloned().chain(beside_cpp).collect();
        let options = cpp::Options {
            line_directives: cargo::wants_debug_info(),
            unoptimised: cargo::is_unoptimised(),
            name: cargo::unique_name(name),
        };
        let disk = Disk::new(self.cpp_settings(&header_dirs, out_dir)?);
        let mut linked = Linked::default();
        for (package, manifest) in cargo::published() {
            let path = self.binding_paths.get(&package).cloned();
            linked.add(
                &manifest,
                &path.unwrap_or(format!("::{}", package.replace('-', "_"))),
                &options.name,
                &disk,
            )?;
        }
        let header_dirs = linked.import_dirs_after(&header_dirs);
        let shared = out_dir.join("crow-shared");
        let header = shared.join(format!("{name}.hpp"));
        let manifest = header.with_extension(MANIFEST_EXTENSION);
        let emit = |program: Program, compiler: &mut Compiler| {
            let (described, warnings) = interface::describe(&program, &options.name);
            compiler.report(&[&warnings[..], &described.cpp_only].concat(), &program.sources);
            let mut job = Job::from_cpp(&program, &options, &header_dirs);
            let text = interface::header(&described);
            job.generated.push((format!("{name}.hpp"), text.clone()));
            let facts = manifest_text(
                &program,
                &described,
                &options.name,
                &header.to_string_lossy(),
                &self.import_dirs,
            );
            let published = [(&header, text), (&manifest, facts)];
            let bindings = match self.bindings.unknown_type(&described) {
                Some(ty) => {
                    Err(Error(format!("an attribute is given for `{ty}`, but `{name}` exports no such type")))
                }
                None => Ok(interface::rust_with(&described, &self.bindings)),
            };
            (job, bindings, published, disk.dependencies(&program.sources))
        };

        let import_dirs = linked.import_dirs_after(&self.import_dirs);
        let mut compiler =
            Compiler { linked: &linked.libraries, ..Compiler::new(&disk, &import_dirs, Format::Plain) };
        compiler.data_model = cargo::data_model()?;
        let job = compiler.compile(&roots, Goal::Library, emit).map_err(|crash| Error(crash.to_string()))?;
        let messages = compiler.messages.to_string();
        let (job, bindings, published, dependencies) =
            job.ok_or_else(|| Error(messages.trim_end().to_owned()))?;
        cargo::warn(&messages);
        let path = out_dir.join(format!("{name}.rs"));
        fs::write(&path, bindings?).or_cannot("write", &path)?;
        fs::create_dir_all(&shared).or_cannot("create", &shared)?;
        published.into_iter().try_for_each(|(path, text)| fs::write(path, text).or_cannot("write", path))?;
        cargo::publish(name, &manifest);
        let sources = self.cpp_files.iter().cloned().chain(self.settings.get_files().map(Path::to_owned));
        Ok((Job { sources: sources.collect(), ..job }.with_settings(&disk)?, dependencies))
    }

    /// What `cc` knows is all in its command, with the flags for Cargo's target and profile.
    fn cpp_settings(&self, header_dirs: &[PathBuf], out_dir: &Path) -> Result<CppSettings> {
        let command = self.settings.try_get_compiler().map_err(Error::other)?.to_command();
        let folders =
            header_dirs.iter().flat_map(|folder| ["-iquote".into(), Path::new(".").join(folder).into()]);
        Ok(CppSettings {
            flags: folders.collect(),
            packages: self.packages.clone(),
            compiler: std::iter::once(command.get_program())
                .chain(command.get_args())
                .map(Into::into)
                .collect(),
            cache_dir: Some(out_dir.join(CACHE)),
            ..CppSettings::default()
        })
    }

    fn archive(&self, name: &str, job: &Job, scratch: &Path, out_dir: &Path) -> Result<Dependencies> {
        let cache = Cache::open(&out_dir.join(CACHE), Cache::PRIVATE_CAPACITY)?;
        let toolchain = |settings: &cc::Build| {
            let tool = settings.try_get_compiler().map_err(Error::other)?;
            Toolchain::new(tool.to_command().args(&job.flags), tool.is_like_gnu(), &job.header_dirs)
        };
        let cpp = toolchain(&self.settings)?;
        let c = match job.sources.iter().any(|source| Toolchain::is_for_c(source)) {
            true => toolchain(self.settings.clone().cpp(false))?.for_c(),
            false => cpp.for_c(),
        };
        let observer = |event: Event| {
            if let Event::Warned(text) = event {
                cargo::warn(text);
            }
        };
        let objects =
            Compilation::start(job, &cache, scratch, &observer)?.compile(&cpp, &c, &jobs::with_tokens)?;
        let library = self.settings.try_create_archive(name, objects.iter().map(|object| &object.file));
        library
            .and_then(|library| cc::try_emit_link_directives(&self.settings, library))
            .map_err(Error::other)?;
        let mut dependencies = Dependencies::default();
        objects.into_iter().for_each(|object| dependencies.add(object.dependencies));
        Ok(dependencies)
    }
}

/// Cargo runs one script at a time in an `OUT_DIR`, so what is there was left by an earlier run.
fn empty_folder(folder: &Path) -> Result<PathBuf> {
    _ = fs::remove_dir_all(folder);
    fs::create_dir(folder).and_then(|()| folder.canonicalize()).or_cannot("create", folder)
}

impl Default for Build {
    fn default() -> Build {
        Build::new()
    }
}
